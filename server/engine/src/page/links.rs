//! Links from a report to the project's files.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use forewarn_host::{absolute, relative};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::markdown::code;

const NOT_IN_LINKS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

#[derive(Clone, Debug, Default)]
pub(crate) struct Links {
    /// The address of the project's top. With none, links are relative to the working folder.
    base: Option<String>,
    /// The working folder, under the project's top.
    inside: PathBuf,
    /// As a report spells them.
    files: Arc<HashSet<String>>,
}

impl Links {
    pub(crate) fn new(base: Option<&str>, root: &Path, cwd: &Path) -> Self {
        let safe = |base: &str| {
            base.trim_end_matches('/').replace(' ', "%20").replace('(', "%28").replace(')', "%29")
        };
        let inside = cwd.strip_prefix(root).unwrap_or(Path::new("")).to_owned();
        Self { base: base.map(safe), inside, files: Arc::default() }
    }

    /// The files that `name` makes links to.
    pub(crate) fn only_to(self, files: Arc<HashSet<String>>) -> Self {
        Self { files, ..self }
    }

    /// A name from between backticks: a link if it is a file's `path` or `path:line`.
    pub(super) fn name(&self, name: &str) -> String {
        let placed =
            name.rsplit_once(':').and_then(|(path, line)| Some((path, line.parse().ok()?)));
        let (path, line) = placed.map_or((name, None), |(path, line)| (path, Some(line)));
        if self.files.contains(path) { self.to(path, line) } else { code(name) }
    }

    pub(crate) fn to(&self, path: &str, line: Option<usize>) -> String {
        let encoded = |path: &str| utf8_percent_encode(path, NOT_IN_LINKS).to_string();
        let target = match &self.base {
            None => encoded(path),
            Some(base) => {
                let top = Path::new("/");
                let from_top = relative(top, &absolute(&top.join(&self.inside), Path::new(path)));
                format!("{base}/{}", encoded(&from_top))
            }
        };
        match line {
            Some(line) => format!("[{}]({target}#L{line})", code(&format!("{path}:{line}"))),
            None => format!("[{}]({target})", code(path)),
        }
    }
}
