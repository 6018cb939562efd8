//! `cargo fmt`, and the `rustfmt` behind it.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::{Arc, LazyLock};

use forewarn_base::{Snapshot, TextRange};
use regex::Regex;

use super::cargo::{self, Metadata};
use super::fmt_config::Config;
use super::modules;
use crate::{Category, Declaration, Output, Problem, Reach, Run, Source, Tool, Trouble, Unit};

static ERROR: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^error(?:\[(\w+)\])?: (.*)\n\s*--> (.+?):(\d+):(\d+)")
        .expect("a valid pattern")
});

pub(super) struct CargoFmt;

impl Tool for CargoFmt {
    fn declaration(&self) -> &Declaration {
        &Declaration {
            name: "cargo-fmt",
            category: Category::Format,
            markers: &["Cargo.toml"],
            extensions: &["rs"],
            version: &["cargo", "fmt", "--version"],
            install: "get Rust from https://rustup.rs and run `rustup component add rustfmt`",
            reads_buffers: true,
            fixes: true,
        }
    }

    fn recognise(&self, files: &dyn Snapshot, marker: &Path) -> Option<String> {
        cargo::recognise(files, marker)
    }

    fn owner<'a>(&self, files: &dyn Snapshot, marker: &'a Path) -> Option<&'a Path> {
        cargo::owner(files, marker)
    }

    fn check(&self, run: &Run<'_>, reach: &Reach) -> Result<Vec<Problem>, Trouble> {
        let Some(packages) = Metadata::of(run)?.selection(reach) else { return Ok(Vec::new()) };
        let call = cargo::call("cargo", &["fmt"]).args(packages).args(["--", "--color=never"]);
        let output = cargo::installed(run, run.call(call.clone().args(["--check", "-l"]))?)?;
        let is_file =
            |path: &str| Path::new(path).is_absolute() && run.files.exists(Path::new(path));
        let listed =
            output.stdout.lines().map(|it| it.trim_start_matches("Incorrect newline style in "));
        let listed: BTreeSet<&str> = listed.collect();
        if !listed.iter().all(|it| is_file(it)) {
            return Err(output.nonsense());
        }
        let mut problems = errors(&output, &|path| run.source(path))?;
        if listed.is_empty() {
            let is_pass = output.status == 0 || !problems.is_empty();
            return if is_pass { Ok(problems) } else { Err(output.failure()) };
        }
        let printed = run.call(call.args(["--emit=stdout"]).probe())?.stdout;
        let texts = texts(&printed, &is_file);
        let help = output.stderr.contains("only available in nightly").then_some(
            "the config has nightly options, which this rustfmt ignores: if the project formats \
             with nightly, disable `cargo-fmt` in forewarn.toml",
        );
        for path in listed {
            let source = run.source(path);
            let formatted = texts
                .get(path)
                .map(|it| Config::around(run.files, &source.path).line_ends(&source, it));
            let problem = formatted.and_then(|it| Problem::unformatted(&source, &it));
            let problem =
                problem.unwrap_or_else(|| Problem::unformatted_at(&source, TextRange::default()));
            problems.push(Problem { help: help.map(Into::into), ..problem });
        }
        Ok(problems)
    }

    fn check_buffer(&self, run: &Run<'_>, buffer: &Arc<Source>) -> Result<Vec<Problem>, Trouble> {
        let formatted = format(run, buffer, false)?;
        Ok(formatted.and_then(|text| Problem::unformatted(buffer, &text)).into_iter().collect())
    }

    fn format(&self, run: &Run<'_>, buffer: &Arc<Source>) -> Result<Option<String>, Trouble> {
        format(run, buffer, true)
    }

    fn fix(&self, run: &Run<'_>, reach: &Reach) -> Result<(), Trouble> {
        let Some(packages) = Metadata::of(run)?.selection(reach) else { return Ok(()) };
        let call = cargo::call("cargo", &["fmt"]).args(packages).args(["--", "--color=never"]);
        let output = cargo::installed(run, run.call(call)?)?;
        let has_errors = !errors(&output, &|path| run.source(path))?.is_empty();
        if output.status == 0 || has_errors { Ok(()) } else { Err(output.failure()) }
    }

    fn version(&self, run: &Run<'_>) -> Result<Option<String>, Trouble> {
        cargo::version(run, "fmt")
    }
}

