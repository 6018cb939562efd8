//! Where a migration's rollback belongs in its tool's layout, and the files once it is there.

use std::path::{Path, PathBuf};

use forewarn_base::{Direction, Needs, Proposal, Snapshot, TextRange, name_of, with_line_ends_of};

use super::{Content, Part, embed};
use crate::names::stem_of;
use crate::tools::{self, Source};
use crate::{History, Migration, Section, Tool};

/// How a tool undoes a migration.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DownHome {
    /// SQL in a file of its own, or in a section of the up file. Neither need exist yet.
    Sql(PathBuf),
    /// A function of the migration's program.
    Code,
    /// It does not, so it takes a new migration.
    Forward,
}

/// The files with a rollback in them, and its section as the tool now finds it.
pub struct WithDown<'a> {
    pub files: Proposal<'a>,
    pub section: Section,
}

pub fn down_home(snapshot: &dyn Snapshot, history: &History, index: usize) -> DownHome {
    let migration = &history.migrations[index];
    let (up, name) = (&migration.up, name_of(&migration.up));
    let other_down =
        history.migrations.iter().rev().find_map(|it| Some((&it.up, it.down.as_ref()?)));
    let beside = |name: String| DownHome::Sql(up.with_file_name(name));
    let paired =
        || name.rsplit_once(".up.").map(|(stem, end)| beside(format!("{stem}.down.{end}")));
    match history.tool {
        _ if let Some(down) = &migration.down => DownHome::Sql(down.clone()),
        tool if embed::is_code(tool) => DownHome::Code,
        Tool::Dbmate | Tool::Goose => DownHome::Sql(up.clone()),
        Tool::GolangMigrate | Tool::Sqlx => paired().unwrap_or(DownHome::Forward),
        Tool::Diesel => beside("down.sql".to_owned()),
        // Only the paid editions run undo files, and a folder that has some shows that it is one.
        Tool::Flyway if other_down.is_some() => {
            beside(format!("U{}", name.trim_start_matches(|it: char| !it.is_ascii_digit())))
        }
        Tool::Plain if down_marker(snapshot, history, migration).is_some() => {
            DownHome::Sql(up.clone())
        }
        Tool::Plain if name == "up.sql" => beside("down.sql".to_owned()),
        Tool::Plain => beside(tools::plain::down_name(stem_of(up), other_down)),
        _ => DownHome::Forward,
    }
}

fn down_marker(
    snapshot: &dyn Snapshot,
    history: &History,
    migration: &Migration,
) -> Option<&'static str> {
    match history.tool {
        Tool::Dbmate => Some("-- migrate:down"),
        Tool::Goose => Some("-- +goose Down"),
        _ => tools::plain::down_marker(&snapshot.text(&migration.up).ok()?),
    }
}

/// Makes `script` the rollback of the migration at `index`, in `path`, which is its `DownHome::Sql`.
/// `keep` picks what stays of the section's old text. None if the tool cannot meet `needs` without
/// changing how it runs the migration itself.
pub fn with_down<'a>(
    snapshot: &'a dyn Snapshot,
    (history, index, path): (&History, usize, &Path),
    (script, needs): (&str, Needs),
    keep: impl Fn(&str) -> String,
) -> Option<WithDown<'a>> {
    let mut migration = history.migrations[index].clone();
    migration.down = Some(path.to_owned()).filter(|it| *it != migration.up);
    let sections = |files: &dyn Snapshot, path: &Path| {
        let text = files.text(path).unwrap_or_default();
        crate::sections(history, &migration, path, &text, files)
    };
    let up = snapshot.text(&migration.up).ok()?;
    let old = if snapshot.exists(path) { snapshot.text(path).ok()? } else { "".into() };
    let (range, opening) = match sections(snapshot, path).down {
        Some(section) => (section.range, String::new()),
        None => {
            let marker = down_marker(snapshot, history, &migration)?;
            (TextRange::new(old.trim_end().len(), old.len()), format!("\n\n{marker}"))
        }
    };
    let (before, after) = (&old[..range.start], &old[range.end..]);
    let line_end = if before.is_empty() || before.ends_with(['\r', '\n']) { "" } else { "\n" };
    let gap = if after.is_empty() { "" } else { "\n" };
    let new = format!("{opening}{line_end}{}{script}{gap}", keep(&old[range]));
    let like = if old.contains(['\r', '\n']) { &old } else { &up };
    let mut files = Proposal::over(snapshot);
    files.set(path, &[before, &with_line_ends_of(like, &new), after].concat());
    if needs == Needs::NoTransaction && sections(&files, path).down?.execution.wrapped {
        let (text, direction) = (&files.text(path).ok()?, Direction::Down);
        let source = Source { history, path, text, direction, snapshot: &files };
        for file in tools::adapter(history.tool).opt_out(&source)? {
            files.set(&file.path, &file.text);
        }
    }
    let section = sections(&files, path).down?;
    let runs_up = |files| sections(files, &migration.up).up.map(|it| it.execution);
    let is_met = needs != Needs::NoTransaction || !section.execution.wrapped;
    (is_met && runs_up(&files) == runs_up(snapshot)).then_some(WithDown { files, section })
}

/// The lines of a function that sends these statements, for Alembic, Knex or Rails. They are cut
/// from a whole program as a new migration gets it, and are indented as there.
pub fn down_body(history: &History, down: Part) -> Option<String> {
    let (template, start, end) = match history.tool {
        Tool::Alembic => ("def upgrade\n", "def downgrade() -> None:\n", ""),
        Tool::Rails => ("def \n", "  def down\n", "  end\nend\n"),
        Tool::Knex => ("export function up\nexport function down\n", "export function down\n", ""),
        _ => return None,
    };
    let up = Part { statements: Vec::new(), needs: Needs::Nothing };
    let program =
        embed::program(history, template, &Content { description: String::new(), up, down })?;
    Some(program.split_once(start)?.1.strip_suffix(end)?.to_owned())
}
