//! The routes of Rails' `config/routes.rb`.

use std::collections::HashMap;

use smol_str::SmolStr;
use tree_sitter::Node;

use super::filters::is_check;
use super::syntax::{Call, calls, join, word};
use crate::Parsed;
use crate::facts::{Route, UNKNOWN_PATH};
use crate::languages::values::Values;

/// Each with its method, whether it is about one record, and what its path ends in.
const ACTIONS: [(&str, &str, bool, &str); 8] = [
    ("index", "GET", false, ""),
    ("create", "POST", false, ""),
    ("new", "GET", false, "new"),
    ("edit", "GET", true, "edit"),
    ("show", "GET", true, ""),
    ("update", "PATCH", true, ""),
    ("update", "PUT", true, ""),
    ("destroy", "DELETE", true, ""),
];
const MOST_DEPTH: usize = 24;
/// Concerns can multiply each other.
const MOST_CALLS: usize = 50_000;

#[derive(Clone, Default)]
struct Scope {
    path: String,
    /// Without the resources around, for shallow ones.
    shallow_path: String,
    is_shallow: bool,
    module: String,
    controller: String,
    /// The paths of the resource around: for all its records, and for one.
    resource: Option<[String; 2]>,
    is_singular: bool,
    guards: Vec<SmolStr>,
    depth: usize,
}

struct Drawer<'a> {
    file: &'a Parsed<'a>,
    values: Values<'a>,
    routes: Vec<Route>,
    concerns: HashMap<&'a str, Node<'a>>,
    calls_left: usize,
}

/// Nothing for a file that draws none.
pub(super) fn routes<'a>(file: &'a Parsed<'a>) -> Option<Vec<Route>> {
    let is_drawn = file.path.ancestors().skip(1).any(|it| it.ends_with("config/routes"));
    (is_drawn || file.path.ends_with("config/routes.rb")).then(|| {
        let mut drawer = Drawer {
            file,
            values: Values::new(file),
            routes: Vec::new(),
            concerns: HashMap::new(),
            calls_left: MOST_CALLS,
        };
        drawer.draw(Some(file.tree.root_node()), &Scope::default());
        drawer.routes
    })
}

impl<'a> Drawer<'a> {
    fn draw(&mut self, block: Option<Node<'a>>, scope: &Scope) {
        let Some(block) = block.filter(|_| scope.depth < MOST_DEPTH) else { return };
        for call in calls(self.file, block) {
            let Some(left) = self.calls_left.checked_sub(1) else { return };
            self.calls_left = left;
            self.call(&call, Scope { depth: scope.depth + 1, ..scope.clone() });
        }
    }

    fn call(&mut self, call: &Call<'a>, mut scope: Scope) {
        let first = call.arguments.first().and_then(|it| word(self.file, *it));
        scope.is_shallow = call
            .option("shallow")
            .map_or(scope.is_shallow || call.name == "shallow", |it| it.kind() == "true");
        let constraint = call.option("constraints").or(call
            .arguments
            .first()
            .copied()
            .filter(|_| call.name == "constraints"));
        let constraint = constraint
            .filter(|it| !matches!(it.kind(), "pair" | "hash"))
            .map(|it| self.file.line_of(it));
        scope.guards.extend(constraint.filter(|it| is_check(it)));
        scope.module = join(&[
            &scope.module,
            call.word("module").or(first.filter(|_| call.name == "namespace")).unwrap_or(""),
        ]);
        match call.name {
            _ if call.receiver.is_some() => {}
            "namespace" | "scope" => {
                let is_cleared = call.option("path").is_some_and(|it| it.kind() == "nil");
                let written = call.option("path").or(leading(call)).filter(|_| !is_cleared);
                let path = &written.map(|it| self.values.string(it)).unwrap_or_default();
                (scope.path, scope.shallow_path) = (
                    join(&[&scope.path, path]),
                    join(&[&scope.shallow_path, call.word("shallow_path").unwrap_or(path)]),
                );
                scope.controller = call.word("controller").unwrap_or(&scope.controller).to_owned();
            }
            "controller" => scope.controller = first.unwrap_or_default().to_owned(),
            "authenticate" | "authenticated" => scope.guards.push(
                self.file.text[call.head()].split_whitespace().collect::<Vec<_>>().join(" ").into(),
            ),
            "member" | "collection" | "new" => scope.path = scope.on(call.name),
            "resources" | "resource" if call.words().is_empty() => {
                return self.add(call, "ANY", join(&[&scope.path, UNKNOWN_PATH]), "", &scope);
            }
            "resources" | "resource" => {
                return call.words().iter().for_each(|it| self.resource(call, it.0, scope.clone()));
            }
            "concern" => return self.concerns.extend(first.zip(call.block)),
            "concerns" => {
                return call
                    .words()
                    .iter()
                    .for_each(|it| self.draw(self.concerns.get(it.0).copied(), &scope));
            }
            "get" | "post" | "put" | "patch" | "delete" | "options" | "match" | "root"
            | "mount" => return self.single(call, scope),
            _ => {}
        }
        self.draw(call.block, &scope);
    }

