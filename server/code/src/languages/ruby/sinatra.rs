//! Sinatra's routes.

use smol_str::SmolStr;
use tree_sitter::Node;

use super::filters::is_check;
use super::syntax::{Call, calls, join, word};
use crate::facts::{Route, UNKNOWN_PATH, is_guard, unread};
use crate::languages::values::Values;
use crate::{Parsed, parts};

const METHODS: [&str; 7] = ["get", "post", "put", "patch", "delete", "head", "options"];

/// A guard, for the paths that start so.
type Filter = (String, SmolStr);

pub(super) fn routes<'a>(file: &'a Parsed<'a>) -> Vec<Route> {
    let mut all = Vec::new();
    let has_path = |verb: &&str| {
        [" '/", " \"/", "('/", "(\"/"].iter().any(|it| file.text.contains(&format!("{verb}{it}")))
    };
    let is_sinatra = ["sinatra", "Sinatra"].iter().any(|it| file.text.contains(it));
    if !is_sinatra && !METHODS.iter().any(has_path) {
        return all;
    }
    let values = Values::new(file);
    let mut pending = vec![(file.tree.root_node(), String::new(), Vec::<Filter>::new())];
    while let Some((body, prefix, mut filters)) = pending.pop() {
        let inside = body.child_by_field_name("body").map(parts).unwrap_or_else(|| parts(body));
        let classes = inside.into_iter().filter(|it| matches!(it.kind(), "class" | "module"));
        pending.extend(classes.map(|it| (it, prefix.clone(), Vec::new())));
        let calls: Vec<Call<'a>> =
            calls(file, body).into_iter().filter(|it| it.receiver.is_none()).collect();
        let path = |call: &Call<'a>| {
            let path = values.string(*call.arguments.first()?);
            (path.starts_with('/') || path.starts_with(UNKNOWN_PATH))
                .then(|| join(&[&prefix, &path]))
        };
        for call in &calls {
            let guards = match (call.name, call.block) {
                ("before", Some(block)) => guards(file, block),
                ("use", _) => call
                    .arguments
                    .first()
                    .map(|it| file.line_of(*it))
                    .filter(|it| it.contains("Auth"))
                    .into_iter()
                    .collect(),
                _ => continue,
            };
            filters.extend(guards.into_iter().map(|it| {
                (
                    path(call)
                        .filter(|it| !it.contains(UNKNOWN_PATH))
                        .unwrap_or(format!("{prefix}*")),
                    it,
                )
            }));
        }
        for call in &calls {
            let Some((path, block)) = path(call).zip(call.block) else { continue };
            if call.name == "namespace" {
                pending.push((block, path, filters.clone()));
            } else if METHODS.contains(&call.name) {
                let covers = |it: &&Filter| {
                    it.0.split_once('*').map_or(it.0 == path, |it| path.starts_with(it.0))
                };
                let conditions = call
                    .pairs()
                    .filter_map(|it| word(file, it.0))
                    .filter(|it| is_guard(it))
                    .map(SmolStr::from);
                let guards = filters
                    .iter()
                    .filter(covers)
                    .map(|it| it.1.clone())
                    .chain(conditions)
                    .chain(guards(file, block))
                    .collect();
                all.push(Route {
                    method: call.name.to_uppercase().into(),
                    path: path.into(),
                    range: call.head(),
                    handler: Vec::new(),
                    guards,
                });
            }
        }
    }
    all.sort_by_key(|it| it.range);
    all
}

/// The checks that a block runs as statements, such as `protected!` and `halt 401 unless admin?`.
fn guards<'a>(file: &'a Parsed<'a>, block: Node<'a>) -> Vec<SmolStr> {
    let statements = block.child_by_field_name("body").map(parts).unwrap_or_default();
    let checks = statements.into_iter().filter_map(|statement| {
        let condition = statement
            .child_by_field_name("condition")
            .filter(|_| statement.kind().starts_with("unless"));
        let name = Call::of(file, condition.unwrap_or(statement))?.name;
        let is_order = name.ends_with('!')
            || ["auth", "require", "ensure", "verify", "check"]
                .iter()
                .any(|it| name.starts_with(it));
        let guard = if is_check(name) { Some(name.into()) } else { unread(name) };
        guard.filter(|_| condition.is_some() || is_order)
    });
    checks.collect()
}
