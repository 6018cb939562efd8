//! Which grammar reads a file, and the file once it is read.

use std::cell::{OnceCell, RefCell};
use std::path::Path;
use std::sync::Arc;

use forewarn_base::TextRange;
use smol_str::SmolStr;
use tree_sitter::{Node, Parser, Tree};

use crate::{Language, Program, Query};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Grammar {
    JavaScript,
    TypeScript,
    Tsx,
    Python,
    Go,
    Rust,
    Ruby,
    Java,
}

impl Grammar {
    pub fn of(path: &Path) -> Option<Self> {
        Some(match path.extension()?.to_str()? {
            "js" | "cjs" | "mjs" | "jsx" => Self::JavaScript,
            "ts" | "cts" | "mts" => Self::TypeScript,
            "tsx" => Self::Tsx,
            "py" | "pyi" => Self::Python,
            "go" => Self::Go,
            "rs" => Self::Rust,
            "rb" | "rake" => Self::Ruby,
            "java" => Self::Java,
            _ => return None,
        })
    }

    /// The same for grammars whose files import each other.
    pub fn family(self) -> Self {
        if matches!(self, Self::TypeScript | Self::Tsx) { Self::JavaScript } else { self }
    }

    /// As a Markdown fence names it.
    pub fn name(self) -> &'static str {
        match self {
            Self::JavaScript => "javascript",
            Self::TypeScript | Self::Tsx => "typescript",
            Self::Python => "python",
            Self::Go => "go",
            Self::Rust => "rust",
            Self::Ruby => "ruby",
            Self::Java => "java",
        }
    }

    pub(crate) fn table(self) -> tree_sitter::Language {
        match self {
            Self::JavaScript => tree_sitter_javascript::LANGUAGE,
            Self::TypeScript => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
            Self::Tsx => tree_sitter_typescript::LANGUAGE_TSX,
            Self::Python => tree_sitter_python::LANGUAGE,
            Self::Go => tree_sitter_go::LANGUAGE,
            Self::Rust => tree_sitter_rust::LANGUAGE,
            Self::Ruby => tree_sitter_ruby::LANGUAGE,
            Self::Java => tree_sitter_java::LANGUAGE,
        }
        .into()
    }

    pub(crate) fn tree(self, text: &str) -> Option<Tree> {
        // A parser keeps the memory of its stack and nodes for the next file.
        thread_local!(static PARSER: RefCell<Parser> = RefCell::default());
        PARSER.with_borrow_mut(|parser| {
            parser.set_language(&self.table()).ok()?;
            parser.parse(text, None)
        })
    }

    /// Reads one of our own queries.
    pub fn query(self, source: &str) -> Query {
        Query::new(&self.table(), source).unwrap_or_else(|error| panic!("a bad query: {error}"))
    }
}

/// A file with its concrete tree, which lives only while facts are read from it.
pub struct Parsed<'a> {
    pub path: &'a Path,
    pub grammar: Grammar,
    pub text: &'a Arc<str>,
    pub tree: Tree,
    program: OnceCell<Option<Program>>,
}

impl<'a> Parsed<'a> {
    pub fn new(path: &'a Path, text: &'a Arc<str>) -> Option<Self> {
        let grammar = Grammar::of(path)?;
        Some(Self { path, grammar, text, tree: grammar.tree(text)?, program: OnceCell::new() })
    }

    pub fn text_of(&self, node: Node<'_>) -> &'a str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }

    /// With each run of white space as one space, so that layout is no difference.
    pub fn line_of(&self, node: Node<'_>) -> SmolStr {
        self.text_of(node).split_whitespace().collect::<Vec<&str>>().join(" ").into()
    }

    /// Every capture with its name, outer nodes before those that they hold.
    pub fn captures<'q>(&self, query: &'q Query) -> Vec<(&'q str, Node<'_>)> {
        let mut found = query.captures(&self.tree);
        found.sort_by_key(|(_, node)| (node.start_byte(), std::cmp::Reverse(node.end_byte())));
        found
    }

    /// The same tree in the form that Python, Ruby, JavaScript and TypeScript share.
    pub fn program(&self) -> Option<&Program> {
        let language = match self.grammar {
            Grammar::JavaScript => Language::JavaScript,
            Grammar::TypeScript | Grammar::Tsx => Language::TypeScript,
            Grammar::Python => Language::Python,
            Grammar::Ruby => Language::Ruby,
            Grammar::Go | Grammar::Rust | Grammar::Java => return None,
        };
        let lower = || Some(crate::lower::of_tree(language, self.text.clone(), &self.tree));
        self.program.get_or_init(lower).as_ref()
    }

    /// The smallest places that the grammar could not read.
    pub(crate) fn errors(&self) -> Vec<TextRange> {
        let (mut pending, mut errors) = (vec![self.tree.root_node()], Vec::new());
        while let Some(node) = pending.pop() {
            if node.is_error() || node.is_missing() {
                errors.push(range(node));
            } else if node.has_error() {
                pending.extend(node.children(&mut node.walk()));
            }
        }
        errors.sort();
        errors
    }
}

pub fn range(node: Node<'_>) -> TextRange {
    TextRange::new(node.start_byte(), node.end_byte())
}

/// `Node::child_by_field_name`, without its search through all the names on every call.
pub fn field<'a>(node: Node<'a>, name: &str) -> Option<Node<'a>> {
    type Known = (tree_sitter::Language, SmolStr, Option<u16>);
    thread_local!(static KNOWN: RefCell<Vec<Known>> = const { RefCell::new(Vec::new()) });
    let language = node.language();
    let id = KNOWN.with_borrow_mut(|known| {
        if let Some(it) = known.iter().find(|it| it.0 == *language && it.1 == name) {
            return it.2;
        }
        let id = language.field_id_for_name(name).map(u16::from);
        known.push(((*language).clone(), name.into(), id));
        id
    });
    node.child_by_field_id(id?)
}

/// Its named children, without comments.
pub fn parts(node: Node<'_>) -> Vec<Node<'_>> {
    if node.named_child_count() == 0 {
        return Vec::new();
    }
    let is_code =
        |it: &Node<'_>| !it.is_extra() && !matches!(it.kind(), "comment" | "heredoc_body");
    node.named_children(&mut node.walk()).filter(is_code).collect()
}
