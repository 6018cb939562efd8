//! Telling whether what a phase read has changed since it was saved.

use std::collections::BTreeMap;
use std::path::Path;

use forewarn_host::{Overlay, relative, tree_now};

use crate::digest::short_digest;

const NOT_CODE: [&str; 10] =
    ["adoc", "gif", "ico", "jpeg", "jpg", "md", "pdf", "png", "rst", "webp"];

/// The files that a phase depends on. A new commit always counts.
#[derive(Clone, Copy)]
pub(crate) enum Reads {
    Anything,
    /// All but prose and pictures. Any other file may be a config that the index or a tool reads.
    Code,
}

/// The project as a run found it.
#[derive(Default)]
pub(super) struct Stamp {
    commit: String,
    /// Digests of the files that differ from that commit.
    changed: BTreeMap<String, Option<String>>,
}

impl Stamp {
    pub(super) fn take(root: &Path, files: &Overlay<'_>) -> Self {
        let tree = tree_now(root, None);
        let mut changed = tree.files;
        for (path, text) in files.buffers.iter().filter(|it| it.0.starts_with(root)) {
            changed.insert(relative(root, path), Some(short_digest(&[text.as_bytes()])));
        }
        Self { commit: tree.commit.unwrap_or_default(), changed }
    }

    pub(super) fn of(&self, reads: Reads) -> String {
        let is_read = |path: &str| match reads {
            Reads::Anything => true,
            // A crowded folder ends in a slash, and so counts.
            Reads::Code => path.rsplit_once('.').is_none_or(|it| !NOT_CODE.contains(&it.1)),
        };
        let read = self.changed.iter().filter(|it| is_read(it.0));
        let parts =
            read.flat_map(|(path, digest)| [path.as_str(), digest.as_deref().unwrap_or_default()]);
        short_digest(
            &parts.chain([self.commit.as_str()]).map(str::as_bytes).collect::<Vec<&[u8]>>(),
        )
    }
}
