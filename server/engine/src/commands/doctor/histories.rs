//! The section on migrations: each history, its evidence, and the tool that would run it.

use std::path::PathBuf;

use forewarn_host::{find_program, relative};
use forewarn_migrations::running::program_names;
use forewarn_migrations::{Evidence, Tool};
use serde_json::{Value, json};

use super::{Entry, Section, Visit};
use crate::commands::coverage::cite;
use crate::subject::NOTHING_FOUND_HELP;
use crate::track::Track;
use crate::words::count;

pub(super) fn histories(visit: &Visit<'_>) -> Section {
    let (mut entries, data): (Vec<Entry>, Vec<Value>) =
        visit.tracks.iter().map(|track| history(visit, track)).unzip();
    if entries.is_empty() {
        entries.push(Entry::idle("None found").detail(NOTHING_FOUND_HELP));
    }
    Section { title: "Migrations", entries, data: ("histories", data.into()) }
}

fn history(visit: &Visit<'_>, track: &Track) -> (Entry, Value) {
    let history = &track.history;
    let cited = |evidence: &Evidence| cite(evidence, visit.cwd);
    let (dir, migrations) = (relative(visit.cwd, &history.dir), history.migrations.len());
    let tool_from = cited(&history.tool_evidence);
    let dialect_from = history.dialect_evidence.as_ref().map(cited);
    let version_from = history.version_evidence.as_ref().map(cited);
    let names = program_names(history.tool);
    let program: Option<PathBuf> = find_program(names, &history.dir, &visit.project.root);
    let program = program.map(|it| visit.spell_program(&it));

    let heading = format!("`{dir}`: {}; {}", track.label(), count(migrations, "migration"));
    let is_analysed = history.unsupported.is_none();
    let mut entry = if is_analysed { Entry::fine(heading) } else { Entry::idle(heading) };
    let assumed = "assumed; `db-version` in forewarn.toml states it";
    let assumed = history.version_is_assumed().then(|| assumed.to_owned());
    let details = [
        ("tool", Some(tool_from.clone())),
        ("dialect", dialect_from.clone()),
        ("version", version_from.clone().or(assumed)),
        ("program", program.as_ref().map(|it| format!("`{it}`"))),
    ];
    let detail = |(name, text): (&str, Option<String>)| Some(format!("{name}: {}", text?));
    entry.details.extend(details.into_iter().filter_map(detail));
    let missing = names.first().filter(|_| program.is_none()).map(|name| {
        format!(
            "`{name}` is neither in the project nor on PATH. Only `forewarn migrate` needs it: {}.",
            how_to_install(history.tool)
        )
    });
    let dialect = track.unknown_dialect_note().filter(|_| is_analysed);
    let data = json!({
        "dir": dir,
        "tool": history.tool,
        "dialect": history.target.map(|it| it.dialect),
        "dbVersion": history.target.map(|it| it.version.to_string()),
        "versionAssumed": history.version_is_assumed(),
        "toolFrom": tool_from,
        "dialectFrom": dialect_from,
        "versionFrom": version_from,
        "migrations": migrations,
        "unsupported": history.unsupported,
        "program": program,
    });
    (entry.problems(dialect.into_iter().chain(missing)), data)
}

fn how_to_install(tool: Tool) -> String {
    match tool {
        Tool::Prisma | Tool::Drizzle | Tool::Knex => "install the project's npm packages".into(),
        Tool::Alembic | Tool::Django => {
            "install or activate the project's Python environment".into()
        }
        Tool::Rails => "run `bundle install`".into(),
        Tool::Sqlx => "run `cargo install sqlx-cli`".into(),
        Tool::Diesel => "run `cargo install diesel_cli`".into(),
        _ => format!("install {tool}'s command-line program"),
    }
}
