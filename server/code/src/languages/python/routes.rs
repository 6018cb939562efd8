//! The routes of Flask, FastAPI, Starlette, aiohttp and Django.

use std::collections::HashMap;

use forewarn_base::TextRange;
use smol_str::SmolStr;
use tree_sitter::Node;

use super::Reader;
use super::syntax::{Call, items};
use crate::facts::{Mount, Mounted, Route, UNKNOWN_PATH, is_guard};
use crate::range;

const VERBS: [&str; 7] = ["get", "post", "put", "patch", "delete", "head", "options"];
const ROUTERS: [&str; 7] =
    ["APIRouter", "Blueprint", "APIBlueprint", "FastAPI", "Router", "Starlette", "Application"];

#[derive(Default)]
pub(super) struct Routing {
    /// By the router's name.
    prefixes: HashMap<SmolStr, String>,
    /// The `path("a/", include([…]))` and `Mount("/a", routes=[…])` around the node at hand.
    around: Vec<(TextRange, String, Vec<SmolStr>)>,
}

/// A route, as its decorator or call declares it.
struct Declared<'a> {
    node: Node<'a>,
    router: Vec<SmolStr>,
    methods: Vec<String>,
    path: String,
    handler: Vec<SmolStr>,
    guards: Vec<SmolStr>,
}

impl<'a> Reader<'a> {
    /// `name = APIRouter(…)`
    pub(super) fn router(&mut self, name: Node<'a>, call: &Call<'a>) {
        if ROUTERS.contains(&call.name) {
            self.routing.prefixes.insert(self.file.text_of(name).into(), self.prefix(call));
            self.guard_router(self.names(name), self.listed_guards(call), call.node);
        }
    }

