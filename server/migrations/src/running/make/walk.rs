//! Following a target into its prerequisites, its sub-makes and the scripts that it calls.

use std::path::{Path, PathBuf};

use super::glob;
use super::makefile::{MAKEFILE_NAMES, Makefile, Rule};
use super::recipe::Recipe;
use super::shell::{self, Command};
use crate::Tool;
use crate::project::{Project, parent_of, resolve};
use crate::running::connection::{Site, Variables};

/// How far one script's call of another is followed.
const DEEPEST_SCRIPT: usize = 3;
/// These bound the work on targets that each make the next several times.
const DEEPEST_RULE: usize = 40;
const MOST_RULES: usize = 500;

/// What one command leaves to the next.
#[derive(Clone)]
struct Shell {
    dir: Option<PathBuf>,
    variables: Vec<(String, String)>,
    /// How many scripts it is inside.
    depth: usize,
}

/// One run of make, which makes each target once.
struct Make<'a> {
    makefile: &'a Makefile,
    shell: Shell,
    made: Vec<String>,
}

pub(super) struct Surroundings<'a> {
    pub project: &'a Project<'a>,
    /// What make inherits.
    pub variables: Variables,
    /// A script that is this tool's own launcher is not read.
    pub tool: Option<Tool>,
}

struct Walk<'a> {
    around: &'a Surroundings<'a>,
    recipe: Recipe,
    /// The targets that are being made, each with its Makefile.
    open: Vec<(PathBuf, String)>,
}

impl Recipe {
    pub fn of(site: &Site<'_>, makefile: &Makefile, rule: &Rule) -> Self {
        let (project, tool) = (site.project, Some(site.history.tool));
        Self::within(&Surroundings { project, variables: site.for_make(), tool }, makefile, rule)
    }

    pub(super) fn within(around: &Surroundings<'_>, makefile: &Makefile, rule: &Rule) -> Self {
        let mut walk = Walk { around, recipe: Self::default(), open: Vec::new() };
        let dir = Some(parent_of(&makefile.path).to_owned());
        walk.make(makefile, Shell { dir, variables: Vec::new(), depth: 0 }, &[&rule.target]);
        let names = makefile.assigned().chain(rule.variables.iter().map(|it| it.0.as_str()));
        Self { exported: exported(makefile, &[rule], names), ..walk.recipe }
    }
}

fn exported<'a>(
    makefile: &Makefile,
    rules: &[&Rule],
    names: impl Iterator<Item = &'a str>,
) -> Vec<(String, String)> {
    let value =
        |name: &str| (name.to_owned(), makefile.expand_in(rules, &format!("$({name})")).text);
    names.filter(|name| *name != "*" && makefile.exports(name)).map(value).collect()
}

