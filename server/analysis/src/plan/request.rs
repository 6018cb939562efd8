//! What a requirement says: its words, and the names, files and routes that it spells out.

use std::sync::LazyLock;

use super::Role;
use super::words::{Term, each_word, terms};
use crate::paths::is_among;

/// The rest of a long text is not matched.
const MOST_WORDS: usize = 300;
const MOST_NAMES: usize = 60;

const KINDS: [(Role, &str); 6] = [
    (Role::Test, "test spec flaky coverage"),
    (Role::Docs, "doc documentation readme changelog guide"),
    (Role::Manifest, "bump dependency dep upgrade"),
    (Role::Config, "ci workflow docker dockerfile"),
    (Role::Asset, "css template html layout"),
    (Role::Data, "translation locale example fixture"),
];

static FILLERS: LazyLock<Vec<Term>> = LazyLock::new(|| {
    terms(
        "a about after all also an and any are as at be because been before but by can could did \
         do does doesn for from had has have how i if in instead into is isn it its just let \
         may more must no now of on only or other our s should so some such t than that the \
         their them then there these they this those to too up us was we were what when where \
         which while who why will with without would you your add allow better change chore \
         ensure feat feature fix improve implement make need new please refactor remove support \
         update use using want",
    )
});

pub(super) struct Request<'a> {
    pub(super) words: Vec<Word<'a>>,
    /// Words that follow each other, by their places in `words`. Sorted.
    pub(super) pairs: Vec<(usize, usize)>,
    /// Written as code is: with humps or underscores, before `(`, or in backticks.
    pub(super) names: Vec<&'a str>,
    /// With a dot or a slash: files, routes, and names with their owners.
    pub(super) paths: Vec<&'a str>,
    /// Each word in order, fillers too.
    terms: Vec<Term>,
    /// The kinds of file that its first line is about.
    pub(super) asked_roles: Vec<Role>,
}

pub(super) struct Word<'a> {
    pub(super) term: Term,
    pub(super) spelling: &'a str,
    /// The first line counts most, and a filler only in a pair.
    pub(super) stress: f32,
}

impl<'a> Request<'a> {
    pub(super) fn read(text: &'a str) -> Self {
        let text = text.trim();
        let first_line = text.find('\n').unwrap_or(text.len());
        let (words, pairs) = words_and_pairs(text, first_line);
        let is_in_path = |it: char| it.is_alphanumeric() || "_-./:{}[]<>@".contains(it);
        let paths = text.split(|it| !is_in_path(it)).map(|it| it.trim_end_matches(['.', ':']));
        let paths = paths.filter(|it| it.len() > 2 && it.contains(['.', '/']));
        let (names, paths) = (distinct(names(text)), distinct(paths));
        let headline = terms(&text[..first_line]);
        let asked = KINDS.iter().filter(|it| terms(it.1).iter().any(|it| headline.contains(it)));
        let asked_roles = asked.map(|it| it.0).collect();
        let terms = terms(text).into_iter().take(10 * MOST_WORDS).collect();
        Self { words, pairs, names, paths, terms, asked_roles }
    }

    pub(super) fn place(&self, term: Term) -> Option<usize> {
        self.words.iter().position(|it| it.term == term)
    }

    /// Whether it has all the words of a name, in their order.
    pub(super) fn says(&self, name: &[Term]) -> bool {
        !name.is_empty() && self.terms.windows(name.len()).any(|it| it == name)
    }
}

fn words_and_pairs(text: &str, first_line: usize) -> (Vec<Word<'_>>, Vec<(usize, usize)>) {
    let (mut words, mut pairs, mut before) = (Vec::<Word<'_>>::new(), Vec::new(), None);
    each_word(text, &mut |term, range| {
        let stress = match range.start < first_line {
            _ if FILLERS.contains(&term) => 0.0,
            true => 1.0,
            false => 0.35,
        };
        let place = words.iter().position(|it| it.term == term);
        if let Some(at) = place {
            words[at].stress = (words[at].stress + stress / 4.0).min(1.5);
        } else if words.len() < MOST_WORDS {
            words.push(Word { term, spelling: &text[range], stress });
        } else {
            before = None;
            return;
        }
        let place = place.unwrap_or(words.len() - 1);
        let pair = before.replace(place).map(|before| (before, place));
        let is_telling = |it: &(usize, usize)| words[it.0].stress + words[it.1].stress > 0.0;
        let is_new = |it: &(usize, usize)| pairs.len() < 2 * MOST_WORDS && !pairs.contains(it);
        let pair = pair.filter(is_telling).filter(is_new);
        pairs.extend(pair);
    });
    pairs.sort_unstable();
    (words, pairs)
}

fn names(text: &str) -> impl Iterator<Item = &str> {
    let is_in_name = |it: char| it.is_alphanumeric() || it == '_';
    let (mut is_quoted, mut follows_owner) = (false, false);
    text.split_inclusive(move |it| !is_in_name(it)).filter_map(move |piece| {
        let name = piece.trim_end_matches(|it| !is_in_name(it));
        let is_hump = |it: &[u8]| it[0].is_ascii_lowercase() && it[1].is_ascii_uppercase();
        let is_code = name.as_bytes().windows(2).any(is_hump) || name.contains('_');
        let is_evident = is_code || piece.ends_with('(') || is_quoted || follows_owner;
        is_quoted = (is_quoted ^ piece.ends_with('`')) && !piece.ends_with('\n');
        follows_owner = piece == ":" || (!name.is_empty() && piece.ends_with('#'));
        let is_label = is_among("build chore docs feat fix perf refactor style test", name);
        (is_evident && name.len() > 2 && !is_label).then_some(name)
    })
}

fn distinct<'a>(all: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut kept = Vec::new();
    for it in all {
        if kept.len() < MOST_NAMES && !kept.contains(&it) {
            kept.push(it);
        }
    }
    kept
}
