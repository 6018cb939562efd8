//! Routes of axum, actix-web and Rocket, with the routers that the same file mounts them in.

use std::collections::{HashMap, HashSet};

use forewarn_base::TextRange;
use smol_str::SmolStr;
use tree_sitter::Node;

use super::Capture;
use super::guards::{extractors, middleware};
use crate::facts::{Mount, Mounted, Route, is_guard, unread};
use crate::languages::compiled::{MOST_DEPTH, field, http_method, is_name};
use crate::languages::values::Values;
use crate::{Parsed, parts, range};

const MOUNTS: [&str; 4] = [".route(", ".service(", ".mount(", ".nest("];

struct Routers<'a> {
    file: &'a Parsed<'a>,
    values: Values<'a>,
    functions: HashMap<&'a str, &'a Capture<'a>>,
    /// Each `let`, in order.
    variables: HashMap<&'a str, Vec<Node<'a>>>,
    /// The expressions and functions whose routes another has taken.
    mounted: HashSet<usize>,
    /// Routers can be merged into each other many times over.
    steps_left: usize,
}

pub(super) fn read<'a>(
    file: &'a Parsed<'a>,
    captures: &'a [Capture<'a>],
) -> (Vec<Route>, Vec<Mount>) {
    let (functions, variables, mounted) = Default::default();
    let mut routers =
        Routers { file, values: Values::new(file), functions, variables, mounted, steps_left: 0 };
    let (mut roots, mut tests_end, mut owner) = (Vec::new(), 0, "");
    let has_routers = MOUNTS.iter().any(|it| file.text.contains(it));
    for capture in captures {
        let node = capture.node;
        let name = |part| field(node, part).map_or("", |it| file.text_of(it));
        match node.kind() {
            _ if node.start_byte() < tests_end => {}
            _ if capture.attributes.is_for_tests() => tests_end = node.end_byte(),
            "function_item" => {
                owner = name("name");
                routers.functions.insert(owner, capture);
                roots.push((owner, capture));
            }
            "let_declaration" if has_routers => {
                routers.variables.entry(name("pattern")).or_default().push(node)
            }
            "call_expression" if has_routers && routers.is_router(node) => {
                roots.push((owner, capture))
            }
            "call_expression" if routers.is_gathered(node) => roots.push((owner, capture)),
            "macro_invocation" if name("macro").ends_with("routes") => roots.push((owner, capture)),
            _ => {}
        }
    }
    let mut all = Vec::new();
    for (owner, root) in roots {
        routers.steps_left = 2000;
        if !routers.mounted.contains(&root.node.id()) {
            let routes = if root.name == "function" {
                routers.declared(root)
            } else {
                routers.routes(root.node, 0)
            };
            all.push((root.node.id(), owner, routes));
        }
    }
    let unmounted = all.into_iter().filter(|it| !routers.mounted.contains(&it.0));
    let mut all: Vec<(&str, Route)> =
        unmounted.flat_map(|(_, owner, all)| all.into_iter().map(move |it| (owner, it))).collect();
    all.sort_by_key(|it| it.1.range);
    let (mut routes, mut mounts) = (Vec::new(), Vec::new());
    // A function stands for the router that it builds, or for the route that it serves.
    for (owner, route) in all {
        if route.method.is_empty() {
            let Route { path: prefix, range, handler, guards, .. } = route;
            let mount = Mount::new(vec![owner.into()], Mounted::Router(handler));
            mounts.push(Mount { prefix, guards, range, ..mount });
        } else if !route.path.is_empty() {
            mounts.push(Mount::new(vec![owner.into()], Mounted::Route(routes.len())));
            routes.push(route);
        }
    }
    (routes, mounts)
}

/// Stands for the routes of another file's function, and has no method.
fn elsewhere(path: &str, range: TextRange) -> Vec<Route> {
    let names: Vec<&str> = path.split("::").map(str::trim).collect();
    let is_function = names.iter().all(|it| is_name(it) && !it.starts_with(char::is_uppercase));
    let handler = names.into_iter().map(Into::into).collect();
    let (method, path, guards) = Default::default();
    Vec::from_iter(is_function.then_some(Route { method, path, range, handler, guards }))
}

