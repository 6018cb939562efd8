//! Cargo's workspaces, and calling its programs without a download.

use std::path::{Path, PathBuf};

use forewarn_base::Snapshot;
use serde::Deserialize;
use toml::{Table, Value};

use crate::{Call, Output, Reach, Run, Trouble};

/// Or rustup would download the toolchain that a `rust-toolchain` file names.
pub(super) fn call(program: &str, args: &[&str]) -> Call {
    Call::new(program, args).env("RUSTUP_AUTO_INSTALL", "0")
}

/// Tells a missing toolchain or component from a result.
pub(super) fn installed(run: &Run<'_>, output: Output) -> Result<Output, Trouble> {
    let cause = output.stderr.lines().find_map(|it| it.strip_prefix("error: ")).unwrap_or_default();
    let is_missing = ["' is not installed", "no such command", "not applicable to the"];
    let way_out = if output.status == 0 {
        return Ok(output);
    } else if cause.contains("toolchain '")
        && cause.contains("' is not installed")
        && !cause.starts_with('\'')
    {
        "run `rustup toolchain install` in the project"
    } else if cause.starts_with("rustup could not choose") {
        "run `rustup default stable`"
    } else if is_missing.iter().any(|it| cause.contains(it)) {
        run.linter.tool.declaration().install
    } else {
        return Ok(output);
    };
    let cause = cause.trim_end_matches('.');
    Err(Trouble::Unavailable(format!("It cannot start: {cause}. To install it, {way_out}.")))
}

pub(super) fn version(run: &Run<'_>, command: &str) -> Result<Option<String>, Trouble> {
    let output = run.call(call("cargo", &[command, "--version"]).probe())?;
    let output = installed(run, output)?.expecting(&[0])?;
    Ok(output.stdout.split_whitespace().nth(1).map(str::to_owned))
}

fn manifest(files: &dyn Snapshot, dir: &Path) -> Option<Table> {
    files.text(&dir.join("Cargo.toml")).ok()?.parse().ok()
}

pub(super) fn recognise(files: &dyn Snapshot, marker: &Path) -> Option<String> {
    match manifest(files, marker.parent()?) {
        Some(it) if it.contains_key("workspace") => Some("has `[workspace]`".into()),
        Some(it) if !it.contains_key("package") => None,
        // Cargo will say what is wrong with one that does not parse.
        _ => Some("is there".into()),
    }
}

/// The workspace that a manifest is in, or the package in whose tests it is a sample.
pub(super) fn owner<'a>(files: &dyn Snapshot, marker: &'a Path) -> Option<&'a Path> {
    let tests = marker.ancestors().skip(2).filter(|it| it.ends_with("tests"));
    let mut tested = tests.filter_map(Path::parent).filter(|it| manifest(files, it).is_some());
    workspace_above(files, marker).or_else(|| tested.next())
}

/// The workspace that Cargo takes a manifest to be in. It refuses one that is not a member.
fn workspace_above<'a>(files: &dyn Snapshot, marker: &'a Path) -> Option<&'a Path> {
    let dir = marker.parent()?;
    let workspace = |dir: &Path| manifest(files, dir)?.remove("workspace");
    let takes_in = |above: &&Path| {
        let Some(workspace) = workspace(above) else { return false };
        let lists = |key: &str| {
            let folders = workspace.get(key).and_then(Value::as_array).into_iter().flatten();
            folders.filter_map(Value::as_str).any(|it| dir.starts_with(above.join(it)))
        };
        !lists("exclude") || lists("members")
    };
    dir.ancestors().skip(1).find(takes_in).filter(|_| workspace(dir).is_none())
}

#[derive(Deserialize)]
pub(super) struct Metadata {
    pub(super) workspace_root: PathBuf,
    pub(super) packages: Vec<Package>,
}

#[derive(Deserialize)]
pub(super) struct Package {
    name: String,
    pub(super) manifest_path: PathBuf,
    pub(super) edition: String,
    pub(super) targets: Vec<Target>,
}

#[derive(Deserialize)]
pub(super) struct Target {
    pub(super) src_path: PathBuf,
    pub(super) edition: String,
}

impl Metadata {
    /// It resolves no dependency, so it is quick and writes nothing.
    pub(super) fn of(run: &Run<'_>) -> Result<Self, Trouble> {
        let args = ["metadata", "--no-deps", "--format-version=1", "--color=never"];
        let output = installed(run, run.call(call("cargo", &args).probe())?)?.expecting(&[0])?;
        let mut found: Self =
            serde_json::from_str(&output.stdout).map_err(|_| output.nonsense())?;
        let respell = |path: &mut PathBuf| *path = run.programs.project_path(path);
        respell(&mut found.workspace_root);
        for package in &mut found.packages {
            respell(&mut package.manifest_path);
            package.targets.iter_mut().for_each(|it| respell(&mut it.src_path));
        }
        Ok(found)
    }

    /// The arguments that name the packages in `reach`: none for all, and nothing if there is none.
    pub(super) fn selection(&self, reach: &Reach) -> Option<Vec<String>> {
        let held = self.packages.iter().filter(|it| reach.holds(&it.manifest_path));
        let names: Vec<String> = held.map(|it| format!("--package={}", it.name)).collect();
        let is_all = names.len() == self.packages.len() && reach.holds(&self.workspace_root);
        (!names.is_empty()).then(|| if is_all { Vec::new() } else { names })
    }
}

#[cfg(test)]
mod tests {
    use forewarn_base::MemorySnapshot;

    use super::*;

    #[test]
    fn a_workspace_has_one_run_and_what_it_leaves_out_has_its_own() {
        let manifests = [
            ("/p/Cargo.toml", "[workspace]\nmembers = ['a', 'x/in']\nexclude = ['./x']", true),
            ("/p/a/Cargo.toml", "[package]", false),
            ("/p/template/Cargo.toml", "{{name}}", false),
            ("/p/x/in/Cargo.toml", "[package]", false),
            ("/p/x/out/Cargo.toml", "[package]", true),
            ("/p/fuzz/Cargo.toml", "[package]\n[workspace]", true),
            ("/p/tests/ui/Cargo.toml", "[package]\n[workspace]", false),
            ("/q/Cargo.toml", "[package", true),
        ];
        let mut files = MemorySnapshot::default();
        manifests.iter().for_each(|(path, text, _)| files.insert(path, text));
        for (path, _, has_run) in manifests {
            assert_eq!(owner(&files, Path::new(path)).is_none(), has_run, "{path}");
        }
    }
}
