//! One call that gives a path a handler, with the guards around that.

use smol_str::SmolStr;
use tree_sitter::Node;

use super::routes::{Router, Routes, Step};
use crate::facts::{Mount, Mounted, Route, UNKNOWN_PATH, is_guard, unread};
use crate::languages::compiled::{MOST_DEPTH, field, http_method, is_name};
use crate::{parts, range};

const ROUTER_NAMES: [&str; 4] = ["router", "mux", "group", "routes"];

impl<'a> Routes<'a> {
    pub(super) fn route(
        &mut self,
        call: Node<'a>,
        receiver: &str,
        router: &Router,
        step: &Step<'a>,
        steps: &[Step<'a>],
    ) -> Option<()> {
        let has = |name| self.frameworks.contains(&name);
        let is_named = || ROUTER_NAMES.iter().any(|it| receiver.to_lowercase().ends_with(it));
        let is_router = || !self.frameworks.is_empty() || is_named();
        let (mut methods, path, rest) = match (step.name, &step.arguments[..]) {
            (
                "Handle" | "Method" | "MethodFunc" | "Add" | "Match" | "HandlerFunc" | "Handler",
                [verbs, path, rest @ ..],
            ) if !rest.is_empty() && is_router() => {
                let methods = self.methods(&[*verbs]);
                (Some(methods).filter(|it| !it.is_empty())?, self.values.string(*path), rest)
            }
            ("Handle" | "HandleFunc", [pattern, rest @ ..]) => {
                let pattern = self.values.string(*pattern);
                match pattern.split_once(' ') {
                    Some((method, path)) => {
                        let known = (!method.contains(UNKNOWN_PATH)).then_some(method);
                        (
                            vec![http_method(known.unwrap_or("ANY"))?],
                            path.trim_start().to_owned(),
                            rest,
                        )
                    }
                    None => (Vec::new(), pattern, rest),
                }
            }
            ("Handler" | "HandlerFunc", rest @ [_]) if has("mux") && !router.prefix.is_empty() => {
                (Vec::new(), String::new(), rest)
            }
            (name, [path, rest @ ..])
                if is_router()
                    && receiver != "http"
                    && !receiver.to_lowercase().contains("client") =>
            {
                (
                    vec![http_method(if name == "All" { "ANY" } else { name })?],
                    self.values.string(*path),
                    rest,
                )
            }
            _ => return None,
        };
        let rest = self.values.items(rest);
        // Echo takes its middleware after the handler, and the others before it.
        let handler = *if has("echo") { rest.first() } else { rest.last() }?;
        let is_function = matches!(
            handler.kind(),
            "identifier" | "selector_expression" | "call_expression" | "func_literal"
        );
        let is_handler = is_function || step.name.starts_with("Handle");
        let is_relative = has("gin") && step.name.chars().all(char::is_uppercase);
        let is_usual = matches!(receiver.rsplit('.').next(), Some("r" | "e" | "g" | "app" | "api"));
        let is_path = match path.starts_with(UNKNOWN_PATH) {
            // `cache.Get(ctx, key)` is no route.
            true => {
                self.is_declared(receiver)
                    || is_named()
                    || is_relative
                    || step.name == "HandleFunc"
                    || receiver == "http"
                    || is_usual
            }
            false => path.is_empty() || path.starts_with('/') || is_relative,
        };
        if !is_handler || !is_path {
            return None;
        }
        methods.extend(
            steps
                .iter()
                .filter(|it| it.name == "Methods")
                .flat_map(|it| self.methods(&it.arguments)),
        );
        methods.extend(methods.is_empty().then(|| "ANY".into()));
        let path = Route::join([&*router.prefix, path.trim_end_matches("{$}")]);
        let inherited = router
            .guards
            .iter()
            .filter(|it| path.starts_with(it.0.as_str()))
            .map(|it| it.1.clone());
        let beside: Vec<Node<'a>> = rest.iter().copied().filter(|it| *it != handler).collect();
        let (wrappers, handler) = self.unwrapped(handler);
        let guards: Vec<SmolStr> = inherited.chain(self.guards(&beside)).chain(wrappers).collect();
        let route = |method| Route {
            method,
            path: path.clone(),
            range: range(call),
            handler: handler.clone(),
            guards: guards.clone(),
        };
        for route in methods.into_iter().map(route) {
            self.mounts.push(Mount::new(self.owner.clone(), Mounted::Route(self.found.len())));
            self.found.push(route);
        }
        Some(())
    }

    /// The guards that are called around a handler, as in `requireAuth(h)`, and its names.
    fn unwrapped(&self, mut handler: Node<'a>) -> (Vec<SmolStr>, Vec<SmolStr>) {
        let mut guards = Vec::new();
        for _ in 0..MOST_DEPTH {
            let arguments = field(handler, "arguments").map(parts).unwrap_or_default();
            let is_code =
                |it: &&Node<'a>| it.kind() == "func_literal" || !it.kind().ends_with("literal");
            let Some(inner) = arguments.iter().rfind(is_code) else { break };
            // `adminHandler(db)` makes a handler, and guards none.
            let is_maker = |it: &SmolStr| {
                it.ends_with("Handler")
                    || it.ends_with("HandlerFunc")
                    || it.to_lowercase().starts_with("handle")
            };
            guards.extend(self.guards(&[handler]).filter(|it| !is_maker(it)));
            handler = *inner;
        }
        let names: Vec<&str> = self.file.text_of(handler).splitn(4, '.').collect();
        let is_plain = names.iter().all(|it| is_name(it));
        (guards, names.into_iter().filter(|_| is_plain).map(Into::into).collect())
    }

    pub(super) fn guards(&self, middleware: &[Node<'a>]) -> impl Iterator<Item = SmolStr> + use<> {
        let name = |node: Node<'a>| {
            let callee = std::iter::successors(Some(node), |it| field(*it, "function")).last()?;
            match callee.kind() {
                "identifier" | "selector_expression" => Some(self.file.line_of(callee)),
                kind => (kind == "func_literal").then(|| kind.into()),
            }
        };
        let guard = |node: Node<'a>| {
            let mut names = name(node).into_iter().chain(name(self.values.followed(node)));
            names.find(|it| is_guard(it)).or_else(|| unread(&name(node)?))
        };
        Vec::from_iter(self.values.items(middleware).into_iter().filter_map(guard)).into_iter()
    }

    /// From `"GET"`, `http.MethodGet` or a slice of them.
    fn methods(&self, nodes: &[Node<'a>]) -> Vec<SmolStr> {
        let words = nodes
            .iter()
            .flat_map(|it| self.file.text_of(*it).split(|it: char| !it.is_alphabetic()));
        words.filter_map(|it| http_method(it.trim_start_matches("Method"))).collect()
    }
}
