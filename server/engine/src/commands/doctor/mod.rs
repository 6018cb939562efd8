//! `doctor`: what was detected and why, and what is missing.
//!
//! To add a section, write a function from a [`Visit`] to a [`Section`] and list it in `SECTIONS`.

mod project;
mod section;

use std::path::Path;

use clap::Args;
use forewarn_host::{Disk, Overlay};
use forewarn_migrations::Settings;
pub use section::{DoctorReport, Entry, Health, Section};
use serde::Deserialize;

use crate::project::Project;
use crate::{Engine, Error, Monitor};

const SECTIONS: &[fn(&Visit<'_>) -> Section] = &[project::configs, project::git, project::trust];

#[derive(Clone, Debug, Default, Args, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct DoctorArgs {
    /// Set by the command line's parser or by `Command::set_trust`, so that no JSON can grant it.
    #[arg(skip = Caller::Terminal)]
    #[serde(skip)]
    pub(super) caller: Caller,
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
    cwd: &'a Path,
    caller: Caller,
}

impl DoctorArgs {
    pub(super) fn run(
        &self,
        engine: &Engine,
        cwd: &Path,
        monitor: &dyn Monitor,
    ) -> Result<DoctorReport, Error> {
        let files = &Overlay { disk: &Disk::default(), buffers: Default::default() };
        let around = |path| Project::around(files, path, Some(cwd), Settings::default());
        // From the top, so that every subproject's config is read.
        let root = around(cwd).root;
        let project = &around(&root);
        let visit = Visit { engine, files, project, cwd, caller: self.caller };
        let sections = SECTIONS.iter().map(|section| section(&visit)).collect();
        if monitor.is_cancelled() {
            return Err(Error("cancelled".into()));
        }
        Ok(DoctorReport { root, sections })
    }
}
