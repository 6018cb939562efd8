//! A new revision, named and numbered like the project's others.

use forewarn_base::{hex, shell_word};
use std::collections::HashSet;

use jiff::tz::{Offset, TimeZone};
use sha2::{Digest, Sha256};

use super::config::Config;
use super::header::Header;
use crate::History;
use crate::names::{split_digits, stem_of};
use crate::project::{parent_of, shown};
use crate::scaffold::{Draft, Plan, ScaffoldError};

/// The width of the column in which Alembic records it.
const MAX_ID_LENGTH: usize = 32;
const DEFAULT_SLUG_LENGTH: usize = 40;

const ENVIRONMENT: &str = r#"import os

from alembic import context
from sqlalchemy import create_engine

with create_engine(os.environ["DATABASE_URL"]).connect() as connection:
    context.configure(connection=connection)
    with context.begin_transaction():
        context.run_migrations()
"#;

fn script(docstring: &str, variables: &str, up: &str, down: &str) -> String {
    format!(
        "\"\"\"{docstring}\"\"\"\n\nimport sqlalchemy as sa\nfrom alembic import op\n\n{variables}\n\n\n\
         def upgrade() -> None:\n    {up}\n\n\ndef downgrade() -> None:\n    {down}\n"
    )
}

/// The revision that no other follows, if there is any revision.
fn head<'a>(draft: &Draft<'_>, headers: &'a [Header]) -> Result<Option<&'a Header>, ScaffoldError> {
    let followed: HashSet<&String> = headers.iter().flat_map(|it| &it.parents).collect();
    let heads: Vec<&Header> = headers.iter().filter(|it| !followed.contains(&it.id)).collect();
    match heads[..] {
        [] if draft.history.migrations.is_empty() => Ok(None),
        [only] => Ok(Some(only)),
        _ => Err(ScaffoldError::new(
            "the Alembic history has no single head to follow: see `alembic heads`, and join them \
             with `alembic merge heads`, or pick one with `alembic revision --head`",
        )),
    }
}

/// The number that comes next, if the last few of these texts all start with one of one width.
fn next_number(draft: &Draft<'_>, text: impl Fn(&crate::Migration) -> &str) -> Option<String> {
    let mut history: History = draft.history.clone();
    let older = history.migrations.len().saturating_sub(3);
    history.migrations.drain(..older);
    for migration in history.migrations.iter_mut() {
        let (digits, rest) = split_digits(text(migration));
        // One random id in three hundred has digits alone.
        let is_random = digits.len() == 12 && !digits.starts_with("20");
        let is_number =
            !digits.is_empty() && !is_random && (rest.is_empty() || rest.starts_with(['_', '-']));
        migration.version = is_number.then(|| digits.to_owned())?;
    }
    history.migrations.last()?;
    Draft { history: &history, name: String::new(), ..*draft }.version().ok()
}

fn new_id(draft: &Draft<'_>, head: Option<&Header>) -> String {
    let parent = head.map_or("", |it| &it.id);
    match next_number(draft, |it| &it.version) {
        Some(number) if split_digits(parent).1.is_empty() => number,
        Some(number) => {
            let id: String =
                format!("{number}_{}", draft.name).chars().take(MAX_ID_LENGTH).collect();
            id.trim_end_matches('_').to_owned()
        }
        None => {
            let digest = Sha256::digest(format!("{parent} {} {}", draft.name, draft.now));
            hex(&digest[..6])
        }
    }
}

