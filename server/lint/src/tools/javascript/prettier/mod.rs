//! Prettier 2 and 3.

mod config;
mod syntax;

use std::path::Path;
use std::sync::Arc;

use forewarn_base::Snapshot;

use self::syntax::SyntaxError;
use super::{install, scope};
use crate::{Call, Category, Declaration, Output, Problem, Reach, Run, Source, Tool, Trouble};

/// A check gives only names. Learning a file's first change takes a run of its own.
const FILES_WORTH_A_RUN: usize = 5;

const NAMES: &[&str] = &[".prettierrc", ".babelrc", ".swcrc", ".stylelintrc", ".lintstagedrc"];

pub(super) struct Prettier;

impl Tool for Prettier {
    fn declaration(&self) -> &Declaration {
        &Declaration {
            name: "prettier",
            category: Category::Format,
            markers: config::MARKERS,
            // The last few need a plugin. Without it they are left alone.
            extensions: &[
                "js",
                "jsx",
                "mjs",
                "cjs",
                "es6",
                "jsm",
                "ts",
                "tsx",
                "mts",
                "cts",
                "json",
                "jsonc",
                "json5",
                "webmanifest",
                "geojson",
                "importmap",
                "code-workspace",
                "code-snippets",
                "css",
                "scss",
                "less",
                "pcss",
                "postcss",
                "html",
                "htm",
                "xhtml",
                "vue",
                "hbs",
                "handlebars",
                "mjml",
                "md",
                "markdown",
                "mdx",
                "yaml",
                "yml",
                "graphql",
                "gql",
                "graphqls",
                "svelte",
                "astro",
                "liquid",
                "pug",
                "prisma",
            ],
            version: &["prettier", "--version"],
            install: "run `npm install --save-dev prettier`",
            reads_buffers: true,
            fixes: true,
        }
    }

    fn recognise(&self, files: &dyn Snapshot, marker: &Path) -> Option<String> {
        config::recognise(files, marker)
    }

    fn covers(&self, path: &Path) -> bool {
        has_extension(path, self.declaration().extensions)
            || NAMES.iter().any(|it| path.ends_with(it))
    }

    fn version(&self, run: &Run<'_>) -> Result<Option<String>, Trouble> {
        install::version(run, install::program(run, "prettier", "prettier")?)
    }

    fn check(&self, run: &Run<'_>, reach: &Reach) -> Result<Vec<Problem>, Trouble> {
        let output = run.call(on_folders(run, reach, "--list-different")?)?;
        let faults = syntax_errors(run, &output)?;
        let mut problems: Vec<Problem> =
            faults.iter().map(|it| it.problem(&run.source(&it.path))).collect();
        // A config or a plugin may print too.
        let names = output.stdout.lines().filter(|it| !it.is_empty());
        let names: Vec<&str> =
            names.filter(|it| run.files.exists(&run.linter.dir.join(it))).collect();
        let is_silent = output.status == 0 && output.stdout.trim().is_empty();
        if names.is_empty() && problems.is_empty() && !is_silent {
            return Err(output.nonsense());
        }
        for source in names.iter().map(|it| run.source(it)) {
            let mut text = None;
            if names.len() <= FILES_WORTH_A_RUN {
                text = formatted(run, on_text(run, &source)?.probe())?;
            }
            let exact = text.and_then(|it| Problem::unformatted(&source, &it));
            problems
                .push(exact.unwrap_or_else(|| Problem::unformatted_at(&source, source.line(1))));
        }
        Ok(problems)
    }

    fn format(&self, run: &Run<'_>, buffer: &Arc<Source>) -> Result<Option<String>, Trouble> {
        formatted(run, on_text(run, buffer)?)
    }

    fn fix(&self, run: &Run<'_>, reach: &Reach) -> Result<(), Trouble> {
        syntax_errors(run, &run.call(on_folders(run, reach, "--write")?)?).map(drop)
    }
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|it| extensions.iter().any(|known| it == *known))
}

fn start(run: &Run<'_>) -> Result<Call, Trouble> {
    let call = install::program(run, "prettier", "prettier")?;
    Ok(call.args(["--no-color", "--ignore-unknown"]).args(config::options(run)))
}

fn on_folders(run: &Run<'_>, reach: &Reach, mode: &str) -> Result<Call, Trouble> {
    // A run without `--cache` deletes the cache file, so it must not be the project's.
    let cache = run.programs.cache_dir()?.join("unused");
    let cache = format!("--cache-location={}", cache.display());
    let left_out = scope::left_out(run, reach, &config::script(run));
    Ok(start(run)?
        .args([mode, "--no-error-on-unmatched-pattern", &cache])
        .args(reach.only.iter().map(|it| run.argument(it)))
        .args(left_out.iter().map(|it| format!("!{it}/**"))))
}

fn on_text(run: &Run<'_>, source: &Source) -> Result<Call, Trouble> {
    Ok(start(run)?.args(["--stdin-filepath", &run.argument(&source.path)]).reading(source))
}

fn formatted(run: &Run<'_>, call: Call) -> Result<Option<String>, Trouble> {
    let is_blank = call.stdin.as_ref().is_some_and(|it| it.trim().is_empty());
    let output = run.call(call)?;
    if !syntax_errors(run, &output)?.is_empty() {
        return Ok(None);
    }
    // For a language that it does not know, it prints nothing.
    Ok(Some(output.expecting(&[0])?.stdout).filter(|it| is_blank || !it.is_empty()))
}

/// Any other error is trouble.
fn syntax_errors(run: &Run<'_>, output: &Output) -> Result<Vec<SyntaxError>, Trouble> {
    if matches!(output.status, 0 | 1) {
        return Ok(Vec::new());
    }
    // An unsaved file is named `./a.js`, and may not exist yet.
    let is_source =
        |it: &str| Path::new(it).starts_with(".") || run.files.exists(&run.linter.dir.join(it));
    match SyntaxError::all(&output.stderr, is_source) {
        Some(found) if output.status == 2 => Ok(found),
        _ => install::blame_missing_package(run, &output.stderr).and(Err(output.failure())),
    }
}
