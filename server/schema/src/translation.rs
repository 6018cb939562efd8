//! A migration in code is replayed as the SQL that its tool would send. This ties that SQL to the code.
//!
//! The catalog tells parts apart by their locations, so these stay in the SQL, under a path of its
//! own, until [`Catalog::place`] spells them for a person.

use std::any::Any;
use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use forewarn_base::{Direction, Edit, Execution, Finding, Fix, Location, TextRange};
use forewarn_sql::{Script, lex};

use crate::{Catalog, Step};

/// One direction of one file.
#[derive(Debug)]
pub struct Translation {
    /// Stands for the SQL in locations, and names no file.
    pub path: Arc<Path>,
    pub script: Script,
    /// One for each statement.
    pub roles: Vec<Role>,
    pub execution: Execution,
    pub direction: Direction,
    pub map: Arc<SourceMap>,
    /// What the tool will know at its next migration, if that has changed.
    pub memory: Option<Arc<dyn Any + Send + Sync>>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Plain,
    /// The tool's own, such as a COMMIT or a step of a rebuild: told only if it draws a finding.
    Incidental,
    /// The code around it may not reach it.
    Conditional,
    /// It stands for an operation that is not modelled. The reason is a clause.
    Unknown { reason: String, reach: Reach },
    /// It stands for an operation that sends nothing. The reason is a clause.
    Idle(&'static str),
    /// It stands for an operation that the tool itself refuses. The reason is a clause.
    Refused(String),
}

/// What an operation that is not modelled may change.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reach {
    /// Nothing that the catalog holds.
    Nothing,
    /// Rows alone, which draws no finding.
    Rows,
    /// These tables, as `name` or `schema.name`. It may create objects too.
    Tables(Vec<String>),
    /// Whatever SQL may, of which these are the known parts.
    Sql(String),
    Everything,
}

#[derive(Debug)]
pub struct SourceMap {
    pub path: Arc<Path>,
    pub code: Arc<str>,
    /// Each piece of SQL with the call that sends it, in order.
    pub calls: Vec<Span>,
    /// Parts of those that a smaller piece of code accounts for, such as a column.
    pub parts: Vec<Span>,
    /// SQL that stands in the code byte for byte, in order.
    pub copies: Vec<Span>,
    pub notes: crate::Notes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub sql: TextRange,
    pub code: TextRange,
}

impl SourceMap {
    fn copied_from(&self, offset: usize, is_end: bool) -> Option<usize> {
        let after = self.copies.partition_point(|it| it.sql.start + usize::from(is_end) <= offset);
        let copy = self.copies[..after].last()?;
        (offset + usize::from(!is_end) <= copy.sql.end)
            .then(|| copy.code.start + offset - copy.sql.start)
    }

    /// The code that spells this SQL out, escapes and interpolations included.
    fn copied(&self, sql: TextRange) -> Option<TextRange> {
        let (start, end) = (self.copied_from(sql.start, false)?, self.copied_from(sql.end, true)?);
        (start <= end).then(|| TextRange::new(start, end))
    }

    fn call(&self, offset: usize) -> Option<&Span> {
        self.calls[..self.calls.partition_point(|it| it.sql.start <= offset)].last()
    }

    /// SQL that is written outside its call, in a constant, is placed on the call.
    fn code_range(&self, sql: TextRange) -> TextRange {
        let call = self.call(sql.start).map(|it| it.code).unwrap_or_default();
        let parts = self.parts.iter().filter(|it| it.sql.contains(sql));
        let part = || Some(parts.min_by_key(|it| it.sql.len())?.code);
        self.copied(sql).filter(|it| call.contains(*it)).or_else(part).unwrap_or(call)
    }
}

