//! What earlier commits say: which files like messages touched, and which change together.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::rank::{Candidate, Reason, scale};
use super::request::Request;
use super::text::rarity;
use super::words::terms;
use super::{Signal, Sources};

/// A larger commit is an import, a move or a reformatting.
const MOST_FILES: usize = 30;
/// After this many commits, one counts half.
const HALF_LIFE: f32 = 400.0;
const RECENT: f32 = 15.0;

#[derive(Clone, Copy, Debug)]
pub struct PastCommit<'a> {
    pub id: &'a str,
    pub subject: &'a str,
    pub files: &'a [PathBuf],
}

struct Change<'a> {
    id: &'a str,
    /// The request's words that its subject has, by their places.
    said: Vec<usize>,
    length: usize,
    files: Vec<usize>,
    age: f32,
    /// Less for an old commit, and for one of many files.
    weight: f32,
}

pub(super) fn tells_anything(history: &[PastCommit<'_>]) -> bool {
    history.iter().filter(|it| it.files.len() <= MOST_FILES).nth(1).is_some()
}

pub(super) fn weigh<'a>(
    request: &Request<'a>,
    sources: Sources<'a>,
    leads: &[(usize, f32)],
    files: &mut [Candidate<'a>],
) {
    let read = |(age, commit): (usize, &PastCommit<'a>)| {
        let (words, age) = (terms(commit.subject), age as f32);
        let mut said: Vec<usize> = words.iter().filter_map(|it| request.place(*it)).collect();
        said.sort_unstable();
        said.dedup();
        let files = commit.files.iter().filter_map(|it| sources.corpus.place(it)).collect();
        let weight = 1.0 / (1.0 + age / HALF_LIFE) / (commit.files.len() as f32).sqrt();
        Change { id: commit.id, said, length: words.len(), files, age, weight }
    };
    let small = sources.history.iter().filter(|it| (1..=MOST_FILES).contains(&it.files.len()));
    let changes: Vec<Change<'a>> = small.enumerate().map(read).collect();
    // In a short history every commit is recent.
    let trust = (changes.len() as f32 / 50.0).min(1.0);
    for change in &changes {
        for at in &change.files {
            let signals = &mut files[*at].signals;
            signals[Signal::Often] += change.weight;
            signals[Signal::Lately] += change.weight / (1.0 + change.age / RECENT).powi(2);
        }
    }
    for signals in files.iter_mut().map(|it| &mut it.signals) {
        signals[Signal::Often] = trust * (4.0 * signals[Signal::Often]).ln_1p() / 5.0;
        signals[Signal::Lately] = trust * (signals[Signal::Lately] / 2.0).sqrt().min(1.0);
    }
    weigh_messages(request, &changes, files);
    weigh_co_change(&changes, leads, files);
}

fn weigh_messages(request: &Request<'_>, changes: &[Change<'_>], files: &mut [Candidate<'_>]) {
    let mut having = vec![0; request.words.len()];
    changes.iter().flat_map(|it| &it.said).for_each(|at| having[*at] += 1);
    let worth = |at: usize| request.words[at].stress * rarity(having[at], changes.len());
    let mut like: BTreeMap<usize, (f32, f32, &str)> = BTreeMap::new();
    let mut with_word: BTreeMap<(usize, usize), f32> = BTreeMap::new();
    for change in changes {
        let shared: f32 = change.said.iter().map(|at| worth(*at)).sum();
        let value = change.weight * shared.powi(3) / (change.length as f32 + 4.0);
        for &file in change.files.iter().filter(|_| value > 0.0) {
            let (sum, best, id) = like.entry(file).or_default();
            *sum += value;
            if value > *best {
                (*best, *id) = (value, change.id);
            }
            for &word in &change.said {
                *with_word.entry((file, word)).or_default() += change.weight;
            }
        }
    }
    for (at, (sum, _, id)) in like {
        let id = id.get(..8).unwrap_or(id);
        files[at].note(Signal::LikeCommits, sum.sqrt(), || {
            Reason::Said(format!("changed in {id}, whose message is alike"))
        });
    }
    for ((at, word), sum) in with_word {
        files[at].signals[Signal::PastWords] += worth(word) * sum / (sum + 0.7);
    }
    scale(files, Signal::LikeCommits, 2.0);
    scale(files, Signal::PastWords, 2.0);
}

fn weigh_co_change(changes: &[Change<'_>], leads: &[(usize, f32)], files: &mut [Candidate<'_>]) {
    for &(at, strength) in leads {
        let (lead, mut together, mut all) = (files[at].document, BTreeMap::new(), 0_usize);
        for change in changes.iter().filter(|it| it.files.contains(&at)) {
            all += 1;
            for other in change.files.iter().filter(|it| **it != at) {
                *together.entry(*other).or_insert(0_usize) += 1;
            }
        }
        // Once is chance.
        for (other, times) in together.into_iter().filter(|it| it.1 > 1) {
            files[other].note(Signal::CoChange, strength * times as f32 / (all + 1) as f32, || {
                Reason::Other("changed with", lead, format!(" in {times} of its {all} commits"))
            });
        }
    }
}
