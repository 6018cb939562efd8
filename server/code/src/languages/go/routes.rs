//! Routes of net/http, gin, echo, chi, fiber and gorilla, with the groups that they are in.

use std::collections::{HashMap, HashSet};

use forewarn_base::TextRange;
use smol_str::SmolStr;
use tree_sitter::Node;

use super::types::declared;
use super::usual_name;
use crate::facts::{Facts, Mount, Mounted, Route, Segment, UNKNOWN_PATH};
use crate::languages::compiled::{field, fields, names_of};
use crate::languages::values::Values;
use crate::{Parsed, parts, range};

const FRAMEWORKS: [&str; 6] = ["gin", "echo", "chi", "fiber", "mux", "httprouter"];
const ROUTER_TYPES: [&str; 9] = [
    ".Router",
    ".RouterGroup",
    ".IRouter",
    ".Engine",
    ".Group",
    ".Echo",
    ".App",
    ".Mux",
    ".ServeMux",
];
const MAKERS: [&str; 4] = ["New", "Default", "NewRouter", "NewServeMux"];

#[derive(Clone, Default)]
pub(super) struct Router {
    pub prefix: SmolStr,
    /// Each with the prefix that it is limited to.
    pub guards: Vec<(SmolStr, SmolStr)>,
}

pub(super) struct Routes<'a> {
    pub file: &'a Parsed<'a>,
    pub values: Values<'a>,
    pub frameworks: Vec<&'a str>,
    /// The function at hand, which stands for the router that it is given or returns.
    pub owner: Vec<SmolStr>,
    pub found: Vec<Route>,
    pub mounts: Vec<Mount>,
    /// By the text that names each, with where that holds.
    routers: Vec<(&'a str, TextRange, Router)>,
    function: TextRange,
    /// The chain that leads to each name, by where the name ends.
    chains: HashMap<usize, &'a [Segment]>,
    taken: HashSet<usize>,
}

/// One call of a chain such as `r.With(auth).Get("/", h)`.
pub(super) struct Step<'a> {
    pub name: &'a str,
    pub arguments: Vec<Node<'a>>,
}

