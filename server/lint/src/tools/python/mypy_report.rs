//! What mypy prints. Its text is read rather than its JSON, which came only in 1.11.

use std::sync::{Arc, LazyLock};

use forewarn_base::{Severity, TextRange};
use regex::Regex;

use crate::{Problem, Source, Unit};

const STOPPED: &str = "mypy checks nothing else until this is fixed";

static LINE: LazyLock<Regex> = LazyLock::new(|| {
    let place = r"(?::(?<line>\d+)(?::(?<column>\d+)(?::(?<end_line>\d+):(?<end_column>\d+))?)?)?";
    let rest = r"(?<severity>error|note): (?<message>.*?)(?:  \[(?<code>[\w-]+)\])?";
    Regex::new(&format!("^(?<file>.+?){place}: {rest}$")).expect("the pattern is valid")
});

/// Columns count from 0, and -1 is unknown.
pub(super) struct Message {
    pub(super) file: String,
    line: i64,
    column: i64,
    end_line: Option<i64>,
    end_column: Option<i64>,
    severity: String,
    pub(super) message: String,
    code: Option<String>,
    /// The notes at the same place.
    hint: Option<String>,
}

pub(super) fn messages(text: &str) -> Vec<Message> {
    let mut all: Vec<Message> = Vec::new();
    for message in text.lines().filter_map(Message::read) {
        let mut on_line = all.iter_mut().rev().take_while(|it| it.place().0 == message.place().0);
        let about = on_line.find(|it| it.is_error() && it.place() == message.place());
        match about.filter(|_| !message.is_error()) {
            Some(error) => {
                let earlier = error.hint.take().map(|it| it + "\n").unwrap_or_default();
                error.hint = Some(earlier + &message.message);
            }
            None => all.push(message),
        }
    }
    all
}

impl Message {
    fn read(line: &str) -> Option<Self> {
        let found = LINE.captures(line)?;
        let number = |name: &str| found.name(name)?.as_str().parse::<i64>().ok();
        Some(Self {
            file: found["file"].into(),
            line: number("line").unwrap_or(-1),
            column: number("column").unwrap_or(0) - 1,
            end_line: number("end_line"),
            end_column: number("end_column"),
            severity: found["severity"].into(),
            message: found["message"].into(),
            code: found.name("code").map(|it| it.as_str().into()),
            hint: None,
        })
    }

    fn place(&self) -> ((&str, i64), i64) {
        ((&self.file, self.line), self.column)
    }

    pub(super) fn is_error(&self) -> bool {
        self.severity == "error"
    }

    pub(super) fn is_in_source(&self) -> bool {
        self.line >= 0 && ![".ini", ".cfg", ".toml"].iter().any(|it| self.file.ends_with(it))
    }

    /// Whether text that is not ASCII may have moved its columns.
    pub(super) fn follows_wide_text(&self, source: &Source) -> bool {
        let is_wide = |line: i64, column: i64| {
            let line = source.line(count(line));
            let first = source.text[line.start..line.end].find(|it: char| !it.is_ascii());
            column >= 0
                && (first.is_some_and(|it| it <= count(column))
                    || line.start == 0 && source.has_mark)
        };
        is_wide(self.line, self.column)
            || self.end_line.zip(self.end_column).is_some_and(|(line, end)| is_wide(line, end))
    }

    /// Takes the place of the same message in another run, and removes it from there.
    pub(super) fn place_as_in(&mut self, others: &mut Vec<Self>) -> bool {
        let is_same = |it: &Self| it.place().0 == self.place().0 && it.message == self.message;
        let Some(other) = others.iter().position(is_same).map(|at| others.remove(at)) else {
            return false;
        };
        (self.column, self.end_line, self.end_column) =
            (other.column, other.end_line, other.end_column);
        true
    }

    pub(super) fn forget_columns(&mut self) {
        self.column = -1;
    }

    /// `has_stopped` is whether mypy stopped at a file that does not parse.
    pub(super) fn problem(self, source: &Arc<Source>, has_stopped: bool) -> Problem {
        let (line, column) = (count(self.line), count(self.column));
        let start = source.offset(line, column + 1, Unit::Bytes);
        let end = self.end_line.zip(self.end_column);
        let end = end.map(|(line, end)| source.offset(count(line), count(end) + 1, Unit::Bytes));
        let range = match end {
            _ if self.column < 0 => without_indent(source, line),
            // The parser counts code points from 1, and mypy adds another.
            _ if has_stopped && self.code.as_deref() == Some("syntax") => {
                source.word_at(source.offset(line, column, Unit::CodePoints))
            }
            // Without an end, mypy makes up one byte.
            Some(end) if end > start + 1 => TextRange::new(start, end),
            _ => source.word_at(start),
        };
        let severity = if self.is_error() { Severity::Error } else { Severity::Info };
        let url = |code| format!("https://mypy.readthedocs.io/en/stable/_refs.html#code-{code}");
        Problem {
            url: self.code.as_ref().map(url),
            code: self.code,
            severity,
            help: self.hint.or_else(|| has_stopped.then(|| STOPPED.into())),
            ..Problem::error(source, range, self.message)
        }
    }
}

fn count(number: i64) -> usize {
    u32::try_from(number).map_or(0, |it| it as usize)
}

fn without_indent(source: &Source, line: usize) -> TextRange {
    let TextRange { start, end } = source.line(line);
    TextRange::new(end - source.text[start..end].trim_start().len(), end)
}
