//! Ruby.

mod calling;
mod constants;
mod definitions;
mod filters;
mod macros;
mod rails;
mod references;
mod resolve;
mod sinatra;
mod syntax;

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::LazyLock;

use forewarn_base::TextRange;
use smol_str::SmolStr;
use tree_sitter::Node;

use super::{Calling, Layout, Resolver, Support};
use crate::facts::{Arguments, Facts, Import, Locals, Route, Signature, Visibility};
use crate::{File, Found, Grammar, Index, Parsed, Query, Symbol, range};

static QUERY: LazyLock<Query> =
    LazyLock::new(|| Grammar::Ruby.query(include_str!("../../../../../queries/ruby/facts.scm")));

const CONSTRUCTOR: &str = "initialize";
/// Before a constant's name, the first segment of a path that starts at the top.
const TOP: &str = "::";

pub(super) struct Ruby;

struct Reader<'a> {
    file: &'a Parsed<'a>,
    facts: Facts,
    locals: Locals,
    /// Outermost first. The file's own is always there.
    scopes: Vec<Scope<'a>>,
    /// Each definition by its parent and name.
    members: HashMap<(Option<usize>, SmolStr), Vec<usize>>,
    /// Nodes that declare a name, or that an outer node has read.
    done: HashSet<usize>,
    /// The names that are assigned to, as in `user.name = x`.
    setters: HashSet<usize>,
    /// What a call says of the `def` or the block that it is given.
    wrapped: HashMap<usize, Place>,
    /// Constants that have an import, each with the class or module that uses it.
    imported: HashSet<(Option<usize>, String)>,
}

struct Scope<'a> {
    range: TextRange,
    place: Place,
    /// A block, which sees the locals around it.
    is_closure: bool,
    names: HashSet<&'a str>,
}

/// What `self` and `def` mean somewhere.
#[derive(Clone, Copy)]
struct Place {
    owner: Option<usize>,
    /// What is declared here becomes a member of `owner`.
    defines: bool,
    is_static: bool,
    /// `self` is some other object.
    is_foreign: bool,
    visibility: Visibility,
}

impl Support for Ruby {
    fn read(&self, file: &Parsed<'_>) -> Facts {
        let place = Place {
            owner: None,
            defines: true,
            is_static: false,
            is_foreign: false,
            visibility: Visibility::Public,
        };
        let top = Scope {
            range: TextRange::of(file.text),
            place,
            is_closure: false,
            names: HashSet::new(),
        };
        let mut reader = Reader {
            file,
            facts: Facts { is_test: is_test(file.path), ..Facts::default() },
            locals: Locals::default(),
            scopes: vec![top],
            members: HashMap::new(),
            done: HashSet::new(),
            setters: HashSet::new(),
            wrapped: HashMap::new(),
            imported: HashSet::new(),
        };
        let mut links = Vec::new();
        for (capture, node) in file.captures(&QUERY) {
            while reader.scopes.len() > 1
                && reader.scopes.pop_if(|it| it.range.end <= node.start_byte()).is_some()
            {
            }
            match capture {
                "namespace" => reader.namespace(node),
                "singleton" => reader.singleton(node),
                "method" => reader.method(node),
                "block" => reader.block(node),
                "assignment" => reader.assignment(node),
                "alias" => reader.alias(node),
                "binding" => reader.bind(node, Vec::new()),
                _ => {
                    reader.declaration(node);
                    links.push((node, reader.place_at(node)));
                }
            }
        }
        reader.complete();
        for (node, place) in links {
            reader.chain(node, place);
        }
        reader.facts.routes = if reader.facts.is_test {
            Vec::new()
        } else {
            rails::routes(file).unwrap_or_else(|| sinatra::routes(file))
        };
        reader.facts
    }

