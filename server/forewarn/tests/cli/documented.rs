//! The commands and configs that the README and `docs/` show, tried on the example.

use std::fs;
use std::path::{Path, PathBuf};
use std::{env, thread};

use crate::project::{Project, Run};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
/// A command may well lack the file, run or tool that its page imagines. These are other failures.
const FAULTS: [&str; 8] = [
    "try '--help'",
    "Usage:",
    "has no format",
    "error: unknown ",
    "panicked",
    "overflowed its stack",
    "bug of its own",
    "bug in Forewarn",
];

struct Shown {
    arguments: Vec<String>,
    input: String,
}

fn pages() -> Vec<(PathBuf, String)> {
    let root = Path::new(ROOT);
    let docs = fs::read_dir(root.join("docs")).unwrap().map(|it| it.unwrap().path());
    let paths = docs.chain([root.join("README.md")]);
    let pages = paths.filter(|it| it.extension().is_some_and(|it| it == "md"));
    pages.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

/// The language and the text of each fenced block.
fn blocks(page: &str) -> Vec<(&str, String)> {
    let (mut lines, mut blocks) = (page.lines().map(str::trim), Vec::new());
    while let Some(language) = lines.find_map(|it| it.strip_prefix("```")) {
        let inside: Vec<&str> = lines.by_ref().take_while(|it| !it.starts_with("```")).collect();
        blocks.push((language, inside.join("\n")));
    }
    blocks
}

fn commands(page: &str) -> Vec<Shown> {
    let mut commands = Vec::new();
    for (language, text) in blocks(page) {
        let prompt = match language {
            "" | "sh" | "bash" | "shell" | "powershell" => "",
            "console" => "$ ",
            "yaml" => "- run: ",
            _ => continue,
        };
        let text = text.replace("\\\n", "");
        let mut lines = text.lines();
        while let Some(line) = lines.find_map(|it| it.strip_prefix(prompt)) {
            let (line, end) = line.split_once(" <<").map_or((line, None), |it| (it.0, Some(it.1)));
            let body = end.map(|end| {
                let body = lines.by_ref().take_while(|it| *it != end.trim_matches('\''));
                body.collect::<Vec<_>>().join("\n")
            });
            let parts = line.split(" | ").flat_map(|it| it.split(" && "));
            for part in parts.filter_map(|it| it.strip_prefix("forewarn ")) {
                let words = shlex::split(part).unwrap_or_else(|| panic!("bad quotes: {line}"));
                let arguments = words.into_iter().take_while(|it| !it.starts_with('>')).collect();
                commands.push(Shown { arguments, input: body.clone().unwrap_or_default() });
            }
        }
    }
    commands
}

fn copy_into(project: &Project, from: &Path, prefix: &str) {
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let name = format!("{prefix}{}", entry.file_name().display());
        match entry.path().is_dir() {
            true if name == ".forewarn" => {}
            true => copy_into(project, &entry.path(), &format!("{name}/")),
            false => project.write(&name, fs::read(entry.path()).unwrap()),
        }
    }
}

/// Beside it is a folder for `PATH` with git alone, so that no page starts a tool or a download.
fn shop() -> Project {
    let project = Project::new(&[]);
    copy_into(&project, &Path::new(ROOT).join("examples/shop"), "");
    project.commit();
    let path = env::var_os("PATH").unwrap();
    let git = env::split_paths(&path).map(|it| it.join("git")).find(|it| it.is_file()).unwrap();
    fs::create_dir(project.path("../bin")).unwrap();
    std::os::unix::fs::symlink(git, project.path("../bin/git")).unwrap();
    project
}

fn fault_of(project: &Project, shown: &Shown) -> Option<String> {
    project.write("../input", &shown.input);
    let mut command = project.forewarn(&shown.arguments[0]);
    command.args(&shown.arguments[1..]).stdin(fs::File::open(project.path("../input")).unwrap());
    command.env("PATH", project.path("../bin"));
    command.env_remove("VIRTUAL_ENV").env_remove("DATABASE_URL");
    let output = command.output().unwrap();
    let (status, stderr) = (output.status, String::from_utf8_lossy(&output.stderr));
    let is_fine =
        matches!(status.code(), Some(0..=2)) && !FAULTS.iter().any(|it| stderr.contains(it));
    (!is_fine).then(|| format!("forewarn {}: {status}\n{stderr}", shown.arguments.join(" ")))
}

#[test]
fn every_command_that_is_shown_runs() {
    let pages = pages().into_iter().map(|(path, text)| (path, commands(&text)));
    let pages: Vec<(PathBuf, Vec<Shown>)> = pages.filter(|it| !it.1.is_empty()).collect();
    assert!(pages.iter().map(|it| it.1.len()).sum::<usize>() > 50, "the commands were not found");
    let try_page = |(path, shown): &(PathBuf, Vec<Shown>)| {
        let project = shop();
        let faults = shown.iter().filter_map(|it| fault_of(&project, it));
        faults.map(|fault| format!("{}: {fault}\n", path.display())).collect::<String>()
    };
    let faults: String = thread::scope(|scope| {
        let runs: Vec<_> = pages.iter().map(|page| scope.spawn(move || try_page(page))).collect();
        runs.into_iter().map(|it| it.join().unwrap()).collect()
    });
    assert!(faults.is_empty(), "{faults}");
}

#[test]
fn a_command_that_has_gone_stale_is_caught() {
    let page = "```sh\nforewarn check --every  # a flag\ncat a | forewarn rules rewrite \\\n\
                > out\nforewarn schema --format sarif\nforewarn chek - <<'END'\nforewarn\nEND\n```";
    let (shown, project) = (commands(page), shop());
    let lines: Vec<String> = shown.iter().map(|it| it.arguments.join(" ")).collect();
    assert_eq!(lines, ["check --every", "rules rewrite", "schema --format sarif", "chek -"]);
    assert_eq!(shown[3].input, "forewarn");
    assert!(shown.iter().all(|it| fault_of(&project, it).is_some()));
}

/// Runs `check` in a project that has what the config names.
fn check_under(config: &str) -> Run {
    let project = Project::new(&[("forewarn.toml", config)]);
    let values = |key: &'static str| {
        let values = config.lines().filter_map(move |it| it.strip_prefix(key)?.strip_prefix(" ="));
        values.filter_map(|it| it.split('"').nth(1))
    };
    let version = values("baseline").next().unwrap_or("1");
    values("dir").for_each(|dir| project.write(&format!("{dir}/{version}_first.sql"), ""));
    values("starting-schema").for_each(|path| project.write(path, ""));
    project.run("check")
}

/// A block of another program's TOML names its file in a comment on the first line.
#[test]
fn every_config_that_is_shown_is_valid() {
    assert_eq!(check_under("[lint]\ntimeuot = 1").status, 2);
    let mut count = 0;
    for (path, page) in pages() {
        for (_, text) in blocks(&page).iter().filter(|it| it.0 == "toml") {
            let first = text.lines().next().unwrap_or_default();
            if first.starts_with("# ") && first.ends_with(".toml") && !first.contains("forewarn") {
                continue;
            }
            let run = check_under(text);
            assert!(run.status < 2, "{}: {}", path.display(), run.stderr);
            count += 1;
        }
    }
    assert!(count > 5, "the configs were not found");
}
