//! Reads a Makefile's targets, recipes and variables. Nothing is run, as even `make -n` runs code.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use forewarn_base::Snapshot;

use super::glob;
use crate::project::parent_of;

/// In the order that make tries them.
pub const MAKEFILE_NAMES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];
/// These bound the work on a file that includes itself, or doubles a variable on every line.
const MOST_INCLUDES: usize = 100;
const LONGEST_VALUE: usize = 1 << 16;

#[derive(Clone, Default)]
pub struct Makefile {
    pub path: PathBuf,
    pub(super) rules: Vec<Rule>,
    pub(super) variables: BTreeMap<String, Variable>,
    exported: Vec<String>,
    exports_all: bool,
    /// The variables that were assigned where we cannot tell whether make reads the line.
    pub(super) doubtful: Vec<String>,
    /// What its folder holds, for `$(wildcard)`.
    pub(super) beside: Vec<PathBuf>,
    /// The first `include` that could not be followed.
    pub(super) unread: Option<String>,
    included: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Rule {
    pub target: String,
    pub prerequisites: Vec<String>,
    /// As written, with continued lines joined. Where a target has several, it has them all.
    pub recipe: Vec<String>,
    /// Its own values, from `target: NAME = value`.
    pub(super) variables: Vec<(String, String)>,
}

#[derive(Clone)]
pub(super) struct Variable {
    /// Not yet expanded.
    pub value: String,
    origin: Origin,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    Environment,
    File,
    CommandLine,
}

impl Makefile {
    /// `arguments` are the `NAME=value` words that make would be given.
    pub fn read<'a>(
        snapshot: &dyn Snapshot,
        path: &Path,
        environment: impl IntoIterator<Item = (&'a str, &'a str)>,
        arguments: &[(String, String)],
    ) -> Self {
        let mut makefile = Self { path: path.to_owned(), ..Self::default() };
        makefile.beside = snapshot
            .entries(parent_of(path))
            .iter()
            .map(|it| path.with_file_name(&it.name))
            .collect();
        let dir = parent_of(path).to_string_lossy();
        for (name, value) in environment {
            makefile.set(name, value.replace('$', "$$"), Origin::Environment);
        }
        for (name, value) in [("MAKE", "make"), ("RM", "rm -f"), ("CURDIR", &dir), ("PWD", &dir)] {
            makefile.set(name, value.replace('$', "$$"), Origin::Environment);
        }
        for (name, value) in arguments {
            makefile.set(name, value.clone(), Origin::CommandLine);
        }
        makefile.include(snapshot, path);
        makefile
    }

    pub fn rules(&self) -> &[Rule] {
        &self.rules
    }

    pub fn rule(&self, target: &str) -> Option<&Rule> {
        self.rules.iter().find(|rule| rule.target == target)
    }

    /// The rule that makes a target: its own, with a pattern's recipe if it has none.
    pub(super) fn rule_for(&self, target: &str) -> Option<Rule> {
        let own = self.rule(target).cloned();
        let is_phony =
            self.rule(".PHONY").is_some_and(|it| it.prerequisites.iter().any(|it| it == target));
        let fitting = self.rules.iter().filter(|it| !it.recipe.is_empty()).filter_map(|rule| {
            let (start, end) = rule.target.split_once('%')?;
            Some((target.strip_prefix(start)?.strip_suffix(end)?, rule))
        });
        let needs_recipe = !is_phony && own.as_ref().is_none_or(|it| it.recipe.is_empty());
        let Some((stem, pattern)) = fitting.min_by_key(|it| it.0.len()).filter(|_| needs_recipe)
        else {
            return own.or_else(|| is_phony.then(Rule::default));
        };
        let mut rule = Rule {
            target: target.into(),
            recipe: pattern.recipe.clone(),
            ..own.unwrap_or_default()
        };
        rule.prerequisites.extend(pattern.prerequisites.iter().map(|it| it.replace('%', stem)));
        rule.variables.extend(pattern.variables.iter().cloned().chain([("*".into(), stem.into())]));
        Some(rule)
    }

