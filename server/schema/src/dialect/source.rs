//! The text and tokens of the statement that is being checked.

use forewarn_base::{Target, TextRange};
use forewarn_sql::{Concrete, Node, Token};

use super::phrases::{Opening, Phrases, after_token};

pub(super) struct Source<'a> {
    /// The whole file.
    pub file: &'a str,
    pub statement: TextRange,
    pub target: Target,
    pub concrete: Concrete<'a>,
    /// One for each token.
    pub openings: Vec<Opening>,
    /// For each node, how many tokens start before it.
    splits: Vec<usize>,
}

/// Where a phrase was found, in the file.
#[derive(Clone, Copy)]
pub(super) struct Found {
    pub range: TextRange,
    /// The first token that stood for a `_`.
    pub wildcard: Option<TextRange>,
}

impl<'a> Source<'a> {
    pub fn new(file: &'a str, statement: TextRange, target: Target) -> Option<Self> {
        let concrete = Concrete::of(file, statement, Some(target.dialect))?;
        Some(Self::of(file, statement, target, concrete))
    }

    /// The offsets in `concrete` count from the start of `statement`.
    pub fn of(file: &'a str, statement: TextRange, target: Target, concrete: Concrete<'a>) -> Self {
        let (tokens, mut before) = (&concrete.tokens, 0);
        let split = |node: Node<'_>| {
            before +=
                tokens[before..].iter().take_while(|it| it.start < node.range().start).count();
            before
        };
        let splits = concrete.nodes().map(split).collect();
        let openings = tokens.iter().map(|it| Opening::of(it.text)).collect();
        Self { file, statement, target, concrete, openings, splits }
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
        self.concrete.tokens.split_at(self.splits[node.place()])
    }

    /// Finds the first of some phrases that is written where the node starts.
    #[inline]
    pub fn phrases_at(&self, node: Node<'_>) -> impl Fn(&Phrases) -> Option<Found> {
        let at = self.splits[node.place()];
        let (opening, tokens) = (self.openings.get(at).copied(), &self.concrete.tokens[at..]);
        move |phrases: &Phrases| phrases.find(opening?, |it| self.leading(tokens, it))
    }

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
