//! What happens to the catalog after something that we cannot follow.

use std::path::Path;
use std::sync::Arc;

use forewarn_base::{Location, TextRange};
use forewarn_sql::ast::{Mentions, Problem, Unreadable};
use smol_str::SmolStr;

use super::Context;
use crate::Reach;
use crate::catalog::{Catalog, Id, Tag};
use crate::effects::EffectKind;

const OBJECT_WORDS: [&str; 9] =
    ["table", "view", "index", "type", "domain", "sequence", "schema", "extension", "database"];

impl Catalog {
    /// Passes a migration that is not SQL or cannot be read: what it may touch becomes uncertain.
    pub fn pass_opaque(&mut self, path: &Arc<Path>, text: Option<&str>) {
        self.migration += 1;
        let at = Location { path: path.clone(), range: TextRange::default() };
        match text.map(Mentions::of_text) {
            Some(mentions) => self.distrust_mentioned(&[&mentions], &at, false),
            None => self.distrust_all(&at),
        }
    }

    pub(crate) fn distrust_all(&mut self, since: &Location) {
        self.incomplete.get_or_insert_with(|| since.clone());
        self.distrust_relations(self.relations().map(|it| it.id).collect(), since);
    }

    fn distrust_relations(&mut self, ids: Vec<Id>, since: &Location) {
        for id in ids {
            if self.get(id).is_some_and(|it| it.uncertain.is_none()) {
                self.edit(id, |it| it.uncertain = Some(since.clone()));
            }
        }
    }

    /// `computed` says that names may be put together at run time, so that text which alters
    /// something and names no table may alter any.
    fn distrust_mentioned(&mut self, texts: &[&Mentions], since: &Location, computed: bool) {
        let has = |word: &str| texts.iter().any(|it| it.has(word));
        if !texts.iter().any(|it| it.has_ddl) {
            return;
        }
        self.unseen_triggers |= has("trigger") || has("policy");
        if has("index") {
            let tables = || self.relations().map(|it| (it.id, has(&it.name)));
            let may_be_any = computed && !tables().any(|it| it.1);
            let ids: Vec<Id> = tables().filter(|it| it.1 || may_be_any).map(|it| it.0).collect();
            self.unseen_indexes.extend(ids);
        }
        let makes_function = (has("function") || has("procedure")) && !has("trigger");
        if !makes_function && !OBJECT_WORDS.iter().any(|word| has(word)) && computed {
            return;
        }
        self.incomplete.get_or_insert_with(|| since.clone());
        if !texts.iter().any(|it| it.alters) {
            return;
        }
        let types: Vec<Id> =
            self.types.values().filter(|it| has(&it.name)).map(|it| it.id).collect();
        let is_named = |table: &crate::catalog::Relation| {
            has(&table.name) || table.indexes.iter().any(|it| has(&it.name))
        };
        let mut tables: Vec<Id> =
            self.relations().filter(|it| is_named(it)).map(|it| it.id).collect();
        if computed && tables.is_empty() && types.is_empty() {
            tables = self.relations().map(|it| it.id).collect();
        }
        self.distrust_relations(tables, since);
        types.into_iter().for_each(|id| self.edit_type(id, |it| it.uncertain = true));
    }

    /// The bodies of the functions that these calls reach.
    fn reached(&self, calls: &[SmolStr]) -> Vec<Arc<Mentions>> {
        let mut reached: Vec<Arc<Mentions>> = Vec::new();
        let (mut pending, mut seen) = (calls.to_vec(), Vec::new());
        while let Some(call) = pending.pop() {
            let likely = self.functions_tagged(Tag::Object(&call));
            for function in likely.filter(|it| it.name.eq_ignore_ascii_case(&call)) {
                if !seen.contains(&function.id) {
                    seen.push(function.id);
                    pending.extend(function.mentions.calls.iter().cloned());
                    reached.push(function.mentions.clone());
                }
            }
        }
        reached
    }
}

