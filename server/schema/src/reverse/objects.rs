//! The way back for schemas, extensions, types and functions.

use forewarn_sql::ast::Volatility;
use smol_str::SmolStr;

use super::plan::{Phase, Plan};
use crate::catalog::{Catalog, Dependency, Dependent, Domain, Function, Piece, TypeKind, UserType};
use crate::quote;

fn type_keyword(ty: &UserType) -> &'static str {
    if ty.domain().is_some() { "DOMAIN" } else { "TYPE" }
}

/// FUNCTION, PROCEDURE or AGGREGATE.
fn routine_keyword(catalog: &Catalog, function: &Function) -> String {
    let mut words = forewarn_sql::lex(&function.definition, catalog.dialect());
    let kind = words.find(|it| it.is_any(&["function", "procedure", "aggregate"]));
    kind.map_or("FUNCTION".to_owned(), |it| it.text.to_uppercase())
}

/// What follows a function's name where a statement has to pick it among its overloads.
fn inputs(catalog: &Catalog, function: &Function) -> String {
    let types: Vec<String> = function.inputs.iter().map(|it| catalog.sql_type(it)).collect();
    let is_known = function.inputs.iter().all(|it| it.is_known());
    if catalog.is_postgres() && is_known {
        format!("({})", types.join(", "))
    } else {
        String::new()
    }
}

fn volatility_word(volatility: Volatility) -> &'static str {
    ["IMMUTABLE", "STABLE", "VOLATILE"][volatility as usize]
}

