//! A table with its columns, constraints and indexes as SQL.

use forewarn_base::Dialect;
use forewarn_sql::ast::{Action, Identity, IndexKind, Persistence};

use super::names::commas;
use crate::catalog::{Catalog, Column, Constraint, ConstraintKind, ForeignKey, Index, Relation};
use crate::extras::{DEFERRAL, HEAD, TAIL};
use crate::quote;

fn action_sql(event: &str, action: Action) -> String {
    let action = match action {
        Action::NoAction => return String::new(),
        Action::Restrict => "RESTRICT",
        Action::Cascade => "CASCADE",
        Action::SetNull => "SET NULL",
        Action::SetDefault => "SET DEFAULT",
    };
    format!(" ON {event} {action}")
}

fn index_kind(index: &Index) -> &'static str {
    match index.kind {
        IndexKind::Unique | IndexKind::Primary => "UNIQUE ",
        IndexKind::Fulltext => "FULLTEXT ",
        IndexKind::Spatial => "SPATIAL ",
        IndexKind::Plain | IndexKind::Exclusion => "",
    }
}

impl Constraint {
    /// A foreign key, or a check that is not valid yet, which CREATE TABLE would validate.
    pub(crate) fn is_added_later(&self) -> bool {
        matches!(self.kind, ConstraintKind::ForeignKey(_)) || (!self.valid && self.enforced)
    }
}

impl Relation {
    /// What CREATE and DROP call it.
    pub(crate) fn keyword(&self) -> String {
        let is_foreign = self.persistence == Persistence::Foreign;
        if is_foreign { "FOREIGN TABLE".to_owned() } else { self.noun().to_uppercase() }
    }
}

impl Catalog {
    pub(crate) fn column_type(&self, column: &Column) -> String {
        self.sql_type(&column.ty) + if column.zerofill { " zerofill" } else { "" }
    }

    /// What follows a column's name.
    pub(crate) fn column_definition(&self, column: &Column) -> String {
        self.column_definition_with(column, "")
    }

    /// The same, with what only its table knows of it.
    pub(crate) fn column_definition_in(&self, table: &Relation, column: &Column) -> String {
        self.column_definition_with(column, &self.inline(table.id, column.id, TAIL))
    }

    fn column_definition_with(&self, column: &Column, identity_options: &str) -> String {
        let mut parts = vec![self.column_type(column)];
        parts.extend(column.charset.iter().map(|it| format!("CHARACTER SET {it}")));
        parts.extend(column.collation.iter().map(|it| format!("COLLATE {}", self.quote(it))));
        let storage = if column.stored { "STORED" } else { "VIRTUAL" };
        parts.extend(
            column
                .generated
                .iter()
                .map(|it| format!("GENERATED ALWAYS AS ({}) {storage}", self.expression_sql(it))),
        );
        parts.extend(column.not_null.then(|| "NOT NULL".to_owned()));
        parts.extend(column.default.iter().map(|it| format!("DEFAULT {}", self.default_sql(it))));
        parts.extend(column.identity.map(|it| {
            format!(
                "GENERATED {} AS IDENTITY{identity_options}",
                if it == Identity::Always { "ALWAYS" } else { "BY DEFAULT" }
            )
        }));
        parts.extend(
            (column.auto_increment && self.is_mysql_family()).then(|| "AUTO_INCREMENT".to_owned()),
        );
        parts.extend(column.on_update.iter().map(ToString::to_string));
        parts.extend(
            column
                .comment
                .iter()
                .map(|it| format!("COMMENT {}", quote::string(&it.replace('\\', "\\\\")))),
        );
        parts.extend(column.invisible.then(|| "INVISIBLE".to_owned()));
        parts.retain(|it| !it.is_empty());
        parts.join(" ")
    }

    pub(crate) fn index_sql(&self, table: &Relation, index: &Index) -> String {
        let kind = index_kind(index);
        let (name, on) = (self.quote(&index.name), self.sql_name(&table.schema, &table.name));
        format!("CREATE {kind}INDEX {name} ON {on}{};", self.index_body(table, index))
    }

