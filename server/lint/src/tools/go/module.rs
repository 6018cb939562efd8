//! A Go module: which files are its own, and how to load it without changing it.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::{Call, Output, Reach, Run, Trouble};

pub(super) const INSTALL: &str = "get Go from https://go.dev/dl";

/// What Go says when it cannot load a module, and the way out.
const OBSTACLES: &[(&[&str], &str)] = &[
    (&["GOTOOLCHAIN=local)"], "The module needs a newer Go. Get it from https://go.dev/dl."),
    (&["inconsistent vendoring"], "`vendor` does not match go.mod. Run `go mod vendor`."),
    (
        &["missing go.sum entry", "updates to go.mod needed", "updates to go.sum needed"],
        "go.mod or go.sum is out of date, and a check does not rewrite them. Run `go mod tidy`.",
    ),
    (
        &["module lookup disabled", "/@v/"],
        "The module's dependencies could not be downloaded. Run `go mod download`.",
    ),
];

/// Without this, go.mod can make Go download another toolchain.
pub(super) fn go(args: &[&str]) -> Call {
    Call::new("go", args).env("GOTOOLCHAIN", "local")
}

pub(super) fn version(run: &Run<'_>) -> Result<Option<String>, Trouble> {
    let output = run.call(go(&["version"]).probe())?.expecting(&[0])?;
    let mut versions = output.stdout.split_whitespace().filter_map(|it| it.strip_prefix("go"));
    Ok(versions.find(|it| !it.is_empty()).map(str::to_owned))
}

/// Whether a version such as "1.26rc1" is at least that one.
pub(super) fn is_at_least(version: &str, least: [u32; 2]) -> bool {
    let numbers = version.split(|it: char| !it.is_ascii_digit()).map_while(|it| it.parse().ok());
    numbers.take(2).collect::<Vec<u32>>().as_slice() >= least.as_slice()
}

/// Whether `./...` in `dir` takes in a file. Some npm packages hold Go, which is not the project's.
pub(super) fn is_own(dir: &Path, path: &Path) -> bool {
    let is_left_out = |name: &str| {
        name.starts_with(['.', '_']) || ["vendor", "testdata", "node_modules"].contains(&name)
    };
    path.strip_prefix(dir)
        .is_ok_and(|rest| !rest.iter().any(|it| is_left_out(&it.to_string_lossy())))
}

pub(super) fn patterns(run: &Run<'_>, reach: &Reach) -> Vec<String> {
    reach.only.iter().map(|it| format!("{}/...", run.argument(it))).collect()
}

/// Why Go could not load the module, if what it said is a matter of set-up.
pub(super) fn obstacle(said: &str) -> Option<Trouble> {
    OBSTACLES.iter().find_map(|(signs, way_out)| {
        let line = said.lines().find(|line| signs.iter().any(|sign| line.contains(sign)))?;
        Some(Trouble::Unavailable(format!("{way_out} Go says: {}", line.trim())))
    })
}

#[derive(Deserialize)]
#[serde(rename_all = "UPPERCASE")]
struct Settings {
    goflags: String,
    gowork: String,
}

/// Runs a program that loads packages, so that it downloads no Go and leaves go.mod alone.
pub(super) fn load(run: &Run<'_>, call: Call) -> Result<Output, Trouble> {
    let asked = match run.call(go(&["env", "-json", "GOFLAGS", "GOWORK"]).probe()) {
        Err(Trouble::Unavailable(_)) => {
            return Err(Trouble::Unavailable(format!(
                "`go` is not installed. To install it, {INSTALL}."
            )));
        }
        asked => asked?,
    };
    let Settings { goflags, gowork } = serde_json::from_str(&asked.stdout)
        .map_err(|_| obstacle(&asked.stderr).unwrap_or_else(|| asked.nonsense()))?;
    let mut call = call.env("GOTOOLCHAIN", "local");
    if goflags.contains("-mod=mod") {
        call = call.env("GOFLAGS", &goflags.replace("-mod=mod", "-mod=readonly"));
    }
    if ["", "off"].contains(&gowork.as_str()) {
        return run.call(call);
    }
    let work = run.programs.project_path(Path::new(&gowork));
    let mut modules = run.linter.dir.ancestors().filter(|it| run.files.exists(&it.join("go.mod")));
    let used = used_by(&run.files.text(&work).unwrap_or_default());
    let is_used = |module: &Path| {
        used.iter().any(|it| run.programs.project_path(&work.with_file_name(it)) == module)
    };
    if modules.next().is_some_and(is_used) {
        run.call(call.without_leaving(&work.with_added_extension("sum")))
    } else {
        // Go refuses a module that the go.work above it does not list.
        run.call(call.env("GOWORK", "off"))
    }
}

/// The folders in a go.work's `use` lines.
fn used_by(work: &str) -> Vec<PathBuf> {
    let mut in_block = false;
    let folder = |line: &str| {
        let line = line.split("//").next()?.trim();
        let rest = if in_block { line } else { line.strip_prefix("use")?.trim() };
        in_block = rest == "(" || in_block && rest != ")";
        (!["", "(", ")"].contains(&rest)).then(|| rest.trim_matches(['"', '`']).into())
    };
    work.lines().filter_map(folder).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_workspace_uses_the_folders_in_its_lines_and_blocks() {
        let work = "go 1.24\r\nuse .\r\nuse (\r\n\t./a // x\r\n\t// ./old\r\n\t\"./b c\"\r\n)\r\n\
                    replace (\r\n\tx => ./y\r\n)\r\n";
        assert_eq!(used_by(work), [".", "./a", "./b c"].map(PathBuf::from));
    }

    #[test]
    fn versions_compare_as_numbers() {
        assert!(is_at_least("1.26rc1", [1, 26]) && is_at_least("2.12.2", [2, 2]));
        assert!(!is_at_least("1.9.7", [1, 26]) && !is_at_least("devel", [1, 26]));
    }

    #[test]
    fn only_folders_below_the_module_leave_a_file_out() {
        let dir = Path::new("/testdata/_app");
        assert!(is_own(dir, &dir.join("cmd/a.go")));
        for name in ["vendor/x/a.go", "x/testdata/a.go", "_old/a.go", ".cache/a.go", "x/_a.go"] {
            assert!(!is_own(dir, &dir.join(name)), "{name}");
        }
    }
}