impl<'a> Routers<'a> {
    /// The name that a call ends in, with its receiver if it is a method's.
    fn callee(&self, call: Node<'a>) -> Option<(&'a str, Option<Node<'a>>)> {
        let callee = field(call, "function").filter(|_| call.kind() == "call_expression")?;
        let callee = field(callee, "function")
            .filter(|_| callee.kind() == "generic_function")
            .unwrap_or(callee);
        let name = field(callee, "field").or(field(callee, "name")).unwrap_or(callee);
        Some((self.file.text_of(name), field(callee, "value")))
    }

    fn is_router(&self, call: Node<'a>) -> bool {
        matches!(
            self.callee(call),
            Some((
                "route"
                    | "service"
                    | "mount"
                    | "nest"
                    | "merge"
                    | "layer"
                    | "route_layer"
                    | "wrap"
                    | "configure",
                Some(_)
            ))
        )
    }

    /// Whether it is the inner call of Rocket's `all.append(&mut users::routes())`.
    fn is_gathered(&self, call: Node<'a>) -> bool {
        let holder = || {
            let mut around = std::iter::successors(call.parent(), Node::parent).take(3);
            self.callee(around.find(|it| it.kind() == "call_expression")?)
        };
        self.callee(call).is_some_and(|it| it.0.ends_with("routes") && it.1.is_none())
            && matches!(holder(), Some(("append" | "extend", Some(_))))
    }

    /// A layer, or what its variable holds.
    fn layer(&self, layer: Node<'a>) -> Option<SmolStr> {
        let named = middleware(self.file, layer);
        let meant = self.values.followed(layer);
        named.or_else(|| middleware(self.file, meant)).or_else(|| unread(&self.file.line_of(meant)))
    }

    /// Those that a function's attributes declare.
    fn declared(&self, function: &Capture<'a>) -> Vec<Route> {
        let name = field(function.node, "name").map_or("", |it| self.file.text_of(it));
        let mut routes = Vec::new();
        for attribute in &function.attributes.0 {
            let methods: Vec<SmolStr> = match attribute.name {
                "route" => attribute
                    .rest
                    .split(|it: char| !it.is_ascii_uppercase())
                    .filter_map(http_method)
                    .collect(),
                name => Vec::from_iter(http_method(name)),
            };
            let Some(path) = attribute.strings().find(|it| it.is_empty() || it.starts_with('/'))
            else {
                continue;
            };
            routes.extend(methods.into_iter().map(|method| {
                let mut guards = extractors(self.file, function.node, Some(attribute));
                guards.extend(
                    attribute
                        .strings()
                        .filter(|it| !it.starts_with(['/', '<']) && is_guard(it))
                        .map(SmolStr::from),
                );
                guards.extend(
                    function
                        .attributes
                        .0
                        .iter()
                        .filter(|it| is_guard(it.name))
                        .map(|it| it.name.into()),
                );
                let path = Route::join(path.split('?').next());
                Route {
                    method,
                    path,
                    range: range(attribute.node),
                    handler: vec![name.into()],
                    guards,
                }
            }));
        }
        routes
    }

