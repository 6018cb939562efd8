//! What was read from each file, as bytes that a later run of the same build can take up.
//!
//! They are a checksum, and then each file's key and facts, in postcard's encoding.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use forewarn_code::facts::Facts;
use forewarn_code::{Grammar, Source};
use rayon::prelude::*;
use serde::{Serialize, Serializer};
use xxhash_rust::xxh3::{xxh3_64, xxh3_128, xxh3_128_with_seed};

use crate::Codebase;
use crate::data::DataFile;
use crate::secrets::may_hold_secret;

/// Files that do not fit are read anew each time.
pub const MOST_CACHE_BYTES: usize = 256 << 20;
/// At most, of an entry's key and length, or of the checksum and the count.
const OVERHEAD: usize = 32;

#[derive(Default)]
pub struct FactCache<'a> {
    seed: u64,
    entries: HashMap<u128, &'a [u8]>,
}

/// Serde would write a slice byte by byte.
struct Bytes<'a>(&'a [u8]);

impl Serialize for Bytes<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_bytes(self.0)
    }
}

impl<'a> FactCache<'a> {
    /// It is empty if the bytes are damaged, or were written by another `build`.
    pub fn open(build: &str, bytes: &'a [u8]) -> Self {
        let seed = xxh3_64(build.as_bytes());
        let entries = bytes
            .split_first_chunk::<16>()
            .filter(|(sum, body)| **sum == checksum(body, seed))
            .and_then(|(_, body)| postcard::from_bytes(body).ok());
        Self { seed, entries: entries.unwrap_or_default() }
    }

    pub fn has(&self, code: &Codebase, path: &Path) -> bool {
        let file = code.index.file(path);
        file.is_some_and(|it| self.entries.contains_key(&key(path, &it.text, code.follows_scripts)))
    }

    pub(crate) fn get(
        &self,
        path: &Path,
        text: &Arc<str>,
        follows_scripts: bool,
    ) -> Option<(Source, DataFile)> {
        let grammar = Grammar::of(path).filter(|_| !self.entries.is_empty())?;
        let bytes = self.entries.get(&key(path, text, follows_scripts))?;
        let (facts, data): (Facts, _) = postcard::from_bytes(bytes).ok()?;
        let source = Source { path: path.into(), grammar, text: text.clone(), facts };
        Some((source, DataFile::with_facts(path, text.clone(), data)))
    }

    /// The bytes for exactly this code, or nothing if they are those that it was opened on.
    pub fn refilled(&self, code: &Codebase) -> Option<Vec<u8>> {
        let encode = |(source, data): &(&Source, &DataFile)| {
            let key = key(&source.path, &source.text, code.follows_scripts);
            let bytes = match self.entries.get(&key) {
                Some(&known) => std::borrow::Cow::Borrowed(known),
                // Facts hold constants, defaults and queries.
                None if may_hold_secret(&source.text) => return None,
                None => {
                    postcard::to_extend(&(&source.facts, data.facts()), Vec::new()).ok()?.into()
                }
            };
            Some((key, bytes))
        };
        let sources: Vec<(&Source, &DataFile)> = code.sources().collect();
        let all: Vec<_> = sources.par_iter().filter_map(encode).collect();
        let mut size = OVERHEAD;
        let fitting = all.iter().take_while(|(_, bytes)| {
            size += bytes.len() + OVERHEAD;
            size <= MOST_CACHE_BYTES
        });
        let kept: Vec<(u128, Bytes<'_>)> = fitting.map(|(key, it)| (*key, Bytes(it))).collect();
        if kept.len() == self.entries.len()
            && kept.iter().all(|it| self.entries.contains_key(&it.0))
        {
            return None;
        }
        let body = postcard::to_extend(&kept, Vec::new()).ok()?;
        Some([&checksum(&body, self.seed)[..], &body].concat())
    }
}

fn checksum(body: &[u8], seed: u64) -> [u8; 16] {
    xxh3_128_with_seed(body, seed).to_le_bytes()
}

/// Of all that a file's facts depend on. Its whole path tells, for one, whether it is a test.
fn key(path: &Path, text: &str, follows_scripts: bool) -> u128 {
    let content = xxh3_128(text.as_bytes()).to_le_bytes();
    xxh3_128(
        &[&content[..], &[u8::from(follows_scripts)], path.as_os_str().as_encoded_bytes()].concat(),
    )
}
