//! Replays a history with and without a fix, to see that the fix helps and harms nothing.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

use forewarn_base::{Direction, Finding, Kind, Severity, Snapshot};
use forewarn_schema::Catalog;

use crate::replay::apply;
use crate::source::Source;
use crate::track::Track;

#[derive(Clone, Copy)]
pub(super) struct Side<'a> {
    pub files: &'a dyn Snapshot,
    pub track: &'a Track,
}

/// What a fix promises.
pub(super) struct Claim<'a> {
    pub fixed: &'a [&'a Finding],
    /// It takes another way to the same schema, and draws no warning on it.
    pub is_equivalent: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Verdict {
    Holds,
    /// All is well on the way up.
    BreaksRollback,
    Fails,
}

/// Findings by rule, whatever the config and comments make of them.
#[derive(Clone, Default)]
struct Counts(HashMap<&'static str, (usize, Kind, Severity)>);

impl Counts {
    fn of(&self, rule: &str) -> usize {
        self.0.get(rule).map_or(0, |it| it.0)
    }

    fn add(&mut self, findings: &[Finding]) {
        for Finding { rule, kind, severity, .. } in findings {
            self.0.entry(rule).or_insert((0, *kind, *severity)).0 += 1;
        }
    }
}

/// Where some migrations lead, and what is found on the way.
#[derive(Clone)]
struct Run {
    catalog: Catalog,
    up: Counts,
    both_ways: Counts,
}

/// Tries fixes of one migration.
pub(super) struct Trials<'a> {
    old: Side<'a>,
    index: usize,
    /// The catalog before the migration.
    start: Catalog,
    /// The history without a fix, and its outline, by how many migrations at its end were left out.
    controls: RefCell<HashMap<usize, (Run, Vec<String>)>>,
    /// How many statements have been replayed, as a measure of the time taken.
    pub effort: Cell<usize>,
}

impl<'a> Trials<'a> {
    pub fn new(old: Side<'a>, index: usize, start: Catalog) -> Self {
        Self { old, index, start, controls: RefCell::default(), effort: Cell::new(0) }
    }

    pub fn judge(&self, claim: &Claim<'_>, new: Side<'_>) -> Verdict {
        let (olds, news) = (&self.old.track.history.migrations, &new.track.history.migrations);
        let pairs = olds[self.index + 1..].iter().rev().zip(news.iter().rev());
        let later = pairs.take_while(|it| it.0 == it.1).count();
        let mut controls = self.controls.borrow_mut();
        let mut control = |skipped: usize| {
            let run = || {
                let run = self.run(self.old, skipped);
                let outline = outline(&run.catalog);
                (run, outline)
            };
            controls.entry(skipped).or_insert_with(run).clone()
        };
        let ((mut before, schema), mut after) = (control(later), self.run(new, later));
        // On the same schema, later migrations do what they did.
        if schema != outline(&after.catalog) {
            if claim.is_equivalent {
                return Verdict::Fails;
            } else if later > 0 {
                (before, after) = (control(0).0, self.run(new, 0));
            }
        }
        if claim.is_met(&before.both_ways, &after.both_ways) {
            Verdict::Holds
        } else if claim.is_met(&before.up, &after.up) {
            Verdict::BreaksRollback
        } else {
            Verdict::Fails
        }
    }

    /// From the fixed migration on, but for the last `skipped`.
    fn run(&self, side: Side<'_>, skipped: usize) -> Run {
        let (up, both_ways) = Default::default();
        let mut run = Run { catalog: self.start.clone(), up, both_ways };
        let migrations = &side.track.history.migrations;
        for (index, migration) in
            migrations[..migrations.len() - skipped].iter().enumerate().skip(self.index)
        {
            let source = |path| Source::of(side.files, side.track, index, path);
            let found = self.findings(&mut run.catalog, &source(&migration.up), Direction::Up);
            run.up.add(&found);
            run.both_ways.add(&found);
            let down = source(migration.down.as_ref().unwrap_or(&migration.up));
            run.both_ways.add(&self.findings(&mut run.catalog.clone(), &down, Direction::Down));
        }
        run
    }

    fn findings(
        &self,
        catalog: &mut Catalog,
        source: &Source,
        direction: Direction,
    ) -> Vec<Finding> {
        let step = source.step(direction).ok().flatten();
        self.effort.update(|it| it + step.map_or(0, |step| step.script.statements.len()));
        match apply(catalog, source, direction, true) {
            Ok(replayed) => replayed.map_or(Vec::new(), |it| it.findings()),
            Err(gap) => vec![gap.finding(&source.path, None)],
        }
    }
}

/// Its lines in any order, since stages may make things in another.
fn outline(catalog: &Catalog) -> Vec<String> {
    let sql = catalog.to_sql();
    let lines = sql.lines().filter(|line| !line.is_empty() && !line.starts_with("--"));
    let mut lines: Vec<String> = lines.map(|it| it.trim_end_matches([',', ';']).into()).collect();
    lines.sort();
    lines
}

impl Claim<'_> {
    fn is_met(&self, before: &Counts, after: &Counts) -> bool {
        let is_gone = |fixed: &&Finding| after.of(fixed.rule) < before.of(fixed.rule);
        // A statement that was refused had no other consequence to be warned of.
        let was_refused = self.fixed.iter().any(|it| it.kind == Kind::Fails);
        let is_harm = |kind, severity| match kind {
            Kind::Fails => true,
            Kind::Unanalysed => severity >= Severity::Warning,
            Kind::DataLoss => !was_refused,
            Kind::Blocks | Kind::Breaks | Kind::Dialect | Kind::History => self.is_equivalent,
            Kind::MayFail | Kind::Style | Kind::Lint | Kind::Gate => false,
            Kind::Security | Kind::Performance | Kind::Upkeep => false,
        };
        let mut risen = after.0.iter().filter(|(rule, (count, ..))| *count > before.of(rule));
        self.fixed.iter().all(is_gone) && !risen.any(|(_, it)| is_harm(it.1, it.2))
    }
}
