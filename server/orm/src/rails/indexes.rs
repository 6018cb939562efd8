//! Adding, finding, renaming and removing indexes.

use forewarn_base::TextRange;
use forewarn_code::Node;
use forewarn_schema::{IndexOutline, TableOutline};

use super::names;
use super::operation::{Known, Operation, refused};
use super::sender::Sender;

/// The columns of an index, or its one expression. Empty if the call names none.
fn keys(it: &Operation) -> Known<Vec<String>> {
    it.argument(1).or(it.option("column")).map_or(Ok(Vec::new()), |keys| it.words(keys))
}

fn is_expression(keys: &[String]) -> bool {
    matches!(keys, [only] if names::is_expression(only))
}

/// Whether all its keys are columns.
fn is_plain(index: &IndexOutline) -> bool {
    let keys = index.sql.split(" WHERE ").next().and_then(|it| it.split(" INCLUDE ").next());
    // MySQL's prefix lengths are in brackets too.
    let is_length = |it: &str| it.starts_with(|it: char| it.is_ascii_digit());
    !index.is_primary && keys.is_some_and(|it| it.split('(').skip(2).all(is_length))
}

impl Sender<'_> {
    fn index_name(&self, it: &Operation) -> Known<String> {
        let generated = names::index(it.word(0)?, &keys(it)?, self.version);
        Ok(it.string("name")?.map_or(generated, str::to_owned))
    }

    fn new_index_name(&self, it: &Operation) -> Known<String> {
        let (name, limit) = (self.index_name(it)?, if self.is_postgres() { 63 } else { 64 });
        if name.chars().count() > limit && self.out.target().is_some() {
            let message =
                format!("Rails refuses the index name `{name}`, which is over {limit} characters");
            return Err(refused(message, "give it a shorter `name:`"));
        }
        Ok(self.out.name(&name))
    }

    fn key_list(&self, it: &Operation) -> Known<String> {
        let keys = keys(it)?;
        if keys.is_empty() {
            return Err(it.unknown("column"));
        }
        if is_expression(&keys) {
            return Ok(keys.concat());
        }
        // Each of these is one value for all columns, or a hash by column.
        let setting = |option: &str, key: &str| {
            let value = it
                .option(option)
                .and_then(|it| if it.as_map().is_some() { it.get(key) } else { Some(it) });
            let spell = |value: &Node| {
                value.as_str().map(str::to_owned).or(value.as_integer().map(|it| it.to_string()))
            };
            value
                .filter(|it| !it.is_null())
                .map(|value| spell(value).ok_or_else(|| it.unknown(option)))
                .transpose()
        };
        let key = |key: &String| {
            let mut sql = self.out.name(key);
            sql.extend(
                setting("length", key)?.filter(|_| self.is_mysql()).map(|it| format!("({it})")),
            );
            sql.extend(
                setting("opclass", key)?.filter(|_| self.is_postgres()).map(|it| format!(" {it}")),
            );
            sql.extend(setting("order", key)?.map(|it| format!(" {}", it.to_uppercase())));
            Ok(sql)
        };
        Ok(keys.iter().map(key).collect::<Known<Vec<_>>>()?.join(", "))
    }

    /// The start, up to the name, and what follows the name.
    fn mysql_index_parts(&self, it: &Operation) -> Known<(String, String)> {
        let kind = it.string("type")?.or(it.flag("unique")?.then_some("unique"));
        let kind = kind.map(|it| it.to_uppercase() + " ").unwrap_or_default();
        let mut rest = format!("({})", self.key_list(it)?);
        rest.extend(it.string("using")?.map(|it| format!(" USING {it}")));
        rest.extend(self.comment(it).map(|it| format!(" COMMENT {it}")));
        Ok((format!("{kind}INDEX {}", self.new_index_name(it)?), rest))
    }

    /// As an element of a table.
    pub(super) fn mysql_index(&self, it: &Operation) -> Known<String> {
        self.mysql_index_parts(it).map(|(start, rest)| format!("{start} {rest}"))
    }

    /// As SQL, for an `algorithm:` that this engine has.
    fn algorithm(&self, it: &Operation) -> Known<Option<String>> {
        match it.string("algorithm")? {
            None => Ok(None),
            Some("concurrently") if self.is_postgres() => Ok(Some("CONCURRENTLY ".to_owned())),
            Some(name @ ("default" | "copy" | "inplace" | "instant")) if self.is_mysql() => {
                Ok(Some(format!("ALGORITHM = {}", name.to_uppercase())))
            }
            Some(_) if self.out.target().is_none() => Ok(None),
            Some(name) => Err(refused(
                format!("Rails has no `algorithm: :{name}` on {}", self.out.dialect()),
                "remove the option",
            )),
        }
    }

    pub(super) fn add_index(&mut self, it: &Operation) -> Known {
        let (table, algorithm) = (self.path(it.word(0)?), self.algorithm(it)?);
        if self.is_mysql() {
            let (start, rest) = self.mysql_index_parts(it)?;
            let after = |separator: &str| {
                algorithm.as_ref().map(|it| format!("{separator}{it}")).unwrap_or_default()
            };
            match self.is_bulk() {
                true => self.alter_together(
                    it.at,
                    it.word(0)?,
                    format!("ADD {start} {rest}{}", after(", ")),
                ),
                false => {
                    self.send(it.at, format!("CREATE {start} ON {table} {rest}{}", after(" ")))
                }
            }
            return Ok(());
        }
        let unique = if it.flag("unique")? { "UNIQUE " } else { "" };
        let guard = if it.flag("if_not_exists")? { "IF NOT EXISTS " } else { "" };
        let (name, algorithm) = (self.new_index_name(it)?, algorithm.unwrap_or_default());
        let mut sql = format!("CREATE {unique}INDEX {algorithm}{guard}{name} ON {table}");
        sql.extend(
            it.string("using")?.filter(|_| self.is_postgres()).map(|it| format!(" USING {it}")),
        );
        sql += &format!(" ({})", self.key_list(it)?);
        if self.is_postgres() {
            sql.extend(
                it.strings("include")?.map(|it| format!(" INCLUDE ({})", self.out.names(it))),
            );
            sql.extend(it.flag("nulls_not_distinct")?.then_some(" NULLS NOT DISTINCT"));
        }
        sql.extend(it.string("where")?.map(|it| format!(" WHERE {it}")));
        self.send(it.at, sql);
        Ok(())
    }

    /// The indexes that fit the columns and the name that a call gives.
    pub(super) fn matching_indexes<'t>(
        &self,
        it: &Operation,
        table: &'t TableOutline,
    ) -> Known<Vec<&'t IndexOutline>> {
        let keys = keys(it)?;
        let is_named =
            it.option("name").is_some() || is_expression(&keys) || it.name == "add_index";
        let name = is_named.then(|| self.index_name(it)).transpose()?;
        let fits = |index: &&IndexOutline| {
            name.as_ref().is_none_or(|it| *it == index.name)
                && (keys.is_empty()
                    || is_expression(&keys)
                    || (index.columns == keys && is_plain(index)))
        };
        Ok(table.indexes.iter().filter(|it| !it.is_primary).filter(fits).collect())
    }

    pub(super) fn remove_index(&mut self, it: &Operation) -> Known {
        let table = it.word(0)?;
        let mut name = self.index_name(it)?;
        let outline = self.out.table(table).filter(|_| self.version >= super::Version(5, 0));
        if let Some(outline) = outline.filter(|_| it.option("name").is_none()) {
            match &self.matching_indexes(it, &outline)?[..] {
                [only] => name.clone_from(&only.name),
                [_, _, ..] if outline.is_certain => {
                    let message =
                        format!("several indexes of `{table}` have these columns, so Rails raises");
                    return Err(refused(message, "pick one with `name:`"));
                }
                _ => {}
            }
        }
        let quoted = self.out.name(&name);
        if self.is_mysql() && self.is_bulk() {
            self.alter_together(it.at, table, format!("DROP INDEX {quoted}"));
        } else if self.is_mysql() {
            self.send(it.at, format!("DROP INDEX {quoted} ON {}", self.path(table)));
        } else {
            let algorithm = if self.is_postgres() {
                self.algorithm(it)?.unwrap_or_default()
            } else {
                String::new()
            };
            self.send(it.at, format!("DROP INDEX {algorithm}{}", self.beside(table, &name)));
        }
        Ok(())
    }

    /// An index's name, in the schema of its table.
    fn beside(&self, table: &str, index: &str) -> String {
        let schema = table.split_once('.').map(|it| self.out.name(it.0) + ".");
        schema.unwrap_or_default() + &self.out.name(index)
    }

    pub(super) fn rename_index(
        &mut self,
        at: TextRange,
        table: &str,
        old: &str,
        new: &str,
    ) -> Known {
        let (old_name, new_name) = (self.out.name(old), self.out.name(new));
        if self.is_mysql() {
            self.alter(at, table, format!("RENAME INDEX {old_name} TO {new_name}"));
        } else if self.is_postgres() {
            self.send(at, format!("ALTER INDEX {} RENAME TO {new_name}", self.beside(table, old)));
        } else if let Some(index) =
            self.out.table(table).and_then(|it| it.indexes.into_iter().find(|it| it.name == old))
        {
            // It is built again, from its columns alone.
            let (unique, keys) =
                (if index.is_unique { "UNIQUE " } else { "" }, self.out.names(&index.columns));
            let sql = match is_plain(&index) {
                true => format!("CREATE {unique}INDEX {new_name} ON {} ({keys})", self.path(table)),
                false => index.sql.replacen(old, new, 1),
            };
            self.send(at, sql);
            self.out.send_incidental(at, format!("DROP INDEX {old_name}"));
        }
        Ok(())
    }

    /// After a table or a column is renamed, indexes with generated names get new ones.
    pub(super) fn follow_with_indexes(
        &mut self,
        at: TextRange,
        before: &TableOutline,
        (old, new): (&str, &str),
        column: impl Fn(&str) -> String,
    ) -> Known {
        // Renaming a column names indexes as the running Rails does, whatever the migration's version.
        let version = if old == new { self.release } else { self.version };
        for index in before.indexes.iter().filter(|it| is_plain(it)) {
            let columns: Vec<String> = index.columns.iter().map(|it| column(it)).collect();
            let name = names::index(new, &columns, version);
            if index.name == names::index(old, &index.columns, version) && index.name != name {
                self.rename_index(at, new, &index.name, &name)?;
            }
        }
        Ok(())
    }
}
