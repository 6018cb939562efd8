//! Notes the extras of a statement that has just been applied.

use forewarn_base::TextRange;
use forewarn_sql::Token;
use forewarn_sql::ast::{
    AlterRelation, Change, CreateTable, CreateView, MaintenanceKind, Name, Other, Path, Policy,
    StatementKind,
};

use super::actions::{self, Setting, covered, tokens};
use super::{DEFERRAL, Extra, Form, HEAD, POLICY, PRIVILEGES, TAIL, TRIGGER};
use crate::catalog::{Id, Index, Relation};
use crate::replay::Context;

/// The tokens outside all brackets, the brackets included, each with its place in the list.
fn outermost<'t>(tokens: &'t [Token<'t>]) -> impl Iterator<Item = (usize, &'t Token<'t>)> {
    let mut depth = 0;
    tokens.iter().enumerate().filter(move |(_, token)| {
        depth -= i32::from(token.is(")"));
        let is_outside = depth == 0;
        depth += i32::from(token.is("("));
        is_outside
    })
}

/// Where the bracket that opens at the start of the list closes.
fn closing(tokens: &[Token<'_>]) -> Option<usize> {
    outermost(tokens).find(|it| it.1.is(")")).map(|it| it.0)
}

impl Context<'_> {
    pub(crate) fn record_extras(&mut self, statement: &StatementKind) {
        use StatementKind::*;
        if !self.catalog.is_postgres() && !self.catalog.is_mysql_family() {
            return;
        }
        match statement {
            CreateTable(it) => self.on(&it.name, |cx, table| cx.extras_of_table(table, it)),
            AlterRelation(it) => self.on(&it.name, |cx, table| cx.extras_of_alter(table, it)),
            CreateIndex(it) => self.on(&it.table, Self::extras_of_new_parts),
            CreateView(it) => self.on(&it.name, |cx, view| cx.extras_of_view(view, it)),
            CreateSequence(it) => self.on(&it.name, |cx, sequence| {
                let text = &cx.text[it.name.range().end..cx.range.end];
                let options = actions::of_sequence(text, &tokens(text, cx.catalog.dialect()));
                cx.set_all(sequence, sequence.id, options);
            }),
            CreateTrigger(it) => self.on(&it.table, |cx, table| {
                cx.catalog.extras.remove(&(
                    table.id,
                    table.id,
                    format!("{TRIGGER}{}", it.name.text).into(),
                ));
            }),
            Maintenance(it) if it.kind == MaintenanceKind::Cluster => {
                it.targets.iter().take(1).for_each(|it| self.on(it, Self::record_clustering));
            }
            Policy(it) => self.on(&it.table, |cx, table| cx.extras_of_policy(table, it)),
            Comment { on, is_column } => self.record_comment(on, *is_column).unwrap_or(()),
            Other(it) if ["grant", "revoke"].contains(&it.head[0].as_str()) => {
                self.record_privileges(it)
            }
            _ => {}
        }
    }

    fn on(&mut self, path: &Path, record: impl FnOnce(&mut Self, &Relation)) {
        if let Some(relation) = self.find_relation(path) {
            record(self, &relation);
        }
    }

    fn set_extra(
        &mut self,
        relation: &Relation,
        on: Id,
        form: Form,
        (key, value, initial): Setting,
    ) {
        let key = (relation.id, on, key.into());
        if self.catalog.spelling(&value) == self.catalog.spelling(&initial) {
            self.catalog.extras.remove(&key);
        } else {
            self.catalog
                .extras
                .insert(key, Extra { form, value: value.into(), initial: initial.into() });
        }
    }

    fn set_all(&mut self, relation: &Relation, on: Id, settings: Vec<Setting>) {
        settings.into_iter().for_each(|it| self.set_extra(relation, on, Form::Action, it));
    }

    fn set_inline(&mut self, relation: &Relation, on: Id, key: &str, value: &str) {
        self.set_extra(
            relation,
            on,
            Form::Inline,
            (key.to_owned(), value.to_owned(), String::new()),
        );
    }

    fn is_here(&self, at: &forewarn_base::Location) -> bool {
        at.path == *self.path && self.range.contains(at.range)
    }

    /// PostgreSQL's `WITH (...)` in a stretch of the statement.
    fn storage_options(&mut self, relation: &Relation, range: TextRange) {
        let text = &self.text[range];
        let all = tokens(text, self.catalog.dialect());
        let with = outermost(&all).find(|it| it.1.is("with")).map(|it| &text[it.1.start..]);
        let options = with.and_then(|it| actions::options(it, self.catalog));
        self.set_all(relation, relation.id, options.unwrap_or_default());
    }

    fn extras_of_table(&mut self, table: &Relation, statement: &CreateTable) {
        if !table.origin.as_ref().is_some_and(|it| self.is_here(&it.at)) {
            return;
        }
        self.extras_of_new_parts(table);
        let end = statement.query.as_ref().map_or(self.range.end, |it| it.range.start);
        let range = TextRange::new(statement.name.range().end, end);
        if self.catalog.is_postgres() && self.text[range].to_ascii_lowercase().contains("with") {
            return self.storage_options(table, range);
        }
        for option in
            statement.options.iter().filter(|_| self.catalog.is_mysql_family()).collect::<Vec<_>>()
        {
            let text = &self.text[option.range];
            match option.name.as_str() {
                "comment" => self.set_all(
                    table,
                    table.id,
                    actions::comment(&tokens(text, self.catalog.dialect())),
                ),
                "partition by" => self.set_all(table, table.id, vec![actions::partitioning(text)]),
                _ => {}
            }
        }
    }

    fn extras_of_alter(&mut self, table: &Relation, statement: &AlterRelation) {
        self.extras_of_new_parts(table);
        for action in &statement.actions {
            let on = match &action.change {
                Change::AlterColumn { name, .. } => table.column(&name.text).map(|it| it.id),
                Change::Other(words) => self.alter_part(table, words).or(Some(table.id)),
                _ => Some(table.id),
            };
            if let Some((on, settings)) =
                on.zip(actions::settings(self.catalog, table, self.text, action))
            {
                self.set_all(table, on, settings);
            }
        }
    }

    /// ALTER INDEX ... INVISIBLE, and ALTER CONSTRAINT ... DEFERRABLE.
    fn alter_part(&mut self, table: &Relation, words: &[Name]) -> Option<Id> {
        let phrase: Vec<String> = words.iter().map(|it| it.text.to_lowercase()).collect();
        let name = &words.get(2)?.text;
        match phrase.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["alter", "index", _, state] => {
                let id = table.index(name)?.id;
                let tail = self.catalog.inline(table.id, id, TAIL).replace(" INVISIBLE", "");
                let state = if state == "invisible" { " INVISIBLE" } else { "" };
                self.set_inline(table, id, TAIL, (tail + state).trim());
            }
            ["alter", "constraint", _, ref state @ ..]
                if state.iter().any(|it| it.starts_with("deferr")) =>
            {
                let at = table.constraint(name)?.at.clone();
                let clause = match state {
                    ["not", ..] => None,
                    [.., "deferred"] => Some("DEFERRABLE INITIALLY DEFERRED"),
                    _ => Some("DEFERRABLE"),
                };
                self.catalog.edit(table.id, |it| {
                    it.clauses.retain(|it| it.0 != at);
                    it.clauses.extend(clause.map(|it| (at, it.into())));
                });
            }
            _ => {}
        }
        None
    }

    fn extras_of_new_parts(&mut self, table: &Relation) {
        for index in table.indexes.iter().filter(|it| it.made_for.is_none()) {
            if self.is_here(&index.at) {
                self.extras_of_index(table, index);
            }
        }
        for column in table.columns.iter().filter(|it| it.identity.is_some()) {
            let Some(at) = column.origin.as_ref().map(|it| &it.at).filter(|it| self.is_here(it))
            else {
                continue;
            };
            let text = &self.text[at.range];
            let all =
                if text.contains('(') { tokens(text, self.catalog.dialect()) } else { Vec::new() };
            let start = all.windows(2).position(|it| it[0].is("identity") && it[1].is("("));
            let options = start.map(|at| &all[at + 1..]).and_then(|it| Some(&it[..=closing(it)?]));
            self.set_inline(table, column.id, TAIL, covered(text, options.unwrap_or_default()));
        }
    }

    fn extras_of_index(&mut self, table: &Relation, index: &Index) {
        let text = &self.text[index.at.range];
        let all = tokens(text, self.catalog.dialect());
        let has =
            |words: [&str; 2]| all.windows(2).any(|it| it[0].is(words[0]) && it[1].is(words[1]));
        let is_on_column = table.columns.iter().any(|it| it.is_written_around(&index.at));
        let after_keys =
            closing(&all).filter(|_| !is_on_column).map_or(&[][..], |at| &all[at + 1..]);
        let mut tail = Vec::new();
        for (at, token) in outermost(after_keys).take_while(|it| !it.1.is("where")) {
            let rest = &after_keys[at..];
            let length = match token.text.to_ascii_lowercase().as_str() {
                "with" if self.catalog.is_postgres() => closing(rest).map_or(0, |it| it + 1),
                "with" => 3,
                "comment" => 2,
                _ => 0,
            };
            tail.extend(rest.get(..length).filter(|_| length > 0).map(|it| covered(text, it)));
            tail.extend(token.is("invisible").then_some("INVISIBLE"));
        }
        let nulls = if has(["not", "distinct"]) && has(["nulls", "not"]) {
            "NULLS NOT DISTINCT"
        } else {
            ""
        };
        let deferral = if has(["initially", "deferred"]) { "INITIALLY DEFERRED" } else { "" };
        for (key, value) in [(HEAD, nulls), (TAIL, &tail.join(" ")), (DEFERRAL, deferral)] {
            if !value.is_empty() {
                self.set_inline(table, index.id, key, value);
            }
        }
    }

    fn extras_of_view(&mut self, view: &Relation, statement: &CreateView) {
        if statement.if_not_exists && !view.origin.as_ref().is_some_and(|it| self.is_here(&it.at)) {
            return;
        }
        let before = TextRange::new(self.range.start, statement.query.range.start);
        let tail = self.text[statement.query.range.end..self.range.end].trim();
        self.set_inline(view, view.id, TAIL, if statement.materialized { "" } else { tail });
        if self.catalog.is_postgres() {
            // A view that is replaced loses its options.
            let options = self.catalog.extras_of(view.id).filter(|it| it.1.starts_with("option "));
            for key in options.map(|it| (view.id, it.0, it.1.clone())).collect::<Vec<_>>() {
                self.catalog.extras.remove(&key);
            }
            return self.storage_options(view, before);
        }
        let text = &self.text[before];
        let all = tokens(text, self.catalog.dialect());
        let head = all.split(|it| it.is("view")).next().unwrap_or_default();
        let skipped = head.iter().take_while(|it| it.is_any(&["create", "or", "replace"])).count();
        self.set_inline(view, view.id, HEAD, covered(text, &head[skipped..]));
    }

    /// The catalog keeps only a policy's last statement, which may be an ALTER.
    fn extras_of_policy(&mut self, table: &Relation, statement: &Policy) {
        let prefix = format!("{POLICY}{} ", statement.name.text);
        let earlier = self.catalog.extras_of(table.id).filter(|it| it.1.starts_with(&prefix));
        let earlier: Vec<_> = earlier.map(|it| (table.id, it.0, it.1.clone())).collect();
        let number = if statement.alters { earlier.len() } else { 0 };
        earlier.iter().skip(number).for_each(|it| drop(self.catalog.extras.remove(it)));
        self.set_inline(table, table.id, &format!("{prefix}{number:04}"), &self.text[self.range]);
    }

    fn record_comment(&mut self, on: &Path, is_column: bool) -> Option<()> {
        let (relation, id) = if is_column {
            let table = self.find_relation(&on.parent()?)?;
            (table.clone(), table.column(&on.name.text)?.id)
        } else {
            let whole = || self.find_relation(on).map(|it| (it.clone(), it.id));
            self.find_index(on).map(|(table, index)| (table, index.id)).or_else(whole)?
        };
        let text = &self.text[on.range().end..self.range.end];
        let value = covered(text, tokens(text, self.catalog.dialect()).get(1..)?).to_owned();
        self.set_extra(
            &relation,
            id,
            Form::Comment,
            ("comment".to_owned(), value, "NULL".to_owned()),
        );
        Some(())
    }

    /// CLUSTER ... USING also marks the index for the next time.
    fn record_clustering(&mut self, table: &Relation) {
        if let [.., using, index] = &tokens(&self.text[self.range], self.catalog.dialect())[..]
            && using.is("using")
        {
            self.set_all(
                table,
                table.id,
                vec![actions::clustering(&format!("CLUSTER ON {}", index.text))],
            );
        }
    }

    /// Only that there are some, for a rollback to say that they do not come back.
    fn record_privileges(&mut self, statement: &Other) {
        let named = statement.mentions.names.iter().flat_map(|it| self.catalog.ever_named(it));
        for relation in named.cloned().collect::<Vec<_>>() {
            self.set_inline(&relation, relation.id, PRIVILEGES, PRIVILEGES);
        }
    }
}
