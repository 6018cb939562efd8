//! `convert`: a Cypress or Selenium test file as a Playwright spec, beside the old one.

use std::path::{Path, PathBuf};

use clap::Args;
use forewarn_base::Snapshot;
use forewarn_convert::{Framework, Refusal, convert, detect, spec_names};
use forewarn_host::{Write, absolute, relative, write_all};
use serde::{Deserialize, Serialize};

use crate::engine::Session;
use crate::page::Page;
use crate::words::count;
use crate::{Engine, Error, Rendered};

#[derive(Clone, Debug, Default, Args, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct ConvertArgs {
    /// A Cypress or Selenium test file, in JavaScript or TypeScript
    path: PathBuf,
    /// Show the new spec, and write nothing
    #[arg(long)]
    pub(super) dry_run: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ConvertReport {
    source: String,
    framework: Framework,
    path: String,
    written: bool,
    commands: usize,
    converted: usize,
    /// How many lines are marked.
    unconverted: usize,
    marked: Vec<Marked>,
    text: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Marked {
    line: usize,
    new_line: usize,
    code: String,
    reason: String,
}

impl Engine {
    /// Whether a file, as its buffer has it, holds Cypress or Selenium tests.
    pub fn is_convertible(&self, path: &Path) -> bool {
        self.text(path).is_some_and(|text| detect(path, &text).is_some())
    }
}

impl ConvertArgs {
    pub(super) fn run(&self, session: &Session<'_>, cwd: &Path) -> Result<Rendered, Error> {
        let (files, old) = (&session.files, absolute(cwd, &self.path));
        let source = relative(cwd, &old);
        if self.path.as_os_str().is_empty() || old.is_dir() {
            return Err(Error("`convert` takes the `path` of one test file".into()));
        }
        let text = files.text(&old).map_err(|it| Error(format!("cannot read `{source}`: {it}")))?;
        let conversion = convert(&old, &text).map_err(|it| refused(&source, it))?;
        // A link that leads nowhere takes up its name too.
        let is_free = |it: &PathBuf| !files.exists(it) && !it.is_symlink();
        let new = spec_names(&old).find(is_free).unwrap_or_default();
        let path = relative(cwd, &new);
        if !self.dry_run {
            let write = Write { path: &new, content: conversion.text.as_bytes(), replaces: None };
            write_all(&[write])
                .map_err(|it| Error(format!("cannot write `{path}`: {}", it.cause)))?;
        }
        let left: usize = conversion.marks.iter().map(|it| it.commands).sum();
        let marked = conversion.marks.into_iter().map(|it| Marked {
            line: it.line,
            new_line: it.new_line,
            code: it.code,
            reason: it.reason,
        });
        let report = ConvertReport {
            source,
            framework: conversion.framework,
            path,
            written: !self.dry_run,
            commands: conversion.commands,
            converted: conversion.commands.saturating_sub(left),
            unconverted: marked.len(),
            marked: marked.collect(),
            text: conversion.text,
        };
        let mut rendered = Rendered::new(&report, &report.page());
        rendered.message = Some(report.summary());
        rendered.open = report.written.then_some(new);
        Ok(rendered)
    }
}

fn refused(source: &str, why: Refusal) -> Error {
    Error(match why {
        Refusal::NoTests => format!(
            "`{source}` has no Cypress or Selenium tests. Name a JavaScript or TypeScript file \
             whose tests call `cy` or use selenium-webdriver"
        ),
        Refusal::Syntax { line } => {
            format!("`{source}:{line}` has a syntax error: mend it, then convert the file")
        }
        Refusal::TooDeep => format!("`{source}` is nested too deeply to convert: split it up"),
        Refusal::BadOutput { code } => format!(
            "the spec for `{source}` would not parse at `{code}`, so nothing was written. \
             This is a bug in Forewarn: please report it"
        ),
    })
}

impl ConvertReport {
    fn summary(&self) -> String {
        let verb = if self.written { "Wrote" } else { "Would write" };
        let rest = match self.unconverted {
            0 => "nothing is left to do by hand".to_owned(),
            1 => "1 marked line fails its test until you rewrite it".to_owned(),
            many => format!("{many} marked lines fail their tests until you rewrite them"),
        };
        let all = count(self.commands, "command");
        format!("{verb} `{}`: converted {} of {all}, and {rest}.", self.path, self.converted)
    }

    fn page(&self) -> Page {
        let mut page = Page::new("Converted to Playwright");
        if !self.written {
            page.code("typescript", &self.text);
        }
        page.paragraph(self.summary());
        if !self.marked.is_empty() {
            let item = |it: &Marked| {
                let Self { source, path, .. } = self;
                format!("`{path}:{}`, from `{source}:{}`: {}", it.new_line, it.line, it.reason)
            };
            page.heading("Marked lines").list(self.marked.iter().map(item));
        }
        page
    }
}
