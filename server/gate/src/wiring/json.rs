//! Adds to a JSON file, and takes that back, byte for byte. It only ever inserts text and deletes
//! the same again: the parser's own editing tree lays out anew whatever was on one line.

use std::ops::Range;

use forewarn_base::with_line_ends_of;
use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::Token;
use jsonc_parser::{CollectOptions, ParseOptions, ast, parse_to_ast, parse_to_serde_value};
use serde::Serialize;
use serde_json::ser::{PrettyFormatter, Serializer};
use serde_json::{Value, json};

use super::Found;

/// JSON with comments and trailing commas, and nothing looser, which no client would read.
const JSONC: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

pub(super) struct Document {
    text: String,
    /// An object, or null if the text has no value.
    pub(super) value: Value,
}

/// An object or an array, by its offsets.
struct Container {
    /// Between its brackets.
    inside: Range<usize>,
    members: Vec<Member>,
}

struct Member {
    /// Its key, or its index.
    name: String,
    range: Range<usize>,
    comma_after: Option<usize>,
}

impl Document {
    pub(super) fn open(text: &str) -> Result<Self, String> {
        let value = parse_to_serde_value(text, &JSONC);
        let value: Value = value.map_err(|cause| format!("it is not valid JSON: {cause}"))?;
        let document = Self { text: text.to_owned(), value };
        let is_blank =
            parse_to_ast(text, &Default::default(), &JSONC).is_ok_and(|it| it.value.is_none());
        (document.value.is_object() || is_blank)
            .then_some(document)
            .ok_or("it is no JSON object".into())
    }

    pub(super) fn into_text(self) -> String {
        self.text
    }

    /// Appends to the list at `path`, which is made if it is missing.
    pub(super) fn push(
        &mut self,
        path: &[&str],
        item: &Value,
        found: &mut Found,
    ) -> Result<(), String> {
        match self.value.pointer(&pointer(path)) {
            None => self.insert(path, &json!([item]), found),
            Some(Value::Array(_)) => self.append(path, None, item, found),
            Some(_) => Err(format!("`{}` is not a list", path.join("."))),
        }
    }

    /// Adds a key that is missing, with the objects above it.
    pub(super) fn insert(
        &mut self,
        path: &[&str],
        value: &Value,
        found: &mut Found,
    ) -> Result<(), String> {
        found.remove(&pointer(path));
        let Some((key, above)) = path.split_last() else {
            let object = with_line_ends_of(&self.text, &format!("{value:#}\n"));
            return self.splice(vec![(0..0, object)]);
        };
        match self.value.pointer(&pointer(above)).filter(|_| !self.value.is_null()) {
            None => self.insert(above, &json!({*key: value}), found),
            Some(Value::Object(_)) => self.append(above, Some(key), value, found),
            Some(_) => Err(format!("`{}` is not an object", above.join("."))),
        }
    }

    fn append(
        &mut self,
        path: &[&str],
        key: Option<&str>,
        value: &Value,
        found: &mut Found,
    ) -> Result<(), String> {
        let Some(Container { inside, members }) = self.container(path) else { return Ok(()) };
        let is_blank = self.text[inside.clone()].trim().is_empty();
        if members.is_empty() {
            let spaces = if is_blank { &self.text[inside.clone()] } else { "" };
            found.insert(pointer(path), spaces.to_owned());
        }
        // After any comment, so that it stays with what it is about.
        let at = self.text[..inside.end].trim_end().len();
        let has_lines = self.text[at..inside.end].contains(['\n', '\r']);
        let opens_up =
            is_blank && !has_lines && (path.is_empty() || self.text.trim().contains('\n'));
        let (key, last) =
            (key.map_or(String::new(), |it| format!("{}: ", json!(it))), members.last());
        let (outer, unit) = (self.indent_at(inside.start), self.indent_unit());
        let mut new = if has_lines || opens_up {
            let own =
                last.filter(|it| self.starts_line(it)).map(|it| self.indent_at(it.range.start));
            let indent = own.map_or_else(|| [outer, unit].concat(), str::to_owned);
            format!("\n{key}{}", pretty(value, unit)).replace('\n', &format!("\n{indent}"))
        } else {
            format!("{}{key}{value}", if last.is_some() { " " } else { "" })
        };
        new.extend(last.and_then(|it| it.comma_after).map(|_| ','));
        new.extend(opens_up.then(|| format!("\n{outer}")));
        let replaced = if opens_up { inside } else { at..at };
        let comma = last.filter(|it| it.comma_after.is_none());
        let comma = comma.map(|it| (it.range.end..it.range.end, ",".to_owned()));
        self.splice(
            comma.into_iter().chain([(replaced, with_line_ends_of(&self.text, &new))]).collect(),
        )
    }

