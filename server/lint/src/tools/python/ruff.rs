//! `ruff check`.

use std::path::Path;
use std::sync::Arc;

use forewarn_base::Snapshot;

use super::settings::Settings;
use super::{evidence, rewrite, ruff_report};
use crate::{Call, Category, Declaration, Problem, Reach, Run, Source, Tool, Trouble};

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
            markers: evidence::MARKERS,
            extensions: &["py", "pyi"],
            version: &["ruff", "--version"],
            install: "run `pip install ruff` in the project's virtual environment",
            reads_buffers: true,
            fixes: true,
        }
    }

    fn recognise(&self, files: &dyn Snapshot, marker: &Path) -> Option<String> {
        evidence::uses(files, marker, "ruff")
    }

    fn check(&self, run: &Run<'_>, _reach: &Reach) -> Result<Vec<Problem>, Trouble> {
        read(run, Call::new("ruff", CHECK).args(["."]), |path| run.source(path))
    }

    fn check_buffer(&self, run: &Run<'_>, buffer: &Arc<Source>) -> Result<Vec<Problem>, Trouble> {
        let name = run.argument(&buffer.path);
        let call = Call::new("ruff", CHECK).args(["--stdin-filename", &name, "-"]).reading(buffer);
        read(run, call, |_| buffer.clone())
    }

    fn fix(&self, run: &Run<'_>, reach: &Reach) -> Result<(), Trouble> {
        let call = Call::new("ruff", &["check", "--fix", "--no-cache", "--force-exclude"]);
        rewrite(run, reach, &call, |it| matches!(it.status, 0 | 1))
    }
}

fn read(
    run: &Run<'_>,
    call: Call,
    source: impl Fn(&str) -> Arc<Source>,
) -> Result<Vec<Problem>, Trouble> {
    let settings = Settings::nearest(run.files, &run.linter.dir, "ruff");
    let applies_unsafe = settings.and_then(|it| it.get("unsafe_fixes")?.as_bool());
    let output = run.call(call)?;
    if output.status == 2 && output.stderr.contains("Required version") {
        let cause = output.stderr.lines().rfind(|it| it.contains("Required version"));
        let cause = cause.unwrap_or_default().trim().trim_start_matches("Cause: ");
        return Err(Trouble::Unavailable(format!(
            "{cause}. Install that version of ruff in the project's virtual environment."
        )));
    }
    ruff_report::read(&output.expecting(&[0, 1])?, source, applies_unsafe == Some(true))
}