    fn resolver<'a>(&self, layout: Layout<'a>) -> Box<dyn Resolver + 'a> {
        Box::new(resolve::Loader::new(layout))
    }

    fn calling(&self, _: Grammar) -> Calling {
        Calling {
            checks_types: false,
            checks_count: true,
            passes_receiver: false,
            constructor: CONSTRUCTOR,
        }
    }

    fn as_passed(&self, call: &Arguments, versions: [&[&Signature]; 2]) -> Arguments {
        calling::as_passed(call, versions)
    }

    fn is_refused(&self, user: &File, name: TextRange, found: &Found<'_>) -> bool {
        calling::is_refused(user, name, found)
    }

    fn is_plain_use(&self, import: &Import) -> bool {
        import.is_type_only
    }

    fn filters<'a>(&self, index: &'a Index, file: &'a File, route: &Route) -> Vec<Symbol<'a>> {
        filters::filters(index, file, route)
    }

    fn reopened<'a>(&self, index: &'a Index, was: Symbol<'_>) -> Vec<Symbol<'a>> {
        constants::reopened(index, was)
    }
}

impl<'a> Reader<'a> {
    fn place(&self) -> Place {
        self.scopes[self.scopes.len() - 1].place
    }

    /// A class's name and superclass come before its body, and are read outside it.
    fn place_at(&self, node: Node<'_>) -> Place {
        self.scopes
            .iter()
            .rfind(|it| it.range.start <= node.start_byte())
            .unwrap_or(&self.scopes[0])
            .place
    }

    fn enter(&mut self, range: TextRange, place: Place, is_closure: bool) {
        self.scopes.push(Scope { range, place, is_closure, names: HashSet::new() });
    }

    /// In the scope that already has the name, or else the innermost.
    fn bind(&mut self, target: Node<'a>, ty: Vec<SmolStr>) {
        let mut pending = vec![target];
        while let Some(next) = pending.pop() {
            let name = self.file.text_of(next);
            match next.kind() {
                "identifier" | "hash_key_symbol" => {
                    let gate = self.scopes.iter().rposition(|it| !it.is_closure).unwrap_or(0);
                    let known = self.scopes[gate..].iter().rposition(|it| it.names.contains(name));
                    let at = known.map_or(self.scopes.len() - 1, |it| gate + it);
                    self.declare(at, next, if next == target { ty.clone() } else { Vec::new() });
                }
                "instance_variable" => {
                    let class = self.place().owner.map(|it| self.facts.definitions[it].range);
                    let scope = class.unwrap_or(self.scopes[0].range);
                    self.locals.bind(
                        name,
                        scope,
                        if next == target { ty.clone() } else { Vec::new() },
                    );
                }
                "call" => self.setters.extend(next.child_by_field_name("method").map(|it| it.id())),
                "element_reference" | "scope_resolution" => {}
                _ => pending.extend(crate::parts(next)),
            }
        }
    }

    fn declare(&mut self, scope: usize, name: Node<'a>, ty: Vec<SmolStr>) {
        let (text, scope) = (self.file.text_of(name), &mut self.scopes[scope]);
        scope.names.insert(text);
        self.locals.bind(text, scope.range, ty);
        self.done.insert(name.id());
    }

    /// Enters a method, block or lambda, with its parameters.
    fn enter_code(&mut self, node: Node<'a>, place: Place, is_closure: bool) {
        self.enter(range(node), place, is_closure);
        let mut pending = Vec::from_iter(node.child_by_field_name("parameters"));
        while let Some(next) = pending.pop() {
            match next.child_by_field_name("name").unwrap_or(next) {
                name if name.kind() == "identifier" => {
                    self.declare(self.scopes.len() - 1, name, Vec::new())
                }
                list => pending.extend(crate::parts(list)),
            }
        }
    }

    fn block(&mut self, node: Node<'a>) {
        let place =
            self.wrapped.remove(&node.id()).unwrap_or(Place { defines: false, ..self.place() });
        self.enter_code(node, place, true);
    }
}

fn is_test(path: &Path) -> bool {
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let is_product =
        |it: &std::ffi::OsStr| ["lib", "app", "config", "db"].iter().any(|dir| it == *dir);
    let dirs = path.iter().rev().skip(1).take(7).take_while(|it| !is_product(it));
    let is_in_tests = dirs
        .into_iter()
        .any(|it| ["spec", "test", "tests", "step_definitions"].iter().any(|dir| it == *dir));
    let is_under_tests = path.iter().any(|it| it == "spec" || it == "test");
    let is_in_product = path.iter().rev().skip(1).take(5).any(|it| it == "lib" || it == "models");
    is_in_tests
        || ((name.ends_with("_spec") || name.ends_with("_test"))
            && (is_under_tests || !is_in_product))
}