    /// Those of an expression. Inside `route(..)` they have no path yet.
    fn routes(&mut self, outermost: Node<'a>, depth: usize) -> Vec<Route> {
        if depth > MOST_DEPTH || self.steps_left == 0 {
            return Vec::new();
        }
        self.steps_left -= 1;
        let links: Vec<Node<'a>> =
            std::iter::successors(Some(outermost), |it| self.callee(*it)?.1).collect();
        self.mounted.extend(links.iter().skip(usize::from(depth == 0)).map(Node::id));
        let (mut routes, mut prefix, mut wrappers, mut method) =
            (Vec::new(), String::new(), Vec::new(), None);
        for link in links.into_iter().rev() {
            let Some((name, receiver)) = self.callee(link) else {
                routes = self.named(link, depth);
                // A parameter that is built upon is no function.
                routes.retain(|it| {
                    link == outermost || !it.method.is_empty() || it.range != range(link)
                });
                continue;
            };
            let arguments = field(link, "arguments").map(parts).unwrap_or_default();
            match (name, &arguments[..]) {
                ("scope" | "resource", &[path]) => prefix = self.values.string(path),
                ("route" | "nest" | "mount", &[first, inner]) => {
                    let path = self.values.string(first);
                    let own = range(first).cover(range(inner));
                    let under = |it: Route| Route {
                        path: Route::join([&*path, &it.path]),
                        range: if name == "route" { own } else { it.range },
                        ..it
                    };
                    routes.extend(self.routes(inner, depth + 1).into_iter().map(under));
                }
                ("route" | "service" | "merge" | "configure", &[inner]) => {
                    routes.extend(self.routes(inner, depth + 1))
                }
                // An axum layer guards what was added before it, and actix's `wrap` all of its scope.
                ("layer" | "route_layer", &[layer]) => {
                    routes.iter_mut().for_each(|it| it.guards.extend(self.layer(layer)))
                }
                ("wrap", &[layer]) => wrappers.extend(self.layer(layer)),
                ("to", &[handler]) => {
                    routes.push(self.served(link, method.take().unwrap_or("ANY".into()), handler))
                }
                (_, []) if http_method(name).is_some() => method = http_method(name),
                (_, &[handler]) if http_method(name).is_some() => {
                    routes.extend(http_method(name).map(|it| self.served(link, it, handler)))
                }
                _ if receiver.is_none() => {
                    routes =
                        field(link, "function").map(|it| self.named(it, depth)).unwrap_or_default()
                }
                _ => {}
            }
        }
        for route in &mut routes {
            route.path = if prefix.is_empty() {
                route.path.clone()
            } else {
                Route::join([&*prefix, &route.path])
            };
            route.guards.extend(wrappers.iter().cloned());
        }
        routes
    }

    /// Those of a variable, of a function of this file, or of the functions in `routes![..]`.
    fn named(&mut self, node: Node<'a>, depth: usize) -> Vec<Route> {
        if node.kind() == "macro_invocation" {
            let list = parts(node).pop().map_or("", |it| self.file.text_of(it));
            let paths = list
                .trim_matches(['[', ']', '(', ')'])
                .lines()
                .flat_map(|it| it.split("//").next().unwrap_or_default().split(','));
            return paths.flat_map(|it| self.function(it.trim(), node, depth)).collect();
        }
        let name = self.file.text_of(node);
        let is_beside = |it: &&Node<'a>| {
            it.end_byte() <= node.start_byte()
                && it.parent().is_some_and(|it| range(it).contains(range(node)))
        };
        let declaration = self.variables.get(name).and_then(|it| {
            it.iter()
                .rev()
                .filter(|it| it.start_byte() < node.start_byte())
                .take(MOST_DEPTH)
                .find(is_beside)
        });
        if let Some(value) = declaration.and_then(|it| field(*it, "value")) {
            return self.routes(value, depth + 1);
        }
        self.function(name, node, depth)
    }

    fn function(&mut self, name: &str, at: Node<'a>, depth: usize) -> Vec<Route> {
        let Some(&function) = self.functions.get(name) else { return elsewhere(name, range(at)) };
        let mut routes = self.declared(function);
        if routes.is_empty() {
            let last = field(function.node, "body").and_then(|it| parts(it).pop());
            let last = last.and_then(|it| {
                if it.kind() == "expression_statement" { it.named_child(0) } else { Some(it) }
            });
            routes = last.map(|it| self.routes(it, depth + 1)).unwrap_or_default();
            // For those that its earlier statements add.
            routes.extend(elsewhere(name, range(at)));
        }
        self.mounted.insert(function.node.id());
        routes
    }

    fn served(&self, call: Node<'a>, method: SmolStr, handler: Node<'a>) -> Route {
        let text = self.file.text_of(handler);
        let function = self.functions.get(text).map_or(handler, |it| it.node);
        let is_path = text.split("::").all(is_name);
        let names = text.split("::").filter(|_| is_path).map(Into::into).collect();
        Route {
            method,
            path: SmolStr::default(),
            range: range(call),
            handler: names,
            guards: extractors(self.file, function, None),
        }
    }
}
