//! Which column the name of a field means.

use forewarn_base::capitalised;
use forewarn_code::{Found, Symbol};
use smol_str::SmolStr;

use super::{Models, Placed};
use crate::data::Table;
use crate::data::orm::reading::naming::snake;
use crate::data::orm::{Field, Orm};

pub(super) struct Column<'a> {
    pub table: &'a Table,
    pub name: &'a SmolStr,
    /// A declaration spells the name out.
    pub is_mapped: bool,
    pub is_certain: bool,
}

impl<'a> Models<'a> {
    /// A field's column, and whether a declaration spells that name out.
    pub(super) fn column_of(
        &self,
        owner: Placed<'a>,
        field: &Field,
        table: &'a Table,
    ) -> Option<(&'a SmolStr, bool)> {
        let name = field.column.as_ref()?;
        match (owner.model.orm, self.lineage(owner).get(1)) {
            // A struct names the columns as `table!` does, or as it did before it was made anew.
            (Orm::Diesel, Some(base)) => {
                let all = &base.model.fields;
                let Some(inner) = all.iter().find(|it| it.name == *name) else {
                    let is_taken = all.iter().any(|it| it.column.as_ref() == Some(name));
                    return Some((table.column(name).filter(|_| !is_taken)?, field.is_mapped));
                };
                Some((table.column(inner.column.as_ref()?)?, field.is_mapped || inner.is_mapped))
            }
            // The option `casing` is set far from the tables.
            (Orm::Drizzle, _) if !field.is_mapped => {
                Some((table.column(name).or_else(|| table.column(&snake(name)))?, false))
            }
            _ => Some((table.column(name)?, field.is_mapped)),
        }
    }

    /// In the model's table, or under joined inheritance in that of an ancestor.
    pub(super) fn column(&self, placed: Placed<'a>, name: &str) -> Option<Column<'a>> {
        let is_hidden = self.field(placed, name).is_some_and(|it| it.1.column.is_none());
        let count = if is_hidden || placed.model.has_every_column { 1 } else { usize::MAX };
        let mut holders = self.lineage(placed).iter().take(count);
        let own = self.table(placed)?;
        self.column_in(*holders.next()?, own, name).or_else(|| {
            holders.find_map(|it| {
                let table = self.table(*it).filter(|it| it.name != own.name)?;
                self.column_in(*it, table, name)
            })
        })
    }

    /// `table` is the model's own.
    pub(super) fn column_in(
        &self,
        placed: Placed<'a>,
        table: &'a Table,
        name: &str,
    ) -> Option<Column<'a>> {
        let certain = |(name, is_mapped)| Column { table, name, is_mapped, is_certain: true };
        if let Some((owner, _)) = self.field(placed, name) {
            // JPA's reader gives a field once for each way that its column may be spelt.
            let mut all = owner.model.fields.iter().filter(|it| it.name == name);
            return all.find_map(|it| self.column_of(owner, it, table)).map(certain);
        }
        if placed.model.has_every_column
            && let Some(column) = table.columns.iter().find(|it| *it == name)
        {
            return Some(certain((column, false)));
        }
        let column = self.former_column(placed, name)?;
        let has_member = self.has_member(placed, name);
        // In Go and Java it is one that is not stored. In Python it may be a field of a kind unknown.
        if has_member && matches!(placed.model.orm, Orm::Gorm | Orm::Jpa) {
            return None;
        }
        let is_certain = !has_member && !self.computed.contains(name);
        Some(Column { is_certain, ..certain((column, false)) })
    }

    /// The column of a field that the model no longer declares, as after a rename in the model.
    pub fn former_column(&self, placed: Placed<'a>, name: &str) -> Option<&'a SmolStr> {
        let (all, orm) = (self.undeclared(placed), placed.model.orm);
        if all.is_empty() || orm == Orm::ActiveRecord {
            return None;
        }
        let snake = snake(name);
        let key = matches!(orm, Orm::Django | Orm::Jpa).then(|| format!("{snake}_id"));
        let mut spellings = [name, &snake].into_iter().chain(key.as_deref());
        spellings.find_map(|name| all.iter().find(|it| **it == name).copied())
    }

    /// A property or a getter may keep the old name working.
    fn has_member(&self, placed: Placed<'a>, name: &str) -> bool {
        let accessors = ["get", "is", "set"].map(|verb| format!("{verb}{}", capitalised(name)));
        let names = || accessors.iter().map(String::as_str).chain([name]);
        let is_class = !matches!(placed.model.orm, Orm::Prisma | Orm::Drizzle | Orm::Diesel);
        let mut classes = self.lineage(placed).iter().filter_map(|it| self.class_of(*it));
        is_class
            && classes.any(|class| {
                names().any(|it| self.index.member(&class, it).symbols().next().is_some())
            })
    }

    fn class_of(&self, placed: Placed<'a>) -> Option<Found<'a>> {
        let (file, name) = (self.index.file(placed.path)?, placed.model.name.rsplit('.').next()?);
        let index = file.facts.definitions.iter().position(|it| it.name == name)?;
        Some(Found::of(Symbol { file, index }))
    }
}
