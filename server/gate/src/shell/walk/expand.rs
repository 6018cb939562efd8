//! From a word to the arguments that it stands for.

use std::rc::Rc;

use super::{Plumbing, Walker};
use crate::shell::judge::switches_gate_off;
use crate::shell::syntax::{Part, Script, Word};
use crate::shell::text::{UNKNOWN, is_known, matches_glob};

const MOST_FIELDS: usize = 1000;
/// Longer words are not taken for patterns, nor cut by them.
const LONGEST_PATTERN: usize = 1024;
const SPECIAL: &str = "\\*?[{},";

impl Walker<'_> {
    pub fn set_variable(&mut self, name: &str, values: Vec<String>) {
        self.object(values.first().and_then(|value| switches_gate_off(name, value)));
        self.spend(self.scope.variables.len() * 16);
        self.keep_status(name, None);
        Rc::make_mut(&mut self.scope.variables).insert(name.to_owned(), values.into());
    }

    pub(super) fn variable(&self, name: &str) -> Vec<String> {
        self.known_variable(name).unwrap_or_else(|| vec![UNKNOWN.into()])
    }

    fn known_variable(&self, name: &str) -> Option<Vec<String>> {
        let folder = match name {
            "*" => return self.known_variable("@"),
            "#" => return Some(vec![self.variable("@").len().to_string()]),
            _ if self.scope.variables.contains_key(name) => {
                return Some(self.scope.variables[name].to_vec());
            }
            "PWD" => self.scope.dir.as_deref(),
            "OLDPWD" => self.scope.previous_dir.as_deref(),
            "HOME" | "USERPROFILE" => self.home,
            _ => {
                let index = name.parse::<usize>().ok()?.checked_sub(1)?;
                return Some(vec![self.variable("@").get(index).cloned().unwrap_or_default()]);
            }
        };
        Some(vec![folder?.to_string_lossy().into_owned()])
    }

    /// With no splitting and no patterns, as in an assignment or a heredoc.
    pub(super) fn joined(&mut self, word: &Word) -> String {
        let parts = word.iter().enumerate();
        parts.map(|(index, part)| self.values(part, index == 0).join(" ")).collect()
    }

    pub(super) fn fields(&mut self, word: &Word) -> Vec<String> {
        // In these, a backslash keeps the next letter from being special.
        let (mut patterns, mut open) = (Vec::new(), None::<String>);
        for (index, part) in word.iter().enumerate() {
            let is_split = matches!(
                part,
                Part::Variable { is_quoted: false, .. } | Part::Output { is_quoted: false, .. }
            );
            let special = match part {
                Part::Bare(_) if !self.scope.is_powershell => "\\",
                Part::Bare(_) => "\\[{},",
                _ if is_split => "\\{},",
                _ => SPECIAL,
            };
            for (index, value) in self.values(part, index == 0).iter().enumerate() {
                let pieces = value.split(|it: char| is_split && it.is_ascii_whitespace());
                for (place, piece) in pieces.enumerate() {
                    if index > 0 || place > 0 {
                        patterns.extend(open.take());
                    }
                    if !is_split || !piece.is_empty() {
                        open.get_or_insert_default().push_str(&escaped(piece, special));
                    }
                }
            }
        }
        patterns.extend(open);
        let mut fields = Vec::new();
        for pattern in patterns.into_iter().flat_map(alternatives) {
            if !self.spend(64 + pattern.len() / 4) {
                return vec![UNKNOWN.into()];
            }
            let matches = self.glob(&pattern);
            fields.extend(matches.is_empty().then(|| plain(&pattern)).into_iter().chain(matches));
        }
        fields
    }

    fn values(&mut self, part: &Part, is_first: bool) -> Vec<String> {
        let values = match part {
            Part::Bare(text) if is_first && (text == "~" || text.starts_with("~/")) => {
                return vec![self.variable("HOME").concat() + &text[1..]];
            }
            Part::Bare(text) | Part::Quoted(text) => return vec![text.clone()],
            Part::Unknown => return vec![UNKNOWN.into()],
            Part::Arithmetic(word) => {
                let text = self.joined(word);
                return vec![self.sum(&text).map_or(UNKNOWN.into(), |it| it.to_string())];
            }
            Part::Process(script) => {
                let (text, path) = (self.output_of(script), self.temporary_file());
                self.draft.write(path.clone().into(), &text, false);
                return vec![path];
            }
            Part::Output { script, .. } => {
                vec![self.output_of(script).trim_end_matches('\n').into()]
            }
            Part::Variable { name, operation: None, .. } => self.variable(name),
            Part::Variable { name, operation: Some((operator, operand)), .. } => {
                let value = self.known_variable(name).map(|it| it.join(" "));
                vec![operated(value, operator, self.joined(operand))]
            }
        };
        if !self.spend(values.iter().map(|it| it.len() + 16).sum()) {
            return vec![UNKNOWN.into()];
        }
        let pieces = values.iter().flat_map(|it| it.split_whitespace()).map(str::to_owned);
        self.expanded.extend(pieces);
        values
    }

    /// Additions are enough to number the next file.
    fn sum(&self, text: &str) -> Option<u64> {
        text.split('+').map(|it| it.trim().trim_start_matches("10#")).try_fold(
            0_u64,
            |sum, term| {
                sum.checked_add(
                    term.parse().or_else(|_| self.variable(term).concat().parse()).ok()?,
                )
            },
        )
    }

    fn output_of(&mut self, script: &Script) -> String {
        let plumbing = Plumbing { input: None, wants_output: true };
        self.subshell(|walker| walker.script(script, plumbing)).output.text
    }

    /// The files that a pattern matches, spelled as it spells them.
    fn glob(&mut self, pattern: &str) -> Vec<String> {
        let is_pattern = |it: &str| unquoted(it).any(|(_, letter)| "*?[".contains(letter));
        if pattern.len() > LONGEST_PATTERN || !is_known(pattern) || !is_pattern(pattern) {
            return Vec::new();
        }
        let mut found = vec![String::new()];
        for (index, part) in pattern.split('/').enumerate() {
            let slash = if index == 0 { "" } else { "/" };
            let within = |so_far: &String| {
                let prefix = format!("{so_far}{slash}");
                if !is_pattern(part) {
                    return vec![prefix + &plain(part)];
                }
                let dir = self.path(&format!("{prefix}."));
                let mut names = dir.map(|dir| self.draft.names_in(&dir)).unwrap_or_default();
                names.retain(|it| matches_glob(part, it));
                names.retain(|it| part.starts_with('.') || !it.starts_with('.'));
                names.iter().map(|name| format!("{prefix}{name}")).collect()
            };
            found = found.iter().flat_map(within).take(MOST_FIELDS + 1).collect();
            self.reading.is_cut_short |= found.len() > MOST_FIELDS;
            self.spend(256 * found.len());
        }
        found.retain(|it| self.path(it).is_some_and(|path| self.draft.exists(&path)));
        found
    }
}

