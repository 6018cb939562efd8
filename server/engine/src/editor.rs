//! What an editor asks about one open file.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use forewarn_base::{
    Dialect, Finding, Fix, Kind, Location, Related, Severity, Snapshot, Target, TextRange,
};
use forewarn_migrations::Settings;
use forewarn_schema::{Hover, NameChange, dialect_findings, dialect_hover};
use forewarn_sql::Script;
use serde::Serialize;

use crate::config::{CONFIG_FILE, Config, Mistake};
use crate::engine::{Engine, Session, is_sql};
use crate::error::guard;
use crate::history;
use crate::ignore::{self, Sieve, SqlFile};
use crate::navigation::in_parts_at;
use crate::project::Project;
use crate::rules::{self, INVALID_CONFIG};
use crate::selection::is_settled;
use crate::source::Gap;
use crate::squawk::Squawk;
use crate::track::{Start, Track};
use crate::typing::is_setting;

/// What a file is to its project.
pub(crate) enum Role {
    /// Shared by all the files of the history.
    Migration(Box<Track>),
    OtherSql {
        target: Target,
        config: Arc<Config>,
        /// The history that it lies in, whose tool does not run it.
        skipped_by: Option<Box<Track>>,
    },
    Config(Vec<Mistake>),
    Nothing,
}

/// How a file is being read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    /// The history's folder, if the file is a migration.
    pub dir: Option<PathBuf>,
    pub tool: Option<&'static str>,
    pub dialect: Option<Dialect>,
    pub db_version: Option<String>,
    pub version_assumed: bool,
    /// One line for a status bar: "goose, PostgreSQL 18 (assumed)".
    pub label: String,
}

impl Engine {
    /// What an editor shows in one open file. Every finding's own location is in that file.
    pub fn findings(&self, path: &Path) -> Vec<Finding> {
        let findings = guard(|| {
            let mut session = self.session();
            match &*role(&mut session, path) {
                Role::Migration(track) => migration_findings(&mut session, track, path),
                Role::OtherSql { target, config, skipped_by } => {
                    let skipped =
                        skipped_by.as_ref().map(|it| history::of_file(&mut session, it, path));
                    [
                        skipped.unwrap_or_default(),
                        loose_findings(&session.files, path, *target, config),
                    ]
                    .concat()
                }
                Role::Config(mistakes) => mistakes.iter().map(Mistake::finding).collect(),
                Role::Nothing => Vec::new(),
            }
        });
        let bug = |panic| vec![Gap::Panic(panic).finding(path, self.text(path).as_deref())];
        let mut findings = findings.unwrap_or_else(bug);
        if let Some(trace) = self.background.trace(path).filter(|_| !findings.is_empty()) {
            trace.annotate(&self.name_changes(path), findings.iter_mut());
        }
        findings
    }

    /// The edits that accept one of a file's `findings` by a comment. None in a migration that has
    /// been applied, where any edit changes its checksum.
    pub fn acceptances(&self, finding: &Finding, findings: &[Finding]) -> Vec<Fix> {
        let (mut session, path) = (self.session(), &finding.location.path);
        match &*role(&mut session, path) {
            Role::Migration(track) => {
                let index = track.history.position(path);
                let index = index.filter(|&it| !is_settled(&mut session, track, it, path));
                let source = index.map(|index| session.replay(track).source(index, path));
                source.map(|it| ignore::acceptances(&it.file(), finding, findings))
            }
            Role::OtherSql { target, .. } => whole_script(&session.files, path, *target)
                .map(|it| ignore::acceptances(&loose_file(path, &it, *target), finding, findings)),
            Role::Config(_) | Role::Nothing => None,
        }
        .unwrap_or_default()
    }

    /// The other open files whose findings may change with this file's text.
    pub fn affected_by(&self, path: &Path) -> Vec<PathBuf> {
        let mut session = self.session();
        let mut open: Vec<PathBuf> = session.files.buffers.keys().cloned().collect();
        // What code means to detection waits for `refresh`.
        let is_setting = is_setting(path);
        open.retain(|other| other != path && (is_setting || follows(&mut session, other, path)));
        open
    }

