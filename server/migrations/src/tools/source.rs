//! One migration file, and how comments divide it into up and down.

use std::path::Path;

use forewarn_base::{Dialect, Direction, Execution, Snapshot, TextRange, with_line_ends_of};
use forewarn_sql::{Token, TokenKind, lex};

use super::listing::sample;
use crate::project::Folder;
use crate::{Evidence, History, NewFile, Section, Sections};

pub(crate) struct Source<'a> {
    pub history: &'a History,
    pub path: &'a Path,
    pub text: &'a str,
    /// Down for a down file of its own.
    pub direction: Direction,
    pub snapshot: &'a dyn Snapshot,
}

/// Tells whether a line starts a section.
pub(super) type Marker = fn(&str) -> Option<Direction>;

/// For tools that send a file as one message, once it is out of their transaction.
pub(super) const ALONE: &str = "keep it alone in its migration";

impl Source<'_> {
    pub(super) fn dialect(&self) -> Option<Dialect> {
        self.history.target.map(|target| target.dialect)
    }

    pub(super) fn whole(&self, execution: Execution) -> Sections {
        let direction = self.direction;
        let section = Some(Section { direction, range: TextRange::of(self.text), execution });
        match direction {
            Direction::Up => Sections { up: section, down: None },
            Direction::Down => Sections { up: None, down: section },
        }
    }

    /// The file with `text` put in at an offset, as an opt-out.
    pub(super) fn with_inserted(&self, at: usize, text: &str) -> Option<Vec<NewFile>> {
        let (before, after) = self.text.split_at(at);
        let text = [before, &with_line_ends_of(self.text, text), after].concat();
        Some(vec![NewFile { path: self.path.to_owned(), text }])
    }

    /// The file with `lines` at its very start. None if a byte order mark would hide them.
    pub(super) fn with_first(&self, lines: &str) -> Option<Vec<NewFile>> {
        let is_marked = self.snapshot.has_byte_order_mark(self.path);
        self.with_inserted(0, lines).filter(|_| !is_marked)
    }

    fn code(&self, range: TextRange) -> impl Iterator<Item = Token<'_>> {
        lex(&self.text[range], self.dialect()).filter(|token| token.kind != TokenKind::Comment)
    }

    /// The first few words of each statement, in upper case, each followed by a space.
    pub(super) fn statement_starts(&self) -> Vec<String> {
        const WORDS: usize = 8;
        // Tokens are not collected, as bulk data has millions.
        let (mut starts, mut words) = (Vec::<String>::new(), None);
        for token in self.code(TextRange::of(self.text)) {
            if token.is(";") {
                words = None;
                continue;
            }
            let count = words.get_or_insert_with(|| {
                starts.push(String::new());
                0
            });
            if let Some(start) = starts.last_mut()
                && token.kind == TokenKind::Word
                && *count < WORDS
            {
                start.extend([&token.text.to_ascii_uppercase(), " "]);
                *count += 1;
            }
        }
        starts
    }

    /// Divides the file at marker lines. `execution` is given each section's marker line.
    pub(super) fn marked(&self, marker: Marker, execution: impl Fn(&str) -> Execution) -> Sections {
        let mut parts = self.parts(marker);
        let section = |parts: &[Part<'_>], direction: Direction| {
            let mut runs = parts.chunk_by(|left, right| left.direction == right.direction);
            let run = runs.find(|run| run[0].direction == direction)?;
            let range = run[0].range.cover(run[run.len() - 1].range);
            Some(Section { direction, range, execution: execution(run[0].marker) })
        };
        let first =
            Sections { up: section(&parts, Direction::Up), down: section(&parts, Direction::Down) };
        if parts.len() <= 2 {
            return first;
        }
        // A template pasted over a template leaves empty sections before the real ones.
        parts.retain(|part| self.code(part.range).next().is_some());
        let (up, down) = (section(&parts, Direction::Up), section(&parts, Direction::Down));
        Sections { up: up.or(first.up), down: down.or(first.down) }
    }

    /// With no up marker, what precedes the first marker is the up section.
    fn parts(&self, marker: Marker) -> Vec<Part<'_>> {
        let rest = |start: usize| TextRange::new(start, self.text.len());
        let mut parts = vec![Part { direction: Direction::Up, marker: "", range: rest(0) }];
        let mut offset = 0;
        for line in self.text.split_inclusive('\n') {
            if let Some(direction) = marker(line.trim_end()) {
                if let Some(open) = parts.last_mut() {
                    open.range.end = offset;
                }
                parts.push(Part { direction, marker: line, range: rest(offset + line.len()) });
            }
            offset += line.len();
        }
        if parts[1..].iter().any(|part| part.direction == Direction::Up) {
            parts.remove(0);
        }
        parts
    }
}

struct Part<'a> {
    direction: Direction,
    marker: &'a str,
    range: TextRange,
}

/// Whether a statement's start builds or drops an index concurrently.
pub(super) fn is_concurrent(start: &str) -> bool {
    let starts = [
        "CREATE INDEX CONCURRENTLY ",
        "CREATE UNIQUE INDEX CONCURRENTLY ",
        "DROP INDEX CONCURRENTLY ",
    ];
    starts.iter().any(|it| start.starts_with(it))
        || (start.starts_with("REINDEX ") && start.contains(" CONCURRENTLY "))
}

/// The first marker line in a sample of the folder's files.
pub(super) fn find_marker(folder: &Folder<'_>, marker: Marker, what: &str) -> Option<Evidence> {
    sample(folder).iter().find_map(|path| {
        let file = folder.project.read(path)?;
        let line = file.lines().find(|line| marker(line.text.trim_end()).is_some())?;
        Some(line.evidence(what))
    })
}
