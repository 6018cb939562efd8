//! New migrations that hold given SQL, in the layout of the folder's tool.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use forewarn_base::{Dialect, Direction, Execution, Needs, Proposal, Snapshot, TextRange};

use super::{Draft, NewFile, Plan, ScaffoldError, embed, finish, snake_case};
use crate::project::{Folder, in_folder};
use crate::tools::{self, Source};
use crate::{History, Section, Sections};

/// One statement.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sql {
    /// Lines to stand above it, without the marks of a comment.
    pub comments: Vec<String>,
    /// Without its semicolon.
    pub text: String,
}

/// What runs in one direction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part {
    pub statements: Vec<Sql>,
    pub needs: Needs,
}

/// One migration.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Content {
    pub description: String,
    pub up: Part,
    /// Left out where the folder keeps no rollbacks.
    pub down: Part,
}

#[derive(Clone, Debug)]
pub struct Filled {
    /// The files of all the migrations.
    pub plan: Plan,
    /// The history once they are written.
    pub history: History,
    /// Each content's up file.
    pub ups: Vec<PathBuf>,
    /// Whether the files hold the downs.
    pub keeps_downs: bool,
}

/// The ways in which the tool can run a new migration.
#[derive(Clone, Copy, Debug)]
pub struct Executions {
    pub usual: Execution,
    /// With no transaction around it. None if the tool cannot be told so.
    pub bare: Option<Execution>,
}

impl From<String> for Sql {
    fn from(text: String) -> Self {
        Self { comments: Vec::new(), text }
    }
}

impl Sql {
    pub(super) fn comment_lines(&self, mark: &str) -> String {
        let one_line = |it: &String| it.replace(|it: char| it.is_control() || is_break(it), " ");
        self.comments.iter().map(|it| format!("{mark} {}\n", one_line(it))).collect()
    }
}

fn is_break(character: char) -> bool {
    matches!(character, '\u{2028}' | '\u{2029}')
}

impl Part {
    /// As plain SQL, for no tool in particular.
    pub fn to_sql(&self) -> String {
        let spell = |it: &Sql| format!("{}{};\n", it.comment_lines("--"), it.text);
        self.statements.iter().map(spell).collect()
    }

    /// With what the tool needs in order to find where each statement ends.
    fn script(&self, execution: Execution, separator: &str) -> String {
        if self.statements.is_empty() {
            // Some tools refuse a section with no statement.
            return "-- Nothing to undo.\nSELECT 1;".to_owned();
        }
        let spell = |it: &Sql| match execution.cuts_lines_outside {
            Some([open, close]) if it.text.contains(';') => {
                format!("{open}\n{}{};\n{close}", it.comment_lines("--"), it.text)
            }
            _ => format!("{}{};", it.comment_lines("--"), it.text),
        };
        let between = if separator == "\n" { "\n\n" } else { separator };
        self.statements.iter().map(spell).collect::<Vec<_>>().join(between)
    }
}

/// Plans one migration for each content, in order, after all that `history` has.
pub fn fill(
    snapshot: &dyn Snapshot,
    history: &History,
    now: SystemTime,
    contents: &[Content],
) -> Result<Filled, ScaffoldError> {
    let now = now.try_into().map_err(|_| ScaffoldError::new("the clock is not set"))?;
    let (mut files, mut history) = (Proposal::over(snapshot), history.clone());
    let (mut plans, mut ups, mut keeps_downs) = (Vec::new(), Vec::new(), true);
    for content in contents {
        let (plan, has_down) = in_folder(&files, &history, |folder| {
            let name = unused_name(&history, &content.description)?;
            let draft = Draft { folder, history: &history, name, now };
            let (plan, has_down) = filled(&draft, content)?;
            Ok((finish(&draft, plan)?, has_down))
        })?;
        plan.create.iter().chain(&plan.update).for_each(|it| files.set(&it.path, &it.text));
        let read = |folder: Folder<'_>| tools::adapter(history.tool).read(&folder).migrations;
        history.migrations = in_folder(&files, &history, read).into();
        ups.extend(plan.create.first().map(|it| it.path.clone()));
        keeps_downs &= has_down;
        plans.push(plan);
    }
    let plan = plans.into_iter().reduce(merged);
    let mut plan = plan.ok_or_else(|| ScaffoldError::new("there is nothing to write"))?;
    // The advice for an empty migration does not fit one that is written.
    plan.notes.retain(|it| !it.starts_with("Once the SQL") && !it.contains("owns the schema"));
    Ok(Filled { plan, history, ups, keeps_downs })
}

/// Finds out by laying out a migration that needs a transaction, and one that cannot have any.
pub fn executions(snapshot: &dyn Snapshot, history: &History) -> Executions {
    let is_sqlite = history.target.is_some_and(|it| it.dialect == Dialect::Sqlite);
    let set_up = |execution| {
        let section = Section { direction: Direction::Up, range: TextRange::default(), execution };
        let sections = history.sqlite.apply(Sections { up: Some(section), down: None });
        sections.up.map_or(execution, |it| it.execution)
    };
    if embed::is_code(history.tool) {
        let usual = set_up(Execution { wrapped: true, ..Execution::default() });
        return Executions { usual, bare: Some(set_up(Execution::default())) };
    }
    let probe = |sql: &str, needs| {
        let up = Part { statements: vec![sql.to_owned().into()], needs };
        let content = Content { description: "probe".into(), down: up.clone(), up };
        let Filled { plan, history, .. } =
            fill(snapshot, history, SystemTime::UNIX_EPOCH, &[content]).ok()?;
        let mut files = Proposal::over(snapshot);
        plan.create.iter().for_each(|it| files.set(&it.path, &it.text));
        Some(set_up(section(&files, &history, plan.create.first()?, Direction::Up)?.execution))
    };
    let bare = if is_sqlite {
        "PRAGMA foreign_keys = OFF"
    } else {
        "CREATE INDEX CONCURRENTLY i ON t (c)"
    };
    Executions {
        usual: probe("SELECT 1", Needs::Nothing).unwrap_or_default(),
        bare: probe(bare, Needs::NoTransaction).filter(|it| !it.wrapped),
    }
}

