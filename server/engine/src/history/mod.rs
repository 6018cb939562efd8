//! Findings about a history as a whole: its order, its side files, and what the base branch has.

mod downs;
mod edits;
mod files;
mod order;
mod repair;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use forewarn_base::{Finding, Location, Related, Sifted, Snapshot, TextRange};
use forewarn_migrations::{FlawKind, Migration, Sequence, Tool};
use forewarn_schema::Rule;
pub(crate) use repair::{apply_repairs, repair};

pub(crate) use self::downs::has_down;
use crate::comparison::{Comparison, default_comparison};
use crate::engine::Session;
use crate::ignore::Sieve;
use crate::rules::{self, history as rule};
use crate::selection::{Reason, Selection};
use crate::source::Source;
use crate::subject::Subject;
use crate::track::Track;

/// A history beside its base branch.
struct Review<'r, 's> {
    session: &'r mut Session<'s>,
    track: &'r Track,
    /// Nothing without git.
    base: Option<Arc<Comparison>>,
    /// The migrations once the base branch's latest are merged in.
    merged: Sequence,
    findings: Vec<Finding>,
}

/// Those in the files that a check judges, and in the files beside them that the tool skips.
pub(crate) fn check(session: &mut Session<'_>, subject: &Subject, selection: &Selection) -> Sifted {
    let mut review = Review::new(session, &subject.track, selection.comparison.clone());
    review.judge(&selection.files);
    review.stale_sum(&selection.files, subject.whole);
    if subject.whole || !subject.track.judges_a_history() {
        let are_all_judged =
            matches!(selection.reason, Reason::Named | Reason::All | Reason::NoGit);
        review.skipped_files(&|_, is_changed| is_changed || are_all_judged);
    }
    review.sifted()
}

/// Those in one open file, which may be a migration or one that the tool skips.
pub(crate) fn of_file(session: &mut Session<'_>, track: &Track, path: &Path) -> Vec<Finding> {
    let mut review = Review::new(session, track, None);
    match track.history.position(path) {
        Some(index) => {
            let judged = [(index, path.to_owned())];
            review.judge(&judged);
            review.stale_sum(&judged, false);
        }
        None => review.skipped_files(&|skipped, _| skipped == path),
    }
    review.sifted().reported
}

/// Whether the tool will refuse to migrate, or pass a migration over.
pub(crate) fn stops_the_tool(finding: &Finding, tool: Tool) -> bool {
    let fatal = [&rule::DUPLICATE_VERSION, &rule::MULTIPLE_HEADS, &rule::BROKEN_DEPENDENCY];
    tool != Tool::Plain && fatal.iter().any(|it| it.id == finding.rule)
}

impl<'r, 's> Review<'r, 's> {
    fn new(session: &'r mut Session<'s>, track: &'r Track, base: Option<Arc<Comparison>>) -> Self {
        let history = &track.history;
        let base = base.or_else(|| default_comparison(session, history).ok());
        let merged = (base.as_ref())
            .map_or_else(|| history.migrations.clone(), |it| it.merged(&session.files, history));
        Self { session, track, base, merged, findings: Vec::new() }
    }

    fn judge(&mut self, files: &[(usize, PathBuf)]) {
        if self.track.history.unsupported.is_some() || !self.track.judges_a_history() {
            return;
        }
        let migrations = &self.track.history.migrations;
        let ups: Vec<usize> =
            files.iter().filter(|it| migrations[it.0].up == it.1).map(|it| it.0).collect();
        self.flaws(&ups);
        self.order(&ups);
        for &index in &ups {
            self.edit(index);
        }
        self.missing_downs(&ups);
    }

    /// Each goes on the newest of its judged migrations, whose indexes are in order.
    fn flaws(&mut self, judged: &[usize]) {
        let history = &self.track.history;
        for flaw in &history.flaws {
            let is_judged = |path: &Path| {
                history.position(path).is_some_and(|it| judged.binary_search(&it).is_ok())
            };
            let places = flaw.places.iter().filter(|it| is_judged(&it.0));
            let Some(own) = places.max_by_key(|it| !self.is_on_base(&it.0)) else { continue };
            let (rule, other) = match flaw.kind {
                FlawKind::Duplicate => (&rule::DUPLICATE_VERSION, "the other is here"),
                FlawKind::Heads => (&rule::MULTIPLE_HEADS, "another head is here"),
                FlawKind::BrokenLink => {
                    (&rule::BROKEN_DEPENDENCY, "it also involves the migration here")
                }
                FlawKind::Late => (&rule::OUT_OF_ORDER, "the later one is here"),
            };
            if flaw.kind == FlawKind::Late && self.is_on_base(&own.0) {
                continue;
            }
            let others = flaw.places.iter().filter(|it| it.0 != own.0);
            let related = others
                .map(|(path, range)| related(path, range.unwrap_or_default(), other))
                .collect();
            let finding = self.report(rule, &own.0, flaw.message.clone(), &flaw.help);
            finding.location.range =
                own.1.filter(|it| !it.is_empty()).unwrap_or(finding.location.range);
            finding.related = related;
        }
    }

    /// Whether the base branch has the file, or had it where this branch left.
    fn is_on_base(&self, path: &Path) -> bool {
        self.base
            .as_ref()
            .is_some_and(|it| it.revision.has(path) || it.incoming.iter().any(|it| it == path))
    }

    fn report(&mut self, rule: &Rule, path: &Path, message: String, help: &str) -> &mut Finding {
        let text = self.session.files.text(path).ok();
        let finding = rules::on_file(rule, path, text.as_deref(), message);
        self.findings.push_mut(Finding { help: Some(help.to_owned()), ..finding })
    }

    fn sifted(self) -> Sifted {
        let (track, mut all) = (self.track, Sifted::default());
        for finding in self.findings {
            let path = &*finding.location.path;
            let source = match track.history.position(path) {
                Some(index) => self.session.replay(track).source(index, path),
                None => Source::whole(&self.session.files, track, path).into(),
            };
            let sifted =
                Sieve::new(source.file(), &track.config, &track.squawk).sift(vec![finding]);
            all.reported.extend(sifted.reported);
            all.accepted.extend(sifted.accepted);
        }
        all
    }
}

fn related(path: &Path, range: TextRange, message: &str) -> Related {
    Related { location: Location { path: path.into(), range }, message: message.to_owned() }
}

/// The name of a migration's file, or of its folder if it has one.
fn shown(track: &Track, migration: &Migration) -> String {
    let path = migration.up.strip_prefix(&track.history.dir).unwrap_or(&migration.up);
    let has_folder =
        !path.file_name().unwrap_or_default().to_string_lossy().contains(&migration.version);
    let entry = path.parent().filter(|it| has_folder && !it.as_os_str().is_empty()).unwrap_or(path);
    entry.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
