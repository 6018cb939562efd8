//! Rewrites Cypress and Selenium tests as Playwright specs. Internal to Forewarn.
//!
//! The file is copied node by node, so what is plain JavaScript stays as it was written. A statement
//! with any part that has no equivalent is replaced, whole, by a marked line that throws.

mod assertions;
mod cypress;
mod functions;
mod imports;
mod keys;
mod naming;
mod outline;
mod runtime;
mod selenium;
mod statements;
mod suite;
mod syntax;
mod table;
mod writer;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use forewarn_base::with_line_ends_of;
use forewarn_code::{Grammar, Parsed};
pub use naming::spec_names;
use serde::Serialize;
pub use table::mappings;

use crate::outline::Outline;
use crate::writer::Writer;

/// The rewriting recurses, so deeper trees are refused.
const MAX_DEPTH: usize = 250;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Framework {
    Cypress,
    Selenium,
}

#[derive(Debug)]
pub struct Conversion {
    pub framework: Framework,
    pub text: String,
    /// How many of the framework's commands the old file calls.
    pub commands: usize,
    pub marks: Vec<Mark>,
    /// Those of [`mappings`] that were applied.
    pub mappings: BTreeSet<String>,
}

/// A statement that was not converted.
#[derive(Debug)]
pub struct Mark {
    pub line: usize,
    /// The line of the new file that throws.
    pub new_line: usize,
    /// Its first line.
    pub code: String,
    pub reason: String,
    /// How many commands it holds.
    pub commands: usize,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Refusal {
    NoTests,
    Syntax {
        line: usize,
    },
    TooDeep,
    /// A bug: what we would write does not parse.
    BadOutput {
        code: String,
    },
}

/// What a file's tests are written for, going by its syntax.
pub fn detect(path: &Path, text: &Arc<str>) -> Option<Framework> {
    outline::framework(&parse(path, text)?)
}

pub fn convert(path: &Path, text: &Arc<str>) -> Result<Conversion, Refusal> {
    let parsed = parse(path, text).ok_or(Refusal::NoTests)?;
    let root = parsed.tree.root_node();
    if let Some(row) = syntax::first_error(root) {
        return Err(Refusal::Syntax { line: row + 1 });
    }
    let framework = outline::framework(&parsed).ok_or(Refusal::NoTests)?;
    if syntax::depth(root) > MAX_DEPTH {
        return Err(Refusal::TooDeep);
    }
    let mut writer = Writer::new(&parsed, Outline::of(&parsed, framework));
    let new: Arc<str> = writer.file(root).into();
    if let Some(row) =
        Parsed::new(path, &new).and_then(|it| syntax::first_error(it.tree.root_node()))
    {
        let code = new.lines().nth(row).unwrap_or_default().trim().to_owned();
        return Err(Refusal::BadOutput { code });
    }
    let commands = writer.commands_in(root);
    let mut marks = writer.marks;
    marks.sort_by_key(|it| it.line);
    let mut throws: Vec<(usize, &str)> =
        new.lines().enumerate().filter(|it| it.1.contains(statements::FAILURE)).collect();
    for mark in &mut marks {
        let sign = format!("{} {}: ", statements::FAILURE, mark.line);
        let at = throws.iter().position(|it| it.1.contains(&sign));
        mark.new_line = at.map_or(1, |at| throws.remove(at).0 + 1);
    }
    let text = with_line_ends_of(text, &new);
    Ok(Conversion { framework, text, commands, marks, mappings: writer.mappings })
}

fn parse<'a>(path: &'a Path, text: &'a Arc<str>) -> Option<Parsed<'a>> {
    let may_be = text.contains("cy") || text.contains("selenium-webdriver") || text.contains("By.");
    (may_be && Grammar::of(path)?.family() == Grammar::JavaScript)
        .then(|| Parsed::new(path, text))?
}
