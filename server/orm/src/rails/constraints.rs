//! Foreign keys, checks, and PostgreSQL's unique and exclusion constraints.

use forewarn_base::Dialect;
use forewarn_schema::{ConstraintOutline, TableOutline};

use super::names;
use super::operation::{Known, Operation, refused};
use super::sender::Sender;
use crate::sql::Sql;

/// `foreign_key` of `add_foreign_key`, `validate_foreign_key` or `foreign_key_exists?`.
fn subject(operation: &Operation) -> &str {
    let kinds = ["foreign_key", "check_constraint", "unique_constraint", "exclusion_constraint"];
    kinds.into_iter().find(|it| operation.name.contains(it)).unwrap_or("constraint")
}

/// A check's expression, which some methods take as an option.
fn expression(it: &Operation) -> Known<&str> {
    it.string("expression")?.map_or_else(|| it.word(1), Ok)
}

fn parent(it: &Operation) -> Known<Option<&str>> {
    if it.argument(1).is_some() { it.word(1).map(Some) } else { it.string("to_table") }
}

impl Sender<'_> {
    fn key_columns(&self, it: &Operation) -> Known<Vec<String>> {
        if let Some(columns) = it.strings("column")? {
            return Ok(columns);
        }
        let parent = parent(it)?.ok_or_else(|| it.unknown("other table"))?;
        let owner = self.settings.singular(parent.rsplit('.').next().unwrap_or(parent));
        let keys =
            it.strings("primary_key")?.filter(|it| it.len() > 1).unwrap_or(vec!["id".to_owned()]);
        Ok(keys.iter().map(|key| format!("{owner}_{key}")).collect())
    }

    /// The name that it gives, or the one that Rails would make up.
    fn constraint_name(&self, it: &Operation) -> Known<String> {
        if let Some(name) = it.string("name")? {
            // Rails writes a check's name without quotes.
            let is_folded = it.name == "add_check_constraint" && self.is_postgres();
            return Ok(if is_folded { name.to_lowercase() } else { name.to_owned() });
        }
        let table = it.word(0)?;
        Ok(match subject(it) {
            "foreign_key" => names::foreign_key(table, &self.key_columns(it)?),
            "check_constraint" => names::check(table, expression(it)?),
            "exclusion_constraint" => names::exclusion(table, expression(it)?),
            "unique_constraint" => {
                let keys = it
                    .argument(1)
                    .or(it.option("using_index"))
                    .ok_or_else(|| it.unknown("column"))?;
                names::unique(table, &it.words(keys)?)
            }
            _ => it.word(1)?.to_owned(),
        })
    }

    /// As an element of a table.
    pub(super) fn constraint(&self, it: &Operation) -> Known<Sql> {
        let mut rule = match it.name.as_str() {
            "add_foreign_key" => self.foreign_key(it)?,
            "add_check_constraint" => format!("CHECK ({})", expression(it)?),
            "add_unique_constraint" => {
                let nulls = if it.flag("nulls_not_distinct")? { " NULLS NOT DISTINCT" } else { "" };
                match (it.string("using_index")?, it.argument(1)) {
                    (Some(index), _) => format!("UNIQUE USING INDEX {}", self.out.name(index)),
                    (None, Some(keys)) => {
                        format!("UNIQUE{nulls} ({})", self.out.names(it.words(keys)?))
                    }
                    (None, None) => return Err(it.unknown("column")),
                }
            }
            "add_exclusion_constraint" => {
                let method =
                    it.string("using")?.map(|it| format!(" USING {it}")).unwrap_or_default();
                let condition =
                    it.string("where")?.map(|it| format!(" WHERE ({it})")).unwrap_or_default();
                format!("EXCLUDE{method} ({}){condition}", expression(it)?)
            }
            _ => return Err(it.unmodelled()),
        };
        if let Some(when) =
            it.option("deferrable").filter(|_| !self.is_mysql() && self.release.0 >= 7)
        {
            rule += &format!(
                " DEFERRABLE INITIALLY {}",
                when.as_str().unwrap_or("immediate").to_uppercase()
            );
        }
        Ok(format!("CONSTRAINT {} {rule}", self.out.name(&self.constraint_name(it)?)).into())
    }

    fn foreign_key(&self, it: &Operation) -> Known<String> {
        let (columns, parent) = (self.out.names(self.key_columns(it)?), self.path(it.word(1)?));
        let keys = self.out.names(it.strings("primary_key")?.unwrap_or(vec!["id".to_owned()]));
        let mut sql = format!("FOREIGN KEY ({columns}) REFERENCES {parent} ({keys})");
        for (option, event) in [("on_delete", "DELETE"), ("on_update", "UPDATE")] {
            let action = match it.string(option)? {
                None => continue,
                Some("nullify") => "SET NULL",
                Some("cascade") => "CASCADE",
                Some("restrict") => "RESTRICT",
                Some(other) => {
                    let message = format!("Rails has no `{option}: :{other}`");
                    return Err(refused(message, "use `:nullify`, `:cascade` or `:restrict`"));
                }
            };
            sql += &format!(" ON {event} {action}");
        }
        Ok(sql)
    }

    pub(super) fn add_constraint(&mut self, it: &Operation) -> Known {
        let constraint = self.constraint(it)?;
        if self.is_sqlite() {
            let (name, sql) = (self.constraint_name(it)?, constraint.text);
            return self.copy(it, |_, table| {
                table.constraints.push(ConstraintOutline {
                    name,
                    columns: Vec::new(),
                    references: None,
                    sql,
                });
                Ok(())
            });
        }
        let is_put_off = self.is_postgres() && it.has("validate") && !it.flag("validate")?;
        let clause =
            Sql::from("ADD ").then(constraint).then(if is_put_off { " NOT VALID" } else { "" });
        self.alter(it.at, it.word(0)?, clause);
        Ok(())
    }

    /// The name of the constraint that a call describes, if the table has one.
    pub(super) fn matching_constraint(
        &self,
        it: &Operation,
        table: &TableOutline,
    ) -> Known<Option<String>> {
        if subject(it) == "foreign_key" {
            let (parent, name) = (parent(it)?, it.string("name")?);
            let columns = if it.name.starts_with("add") {
                Some(self.key_columns(it)?)
            } else {
                it.strings("column")?
            };
            let fits = |key: &&ConstraintOutline| {
                key.references.as_ref().is_some_and(|it| parent.is_none_or(|parent| parent == it))
                    && columns.as_ref().is_none_or(|it| *it == key.columns)
                    && name.is_none_or(|it| it == key.name)
            };
            // PostgreSQL lists them by name, and Rails takes the first.
            return Ok(table.constraints.iter().filter(fits).map(|it| it.name.clone()).min());
        }
        let keys = it
            .argument(1)
            .filter(|_| subject(it) == "unique_constraint")
            .map(|keys| it.words(keys))
            .transpose()?;
        let name = self.constraint_name(it)?;
        let indexes = table.indexes.iter().filter(|it| it.is_constraint);
        let by_keys =
            indexes.clone().find(|it| !it.is_primary && Some(&it.columns) == keys.as_ref());
        let mut all = table.constraints.iter().map(|it| &it.name).chain(indexes.map(|it| &it.name));
        Ok(all.find(|it| **it == name).or(by_keys.map(|it| &it.name)).cloned())
    }

    /// The name of the constraint that a call means, or our best guess on a table that is uncertain.
    fn meant_constraint(&mut self, it: &Operation) -> Known<String> {
        self.flush();
        let table = it.word(0)?;
        let Some(outline) = self.out.table(table) else { return self.constraint_name(it) };
        match self.matching_constraint(it, &outline)? {
            Some(name) => Ok(name),
            None if outline.is_certain => Err(refused(
                format!("`{table}` has no such {}, so Rails raises", subject(it).replace('_', " ")),
                "check the arguments against the call that added it",
            )),
            None => self.constraint_name(it),
        }
    }

    pub(super) fn remove_constraint(&mut self, it: &Operation) -> Known {
        let name = self.meant_constraint(it)?;
        let noun = match (self.out.dialect(), subject(it)) {
            (Dialect::Sqlite, _) => {
                return self.copy(it, |_, table| {
                    table.constraints.retain(|it| it.name != name);
                    Ok(())
                });
            }
            (dialect, "foreign_key") if dialect.is_mysql_family() => "FOREIGN KEY",
            (Dialect::MySql, _) => "CHECK",
            _ => "CONSTRAINT",
        };
        self.alter(it.at, it.word(0)?, format!("DROP {noun} {}", self.out.name(&name)));
        Ok(())
    }

    pub(super) fn validate_constraint(&mut self, it: &Operation) -> Known {
        if !self.is_postgres() {
            return Err(it.unmodelled());
        }
        let name = self.meant_constraint(it)?;
        self.alter(it.at, it.word(0)?, format!("VALIDATE CONSTRAINT {}", self.out.name(&name)));
        Ok(())
    }
}
