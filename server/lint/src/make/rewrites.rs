//! Whether a `lint` recipe would rewrite files, which a check must never do.

use std::path::Path;

use forewarn_base::Snapshot;
use yaml_rust2::YamlLoader;

use super::{Recipe, Step};

const TARGETS: &[&str] = &["fix", "fmt", "format"];
/// With any program.
const FIXING_FLAGS: &[&str] = &[
    "--apply",
    "--apply-unsafe",
    "--auto-correct",
    "--auto-correct-all",
    "--autocorrect",
    "--autocorrect-all",
    "--autofix",
    "--fix",
    "--fix-only",
    "--in-place",
    "--write",
    "--write-changes",
    "-fix",
];
/// The letters that mean "write" among a program's short flags.
const FIXING_LETTERS: &[(&str, &[&str])] = &[
    ("w", &["buf", "codespell", "gofmt", "gofumpt", "goimports", "golines", "misspell"]),
    ("w", &["prettier", "shfmt", "typos"]),
    ("i", &["autoflake", "autopep8", "clang-format", "docformatter", "sed", "yapf"]),
    ("aAx", &["rubocop"]),
];
/// These write unless they have one of the checking flags.
const WRITERS: &[&str] = &[
    "black",
    "cargo fix",
    "cargo fmt",
    "dart format",
    "deno fmt",
    "dotnet format",
    "dprint fmt",
    "gci write",
    "go fix",
    "go fmt",
    "go generate",
    "go mod tidy",
    "golangci-lint fmt",
    "gradlew spotlessApply",
    "isort",
    "ktlint -F",
    "lint-staged",
    "mdformat",
    "mix format",
    "php-cs-fixer fix",
    "phpcbf",
    "pint",
    "pre-commit run",
    "prek run",
    "pyupgrade",
    "ruff format",
    "rustfmt",
    "sqlfluff fix",
    "sqlfluff format",
    "stylua",
    "taplo fmt",
    "taplo format",
    "templ fmt",
    "terraform fmt",
    "tofu fmt",
    "yamlfmt",
];
const CHECKING_FLAGS: &[&str] = &[
    "--check",
    "--check-only",
    "--diff",
    "--dry-run",
    "--test",
    "--verify-no-changes",
    "--version",
    "-check",
    "-diff",
    "-lint",
];
/// How far one ruff config's `extend` of another is followed.
const DEEPEST_CONFIG: usize = 8;

/// The reason, as a clause. `dir` is the Makefile's folder.
pub(super) fn why(files: &dyn Snapshot, dir: &Path, recipe: &Recipe) -> Option<String> {
    let of_step = |step: &Step| {
        let command = &step.shown;
        if writes(step) {
            return Some(format!("it runs `{command}`"));
        }
        let setting = setting(files, step.dir.as_deref().unwrap_or(dir), step)?;
        Some(format!("it runs `{command}` {setting}"))
    };
    let target = recipe.targets.iter().find(|it| TARGETS.contains(&it.as_str()));
    let of_steps = recipe.steps.iter().find_map(of_step);
    of_steps.or_else(|| Some(format!("it makes `{}`", target?)))
}

fn has(step: &Step, flags: &[&str]) -> bool {
    // A flag may stand inside a `$(if …)` that could not be decided.
    let mut words = step.words.iter().flat_map(|it| it.split([',', ')', '`']));
    words.any(|word| flags.contains(&word.trim_end_matches("=true")))
}

fn writes(step: &Step) -> bool {
    let has_letter = |program: &str, letters: &str| {
        let flags = step.after(program).into_iter().flatten().filter_map(|it| it.strip_prefix('-'));
        // `-i.bak` and `-lw` count, and `-local` does not.
        let mut flags = flags.map(|it| it.split(['.', '=', ')']).next().unwrap_or(it));
        flags.any(|it| {
            it.len() <= 3 && !it.starts_with('-') && it.contains(|it| letters.contains(it))
        })
    };
    let is_writer = WRITERS.iter().any(|it| step.calls(&it.split(' ').collect::<Vec<&str>>()));
    let checks = has(step, CHECKING_FLAGS) || step.calls(&["isort", "-c"]);
    has(step, FIXING_FLAGS) && !(step.calls(&["ruff"]) && checks)
        || FIXING_LETTERS.iter().any(|(letters, all)| all.iter().any(|it| has_letter(it, letters)))
        || is_writer && !checks
}

