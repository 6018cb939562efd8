//! A Makefile's migrate targets, which come before the tool's own commands.

mod doubts;
mod expand;
mod glob;
mod makefile;
mod outline;
mod reach;
mod recipe;
mod shell;
mod walk;

use std::path::{Path, PathBuf};

pub use expand::Expanded;
pub use makefile::{MAKEFILE_NAMES, Makefile, Rule};
pub use outline::Outline;
pub(super) use reach::Reach;
use recipe::DOWN_VERBS;
pub(super) use recipe::Recipe;

use super::connection::{Missing, Site};
use super::{Action, Invocation};
use crate::Tool;
use crate::project::{parent_of, resolve};

const FOLDER_FLAGS: [&str; 8] = [
    "-path",
    "--path",
    "-source",
    "--source",
    "-dir",
    "--dir",
    "--migrations-dir",
    "--migration-dir",
];
const UP_VERBS: [&str; 12] = [
    "db:prepare",
    "db:migrate:up",
    "migrate:up",
    "up",
    "migrate",
    "run",
    "deploy",
    "apply",
    "upgrade",
    "db:migrate",
    "migrate:latest",
    "push",
];
const IDLE_VERBS: [&str; 8] =
    ["status", "info", "list", "add", "new", "diff", "hash", "--create-only"];
/// A count that no recipe has of itself.
const TELLTALE: usize = 7919;

#[derive(Clone)]
pub(super) struct Target {
    pub makefile: PathBuf,
    pub name: String,
    /// The `NAME=value` words that give it a count.
    arguments: Vec<(String, String)>,
    pub recipe: Recipe,
    /// How many migrations one run undoes, if that can be read.
    pub count: Option<usize>,
}

impl Target {
    pub fn invocation(&self) -> Invocation {
        let mut call =
            Invocation::new(&["make", "gmake"], parent_of(&self.makefile), &[&self.name]);
        call.args.extend(self.arguments.iter().map(|(name, value)| format!("{name}={value}")));
        call
    }

    /// Whether it is given this variable on the command line.
    pub fn is_given(&self, name: &str) -> bool {
        self.arguments.iter().any(|it| it.0 == name)
    }

    fn applies(&self, tool: Tool) -> bool {
        self.recipe.calls(tool).iter().any(|it| applies(&it.0))
    }

    /// Why it must not be run for this action, as a clause.
    pub fn objection(&self, site: &Site<'_>, action: Action) -> Option<String> {
        let tool = site.history.tool;
        if let Some(command) = self.recipe.wipe() {
            return Some(format!("it would wipe the database with `{command}`"));
        }
        let undoes = self.recipe.does(tool, &DOWN_VERBS);
        match action {
            Action::Status if undoes || self.applies(tool) => {
                Some("it also changes the database".into())
            }
            Action::Status
                if self.recipe.targets.iter().any(|it| migrates(it))
                    || self.recipe.may_do_more_than_report(site) =>
            {
                Some("it may also change the database".into())
            }
            Action::Up if undoes => Some("it also undoes migrations".into()),
            _ => None,
        }
    }
}

/// Alone, `migrate` is a verb. Before some words it only names a group of commands.
fn applies(call: &shell::Command) -> bool {
    let has = |verbs: &[&str]| call.words[1..].iter().any(|it| verbs.contains(&it.as_str()));
    has(&UP_VERBS) && !has(&IDLE_VERBS)
}

/// Whether a target's name surely means up or down.
fn migrates(name: &str) -> bool {
    [Action::Up, Action::Down(1)].into_iter().any(|it| rank(name, it).is_some_and(|it| it < VAGUE))
}

/// The Makefiles above a history, nearest first.
pub(super) fn makefiles(site: &Site<'_>) -> Vec<PathBuf> {
    let in_folder = |dir: &Path| {
        MAKEFILE_NAMES.iter().find(|it| site.project.has(dir, it)).map(|it| dir.join(it))
    };
    site.project.ancestors(&site.history.dir).filter_map(in_folder).collect()
}

fn read(site: &Site<'_>, path: &Path, arguments: &[(String, String)]) -> Makefile {
    Makefile::read(site.project.snapshot, path, site.for_make().all(), arguments)
}

/// Records what the Makefiles set, as a place to find the connection in.
pub(super) fn note_variables(site: &mut Site<'_>) {
    for path in makefiles(site).iter().rev() {
        let inherited = site.variables.without(|_| true);
        let alone = Makefile::read(site.project.snapshot, path, inherited.all(), &[]);
        let others = site.variables.without(|name| alone.assigned().any(|it| it == name));
        let makefile = Makefile::read(site.project.snapshot, path, others.all(), &[]);
        let source = site.note(path);
        for name in makefile.assigned() {
            let value = makefile.expand(&format!("$({name})")).text;
            let value = value.trim_matches(['"', '\'']);
            site.secrets.add_variable(name, value);
            if site.variables.get(name) != Some(value) {
                site.from_makefile.set(name, value, &source);
            }
        }
    }
}

/// The target for an action, with the connection string supplied if it reads one that is not set.
pub(super) fn target(site: &mut Site<'_>, action: Action) -> Result<Option<Target>, Missing> {
    let Some(target) = find(site, action) else { return Ok(None) };
    let makefile = read(site, &target.makefile, &[]);
    let is_set = |name: &str| {
        let rules: Vec<&Rule> = makefile.rule(&target.name).into_iter().collect();
        !makefile.expand_in(&rules, &format!("$({name})")).text.is_empty()
    };
    let variables = target.recipe.variables(site, "");
    let lacking = target.recipe.lacks(&variables, is_set);
    let is_known = matches!(target.recipe.reach(site, &variables), Reach::Url(_));
    match lacking.first().filter(|_| !is_known && target.recipe.wipe().is_none()) {
        Some(variable) => site.supply(variable).map(|_| find(site, action)),
        None => Ok(Some(target)),
    }
}

