//! A statement's concrete syntax, for checks of how it is spelt.

use forewarn_base::{Dialect, TextRange};
use tree_sitter::Tree;

use crate::bulk::{Bulk, Rows};
use crate::grammar::parse_masked;
use crate::lexer::{Token, TokenKind, lex};
use crate::mask::mask;
use crate::statement::Reader;
use crate::syntax::{Node, Syntax};

pub struct Concrete<'a> {
    /// Without comments, and without the rows of bulk data that are passed over.
    pub tokens: Vec<Token<'a>>,
    pub has_error: bool,
    pub(crate) masked: Vec<u8>,
    pub(crate) syntax: Syntax<'a>,
}

impl<'a> Concrete<'a> {
    /// Of the statement at `range`, from whose start its offsets count. Nothing if it is too deep.
    pub fn of(text: &'a str, range: TextRange, dialect: Option<Dialect>) -> Option<Self> {
        let (text, mut tokens) = (&text[range], Vec::with_capacity(range.len().min(4096) / 4));
        let (mut bulk, mut rows) = (Bulk::default(), Rows::default());
        for token in lex(text, dialect).filter(|it| it.kind != TokenKind::Comment) {
            // The first insert stands for a run of like ones.
            if token.is(";")
                && tokens.first().is_some_and(|it: &Token<'_>| it.is_any(&["insert", "replace"]))
            {
                break;
            }
            tokens.push(token);
            bulk.thin(text, &mut rows, &mut tokens);
        }
        let (masked, reader) = (mask(&tokens, dialect), Reader::new(text, dialect));
        let offset = tokens.first()?.start;
        let (syntax, has_error) = match Syntax::parse(&masked, offset, reader) {
            Ok(syntax) => (syntax, false),
            Err(_) => {
                let tree = parse_masked(&masked)?;
                (Syntax::of_tree(&tree, offset, reader), tree.root_node().has_error())
            }
        };
        (!syntax.is_too_deep()).then_some(Self { tokens, has_error, masked, syntax })
    }

    /// In pre-order.
    pub fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        self.syntax.root().descendants()
    }

    /// The same nodes as tree-sitter has them, for its queries. It takes ten times as long.
    pub fn tree(&self) -> Option<Tree> {
        parse_masked(&self.masked)
    }

    /// Ours for a node of `tree`.
    pub fn node(&self, node: tree_sitter::Node<'_>) -> Option<Node<'_>> {
        self.syntax.find(node.kind_id(), node.start_byte(), node.end_byte())
    }
}
