//! Which linters the `lint` command runs, and on what.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use forewarn_lint::{Category, Linter, Reach, Workspace};

use crate::{CONFIG_FILE, Monitor};

pub(crate) struct Wish<'a> {
    pub(crate) reach: &'a Reach,
    pub(crate) fixes: bool,
    /// Without make, its targets replace nothing.
    pub(crate) has_make: bool,
}

pub(crate) struct Step<'a> {
    pub(crate) linter: &'a Linter,
    pub(crate) reach: Reach,
    /// Why it is not run, as a sentence.
    pub(crate) skipped: Option<String>,
    /// The step of the Makefile's target that runs in its place.
    pub(crate) replaced_by: Option<usize>,
    /// Its fixes run although it is skipped, as the target that checks in its place has none.
    pub(crate) only_fixes: bool,
}

/// A step for each linter that has files in the wished reach, in the workspace's order.
pub(crate) fn plan<'a>(
    workspace: &'a Workspace,
    paths: &[PathBuf],
    wish: &Wish<'_>,
) -> Vec<Step<'a>> {
    let step = |linter: &'a Linter| {
        let reach = overlap(&linter.reach(), wish.reach);
        if reach.only.is_empty() {
            return None;
        }
        if linter.is_make_target() {
            return Some(target(linter, workspace, wish));
        }
        let is_whole = reach == overlap(&linter.reach(), &linter.reach());
        let has_files = || paths.iter().any(|it| linter.tool.covers(it) && reach.holds(it));
        let (reach, is_needed) =
            if is_whole { (linter.reach(), true) } else { (reach.clone(), has_files()) };
        is_needed.then(|| Step::new(linter, reach, rewriting(linter, wish)))
    };
    let mut steps: Vec<Step<'a>> = workspace.linters.iter().filter_map(step).collect();
    let runs = steps.iter().enumerate().filter(|(_, it)| it.skipped.is_none() && wish.has_make);
    let targets: Vec<(usize, &Linter)> =
        runs.map(|(at, it)| (at, it.linter)).filter(|(_, it)| it.is_make_target()).collect();
    for step in &mut steps {
        let linter = step.linter;
        let Some(&(at, target)) = targets.iter().find(|it| replaces(it.1, linter, workspace))
        else {
            continue;
        };
        let calls = |it: &Linter| it.tool.calls(&linter.name);
        let is_fixed = targets.iter().any(|(_, it)| calls(it) && it.tool.rewrites().is_some());
        step.replaced_by = Some(at);
        // A linter that the recipe does not call may be one that the project has given up.
        step.only_fixes =
            wish.fixes && linter.tool.declaration().fixes && calls(target) && !is_fixed;
        let what = match (step.only_fixes, calls(target)) {
            (true, _) => "checks instead",
            (false, true) => "runs instead",
            (false, false) => "runs instead, though its recipe does not name this tool",
        };
        step.skipped = Some(format!("The Makefile's target {what}: see {}.", target.name));
    }
    steps
}

impl<'a> Step<'a> {
    pub(crate) fn new(linter: &'a Linter, reach: Reach, skipped: Option<String>) -> Self {
        Self { linter, reach, skipped, replaced_by: None, only_fixes: false }
    }
}

/// Skips each linter whose findings another will report. It asks that one's program, to be sure.
pub(crate) fn skip_doubles(steps: &mut [Step<'_>], monitor: &dyn Monitor) {
    for step in steps.iter_mut().filter(|it| it.skipped.is_none()) {
        if let Some(other) = &step.linter.stand_in
            && super::run(other, monitor, |run| Ok(other.tool.can_stand_in(run))).result == Ok(true)
        {
            step.skipped = Some(format!("Its checks are among those of {}.", other.name));
        }
    }
}

/// A target cannot be narrowed, so it runs only where its own folder, or all in it, is wanted.
fn target<'a>(linter: &'a Linter, workspace: &Workspace, wish: &Wish<'_>) -> Step<'a> {
    let packages = workspace.packages.iter().filter(|it| !it.is_container);
    let mut inside = packages.filter(|it| it.dir.starts_with(&linter.dir));
    let skipped = if wish.reach.holds(&linter.dir) || inside.all(|it| wish.reach.holds(&it.dir)) {
        rewriting(linter, wish)
    } else {
        Some("It covers more packages than were asked for.".into())
    };
    Step::new(linter, linter.reach(), skipped)
}

fn rewriting(linter: &Linter, wish: &Wish<'_>) -> Option<String> {
    let why = linter.tool.rewrites().filter(|_| !wish.fixes)?;
    Some(format!("It runs only under `--fix`: {why}."))
}

/// A command that the config adds was asked for by name, and is never replaced.
fn replaces(target: &Linter, linter: &Linter, workspace: &Workspace) -> bool {
    let is_raw = !linter.is_make_target() && !linter.reason.path.ends_with(CONFIG_FILE);
    let is_beside = linter.dir == target.dir;
    // Where several folders use a tool, the recipe may call it for only one of them.
    let namesakes = workspace.linters.iter().filter(|it| it.name == linter.name);
    let below: Vec<&Linter> = namesakes.filter(|it| it.dir.starts_with(&target.dir)).collect();
    let is_meant = is_beside || matches!(below[..], [only] if only.dir == linter.dir);
    let formats = |it: &Linter| it.category() == Category::Format;
    let is_called =
        is_meant && (formats(linter) || !formats(target)) && target.tool.calls(&linter.name);
    is_raw && (is_beside && linter.category() == target.category() || is_called)
}

/// What both hold, in as few folders as it takes.
fn overlap(one: &Reach, other: &Reach) -> Reach {
    let holds = |dir: &Path| one.holds(dir) && other.holds(dir);
    let lists = [&one.only, &one.skip, &other.only, &other.skip];
    let borders: BTreeSet<&PathBuf> = lists.into_iter().flatten().collect();
    let borders = borders.into_iter().filter(|dir| holds(dir) != dir.parent().is_some_and(holds));
    let (only, skip) = borders.cloned().partition(|dir| holds(dir));
    Reach { only, skip }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reach(only: &[&str], skip: &[&str]) -> Reach {
        let paths = |names: &[&str]| names.iter().map(PathBuf::from).collect();
        Reach { only: paths(only), skip: paths(skip) }
    }

    #[test]
    fn a_linter_at_the_top_serves_the_packages_that_have_none_of_their_own() {
        let linter = reach(&["/p"], &["/p/b"]);
        let wanted = reach(&["/p/a", "/p/a/web/api", "/p/b"], &["/p", "/p/a/web", "/p/c"]);
        assert_eq!(overlap(&linter, &wanted), reach(&["/p/a", "/p/a/web/api"], &["/p/a/web"]));
        assert_eq!(overlap(&linter, &reach(&["/p/b"], &[])), reach(&[], &[]));
        assert_eq!(overlap(&linter, &reach(&["/"], &[])), linter);
    }
}