/// Fills `file_template`, whose tokens are like `%(rev)s` and `%(month).2d`.
fn file_stem(draft: &Draft<'_>, config: &Config, id: &str) -> Result<String, ScaffoldError> {
    let length = config.get("truncate_slug_length").and_then(|it| it.parse().ok());
    let slug: String = draft.name.chars().take(length.unwrap_or(DEFAULT_SLUG_LENGTH)).collect();
    let Some(template) = config.get("file_template") else {
        let has_words = id.contains('_');
        let number = next_number(draft, |it| stem_of(&it.up))
            .filter(|_| split_digits(id).0.len() < id.len());
        return Ok(if has_words {
            id.to_owned()
        } else {
            format!("{}_{slug}", number.as_deref().unwrap_or(id))
        });
    };
    let bad = || {
        ScaffoldError::new(format!(
            "Alembic's `file_template` is `{template}`, which cannot be filled in: use `alembic revision`"
        ))
    };
    let zone = config.get("timezone").and_then(|it| TimeZone::get(it).ok());
    let time = zone.map_or(Offset::UTC.to_datetime(draft.now), |it| it.to_datetime(draft.now));
    let plain = template.replace("%%", "%");
    let (mut stem, mut rest) = (String::new(), plain.as_str());
    while let Some((before, after)) = rest.split_once("%(") {
        let (token, after) = after.split_once(')').ok_or_else(bad)?;
        let (format, after) = after.split_once(['s', 'd']).ok_or_else(bad)?;
        let width: usize = format.trim_start_matches('.').parse::<u8>().unwrap_or(0).into();
        let clock = [
            ("year", "%Y"),
            ("month", "%-m"),
            ("day", "%-d"),
            ("hour", "%-H"),
            ("minute", "%-M"),
            ("second", "%-S"),
        ];
        let value = match token {
            "rev" => id.to_owned(),
            "slug" => slug.clone(),
            "epoch" => draft.now.as_second().to_string(),
            _ => {
                time.strftime(clock.iter().find(|it| it.0 == token).ok_or_else(bad)?.1).to_string()
            }
        };
        stem += &format!("{before}{value:0>width$}");
        rest = after;
    }
    stem += rest;
    let stays_inside =
        stem.split(['/', '\\']).all(|it| !matches!(it, "" | "..") && !it.contains(':'));
    if stays_inside { Ok(stem) } else { Err(bad()) }
}

/// What `alembic init` would add, which refuses to run once the folder holds a migration.
fn with_environment(plan: Plan, draft: &Draft<'_>, config: &Config) -> Plan {
    let home = parent_of(draft.folder.dir);
    let is_new = draft.history.migrations.is_empty() && draft.folder.dir.ends_with("versions");
    if !is_new || config.environment(&draft.folder).is_some() {
        return plan;
    }
    let variables = "revision = ${repr(up_revision)}\ndown_revision = ${repr(down_revision)}";
    let template =
        script("${message}", variables, "${upgrades or \"pass\"}", "${downgrades or \"pass\"}");
    let plan = plan
        .with(home.join("env.py"), ENVIRONMENT.to_owned())
        .with(home.join("script.py.mako"), template);
    if config.dir.is_some() || draft.folder.project.has(&plan.run_in, "alembic.ini") {
        return plan;
    }
    let settings = format!("[alembic]\nscript_location = %(here)s/{}\n", shown(&plan.run_in, home));
    let path = plan.run_in.join("alembic.ini");
    plan.with(path, settings)
}

pub(super) fn plan(draft: &Draft<'_>) -> Result<Plan, ScaffoldError> {
    let (project, config) = (draft.folder.project, Config::of(&draft.folder));
    let files = draft.history.migrations.iter().filter_map(|it| project.read(&it.up));
    let headers: Vec<Header> = files.filter_map(|it| Header::read(&it)).collect();
    let head = head(draft, &headers)?;
    let id = new_id(draft, head);
    let parent = head.map_or("None".to_owned(), |it| format!("{:?}", it.id));
    let variables = match draft.newest_text().is_some_and(|it| it.contains("\nrevision: ")) {
        true => format!(
            "revision: str = {id:?}\ndown_revision: {} = {parent}",
            if head.is_some() { "str" } else { "None" }
        ),
        false => format!("revision = {id:?}\ndown_revision = {parent}"),
    };
    let follows = head.map(|it| format!(" {}", it.id.escape_debug())).unwrap_or_default();
    let (title, time) =
        (draft.name.replace('_', " "), Offset::UTC.to_datetime(draft.now).strftime("%F %T"));
    let docstring =
        format!("{title}\n\nRevision ID: {id}\nRevises:{follows}\nCreate Date: {time}\n");
    let text = script(&docstring, &variables, &format!("# {}\n    pass", draft.about()), "pass");

    let environment = config.environment(&draft.folder);
    let is_flask = environment.as_ref().is_some_and(|it| it.mention("current_app").is_some());
    let section =
        config.section.as_ref().map(|it| format!(" -n {}", shell_word(it))).unwrap_or_default();
    let mut plan = draft.plan(if is_flask {
        "flask db upgrade".to_owned()
    } else {
        format!("alembic{section} upgrade head")
    });
    if let Some(dir) = config.dir.as_ref().filter(|_| !is_flask) {
        plan.run_in.clone_from(dir);
    }
    // Among several locations, it goes beside the revision that it follows.
    let dir =
        config.locations().into_iter().find(|dir| head.is_some_and(|it| it.path.starts_with(dir)));
    let name = file_stem(draft, &config, &id)? + ".py";
    let path =
        dir.filter(|_| config.get("version_locations").is_some()).unwrap_or_default().join(name);
    Ok(with_environment(plan.with(path, text), draft, &config))
}