    /// `place` spells a location as Markdown, and may call `text`.
    pub fn hover(
        &self,
        path: &Path,
        offset: usize,
        place: &dyn Fn(&Location) -> String,
    ) -> Option<Hover> {
        let Some(mut hover) = self.own_hover(path, offset, place) else {
            return self.hover_in_code(path, offset, place);
        };
        let changes = self.name_changes_under(path, offset, hover.range);
        hover.add_facts(&self.uses_in_hover(path, &changes, place));
        Some(hover)
    }

    /// Whether a hover here would say more once `index` has caught up.
    pub fn hover_needs_index(&self, path: &Path, offset: usize) -> bool {
        if !matches!(*role(&mut self.session(), path), Role::Migration(_)) {
            return crate::is_indexed(path);
        }
        // Most migrations change no name, and their hover is then worked out just once.
        if self.name_changes(path).is_empty() {
            return false;
        }
        let hover = self.own_hover(path, offset, &|_| String::new());
        hover.is_some_and(|it| !self.name_changes_under(path, offset, it.range).is_empty())
    }

    fn name_changes_under(
        &self,
        path: &Path,
        offset: usize,
        hovered: TextRange,
    ) -> Vec<NameChange> {
        let mut changes = self.name_changes(path);
        changes
            .retain(|it| it.location.range.touches(offset) || hovered.contains(it.location.range));
        changes
    }

    fn own_hover(
        &self,
        path: &Path,
        offset: usize,
        place: &dyn Fn(&Location) -> String,
    ) -> Option<Hover> {
        let mut session = self.session();
        match &*role(&mut session, path) {
            Role::Migration(track) => migration_hover(&mut session, track, path, offset, place),
            Role::OtherSql { target, config, .. } => {
                let mut findings = loose_findings(&session.files, path, *target, config);
                findings.retain(|it| matches!(it.kind, Kind::Fails | Kind::Dialect));
                dialect_hover(&findings, offset)
            }
            Role::Config(_) | Role::Nothing => None,
        }
    }

    /// Nothing for a file that is no migration and whose dialect is unknown.
    pub fn status(&self, path: &Path) -> Option<Status> {
        let role = role(&mut self.session(), path);
        let (history, target, label) = match &*role {
            Role::Migration(track) => (Some(&track.history), track.history.target, track.label()),
            Role::OtherSql { target, .. } => (None, Some(*target), target.dialect.to_string()),
            Role::Config(_) | Role::Nothing => return None,
        };
        Some(Status {
            dir: history.map(|history| history.dir.clone()),
            tool: history.map(|history| history.tool.id()),
            dialect: target.map(|target| target.dialect),
            db_version: target.map(|target| target.version.to_string()),
            version_assumed: history.is_some_and(|history| history.version_is_assumed()),
            label,
        })
    }
}

pub(crate) fn role(session: &mut Session<'_>, path: &Path) -> Arc<Role> {
    let roles = &session.caches.roles;
    let holds_it = |role: &&Arc<Role>| position(role, path).is_some();
    let known = roles.get(path).or_else(|| roles.values().find(holds_it)).cloned();
    let role = known.unwrap_or_else(|| Arc::new(detect_role(session, path)));
    session.caches.roles.insert(path.to_owned(), role.clone());
    role
}

fn position(role: &Role, path: &Path) -> Option<usize> {
    match role {
        Role::Migration(track) => track.history.position(path),
        _ => None,
    }
}

fn detect_role(session: &mut Session<'_>, path: &Path) -> Role {
    let files = &session.files;
    let project = Project::around(files, path, None, Settings::default());
    let mut mistakes = project.mistakes(files);
    if path.ends_with(CONFIG_FILE) {
        let dirs = project.config.folders.iter().map(|folder| &folder.dir.value);
        let tracks = dirs.flat_map(|dir| project.locate(files, dir));
        mistakes.extend(tracks.flat_map(|track| track.mistakes));
        return Role::Config(mistakes);
    }
    let (holders, others): (Vec<Track>, Vec<Track>) =
        project.locate(files, path).into_iter().partition(|track| track.covers(path));
    let skips = |track: &Track| track.history.skipped.iter().any(|it| it.path == path);
    let skipped_by = others.into_iter().find(skips).map(Box::new);
    if let Some(mut track) =
        holders.into_iter().min_by_key(|track| track.history.unsupported.is_some())
    {
        track.mistakes.extend(mistakes);
        return Role::Migration(Box::new(track));
    }
    if !is_sql(path) {
        return Role::Nothing;
    }
    let key = (project.root.clone(), project.config.path.clone());
    let histories = session.caches.histories.entry(key).or_insert_with(|| project.histories(files));
    match project.target_of(files, path, histories) {
        Some(target) => Role::OtherSql { target, config: project.config, skipped_by },
        None => Role::Nothing,
    }
}

