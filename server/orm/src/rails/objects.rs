//! Extensions, enums, schemas and virtual tables.

use super::Version;
use super::operation::{Known, Operation};
use super::sender::Sender;

impl Sender<'_> {
    pub(super) fn object(&mut self, it: &Operation) -> Known {
        let sql = match it.name.as_str() {
            "commit_db_transaction" => Some("COMMIT".to_owned()),
            "begin_db_transaction" => Some("BEGIN".to_owned()),
            // The other engines' adapters accept these, and do nothing.
            "enable_extension" | "disable_extension" | "create_enum" | "drop_enum"
            | "rename_enum" | "add_enum_value" | "rename_enum_value"
                if !self.is_postgres() =>
            {
                None
            }
            "create_virtual_table" | "drop_virtual_table" if !self.is_sqlite() => None,
            "create_enum" if self.out.schema().has_type(it.word(0)?) => None,
            _ => Some(self.object_sql(it)?),
        };
        sql.into_iter().for_each(|sql| self.send(it.at, sql));
        Ok(())
    }

    fn object_sql(&self, it: &Operation) -> Known<String> {
        let name = || it.word(0).map(|it| self.path(it));
        let list = |at: usize| it.words(it.argument(at).ok_or_else(|| it.unknown("argument"))?);
        let label = |key: &str| Ok(it.string(key)?.map(|it| self.out.string(it)));
        let if_exists = if it.flag("if_exists")? { "IF EXISTS " } else { "" };
        let if_not_exists = if it.flag("if_not_exists")? { "IF NOT EXISTS " } else { "" };
        Ok(match it.name.as_str() {
            "enable_extension" => match it.word(0)?.split_once('.') {
                Some((schema, name)) => format!(
                    "CREATE EXTENSION IF NOT EXISTS {} SCHEMA {schema}",
                    self.out.name(name)
                ),
                None => format!("CREATE EXTENSION IF NOT EXISTS {}", name()?),
            },
            "disable_extension" => {
                let cascade =
                    if it.flag("force")? || (self.version < Version(7, 1) && !it.has("force")) {
                        " CASCADE"
                    } else {
                        ""
                    };
                let name = it.word(0)?.rsplit('.').next().unwrap_or_default();
                format!("DROP EXTENSION IF EXISTS {}{cascade}", self.out.name(name))
            }
            "create_enum" => {
                let labels: Vec<String> = list(1)?.iter().map(|it| self.out.string(it)).collect();
                format!("CREATE TYPE {} AS ENUM ({})", name()?, labels.join(", "))
            }
            "drop_enum" => format!("DROP TYPE {if_exists}{}", name()?),
            "rename_enum" => {
                let new = it
                    .string("to")?
                    .filter(|_| it.arguments.len() < 2)
                    .map_or_else(|| it.word(1), Ok)?;
                format!("ALTER TYPE {} RENAME TO {}", name()?, self.out.name(new))
            }
            "add_enum_value" => {
                let mut sql = format!(
                    "ALTER TYPE {} ADD VALUE {if_not_exists}{}",
                    name()?,
                    self.out.string(it.word(1)?)
                );
                sql.extend(label("before")?.map(|it| format!(" BEFORE {it}")));
                sql.extend(label("after")?.map(|it| format!(" AFTER {it}")));
                sql
            }
            "rename_enum_value" => {
                let (from, to) =
                    label("from")?.zip(label("to")?).ok_or_else(|| it.unknown("value"))?;
                format!("ALTER TYPE {} RENAME VALUE {from} TO {to}", name()?)
            }
            "create_schema" => format!("CREATE SCHEMA {if_not_exists}{}", name()?),
            "drop_schema" => format!("DROP SCHEMA {if_exists}{} CASCADE", name()?),
            "create_virtual_table" => {
                format!(
                    "CREATE VIRTUAL TABLE IF NOT EXISTS {} USING {} ({})",
                    name()?,
                    it.word(1)?,
                    list(2)?.join(", ")
                )
            }
            "drop_virtual_table" => format!("DROP TABLE {}", name()?),
            "truncate" if self.is_sqlite() => format!("DELETE FROM {}", name()?),
            "truncate" => format!("TRUNCATE TABLE {}", name()?),
            _ => return Err(it.unmodelled()),
        })
    }
}
