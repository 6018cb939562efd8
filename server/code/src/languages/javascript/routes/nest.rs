//! The controllers of NestJS.

use smol_str::SmolStr;
use tree_sitter::Node;

use super::super::Reader;
use super::super::syntax::{arguments, callee, field, first};
use super::{checks_who_asks, join, method};
use crate::facts::{Route, unread};
use crate::parts;

const OPENING: [&str; 3] = ["Public", "SkipAuth", "AllowAnonymous"];
const INERT: [&str; 6] =
    ["Controller", "Header", "HttpCode", "UseFilters", "UseInterceptors", "UsePipes"];

/// Its name, and what it is given.
type Decorator<'a> = (&'a str, Vec<Node<'a>>);

impl<'a> Reader<'a> {
    pub(super) fn controller(&mut self, statement: Node<'a>) {
        let class = field(statement, "declaration").unwrap_or(statement);
        let mut outer = self.decorators(&parts(class));
        if class != statement {
            outer.extend(self.decorators(&parts(statement)));
        }
        let Some((_, given)) = outer.iter().find(|it| it.0 == "Controller") else { return };
        let (Some(name), Some(body)) = (field(class, "name"), field(class, "body")) else { return };
        let prefixes = self.paths(given);
        // TypeScript's grammar puts a method's decorators before it, and JavaScript's inside it.
        for group in parts(body).split_inclusive(|it| it.kind() != "decorator") {
            let Some((member, key)) = group.last().and_then(|it| Some((*it, field(*it, "name")?)))
            else {
                continue;
            };
            let inner = self.decorators(&[group, &parts(member)].concat());
            let is_open = inner.iter().any(|it| OPENING.contains(&it.0));
            let guards =
                outer.iter().filter(|_| !is_open).chain(&inner).flat_map(|it| self.guards_of(it));
            let guards: Vec<SmolStr> = guards.collect();
            for (method, given) in inner.iter().filter_map(|it| Some((method(it.0)?, &it.1))) {
                for (prefix, path) in prefixes
                    .iter()
                    .flat_map(|prefix| self.paths(given).into_iter().map(move |it| (prefix, it)))
                    .collect::<Vec<_>>()
                {
                    self.facts.routes.push(Route {
                        method: method.into(),
                        path: join(prefix, &path),
                        range: crate::range(group[0]).cover(crate::range(member)),
                        handler: vec![self.text(name).into(), self.text(key).into()],
                        guards: guards.clone(),
                    });
                }
            }
        }
    }

    fn decorators(&self, nodes: &[Node<'a>]) -> Vec<Decorator<'a>> {
        let all = nodes.iter().filter(|it| it.kind() == "decorator").filter_map(|it| first(*it));
        all.map(|it| (self.last_name(callee(it).unwrap_or(it)), arguments(it))).collect()
    }

    fn paths(&self, given: &[Node<'a>]) -> Vec<String> {
        let path = given.first().and_then(|it| {
            if it.kind() == "object" { self.property(*it, "path") } else { Some(*it) }
        });
        path.map_or_else(|| vec![String::new()], |it| self.strings(it))
    }

    fn guards_of(&self, (name, given): &Decorator<'a>) -> Vec<SmolStr> {
        if *name == "UseGuards" {
            let given = self.values.items(given);
            let names = given.iter().map(|it| self.last_name(callee(*it).unwrap_or(*it)));
            return names
                .filter(|it| !it.is_empty() && !it.contains("Throttle"))
                .map(Into::into)
                .collect();
        }
        // `@ApiBearerAuth` and its like only document.
        let is_inert = name.starts_with("Api")
            || method(name).is_some()
            || INERT.contains(name)
            || OPENING.contains(name);
        let is_guard = *name == "Roles" || checks_who_asks(name);
        let guard = if is_guard { Some((*name).into()) } else { unread(name) };
        Vec::from_iter(guard.filter(|_| !is_inert))
    }
}
