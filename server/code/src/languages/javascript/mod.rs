//! JavaScript, TypeScript and TSX.

mod commonjs;
mod definitions;
mod exports;
mod imports;
mod members;
mod references;
mod resolve;
mod routes;
mod scopes;
mod signatures;
mod syntax;

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::LazyLock;

use smol_str::SmolStr;
use tree_sitter::Node;

use super::values::Values;
use super::{Calling, Layout, Resolver, Support};
use crate::facts::{Facts, Locals};
use crate::{Grammar, Parsed, Query, parts};

/// The name of the default export.
pub(crate) const DEFAULT: &str = "default";
/// A file binds this name if its default export is also what `require` returns.
pub(crate) const WHOLE: &str = "module.exports";

const SHARED: &str = include_str!("../../../../../queries/javascript/facts.scm");
const JSX: &str = include_str!("../../../../../queries/javascript/jsx.scm");
const TYPES: &str = include_str!("../../../../../queries/typescript/facts.scm");

static JAVASCRIPT: LazyLock<Query> =
    LazyLock::new(|| Grammar::JavaScript.query(&[SHARED, JSX].concat()));
static TYPESCRIPT: LazyLock<Query> =
    LazyLock::new(|| Grammar::TypeScript.query(&[SHARED, TYPES].concat()));
static TSX: LazyLock<Query> = LazyLock::new(|| Grammar::Tsx.query(&[SHARED, JSX, TYPES].concat()));

pub(super) struct JavaScript;

struct Reader<'a> {
    file: &'a Parsed<'a>,
    facts: Facts,
    values: Values<'a>,
    locals: Locals,
    /// The locals that a function tests for a narrower type than the declared one.
    narrowed: Locals,
    /// The scopes around the node at hand, outermost first.
    around: Vec<scopes::Scope<'a>>,
    /// By their ids, the nodes that declare a name, or are part of a chain that has been read.
    spent: HashSet<usize>,
    awaited: HashSet<usize>,
    discarded: HashSet<usize>,
    /// The definitions at the file's top, by name.
    tops: HashMap<SmolStr, Vec<usize>>,
    /// What each type at the file's top is declared as. Nothing if it is declared twice.
    types: HashMap<&'a str, Option<Node<'a>>>,
    exports: Vec<exports::Export<'a>>,
    loads: Vec<imports::Load<'a>>,
    /// The patterns that take a value apart, with the names of its type.
    patterns: Vec<(Node<'a>, Vec<SmolStr>)>,
}

impl Support for JavaScript {
    fn read(&self, file: &Parsed<'_>) -> Facts {
        let mut reader = Reader {
            file,
            facts: Facts { is_test: is_test(file.path), ..Facts::default() },
            values: Values::new(file),
            locals: Locals::default(),
            narrowed: Locals::default(),
            around: Vec::new(),
            spent: HashSet::new(),
            awaited: HashSet::new(),
            discarded: HashSet::new(),
            tops: HashMap::new(),
            types: HashMap::new(),
            exports: Vec::new(),
            loads: Vec::new(),
            patterns: Vec::new(),
        };
        let captures = file.captures(match file.grammar {
            Grammar::TypeScript => &TYPESCRIPT,
            Grammar::Tsx => &TSX,
            _ => &JAVASCRIPT,
        });
        let statements = parts(file.tree.root_node());
        reader.read_scopes(&captures);
        reader.read_top(&statements);
        reader.read_loads(&captures);
        reader.apply_exports();
        reader.read_references(&captures);
        reader.read_routes(&statements, &captures);
        reader.facts
    }

    fn resolver<'a>(&self, layout: Layout<'a>) -> Box<dyn Resolver + 'a> {
        Box::new(resolve::Modules::new(layout))
    }

    fn calling(&self, grammar: Grammar) -> Calling {
        let is_checked = grammar != Grammar::JavaScript;
        Calling {
            checks_types: is_checked,
            checks_count: is_checked,
            passes_receiver: false,
            constructor: "constructor",
        }
    }
}

fn is_test(path: &Path) -> bool {
    const FOLDERS: [&str; 5] = ["test", "tests", "spec", "e2e", "cypress"];
    const MARKED: [&str; 4] = ["__tests__", "__test__", "__mocks__", "__e2e__"];
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let is_mark = |it: &str| {
        it.ends_with("test") || it.ends_with("spec") || matches!(it, "test-d" | "cy" | "e2e")
    };
    let mut folders = path.iter().rev().skip(1);
    // A route of Next.js may be called `test`.
    let is_route = name == "route" || name == "page";
    name.split('.').skip(1).any(is_mark)
        || name == "test"
        || name.ends_with("_test")
        || folders.clone().take(3).any(|it| !is_route && FOLDERS.iter().any(|name| it == *name))
        || folders.any(|it| MARKED.iter().any(|name| it == *name))
}
