//! What files held at a commit. Comparing texts, and not git's index, covers untracked files and
//! unsaved buffers alike.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use forewarn_base::Snapshot;

use crate::decode::{MAX_FILE_BYTES, decode};
use crate::git::{Base, GitError, Repository, command, output};
use crate::{Disk, Overlay};

pub(crate) const LINK_MODE: &str = "120000";
const LFS_POINTER: &str = "version https://git-lfs";

#[derive(Debug, Default)]
pub struct Revision {
    files: HashMap<PathBuf, Content>,
}

#[derive(Clone, Copy, Debug)]
enum Content {
    Digest(u64),
    /// Git holds a link, a pointer or ciphertext in place of the text.
    Indirect,
}

pub(crate) struct Blob {
    pub(crate) path: PathBuf,
    pub(crate) mode: String,
    pub(crate) id: String,
}

impl Revision {
    pub fn has(&self, path: &Path) -> bool {
        self.files.contains_key(path)
    }

    /// Whether the file is new or differs, line ends aside. `text` is none if it is unreadable.
    pub fn differs(&self, path: &Path, text: Option<&str>) -> bool {
        match (self.files.get(path), text) {
            (None, _) => true,
            (Some(Content::Digest(old)), Some(text)) => *old != digest(text),
            (Some(Content::Digest(_)), None) => true,
            (Some(Content::Indirect), _) => false,
        }
    }
}

impl Repository {
    /// Those of `paths` that were in `base`, under the folder that the repository is seen from.
    pub fn revision(&self, base: &Base, paths: &HashSet<&Path>) -> Result<Revision, GitError> {
        let (tree, mut revision) = (self.tree(&base.commit)?, Revision::default());
        let mut blobs: Vec<(PathBuf, &str)> = Vec::new();
        for Blob { path, mode, id } in tree.iter().filter(|it| paths.contains(it.path.as_path())) {
            match mode.as_str() {
                LINK_MODE => drop(revision.files.insert(path.clone(), Content::Indirect)),
                _ => blobs.push((path.clone(), id)),
            }
        }
        self.read_blobs(blobs, &mut |path, text| {
            revision
                .files
                .insert(path, text.map_or(Content::Indirect, |it| Content::Digest(digest(&it))));
        })?;
        Ok(revision)
    }

    /// The files under the folder that are new, gone or different. One that is not text counts
    /// only if it came or went.
    pub fn changed_files(&self, base: &Base, now: &Overlay<'_>) -> Result<Vec<PathBuf>, GitError> {
        let (own, tree) = (now.files_under(&self.dir), self.tree(&base.commit)?);
        let revision = self.revision(base, &own.iter().map(PathBuf::as_path).collect())?;
        // Not through `now`, which would keep every text.
        let read = |path: &Path| {
            now.buffers.get(path).cloned().or_else(|| Disk::default().text(path).ok())
        };
        let differs = |path: &&PathBuf| {
            !revision.has(path) || read(path).is_some_and(|it| revision.differs(path, Some(&it)))
        };
        // What a sparse checkout leaves out is not deleted.
        let listed = output(&self.dir, &["ls-files", "-t", "-z"])?;
        let listed = String::from_utf8_lossy(&listed);
        let left_out = listed.split('\0').filter_map(|it| it.strip_prefix("S "));
        let left_out: HashSet<PathBuf> = left_out.map(|it| self.dir.join(it)).collect();
        let is_gone = |it: &PathBuf| it.symlink_metadata().is_err() && !left_out.contains(it);
        let gone = tree.into_iter().map(|it| it.path).filter(is_gone);
        let mut changed: Vec<PathBuf> = own.iter().filter(differs).cloned().chain(gone).collect();
        changed.sort();
        Ok(changed)
    }

    pub(crate) fn tree(&self, commit: &str) -> Result<Vec<Blob>, GitError> {
        let tree = output(&self.dir, &["ls-tree", "-r", "-z", commit])?;
        let blob = |entry: &str| {
            let (about, name) = entry.split_once('\t')?;
            let (mode, id) = about.split_once(" blob ")?;
            Some(Blob { path: self.dir.join(name), mode: mode.into(), id: id.into() })
        };
        Ok(String::from_utf8_lossy(&tree).split('\0').filter_map(blob).collect())
    }

    /// The files under the folder that the base's branch has gained since.
    pub fn added_since(&self, base: &Base) -> Result<Vec<PathBuf>, GitError> {
        let names = |commit: &str| -> Result<Vec<String>, GitError> {
            let tree = output(&self.dir, &["ls-tree", "-r", "-z", "--name-only", commit])?;
            Ok(String::from_utf8_lossy(&tree).split_terminator('\0').map(String::from).collect())
        };
        let old: HashSet<String> = names(&base.commit)?.into_iter().collect();
        Ok(names(&base.tip)?
            .into_iter()
            .filter(|it| !old.contains(it))
            .map(|it| self.dir.join(it))
            .collect())
    }

    pub fn text_at(&self, base: &Base, path: &Path) -> Option<String> {
        let name = format!("{}:./{}", base.commit, crate::relative(&self.dir, path));
        decode(&output(&self.dir, &["cat-file", "blob", &name]).ok()?).ok().map(|it| it.to_string())
    }

    /// `take` gets no text where git holds a pointer or ciphertext in its place.
    pub(crate) fn read_blobs(
        &self,
        blobs: Vec<(PathBuf, &str)>,
        take: &mut dyn FnMut(PathBuf, Option<String>),
    ) -> io::Result<()> {
        let mut git = command(&self.dir, &["cat-file", "--batch", "--buffer"]);
        git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = git.spawn()?;
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (mut stdin, stdout) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
        let request: String = blobs.iter().flat_map(|(_, id)| [id, "\n"]).collect();
        let read = std::thread::scope(|scope| {
            // Written from a thread of its own, or both pipes could fill up.
            scope.spawn(move || stdin.write_all(request.as_bytes()));
            let mut answers = BufReader::new(stdout);
            for (path, _) in blobs {
                if let Some(text) = next_blob(&mut answers)? {
                    take(path, text);
                }
            }
            Ok(())
        });
        child.wait()?;
        read
    }
}

/// Nothing for a blob that a partial clone lacks: it is not the one that is checked out.
fn next_blob(answers: &mut impl BufRead) -> io::Result<Option<Option<String>>> {
    let mut header = String::new();
    if answers.read_line(&mut header)? == 0 {
        return Err(io::Error::other("`git cat-file` stopped early"));
    }
    let Some(Ok(size)) = header.split_whitespace().nth(2).map(str::parse::<u64>) else {
        return Ok(None);
    };
    let mut bytes = Vec::new();
    if size <= MAX_FILE_BYTES {
        answers.take(size).read_to_end(&mut bytes)?;
    }
    let unread = size - bytes.len() as u64;
    // A line feed follows each blob.
    io::copy(&mut answers.take(unread + 1), &mut io::sink())?;
    let text = decode(&bytes).ok().filter(|text| unread == 0 && !text.starts_with(LFS_POINTER));
    Ok(Some(text.map(String::from)))
}

/// Git and editors change line ends, and editors add a last one.
fn digest(text: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    text.lines().for_each(|line| line.hash(&mut hasher));
    hasher.finish()
}
