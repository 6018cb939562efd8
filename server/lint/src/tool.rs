//! What every linter has: a declaration, and the ways to call it.

use std::path::Path;
use std::sync::Arc;

use forewarn_base::Snapshot;
use serde::Serialize;

use crate::{Call, Problem, Reach, Run, Source, Trouble};

/// In the order in which they run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Category {
    Format,
    Lint,
    Types,
}

pub struct Declaration {
    /// In the config, in reports and as a diagnostic's source.
    pub name: &'static str,
    pub category: Category,
    /// The names of the files that may show it to be in use, best first. A last `*` is any ending.
    pub markers: &'static [&'static str],
    pub extensions: &'static [&'static str],
    /// The program, and the arguments that make it print its version.
    pub version: &'static [&'static str],
    /// Ends the sentence "To install it, …".
    pub install: &'static str,
    /// It can check unsaved text. The others run on save.
    pub reads_buffers: bool,
    /// It has a way of its own to rewrite files.
    pub fixes: bool,
}

pub trait Tool: Send + Sync {
    fn declaration(&self) -> &Declaration;

    /// A configured command has a name of its own.
    fn name(&self) -> &str {
        self.declaration().name
    }

    /// The program that it needs, by name or by a path from its folder.
    fn program(&self) -> Option<&str> {
        self.declaration().version.first().copied()
    }

    fn is_make_target(&self) -> bool {
        false
    }

    /// Why it must not run without `--fix`, if so, as a clause: "it runs `ruff check --fix`".
    /// `check` still works, and is for use after a fix.
    fn rewrites(&self) -> Option<&str> {
        None
    }

    /// Whether it visibly runs the built-in tool of this name, as a Makefile's target may.
    fn calls(&self, _name: &str) -> bool {
        false
    }

    /// Why a marker shows that its folder uses the tool, as in "has `[tool.ruff]`", if it does.
    fn recognise(&self, _files: &dyn Snapshot, _marker: &Path) -> Option<String> {
        Some("is there".into())
    }

    /// The folder above a marker whose run takes it in, as a workspace does its members.
    fn owner<'a>(&self, _files: &dyn Snapshot, _marker: &'a Path) -> Option<&'a Path> {
        None
    }

    /// The name of a tool whose checks it may include.
    fn stands_in_for(&self) -> Option<&str> {
        None
    }

    /// Whether it does so here: it can run, and its config has those checks on.
    fn can_stand_in(&self, _run: &Run<'_>) -> bool {
        false
    }

    fn covers(&self, path: &Path) -> bool {
        path.extension()
            .is_some_and(|it| self.declaration().extensions.iter().any(|ext| it == *ext))
    }

    /// Checks the saved files and writes none, whatever the tool's config says. It may look beyond
    /// `reach`: what it finds there is dropped.
    fn check(&self, run: &Run<'_>, reach: &Reach) -> Result<Vec<Problem>, Trouble>;

    /// Checks unsaved text. A file that the tool's config excludes has no problems.
    fn check_buffer(&self, run: &Run<'_>, buffer: &Arc<Source>) -> Result<Vec<Problem>, Trouble> {
        let formatted = self.format(run, buffer)?;
        Ok(formatted.and_then(|text| Problem::unformatted(buffer, &text)).into_iter().collect())
    }

    /// Whether `format` is of any use, so that an editor may offer it.
    fn can_format(&self) -> bool {
        self.declaration().category == Category::Format && self.declaration().reads_buffers
    }

    /// A formatter's version of unsaved text. Nothing if it is excluded or does not parse.
    fn format(&self, _run: &Run<'_>, _buffer: &Arc<Source>) -> Result<Option<String>, Trouble> {
        Ok(None)
    }

    /// Lets the tool rewrite the files in `reach`. Problems that remain are no trouble.
    fn fix(&self, _run: &Run<'_>, _reach: &Reach) -> Result<(), Trouble> {
        Ok(())
    }

    fn version(&self, run: &Run<'_>) -> Result<Option<String>, Trouble> {
        let [program, args @ ..] = self.declaration().version else { return Ok(None) };
        let output = run.call(Call::new(program, args))?.expecting(&[0])?;
        let numbers =
            output.stdout.split_whitespace().map(|it| it.trim_start_matches(['g', 'o', 'v']));
        let mut numbers = numbers.filter(|it| it.starts_with(|first: char| first.is_ascii_digit()));
        Ok(numbers.next().map(|it| it.trim_end_matches(',').to_owned()))
    }
}