    /// The names that the file itself sets.
    pub fn assigned(&self) -> impl Iterator<Item = &str> {
        let own = self.variables.iter().filter(|(_, it)| it.origin != Origin::Environment);
        own.map(|(name, _)| name.as_str())
    }

    /// Whether a recipe's shell sees the variable.
    pub fn exports(&self, name: &str) -> bool {
        self.exports_all || self.exported.iter().any(|it| it == name)
    }

    fn set(&mut self, name: &str, value: String, origin: Origin) {
        if origin != Origin::File {
            self.exported.push(name.to_owned());
        }
        self.variables.insert(name.to_owned(), Variable { value, origin });
    }

    fn include(&mut self, snapshot: &dyn Snapshot, path: &Path) {
        let text = snapshot.text(path).unwrap_or_default();
        let text = pattern!(r"[ \t]*\\\r?\n\s*").replace_all(&text, " ");
        let mut lines = text.lines();
        // For each open `if`: whether its current branch is read, if that can be told, and
        // whether an earlier branch was.
        let mut branches: Vec<(Option<bool>, bool)> = Vec::new();
        let mut open: Vec<String> = Vec::new();
        while let Some(line) = lines.next() {
            let is_read = branches.iter().all(|it| it.0 != Some(false));
            if let Some(command) = line.strip_prefix('\t').filter(|_| !open.is_empty()) {
                for target in open.iter().filter(|_| is_read) {
                    self.rule_mut(target).recipe.push(command.trim().to_owned());
                }
                continue;
            }
            let line = pattern!(r"(^|[^\\])#.*").replace(line, "$1").replace("\\#", "#");
            let line = line.trim();
            let (word, rest) = line.split_once([' ', '\t']).unwrap_or((line, ""));
            if self.branch(line, &mut branches) || line.is_empty() {
                continue;
            }
            if word == "define" {
                let body: Vec<&str> =
                    lines.by_ref().take_while(|it| it.trim() != "endef").collect();
                if is_read {
                    self.assign(rest.trim_end_matches([' ', '=', ':']), "=", &body.join("\n"));
                }
            } else if !is_read {
                continue;
            } else if word.ends_with("include") && !rest.starts_with(['=', ':', '?']) {
                self.include_all(snapshot, rest);
            } else {
                open = self.statement(line, branches.iter().any(|it| it.0.is_none()));
            }
        }
    }

    fn include_all(&mut self, snapshot: &dyn Snapshot, names: &str) {
        let expanded = glob::without_wildcard(&self.expand(names).text);
        let dir = parent_of(&self.path).to_owned();
        let mut is_whole = !expanded.contains("$(");
        for path in expanded.split_whitespace().flat_map(|it| glob::paths(snapshot, &dir, it)) {
            self.included += 1;
            match self.included <= MOST_INCLUDES {
                true => self.include(snapshot, &path),
                false => is_whole = false,
            }
        }
        if !is_whole {
            self.unread.get_or_insert_with(|| names.to_owned());
        }
    }

    /// Tells whether the line opens, turns or closes a conditional.
    fn branch(&self, line: &str, branches: &mut Vec<(Option<bool>, bool)>) -> bool {
        let form = pattern!(r"^(else\s*)?(?:if(n?)(eq|def)\b\s*(.*))?$");
        if line == "endif" {
            branches.pop();
            return true;
        }
        let Some(found) = form.captures(line).filter(|_| !line.is_empty()) else { return false };
        let holds = match found.get(3).map(|it| it.as_str()) {
            None => Some(true),
            Some("def") => Some(
                self.variables
                    .get(&self.expand(&found[4]).text)
                    .is_some_and(|it| !it.value.is_empty()),
            ),
            Some(_) => self.is_equal(&found[4]),
        };
        let holds = holds.map(|it| it != found.get(2).is_some_and(|not| !not.is_empty()));
        let earlier = found.get(1).and_then(|_| branches.pop());
        branches.push(match earlier {
            Some((last, was_taken)) if was_taken || last == Some(true) => (Some(false), true),
            Some((None, _)) => (None, false),
            _ => (holds, false),
        });
        true
    }

