//! The languages that migrations are written in.

use std::path::Path;

use crate::Grammar;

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

    pub(crate) fn grammar(self) -> Grammar {
        match self {
            Self::Python => Grammar::Python,
            Self::Ruby => Grammar::Ruby,
            Self::JavaScript => Grammar::JavaScript,
            Self::TypeScript => Grammar::TypeScript,
        }
    }
}
