//! What checks who is asking: decorators, mixins, dependencies and permission classes.

use smol_str::SmolStr;
use tree_sitter::Node;

use super::Reader;
use super::syntax::items;
use crate::facts::{Definition, DefinitionKind, Overrides, is_guard, unread};
use crate::parts;

/// They take guards as their arguments.
const CARRIERS: [&str; 5] =
    ["Depends", "Middleware", "method_decorator", "add_middleware", "Security"];

/// In a parameter's type or default, they only describe the request's data.
const INERT: [&str; 16] = [
    "Annotated",
    "Body",
    "Cookie",
    "Field",
    "File",
    "Form",
    "Header",
    "Literal",
    "Union",
    "bytes",
    "date",
    "datetime",
    "float",
    "int",
    "set",
    "str",
];

impl<'a> Reader<'a> {
    /// The guards that a decorator, a dependency or a list of those stands for.
    pub(super) fn guards(&self, node: Node<'a>) -> Vec<SmolStr> {
        let (mut pending, mut found) = (vec![node], Vec::new());
        while let Some(next) = pending.pop() {
            let name = self.last_name(next);
            match self.call(next) {
                Some(call) if name == "permission_classes" => {
                    found.extend(call.positional.iter().flat_map(|it| self.permissions(*it)));
                }
                Some(call) if name == "Security" && !call.positional.is_empty() => {
                    found.push(self.last_name(call.positional[0]).into());
                }
                Some(call) if CARRIERS.contains(&name) => {
                    pending.extend(call.argument(0, "dependency"))
                }
                // Who the caller is decides nothing by itself.
                _ if name == "authentication_classes" => {}
                Some(call) if call.keyword("optional").is_some_and(|it| it.kind() == "true") => {}
                _ if name == "requires" || is_guard(name) => found.push(name.into()),
                // `@auth.required`
                _ if is_guard(&self.names(next).join(".")) && name.contains("require") => {
                    found.push(name.into())
                }
                _ if !name.is_empty() => found.extend(self.unread_code(next)),
                _ if matches!(next.kind(), "list_splat" | "binary_operator") => {
                    pending.extend(parts(next).into_iter().rev())
                }
                _ => pending.extend(items(next).into_iter().rev().filter(|it| *it != next)),
            }
        }
        found
    }

    /// A class that is run stands as a call, since one that is a parameter's type guards nothing.
    fn unread_code(&self, node: Node<'a>) -> Option<SmolStr> {
        let name = self.names(node.child_by_field_name("function").unwrap_or(node)).join(".");
        let is_class = self.last_name(node).starts_with(char::is_uppercase)
            && name.contains(char::is_lowercase);
        unread(&if is_class { name + "()" } else { name })
    }

