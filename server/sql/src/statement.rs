//! Reads the tokens between two semicolons, so that a broken statement never hides the next.

use forewarn_base::{Dialect, TextRange};

use crate::ast::{Mentions, Problem, Statement, StatementKind, Unreadable};
use crate::lexer::{Token, TokenKind};
use crate::lower;
use crate::mask::mask;
use crate::split::{may_hold, restarts};
use crate::syntax::Syntax;

const MAX_ENCLOSING_STATEMENTS: usize = 6;

/// A file's text, and how to read it.
#[derive(Clone, Copy)]
pub(crate) struct Reader<'a> {
    pub text: &'a str,
    pub dialect: Option<Dialect>,
    /// How many statements are around this one, as a function is around those of its body.
    pub depth: usize,
}

/// The range that tokens cover.
pub(crate) fn span(tokens: &[Token<'_>]) -> TextRange {
    match (tokens.first(), tokens.last()) {
        (Some(first), Some(last)) => first.range().cover(last.range()),
        _ => TextRange::default(),
    }
}

impl Reader<'_> {
    /// One statement, or several where semicolons are missing.
    pub fn statements(self, tokens: &[Token<'_>]) -> Vec<Statement> {
        let whole = self.statement(tokens);
        let parses = !matches!(whole.kind, StatementKind::Unreadable(_));
        // In MySQL, DROP INDEX and its like are also clauses of ALTER TABLE.
        let is_clause = |at: usize| {
            tokens[0].is("alter") && tokens[at - 1].is(",") && tokens[at + 1].is("index")
        };
        let cuts: Vec<usize> = restarts(self.text, tokens)
            .filter(|&at| !(is_clause(at) || parses && may_hold(tokens, at)))
            .collect();
        if cuts.is_empty() {
            return vec![whole];
        }
        let starts = std::iter::once(0).chain(cuts.iter().copied());
        let ends = cuts.iter().copied().chain([tokens.len()]);
        let mut statements = Vec::new();
        for (start, end) in starts.zip(ends) {
            // An unfinished body has kept its semicolons.
            let mut pieces = tokens[start..end].split(|it| it.is(";")).peekable();
            while let Some(piece) = pieces.next() {
                let is_ended = pieces.peek().is_some() || end == tokens.len();
                statements
                    .extend(piece.last().map(|last| self.piece(piece, is_ended, last.range())));
            }
        }
        statements
    }

    fn piece(self, tokens: &[Token<'_>], is_ended: bool, last: TextRange) -> Statement {
        let statement = self.statement(tokens);
        if is_ended || matches!(statement.kind, StatementKind::Unreadable(_)) {
            return statement;
        }
        Statement { kind: unreadable(tokens, Problem::MissingSemicolon, last), ..statement }
    }

    pub fn statement(self, tokens: &[Token<'_>]) -> Statement {
        let range = span(tokens);
        let kind =
            self.read(tokens).unwrap_or_else(|(problem, at)| unreadable(tokens, problem, at));
        Statement {
            range,
            kind,
            templated: tokens.iter().any(|it| it.kind == TokenKind::Placeholder),
        }
    }

    fn read(self, tokens: &[Token<'_>]) -> Result<StatementKind, (Problem, TextRange)> {
        let range = span(tokens);
        if self.depth > MAX_ENCLOSING_STATEMENTS {
            return Err((Problem::TooDeep, range));
        }
        if let Some(open) = tokens.iter().find(|it| it.kind == TokenKind::Unclosed) {
            return Err((Problem::Unclosed, open.range()));
        }
        let is_odd_space = |it: char| it.is_whitespace() || it == '\u{200b}';
        if let Some(word) = tokens.iter().find(|it| {
            it.kind == TokenKind::Word && !it.text.is_ascii() && it.text.contains(is_odd_space)
        }) {
            return Err((Problem::OddSpace, word.range()));
        }
        let syntax = Syntax::parse(&mask(tokens, self.dialect), range.start, self);
        let syntax = syntax.map_err(|stuck| stuck_at(tokens, range.start + stuck))?;
        if syntax.is_too_deep() {
            return Err((Problem::TooDeep, range));
        }
        lower::statement(syntax.root(), tokens).ok_or((Problem::Unexpected, range))
    }

    /// Reads an expression by parsing it as the one output of a SELECT.
    pub fn expression(self, tokens: &[Token<'_>]) -> Option<crate::ast::Expr> {
        const PREFIX: &[u8] = b"select ";
        let offset = tokens.first()?.start.checked_sub(PREFIX.len())?;
        let masked = [PREFIX, &mask(tokens, self.dialect)].concat();
        let syntax = Syntax::parse(&masked, offset, self).ok().filter(|it| !it.is_too_deep())?;
        let output =
            syntax.root().child("query")?.child("select")?.child("outputs")?.child("output")?;
        lower::expression(output.child("expression")?)
    }
}

fn stuck_at(tokens: &[Token<'_>], offset: usize) -> (Problem, TextRange) {
    match tokens.iter().find(|it| it.range().end > offset) {
        Some(token) => (Problem::Unexpected, token.range()),
        None => (Problem::Unfinished, tokens.last().map(Token::range).unwrap_or_default()),
    }
}

fn unreadable(tokens: &[Token<'_>], problem: Problem, at: TextRange) -> StatementKind {
    StatementKind::Unreadable(Box::new(Unreadable {
        problem,
        at,
        mentions: Mentions::of_tokens(tokens),
    }))
}
