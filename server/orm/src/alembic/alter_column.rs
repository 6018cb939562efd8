//! `alter_column`: a statement for each change, but on MySQL one that restates the column.

use forewarn_code::Node;

use super::Session;
use super::advice::USE_A_BATCH;
use super::arguments::{Arguments, Read, Stop, construct, refused};
use super::changes::Operation;
use super::columns::{check_default, identity};
use super::types::Type;
use crate::sql::Sql;

/// A keyword for which `None` removes, and `False` leaves alone.
pub(super) fn setting<'a>(arguments: &'a Arguments, name: &str) -> Option<&'a Node> {
    arguments.given(name).filter(|it| it.as_bool() != Some(false))
}

impl Session<'_> {
    pub fn type_argument(&self, arguments: &Arguments, name: &str) -> Read<Option<Type>> {
        arguments.get(name).map(|it| self.column_type(it)).transpose()
    }

    pub fn alter_column(&mut self, operation: &Operation, column: &str) -> Read<()> {
        let Operation { at, table, arguments, .. } = operation;
        let ty = self.type_argument(arguments, "type_")?;
        setting(arguments, "server_default").map(check_default).transpose()?;
        if self.is_mysql() {
            self.restate(operation, column, ty.clone())?;
        } else {
            self.alter_piecemeal(operation, column, ty.as_ref())?;
        }
        let check = ty.map(|it| self.check_of_type(*at, table, column, &it)).transpose()?.flatten();
        check.map_or(Ok(()), |it| self.add_constraint(*at, table, &it))
    }

    fn alter_piecemeal(
        &mut self,
        operation: &Operation,
        column: &str,
        ty: Option<&Type>,
    ) -> Read<()> {
        let Operation { at, table, arguments, .. } = operation;
        let mut actions: Vec<Sql> = Vec::new();
        let using = arguments.get("postgresql_using").filter(|_| self.is_postgres());
        match (ty, using) {
            (Some(ty), _) => {
                let using = using.map(|it| Sql::from(" USING ").then(self.condition(it)));
                actions.push(Sql::from(format!("TYPE {}", ty.sql)).then(using.unwrap_or_default()));
            }
            (None, Some(_)) => {
                return refused(
                    "Alembic takes `postgresql_using` only with a new type",
                    "pass `type_` too",
                );
            }
            (None, None) => {}
        }
        let nullable = arguments.choice("nullable")?;
        actions.extend(nullable.map(|it| if it { "DROP NOT NULL" } else { "SET NOT NULL" }.into()));
        actions.extend(
            setting(arguments, "server_default")
                .map(|it| self.new_default(arguments, it))
                .transpose()?,
        );
        let comment = setting(arguments, "comment");
        // The newest SQLite changes NOT NULL in place, and its model knows since when.
        if self.is_sqlite()
            && (actions.len() > usize::from(nullable.is_some()) || comment.is_some())
        {
            return refused("SQLite cannot change a column in place", USE_A_BATCH);
        }
        let (name, new_name) = (self.out.name(column), arguments.text("new_column_name")?);
        // A default or a foreign key can be the mismatch too, and has help of its own.
        let old = ty.filter(|_| using.is_none()).and_then(|_| self.out.table(&table.key()));
        let lacks_cast = old.is_some_and(|old| {
            let is_key = old
                .indexes
                .iter()
                .map(|it| &it.columns)
                .chain(old.constraints.iter().map(|it| &it.columns))
                .flatten()
                .any(|it| it == column);
            !is_key && old.column(column).is_some_and(|it| it.default.is_none())
        });
        for action in actions {
            self.alter(*at, table, Sql::from(format!("ALTER COLUMN {name} ")).then(action));
            self.advise_on_column(lacks_cast);
        }
        if let Some(comment) = comment {
            self.out.send(*at, self.comment_on_column(table, column, comment.as_str()));
        }
        if let Some(new_name) = new_name {
            self.alter(*at, table, format!("RENAME COLUMN {name} TO {}", self.out.name(new_name)));
        }
        Ok(())
    }

    fn new_default(&self, arguments: &Arguments, new: &Node) -> Read<Sql> {
        let old = arguments.get("existing_server_default").and_then(construct);
        Ok(match (old, construct(new)) {
            (Some(("Identity", _)), _) if new.is_null() => "DROP IDENTITY".into(),
            (Some(("Identity" | "Computed", _)), _) | (_, Some(("Computed", _))) => {
                return Err(Stop::Unknown(
                    "a change to how a column is generated is not modelled".into(),
                ));
            }
            (_, Some(("Identity", call))) => format!("ADD {}", identity(call)?).into(),
            _ if new.is_null() => "DROP DEFAULT".into(),
            _ => Sql::from("SET DEFAULT ").then(self.expression(new)),
        })
    }

    /// What the `existing_` keywords leave out is lost, as with any MODIFY.
    fn restate(&mut self, operation: &Operation, column: &str, ty: Option<Type>) -> Read<()> {
        let Operation { at, table, arguments, .. } = operation;
        let (name, new_name) = (self.out.name(column), arguments.text("new_column_name")?);
        let (default, comment) =
            (setting(arguments, "server_default"), setting(arguments, "comment"));
        let is_retyped = ty.is_some();
        let ty =
            ty.map_or_else(|| self.type_argument(arguments, "existing_type"), |it| Ok(Some(it)))?;
        let is_restated = is_retyped
            || new_name.is_some()
            || comment.is_some()
            || ["nullable", "autoincrement"].iter().any(|it| arguments.get(it).is_some())
            || (ty.as_ref().is_some_and(Type::is_moment) && !default.is_some_and(Node::is_null));
        if !is_restated {
            if let Some(default) = default {
                let action = self.new_default(arguments, default)?;
                self.alter(*at, table, Sql::from(format!("ALTER COLUMN {name} ")).then(action));
            }
            return Ok(());
        }
        let Some(ty) = ty else {
            let help =
                "pass `existing_type`, with `existing_nullable` and `existing_server_default`";
            return refused(
                "on MySQL, Alembic restates the column, and must be told its type",
                help,
            );
        };
        let either = |name: &str| {
            Ok(arguments.choice(name)?.or(arguments.choice(&format!("existing_{name}"))?))
        };
        let start = new_name
            .map_or(format!("MODIFY {name}"), |it| format!("CHANGE {name} {}", self.out.name(it)));
        // Alembic writes NULL where it is told nothing, which is an omission and no choice.
        let null = either("nullable")?.map_or("", |it| if it { " NULL" } else { " NOT NULL" });
        let counts = if either("autoincrement")? == Some(true) { " AUTO_INCREMENT" } else { "" };
        let mut sql = Sql::from(format!("{start} {}{null}{counts}", ty.sql));
        let default = default.or(setting(arguments, "existing_server_default"));
        if let Some(default) = default.filter(|it| !it.is_null()) {
            sql = sql.then(" DEFAULT ").then(self.expression(default));
        }
        let comment = comment.or(arguments.get("existing_comment")).and_then(Node::as_str);
        sql.push(comment.map(|it| format!(" COMMENT {}", self.out.string(it))).unwrap_or_default());
        self.alter(*at, table, sql);
        let help = "Alembic restates the whole column: pass `existing_nullable`, `existing_server_default`, \
            `existing_comment` and `existing_autoincrement` as the column has them";
        self.out.advise("omitted-clause", help);
        Ok(())
    }
}
