//! The last line of a file that `init` installs. It holds a digest of the rest, so any clone and
//! any later version can tell whether the file was edited.

use forewarn_base::hex;
use sha2::{Digest, Sha256};

/// How a comment starts and ends.
pub type Comment = (&'static str, &'static str);
pub const MARKDOWN: Comment = ("<!-- ", " -->");
pub const JAVASCRIPT: Comment = ("// ", "");

const START: &str = "Installed by Forewarn (v1 ";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// As some version of ours wrote it, but for its line ends.
    Untouched,
    Edited,
    Foreign,
}

pub fn stamped(text: &str, (open, close): Comment) -> String {
    let (text, digest) = (text.trim_end().replace("\r\n", "\n"), digest(text));
    format!("{text}\n\n{open}{START}{digest}), which updates it until you edit it.{close}\n")
}

pub fn origin(text: &str) -> Origin {
    let Some(at) = text.rfind(START) else { return Origin::Foreign };
    let before = &text[..text[..at].rfind('\n').unwrap_or(0)];
    let is_as_written = |comment| digest(&stamped(before, comment)) == digest(text);
    if [MARKDOWN, JAVASCRIPT].into_iter().any(is_as_written) {
        Origin::Untouched
    } else {
        Origin::Edited
    }
}

/// Git may change the line ends.
pub(crate) fn digest(text: &str) -> String {
    let digest = Sha256::digest(text.trim_end().replace("\r\n", "\n"));
    hex(&digest[..6])
}