    /// Whether it found one.
    pub(super) fn decorated_routes(
        &mut self,
        node: Node<'a>,
        name: Node<'a>,
        parameters: &[Node<'a>],
    ) -> bool {
        let count = self.facts.routes.len();
        let (decorators, text) = (self.decorators_of(node), self.file.text_of(name));
        for (at, decorator) in decorators.iter().enumerate() {
            // The router is given the function as the decorators below leave it.
            let below = decorators[at + 1..].iter().flat_map(|it| self.guards(*it));
            let callee = decorator.child_by_field_name("function").unwrap_or(*decorator);
            let mut router = self.names(callee);
            if router.pop().is_some_and(|it| it == "before_request" || it == "middleware") {
                let guards = below.chain(is_guard(text).then(|| text.into())).collect();
                self.guard_router(router, guards, *decorator);
                continue;
            }
            let Some(call) = self.call(*decorator).filter(|_| !router.is_empty()) else { continue };
            let (methods, position) = match call.name {
                "route" | "api_route" => match self.leading_method(&call) {
                    Some(method) => (vec![method], 1),
                    None if node.kind() == "class_definition" => (self.methods(&call, "ANY"), 0),
                    None => (self.methods(&call, "GET"), 0),
                },
                "view" | "websocket" | "websocket_route" => (vec!["ANY".into()], 0),
                verb if VERBS.contains(&verb) => (vec![verb.to_uppercase()], 0),
                _ => continue,
            };
            let Some(path) = call.argument(position, "path").or(call.keyword("rule")) else {
                continue;
            };
            // `@mock.patch("a.b")` is no route.
            let path = self.path(path);
            let is_router = self.routing.prefixes.contains_key(router.join(".").as_str());
            if path.starts_with('/') || path.is_empty() || is_router {
                let own = parameters.iter().flat_map(|it| self.parameter_guards(*it));
                let guards =
                    self.listed_guards(&call).into_iter().chain(below).chain(own).collect();
                let mut handler =
                    self.holder().map(|it| self.facts.names_of(it)).unwrap_or_default();
                handler.push(text.into());
                self.add(Declared { node: *decorator, router, methods, path, handler, guards });
            }
        }
        self.facts.routes.len() > count
    }

    pub(super) fn routing_call(&mut self, call: &Call<'a>) {
        let router = call.receiver.map(|it| self.names(it)).unwrap_or_default();
        let on = router.last().map_or("", SmolStr::as_str);
        let is_django = || matches!(on, "" | "urls") && self.file.text.contains("django.");
        let any = || vec!["ANY".to_owned()];
        let verb = call.name.strip_prefix("add_").or((on == "web").then_some(call.name));
        let (methods, path, view) = match call.name {
            "include_router" | "register_blueprint" => {
                return self.mount(
                    router,
                    call.positional.first().copied(),
                    self.prefix(call),
                    call,
                );
            }
            "mount" | "add_subapp" if call.positional.len() == 2 => {
                return self.mount(
                    router,
                    Some(call.positional[1]),
                    self.path(call.positional[0]),
                    call,
                );
            }
            "add_middleware" => {
                return self.guard_router(router, self.guards(call.node), call.node);
            }
            "Mount" => return self.enclose(call),
            "path" | "re_path" | "url" if call.positional.len() > 1 && is_django() => {
                let view = call.positional[1];
                if matches!(self.last_name(view), "include" | "urls") || items(view) != [view] {
                    return self.enclose(call);
                }
                (any(), call.argument(0, "route"), Some(view))
            }
            "register" if on.to_lowercase().contains("router") => {
                (any(), call.argument(0, "prefix"), call.argument(1, "viewset"))
            }
            "add_resource" => {
                (any(), call.positional.get(1).copied(), call.positional.first().copied())
            }
            "add_url_rule" => {
                let view = call.argument(2, "view_func");
                let is_class = view.is_some_and(|it| self.file.text_of(it).contains(".as_view("));
                (
                    self.methods(call, if is_class { "ANY" } else { "GET" }),
                    call.argument(0, "rule"),
                    view,
                )
            }
            "Route" | "WebSocketRoute" | "add_route" | "add_api_route" | "route"
                if call.name != "route" || on == "web" =>
            {
                let method = self.leading_method(call);
                let at = usize::from(method.is_some());
                let view = call.argument(at + 1, "endpoint");
                let is_class =
                    view.is_some_and(|it| self.last_name(it).starts_with(char::is_uppercase));
                let listed = || self.methods(call, if is_class { "ANY" } else { "GET" });
                (method.map_or_else(listed, |it| vec![it]), call.argument(at, "path"), view)
            }
            _ => match verb {
                Some("view") => (any(), call.argument(0, "path"), call.argument(1, "handler")),
                Some(verb) if VERBS.contains(&verb) => (
                    vec![verb.to_uppercase()],
                    call.argument(0, "path"),
                    call.argument(1, "handler"),
                ),
                _ => return,
            },
        };
        let Some((path, view)) = path.map(|it| self.path(it)).zip(view) else { return };
        let is_relative = matches!(call.name, "path" | "re_path" | "url" | "register");
        let (handler, mut guards) = self.unwrapped(view);
        if path != UNKNOWN_PATH && view.kind() != "string" && (is_relative || path.starts_with('/'))
        {
            guards.extend(self.listed_guards(call));
            let router = if on == "web" { Vec::new() } else { router };
            self.add(Declared { node: call.node, router, methods, path, handler, guards });
        }
    }

    fn add(&mut self, declared: Declared<'a>) {
        let Declared { node, router, methods, path, handler, guards } = declared;
        self.routing.around.retain(|it| it.0.contains(range(node)));
        let own = self.routing.prefixes.get(router.join(".").as_str());
        let prefixes = self.routing.around.iter().map(|it| &it.1).chain(own);
        let path = Route::join(prefixes.chain([&path]).map(String::as_str));
        let guards: Vec<SmolStr> =
            self.routing.around.iter().flat_map(|it| it.2.clone()).chain(guards).collect();
        for method in methods {
            if !router.is_empty() {
                self.facts
                    .mounts
                    .push(Mount::new(router.clone(), Mounted::Route(self.facts.routes.len())));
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

    fn enclose(&mut self, call: &Call<'a>) {
        let prefix = call.argument(0, "path").map(|it| self.path(it)).unwrap_or_default();
        self.routing.around.retain(|it| it.0.contains(range(call.node)));
        self.routing.around.push((range(call.node), prefix, self.listed_guards(call)));
    }

    fn mount(
        &mut self,
        router: Vec<SmolStr>,
        inner: Option<Node<'a>>,
        prefix: String,
        call: &Call<'a>,
    ) {
        let Some(inner) = inner.map(|it| self.names(it)).filter(|it| !it.is_empty()) else {
            return;
        };
        let own = self.routing.prefixes.get(router.join(".").as_str()).map_or("", String::as_str);
        let (prefix, guards) = (Route::join([own, prefix.as_str()]), self.listed_guards(call));
        self.facts.mounts.push(Mount {
            prefix,
            guards,
            range: range(call.node),
            ..Mount::new(router, Mounted::Router(inner))
        });
    }

    fn guard_router(&mut self, router: Vec<SmolStr>, guards: Vec<SmolStr>, node: Node<'a>) {
        if !guards.is_empty() && !router.is_empty() {
            self.facts.mounts.push(Mount {
                guards,
                range: range(node),
                ..Mount::new(router, Mounted::Guards)
            });
        }
    }

    fn listed_guards(&self, call: &Call<'a>) -> Vec<SmolStr> {
        let lists = ["dependencies", "middleware", "middlewares"]
            .into_iter()
            .filter_map(|it| call.keyword(it));
        lists.flat_map(|it| self.guards(it)).collect()
    }

    fn prefix(&self, call: &Call<'a>) -> String {
        call.keyword("prefix")
            .or(call.keyword("url_prefix"))
            .map(|it| self.path(it))
            .unwrap_or_default()
    }

    /// aiohttp's `route("GET", "/a")`.
    fn leading_method(&self, call: &Call<'a>) -> Option<String> {
        match self.string(*call.positional.first()?)?.to_lowercase().as_str() {
            "*" => Some("ANY".into()),
            verb => VERBS.contains(&verb).then(|| verb.to_uppercase()),
        }
    }

    fn methods(&self, call: &Call<'a>, default: &str) -> Vec<String> {
        let Some(listed) = call.keyword("methods") else { return vec![default.into()] };
        let names = items(listed).into_iter().map(|it| Some(self.string(it)?.to_uppercase()));
        names.collect::<Option<_>>().unwrap_or_else(|| vec!["ANY".into()])
    }

    /// A string, or a constant of this file, without a regular expression's anchors.
    fn path(&self, node: Node<'a>) -> String {
        let constant = || {
            let value = self.facts.definitions[self.known(None, self.file.text_of(node))?]
                .value
                .as_ref()?;
            value.strip_prefix(['"', '\''])?.strip_suffix(['"', '\''])
        };
        let Some(text) = self.string(node).or_else(constant) else { return UNKNOWN_PATH.into() };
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
