//! `explain`: what each statement does, safe ones too.

use std::path::{Path, PathBuf};

use clap::Args;
use forewarn_base::LineIndex;
use forewarn_host::relative;
use forewarn_schema::{Explanation, Replayed};
use serde::{Deserialize, Serialize};

use super::{Coverage, TargetArgs};
use crate::engine::Session;
use crate::replay::Ran;
use crate::selection::{Scope, Selection, select};
use crate::source::Gap;
use crate::subject::{self, Subject};
use crate::{Error, markdown};

/// How many characters of a statement are quoted above what it does.
const EXCERPT_LENGTH: usize = 90;

#[derive(Clone, Debug, Default, Args, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct ExplainArgs {
    /// A folder to search, or a file to explain [default: the working folder]
    path: Option<PathBuf>,
    /// Explain every migration, old ones too
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    #[serde(flatten)]
    target: TargetArgs,
}

#[derive(Debug, Serialize)]
pub struct ExplainReport {
    pub statements: Vec<ExplainedStatement>,
    #[serde(flatten)]
    pub coverage: Coverage,
}

#[derive(Debug, Serialize)]
pub struct ExplainedStatement {
    pub path: String,
    pub line: usize,
    #[serde(flatten)]
    pub explanation: Explanation,
    /// The statement's first words, on one line.
    #[serde(skip)]
    pub excerpt: String,
}

impl ExplainArgs {
    pub(super) fn run(
        &self,
        session: &mut Session<'_>,
        cwd: &Path,
    ) -> Result<ExplainReport, Error> {
        let found =
            subject::find(&session.files, cwd, self.path.as_slice(), self.target.settings())?;
        let scope = if self.all { Scope::All } else { Scope::Default };
        let mut selections = select(session, &found.subjects, scope)?;
        for (subject, selection) in found.subjects.iter().zip(&mut selections) {
            // A rollback is explained only when it is all that was asked for.
            let migrations = &subject.track.history.migrations;
            let is_up = |(index, path): &(usize, PathBuf)| migrations[*index].up == *path;
            if selection.files.iter().any(is_up) {
                selection.files.retain(is_up);
            }
        }
        let coverage = Coverage::new(&found, &selections, cwd);
        let mut report = ExplainReport { statements: Vec::new(), coverage };
        for (subject, selection) in found.subjects.iter().zip(&selections) {
            report.add(session, subject, selection, cwd);
        }
        Ok(report)
    }
}

impl ExplainReport {
    fn add(
        &mut self,
        session: &mut Session<'_>,
        subject: &Subject,
        selection: &Selection,
        cwd: &Path,
    ) {
        let history = &subject.track.history;
        self.coverage.notes.extend(subject.track.unknown_dialect_note());
        let mut replay = session.replay(&subject.track);
        let mut failed: Vec<(&Path, Gap)> = Vec::new();
        replay.judging(&selection.indexes(), false, |replay| {
            for (index, path) in &selection.files {
                let is_up = history.migrations[*index].up == *path;
                let ran = if is_up { replay.run_up(*index) } else { replay.run_down(*index) };
                match explain(&ran, cwd) {
                    Ok(statements) => self.statements.extend(statements),
                    Err(gap) => failed.push((path, gap)),
                }
            }
        });
        let mut gaps = replay.gaps();
        gaps.retain(|(path, _)| failed.iter().all(|(other, _)| other != path));
        gaps.extend(failed.iter().map(|(path, gap)| (*path, gap)));
        self.coverage.add_gaps(&gaps, cwd);
    }

    /// The statements of each file.
    pub fn by_file(&self) -> impl Iterator<Item = &[ExplainedStatement]> {
        self.statements.chunk_by(|a, b| a.path == b.path)
    }

    pub(super) fn markdown(&self) -> String {
        let mut blocks = vec!["# What each statement does".to_owned()];
        for statements in self.by_file() {
            blocks.push(format!("## {}", markdown::code(&statements[0].path)));
            for ExplainedStatement { line, excerpt, explanation, .. } in statements {
                blocks.push(format!("Line {line}: {}", markdown::code(excerpt)));
                blocks.push(markdown::list(&explanation.summary));
            }
        }
        blocks.extend(["## What was explained".into(), self.coverage.markdown()]);
        markdown::document(blocks)
    }
}

fn explain(ran: &Ran, cwd: &Path) -> Result<Vec<ExplainedStatement>, Gap> {
    let text = ran.source.text.as_deref().unwrap_or_default();
    let (path, lines) = (relative(cwd, &ran.source.path), LineIndex::new(text));
    let place = |explanation: Explanation| ExplainedStatement {
        path: path.clone(),
        line: lines.line(explanation.range.start),
        excerpt: match &text[explanation.range] {
            code if ran.source.is_code() => excerpt_of_code(code),
            sql => excerpt(sql),
        },
        explanation,
    };
    Ok(ran.read(Replayed::explain)?.into_iter().map(place).collect())
}

/// Its first line, up to any SQL in it.
fn excerpt_of_code(code: &str) -> String {
    let line = code.lines().next().unwrap_or_default().trim_end();
    let mut strings = line.split_inclusive(['\'', '"', '`']).enumerate();
    let is_prose = |(at, text): &(usize, &str)| at % 2 == 1 && text.contains(' ');
    let shown: String = strings.by_ref().take_while(|it| !is_prose(it)).map(|it| it.1).collect();
    let start: String = shown.chars().take(EXCERPT_LENGTH).collect();
    if start.len() < code.len() { start + "…" } else { start }
}

/// Stops at the first string, which may be a password.
fn excerpt(statement: &str) -> String {
    let before_string = statement.split('\'').next().unwrap_or_default();
    let mut characters =
        before_string.split_whitespace().flat_map(|word| word.chars().chain([' ']));
    let start: String = characters.by_ref().take(EXCERPT_LENGTH).collect();
    let is_cut = characters.next().is_some() || before_string.len() < statement.len();
    if is_cut { start + "…" } else { start.trim_end().to_owned() }
}
