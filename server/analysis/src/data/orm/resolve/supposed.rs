//! The tables that models stand for, in a project that has no schema to match them with.

use std::path::Path;
use std::sync::Arc;

use forewarn_base::Location;
use forewarn_code::Index;

use super::{Models, Placed, at};
use crate::data::orm::{Facts, Orm};
use crate::data::{Table, Tables};

/// Each under the name that its ORM gives it by default, with its model's place.
pub(in crate::data) fn supposed_tables(
    index: &Index,
    files: &[(&Arc<Path>, &Facts)],
) -> Vec<(Table, Location)> {
    let none = Tables::default();
    let models = Models::new(index, files, &none);
    let has_makers = files.iter().any(|it| !it.1.makers.is_empty());
    let table = |placed @ Placed { model, path, .. }| {
        // The readers take much for a model, and count on a schema to tell.
        let is_evident = match model.orm {
            Orm::Prisma | Orm::Jpa | Orm::Django => true,
            Orm::Drizzle => !has_makers,
            Orm::SqlAlchemy => model.tables.len() == 1,
            Orm::Gorm => model.is_mapped || model.fields.iter().any(|it| it.name == "ID"),
            Orm::ActiveRecord | Orm::Diesel => false,
        };
        let mut columns = Vec::new();
        for column in models.fields(placed).filter_map(|it| it.1.column.as_ref()) {
            columns.extend((!columns.contains(column)).then(|| column.clone()));
        }
        let is_declared = model.fields.iter().any(|it| it.column.is_some() && it.name != "id");
        let name = model.tables.first().filter(|_| is_evident && is_declared)?.clone();
        Some((Table { name, columns }, at(path, model.range)))
    };
    let mut all: Vec<(Table, Location)> = models.all().filter_map(table).collect();
    all.sort_by(|a, b| a.0.name.cmp(&b.0.name));
    all.dedup_by(|a, b| a.0.name == b.0.name);
    all
}
