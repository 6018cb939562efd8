//! Commands that roll back, reset or drop.

use std::path::PathBuf;

use super::{sql, table, words_of};
use crate::shell::programs::Call;
use crate::shell::text::{is_among, is_known, matches_glob};
use crate::shell::walk::Walker;
use crate::{Ground, Objection};

const TABLE: &str = include_str!("destroys.txt");
const PREVIEWS: &str = "--dry-run --dry-run=true --dryrun --pretend --plan --fake --check -dryRun";
const UNDOES: &str = "undoes migrations";

pub fn destroys(walker: &mut Walker<'_>, call: &Call<'_>) -> Option<Objection> {
    if call.has(PREVIEWS) || is_among(call.program, "rails rake") && call.has("-T -D --tasks -n") {
        return None;
    }
    let listed = table::matching(TABLE, call).next();
    let deed = listed.or_else(|| goes_back(walker, call).then_some(UNDOES));
    if let Some(deed) = deed {
        // The program's name is one of ours, so this quotes nothing.
        return Some(objection(format!("This `{}` command {deed}.", call.program), deed));
    }
    sql::destroys(walker, call).map(|deed| objection_to_sql(call.program, deed))
}

/// For SQL in a program's code.
pub fn destroying_sql(program: &str, text: &str) -> Option<Objection> {
    sql::deed(text, None).map(|deed| objection_to_sql(program, deed))
}

fn objection_to_sql(program: &str, deed: &str) -> Objection {
    objection(format!("The SQL that `{program}` is given {deed}."), deed)
}

/// For a script or a task, such as `db:reset` or `migrate-down`.
pub fn destroys_by_name(name: &str) -> Option<Objection> {
    let words = words_of(name);
    let has = |list: &str| words.iter().any(|it| is_among(it, list));
    let is_migration = has("migrate migration migrations");
    let is_database = is_migration || has("db database schema prisma supabase");
    let deed = match () {
        () if has("dry plan preview generate create new check verify docs") => return None,
        // A test of rolling back is no rollback, but `test:db:reset` is a reset.
        () if has("test build lint") && !has("db database") => return None,
        () if is_migration && has("down redo") || has("migratedown") => UNDOES,
        () if (is_database || words.len() == 1) && has("rollback downgrade") => UNDOES,
        () if is_database && has("revert undo") => UNDOES,
        () if is_database
            && has("reset drop wipe nuke fresh purge flush destroy recreate truncate")
            || has("resetdb dropdb dbreset") =>
        {
            "resets or drops a database"
        }
        () => return None,
    };
    Some(objection(format!("By its name, this task {deed}."), deed))
}

fn objection(reason: String, deed: &str) -> Objection {
    let remedy = if deed == UNDOES {
        "Undoing a migration can lose the data that came after it, so the person decides. \
         `forewarn migrate down` shows what would be lost, and changes nothing."
    } else {
        "Data that is lost this way cannot be brought back, so the person decides."
    };
    Objection::new(Ground::Destroys, reason, remedy)
}

/// Whether it migrates to a named version that is not the newest. What has been applied is not
/// known here, so that may be a step back.
fn goes_back(walker: &Walker<'_>, call: &Call<'_>) -> bool {
    let valued = "--database --settings -v -path -source -database -p -s -c --project \
                  --startup-project --context --connection";
    let operands = call.options(valued).operands;
    let (folder, pattern, target) = match (call.program, &operands[..]) {
        ("manage.py", ["migrate", app, target]) => {
            (format!("{app}/migrations"), "[0-9]*.py", *target)
        }
        ("dotnet", ["ef", "database", "update", target])
        | ("dotnet-ef", ["database", "update", target]) => {
            ("Migrations".into(), "[0-9]*.cs", *target)
        }
        ("rails" | "rake", ["db:migrate", rest @ ..]) => {
            let given = walker.scope.variables.get("VERSION").and_then(|it| it.first());
            let target = rest.iter().find_map(|it| it.strip_prefix("VERSION="));
            let Some(target) = target.or(given.map(String::as_str)) else { return false };
            ("db/migrate".into(), "[0-9]*.rb", target)
        }
        ("migrate", ["goto", target]) => {
            let folder = call.options(valued).value("-path").unwrap_or("migrations");
            (folder.into(), "[0-9]*.up.sql", *target)
        }
        _ => return false,
    };
    let newest = folders(walker, &folder).into_iter().find_map(|dir| {
        walker.draft.names_in(&dir).into_iter().rfind(|it| matches_glob(pattern, it))
    });
    let is_named = |newest: String| {
        let stem = newest.split('.').next().unwrap_or_default();
        let (number, title) = stem.split_once('_').unwrap_or((stem, ""));
        let is_number = number.trim_start_matches('0') == target.trim_start_matches('0');
        is_number || title == target || target.len() > number.len() && stem.starts_with(target)
    };
    !is_known(target) || !newest.is_some_and(is_named)
}

/// Where a folder of migrations may be: here, or one folder down.
fn folders(walker: &Walker<'_>, name: &str) -> Vec<PathBuf> {
    let Some(dir) = walker.path(".") else { return Vec::new() };
    let below = walker.draft.names_in(&dir).into_iter().map(|it| dir.join(it).join(name));
    std::iter::once(dir.join(name)).chain(below).collect()
}
