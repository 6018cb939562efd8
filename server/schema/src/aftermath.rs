//! Questions about the schema once the whole migration has run, where a later statement may have
//! made good what an earlier one took away.

use crate::catalog::{Catalog, Dependent, Id, Piece, Relation, Tag};
use crate::effects::{Casualty, CodeName, EffectKind};
use crate::replay::Replayed;

impl Catalog {
    /// Whether code that uses this name still finds something.
    pub(crate) fn answers_to(&self, name: &CodeName) -> bool {
        match name {
            CodeName::Relation { noun: "view" | "materialized view", .. }
            | CodeName::Function { .. }
                if self.has_repeatables =>
            {
                true
            }
            CodeName::Relation { schema, name, .. } => self.relation_in(schema, name).is_some(),
            CodeName::Column { schema, table, table_id, name } => {
                // If the table has gone as well, that is the thing to report.
                let table = self.relation_in(schema, table).or(self.get(*table_id));
                table.is_none_or(|it| it.column(name).is_some())
            }
            CodeName::Function { schema, name } => self
                .functions_tagged(Tag::Object(name))
                .any(|it| it.name == *name && it.schema == *schema),
            CodeName::Schema(name) => self.schemas.contains_key(name),
            CodeName::Label { ty, label, .. } => {
                self.types.get(ty).and_then(|it| it.labels()).is_none_or(|it| it.contains(label))
            }
        }
    }
}

impl Casualty {
    /// Whether it is a part of a table that stays, and has not been made again. Whole objects are
    /// reported by their names.
    pub(crate) fn is_lost(&self, after: &Catalog) -> bool {
        let Some(Dependent::Of(table, piece)) = &self.object else { return false };
        after.get(*table).is_some_and(|table| match piece {
            Piece::Constraint(name) => !table.has_constraint(name),
            Piece::Trigger(name) => table.triggers.iter().all(|it| it.name != *name),
            Piece::Policy(name) => table.policies.iter().all(|it| it.name != *name),
            Piece::Default(column) => {
                table.column_by_id(*column).is_some_and(|it| !it.fills_itself())
            }
            Piece::Whole | Piece::Column(_) | Piece::Index(_) => false,
        })
    }
}

impl Replayed {
    /// Whether a column has taken the name of another, which running code already sets.
    pub(crate) fn had_column(&self, table: &Relation, name: &str, id: Id) -> bool {
        let is_new = table
            .column_by_id(id)
            .and_then(|it| it.origin.as_ref())
            .is_some_and(|it| it.migration == self.after.migration);
        is_new && self.statements.iter().flat_map(|it| &it.effects).any(|effect| match &effect.kind {
            EffectKind::Removes { name: CodeName::Column { table_id, name: old, .. }, .. } => *table_id == table.id && old == name,
            EffectKind::Loses(loss) => loss.table.id == table.id && matches!(&loss.kind, crate::effects::LossKind::Column(old) if old == name),
            _ => false,
        })
    }
}