/// Rails makes a class of the name, and so needs one in ASCII that is new.
fn unused_name(history: &History, description: &str) -> Result<String, ScaffoldError> {
    if history.tool != crate::Tool::Rails {
        return snake_case(description);
    }
    let ascii = description.replace(|it: char| !it.is_ascii(), " ");
    let name = snake_case(ascii.trim_start_matches(|it: char| !it.is_ascii_alphabetic()))
        .unwrap_or_else(|_| "change".to_owned());
    let letters = |it: &str| it.replace('_', "");
    let is_free =
        |it: &String| history.migrations.iter().all(|old| letters(&old.name) != letters(it));
    let numbered = (2..).map(|number| format!("{name}_{number}"));
    Ok(std::iter::once(name.clone()).chain(numbered).find(is_free).unwrap_or_default())
}

/// The tool's template with the SQL in it, and whether that has a place for the down.
fn filled(draft: &Draft<'_>, content: &Content) -> Result<(Plan, bool), ScaffoldError> {
    let (history, adapter) = (draft.history, tools::adapter(draft.history.tool));
    let unfit =
        || ScaffoldError::new(format!("cannot put SQL into a migration for {}", history.tool));
    let mut plan = adapter.plan(draft)?;
    let (up, others) = plan.create.split_first_mut().ok_or_else(unfit)?;
    if embed::is_code(history.tool) {
        if history.tool == crate::Tool::Django {
            up.text = embed::with_dependencies(draft, &up.text, content);
        }
        up.text = embed::program(history, &up.text, content).ok_or_else(unfit)?;
        return Ok((plan, true));
    }
    let snapshot = draft.folder.project.snapshot;
    let execution = section(snapshot, history, up, Direction::Up).ok_or_else(unfit)?.execution;
    let source =
        Source { history, path: &up.path, text: &up.text, direction: Direction::Up, snapshot };
    let manners = adapter.manners(&source, TextRange::default());
    let script = |part: &Part| part.script(execution, manners.separator);
    let (start, down_marker) = up.text.split_once(&draft.header()).ok_or_else(unfit)?;
    let (down, mut down_path) = match down_marker.trim() {
        "" => (String::new(), None),
        marker => (format!("\n{marker}\n{}\n", script(&content.down)), Some(up.path.clone())),
    };
    up.text = format!("{start}{}\n{down}", script(&content.up));
    for file in others.iter_mut().filter(|file| file.text == draft.down_header()) {
        file.text = format!("{}\n", script(&content.down));
        down_path = Some(file.path.clone());
    }
    let parts = [
        (Direction::Up, Some(up.path.clone()), &content.up),
        (Direction::Down, down_path.clone(), &content.down),
    ];
    for (direction, path, part) in parts {
        if let Some(path) = path.filter(|_| part.needs == Needs::NoTransaction) {
            opt_out(draft, &mut plan, &path, direction);
        }
    }
    let caveat = manners.caveat.filter(|it| it.0 == content.up.needs);
    plan.notes.extend(caveat.map(|it| format!("For these migrations to work, {}.", it.1)));
    Ok((plan, down_path.is_some()))
}

fn section(
    snapshot: &dyn Snapshot,
    history: &History,
    file: &NewFile,
    direction: Direction,
) -> Option<Section> {
    let source = Source { history, path: &file.path, text: &file.text, direction, snapshot };
    let sections = tools::adapter(history.tool).sections(&source);
    if direction == Direction::Up { sections.up } else { sections.down }
}

/// Tells the tool to open no transaction around a section, if it would and can be told.
fn opt_out(draft: &Draft<'_>, plan: &mut Plan, path: &Path, direction: Direction) -> Option<()> {
    let (history, mut files) = (draft.history, Proposal::over(draft.folder.project.snapshot));
    plan.create.iter().for_each(|it| files.set(&it.path, &it.text));
    let file = plan.create.iter().find(|it| it.path == path)?;
    section(&files, history, file, direction).filter(|it| it.execution.wrapped)?;
    let source = Source { history, path, text: &file.text, direction, snapshot: &files };
    for new in tools::adapter(history.tool).opt_out(&source)? {
        match plan.create.iter_mut().find(|it| it.path == new.path) {
            Some(old) => *old = new,
            None => plan.create.push(new),
        }
    }
    Some(())
}

/// A side file is listed once, with its last text.
fn merged(mut all: Plan, next: Plan) -> Plan {
    all.create.extend(next.create);
    for file in next.update {
        match all.create.iter_mut().chain(&mut all.update).find(|it| it.path == file.path) {
            Some(old) => *old = file,
            None => all.update.push(file),
        }
    }
    let notes: Vec<String> = next.notes.into_iter().filter(|it| !all.notes.contains(it)).collect();
    all.notes.extend(notes);
    all
}
