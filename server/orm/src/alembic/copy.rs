//! A batch's move and copy on SQLite.
//!
//! Alembic copies the table once. Here each operation gets a copy of its own, which ends in the
//! same table and puts each finding on the call that causes it.

use forewarn_base::TextRange;
use forewarn_schema::{ColumnOutline, ConstraintOutline, Reach, TableOutline};

use super::Session;
use super::alter_column::setting;
use super::arguments::{Read, refused};
use super::batch::CopyOptions;
use super::changes::{Change, Operation, nameless};
use super::columns::Column;
use super::constraints::Constraint;
use super::tables::Table;
use crate::sql::Sql;

/// The operations name columns and indexes as they were before the batch, whatever their order.
fn turn(operation: &Operation) -> u8 {
    match operation.change {
        Change::DropIndex(_) => 0,
        Change::DropConstraint(_) => 1,
        Change::AddConstraint(_) => 3,
        Change::CreateIndex(_) => 4,
        _ => 2,
    }
}

fn needs_values(column: &Column) -> bool {
    let is_plain = column.constraints.is_empty() && column.computed.is_none() && !column.is_primary;
    is_plain && !column.is_nullable() && column.default.is_none()
}

impl Session<'_> {
    pub fn copy(
        &mut self,
        at: TextRange,
        table: &Table,
        mut operations: Vec<Operation>,
        options: CopyOptions,
    ) {
        operations.sort_by_key(turn);

        let mut options = Some(options);
        let mut renames = Vec::new();
        for operation in &operations {
            if turn(operation) == 4 {
                self.copy_unchanged(at, table, options.take());
            }
            let done = match &operation.change {
                // It fails as the copy would, and the message names the table and not its copy.
                Change::AddColumn(column) if needs_values(column) => {
                    self.copy_unchanged(at, table, options.take());
                    let sent = self.send(operation);
                    // The later copies are not to fail for the same reason.
                    self.touches_rows(operation.at);
                    sent
                }
                Change::CreateIndex(_) | Change::DropIndex(_) => self.send(operation),
                _ => self.copy_for(operation, options.take()),
            };
            if let Change::AlterColumn(column) = &operation.change {
                renames.extend(
                    operation.arguments.get("new_column_name").map(|it| (operation.at, column, it)),
                );
            }
            done.unwrap_or_else(|stop| {
                self.give_up(operation.at, stop, Reach::Tables(vec![table.key()]))
            });
        }
        self.copy_unchanged(at, table, options);
        self.before_writing_rows(at);
        for (at, old, new) in renames {
            match new.as_str() {
                Some(new) if new == old => {}
                Some(new) => self.alter(
                    at,
                    table,
                    format!("RENAME COLUMN {} TO {}", self.out.name(old), self.out.name(new)),
                ),
                None => self.out.unknown(
                    at,
                    "the new name is known only at run time",
                    Reach::Tables(vec![table.key()]),
                ),
            }
        }
    }

    /// The copy that `recreate="always"` makes even for indexes alone. `options` is None after any copy.
    fn copy_unchanged(&mut self, at: TextRange, table: &Table, options: Option<CopyOptions>) {
        let Some(options) = options else { return };
        if let Some(mut wanted) = self.out.table(&table.key()) {
            self.reflect(table, &mut wanted, &options);
            self.out.rebuild(at, &table.name, &wanted);
        }
    }

    fn copy_for(&mut self, operation: &Operation, first: Option<CopyOptions>) -> Read<()> {
        let Operation { at, table, change, arguments } = operation;
        let Some(mut wanted) = self.out.table(&table.key()) else { return Ok(()) };
        if !wanted.is_certain {
            return self.send_for_copy(operation);
        }
        first.iter().for_each(|it| self.reflect(table, &mut wanted, it));
        match change {
            Change::AddColumn(column) => self.insert_column(operation, column, &mut wanted)?,
            Change::AlterColumn(name) | Change::DropColumn(name)
                if wanted.column(name).is_none() =>
            {
                if !arguments.flag("if_exists")? {
                    self.alter(*at, table, format!("DROP COLUMN {}", self.out.name(name)));
                }
                return Ok(());
            }
            Change::AlterColumn(name) => self.change_column(operation, name, &mut wanted)?,
            Change::DropColumn(name) => self.remove_column(name, &mut wanted)?,
            Change::AddConstraint(constraint) => self.insert_named(constraint, &mut wanted)?,
            Change::DropConstraint(None) => return nameless(),
            Change::DropConstraint(Some(name)) => {
                let (start, count) =
                    (self.out.name(name), wanted.indexes.len() + wanted.constraints.len());
                let is_it = |own: &str, sql: &str| {
                    own == name || sql.starts_with(&format!("CONSTRAINT {start} "))
                };
                wanted.indexes.retain(|it| !(it.is_constraint && is_it(&it.name, &it.sql)));
                wanted.constraints.retain(|it| !is_it(&it.name, &it.sql));
                if count == wanted.indexes.len() + wanted.constraints.len()
                    && !self.passes_misnamed(*at, table, name, false)
                {
                    let help = "SQLite gives constraints no names: for one that has none, pass `naming_convention` to `batch_alter_table`";
                    return refused(format!("`{}` has no constraint `{name}`", table.key()), help);
                }
                if !self.out.table(&table.key()).is_some_and(|it| it.is_certain) {
                    return Ok(());
                }
            }
            _ => {}
        }
        self.out.rebuild(*at, &table.name, &wanted);
        column_index(change).into_iter().for_each(|it| self.out.send(*at, it));
        Ok(())
    }

    fn insert_column(
        &self,
        operation: &Operation,
        column: &Column,
        wanted: &mut TableOutline,
    ) -> Read<()> {
        let position = |keyword: &str| -> Read<Option<usize>> {
            let name = operation.arguments.text(keyword)?;
            Ok(wanted.columns.iter().position(|it| Some(it.name.as_str()) == name))
        };
        let same = wanted.columns.iter().position(|it| it.name == column.name);
        let at = position("insert_before")?.or(position("insert_after")?.map(|it| it + 1));
        let new = ColumnOutline {
            name: column.name.clone(),
            ty: String::new(),
            not_null: !column.is_nullable(),
            default: None,
            auto_increment: false,
            is_generated: column.computed.is_some(),
            definition: self.definition(column, false).text,
        };
        match same {
            // Alembic keeps the columns by name, so the new one takes the old one's place.
            Some(same) => wanted.columns[same] = new,
            None => wanted.columns.insert(at.unwrap_or(wanted.columns.len()), new),
        }
        if column.is_primary && !wanted.indexes.iter().any(|it| it.is_primary) {
            let key = self.key_constraint(
                column.at,
                &operation.table,
                "pk",
                None,
                std::slice::from_ref(&column.name),
            )?;
            self.insert_constraint(&key, wanted);
        }
        column.constraints.iter().try_for_each(|it| self.insert_named(it, wanted))
    }

    fn change_column(
        &self,
        operation: &Operation,
        name: &str,
        wanted: &mut TableOutline,
    ) -> Read<()> {
        let Operation { at, table, arguments, .. } = operation;
        let ty = self.type_argument(arguments, "type_")?;
        let Some(column) = wanted.columns.iter_mut().find(|it| it.name == name && !it.is_generated)
        else {
            return Ok(());
        };
        let default = match setting(arguments, "server_default") {
            Some(value) => {
                Some(value).filter(|it| !it.is_null()).map(|it| self.default_in_definition(it).text)
            }
            None => column.default.clone(),
        };
        column.definition = ty.as_ref().map_or(&column.ty, |it| &it.sql).clone();
        column.definition.extend(
            arguments.choice("nullable")?.map_or(column.not_null, |it| !it).then_some(" NOT NULL"),
        );
        column.definition.extend(default.map(|it| format!(" DEFAULT {it}")));
        let Some(ty) = ty else { return Ok(()) };
        self.remove_check_of_type(operation, name, wanted)?;
        self.check_of_type(*at, table, name, &ty)?
            .iter()
            .for_each(|it| self.insert_constraint(it, wanted));
        Ok(())
    }

    fn remove_check_of_type(
        &self,
        operation: &Operation,
        column: &str,
        wanted: &mut TableOutline,
    ) -> Read<()> {
        let old = self.type_argument(&operation.arguments, "existing_type")?.unwrap_or_default();
        let name = self
            .check_of_type(operation.at, &operation.table, column, &old)?
            .and_then(|it| it.name);
        wanted.constraints.retain(|it| Some(&it.name) != name.as_ref());
        Ok(())
    }

    /// Its keys go with it. A check that needs it stays, and makes the copy fail.
    fn remove_column(&self, name: &str, wanted: &mut TableOutline) -> Read<()> {
        let name = name.to_owned();
        if let Some(index) =
            wanted.indexes.iter().find(|it| !it.is_constraint && it.uses.contains(&name))
        {
            return refused(
                format!(
                    "Alembic makes index `{}` again after the copy, and it needs `{name}`",
                    index.name
                ),
                "drop the index in the same batch",
            );
        }
        wanted.columns.retain(|it| it.name != name);
        for key in wanted.indexes.iter_mut().filter(|it| it.is_primary && it.columns.len() > 1) {
            key.columns.retain(|it| *it != name);
            let start = key.sql.split("PRIMARY KEY").next().unwrap_or_default();
            key.sql = format!("{start}PRIMARY KEY ({})", self.out.names(&key.columns));
        }
        wanted.indexes.retain(|it| !(it.is_constraint && it.columns.contains(&name)));
        // The check of a `Boolean` or an `Enum` goes if `existing_type` names it.
        let is_of_type = |it: &ConstraintOutline| it.columns.len() == 1 && it.sql.contains(" IN (");
        wanted.constraints.retain(|it| {
            !(it.columns.contains(&name) && (it.references.is_some() || is_of_type(it)))
        });
        Ok(())
    }

    fn insert_named(&self, constraint: &Constraint, wanted: &mut TableOutline) -> Read<()> {
        if constraint.name.is_none()
            && !constraint.is_of_type
            && self.environment.convention.is_some()
        {
            return refused(
                "a constraint needs a name in a batch that copies the table",
                "name it, or give the metadata a `naming_convention`",
            );
        }
        self.insert_constraint(constraint, wanted);
        Ok(())
    }

    /// It replaces one of the same name, and a primary key replaces the old one.
    pub fn insert_constraint(&self, constraint: &Constraint, wanted: &mut TableOutline) {
        let name = constraint.name.clone().unwrap_or_default();
        let is_replaced = |own: &str| !name.is_empty() && own == name;
        wanted.indexes.retain(|it| {
            !(it.is_constraint
                && (is_replaced(&it.name) || (it.is_primary && constraint.kind == "pk")))
        });
        wanted.constraints.retain(|it| !is_replaced(&it.name));
        let (columns, sql) = (constraint.columns.clone(), self.element(constraint).text);
        let references = constraint.referent.as_ref().map(|it| it.table.key());
        wanted.constraints.push(ConstraintOutline { name, columns, references, sql });
    }
}

fn column_index(change: &Change) -> Option<Sql> {
    let Change::AddColumn(column) = change else { return None };
    Some(column.index.as_ref()?.sql.clone())
}
