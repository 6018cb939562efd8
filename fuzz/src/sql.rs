//! The lexer, the splitter and the grammar. An input's first letter picks the dialect.

use forewarn_base::{Dialect, TextRange};
use forewarn_sql::{Concrete, Script, lex, parse};

pub(crate) const LETTERS: [(char, Dialect); 4] = [
    ('p', Dialect::Postgres),
    ('m', Dialect::MySql),
    ('r', Dialect::MariaDb),
    ('s', Dialect::Sqlite),
];

pub(crate) fn dialect_and_text(input: &str) -> (Option<Dialect>, &str) {
    let mut letters = input.chars();
    let first = letters.next();
    (LETTERS.iter().find(|it| Some(it.0) == first).map(|it| it.1), letters.as_str())
}

pub(crate) fn script(text: &str, dialect: Option<Dialect>) -> Script {
    parse(text.into(), TextRange::of(text), dialect)
}

/// Tokens leave out only white space. Statements are in order, apart, and cut between characters.
pub(crate) fn splitter(input: &str) {
    let (dialect, text) = dialect_and_text(input);
    let is_space =
        |gap: &str| gap.chars().all(|it| it.is_whitespace() || "\u{feff}\u{1a}".contains(it));
    let mut end = 0;
    for token in lex(text, dialect) {
        assert!(!token.text.is_empty() && is_space(&text[end..token.start]));
        assert_eq!(token.text, &text[token.range()]);
        end = token.range().end;
    }
    assert!(is_space(&text[end..]));
    let (script, mut end) = (script(text, dialect), 0);
    for statement in &script.statements {
        assert!(statement.range.start >= end && !text[statement.range].is_empty());
        end = statement.range.end;
    }
    assert!(script.comments(dialect).all(|it| !text[it].is_empty()));
}

/// Our parser over the grammar's tables, and tree-sitter's runtime, take the same texts and make
/// the same nodes of them.
pub(crate) fn grammar(input: &str) {
    let (dialect, text) = dialect_and_text(input);
    for statement in script(text, dialect).statements {
        let Some(concrete) = Concrete::of(text, statement.range, dialect) else { continue };
        let tree = concrete.tree().expect("a tree");
        assert_eq!(concrete.has_error, tree.root_node().has_error());
        assert_eq!(concrete.nodes().count(), tree.root_node().descendant_count());
        let mut cursor = tree.walk();
        // The runtime's root also takes in the blanks that stand for an unclosed quote.
        for (at, own) in concrete.nodes().enumerate().skip(1).filter(|_| !concrete.has_error) {
            cursor.goto_descendant(at);
            let node = cursor.node();
            let range = TextRange::new(node.start_byte(), node.end_byte());
            assert_eq!(
                (own.kind(), own.field_name(), own.range()),
                (node.kind(), cursor.field_name(), range)
            );
        }
    }
}
