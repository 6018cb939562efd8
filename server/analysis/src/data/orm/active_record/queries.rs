//! The calls on a model's class or a relation.

use forewarn_code::parts;
use tree_sitter::Node;

use super::syntax::{Call, literal, pair};
use super::{ORM, Reader, scope_name};
use crate::data::orm::reading::{
    Given, Holds, Trail, Word, bare_table, fragment, is_in, note_creation,
};

/// These take conditions: a hash, or SQL and then its values.
const FILTERS: &str = "create_with delete_by destroy_by exists? find_by find_by! find_sole_by \
    having not rewhere update_all where";
/// Every argument of these is a column, or SQL.
const LISTINGS: &str = "average count group maximum minimum order pick pluck regroup reorder \
    reselect select sum";
const LOADERS: &str =
    "associated eager_load includes joins left_joins left_outer_joins missing preload";
const STORES: &str = "create create! create_or_find_by create_or_find_by! find_or_create_by \
    find_or_create_by! first_or_create first_or_create! insert insert! insert_all insert_all! \
    upsert upsert_all";
const BUILDS: &str = "build find_or_initialize_by first_or_initialize new";
const KEEP_ROWS: &str = "all and compact distinct each excluding filter limit load lock merge none \
    offset or page per readonly references reject reload reverse reverse_order sort_by to_a uniq \
    unscope unscoped without";
const GIVE_ROW: &str = "detect find find_by find_by! find_sole_by first first! last last! max_by \
    min_by sample second sole take take!";
const GIVE_VALUES: &str = "all? any? average count delete_all delete_by destroy_all destroy_by \
    each_with_object empty? exists? filter_map flat_map group_by ids index_by length map maximum \
    minimum none? pick pluck size sum to_h to_sql transaction update_all";

impl<'a> Reader<'a> {
    pub(super) fn query(&mut self, rows: &Trail, call: &Call<'a>) -> Option<Trail> {
        let (name, literals) = (call.name.text, call.literals(self.source));
        if is_in(name, STORES) || is_in(name, BUILDS) {
            return Some(self.create(rows, call));
        } else if is_in(name, FILTERS) {
            call.arguments.first().into_iter().for_each(|it| self.sql(rows, *it));
            if call.arguments.is_empty() {
                call.pairs.iter().for_each(|it| self.condition(rows, it.0, it.1));
            }
        } else if is_in(name, LISTINGS) {
            call.arguments.iter().for_each(|it| self.sql(rows, *it));
            call.pairs.iter().for_each(|it| self.condition(rows, it.0, it.1));
        } else if is_in(name, LOADERS) {
            for it in literals.into_iter().chain(call.pairs.iter().map(|it| it.0)) {
                match it.is_name() {
                    true => drop(self.field(rows, it)),
                    false => self.columns(None, it),
                }
            }
        } else if is_in(name, "update update! update_counters") {
            call.pairs.iter().for_each(|it| drop(self.field(rows, it.0)));
        } else if is_in(name, "increment_counter decrement_counter in_order_of") {
            self.field(rows, *literals.first()?);
        } else if let Some(names) = name.strip_prefix("find_by_").filter(|it| *it != "sql") {
            call.name
                .part(names)
                .trim(&['!'])
                .split("_and_")
                .for_each(|it| drop(self.field(rows, it)));
            return Some(rows.holding(Holds::Row));
        }
        match name {
            "arel_table" => Some(rows.holding(Holds::Member)),
            // Its rows come from another table, or have columns that are none of the model's.
            "from" => Some(rows.holding(Holds::Rows).doubted()),
            _ if is_in(name, GIVE_VALUES) => None,
            _ if is_in(name, GIVE_ROW) => {
                let is_several = !name.starts_with("find") && !call.arguments.is_empty();
                Some(rows.holding(if is_several { Holds::Rows } else { Holds::Row }))
            }
            _ if [FILTERS, LISTINGS, LOADERS, KEEP_ROWS].iter().any(|it| is_in(name, it)) => {
                Some(rows.holding(Holds::Rows))
            }
            _ => rows.step(&scope_name(name), Holds::Rows),
        }
    }

    pub(super) fn is_query(name: &str) -> bool {
        name.starts_with("find_by_")
            || [FILTERS, LISTINGS, LOADERS, STORES, BUILDS, KEEP_ROWS, GIVE_ROW]
                .iter()
                .any(|it| is_in(name, it))
    }

    fn create(&mut self, rows: &Trail, call: &Call<'a>) -> Trail {
        call.pairs.iter().for_each(|it| drop(self.field(rows, it.0)));
        let names = call.pairs.iter().map(|it| it.0.text).chain(["created_at", "updated_at"]);
        let may_set_more = is_in(call.name.text, BUILDS) || call.block.is_some();
        let is_open = call.is_open || may_set_more || !call.arguments.is_empty();
        // A relation passes its own conditions on.
        if rows.holds == Holds::Class {
            let given = Given { fields: names.map(Into::into).collect(), is_open };
            note_creation(&mut self.facts, ORM, rows, given, call.name.range);
        }
        rows.holding(Holds::Row)
    }

    /// A key with a hash is a table or an association: `where(users: { name: "a" })`.
    fn condition(&mut self, rows: &Trail, key: Word<'a>, value: Option<Node<'a>>) {
        let source = self.source;
        let Some(hash) = value.filter(|it| it.kind() == "hash") else {
            return self.columns(Some(rows), key);
        };
        let owners = [self.field(rows, key), Some(bare_table(&mut self.facts, ORM, key))];
        for (name, _) in parts(hash).into_iter().filter_map(|it| pair(source, it)) {
            owners.iter().flatten().for_each(|it| drop(self.field(it, name)));
        }
    }

    fn sql(&mut self, rows: &Trail, node: Node<'a>) {
        let wrapped = Call::of(self.source, node).filter(|it| it.name.text == "sql");
        let node = wrapped.and_then(|it| it.arguments.first().copied()).unwrap_or(node);
        literal(self.source, node).into_iter().for_each(|it| self.columns(Some(rows), it));
    }

    fn columns(&mut self, rows: Option<&Trail>, sql: Word<'a>) {
        let all = match rows.filter(|_| sql.is_name()) {
            Some(rows) => vec![(rows.clone(), sql)],
            None => fragment::columns(&mut self.facts, ORM, rows, sql),
        };
        all.into_iter().for_each(|(rows, column)| drop(self.field(&rows, column)));
    }
}