impl Walk<'_> {
    fn make(&mut self, makefile: &Makefile, shell: Shell, targets: &[&str]) {
        self.recipe.unread.extend(makefile.unread.iter().map(|it| format!("include {it}")));
        let mut make = Make { makefile, shell, made: Vec::new() };
        targets.iter().for_each(|name| self.target(&mut make, &[], name));
    }

    /// `outer` are the rules that lead to it.
    fn target(&mut self, make: &mut Make<'_>, outer: &[&Rule], name: &str) {
        if make.made.iter().any(|it| it == name) {
            return;
        }
        make.made.push(name.to_owned());
        let (makefile, place) = (make.makefile, (make.makefile.path.clone(), name.to_owned()));
        let path = resolve(parent_of(&makefile.path), name);
        let is_file = name.contains(glob::MARKS) || self.around.project.snapshot.exists(&path);
        let is_bounded = self.open.len() < DEEPEST_RULE && self.recipe.targets.len() < MOST_RULES;
        let rule = makefile.rule_for(name);
        if rule.is_none() && is_file {
            return;
        }
        let Some(rule) = rule.filter(|_| is_bounded && !self.open.contains(&place)) else {
            return self.recipe.unread.push(format!("make {name}"));
        };
        self.open.push(place);
        self.recipe.targets.push(name.to_owned());
        let rules = [outer, &[&rule]].concat();
        rule.prerequisites.iter().for_each(|needed| self.target(make, &rules, needed));
        let mut fresh = make.shell.clone();
        let own = rules.iter().flat_map(|it| &it.variables).map(|it| it.0.as_str());
        fresh.variables.extend(exported(makefile, &rules, own));
        let mut shell = fresh.clone();
        for line in &rule.recipe {
            let expanded = makefile.expand_in(&rules, line);
            self.recipe.used.extend(expanded.used);
            self.recipe.lines.push(expanded.text.trim_start_matches(['@', '-', '+']).to_owned());
            if makefile.rule(".ONESHELL").is_none() {
                shell = fresh.clone();
            }
            self.script(makefile, &mut shell, &expanded.text);
        }
        self.open.pop();
    }

    fn script(&mut self, makefile: &Makefile, shell: &mut Shell, text: &str) {
        let mut outside = Vec::new();
        for mut command in shell::commands(text) {
            outside.extend(vec![shell.clone(); command.opens]);
            (command.dir, command.inherited) = (shell.dir.clone(), shell.variables.clone());
            match command.program() {
                "" => shell.variables.extend(command.assignments.clone()),
                "cd" | "pushd" => {
                    shell.dir = self.folder(&command, command.words.get(1).map(String::as_str))
                }
                "popd" => shell.dir = None,
                _ => {}
            }
            let closes = command.closes;
            self.command(makefile, command, shell.depth);
            if let Some(outer) = (0..closes).filter_map(|_| outside.pop()).last() {
                *shell = outer;
            }
        }
    }

    fn command(&mut self, makefile: &Makefile, mut command: Command, depth: usize) {
        let variables = command.variables().cloned().collect();
        let shell = Shell { dir: command.dir.clone(), variables, depth };
        if command.is_make() {
            command.is_followed = true;
            self.recipe.commands.push(command.clone());
            if self.sub_make(makefile, &command, shell).is_none() {
                self.recipe.unread.push(command.words.join(" "));
            }
            return;
        }
        let script = self.script_of(&command).filter(|_| depth < DEEPEST_SCRIPT);
        command.is_followed = script.is_some();
        self.recipe.commands.push(command);
        if let Some((text, dir)) = script {
            self.script(makefile, &mut Shell { dir, depth: depth + 1, ..shell }, &text);
        }
    }

    /// The folder that a command names, if it is there.
    fn folder(&self, command: &Command, name: Option<&str>) -> Option<PathBuf> {
        let dir = resolve(command.dir.as_ref()?, name?);
        self.around.project.snapshot.exists(&dir).then_some(dir)
    }

    /// None if its Makefile or its goal cannot be found.
    fn sub_make(&mut self, makefile: &Makefile, command: &Command, shell: Shell) -> Option<()> {
        let (mut folder, mut file, mut goals, mut given) = (".", None, Vec::new(), Vec::new());
        let mut words = command.launched()[1..].iter().map(String::as_str);
        while let Some(word) = words.next() {
            match (word, word.split_once('=')) {
                ("-C" | "--directory", _) => folder = words.next()?,
                ("-f" | "--file", _) => file = words.next(),
                (_, Some(("--directory", it))) => folder = it,
                (_, Some(("--file" | "--makefile", it))) => file = Some(it),
                _ if word.starts_with("-C") => folder = &word[2..],
                _ if word.starts_with("-f") => file = Some(&word[2..]),
                (">" | ">>" | "2>", _) => drop(words.next()),
                _ if word.starts_with('-') || word.contains('>') || word.parse::<u32>().is_ok() => {
                }
                (_, Some((name, value))) => given.push((name.to_owned(), value.to_owned())),
                _ => goals.push(word),
            }
        }
        let (project, dir) = (self.around.project, self.folder(command, Some(folder))?);
        let name = file.or(MAKEFILE_NAMES.into_iter().find(|it| project.has(&dir, it)))?;
        let path = project.read(&resolve(&dir, name))?.path;
        let is_same = path == makefile.path && given.is_empty();
        let other = (!is_same)
            .then(|| Makefile::read(project.snapshot, &path, self.around.variables.all(), &given));
        self.recipe.leaves_makefile |= path != makefile.path;
        let makefile = other.as_ref().unwrap_or(makefile);
        if goals.is_empty() {
            let stated = makefile.expand("$(.DEFAULT_GOAL)").text;
            let mut names = makefile.rules().iter().map(|it| it.target.as_str());
            goals.push(names.find(|it| {
                *it == stated || stated.is_empty() && !it.starts_with('.') && !it.contains('%')
            })?);
        }
        self.make(makefile, Shell { dir: Some(dir), ..shell }, &goals);
        Some(())
    }

    /// The text of what a command runs, and where: a package's script, a shell script, or `sh -c`.
    fn script_of(&self, command: &Command) -> Option<(String, Option<PathBuf>)> {
        let project = self.around.project;
        if ["npm", "pnpm", "yarn", "bun"].contains(&command.program()) {
            let named = command.flag(&["--prefix", "-C", "--dir", "--cwd"]);
            let dir = self.folder(command, named.or(Some(".")))?;
            let file = project.above(&dir, &["package.json"]).into_iter().next()?;
            let package: serde_json::Value = serde_json::from_str(&file.text).ok()?;
            let is_script = |word: &String| {
                Some(word.as_str()) != named && package["scripts"][word].is_string()
            };
            let at = command.words.iter().skip(1).position(is_script)? + 1;
            let script = |prefix: &str| {
                package["scripts"][format!("{prefix}{}", command.words[at])].as_str()
            };
            let [before, own, after] = ["pre", "", "post"].map(|it| script(it).unwrap_or_default());
            let text = format!("{before}\n{own} {}\n{after}", command.words[at + 1..].join(" "));
            return Some((text, Some(file.dir().to_owned())));
        }
        let words = command.launched();
        let is_shell = ["sh", "bash", "zsh"].contains(&shell::base_name(words.first()?));
        if let Some(inline) = command.flag(&["-c", "-ec", "-lc"]).filter(|_| is_shell) {
            return Some((inline.to_owned(), command.dir.clone()));
        }
        let name = words.iter().skip(usize::from(is_shell)).find(|it| !it.starts_with('-'))?;
        let file = project.read(&resolve(command.dir.as_ref()?, name));
        let file = file
            .filter(|it| it.path.starts_with(project.root) && (is_shell || name.contains('/')))?;
        let is_script = is_shell || pattern!(r"^#!.*\b(ba|z|da)?sh\b").is_match(&file.text);
        (is_script && self.around.tool.is_none_or(|tool| command.call_of(tool).is_none()))
            .then(|| (with_own_folder(&file.text, file.dir()), command.dir.clone()))
    }
}

/// Scripts often start with `cd "$(dirname "$0")/.."`.
fn with_own_folder(script: &str, dir: &Path) -> String {
    let own = pattern!(r#"\$\(dirname "?\$(0|\{0\}|\{BASH_SOURCE(\[0\])?\})"?\)"#);
    own.replace_all(script, regex::NoExpand(&dir.to_string_lossy())).into_owned()
}