/// Whether `later` is a migration that runs on what `earlier` leaves.
fn follows(session: &mut Session<'_>, later: &Path, earlier: &Path) -> bool {
    let role = role(session, later);
    let Role::Migration(track) = &*role else { return false };
    let history = &track.history;
    match (history.position(earlier), history.position(later)) {
        // Which open file says that the dialect is unknown depends on the others.
        (Some(_), _) if history.unknown_dialect.is_some() => true,
        (Some(first), Some(second)) => first <= second && history.migrations[first].up == earlier,
        _ => matches!(&track.start, Start::Dump(dump) if dump == earlier),
    }
}

fn migration_findings(session: &mut Session<'_>, track: &Track, path: &Path) -> Vec<Finding> {
    let history = &track.history;
    let Some(index) = history.position(path).filter(|_| history.unsupported.is_none()) else {
        return Vec::new();
    };
    let mut findings = history::of_file(session, track, path);
    findings.extend(session.replay(track).findings(index, path).reported);
    if !findings.is_empty() && is_settled(session, track, index, path) {
        findings.iter_mut().for_each(|finding| finding.severity = Severity::Hint);
    }
    let files = &session.files;
    if history.unknown_dialect.is_some() {
        let first_open = files.buffers.keys().find(|open| history.position(open).is_some());
        if first_open.is_none_or(|first| first == path) {
            findings.extend(track.unknown_dialect(files, path));
        }
    }
    findings.extend(track.mistakes.first().map(|mistake| config_notice(files, path, mistake)));
    findings
}

/// Tells whoever has only the migration open that the config is not wholly in force.
fn config_notice(files: &dyn Snapshot, path: &Path, mistake: &Mistake) -> Finding {
    let location = mistake.location().clone();
    let message = mistake.describe(location.path.parent().unwrap_or(path));
    let finding = rules::on_file(&INVALID_CONFIG, path, files.text(path).ok().as_deref(), message);
    let related = vec![Related { location, message: "the mistake is here".into() }];
    Finding { related, ..finding }
}

fn migration_hover(
    session: &mut Session<'_>,
    track: &Track,
    path: &Path,
    offset: usize,
    place: &dyn Fn(&Location) -> String,
) -> Option<Hover> {
    let index = track.history.position(path).filter(|_| track.history.unsupported.is_none())?;
    let mut replay = session.replay(track);
    let source = replay.source(index, path);
    let sieve = Sieve::new(source.file(), &track.config, &track.squawk);
    in_parts_at(&mut replay, (index, &source), offset, |catalog, step| {
        catalog.hover(step, offset, place, &|findings| sieve.sift(findings))
    })
}

/// Those of a SQL file that is no migration.
fn loose_findings(
    files: &dyn Snapshot,
    path: &Path,
    target: Target,
    config: &Config,
) -> Vec<Finding> {
    let Some(script) = whole_script(files, path, target) else { return Vec::new() };
    let (path, squawk) = (path.into(), Squawk::default());
    let sieve = Sieve::new(loose_file(&path, &script, target), config, &squawk);
    sieve.sift_file(dialect_findings(&path, &script, target), false).reported
}

fn loose_file<'a>(path: &'a Arc<Path>, script: &'a Script, target: Target) -> SqlFile<'a> {
    SqlFile {
        path,
        text: &script.text,
        dialect: Some(target.dialect),
        scripts: vec![script],
        program: None,
    }
}

fn whole_script(files: &dyn Snapshot, path: &Path, target: Target) -> Option<Script> {
    let text = files.text(path).ok()?;
    let range = TextRange::of(&text);
    Some(forewarn_sql::parse(text, range, Some(target.dialect)))
}
