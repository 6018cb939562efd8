//! Inputs to start from: the cases of the other tests.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::sql::LETTERS;

/// The files in a folder of the repository, sorted.
pub fn files_in(folder: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(folder));
    let mut paths: Vec<PathBuf> = entries.expect(folder).flatten().map(|it| it.path()).collect();
    paths.retain(|it| it.is_file());
    paths.sort();
    paths
}

fn texts_in(folder: &str) -> impl Iterator<Item = String> {
    files_in(folder).into_iter().map(|it| fs::read_to_string(it).expect("a file of cases"))
}

pub fn sql() -> Vec<String> {
    let seed = |line: &str| {
        let case: Value = serde_json::from_str(line).ok()?;
        let dialect = case["dialect"].as_str()?.parse().ok()?;
        let letter = LETTERS.iter().find(|it| it.1 == dialect)?.0;
        Some(format!("{letter}{}\u{c}{}", case["history"].as_str()?, case["statement"].as_str()?))
    };
    let cases =
        texts_in("tests/cases").flat_map(|it| it.lines().filter_map(seed).collect::<Vec<_>>());
    let samples =
        texts_in("server/sql/tests/samples").zip(['m', 'p', 's']).flat_map(|(text, letter)| {
            text.split_inclusive(";\n").map(|it| format!("{letter}{it}")).collect::<Vec<_>>()
        });
    cases.chain(samples).collect()
}

pub fn shell() -> Vec<String> {
    let commands = |text: String| {
        let text = text.replace("\nPS> ", "\n$ P");
        let cases = text.split("\n$ ").skip(1);
        cases
            .filter_map(|it| Some(it.split_once("=> ")?.0.trim_end().to_owned()))
            .collect::<Vec<_>>()
    };
    texts_in("server/gate/tests/shell/cases").flat_map(commands).collect()
}