    /// Also removes the containers that this leaves blank, unless they were found so.
    pub(super) fn remove(&mut self, path: &[&str], found: &Found) -> Result<(), String> {
        let Some((name, above)) = path.split_last() else { return self.remove_root() };
        let Some(Container { members, .. }) = self.container(above) else { return Ok(()) };
        let Some(at) = members.iter().rposition(|it| it.name == *name) else { return Ok(()) };
        let Member { range, comma_after, .. } = &members[at];
        let comma = comma_after.or_else(|| members[at.checked_sub(1)?].comma_after);
        // What follows on its line must not move up, behind a comment.
        let rest = self.text[range.end..].trim_start_matches([',', ' ', '\t']);
        let start = match self.starts_line(&members[at]) && !rest.starts_with(['\n', '\r']) {
            true => range.start,
            false => self.text[..range.start].trim_end().len(),
        };
        let cuts = [comma.map(|it| it..it + 1), Some(start..range.end)].into_iter().flatten();
        self.splice(cuts.map(|cut| (cut, String::new())).collect())?;
        let blank =
            self.container(above).filter(|it| self.text[it.inside.clone()].trim().is_empty());
        match (blank, found.get(&pointer(above)).filter(|it| it.trim().is_empty())) {
            (Some(blank), Some(spaces)) => self.splice(vec![(blank.inside, spaces.clone())]),
            (Some(_), None) => self.remove(above, found),
            (None, _) => Ok(()),
        }
    }

    /// Unless the user has written above it, where we put nothing.
    fn remove_root(&mut self) -> Result<(), String> {
        let Some(root) = self.container(&[]) else { return Ok(()) };
        let after = &self.text[root.inside.end + 1..];
        let rest = after.strip_prefix("\r\n").or(after.strip_prefix('\n')).unwrap_or(after);
        let cut =
            if root.inside.start == 1 { 0..self.text.len() - rest.len() } else { root.inside };
        self.splice(vec![(cut, String::new())])
    }

    /// Of a key that is there twice, the last counts, as it does for the clients.
    fn container(&self, path: &[&str]) -> Option<Container> {
        let collect = CollectOptions { tokens: true, ..CollectOptions::default() };
        let parsed = parse_to_ast(&self.text, &collect, &JSONC).ok()?;
        let mut node = parsed.value.as_ref()?;
        for step in path {
            node = children(node).into_iter().rfind(|it| it.0 == *step)?.2;
        }
        let tokens = parsed.tokens.as_deref()?;
        let member = |(name, range, _): (String, Range<usize>, _)| {
            let next = tokens.get(tokens.partition_point(|it| it.range.start < range.end));
            let comma_after = next.filter(|it| it.token == Token::Comma).map(|it| it.range.start);
            Member { name, range, comma_after }
        };
        let members = children(node).into_iter().map(member).collect();
        Some(Container { inside: node.start() + 1..node.end() - 1, members })
    }

    fn splice(&mut self, mut changes: Vec<(Range<usize>, String)>) -> Result<(), String> {
        changes.sort_by_key(|it| it.0.start);
        let mut text = self.text.clone();
        changes.into_iter().rev().for_each(|(range, new)| text.replace_range(range, &new));
        *self = Self::open(&text)?;
        Ok(())
    }

    fn line_before(&self, at: usize) -> &str {
        self.text[..at].rsplit(['\n', '\r']).next().unwrap_or_default()
    }

    fn indent_at(&self, at: usize) -> &str {
        let line = self.line_before(at);
        &line[..line.len() - line.trim_start().len()]
    }

    fn starts_line(&self, member: &Member) -> bool {
        self.line_before(member.range.start).trim().is_empty()
    }

    fn indent_unit(&self) -> &str {
        let first = self.container(&[]).and_then(|it| it.members.into_iter().next());
        first.filter(|it| self.starts_line(it)).map_or("  ", |it| self.indent_at(it.range.start))
    }
}

fn children<'n, 'a>(node: &'n ast::Value<'a>) -> Vec<(String, Range<usize>, &'n ast::Value<'a>)> {
    match node {
        ast::Value::Object(object) => (object.properties.iter())
            .map(|it| (it.name.as_str().to_owned(), it.start()..it.end(), &it.value))
            .collect(),
        ast::Value::Array(array) => (array.elements.iter().enumerate())
            .map(|(at, it)| (at.to_string(), it.start()..it.end(), it))
            .collect(),
        _ => Vec::new(),
    }
}

fn pretty(value: &Value, unit: &str) -> String {
    let mut bytes = Vec::new();
    let formatter = PrettyFormatter::with_indent(unit.as_bytes());
    let written = value.serialize(&mut Serializer::with_formatter(&mut bytes, formatter));
    written.ok().and_then(|()| String::from_utf8(bytes).ok()).unwrap_or_else(|| value.to_string())
}

pub(super) fn pointer(path: &[&str]) -> String {
    path.iter().map(|step| format!("/{step}")).collect()
}
