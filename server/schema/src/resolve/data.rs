//! INSERT, UPDATE, DELETE and MERGE against the catalog.

use forewarn_base::Dialect;
use forewarn_sql::ast::{
    Assignment, Expr, ExprKind, Identity, Insert, Modify, Path, Query, QueryBody, Source,
    SourceKind, Verb,
};

use super::scope::Visible;
use super::{Fields, Resolver};
use crate::catalog::{Column, DataType, Dependency, Id, Relation};
use crate::effects::{Cause, Lock, LossKind};
use crate::postgres;

/// The table whose every row a query gives once.
pub(super) fn whole_table_copy(query: &Query) -> Option<&Path> {
    let QueryBody::Select(select) = &query.body else { return None };
    let [Source { kind: SourceKind::Table(table), .. }] = select.from.as_slice() else {
        return None;
    };
    (select.filter.is_none() && select.grouping.is_empty() && !query.limited).then_some(table)
}

fn is_always_true(condition: &Expr) -> bool {
    match condition.as_operation() {
        Some(("=", [a, b])) => {
            super::literal(a).is_some() && super::literal(a) == super::literal(b)
        }
        _ => matches!(condition.kind, ExprKind::Bool(true)),
    }
}

/// Whether the only condition is that the column which is copied is not NULL.
fn skips_only_nulls(modify: &Modify, value: &Expr) -> bool {
    let Some(ExprKind::IsNull { operand, negated: true }) =
        modify.filter.as_ref().map(|it| &it.kind)
    else {
        return false;
    };
    operand
        .as_column()
        .zip(value.without_casts().as_column())
        .is_some_and(|(a, b)| a.name.text == b.name.text)
}

/// Whether a value is that of a column, at most cast or with NULL replaced.
fn is_plain_copy(value: &Expr) -> bool {
    let value = value.without_casts();
    let defaulted = value.as_call().filter(|it| it.is("coalesce") || it.is("ifnull"));
    value.as_column().is_some()
        || defaulted.and_then(|it| it.arguments.first()).is_some_and(is_plain_copy)
}

impl Resolver<'_, '_> {
    pub(super) fn insert(&mut self, insert: &Insert) -> Fields {
        let Some(table) = self.relation(&insert.table) else { return Fields::default() };
        self.cx.lock(&table, Lock::RowExclusive);
        self.outermost_read = self.outermost_read.max(self.scopes.len() + 1);
        let given = insert.rows.as_ref().map(|it| self.query(it));
        if let Some(columns) = self.insert_columns(insert, &table).filter(|_| self.runs) {
            self.check_insert(insert, &table, &columns, given.as_ref());
            if let Some(rows) = insert.rows.as_ref().filter(|it| whole_table_copy(it).is_some()) {
                self.note_copies(rows, given.as_ref(), &table, &columns);
            }
        }
        if self.runs {
            self.cx.note_written(table.id);
        }
        let name = insert.alias.as_ref().map_or(&table.name, |it| &it.text).clone();
        let is_alias = insert.alias.is_some();
        self.scope().visible.push(Visible { is_alias, ..Visible::new(name, Fields::of(&table)) });
        if let Some(conflict) = &insert.conflict {
            self.scope().visible.push(Visible::only_by_name("excluded".into(), Fields::of(&table)));
            // MySQL also sees the columns of the query that gives the rows.
            let others = Fields { complete: self.cx.catalog.is_postgres(), ..Fields::default() };
            self.scope().visible.push(Visible::new("".into(), others));
            conflict.keys.iter().chain(&conflict.filters).for_each(|it| drop(self.expr(it)));
            conflict.assignments.iter().for_each(|it| drop(self.assign(&table, it)));
            self.check_arbiter(&table, &conflict.keys);
        }
        self.outputs(&insert.returning)
    }

