//! Which files differ from a commit. Git's index and stat data name the suspects, and only those
//! are read. Nothing here writes the index, or runs a filter that a config names.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::thread;

use super::listing::every_file;
use crate::Repository;
use crate::git::{command, output};
use crate::revision::LINK_MODE;
use crate::walk::is_linked_worktree;

const SUBMODULE_MODE: &str = "160000";
const ABSENT_MODE: &str = "000000";
/// Few enough for a command line on Windows.
const PATHS_A_CALL: usize = 200;

/// What the commit holds at a path.
struct Committed {
    mode: String,
    id: String,
    /// Git has seen that it became, or stopped being, a program or a link.
    is_of_other_mode: bool,
}

/// By path from the folder. With none, the commit lacks it.
type Suspects = BTreeMap<PathBuf, Option<Committed>>;

/// The commit, and the paths from `dir`. With no commit given it is HEAD, if git tracks anything here.
pub(super) fn from(dir: &Path, commit: Option<&str>) -> Option<(String, Vec<PathBuf>)> {
    crate::real_path(dir).ancestors().find(|up| up.join(".git").exists())?;
    let list = || output(dir, &["ls-files", "-z", "-v", "--stage", "-o", "--exclude-standard"]);
    let (listed, (git, id, raw)) = thread::scope(|scope| {
        let listed = scope.spawn(list);
        let compared = Unfiltered::at(dir).and_then(|git| {
            let id = git.commit(commit.unwrap_or("HEAD"))?;
            let raw = git.raw_diff(&id)?;
            Some((git, id, raw))
        });
        listed.join().ok()?.ok().zip(compared)
    })?;
    let mut suspects = in_diff(&raw);
    let tracks_any = add_listed(&mut suspects, &listed, dir);
    (tracks_any || commit.is_some()).then(|| (id, git.confirmed(suspects)))
}

fn in_diff(raw: &[u8]) -> Suspects {
    let (mut fields, mut suspects) = (raw.split(|byte| *byte == 0), Suspects::new());
    while let (Some(about), Some(path)) = (fields.next(), fields.next()) {
        let about = String::from_utf8_lossy(about);
        let words: Vec<&str> = about.trim_start_matches(':').split(' ').collect();
        let [old, new, id, ..] = words[..] else { continue };
        let is_of_other_mode = new != old && new != ABSENT_MODE;
        let committed = Committed { mode: old.into(), id: id.into(), is_of_other_mode };
        suspects.insert(path_of(path), (old != ABSENT_MODE).then_some(committed));
    }
    suspects
}

/// Adds what a diff leaves out: untracked files, submodules, and files that git is told not to look
/// at. Tells whether any file is tracked.
fn add_listed(suspects: &mut Suspects, listed: &[u8], dir: &Path) -> bool {
    let mut tracks_any = false;
    for entry in listed.split(|byte| *byte == 0) {
        let [tag, b' ', rest @ ..] = entry else { continue };
        if *tag == b'?' {
            suspects.entry(path_of(rest)).or_default();
            continue;
        }
        tracks_any = true;
        let is_unwatched = *tag == b'S' || tag.is_ascii_lowercase();
        if (is_unwatched || rest.starts_with(SUBMODULE_MODE.as_bytes()))
            && let Some(tab) = rest.iter().position(|byte| *byte == b'\t')
        {
            let (about, path) = (String::from_utf8_lossy(&rest[..tab]), path_of(&rest[tab + 1..]));
            let [mode, id, ..] = about.split(' ').collect::<Vec<&str>>()[..] else { continue };
            // What a sparse checkout leaves out is not deleted.
            if !tag.eq_ignore_ascii_case(&b'S') || dir.join(&path).symlink_metadata().is_ok() {
                let same = Committed { mode: mode.into(), id: id.into(), is_of_other_mode: false };
                suspects.entry(path).or_insert(Some(same));
            }
        }
    }
    tracks_any
}

/// Git with every filter switched off. Even a diff by stat data runs them, on a file that was
/// written in the same instant as the index.
struct Unfiltered<'a> {
    dir: &'a Path,
    settings: Vec<String>,
}

impl<'a> Unfiltered<'a> {
    /// None if some filter has a name by which it cannot be switched off.
    fn at(dir: &'a Path) -> Option<Self> {
        let keys = output(dir, &["config", "--list", "--name-only", "-z"]).ok()?;
        let mut settings = Vec::new();
        for key in keys.split(|byte| *byte == 0).filter(|it| it.starts_with(b"filter.")) {
            let (filter, _) =
                str::from_utf8(key).ok().filter(|it| !it.contains('='))?.rsplit_once('.')?;
            for setting in ["clean=", "process=", "required=false"] {
                settings.extend(["-c".to_owned(), format!("{filter}.{setting}")]);
            }
        }
        Some(Self { dir, settings })
    }