/// What makes a command write although its words do not say so.
fn setting(files: &dyn Snapshot, dir: &Path, step: &Step) -> Option<&'static str> {
    let named = |flags: &[&str]| {
        step.words.iter().enumerate().find_map(|(at, word)| match word.split_once('=') {
            Some((flag, value)) if flags.contains(&flag) => Some(value),
            _ => step
                .words
                .get(at + 1)
                .filter(|_| flags.contains(&word.as_str()))
                .map(String::as_str),
        })
    };
    let nearest = |names: &[&str], read: &dyn Fn(&Path) -> Option<bool>| {
        dir.ancestors().find_map(|up| names.iter().find_map(|name| read(&up.join(name))))
    };
    if step.calls(&["ruff"]) && !has(step, CHECKING_FLAGS) {
        let read = |path: &Path| ruff_fixes(files, path, DEEPEST_CONFIG);
        let given = named(&["--config"]);
        let is_inline = given.is_some_and(|it| it.replace(' ', "").starts_with("fix=true"));
        let fixes = given.and_then(|it| read(&dir.join(it)));
        let fixes =
            fixes.or_else(|| nearest(&[".ruff.toml", "ruff.toml", "pyproject.toml"], &read));
        let fixes = (is_inline || fixes == Some(true)) && !has(step, &["--no-fix"]);
        return fixes.then_some("under a config with `fix = true`");
    }
    if step.calls(&["golangci-lint", "run"]) && !has(step, &["--fix=false"]) {
        let read = |path: &Path| golangci_fixes(files, path);
        let names = [".golangci.yml", ".golangci.yaml", ".golangci.toml", ".golangci.json"];
        let given = named(&["--config", "-c"]).and_then(|it| read(&dir.join(it)));
        return given
            .or_else(|| nearest(&names, &read))?
            .then_some("under a config with `issues.fix`");
    }
    if step.calls(&["tsc"]) && !has(step, &["--noEmit", "--version"]) {
        let given = dir.join(named(&["--project", "-p"]).unwrap_or("."));
        let text = files.text(&given.join("tsconfig.json")).or_else(|_| files.text(&given));
        let text: String = text.unwrap_or_default().split_whitespace().collect();
        return (!text.contains("\"noEmit\":true")).then_some("without `--noEmit`");
    }
    None
}

/// Nothing if the file is no config of ruff.
fn ruff_fixes(files: &dyn Snapshot, path: &Path, depth: usize) -> Option<bool> {
    let all = toml::Value::Table(files.text(path).ok()?.parse().ok()?);
    let own = if path.ends_with("pyproject.toml") { all.get("tool")?.get("ruff")? } else { &all };
    let stated = ["fix", "fix-only"].iter().filter_map(|key| own.get(key)?.as_bool()).max();
    let inherited = || {
        let base = path.parent()?.join(own.get("extend")?.as_str()?);
        ruff_fixes(files, &base, depth.checked_sub(1)?)
    };
    Some(stated.or_else(inherited).unwrap_or(false))
}

fn golangci_fixes(files: &dyn Snapshot, path: &Path) -> Option<bool> {
    let text = files.text(path).ok()?;
    let stated = || match path.extension().is_some_and(|it| it == "toml") {
        true => text.parse::<toml::Table>().ok()?.get("issues")?.get("fix")?.as_bool(),
        false => YamlLoader::load_from_str(&text).ok()?.first()?["issues"]["fix"].as_bool(),
    };
    Some(stated().unwrap_or(false))
}

#[cfg(test)]
mod tests {
    use forewarn_base::MemorySnapshot;

    use super::*;

    fn objection(command: &str, config: (&str, &str)) -> Option<String> {
        let mut files = MemorySnapshot::default();
        files.insert(Path::new("/app").join(config.0), config.1);
        files.insert("/app/api/base.toml", "fix = true");
        let words = command.split(' ').map(Into::into).collect();
        let steps = vec![Step { words, dir: None, shown: command.into() }];
        why(&files, Path::new("/app/api"), &Recipe { steps, ..Recipe::default() })
    }

    #[test]
    fn a_command_that_writes_is_told_from_its_checking_form() {
        for (writing, checking) in [
            ("uv run ruff check --fix .", "uv run ruff check --fix --diff ."),
            ("npx eslint --fix", "npx eslint --fix-dry-run"),
            ("$(GOFMT) -s -w .", "gofmt -s -l ."),
            ("go run x/goimports@v1 -w .", "goimports -local w -l ."),
            ("eslint $(if $(shell x),,--fix)", "eslint $(if $(shell x),,--quiet)"),
            ("python -m black .", "python -m black --check ."),
            ("isort .", "isort --profile black -c ."),
            ("cargo +nightly fmt --all", "cargo fmt --all -- --check"),
            ("bin/golangci-lint run --fix=true", "golangci-lint run --fix=false"),
            ("sed -i.bak s/a/b/ x", "grep -w -i TODO x"),
            ("pnpm -w prettier -w .", "pnpm -w prettier -c ."),
        ] {
            assert_eq!(objection(writing, ("x", "")), Some(format!("it runs `{writing}`")));
            assert_eq!(objection(checking, ("x", "")), None);
        }
    }

    #[test]
    fn a_config_can_make_a_check_write() {
        for (command, config, writes) in [
            ("ruff check", ("pyproject.toml", "[tool.ruff]\r\nfix = true"), true),
            ("ruff check", ("pyproject.toml", "[tool.other]\nfix = true"), false),
            ("ruff check", ("api/ruff.toml", "extend = 'base.toml'"), true),
            ("ruff check", ("api/ruff.toml", "extend = 'ruff.toml'"), false),
            ("ruff check --config base.toml", ("x", ""), true),
            ("ruff check --no-fix", ("ruff.toml", "fix = true"), false),
            ("golangci-lint run", (".golangci.yml", "issues:\n  fix: true"), true),
            ("golangci-lint run", (".golangci.yml", "issues:\n  fix: false"), false),
            ("tsc", ("api/tsconfig.json", "{}"), true),
            ("tsc", ("api/tsconfig.json", "{\"noEmit\": true}"), false),
        ] {
            assert_eq!(objection(command, config).is_some(), writes, "{command} {config:?}");
        }
    }
}
