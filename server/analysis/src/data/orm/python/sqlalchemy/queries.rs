//! Which model a SQLAlchemy query is of. `User.name` needs no query to be found, but
//! `filter_by(name=…)` and the rows that come back do.

use tree_sitter::Node;

use crate::data::orm::Orm;
use crate::data::orm::python::Reader;
use crate::data::orm::python::syntax::{Call, last_name, string};
use crate::data::orm::reading::{Given, Holds, Trail, is_in};

const KEEP_ROWS: &str = "all distinct execution_options fetchall filter group_by having limit \
    offset on_conflict_do_nothing options order_by populate_existing returning scalars slice \
    unique where with_for_update yield_per";
const GIVE_ROW: &str = "first first_or_404 get get_or_404 one one_or_404 one_or_none scalar \
    scalar_one scalar_one_or_none";

impl<'a> Reader<'a, '_> {
    /// The table before `.c`. A variable of the function is something else, such as a subquery.
    pub(in crate::data::orm::python) fn core_table(
        &self,
        node: Node<'a>,
        value: Option<Trail>,
    ) -> Option<Trail> {
        let text = self.text(node);
        let is_imported =
            self.imports.contains_key(text.split('.').next()?) && !self.variables.has(text);
        let imported = || is_imported.then(|| Trail::new(last_name(text), Holds::Class));
        value.filter(|it| it.holds == Holds::Class).or_else(imported)
    }

    pub(in crate::data::orm::python) fn sqlalchemy_call(
        &mut self,
        call: &Call<'a>,
        receiver: Option<&Trail>,
        values: &[Option<Trail>],
    ) -> Option<Trail> {
        self.orms.contains(&Orm::SqlAlchemy).then_some(())?;
        if let Some(key) = call
            .keyword("foreign_key")
            .or(call.first_or("column").filter(|_| call.name.text == "ForeignKey"))
        {
            return self.foreign_key(key).and(None);
        }
        let is_query = |it: &&Trail| {
            matches!(it.holds, Holds::Rows | Holds::Values | Holds::Joined)
                || (it.holds == Holds::Row && !it.steps.is_empty() && call.name.text == "filter_by")
        };
        match receiver.filter(is_query) {
            Some(query) => self.refine(query, call, values),
            None => self.start(call, receiver, values),
        }
    }

    fn start(
        &mut self,
        call: &Call<'a>,
        receiver: Option<&Trail>,
        values: &[Option<Trail>],
    ) -> Option<Trail> {
        let first = values.first().cloned().flatten();
        let is_class = |it: &Trail| it.holds == Holds::Class;
        match call.name.text {
            "query" | "select" | "insert" | "update" | "delete" => {
                if values.len() == 1 || !first.as_ref().is_some_and(|it| it.holds == Holds::Member)
                {
                    let node = call.arguments.first().copied().or(call.receiver)?;
                    let given = if values.is_empty() { receiver.cloned() } else { first.clone() };
                    if let Some(table) = self.core_table(node, given).filter(|_| values.len() < 2) {
                        self.note(&table, self.word(node).range);
                        return Some(table.holding(Holds::Rows));
                    }
                }
                let is_of_model = |it: &Trail| is_class(it) || it.holds == Holds::Member;
                Some(first.filter(is_of_model)?.holding(Holds::Values))
            }
            "get" | "get_one" | "get_or_404" if values.len() == 2 => {
                let class = first.filter(is_class)?;
                self.note(&class, self.word(*call.arguments.first()?).range);
                Some(class.holding(Holds::Row))
            }
            "aliased" => first.filter(is_class),
            "exec" | "execute" | "scalars" => first.filter(|it| !it.is_row() && !is_class(it)),
            "scalar" | "first_or_404" | "one_or_404" => first?.element(),
            "merge" => first.filter(Trail::is_row),
            _ => None,
        }
    }

    fn refine(
        &mut self,
        query: &Trail,
        call: &Call<'a>,
        values: &[Option<Trail>],
    ) -> Option<Trail> {
        let source = self.source;
        let is_djangos_too = self.orms.contains(&Orm::Django);
        match call.name.text {
            "filter_by" => {
                if query.holds != Holds::Joined {
                    call.keywords.iter().for_each(|it| drop(self.field(query, it.0)));
                }
                Some(query.holding(if query.is_row() { Holds::Rows } else { query.holds }))
            }
            "join" | "outerjoin" | "join_from" => {
                let is_of_rows = query.holds != Holds::Values;
                is_of_rows.then(|| query.holding(Holds::Joined))
            }
            "select_from" => Some(values.first().cloned()??.holding(Holds::Values)),
            "with_entities" | "add_columns" => {
                let first =
                    values.first().cloned().flatten().filter(|_| query.holds != Holds::Joined);
                first.filter(|it| it.model == query.model).map(|it| it.holding(Holds::Values))
            }
            "update" | "values" => {
                let given: Given = self.given(query, call);
                if call.receiver.is_some_and(|it| {
                    Call::of(source, it).is_some_and(|it| it.name.text.ends_with("insert"))
                }) {
                    self.note_creation(query, &given, call);
                }
                (!is_djangos_too).then(|| query.holding(Holds::Values))
            }
            // Django's methods of these names take fields, and give the same.
            "filter" | "get" | "order_by" | "distinct"
                if is_djangos_too && query.holds != Holds::Joined =>
            {
                None
            }
            "order_by" | "group_by" => {
                let names = call.arguments.iter().filter_map(|it| string(source, *it));
                names.for_each(|it| drop(self.field(&query.clone().doubted(), it)));
                Some(query.clone())
            }
            name if is_in(name, KEEP_ROWS) => Some(query.clone()),
            name if is_in(name, GIVE_ROW) => query.element(),
            _ => None,
        }
    }
}
