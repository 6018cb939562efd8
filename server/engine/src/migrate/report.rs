//! The result of `migrate`, which is also what a request for consent shows.

use forewarn_host::relative;
use forewarn_migrations::Tool;
use forewarn_migrations::running::{Action, Connection, Entry, Invocation, Status};
use serde::Serialize;

use super::programs::Programs;
use super::{MigrationPlan, Request};
use crate::commands::MigrateAction;
use crate::words::count;
use crate::{Consent, Error, Question, Reply, Report};

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct MigrateReport {
    pub tool: Tool,
    pub action: MigrateAction,
    pub dir: String,
    pub outcome: MigrateOutcome,
    /// The outcome in words.
    pub summary: String,
    /// These three are null where the connection cannot be read.
    pub host: Option<String>,
    pub database: Option<String>,
    pub local: Option<bool>,
    pub connection_source: Option<String>,
    /// As it could be typed in `run_in`, but for the passwords.
    pub command: Option<String>,
    pub run_in: Option<String>,
    pub consent: Consented,
    /// Present while consent is still to be given.
    pub token: Option<String>,
    pub plan: Option<MigrationPlan>,
    /// For a tool with no down: the migrations that reverse the newest, and their files once written.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reversing_sql: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub created: Vec<String>,
    /// What the tool printed on both streams.
    pub output: String,
    pub exit_code: Option<i32>,
    /// The last one applied. Null if there is none, or if there is no status.
    pub version: Option<String>,
    pub migrations: Vec<MigrationState>,
    pub notes: Vec<String>,
    #[serde(skip)]
    place: Option<String>,
    #[serde(skip)]
    pub(super) has_status: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum MigrateOutcome {
    Done,
    NothingToDo,
    NeedsConsent,
    Refused,
    Failed,
    Cancelled,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Consented {
    NotNeeded,
    Needed,
    Mismatched,
    Given,
}

#[derive(Clone, Debug, Serialize)]
pub struct MigrationState {
    pub name: String,
    /// Null if it has no file in the history.
    pub path: Option<String>,
    pub state: State,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Applied,
    Pending,
    Unknown,
}

impl MigrationState {
    pub(super) fn of(request: &Request<'_>, entry: &Entry, is_known: bool) -> Self {
        let path = |at: usize| relative(request.cwd, &request.track.history.migrations[at].up);
        let state = match (is_known, entry.applied) {
            (false, _) => State::Unknown,
            (true, true) => State::Applied,
            (true, false) => State::Pending,
        };
        Self { name: entry.name.clone(), path: entry.index.map(path), state }
    }
}

impl MigrateReport {
    pub(super) fn new(request: &Request<'_>) -> Self {
        Self {
            tool: request.track.history.tool,
            action: match request.action {
                Action::Status => MigrateAction::Status,
                Action::Up => MigrateAction::Up,
                Action::Down(_) => MigrateAction::Down,
            },
            dir: relative(request.cwd, &request.track.history.dir),
            outcome: MigrateOutcome::NeedsConsent,
            summary: String::new(),
            host: None,
            database: None,
            local: None,
            connection_source: None,
            command: None,
            run_in: None,
            consent: Consented::NotNeeded,
            token: None,
            plan: None,
            reversing_sql: None,
            created: Vec::new(),
            output: String::new(),
            exit_code: None,
            version: None,
            migrations: Vec::new(),
            notes: Vec::new(),
            place: None,
            has_status: false,
        }
    }

    pub(super) fn set_connection(&mut self, connection: &Connection) {
        let database = connection.database.as_ref();
        self.host = database.map(|it| it.host.clone());
        self.database = database.map(|it| it.name.clone());
        self.local = database.map(|it| it.is_local);
        self.place = database.map(ToString::to_string);
        self.connection_source = Some(connection.source.clone());
    }

    pub(super) fn place(&self) -> &str {
        self.place.as_deref().unwrap_or("an unknown database and host")
    }

    pub(super) fn database_sentence(&self) -> String {
        format!(
            "Database: {}, from {}",
            self.place(),
            self.connection_source.as_deref().unwrap_or_default()
        )
    }

    pub(super) fn set_status(&mut self, request: &Request<'_>, status: Option<&Status>) {
        let history = &request.track.history;
        let unknown =
            || (0..history.migrations.len()).map(|at| Entry::of(history, at, false)).collect();
        let entries: Vec<Entry> = status.map_or_else(unknown, |it| it.entries.clone());
        self.has_status = status.is_some();
        self.migrations =
            entries.iter().map(|it| MigrationState::of(request, it, self.has_status)).collect();
        self.version = status.and_then(Status::version).map(str::to_owned);
    }

    pub(super) fn set_commands(
        &mut self,
        request: &Request<'_>,
        programs: &Programs<'_>,
        commands: &[Invocation],
    ) -> Result<(), Error> {
        self.command = Some(programs.spelled(commands)?);
        self.run_in = commands.first().map(|it| relative(request.cwd, &it.dir));
        Ok(())
    }

    /// Sums up what really changed, and notes where that is not what was planned.
    pub(super) fn compare(&mut self, before: &Status, after: &Status) -> String {
        let is_up = self.action == MigrateAction::Up;
        let (more, fewer) = if is_up { (after, before) } else { (before, after) };
        let names = more.applied().map(|it| it.name.as_str());
        let changed: Vec<&str> =
            names.filter(|name| fewer.applied().all(|it| it.name != *name)).collect();
        let planned =
            self.plan.iter().filter(|it| !it.may_undo_everything).flat_map(|it| &it.migrations);
        let is_left = |name: &&str| {
            if is_up { after.pending().any(|it| it.name == *name) } else { !changed.contains(name) }
        };
        let left: Vec<&str> = planned.map(|it| it.name.as_str()).filter(is_left).collect();
        if !left.is_empty() {
            let state = if is_up { "pending" } else { "applied" };
            self.notes.push(format!(
                "The tool reported success, but these are still {state}: `{}`.",
                left.join("`, `")
            ));
        }
        format!(
            "{} {}.",
            if is_up { "Applied" } else { "Undid" },
            count(changed.len(), "migration")
        )
    }

    pub(super) fn end(self, outcome: MigrateOutcome, summary: String) -> Reply {
        Reply::Done(Report::Migrate(Box::new(Self { outcome, summary, ..self })))
    }

    pub(super) fn ask(mut self, token: String) -> Reply {
        let plan = self.plan.clone().unwrap_or_default();
        let (verb, word) =
            if self.action == MigrateAction::Up { ("Apply", "to") } else { ("Undo", "in") };
        let what = match &plan.migrations[..] {
            _ if plan.may_undo_everything => "up to every migration".to_owned(),
            _ if plan.assumed && self.action == MigrateAction::Up => {
                "whatever is pending".to_owned()
            }
            [only] => format!("`{}`", only.name),
            all => count(all.len(), "migration"),
        };
        let prompt = format!("{verb} {what} {word} {}?", self.place());
        self.summary = plan.reasons.join(" ");
        self.consent_to(prompt, verb, token)
    }

    pub(super) fn consent_to(mut self, prompt: String, verb: &str, token: String) -> Reply {
        self.token = Some(token.clone());
        Reply::NeedsConsent(Consent {
            question: Question::confirm(prompt, verb, &token),
            text: self.text(),
            markdown: self.markdown(),
            data: serde_json::json!(self),
            mismatched: self.consent == Consented::Mismatched,
            token,
        })
    }

    /// 1 is a refusal, and 2 a tool that could not do the job.
    pub fn exit_status(&self) -> u8 {
        match self.outcome {
            MigrateOutcome::Done | MigrateOutcome::NothingToDo => 0,
            MigrateOutcome::NeedsConsent | MigrateOutcome::Refused => 1,
            MigrateOutcome::Failed | MigrateOutcome::Cancelled => 2,
        }
    }
}
