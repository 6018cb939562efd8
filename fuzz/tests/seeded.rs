//! The fuzzers' targets on what they have found, and on a fixed set of mutations.

use std::panic::catch_unwind;

use forewarn_fuzz::{TARGETS, Target, mutated, seeds};

const MUTATIONS: usize = 1000;

fn assert_holds(target: &Target, input: &str) {
    assert!(catch_unwind(|| (target.check)(input)).is_ok(), "{}: {input:?}", target.name);
}

/// A file's name starts with its target's.
#[test]
fn what_the_fuzzers_found_stays_mended() {
    let finds = seeds::files_in("fuzz/finds");
    assert!(!finds.is_empty());
    for path in finds {
        let name = path.file_name().unwrap().to_str().unwrap();
        let target = TARGETS.iter().find(|it| name.starts_with(it.name)).expect(name);
        assert_holds(target, &String::from_utf8_lossy(&std::fs::read(&path).unwrap()));
    }
}

#[test]
fn both_parsers_agree_on_every_case() {
    let all = seeds::sql();
    assert!(all.len() > 1000);
    all.iter().for_each(|it| assert_holds(&TARGETS[1], it));
}

#[test]
fn every_case_replays_soundly() {
    seeds::sql().iter().for_each(|it| assert_holds(&TARGETS[2], it));
}

#[test]
fn mutations_of_the_cases_hold() {
    let random = &mut fastrand::Rng::with_seed(1);
    for target in &TARGETS {
        let all = (target.seeds)();
        for _ in 0..MUTATIONS {
            assert_holds(target, &mutated(&all[random.usize(..all.len())], &all, random));
        }
    }
}
