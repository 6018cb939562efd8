//! The calls on a table that define no column: keys, indexes, checks, drops and renames.

use forewarn_base::Dialect;
use forewarn_code::Node;

use super::calls::{Chain, Link, is_false, is_true};
use super::spelling::listed;
use super::sqlite::Edit;
use super::step::{Action, Step};
use super::table::{Table, timestamp_names};
use super::{advice, mysql, query, raw};
use crate::sql::Sql;

/// The calls on the table that a column's modifiers stand for.
pub(super) fn implied(column: &Chain) -> Vec<Chain> {
    let is_counter = column.first.name.to_ascii_lowercase().ends_with("increments");
    let name = column.first.arguments.first().cloned();
    let call = |link: &Link| match link.name.as_str() {
        "index" | "unique" | "primary" if !is_counter => {
            let arguments = name.iter().chain(&link.arguments).cloned().collect();
            Some(Chain {
                first: Link { arguments, ..link.clone() },
                rest: Vec::new(),
                range: column.range,
            })
        }
        "references" => {
            let first = Link {
                name: "foreign".to_owned(),
                arguments: name.iter().cloned().collect(),
                ..link.clone()
            };
            Some(Chain { first, ..column.clone() })
        }
        _ => None,
    };
    column.rest.iter().filter_map(call).collect()
}

fn deferral(value: Option<&Node>) -> String {
    value.and_then(Node::as_str).map(|it| format!(" DEFERRABLE INITIALLY {it}")).unwrap_or_default()
}

