//! What a proposed edit would do to the migrations, found by applying it in memory.

use std::path::{Path, PathBuf};

use forewarn_base::{Finding, Kind, Severity, Sifted, Snapshot};
use forewarn_gate::{Applied, Change, FileChange, Ground, Objection};
use forewarn_host::{Buffers, Overlay, is_foreign, relative};

use super::Site;
use super::migrations::{findings, from_first_changed, may_be_migration, tracks_of};
use crate::Engine;
use crate::commands::{Places, ReportedFinding};
use crate::comparison::default_comparison;
use crate::digest::short_digest;
use crate::engine::Session;
use crate::rules::INTERNAL_ERROR;
use crate::rules::history::{EDITED_MIGRATION, MISSING_DOWN, STALE_CHECKSUM};
use crate::track::Track;

/// Of a fix that a reason spells out.
const LONGEST_FIX: usize = 1500;

/// The files after a call's changes.
#[derive(Default)]
pub(super) struct Aftermath {
    pub(super) written: Buffers,
    pub(super) deleted: Vec<PathBuf>,
    /// Written, but with what is not known.
    pub(super) unknown: Vec<PathBuf>,
}

#[derive(Default)]
pub(super) struct Consequences {
    pub(super) objections: Vec<Objection>,
    /// The new findings that refuse nothing, with paths from the project's top.
    pub(super) warnings: Vec<ReportedFinding>,
}

impl Aftermath {
    pub(super) fn of(files: &Overlay<'_>, changes: &[FileChange]) -> Self {
        let (mut now, mut after) = (files.clone(), Self::default());
        for change in changes {
            let path = &change.path;
            // One that cannot be followed also hides what later changes make of the file.
            let is_whole =
                matches!(change.change, Change::Write(_) | Change::Copy { .. } | Change::Delete);
            let is_lost = after.unknown.contains(path) && !is_whole;
            let applied = if is_lost { Applied::Unknown } else { change.applied(&now) };
            after.unknown.retain(|it| it != path);
            after.deleted.retain(|it| it != path);
            after.written.retain(|it, _| !it.starts_with(path));
            match applied {
                Applied::Text(text) => {
                    let text = text.strip_prefix('\u{FEFF}').unwrap_or(&text);
                    now.buffers.insert(path.clone(), text.into());
                    after.written.insert(path.clone(), text.into());
                }
                Applied::Gone => after.deleted.push(path.clone()),
                Applied::Unknown => after.unknown.push(path.clone()),
            }
        }
        after
    }

    /// The changed files that may be migrations, with those in deleted folders.
    fn suspects(&self, files: &Overlay<'_>, site: &Site) -> Vec<PathBuf> {
        let is_own = |dir: &&PathBuf| {
            dir.starts_with(&site.root)
                && !dir.ancestors().take_while(|up| *up != site.root).any(is_foreign)
        };
        let folders = self.deleted.iter().filter(|it| files.disk.is_dir(it)).filter(is_own);
        let named = self.written.keys().chain(&self.deleted).chain(&self.unknown).cloned();
        let all = named.chain(folders.flat_map(|dir| files.files_under(dir)));
        all.filter(|it| may_be_migration(it, &site.config) && !files.disk.is_dir(it)).collect()
    }

    fn is_deleted(&self, path: &Path) -> bool {
        self.deleted.iter().any(|it| path.starts_with(it)) && !self.written.contains_key(path)
    }
}

