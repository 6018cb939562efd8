//! `skill`: lists the skills that agents can load, loads some, and refreshes our own.

mod list;
mod load;
mod sync;

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use forewarn_gate::Actor;
use forewarn_host::{cache_dir, keep_in_cache};
pub(super) use list::{Listing, spell};
use serde::Deserialize;

use super::{Reply, Report};
use crate::Error;
use crate::agents::Site;
use crate::engine::Session;

#[derive(Clone, Debug, Default, Args, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct SkillArgs {
    /// What to do
    #[arg(value_enum, default_value = "list")]
    action: SkillAction,
    /// The skills that `load` prints and records
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// JSON's way to give one name.
    #[arg(skip)]
    #[serde(alias = "skill", alias = "id")]
    name: Option<String>,
    /// The agent's session whose loads are meant [default: the person's]
    #[arg(long, value_name = "ID")]
    session: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum, Deserialize)]
#[serde(rename_all = "camelCase")]
enum SkillAction {
    #[default]
    List,
    Load,
    Sync,
}

/// An editor's `skill load`.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct LoadSkillArgs {
    #[serde(alias = "skill", alias = "id")]
    name: String,
    session: Option<String>,
}

impl SkillArgs {
    pub(super) fn run(&self, session: &mut Session<'_>, cwd: &Path) -> Result<Reply, Error> {
        let site = &Site::around(&session.files, cwd);
        let actor = &Actor::of(self.session.as_deref());
        let names = self.names.iter().chain(&self.name).flat_map(|it| it.split(','));
        let names: Vec<&str> = names.map(str::trim).filter(|it| !it.is_empty()).collect();
        let report = match (self.action, &names[..]) {
            (SkillAction::Load, []) => {
                Err(Error("name the skill to load: `forewarn skill list` shows them".into()))
            }
            (SkillAction::Load, _) => load::load(&session.files, site, cwd, actor, &names),
            (SkillAction::List, []) => list::list(&session.files, site, cwd, actor),
            (SkillAction::Sync, []) => sync::sync(session, site, cwd, actor),
            (_, [name, ..]) => {
                Err(Error(format!("only `load` takes a name: `forewarn skill load {name}`")))
            }
        };
        report.map(Reply::from)
    }
}

impl LoadSkillArgs {
    pub(super) fn run(&self, session: &mut Session<'_>, cwd: &Path) -> Result<Reply, Error> {
        let Self { name, session: id } = self.clone();
        let args =
            SkillArgs { action: SkillAction::Load, names: vec![name], name: None, session: id };
        let mut reply = args.run(session, cwd)?;
        if let Reply::Done(Report::Rendered(report)) = &mut reply {
            report.open = report.open.take().or_else(|| cached(&self.name, &report.markdown));
        }
        Ok(reply)
    }
}

/// A file for an editor to open, as a bundled skill has none.
fn cached(name: &str, text: &str) -> Option<PathBuf> {
    let name = name.replace(|it: char| !it.is_alphanumeric(), "-");
    let path = cache_dir("skills").ok()?.join(name + ".md");
    keep_in_cache(&path, text).ok().map(|()| path)
}
