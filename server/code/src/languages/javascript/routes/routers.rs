//! Express, Fastify, Koa and Hono, which all add routes by calling a router's methods.

use forewarn_base::TextRange;
use smol_str::{SmolStr, format_smolstr};
use tree_sitter::Node;

use super::super::Reader;
use super::super::syntax::{arguments, bare, callee, field, is_function};
use super::layers::{Layer, Routers};
use super::{join, method};
use crate::facts::{Binds, Import, Route, UNKNOWN_PATH};
use crate::{parts, range};

const MAKERS: [&str; 8] =
    ["express", "Router", "KoaRouter", "Koa", "fastify", "Fastify", "Hono", "OpenAPIHono"];
const VERBS: [&str; 7] = ["use", "route", "on", "addHook", "register", "prefix", "del"];
const HOOKS: [&str; 4] = ["onRequest", "preHandler", "preValidation", "preParsing"];
/// The most calls that are followed in `app.get(…).post(…)`.
const LONGEST_CHAIN: usize = 200;

/// What a call of a method is made on.
#[derive(Default)]
struct Receiver<'a> {
    name: &'a str,
    prefix: SmolStr,
    /// It is `router.route("/a")`, whose methods take no path.
    is_route: bool,
    /// This file shows that it is a router.
    is_made: bool,
}

fn is_router_name(name: &str) -> bool {
    let name = name.rsplit('.').next().unwrap_or(name).to_lowercase();
    matches!(name.as_str(), "app" | "server" | "fastify")
        || ["router", "routes", "route"].iter().any(|it| name.ends_with(it))
}

