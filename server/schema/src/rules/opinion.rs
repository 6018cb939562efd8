//! What the rules that read remarks share.

use forewarn_base::TextRange;

use super::Judge;
use crate::catalog::{Column, Relation};
use crate::remarks::{Remark, RemarkKind, TableChange};
use crate::replay::Replayed;

impl<'a> Judge<'a> {
    pub fn remarks(&self) -> impl Iterator<Item = &'a Remark> + use<'a> {
        self.statement.remarks.iter()
    }

    /// The statement's changes to tables, each with its table as the migration leaves it.
    pub fn table_changes(
        &self,
    ) -> impl Iterator<Item = (TextRange, &'a Relation, &'a TableChange)> + use<'a> {
        let (after, mut last) = (&self.step.after, None::<&Relation>);
        self.remarks().filter_map(move |remark| {
            let RemarkKind::Table(id, change) = &remark.kind else { return None };
            last = last.filter(|it| it.id == *id).or_else(|| after.get(*id).map(|it| &**it));
            Some((remark.range, last?, change))
        })
    }

    /// The columns that the statement gives the type which they still have in the end.
    pub fn typed_columns(
        &self,
    ) -> impl Iterator<Item = (TextRange, &'a Relation, &'a Column)> + use<'a> {
        let statement = self.statement.range;
        self.table_changes().filter_map(move |(range, table, change)| {
            let (TableChange::NewColumn(id) | TableChange::Retyped(id)) = change else {
                return None;
            };
            let column = table.column_by_id(*id)?;
            statement.contains(column.typed_at()?.range).then_some((range, table, column))
        })
    }

    /// Those of PostgreSQL that have one of these types, or an array of it.
    pub fn postgres_columns_of(
        &self,
        types: &[&str],
    ) -> Vec<(TextRange, &'a Relation, &'a Column)> {
        let is_postgres = self.step.after.is_postgres();
        self.typed_columns().filter(|it| is_postgres && it.2.ty.holds(types)).collect()
    }
}

impl Replayed {
    /// Whether a failure leaves nothing of the migration behind.
    pub(super) fn is_atomic(&self) -> bool {
        let mut transactions = self.statements.iter().filter_map(|it| it.changes_in);
        match (transactions.next(), transactions.next_back()) {
            // MySQL commits around every change to the schema.
            (Some(first), Some(last)) => first == last && !self.after.is_mysql_family(),
            _ => true,
        }
    }
}