    fn index_body(&self, table: &Relation, index: &Index) -> String {
        let mut body = index
            .method
            .as_ref()
            .filter(|_| self.is_postgres())
            .map(|it| format!(" USING {it}"))
            .unwrap_or_default();
        body += &format!(
            " ({})",
            commas(index.keys.iter().map(|it| self.expression_sql(&it.expression)))
        );
        body.extend(
            (!index.include.is_empty())
                .then(|| format!(" INCLUDE ({})", self.column_list(table, &index.include))),
        );
        let method = index.method.as_ref().filter(|_| self.is_mysql_family());
        body.extend(method.map(|it| format!(" USING {}", it.to_uppercase())));
        // A constraint says how it treats NULL before its keys, and an index after them.
        let nulls = self.inline(table.id, index.id, HEAD);
        body.insert_str(if index.constraint { 0 } else { body.len() }, &nulls);
        body += &self.inline(table.id, index.id, TAIL);
        body.extend(
            index.predicate.as_ref().map(|it| format!(" WHERE ({})", self.expression_sql(it))),
        );
        body
    }

    /// The names that we made up for SQLite's unnamed constraints are left out.
    fn named(&self, name: &str, is_made_up: bool, body: String) -> String {
        if is_made_up { body } else { format!("CONSTRAINT {} {body}", self.quote(name)) }
    }

    pub(crate) fn key_constraint_sql(&self, table: &Relation, index: &Index) -> String {
        let kind = match index.kind {
            IndexKind::Primary => "PRIMARY KEY",
            IndexKind::Exclusion => "EXCLUDE",
            _ => "UNIQUE",
        };
        let mut body = format!(
            "{kind}{}{}",
            self.index_body(table, index),
            if index.deferrable { " DEFERRABLE" } else { "" }
        );
        body += &self.inline(table.id, index.id, DEFERRAL);
        let is_counted = self.dialect() == Some(Dialect::Sqlite)
            && table.columns.iter().any(|it| it.auto_increment);
        // A key that was written this way has the word in its own text.
        let has_word = body.to_ascii_uppercase().ends_with(" AUTOINCREMENT)");
        if is_counted && index.kind == IndexKind::Primary && !has_word {
            body.insert_str(body.len() - 1, " AUTOINCREMENT");
        }
        body.extend(table.clause(&index.at).map(|it| format!(" {it}")));
        self.named(
            &index.name,
            index.name == "PRIMARY" || index.name.starts_with("sqlite_autoindex_"),
            body,
        )
    }

    pub(crate) fn constraint_sql(&self, table: &Relation, constraint: &Constraint) -> String {
        self.constraint_at(table, constraint, false)
    }

    /// Without its name and state.
    pub(crate) fn constraint_body(&self, table: &Relation, constraint: &Constraint) -> String {
        match &constraint.kind {
            ConstraintKind::Check(check) => format!("CHECK ({})", self.expression_sql(check)),
            ConstraintKind::ForeignKey(key) => format!(
                "FOREIGN KEY ({}) {}",
                self.column_list(table, &key.columns),
                self.references_sql(key)
            ),
        }
    }

    fn constraint_at(&self, table: &Relation, constraint: &Constraint, on_column: bool) -> String {
        let body = match &constraint.kind {
            ConstraintKind::ForeignKey(key) if on_column => self.references_sql(key),
            _ => self.constraint_body(table, constraint),
        };
        let state = if !constraint.enforced {
            " NOT ENFORCED"
        } else if constraint.valid {
            ""
        } else {
            " NOT VALID"
        };
        let is_made_up = !self.is_postgres()
            && !self.is_mysql_family()
            && ["_ibfk_", "_chk_"].iter().any(|it| constraint.name.contains(it));
        let clause = table.clause(&constraint.at).map(|it| format!(" {it}")).unwrap_or_default();
        self.named(&constraint.name, is_made_up, body + &clause + state)
    }

    pub(crate) fn references_sql(&self, key: &ForeignKey) -> String {
        let parent = self.get(key.table);
        let name = parent
            .map_or_else(|| self.quote(&key.table_name), |it| self.sql_name(&it.schema, &it.name));
        let referenced = match parent.filter(|_| !key.referenced.is_empty()) {
            Some(parent) => self.column_list(parent, &key.referenced),
            None => commas(key.referenced_names.iter().map(|it| self.quote(it))),
        };
        let referenced =
            if referenced.is_empty() { referenced } else { format!(" ({referenced})") };
        let actions = action_sql("DELETE", key.on_delete) + &action_sql("UPDATE", key.on_update);
        format!("REFERENCES {name}{referenced}{actions}")
    }