pub(super) fn judge(now: &mut Session<'_>, site: &Site, after: &Aftermath) -> Consequences {
    let mut found = Consequences::default();
    let suspects = after.suspects(&now.files, site);
    if suspects.is_empty() {
        return found;
    }
    let old_tracks = tracks_of(&now.files, &suspects);
    for track in &old_tracks {
        found.objections.extend(merged_edits(now, track, site, (&suspects, after)));
    }
    let is_changed = |path: &Path| after.written.contains_key(path) || after.is_deleted(path);
    let mut judged: Vec<PathBuf> = suspects.iter().filter(|it| is_changed(it)).cloned().collect();
    // What follows a deleted migration is known only from the history as it is.
    judged.extend(old_tracks.iter().flat_map(|it| from_first_changed(now, it, is_changed)));
    let supposed = Engine::supposing(after.written.clone(), after.deleted.clone());
    let (mut new, tracks) = {
        let session = &mut supposed.session();
        let tracks = tracks_of(&session.files, &judged);
        judged.extend(tracks.iter().flat_map(|it| from_first_changed(session, it, is_changed)));
        judged.sort();
        judged.dedup();
        (sifted(session, &tracks, &judged), tracks)
    };
    if new.reported.is_empty() && new.accepted.is_empty() {
        return found;
    }
    let old_tracks =
        if old_tracks.is_empty() { tracks_of(&now.files, &judged) } else { old_tracks };
    let old = sifted(now, &old_tracks, &judged);
    subtract(&mut new.reported, old.reported.iter(), |it| it);
    subtract(&mut new.accepted, old.accepted.iter().map(|it| &it.finding), |it| &it.finding);

    let files = supposed.session().files;
    let mut places = Places::new(&files, &site.root);
    // An up file is written before its down file. The audit tells if that never comes.
    let is_early = |it: &&Finding| {
        it.rule == MISSING_DOWN.id && it.location.path.to_string_lossy().ends_with("up.sql")
    };
    for finding in new.reported.iter().filter(|it| !is_early(it)) {
        let reported = places.report(finding.clone(), Vec::new());
        match is_grounds_to_refuse(finding, &tracks, after) {
            true => found.objections.push(error(&supposed, finding, &reported, after)),
            false if finding.severity >= Severity::Warning => found.warnings.push(reported),
            false => {}
        }
    }
    let is_own_word = |path: &Path| after.written.contains_key(path);
    let losses = new.accepted.into_iter().filter(|it| it.finding.kind == Kind::DataLoss);
    for accepted in losses.filter(|it| is_own_word(&it.by.path)) {
        let reported = places.report(accepted.finding, Vec::new());
        found.objections.push(accepted_loss(&reported, accepted.reason.as_deref()));
    }
    found
}

fn sifted(session: &mut Session<'_>, tracks: &[Track], paths: &[PathBuf]) -> Sifted {
    let mut all = Sifted::default();
    for track in tracks {
        let Sifted { reported, accepted } = findings(session, track, paths);
        // Histories that share a file would each say the same of it.
        let fresh: Vec<Finding> =
            reported.into_iter().filter(|it| !all.reported.contains(it)).collect();
        all.reported.extend(fresh);
        all.accepted.extend(accepted);
    }
    all
}

/// Takes one item away for each old finding that says the same, wherever it has moved to.
fn subtract<'a, T>(
    new: &mut Vec<T>,
    old: impl Iterator<Item = &'a Finding>,
    finding: impl Fn(&T) -> &Finding,
) {
    for old in old {
        let says_the_same =
            |it: &T| finding(it).rule == old.rule && finding(it).message == old.message;
        let in_place = |it: &T| says_the_same(it) && finding(it).location.path == old.location.path;
        if let Some(at) = new.iter().position(in_place).or(new.iter().position(says_the_same)) {
            new.remove(at);
        }
    }
}

/// What only the next edit can mend is no reason to refuse this one: a rollback in a file of its
/// own, and the folder's checksums.
fn is_grounds_to_refuse(finding: &Finding, tracks: &[Track], after: &Aftermath) -> bool {
    let path = &*finding.location.path;
    let mut migrations = tracks.iter().flat_map(|it| &it.history.migrations);
    let is_waiting_down = !after.written.contains_key(path)
        && migrations.any(|it| it.down.as_deref() == Some(path) && it.up != path);
    let is_exempt = [MISSING_DOWN.id, STALE_CHECKSUM.id, INTERNAL_ERROR.id].contains(&finding.rule);
    finding.severity == Severity::Error && !is_waiting_down && !is_exempt
}

