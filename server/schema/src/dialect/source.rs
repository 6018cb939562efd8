//! The text and tokens of the statement that is being checked.

use std::cell::Cell;

use forewarn_base::{Target, TextRange};
use forewarn_sql::{Concrete, Node, Token};

pub(super) struct Source<'a> {
    /// The whole file.
    pub file: &'a str,
    pub statement: TextRange,
    pub target: Target,
    pub concrete: Concrete<'a>,
    /// The offset that `split_at` was last asked for, and how many tokens start before it.
    last_split: Cell<(usize, usize)>,
}

/// Where a phrase was found, in the file.
#[derive(Clone, Copy)]
pub(super) struct Found {
    pub range: TextRange,
    /// The first token that stood for a `_`.
    pub wildcard: Option<TextRange>,
}

/// A list that may be hundreds long, and is searched at every name.
#[derive(Default)]
pub(super) struct Phrases {
    pub all: Vec<String>,
    /// The first byte of each in lower case, and its index. Empty if one starts with a wildcard.
    by_initial: Vec<(u8, usize)>,
    /// A bit for each of those bytes, as most tokens start with none of them.
    initials: u64,
}

impl Phrases {
    pub fn new<'p>(phrases: impl IntoIterator<Item = &'p str>) -> Self {
        let all: Vec<String> = phrases.into_iter().map(str::to_owned).collect();
        let mut by_initial: Vec<_> = all.iter().map(|it| initial(it)).zip(0..).collect();
        if by_initial.iter().any(|it| it.0 == b'_') {
            return Self { all, by_initial: Vec::new(), initials: u64::MAX };
        }
        by_initial.sort_unstable();
        Self { initials: by_initial.iter().fold(0, |bits, it| bits | bit(it.0)), all, by_initial }
    }

    /// Asks those that may start with this token, in their order.
    fn find_like<T>(&self, token: &str, mut find: impl FnMut(&str) -> Option<T>) -> Option<T> {
        let wanted = initial(token);
        if self.initials & bit(wanted) == 0 {
            return None;
        }
        if self.by_initial.is_empty() {
            let mut like = self.all.iter().filter(|it| [wanted, b'_'].contains(&initial(it)));
            return like.find_map(|it| find(it));
        }
        let from = &self.by_initial[self.by_initial.partition_point(|it| it.0 < wanted)..];
        from.iter().take_while(|it| it.0 == wanted).find_map(|it| find(&self.all[it.1]))
    }
}

fn bit(initial: u8) -> u64 {
    1 << (initial % 64)
}

fn initial(text: &str) -> u8 {
    text.bytes().next().unwrap_or_default().to_ascii_lowercase()
}

impl<'a> Source<'a> {
    pub fn new(file: &'a str, statement: TextRange, target: Target) -> Option<Self> {
        let concrete = Concrete::of(file, statement, Some(target.dialect))?;
        Some(Self::of(file, statement, target, concrete))
    }

    /// The offsets in `concrete` count from the start of `statement`.
    pub fn of(file: &'a str, statement: TextRange, target: Target, concrete: Concrete<'a>) -> Self {
        Self { file, statement, target, concrete, last_split: Cell::default() }
    }

    pub fn has_crlf(&self) -> bool {
        self.file.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r'))
    }

    pub fn range_of(&self, node: Node<'_>) -> TextRange {
        self.in_file(node.range())
    }

    fn in_file(&self, range: TextRange) -> TextRange {
        TextRange::new(self.statement.start + range.start, self.statement.start + range.end)
    }

    /// The tokens before the node, and those from its start to the end of the statement.
    pub fn split_at(&self, node: Node<'_>) -> (&[Token<'a>], &[Token<'a>]) {
        let (tokens, start) = (&self.concrete.tokens, node.range().start);
        if self.last_split.get().0 != start {
            self.last_split.set((start, tokens.partition_point(|it| it.start < start)));
        }
        tokens.split_at(self.last_split.get().1)
    }

    /// The first of the phrases that is written where the node starts.
    pub fn phrase_at(&self, node: Node<'_>, phrases: &Phrases) -> Option<Found> {
        let tokens = self.split_at(node).1;
        phrases.find_like(tokens.first()?.text, |it| self.leading(tokens, it))
    }

    /// In a phrase, `_` is any token but a bracket, and a last `*` is the rest of a token.
    fn leading(&self, tokens: &[Token<'a>], mut phrase: &str) -> Option<Found> {
        let mut wildcard = None;
        for (at, token) in tokens.iter().enumerate() {
            phrase = match phrase.strip_prefix('_') {
                Some(_) if token.is_any(&["(", ")"]) => return None,
                Some(rest) => {
                    wildcard.get_or_insert(self.in_file(token.range()));
                    rest.trim_start()
                }
                None => after_token(phrase, token.text)?,
            };
            if phrase.is_empty() {
                let is_qualifier = tokens.get(at + 1).is_some_and(|it| it.is("."));
                let range = self.in_file(tokens[0].range().cover(token.range()));
                return (!is_qualifier).then_some(Found { range, wildcard });
            }
        }
        None
    }
}

fn after_token<'p>(phrase: &'p str, token: &str) -> Option<&'p str> {
    let strip = |text: &str, prefix: &str| {
        text.get(..prefix.len()).is_some_and(|it| it.eq_ignore_ascii_case(prefix))
    };
    if let Some(prefix) = phrase.strip_suffix('*').filter(|it| !it.is_empty())
        && strip(token, prefix)
    {
        return Some("");
    }
    let rest = strip(phrase, token).then(|| &phrase[token.len()..])?;
    let is_edge = |text: &str| text.starts_with([' ', '(', ')', ',']);
    (rest.is_empty() || is_edge(rest) || is_edge(token)).then(|| rest.trim_start())
}
