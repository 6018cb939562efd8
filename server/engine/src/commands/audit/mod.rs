//! `audit`: what a session did and left undone, from recorded facts.

mod evidence;
mod report;

use std::path::Path;

use clap::Args;
use forewarn_gate::{Actor, Topic};
use forewarn_host::{SessionInfo, Store, Whose};
use report::AuditReport;
use serde::Deserialize;

use crate::agents::Site;
use crate::project::is_shared;
use crate::{Engine, Error, Monitor, Rendered};

/// Of the sessions that an error offers.
const MOST_OFFERED: usize = 5;

#[derive(Clone, Debug, Default, Args, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct AuditArgs {
    /// The agent's session [default: the latest]
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Audit the branch's changes as the person's own work, whatever agents have done
    #[arg(long, conflicts_with = "session")]
    no_session: bool,
    /// A command to run first, with no shell, and to record, such as the tests
    #[arg(last = true, value_name = "COMMAND")]
    // No JSON caller may start a program.
    #[serde(skip)]
    argv: Vec<String>,
}

impl AuditArgs {
    pub(super) fn runs_a_program(&self) -> bool {
        !self.argv.is_empty()
    }

    pub(super) fn run(
        &self,
        engine: &Engine,
        cwd: &Path,
        monitor: &dyn Monitor,
    ) -> Result<Rendered, Error> {
        // What is saved is audited, and not an editor's buffers.
        let saved = Engine::new();
        let site = Site::around(&engine.fresh_session().files, cwd);
        if is_shared(&site.root) && site.existing_store()?.is_none() {
            return Err(Error(
                "this folder holds many projects: run `audit` in one of them".into(),
            ));
        }
        // From now on `lint` and `review` are recorded, as the fixes that it lists need.
        let store = site.store().map(Some).or_else(|error| match self.runs_a_program() {
            true => Err(error),
            false => site.existing_store(),
        })?;
        let session = self.chosen(store.as_ref())?;
        if let Some(store) = store.as_ref().filter(|_| self.runs_a_program()) {
            site.run_recorded(store, &Actor::PERSON, &self.argv, cwd, monitor)?;
        }
        let records = store.map(|it| it.records(Whose::Everyone, Topic::ALL));
        let records = records.transpose()?.unwrap_or_default();
        let id = session.as_ref().map_or("", |it| &it.id);
        let (audit, compared_with) =
            evidence::audit(&mut saved.session(), &site, id, &records, cwd);
        let report = AuditReport::new(audit, session, compared_with);
        Ok(Rendered::new(&report, &report.page()))
    }

    fn chosen(&self, store: Option<&Store>) -> Result<Option<SessionInfo>, Error> {
        let sessions = store.map(Store::sessions).transpose()?.unwrap_or_default();
        let Some(wanted) = self.session.as_ref().filter(|it| !it.is_empty()) else {
            return Ok(sessions.into_iter().next().filter(|_| !self.no_session));
        };
        let known = sessions.iter().take(MOST_OFFERED).map(|it| it.id.as_str());
        let known = match forewarn_gate::policy::quoted(known) {
            none if none.is_empty() => "no agent has worked here, so leave `--session` out".into(),
            some => format!("the latest are {some}"),
        };
        let session = sessions.into_iter().find(|it| it.id == *wanted);
        session.map(Some).ok_or_else(|| Error(format!("there is no session `{wanted}`: {known}")))
    }
}
