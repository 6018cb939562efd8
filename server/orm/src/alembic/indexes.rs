//! CREATE INDEX, with each engine's options.

use forewarn_base::TextRange;
use forewarn_code::{Kind, Node};

use super::Session;
use super::arguments::{Arguments, Read, name_in, names_in, unread};
use super::expressions::written;
use super::naming::Subject;
use super::tables::Table;
use crate::sql::Sql;

const OPTIONS: [&str; 11] = [
    "concurrently",
    "include",
    "length",
    "nulls_not_distinct",
    "ops",
    "prefix",
    "tablespace",
    "using",
    "where",
    "with",
    "with_parser",
];

#[derive(Clone)]
pub(super) struct Index {
    pub at: TextRange,
    /// Its keys that are plain columns.
    pub columns: Vec<String>,
    pub sql: Sql,
}

impl Session<'_> {
    /// For `index=True`.
    pub fn index_of_column(
        &self,
        at: TextRange,
        table: &Table,
        column: &str,
        is_unique: bool,
    ) -> Read<Index> {
        let name = self.final_name(None, Subject::new("ix", table, &[column.to_owned()]))?;
        let name = name.ok_or_else(|| unread("the name of its index"))?;
        let (kind, key) = (if is_unique { "UNIQUE " } else { "" }, self.out.name(column));
        let sql =
            format!("CREATE {kind}INDEX {} ON {} ({key})", self.out.name(&name), self.path(table));
        Ok(Index { at, columns: vec![column.to_owned()], sql: sql.into() })
    }

    pub fn index(
        &self,
        at: TextRange,
        table: &Table,
        (name, keys): (Option<&Node>, &[Node]),
        arguments: &Arguments,
    ) -> Read<Index> {
        let own = arguments.for_engine(self.out.dialect()).limited_to(&OPTIONS)?;
        let columns: Vec<String> = keys.chunks(1).filter_map(names_in).flatten().collect();
        let name = self.final_name(name, Subject::new("ix", table, &columns))?;
        let name = name.ok_or_else(|| unread("its name"))?;
        let mut sql = format!("CREATE {}", arguments.words("unique", "UNIQUE ")?);
        sql.extend(own.text("prefix")?.map(|it| format!("{it} ")));
        sql.extend(["INDEX ", own.words("concurrently", "CONCURRENTLY ")?]);
        sql += arguments.words("if_not_exists", "IF NOT EXISTS ")?;
        sql += &format!("{} ON {}", self.out.name(&name), self.path(table));
        // A reflected index that has no method of its own says `False`.
        let method =
            own.get("using").filter(|it| it.as_bool().is_none()).map(|_| own.name("using"));
        let method = method.transpose()?.map(|it| format!(" USING {it}")).unwrap_or_default();
        let (before, after) = if self.is_postgres() { (&*method, "") } else { ("", &*method) };
        let keys = keys.iter().map(|it| self.index_key(it, &own)).collect::<Read<Vec<_>>>()?;
        let mut sql =
            Sql::from(sql).then(before).then(" (").then(Sql::joined(keys, ", ")).then(")");
        sql.push(
            own.text("with_parser")?.map(|it| format!(" WITH PARSER {it}")).unwrap_or_default(),
        );
        sql.push(after.to_owned() + &self.included(&own)?);
        sql.push(own.words("nulls_not_distinct", " NULLS NOT DISTINCT")?);
        sql.push(self.storage(&own)?);
        if let Some(condition) = own.get("where") {
            sql = sql.then(" WHERE ").then(self.condition(condition));
        }
        Ok(Index { at, columns, sql })
    }

    fn index_key(&self, key: &Node, own: &Arguments) -> Read<Sql> {
        if matches!(key.kind, Kind::Spread(_)) {
            return Err(unread("the list of its columns"));
        }
        let mut sql = self.key(key);
        let is_function = key.as_call().and_then(|it| it.receiver()?.last_name()) == Some("func");
        if matches!(key.kind, Kind::Binary(..)) || (is_function && self.is_mysql()) {
            sql = Sql::from("(").then(sql).then(")");
        }
        let column = name_in(key).or_else(|| Some(written(key)?.as_str())).unwrap_or_default();
        let length = own
            .get("length")
            .and_then(|it| it.as_integer().or(it.get(column).and_then(Node::as_integer)));
        let class = own.get("ops").and_then(|it| it.get(column)?.as_str());
        sql.push(length.map(|it| format!("({it})")).unwrap_or_default());
        Ok(sql.then(class.map(|it| format!(" {it}")).unwrap_or_default()))
    }

    pub fn included(&self, own: &Arguments) -> Read<String> {
        let columns = self.out.names(own.names("include")?);
        Ok(if columns.is_empty() { columns } else { format!(" INCLUDE ({columns})") })
    }

    /// PostgreSQL's `with` and `tablespace`, of an index or a table.
    pub fn storage(&self, own: &Arguments) -> Read<String> {
        let mut settings = Vec::new();
        let map = own.get("with").map(|it| it.as_map().ok_or_else(|| unread("`postgresql_with`")));
        for entry in map.transpose()?.unwrap_or_default() {
            let key = entry.key.as_str().ok_or_else(|| unread("`postgresql_with`"))?;
            settings.push(format!("{key} = {}", self.condition(&entry.value).text));
        }
        let mut sql = String::new();
        sql.extend((!settings.is_empty()).then(|| format!(" WITH ({})", settings.join(", "))));
        sql.extend(own.text("tablespace")?.map(|it| format!(" TABLESPACE {}", self.out.name(it))));
        Ok(sql)
    }
}
