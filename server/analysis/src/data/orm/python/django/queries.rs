//! The fields that a query set's methods and expressions name.

use super::USER_MODEL;
use crate::data::orm::Orm;
use crate::data::orm::python::Reader;
use crate::data::orm::python::syntax::{Call, entries, last_name, string, strings};
use crate::data::orm::reading::naming::is_capitalised;
use crate::data::orm::reading::{Given, Holds, Trail, Word, is_in};

const FILTERS: &str = "filter exclude get";
const CREATIONS: &str = "create get_or_create update_or_create";
/// These take the names of fields as their arguments.
const LISTINGS: &str = "defer distinct earliest latest only order_by prefetch_related \
    select_related values values_list";
const KEEP_ROWS: &str = "alias all annotate bulk_create difference extra get_queryset \
    intersection iterator none reverse select_for_update union using";
const OTHERS: &str = "aggregate bulk_update count dates datetimes delete exists first in_bulk \
    last update";
/// The first argument of these is a field.
const OF_ONE: &str = "Abs ArrayAgg Avg Cast Count F Length Lower Max Min Prefetch Round StdDev \
    StringAgg Sum Trim Upper Variance";
const OF_ALL: &str = "Coalesce Concat Greatest Least SearchVector";
const WRAPPERS: &str = "Case ExpressionWrapper Func Window";

/// Its name without the `a` of the asynchronous form, if query sets have such a method.
fn method(name: &str) -> Option<&str> {
    let is_known =
        |name| [FILTERS, CREATIONS, LISTINGS, KEEP_ROWS, OTHERS].iter().any(|it| is_in(name, it));
    [Some(name), name.strip_prefix('a')].into_iter().flatten().find(|it| is_known(it))
}

fn takes_one_field(name: &str) -> bool {
    is_in(name, OF_ONE) || name.starts_with("Trunc") || name.starts_with("Extract")
}

fn rows_of(receiver: &Trail) -> Option<Trail> {
    match receiver.holds {
        Holds::Rows | Holds::Values => Some(receiver.clone()),
        Holds::Member => Some(receiver.holding(Holds::Rows)),
        Holds::Row if !receiver.steps.is_empty() => Some(receiver.holding(Holds::Rows)),
        _ => None,
    }
}

impl<'a> Reader<'a, '_> {
    /// `-author__name__iexact`. A part that is no field leads nowhere, and is dropped later.
    pub(super) fn lookup(&mut self, rows: &Trail, path: Word<'_>) {
        let mut parts = path.trim(&['-', '^', '=', '@', '$']).split("__");
        parts.try_fold(rows.clone(), |owner, name| self.field(&owner, name));
    }

    /// The rows that the expressions among a call's arguments speak of.
    pub(in crate::data::orm::python) fn django_subject(
        &self,
        call: &Call<'a>,
        receiver: Option<&Trail>,
        is_method: bool,
    ) -> Option<Trail> {
        let name = call.name.text;
        if is_method {
            return method(name).and(receiver).and_then(rows_of);
        }
        let is_expression =
            takes_one_field(name) || [OF_ALL, WRAPPERS, "Q When"].iter().any(|it| is_in(name, it));
        self.subject.clone().filter(|_| is_expression)
    }

    pub(in crate::data::orm::python) fn django_expression(&mut self, call: &Call<'a>) {
        let Some(rows) = self.subject.clone().filter(|_| is_capitalised(call.name.text)) else {
            return;
        };
        let count = match call.name.text {
            "Q" | "When" => {
                let conditions = call.keywords.iter().filter(|it| it.0.text != "then");
                return conditions.for_each(|it| self.lookup(&rows, it.0));
            }
            name if is_in(name, OF_ALL) => usize::MAX,
            name => usize::from(takes_one_field(name)),
        };
        let source = self.source;
        let paths = call.arguments.iter().take(count).filter_map(|it| string(source, *it));
        paths.for_each(|it| self.lookup(&rows, it));
    }

    pub(in crate::data::orm::python) fn django_call(
        &mut self,
        call: &Call<'a>,
        receiver: Option<&Trail>,
        first: Option<Trail>,
    ) -> Option<Trail> {
        let source = self.source;
        if is_in(call.name.text, "alias annotate values") {
            self.facts.computed.extend(call.keywords.iter().map(|it| it.0.text.into()));
        }
        self.orms.contains(&Orm::Django).then_some(())?;
        match call.name.text {
            "get_user_model" => Some(Trail::new(USER_MODEL, Holds::Class)),
            "get_model" => {
                let name = last_name(string(source, *call.arguments.last()?)?.text);
                Some(Trail::new(name, Holds::Class))
            }
            "get_object_or_404" | "aget_object_or_404" | "get_list_or_404" => {
                let rows = first.filter(|it| it.holds == Holds::Class || rows_of(it).is_some())?;
                call.keywords.iter().for_each(|it| self.lookup(&rows, it.0));
                Some(rows.holding(if call.name.text.contains("list") {
                    Holds::Rows
                } else {
                    Holds::Row
                }))
            }
            "save" | "asave" | "refresh_from_db" => {
                let row = receiver.filter(|it| it.is_row())?;
                let list = call.keyword("update_fields").or(call.keyword("fields"))?;
                strings(source, list).into_iter().for_each(|it| self.lookup(row, it));
                None
            }
            name => match method(name) {
                Some(name) => self.query(name, &rows_of(receiver?)?, call),
                // A manager's own method most often gives its rows.
                None => receiver.filter(|it| it.holds == Holds::Rows).map(|it| {
                    let makes_one = name.starts_with("create") || name.starts_with("get_by");
                    it.holding(if makes_one { Holds::Row } else { Holds::Rows }).doubted()
                }),
            },
        }
    }

    fn query(&mut self, name: &str, rows: &Trail, call: &Call<'a>) -> Option<Trail> {
        let source = self.source;
        let lists = match name {
            "dates" | "datetimes" => Vec::from_iter(call.first_or("field_name")),
            "bulk_update" => {
                Vec::from_iter(call.arguments.get(1).copied().or(call.keyword("fields")))
            }
            _ if is_in(name, LISTINGS) => call.arguments.clone(),
            _ => Vec::new(),
        };
        lists.into_iter().flat_map(|it| strings(source, it)).for_each(|it| self.lookup(rows, it));
        if is_in(name, FILTERS) || name == "update" {
            call.keywords.iter().for_each(|it| self.lookup(rows, it.0));
        } else if is_in(name, CREATIONS) {
            self.create(rows, call);
        }
        match name {
            "values" | "values_list" => Some(rows.holding(Holds::Values)),
            _ if is_in(name, "get first last earliest latest") || is_in(name, CREATIONS) => {
                rows.element()
            }
            _ => (!is_in(name, OTHERS)).then(|| rows.clone()),
        }
    }

    fn create(&mut self, rows: &Trail, call: &Call<'a>) {
        let is_open = !call.spreads.is_empty() || !call.arguments.is_empty();
        let mut given = Given { fields: Vec::new(), is_open };
        for (name, value) in &call.keywords {
            let (names, is_whole) = match is_in(name.text, "defaults create_defaults") {
                true => entries(self.source, *value),
                false => (vec![(*name, *value)], true),
            };
            names.iter().for_each(|it| self.lookup(rows, it.0));
            given.fields.extend(names.iter().map(|it| it.0.text.into()));
            given.is_open |= !is_whole;
        }
        self.note_creation(rows, &given, call);
    }
}
