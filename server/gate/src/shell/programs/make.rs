//! The recipes that `make` would run, as far as plain rules and variables tell.

use std::collections::{HashMap, HashSet};

use super::Call;
use crate::shell::text::UNKNOWN;
use crate::shell::walk::{Done, Plumbing, Status, Walker};

const MOST_DEPTH: usize = 8;
const LONGEST_LINE: usize = 16 << 10;

#[derive(Default)]
struct Makefile<'a> {
    variables: HashMap<&'a str, &'a str>,
    rules: Vec<Rule<'a>>,
}

struct Rule<'a> {
    targets: &'a str,
    prerequisites: &'a str,
    recipe: Vec<&'a str>,
}

impl Walker<'_> {
    pub(super) fn make(&mut self, call: &Call<'_>) -> Option<Done> {
        if call.program != "make" {
            return None;
        }
        let options = call.options("-C -f --directory --file");
        if options.has("-n -q --just-print") {
            return Some(Done::unknown(Status::answer(None)));
        }
        // A number is that of `-j`.
        let operands = options.operands.iter().filter(|it| it.parse::<u32>().is_err());
        let (settings, goals): (Vec<&str>, Vec<&str>) = operands.partition(|it| it.contains('='));
        let names = if goals.is_empty() { vec!["build"] } else { goals.clone() };
        Some(self.follow(call, &names, |walker| {
            if let Some(dir) = options.value("-C --directory") {
                walker.change_dir(Some(dir));
            }
            let mut names = options.value("-f --file").into_iter().chain([
                "GNUmakefile",
                "Makefile",
                "makefile",
            ]);
            let text = names.find_map(|name| walker.text_of(&walker.path(name)?));
            let text = text.unwrap_or_default().replace("\r\n", "\n").replace("\\\n", " ");
            let mut makefile = Makefile::parse(&text);
            makefile.variables.extend(settings.iter().filter_map(|it| it.split_once('=')));
            let mut done = Done::default();
            for line in makefile.lines(&goals) {
                let command = line.trim_start_matches(['@', '+', '-', ' ', '\t']);
                let next = walker.subshell(|walker| walker.text(command, Plumbing::default()));
                if !line[..line.len() - command.len()].contains('-') {
                    done = done.followed_by(next, Status::and);
                }
            }
            done
        }))
    }
}

impl<'a> Makefile<'a> {
    fn parse(text: &'a str) -> Self {
        let mut makefile = Self::default();
        makefile.variables.insert("MAKE", "make");
        for line in text.lines() {
            if let Some(command) = line.strip_prefix('\t') {
                makefile.rules.last_mut().into_iter().for_each(|it| it.recipe.push(command));
                continue;
            }
            let line = line.split('#').next().unwrap_or_default();
            let setting = line.split_once('=');
            let setting =
                setting.map(|(name, value)| (name.trim_end_matches([':', '?']).trim(), value));
            if let Some((name, value)) = setting.filter(|it| !it.0.contains(':')) {
                makefile.variables.insert(name.trim_start_matches("export "), value.trim());
            } else if let Some((targets, rest)) = line.split_once(':') {
                let (prerequisites, command) = rest.split_once(';').unwrap_or((rest, ""));
                makefile.rules.push(Rule { targets, prerequisites, recipe: vec![command] });
            }
        }
        makefile
    }

    /// The commands for the goals, or with none for the first rule, after their prerequisites'.
    fn lines(&self, goals: &[&'a str]) -> Vec<String> {
        let first = self.rules.iter().map(|it| it.targets.trim()).find(|it| !it.starts_with('.'));
        let default = self.variables.get(".DEFAULT_GOAL").copied().or(first);
        let (mut lines, mut seen) = (Vec::new(), HashSet::new());
        for goal in if goals.is_empty() { default.as_slice() } else { goals } {
            self.gather(goal, 0, &mut seen, &mut lines);
        }
        lines
    }

    fn gather(
        &self,
        goal: &'a str,
        depth: usize,
        seen: &mut HashSet<&'a str>,
        lines: &mut Vec<String>,
    ) {
        if depth > MOST_DEPTH || seen.len() > 200 || !seen.insert(goal) {
            return;
        }
        for rule in
            self.rules.iter().filter(|it| it.targets.split_whitespace().any(|it| it == goal))
        {
            for prerequisite in rule.prerequisites.split_whitespace() {
                self.gather(prerequisite, depth + 1, seen, lines);
            }
            lines.extend(rule.recipe.iter().map(|it| self.expanded(it, &mut 100)));
        }
    }

    /// `fuel` ends the expansion of variables that name each other.
    fn expanded(&self, mut text: &str, fuel: &mut usize) -> String {
        let mut plain = String::new();
        while let Some((before, after)) =
            text.split_once('$').filter(|_| plain.len() < LONGEST_LINE)
        {
            plain.push_str(before);
            if let Some(rest) = after.strip_prefix('$') {
                plain.push('$');
                text = rest;
                continue;
            }
            let name;
            (name, text) = reference(after);
            *fuel = fuel.saturating_sub(1);
            match self.variables.get(name).filter(|_| *fuel > 0) {
                Some(value) => plain.push_str(&self.expanded(value, fuel)),
                None => plain.push_str(UNKNOWN),
            }
        }
        plain + text
    }
}

/// What is in the brackets after a `$`, and what follows them.
fn reference(text: &str) -> (&str, &str) {
    let mut open = 0;
    for (at, letter) in text.char_indices() {
        open += i32::from("({".contains(letter)) - i32::from(")}".contains(letter));
        if open <= 0 {
            return (text.get(1..at).unwrap_or_default(), &text[at + letter.len_utf8()..]);
        }
    }
    ("", "")
}