fn escaped(text: &str, special: &str) -> String {
    text.chars()
        .flat_map(|it| special.contains(it).then_some('\\').into_iter().chain([it]))
        .collect()
}

fn plain(pattern: &str) -> String {
    let mut letters = pattern.chars();
    std::iter::from_fn(|| {
        letters.next().and_then(|it| if it == '\\' { letters.next() } else { Some(it) })
    })
    .collect()
}

/// The letters that no backslash protects.
fn unquoted(pattern: &str) -> impl Iterator<Item = (usize, char)> {
    let mut is_protected = false;
    pattern.char_indices().filter(move |(_, letter)| {
        let was_protected = is_protected;
        is_protected = !was_protected && *letter == '\\';
        !was_protected
    })
}

/// `a.{up,down}.sql` and `{1..3}`.
fn alternatives(pattern: String) -> Vec<String> {
    let (mut done, mut to_do) = (Vec::new(), vec![pattern]);
    while let Some(next) = to_do.pop() {
        let has_room = next.len() <= LONGEST_PATTERN && done.len() + to_do.len() < MOST_FIELDS;
        match has_room.then(|| first_braces(&next)).flatten() {
            Some(choices) => to_do.extend(choices.into_iter().rev()),
            None => done.push(next),
        }
    }
    done
}

fn first_braces(pattern: &str) -> Option<Vec<String>> {
    let mut cuts = Vec::new();
    for (at, letter) in unquoted(pattern) {
        match letter {
            '{' => cuts = vec![at],
            ',' if !cuts.is_empty() => cuts.push(at),
            '}' if !cuts.is_empty() => {
                cuts.push(at);
                let mut choices: Vec<String> =
                    cuts.windows(2).map(|it| pattern[it[0] + 1..it[1]].to_owned()).collect();
                if let [only] = &choices[..] {
                    choices = numbers(only)?;
                }
                let (before, after) = (&pattern[..cuts[0]], &pattern[at + 1..]);
                return Some(choices.iter().map(|it| format!("{before}{it}{after}")).collect());
            }
            _ => {}
        }
    }
    None
}

fn numbers(range: &str) -> Option<Vec<String>> {
    let (first, last) = range.split_once("..")?;
    let width = if first.starts_with('0') { first.len() } else { 0 };
    let numbers = first.parse::<u32>().ok()?..=last.parse().ok()?;
    Some(numbers.take(100).map(|it| format!("{it:0width$}")).collect())
}

/// A variable that the command does not set is taken to be unset where it has a default.
fn operated(value: Option<String>, operator: &str, operand: String) -> String {
    let value = match operator {
        ":-" | ":=" | "-" => return value.filter(|it| !it.is_empty()).unwrap_or(operand),
        _ => value.unwrap_or(UNKNOWN.into()),
    };
    if operator == ":?" {
        return value;
    } else if !is_known(&value) || !is_known(&operand) || value.len().max(operand.len()) > 256 {
        return UNKNOWN.into();
    }
    let mut cuts = value.char_indices().map(|it| it.0).chain([value.len()]);
    let is_prefix = |at: &usize| matches_glob(&operand, &value[..*at]);
    let is_suffix = |at: &usize| matches_glob(&operand, &value[*at..]);
    let (old, new) = operand.split_once('/').unwrap_or((&operand, ""));
    match operator {
        "#" => value[cuts.find(is_prefix).unwrap_or(0)..].into(),
        "##" => value[cuts.rfind(is_prefix).unwrap_or(0)..].into(),
        "%" => value[..cuts.rfind(is_suffix).unwrap_or(value.len())].into(),
        "%%" => value[..cuts.find(is_suffix).unwrap_or(value.len())].into(),
        _ if old.is_empty() || old.contains(['*', '?', '[', '#', '%']) => UNKNOWN.into(),
        "/" => value.replacen(old, new, 1),
        _ => value.replace(old, new),
    }
}
