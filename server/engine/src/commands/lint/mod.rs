//! `lint`: the project's own linters, run on what is saved.

mod choice;
mod markdown;
mod report;
mod running;

use std::path::{Path, PathBuf};

use choice::{Chooser, Chosen, LintScope};
use clap::Args;
use forewarn_base::{Severity, Snapshot};
use forewarn_host::{Disk, Overlay, find_program, relative};
use forewarn_lint::{Package, Problem, Trouble, Workspace};
pub use report::{LintReport, LinterRun, LinterStatus};
use report::{LintSummary, title};
use running::{Outcome, Results, run_steps};
use serde::Deserialize;

use super::check::FailOn;
use super::finding::Places;
use super::{Reply, Report, ReportedFinding, Tally};
use crate::lint::{self, Step, Wish};
use crate::words::count;
use crate::{Engine, Error, Monitor};

pub(super) const HOW_TO_ADD: &str = "Give a supported tool its config file, give the Makefile a \
    `lint` target, or add any other command under `[[lint.commands]]` in forewarn.toml.";

#[derive(Clone, Debug, Default, Args, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct LintArgs {
    /// Which packages: backend, frontend or all [default: all]
    scope: Option<String>,
    /// Let the tools rewrite files, then report what is left
    #[arg(long)]
    pub(super) fix: bool,
    /// Only the package in this folder, or `all` for each one that the scope fits
    #[arg(long, value_name = "DIR")]
    pub(super) package: Option<PathBuf>,
    /// The lowest severity that makes the exit status 1
    #[arg(long, value_name = "SEVERITY", value_enum, default_value_t)]
    fail_on: FailOn,
    /// Make the exit status 2 if any linter is unavailable
    #[arg(long)]
    require_tools: bool,
    /// List every finding, and not only each linter's first ten
    #[arg(long)]
    show_all: bool,
    #[arg(skip)]
    #[serde(skip)]
    pub(super) is_unattended: bool,
}

impl LintArgs {
    pub(super) fn run(
        &self,
        engine: &Engine,
        cwd: &Path,
        monitor: &dyn Monitor,
    ) -> Result<Reply, Error> {
        let files = Overlay { disk: &Disk::default(), buffers: Default::default() };
        let workspace = lint::workspace(&files, cwd, Some(cwd));
        let root = &workspace.root;
        if !workspace.mistakes.is_empty() {
            return Err(Error(workspace.mistakes.join("\n")));
        }
        let packages: &[Package] = &workspace.packages;
        let mut chosen = match (Chooser { args: self, packages, root, cwd }).choose()? {
            Ok(chosen) => chosen,
            Err(question) => return Ok(Reply::NeedsAnswer(question)),
        };
        let has_make = find_program(&["make"], root, root).is_some();
        let wish = Wish { reach: &chosen.reach, fixes: self.fix, has_make };
        let has_linters = !workspace.linters.is_empty();
        let paths = if has_linters { files.files_under(root) } else { Vec::new() };
        let mut steps = lint::plan(&workspace, &paths, &wish);
        lint::skip_doubles(&mut steps, monitor);
        chosen.notes.extend(gaps(&workspace, &chosen, steps.is_empty(), cwd));
        chosen.notes.extend(unsaved(engine, &steps, cwd));
        let results = run_steps(&mut steps, root, cwd, self.fix, monitor);
        chosen.notes.extend(cut_short(&steps, &results));
        if monitor.is_cancelled() {
            return Err(cancelled(&results, cwd));
        }
        Ok(Reply::Done(Report::Lint(Box::new(self.report(chosen, &steps, results, cwd)))))
    }

