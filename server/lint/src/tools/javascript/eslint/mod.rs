//! ESLint 8, 9 and 10.

mod config;
mod report;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use forewarn_base::Snapshot;

use super::manifest::{Manifest, options_among, values_of};
use super::{install, scope};
use crate::{Call, Category, Declaration, Output, Problem, Reach, Run, Source, Tool, Trouble};

const FORMAT: &str = "--format=json-with-metadata";

/// What the project's script may give that changes the findings.
const OPTIONS: &[&str] = &["--ignore-pattern", "--flag", "--suppressions-location"];
const ESLINTRC_OPTIONS: &[&str] = &["--ignore-path", "--rulesdir", "--resolve-plugins-relative-to"];

pub(super) struct Eslint;

impl Tool for Eslint {
    fn declaration(&self) -> &Declaration {
        &Declaration {
            name: "eslint",
            category: Category::Lint,
            markers: config::MARKERS,
            extensions: &[
                "js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "vue", "svelte", "astro",
            ],
            version: &["eslint", "--version"],
            install: "run `npm install --save-dev eslint`",
            reads_buffers: true,
            fixes: true,
        }
    }

    fn recognise(&self, files: &dyn Snapshot, marker: &Path) -> Option<String> {
        config::recognise(files, marker)
    }

    fn version(&self, run: &Run<'_>) -> Result<Option<String>, Trouble> {
        install::version(run, install::program(run, "eslint", "eslint")?)
    }

    fn check(&self, run: &Run<'_>, reach: &Reach) -> Result<Vec<Problem>, Trouble> {
        let setup = Setup::of(run);
        let output = setup.call(setup.targets(reach))?;
        setup.read(&output, |path| run.source(path))
    }

    fn check_buffer(&self, run: &Run<'_>, buffer: &Arc<Source>) -> Result<Vec<Problem>, Trouble> {
        let setup = Setup::of(run);
        let name = run.argument(&buffer.path);
        let call = setup.start()?.args(["--stdin", "--stdin-filename", &name]).reading(buffer);
        let mut output = run.call(call)?;
        // Fixing a suppressed finding is no fault of the text.
        if output.status == 2 && output.stderr.contains(report::UNUSED_SUPPRESSIONS) {
            output.status = 0;
        }
        let mut problems = setup.read(&output, |_| buffer.clone())?;
        // With an eslintrc it reads whatever it is given, even a language that it has no parser for.
        let extension = buffer.path.extension().unwrap_or_default();
        if !setup.is_flat
            && extension != "js"
            && !setup.extensions.iter().any(|it| **it == *extension)
        {
            problems.retain(|it| !it.message.starts_with("Parsing error"));
        }
        Ok(problems)
    }

    fn fix(&self, run: &Run<'_>, reach: &Reach) -> Result<(), Trouble> {
        let setup = Setup::of(run);
        let output = setup.call([vec!["--fix".into()], setup.targets(reach)].concat())?;
        setup.read(&output, |path| run.source(path)).map(drop)
    }
}

/// How one project calls ESLint.
struct Setup<'a> {
    run: &'a Run<'a>,
    is_flat: bool,
    script: Vec<String>,
    /// Those that ESLint would not look for by itself.
    extensions: Vec<String>,
}

impl<'a> Setup<'a> {
    fn of(run: &'a Run<'a>) -> Self {
        let marker = &run.linter.reason.path;
        let manifest = Manifest::read(run.files, &run.linter.dir);
        let script = manifest.and_then(|it| it.arguments_of("eslint")).unwrap_or_default();
        let is_flat = config::is_flat(marker);
        let extensions =
            if is_flat { Vec::new() } else { config::more_extensions(run.files, marker, &script) };
        Self { run, is_flat, script, extensions }
    }

    fn start(&self) -> Result<Call, Trouble> {
        let call = install::program(self.run, "eslint", "eslint")?.args([FORMAT]);
        let call = call.args(options_among(&self.script, OPTIONS));
        if self.is_flat {
            return Ok(call);
        }
        let call = call.args(options_among(&self.script, ESLINTRC_OPTIONS));
        Ok(call.env("ESLINT_USE_FLAT_CONFIG", "false"))
    }

    fn call(&self, arguments: Vec<String>) -> Result<Output, Trouble> {
        // A run without `--cache` deletes the cache file, so it must not be the project's.
        let cache = self.run.programs.cache_dir()?.join("unused");
        let call = self.start()?.args([format!("--cache-location={}", cache.display())]);
        self.run.call(call.args(["--no-error-on-unmatched-pattern"]).args(arguments))
    }

    fn targets(&self, reach: &Reach) -> Vec<String> {
        let anchor = if self.is_flat { "" } else { "/" };
        let left_out = scope::left_out(self.run, reach, &self.script).into_iter();
        let mut words: Vec<String> =
            left_out.map(|it| format!("--ignore-pattern={anchor}{it}/")).collect();
        words.extend(reach.only.iter().map(|it| self.run.argument(it)));
        if self.extensions.is_empty() {
            return words;
        }
        // Unlike `--ext`, patterns keep the files that `overrides` name. But ESLint puts the
        // folder's whole path in front of them, unescaped.
        let is_plain = |it: &PathBuf| !it.to_string_lossy().contains(['[', '{', '(', '*', '?']);
        if values_of(&self.script, "--ext").is_empty() && reach.only.iter().all(is_plain) {
            for folder in reach.only.iter().map(|it| self.run.argument(it)) {
                words.extend(self.extensions.iter().map(|it| format!("{folder}/**/*.{it}")));
            }
        } else {
            words.push(format!("--ext=js,{}", self.extensions.join(",")));
        }
        words
    }

    fn read(
        &self,
        output: &Output,
        source: impl Fn(&str) -> Arc<Source>,
    ) -> Result<Vec<Problem>, Trouble> {
        let problems = report::read(output, source).or_else(|trouble| {
            install::blame_missing_package(self.run, &output.stderr)?;
            Err(self.of_another_version(&output.stderr).unwrap_or(trouble))
        })?;
        let unresolved = problems.iter().filter(|it| {
            it.code.as_ref().is_some_and(|code| {
                code.ends_with("/no-unresolved") || code.contains("/no-missing-")
            })
        });
        let complaints: Vec<&str> = unresolved.map(|it| it.message.as_str()).collect();
        install::blame_missing_package(self.run, &complaints.join(" "))?;
        Ok(problems)
    }

    fn of_another_version(&self, said: &str) -> Option<Trouble> {
        let text = if !self.is_flat && said.contains("couldn't find an eslint.config") {
            "ESLint 10 and later do not read eslintrc configs. \
             Move the config to `eslint.config.js`, or install ESLint 9."
        } else if self.is_flat && said.contains("couldn't find a configuration file") {
            "This ESLint does not read flat configs. Install ESLint 9 or later."
        } else {
            return None;
        };
        Some(Trouble::Unavailable(text.into()))
    }
}
