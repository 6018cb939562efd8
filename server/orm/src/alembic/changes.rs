//! The operations on one table, which `op` and a batch share, and the ALTERs that they send.

use forewarn_base::{Dialect, TextRange};
use forewarn_code::Call;
use forewarn_schema::Reach;

use super::Session;
use super::advice::{CREATE_THE_TYPE, GIVE_A_DEFAULT, INDEX_APART, USE_A_BATCH};
use super::arguments::{Arguments, Read, refused, unread};
use super::columns::Column;
use super::constraints::Constraint;
use super::indexes::Index;
use super::naming::Subject;
use super::tables::Table;
use crate::sql::Sql;

pub(super) enum Change {
    AddColumn(Box<Column>),
    AlterColumn(String),
    DropColumn(String),
    AddConstraint(Box<Constraint>),
    DropConstraint(Option<String>),
    CreateIndex(Index),
    DropIndex(String),
    Comment(Option<String>),
}

pub(super) struct Operation {
    pub at: TextRange,
    pub table: Table,
    pub change: Change,
    pub arguments: Arguments,
}

/// The positional parameters of an operation on a table.
pub(super) fn parameters(name: &str) -> Option<&'static [&'static str]> {
    Some(match name {
        "add_column" => &["table_name", "column", "schema"],
        "alter_column" | "drop_column" => &["table_name", "column_name"],
        "create_primary_key" | "create_unique_constraint" => {
            &["constraint_name", "table_name", "columns", "schema"]
        }
        "create_foreign_key" => &[
            "constraint_name",
            "source_table",
            "referent_table",
            "local_cols",
            "remote_cols",
            "onupdate",
            "ondelete",
        ],
        "create_check_constraint" => &["constraint_name", "table_name", "condition", "schema"],
        "create_exclude_constraint" => &["constraint_name", "table_name"],
        "drop_constraint" => &["constraint_name", "table_name", "type_", "schema"],
        "create_index" => &["index_name", "table_name", "columns", "schema", "unique"],
        "drop_index" => &["index_name", "table_name", "schema"],
        "create_table_comment" => &["table_name", "comment"],
        "drop_table_comment" => &["table_name"],
        _ => return None,
    })
}

fn kind_to_drop(arguments: &Arguments) -> Read<&'static str> {
    Ok(match arguments.text("type_")? {
        Some("foreignkey") => "fk",
        Some("primary") => "pk",
        Some("unique") => "uq",
        Some("check") => "ck",
        _ => "",
    })
}

