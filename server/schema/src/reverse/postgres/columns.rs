//! The way back for the columns of a PostgreSQL table.

use forewarn_sql::ast::Identity;

use crate::catalog::{Column, Relation};
use crate::diff::{Paired, Property};
use crate::postgres::{Conversion, conversion};
use crate::reverse::filler::Filler;
use crate::reverse::plan::{Phase, Plan};

impl Plan<'_> {
    pub(super) fn restore_columns(
        &mut self,
        old: &Relation,
        new: &Relation,
        columns: &Paired<'_, Column>,
    ) {
        let is_own = |it: &Column| !it.inherited && it.origin.is_some();
        let mut dropped: Vec<&Column> =
            columns.added.iter().rev().copied().filter(|it| is_own(it)).collect();
        let mut returning: Vec<&Column> =
            columns.removed.iter().copied().filter(|it| !it.inherited).collect();
        self.rename_columns(old, columns);
        let kept = &self.comparison.relations.kept;
        let follows_parent = kept.iter().any(|it| new.parents.contains(&it.1.id));
        for &(a, b) in columns.kept.iter().filter(|it| !(it.1.inherited && follows_parent)) {
            let changes = self.comparison.column_changes((old, a), (new, b));
            let changes: Vec<Property> = changes.into_iter().map(|it| it.0).collect();
            if a.origin.is_none() {
                self.note_undefined(old, a, !changes.is_empty());
            } else if a.generated.is_some() && (b.generated.is_none() || a.stored != b.stored) {
                self.regenerate(old, a, b, &mut dropped, &mut returning);
            } else {
                self.change_column(old, a, b, &changes);
            }
        }
        dropped.sort_by_key(|it| it.generated.is_none());
        for column in dropped {
            let action = format!("DROP COLUMN IF EXISTS {}", self.was.quote(&column.name));
            self.alter(Phase::DropColumns, new, action);
        }
        returning.sort_by_key(|it| it.generated.is_some());
        returning.into_iter().for_each(|it| self.add_column(old, it));
    }

    /// No column can be made a generated one, but its values can all be computed again.
    fn regenerate<'c>(
        &mut self,
        table: &Relation,
        old: &'c Column,
        new: &'c Column,
        dropped: &mut Vec<&'c Column>,
        returning: &mut Vec<&'c Column>,
    ) {
        let users = self.now.dependents(crate::catalog::Dependency::Column(table.id, new.id));
        if users.is_empty() {
            dropped.push(new);
            returning.push(old);
        } else {
            let label = table.column_label(old);
            self.irreversible(format!("PostgreSQL cannot make `{label}` a generated column again"));
        }
    }

    pub(in crate::reverse) fn rename_columns(
        &mut self,
        table: &Relation,
        columns: &Paired<'_, Column>,
    ) {
        let renamed = columns.kept.iter().filter(|(a, b)| a.name != b.name && !b.inherited);
        let names = renamed.map(|(a, b)| (b.name.to_string(), a.name.to_string())).collect();
        for (from, to) in self.untangled(names) {
            let [from, to] = [from, to].map(|it| self.was.quote(&it));
            self.alter(Phase::Rename, table, format!("RENAME COLUMN {from} TO {to}"));
        }
    }

    /// A column that is only known to exist cannot be put back as it was.
    pub(in crate::reverse) fn note_undefined(
        &mut self,
        table: &Relation,
        column: &Column,
        is_changed: bool,
    ) {
        let label = table.column_label(column);
        if is_changed {
            self.irreversible(format!(
                "no migration defines `{label}`, so what it was is not known"
            ));
        }
    }

    fn add_column(&mut self, table: &Relation, column: &Column) {
        if column.origin.is_none() || !column.ty.is_known() {
            self.reversal.lost.push(format!("the values of `{}`", table.column_label(column)));
            return self.note_undefined(table, column, true);
        }
        let (was, name) = (self.was, self.was.quote(&column.name));
        let definition = was.column_definition_in(table, &self.as_serial(table, column));
        let actions = match self.fill(table, column) {
            None => vec![format!("ADD COLUMN {name} {definition}")],
            Some(Filler::None) => {
                let nullable = was.column_definition(&Column { not_null: false, ..column.clone() });
                vec![format!("ADD COLUMN {name} {nullable}")]
            }
            Some(Filler::Constant(value)) => vec![
                format!("ADD COLUMN {name} {definition} DEFAULT {value}"),
                format!("ALTER COLUMN {name} DROP DEFAULT"),
            ],
            // An identity numbers the rows without firing a trigger.
            Some(Filler::RowNumber) => {
                let value = match was.base_type(&column.ty).name.as_str() {
                    "uuid" => format!("md5({name}::text)::uuid"),
                    "bytea" => format!("{name}::text::bytea"),
                    _ => name.clone(),
                };
                vec![
                    format!("ADD COLUMN {name} bigint GENERATED BY DEFAULT AS IDENTITY"),
                    format!("ALTER COLUMN {name} DROP IDENTITY"),
                    format!(
                        "ALTER COLUMN {name} TYPE {} USING {value}",
                        self.collated_type(column)
                    ),
                ]
            }
        };
        actions.into_iter().for_each(|it| self.alter(Phase::Columns, table, it));
    }

    fn collated_type(&self, column: &Column) -> String {
        let collation =
            column.collation.as_ref().map(|it| format!(" COLLATE {}", self.was.quote(it)));
        self.was.sql_type(&column.ty) + &collation.unwrap_or_default()
    }

    fn change_column(
        &mut self,
        table: &Relation,
        old: &Column,
        new: &Column,
        changes: &[Property],
    ) {
        let (was, name) = (self.was, self.was.quote(&old.name));
        let has = |it| changes.contains(&it);
        let (mut first, mut then) = (Vec::new(), Vec::new());
        if has(Property::Identity) && old.identity.is_none() {
            first.push("DROP IDENTITY IF EXISTS".to_owned());
        }
        if has(Property::Generation) && old.generated.is_none() {
            first.push("DROP EXPRESSION".to_owned());
        }
        let retype =
            (has(Property::Type) || has(Property::Collation)).then(|| self.retype(table, old, new));
        // USING does not apply to the default, which may not convert by itself.
        let is_in_the_way =
            retype.as_ref().is_some_and(|it| it.contains(" USING ") || has(Property::Default));
        if new.default.is_some()
            && (is_in_the_way || (has(Property::Default) && old.default.is_none()))
        {
            first.push("DROP DEFAULT".to_owned());
        }
        then.extend(retype);
        if let Some(default) =
            old.default.as_ref().filter(|_| is_in_the_way || has(Property::Default))
        {
            then.push(format!("SET DEFAULT {}", was.default_sql(default)));
        }
        if let Some(expression) = old.generated.as_ref().filter(|_| has(Property::Generation)) {
            then.push(format!("SET EXPRESSION AS ({})", was.expression_sql(expression)));
        }
        let named = old
            .not_null_name
            .as_ref()
            .filter(|it| old.not_null_unvalidated || !it.contains("_not_null"));
        if has(Property::Nullability) && new.not_null {
            then.push("DROP NOT NULL".to_owned());
        }
        if has(Property::Nullability) && old.not_null && named.is_none() {
            then.push("SET NOT NULL".to_owned());
        }
        if let Some(identity) = old.identity.filter(|_| has(Property::Identity)) {
            let when = if identity == Identity::Always { "ALWAYS" } else { "BY DEFAULT" };
            then.push(match new.identity {
                Some(_) => format!("SET GENERATED {when}"),
                None => format!(
                    "ADD GENERATED {when} AS IDENTITY{}",
                    was.inline(table.id, old.id, crate::extras::TAIL)
                ),
            });
        }
        for action in first.into_iter().chain(then) {
            self.alter(Phase::Columns, table, format!("ALTER COLUMN {name} {action}"));
        }
        if let Some(constraint) = named.filter(|_| has(Property::Nullability)) {
            let state = if old.not_null_unvalidated { " NOT VALID" } else { "" };
            let action = format!("ADD CONSTRAINT {} NOT NULL {name}{state}", was.quote(constraint));
            self.alter(Phase::Columns, table, action);
        } else if let Some((a, b)) = old.not_null_name.as_ref().zip(new.not_null_name.as_ref())
            && a != b
            && old.id == new.id
        {
            let action = format!("RENAME CONSTRAINT {} TO {}", was.quote(b), was.quote(a));
            self.alter(Phase::Columns, table, action);
        }
        if has(Property::Nullability)
            && old.not_null
            && !new.not_null
            && !self.migration.made(table)
        {
            self.caution(format!(
                "NOT NULL is refused if `{}` has since become NULL in a row",
                table.column_label(old)
            ));
        }
    }

    fn retype(&mut self, table: &Relation, old: &Column, new: &Column) -> String {
        let (name, ty) = (self.was.quote(&old.name), self.was.sql_type(&old.ty));
        // With no USING, a value that does not fit is refused instead of being cut.
        let using = match conversion(self.was, self.now, &new.ty, &old.ty) {
            Conversion::Automatic => String::new(),
            Conversion::Cast => format!(" USING {name}::{ty}"),
            Conversion::FirstElement => format!(" USING {name}[1]::{ty}"),
            Conversion::ThroughText => format!(" USING {name}::text::{ty}"),
        };
        if old.ty != new.ty && !self.migration.made(table) {
            let label = table.column_label(old);
            self.caution(format!("the values that `{label}` holds by then must fit {ty}"));
        }
        format!("TYPE {}{using}", self.collated_type(old))
    }
}
