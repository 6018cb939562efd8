//! What a project's code does again and again.

mod errors;
mod naming;
mod patterns;
mod testing;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use forewarn_code::File;
pub use patterns::{Pattern, patterns};
use serde::{Deserialize, Serialize};

use super::{Place, Tree, language_name};
use crate::Codebase;

/// Fewer cases show no habit.
const LEAST_CASES: usize = 3;
/// Nor does a smaller share of those that had the choice.
const LEAST_PERCENT: usize = 75;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Convention {
    /// `naming`, `test-layout` or `error-handling`.
    pub topic: String,
    pub language: String,
    /// A clause: "functions are named in snake_case".
    pub description: String,
    /// Of `total` cases that had the choice.
    pub count: usize,
    pub total: usize,
    pub example: Place,
}

/// A case of one way to do a thing: the way as a clause, and where it stands.
type Vote<'c> = (String, &'c File, usize);

/// Those of the language with the most files first.
pub fn conventions(tree: &Tree<'_>, code: &Codebase) -> Vec<Convention> {
    let mut by_language: BTreeMap<&str, Vec<&File>> = BTreeMap::new();
    for file in code.index.files() {
        by_language.entry(language_name(file.grammar)).or_default().push(file);
    }
    let mut by_language = Vec::from_iter(by_language);
    by_language.sort_by_key(|it| Reverse(it.1.len()));
    let mut all = Vec::new();
    for (language, files) in by_language {
        let is_own = |it: &&File| tree.role_of(it) == super::roles::Role::Product;
        let own: Vec<&File> = files.iter().copied().filter(is_own).collect();
        let polls = [
            ("naming", naming::polls(&own)),
            ("test-layout", testing::polls(tree, &files, &own)),
            ("error-handling", errors::polls(&code.index, &own)),
        ];
        for (topic, polls) in polls {
            all.extend(polls.iter().filter_map(|it| decide(tree, topic, language, it)));
        }
    }
    all
}

fn decide(tree: &Tree<'_>, topic: &str, language: &str, votes: &[Vote<'_>]) -> Option<Convention> {
    let mut ways: BTreeMap<&str, Vec<&Vote<'_>>> = BTreeMap::new();
    votes.iter().for_each(|it| ways.entry(&it.0).or_default().push(it));
    let (way, cases) = ways.into_iter().max_by_key(|it| it.1.len())?;
    let is_habit = cases.len() >= LEAST_CASES && cases.len() * 100 >= votes.len() * LEAST_PERCENT;
    // The first is often a stray file in a folder that starts with a dot.
    let &(_, file, offset) = cases[cases.len() / 2];
    (is_habit && !way.is_empty()).then(|| Convention {
        topic: topic.into(),
        language: language.into(),
        description: way.into(),
        count: cases.len(),
        total: votes.len(),
        example: tree.place_in(file, offset),
    })
}
