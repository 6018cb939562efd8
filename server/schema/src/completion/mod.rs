//! Completion: the names that fit at a cursor, in the schema as it is at that statement.
//!
//! A statement that is being typed seldom parses, so its context is read from tokens.

mod cursor;
mod offers;
mod query;
mod tokens;
mod wanted;

use forewarn_base::{Location, TextRange};
use forewarn_sql::{Script, lex};

use self::cursor::Cursor;
use self::offers::Offers;
use crate::catalog::{Catalog, TEMPORARY_SCHEMA};
use crate::replay::Step;

pub struct Completion {
    /// The name so far, which a candidate replaces.
    pub range: TextRange,
    /// The quote that it starts with.
    pub quote: Option<char>,
    /// As the engine would store it.
    pub(crate) typed: String,
    pub candidates: Vec<Candidate>,
}

#[derive(Debug)]
pub struct Candidate {
    pub kind: CandidateKind,
    /// With its schema, where that is needed.
    pub label: String,
    /// What to write: the label, quoted as needed.
    pub sql: String,
    /// "varchar(255) NOT NULL in users".
    pub detail: String,
    pub origin: Option<Location>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CandidateKind {
    Table,
    View,
    Column,
    /// An index, a constraint, a trigger or a policy.
    Part,
    Type,
    Schema,
}

impl Catalog {
    /// `self` is the catalog before the step. In code, only SQL that is written out is completed.
    pub fn complete(&self, step: Step<'_>, offset: usize) -> Option<Completion> {
        let Some(translation) = step.translation else { return self.complete_sql(step, offset) };
        let copy = translation.map.copies.iter().find(|it| it.code.touches(offset))?;
        let mut found = self.complete_sql(step, copy.sql.start + offset - copy.code.start)?;
        let in_code = |at: usize| copy.code.start + at - copy.sql.start;
        let range = Some(found.range).filter(|it| copy.sql.contains(*it))?;
        found.range = TextRange::new(in_code(range.start), in_code(range.end));
        // A quote that is not escaped would end the string.
        let code = &translation.map.code;
        let (lead, rest) = (&code[..copy.code.start], &code[copy.code.end..]);
        let closes = |quote| lead.ends_with(quote) || rest.starts_with(quote);
        for quote in ['"', '`'].into_iter().filter(|it| closes(*it) && !lead.ends_with("\"\"\"")) {
            for candidate in &mut found.candidates {
                candidate.sql = candidate.sql.replace(quote, &format!("\\{quote}"));
            }
        }
        Some(found)
    }

    pub(crate) fn complete_sql(&self, step: Step<'_>, offset: usize) -> Option<Completion> {
        let (script, statements) = (step.script, &step.script.statements);
        if !script.range.touches(offset) || !script.text.is_char_boundary(offset) {
            return None;
        }
        let begun = statements.partition_point(|it| it.range.start < offset);
        let is_own = |at: &usize| !(self.is_mysql_family() && continues_alter(script, *at));
        let current = (0..begun).rfind(is_own);
        let start = current.map_or(script.range.start, |at| statements[at].range.start);
        let end = statements.get(begun).map_or(script.range.end, |it| it.range.start);
        let cursor = Cursor::new(&script.text, TextRange::new(start, end), offset, self.dialect())?;
        let wanted = wanted::at(&cursor)?;

        let (catalog, session) = self.part_way(step, current.unwrap_or(0));
        let search_path = [TEMPORARY_SCHEMA].into_iter().chain(session.search_path()).collect();
        let offers = Offers { catalog: &catalog, search_path };
        Some(Completion {
            range: cursor.name,
            quote: script.text[cursor.name].chars().next().filter(|it| "\"`[".contains(*it)),
            typed: offers.stored(&script.text[cursor.name]),
            candidates: offers.list(wanted, &cursor.qualifiers),
        })
    }
}

/// Whether a DROP INDEX that starts its line is really a clause of an unfinished ALTER TABLE.
fn continues_alter(script: &Script, at: usize) -> bool {
    let [.., earlier, own] = &script.statements[..=at] else { return false };
    let starts_with = |range: TextRange, words| {
        let first: Vec<_> = lex(&script.text[range], None).take(2).collect();
        tokens::after(&first, words).is_some()
    };
    starts_with(own.range, "drop index")
        && starts_with(earlier.range, "alter table")
        && !script.text[TextRange::new(earlier.range.end, own.range.start)].contains(';')
}