    fn report(
        &self,
        chosen: Chosen,
        steps: &[Step<'_>],
        results: Results,
        cwd: &Path,
    ) -> LintReport {
        let disk = Disk::default();
        let (mut places, mut findings) = (Places::new(&disk, cwd), Vec::new());
        let block = |(step, outcome)| block(step, outcome, cwd, &mut places, &mut findings);
        let linters: Vec<LinterRun> = steps.iter().zip(results.outcomes).map(block).collect();
        let tally = Tally::new(findings.iter().map(|it| it.severity), 0, self.fail_on);
        let spelt = |path: &PathBuf| relative(cwd, path);
        LintReport {
            scope: chosen.scope,
            summary: LintSummary::new(tally, &linters),
            findings,
            linters,
            fixed: self.fix.then(|| results.fixed.iter().map(spelt).collect()),
            changed_during_check: results.changed_during_check.iter().map(spelt).collect(),
            notes: chosen.notes,
            shows_all: self.show_all,
            requires_tools: self.require_tools,
        }
    }
}

/// Adds the linter's findings to `findings`, by file and place.
fn block(
    Step { linter, reach, skipped, .. }: &Step<'_>,
    Outcome { commands, mut problems, trouble }: Outcome,
    cwd: &Path,
    places: &mut Places<'_>,
    findings: &mut Vec<ReportedFinding>,
) -> LinterRun {
    // One on the marker is about the whole run. A target may stand in for the runs beneath it.
    let is_wanted = |it: &Problem| {
        let path = &*it.source.path;
        reach.holds(path) || path == linter.reason.path || linter.is_make_target()
    };
    problems.retain(is_wanted);
    if linter.is_make_target() {
        problems.iter_mut().for_each(|it| it.help = it.help.as_deref().map(lint::quoted));
    }
    problems.sort_by_cached_key(|it| (it.source.path.clone(), it.range.start));
    let range = findings.len()..findings.len() + problems.len();
    findings.extend(problems.into_iter().map(|it| places.problem(&linter.name, it)));
    let (status, message, output) = match trouble {
        Some(Trouble::Unavailable(why)) => (LinterStatus::Unavailable, Some(why), None),
        Some(Trouble::Crashed { how, output }) => (LinterStatus::Crashed, Some(how), Some(output)),
        Some(Trouble::Cancelled) => (LinterStatus::Crashed, Some("was cancelled".into()), None),
        None if skipped.is_some() => (LinterStatus::Skipped, skipped.clone(), None),
        None if range.is_empty() => (LinterStatus::Passed, None, None),
        None => (LinterStatus::Findings, None, None),
    };
    LinterRun {
        name: linter.name.clone(),
        category: linter.category(),
        dir: relative(cwd, &linter.dir),
        commands,
        status,
        findings: range.len(),
        message,
        output,
        range,
    }
}

/// Sentences on what is not linted.
fn gaps(workspace: &Workspace, chosen: &Chosen, has_no_steps: bool, cwd: &Path) -> Vec<String> {
    let notes = workspace.notes.iter();
    let mut notes: Vec<String> =
        notes.map(|it| format!("`{}` {}.", relative(cwd, &it.path), it.text)).collect();
    let disabled = workspace.disabled.iter().filter(|it| {
        chosen.reach.holds(&it.dir) || chosen.reach.only.iter().any(|dir| it.reach().holds(dir))
    });
    let disabled: Vec<String> =
        disabled.map(|it| title(&it.name, &relative(cwd, &it.dir))).collect();
    if !disabled.is_empty() {
        notes.push(format!("Switched off in forewarn.toml: {}.", disabled.join(", ")));
    } else if has_no_steps {
        let place = if workspace.linters.is_empty() { "" } else { " for this part of the project" };
        notes.push(format!("No linter was detected{place}. {HOW_TO_ADD}"));
    }
    notes
}

/// Sentences on the failed targets that stand for several tools.
fn cut_short(steps: &[Step<'_>], results: &Results) -> Vec<String> {
    let note = |(at, step): (usize, &Step<'_>)| {
        let replaced = steps.iter().filter(|it| it.replaced_by == Some(at));
        let called = replaced.map(|it| it.linter.name.as_str());
        let called: Vec<&str> = called.filter(|it| step.linter.tool.calls(it)).collect();
        let has_failed =
            results.outcomes[at].problems.iter().any(|it| it.severity == Severity::Error);
        (has_failed && called.len() > 1).then(|| {
            format!(
                "make stops at the first command that fails, so {} may not have run all of {}.",
                step.linter.name,
                called.join(", ")
            )
        })
    };
    steps.iter().enumerate().filter_map(note).collect()
}

/// The tools read the disk, and not an editor's buffers.
fn unsaved(engine: &Engine, steps: &[Step<'_>], cwd: &Path) -> Vec<String> {
    let files = engine.fresh_session().files;
    let lines = |files: &dyn Snapshot, path: &Path| {
        files.text(path).ok().map(|text| text.replace("\r\n", "\n").trim_end().to_owned())
    };
    let is_linted = |path: &Path| steps.iter().any(|it| it.linter.covers(path));
    let paths = files.buffers.keys().filter(|path| is_linted(path));
    let paths = paths.filter(|path| lines(&files, path) != lines(files.disk, path));
    paths
        .map(|it| format!("`{}` has unsaved changes, which were not linted.", relative(cwd, it)))
        .collect()
}

fn cancelled(results: &Results, cwd: &Path) -> Error {
    let changed = results.fixed.iter().chain(&results.changed_during_check);
    let changed: Vec<String> = changed.map(|it| relative(cwd, it)).collect();
    Error(match changed.len() {
        0 => "cancelled, and no file was changed".into(),
        files => {
            format!("cancelled after {} changed: {}", count(files, "file"), changed.join(", "))
        }
    })
}
