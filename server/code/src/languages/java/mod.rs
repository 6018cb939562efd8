//! Java.

mod definitions;
mod generated;
mod locals;
mod modules;
mod references;
mod resolve;
mod routes;

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::LazyLock;

use forewarn_base::TextRange;
use smol_str::SmolStr;
use tree_sitter::Node;

use super::{Calling, Layout, Resolver, Support};
use crate::facts::{Binds, Facts, Import, Locals};
use crate::{Grammar, Parsed, Query, parts, range};

static QUERY: LazyLock<Query> =
    LazyLock::new(|| Grammar::Java.query(include_str!("../../../../../queries/java/facts.scm")));

/// As in `User::new`.
const CONSTRUCTOR: &str = "new";

pub(super) struct Java;

struct Reader<'a> {
    file: &'a Parsed<'a>,
    facts: Facts,
    locals: Locals,
    /// Every type's body, in the order of the text.
    bodies: Vec<Body<'a>>,
    /// Those of `bodies` around the node at hand, outermost first.
    around: Vec<usize>,
    /// What holds locals around the node at hand, outermost first.
    scopes: Vec<TextRange>,
    /// Nodes that declare a name, or that an outer node has read.
    done: HashSet<usize>,
    discarded: HashSet<usize>,
}

struct Body<'a> {
    node: Node<'a>,
    /// None for a local or anonymous class.
    definition: Option<usize>,
    methods: HashSet<&'a str>,
    /// Each with its declaration.
    fields: HashMap<&'a str, Node<'a>>,
    types: HashSet<&'a str>,
}

struct Annotation<'a> {
    /// The last of its names.
    name: &'a str,
    node: Node<'a>,
}

impl Support for Java {
    fn read(&self, file: &Parsed<'_>) -> Facts {
        let mut reader = Reader {
            file,
            facts: Facts { is_test: is_test(file.path), ..Facts::default() },
            locals: Locals::default(),
            bodies: Vec::new(),
            around: Vec::new(),
            scopes: Vec::new(),
            done: HashSet::new(),
            discarded: HashSet::new(),
        };
        let (captures, mut skipped_to) = (file.captures(&QUERY), 0);
        let mut links = Vec::new();
        for (capture, node) in captures {
            if node.start_byte() < skipped_to {
                continue;
            }
            reader.leave(node);
            match capture {
                "package" | "import" | "module" => {
                    reader.heading(node);
                    skipped_to = node.end_byte();
                }
                "type" => reader.declared_type(node),
                "anonymous" => reader.enter(node, None),
                "method" => reader.method(node),
                "field" => reader.field(node),
                "variant" => reader.variant(node),
                "scope" => reader.scope(node),
                "local" => reader.local(node),
                "label" => drop(reader.done.insert(node.id())),
                "discarded" => drop(reader.discarded.insert(node.id())),
                _ => links.push(node),
            }
        }
        reader.around.clear();
        let mut next = 0;
        for node in links {
            while reader
                .bodies
                .get(next)
                .is_some_and(|it| it.node.start_byte() <= node.start_byte())
            {
                reader.leave(reader.bodies[next].node);
                reader.around.push(next);
                next += 1;
            }
            reader.leave(node);
            reader.chain(node);
        }
        reader.facts
    }

    fn resolver<'a>(&self, layout: Layout<'a>) -> Box<dyn Resolver + 'a> {
        Box::new(resolve::Packages::new(layout))
    }

    fn calling(&self, _: Grammar) -> Calling {
        Calling {
            checks_types: true,
            checks_count: true,
            passes_receiver: false,
            constructor: CONSTRUCTOR,
        }
    }
}

impl<'a> Reader<'a> {
    /// Forgets the bodies and scopes that end before a node.
    fn leave(&mut self, node: Node<'_>) {
        let (at, bodies) = (node.start_byte(), &self.bodies);
        while self.around.pop_if(|it| bodies[*it].node.end_byte() <= at).is_some() {}
        while self.scopes.pop_if(|it| it.end <= at).is_some() {}
    }

