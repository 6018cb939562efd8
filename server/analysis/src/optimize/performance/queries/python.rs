//! Django, SQLAlchemy and the database drivers of Python.

use forewarn_code::field;

use super::{Access, Queries, Site, is_handle};
use crate::data::sql::words::Words;
use crate::optimize::syntax::{Chain, Link, is_capitalised, is_field, is_function};

static BUILDERS: Words = Words::new(
    "all filter exclude order_by values values_list annotate select_related prefetch_related \
     distinct only defer using select_for_update filter_by where join outerjoin options limit \
     offset group_by with_entities with_for_update",
);
static RUNNERS: Words = Words::new(
    "get first last count exists create update delete get_or_create update_or_create aggregate \
     latest earliest aget afirst acount aexists acreate aupdate adelete one one_or_none scalar \
     get_or_404 first_or_404",
);
static EXECUTORS: Words = Words::new(
    "execute exec scalar scalars fetch fetchrow fetchval fetch_one fetch_all fetch_val read_sql",
);
static CONSUMERS: Words = Words::new("list len set tuple sorted sum bool");

impl<'t> Queries<'_, 't> {
    pub(super) fn in_python(&self, chain: &Chain<'t>, site: Site<'_, 't>) -> Option<Access> {
        let (last, before) = (chain.last(), chain.before());
        let is_built = |from: usize| before[from + 1..].iter().all(|it| BUILDERS.has(it.name));
        let follows_model = |at: usize| at > 0 && is_capitalised(before[at - 1].name);
        let is_manager = |(at, it): (usize, &Link<'t>)| match it.name {
            "objects" => follows_model(at),
            name => at > 0 && name.ends_with("_set") && self.is_relation(chain),
        };
        if before.iter().enumerate().position(is_manager).is_some_and(is_built) {
            let is_evaluated = || BUILDERS.has(last.name) && self.is_consumed(site);
            return (RUNNERS.has(last.name) || is_evaluated()).then(|| Access::of_verb(last.name));
        }
        let is_query = |(at, it): (usize, &Link<'t>)| {
            it.name == "query"
                && (follows_model(at) || at > 0 && it.is_call && is_handle(&before[at - 1]))
        };
        if before.iter().enumerate().position(is_query).is_some_and(is_built) {
            let has_run = before.iter().any(|it| it.name == "all");
            let runs = !has_run && (RUNNERS.has(last.name) || last.name == "all");
            return runs.then(|| Access::of_verb(last.name));
        }
        let given = last.given();
        let takes_model = given.first().is_some_and(|it| {
            it.kind() != "string" && is_capitalised(Chain::of(self.file, *it).last().name)
        });
        let is_on_handle = before.last().is_some_and(is_handle);
        match last.name {
            "get_object_or_404" => Some(Access::Read),
            "get" | "get_or_404" if is_on_handle && takes_model && given.len() > 1 => {
                Some(Access::Read)
            }
            name if EXECUTORS.has(name) => self.sql_given(&last).or_else(|| {
                let first = Chain::of(self.file, *given.first().filter(|_| is_on_handle)?);
                let built = first.expanded(self.file, self.bindings).unwrap_or(first);
                let is_verb = |it: &&Link<'t>| {
                    it.is_call && ["select", "insert", "update", "delete"].contains(&it.name)
                };
                built.links.iter().find(is_verb).map(|it| Access::of_verb(it.name))
            }),
            _ => None,
        }
    }

    /// `user.order_set` is a manager, unless its rows may have been fetched ahead, or it is a `set`.
    fn is_relation(&self, chain: &Chain<'t>) -> bool {
        !self.file.text.contains("refetch") && !matches!(chain.last().name, "update" | "get")
    }

    /// Whether a lazy query set is iterated or measured, here or through a variable.
    fn is_consumed(&self, Site { node, ancestors }: Site<'_, 't>) -> bool {
        match *ancestors {
            [.., call, list] if list.kind() == "argument_list" => {
                field(call, "function").is_some_and(|it| CONSUMERS.has(self.file.text_of(it)))
            }
            [.., parent] if matches!(parent.kind(), "for_statement" | "for_in_clause") => {
                is_field(parent, "right", node)
            }
            [.., parent] if parent.kind() == "assignment" => {
                let name = field(parent, "left").map_or("", |it| self.file.text_of(it));
                let block =
                    ancestors.iter().rev().find(|it| it.kind() == "block" || is_function(**it));
                let rest = block.map_or("", |it| &self.file.text[node.end_byte()..it.end_byte()]);
                [" in @:", " in @]", " in @)", " in @ ", "list(@)", "len(@)", "if @:"]
                    .iter()
                    .any(|it| rest.contains(&it.replace('@', name)))
            }
            [.., parent] => is_field(parent, "condition", node),
            [] => false,
        }
    }
}
