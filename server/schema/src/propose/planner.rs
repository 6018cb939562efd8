//! Puts statements in their safe form, and shares them out between migrations.

use forewarn_base::{Execution, Finding, Kind, Needs, Stage};

use super::Runner;
use super::writer::Piece;
use crate::catalog::Catalog;
use crate::may_rewrite;
use crate::replay::Session;

pub(super) const ONE_UPDATE: &str =
    "The backfill is one UPDATE. On a big table, run it in batches instead.";
const COPIED: &str = "the rows passed the same constraints before the rebuild";

/// A piece in its final form, and the operation that it comes from.
#[derive(Clone)]
pub(super) struct Placed {
    pub operation: usize,
    pub piece: Piece,
    /// A description for a migration that starts with it.
    pub name: String,
}

/// One migration's pieces, with the catalog that it runs on.
pub(super) struct Group {
    pub before: Catalog,
    pub needs: Needs,
    pub pieces: Vec<Placed>,
}

pub(super) struct Planner {
    runner: Runner,
    closed: Vec<Group>,
    open: Group,
    /// The catalog after all that is placed.
    pub now: Catalog,
    waiting: Vec<Placed>,
    pub notes: Vec<String>,
}

pub(super) fn script<'s>(statements: impl IntoIterator<Item = &'s String>) -> String {
    statements.into_iter().map(|it| format!("{it};\n")).collect()
}

impl Group {
    fn on(before: &Catalog) -> Self {
        Self { before: before.clone(), needs: Needs::Nothing, pieces: Vec::new() }
    }

    pub fn statements(&self) -> impl Iterator<Item = &String> {
        self.pieces.iter().flat_map(|it| &it.piece.statements)
    }
}

impl Planner {
    pub fn new(catalog: &Catalog, runner: Runner) -> Self {
        let (closed, waiting, notes) = Default::default();
        Self { runner, closed, open: Group::on(catalog), now: catalog.clone(), waiting, notes }
    }

    pub fn add(&mut self, operation: usize, piece: Piece) {
        let stages = match &piece.statements[..] {
            [sql] if piece.needs == Needs::Nothing => self.safe_form(sql),
            _ => None,
        };
        let Some(stages) = stages else {
            return self.place(Placed { operation, piece, name: String::new() });
        };
        let mut waits = false;
        for Stage { name, needs, statements, undo } in stages {
            let mut piece = Piece { statements, needs, ..piece.clone() };
            if self.now.is_sqlite() {
                // A rebuild spells out the whole table, so it must run before the next change.
                piece.can_wait = false;
                piece.certain = (!piece.tightens).then_some(COPIED);
            } else if name.starts_with("backfill") {
                self.notes.push(ONE_UPDATE.into());
                piece.undo = Some(undo);
            } else if needs == Needs::Commit && !undo.is_empty() {
                // The catalog would retrace each step, and scan the table to do so.
                piece.undo = Some(undo);
            }
            waits |= piece.can_wait && needs != Needs::Nothing;
            let placed = Placed { operation, name, piece };
            if waits { self.waiting.push(placed) } else { self.place(placed) }
        }
    }

    /// Places what has waited: the validations in one migration, and then each index.
    pub fn catch_up(&mut self) {
        let (validations, indexes): (Vec<_>, Vec<_>) = std::mem::take(&mut self.waiting)
            .into_iter()
            .partition(|it| it.piece.needs == Needs::Commit);
        if !validations.is_empty() {
            self.isolate(Needs::Commit, validations);
        }
        indexes.into_iter().for_each(|it| self.place(it));
    }

    pub fn finish(mut self) -> Vec<Group> {
        self.catch_up();
        self.close();
        self.closed
    }

    fn place(&mut self, placed: Placed) {
        if placed.piece.needs != Needs::Nothing {
            return self.isolate(placed.piece.needs, vec![placed]);
        }
        self.open.pieces.push(placed);
        self.replay_open();
    }

    fn isolate(&mut self, needs: Needs, pieces: Vec<Placed>) {
        self.close();
        (self.open.needs, self.open.pieces) = (needs, pieces);
        self.replay_open();
        self.close();
    }

    /// From its start, because a table is new only within the migration that creates it.
    fn replay_open(&mut self) {
        self.now = self.open.before.clone();
        self.now.run(&script(self.open.statements()), self.runner.execution(self.open.needs));
    }

    fn close(&mut self) {
        if !self.open.pieces.is_empty() {
            self.closed.push(std::mem::replace(&mut self.open, Group::on(&self.now)));
            // No table is new in the migration to come.
            self.now.migration += 1;
        }
    }

    /// The stages of the fix that `check --fix` would offer, if the statement needs one.
    fn safe_form(&self, sql: &str) -> Option<Vec<Stage>> {
        let text = format!("{}{sql};", script(self.open.statements()));
        let (before, usual) = (&self.open.before, self.runner.usual);
        let findings = before.findings_of_last(&text, usual);
        if before.is_sqlite() {
            let stage = |needs, statements| {
                vec![Stage { name: String::new(), needs, statements, undo: Vec::new() }]
            };
            // With foreign keys on, a parent table is only rebuilt outside a transaction.
            let bare = || {
                self.now
                    .findings_of_last(sql, self.runner.bare?)
                    .iter()
                    .find_map(|it| self.now.rebuild_in(it))
            };
            let is_refused = findings.iter().any(|it| it.kind == Kind::Fails);
            let within = findings.iter().find_map(|it| before.rebuild_in(it));
            return within
                .map(|it| stage(Needs::Nothing, it))
                .or_else(|| Some(stage(Needs::NoTransaction, is_refused.then(bare)??)));
        }
        let rewrite = before.with_step(&text, usual, |step| {
            findings
                .iter()
                .filter(|it| may_rewrite(it))
                .find_map(|it| before.rewrite(step, None, it))
        })?;
        let is_possible =
            |it: &Stage| it.needs != Needs::NoTransaction || self.runner.bare.is_some();
        rewrite.stages.iter().all(is_possible).then_some(rewrite.stages)
    }
}

impl Catalog {
    fn findings_of_last(&self, text: &str, execution: Execution) -> Vec<Finding> {
        self.with_step(text, execution, |step| {
            let is_last = |index: usize| index + 1 == step.script.statements.len();
            let replayed = self.clone().replay_in(step, &mut Session::default(), &is_last);
            replayed.statements.last().map(|it| replayed.findings_of(it)).unwrap_or_default()
        })
    }

    /// The statements of the rebuild that a finding offers.
    fn rebuild_in(&self, finding: &Finding) -> Option<Vec<String>> {
        let fix = finding.fixes.iter().find(|it| it.title.starts_with("Rebuild"))?;
        let script = self.parse(&fix.edits.first()?.text);
        Some(script.statements.iter().map(|it| script.text[it.range].to_owned()).collect())
    }
}