    fn resource(&mut self, call: &Call<'a>, name: &str, mut scope: Scope) {
        scope.is_singular = call.name == "resource";
        let path = self.option(call, "path");
        let (step, key) = (path.as_deref().unwrap_or(name), call.word("param").unwrap_or("id"));
        let all = join(&[&scope.path, step]);
        let base = if scope.is_shallow && !scope.is_singular {
            join(&[&scope.shallow_path, step])
        } else {
            all.clone()
        };
        let keyed = |key: &str| {
            if scope.is_singular { base.clone() } else { join(&[&base, &format!(":{key}")]) }
        };
        let (one, nested) =
            (keyed(key), keyed(&format!("{}_{key}", singular(call.word("as").unwrap_or(name)))));
        scope.controller = call.word("controller").map_or_else(
            || if scope.is_singular { plural(name) } else { name.to_owned() },
            str::to_owned,
        );
        let (only, except) = (call.list("only"), call.list("except").unwrap_or_default());
        for (action, method, is_one, ending) in ACTIONS {
            let is_drawn =
                only.as_ref().is_none_or(|it| it.contains(&action)) && !except.contains(&action);
            if is_drawn && !(scope.is_singular && action == "index") {
                self.add(
                    call,
                    method,
                    join(&[if is_one { &one } else { &all }, ending]),
                    action,
                    &scope,
                );
            }
        }
        (scope.path, scope.resource) = (nested, Some([all, one]));
        for concern in call.list("concerns").unwrap_or_default() {
            self.draw(self.concerns.get(concern).copied(), &scope);
        }
        self.draw(call.block, &scope);
    }

    fn single(&mut self, call: &Call<'a>, mut scope: Scope) {
        let first = leading(call).map(|it| self.values.string(it));
        let arrow = call.pairs().next().filter(|_| first.is_none());
        let keyed =
            arrow.filter(|it| !it.0.kind().ends_with("symbol")).map(|it| self.values.string(it.0));
        let at = self.option(call, "at").or(arrow.map(|it| self.values.string(it.1)));
        let (first, keyed) = (first.as_deref(), keyed.as_deref());
        let (written, target) = match call.name {
            "root" => (Some(""), first.or(call.word("to"))),
            "mount" => (at.as_deref(), None),
            _ => (
                first.or(keyed),
                call.word("to").or(keyed.and(arrow).and_then(|it| word(self.file, it.1))),
            ),
        };
        let Some(written) = written else { return };
        let base = call.word("on").map_or(scope.path.clone(), |it| scope.on(it));
        let (folder, last) =
            written.trim_matches('/').rsplit_once('/').unwrap_or(("", written.trim_matches('/')));
        let is_elsewhere = call.name == "mount"
            || (target.is_none() && (keyed.is_some() || call.option("to").is_some()));
        let (controller, action) = match target.map(|it| it.split_once('#').unwrap_or(("", it))) {
            Some(both) => both,
            None if call.option("action").is_some() || folder.contains(':') => {
                ("", call.word("action").unwrap_or(""))
            }
            None => (folder, last),
        };
        let controller = call.word("controller").or(Some(controller).filter(|it| !it.is_empty()));
        scope.controller = if is_elsewhere {
            String::new()
        } else {
            controller.unwrap_or(&scope.controller).to_owned()
        };
        let methods = match call.name {
            "match" | "mount" => call.list("via").unwrap_or(vec!["all"]),
            "root" => vec!["get"],
            verb => vec![verb],
        };
        for method in methods {
            let method = if method == "all" { "ANY".into() } else { method.to_uppercase() };
            self.add(
                call,
                &method,
                join(&[&base, self.option(call, "path").as_deref().unwrap_or(written)]),
                &action.replace('-', "_"),
                &scope,
            );
        }
    }

    fn option(&self, call: &Call<'a>, name: &str) -> Option<String> {
        call.option(name).filter(|it| it.kind() != "nil").map(|it| self.values.string(it))
    }

    fn add(&mut self, call: &Call<'a>, method: &str, path: String, action: &str, scope: &Scope) {
        let module = if scope.controller.starts_with('/') { "" } else { &scope.module };
        let class = format!("{module}/{}_controller", scope.controller);
        let names = class.split('/').filter(|it| !it.is_empty()).map(camel).chain([action.into()]);
        let handler = if scope.controller.is_empty() || action.is_empty() {
            Vec::new()
        } else {
            names.collect()
        };
        self.routes.push(Route {
            method: method.into(),
            path: path.into(),
            range: call.head(),
            handler,
            guards: scope.guards.clone(),
        });
    }
}

impl Scope {
    fn on(&self, level: &str) -> String {
        match (level, &self.resource) {
            ("member", Some([_, one])) => one.clone(),
            ("new", Some([all, _])) => join(&[all, "new"]),
            (_, Some([all, _])) => all.clone(),
            _ => self.path.clone(),
        }
    }
}

/// The first argument, unless the call has only options.
fn leading<'a>(call: &Call<'a>) -> Option<Node<'a>> {
    call.arguments.first().copied().filter(|it| !matches!(it.kind(), "pair" | "hash" | "nil"))
}

fn camel(name: &str) -> SmolStr {
    let capital = |word| {
        let mut letters = str::chars(word);
        letters.next().map(|it| it.to_ascii_uppercase()).into_iter().chain(letters)
    };
    name.split('_').flat_map(capital).collect()
}

/// It only names a parameter, so regular words are enough.
fn singular(name: &str) -> String {
    let hissing = name
        .strip_suffix("es")
        .filter(|it| ["ss", "us", "x", "ch", "sh"].iter().any(|end| it.ends_with(end)));
    let plain = || hissing.or(name.strip_suffix('s')).unwrap_or(name).to_owned();
    name.strip_suffix("ies").map_or_else(plain, |it| format!("{it}y"))
}

fn plural(name: &str) -> String {
    match name.strip_suffix('y').filter(|it| !it.ends_with(['a', 'e', 'o', 'u'])) {
        Some(stem) => format!("{stem}ies"),
        None if ["ss", "us", "x", "ch", "sh"].iter().any(|it| name.ends_with(it)) => {
            format!("{name}es")
        }
        None => format!("{}s", name.trim_end_matches('s')),
    }
}
