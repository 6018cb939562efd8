//! What an `up` or a `down` would do, whether that needs consent, and the token for it.

use forewarn_base::{Finding, Kind, LineIndex, Snapshot};
use forewarn_host::relative;
use forewarn_migrations::Tool;
use forewarn_migrations::running::{Action, Entry, Runner, Status};
use forewarn_schema::{ChangeKind, Difference, Lost, ObjectKind, Replayed};
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::at_stake::{hides_a_loss, loses_nothing_stored};
use super::status::Asked;
use super::{MigrateReport, MigrationState, Request};
use crate::digest::short_digest;
use crate::replay::Replay;
use crate::source::Gap;
use crate::words::count;
use crate::{Error, history};

#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct MigrationPlan {
    /// Why it needs consent, in sentences. Empty if it needs none.
    pub reasons: Vec<String>,
    /// In the order that they are applied or undone.
    pub migrations: Vec<MigrationState>,
    /// There was no status, so the newest were assumed.
    pub assumed: bool,
    /// What the Makefile's target runs.
    pub recipe: Option<Vec<String>>,
    pub may_undo_everything: bool,
    pub losses: Vec<MigrationLoss>,
    /// Those of kind `data-loss` or `fails`, and what is wrong with the history.
    pub findings: Vec<Hazard>,
    /// Sentences on what is not known.
    pub notes: Vec<String>,
    /// Of the files that may be run.
    #[serde(skip)]
    contents: Vec<u8>,
    /// Those of the recipe and of its scripts, masked.
    #[serde(skip)]
    commands: Vec<String>,
    /// The pending migrations whose analysis failed.
    #[serde(skip)]
    unreadable: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct MigrationLoss {
    pub migration: String,
    #[serde(flatten)]
    pub lost: Lost,
}

#[derive(Clone, Debug, Serialize)]
pub struct Hazard {
    pub rule: &'static str,
    pub kind: Kind,
    pub message: String,
    pub path: String,
    pub line: usize,
}

impl MigrationPlan {
    pub(super) fn new(
        request: &Request<'_>,
        runner: &Runner,
        asked: &Asked,
        entries: &[Entry],
    ) -> Result<Self, Error> {
        let is_down = request.action != Action::Up;
        let mut plan = Self {
            migrations: entries
                .iter()
                .map(|it| MigrationState::of(request, it, asked.status.is_some()))
                .collect(),
            assumed: asked.status.is_none(),
            recipe: runner.recipe(),
            commands: runner.recipe_commands(),
            may_undo_everything: is_down && runner.may_undo_everything(),
            ..Self::default()
        };
        if plan.assumed {
            let meant = if is_down { "applied" } else { "pending" };
            plan.notes.push(format!(
                "The newest migration is assumed to be the last one {meant}: {}.",
                asked.lack
            ));
        }
        if plan.assumed && !is_down {
            let earlier = match entries.len() {
                0 | 1 => "Earlier ones",
                _ => "So are those that the base branch lacks. Others",
            };
            plan.notes
                .push(format!("{earlier} are not judged, and will run too if they are pending."));
        }
        plan.judge(request, asked.status.as_ref(), entries);
        plan.findings.iter_mut().for_each(|it| it.message = runner.secrets.mask(&it.message));
        plan.contents = contents(request, entries, plan.assumed)?;
        plan.reasons = plan.reasons(runner, is_down);
        Ok(plan)
    }

    fn judge(&mut self, request: &Request<'_>, status: Option<&Status>, entries: &[Entry]) {
        let (track, mut hazards, mut unknown) = (request.track, Vec::new(), Vec::new());
        let mut session = request.engine.fresh_session();
        let mut replay = session.replay(track);
        for entry in entries {
            let Some(index) = entry.index.filter(|_| track.history.unsupported.is_none()) else {
                // Django's own apps, and libraries', touch their own tables.
                let is_foreign = track.history.tool == Tool::Django && request.action == Action::Up;
                unknown.extend((!is_foreign).then_some(entry.name.as_str()));
                continue;
            };
            let mut judged = match request.action {
                Action::Up => judge_up(&mut replay, request, index),
                _ => judge_down(&mut replay, index),
            };
            let is_whole = judged.is_whole && unknown.is_empty();
            if let Some(status) = status.filter(|_| request.action == Action::Up)
                && loses_nothing_stored(
                    &mut replay,
                    (track, status),
                    index,
                    &judged.losses,
                    is_whole,
                )
            {
                judged.losses.clear();
                judged.findings.retain(|it| it.kind != Kind::DataLoss);
            }
            self.unreadable.extend(judged.has_failed.then(|| entry.name.clone()));
            let loss = |lost| MigrationLoss { migration: entry.name.clone(), lost };
            self.losses.extend(judged.losses.into_iter().map(loss));
            hazards.extend(judged.findings);
            unknown.extend((!judged.is_whole).then_some(entry.name.as_str()));
        }
        for index in
            entries.iter().filter_map(|it| it.index).filter(|_| request.action == Action::Up)
        {
            let found = history::of_file(&mut session, track, &track.history.migrations[index].up);
            hazards.extend(
                found.into_iter().filter(|it| history::stops_the_tool(it, track.history.tool)),
            );
        }
        let hazard = |Finding { rule, kind, message, location, .. }| {
            let text = session.files.text(&location.path).unwrap_or_default();
            let line = LineIndex::new(&text).position(&text, location.range.start).line;
            Hazard { rule, kind, message, path: relative(request.cwd, &location.path), line }
        };
        self.findings = hazards.into_iter().map(hazard).collect();
        if !unknown.is_empty() {
            let more = unknown.split_off(unknown.len().min(5)).len();
            let more = if more == 0 { String::new() } else { format!(" and {more} more") };
            self.notes.push(format!(
                "Not fully analysed, so more may be lost: `{}`{more}.",
                unknown.join("`, `")
            ));
        }
    }

