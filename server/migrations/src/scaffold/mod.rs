//! Plans a new migration. Nothing is written here.

mod down;
mod draft;
mod embed;
mod fill;
mod numbering;
mod offers;

use std::path::{Path, PathBuf};
use std::time::SystemTime;

pub use down::{DownHome, WithDown, down_body, down_home, with_down};
pub(crate) use draft::{Draft, Habits};
pub use fill::{Content, Executions, Filled, Part, Sql, executions, fill};
use forewarn_base::{Snapshot, Target};
pub(crate) use numbering::{Numbering, after as version_after};
pub(crate) use offers::project_dir;

use crate::project::{Folder, Project, shown};
use crate::{Evidence, History, Overrides, Settings, Tool, discover, tools};

/// File systems allow 255 bytes, and the version and the ending need some.
const MAX_NAME_BYTES: usize = 120;

#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    pub description: &'a str,
    /// Where the user is: the working directory, or the open file.
    pub from: &'a Path,
    /// The answer to "which folder?". The answer to "which tool?" is the tool among the flags.
    pub dir: Option<&'a Path>,
    pub now: SystemTime,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Scaffold<T = Plan> {
    Ready(T),
    /// Several histories could take it. Ask, then call again with the chosen `dir`.
    WhichFolder(Vec<Choice>),
    /// No tool was found. Ask, then call again with the chosen `dir` and `tool`.
    WhichTool {
        looked_in: PathBuf,
        offers: Vec<Choice>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Choice {
    pub dir: PathBuf,
    pub tool: Tool,
    /// A few words to show beside it: "PostgreSQL 17, 12 migrations", "fits Go (go.mod)".
    pub detail: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Plan {
    pub dir: PathBuf,
    pub tool: Tool,
    pub target: Option<Target>,
    /// Files that must not exist yet; their folders may be missing. The first is the one to open.
    pub create: Vec<NewFile>,
    /// Side files to replace once the others are written.
    pub update: Vec<NewFile>,
    /// The command that applies it, for people to run in `run_in`.
    pub apply_command: String,
    pub run_in: PathBuf,
    /// Sentences to pass on, with names in backticks: the model file, a sum to refresh.
    pub notes: Vec<String>,
}

impl Plan {
    /// Adds a file to create. A relative path starts at the history's folder.
    pub(crate) fn with(mut self, path: impl AsRef<Path>, text: String) -> Self {
        self.create.push(NewFile { path: self.dir.join(path), text });
        self
    }

    /// Says that a model file owns the schema, so that the two do not drift.
    pub(crate) fn owned_by(mut self, model: &str, generate_command: &str) -> Self {
        self.notes.push(format!(
            "`{model}` owns the schema. To change a table, edit it and run `{generate_command}`; \
             a table changed only here drifts from the model."
        ));
        self
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NewFile {
    pub path: PathBuf,
    pub text: String,
}

/// Says what is wrong and the way out. Paths in it are relative to the root.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ScaffoldError(String);

impl ScaffoldError {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }
}

/// Plans a new migration, or says what to ask first.
pub fn scaffold(
    snapshot: &dyn Snapshot,
    root: &Path,
    overrides: &Overrides,
    request: Request<'_>,
) -> Result<Scaffold, ScaffoldError> {
    let name = snake_case(request.description)?;
    let now = request.now.try_into().map_err(|_| ScaffoldError::new("the clock is not set"))?;
    Ok(match destination(snapshot, root, overrides, request)? {
        Scaffold::Ready(history) => {
            let project = &Project::new(snapshot, root, overrides);
            let folder = Folder { project, dir: &history.dir, named: true };
            Scaffold::Ready(plan(&Draft { folder, history: &history, name, now })?)
        }
        Scaffold::WhichFolder(choices) => Scaffold::WhichFolder(choices),
        Scaffold::WhichTool { looked_in, offers } => Scaffold::WhichTool { looked_in, offers },
    })
}

/// The history that a new migration belongs in, which may be empty, or what to ask first.
pub fn destination(
    snapshot: &dyn Snapshot,
    root: &Path,
    overrides: &Overrides,
    request: Request<'_>,
) -> Result<Scaffold<History>, ScaffoldError> {
    // Histories are first found as they are: a tool's name would make one of any folder.
    let unforced =
        Overrides { flags: Settings { tool: None, ..overrides.flags }, ..overrides.clone() };
    let found = candidates(&Project::new(snapshot, root, &unforced), overrides.flags.tool, request);
    let project = Project::new(snapshot, root, overrides);
    if found.len() > 1 {
        return Ok(Scaffold::WhichFolder(found.iter().map(choice).collect()));
    }
    let home = offers::project_dir(&project, request.dir.unwrap_or(request.from));
    let history = match (found.into_iter().next(), overrides.flags.tool) {
        (Some(history), None) => history,
        (Some(history), Some(tool)) => read_as(&project, &history.dir, tool, Some(&history))?,
        (None, Some(tool)) => {
            let default = || offers::first_dir(&project, home, tool);
            read_as(&project, &request.dir.map_or_else(default, Path::to_owned), tool, None)?
        }
        (None, None) => {
            let looked_in = request.dir.unwrap_or(root).to_owned();
            let offers = offers::offers(&project, home, request.dir);
            return Ok(Scaffold::WhichTool { looked_in, offers });
        }
    };
    tools::django::choose_app(&project, history, request)
}

/// Spaces and hyphens become `_`, and other punctuation goes.
pub(crate) fn snake_case(description: &str) -> Result<String, ScaffoldError> {
    let lower = description.to_lowercase();
    let words = lower.split(|it: char| it.is_whitespace() || "-_–—".contains(it));
    let words = words.map(|word| word.replace(|it: char| !it.is_alphanumeric(), ""));
    let name = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_");
    if name.is_empty() {
        let message =
            "the description has no letters or digits: write a few words, like \"add user email\"";
        return Err(ScaffoldError::new(message));
    }
    Ok(name[..name.floor_char_boundary(MAX_NAME_BYTES)].trim_end_matches('_').to_owned())
}

/// The histories in the chosen folder, or else the nearest ones to where the user is.
fn candidates(project: &Project<'_>, tool: Option<Tool>, request: Request<'_>) -> Vec<History> {
    let at = |path: &Path| {
        let mut found = discover::histories(project, path, path != project.root);
        found.retain(|it| !it.migrations.is_empty() || project.overrides.tool(&it.dir).is_some());
        found
    };
    let mut found = match request.dir {
        Some(dir) => at(dir),
        None => {
            project.ancestors(request.from).map(at).find(|it| !it.is_empty()).unwrap_or_default()
        }
    };
    if found.is_empty() && tool.is_none_or(|it| it == Tool::Django) {
        found.extend(tools::django::empty_project(project, request.dir.unwrap_or(request.from)));
    }
    if found.iter().any(|history| Some(history.dir.as_path()) == request.dir) {
        found.retain(|history| Some(history.dir.as_path()) == request.dir);
    }
    if found.iter().any(|history| Some(history.tool) == tool) {
        found.retain(|history| Some(history.tool) == tool);
    }
    found
}

/// Starting one tool's count in another tool's folder would spoil the history that is there.
fn read_as(
    project: &Project<'_>,
    dir: &Path,
    tool: Tool,
    found: Option<&History>,
) -> Result<History, ScaffoldError> {
    let history =
        discover::assemble(&Folder { project, dir, named: true }, tool, Evidence::new("`--tool`"));
    match found.filter(|found| history.migrations.is_empty() && !found.migrations.is_empty()) {
        None => Ok(history),
        Some(found) => Err(ScaffoldError::new(format!(
            "{} holds migrations for {}, which {} does not run: leave out `--tool`, or name \
             another folder with `--dir`",
            shown(project.root, dir),
            found.tool.title(),
            tool.title()
        ))),
    }
}

fn choice(history: &History) -> Choice {
    let count = match history.migrations.len() {
        1 => "1 migration".to_owned(),
        count => format!("{count} migrations"),
    };
    let detail =
        history.target.map_or(count.clone(), |target| format!("{}, {count}", target.dialect));
    Choice { dir: history.dir.clone(), tool: history.tool, detail }
}

fn plan(draft: &Draft<'_>) -> Result<Plan, ScaffoldError> {
    finish(draft, tools::adapter(draft.history.tool).plan(draft)?)
}

/// Gives a tool's files the folder's line ends and their checksums, and sees that they are new.
fn finish(draft: &Draft<'_>, mut plan: Plan) -> Result<Plan, ScaffoldError> {
    let last_written = draft
        .history
        .migrations
        .iter()
        .rev()
        .take(3)
        .filter_map(|it| draft.folder.project.read(&it.up));
    if last_written
        .map(|file| file.text)
        .find(|text| text.contains('\n'))
        .is_some_and(|it| it.contains("\r\n"))
    {
        for file in &mut plan.create {
            file.text = file.text.replace('\n', "\r\n");
        }
    }
    tools::atlas::keep_sum_in_step(&draft.folder, &mut plan)?;
    match plan.create.iter().find(|file| draft.folder.project.snapshot.exists(&file.path)) {
        None => Ok(plan),
        Some(file) => Err(ScaffoldError::new(format!(
            "{} is already there: move it away, or describe the migration in other words",
            draft.shown(&file.path)
        ))),
    }
}
