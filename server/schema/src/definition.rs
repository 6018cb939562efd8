//! Go to definition: where the object that a name stands for was made.

use forewarn_base::Location;

use crate::catalog::{Catalog, Dependency};
use crate::replay::{Session, Step};

impl Catalog {
    /// `self` is the catalog before the step. There are several places only
    /// for a name that the statement leaves ambiguous.
    pub fn definitions(&self, step: Step<'_>, offset: usize) -> Vec<Location> {
        let in_sql = step.translation.map_or(Some(offset), |it| it.sql_offset(offset));
        let Some(offset) = in_sql else { return Vec::new() };
        let mut session = Session { cursor: Some(offset), ..Session::default() };
        self.clone().replay_in(step, &mut session, &|_| false);
        let resolved = session
            .under_cursor
            .and_then(|(_, object, catalog)| catalog.origin_of(object).map(|at| catalog.place(at)));
        resolved.map_or_else(|| self.definitions_by_context(step, offset), |at| vec![at])
    }

    /// The table that a string or symbol names outside any statement's own code, as at the head of
    /// a block of changes to it.
    pub fn table_definition(&self, step: Step<'_>, offset: usize) -> Option<Location> {
        let (before, after) = step.translation?.map.code.split_at_checked(offset)?;
        let is_word = |it: char| it.is_alphanumeric() || it == '_';
        let (lead, rest) = (before.trim_end_matches(is_word), after.trim_start_matches(is_word));
        let name = [&before[lead.len()..], &after[..after.len() - rest.len()]].concat();
        let table = self.table_named(&name).filter(|_| lead.ends_with(['"', '\'', '`', ':']))?;
        Some(self.place(&table.origin.as_ref()?.at))
    }

    fn origin_of(&self, object: Dependency) -> Option<&Location> {
        Some(match object {
            Dependency::Relation(id) => &self.get(id)?.origin.as_ref()?.at,
            Dependency::Column(table, column) => {
                let table = self.get(table)?;
                &table.column_by_id(column)?.origin.as_ref().or(table.origin.as_ref())?.at
            }
            Dependency::Index(table, index) => {
                &self.get(table)?.indexes.iter().find(|it| it.id == index)?.at
            }
            Dependency::Type(id) => self.types.get(&id)?.at(),
            Dependency::Function(id) => &self.functions.get(&id)?.origin.at,
        })
    }

    /// For constraints and triggers, and for any name in a statement that does not parse yet.
    fn definitions_by_context(&self, step: Step<'_>, offset: usize) -> Vec<Location> {
        // On a name's first letter, nothing of it has been typed.
        let next = step.script.text.get(offset..).and_then(|it| it.chars().next());
        let letter = next.filter(|it| it.is_alphanumeric() || "_\"`".contains(*it));
        let Some(found) = self.complete_sql(step, offset + letter.map_or(0, char::len_utf8)) else {
            return Vec::new();
        };
        let named =
            found.candidates.into_iter().filter(|it| self.same_name(&it.label, &found.typed));
        named.filter_map(|it| it.origin).collect()
    }
}
