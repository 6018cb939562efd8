//! `create_table`.

use forewarn_base::{Dialect, TextRange};
use forewarn_code::Node;

use super::Session;
use super::arguments::{Arguments, Read, construct, unread};
use super::columns::Column;
use super::constraints::Constraint;
use super::indexes::Index;
use crate::sql::Sql;

/// The name of a table, or of another object in a schema.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Table {
    pub schema: Option<String>,
    pub name: String,
}

impl Table {
    pub fn of(arguments: &Arguments, name: &str, schema: &str) -> Read<Self> {
        let schema = arguments.text(schema)?.map(str::to_owned);
        Ok(Self { schema, name: arguments.name(name)?.to_owned() })
    }

    /// As the catalog is asked for it.
    pub fn key(&self) -> String {
        self.schema.as_ref().map_or(self.name.clone(), |it| format!("{it}.{}", self.name))
    }
}

#[derive(Default)]
pub(super) struct Elements {
    pub columns: Vec<Column>,
    /// In the order that they are sent, by which engines number those without a name.
    pub constraints: Vec<Constraint>,
    pub indexes: Vec<Index>,
}

impl Elements {
    /// The name of the one column that counts up.
    fn counter(&self) -> Option<&str> {
        let is_foreign = |name: &String| {
            self.constraints.iter().any(|it| it.kind == "fk" && it.columns.contains(name))
        };
        let keys: Vec<&Column> = self.columns.iter().filter(|it| it.is_primary).collect();
        let counts = |it: &&&Column| {
            (keys.len() == 1 || it.counts == Some(true)) && it.may_count(is_foreign(&it.name))
        };
        keys.iter().find(counts).map(|it| it.name.as_str())
    }

    /// A column without a type takes that of the column that it refers to in its own table.
    fn infer_types(&mut self, table: &Table) {
        for key in &self.constraints {
            let Some(referent) = key.referent.as_ref().filter(|it| it.table == *table) else {
                continue;
            };
            for (from, to) in key.columns.iter().zip(&referent.columns) {
                let ty = self.columns.iter().find(|it| it.name == *to).and_then(|it| it.ty.clone());
                let untyped =
                    self.columns.iter_mut().filter(|it| it.name == *from && it.ty.is_none());
                untyped.for_each(|it| it.ty.clone_from(&ty));
            }
        }
    }
}