impl Context<'_> {
    pub(super) fn pass_unreadable(&mut self, unreadable: &Unreadable) {
        let found: String = self.text[unreadable.at].chars().take(30).collect();
        let message = match unreadable.problem {
            Problem::Unexpected => format!("reading stopped at `{found}`"),
            Problem::Unfinished => format!("it ends too early, after `{found}`"),
            Problem::Unclosed => "a quote or comment is never closed".to_owned(),
            Problem::MissingSemicolon => {
                "the next statement starts before this one's semicolon".to_owned()
            }
            Problem::OddSpace => "a no-break or invisible space stands here, which the engine takes for part of a name".to_owned(),
            Problem::TooDeep => {
                "it is nested too deeply: the limit is 400 levels of syntax, or 32 of blocks".to_owned()
            }
            Problem::Generated => return self.pass_dynamic(&[&unreadable.mentions]),
            Problem::Included => {
                self.unknown("it runs SQL from elsewhere, which is not read");
                let here = self.here();
                return self.catalog.distrust_all(&here);
            }
        };
        let is_over_limit = unreadable.problem == Problem::TooDeep;
        let effect = self.emit_at(unreadable.at, EffectKind::Unreadable { message, is_over_limit });
        if unreadable.problem == Problem::MissingSemicolon {
            effect.help("add `;`");
        } else if is_over_limit {
            effect.help("flatten it, or split it into several statements");
        }
        self.pass_unmodelled(&unreadable.mentions);
    }

    /// Passes text that may change the objects that it names.
    pub fn pass_unmodelled(&mut self, mentions: &Mentions) {
        self.catalog.distrust_mentioned(&[mentions], &self.here(), false);
        self.forget_emptiness(&[mentions]);
    }

    /// Passes an operation of a migration in code that is not modelled.
    pub(super) fn pass_operation(&mut self, reason: &str, reach: &Reach) {
        let since = self.here();
        self.emit(EffectKind::Unknown { message: reason.to_owned(), quiet: *reach == Reach::Rows });
        match reach {
            Reach::Nothing => {}
            Reach::Rows => {
                self.session.null_columns.clear();
                self.session.uniform_columns.clear();
                let empty = self.catalog.relations().filter(|it| self.is_empty(it));
                let empty: Vec<Id> = empty.map(|it| it.id).collect();
                empty.into_iter().for_each(|id| self.catalog.edit(id, |it| it.empty_in = None));
            }
            Reach::Tables(names) => {
                let named = |name: &String| self.catalog.table_named(name).map(|it| it.id);
                let ids: Vec<Id> = names.iter().filter_map(named).collect();
                self.catalog.incomplete.get_or_insert_with(|| since.clone());
                self.catalog.distrust_relations(ids, &since);
            }
            Reach::Sql(text) => {
                let mentions = Mentions::of_text(text);
                self.catalog.distrust_mentioned(&[&mentions], &since, true);
                self.forget_emptiness(&[&mentions]);
            }
            Reach::Everything => self.catalog.distrust_all(&since),
        }
    }

    /// Passes SQL that is put together at run time, out of any of these texts.
    pub fn pass_dynamic(&mut self, texts: &[&Mentions]) {
        if texts.iter().any(|it| it.has_ddl) {
            self.unknown("it runs SQL that is put together at run time");
        }
        self.catalog.distrust_mentioned(texts, &self.here(), true);
        self.forget_emptiness(texts);
    }

    /// Passes calls of the history's own functions. `arguments` is the range that may name their tables.
    pub fn pass_calls(&mut self, calls: &[SmolStr], arguments: TextRange) {
        let mut bodies = self.catalog.reached(calls);
        self.forget_emptiness(&bodies.iter().map(Arc::as_ref).collect::<Vec<_>>());
        bodies.retain(|it| it.has_ddl);
        if bodies.is_empty() {
            return;
        }
        let mut arguments = Mentions::of_text(&self.text[arguments]);
        (arguments.has_ddl, arguments.alters) = (false, false);
        let texts: Vec<&Mentions> = bodies.iter().map(Arc::as_ref).chain([&arguments]).collect();
        self.unknown("it calls a function that changes the schema");
        self.catalog.distrust_mentioned(&texts, &self.here(), true);
    }

    fn forget_emptiness(&mut self, texts: &[&Mentions]) {
        if !texts
            .iter()
            .any(|it| ["insert", "update", "merge", "copy"].iter().any(|verb| it.has(verb)))
        {
            return;
        }
        self.session.null_columns.clear();
        self.session.uniform_columns.clear();
        let is_filled = |name: &str| texts.iter().any(|it| it.has(name));
        let filled: Vec<Id> = self
            .catalog
            .relations()
            .filter(|it| self.is_empty(it) && is_filled(&it.name))
            .map(|it| it.id)
            .collect();
        filled.into_iter().for_each(|id| self.catalog.edit(id, |it| it.empty_in = None));
    }

    /// Marks whatever differs from `before`, which may or may not have been changed in truth.
    pub fn distrust_changes(&mut self, before: &Catalog) {
        let since = self.here();
        let changed = before.relations.differing(&self.catalog.relations);
        let lost_relation = (changed.iter().filter_map(|id| before.get(*id)))
            .any(|it| self.catalog.get(it.id).is_none_or(|now| now.name != it.name));
        let changed = changed.into_iter().filter(|id| self.catalog.get(*id).is_some()).collect();
        self.catalog.distrust_relations(changed, &since);
        let types = before.types.differing(&self.catalog.types);
        types.into_iter().for_each(|id| self.catalog.edit_type(id, |it| it.uncertain = true));
        if lost_relation
            || before.types.len() > self.catalog.types.len()
            || before.functions.len() > self.catalog.functions.len()
        {
            self.catalog.incomplete.get_or_insert(since);
        }
    }

    pub(super) fn distrust_changes_of_migration(&mut self) {
        let before = self.session.at_begin.clone().unwrap_or_default();
        self.unknown("rolling back to a savepoint is not followed");
        self.distrust_changes(&before);
    }
}
