//! SQL text to typed statements, for PostgreSQL, MySQL and SQLite. Internal to Forewarn.
//!
//! Text is lexed by its engine's rules, split into statements, masked, parsed by the grammar one
//! statement at a time, and lowered. Nothing here fails: what cannot be read is a statement too.

pub mod ast;
mod bounds;
mod bulk;
mod client;
mod comments;
mod concrete;
mod grammar;
mod lexer;
mod literal;
mod lower;
mod mask;
mod procedural;
mod split;
mod statement;
mod syntax;

use std::sync::Arc;

pub use comments::body_tokens;
pub use concrete::Concrete;
use forewarn_base::{Dialect, TextRange};
pub use grammar::language;
pub use lexer::{Lexer, Token, TokenKind, lex};
pub use literal::MAX_POSTGRES_NAME_BYTES;
pub use statement::Onlooker;
pub use syntax::{Node, kind_id};

use crate::split::Splitter;
use crate::statement::{Reader, span};

/// The statements in one part of a file. Ranges count from the start of the file.
#[derive(Debug)]
pub struct Script {
    pub text: Arc<str>,
    pub range: TextRange,
    pub statements: Vec<ast::Statement>,
    /// Those outside strings, and so outside the bodies of DO blocks.
    outer_comments: Vec<TextRange>,
}

impl Script {
    /// As if it ended after `count` statements.
    pub fn first(&self, count: usize) -> Self {
        let (statements, outer_comments) = (self.statements[..count].to_vec(), Vec::new());
        Self { text: self.text.clone(), range: self.range, statements, outer_comments }
    }
}

/// Reads `range` of `text`: the whole file, or its up or down section.
pub fn parse(text: Arc<str>, range: TextRange, dialect: Option<Dialect>) -> Script {
    parse_before(None, text, range, dialect)
}

/// The same, and shows most statements' `Concrete` to an onlooker, which spares it a second parse.
pub fn parse_before(
    onlooker: Option<Onlooker<'_>>,
    text: Arc<str>,
    range: TextRange,
    dialect: Option<Dialect>,
) -> Script {
    let read = |has_unclosed_quote: bool| {
        let onlooker = onlooker.filter(|_| !has_unclosed_quote);
        let reader = Reader { onlooker, ..Reader::new(&text, dialect) };
        let mut splitter = Splitter::new(&text, range, dialect, has_unclosed_quote);
        let (mut statements, mut is_in_run) = (Vec::<ast::Statement>::new(), false);
        for split in splitter.by_ref() {
            let (tokens, is_repeat) = (&split.tokens, split.is_repeat);
            if !has_unclosed_quote && tokens.last().is_some_and(|it| it.kind == TokenKind::Unclosed)
            {
                return None;
            }
            // The first of a run of repeats stands for them all.
            match statements.last_mut().filter(|_| is_repeat && is_in_run) {
                Some(first) => first.range = first.range.cover(span(tokens)),
                None => statements.extend(reader.split(&split)),
            }
            is_in_run = is_repeat;
        }
        statements.shrink_to_fit();
        Some((statements, splitter.comments))
    };
    let (statements, outer_comments) = read(false).or_else(|| read(true)).unwrap_or_default();
    Script { text, range, statements, outer_comments }
}
