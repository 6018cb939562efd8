//! Finds objects by name, and decides whether a name that is not there is really missing.

use std::sync::Arc;

use forewarn_base::{Location, TextRange};
use forewarn_sql::ast::{Name, Path, Persistence};
use smol_str::SmolStr;

use super::Context;
use crate::catalog::{
    Column, DEFAULT_SCHEMA, Departure, Dependency, Id, Index, Relation, RelationKind,
    TEMPORARY_SCHEMA, UserType, qualified,
};
use crate::effects::{Cause, Effect, EffectKind};

/// The closest of `known` to a name that looks like a slip of the finger.
pub(crate) fn nearest<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let (most, lower) = (name.len() / 3, name.to_lowercase());
    // An edit brings at most one new letter. That rules most names out at little cost.
    let letters =
        |text: &str| text.bytes().fold(0_u64, |all, it| all | 1 << (it.to_ascii_lowercase() % 64));
    let (own, is_ascii) = (letters(name), name.is_ascii());
    let may_be_near = |it: &&str| {
        let other = letters(it);
        let strange = (own & !other).count_ones().max((other & !own).count_ones()) as usize;
        !is_ascii || !it.is_ascii() || strange.max(it.len().abs_diff(name.len())) <= most
    };
    let distance = |it: &str| strsim::damerau_levenshtein(&it.to_lowercase(), &lower);
    known
        .filter(may_be_near)
        .map(|it| (distance(it), it))
        .filter(|it| it.0 <= most)
        .min()
        .map(|it| it.1)
}

fn is_system_relation(path: &Path) -> bool {
    let name = path.name.text.to_ascii_lowercase();
    let schemas = ["pg_catalog", "information_schema", "performance_schema", "mysql", "sys"];
    path.qualifier()
        .is_some_and(|it| schemas.iter().any(|schema| it.text.eq_ignore_ascii_case(schema)))
        || ["pg_", "sqlite_", "pragma_"].iter().any(|prefix| name.starts_with(prefix))
        || name == "dual"
}

