//! The part of `check` that follows the judged migrations into the code.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use forewarn_analysis::{Codebase, Skipped};
use forewarn_base::Finding;
use forewarn_host::relative;
use forewarn_schema::NameChange;

use super::Coverage;
use crate::code::graded;
use crate::config::Config;
use crate::engine::Session;
use crate::impact::{self, Impact, Scope, Trace};
use crate::project;
use crate::selection::{Reason, Selection, is_settled};
use crate::track::Track;

/// A project is indexed only once a migration changes a name.
pub(super) struct Tracer<'a> {
    cwd: &'a Path,
    /// By their tops.
    projects: HashMap<PathBuf, Option<(Codebase, Vec<Track>)>>,
    pub(super) impacts: Vec<Impact>,
}

impl<'a> Tracer<'a> {
    pub(super) fn new(cwd: &'a Path) -> Self {
        Self { cwd, projects: HashMap::new(), impacts: Vec::new() }
    }

    /// Adds the uses to a history's findings, and gives the findings in the code.
    pub(super) fn follow<'f>(
        &mut self,
        session: &mut Session<'_>,
        (track, selection): (&Track, &Selection),
        findings: impl Iterator<Item = &'f mut Finding>,
        coverage: &mut Coverage,
    ) -> Vec<Finding> {
        let changes = changes(session, track, selection);
        let root =
            project::root(&session.files, &track.history.dir, [track.config.dir(), Some(self.cwd)]);
        let root = project::example(&session.files, root, &track.history.dir).unwrap_or(root);
        let index = || {
            session.code.refresh();
            let code = session.code.current(&session.files.buffers, root, &|| false)?;
            unread(&code, self.cwd).into_iter().for_each(|it| coverage.note(it));
            Some((code, impact::tracks(&session.files, root, Default::default())))
        };
        let project = (!changes.is_empty())
            .then(|| self.projects.entry(root.to_owned()).or_insert_with(index));
        let Some(Some((code, tracks))) = project else { return Vec::new() };
        let trace = Trace::new(session, Scope { code, tracks }, track, changes.clone());
        self.impacts.extend(trace.impacts());
        trace.annotate(&changes, findings);
        let grade = |it: Finding| {
            graded(&session.files, &Config::nearest(&session.files, &it.location.path), it)
        };
        trace.stale(&changes).into_iter().filter_map(grade).collect()
    }
}

/// What an old migration once took away is not held against today's code, unless it is named.
fn changes(session: &mut Session<'_>, track: &Track, selection: &Selection) -> Vec<NameChange> {
    let is_up = |(index, path): &&(usize, PathBuf)| track.history.migrations[*index].up == *path;
    let mut replay = session.replay(track);
    let ups = selection.files.iter().filter(is_up);
    let mut all: Vec<_> =
        ups.map(|(index, path)| (*index, path, replay.name_changes(*index))).collect();
    all.retain(|(index, path, changes)| {
        !changes.is_empty()
            && (selection.reason != Reason::All || !is_settled(session, track, *index, path))
    });
    all.into_iter().flat_map(|it| it.2).collect()
}

/// Sentences on the code that could not be read.
pub(crate) fn unread(code: &Codebase, cwd: &Path) -> Vec<String> {
    let sentence = |(path, why): (&Path, &Skipped)| {
        let why = match why {
            Skipped::Generated => return None,
            Skipped::TooLarge if path.extension().is_some_and(|it| it == "sql") => return None,
            Skipped::TooLarge => "it is too large",
            Skipped::Unreadable(cause) => cause,
        };
        Some(format!("`{}` was not searched for uses: {why}.", relative(cwd, path)))
    };
    code.skipped().filter_map(sentence).collect()
}
