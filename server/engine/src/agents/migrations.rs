//! The migrations among some files, and their findings. The project's code is never indexed here,
//! as an agent waits for the answer.

use std::path::{Path, PathBuf};

use forewarn_base::{Sifted, Snapshot};
use forewarn_host::Overlay;
use forewarn_migrations::Settings;

use crate::comparison::is_merged;
use crate::config::Config;
use crate::engine::{Session, is_sql};
use crate::history;
use crate::project::Project;
use crate::selection::files_of;
use crate::track::Track;

/// By its name alone, so that an edit of any other file costs no detection.
pub(crate) fn may_be_migration(path: &Path, config: &Config) -> bool {
    let is_numbered = path.file_name().is_some_and(|name| {
        let name = name.as_encoded_bytes();
        name.strip_prefix(b"V").unwrap_or(name).first().is_some_and(u8::is_ascii_digit)
    });
    let is_code = crate::typing::is_code(path);
    is_sql(path)
        || is_code && (is_numbered || crate::typing::is_in_migrations_folder(path))
        || config.folders.iter().any(|it| path.starts_with(&it.dir.value))
}

/// The histories that run any of these files.
pub(crate) fn tracks_of<'a>(
    files: &Overlay<'_>,
    paths: impl IntoIterator<Item = &'a PathBuf>,
) -> Vec<Track> {
    let mut tracks: Vec<Track> = Vec::new();
    for path in paths {
        let is_known = |it: &Track| path.starts_with(&it.history.dir) && it.covers(path);
        if tracks.iter().any(is_known) || !files.exists(path) {
            continue;
        }
        for track in Project::around(files, path, None, Settings::default()).locate(files, path) {
            let history = &track.history;
            let is_its = track.covers(path) || history.skipped.iter().any(|it| it.path == *path);
            if is_its && tracks.iter().all(|it| it.history.dir != history.dir) {
                tracks.push(track);
            }
        }
    }
    tracks
}

/// The files of the migrations from the first that `is_changed` on, but for those of the default
/// branch that did not change.
pub(super) fn from_first_changed(
    session: &mut Session<'_>,
    track: &Track,
    is_changed: impl Fn(&Path) -> bool,
) -> Vec<PathBuf> {
    let history = &track.history;
    let first = files_of(history, |_, path| is_changed(path)).first().map(|it| it.0);
    let files = files_of(history, |index, _| first.is_some_and(|first| index >= first));
    let is_wanted = |(index, path): &(usize, PathBuf)| {
        let migration = &history.migrations[*index];
        is_changed(path)
            || is_changed(&migration.up)
            || is_merged(session, history, migration) != Some(true)
    };
    files.into_iter().filter(is_wanted).map(|it| it.1).collect()
}

/// Those in the files that are the history's own, whether its tool runs them or skips them.
pub(crate) fn findings(session: &mut Session<'_>, track: &Track, paths: &[PathBuf]) -> Sifted {
    let (history, mut all) = (&track.history, Sifted::default());
    for path in paths.iter().filter(|_| history.unsupported.is_none()) {
        all.reported.extend(history::of_file(session, track, path));
        if let Some(index) = history.position(path) {
            let sifted = session.replay(track).findings(index, path);
            all.reported.extend(sifted.reported);
            all.accepted.extend(sifted.accepted);
        }
    }
    all
}
