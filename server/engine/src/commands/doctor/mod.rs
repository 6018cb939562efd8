//! `doctor`: what was detected and why, and what is missing.
//!
//! To add a section, write a function from a [`Visit`] to a [`Section`] and list it in `SECTIONS`.

mod agents;
mod gate;
mod histories;
mod linters;
mod project;
mod section;

use std::path::Path;

use clap::Args;
use forewarn_host::{Disk, Overlay, relative};
use forewarn_lint::Workspace;
pub use section::{DoctorReport, Entry, Health, Section};
use serde::Deserialize;

use super::TargetArgs;
use crate::project::{Project, is_shared};
use crate::track::Track;
use crate::{Engine, Error, Monitor, lint};

const SECTIONS: &[fn(&Visit<'_>) -> Section] = &[
    project::configs,
    project::git,
    histories::histories,
    linters::packages,
    linters::linters,
    gate::gate,
    project::trust,
    agents::agents,
];

#[derive(Clone, Debug, Default, Args, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct DoctorArgs {
    /// Set by the command line's parser or by `Command::set_trust`, so that no JSON can grant it.
    #[arg(skip = Caller::Terminal)]
    #[serde(skip)]
    pub(super) caller: Caller,
    #[command(flatten)]
    #[serde(flatten)]
    target: TargetArgs,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Caller {
    Terminal,
    TrustingEditor,
    #[default]
    Untrusted,
}

/// What each section may look at.
struct Visit<'a> {
    engine: &'a Engine,
    files: &'a Overlay<'a>,
    project: &'a Project,
    tracks: &'a [Track],
    workspace: &'a Workspace,
    cwd: &'a Path,
    monitor: &'a dyn Monitor,
    caller: Caller,
}

impl Visit<'_> {
    /// The project's own copy is spelt from the working folder, and any other in full.
    fn spell_program(&self, path: &Path) -> String {
        match path.starts_with(&self.project.root) {
            true => relative(self.cwd, path),
            false => path.to_string_lossy().into_owned(),
        }
    }
}

impl DoctorArgs {
    pub(super) fn run(
        &self,
        engine: &Engine,
        cwd: &Path,
        monitor: &dyn Monitor,
    ) -> Result<DoctorReport, Error> {
        let files = &Overlay { disk: &Disk::default(), buffers: Default::default() };
        let workspace = &lint::workspace(files, cwd, Some(cwd));
        let root = workspace.root.clone();
        if is_shared(&root) {
            return Err(Error(
                "this folder holds many projects: run `doctor` in one of them".into(),
            ));
        }
        // From the top, so that every subproject's config is read.
        let project = &Project::around(files, &root, Some(cwd), self.target.settings());
        let (tracks, caller) = (&project.locate(files, &root), self.caller);
        let visit = Visit { engine, files, project, tracks, workspace, cwd, monitor, caller };
        let sections = SECTIONS.iter().map(|section| section(&visit)).collect();
        if monitor.is_cancelled() {
            return Err(Error("cancelled".into()));
        }
        Ok(DoctorReport { root, sections })
    }
}