fn merged_edits(
    session: &mut Session<'_>,
    track: &Track,
    site: &Site,
    (suspects, after): (&[PathBuf], &Aftermath),
) -> Option<Objection> {
    let rule = &EDITED_MIGRATION;
    track.config.severity(rule.id, rule.kind, rule.severity)?;
    let base = default_comparison(session, &track.history).ok()?;
    let ups = track.history.migrations.iter().filter(|it| !it.repeatable).map(|it| &it.up);
    let is_altered = |path: &&PathBuf| {
        let text = after.written.get(*path);
        // Putting back what the base branch has is the remedy, and a write may change nothing.
        let is_unchanged = text.is_some() && text == session.files.text(path).ok().as_ref();
        base.revision.has(path)
            && !is_unchanged
            && base.revision.differs(path, text.map(|it| &**it))
    };
    let path = ups.filter(|it| suspects.contains(it)).find(is_altered)?;
    let (name, branch) = (relative(&site.root, path), &base.base.name);
    let reason = format!("`{name}` is already on {branch}, so databases may have run it.");
    let remedy = "Leave it as it is, and make the change in a new migration: \
        `forewarn new-migration DESCRIPTION`.";
    Some(Objection {
        path: Some(name),
        rule: Some(rule.id.into()),
        ..Objection::new(Ground::MergedMigration, reason, remedy)
    })
}

fn about(ground: Ground, finding: &ReportedFinding, reason: String, remedy: String) -> Objection {
    Objection {
        path: Some(finding.path.clone()),
        rule: Some(finding.rule.clone()),
        subject: short_digest(&[finding.rule.as_bytes(), finding.message.as_bytes()]),
        ..Objection::new(ground, reason, remedy)
    }
}

fn error(
    supposed: &Engine,
    finding: &Finding,
    reported: &ReportedFinding,
    after: &Aftermath,
) -> Objection {
    let ReportedFinding { path, line, rule, .. } = reported;
    let reason = format!("The edit brings the error `{rule}` at {path}:{line}.");
    let mut remedy = vec![reported.full_message()];
    if after.written.contains_key(&*finding.location.path) {
        remedy.extend(fix(supposed, finding));
    } else {
        remedy.push(format!(
            "That migration depends on what this edit changes. Keep what it needs, or first take \
             the statement out of `{path}`."
        ));
    }
    let comments = supposed.acceptances(finding, &[]);
    if let (Kind::DataLoss, Some(edit)) =
        (finding.kind, comments.iter().flat_map(|it| &it.edits).next())
    {
        let comment = edit.text.trim().replacen(':', ": REASON", 1);
        remedy.push(format!(
            "If the loss is intended, put `{comment}` before the statement, and the person is \
             asked to confirm it."
        ));
    }
    about(Ground::Finding, reported, reason, remedy.join("\n"))
}

/// The first fix that lies wholly in the edited file, as the text to put in.
fn fix(supposed: &Engine, finding: &Finding) -> Option<String> {
    let offers = supposed.fixes(finding);
    let offer = offers.into_iter().find(|it| it.rest.is_none() && it.renames.is_empty())?;
    let steps = offer.edits.iter().map(|edit| {
        let text = supposed.text(&edit.location.path)?;
        let (range, is_break) = (edit.location.range, |it| it == '\n' || it == '\r');
        let start = text[..range.start].rfind(is_break).map_or(0, |at| at + 1);
        let last = range.end.saturating_sub(1).max(range.start);
        let end = text
            .bytes()
            .skip(last)
            .position(|it| is_break(it.into()))
            .map_or(text.len(), |at| last + at);
        let new = [&text[start..range.start], &edit.text, &text[range.end.min(end)..end]].concat();
        Some(format!("Replace:\n{}\nwith:\n{}", &text[start..end], new.trim_end()))
    });
    let steps = steps.collect::<Option<Vec<String>>>()?.join("\n");
    let steps = if steps.len() > LONGEST_FIX { "" } else { &steps };
    Some(format!("fix: {}\n{steps}", offer.title).trim_end().to_owned())
}

fn accepted_loss(finding: &ReportedFinding, why: Option<&str>) -> Objection {
    let ReportedFinding { path, line, message, .. } = finding;
    let reason = format!("The agent's own comment accepts a loss of data at {path}:{line}.");
    let why = why.map_or("It gives no reason.".into(), |it| format!("Its reason: {it}"));
    about(Ground::AcceptsLoss, finding, reason, format!("The statement {message}. {why}"))
}
