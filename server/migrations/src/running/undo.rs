//! The commands with which each tool undoes exactly the migrations that are meant.

use std::collections::HashSet;

use forewarn_base::name_of;

use super::setup::Setup;
use super::{Entry, Invocation, Status};
use crate::{History, Tool};

/// Why a tool has no down, as a clause.
pub fn lacks_down(tool: Tool) -> Option<&'static str> {
    match tool {
        Tool::Prisma => Some("Prisma has no down"),
        Tool::Drizzle => Some("Drizzle has no down"),
        Tool::Atlas => Some("Atlas's migrations have no down"),
        Tool::Supabase => {
            Some("Supabase's `migration down` wipes the database, so it is never run")
        }
        _ => None,
    }
}

impl Status {
    /// What can be undone, the last one first. Django also lists the migrations of libraries.
    pub fn undoable(&self, history: &History) -> Vec<Entry> {
        let is_meant = |entry: &&Entry| match entry.index {
            Some(index) => !history.migrations[index].repeatable,
            None => history.tool != Tool::Django,
        };
        self.applied().rev().filter(is_meant).cloned().collect()
    }
}

/// `undone` has the last one first. The error says why exactly those cannot be undone.
pub(super) fn commands(
    setup: &Setup,
    history: &History,
    status: Option<&Status>,
    undone: &[Entry],
) -> Result<Vec<Invocation>, String> {
    let (tool, count) = (history.tool, undone.len().to_string());
    let file = |entry: &Entry| Some(&history.migrations[entry.index?]);
    if let Some(entry) = undone.iter().find(|it| it.index.is_none() && tool != Tool::Alembic) {
        return Err(format!(
            "`{}` is applied but has no file here, so it cannot be undone",
            entry.name
        ));
    }
    // These would pass over it, and undo an older one or forget it with its tables still there.
    let needs_file = matches!(tool, Tool::GolangMigrate | Tool::Sqlx | Tool::Diesel | Tool::Flyway);
    if let Some(entry) =
        undone.iter().find(|it| needs_file && file(it).is_some_and(|it| it.down.is_none()))
    {
        return Err(format!(
            "`{}` has no down file, so it cannot be undone: write one first",
            entry.name
        ));
    }
    let each = |action: &[&str]| vec![setup.call(action); undone.len()];
    let graph = || {
        status.ok_or(format!(
            "with no status from {}, what would be undone is not known",
            tool.title()
        ))
    };
    Ok(match tool {
        Tool::GolangMigrate => vec![setup.call(&["down", &count])],
        // These undo one, whatever number follows.
        Tool::Dbmate | Tool::Goose => each(&["down"]),
        Tool::Flyway => each(&["undo"]),
        Tool::Sqlx => each(&["migrate", "revert"]),
        Tool::Diesel => vec![setup.call(&["migration", "revert", "--number", &count])],
        // `db:rollback STEP=N` also counts the files that were never applied.
        Tool::Rails => {
            let task = format!("db:migrate:down{}", setup.suffix);
            let versions =
                undone.iter().filter_map(file).map(|it| format!("VERSION={}", it.version));
            versions.map(|it| setup.call(&[&task, &it])).collect()
        }
        // `migrate:rollback` would undo a whole batch.
        Tool::Knex if status.is_none() => each(&["migrate:down"]),
        Tool::Knex => undone
            .iter()
            .filter_map(file)
            .map(|it| setup.call(&["migrate:down", name_of(&it.up)]))
            .collect(),
        Tool::Alembic => vec![setup.call(&["downgrade", &alembic_target(graph()?, undone)?])],
        Tool::Django => {
            let targets = django_targets(graph()?, undone)?;
            targets.iter().map(|(app, target)| setup.call(&["migrate", app, target])).collect()
        }
        Tool::Prisma | Tool::Drizzle | Tool::Supabase | Tool::Atlas | Tool::Plain => {
            return Err(lacks_down(tool).unwrap_or("no tool runs these files").into());
        }
    })
}

/// Going back to `target` undoes all that follows it. Tells what that is, among `applied`.
fn following<'a>(applied: &[&'a Entry], starts: impl Fn(&Entry) -> bool) -> HashSet<&'a str> {
    let mut reached = HashSet::new();
    for entry in applied {
        if starts(entry) || entry.parents.iter().any(|it| reached.contains(it.as_str())) {
            reached.insert(entry.version.as_str());
        }
    }
    reached
}

fn alembic_target(status: &Status, undone: &[Entry]) -> Result<String, String> {
    let applied: Vec<&Entry> = status.applied().collect();
    let is_head = |entry: &&&Entry| applied.iter().all(|it| !it.parents.contains(&entry.version));
    let is_chain = undone.windows(2).all(|pair| pair[0].parents == [pair[1].version.clone()]);
    let parents = undone.last().map_or(&[][..], |oldest| &oldest.parents);
    if applied.iter().filter(is_head).count() == 1 && is_chain && parents.len() <= 1 {
        return Ok(format!("-{}", undone.len()));
    }
    let meant: HashSet<&str> = undone.iter().map(|it| it.version.as_str()).collect();
    let is_exact =
        |target: &&String| following(&applied, |it| it.parents.contains(target)) == meant;
    parents.iter().find(is_exact).cloned().ok_or_else(|| {
        "the applied revisions branch, so no one revision to go back to undoes exactly that many: \
         choose one from `alembic history`, and run `alembic downgrade` yourself"
            .into()
    })
}

/// The arguments of each `migrate APP TARGET`.
fn django_targets<'a>(
    status: &Status,
    undone: &'a [Entry],
) -> Result<Vec<(&'a str, &'a str)>, String> {
    let mut applied: Vec<&Entry> = status.applied().collect();
    let mut targets: Vec<(&str, &str)> = Vec::new();
    for entry in undone {
        let app = entry.version.split('.').next().unwrap_or_default();
        let prefix = format!("{app}.");
        let parent = entry.parents.iter().find(|it| it.starts_with(&prefix));
        let starts = |it: &Entry| {
            it.version.starts_with(&prefix) && parent.is_none_or(|own| it.parents.contains(own))
        };
        let mut others: Vec<&str> =
            following(&applied, starts).into_iter().filter(|it| *it != entry.version).collect();
        others.sort_unstable();
        if !others.is_empty() {
            return Err(format!(
                "Django cannot undo `{}` without also undoing `{}`: run `manage.py migrate` \
                 yourself if that is what you want",
                entry.name,
                others.join("`, `")
            ));
        }
        applied.retain(|it| it.version != entry.version);
        targets.pop_if(|last| last.0 == app);
        targets.push((app, parent.map_or("zero", |it| &it[prefix.len()..])));
    }
    Ok(targets)
}