    /// Django REST framework's, whatever they are named.
    pub(super) fn permissions(&self, list: Node<'a>) -> Vec<SmolStr> {
        let name = |it: Node<'a>| match self.last_name(it) {
            "" => self.file.line_of(it),
            name => name.into(),
        };
        items(list).into_iter().map(name).filter(|it| it != "AllowAny").collect()
    }

    /// FastAPI's: `user = Depends(f)`, `user: Annotated[User, Depends(f)]` or `user: CurrentUser`.
    pub(super) fn parameter_guards(&self, parameter: Node<'a>) -> Vec<SmolStr> {
        let ty = parameter.child_by_field_name("type");
        let alias = ty.map_or("", |it| self.file.text_of(it));
        // Any other type that is named like a guard is the request's body.
        let is_dependency = alias.starts_with("Current") || alias.ends_with("Dep");
        let mut found = Vec::from_iter((is_dependency && is_guard(alias)).then(|| alias.into()));
        let all = ty.into_iter().chain(parameter.child_by_field_name("value"));
        found.extend(all.flat_map(|it| self.dependencies(it)));
        found
    }

    /// Those of a type or a default, and the names in it, which may stand for some.
    pub(super) fn dependencies(&self, node: Node<'a>) -> Vec<SmolStr> {
        let (mut pending, mut found) = (vec![node], Vec::new());
        while let Some(next) = pending.pop() {
            match self.last_name(next) {
                "Depends" | "Security" => found.extend(self.guards(next)),
                name if INERT.contains(&name) => {}
                _ if next.kind() == "call" => found.extend(self.unread_code(next)),
                name if !name.is_empty() => found.extend(unread(&self.names(next).join("."))),
                _ => pending.extend(parts(next)),
            }
        }
        found
    }

    /// Gives a function or class the guards of its decorators and mixins.
    pub(super) fn guard(&mut self, index: usize, decorators: &[Node<'a>]) {
        let mut guards: Vec<SmolStr> = decorators.iter().flat_map(|it| self.guards(*it)).collect();
        let actions =
            decorators.iter().filter_map(|it| self.call(*it)).filter(|it| it.name == "action");
        let listed = actions.filter_map(|it| it.keyword("permission_classes"));
        guards.extend(listed.flat_map(|it| self.permissions(it)));
        let is_own = decorators.iter().any(|it| self.last_name(*it) == "permission_classes");
        let definition = &mut self.facts.definitions[index];
        let bases = definition.bases.iter().filter_map(|it| it.last());
        guards.extend(bases.filter(|it| it.ends_with("Mixin")).filter_map(|it| {
            if is_guard(it) { Some(it.clone()) } else { unread(&format!("{it}()")) }
        }));
        (definition.guards, definition.replaces_default_guards) = (guards, is_own);
    }

    /// The variables and fields by which a framework is told of guards.
    pub(super) fn guarding_value(&mut self, definition: &mut Definition, value: Node<'a>) {
        let is_field = definition.kind == DefinitionKind::Field;
        match definition.name.as_str() {
            "permission_classes" if is_field => {
                definition.guards = self.permissions(value);
                definition.replaces_default_guards = true;
                definition.overrides = Overrides::Yes;
            }
            "decorators" | "method_decorators" if is_field => {
                definition.guards = self.guards(value)
            }
            "REST_FRAMEWORK" => {
                let is_wanted = |it: &Node<'_>| {
                    it.child_by_field_name("key").and_then(|it| self.string(it))
                        == Some("DEFAULT_PERMISSION_CLASSES")
                };
                let listed = parts(value)
                    .into_iter()
                    .find(is_wanted)
                    .and_then(|it| it.child_by_field_name("value"));
                let paths = listed.into_iter().flat_map(items).filter_map(|it| self.string(it));
                let names: Vec<SmolStr> =
                    paths.filter_map(|it| it.rsplit('.').next()).map(Into::into).collect();
                self.facts.default_guards.extend(names);
            }
            "MIDDLEWARE" if self.file.text_of(value).contains("LoginRequiredMiddleware") => {
                self.facts
                    .default_guards
                    .extend(["login_required", "LoginRequiredMixin"].map(Into::into));
            }
            _ if is_field => {}
            // `Me = Annotated[User, Depends(f)]`
            _ if value.kind() == "subscript" => definition.guards = self.dependencies(value),
            // `CHECKS = [Depends(f)]`
            _ if items(value).iter().any(|it| CARRIERS.contains(&self.last_name(*it))) => {
                definition.guards = self.guards(value)
            }
            // `view = login_required(view)`
            _ if value.kind() == "call" => definition.guards = self.unwrapped(value).1,
            _ if matches!(value.kind(), "identifier" | "attribute") => {
                definition.guards = self.dependencies(value)
            }
            _ => {}
        }
    }

    /// The view inside `login_required(View.as_view())`, and the guards around it.
    pub(super) fn unwrapped(&self, mut view: Node<'a>) -> (Vec<SmolStr>, Vec<SmolStr>) {
        let mut guards = Vec::new();
        while let Some(call) = self.call(view) {
            let inner = if call.name == "as_view" {
                let own = call.keyword("permission_classes");
                guards.extend(own.into_iter().flat_map(|it| self.permissions(it)));
                call.receiver
            } else {
                let callee = view.child_by_field_name("function");
                guards.extend(callee.into_iter().flat_map(|it| self.guards(it)));
                call.positional.first().copied()
            };
            let Some(inner) = inner else { break };
            view = inner;
        }
        (self.names(view), guards)
    }
}
