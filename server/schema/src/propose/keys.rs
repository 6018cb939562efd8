//! Indexes, unique constraints and foreign keys.

use forewarn_base::Needs;
use forewarn_sql::ast::IndexKind;

use super::naming::{Named, Subject, names_of};
use super::operations::{AddForeignKey, AddIndex, DropForeignKey, DropIndex, KeyAction, Reference};
use super::writer::{Piece, Writer};
use super::{Code, Problem, excerpt};
use crate::catalog::{Column, Id, Relation};

/// A foreign key, in the two places that it can be written.
pub(super) struct Link {
    pub table_constraint: String,
    pub column_constraint: String,
}

fn names(columns: &[Column]) -> Vec<String> {
    columns.iter().map(|it| it.name.to_string()).collect()
}

fn action(event: &str, action: Option<KeyAction>) -> String {
    let words = match action {
        None | Some(KeyAction::NoAction) => return String::new(),
        Some(KeyAction::Restrict) => "RESTRICT",
        Some(KeyAction::Cascade) => "CASCADE",
        Some(KeyAction::SetNull) => "SET NULL",
    };
    format!(" ON {event} {words}")
}

impl Writer<'_> {
    fn chosen_name(&mut self, kind: Named, subject: Subject<'_>, given: Option<&str>) -> String {
        self.reserved.extend(given.map(str::to_owned));
        let name = given.map_or_else(|| self.derive_name(kind, subject), str::to_owned);
        self.catalog.quote(&name)
    }

    pub(super) fn index(
        &mut self,
        table: &Relation,
        columns: &[String],
        kind: Named,
        name: Option<&str>,
    ) -> String {
        let name = self.chosen_name(
            kind,
            Subject { table: &table.name, columns, ..Subject::default() },
            name,
        );
        let unique = if kind == Named::Unique { "UNIQUE " } else { "" };
        format!("CREATE {unique}INDEX {name} ON {} ({})", self.name_of(table), self.list(columns))
    }

    pub(super) fn unique_constraint(
        &mut self,
        table: &Relation,
        columns: &[String],
        name: Option<&str>,
    ) -> String {
        let subject = Subject { table: &table.name, columns, ..Subject::default() };
        let name = self.chosen_name(Named::Unique, subject, name);
        format!("CONSTRAINT {name} UNIQUE ({})", self.list(columns))
    }

    /// For a table that exists. Only on PostgreSQL does a constraint cost no more than an index.
    pub(super) fn unique(
        &mut self,
        table: &Relation,
        columns: &[String],
        name: Option<&str>,
    ) -> Piece {
        if self.conventions.unique_by_index || !self.catalog.is_postgres() {
            return self.index(table, columns, Named::Unique, name).into();
        }
        let constraint = self.unique_constraint(table, columns, name);
        self.alter(table, &format!("ADD {constraint}"))
    }

    pub(super) fn add_index(&mut self, add: &AddIndex, at: &str) -> Option<Vec<Piece>> {
        let name = add.name.as_deref();
        name.and_then(|it| self.check_name(it, &format!("{at}.name")));
        let condition =
            add.predicate.as_ref().and_then(|text| match self.catalog.is_mysql_family() {
                true => self.unsupported(
                    "MySQL has no partial indexes",
                    "leave `where` out",
                    &format!("{at}.where"),
                ),
                false => self.expression(text, &format!("{at}.where")),
            });
        let table = self.table(&add.table, &format!("{at}.table"))?;
        let columns = names(&self.columns(&table, &add.columns, &format!("{at}.columns"))?);
        if add.unique && condition.is_none() {
            return Some(vec![self.unique(&table, &columns, name)]);
        }
        let mut sql = self.index(
            &table,
            &columns,
            if add.unique { Named::Unique } else { Named::Index },
            name,
        );
        sql.extend(condition.map(|it| format!(" WHERE {it}")));
        Some(vec![Piece { can_wait: !add.unique, ..sql.into() }])
    }

    pub(super) fn drop_index(&mut self, drop: &DropIndex, at: &str) -> Option<Vec<Piece>> {
        let (catalog, table) = (self.catalog, self.table(&drop.table, &format!("{at}.table"))?);
        let indexes = table.indexes.iter().filter(|it| it.kind != IndexKind::Primary);
        let known: Vec<_> =
            indexes.map(|it| (it.name.as_str(), it.columns().unwrap_or_default())).collect();
        let name =
            self.pick(&table, (&drop.name, &drop.columns), &known, Code::UnknownIndex, at)?;
        let (index, quoted) = (table.index(name)?, catalog.quote(name));
        Some(vec![if catalog.is_mysql_family() {
            self.alter(&table, &format!("DROP INDEX {quoted}"))
        } else if index.constraint {
            self.alter(&table, &format!("DROP CONSTRAINT {quoted}"))
        } else if catalog.is_postgres() && self.can_leave_transaction && !table.is_partitioned() {
            let sql = format!("DROP INDEX CONCURRENTLY {}", catalog.sql_name(&table.schema, name));
            Piece { needs: Needs::NoTransaction, ..sql.into() }
        } else {
            format!("DROP INDEX {}", catalog.sql_name(&table.schema, name)).into()
        }])
    }

    /// The one of `known` that has this name, or else these columns.
    fn pick<'k>(
        &mut self,
        table: &Relation,
        wanted: (&Option<String>, &Option<Vec<String>>),
        known: &[(&'k str, Vec<Id>)],
        code: Code,
        at: &str,
    ) -> Option<&'k str> {
        let noun = if code == Code::UnknownIndex { "index" } else { "foreign key" };
        let (found, field, typed): (Vec<_>, _, _) = match wanted {
            (Some(name), _) => (
                known.iter().filter(|it| table.same_name(it.0, name)).collect(),
                "name",
                name.clone(),
            ),
            (None, Some(names)) => {
                let columns = self.columns(table, names, &format!("{at}.columns"))?;
                let has_them =
                    |it: &&(&str, Vec<Id>)| it.1.iter().eq(columns.iter().map(|it| &it.id));
                (known.iter().filter(has_them).collect(), "columns", names.join(", "))
            }
            (None, None) => {
                let message = format!("give the `name` or the `columns` of the {noun}");
                return self.refuse(Problem::new(
                    Code::MissingField,
                    format!("{at}.name"),
                    message,
                ));
            }
        };
        let count = match found[..] {
            [only] => return Some(only.0),
            [] => "no",
            _ => "more than one",
        };
        let message = format!(
            "`{}` has {count} {noun} with the {field} `{}`",
            table.label(),
            excerpt(&typed)
        );
        self.missing(
            Problem::new(code, format!("{at}.{field}"), message),
            &typed,
            known.iter().map(|it| it.0),
        )
    }

    /// The primary key. Of a table that a platform provides, we know only some columns.
    pub(super) fn key_names(&self, table: &Relation) -> Vec<String> {
        let provided = table.column("id").filter(|_| table.partial).map(|it| vec![it.id]);
        let key = table.primary_key().and_then(|it| it.columns()).or(provided);
        names_of(table, &key.unwrap_or_default())
    }

    /// What `count` columns of `table` point at. `own_key` is its key, if it is being created.
    pub(super) fn target(
        &mut self,
        table: &Relation,
        reference: &Reference,
        own_key: &[String],
        count: usize,
        at: &str,
    ) -> Option<(Relation, Vec<Column>)> {
        let is_new = self.catalog.get(table.id).is_none();
        let (parent, key) = match is_new && table.same_name(&table.label(), &reference.table) {
            true => (table.clone(), own_key.to_vec()),
            false => {
                let parent = self.table(&reference.table, &format!("{at}.references.table"))?;
                ((*parent).clone(), self.key_names(&parent))
            }
        };
        let (wanted, path) =
            (reference.columns.clone().unwrap_or(key), format!("{at}.references.columns"));
        if wanted.len() != count {
            let message = format!(
                "{count} column(s) cannot reference {} of `{}`",
                wanted.len(),
                parent.label()
            );
            let problem = Problem::new(Code::InvalidValue, path, message);
            return self
                .refuse(problem.help("list as many columns here, which make a unique key there"));
        }
        let columns = self.columns(&parent, &wanted, &path)?;
        Some((parent, columns))
    }

    pub(super) fn link(
        &mut self,
        table: &Relation,
        columns: &[String],
        reference: &Reference,
        own_key: &[String],
        at: &str,
    ) -> Option<Link> {
        let name = reference.name.as_deref();
        name.and_then(|it| self.check_name(it, &format!("{at}.references.name")));
        let (parent, key) = self.target(table, reference, own_key, columns.len(), at)?;
        let key = &names(&key);
        let subject = Subject { table: &table.name, columns, parent: &parent.name, key };
        let name = self.chosen_name(Named::ForeignKey, subject, name);
        let usual = self.conventions.cascades_updates.then_some(KeyAction::Cascade);
        let actions = action("DELETE", reference.on_delete)
            + &action("UPDATE", reference.on_update.or(usual));
        let target = format!("REFERENCES {} ({}){actions}", self.name_of(&parent), self.list(key));
        Some(Link {
            table_constraint: format!(
                "CONSTRAINT {name} FOREIGN KEY ({}) {target}",
                self.list(columns)
            ),
            column_constraint: format!("CONSTRAINT {name} {target}"),
        })
    }

    /// MySQL would make one anyway, under a name of its own.
    pub(super) fn wants_index(&self, reference: &Reference) -> bool {
        self.catalog.is_mysql_family()
            || reference.index.unwrap_or(!self.conventions.leaves_keys_unindexed)
    }

    pub(super) fn add_foreign_key(&mut self, add: &AddForeignKey, at: &str) -> Option<Vec<Piece>> {
        let table = self.table(&add.table, &format!("{at}.table"))?;
        let columns = self.columns(&table, &add.columns, &format!("{at}.columns"));
        let spelt = columns.as_deref().map_or_else(|| add.columns.clone(), names);
        let link = self.link(&table, &spelt, &add.references, &[], at)?;
        let ids: Vec<Id> = columns?.iter().map(|it| it.id).collect();
        if self.catalog.is_sqlite() {
            let note = "SQLite may not check the old rows against a new foreign key. `PRAGMA \
                        foreign_key_check` lists those that break it.";
            self.notes.push(note.into());
        }
        let lacks_index =
            !table.indexes.iter().any(|it| it.predicate.is_none() && it.starts_with(&ids));
        let mut statements = vec![self.alter(&table, &format!("ADD {}", link.table_constraint))];
        if lacks_index && self.wants_index(&add.references) {
            let at = usize::from(!self.catalog.is_mysql_family());
            statements.insert(at, self.index(&table, &spelt, Named::Index, None).into());
        }
        Some(statements.into_iter().map(|it| Piece { can_wait: true, ..it }).collect())
    }

    pub(super) fn drop_foreign_key(
        &mut self,
        drop: &DropForeignKey,
        at: &str,
    ) -> Option<Vec<Piece>> {
        let table = self.table(&drop.table, &format!("{at}.table"))?;
        let known: Vec<_> =
            table.foreign_keys().map(|(it, key)| (it.name.as_str(), key.columns.clone())).collect();
        let name =
            self.pick(&table, (&drop.name, &drop.columns), &known, Code::UnknownForeignKey, at)?;
        Some(vec![self.key_removal(&table, name)])
    }

    pub(super) fn key_removal(&self, table: &Relation, name: &str) -> Piece {
        let kind = if self.catalog.is_mysql_family() { "FOREIGN KEY" } else { "CONSTRAINT" };
        self.alter(table, &format!("DROP {kind} {}", self.catalog.quote(name)))
    }
}