impl Plan<'_> {
    /// The old name and the new, if a schema was renamed.
    fn renamed_schema(&self) -> Option<(&SmolStr, &SmolStr)> {
        let gone = self.was.schemas.keys().find(|it| !self.now.schemas.contains_key(*it));
        gone.zip(self.now.schemas.keys().find(|it| !self.was.schemas.contains_key(*it)))
    }

    pub(super) fn namespaces(&mut self) {
        let (was, now) = (self.was, self.now);
        if let Some((old, new)) = self.renamed_schema() {
            let sql = format!("ALTER SCHEMA {} RENAME TO {}", was.quote(new), was.quote(old));
            return self.add(Phase::Namespaces, sql);
        }
        for name in was.schemas.keys().filter(|it| !now.schemas.contains_key(*it)) {
            self.add(Phase::Namespaces, format!("CREATE SCHEMA {}", was.quote(name)));
        }
        for name in was.extensions.iter().filter(|it| !now.extensions.contains(*it)) {
            self.add(
                Phase::Namespaces,
                format!("CREATE EXTENSION IF NOT EXISTS {}", was.quote(name)),
            );
        }
        for name in now.extensions.iter().filter(|it| !was.extensions.contains(*it)) {
            self.add(
                Phase::DropNamespaces,
                format!("DROP EXTENSION IF EXISTS {}", was.quote(name)),
            );
        }
        for name in now.schemas.keys().filter(|it| !was.schemas.contains_key(*it)) {
            self.add(Phase::DropNamespaces, format!("DROP SCHEMA IF EXISTS {}", was.quote(name)));
        }
    }

    /// Gives an object of PostgreSQL's its schema and name back. `tail` follows its name.
    pub(super) fn move_back(&mut self, keyword: &str, now: [&str; 2], was: [&str; 2], tail: &str) {
        let catalog = self.was;
        if now[0] != was[0] && self.renamed_schema().is_none() {
            let (name, schema) = (catalog.sql_name(now[0], now[1]), catalog.quote(was[0]));
            self.add(Phase::Rename, format!("ALTER {keyword} {name}{tail} SET SCHEMA {schema}"));
        }
        if now[1] != was[1] {
            let (name, old) = (catalog.sql_name(was[0], now[1]), catalog.quote(was[1]));
            self.add(Phase::Rename, format!("ALTER {keyword} {name}{tail} RENAME TO {old}"));
        }
    }

    pub(super) fn types(&mut self) {
        let (was, types) = (self.was, &self.comparison.types);
        for added in &types.added {
            let mut name = was.sql_name(&added.schema, &added.name);
            // Columns have the type until they get the old one back, which needs its name.
            if was.type_in(&added.schema, &added.name).is_some() {
                let aside = format!("{}_aside", added.name);
                let sql =
                    format!("ALTER {} {name} RENAME TO {}", type_keyword(added), was.quote(&aside));
                self.add(Phase::DropNamesakes, sql);
                name = was.sql_name(&added.schema, &aside);
            }
            let sql = format!("DROP {} IF EXISTS {name}", type_keyword(added));
            self.remove(Phase::DropFoundations, Dependency::Type(added.id), sql);
        }
        for removed in &types.removed {
            self.create(Phase::Foundations, Dependency::Type(removed.id), was.type_sql(removed));
        }
        for &(old, new) in &types.kept {
            let keyword = type_keyword(old);
            self.move_back(keyword, [&new.schema, &new.name], [&old.schema, &old.name], "");
            let alter = format!("ALTER {keyword} {}", was.sql_name(&old.schema, &old.name));
            let actions = match (&old.kind, &new.kind) {
                (TypeKind::Enum(a), TypeKind::Enum(b)) => self.labels(old, a, b),
                (TypeKind::Domain(a), TypeKind::Domain(b)) => self.domain(a, b),
                _ => Vec::new(),
            };
            actions.iter().for_each(|it| self.add(Phase::Foundations, format!("{alter} {it}")));
        }
    }

    fn labels(&mut self, ty: &UserType, old: &[SmolStr], new: &[SmolStr]) -> Vec<String> {
        if old.len() == new.len() {
            let renamed = old.iter().zip(new).filter(|it| it.0 != it.1);
            let rename = |(old, new): (&SmolStr, &SmolStr)| {
                format!("RENAME VALUE {} TO {}", quote::string(new), quote::string(old))
            };
            return renamed.map(rename).collect();
        }
        let stays = self.migration.start.types.get(&ty.id).is_some();
        for label in new.iter().filter(|it| stays && !old.contains(it)) {
            self.irreversible(format!(
                "the value `{label}` stays in `{}`, as PostgreSQL cannot drop one from an enum",
                ty.label()
            ));
        }
        Vec::new()
    }

    fn domain(&self, old: &Domain, new: &Domain) -> Vec<String> {
        let (was, aligned) = (self.was, &self.comparison.aligned);
        let checks = |catalog: &Catalog, it: &Domain| -> Vec<(String, String)> {
            it.checks.iter().map(|it| (was.quote(&it.0), catalog.expression_sql(&it.1))).collect()
        };
        let (old_checks, new_checks) = (checks(was, old), checks(aligned, new));
        let dropped = new_checks.iter().filter(|it| !old_checks.contains(it));
        let added = old_checks.iter().filter(|it| !new_checks.contains(it));
        let mut actions: Vec<String> = dropped
            .map(|it| format!("DROP CONSTRAINT IF EXISTS {}", it.0))
            .chain(added.map(|it| format!("ADD CONSTRAINT {} CHECK ({})", it.0, it.1)))
            .collect();
        let default = old.default.as_ref().map(|it| was.expression_sql(&it.0));
        if default != new.default.as_ref().map(|it| aligned.expression_sql(&it.0)) {
            actions
                .push(default.map_or("DROP DEFAULT".to_owned(), |it| format!("SET DEFAULT {it}")));
        }
        if old.not_null != new.not_null {
            actions.push(format!("{} NOT NULL", if old.not_null { "SET" } else { "DROP" }));
        }
        actions
    }

    pub(super) fn functions(&mut self) {
        let (was, now, functions) = (self.was, self.now, &self.comparison.functions);
        for added in &functions.added {
            let (keyword, name) =
                (routine_keyword(now, added), now.sql_name(&added.schema, &added.name));
            let is_in_the_way = was.functions.values().any(|it| it.label() == added.label());
            let phase = if is_in_the_way { Phase::DropNamesakes } else { Phase::DropFoundations };
            let sql = format!("DROP {keyword} IF EXISTS {name}{}", inputs(now, added));
            self.remove(phase, Dependency::Function(added.id), sql);
        }
        functions.removed.iter().for_each(|it| self.define_function(it, was.function_sql(it)));
        for &(old, new) in &functions.kept {
            let (keyword, tail) = (routine_keyword(was, old), inputs(was, old));
            self.move_back(&keyword, [&new.schema, &new.name], [&old.schema, &old.name], &tail);
            if old.definition != new.definition {
                let sql = was.function_sql(old);
                let replaces =
                    forewarn_sql::lex(&sql, was.dialect()).take(3).any(|it| it.is("replace"));
                let sql = if replaces {
                    sql
                } else {
                    format!("CREATE OR REPLACE{}", &sql["CREATE".len()..])
                };
                self.define_function(old, sql);
            } else if old.volatility != new.volatility {
                self.add(Phase::Views, set_volatility(was, old));
            }
        }
    }

    /// PostgreSQL checks the tables that a body names, so it waits for them unless one needs it.
    fn define_function(&mut self, function: &Function, sql: String) {
        let object = Dependency::Function(function.id);
        let is_early = self.was.dependents(object).iter().any(|it| match it {
            Dependent::Of(_, Piece::Whole | Piece::Trigger(_) | Piece::Policy(_)) => false,
            Dependent::Of(..) | Dependent::Domain(_) => true,
            Dependent::Function(_) => false,
        });
        let phase = if is_early { Phase::Foundations } else { Phase::Views };
        let word = volatility_word(function.volatility);
        let is_stated = function.volatility == Volatility::Volatile
            || forewarn_sql::lex(&sql, self.was.dialect()).any(|it| it.is(word));
        self.create(phase, object, sql);
        if !is_stated {
            self.create(phase, object, set_volatility(self.was, function));
        }
    }
}

fn set_volatility(catalog: &Catalog, function: &Function) -> String {
    let (name, inputs) =
        (catalog.sql_name(&function.schema, &function.name), inputs(catalog, function));
    format!("ALTER FUNCTION {name}{inputs} {}", volatility_word(function.volatility))
}
