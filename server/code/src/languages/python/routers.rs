//! Routers and lists of routes: their prefixes, and how they hold each other.

use std::collections::HashMap;

use forewarn_base::TextRange;
use smol_str::SmolStr;
use tree_sitter::Node;

use super::Reader;
use super::syntax::{Call, items};
use crate::facts::{Binds, Import, Mount, Mounted, Route};
use crate::range;

const ROUTERS: [&str; 7] =
    ["APIRouter", "Blueprint", "APIBlueprint", "FastAPI", "Router", "Starlette", "Application"];

#[derive(Default)]
pub(super) struct Routing {
    /// By the router's name.
    pub prefixes: HashMap<SmolStr, String>,
    /// The `path("a/", include([…]))` and `Mount("/a", routes=[…])` around the node at hand.
    around: Vec<(TextRange, String, Vec<SmolStr>)>,
    /// The last assignment at the top of the file, which names the routes that it lists.
    list: (TextRange, SmolStr),
}

/// A route, as its decorator or call declares it.
pub(super) struct Declared<'a> {
    pub node: Node<'a>,
    pub router: Vec<SmolStr>,
    pub methods: Vec<String>,
    pub path: String,
    pub handler: Vec<SmolStr>,
    pub guards: Vec<SmolStr>,
}

impl<'a> Reader<'a> {
    /// `name = APIRouter(…)`
    pub(super) fn router(&mut self, name: Node<'a>, call: &Call<'a>) {
        let is_rest = || self.facts.imports.iter().any(|it| it.specifier.starts_with("flask_rest"));
        let prefix = match call.name {
            "Namespace" if is_rest() => {
                let path = call.argument(2, "path").or(call.argument(0, "name"));
                path.map(|it| self.path(it)).unwrap_or_default()
            }
            "Api" if is_rest() => {
                let outer = call.argument(0, "app").map(|it| self.names(it)).unwrap_or_default();
                self.mount(outer, self.names(name), String::new(), call);
                self.prefix(call)
            }
            maker if ROUTERS.contains(&maker) => self.prefix(call),
            _ => return,
        };
        self.routing.prefixes.insert(self.file.text_of(name).into(), prefix);
        self.guard_router(self.names(name), self.listed_guards(call), call.node);
    }

    /// Mounts a router by its name, and by that of the function which makes it.
    pub(super) fn include(&mut self, inner: Node<'a>, prefix: String, call: &Call<'a>) {
        let router = call.receiver.map(|it| self.names(it)).unwrap_or_default();
        let maker = self.values.followed(inner).child_by_field_name("function");
        let maker = maker.filter(|it| !self.last_name(*it).starts_with(char::is_uppercase));
        for names in [Some(inner), maker].into_iter().flatten() {
            self.mount(router.clone(), self.names(names), prefix.clone(), call);
        }
    }

    pub(super) fn add(&mut self, declared: Declared<'a>) {
        let Declared { node, router, methods, path, handler, guards } = declared;
        self.routing.around.retain(|it| it.0.contains(range(node)));
        let own = self.routing.prefixes.get(router.join(".").as_str());
        let own_prefix = SmolStr::from(own.map_or("", String::as_str));
        let prefixes = self.routing.around.iter().map(|it| &it.1).chain(own);
        let path = Route::join(prefixes.chain([&path]).map(String::as_str));
        let guards: Vec<SmolStr> =
            self.routing.around.iter().flat_map(|it| it.2.clone()).chain(guards).collect();
        for method in methods {
            if !router.is_empty() {
                let mount = Mount::new(router.clone(), Mounted::Route(self.facts.routes.len()));
                self.facts.mounts.push(Mount { own_prefix: own_prefix.clone(), ..mount });
            }
            let (path, handler, guards) = (path.clone(), handler.clone(), guards.clone());
            self.facts.routes.push(Route {
                method: method.into(),
                path,
                range: range(node),
                handler,
                guards,
            });
        }
    }

    pub(super) fn route_list(&mut self, assignment: Node<'a>, name: Node<'a>) {
        if self.around.is_empty() && name.kind() == "identifier" {
            self.routing.list = (range(assignment), self.file.text_of(name).into());
        }
    }

    pub(super) fn list_around(&self, node: Node<'a>) -> Vec<SmolStr> {
        let (assignment, name) = &self.routing.list;
        Vec::from_iter(assignment.contains(range(node)).then(|| name.clone()))
    }

