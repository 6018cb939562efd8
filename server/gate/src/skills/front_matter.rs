//! The YAML at the top of a Markdown file. Each key is read by itself, so that one mistake, which
//! the clients mostly forgive too, costs no other key.

use yaml_rust2::parser::{Event, Parser};

#[derive(Debug, Default)]
pub(super) struct FrontMatter {
    pub(super) is_present: bool,
    entries: Vec<(String, Value)>,
    /// The keys whose values are not YAML, and were taken as they stand.
    pub(super) malformed: Vec<String>,
}

#[derive(Debug)]
enum Value {
    Text(String),
    List(Vec<String>),
    Map,
}

pub(super) fn read(text: &str) -> FrontMatter {
    let text = text.trim_start_matches('\u{FEFF}').trim_start().replace("\r\n", "\n");
    let lines: Vec<&str> = text.trim_end().split(['\n', '\r']).collect();
    let is_fence = |line: &&str| line.trim_end() == "---";
    let end = lines.iter().skip(1).position(is_fence).filter(|_| is_fence(&lines[0]));
    let Some(end) = end else { return FrontMatter::default() };
    let mut front = FrontMatter { is_present: true, ..FrontMatter::default() };
    let block = &lines[1..=end];
    // YAML lets the whole mapping be indented.
    let first = block.iter().find(|line| !line.trim().is_empty() && !line.trim().starts_with('#'));
    let indent = first.map_or("", |line| &line[..line.len() - line.trim_start().len()]);
    let block: Vec<&str> = block.iter().map(|it| it.strip_prefix(indent).unwrap_or(it)).collect();
    for entry in block.chunk_by(|_, next| key_of(next).is_none()) {
        let Some((key, rest)) = key_of(entry[0]) else { continue };
        let value = parse(&(entry.join("\n") + "\n")).unwrap_or_else(|| {
            front.malformed.push(key.to_owned());
            let lines = [rest].into_iter().chain(entry[1..].iter().copied());
            Value::Text(lines.map(str::trim).collect::<Vec<&str>>().join(" "))
        });
        front.entries.push((key.to_owned(), value));
    }
    front
}

/// The key that a line starts, and the rest of the line.
fn key_of(line: &str) -> Option<(&str, &str)> {
    let (key, rest) = line.split_once(':')?;
    let key = key.trim_end().trim_matches(['"', '\'']);
    let is_word = key.starts_with(char::is_alphanumeric)
        && key.chars().all(|it| it.is_alphanumeric() || "-_.".contains(it));
    is_word.then_some((key, rest))
}

/// The value of `key: value`. It works on events, as a tree would expand aliases without limit.
fn parse(entry: &str) -> Option<Value> {
    let mut parser = Parser::new_from_str(entry);
    let (mut depth, mut deepest, mut is_map, mut scalars) = (0, 0, false, Vec::new());
    loop {
        match parser.next_token().ok()?.0 {
            Event::StreamEnd => break,
            Event::Scalar(text, ..) => scalars.push(text),
            event @ (Event::MappingStart(..) | Event::SequenceStart(..)) => {
                depth += 1;
                deepest = deepest.max(depth);
                is_map |= depth == 2 && matches!(event, Event::MappingStart(..));
            }
            Event::MappingEnd | Event::SequenceEnd => depth -= 1,
            _ => {}
        }
    }
    let mut values = scalars.into_iter().skip(1);
    match deepest {
        0 => None,
        1 => values.next().map(Value::Text),
        _ if is_map => Some(Value::Map),
        _ => Some(Value::List(values.collect())),
    }
}

impl FrontMatter {
    /// Trimmed, and never empty.
    pub(super) fn text(&self, key: &str) -> Option<String> {
        let text = match &self.entries.iter().find(|it| it.0 == key)?.1 {
            Value::Text(text) => text.trim().to_owned(),
            Value::List(items) => items.join(", "),
            Value::Map => return None,
        };
        Some(text).filter(|it| !it.is_empty())
    }

    pub(super) fn is_set(&self, key: &str) -> bool {
        self.text(key).is_some_and(|it| ["true", "yes", "on", "1"].contains(&&*it.to_lowercase()))
    }

    /// A list, or names with commas or spaces between them.
    pub(super) fn names(&self, key: &str) -> Vec<String> {
        let text = self.text(key).unwrap_or_default();
        text.split([',', ' ', '\n']).filter(|it| !it.is_empty()).map(str::to_owned).collect()
    }
}