/// A file that no crate is seen to hold is formatted only when someone asks.
fn format(run: &Run<'_>, buffer: &Source, is_asked: bool) -> Result<Option<String>, Trouble> {
    let packages = Metadata::of(run)?.packages;
    let targets = || packages.iter().flat_map(|it| &it.targets);
    let roots: Vec<&Path> = targets().map(|it| it.src_path.as_path()).collect();
    let root = modules::root_of(run.files, &roots, &buffer.path);
    let target = targets().find(|it| Some(it.src_path.as_path()) == root);
    let nearest = || {
        let mut manifests = buffer.path.ancestors().map(|it| it.join("Cargo.toml"));
        manifests.find_map(|path| packages.iter().find(|it| it.manifest_path == path))
    };
    let (edition, start) = match (target, nearest().filter(|_| is_asked)) {
        (Some(target), _) => (&target.edition, &target.src_path),
        (None, Some(package)) => (&package.edition, &package.manifest_path),
        (None, None) => return Ok(None),
    };
    let config = Config::around(run.files, start);
    let mut call =
        cargo::call("rustfmt", &["--edition", edition, "--emit=stdout", "--color=never"]);
    // Running it in the crate's folder might pick another toolchain than that of `cargo fmt`.
    if let Some(path) = &config.path {
        call = call.args(["--config-path".into(), run.argument(path)]);
    }
    let output = cargo::installed(run, run.call(call.reading(buffer))?)?;
    if output.status != 0 {
        return if output.stderr.contains("--> <stdin>:") {
            Ok(None)
        } else {
            Err(output.failure())
        };
    }
    // Stable rustfmt warns that it does not obey `ignore`. Nightly does, but has no name to go by.
    let is_ignored = config.ignores(&buffer.path) && !output.stderr.contains("can't set `ignore");
    // Some versions print nothing for `#![rustfmt::skip]`.
    Ok((!is_ignored && !output.stdout.is_empty()).then(|| config.line_ends(buffer, &output.stdout)))
}

/// The errors that have a place in a source. Any other leaves files unchecked, and is a crash.
fn errors(output: &Output, sources: &dyn Fn(&str) -> Arc<Source>) -> Result<Vec<Problem>, Trouble> {
    let is_fatal = |line: &str| {
        line.starts_with("Error writing files") && !line.contains("cannot parse")
            || line.starts_with("Could not parse TOML")
            || line.contains("failed to parse") && !line.starts_with(' ')
    };
    if output.status > 1 || output.status != 0 && output.stderr.lines().any(is_fatal) {
        return Err(output.failure());
    }
    let found =
        ERROR.captures_iter(&output.stderr).map(|it| it.get(0).map_or("", |all| all.as_str()));
    // A file that two crates share is parsed twice.
    let found: BTreeSet<&str> = found.collect();
    let problem = |text: &str| {
        let parts = ERROR.captures(text)?;
        let source = sources(&parts[3]);
        let at = source.offset(parts[4].parse().ok()?, parts[5].parse().ok()?, Unit::CodePoints);
        let code = parts.get(1).map(|it| it.as_str().to_owned());
        Some(Problem { code, ..Problem::error(&source, source.word_at(at), parts[2].trim_end()) })
    };
    Ok(found.into_iter().filter_map(problem).collect())
}

/// What `--emit stdout` prints, by path. Each text follows its path, a colon and an empty line.
fn texts<'a>(printed: &'a str, is_file: &dyn Fn(&str) -> bool) -> HashMap<&'a str, &'a str> {
    let (mut texts, mut end) = (HashMap::new(), printed.len());
    for (colon, gap) in printed.rmatch_indices(":\n\n") {
        let start = printed[..colon].rfind('\n').map_or(0, |it| it + 1);
        if is_file(&printed[start..colon]) {
            texts.insert(&printed[start..colon], &printed[colon + gap.len()..end]);
            end = start;
        }
    }
    texts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_text_runs_to_the_next_file() {
        let found =
            texts("/a.rs:\n\n// Like so:\n\nfn a() {}\n/b.rs:\n\n\n", &|it| it.ends_with(".rs"));
        assert_eq!(found, [("/a.rs", "// Like so:\n\nfn a() {}\n"), ("/b.rs", "\n")].into());
    }

    #[test]
    fn a_syntax_error_is_a_finding_and_a_missing_module_a_crash() {
        let text = "fn f() { \"😀\" ) }\r\n";
        let read = |stderr: &str| {
            let output = Output { status: 1, stdout: String::new(), stderr: stderr.into() };
            errors(&output, &|path| Arc::new(Source::new(Path::new(path), text.into())))
        };
        let error = "error: mismatched closing delimiter: `)`\n --> /b.rs:1:14\n  |\n\n";
        let cause = "Error writing files: failed to resolve mod `b`:";
        let found = read(&format!("{error}{error}{cause} cannot parse /b.rs\n")).unwrap();
        assert_eq!(found.iter().map(|it| &text[it.range]).collect::<Vec<_>>(), [")"]);
        assert!(read(&format!("{cause} /b.rs does not exist\n")).is_err());
    }
}