    fn insert_columns(&mut self, insert: &Insert, table: &Relation) -> Option<Vec<Column>> {
        if insert.columns.is_empty() {
            let skips_generated = self.cx.catalog.dialect() == Some(Dialect::Sqlite);
            let all = table
                .columns
                .iter()
                .filter(|it| !(it.invisible || (skips_generated && it.generated.is_some())));
            return table.is_fully_known().then(|| all.cloned().collect());
        }
        let columns: Vec<Option<Column>> =
            insert.columns.iter().map(|it| self.target_column(table, it)).collect();
        columns.into_iter().collect()
    }

    fn target_column(
        &mut self,
        table: &Relation,
        name: &forewarn_sql::ast::Name,
    ) -> Option<Column> {
        let column = table.column(&name.text).cloned();
        match &column {
            Some(found) => {
                self.name(name.range, Dependency::Column(table.id, found.id), &found.name)
            }
            None if table.is_fully_known()
                && !self.lenient
                && !name.text.eq_ignore_ascii_case("rowid") =>
            {
                self.cx.missing_column(table, name)
            }
            None => {}
        }
        column
    }

    fn check_insert(
        &mut self,
        insert: &Insert,
        table: &Relation,
        columns: &[Column],
        given: Option<&Fields>,
    ) {
        let count = given.map_or(0, |it| it.all.len());
        // PostgreSQL fills the columns that an insert without a list leaves over.
        let may_be_short = insert.columns.is_empty()
            && (count == 0 || self.cx.catalog.dialect().is_none_or(|it| it == Dialect::Postgres));
        if given.is_some_and(|it| it.complete)
            && (count > columns.len() || (count < columns.len() && !may_be_short))
        {
            self.cx.refuse(format!(
                "it gives {count} values for {} columns of `{}`",
                columns.len(),
                table.label()
            ));
            return;
        }
        for (column, field) in
            columns.iter().zip(given.iter().filter(|it| it.complete).flat_map(|it| &it.all))
        {
            self.check_type(table, column, &field.ty);
        }
        // The table that the rows come from, if they are all of one.
        let source = insert
            .rows
            .as_ref()
            .and_then(whole_table_copy)
            .and_then(|it| self.cx.find_relation(it));
        let rows = match insert.rows.as_ref().map(|it| &it.body) {
            Some(QueryBody::Values(rows)) => rows.as_slice(),
            Some(_) if source.is_none() || !given.is_some_and(|it| it.complete) => return,
            _ => &[],
        };
        if insert.lenient {
            return;
        }
        for row in rows {
            for (column, value) in columns.iter().zip(row) {
                let needs_overriding =
                    column.identity == Some(Identity::Always) && !insert.overriding;
                self.check_value(table, column, value, needs_overriding);
            }
        }
        let is_given = |column: &Column| columns.iter().take(count).any(|it| it.id == column.id);
        for column in table.columns.iter().filter(|it| table.is_table() && !is_given(it)) {
            if table.requires(column) && !self.cx.fills_in(table, column) {
                let label = table.column_label(column);
                let message = format!(
                    "it gives no value for `{label}`, which is NOT NULL and has no default"
                );
                let effect = match &source {
                    Some(source) => self.cx.fail_with_rows(source, message),
                    None => self.cx.refuse(message),
                };
                effect.because(column.origin.as_ref().map(|it| &it.at), table.addition_of(column));
            }
        }
    }

    fn check_type(&mut self, table: &Relation, column: &Column, given: &DataType) {
        if self.cx.catalog.is_postgres() {
            postgres::check_assignable(self.cx, given, &table.column_label(column), &column.ty);
        }
    }

    /// Checks a value that is surely stored in a column.
    fn check_value(
        &mut self,
        table: &Relation,
        column: &Column,
        value: &Expr,
        needs_overriding: bool,
    ) {
        if matches!(value.kind, ExprKind::Default) {
            return;
        }
        let label = || table.column_label(column);
        let may_be_set =
            column.auto_increment || !table.triggers.is_empty() || self.cx.fills_in(table, column);
        if column.generated.is_some() || needs_overriding {
            self.cx.fail_at(
                value.range,
                Cause::Definition,
                format!("`{}` is generated, so it cannot be given a value", label()),
            );
        } else if value.is_null() && column.not_null && !may_be_set {
            self.cx.fail_at(value.range, Cause::Definition, format!("`{}` is NOT NULL", label()));
        } else if self.cx.catalog.is_postgres() {
            postgres::check_literal(self.cx, value, &column.ty);
            postgres::check_fits(self.cx, value, &column.ty);
            self.check_type(table, column, &postgres::literal_type(value));
        }
    }

