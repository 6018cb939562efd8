//! No command makes the reading panic, overflow its stack or go on without end.

use std::path::Path;

use forewarn_gate::Change;

use crate::{ROOT, case_files, project, reading_of};

const PIECES: &[&str] = &[
    "'",
    "\"",
    "`",
    "\\",
    "$(",
    "${",
    "(",
    ")",
    "{",
    "}",
    "[",
    "]",
    "<<E\n",
    "\n",
    "\r\n",
    ";",
    "|",
    "&",
    ">",
    "<",
    "*",
    "é",
    "😀",
    "\0",
    " -",
    " -- ",
    "=",
    "/",
    "%",
    "#",
    ",",
    " ",
    "$",
    "@",
    "99999999999999999999",
];

fn below(seed: &mut u64, limit: usize) -> usize {
    *seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
    (*seed >> 33) as usize % limit
}

/// `SEED` and `COUNT`, the mutations for each case, vary it.
#[test]
fn prefixes_and_mutations_of_the_cases_are_read() {
    let number = |name, default| std::env::var(name).map_or(default, |it| it.parse().unwrap());
    let (files, seed) = (project(Path::new(ROOT)), &mut number("SEED", 1));
    let cases =
        case_files().into_iter().flat_map(|it| it.1).map(|it| (it.command, it.is_powershell));
    let writes = include_str!("bash.txt").split("\n$ ").map(|it| (it.to_owned(), false));
    for (command, is_powershell) in cases.chain(writes) {
        for round in 0..number("COUNT", 8) {
            let mut text = command.clone();
            for _ in 0..=below(seed, 3) {
                let at = text.floor_char_boundary(below(seed, text.len() + 1));
                let end = text.floor_char_boundary(at + below(seed, 3));
                text.replace_range(at..end, PIECES[below(seed, PIECES.len())]);
            }
            if round % 4 == 0 {
                text = command[..command.floor_char_boundary(below(seed, command.len()))].into();
            }
            let read = std::panic::catch_unwind(|| {
                reading_of(&text, is_powershell != (round == 7), &files)
            });
            let reading = read.unwrap_or_else(|_| panic!("reading {text:?} panicked"));
            assert!(reading.changes.iter().all(|it| it.path.has_root()), "{text:?}");
            assert!(reading.invocations.iter().all(|it| it.command.len() < 250), "{text:?}");
        }
    }
}

#[test]
fn what_nests_or_grows_without_end_is_cut_short() {
    let files = project(Path::new(ROOT));
    let nested =
        ["( ", "{ ", "$(", "\"$(", "${a:-", "<(", "if ", "f() ", "sudo ", "eval ", "cat <<E\n$("];
    let nested = nested.iter().map(|it| it.repeat(5000) + "true");
    let growing = [
        "f() { f; f; }; f".to_owned(),
        "a='eval $a'; eval $a".to_owned(),
        "a=xxxxxxxx; ".to_owned() + &"a=$a$a; ".repeat(64),
        "for a in {1..99}; do ".repeat(6) + "pytest" + &"; done".repeat(6),
        "$((".repeat(5000) + &"))".repeat(5000),
        "x".repeat(5 << 20),
    ];
    for command in nested.chain(growing) {
        let reading = reading_of(&format!("dropdb shop\n{command}"), false, &files);
        assert!(reading.is_cut_short, "{:.40}", command);
        assert!(reading.objections.len() == 1 || command.len() > 1 << 20, "{:.40}", command);
    }
    let doubling = "echo x > f; ".to_owned() + &"cat f f > g; cat g g > f; ".repeat(32);
    assert_eq!(reading_of(&doubling, false, &files).changes[0].change, Change::Unknown);
    for opener in ["(", "{", "\"$(", "$a = ", "@\"\n$("] {
        assert!(reading_of(&opener.repeat(5000), true, &files).is_cut_short, "{opener}");
    }
}
