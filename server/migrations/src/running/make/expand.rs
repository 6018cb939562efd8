//! Filling in a Makefile's variables. What only running would tell, such as `$(shell)`, is left.

use super::makefile::{Makefile, Rule};
use crate::project::{parent_of, resolve};

/// Bounds the work on a variable that refers to itself, or doubles at every step.
const MOST_REFERENCES: usize = 2000;
const DEEPEST: usize = 40;
const MOST_BYTES: usize = 1 << 20;

#[derive(Default)]
pub struct Expanded {
    pub text: String,
    /// Every variable that was looked up, set or not.
    pub used: Vec<String>,
}

struct Expansion<'a> {
    makefile: &'a Makefile,
    /// The innermost last.
    locals: Vec<(String, String)>,
    used: Vec<String>,
    depth: usize,
    /// The bytes that references have given so far.
    written: usize,
}

impl Makefile {
    pub fn expand(&self, text: &str) -> Expanded {
        self.expand_in(&[], text)
    }

    /// With the variables of the rules that lead to a recipe, its own rule last.
    pub fn expand_in(&self, rules: &[&Rule], text: &str) -> Expanded {
        let mut locals: Vec<_> = rules.iter().flat_map(|rule| rule.variables.clone()).collect();
        locals.extend(rules.last().map(|rule| ("@".to_owned(), rule.target.clone())));
        let mut expansion =
            Expansion { makefile: self, locals, used: Vec::new(), depth: 0, written: 0 };
        Expanded { text: expansion.text(text), used: expansion.used }
    }

    /// The test of an `ifeq`. None if it depends on something that is left.
    pub(super) fn is_equal(&self, test: &str) -> Option<bool> {
        let sides = match test.strip_prefix('(').and_then(|it| it.strip_suffix(')')) {
            Some(inner) => arguments(inner),
            None => test.split(['"', '\'']).skip(1).step_by(2).collect(),
        };
        let [left, right] = [sides.first()?, sides.get(1)?].map(|it| self.expand(it.trim()).text);
        (!left.contains("$(") && !right.contains("$(")).then_some(left == right)
    }
}

impl Expansion<'_> {
    fn text(&mut self, text: &str) -> String {
        let (mut expanded, mut rest) = (String::new(), text);
        while let Some((before, after)) = rest.split_once('$') {
            expanded += before;
            let (inner, length) = match after.chars().next() {
                Some('(' | '{') => {
                    closed(after).map_or(("", after.len()), |end| (&after[1..end], end + 1))
                }
                Some(letter) => (&after[..letter.len_utf8()], letter.len_utf8()),
                None => ("", 0),
            };
            self.depth += 1;
            let is_bounded = self.depth < DEEPEST
                && self.used.len() < MOST_REFERENCES
                && self.written < MOST_BYTES;
            let value = is_bounded.then(|| self.reference(inner)).flatten();
            self.depth -= 1;
            self.written += value.as_ref().map_or(0, String::len);
            expanded += &value.unwrap_or_else(|| format!("$({inner})"));
            rest = &after[length..];
        }
        expanded + rest
    }

    fn reference(&mut self, inner: &str) -> Option<String> {
        match inner.split_once(' ') {
            _ if inner == "$" => Some("$".into()),
            Some((function, rest)) if !function.contains('$') => {
                self.function(function, &arguments(rest))
            }
            _ => {
                let name = self.text(inner);
                self.variable(&name).filter(|_| !name.contains([':', '$']))
            }
        }
    }

    fn variable(&mut self, name: &str) -> Option<String> {
        self.used.push(name.to_owned());
        if self.makefile.doubtful.iter().any(|it| it == name) {
            return None;
        }
        let local = self.locals.iter().rfind(|it| it.0 == name).map(|it| it.1.clone());
        let value = local.or_else(|| Some(self.makefile.variables.get(name)?.value.clone()));
        Some(self.text(&value.unwrap_or_default()))
    }

    fn function(&mut self, name: &str, arguments: &[&str]) -> Option<String> {
        let values: Vec<String> = arguments.iter().map(|it| self.text(it)).collect();
        let at = |index: usize| values.get(index).map_or("", String::as_str);
        let is_known = !at(0).contains("$(");
        match name {
            "strip" => Some(at(0).trim().to_owned()),
            "subst" if !at(0).is_empty() => {
                let added = at(2).matches(at(0)).count().saturating_mul(at(1).len());
                (added < MOST_BYTES).then(|| at(2).replace(at(0), at(1)))
            }
            "or" => Some(
                values
                    .iter()
                    .map(|it| it.trim())
                    .find(|it| !it.is_empty())
                    .unwrap_or_default()
                    .into(),
            ),
            "if" if is_known => Some(at(if at(0).trim().is_empty() { 2 } else { 1 }).to_owned()),
            "wildcard" if is_known && !at(0).contains(['*', '?']) => {
                let path = resolve(parent_of(&self.makefile.path), at(0).trim());
                Some(if self.makefile.beside.contains(&path) {
                    at(0).trim().into()
                } else {
                    String::new()
                })
                .filter(|_| path.parent() == self.makefile.path.parent())
            }
            "info" | "warning" | "error" => Some(String::new()),
            "call" => {
                let outer = self.locals.len();
                let given = values.iter().enumerate().skip(1);
                self.locals.extend(given.map(|(at, it)| (at.to_string(), it.replace('$', "$$"))));
                let value = self.variable(at(0).trim());
                self.locals.truncate(outer);
                value
            }
            // Its arguments are filled in, so that what it would run can be seen.
            _ => Some(format!("$({name} {})", values.join(","))),
        }
    }
}

/// Where the bracket that `text` starts with is closed.
fn closed(text: &str) -> Option<usize> {
    let (open, close) = if text.starts_with('(') { ('(', ')') } else { ('{', '}') };
    let mut depth = 0;
    let is_end = |letter: char| {
        depth += i32::from(letter == open) - i32::from(letter == close);
        depth == 0
    };
    text.find(is_end)
}

fn arguments(text: &str) -> Vec<&str> {
    let mut depth = 0;
    let is_comma = |letter: char| {
        depth += i32::from("({".contains(letter)) - i32::from(")}".contains(letter));
        letter == ',' && depth == 0
    };
    text.split(is_comma).collect()
}
