//! Prisma, Drizzle, Knex, the ORMs with finders, and the database drivers of JavaScript.

use forewarn_code::field;
use tree_sitter::Node;

use super::{Access, Queries, Site, is_handle};
use crate::data::sql::words::Words;
use crate::optimize::syntax::{Chain, is_call, is_capitalised, is_closure, is_function, words};

static PRISMA_ONLY: Words = Words::new(
    "findMany findUnique findUniqueOrThrow findFirst findFirstOrThrow updateMany deleteMany",
);
static ON_MODEL: Words = Words::new("create update delete upsert count aggregate groupBy");
static BUILDERS: Words = Words::new(
    "select selectDistinct insert update delete selectFrom insertInto updateTable deleteFrom",
);
static FINDERS: Words =
    Words::new("findByPk findOne findOneBy findOneOrFail findById findAll findBy");
static DRIVERS: Words = Words::new(
    "query execute exec get all run raw one oneOrNone any many none unsafe $queryRawUnsafe \
     $executeRawUnsafe",
);
static RUNNERS: Words = Words::new("get all run execute executeTakeFirst then");

impl<'t> Queries<'_, 't> {
    pub(super) fn in_script(&self, chain: &Chain<'t>, site: Site<'_, 't>) -> Option<Access> {
        let (last, before) = (chain.last(), chain.before());
        let is_run = || RUNNERS.has(last.name) || self.is_awaited(site);
        if matches!(last.name, "$queryRaw" | "$executeRaw" | "sql") {
            return self.sql_given(&last).filter(|_| is_run());
        }
        if DRIVERS.has(last.name)
            && let Some(access) = self.sql_given(&last).or_else(|| self.prepared_read(chain))
        {
            return (last.name != "raw" || is_run()).then_some(access);
        }
        let first_call = chain.links.iter().position(|it| it.is_call)?;
        let (verb, owner) = (chain.links[first_call], &chain.links[..first_call]);
        let is_query = match owner {
            [] => matches!(verb.name, "knex" | "db" | "trx") && !before.is_empty(),
            [.., _, _] if PRISMA_ONLY.has(verb.name) => true,
            [.., handle, _] if is_handle(handle) && ON_MODEL.has(verb.name) => {
                // A session of the web's has no models.
                !handle.name.to_lowercase().ends_with("session")
            }
            [.., handle] if is_handle(handle) => {
                BUILDERS.has(verb.name) && first_call < before.len()
            }
            [.., model] => {
                let is_repository =
                    words(model.name).last().is_some_and(|it| it.starts_with("repo"));
                FINDERS.has(verb.name) && (is_capitalised(model.name) || is_repository)
            }
        };
        // What was awaited into a variable is rows, and no longer a query.
        let is_rows = chain.borrowed > 0
            && !RUNNERS.has(last.name)
            && !matches!(last.name, "where" | "first");
        let is_spent =
            chain.borrowed > 0 && self.file.text[..chain.links[0].range.start].ends_with("await ");
        let is_write =
            chain.links.iter().any(|it| it.is_call && Access::of_verb(it.name) == Access::Write);
        (is_query && !is_rows && !is_spent && is_run()).then_some(Access::writes_if(is_write))
    }

    /// These queries are lazy. One that is collected for a transaction or a batch is sent with the rest.
    fn is_awaited(&self, Site { node, ancestors }: Site<'_, 't>) -> bool {
        let Some(&parent) = ancestors.last() else { return false };
        if parent.kind() == "await_expression" || self.file.text_of(node).starts_with("await ") {
            return true;
        }
        let is_returned = parent.kind() == "return_statement" || is_closure(parent);
        let callee = |it: &Node<'t>| field(*it, "function").map_or("", |it| self.file.text_of(it));
        let mut calls = ancestors.iter().rev().filter(|it| is_call(**it)).take(2).map(callee);
        let is_batched = calls.any(|it| it.ends_with("$transaction") || it.ends_with(".batch"));
        let mut functions = ancestors.iter().rev().filter(|it| is_function(**it));
        let (inner, outer) = (functions.next(), functions.next().or(ancestors.first()));
        let is_callback =
            inner.is_some_and(|it| it.parent().is_some_and(|it| it.kind() == "arguments"));
        let is_gathered = || outer.is_some_and(|it| self.file.text_of(*it).contains("Promise.all"));
        let is_async = inner.is_some_and(|it| self.file.text_of(*it).starts_with("async"));
        let is_listed = parent.kind() == "array"
            && self.file.text[..parent.start_byte()].trim_end().ends_with("Promise.all(");
        is_listed || is_returned && !is_batched && (!is_callback || is_async || is_gathered())
    }
}
