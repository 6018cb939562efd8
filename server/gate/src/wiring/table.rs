//! A table at the end of a TOML file, under a comment that holds its digest.

use forewarn_base::with_line_ends_of;
use toml::Value;

use super::Edit;
use crate::skills::stamp::digest;

const MARK: &str = "# Added by `forewarn init` (v1 ";
const SKILL: &str = "safe-migrations";
const RULE_ID: &str = "migrations";

#[derive(Clone, Debug)]
pub struct Table {
    /// Its header, and then its keys.
    text: String,
    /// Whether a file has it, or something of the user's that does its job.
    is_met: fn(&toml::Table) -> bool,
}

impl Table {
    pub(super) fn codex_server(program: &str) -> Self {
        Self {
            text: format!("[mcp_servers.forewarn]\ncommand = \"{program}\"\nargs = [\"mcp\"]"),
            is_met: |file| file.get("mcp_servers").is_some_and(|it| it.get("forewarn").is_some()),
        }
    }

    pub fn migrations_rule(globs: &[String]) -> Self {
        let paths = Value::from(globs.to_vec());
        Self {
            text: format!(
                "[[gate.rules]]\nid = \"{RULE_ID}\"\npaths = {paths}\nrequire = [\"{SKILL}\"]"
            ),
            is_met: |file| {
                let rules = file.get("gate").and_then(|it| it.get("rules")?.as_array());
                rules.into_iter().flatten().any(|rule| {
                    let skills = rule.get("require").and_then(Value::as_array);
                    skills.is_some_and(|it| it.contains(&SKILL.into()))
                        || rule.get("id") == Some(&RULE_ID.into())
                })
            },
        }
    }

    pub(super) fn is_in(&self, text: &str) -> Result<bool, String> {
        Ok((self.is_met)(&parse(text)?))
    }

    pub(super) fn add(&self, old: &str, edit: &mut Edit) -> Result<String, String> {
        if self.is_in(old)? {
            return Ok(old.to_owned());
        }
        // Always one line end, so that taking it back need not know how the file ended.
        let gap = if old.is_empty() { "" } else { "\n" };
        let block =
            format!("{gap}{MARK}{}). `--undo` takes it back.\n{}\n", digest(&self.text), self.text);
        let new = old.to_owned() + &with_line_ends_of(old, &block);
        let lines = self.text.lines().map(|line| format!("`{line}`"));
        if self.is_in(&new) == Ok(true) {
            edit.what.extend(lines);
            return Ok(new);
        }
        let lines = lines.collect::<Vec<String>>().join(", ");
        edit.notes.push(format!(
            "it has an inline table or list in the way, so add this yourself: {lines}"
        ));
        Ok(old.to_owned())
    }

    pub(super) fn remove(&self, old: &str, edit: &mut Edit) -> Result<String, String> {
        let header = self.text.lines().next().unwrap_or_default();
        let Some(start) = old.find(MARK) else { return Ok(old.to_owned()) };
        parse(old)?;
        let lines: Vec<&str> = old[start..].split_inclusive('\n').collect();
        let is_header = |line: &&str| line.trim_start().starts_with('[');
        let next = lines.iter().skip(2).position(is_header).map_or(lines.len(), |at| at + 2);
        let is_key = |line: &&str| !line.trim().is_empty() && !line.trim_start().starts_with('#');
        let lines = &lines[..=lines[..next].iter().rposition(is_key).unwrap_or(0)];
        let (before, after) = (&old[..start], &old[start + lines.concat().len()..]);
        let shorter = before.strip_suffix("\r\n").or(before.strip_suffix('\n')).unwrap_or(before);
        let new = match after.is_empty() || shorter.ends_with('\n') {
            true => [shorter, after].concat(),
            false => [before, after].concat(),
        };
        let is_untouched = lines[0][MARK.len()..].starts_with(&digest(&lines[1..].concat()));
        // A table of the user's may extend ours.
        let is_extended = after.contains(&format!("[{}.", header.trim_matches(['[', ']'])));
        if !is_untouched || is_extended {
            edit.notes.push(format!("the `{header}` that `init` added was edited, so it stays"));
            return Ok(old.to_owned());
        }
        edit.what.extend(lines[1..].iter().map(|line| format!("`{}`", line.trim_end())));
        Ok(new)
    }
}

/// The parser's own message would quote the line, which may hold a secret.
fn parse(text: &str) -> Result<toml::Table, String> {
    text.parse().map_err(|error: toml::de::Error| {
        let at = error.span().map_or(0, |it| it.start).min(text.len());
        let line = text.as_bytes()[..at].iter().filter(|it| **it == b'\n').count() + 1;
        format!("it is not valid TOML: {} on line {line}", error.message().trim_end())
    })
}