impl Context<'_> {
    fn schema_named<'n>(&self, qualifier: &'n Name) -> &'n str {
        match qualifier.text.as_str() {
            "main" if !self.catalog.is_postgres() => DEFAULT_SCHEMA,
            "temp" if !self.catalog.is_postgres() => TEMPORARY_SCHEMA,
            other => other,
        }
    }

    /// Tries each schema that a name may be in.
    pub fn search<T>(&self, path: &Path, find: impl Fn(&str) -> Option<T>) -> Option<T> {
        let mut lingering = self.catalog.lingering_path.iter().map(SmolStr::as_str);
        let Some(schema) = path.qualifier().map(|it| self.schema_named(it)) else {
            return [TEMPORARY_SCHEMA]
                .into_iter()
                .chain(self.session.search_path())
                .chain(lingering)
                .find_map(find);
        };
        // What we filed under the default schema may really be in the one named here.
        let may_be_default =
            lingering.any(|it| it == schema) || !self.catalog.is_postgres() || schema.contains('{');
        find(schema).or_else(|| find(DEFAULT_SCHEMA).filter(|_| may_be_default))
    }

    /// The schema that a new object goes into.
    pub fn home(&self, path: &Path, persistence: Persistence) -> SmolStr {
        match path.qualifier() {
            _ if persistence == Persistence::Temporary => TEMPORARY_SCHEMA.into(),
            Some(schema) => self.schema_named(schema).into(),
            None => {
                let exists =
                    self.session.search_path().find(|it| self.catalog.schemas.contains_key(*it));
                exists.or(self.session.search_path().next()).unwrap_or(DEFAULT_SCHEMA).into()
            }
        }
    }

    pub fn find_relation(&self, path: &Path) -> Option<Arc<Relation>> {
        let namesakes = self.catalog.relations_named(&path.name.text);
        let is_in = |schema: &str, it: &Relation| self.catalog.same_name(&it.schema, schema);
        self.search(path, |schema| namesakes.iter().find(|it| is_in(schema, it))).copied().cloned()
    }

    pub fn find_index(&self, path: &Path) -> Option<(Arc<Relation>, Index)> {
        let (table, index) =
            self.search(path, |schema| self.catalog.index_in(schema, &path.name.text))?;
        Some((table.clone(), index.clone()))
    }

    pub fn find_type(&self, path: &Path) -> Option<Arc<UserType>> {
        self.search(path, |schema| self.catalog.type_in(schema, &path.name.text)).cloned()
    }

    /// Why an object that we have not seen may exist all the same, and since when.
    pub fn reason_to_exist(&self, path: &Path) -> Option<(String, Option<Location>)> {
        let is_foreign = |schema: &&str| self.catalog.schemas.get(*schema) != Some(&true);
        let foreign = match path.qualifier() {
            Some(schema) => Some(self.schema_named(schema)).filter(is_foreign),
            None => self.session.search_path().find(is_foreign),
        };
        if let Some(schema) = foreign {
            Some((format!("the history did not create schema `{schema}`"), None))
        } else if let Some(since) = &self.catalog.incomplete {
            Some(("the history is not complete".to_owned(), Some(since.clone())))
        } else if self.catalog.first_table_in.is_none_or(|it| it == self.catalog.migration) {
            let has_past = self.catalog.migration > 1
                && self.catalog.types.len() + self.catalog.functions.len() > 0;
            let is_created_later =
                self.session.tables_ahead.iter().any(|it| it.0 == path.name.text);
            (!has_past && !is_created_later && !self.has_departed(path))
                .then(|| ("the history may start midway".to_owned(), None))
        } else {
            None
        }
    }

    fn has_departed(&self, path: &Path) -> bool {
        self.catalog.departed.contains_key(&(Id::default(), self.catalog.key(&path.name.text)))
    }

    /// Reports an object that is not in the catalog: a failure, or an unknown if it may exist.
    pub fn missing(&mut self, noun: &str, path: &Path, similar: Option<String>) {
        if let Some((reason, since)) = self.reason_to_exist(path) {
            let message = format!("no migration creates {noun} `{path}`, but {reason}");
            self.emit_at(path.range(), EffectKind::Unknown { message, quiet: false })
                .help(
                    "if it exists, name a dump of the schema as `starting-schema` in forewarn.toml",
                )
                .because(since.as_ref(), "objects that we cannot see may have been made");
            return;
        }
        let later = self
            .session
            .tables_ahead
            .iter()
            .find(|it| it.0 == path.name.text && it.1.start > self.range.end);
        let later = later.map(|it| self.locate(it.1));
        let effect = self.absent(
            Id::default(),
            &path.name,
            format!("{noun} `{path}` does not exist"),
            similar,
        );
        effect.range = path.range();
        if later.is_some() {
            effect
                .help("create it first")
                .because(later.as_ref(), format!("`{path}` is only created later"));
        }
    }

    /// A failure for a missing name, with where it went or what may have been meant.
    pub fn absent(
        &mut self,
        owner: Id,
        name: &Name,
        message: String,
        similar: Option<String>,
    ) -> &mut Effect {
        let departure = self.catalog.departed.get(&(owner, self.catalog.key(&name.text))).cloned();
        let effect = self.fail_at(name.range, Cause::Missing, message);
        match (departure, similar) {
            (Some(Departure { at, renamed_to: Some(new) }), _) => effect
                .help(format!("use `{new}`"))
                .because(Some(&at), format!("`{}` was renamed to `{new}`", name.text)),
            (Some(gone), _) => {
                effect.because(Some(&gone.at), format!("`{}` was dropped", name.text))
            }
            (None, Some(similar)) if similar.eq_ignore_ascii_case(&name.text) => {
                effect.help(format!("its name is case-sensitive: write `\"{similar}\"`"))
            }
            (None, Some(similar)) => effect.help(format!("did you mean `{similar}`?")),
            (None, None) => effect,
        }
    }

    /// The relation that a statement works on. One that is missing is reported, and then stood in
    /// for, so that what the statement would lock or drop is still told.
    pub fn relation(&mut self, path: &Path) -> Arc<Relation> {
        let relation = self.find_relation(path).unwrap_or_else(|| self.stand_in(path));
        self.distrust_if_uncertain(&relation);
        self.refer(path.range(), Dependency::Relation(relation.id));
        relation
    }

    /// As `relation`, under IF EXISTS.
    pub fn relation_if_exists(&mut self, path: &Path, if_exists: bool) -> Option<Arc<Relation>> {
        if !if_exists || self.find_relation(path).is_some() {
            return Some(self.relation(path));
        }
        if let Some((reason, since)) = self.reason_to_exist(path).filter(|it| it.1.is_some()) {
            self.distrust(format!("`{path}` may exist, because {reason}"), since);
        }
        None
    }

    fn stand_in(&mut self, path: &Path) -> Arc<Relation> {
        let schema = self.home(path, Persistence::Permanent);
        let mut relation =
            self.catalog.new_relation(&schema, &path.name.text, RelationKind::Unseen);
        relation.partial = true;
        if is_system_relation(path) {
            return Arc::new(Relation { kind: RelationKind::View, ..relation });
        }
        let labels: Vec<String> = self.catalog.relations().map(|it| it.label()).collect();
        let elsewhere = self
            .catalog
            .ever_named(&path.name.text)
            .find(|it| it.name == path.name.text)
            .map(|it| it.label());
        let similar =
            nearest(&qualified(&schema, &path.name.text), labels.iter().map(String::as_str));
        self.missing("table", path, elsewhere.or(similar.map(str::to_owned)));
        let is_ours = self.catalog.schemas.get(&schema) == Some(&true);
        if is_ours
            && !self.has_departed(path)
            && self.session.tables_ahead.iter().all(|it| it.0 != path.name.text)
        {
            self.session.saw_outside_table.get_or_insert(path.range());
        }
        self.catalog.insert(relation.clone());
        Arc::new(relation)
    }

    /// The column that a statement works on. One that is missing is reported.
    pub fn column(&mut self, table: &Relation, name: &Name) -> Option<Column> {
        let found = table.column(&name.text).cloned();
        match &found {
            Some(column) => self.refer(name.range, Dependency::Column(table.id, column.id)),
            None if !table.is_fully_known() => return self.assume_column(table, name),
            None => self.missing_column(table, name),
        }
        found
    }

    pub fn missing_column(&mut self, table: &Relation, name: &Name) {
        let similar =
            nearest(&name.text, table.columns.iter().map(|it| it.name.as_str())).map(str::to_owned);
        self.absent(
            table.id,
            name,
            format!("`{}` has no column `{}`", table.label(), name.text),
            similar,
        );
    }

    /// On a table that we know only in part, a column that is used is taken to exist.
    fn assume_column(&mut self, table: &Relation, name: &Name) -> Option<Column> {
        // The stand-in for a table that is surely missing casts no doubt on that.
        let is_missing =
            |it: &Effect| matches!(it.kind, EffectKind::Fails { cause: Cause::Missing, .. });
        if table.uncertain.is_some() || !self.effects.iter().any(is_missing) {
            self.distrust(
                format!("`{}` is not fully known", table.label()),
                table.uncertain.clone(),
            );
        }
        if let Some(assumed) = self.catalog.get(table.id)?.column(&name.text) {
            return Some(assumed.clone());
        }
        let column =
            Column { id: self.catalog.fresh_id(), name: name.text.clone(), ..Column::default() };
        self.catalog.push_column(table.id, column.clone());
        Some(column)
    }

    pub fn columns(&mut self, table: &Relation, names: &[Name]) -> Option<Vec<Column>> {
        names.iter().map(|name| self.column(table, name)).collect()
    }

    /// Reports a constraint, index, trigger or policy that a table lacks.
    pub fn missing_part<'n>(
        &mut self,
        table: &Relation,
        noun: &str,
        name: &Name,
        known: impl Iterator<Item = &'n SmolStr>,
    ) {
        if table.partial {
            self.distrust(format!("`{}` is not fully known", table.label()), None);
        }
        let known: Vec<&str> = known.map(SmolStr::as_str).collect();
        let message = format!("`{}` has no {noun} `{}`", table.label(), name.text);
        let effect = self.absent(
            table.id,
            name,
            message,
            nearest(&name.text, known.iter().copied()).map(str::to_owned),
        );
        if effect.help.is_none() && !known.is_empty() {
            let known: Vec<String> = known.iter().map(|it| format!("`{it}`")).collect();
            effect.help(format!("it has {}", crate::quote::listed(&known)));
        }
    }

    pub fn missing_index(&mut self, path: &Path) {
        let uncertain = self.catalog.relations().find_map(|it| it.uncertain.clone());
        if uncertain.is_some() {
            self.distrust("some tables are not fully known".to_owned(), uncertain);
        }
        let names = self.catalog.relations().flat_map(|it| &it.indexes).map(|it| it.name.as_str());
        let similar = nearest(&path.name.text, names).map(str::to_owned);
        self.missing("index", path, similar);
    }

    /// Fails a statement whose new name is taken.
    pub fn duplicate(
        &mut self,
        range: TextRange,
        what: String,
        since: Option<&Location>,
    ) -> &mut Effect {
        self.fail_at(range, Cause::Duplicate, format!("{what} already exists"))
            .because(since, format!("{what} was created"))
    }

    /// Whether a name is free for a relation or, except on MySQL, an index. If not, that is a
    /// failure, unless the statement says IF NOT EXISTS.
    pub fn claim_name(&mut self, schema: &str, name: &Name, if_not_exists: bool) -> bool {
        let holder = self.catalog.relation_in(schema, &name.text).cloned();
        let index = self.catalog.index_in(schema, &name.text).filter(|_| self.shares_index_names());
        let (what, since) = match (holder, index) {
            (Some(stand_in), _) if stand_in.kind == RelationKind::Unseen => {
                self.catalog.remove(stand_in.id);
                return true;
            }
            (Some(holder), _) => {
                self.distrust_if_uncertain(&holder);
                self.refer(name.range, Dependency::Relation(holder.id));
                (
                    format!("{} `{}`", holder.noun(), holder.label()),
                    holder.origin.as_ref().map(|it| it.at.clone()),
                )
            }
            (None, Some((table, index))) => {
                let (table, found) =
                    (table.clone(), (format!("index `{}`", index.name), Some(index.at.clone())));
                self.distrust_if_uncertain(&table);
                found
            }
            (None, None) => return true,
        };
        if !if_not_exists {
            self.duplicate(name.range, what, since.as_ref());
        }
        false
    }

    /// On MySQL, each table has index names of its own.
    fn shares_index_names(&self) -> bool {
        self.catalog.dialect().is_some_and(|it| !it.is_mysql_family())
    }
}
