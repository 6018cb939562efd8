//! The generated tree-sitter parser.

pub(crate) mod direct;
mod tables;
mod words;

use std::cell::RefCell;
use std::sync::LazyLock;

use tree_sitter::{Language, Parser, Tree};
use tree_sitter_language::LanguageFn;

#[expect(unsafe_code, reason = "the generated parser is C")]
static LANGUAGE: LazyLock<Language> = LazyLock::new(|| {
    // SAFETY: the tree-sitter CLI generated this function, as `from_raw` requires.
    unsafe { LanguageFn::from_raw(tables::tree_sitter_forewarn_sql) }.into()
});

/// The grammar, for compiling queries.
pub fn language() -> &'static Language {
    &LANGUAGE
}

/// Parses masked text, and recovers from its errors. None only if the parser and its runtime do not match.
pub(crate) fn parse_masked(masked: &[u8]) -> Option<Tree> {
    thread_local! {
        static PARSER: RefCell<Option<Parser>> = {
            let mut parser = Parser::new();
            RefCell::new(parser.set_language(language()).ok().map(|()| parser))
        };
    }
    PARSER.with_borrow_mut(|parser| parser.as_mut()?.parse(masked, None))
}

#[cfg(test)]
mod tests {
    use forewarn_base::{Dialect, TextRange};

    use super::*;
    use crate::mask::mask;
    use crate::split::Splitter;
    use crate::statement::span;
    use crate::syntax::flatten;

    const SAMPLES: [(Dialect, &str); 3] = [
        (Dialect::Postgres, include_str!("../../tests/samples/postgresql.sql")),
        (Dialect::MySql, include_str!("../../tests/samples/mysql.sql")),
        (Dialect::Sqlite, include_str!("../../tests/samples/sqlite.sql")),
    ];

    /// Each sample whole, and with each of its tokens left out.
    #[test]
    fn the_direct_parser_and_the_runtime_agree() {
        let (mut parsed, mut refused) = (0, 0);
        let split = |&(dialect, text): &(Dialect, &'static str)| {
            Splitter::new(text, TextRange::of(text), Some(dialect), false)
                .map(move |it| (dialect, text, it.tokens))
        };
        for (dialect, text, tokens) in SAMPLES.iter().flat_map(split) {
            let sql = &text[span(&tokens)];
            for gone in 0..=tokens.len() {
                let kept = tokens.iter().enumerate().filter(|it| it.0 != gone).map(|it| *it.1);
                let masked = mask(&kept.collect::<Vec<_>>(), Some(dialect));
                let tree = parse_masked(&masked).unwrap();
                let expected = (!tree.root_node().has_error()).then(|| flatten(&tree));
                *if expected.is_some() { &mut parsed } else { &mut refused } += 1;
                assert_eq!(direct::parse(&masked).ok(), expected, "{sql} without token {gone}");
            }
        }
        assert!(parsed > 300 && refused > 300, "{parsed}, {refused}");
    }
}