    /// Innermost first.
    fn bodies_around(&self) -> impl Iterator<Item = &Body<'a>> {
        self.around.iter().rev().map(|it| &self.bodies[*it])
    }

    fn heading(&mut self, node: Node<'a>) {
        let all = parts(node);
        let Some(&path) = all.iter().find(|it| it.kind().ends_with("identifier")) else { return };
        let names: Vec<&str> = self.file.text_of(path).split('.').map(str::trim).collect();
        if node.kind() == "package_declaration" {
            self.facts.namespace = Some(names.join(".").into());
        } else if node.kind() == "import_declaration" {
            let is_glob = all.iter().any(|it| it.kind() == "asterisk");
            let is_static = node.child(1).is_some_and(|it| it.kind() == "static");
            let most =
                (names.len() + usize::from(is_glob)).saturating_sub(1 + usize::from(is_static));
            let (package, inside) = names.split_at(
                names.iter().position(|it| is_capital(it)).map_or(most, |it| it.min(most)),
            );
            let binds =
                if is_glob { Binds::All } else { Binds::Name(names[names.len() - 1].into()) };
            let last = path.child_by_field_name("name").filter(|_| !is_glob).unwrap_or(path);
            let names = inside.iter().copied().map(Into::into).collect();
            let import = Import { names, ..Import::new(&package.join("."), binds, range(last)) };
            self.facts.imports.extend((!package.is_empty()).then_some(import));
        }
    }

    fn name_of(&self, node: Node<'a>) -> &'a str {
        node.child_by_field_name("name").map_or("", |it| self.file.text_of(it))
    }

    fn annotations(&self, node: Node<'a>) -> Vec<Annotation<'a>> {
        let all = modifiers(node).map(parts).unwrap_or_default().into_iter();
        all.map(|node| Annotation {
            name: self.name_of(node).rsplit('.').next().unwrap_or(""),
            node,
        })
        .collect()
    }

    /// A type's names in the file's scope. Nothing for a primitive, an array or a type variable.
    fn names(&self, ty: Node<'_>) -> Vec<SmolStr> {
        let ty = if ty.kind() == "generic_type" { ty.named_child(0).unwrap_or(ty) } else { ty };
        let written: Vec<&str> = self.file.text_of(ty).split('.').map(str::trim).collect();
        if !ty.kind().ends_with("identifier") || self.locals.at(written[0], range(ty)).is_some() {
            return Vec::new();
        }
        let mut names =
            match (written.iter().position(|it| is_capital(it)), self.holder_of_type(written[0])) {
                (_, Some(holder)) => [holder, vec![written[0].into()]].concat(),
                (Some(at @ 1..), _) => vec![written[..=at].join(".").into()],
                _ => vec![written[0].into()],
            };
        let taken = names[names.len() - 1].split('.').count();
        names.extend(written[taken..].iter().copied().map(SmolStr::from));
        names
    }

    /// The names of the type around that declares a nested one.
    fn holder_of_type(&self, name: &str) -> Option<Vec<SmolStr>> {
        let holder = self.bodies_around().find(|it| it.types.contains(name))?;
        Some(self.facts.names_of(holder.definition?))
    }
}

fn modifiers(node: Node<'_>) -> Option<Node<'_>> {
    node.child(0).filter(|it| it.kind() == "modifiers")
}

fn has_modifier(node: Node<'_>, word: &str) -> bool {
    modifiers(node).is_some_and(|all| all.children(&mut all.walk()).any(|it| it.kind() == word))
}

fn declarators(node: Node<'_>) -> Vec<Node<'_>> {
    node.children_by_field_name("declarator", &mut node.walk()).collect()
}

fn is_capital(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}

/// By its source set, or else by its name.
fn is_test(path: &Path) -> bool {
    let names: Vec<&str> = path.iter().filter_map(|it| it.to_str()).collect();
    let set = names.windows(3).rfind(|it| it[0] == "src" && it[2] == "java").map(|it| it[1]);
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    match set {
        Some(set) => set == "it" || set.to_lowercase().contains("test"),
        None => ["Test", "Tests", "IT", "TestCase"].iter().any(|it| stem.ends_with(it)),
    }
}