impl Session<'_> {
    /// Quoted.
    pub fn path(&self, table: &Table) -> String {
        let parts = table.schema.iter().chain([&table.name]).map(|it| self.out.name(it));
        parts.collect::<Vec<_>>().join(".")
    }

    pub fn elements(&self, at: TextRange, table: &Table, nodes: &[Node]) -> Read<Elements> {
        let mut all = Elements::default();
        let mut key_name = None;
        for node in nodes {
            match construct(node) {
                Some(("Column", _)) => all.columns.push(self.column(table, node)?),
                Some(("Index", call)) => {
                    let arguments = Arguments::of(call, &["name"])?;
                    let parts = (arguments.get("name"), &arguments.rest[..]);
                    all.indexes.push(self.index(node.range, table, parts, &arguments)?);
                }
                Some(("PrimaryKeyConstraint", call)) if call.arguments.is_empty() => {
                    key_name = call.keyword("name")
                }
                Some((class, _)) if class.ends_with("Constraint") => {
                    all.constraints.extend(self.constraint(table, node)?)
                }
                _ => return Err(unread("a part of the table")),
            }
        }
        let flagged: Vec<String> =
            all.columns.iter().filter(|it| it.is_primary).map(|it| it.name.clone()).collect();
        match all.constraints.iter().find(|it| it.kind == "pk") {
            Some(key) => {
                all.columns.iter_mut().for_each(|it| it.is_primary = key.columns.contains(&it.name))
            }
            None if flagged.is_empty() => {}
            None => all.constraints.push(self.key_constraint(at, table, "pk", key_name, &flagged)?),
        }
        for column in &mut all.columns {
            all.constraints.append(&mut column.constraints);
            all.indexes.extend(column.index.take());
        }
        all.constraints.sort_by_key(|it| (it.kind != "pk", it.is_of_type));
        all.infer_types(table);
        Ok(all)
    }

    pub fn create_table(
        &mut self,
        at: TextRange,
        table: &Table,
        nodes: &[Node],
        arguments: &Arguments,
    ) -> Read<()> {
        let all = self.elements(at, table, nodes)?;
        let own = arguments.for_engine(self.out.dialect());
        let comment = arguments.get("comment").and_then(Node::as_str);
        let (counter, mut parts) = (all.counter(), Vec::new());
        let never_reuses = counter.is_some() && own.flag("autoincrement")?;
        for column in &all.columns {
            let counts = counter == Some(&column.name);
            let sql =
                Sql::from(self.out.name(&column.name) + " ").then(self.definition(column, counts));
            let key = if counts && never_reuses { " PRIMARY KEY AUTOINCREMENT" } else { "" };
            parts.push(sql.then(key).caused_by(column.at));
        }
        let is_sent = |it: &&Constraint| !(it.is_left_out || (never_reuses && it.kind == "pk"));
        parts.extend(
            all.constraints.iter().filter(is_sent).map(|it| self.element(it).caused_by(it.at)),
        );
        let prefixes: String =
            arguments.names("prefixes")?.into_iter().map(|it| it + " ").collect();
        let guard = arguments.words("if_not_exists", "IF NOT EXISTS ")?;
        let start = format!("CREATE {prefixes}TABLE {guard}{} (\n  ", self.path(table));
        let sql = Sql::from(start).then(Sql::joined(parts, ",\n  ")).then("\n)");
        let sql = sql.then(self.table_options(own, comment)?);
        for column in &all.columns {
            let wanted = column.ty.iter().filter_map(|it| it.enumeration.as_ref());
            wanted.for_each(|it| self.create_enum_with_table(column.at, it));
        }
        self.out.send(at, sql);
        all.indexes.into_iter().for_each(|it| self.out.send(it.at, it.sql));
        if self.is_postgres() {
            let mut comments =
                Vec::from_iter(comment.map(|_| self.comment_on_table(table, comment)));
            let commented = all.columns.iter().filter(|it| it.comment.is_some());
            comments.extend(
                commented.map(|it| self.comment_on_column(table, &it.name, it.comment.as_deref())),
            );
            comments.into_iter().for_each(|it| self.out.send_incidental(at, it));
        }
        Ok(())
    }

    fn table_options(&self, own: Arguments, comment: Option<&str>) -> Read<String> {
        let mut sql = String::new();
        match self.out.dialect() {
            Dialect::Postgres => {
                let own = own.limited_to(&[
                    "inherits",
                    "partition_by",
                    "with",
                    "tablespace",
                    "ignore_search_path",
                ])?;
                let parents =
                    own.get("inherits").map(|it| it.as_strs().ok_or_else(|| unread("its parent")));
                sql.extend(
                    parents.transpose()?.map(|it| format!(" INHERITS ({})", self.out.names(it))),
                );
                sql.extend(own.text("partition_by")?.map(|it| format!(" PARTITION BY {it}")));
                sql += &self.storage(&own)?;
            }
            Dialect::Sqlite => {
                let own = own.limited_to(&["autoincrement", "with_rowid", "strict"])?;
                let no_rowid =
                    (own.choice("with_rowid")? == Some(false)).then_some(" WITHOUT ROWID");
                let options = no_rowid.into_iter().chain(own.flag("strict")?.then_some(" STRICT"));
                sql = options.collect::<Vec<_>>().join(",");
            }
            Dialect::MySql | Dialect::MariaDb => {
                let mut keys: Vec<&str> = own.keys().collect();
                keys.sort_by_key(|it| {
                    (it.contains("partition"), it.ends_with("partitions"), it.contains("collate"))
                });
                sql.extend(comment.map(|it| format!(" COMMENT={}", self.out.string(it))));
                for key in keys {
                    let words = key.to_uppercase();
                    let is_phrase = ["DEFAULT_", "CHARACTER_", "PARTITION", "SUBPARTITION"]
                        .iter()
                        .any(|it| words.starts_with(it));
                    let value = match key {
                        "comment" => self.out.string(own.name(key)?),
                        _ => self.condition(own.required(key)?).text,
                    };
                    sql += &if is_phrase {
                        format!(" {} {value}", words.replace('_', " "))
                    } else {
                        format!(" {words}={value}")
                    };
                }
            }
        }
        Ok(sql)
    }

    pub fn comment_on_table(&self, table: &Table, comment: Option<&str>) -> String {
        let (table, text) = (self.path(table), comment.map(|it| self.out.string(it)));
        match self.is_mysql() {
            true => format!("ALTER TABLE {table} COMMENT {}", text.as_deref().unwrap_or("''")),
            false => format!("COMMENT ON TABLE {table} IS {}", text.as_deref().unwrap_or("NULL")),
        }
    }
}
