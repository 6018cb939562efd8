//! `gate`: what the rules would ask of an agent that edits these files.

mod report;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use clap::Args;
use forewarn_base::Snapshot;
use forewarn_gate::policy::{Policy, Subject};
use forewarn_gate::{Actor, Event, Record, Topic, refusals, session};
use forewarn_host::{Overlay, Whose, absolute, real_path, relative};
use report::GateReport;
use serde::Deserialize;

use super::{Reply, TargetArgs};
use crate::agents::{Site, bypass, has_changed};
use crate::engine::Session;
use crate::project::refuse;
use crate::{CONFIG_FILE, Error, words};

#[derive(Clone, Debug, Default, Args, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct GateArgs {
    /// The files, which need not exist yet. A folder stands for the files in it.
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[arg(skip)]
    path: Option<PathBuf>,
    /// The agent's session, whose recorded loads and categories count [default: your own loads]
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// The text that the edit adds. Without it, no rule on content fires.
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    content: Option<String>,
    /// The categories of the work, best first, in place of the session's
    #[arg(long, visible_alias = "category", value_name = "IDS", value_delimiter = ',')]
    categories: Vec<String>,
    /// A prompt to guess the categories from
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, conflicts_with = "categories")]
    prompt: Option<String>,
    /// The sub-agent that makes the edit
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// Skills to count as loaded, besides those on record
    #[arg(long, value_name = "SKILLS", value_delimiter = ',')]
    loaded: Vec<String>,
    /// Judge reading the files, not editing them
    #[arg(long)]
    read: bool,
    /// Taken so that a script can pass the same options to every command.
    #[command(flatten)]
    #[serde(flatten)]
    _target: TargetArgs,
}

impl GateArgs {
    pub(super) fn run(&self, session: &Session<'_>, cwd: &Path) -> Result<Reply, Error> {
        let files = &session.files;
        let here = Site::around(files, cwd);
        let paths = self.files(files, &here, cwd)?;
        let mut report = GateReport::new(bypass());
        if let Some(variable) = bypass() {
            let event = Event::Bypassed { variable: variable.into() };
            here.store()?.append(&Actor::of(self.session.as_deref()), &event)?;
        }
        // Another project has its own mode and records. In this one they are as the hook has them.
        let config_of = |path: &Path| {
            path.ancestors().skip(1).map(|dir| dir.join(CONFIG_FILE)).find(|it| files.exists(it))
        };
        for group in paths.chunk_by(|a, b| config_of(a) == config_of(b)) {
            let other = config_of(&group[0]).filter(|it| *it != here.config.path);
            let other = other.as_deref().and_then(Path::parent).map(|dir| Site::around(files, dir));
            let other = other.filter(|it| it.root != here.root);
            self.judge(group, other.as_ref().unwrap_or(&here), files, cwd, &mut report)?;
        }
        Ok(report.render().into())
    }

    fn files(&self, files: &Overlay<'_>, site: &Site, cwd: &Path) -> Result<Vec<PathBuf>, Error> {
        let mut found = Vec::new();
        for typed in self.paths.iter().chain(&self.path) {
            let path = absolute(cwd, Path::new(&typed.to_string_lossy().replace('\\', "/")));
            // The project may have been named through a link.
            let path = if path.starts_with(&site.root) { path } else { real_path(&path) };
            let inside = files.disk.is_dir(&path).then(|| files.files_under(&path));
            if inside.as_ref().is_some_and(Vec::is_empty) {
                let name = relative(cwd, &path);
                return Err(Error(format!(
                    "the folder `{name}` is empty: name a file to be made in it"
                )));
            }
            found.extend(inside.unwrap_or_else(|| vec![path]));
        }
        if found.is_empty() {
            return Err(Error("name the files to judge, in `paths`".into()));
        }
        let mut seen = BTreeSet::new();
        found.retain(|it| seen.insert(it.clone()));
        Ok(found)
    }

    fn judge(
        &self,
        paths: &[PathBuf],
        site: &Site,
        files: &dyn Snapshot,
        cwd: &Path,
        report: &mut GateReport,
    ) -> Result<(), Error> {
        let policy = site.policy(files);
        if bypass().is_some() {
            report.add_bypassed(&policy, paths.iter().map(|it| (relative(cwd, it), it.as_path())));
            return Ok(());
        }
        refuse(&site.config.mistakes, cwd)?;
        let dir = if cwd.starts_with(&site.root) { cwd } else { &site.root };
        let skills = site.skills(files, dir);
        let actor = Actor::of(self.session.as_deref());
        let topics = [Topic::Context, Topic::Refusals];
        let mut records = site.records(Whose::With(&actor.session), &topics)?;
        records.retain(|it| match &it.event {
            Event::SkillLoaded { skill, .. } if it.actor.is_person() => {
                !has_changed(&skills, skill, it.at)
            }
            _ => true,
        });
        let categories = self.categories(&policy, &records, &actor)?;
        let mut loaded = session::loaded(&records, &actor);
        loaded.extend(self.loaded.iter().map(|it| it.trim().to_owned()));
        loaded.extend(self.agent.iter().flat_map(|it| skills.preloaded_by(it)));
        for path in paths {
            let subject = Subject {
                path,
                new_text: self.content.as_deref().filter(|_| !self.read),
                categories: &categories,
                agent_name: self.agent.as_deref(),
                tool: "",
                is_read: self.read,
                is_agent: true,
            };
            let mut target = policy.judge(&subject, &skills, &loaded);
            target.objections.iter_mut().for_each(|it| it.path = site.spell(path));
            let waived = target.objections.extract_if(.., |it| {
                refusals::waiver_for(&records, &actor.session, it, None).is_some()
            });
            let waived = waived.collect();
            report.add(relative(cwd, path), target, waived, policy.mode);
        }
        report.describe(&policy, &skills, categories, self.session.as_deref());
        Ok(())
    }

    fn categories(
        &self,
        policy: &Policy<'_>,
        records: &[Record],
        actor: &Actor,
    ) -> Result<Vec<String>, Error> {
        if let Some(prompt) = &self.prompt {
            let guessed = policy.classify(prompt);
            return Ok(if guessed.is_empty() { vec![policy.fallback().into()] } else { guessed });
        }
        if self.categories.is_empty() {
            return Ok(session::categories(records, &actor.session).to_vec());
        }
        let known = |id: &str| match policy.category(id) {
            Some(category) => Ok(category.id.clone()),
            None if policy.names_category(id) => Ok(id.to_owned()),
            None => {
                let nearest =
                    words::nearest(id, policy.categories().iter().map(|it| it.id.as_str()));
                Err(Error(format!("unknown category `{id}`: did you mean `{nearest}`?")))
            }
        };
        self.categories.iter().map(|it| it.trim()).filter(|it| !it.is_empty()).map(known).collect()
    }
}
