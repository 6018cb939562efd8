//! How a function is called. The keys of its last parameter are parameters too, passed by name.

use smol_str::SmolStr;
use tree_sitter::Node;

use super::syntax::{
    DEEPEST, annotation, arguments, bare, callee, child, field, first, has, is_function, operands,
    type_arguments,
};
use super::{DEFAULT, Reader};
use crate::facts::{Parameter, Passed, Signature};
use crate::{Grammar, parts};

/// What they return is called as what they are given is.
const WRAPPERS: [&str; 9] = [
    "memo",
    "forwardRef",
    "observer",
    "cache",
    "memoize",
    "once",
    "debounce",
    "throttle",
    "freeze",
];
const COMPONENTS: [&str; 3] = ["FC", "FunctionComponent", "VFC"];

pub(super) struct Callable<'a> {
    pub signature: Signature,
    pub yields: Vec<SmolStr>,
    pub body: Option<Node<'a>>,
}

pub(super) fn listed(function: Node<'_>) -> Vec<Node<'_>> {
    field(function, "parameters")
        .map_or_else(|| Vec::from_iter(field(function, "parameter")), parts)
}

pub(super) fn pattern_of(parameter: Node<'_>) -> Node<'_> {
    field(parameter, "pattern").or(field(parameter, "left")).unwrap_or(parameter)
}

fn parameter(name: &str, passed: Passed, is_optional: bool) -> Parameter {
    Parameter { name: name.into(), passed, ty: None, default: None, is_optional }
}

impl<'a> Reader<'a> {
    /// What is inside the wrappers, and the innermost of them.
    pub(super) fn unwrapped(&self, value: Node<'a>) -> (Node<'a>, Option<Node<'a>>) {
        let (mut value, mut wrapper) = (bare(value), None);
        while callee(value).is_some_and(|it| WRAPPERS.contains(&self.last_name(it)))
            && let Some(inner) = arguments(value).first()
        {
            (value, wrapper) = (bare(*inner), Some(value));
        }
        (value, wrapper)
    }

    /// Callers see a declared type, and not the function that is assigned to it.
    pub(super) fn callable(
        &self,
        name: &str,
        value: Option<Node<'a>>,
        declared: Option<Node<'a>>,
    ) -> Option<Callable<'a>> {
        let (value, wrapper) = value.map(|it| self.unwrapped(it)).unzip();
        let is_callable = |it: &Node<'_>| is_function(*it) || field(*it, "parameters").is_some();
        let written = value.filter(is_callable);
        let wrapper = wrapper.flatten();
        let wrapped_by = wrapper.and_then(callee).map_or("", |it| self.last_name(it));
        let (function, props) = match declared.map(bare) {
            Some(ty) if ty.kind() == "function_type" => (ty, None),
            Some(ty) if COMPONENTS.contains(&self.last_name(field(ty, "name")?)) => {
                (written?, Some(*type_arguments(ty).first()?))
            }
            Some(_) => return None,
            None => {
                let at = usize::from(wrapped_by == "forwardRef");
                let given = wrapper.filter(|_| at == 1 || wrapped_by == "memo").map(type_arguments);
                (written?, given.and_then(|it| it.get(at).copied()))
            }
        };
        let mut nodes = listed(function);
        nodes.retain(|it| pattern_of(*it).kind() != "this");
        if wrapped_by == "forwardRef" {
            nodes.truncate(1);
        }
        let body = written.and_then(|it| field(it, "body"));
        let is_component = nodes.len() < 2
            && (name.starts_with(char::is_uppercase)
                || (name == DEFAULT && self.file.grammar == Grammar::Tsx));
        let returns = annotation(function, "return_type");
        let signature = Signature {
            parameters: self.parameters(&nodes, props, body, is_component),
            returns: returns.map(|it| self.spelling(it)),
            is_async: has(function, "async")
                || returns.is_some_and(|it| self.text(it).starts_with("Promise<")),
        };
        Some(Callable {
            signature,
            yields: returns.map(|it| self.type_names(it)).unwrap_or_default(),
            body,
        })
    }

    fn parameters(
        &self,
        nodes: &[Node<'a>],
        props: Option<Node<'a>>,
        body: Option<Node<'a>>,
        is_component: bool,
    ) -> Vec<Parameter> {
        let body = body.filter(|_| !self.is_typed()).map_or("", |it| self.text(it));
        let mut all: Vec<Parameter> = nodes.iter().map(|it| self.positional(*it, body)).collect();
        if mentions(body, "arguments").next().is_some() {
            all.push(parameter("arguments", Passed::Rest, true));
        }
        let ty = props.or_else(|| annotation(*nodes.last()?, "type"));
        let mut keys = match (ty, nodes.last()) {
            (Some(ty), _) => self.declared_keys(ty),
            (None, Some(last)) => self.taken_keys(pattern_of(*last), body),
            (None, None) if all.is_empty() => return all,
            (None, None) => None,
        };
        keys.take_if(|keys| keys.iter().any(|key| all.iter().any(|it| it.name == key.name)));
        if let Some(last) = all.last_mut() {
            let has_defaults = is_component && self.file.text.contains("defaultProps");
            for key in keys.iter_mut().flatten() {
                key.is_optional |= last.is_optional
                    || has_defaults
                    || (is_component && matches!(key.name.as_str(), "key" | "ref"));
            }
            // An element always passes its props, even if it has none.
            last.is_optional |= is_component;
            if keys.is_some() {
                last.ty = None;
            }
        }
        // A call that leaves out the optional ones may end in an object with other keys.
        let is_primitive = |it: Node<'_>| matches!(self.text(it), "string" | "number" | "boolean");
        let may_be_last = |at: usize| all[at + 1..].iter().all(|it| !it.is_required());
        let has_rival = (0..nodes.len().saturating_sub(1))
            .rev()
            .take_while(|at| may_be_last(*at))
            .take(DEEPEST)
            .any(|at| !annotation(nodes[at], "type").is_some_and(is_primitive));
        let is_open = keys.is_none() || ty.is_none() || has_rival;
        all.extend(keys.into_iter().flatten());
        all.extend(is_open.then(|| parameter("", Passed::OtherNames, true)));
        all
    }

    fn positional(&self, node: Node<'a>, untyped_body: &str) -> Parameter {
        let pattern = pattern_of(node);
        let ty = annotation(node, "type");
        let default = field(node, "value").or(field(node, "right")).map(|it| self.file.line_of(it));
        let (name, passed) = match pattern.kind() {
            "rest_pattern" => (first(pattern).unwrap_or(pattern), Passed::Rest),
            _ => (pattern, Passed::ByPosition),
        };
        let is_void = ty
            .is_some_and(|it| operands(it, "union_type").iter().any(|it| self.text(*it) == "void"));
        let is_optional = default.is_some()
            || is_void
            || node.kind() == "optional_parameter"
            || (!self.is_typed()
                && name.kind() == "identifier"
                && !is_needed(untyped_body, self.text(name)));
        let name = match name.kind() {
            "identifier" => self.text(name).into(),
            _ => {
                let entries = parts(name).into_iter().take(3);
                let keys = entries.map(|it| self.text(self.entry(it).map_or(it, |(key, _)| key)));
                let keys = keys.filter(|it| it.len() < 40).collect::<Vec<&str>>().join(", ");
                let more = if name.named_child_count() > 3 { ", …" } else { "" };
                let is_array = name.kind() == "array_pattern";
                if is_array { format!("[{keys}{more}]") } else { format!("{{ {keys}{more} }}") }
                    .into()
            }
        };
        Parameter { name, passed, ty: ty.map(|it| self.spelling(it)), default, is_optional }
    }

    /// All the keys of a type, if this file spells them out.
    fn declared_keys(&self, ty: Node<'a>) -> Option<Vec<Parameter>> {
        let (mut pending, mut keys, mut steps) = (vec![ty], Vec::<Parameter>::new(), 0..DEEPEST);
        while let Some(next) = pending.pop().map(bare) {
            steps.next()?;
            match next.kind() {
                "intersection_type" => pending.extend(parts(next)),
                "type_identifier" if self.local_type(self.text(next), next).is_none() => {
                    let declaration = (*self.types.get(self.text(next))?)?;
                    pending.push(field(declaration, "value").or(field(declaration, "body"))?);
                    pending.extend(
                        child(declaration, "extends_type_clause").into_iter().flat_map(parts),
                    );
                }
                "object_type" | "interface_body" if !next.has_error() => {
                    for member in parts(next) {
                        let name =
                            field(member, "name").filter(|_| member.kind() != "index_signature");
                        let name = self.key(name?)?;
                        if keys.len() > DEEPEST * DEEPEST {
                            return None;
                        }
                        if keys.iter().all(|it| it.name != name) {
                            let ty = annotation(member, "type").map(|it| self.spelling(it));
                            let is_optional = has(member, "?") || name.contains('-');
                            keys.push(Parameter {
                                ty,
                                ..parameter(name, Passed::ByName, is_optional)
                            });
                        }
                    }
                }
                _ => return None,
            }
        }
        // `{}` takes anything.
        (!keys.is_empty()).then_some(keys)
    }

    /// The keys that a pattern with no type takes out.
    fn taken_keys(&self, pattern: Node<'a>, untyped_body: &str) -> Option<Vec<Parameter>> {
        let key = |part: Node<'a>| {
            let (key, value) = self.entry(part)?;
            let default = field(value, "right").map(|it| self.file.line_of(it));
            let is_optional = default.is_some() || !is_needed(untyped_body, self.text(value));
            Some(Parameter { default, ..parameter(self.key(key)?, Passed::ByName, is_optional) })
        };
        (pattern.kind() == "object_pattern")
            .then(|| parts(pattern).into_iter().filter_map(key).collect())
    }
}

/// What stands before and after each use of a name.
fn mentions<'t>(body: &'t str, name: &'t str) -> impl Iterator<Item = (&'t str, &'t str)> {
    let is_word = |it: char| it.is_alphanumeric() || matches!(it, '_' | '$');
    let around = body.match_indices(name).map(|(at, name)| (&body[..at], &body[at + name.len()..]));
    around
        .filter(move |(before, after)| {
            !before.ends_with(is_word) && !before.ends_with('.') && !after.starts_with(is_word)
        })
        .map(|(before, after)| (before.trim_end(), after.trim_start()))
}

/// JavaScript lets any argument be left out. One is needed if the body works with it, and does not
/// only pass it on, and never asks whether it is there.
fn is_needed(body: &str, name: &str) -> bool {
    const ASKS_BEFORE: [&str; 7] = ["!", "typeof", "&&", "||", "??", "==", "!="];
    const ASKS_AFTER: [&str; 7] = ["?", "&&", "||", "=", "!=", "instanceof", "in "];
    let mut is_used = false;
    for (before, after) in mentions(body, name) {
        let is_whole = !after.starts_with(['.', '(', '[']);
        let is_condition = before.strip_suffix('(').is_some_and(|it| it.trim_end().ends_with("if"));
        if is_whole
            && (is_condition
                || ASKS_BEFORE.iter().any(|it| before.ends_with(it))
                || ASKS_AFTER.iter().any(|it| after.starts_with(it)))
        {
            return false;
        }
        let is_passed_on = is_whole
            && before.ends_with(['(', ',', '{', ':', '='])
            && !before.ends_with("${")
            && !after.starts_with(['+', '-', '*', '/', '<', '>', '%']);
        is_used |= !is_passed_on;
    }
    is_used
}