    /// ON CONFLICT needs a unique index on exactly its columns.
    fn check_arbiter(&mut self, table: &Relation, keys: &[Expr]) {
        let columns: Option<Vec<_>> =
            keys.iter().map(|it| Some(table.column(&it.as_column()?.name.text)?.id)).collect();
        let Some(columns) = columns
            .filter(|it| !it.is_empty() && table.is_table() && table.is_fully_known() && self.runs)
        else {
            return;
        };
        let fits = |it: &crate::catalog::Index| {
            it.is_unique()
                && it.keys.iter().all(|key| key.column.is_some_and(|it| columns.contains(&it)))
                && columns.iter().all(|&column| it.has_key(column))
        };
        if !table.indexes.iter().any(fits) && self.cx.catalog.incomplete.is_none() {
            let range = keys[0].range.cover(keys[keys.len() - 1].range);
            self.cx
                .fail_at(
                    range,
                    Cause::Definition,
                    format!(
                        "`{}` has no unique index on the columns of ON CONFLICT",
                        table.label()
                    ),
                )
                .help("add a unique constraint on exactly these columns first");
        }
    }

    fn note_copies(
        &mut self,
        rows: &Query,
        given: Option<&Fields>,
        table: &Relation,
        columns: &[Column],
    ) {
        let QueryBody::Select(select) = &rows.body else { return };
        let has_star = select.outputs.iter().any(|it| matches!(it.expr.kind, ExprKind::Star(_)));
        for (at, column) in columns.iter().enumerate() {
            let to = Dependency::Column(table.id, column.id);
            if let Some((_, from)) = given.and_then(|it| it.all.get(at)?.column) {
                self.cx.session.copied.push((from, to));
            } else if let Some(output) = select.outputs.get(at).filter(|_| !has_star) {
                self.note_copy(output.expr.range, to);
            }
        }
    }

    /// The columns named in `value` live on, in some form, in another.
    fn note_copy(&mut self, value: forewarn_base::TextRange, to: Dependency) {
        let sources =
            self.names.iter().filter(|it| value.contains(it.0) && it.1 != to).filter_map(|it| {
                match it.1 {
                    Dependency::Column(_, from) => Some((from, to)),
                    _ => None,
                }
            });
        self.cx.session.copied.extend(sources);
    }

    fn assign(&mut self, table: &Relation, assignment: &Assignment) -> Option<Column> {
        let given = self.expr(&assignment.value);
        let columns: Vec<Option<Column>> = assignment
            .columns
            .iter()
            .map(|it| {
                self.target_column(
                    table,
                    &it.qualifier()
                        .filter(|_| self.cx.catalog.is_postgres())
                        .unwrap_or(&it.name)
                        .clone(),
                )
            })
            .collect();
        if self.runs {
            // A trigger may fill other columns too.
            self.cx.session.null_columns.retain(|&id| {
                table.column_by_id(id).is_none()
                    || (table.triggers.is_empty() && columns.iter().flatten().all(|it| it.id != id))
            });
            self.cx.session.written.extend(columns.iter().flatten().map(|it| it.id));
        }
        let [Some(column)] = columns.as_slice() else { return None };
        if self.runs
            && self.cx.catalog.is_postgres()
            && assignment.columns[0].qualifiers.is_empty()
            && !self.cx.text[assignment.columns[0].range().end..].starts_with('[')
        {
            postgres::check_literal(self.cx, &assignment.value, &column.ty);
            self.check_type(table, column, &given);
        }
        Some(column.clone())
    }