pub(super) fn read<'a>(
    file: &'a Parsed<'a>,
    facts: &'a Facts,
    captures: &[(&str, Node<'a>)],
) -> (Vec<Route>, Vec<Mount>) {
    let names = || facts.imports.iter().map(|it| usual_name(&it.specifier));
    let frameworks: Vec<&str> = names().filter(|it| FRAMEWORKS.contains(it)).collect();
    if frameworks.is_empty() && !names().any(|it| it == "http") {
        return Default::default();
    }
    let chains = facts.references.iter().flat_map(|it| {
        it.segments.iter().enumerate().map(|(at, last)| (last.range.end, &it.segments[..=at]))
    });
    let (chains, (owner, found, mounts, routers, function, taken)) =
        (chains.collect(), Default::default());
    let mut routes = Routes {
        file,
        values: Values::new(file),
        frameworks,
        owner,
        found,
        mounts,
        routers,
        function,
        chains,
        taken,
    };
    for &(capture, node) in captures {
        match capture {
            "function" if !routes.function.contains(range(node)) => routes.enter(node),
            "binding" | "assignment" => routes.assignment(node, ["left", "right"]),
            "values" if routes.function.contains(range(node)) => {
                let listed =
                    |it| if Node::kind(&it) == "var_spec_list" { parts(it) } else { vec![it] };
                for variable in parts(node).into_iter().flat_map(listed) {
                    routes.assignment(variable, ["name", "value"]);
                }
            }
            "chain" if node.kind() == "call_expression" => {
                routes.handed_on(node);
                routes.chain(node);
            }
            _ => {}
        }
    }
    (routes.found, routes.mounts)
}

impl<'a> Routes<'a> {
    fn enter(&mut self, function: Node<'a>) {
        let receiver = field(function, "receiver").and_then(|it| field(it.named_child(0)?, "type"));
        let names = receiver.into_iter().chain(field(function, "name"));
        self.owner = names.map(|it| self.file.text_of(it).trim_start_matches('*').into()).collect();
        self.function = range(function);
        self.routers.clear();
        for (name, parameter) in field(function, "parameters").map(declared).unwrap_or_default() {
            let is_router =
                ROUTER_TYPES.iter().any(|it| self.file.text_of(parameter).ends_with(it));
            let router = |it| (self.file.text_of(it), self.function, Router::default());
            self.routers.extend(name.filter(|_| is_router).map(router));
        }
    }

    pub(super) fn is_declared(&self, router: &str) -> bool {
        self.routers.iter().any(|it| it.0 == router)
    }

    fn known(&self, name: Node<'a>) -> Option<usize> {
        let text = self.file.text_of(name);
        self.routers.iter().rposition(|it| it.0 == text && it.1.contains(range(name)))
    }

    /// A function that is given one router adds its routes to that.
    fn handed_on(&mut self, call: Node<'a>) {
        let mut given = Vec::new();
        for argument in field(call, "arguments").map(parts).unwrap_or_default() {
            let is_group = argument.kind() == "call_expression"
                && field(argument, "function")
                    .and_then(|it| field(it, "field"))
                    .is_some_and(|it| matches!(self.file.text_of(it), "Group" | "Subrouter"));
            given.extend(if is_group {
                self.chain(argument)
            } else {
                self.known(argument).map(|it| self.routers[it].2.clone())
            });
        }
        if let ([router], Some(callee)) = (&given[..], field(call, "function")) {
            self.mount(router, callee);
        }
    }

    fn mount(&mut self, router: &Router, function: Node<'a>) {
        let names = self.chains.get(&function.end_byte()).map(|it| names_of(it));
        let Some(names) = names.filter(|it| !it.is_empty() && *it != self.owner) else { return };
        let guards = router.guards.iter().filter(|it| router.prefix.starts_with(it.0.as_str()));
        self.mounts.push(Mount {
            prefix: router.prefix.clone(),
            guards: guards.map(|it| it.1.clone()).collect(),
            range: range(function),
            ..Mount::new(self.owner.clone(), Mounted::Router(names))
        });
    }

    fn assignment(&mut self, node: Node<'a>, sides: [&str; 2]) {
        let first =
            |it: Node<'a>| if it.kind() == "identifier" { Some(it) } else { it.named_child(0) };
        let [left, right] = sides.map(|it| first(field(node, it)?));
        if let Some((left, right)) = left.zip(right.filter(|it| it.kind() == "call_expression"))
            && let Some(router) = self.chain(right)
        {
            self.routers.push((self.file.text_of(left), self.function, router));
        }
    }

    /// Notes the routes that a chain adds, and gives the group that it makes, if any.
    fn chain(&mut self, call: Node<'a>) -> Option<Router> {
        let (mut base, mut steps) = (call, Vec::new());
        while base.kind() == "call_expression" && self.taken.insert(base.id()) {
            let Some(callee) =
                field(base, "function").filter(|it| it.kind() == "selector_expression")
            else {
                break;
            };
            let arguments = field(base, "arguments").map(parts).unwrap_or_default();
            steps.push(Step { name: self.file.text_of(field(callee, "field")?), arguments });
            base = field(callee, "operand")?;
        }
        steps.reverse();
        let name = self.file.text_of(base);
        let known = self.known(base);
        let mut router = known.map(|it| self.routers[it].2.clone()).unwrap_or_default();
        let mut is_group = false;
        for step in &steps {
            let path = || step.arguments.first().map(|it| self.values.string(*it));
            match step.name {
                "Use" | "With" => {
                    let under = path().filter(|it| !it.contains(UNKNOWN_PATH));
                    let under =
                        under.map(|it| Route::join([&*router.prefix, &it])).unwrap_or_default();
                    router
                        .guards
                        .extend(self.guards(&step.arguments).map(|it| (under.clone(), it)));
                    if step.name == "Use" && !is_group {
                        self.routers.push((
                            name,
                            known.map_or(self.function, |it| self.routers[it].1),
                            router.clone(),
                        ));
                    }
                    is_group |= step.name == "With";
                }
                maker if MAKERS.contains(&maker) => {
                    is_group = name == "http" || self.frameworks.contains(&name)
                }
                "Mount" => {
                    if let Some((path, inner)) =
                        path().zip(step.arguments.get(1).and_then(|it| field(*it, "function")))
                    {
                        self.mount(
                            &Router {
                                prefix: Route::join([&*router.prefix, &path]),
                                ..router.clone()
                            },
                            inner,
                        );
                    }
                }
                "Group" | "Route" | "PathPrefix" | "Path" if !self.frameworks.is_empty() => {
                    // Chi's `Group` takes a function, and no path.
                    let has_path = !(step.name == "Group" && self.frameworks.contains(&"chi"));
                    if has_path && let Some(path) = path() {
                        router.prefix = Route::join([&*router.prefix, &path]);
                    }
                    if let Some(function) =
                        step.arguments.last().filter(|_| step.name == "Route" || !has_path)
                    {
                        self.mount(&router, *function);
                    }
                    let middleware = step
                        .arguments
                        .get(1..)
                        .filter(|_| step.name == "Group")
                        .unwrap_or_default();
                    router
                        .guards
                        .extend(self.guards(middleware).map(|it| (SmolStr::default(), it)));
                    let closure = step.arguments.iter().find(|it| it.kind() == "func_literal");
                    let inner = closure.and_then(|it| Some((first_parameter(*it)?, range(*it))));
                    self.routers.extend(
                        inner.map(|(name, scope)| (self.file.text_of(name), scope, router.clone())),
                    );
                    is_group = true;
                }
                _ => self.route(call, name, &router, step, &steps).unwrap_or_default(),
            }
        }
        is_group.then_some(router)
    }
}

fn first_parameter(function: Node<'_>) -> Option<Node<'_>> {
    fields(field(function, "parameters")?.named_child(0)?, "name").pop()
}
