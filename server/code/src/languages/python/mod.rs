//! Python.

mod annotations;
mod assignments;
mod classes;
mod exports;
mod functions;
mod guards;
mod imports;
mod manifest;
mod references;
mod resolve;
mod routers;
mod routes;
mod scopes;
mod standard;
mod syntax;

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::LazyLock;

use forewarn_base::TextRange;
use smol_str::SmolStr;
use tree_sitter::Node;

use super::{Calling, Layout, Resolver, Support};
use crate::facts::{Facts, Locals};
use crate::{Grammar, Parsed, Query, parts};

static QUERY: LazyLock<Query> = LazyLock::new(|| {
    Grammar::Python.query(include_str!("../../../../../queries/python/facts.scm"))
});

pub(super) struct Python;

struct Reader<'a> {
    file: &'a Parsed<'a>,
    facts: Facts,
    locals: Locals,
    /// The functions and classes around the node at hand, outermost first.
    around: Vec<scopes::Scope<'a>>,
    /// The blocks around it that run only sometimes.
    conditions: Vec<(TextRange, imports::Condition)>,
    /// The body of every function and class, in order, with the class if it is a definition.
    bodies: Vec<(TextRange, Option<usize>)>,
    /// The first definition of each name, by its parent.
    defined: HashMap<(Option<usize>, SmolStr), usize>,
    /// By the id of the function or class under them.
    decorators: HashMap<usize, Vec<Node<'a>>>,
    /// The ids of the nodes that start no reference: declared names, and parts of a longer chain.
    settled: HashSet<usize>,
    listing: Option<exports::Listing>,
    routing: routers::Routing,
    values: super::values::Values<'a>,
}

impl Support for Python {
    fn read(&self, file: &Parsed<'_>) -> Facts {
        let mut reader = Reader {
            file,
            facts: Facts { is_test: is_test(file.path, file.text), ..Facts::default() },
            locals: Locals::default(),
            around: Vec::new(),
            conditions: Vec::new(),
            bodies: Vec::new(),
            defined: HashMap::new(),
            decorators: HashMap::new(),
            settled: HashSet::new(),
            listing: None,
            routing: routers::Routing::default(),
            values: super::values::Values::new(file),
        };
        let captures = file.captures(&QUERY);
        captures.iter().for_each(|&(capture, node)| reader.visit(capture, node));
        reader.apply_listing();
        reader.mark_factories();
        // A function's locals are known only once all of it is read.
        reader.references(&captures);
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

    fn may_supply(&self, supplier: &str, member: &str) -> bool {
        standard::may_supply(supplier, member)
    }
}

impl<'a> Reader<'a> {
    fn visit(&mut self, capture: &str, node: Node<'a>) {
        while self.around.pop_if(|it| it.body.end <= node.start_byte()).is_some() {}
        while self.conditions.pop_if(|it| it.0.end <= node.start_byte()).is_some() {}
        match capture {
            "decorated" => {
                let mut all = parts(node);
                let holder = all.pop().map(|it| it.id());
                let expressions = all.iter().filter_map(|it| it.named_child(0)).collect();
                self.decorators.extend(holder.map(|it| (it, expressions)));
            }
            "function" => self.function(node),
            "class" => self.class(node),
            "alias" => self.alias(node),
            "assignment" => self.assignment(node),
            "import" => self.import(node),
            "deleted" => self.deleted(node),
            "global" => self.global(node),
            "if" | "try" => self.condition(node),
            "binding" => self.binding(node),
            "comprehension" => self.comprehension(node),
            "dangling" => self.dangling(node),
            "label" => drop(self.settled.insert(node.id())),
            "call" => {
                if let Some(call) = self.call(node) {
                    self.dynamic_import(&call);
                    self.dynamic_names(&call);
                    self.routing_call(&call);
                }
            }
            _ => {}
        }
    }
}

fn is_test(path: &Path, text: &str) -> bool {
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let is_in = |folder: &str| path.iter().rev().skip(1).take(3).any(|it| it == folder);
    // A folder named `test` may be a library's tools for its users' tests.
    is_in("tests")
        || is_in("test") && text.contains("def test_")
        || name.starts_with("test_")
        || name.ends_with("_test")
        || name == "conftest"
        || name == "tests" && ["TestCase", "pytest", "assert "].iter().any(|it| text.contains(it))
}
