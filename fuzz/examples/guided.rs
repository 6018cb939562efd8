//! The target that `FUZZ_TARGET` names, under libFuzzer. `fuzz/run` builds and starts it.

#![no_main]

use std::path::Path;
use std::sync::LazyLock;

use forewarn_fuzz::{TARGETS, Target};

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let name = std::env::var("FUZZ_TARGET").expect("FUZZ_TARGET");
    TARGETS.iter().find(|it| it.name == name).expect("one of the targets")
});

/// Into the folder that libFuzzer is about to read. The processes that it forks find them there.
fn write_seeds() {
    let corpus = std::env::var_os("FUZZ_CORPUS").expect("FUZZ_CORPUS");
    if !Path::new(&corpus).join("seed-0").exists() {
        for (at, seed) in (TARGET.seeds)().iter().enumerate() {
            std::fs::write(Path::new(&corpus).join(format!("seed-{at}")), seed)
                .expect("a seed's file");
        }
    }
}

libfuzzer_sys::fuzz_target!(init: write_seeds(), |input: &[u8]| {
    (TARGET.check)(&String::from_utf8_lossy(input));
});
