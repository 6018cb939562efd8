//! What a tool may ask of the world while it runs.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use forewarn_base::Snapshot;

use crate::{Linter, Source};

/// The engine's side of a run.
pub trait Programs {
    /// Finds the program, the project's own copy first, and waits for it within the limits.
    fn run(&self, call: &Call) -> Result<Output, Trouble>;

    /// A folder outside the project that this linter keeps between runs.
    fn cache_dir(&self) -> Result<PathBuf, Trouble>;

    /// A file in that folder with this text, for a setting that a tool takes only from a file.
    fn cache_file(&self, name: &str, text: &str) -> Result<PathBuf, Trouble>;

    /// A path that a tool printed, spelt as the snapshot does: tools resolve links, and we do not.
    fn project_path(&self, path: &Path) -> PathBuf;
}

pub struct Run<'a> {
    pub linter: &'a Linter,
    /// What is saved, which is what the tool reads.
    pub files: &'a dyn Snapshot,
    pub programs: &'a dyn Programs,
    sources: RefCell<HashMap<PathBuf, Arc<Source>>>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Call {
    pub program: String,
    pub args: Vec<String>,
    /// The linter's folder, unless it is given.
    pub dir: Option<PathBuf>,
    pub env: Vec<(String, String)>,
    pub stdin: Option<Arc<str>>,
    /// It only asks the tool about itself or the project, so reports leave it out.
    pub is_probe: bool,
    /// A file that it cannot be kept from making. If it was not there before, it is removed after.
    pub leftover: Option<PathBuf>,
    /// It calls programs by name, so the project's own copies come first on its `PATH`.
    pub is_script: bool,
    /// Its stderr is part of its stdout, in the order in which they were written.
    pub merges_output: bool,
}

/// Of a program that exited by itself, with all of its output kept.
#[derive(Clone, Debug, Default)]
pub struct Output {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

/// Why a run has no result. None of these is a pass.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Trouble {
    /// The cause and the way out, as sentences.
    Unavailable(String),
    /// `how` follows the linter's name: "exited with status 2". `output` is what it said.
    Crashed {
        how: String,
        output: String,
    },
    Cancelled,
}

impl<'a> Run<'a> {
    pub fn new(linter: &'a Linter, files: &'a dyn Snapshot, programs: &'a dyn Programs) -> Self {
        Self { linter, files, programs, sources: RefCell::default() }
    }

    pub fn call(&self, call: Call) -> Result<Output, Trouble> {
        self.programs.run(&call)
    }

    /// A saved file, by a path that the tool printed. One that cannot be read is empty.
    pub fn source(&self, printed: impl AsRef<Path>) -> Arc<Source> {
        let joined = self.linter.dir.join(printed);
        let mut sources = self.sources.borrow_mut();
        let read = |joined: &PathBuf| {
            let path = self.programs.project_path(joined);
            let source = Source::new(&path, self.files.text(&path).unwrap_or_default());
            Arc::new(source.with_mark(self.files.has_byte_order_mark(&path)))
        };
        sources.entry(joined).or_insert_with_key(read).clone()
    }

    /// A path that the tool printed, as the snapshot spells it.
    pub(crate) fn path(&self, printed: &str) -> PathBuf {
        self.programs.project_path(&self.linter.dir.join(printed))
    }

    /// For text that may or may not name a file in `dir`. Tools for Windows print backslashes.
    pub(crate) fn existing(&self, dir: &Path, printed: &str) -> Option<Arc<Source>> {
        let paths = [dir.join(printed), dir.join(printed.replace('\\', "/"))];
        let path = paths.into_iter().find(|it| self.files.text(it).is_ok())?;
        Some(self.source(path))
    }

    /// A path as an argument, which no tool can take for an option: `.`, or `./src/a.py`.
    pub fn argument(&self, path: &Path) -> String {
        match path.strip_prefix(&self.linter.dir) {
            Ok(rest) if rest.as_os_str().is_empty() => ".".into(),
            Ok(rest) => Path::new(".").join(rest).to_string_lossy().into_owned(),
            Err(_) => path.to_string_lossy().into_owned(),
        }
    }
}

impl Call {
    pub fn new(program: &str, args: &[&str]) -> Self {
        Self { program: program.into(), ..Self::default() }.args(args.iter().copied())
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.args.extend(args.into_iter().map(Into::into));
        self
    }

    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.env.push((name.into(), value.into()));
        self
    }

    pub fn reading(self, buffer: &Source) -> Self {
        Self { stdin: Some(buffer.text.clone()), ..self }
    }

    pub fn without_leaving(self, path: &Path) -> Self {
        Self { leftover: Some(path.into()), ..self }
    }

    pub fn script(self) -> Self {
        Self { is_script: true, ..self }
    }

    pub fn probe(self) -> Self {
        Self { is_probe: true, ..self }
    }
}

impl Output {
    /// Any other exit status is a crash.
    pub fn expecting(self, statuses: &[i32]) -> Result<Self, Trouble> {
        if statuses.contains(&self.status) { Ok(self) } else { Err(self.failure()) }
    }

    pub fn failure(&self) -> Trouble {
        self.crash(format!("exited with status {}", self.status))
    }

    /// For output that is not in the tool's format.
    pub fn nonsense(&self) -> Trouble {
        match self.status {
            0 => self.crash("printed something other than its report".into()),
            status => self.crash(format!("exited with status {status} and no readable report")),
        }
    }

    pub(crate) fn crash(&self, how: String) -> Trouble {
        let said = [self.stderr.trim(), self.stdout.trim()].map(str::to_owned);
        let said: Vec<String> = said.into_iter().filter(|it| !it.is_empty()).collect();
        Trouble::Crashed { how, output: said.join("\n") }
    }
}
