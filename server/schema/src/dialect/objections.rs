//! The patterns that one target objects to, arranged so that a statement is tried against few.

use std::sync::{Arc, Mutex, PoisonError};

use forewarn_base::Target;
use forewarn_sql::Node;
use rustc_hash::FxHashMap;

use super::construct::{Ruling, Verdict};
use super::phrases::Opening;
use super::search::CONSTRUCTS;
use super::shape::Pattern;
use super::source::Source;

pub(super) struct Objections {
    /// Those of each construct that hold for the target.
    pub rulings: Vec<Vec<&'static Ruling>>,
    /// By the kind of node at which they can start.
    starts: Vec<Vec<Start>>,
    /// The constructs that are objected to only in some phrases, by how those open.
    by_opening: FxHashMap<Opening, Vec<usize>>,
    /// For each construct, whether it is not among those.
    needs_no_phrase: Vec<bool>,
}

pub(super) struct Start {
    pub construct: usize,
    pub pattern: &'static Pattern,
    /// The kinds of node that every match has.
    needs: Vec<u16>,
}

impl Objections {
    pub fn of(target: Target) -> Arc<Self> {
        static KNOWN: Mutex<Vec<(Target, Arc<Objections>)>> = Mutex::new(Vec::new());
        let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        match known.iter().find(|it| it.0 == target) {
            Some((_, objections)) => objections.clone(),
            None => known.push_mut((target, Self::new(target).into())).1.clone(),
        }
    }

    fn new(target: Target) -> Self {
        let rulings: Vec<_> = CONSTRUCTS.iter().map(|it| it.rulings_for(target)).collect();
        let kinds = 0..forewarn_sql::language().node_kind_count();
        let mut starts: Vec<Vec<Start>> = kinds.map(|_| Vec::new()).collect();
        let mut by_opening: FxHashMap<Opening, Vec<usize>> = FxHashMap::default();
        let mut needs_no_phrase = vec![false; rulings.len()];
        for (construct, own) in rulings.iter().enumerate() {
            let against = || own.iter().filter(|it| it.verdict != Verdict::Fine);
            for ruling in against() {
                match ruling.phrases.openings() {
                    Some(all) => {
                        all.for_each(|it| by_opening.entry(it).or_default().push(construct))
                    }
                    None => needs_no_phrase[construct] = true,
                }
            }
            for pattern in CONSTRUCTS[construct].patterns.iter().filter(|_| against().count() > 0) {
                for root in pattern.shape.roots() {
                    let start = Start { construct, pattern, needs: pattern.shape.needs() };
                    starts[usize::from(root)].push(start);
                }
            }
        }
        Self { rulings, starts, by_opening, needs_no_phrase }
    }

    /// Those that a statement has the words and the nodes for, each with the kind that it starts at.
    pub fn starts_in(&self, source: &Source<'_>) -> Vec<(u16, &Start)> {
        let mut has_words = self.needs_no_phrase.clone();
        let named = source.openings.iter().filter_map(|it| self.by_opening.get(it));
        named.flatten().for_each(|&construct| has_words[construct] = true);
        let mut present = vec![0_u64; self.starts.len().div_ceil(64)];
        let (place, mut kinds) =
            (|kind: u16| (usize::from(kind / 64), 1 << (kind % 64)), Vec::new());
        for kind in source.concrete.nodes().map(Node::kind_id) {
            let (word, bit) = place(kind);
            // An error's kind is past all others.
            if usize::from(kind) < self.starts.len() && present[word] & bit == 0 {
                present[word] |= bit;
                kinds.push(kind);
            }
        }
        let is_possible = |it: &&Start| {
            has_words[it.construct]
                && it
                    .needs
                    .iter()
                    .map(|&kind| place(kind))
                    .all(|(word, bit)| present[word] & bit != 0)
                && (!source.concrete.has_error || CONSTRUCTS[it.construct].is_lexical)
        };
        let of_kind = |kind: u16| {
            self.starts[usize::from(kind)].iter().filter(is_possible).map(move |it| (kind, it))
        };
        kinds.into_iter().flat_map(of_kind).collect()
    }
}