    fn reasons(&self, runner: &Runner, is_down: bool) -> Vec<String> {
        let has = |kind| !is_down && self.findings.iter().any(|it| it.kind == kind);
        let connection = runner.connection();
        let host = match &connection.database {
            Some(database) if database.is_local => None,
            Some(database) => Some(format!("The host `{}` is not local.", database.host)),
            None => Some(format!(
                "The host cannot be read from {}, so it may not be local.",
                connection.source
            )),
        };
        let undoes = match self.may_undo_everything {
            true => "No count can be read from the recipe, so it may undo everything.".to_owned(),
            false => format!("It undoes {}.", count(self.migrations.len(), "migration")),
        };
        let loses = has(Kind::DataLoss).then(|| "Pending migrations lose data.".to_owned());
        let fails = (has(Kind::Fails) || has(Kind::History))
            .then(|| "Pending migrations will fail.".to_owned());
        let generates = (!is_down && runner.generates_migrations())
            .then(|| "The recipe generates changes of its own, which cannot be judged.".to_owned());
        let unreadable = (!self.unreadable.is_empty()).then(|| {
            format!("`{}` could not be analysed, and may lose data.", self.unreadable.join("`, `"))
        });
        let reasons = [is_down.then_some(undoes), loses, fails, unreadable, generates, host];
        reasons.into_iter().flatten().chain(runner.doubts()).collect()
    }

    /// Made of masked text alone, so that it tells nothing about a password.
    pub(super) fn token(&self, report: &MigrateReport) -> String {
        let names: Vec<&str> = self.migrations.iter().map(|it| it.name.as_str()).collect();
        let (place, action) = ((&report.host, &report.database), (report.action, &report.command));
        let facts =
            serde_json::json!([place, action, names, self.recipe, self.commands, self.assumed]);
        short_digest(&[facts.to_string().as_bytes(), &self.contents])
    }
}

/// A digest of the project's place and of the files that may be run: with no status, any of them.
fn contents(request: &Request<'_>, entries: &[Entry], is_assumed: bool) -> Result<Vec<u8>, Error> {
    let (session, history) = (request.engine.fresh_session(), &request.track.history);
    let is_meant = |at: &usize| is_assumed || entries.iter().any(|it| it.index == Some(*at));
    let migrations =
        (0..history.migrations.len()).filter(is_meant).map(|at| &history.migrations[at]);
    let mut digest = Sha256::new();
    for path in migrations.flat_map(|it| it.files()) {
        let name = relative(request.cwd, path);
        let bytes = session.files.disk.bytes(path);
        let bytes = bytes.map_err(|cause| Error(format!("`{name}` cannot be read: {cause}")))?;
        digest.update(Sha256::digest(path.as_os_str().as_encoded_bytes()));
        digest.update(Sha256::digest(bytes));
    }
    Ok(digest.finalize().to_vec())
}

struct Judged {
    losses: Vec<Lost>,
    findings: Vec<Finding>,
    is_whole: bool,
    /// It should have been analysed, and a loss may be hidden in what was not.
    has_failed: bool,
}

/// An ignore comment or the config can overrule "will fail". Neither stands for consent to a loss.
fn judge_up(replay: &mut Replay<'_>, request: &Request<'_>, index: usize) -> Judged {
    let reported = replay.findings(index, &request.track.history.migrations[index].up).reported;
    let ran = replay.run_up(index);
    let read = ran.read(Replayed::findings);
    let is_whole = read.as_ref().is_ok_and(|all| all.iter().all(|it| it.kind != Kind::Unanalysed));
    let has_failed = match &read {
        Ok(all) => all.iter().any(|it| hides_a_loss(it, &ran.source)),
        Err(gap) => *gap != Gap::NotSql,
    };
    let mut findings = read.unwrap_or_default();
    let stands = |own: &Finding| {
        reported.iter().any(|it| it.rule == own.rule && it.location == own.location)
    };
    findings.retain(|it| it.kind == Kind::DataLoss || it.kind == Kind::Fails && stands(it));
    let loses = findings.iter().any(|it| it.kind == Kind::DataLoss);
    let losses = ran.read(Replayed::losses).ok().filter(|_| loses).unwrap_or_default();
    Judged { losses, findings, is_whole, has_failed }
}

/// Where the down cannot be followed, it is taken to remove what the up added.
fn judge_down(replay: &mut Replay<'_>, index: usize) -> Judged {
    let ran = replay.run_down(index);
    let is_replayed = ran.read(|_| vec![()]).is_ok_and(|it| !it.is_empty());
    let mut findings = ran.read(Replayed::findings).unwrap_or_default();
    let is_whole = is_replayed && findings.iter().all(|it| it.kind != Kind::Unanalysed);
    findings.retain(|it| it.kind == Kind::Fails);
    let mut losses = ran.read(Replayed::losses).unwrap_or_default();
    if !is_whole {
        let added = |it: Difference| match (it.change, it.object, &it.table) {
            (ChangeKind::Added, ObjectKind::Table, _) => Some(Lost::table(&it.name)),
            (ChangeKind::Added, ObjectKind::Column, Some(table)) => {
                Some(Lost::column(table, &it.name))
            }
            _ => None,
        };
        let differences = replay.before(index).differences(&replay.before(index + 1));
        let more: Vec<Lost> =
            differences.into_iter().filter_map(added).filter(|it| !losses.contains(it)).collect();
        losses.extend(more);
    }
    Judged { losses, findings, is_whole, has_failed: false }
}