impl Translation {
    pub fn step(&self) -> Step<'_> {
        let Self { path, script, execution, direction, .. } = self;
        Step { path, script, execution: *execution, direction: *direction, translation: Some(self) }
    }

    /// The innermost code at an offset that accounts for statements, and their indexes.
    pub fn statements_at(&self, offset: usize) -> Option<(TextRange, Vec<usize>)> {
        let statements = self.script.statements.iter().enumerate();
        let own = statements.clone().map(|(at, it)| (self.map.code_range(it.range), at));
        let calls =
            statements.filter_map(|(at, it)| Some((self.map.call(it.range.start)?.code, at)));
        let parts = self.map.parts.iter().filter_map(|part| {
            let mut statements = self.script.statements.iter();
            Some((part.code, statements.position(|it| it.range.contains(part.sql))?))
        });
        let around: Vec<_> =
            own.chain(calls).chain(parts).filter(|it| it.0.touches(offset)).collect();
        let range = around.iter().map(|it| it.0).min_by_key(|it| it.len())?;
        let mut indexes: Vec<usize> =
            around.iter().filter(|it| it.0 == range).map(|it| it.1).collect();
        indexes.sort_unstable();
        indexes.dedup();
        Some((range, indexes))
    }

    /// The place in the SQL of what is at an offset of the code: the same text, or the same name.
    pub fn sql_offset(&self, offset: usize) -> Option<usize> {
        if let Some(copy) = self.map.copies.iter().find(|it| it.code.touches(offset)) {
            return Some(copy.sql.start + offset - copy.code.start);
        }
        let (before, after) = self.map.code.split_at_checked(offset)?;
        let is_word = |it: char| it.is_alphanumeric() || it == '_';
        let (before, after) = (before.trim_end_matches(is_word), after.trim_start_matches(is_word));
        // Only a string or a symbol is a name in the database.
        let word = before
            .ends_with(['"', '\'', '`', ':'])
            .then(|| &self.map.code[before.len()..self.map.code.len() - after.len()])?;
        self.statements_at(offset)?.1.into_iter().find_map(|at| {
            let range = self.script.statements[at].range;
            let mut tokens = lex(&self.script.text[range], None);
            Some(
                range.start + tokens.find(|it| it.text.trim_matches(['"', '`']) == word)?.start + 1,
            )
        })
    }

    /// A statement's SQL, unless the code shows it already.
    pub(crate) fn generated_sql(&self, statement: TextRange, role: &Role) -> Option<String> {
        let is_shown = matches!(role, Role::Plain | Role::Conditional);
        (is_shown && self.map.copied(statement).is_none())
            .then(|| format!("{};", &self.script.text[statement]))
    }
}

impl Catalog {
    pub(crate) fn adopt(&mut self, translation: &Translation) {
        self.source_maps.insert(translation.path.clone(), translation.map.clone());
        translation.map.notes.prepare(self);
        self.tool_memory = translation.memory.clone().or(self.tool_memory.take());
    }

    /// What the last translation to say so left for the next.
    pub fn tool_memory<T: Any + Send + Sync>(&self) -> Option<Arc<T>> {
        self.tool_memory.clone()?.downcast().ok()
    }

    /// Where a location that this catalog or its replay holds is in a real file.
    pub fn place(&self, at: &Location) -> Location {
        match self.source_maps.get(&at.path) {
            Some(map) => Location { path: map.path.clone(), range: map.code_range(at.range) },
            None => at.clone(),
        }
    }

    /// Moves findings from generated SQL to the code. One call says each thing once.
    pub(crate) fn place_findings(
        &self,
        findings: impl IntoIterator<Item = Finding>,
    ) -> Vec<Finding> {
        let mut findings: Vec<Finding> = findings.into_iter().collect();
        if self.source_maps.is_empty() {
            return findings;
        }
        findings.retain_mut(|finding| {
            self.source_maps.get(&finding.location.path).is_none_or(|it| it.notes.reword(finding))
        });
        for finding in &mut findings {
            finding.location = self.place(&finding.location);
            finding.related.iter_mut().for_each(|it| it.location = self.place(&it.location));
            finding.fixes = finding.fixes.iter().filter_map(|it| self.place_fix(it)).collect();
        }
        let mut seen = HashSet::new();
        findings.retain(|it| seen.insert((it.rule, it.location.clone(), it.message.clone())));
        findings
    }

    /// Only a fix to SQL that is written out, in text that means the same inside any string.
    fn place_fix(&self, fix: &Fix) -> Option<Fix> {
        let place = |edit: &Edit| {
            let Some(map) = self.source_maps.get(&edit.location.path) else {
                return Some(edit.clone());
            };
            let sql = edit.location.range;
            let is_inert =
                edit.text.chars().all(|it| it.is_ascii_alphanumeric() || " _(),.".contains(it));
            let copy = map.copies.iter().find(|it| is_inert && it.sql.contains(sql))?;
            let start = copy.code.start + sql.start - copy.sql.start;
            let location = Location {
                path: map.path.clone(),
                range: TextRange::new(start, start + sql.len()),
            };
            Some(Edit { location, text: edit.text.clone() })
        };
        Some(Fix { edits: fix.edits.iter().map(place).collect::<Option<_>>()?, ..fix.clone() })
    }
}