fn find(site: &Site<'_>, action: Action) -> Option<Target> {
    makefiles(site).iter().find_map(|path| {
        let makefile = read(site, path, &[]);
        let target = |rule: &Rule| {
            let (recipe, name) = (Recipe::of(site, &makefile, rule), rule.target.clone());
            let count = recipe.count(site);
            Target { makefile: path.clone(), name, arguments: Vec::new(), recipe, count }
        };
        let mut named: Vec<(usize, &Rule)> = makefile
            .rules()
            .iter()
            .filter_map(|it| Some((rank(&it.target, action)?, it)))
            .collect();
        named.sort_by_key(|it| it.0);
        let fits = |(rank, target): &(usize, Target)| {
            let calls_tool = !target.recipe.calls(site.history.tool).is_empty();
            let (tool, is_up) = (site.history.tool, action == Action::Up);
            // Some projects' `migrate` only creates a migration.
            let is_idle = is_up
                && calls_tool
                && tool != Tool::Plain
                && !target.applies(tool)
                && target.objection(site, action).is_none();
            let is_empty = target.recipe.lines.is_empty() && target.recipe.unread.is_empty();
            !is_idle && !is_empty && (calls_tool || *rank < VAGUE) && is_for(site, target)
        };
        let all =
            named.into_iter().map(|(rank, rule)| (rank, target(rule))).filter(fits).map(|it| it.1);
        let Action::Down(wanted) = action else { return all.into_iter().next() };
        let counted = all.map(|it| with_count(site, &it, wanted).unwrap_or(it));
        counted.min_by_key(|it| match it.count {
            Some(count) if count == wanted => 0,
            Some(count) if wanted.is_multiple_of(count) => 1,
            Some(_) => 2,
            None => 3,
        })
    })
}

/// From this rank on, a name counts only if its recipe calls the tool: `db-up` often starts a server.
const VAGUE: usize = 2;

/// How surely a target's name means the action, lower being surer.
fn rank(name: &str, action: Action) -> Option<usize> {
    let bare: String = name.to_lowercase().chars().filter(char::is_ascii_alphanumeric).collect();
    let form = pattern!(
        r"^(?:db|database|run)?(migrat(?:e|ions?)|goose|alembic|flyway|dbmate)?([a-z]*?)(?:db)?(\d*|one|last)$"
    );
    let found = form
        .captures(&bare)
        .filter(|_| !name.starts_with(['-', '.']) && !name.contains(['=', '%']))?;
    let (subject, verb, is_counted) =
        (found.get(1).map(|it| it.as_str()), &found[2], !found[3].is_empty());
    let is_meant = match action {
        Action::Status => ["status", "version", "info", "list", "current"].contains(&verb),
        Action::Up => {
            !is_counted && ["up", "apply", "run", "latest", "upgrade", "deploy"].contains(&verb)
        }
        Action::Down(_) => ["down", "rollback", "revert", "undo", "downgrade"].contains(&verb),
    };
    match subject {
        Some(_) if is_meant => Some(0),
        Some("migrate") if action == Action::Up && verb.is_empty() && !is_counted => Some(1),
        None if is_meant && verb == "rollback" && bare.starts_with("db") => Some(1),
        None if is_meant
            && (bare.starts_with("db") || ["rollback", "downgrade", "upgrade"].contains(&verb)) =>
        {
            Some(VAGUE)
        }
        _ => None,
    }
}

/// False if it calls the tool on another folder, or calls only another tool.
fn is_for(site: &Site<'_>, target: &Target) -> bool {
    let (dir, calls) = (&site.history.dir, target.recipe.calls(site.history.tool));
    let is_other_folder = |(call, is_direct): &(shell::Command, bool)| {
        let Some(from) = call.dir.as_ref().filter(|_| *is_direct) else { return false };
        let named = call.flag(&FOLDER_FLAGS);
        let named =
            named.map(|it| it.trim_start_matches("file://").split('?').next().unwrap_or(it));
        // With no folder named, a tool looks under the one that it runs in.
        let own =
            call.words[0].strip_suffix("manage.py").or(call.words[0].strip_suffix("bin/rails"));
        let folder = resolve(from, named.or(own).unwrap_or("."));
        !dir.starts_with(&folder) && !site.project.entries(&folder).is_empty()
    };
    let is_other_tool = |tool: &Tool| {
        ![Tool::Plain, Tool::GolangMigrate, Tool::Rails].contains(tool)
            && !target.recipe.calls(*tool).is_empty()
    };
    match calls.is_empty() {
        true => site.history.tool == Tool::Plain || !Tool::ALL.iter().any(is_other_tool),
        false => !calls.iter().all(is_other_folder),
    }
}

/// The target given `wanted` through the variable that sets its count, if it has one.
fn with_count(site: &Site<'_>, target: &Target, wanted: usize) -> Option<Target> {
    let given = |name: &str, count: usize| {
        let arguments = vec![(name.to_owned(), count.to_string())];
        let makefile = read(site, &target.makefile, &arguments);
        let recipe = Recipe::of(site, &makefile, makefile.rule(&target.name)?);
        let is_exact = recipe.count(site) == Some(count);
        is_exact.then(|| Target { arguments, recipe, count: Some(count), ..target.clone() })
    };
    let is_rails = site.history.tool == Tool::Rails;
    let mut names = target.recipe.used.iter().map(String::as_str).chain(is_rails.then_some("STEP"));
    given(names.find(|name| given(name, TELLTALE).is_some())?, wanted)
}
