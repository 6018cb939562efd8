//! What files held at a commit. Comparing texts, and not git's index, covers untracked files and
//! unsaved buffers alike.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::OnceLock;

use forewarn_base::{Snapshot, hex};
use sha1::Sha1;
use sha2::{Digest, Sha256};

use crate::decode::{MAX_FILE_BYTES, decode};
use crate::git::{Base, GitError, Repository, command, output};
use crate::{Disk, Overlay};

pub(crate) const LINK_MODE: &str = "120000";
const LFS_POINTER: &str = "version https://git-lfs";

#[derive(Debug)]
pub struct Revision {
    repository: Repository,
    /// Each file's object, or nothing for a link.
    ids: HashMap<PathBuf, Option<String>>,
    /// Git is asked for these only once a text has another id than its object, which is rare.
    contents: OnceLock<HashMap<PathBuf, Content>>,
}

#[derive(Clone, Copy, Debug)]
enum Content {
    Digest(u64),
    /// Git holds a pointer or ciphertext in place of the text.
    Indirect,
}

pub(crate) struct Blob {
    pub(crate) path: PathBuf,
    pub(crate) mode: String,
    pub(crate) id: String,
}

impl Revision {
    pub fn has(&self, path: &Path) -> bool {
        self.ids.contains_key(path)
    }

    /// Whether the file is new or differs, line ends aside. `text` is none if it is unreadable.
    pub fn differs(&self, path: &Path, text: Option<&str>) -> bool {
        let id = match self.ids.get(path) {
            Some(Some(id)) => id,
            other => return other.is_none(),
        };
        if text.is_some_and(|it| is_object(id, it)) {
            return false;
        }
        // What git cannot give, as in a partial clone, is not what is checked out.
        match (self.contents.get_or_init(|| self.read().unwrap_or_default()).get(path), text) {
            (Some(Content::Digest(old)), Some(text)) => *old != digest(text),
            (Some(Content::Indirect), _) => false,
            _ => true,
        }
    }

    fn read(&self) -> io::Result<HashMap<PathBuf, Content>> {
        let blobs = self.ids.iter().filter_map(|(path, id)| Some((path.clone(), id.as_deref()?)));
        let mut contents = HashMap::new();
        self.repository.read_blobs(blobs.collect(), &mut |path, text| {
            contents
                .insert(path, text.map_or(Content::Indirect, |it| Content::Digest(digest(&it))));
        })?;
        Ok(contents)
    }
}

/// Whether git would give the text this id, by either of its hashes.
fn is_object(id: &str, text: &str) -> bool {
    fn id_by<D: Digest>(text: &str) -> String {
        hex(&D::new().chain_update(format!("blob {}\0", text.len())).chain_update(text).finalize())
    }
    id == if id.len() == 2 * Sha1::output_size() {
        id_by::<Sha1>(text)
    } else {
        id_by::<Sha256>(text)
    }
}

impl Repository {
    /// Those of `paths` that were in `base`, under the folder that the repository is seen from.
    pub fn revision(&self, base: &Base, paths: &HashSet<&Path>) -> Result<Revision, GitError> {
        let blobs = self.tree(&base.commit)?.into_iter().filter(|it| paths.contains(&*it.path));
        let ids = blobs.map(|it| (it.path, (it.mode != LINK_MODE).then_some(it.id))).collect();
        Ok(Revision { repository: self.clone(), ids, contents: OnceLock::new() })
    }

    /// The files under the folder that are new, gone or different. One that is not text counts
    /// only if it came or went.
    pub fn changed_files(&self, base: &Base, now: &Overlay<'_>) -> Result<Vec<PathBuf>, GitError> {
        let (own, tree) = (now.files_under(&self.dir), self.tree(&base.commit)?);
        let revision = self.revision(base, &own.iter().map(PathBuf::as_path).collect())?;
        // Some will differ, and a failure must be told.
        let revision = Revision { contents: revision.read()?.into(), ..revision };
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
        let query = ["diff-tree", "-r", "-z", "--name-only", "--relative", "--diff-filter=A"];
        let names = output(&self.dir, &[&query[..], &[&base.commit, &base.tip]].concat())?;
        Ok(String::from_utf8_lossy(&names)
            .split_terminator('\0')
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_has_the_ids_that_git_gives_it() {
        for id in [
            "e0ac49d1ecfb8f96f2418b1a87e1d20e587d9d0f",
            "78d2ae83b98f01d03157d0f1cd93faddb52413bc2e29fdfa8007d4d033f8a6f8",
        ] {
            assert!(is_object(id, "SELECT 1;\n") && !is_object(id, "SELECT 2;\n"));
        }
    }
}