impl<'a> Reader<'a> {
    pub(super) fn router_routes(&mut self, captures: &[(&str, Node<'a>)]) {
        let (mut routers, mut functions) = (Routers::default(), Vec::<TextRange>::new());
        let may_make = MAKERS.iter().any(|it| self.file.text.contains(it));
        for &(capture, node) in captures {
            while functions.pop_if(|it| it.end <= node.start_byte()).is_some() {}
            match capture {
                "function" => functions.push(range(node)),
                "variables" if may_make => {
                    for declarator in parts(node) {
                        let made = field(declarator, "value").map(|it| self.receiver(it, &routers));
                        if let Some((name, made)) =
                            field(declarator, "name").zip(made.filter(|it| it.is_made))
                        {
                            routers.made.insert(self.text(name), made.prefix);
                            routers.newest = (self.text(name), range(declarator));
                        }
                    }
                }
                "call" => {
                    let within = functions.last().copied().unwrap_or(TextRange::of(self.file.text));
                    self.router_call(node, within, &mut routers);
                }
                _ => {}
            }
        }
        routers.finish(&mut self.facts);
    }

    fn receiver(&self, node: Node<'a>, routers: &Routers<'a>) -> Receiver<'a> {
        let (mut node, mut found) = (bare(node), Receiver::default());
        for _ in 0..LONGEST_CHAIN {
            let Some(function) = callee(node) else {
                found.name = if self.dotted(node).is_empty() { "" } else { self.text(node) };
                let prefix = routers.made.get(found.name);
                found.is_made = prefix.is_some();
                found.prefix = join(prefix.map_or("", |it| it.as_str()), &found.prefix);
                break;
            };
            let (name, given) = (self.last_name(function), arguments(node));
            let is_loaded = self.loaded(function).is_some_and(|it| {
                it.import.specifier.contains("router")
                    || MAKERS.contains(&it.import.specifier.as_str())
            });
            if MAKERS.contains(&name) || is_loaded {
                let prefix = given.first().and_then(|it| self.prefix(*it));
                found.prefix = join(&prefix.unwrap_or_default(), &found.prefix);
                found.is_made = true;
                if routers.newest.1.contains(range(node)) {
                    found.name = routers.newest.0;
                }
                break;
            }
            if let ("route" | "basePath", [path]) = (name, &given[..]) {
                found.prefix = join(&self.values.string(*path), &found.prefix);
                found.is_route |= name == "route";
            } else if method(name).is_none() && !VERBS.contains(&name) && name != "withTypeProvider"
            {
                break;
            }
            let Some(inner) = field(function, "object") else { break };
            node = bare(inner);
        }
        found
    }

    fn router_call(
        &self,
        call: Node<'a>,
        within: TextRange,
        routers: &mut Routers<'a>,
    ) -> Option<()> {
        let function = callee(call)?;
        let property = field(function, "property")?;
        let verb = self.text(property);
        if method(verb).is_none() && !VERBS.contains(&verb) {
            return None;
        }
        let (on, given) = (self.receiver(field(function, "object")?, routers), arguments(call));
        let last = *given.last()?;
        // A client has the same methods, and is given data where a router is given a function.
        let is_served =
            verb == "addHook" || (matches!(on.name, "api" | "r" | "instance") && is_function(last));
        if !on.is_made && !is_router_name(on.name) && !is_served {
            return None;
        }
        let at = TextRange::new(
            if callee(field(function, "object")?).is_some() {
                property.start_byte()
            } else {
                call.start_byte()
            },
            call.end_byte(),
        );
        let mut add =
            |method: &str, paths: Vec<String>, middleware: &[Node<'a>], handler: Node<'a>| {
                let chain = self.values.items(&[middleware, &[handler]].concat());
                let Some((handler, middleware)) = chain.split_last() else { return };
                let (handler, wrappers) = self.handler(*handler);
                let hooks = middleware
                    .iter()
                    .flat_map(|it| HOOKS.iter().filter_map(|hook| self.property(*it, hook)));
                let guards =
                    [self.guards(middleware), self.guards(&hooks.collect::<Vec<_>>()), wrappers]
                        .concat();
                routers.routes.extend(paths.into_iter().map(|path| {
                    let (method, path) = (method.to_uppercase().into(), join(&on.prefix, &path));
                    (
                        on.name,
                        Route {
                            method,
                            path,
                            range: at,
                            handler: handler.clone(),
                            guards: guards.clone(),
                        },
                    )
                }));
            };
        let paths = |node: Node<'a>| {
            let mut all = self.strings(node);
            all.retain(|it| {
                it.starts_with(['/', '*', ':'])
                    || it.starts_with(UNKNOWN_PATH)
                    || (it.is_empty() && on.is_made)
            });
            all
        };
        match (verb, &given[..]) {
            ("route", [options]) if options.kind() == "object" => {
                let path = self.property(*options, "url").or(self.property(*options, "path"))?;
                for method in self.strings(self.property(*options, "method")?) {
                    let method = if method.contains(UNKNOWN_PATH) { "ANY" } else { &method };
                    add(method, paths(path), &given, self.property(*options, "handler")?);
                }
            }
            ("on", [methods, path, middleware @ .., handler]) => {
                let methods = self.strings(*methods).into_iter().filter_map(|it| method(&it));
                methods.for_each(|it| add(it, paths(*path), middleware, *handler));
            }
            ("use" | "route" | "addHook", _) => {
                let path = paths(given[0]).into_iter().next();
                let path = path.filter(|it| it != UNKNOWN_PATH || self.is_prefix(verb, &given));
                let layer = |guards| Layer {
                    router: on.name,
                    path: join(&on.prefix, path.as_deref().unwrap_or_default()),
                    from: at.start,
                    within,
                    guards,
                };
                // Koa mounts `router.routes()`.
                let inner = callee(last)
                    .filter(|it| self.last_name(*it) == "routes")
                    .and_then(|it| field(it, "object"))
                    .unwrap_or(last);
                let middleware = &given[..given.len() - 1];
                if routers.made.contains_key(self.text(inner)) {
                    routers.mounts.insert(self.text(inner), layer(self.guards(middleware)));
                } else if self.loaded(inner).is_some() {
                    add("ANY", vec![path.clone()?], middleware, inner);
                    self.mount(inner, layer(self.guards(middleware)), at, routers);
                } else {
                    // A name may be middleware, or a router of another file.
                    let is_router = verb == "route" || is_router_name(self.last_name(inner));
                    self.mount(inner, layer(self.guards(middleware)), at, routers);
                    routers.layers.push(layer(self.guards(if is_router {
                        middleware
                    } else {
                        &given
                    })));
                }
            }
            ("register", [plugin, options]) if is_function(*plugin) => {
                routers.plugins.push((range(*plugin), self.prefix(*options)?));
            }
            ("register", [plugin, options @ ..]) if !is_function(*plugin) => {
                let prefix = options.first().and_then(|it| self.prefix(*it)).unwrap_or_default();
                let (path, guards) = (join(&on.prefix, &prefix), Vec::new());
                let layer = Layer { router: on.name, path, from: at.start, within, guards };
                self.mount(*plugin, layer, at, routers);
            }
            ("prefix", [path]) => {
                drop(routers.made.insert(on.name, self.values.string(*path).into()))
            }
            (_, [middleware @ .., handler]) if on.is_route => {
                add(method(verb)?, vec![String::new()], middleware, *handler)
            }
            (_, [path, .., options]) if options.kind() == "object" => {
                add(method(verb)?, paths(*path), &given[1..], self.property(*options, "handler")?);
            }
            (_, [path, middleware @ .., handler]) => {
                add(
                    method(if verb == "del" { "delete" } else { verb })?,
                    paths(*path),
                    middleware,
                    *handler,
                );
            }
            _ => {}
        }
        Some(())
    }

    /// A router that is named, loaded in place, or made by a function that is either.
    fn mount(&self, inner: Node<'a>, place: Layer<'a>, at: TextRange, routers: &mut Routers<'a>) {
        let value = bare(self.values.followed(inner));
        let maker = callee(value).filter(|_| self.loaded(value).is_none());
        for node in [Some(inner), maker].into_iter().flatten() {
            let mut handler = self.names(node);
            if let Some(import) = self.loaded(node).map(|it| it.import) {
                let name = format_smolstr!("{}:{}", import.specifier, import.names.join("."));
                let binds = Binds::Name(name.clone());
                routers.loaded.push(Import { binds, is_lazy: true, is_implied: true, ..import });
                handler = vec![name];
            }
            let (path, guards) = (place.path.clone(), place.guards.clone());
            let route = Route { method: "ANY".into(), path, range: at, handler, guards };
            routers.imported.extend((!route.handler.is_empty()).then_some((place.router, route)));
        }
    }

    fn prefix(&self, options: Node<'a>) -> Option<String> {
        Some(self.values.string(self.property(options, "prefix")?))
    }

    /// Whether the first of `use(a, b)`, which cannot be read, is a path and no middleware.
    fn is_prefix(&self, verb: &str, given: &[Node<'a>]) -> bool {
        let [first, _, ..] = given else { return false };
        let name = self.dotted(*first).join(".");
        let is_named = ["prefix", "path", "base", "url", "root", "routes."]
            .iter()
            .any(|it| name.to_lowercase().contains(it));
        let is_constant = !name.is_empty() && !self.last_name(*first).contains(char::is_lowercase);
        let is_built = matches!(first.kind(), "template_string" | "binary_expression");
        verb == "route" || is_named || is_constant || is_built
    }
}
