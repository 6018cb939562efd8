//! Go.

mod definitions;
mod handlers;
mod locals;
mod manifest;
mod references;
mod resolve;
mod routes;
mod types;

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use tree_sitter::Node;

use super::compiled::{CALLING, field, fields};
use super::{Calling, Layout, Resolver, Support};
use crate::facts::{Binds, Facts, Import, Locals};
use crate::{Grammar, Parsed, Query, range};

static QUERY: LazyLock<Query> =
    LazyLock::new(|| Grammar::Go.query(include_str!("../../../../../queries/go/facts.scm")));

pub(super) struct Go;

struct Reader<'a> {
    file: &'a Parsed<'a>,
    facts: Facts,
    locals: Locals,
    /// What the file's type aliases stand for.
    aliases: HashMap<&'a str, Node<'a>>,
    /// Its `go:generate` lines, which may give a type methods in a file that is not read.
    generators: Vec<&'a str>,
    /// The functions and blocks around the node at hand, outermost first.
    scopes: Vec<Node<'a>>,
    /// The nodes that an outer one has dealt with.
    taken: HashSet<usize>,
    /// The expression of the statement at hand, whose value nothing uses.
    discarded: Option<Node<'a>>,
    /// By the id of an expression that is assigned, how many values are taken from it.
    results: HashMap<usize, u8>,
}

impl Support for Go {
    fn read(&self, file: &Parsed<'_>) -> Facts {
        let is_test = file.path.to_string_lossy().ends_with("_test.go");
        let captures = file.captures(&QUERY);
        let aliases = captures.iter().filter(|it| {
            it.1.kind() == "type_alias" && it.1.start_position().column <= "type ".len()
        });
        let aliases = aliases
            .filter_map(|(_, it)| Some((file.text_of(field(*it, "name")?), field(*it, "type")?)));
        let mut reader = Reader {
            aliases: aliases.collect(),
            generators: file.text.lines().filter(|it| it.starts_with("//go:generate")).collect(),
            file,
            facts: Facts { is_test, ..Facts::default() },
            locals: Locals::default(),
            scopes: Vec::new(),
            taken: HashSet::new(),
            discarded: None,
            results: HashMap::new(),
        };

        for &(capture, node) in &captures {
            while reader.scopes.pop_if(|it| it.end_byte() <= node.start_byte()).is_some() {}
            if matches!(capture, "binding" | "assignment" | "values") {
                reader.count_results(node);
            }
            match capture {
                "package" => reader.facts.namespace = Some(file.text_of(node).into()),
                "import" => reader.import(node),
                "function" => reader.function(node),
                "type" => reader.named_type(node),
                "values" => reader.values(node),
                "scope" => reader.scope(node),
                "binding" => reader.binding(node),
                "statement" => reader.discarded = node.named_child(0),
                "parameter" => reader.taken.extend(fields(node, "name").iter().map(Node::id)),
                "chain" => reader.reference(node),
                _ => {}
            }
        }
        (reader.facts.routes, reader.facts.mounts) = routes::read(file, &reader.facts, &captures);
        reader.facts
    }

    fn resolver<'a>(&self, layout: Layout<'a>) -> Box<dyn Resolver + 'a> {
        Box::new(resolve::Packages::new(layout))
    }

    fn calling(&self, _: Grammar) -> Calling {
        CALLING
    }

    fn is_widening(&self, old: &str, new: &str) -> bool {
        types::is_widening(old, new)
    }
}

impl Reader<'_> {
    fn import(&mut self, node: Node<'_>) {
        let Some(path) = field(node, "path") else { return };
        let specifier = self.file.text_of(path).trim_matches(['"', '`']);
        let binds = match field(node, "name").map(|it| self.file.text_of(it)) {
            Some("_") => Binds::Nothing,
            Some(".") => Binds::All,
            name => Binds::Name(name.unwrap_or(usual_name(specifier)).into()),
        };
        if !specifier.is_empty() {
            self.facts.imports.push(Import::new(specifier, binds, range(path)));
        }
    }
}

/// What a package is called by convention: `chi` for `github.com/go-chi/chi/v5`.
fn usual_name(path: &str) -> &str {
    let last = path.rsplit('/').find(|it| !is_version(it)).unwrap_or(path);
    last.trim_start_matches("go-").split(['.', '-']).next().unwrap_or(last)
}

fn is_version(part: &str) -> bool {
    part.strip_prefix('v').is_some_and(|it| it.parse::<u32>().is_ok())
}
