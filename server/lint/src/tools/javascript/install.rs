//! Whether a project's packages are installed, and the way out if they are not.

use std::path::Path;

use forewarn_base::Snapshot;

use super::manifest::{Manifest, holds_any};
use crate::tools::folders::upwards;
use crate::{Call, Run, Trouble};

const LOCK_FILES: &[(&str, &str)] = &[
    ("pnpm-lock.yaml", "pnpm"),
    ("pnpm-workspace.yaml", "pnpm"),
    ("yarn.lock", "yarn"),
    ("bun.lock", "bun"),
    ("bun.lockb", "bun"),
    ("package-lock.json", "npm"),
];

/// Yarn's Plug'n'Play keeps packages in archives, and has no `node_modules`.
const PLUG_AND_PLAY: &[&str] = &[".pnp.cjs", ".pnp.js"];

/// The start of a call. A copy from further up or on `PATH` stands in for a declared one only at
/// the same major version, since another would report what the project's own does not.
pub(super) fn program(run: &Run<'_>, name: &str, package: &str) -> Result<Call, Trouble> {
    let (files, dir, call) = (run.files, &run.linter.dir, Call::new(name, &[]));
    let (folders, manifests) = (upwards(files, dir), Manifest::around(files, dir));
    let mut wishes = manifests.iter().enumerate();
    let Some((depth, wanted)) = wishes.find_map(|(at, it)| Some((at, it.wants(package)?))) else {
        return Ok(call);
    };
    let own = Path::new("node_modules/.bin").join(name);
    if let Some(folder) = folders.iter().find(|it| files.exists(&it.join(&own))) {
        let is_hoisted = !folder.starts_with(&manifests[depth].dir);
        let is_plain = !wanted.contains(':') && !manifests.iter().any(|it| it.overrides(package));
        let installed = Manifest::read(files, &folder.join("node_modules").join(package));
        let is_other = installed.is_some_and(|it| {
            it.json["version"].as_str().is_some_and(|found| !is_compatible(wanted, found))
        });
        return if is_hoisted && is_plain && is_other {
            Err(not_installed(run, package))
        } else {
            Ok(call)
        };
    }
    if folders.iter().any(|it| holds_any(files, it, PLUG_AND_PLAY)) {
        let yarn = Call::new("yarn", &["run", "--binaries-only"]);
        let yarn = yarn.args((depth > 0).then_some("--top-level")).args([name]);
        return Ok(yarn.env("COREPACK_ENABLE_NETWORK", "0"));
    }
    match run.call(call.clone().args(["--version"]).probe()) {
        Ok(found) if is_compatible(wanted, &found.stdout) => Ok(call),
        Ok(_) | Err(Trouble::Unavailable(_)) => Err(not_installed(run, package)),
        Err(trouble) => Err(trouble),
    }
}

pub(super) fn version(run: &Run<'_>, program: Call) -> Result<Option<String>, Trouble> {
    let output = run.call(program.args(["--version"]))?.expecting(&[0])?;
    Ok(output.stdout.split_whitespace().last().map(|it| it.trim_start_matches('v').into()))
}

fn is_compatible(wanted: &str, found: &str) -> bool {
    let major = |text: &str| -> Option<u32> {
        text.split(|it: char| !it.is_ascii_digit()).find(|it| !it.is_empty())?.parse().ok()
    };
    wanted.split("||").any(|range| match range.trim() {
        "" | "*" | "latest" => true,
        range if range.starts_with('>') && !range.contains('<') => major(found) >= major(range),
        range => major(range).is_some() && major(range) == major(found),
    })
}

/// Fails if a tool's complaint quotes a package that the project declares and has not installed.
pub(super) fn blame_missing_package(run: &Run<'_>, complaint: &str) -> Result<(), Trouble> {
    let (files, dir) = (run.files, &run.linter.dir);
    let folders = upwards(files, dir);
    if folders.iter().any(|it| holds_any(files, it, PLUG_AND_PLAY)) {
        return Ok(());
    }
    let manifests = Manifest::around(files, dir);
    let is_missing = |package: &String| {
        manifests.iter().any(|it| it.wants(package).is_some())
            && !dir.ancestors().any(|it| files.exists(&it.join("node_modules").join(package)))
    };
    let quoted = complaint.split(['\'', '"', '`']).skip(1).filter(|it| !it.contains(' '));
    let mut names: Vec<&str> = quoted.map(package_of).collect();
    names.sort_unstable();
    names.dedup();
    let spellings = |name: &str| ["", "@types/", "eslint-config-"].map(|it| format!("{it}{name}"));
    match names.into_iter().flat_map(spellings).find(is_missing) {
        Some(package) => Err(not_installed(run, &package)),
        None => Ok(()),
    }
}

/// `@scope/name/file` is in `@scope/name`.
fn package_of(module: &str) -> &str {
    let end = module.match_indices('/').nth(usize::from(module.starts_with('@')));
    end.map_or(module, |(at, _)| &module[..at])
}

fn not_installed(run: &Run<'_>, package: &str) -> Trouble {
    let manager = package_manager(run.files, &run.linter.dir);
    Trouble::Unavailable(format!(
        "The project's `{package}` is not installed. To install it, run `{manager} install`."
    ))
}

fn package_manager(files: &dyn Snapshot, dir: &Path) -> &'static str {
    let of_folder = |dir: &Path| {
        let json = Manifest::read(files, dir).map(|it| it.json).unwrap_or_default();
        let named = json["packageManager"].as_str().and_then(|it| it.split('@').next());
        let named = LOCK_FILES.iter().find(|(_, manager)| Some(*manager) == named);
        named.or_else(|| LOCK_FILES.iter().find(|(name, _)| files.exists(&dir.join(name))))
    };
    upwards(files, dir).into_iter().find_map(of_folder).map_or("npm", |(_, manager)| manager)
}

#[cfg(test)]
mod tests {
    use forewarn_base::MemorySnapshot;

    use super::*;

    #[test]
    fn a_copy_on_path_must_be_of_a_major_version_that_the_project_accepts() {
        for wanted in ["^5.1.0", "~5.9", "4 || 5", ">=4", "*"] {
            assert!(is_compatible(wanted, "Version 5.9.3"), "{wanted}");
        }
        for wanted in ["^4.9.5", ">=6", ">=3 <5", "catalog:"] {
            assert!(!is_compatible(wanted, "Version 5.9.3"), "{wanted}");
        }
    }

    #[test]
    fn the_nearest_sign_names_the_package_manager() {
        let mut files = MemorySnapshot::default();
        files.insert("/p/pnpm-lock.yaml", "");
        files.insert("/p/b/package-lock.json", "");
        files.insert("/p/b/package.json", r#"{"packageManager": "yarn@4.1.0"}"#);
        let found = ["/p/a", "/p/b", "/q"].map(|it| package_manager(&files, Path::new(it)));
        assert_eq!(found, ["pnpm", "yarn", "npm"]);
    }
}