    fn command(&self, args: &[&str]) -> std::process::Command {
        let settings = self.settings.iter().map(String::as_str);
        command(self.dir, &settings.chain(args.iter().copied()).collect::<Vec<&str>>())
    }

    fn commit(&self, name: &str) -> Option<String> {
        let name = format!("{name}^{{commit}}");
        let id = output(self.dir, &["rev-parse", "--verify", "-q", "--end-of-options", &name]);
        Some(String::from_utf8(id.ok()?).ok()?.trim_end().to_owned())
    }

    fn raw_diff(&self, commit: &str) -> Option<Vec<u8>> {
        // Git would look into a submodule with that one's own config.
        let args = ["diff-index", "-z", "--relative", "--ignore-submodules=dirty", commit, "--"];
        let output = self.command(&args).output().ok()?;
        output.status.success().then_some(output.stdout)
    }

    fn confirmed(&self, suspects: Suspects) -> Vec<PathBuf> {
        let (mut differing, mut files, mut links) = (Vec::new(), Vec::new(), Vec::new());
        for (path, committed) in suspects {
            let full = self.dir.join(&path);
            let kind = full.symlink_metadata().ok().map(|it| it.file_type());
            match (kind, committed) {
                (None, None) => {}
                (Some(kind), committed) if kind.is_dir() => {
                    let (submodule, file) = match committed {
                        Some(it) if it.mode == SUBMODULE_MODE => (Some(it.id), None),
                        other => (None, other.map(|_| path.clone())),
                    };
                    let inside = in_repository(&full, submodule.as_deref());
                    differing.extend(inside.into_iter().map(|it| path.join(it)).chain(file));
                }
                (Some(kind), Some(old)) if !old.is_of_other_mode && kind.is_file() => {
                    files.push((path, old.id));
                }
                (Some(kind), Some(old)) if old.mode == LINK_MODE && kind.is_symlink() => {
                    links.push((path, old.id));
                }
                _ => differing.push(path),
            }
        }
        // A file may be committed as it is, or with its line ends converted.
        let files = self.unlike(self.unlike(files, &["--no-filters"]), &[]);
        differing.extend(files.into_iter().map(|(path, _)| path));
        differing.extend(self.moved(&links));
        differing
    }

    /// Those whose content does not have the id beside them.
    fn unlike(&self, files: Vec<(PathBuf, String)>, flags: &[&str]) -> Vec<(PathBuf, String)> {
        let mut ids: Vec<String> = Vec::new();
        for chunk in files.chunks(PATHS_A_CALL) {
            let mut git = self.command(&[&["hash-object"], flags, &["--"]].concat());
            let output = git.args(chunk.iter().map(|(path, _)| path)).output();
            let (printed, end) = (output.map(|it| it.stdout), ids.len() + chunk.len());
            ids.extend(
                String::from_utf8_lossy(&printed.unwrap_or_default()).lines().map(Into::into),
            );
            // Git stops at a file that it cannot read.
            ids.resize(end, String::new());
        }
        files.into_iter().zip(ids).filter(|(file, id)| file.1 != *id).map(|it| it.0).collect()
    }

    /// The links that now point elsewhere.
    fn moved(&self, links: &[(PathBuf, String)]) -> Vec<PathBuf> {
        let mut unmoved = HashSet::new();
        if !links.is_empty()
            && let Ok(repository) = Repository::holding(self.dir)
        {
            let blobs = links.iter().map(|(path, id)| (path.clone(), id.as_str())).collect();
            // One that cannot be read counts as moved.
            let _ = repository.read_blobs(blobs, &mut |path, old| {
                let target = fs::read_link(self.dir.join(&path)).ok();
                if target.is_some() && target == old.map(PathBuf::from) {
                    unmoved.insert(path);
                }
            });
        }
        links.iter().map(|it| it.0.clone()).filter(|it| !unmoved.contains(it)).collect()
    }
}

/// What differs in a submodule from the commit that is recorded for it, or else all of a nested
/// repository. A worktree kept inside the project is a second copy of it.
fn in_repository(dir: &Path, commit: Option<&str>) -> Vec<PathBuf> {
    if !dir.join(".git").exists() || is_linked_worktree(dir) {
        return Vec::new();
    }
    let differing = commit.and_then(|commit| from(dir, Some(commit)));
    differing.map_or_else(|| every_file(dir), |(_, paths)| paths)
}

#[cfg(unix)]
fn path_of(bytes: &[u8]) -> PathBuf {
    <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into()
}

#[cfg(not(unix))]
fn path_of(bytes: &[u8]) -> PathBuf {
    String::from_utf8_lossy(bytes).into_owned().into()
}
