//! The tools of Python.

mod black;
mod evidence;
mod flake8;
mod folders;
mod mypy;
mod mypy_report;
mod notebook;
mod requirements;
mod ruff;
mod ruff_format;
mod ruff_report;
mod settings;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use crate::{Call, Output, Problem, Reach, Run, Tool, Trouble};

pub(super) fn all() -> Vec<Arc<dyn Tool>> {
    vec![
        Arc::new(ruff_format::RuffFormat),
        Arc::new(black::Black),
        Arc::new(ruff::Ruff),
        Arc::new(flake8::Flake8),
        Arc::new(mypy::Mypy),
    ]
}

/// For a tool that imports the project's plugins, which would leave a `__pycache__` there.
fn importing(program: &str, args: &[&str]) -> Call {
    Call::new(program, args).env("PYTHONDONTWRITEBYTECODE", "1").env("PYTHONIOENCODING", "utf-8")
}

/// Runs `call` on all of `reach`. An exclusion on the command line would replace the project's
/// own, so a part of a folder is given as the files in it that the tool finds fault with.
fn rewrite(
    run: &Run<'_>,
    reach: &Reach,
    call: &Call,
    is_fine: fn(&Output) -> bool,
) -> Result<(), Trouble> {
    /// Keeps a command line within the limit of Windows.
    const FILES_PER_CALL: usize = 100;

    let mut targets = vec![".".to_owned()];
    if !reach.skip.is_empty() || reach.only != [run.linter.dir.clone()] {
        let problems = run.linter.tool.check(run, reach)?;
        let is_held = |it: &&Problem| reach.holds(&it.source.path);
        targets = problems.iter().filter(is_held).map(|it| run.argument(&it.source.path)).collect();
        targets.sort();
        targets.dedup();
    }
    for some in targets.chunks(FILES_PER_CALL) {
        let output = run.call(call.clone().args(some))?;
        if !is_fine(&output) {
            return Err(output.failure());
        }
    }
    Ok(())
}
