//! Python.

mod definitions;
mod imports;
mod references;
mod resolve;

use std::path::Path;
use std::sync::LazyLock;

use smol_str::SmolStr;
use tree_sitter::{Node, Query};

use super::{Calling, Layout, Resolver, Support};
use crate::facts::{Facts, Locals};
use crate::{Grammar, Parsed, parts};

static QUERY: LazyLock<Query> = LazyLock::new(|| {
    Grammar::Python.query(include_str!("../../../../../queries/python/facts.scm"))
});

pub(super) struct Python;

struct Reader<'a> {
    file: &'a Parsed<'a>,
    facts: Facts,
    locals: Locals,
    /// The functions and classes around the node at hand, outermost first.
    around: Vec<Node<'a>>,
    /// `__all__`, if the file has one.
    listed: Option<Vec<SmolStr>>,
}

impl Support for Python {
    fn read(&self, file: &Parsed<'_>) -> Facts {
        let facts = Facts { is_test: is_test(file.path), ..Facts::default() };
        let mut reader =
            Reader { file, facts, locals: Locals::default(), around: Vec::new(), listed: None };
        let captures = file.captures(&QUERY);
        for &(capture, node) in &captures {
            reader.around.retain(|it| it.end_byte() > node.start_byte());
            match capture {
                "function" | "lambda" => reader.function(node),
                "class" => reader.class(node),
                "assignment" => reader.assignment(node),
                "alias" => reader.alias(node),
                "import" => reader.import(node),
                "binding" => reader.bind(node, Vec::new()),
                _ => {}
            }
        }
        reader.apply_listing();
        // A function's locals are known only once all of it is read.
        for (capture, node) in captures {
            match capture {
                "name" => reader.name(node),
                "receiver" => reader.receiver(node),
                _ => {}
            }
        }
        reader.facts
    }

    fn resolver<'a>(&self, layout: Layout<'a>) -> Box<dyn Resolver + 'a> {
        Box::new(resolve::Modules::new(layout))
    }

    fn calling(&self, _: Grammar) -> Calling {
        Calling {
            checks_types: false,
            checks_count: true,
            passes_receiver: true,
            constructor: "__init__",
        }
    }
}

impl Reader<'_> {
    /// The names of `a.b`, `"a.b"`, `a.b[c]` or `a.b | None`. Nothing for any other expression.
    fn names(&self, node: Node<'_>) -> Vec<SmolStr> {
        let text = self.file.text_of(node).trim_matches(['"', '\'']);
        let text = text.strip_prefix("Optional[").map_or(text, |it| it.trim_end_matches(']'));
        let dotted = text.trim_end_matches(" | None").split('[').next().unwrap_or_default();
        let is_name =
            |it: &str| !it.is_empty() && it.chars().all(|it| it.is_alphanumeric() || it == '_');
        if dotted.split('.').all(is_name) {
            dotted.split('.').map(Into::into).collect()
        } else {
            Vec::new()
        }
    }

    /// The last name of each decorator.
    fn decorators(&self, definition: Node<'_>) -> Vec<SmolStr> {
        let holder = definition.parent().filter(|it| it.kind() == "decorated_definition");
        let all =
            holder.map(parts).unwrap_or_default().into_iter().filter(|it| it.kind() == "decorator");
        let callees = all
            .filter_map(|it| it.named_child(0))
            .map(|it| it.child_by_field_name("function").unwrap_or(it));
        callees.filter_map(|it| self.names(it).pop()).collect()
    }
}

fn is_test(path: &Path) -> bool {
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let is_in_tests = path.iter().rev().skip(1).take(3).any(|it| it == "tests" || it == "test");
    is_in_tests
        || name.starts_with("test_")
        || name.ends_with("_test")
        || name == "conftest"
        || name == "tests"
}