    /// SQLite drops a constraint with the column that it is written on, so it stays there.
    fn column_of<'t>(&self, table: &'t Relation, constraint: &Constraint) -> Option<&'t Column> {
        let mut columns = table.columns.iter().filter(|_| self.dialect() == Some(Dialect::Sqlite));
        columns.find(|it| it.is_written_around(&constraint.at))
    }

    pub(crate) fn column_sql(&self, table: &Relation, column: &Column) -> String {
        let is_special = column.not_null
            && self.dialect() == Some(Dialect::Sqlite)
            && (column.not_null_name.is_some() || table.null_clause(column).is_some());
        let plain = Column { not_null: column.not_null && !is_special, ..column.clone() };
        let mut parts = vec![self.quote(&column.name), self.column_definition_in(table, &plain)];
        if is_special {
            parts.extend(
                column.not_null_name.iter().map(|it| format!("CONSTRAINT {}", self.quote(it))),
            );
            parts.extend(
                ["NOT NULL"].into_iter().chain(table.null_clause(column)).map(str::to_owned),
            );
        }
        let own = table
            .constraints
            .iter()
            .filter(|it| self.column_of(table, it).is_some_and(|it| it.id == column.id));
        parts.extend(own.map(|it| self.constraint_at(table, it, true)));
        parts.retain(|it| !it.is_empty());
        parts.join(" ")
    }

    /// An index as a part of CREATE TABLE.
    pub(crate) fn inline_index_sql(&self, table: &Relation, index: &Index) -> String {
        if index.constraint {
            return self.key_constraint_sql(table, index);
        }
        let (kind, name) = (index_kind(index), self.quote(&index.name));
        format!("{kind}KEY {name}{}", self.index_body(table, index))
    }

    fn elements(&self, table: &Relation, with_foreign_keys: bool) -> Vec<String> {
        let columns =
            table.columns.iter().filter(|it| !it.inherited).map(|it| self.column_sql(table, it));
        // An AUTO_INCREMENT column needs its index from the start.
        let is_inline =
            |it: &&Index| self.is_mysql_family() || (it.constraint && it.made_for.is_none());
        let keys =
            table.indexes.iter().filter(is_inline).map(|it| self.inline_index_sql(table, it));
        let constraints = table.constraints.iter().filter(|it| {
            !it.inherited
                && (with_foreign_keys || !it.is_added_later())
                && self.column_of(table, it).is_none()
        });
        columns.chain(keys).chain(constraints.map(|it| self.constraint_sql(table, it))).collect()
    }

    pub(crate) fn table_sql(
        &self,
        table: &Relation,
        name: &str,
        with_foreign_keys: bool,
    ) -> String {
        if let Some(module) = table.option(Relation::MODULE) {
            return format!("CREATE VIRTUAL TABLE {name} {module};");
        }
        let elements = self.elements(table, with_foreign_keys);
        let body = if elements.is_empty() && table.bound.is_some() {
            String::new()
        } else {
            format!(" (\n  {}\n)", elements.join(",\n  "))
        };
        let parents = commas(
            table
                .parents
                .iter()
                .filter_map(|&it| self.get(it))
                .map(|it| self.sql_name(&it.schema, &it.name)),
        );
        let mut shape = match &table.bound {
            Some(bound) => format!(" PARTITION OF {parents}{body} {}", bound.text),
            None if parents.is_empty() => body,
            None => format!("{body} INHERITS ({parents})"),
        };
        if let Some((keys, method)) = table.partition_key.as_ref().zip(table.option("partition by"))
        {
            shape += &format!(
                " PARTITION BY {} ({})",
                method.to_uppercase(),
                commas(keys.iter().map(|it| self.expression_sql(it)))
            );
        }
        let options = table.options.iter().filter_map(|(name, value)| match name.as_str() {
            "without rowid" | "strict" => Some(format!(" {}", name.to_uppercase())),
            "engine" | "charset" | "collate" | "row_format" | "key_block_size"
            | "stats_persistent" => Some(format!(" {}={value}", name.to_uppercase())),
            _ => None,
        });
        let options =
            options.collect::<Vec<_>>().join(if self.is_mysql_family() { "" } else { "," });
        let unlogged = if table.persistence == Persistence::Unlogged { "UNLOGGED " } else { "" };
        format!("CREATE {unlogged}TABLE {name}{shape}{options};")
    }
}
