//! `gofmt`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use forewarn_base::TextRange;

use super::{module, printed};
use crate::{Call, Category, Declaration, Problem, Reach, Run, Source, Tool, Trouble};

/// Few enough for any system's command line.
const FILES_PER_CALL: usize = 100;

pub(super) struct Gofmt;

impl Tool for Gofmt {
    fn declaration(&self) -> &Declaration {
        &Declaration {
            name: "gofmt",
            category: Category::Format,
            markers: &["go.mod"],
            extensions: &["go"],
            version: &["go", "version"],
            install: module::INSTALL,
            reads_buffers: true,
            fixes: true,
        }
    }

    fn check(&self, run: &Run<'_>, reach: &Reach) -> Result<Vec<Problem>, Trouble> {
        let (unformatted, mut problems) = survey(run, reach)?;
        for source in unformatted {
            let output = run.call(Call::new("gofmt", &[]).reading(&source).probe())?;
            let problem =
                (output.status == 0).then(|| unformatted_problem(&source, &output.stdout));
            // A byte order mark may be all that it would remove.
            let at_start = || Problem::unformatted_at(&source, TextRange::default());
            problems.push(problem.flatten().unwrap_or_else(at_start));
        }
        Ok(problems)
    }

    fn check_buffer(&self, run: &Run<'_>, buffer: &Arc<Source>) -> Result<Vec<Problem>, Trouble> {
        let formatted = self.format(run, buffer)?;
        Ok(formatted.and_then(|text| unformatted_problem(buffer, &text)).into_iter().collect())
    }

    fn format(&self, run: &Run<'_>, buffer: &Arc<Source>) -> Result<Option<String>, Trouble> {
        if !module::is_own(&run.linter.dir, &buffer.path) {
            return Ok(None);
        }
        let output = run.call(Call::new("gofmt", &[]).reading(buffer))?;
        match output.status {
            0 if output.stdout.is_empty() && !buffer.text.trim().is_empty() => {
                Err(output.nonsense())
            }
            0 => Ok(Some(output.stdout)),
            2 if output.stderr.starts_with("<standard input>:") => Ok(None),
            _ => Err(output.failure()),
        }
    }

    fn fix(&self, run: &Run<'_>, reach: &Reach) -> Result<(), Trouble> {
        for sources in survey(run, reach)?.0.chunks(FILES_PER_CALL) {
            let paths = sources.iter().map(|it| run.argument(&it.path));
            run.call(Call::new("gofmt", &["-w"]).args(paths))?.expecting(&[0])?;
        }
        Ok(())
    }

    fn version(&self, run: &Run<'_>) -> Result<Option<String>, Trouble> {
        module::version(run)
    }
}

fn unformatted_problem(source: &Arc<Source>, formatted: &str) -> Option<Problem> {
    let help = source.text.contains("\r\n").then(|| "gofmt ends lines with LF, not CRLF".into());
    Some(Problem { help, ..Problem::unformatted(source, formatted)? })
}

/// The files that it would change, and its syntax errors. gofmt itself leaves out no folder.
fn survey(run: &Run<'_>, reach: &Reach) -> Result<(Vec<Arc<Source>>, Vec<Problem>), Trouble> {
    let call = Call::new("gofmt", &["-l"]).args(reach.only.iter().map(|it| run.argument(it)));
    let output = run.call(call)?.expecting(&[0, 2])?;
    let dir = &run.linter.dir;
    let known: HashSet<PathBuf> = run.files.files_under(dir).into_iter().collect();
    let is_own =
        |path: &Path| known.contains(path) && module::is_own(dir, path) && reach.holds(path);
    let resolved = |printed: &str| run.programs.project_path(&dir.join(printed));

    if !output.stdout.lines().all(|it| it.ends_with(".go") && run.files.exists(&resolved(it))) {
        return Err(output.nonsense());
    }
    let mut errors = printed::errors(&output.stderr, &|path| run.source(path));
    let unread: Vec<PathBuf> = output.stderr.lines().filter_map(unopened).map(resolved).collect();
    let is_explained = !errors.is_empty() || !unread.is_empty();
    if output.status != 0 && !is_explained || unread.iter().any(|it| is_own(it)) {
        return Err(output.failure());
    }
    errors.retain(|it| is_own(&it.source.path));
    let listed = output.stdout.lines().filter(|it| is_own(&resolved(it)));
    Ok((listed.map(|it| run.source(it)).collect(), errors))
}

/// The path in "open data/pg: permission denied".
fn unopened(line: &str) -> Option<&str> {
    let rest = ["open ", "stat ", "lstat "].iter().find_map(|it| line.strip_prefix(it))?;
    Some(rest.rsplit_once(": ")?.0)
}
