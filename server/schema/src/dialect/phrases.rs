//! Lists of phrases, which may be hundreds long and are searched at every name.
//!
//! In a phrase, `_` is any token but a bracket, and a last `*` is the rest of a token.

use rustc_hash::FxHashMap;

/// A hash of the first word, in any letter case. A token has that of each phrase that it starts.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Opening(u32);

impl Opening {
    pub fn of(text: &str) -> Self {
        /// A string or a function's body may be very long.
        const ENOUGH: usize = 12;
        let word = text.bytes().take(ENOUGH).take_while(|it| !is_edge(*it));
        Self(word.fold(0, |hash, it| hash.wrapping_mul(31).wrapping_add(u32::from(it | 0x20))))
    }

    fn bit(self) -> u128 {
        1 << (self.0 % u128::BITS)
    }
}

#[derive(Default)]
pub(super) struct Phrases {
    pub all: Vec<String>,
    by_opening: FxHashMap<Opening, Vec<usize>>,
    /// Those with a wildcard in their first word.
    open: Vec<usize>,
    /// A bit for each opening that may find one, as most tokens find none.
    bits: u128,
}

impl Phrases {
    pub fn new<'p>(phrases: impl IntoIterator<Item = &'p str>) -> Self {
        let mut new = Self::default();
        for (index, phrase) in phrases.into_iter().enumerate() {
            let is_stem = phrase.ends_with('*') && !phrase.bytes().any(is_edge);
            match is_stem || phrase.starts_with('_') {
                true => new.open.push(index),
                false => new.by_opening.entry(Opening::of(phrase)).or_default().push(index),
            }
            new.all.push(phrase.to_owned());
        }
        let unknown = if new.open.is_empty() { 0 } else { u128::MAX };
        new.bits = new.by_opening.keys().fold(unknown, |bits, it| bits | it.bit());
        new
    }

    /// One of these is in each statement that has one of the phrases. Nothing if that is not known.
    pub fn openings(&self) -> Option<impl Iterator<Item = Opening>> {
        (self.open.is_empty() && !self.all.is_empty()).then(|| self.by_opening.keys().copied())
    }

    /// What `test` gives for the first phrase that passes it, of those that may open so.
    #[inline]
    pub fn find<T>(&self, opening: Opening, test: impl Fn(&str) -> Option<T>) -> Option<T> {
        if self.bits & opening.bit() == 0 {
            return None;
        }
        let first =
            |indexes: &[usize]| indexes.iter().find_map(|&it| Some((it, test(&self.all[it])?)));
        let keyed = self.by_opening.get(&opening).and_then(|it| first(it));
        Some([keyed, first(&self.open)].into_iter().flatten().min_by_key(|it| it.0)?.1)
    }
}

fn is_edge(byte: u8) -> bool {
    matches!(byte, b' ' | b'(' | b')' | b',')
}

/// The rest of a phrase that starts with this token.
pub(super) fn after_token<'p>(phrase: &'p str, token: &str) -> Option<&'p str> {
    let strip = |text: &str, prefix: &str| {
        text.get(..prefix.len()).is_some_and(|it| it.eq_ignore_ascii_case(prefix))
    };
    if let Some(prefix) = phrase.strip_suffix('*').filter(|it| !it.is_empty())
        && strip(token, prefix)
    {
        return Some("");
    }
    let rest = strip(phrase, token).then(|| &phrase[token.len()..])?;
    let at_edge = |text: &str| text.bytes().next().is_none_or(is_edge);
    (at_edge(rest) || at_edge(token)).then(|| rest.trim_start())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_phrase_that_a_token_starts_is_found() {
        let phrases = Phrases::new(["json_*", "json_set(_", "varchar(max)", "(a", "*", "->>"]);
        let find = |token: &str| {
            phrases.find(Opening::of(token), |it| after_token(it, token).map(|_| it.to_owned()))
        };
        let starts = [("JSON_SET", "json_*"), ("VarChar", "varchar(max)"), ("(", "(a")];
        for (token, phrase) in starts.into_iter().chain([("*", "*"), ("->>", "->>")]) {
            assert_eq!(find(token).as_deref(), Some(phrase));
        }
        assert_eq!((find("var"), find("->")), (None, None));
    }
}
