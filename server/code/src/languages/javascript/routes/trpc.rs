//! The procedures of tRPC. Each has its key for a path, and its kind for a method.

use tree_sitter::Node;

use super::super::Reader;
use super::super::syntax::{arguments, bare, callee, field};
use super::checks_who_asks;
use crate::facts::Route;
use crate::{parts, range};

impl<'a> Reader<'a> {
    /// `router({ list: protectedProcedure.query(…) })`
    pub(super) fn procedures(&mut self, call: Node<'a>) {
        if callee(call).is_some_and(|it| self.last_name(it).to_lowercase().ends_with("router")) {
            let entries =
                arguments(call).into_iter().filter(|it| it.kind() == "object").flat_map(parts);
            let routes: Vec<Route> = entries.filter_map(|it| self.procedure(it)).collect();
            self.facts.routes.extend(routes);
        }
    }

    fn procedure(&self, entry: Node<'a>) -> Option<Route> {
        let (key, value) = self.entry(entry)?;
        let (mut node, mut guards) = (bare(value), Vec::new());
        let kind = self.last_name(callee(node)?);
        if !matches!(kind, "query" | "mutation" | "subscription") {
            return None;
        }
        let handler = arguments(node).last().map(|it| self.names(*it)).unwrap_or_default();
        while let Some(function) = callee(node) {
            if self.last_name(function) == "use" {
                guards.extend(self.guards(&arguments(node)));
            }
            node = field(function, "object").unwrap_or(function);
        }
        let base = self.last_name(node);
        guards.extend((checks_who_asks(base) || base.starts_with("private")).then(|| base.into()));
        guards.reverse();
        let (method, path) = (kind.to_uppercase().into(), self.key(key)?.into());
        base.contains("rocedure").then(|| Route {
            method,
            path,
            range: range(entry),
            handler,
            guards,
        })
    }
}
