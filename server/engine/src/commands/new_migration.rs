//! `new-migration`: writes the files that the folder's tool expects.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use clap::Args;
use forewarn_base::{Dialect, Snapshot};
use forewarn_host::{Disk, Write, absolute, relative, write_all};
use forewarn_migrations::{self as migrations, NewFile, Plan, Request, Scaffold, Tool};
use serde::{Deserialize, Serialize};

use super::{Choice, Question, Reply, Report, TargetArgs};
use crate::engine::Session;
use crate::project::{Project, refuse};
use crate::{Error, markdown};

#[derive(Clone, Debug, Args, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct NewMigrationArgs {
    /// What the migration is for, which becomes its name: "add users table"
    description: String,
    /// The folder of migrations, where there are several or none yet
    #[arg(long)]
    pub(super) dir: Option<PathBuf>,
    /// The file that is open in an editor, whose history is preferred.
    #[arg(skip)]
    near: Option<PathBuf>,
    #[command(flatten)]
    #[serde(flatten)]
    pub(super) target: TargetArgs,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct NewMigrationReport {
    pub created: Vec<String>,
    /// Side files, such as a journal or checksums.
    pub updated: Vec<String>,
    pub dir: String,
    pub tool: Tool,
    pub dialect: Option<Dialect>,
    /// The command that applies it, and the folder to run that in.
    pub apply_command: String,
    pub run_in: String,
    pub notes: Vec<String>,
    #[serde(skip)]
    pub(super) open: Option<PathBuf>,
}

impl NewMigrationArgs {
    pub(super) fn run(&self, session: &Session<'_>, cwd: &Path) -> Result<Reply, Error> {
        let files = &session.files;
        let dir = self.dir.as_ref().map(|dir| absolute(cwd, dir));
        let near = self.near.as_ref().map(|near| absolute(cwd, near));
        let from = near.as_deref().unwrap_or(cwd);
        let project = Project::around(
            files,
            dir.as_deref().unwrap_or(from),
            Some(cwd),
            self.target.settings(),
        );
        refuse(project.configs().flat_map(|config| &config.mistakes), cwd)?;
        let description = &self.description;
        let request = Request { description, from, dir: dir.as_deref(), now: SystemTime::now() };
        let scaffold = migrations::scaffold(files, &project.root, &project.overrides, request);
        Ok(match scaffold.map_err(|error| Error(error.to_string()))? {
            Scaffold::Ready(plan) => {
                write(files.disk, &plan, cwd)?;
                Reply::Done(Report::NewMigration(NewMigrationReport::new(plan, cwd)))
            }
            Scaffold::WhichFolder(choices) => Reply::NeedsAnswer(which_folder(&choices, cwd)),
            Scaffold::WhichTool { looked_in, offers } => {
                Reply::NeedsAnswer(which_tool(&looked_in, &offers, cwd))
            }
        })
    }
}

pub(super) fn which_folder(choices: &[migrations::Choice], cwd: &Path) -> Question {
    let choice = |it: &migrations::Choice| {
        Choice::folder(cwd, &it.dir, &format!("{}, {}", it.tool, it.detail))
    };
    Question {
        prompt: "There are several folders of migrations. Which one is it for?".into(),
        argument: "dir",
        choices: choices.iter().map(choice).collect(),
    }
}

pub(super) fn which_tool(looked_in: &Path, offers: &[migrations::Choice], cwd: &Path) -> Question {
    Question {
        prompt: format!(
            "Found no migrations in {}. Which tool will run this one?",
            looked_in.display()
        ),
        argument: "tool",
        choices: offers.iter().map(|it| Choice::tool(cwd, &it.dir, it.tool, &it.detail)).collect(),
    }
}

pub(super) fn write(disk: &Disk, plan: &Plan, cwd: &Path) -> Result<(), Error> {
    let created = plan.create.iter().map(|file| (file, None));
    let updated = plan.update.iter().map(|file| (file, disk.bytes(&file.path).ok()));
    let writes: Vec<Write<'_>> = created
        .chain(updated)
        .map(|(file, replaces)| Write { path: &file.path, content: file.text.as_bytes(), replaces })
        .collect();
    write_all(&writes).map_err(|error| {
        let path = relative(cwd, &error.path);
        Error(format!("cannot write `{path}`: {}. Nothing was changed.", error.cause))
    })
}

impl NewMigrationReport {
    fn new(plan: Plan, cwd: &Path) -> Self {
        let names = |files: &[NewFile]| files.iter().map(|it| relative(cwd, &it.path)).collect();
        Self {
            created: names(&plan.create),
            updated: names(&plan.update),
            dir: relative(cwd, &plan.dir),
            tool: plan.tool,
            dialect: plan.target.map(|target| target.dialect),
            apply_command: plan.apply_command,
            run_in: relative(cwd, &plan.run_in),
            notes: plan.notes,
            open: plan.create.into_iter().next().map(|file| file.path),
        }
    }

    /// What was done and what comes next, one sentence a line.
    pub fn sentences(&self) -> Vec<String> {
        let created = self.created.iter().map(|path| format!("Created `{path}`"));
        let updated = self.updated.iter().map(|path| format!("Updated `{path}`"));
        let dialect =
            self.dialect.map_or(", with no dialect settled yet".into(), |it| format!(" on {it}"));
        let place =
            if self.run_in == "." { String::new() } else { format!(" in `{}`", self.run_in) };
        let (tool, command) = (self.tool.title(), &self.apply_command);
        let next = format!("It is for {tool}{dialect}. To apply it, run `{command}`{place}.");
        created.chain(updated).chain([next]).chain(self.notes.iter().cloned()).collect()
    }

    pub(super) fn markdown(&self) -> String {
        markdown::document(["# New migration".into(), markdown::list(&self.sentences())])
    }
}