    pub(super) fn modify(&mut self, modify: &Modify, limited: bool) -> Fields {
        let tables = self.sources(&modify.sources);
        modify.filter.iter().for_each(|it| drop(self.expr(it)));
        let Some(table) = tables.first() else { return Fields::default() };
        self.cx.lock(table, Lock::RowExclusive);
        let is_unbounded = modify.sources.len() == 1 && !limited && self.runs;
        let takes_every_row = is_unbounded && modify.filter.as_ref().is_none_or(is_always_true);
        let mut assigned = Vec::new();
        for assignment in &modify.assignments {
            // MySQL may update any of the tables that it joins.
            let has_column = |it: &&std::sync::Arc<Relation>| {
                assignment.columns.iter().any(|path| it.column(&path.name.text).is_some())
            };
            let target = tables
                .iter()
                .find(has_column)
                .filter(|_| self.cx.catalog.is_mysql_family())
                .unwrap_or(table);
            let Some(column) = self.assign(target, assignment) else { continue };
            let label = target.column_label(&column);
            let is_whole = !self.cx.text[assignment.columns[0].range().end..]
                .starts_with(['[', '.'])
                && assignment.columns[0].qualifiers.is_empty();
            if is_whole && assigned.contains(&column.id) && self.cx.catalog.is_postgres() {
                self.cx.fail_at(
                    assignment.columns[0].range(),
                    Cause::Duplicate,
                    format!("`{label}` is set twice"),
                );
            } else if takes_every_row
                && assignment.value.is_null()
                && column.not_null
                && target.triggers.is_empty()
                && !self.cx.catalog.is_mysql_family()
            {
                self.cx.fail_with_rows(
                    target,
                    format!("it sets `{label}` to NULL, but that is NOT NULL"),
                );
            } else if (takes_every_row
                || is_unbounded && skips_only_nulls(modify, &assignment.value))
                && is_plain_copy(&assignment.value)
            {
                self.note_copy(assignment.value.range, Dependency::Column(target.id, column.id));
            }
            assigned.push(column.id);
        }
        if !limited {
            self.read(table, modify.filter.as_ref());
        }
        if modify.verb == Verb::Delete && takes_every_row && modify.returning.is_empty() {
            self.cx.empty_table(table);
        } else if modify.verb == Verb::Merge {
            self.cx.note_written(table.id);
        }
        self.outputs(&modify.returning)
    }
}

impl crate::replay::Context<'_> {
    /// Removes every row of a table.
    pub fn empty_table(&mut self, table: &Relation) {
        let is_old = table.is_table() && !self.is_new(table.origin.as_ref());
        if is_old && !self.is_empty(table) && !self.hand_over(table) {
            self.lose(table, LossKind::Rows);
        }
        let migration = self.catalog.migration;
        self.catalog.edit(table.id, |it| it.empty_in = Some(migration));
    }

    /// Notes that rows were put into a table.
    pub fn note_written(&mut self, table: Id) {
        for member in self.catalog.family(table) {
            self.session.null_columns.retain(|&it| member.column_by_id(it).is_none());
            if member.empty_in.is_some() {
                self.catalog.edit(member.id, |it| it.empty_in = None);
            }
        }
    }

    /// DROP DATABASE. We cannot tell whether it is the one that the history is for.
    pub fn drop_database(&mut self, name: &str) {
        let table = crate::effects::Table { id: Id::default(), name: name.to_owned(), new: false };
        self.emit(crate::effects::EffectKind::Loses(crate::effects::Loss {
            table,
            kind: LossKind::Database,
        }));
    }

    /// Whether the engine finds a value for a NOT NULL column that is given none.
    fn fills_in(&self, table: &Relation, column: &Column) -> bool {
        match self.catalog.dialect() {
            Some(Dialect::Postgres) => {
                self.catalog.domains(&column.ty).any(|it| it.default.is_some())
            }
            Some(Dialect::Sqlite) => {
                crate::sqlite::is_row_id(table, column) || table.null_clause(column).is_some()
            }
            Some(_) => {
                column.ty.is(&["enum", "timestamp"]) || self.session.setting("sql_mode").is_some()
            }
            None => true,
        }
    }
}
