//! Reads the tokens between two semicolons, so that a broken statement never hides the next.

use std::borrow::Cow;

use forewarn_base::{Dialect, TextRange};

use crate::ast::{Mentions, Problem, Statement, StatementKind, Unreadable};
use crate::bounds::{may_hold, restarts};
use crate::concrete::Concrete;
use crate::lexer::{Token, TokenKind};
use crate::literal::content_range;
use crate::lower;
use crate::mask::mask;
use crate::split::Split;
use crate::syntax::Syntax;

const MAX_ENCLOSING_STATEMENTS: usize = 6;
/// Each costs a parse of the statement.
const MAX_RESPELLINGS: usize = 100;

/// How SQLite's `.dump` starts to write a virtual table.
const DUMPED_ROW: &str = "(type,name,tbl_name,rootpage,sql)VALUES('table',";

/// A file's text, and how to read it.
#[derive(Clone, Copy)]
pub(crate) struct Reader<'a> {
    pub text: &'a str,
    pub dialect: Option<Dialect>,
    /// How many statements are around this one, as a function is around those of its body.
    pub depth: usize,
    pub onlooker: Option<Onlooker<'a>>,
}

/// It is shown the syntax of statements while they are read, with offsets in the file.
pub type Onlooker<'a> = &'a dyn Fn(TextRange, Concrete<'_>);

/// The range that tokens cover.
pub(crate) fn span(tokens: &[Token<'_>]) -> TextRange {
    match (tokens.first(), tokens.last()) {
        (Some(first), Some(last)) => first.range().cover(last.range()),
        _ => TextRange::default(),
    }
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a str, dialect: Option<Dialect>) -> Self {
        Self { text, dialect, depth: 0, onlooker: None }
    }

    pub fn split(self, split: &Split<'_>) -> Vec<Statement> {
        let mut statements = match split.unseen {
            Some(problem) => vec![unread(&split.tokens, problem)],
            None => self.statements(&split.tokens),
        };
        statements.iter_mut().for_each(|it| it.conditional |= split.is_conditional);
        statements
    }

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
        let (kind, read) = match self.read(self.virtual_table(tokens).as_deref().unwrap_or(tokens))
        {
            Ok(kind) => (kind, None),
            Err((problem, at)) => match self.read_respelt(tokens, (problem, at)) {
                Some((kind, respelt)) => (kind, Some(respelt)),
                None => (unreadable(tokens, problem, at), None),
            },
        };
        let read = read.as_deref().unwrap_or(tokens);
        let conditional = read.len() < tokens.len();
        let templated = conditional || read.iter().any(|it| it.kind == TokenKind::Placeholder);
        Statement { range: span(tokens), kind, templated, conditional }
    }

    /// The `CREATE VIRTUAL TABLE` that a dump writes straight into SQLite's schema table.
    fn virtual_table(self, tokens: &[Token<'_>]) -> Option<Vec<Token<'a>>> {
        let [_, _, table, .., sql, _] = tokens else { return None };
        let is_dumped = table.is_any(&["sqlite_schema", "sqlite_master"])
            && self.text[table.range().end..].starts_with(DUMPED_ROW)
            && sql.kind == TokenKind::String
            && sql.text.starts_with("'CREATE VIRTUAL TABLE ");
        is_dumped.then(|| self.tokens(content_range(sql.text, sql.start)))
    }

    /// Tries again with another reading of each token at which the grammar sticks.
    fn read_respelt<'t>(
        self,
        tokens: &[Token<'t>],
        mut stuck: (Problem, TextRange),
    ) -> Option<(StatementKind, Vec<Token<'t>>)> {
        let mut tokens = Cow::Borrowed(tokens);
        for _ in 0..MAX_RESPELLINGS {
            let at = tokens.iter().position(|it| stuck == (Problem::Unexpected, it.range()))?;
            let token = tokens[at];
            match (token.kind, self.dialect) {
                // SQLite takes a string wherever only a name fits.
                (TokenKind::String, Some(Dialect::Sqlite)) if token.text.starts_with('\'') => {
                    tokens.to_mut()[at].kind = TokenKind::Quoted;
                }
                // A variable of psql's may hold a name.
                (TokenKind::Parameter, Some(Dialect::Postgres)) if token.text.starts_with(':') => {
                    tokens.to_mut()[at].kind = TokenKind::Placeholder;
                }
                // It holds a clause, which is left out.
                (TokenKind::Placeholder, _) if at > 0 && token.text.starts_with(['$', '{']) => {
                    tokens.to_mut().remove(at);
                }
                _ => return None,
            }
            match (Self { onlooker: None, ..self }).read(&tokens) {
                Ok(kind) => return Some((kind, tokens.into_owned())),
                Err(next) => stuck = next,
            }
        }
        None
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
        let masked = mask(tokens, self.dialect);
        let syntax = Syntax::parse(&masked, range.start, self);
        let syntax = syntax.map_err(|stuck| stuck_at(tokens, range.start + stuck))?;
        if syntax.is_too_deep() {
            return Err((Problem::TooDeep, range));
        }
        let kind = lower::statement(syntax.root(), tokens).ok_or((Problem::Unexpected, range))?;
        // Rows may have been passed over, and a client's commands taken out.
        if let Some(onlooker) = self.onlooker
            && !tokens[0].is_any(&["insert", "replace"])
            && !self.text[range].contains('\\')
            && !self.text[range].contains('{')
        {
            onlooker(range, Concrete { tokens: tokens.to_vec(), has_error: false, masked, syntax });
        }
        Ok(kind)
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

/// A statement of which nothing is read but the names in it.
pub(crate) fn unread(tokens: &[Token<'_>], problem: Problem) -> Statement {
    let range = span(tokens);
    Statement {
        range,
        kind: unreadable(tokens, problem, range),
        templated: false,
        conditional: false,
    }
}

fn unreadable(tokens: &[Token<'_>], problem: Problem, at: TextRange) -> StatementKind {
    StatementKind::Unreadable(Box::new(Unreadable {
        problem,
        at,
        mentions: Mentions::of_tokens(tokens),
    }))
}
