//! The routes of Flask, FastAPI, Starlette, aiohttp and Django.

use tree_sitter::Node;

use super::Reader;
use super::routers::Declared;
use super::syntax::{Call, items};
use crate::facts::{UNKNOWN_PATH, guard_or_unread};

const VERBS: [&str; 7] = ["get", "post", "put", "patch", "delete", "head", "options"];

impl<'a> Reader<'a> {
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
                let guards = below.chain(guard_or_unread(text)).collect();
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
            let is_unread = path.starts_with(UNKNOWN_PATH) && router.iter().all(|it| it != "mock");
            if path.starts_with('/') || is_unread || path.is_empty() || is_router {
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
        let is_pattern = matches!(call.name, "path" | "re_path" | "url") && self.is_django(call);
        let holds_more = |view: &Node<'a>| {
            matches!(self.last_name(*view), "include" | "urls") || items(*view) != [*view]
        };
        let router = || call.receiver.map(|it| self.names(it)).unwrap_or_default();
        match (call.name, &call.positional[..]) {
            ("include_router" | "register_blueprint", [inner, ..]) => {
                self.include(*inner, self.prefix(call), call)
            }
            ("add_namespace", [inner, ..]) => {
                let path = call.argument(1, "path").map(|it| self.path(it));
                self.include(*inner, path.unwrap_or_default(), call)
            }
            ("mount" | "add_subapp" | "add_router", [path, inner]) => {
                self.include(*inner, self.path(*path), call)
            }
            ("add_middleware", _) => self.guard_router(router(), self.guards(call.node), call.node),
            ("Mount", _) => self.enclose(call, call.keyword("routes").or(call.argument(1, "app"))),
            (_, [_, view, ..]) if is_pattern && holds_more(view) => self.enclose(call, Some(*view)),
            _ => {
                if let Some(declared) = self.called_route(call, is_pattern) {
                    self.add(declared);
                }
            }
        }
    }

    fn is_django(&self, call: &Call<'a>) -> bool {
        let is_imported = self.facts.imports.iter().any(|it| it.specifier.starts_with("django"));
        is_imported && call.receiver.is_none_or(|it| self.last_name(it) == "urls")
    }

    fn called_route(&self, call: &Call<'a>, is_pattern: bool) -> Option<Declared<'a>> {
        let on = call.receiver.map_or("", |it| self.last_name(it));
        let is_viewset = call.name == "register" && on.to_lowercase().contains("router");
        // aiohttp has `web.get(…)` beside `router.add_get(…)`.
        let verb = call.name.strip_prefix("add_").or((on == "web").then_some(call.name));
        let leading = self.leading_method(call);
        let at = usize::from(leading.is_some());
        let (path, view) = match verb.unwrap_or(call.name) {
            _ if is_pattern || is_viewset => {
                (call.argument(0, "prefix")?, call.argument(1, "viewset")?)
            }
            "resource" if verb.is_some() => (*call.positional.get(1)?, call.positional[0]),
            "url_rule" => (call.argument(0, "rule")?, call.argument(2, "view_func")?),
            "Route" | "WebSocketRoute" | "api_route"
                if verb.is_some() || call.name != "api_route" =>
            {
                (call.argument(0, "path")?, call.argument(1, "endpoint")?)
            }
            name if verb.is_some()
                && (matches!(name, "route" | "view") || VERBS.contains(&name)) =>
            {
                (call.argument(at, "path")?, call.argument(at + 1, "handler")?)
            }
            _ => return None,
        };
        let (path, (handler, mut guards)) = (self.path(path), self.unwrapped(view));
        let is_path = path.starts_with('/') || path.starts_with(UNKNOWN_PATH);
        if view.kind() == "string" || !(is_pattern || is_viewset || is_path) {
            return None;
        }
        let is_class = handler.last().is_some_and(|it| it.starts_with(char::is_uppercase));
        let named = verb.filter(|it| VERBS.contains(it)).map(str::to_uppercase);
        let methods = match leading.filter(|_| verb == Some("route")).or(named) {
            Some(method) => vec![method],
            None => {
                self.methods(call, if is_class || is_pattern || is_viewset { "ANY" } else { "GET" })
            }
        };
        guards.extend(self.listed_guards(call));
        let router = call.receiver.filter(|_| on != "web" && !is_pattern).map(|it| self.names(it));
        let router = router.unwrap_or_else(|| self.list_around(call.node));
        Some(Declared { node: call.node, router, methods, path, handler, guards })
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
}
