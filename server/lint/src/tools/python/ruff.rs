//! `ruff check`.

use std::path::Path;
use std::sync::Arc;

use forewarn_base::{Fix, Safety, Snapshot, TextRange};
use serde::Deserialize;

use crate::{
    Call, Category, Declaration, Output, Problem, Reach, Run, Source, Tool, Trouble, Unit,
};

/// The config may ask for fixes, and a check must not make them.
const CHECK: &[&str] = &[
    "check",
    "--no-fix",
    "--no-fix-only",
    "--no-cache",
    "--force-exclude",
    "--output-format=json",
];

pub(super) struct Ruff;

impl Tool for Ruff {
    fn declaration(&self) -> &Declaration {
        &Declaration {
            name: "ruff",
            category: Category::Lint,
            markers: &[".ruff.toml", "ruff.toml", "pyproject.toml"],
            extensions: &["py", "pyi"],
            version: &["ruff", "--version"],
            install: "run `pip install ruff` in the project's virtual environment",
            reads_buffers: true,
            fixes: true,
        }
    }

    fn recognise(&self, files: &dyn Snapshot, marker: &Path) -> Option<String> {
        if !marker.ends_with("pyproject.toml") {
            return Some("is there".into());
        }
        files.text(marker).ok()?.contains("[tool.ruff").then(|| "has `[tool.ruff]`".into())
    }

    fn check(&self, run: &Run<'_>, reach: &Reach) -> Result<Vec<Problem>, Trouble> {
        let call = Call::new("ruff", CHECK).args(reach.only.iter().map(|it| run.argument(it)));
        read(run.call(call)?, |path| run.source(path))
    }

    fn check_buffer(&self, run: &Run<'_>, buffer: &Arc<Source>) -> Result<Vec<Problem>, Trouble> {
        let name = run.argument(&buffer.path);
        let call = Call::new("ruff", CHECK).args(["--stdin-filename", &name, "-"]).reading(buffer);
        read(run.call(call)?, |_| buffer.clone())
    }

    fn fix(&self, run: &Run<'_>, reach: &Reach) -> Result<(), Trouble> {
        let call = Call::new("ruff", &["check", "--fix", "--no-cache", "--force-exclude"]);
        run.call(call.args(reach.only.iter().map(|it| run.argument(it))))?
            .expecting(&[0, 1])
            .map(drop)
    }
}

#[derive(Deserialize)]
struct Message {
    filename: String,
    code: Option<String>,
    message: String,
    url: Option<String>,
    #[serde(flatten)]
    span: Span,
    fix: Option<Repair>,
}

#[derive(Deserialize)]
struct Repair {
    applicability: String,
    message: Option<String>,
    edits: Vec<Replacement>,
}

#[derive(Deserialize)]
struct Replacement {
    content: String,
    #[serde(flatten)]
    span: Span,
}

#[derive(Deserialize)]
struct Span {
    location: Position,
    end_location: Position,
}

#[derive(Deserialize)]
struct Position {
    row: usize,
    column: usize,
}

impl Span {
    fn range(&self, source: &Source) -> TextRange {
        let offset = |at: &Position| source.offset(at.row, at.column, Unit::CodePoints);
        TextRange::new(offset(&self.location), offset(&self.end_location))
    }
}

fn read(output: Output, source: impl Fn(&str) -> Arc<Source>) -> Result<Vec<Problem>, Trouble> {
    let output = output.expecting(&[0, 1])?;
    let messages: Vec<Message> =
        serde_json::from_str(&output.stdout).map_err(|_| output.nonsense())?;
    let problem = |it: Message| {
        let source = source(&it.filename);
        let fix = |repair: Repair| Fix {
            title: repair.message.unwrap_or_else(|| "Apply ruff's fix".into()),
            safety: if repair.applicability == "safe" { Safety::Safe } else { Safety::NeedsReview },
            edits: repair
                .edits
                .into_iter()
                .map(|it| source.edit(it.span.range(&source), it.content))
                .collect(),
        };
        let fixes = it.fix.map(fix).into_iter().collect();
        Problem {
            code: it.code,
            url: it.url,
            fixes,
            ..Problem::error(&source, it.span.range(&source), it.message)
        }
    };
    Ok(messages.into_iter().map(problem).collect())
}