impl Session<'_> {
    /// In a batch, the table is the batch's and no argument.
    pub fn operation(&self, at: TextRange, call: &Call, batch: Option<&Table>) -> Read<Operation> {
        let method = call.name().unwrap_or_default();
        let is_given = |it: &&str| batch.is_none() || !["table_name", "source_table"].contains(it);
        let positional: Vec<&str> =
            parameters(method).unwrap_or_default().iter().copied().filter(is_given).collect();
        let arguments = Arguments::of(call, &positional)?;
        let table = match (batch, method) {
            (Some(table), _) => table.clone(),
            (None, "create_foreign_key") => Table::of(&arguments, "source_table", "source_schema")?,
            (None, "drop_index") if arguments.get("table_name").is_none() => {
                Table { name: String::new(), ..Table::of(&arguments, "index_name", "schema")? }
            }
            (None, _) => Table::of(&arguments, "table_name", "schema")?,
        };
        let change = self.change(at, method, &table, &arguments)?;
        Ok(Operation { at, table, change, arguments })
    }

    fn change(
        &self,
        at: TextRange,
        method: &str,
        table: &Table,
        arguments: &Arguments,
    ) -> Read<Change> {
        let name = arguments.get("constraint_name").or(arguments.get("index_name"));
        let add = |constraint: Constraint| Change::AddConstraint(constraint.into());
        Ok(match method {
            "add_column" => {
                Change::AddColumn(self.column(table, arguments.required("column")?)?.into())
            }
            "alter_column" => Change::AlterColumn(arguments.name("column_name")?.to_owned()),
            "drop_column" => Change::DropColumn(arguments.name("column_name")?.to_owned()),
            "create_primary_key" | "create_unique_constraint" => {
                let kind = if method == "create_primary_key" { "pk" } else { "uq" };
                let key =
                    self.key_constraint(at, table, kind, name, &arguments.names("columns")?)?;
                add(self.with_key_options(key, arguments)?)
            }
            "create_foreign_key" => {
                let parent = Table::of(arguments, "referent_table", "referent_schema")?;
                let (own, referred) =
                    (arguments.names("local_cols")?, arguments.names("remote_cols")?);
                add(self.foreign_key(at, (table, own), (parent, referred), name, arguments)?)
            }
            "create_check_constraint" => {
                add(self.check(at, table, name, arguments.required("condition")?, arguments)?)
            }
            "create_exclude_constraint" => add(self.exclusion(at, table, name, arguments)?),
            "drop_constraint" if name.is_none() => Change::DropConstraint(None),
            "drop_constraint" => Change::DropConstraint(
                self.final_name(name, Subject::new(kind_to_drop(arguments)?, table, &[]))?,
            ),
            "create_index" => {
                let keys =
                    arguments.required("columns")?.as_list().ok_or_else(|| unread("`columns`"))?;
                Change::CreateIndex(self.index(at, table, (name, keys), arguments)?)
            }
            "drop_index" => {
                let name = self.final_name(
                    Some(arguments.required("index_name")?),
                    Subject::new("ix", table, &[]),
                )?;
                Change::DropIndex(name.unwrap_or_default())
            }
            "create_table_comment" => {
                Change::Comment(arguments.text("comment")?.map(str::to_owned))
            }
            _ => Change::Comment(None),
        })
    }

    pub fn alter(&mut self, at: TextRange, table: &Table, action: impl Into<Sql>) {
        self.out.send(at, Sql::from(format!("ALTER TABLE {} ", self.path(table))).then(action));
        self.advise_on_transactions();
    }

    /// Makes the change in place.
    pub fn send(&mut self, operation: &Operation) -> Read<()> {
        let Operation { at, table, change, arguments } = operation;
        let guard = arguments.words("if_exists", "IF EXISTS ")?;
        match change {
            Change::AddColumn(column) => self.add_column(operation, column)?,
            Change::AlterColumn(column) => self.alter_column(operation, column)?,
            Change::DropColumn(column) => {
                self.alter(*at, table, format!("DROP COLUMN {guard}{}", self.out.name(column)))
            }
            Change::AddConstraint(constraint) => self.add_constraint(*at, table, constraint)?,
            Change::DropConstraint(name) => self.drop_constraint(operation, name.as_deref())?,
            Change::CreateIndex(index) => {
                self.check_keys(table, index)?;
                self.out.send(*at, index.sql.clone());
                self.advise_on_index();
            }
            Change::DropIndex(name) => self.drop_index(operation, name)?,
            Change::Comment(text) => {
                self.out.send(*at, self.comment_on_table(table, text.as_deref()))
            }
        }
        Ok(())
    }

    /// SQLite would take the quoted name of a missing column for a string, but SQLAlchemy sends it bare.
    fn check_keys(&mut self, table: &Table, index: &Index) -> Read<()> {
        let outline = self.is_sqlite().then(|| self.out.table(&table.key())).flatten();
        let Some(outline) = outline.filter(|it| it.is_certain) else { return Ok(()) };
        let is_missing =
            |name: &&String| outline.columns.iter().all(|it| !it.name.eq_ignore_ascii_case(name));
        index.columns.iter().find(is_missing).map_or(Ok(()), |name| {
            refused(
                format!("`{}` has no column `{name}`", table.key()),
                "check the name, or add the column first",
            )
        })
    }

    fn add_column(&mut self, operation: &Operation, column: &Column) -> Read<()> {
        let Operation { at, table, arguments, .. } = operation;
        let mut constraints: Vec<&Constraint> = column.constraints.iter().collect();
        let keys: Vec<_> = constraints.iter().filter_map(|it| it.referent.as_ref()).collect();
        let guard = arguments.words("if_not_exists", "IF NOT EXISTS ")?;
        let definition =
            self.definition(column, column.is_primary && column.may_count(!keys.is_empty()));
        let mut sql = Sql::from(format!("ADD COLUMN {guard}{} ", self.out.name(&column.name)))
            .then(definition);
        if column.is_primary {
            sql.push(arguments.words("inline_primary_key", " PRIMARY KEY")?);
        }
        if let (true, [only]) = (arguments.flag("inline_references")?, &keys[..]) {
            sql.push(format!(" {}", only.sql));
            constraints.retain(|it| it.referent.is_none());
        }
        let lacks_type = column.ty.as_ref().is_some_and(|it| self.lacks_enum(it));
        self.alter(*at, table, sql);
        if lacks_type {
            self.out.advise("unknown-object", CREATE_THE_TYPE);
        }
        if column.default.is_none() && !column.is_nullable() {
            self.out.advise("rows-refused", GIVE_A_DEFAULT);
        }
        constraints.into_iter().try_for_each(|it| self.add_constraint(*at, table, it))?;
        if let Some(index) = &column.index {
            self.out.send(*at, index.sql.clone());
            self.out.advise("blocking-index", INDEX_APART);
        }
        if self.is_postgres() && column.comment.is_some() {
            let sql = self.comment_on_column(table, &column.name, column.comment.as_deref());
            self.out.send_incidental(*at, sql);
        }
        Ok(())
    }

    pub fn add_constraint(
        &mut self,
        at: TextRange,
        table: &Table,
        constraint: &Constraint,
    ) -> Read<()> {
        if !self.is_sqlite() {
            self.alter(at, table, Sql::from("ADD ").then(self.element(constraint)));
            self.advise_on_constraint(constraint);
        } else if !constraint.is_of_type {
            return refused("Alembic cannot add a constraint to a table on SQLite", USE_A_BATCH);
        }
        Ok(())
    }

    fn drop_constraint(&mut self, operation: &Operation, name: Option<&str>) -> Read<()> {
        let Operation { at, table, arguments, .. } = operation;
        if self.is_sqlite() {
            return refused("Alembic cannot drop a constraint on SQLite", USE_A_BATCH);
        }
        let kind = kind_to_drop(arguments)?;
        if self.is_mysql() && kind == "pk" {
            self.alter(*at, table, "DROP PRIMARY KEY");
            return Ok(());
        }
        let Some(name) = name else { return nameless() };
        let words = match kind {
            _ if !self.is_mysql() => {
                format!("CONSTRAINT{}", arguments.words("if_exists", " IF EXISTS")?)
            }
            "fk" => "FOREIGN KEY".to_owned(),
            "uq" => "INDEX".to_owned(),
            "ck" if self.out.dialect() == Dialect::MariaDb => "CONSTRAINT".to_owned(),
            "ck" => "CHECK".to_owned(),
            _ => {
                let help = "pass `type_`: \"foreignkey\", \"unique\", \"check\" or \"primary\"";
                return refused("on MySQL, Alembic must be told the kind of the constraint", help);
            }
        };
        if !self.passes_misnamed(*at, table, name, false) {
            self.alter(*at, table, format!("DROP {words} {}", self.out.name(name)));
        }
        Ok(())
    }

    fn drop_index(&mut self, operation: &Operation, name: &str) -> Read<()> {
        let Operation { at, table, arguments, .. } = operation;
        let own = arguments.for_engine(self.out.dialect());
        let options = [
            own.words("concurrently", "CONCURRENTLY ")?,
            arguments.words("if_exists", "IF EXISTS ")?,
        ];
        let index = match self.is_mysql() {
            true if table.name.is_empty() => {
                return refused(
                    "on MySQL, Alembic must be told the table of the index",
                    "pass `table_name`",
                );
            }
            true => format!("{} ON {}", self.out.name(name), self.path(table)),
            false => self.path(&Table { name: name.to_owned(), ..table.clone() }),
        };
        if arguments.flag("if_exists")? || !self.passes_misnamed(*at, table, name, true) {
            self.out.send(*at, format!("DROP INDEX {}{index}", options.concat()));
        }
        Ok(())
    }

    /// Passes the dropping of something whose name may come from a convention that was not found.
    pub fn passes_misnamed(
        &mut self,
        at: TextRange,
        table: &Table,
        name: &str,
        is_index: bool,
    ) -> bool {
        // Nothing fails on a table that is uncertain already.
        let is_judged =
            table.name.is_empty() || self.out.table(&table.key()).is_some_and(|it| it.is_certain);
        let is_doubted = is_judged && self.may_be_misnamed(name, is_index, Some(table));
        if is_doubted {
            let reason =
                format!("`{name}` may come from a naming convention that could not be read");
            self.out.unknown(at, reason, Reach::Tables(vec![table.key()]));
        }
        is_doubted
    }
}

pub(super) fn nameless<T>() -> Read<T> {
    refused(
        "Alembic cannot drop a constraint without its name",
        "write its name in place of `None`",
    )
}