impl Table<'_> {
    /// The name that is given, or the one that Knex makes up.
    fn key_name(&self, given: Option<&Node>, columns: Option<&Node>, kind: &str) -> Option<String> {
        if let Some(given) = given.filter(|it| it.as_str() != Some("")) {
            return self.spelling.names(given);
        }
        let columns = columns.map_or(Some(Vec::new()), Node::as_strs)?.join("_");
        Some(self.spelling.name(
            &format!("{}_{columns}_{kind}", self.name.replace(['.', '-'], "_")).to_lowercase(),
        ))
    }

    fn constraint(&self, name: Option<&Node>) -> Option<String> {
        name.map_or(Some(String::new()), |it| {
            Some(format!("CONSTRAINT {} ", self.spelling.names(it)?))
        })
    }

    /// What CREATE TABLE holds beside the columns.
    pub fn inline_constraints(&self) -> Vec<Sql> {
        let named = |name: &'static str| self.calls.iter().filter(move |it| it.first.name == name);
        let foreign = named("foreign")
            .filter(|_| self.spelling.is_sqlite())
            .map(|it| (it, self.foreign_key(it)));
        let primary = named("primary").take(1).map(|it| (it, self.primary_key(&it.first)));
        let checks = named("check").map(|it| (it, self.check(&it.first)));
        let all = foreign.chain(primary).chain(checks);
        all.filter_map(|(chain, sql)| {
            Some(Sql::from(sql.filter(|it| !it.is_empty())?).caused_by(chain.range))
        })
        .collect()
    }

    fn primary_key(&self, call: &Link) -> Option<String> {
        let (spelling, given) = (self.spelling, call.plain_or(1, "constraintName"));
        let mut columns = spelling.names(call.argument(0)?)?;
        let default = Node::of_str(call.range, &format!("{}_pkey", self.name));
        let name = self.constraint(given.or(spelling.is_postgres().then_some(&default)))?;
        let counter =
            self.columns.iter().find(|it| it.is_counter).map(|it| spelling.name(&it.name));
        if let Some(counter) =
            counter.as_ref().filter(|it| spelling.is_mysql() && !columns.contains(*it))
        {
            columns = format!("{counter}, {columns}");
        }
        // SQLite's counter is the primary key already.
        let kind = if spelling.is_sqlite() && self.is_new && counter.is_some() {
            "UNIQUE"
        } else {
            "PRIMARY KEY"
        };
        let deferral = deferral(call.option(1, "deferrable").filter(|_| spelling.is_postgres()));
        Some(format!("{name}{kind} ({columns}){deferral}"))
    }

    /// Empty for one that names no table, which Knex leaves out.
    fn foreign_key(&self, chain: &Chain) -> Option<String> {
        let (spelling, columns) = (self.spelling, chain.first.argument(0));
        let given = |names: &[&str]| chain.last(names).and_then(|it| it.argument(0));
        let Some(target) = given(&["references"]) else { return Some(String::new()) };
        let mut dotted = target.as_str().unwrap_or_default().split('.');
        let (table, referenced) = match dotted.next().zip(dotted.next()) {
            Some((table, column)) => (Some(table), spelling.name(column)),
            None => (None, spelling.names(target)?),
        };
        let Some(table) = given(&["inTable", "on"]).and_then(Node::as_str).or(table) else {
            return Some(String::new());
        };
        let name = given(&["withKeyName"]).or(chain.first.argument(1));
        let mut sql = match spelling.is_sqlite() {
            true => self.constraint(name)?,
            false => format!("CONSTRAINT {} ", self.key_name(name, columns, "foreign")?),
        };
        sql += &format!(
            "FOREIGN KEY ({}) REFERENCES {} ({referenced})",
            spelling.names(columns?)?,
            spelling.name(table)
        );
        for (method, event) in [("onUpdate", "UPDATE"), ("onDelete", "DELETE")] {
            sql.extend(
                given(&[method]).and_then(Node::as_str).map(|it| format!(" ON {event} {it}")),
            );
        }
        Some(sql + &deferral(given(&["deferrable"]).filter(|_| spelling.is_postgres())))
    }

    fn check(&self, call: &Link) -> Option<String> {
        let test = raw::bound(self.spelling, call.range, &call.arguments);
        let name = call.text(2).map(|it| format!("CONSTRAINT {it} "));
        // On a table that exists, Knex fills in no bindings.
        let works = self.is_new || test.as_str() == call.text(0).or(test.as_str());
        Some(format!("{}CHECK ({})", name.unwrap_or_default(), test.as_str().filter(|_| works)?))
    }

    fn index(&self, call: &Link) -> Option<String> {
        let (spelling, table) = (self.spelling, &self.sql);
        let (is_unique, columns) = (call.name == "unique", spelling.names(call.argument(0)?)?);
        let name = self.key_name(call.plain_or(1, "indexName"), call.argument(0), &call.name)?;
        let option = |key| call.option(if is_unique { 1 } else { 2 }, key);
        let text = |key| option(key).and_then(Node::as_str);
        let using = |it: Option<&str>| it.map(|it| format!(" USING {it}")).unwrap_or_default();
        let method = text("storageEngineIndexType");
        if spelling.is_mysql() {
            let kind = if is_unique { Some("UNIQUE") } else { call.text(2).or(text("indexType")) };
            let kind = kind.map(|it| format!("{it} ")).unwrap_or_default();
            return Some(format!(
                "ALTER TABLE {table} ADD {kind}INDEX {name} ({columns}){}",
                using(method)
            ));
        }
        let (filter, deferral) =
            (query::predicate(spelling, option("predicate"))?, deferral(option("deferrable")));
        if spelling.is_postgres()
            && is_unique
            && filter.is_empty()
            && !is_false(option("useConstraint"))
        {
            return Some(format!(
                "ALTER TABLE {table} ADD CONSTRAINT {name} UNIQUE ({columns}){deferral}"
            ));
        }
        let is_typed = spelling.is_postgres()
            && text("indexType").is_some_and(|it| it.eq_ignore_ascii_case("unique"));
        let kind = if is_unique || is_typed { "UNIQUE " } else { "" };
        let method =
            using(call.text(2).or(method).filter(|_| spelling.is_postgres() && !is_unique));
        Some(format!("CREATE {kind}INDEX {name} ON {table}{method} ({columns}){filter}"))
    }

    /// Nothing for a call that is not modelled.
    pub fn change(&self, chain: &Chain) -> Option<Vec<Step>> {
        let (call, range, spelling) = (&chain.first, chain.range, self.spelling);
        let step = |action| Step::new(range, action);
        let rebuild = |edit| step(Action::Rebuild(self.stored.clone(), edit));
        let redefine = |edit| {
            Some(step(Action::Redefine(self.stored.clone(), spelling.stored(call.text(0)?), edit)))
        };
        let mut steps = vec![];
        match call.name.as_str() {
            "index" => steps.push(Step::send(range, self.index(call)?)),
            "unique" => steps.push(Step::send(range, self.index(call)?).advised(advice::KEY)),
            "primary" => {
                let key = self.primary_key(call)?;
                steps.extend((!self.is_new).then(|| match spelling.is_sqlite() {
                    true => rebuild(Edit::AddPrimary(key)),
                    false => self.altering(range, format!("ADD {key}")).advised(advice::KEY),
                }));
                for counter in self.columns.iter().filter(|it| it.is_counter && spelling.is_mysql())
                {
                    let (name, ty) = (spelling.name(&counter.name), &counter.ty);
                    steps.push(self.altering(
                        counter.range,
                        format!("MODIFY {name} {ty} NOT NULL AUTO_INCREMENT"),
                    ));
                }
            }
            "foreign" => match self.foreign_key(chain)? {
                key if key.is_empty() || (spelling.is_sqlite() && self.is_new) => {}
                key if spelling.is_sqlite() => steps.push(rebuild(Edit::AddForeign(key))),
                key => steps
                    .push(self.altering(range, format!("ADD {key}")).advised(advice::CONSTRAINT)),
            },
            "check" if self.is_new => drop(self.check(call)?),
            "check" => steps.push(
                self.altering(range, format!("ADD {}", self.check(call)?))
                    .advised(advice::CONSTRAINT),
            ),
            "comment" => match call.text(0).map(|it| spelling.string(it)) {
                Some(text) if spelling.is_postgres() => steps
                    .push(Step::send(range, format!("COMMENT ON TABLE {} IS {text}", self.sql))),
                Some(text) if spelling.is_mysql() && !self.is_new => {
                    steps.push(self.altering(range, format!("COMMENT = {text}")))
                }
                _ => {}
            },
            "engine" | "charset" | "collate" if self.is_new && spelling.is_mysql() => {}
            "inherits" if self.is_new && spelling.is_postgres() => {}
            "queryContext" => {}
            "renameColumn" if spelling.is_mysql() => {
                steps.push(redefine(mysql::Edit::Rename(spelling.stored(call.text(1)?)))?)
            }
            "renameColumn" => {
                let (old, new) = (spelling.name(call.text(0)?), spelling.name(call.text(1)?));
                steps.push(self.altering(range, format!("RENAME COLUMN {old} TO {new}")));
            }
            "setNullable" | "dropNullable" => {
                let (column, not_null) = (call.text(0)?, call.name == "dropNullable");
                let verb = if not_null { "SET" } else { "DROP" };
                steps.push(match spelling.dialect {
                    Dialect::Postgres => self
                        .altering(
                            range,
                            format!("ALTER COLUMN {} {verb} NOT NULL", spelling.name(column)),
                        )
                        .advised(advice::NOT_NULL),
                    Dialect::Sqlite => rebuild(Edit::NotNull(spelling.stored(column), not_null)),
                    Dialect::MySql | Dialect::MariaDb => redefine(mysql::Edit::NotNull(not_null))?,
                });
            }
            _ => steps.push(self.removal(chain)?),
        }
        Some(steps)
    }

    fn removal(&self, Chain { first: call, range, .. }: &Chain) -> Option<Step> {
        let (range, spelling) = (*range, self.spelling);
        let rebuild = |edit| Step::new(range, Action::Rebuild(self.stored.clone(), edit));
        let stored = |names: Vec<&str>| names.into_iter().map(|it| spelling.stored(it)).collect();
        let all =
            || call.arguments.iter().flat_map(listed).map(Node::as_str).collect::<Option<Vec<_>>>();
        let named = |kind| self.key_name(call.argument(1), call.argument(0), kind);
        let (method, condition) =
            call.name.strip_suffix("IfExists").map_or((&*call.name, ""), |it| (it, "IF EXISTS "));
        let drop = |words: &str, name: String| {
            self.altering(range, format!("DROP {words} {condition}{name}"))
        };
        Some(match (method, spelling.dialect) {
            ("dropColumn" | "dropColumns" | "dropTimestamps", _) if condition.is_empty() => {
                let names = if method == "dropTimestamps" {
                    timestamp_names(is_true(call.argument(0))).into()
                } else {
                    all()?
                };
                if spelling.is_sqlite() {
                    return Some(rebuild(Edit::DropColumns(stored(names))));
                }
                self.altering(
                    range,
                    Sql::joined(
                        names.iter().map(|it| format!("DROP COLUMN {}", spelling.name(it))),
                        ", ",
                    ),
                )
            }
            ("dropChecks", _) => self.altering(
                range,
                Sql::joined(all()?.iter().map(|it| format!("DROP CONSTRAINT {it}")), ", "),
            ),
            ("dropUnique", Dialect::Postgres) => drop("CONSTRAINT", named("unique")?),
            ("dropForeign", Dialect::Postgres) => drop("CONSTRAINT", named("foreign")?),
            ("dropPrimary", Dialect::Postgres) => {
                let default = format!("{}_pkey", self.name);
                drop(
                    "CONSTRAINT",
                    spelling.name(call.argument(0).map_or(Some(&*default), Node::as_str)?),
                )
            }
            ("dropUnique", Dialect::Sqlite) => {
                Step::send(range, format!("DROP INDEX {condition}{}", named("unique")?))
            }
            ("dropUnique", Dialect::MariaDb) => drop("INDEX", named("unique")?),
            _ if !condition.is_empty() => return None,
            ("dropIndex", Dialect::Postgres | Dialect::Sqlite) => {
                let schema = self
                    .schema
                    .filter(|_| spelling.is_postgres())
                    .map(|it| spelling.name(it) + ".");
                Step::send(
                    range,
                    format!("DROP INDEX {}{}", schema.unwrap_or_default(), named("index")?),
                )
            }
            ("dropForeign", Dialect::Sqlite) => rebuild(match call.text(1) {
                Some(name) => Edit::DropNamed(spelling.stored(name)),
                None => Edit::DropForeign(stored(call.argument(0)?.as_strs()?)),
            }),
            ("dropPrimary", Dialect::Sqlite) => rebuild(Edit::DropPrimary),
            ("dropIndex", _) => drop("INDEX", named("index")?),
            ("dropUnique", _) => drop("INDEX", named("unique")?),
            ("dropForeign", _) => drop("FOREIGN KEY", named("foreign")?),
            ("dropPrimary", _) => self.altering(range, "DROP PRIMARY KEY"),
            _ => return None,
        })
    }
}
