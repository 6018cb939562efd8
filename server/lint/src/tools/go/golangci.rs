//! `golangci-lint`, versions 1 and 2.

use std::path::Path;

use forewarn_base::Snapshot;

use super::golangci_config::Config;
use super::{golangci_report, module};
use crate::tools::folders::upwards;
use crate::{Call, Category, Declaration, Problem, Reach, Run, Tool, Trouble};

const PROGRAM: &str = "golangci-lint";
/// No caps, and no failure because another copy is running.
const RUN: &[&str] = &[
    "run",
    "--max-issues-per-linter=0",
    "--max-same-issues=0",
    "--uniq-by-line=false",
    "--issues-exit-code=1",
    "--allow-parallel-runners",
];
const FORMATS: &[&str] =
    &["text", "tab", "html", "checkstyle", "code-climate", "junit-xml", "teamcity", "sarif"];

pub(super) struct Golangci;

impl Tool for Golangci {
    fn declaration(&self) -> &Declaration {
        &Declaration {
            name: PROGRAM,
            category: Category::Lint,
            markers: &[".golangci.*", "go.mod"],
            extensions: &["go"],
            version: &[PROGRAM, "--version"],
            install: "follow https://golangci-lint.run/docs/welcome/install/",
            reads_buffers: false,
            fixes: true,
        }
    }

    /// It loads one module at a time, so a config above several gives each a run.
    fn recognise(&self, files: &dyn Snapshot, marker: &Path) -> Option<String> {
        let dir = marker.parent()?;
        let config = Config::around(files, dir)?;
        if marker.ends_with("go.mod") {
            let up = dir.ancestors().position(|it| config.path.parent() == Some(it))?;
            let name = config.path.file_name()?.to_string_lossy();
            return Some(format!("is under `{}{name}`", "../".repeat(up)));
        }
        let module = upwards(files, dir).into_iter().find(|it| files.exists(&it.join("go.mod")))?;
        // A run from the top of the module would not read a config in one of its folders.
        let is_used = module == dir || Config::around(files, module).is_none();
        (config.path == marker && is_used).then(|| "is there".into())
    }

    fn stands_in_for(&self) -> Option<&str> {
        Some("go-vet")
    }

    fn can_stand_in(&self, run: &Run<'_>) -> bool {
        let config = Config::around(run.files, &run.linter.dir).filter(Config::enables_vet);
        config.is_some_and(|it| Flags::of(run, Some(&it)).is_ok())
    }

    fn check(&self, run: &Run<'_>, reach: &Reach) -> Result<Vec<Problem>, Trouble> {
        start(run, reach, "--fix=false")
    }

    fn fix(&self, run: &Run<'_>, reach: &Reach) -> Result<(), Trouble> {
        start(run, reach, "--fix").map(drop)
    }

    /// The first number in its answer may be that of Go.
    fn version(&self, run: &Run<'_>) -> Result<Option<String>, Trouble> {
        let output = run.call(Call::new(PROGRAM, &["--version"]))?.expecting(&[0])?;
        let word = output.stdout.split_whitespace().skip_while(|it| *it != "version").nth(1);
        Flags::of(run, Config::around(run.files, &run.linter.dir).as_ref())?;
        Ok(word.map(|it| it.trim_start_matches('v').into()))
    }
}

/// What the installed program takes. Its flags tell, since many builds call themselves "(devel)".
struct Flags {
    major: u32,
    has_path_mode: bool,
}

impl Flags {
    /// Only if it can read the config.
    fn of(run: &Run<'_>, config: Option<&Config>) -> Result<Self, Trouble> {
        let help = run.call(Call::new(PROGRAM, &["run", "--help"]).probe())?.stdout;
        let major = if help.contains("--out-format") { 1 } else { 2 };
        let way_out = match (config.and_then(Config::major), major) {
            (Some(2), 1) => "version 2. Install that",
            (Some(1), 2) if help.contains("--output.json.path") => {
                "version 1. Install that, or run `golangci-lint migrate`"
            }
            _ => return Ok(Self { major, has_path_mode: help.contains("--path-mode") }),
        };
        Err(Trouble::Unavailable(format!(
            "Version {major} is installed, but the config is for {way_out}."
        )))
    }
}

fn start(run: &Run<'_>, reach: &Reach, fix: &str) -> Result<Vec<Problem>, Trouble> {
    let dir = &run.linter.dir;
    let config = Config::around(run.files, dir);
    let setting = |section, key| config.as_ref().map_or("", |it| it.text(section, key));
    let flags = Flags::of(run, config.as_ref())?;
    let is_first = flags.major == 1;

    let mut call = Call::new(PROGRAM, RUN).args([fix]);
    if is_first {
        // Its default is one minute.
        call = call.args(["--out-format=json", "--timeout=1h"]);
    } else {
        let named =
            config.iter().flat_map(Config::formats).filter(|it| FORMATS.contains(&it.as_str()));
        call = call.args(["--output.json.path=stdout", "--show-stats=false"]);
        call = call.args(named.map(|it| format!("--output.{it}.path=")));
        call = call.args(flags.has_path_mode.then_some("--path-mode=abs"));
    }
    if setting("run", "modules-download-mode") == "mod" {
        call = call.args(["--modules-download-mode=readonly"]);
    }
    // Its shared cache answers with the paths of any other checkout that had the same code.
    call = call.env("GOLANGCI_LINT_CACHE", &run.programs.cache_dir()?.to_string_lossy());
    let output = module::load(run, call.args(module::patterns(run, reach)))?;

    // Versions without `--path-mode` print what the config asks for.
    let base = match (setting("run", "relative-path-mode"), is_first) {
        ("cfg", _) | ("", false) => config.as_ref().and_then(|it| it.path.parent()),
        ("gitroot", _) => upwards(run.files, dir).pop(),
        _ => None,
    };
    let reported = |printed: &str| {
        let path = Path::new(printed);
        let plain = path.strip_prefix(setting("output", "path-prefix")).ok();
        run.source(base.unwrap_or(dir).join(plain.filter(|_| path.is_relative()).unwrap_or(path)))
    };
    let problems = golangci_report::read(&output, &reported, &|path| run.source(path))?;
    // An error in another module is dropped later, yet it kept this one from being checked.
    if !problems.is_empty() && !problems.iter().any(|it| it.source.path.starts_with(dir)) {
        return Err(output.failure());
    }
    Ok(problems)
}
