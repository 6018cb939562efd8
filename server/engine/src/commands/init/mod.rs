//! `init`: wires coding agents to Forewarn once the person has seen how, and takes that back.

mod detect;
mod draft;
mod record;
mod report;
mod rule;
mod steps;

use std::path::Path;

use clap::Args;
pub(super) use detect::hooks_can_start;
use forewarn_gate::wiring::Client;
use serde::Deserialize;

use self::draft::Draft;
use self::report::{InitReport, Status};
use super::{Consent, Question, Reply};
use crate::Error;
use crate::agents::Site;
use crate::engine::Session;
use crate::project::is_shared;

#[derive(Clone, Debug, Default, Args, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct InitArgs {
    /// claude-code, codex, cursor or opencode [default: those that are found, or else all]
    #[arg(value_name = "CLIENT", value_delimiter = ',')]
    clients: Vec<Client>,
    /// Another way to name a client
    #[arg(long = "client", value_name = "CLIENT", value_delimiter = ',')]
    #[serde(skip)]
    flagged: Vec<Client>,
    /// JSON's way to name just one.
    #[arg(skip)]
    client: Option<Client>,
    /// Take back what `init` added
    #[arg(long)]
    undo: bool,
    /// Go ahead without asking
    #[arg(long, short)]
    #[serde(skip)]
    yes: bool,
    /// Only show what would change
    #[arg(long, conflicts_with = "confirm")]
    dry_run: bool,
    /// Make exactly the changes of the earlier plan that gave this token
    #[arg(long, value_name = "TOKEN")]
    // Like `yes` it never comes from JSON, or an agent could take its own hooks away.
    #[serde(skip)]
    pub(super) confirm: Option<String>,
}

impl InitArgs {
    pub(super) fn run(&self, session: &Session<'_>, cwd: &Path) -> Result<Reply, Error> {
        let site = &Site::around(&session.files, cwd);
        if is_shared(&site.root) {
            return Err(Error("this folder holds many projects: run `init` in one of them".into()));
        }
        let mut draft = Draft::new(&session.files, site, cwd)?;
        let (clients, is_guess) = match self.named() {
            named if !named.is_empty() => (named, false),
            _ if self.undo => (Client::ALL.to_vec(), false),
            _ => match detect::clients(session.files.disk, site) {
                found if found.is_empty() => (Client::ALL.to_vec(), true),
                found => (found, false),
            },
        };
        if self.undo { draft.unwire(&clients) } else { draft.wire(&clients) }?;
        let mut report = InitReport::new(&draft, &clients, self.undo);
        if is_guess {
            report.notes.push(
                "No client was found, so all are meant. `forewarn init claude-code` wires just one."
                    .into(),
            );
        }
        if report.status == Status::Planned && !self.dry_run {
            let token = draft.token();
            let mismatched = self.confirm.as_ref().is_some_and(|it| *it != token);
            if mismatched || !(self.yes || self.confirm.is_some()) {
                report.notes.push("In a script, `--yes` goes ahead without asking.".into());
                return Ok(Reply::NeedsConsent(consent(&report, token, mismatched)));
            }
            draft.carry_out()?;
            report.status = Status::Written;
        }
        Ok(report.rendered().into())
    }

    fn named(&self) -> Vec<Client> {
        let named = || self.clients.iter().chain(&self.flagged).chain(&self.client);
        Client::ALL.into_iter().filter(|client| named().any(|it| it == client)).collect()
    }
}

fn consent(report: &InitReport, token: String, mismatched: bool) -> Consent {
    let rendered = report.rendered();
    let verb = if report.undo { "Undo" } else { "Write" };
    Consent {
        question: Question::confirm(report.question(), verb, &token),
        text: rendered.text,
        markdown: rendered.markdown,
        data: serde_json::json!(report),
        token,
        mismatched,
    }
}
