//! Which grammar reads a file.

use std::path::Path;

use tree_sitter::{Parser, Tree};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Language {
    Python,
    Ruby,
    JavaScript,
    TypeScript,
}

impl Language {
    pub fn of(path: &Path) -> Option<Self> {
        Some(match path.extension()?.to_str()? {
            "py" => Self::Python,
            "rb" => Self::Ruby,
            "js" | "cjs" | "mjs" => Self::JavaScript,
            "ts" | "cts" | "mts" => Self::TypeScript,
            _ => return None,
        })
    }

    /// What starts a comment that runs to the end of the line.
    pub fn comment_mark(self) -> &'static str {
        match self {
            Self::Python | Self::Ruby => "#",
            Self::JavaScript | Self::TypeScript => "//",
        }
    }

    pub(crate) fn tree(self, text: &str) -> Option<Tree> {
        let grammar = match self {
            Self::Python => tree_sitter_python::LANGUAGE,
            Self::Ruby => tree_sitter_ruby::LANGUAGE,
            Self::JavaScript => tree_sitter_javascript::LANGUAGE,
            Self::TypeScript => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
        };
        let mut parser = Parser::new();
        parser.set_language(&grammar.into()).ok()?;
        parser.parse(text, None)
    }
}