    /// An assignment or a rule. Gives the targets whose recipe may follow.
    fn statement(&mut self, line: &str, is_doubtful: bool) -> Vec<String> {
        let assignment = pattern!(
            r"^(?:([^=]*?):\s*)??(?:(export|override)\s+)?([\w.-]+)\s*(:{0,3}=|[?+!]=)\s*(.*)$"
        );
        if let Some(found) = assignment
            .captures(line)
            .filter(|it| it.get(1).is_none_or(|it| !it.as_str().contains(';')))
        {
            let (name, value) = (&found[3], &found[5]);
            self.exported
                .extend(found.get(2).filter(|it| it.as_str() == "export").map(|_| name.to_owned()));
            self.doubtful.extend(is_doubtful.then(|| name.to_owned()));
            match found.get(1) {
                None => self.assign(name, &found[4], value),
                Some(_) if self.is_fixed(name, &found[4]) => {}
                Some(targets) => {
                    self.expand(targets.as_str()).text.split_whitespace().for_each(|target| {
                        self.rule_mut(target).variables.push((name.to_owned(), value.to_owned()));
                    })
                }
            }
            return Vec::new();
        }
        if let Some(names) =
            line.strip_prefix("export").filter(|it| it.is_empty() || it.starts_with(' '))
        {
            let names = self.expand(names).text;
            // A list that a shell makes is, in practice, all the names in an included `.env`.
            self.exports_all |= names.trim().is_empty() || names.contains('$');
            self.exported.extend(names.split_whitespace().map(str::to_owned));
            return Vec::new();
        }
        let (head, inline) =
            line.split_once(';').map_or((line, None), |(head, it)| (head, Some(it)));
        let head = glob::without_wildcard(&self.expand(head).text);
        let Some(found) = pattern!(r"^((?:\\:|[^:])+)::?(.*)$").captures(&head) else {
            return Vec::new();
        };
        let targets: Vec<String> =
            found[1].split_whitespace().map(|it| it.replace("\\:", ":")).collect();
        self.exports_all |= targets.iter().any(|it| it == ".EXPORT_ALL_VARIABLES");
        for target in &targets {
            let needed = found[2].split_whitespace().filter(|it| *it != "|");
            self.rule_mut(target).prerequisites.extend(needed.map(|it| it.replace("\\:", ":")));
            self.rule_mut(target).recipe.extend(inline.map(|it| it.trim().to_owned()));
        }
        targets
    }

    /// Whether an assignment would change nothing.
    fn is_fixed(&self, name: &str, operator: &str) -> bool {
        self.variables
            .get(name)
            .is_some_and(|it| it.origin == Origin::CommandLine || operator == "?=")
    }

    fn assign(&mut self, name: &str, operator: &str, value: &str) {
        if self.is_fixed(name, operator) {
            return;
        }
        let value = match (operator, self.variables.get(name)) {
            ("+=", Some(old)) => format!("{} {value}", old.value),
            ("!=", _) => format!("$(shell {value})"),
            ("=" | "?=" | "+=", _) => value.to_owned(),
            _ => self.expand(value).text.replace('$', "$$"),
        };
        let is_too_long = value.len() > LONGEST_VALUE;
        self.doubtful.extend(is_too_long.then(|| name.to_owned()));
        self.set(name, if is_too_long { String::new() } else { value }, Origin::File);
    }

    fn rule_mut(&mut self, target: &str) -> &mut Rule {
        match self.rules.iter().position(|rule| rule.target == target) {
            Some(at) => &mut self.rules[at],
            None => self.rules.push_mut(Rule { target: target.to_owned(), ..Rule::default() }),
        }
    }
}