    /// A prefix for the routes that are written inside the call, or that `inner` names.
    pub(super) fn enclose(&mut self, call: &Call<'a>, inner: Option<Node<'a>>) {
        let prefix = call.argument(0, "path").map(|it| self.path(it)).unwrap_or_default();
        self.routing.around.retain(|it| it.0.contains(range(call.node)));
        self.routing.around.push((range(call.node), prefix, self.listed_guards(call)));
        let inner = inner.and_then(|it| self.included(it)).unwrap_or_default();
        let prefix = Route::join(self.routing.around.iter().map(|it| it.1.as_str()));
        self.mount(self.list_around(call.node), inner, prefix.into(), call);
    }

    /// The names of the list in `routes`, `include(routes)`, `include((router.urls, "name"))` or
    /// `include("shop.urls")`.
    fn included(&mut self, node: Node<'a>) -> Option<Vec<SmolStr>> {
        let node = self.call(node).map_or(Some(node), |it| it.positional.first().copied())?;
        let node = if node.kind() == "tuple" { *items(node).first()? } else { node };
        let Some(module) = self.string(node).filter(|it| !it.is_empty()) else {
            let mut names = self.names(node);
            names.pop_if(|it| it == "urls");
            return Some(names);
        };
        let name = SmolStr::from(format!("{module}:urlpatterns"));
        let import = Import::new(module, Binds::Name(name.clone()), range(node));
        let names = vec!["urlpatterns".into()];
        self.facts.imports.push(Import { names, is_lazy: true, is_implied: true, ..import });
        Some(vec![name])
    }

    pub(super) fn mount(
        &mut self,
        router: Vec<SmolStr>,
        inner: Vec<SmolStr>,
        prefix: String,
        call: &Call<'a>,
    ) {
        if inner.is_empty() || inner == router {
            return;
        }
        let own = self.routing.prefixes.get(router.join(".").as_str()).map_or("", String::as_str);
        let replaces_prefix =
            matches!(call.name, "register_blueprint" | "add_namespace") && !prefix.is_empty();
        let (prefix, guards) = (Route::join([own, prefix.as_str()]), self.listed_guards(call));
        let mount = Mount::new(router, Mounted::Router(inner));
        let mount = Mount { own_prefix: own.into(), replaces_prefix, ..mount };
        self.facts.mounts.push(Mount { prefix, guards, range: range(call.node), ..mount });
    }

    pub(super) fn guard_router(
        &mut self,
        router: Vec<SmolStr>,
        guards: Vec<SmolStr>,
        node: Node<'a>,
    ) {
        if !guards.is_empty() && !router.is_empty() {
            self.facts.mounts.push(Mount {
                guards,
                range: range(node),
                ..Mount::new(router, Mounted::Guards)
            });
        }
    }

    pub(super) fn listed_guards(&self, call: &Call<'a>) -> Vec<SmolStr> {
        let lists = ["dependencies", "middleware", "middlewares"]
            .into_iter()
            .filter_map(|it| call.keyword(it));
        lists.flat_map(|it| self.guards(it)).collect()
    }

    pub(super) fn prefix(&self, call: &Call<'a>) -> String {
        call.keyword("prefix")
            .or(call.keyword("url_prefix"))
            .map(|it| self.path(it))
            .unwrap_or_default()
    }

    /// Without a regular expression's anchors.
    pub(super) fn path(&self, node: Node<'a>) -> String {
        let text = self.values.string(node);
        let text = text.trim_start_matches('^').trim_end_matches('$');
        without_groups(text.strip_suffix("/?").unwrap_or(text))
    }
}

/// `(?P<id>[^/]+)` as `<id>`, so that a slash in a pattern does not part the path.
fn without_groups(pattern: &str) -> String {
    let (mut plain, mut depth) = (String::new(), 0_usize);
    for (at, letter) in pattern.char_indices() {
        match letter {
            '(' if depth == 0 => {
                let name = pattern[at..].strip_prefix("(?P<").and_then(|it| it.split('>').next());
                plain.extend(["<", name.unwrap_or("part"), ">"]);
                depth = 1;
            }
            '(' => depth += 1,
            ')' if depth > 0 => depth -= 1,
            '\\' => {}
            _ if depth == 0 => plain.push(letter),
            _ => {}
        }
    }
    plain
}
