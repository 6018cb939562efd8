//! Digests of files. They are keyed, so that one in a report or in a copy of the store cannot be
//! used to try out guesses at a short secret.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use forewarn_base::hex;
use sha2::{Digest, Sha256};

use crate::STATE_DIR;

const KEY_FILE: &str = "digest.key";
/// Beyond these, a file's size and time stand for its content.
const LARGEST_READ: u64 = 16 << 20;
const MOST_BYTES: u64 = 64 << 20;
const MOST_FILES: usize = 10_000;

type Key = [u8; 32];

pub(super) struct Digester {
    key: Key,
    bytes_left: u64,
    files_left: usize,
}

impl Digester {
    /// A project with no state folder keeps no digests, and so needs no key.
    pub(super) fn of(root: Option<&Path>) -> Self {
        let key = root.and_then(|root| key_in(&root.join(STATE_DIR)).ok()).unwrap_or_default();
        Self { key, bytes_left: MOST_BYTES, files_left: MOST_FILES }
    }

    pub(super) fn digest(&mut self, path: &Path) -> Option<String> {
        let metadata = path.symlink_metadata().ok().filter(|it| !it.is_dir())?;
        let (mut hasher, size) = (Sha256::new_with_prefix(self.key), metadata.len());
        if metadata.is_symlink() {
            hasher.update(b"\0link\0");
            hasher.update(fs::read_link(path).ok()?.as_os_str().as_encoded_bytes());
        } else if !(metadata.is_file() && self.affords(size) && read(path, &mut hasher).is_ok()) {
            hasher.update(format!("\0stat\0{size} {:?}", metadata.modified().ok()));
        }
        Some(short(hasher))
    }

    fn affords(&mut self, size: u64) -> bool {
        let affords = size <= LARGEST_READ.min(self.bytes_left) && self.files_left > 0;
        if affords {
            self.bytes_left -= size;
            self.files_left -= 1;
        }
        affords
    }
}

/// Of a list of digests, which are keyed already.
pub(super) fn of_list(list: &str) -> String {
    short(Sha256::new_with_prefix(list))
}

fn read(path: &Path, hasher: &mut Sha256) -> io::Result<u64> {
    io::copy(&mut File::open(path)?.take(LARGEST_READ), hasher)
}

fn short(hasher: Sha256) -> String {
    hex(&hasher.finalize()[..8])
}

fn key_in(dir: &Path) -> io::Result<Key> {
    let (path, mut key) = (dir.join(KEY_FILE), Key::default());
    if File::open(&path).and_then(|mut it| it.read_exact(&mut key)).is_ok() {
        return Ok(key);
    }
    getrandom::fill(&mut key).map_err(|cause| io::Error::other(cause.to_string()))?;
    let mut draft = tempfile::NamedTempFile::new_in(dir)?;
    draft.write_all(&key)?;
    let is_lost_race = draft.persist_noclobber(&path).is_err();
    if is_lost_race && File::open(&path)?.read_exact(&mut key).is_err() {
        // What is there is cut short.
        fs::write(&path, key)?;
    }
    Ok(key)
}
