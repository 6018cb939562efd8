//! Writes an ignore comment. These edits are kept out of a finding's own fixes, so that nothing
//! applies them but a person.

use forewarn_base::{Edit, Finding, Fix, Safety, TextRange, with_line_ends_of};
use forewarn_sql::body_tokens;

use super::SqlFile;
use super::comment::{Directive, FILE_KEYWORD, KEYWORD, Owner};

/// The ways to accept one of the findings that are `reported`. The reason is left for the author.
pub(crate) fn acceptances(file: &SqlFile<'_>, finding: &Finding, reported: &[Finding]) -> Vec<Fix> {
    let (rule, offset) = (finding.rule, finding.location.range.start);
    let is_about_sql = forewarn_schema::rules().any(|it| it.id == rule);
    if let Some(program) = file.program.filter(|_| is_about_sql) {
        let at = super::code::above(program, offset);
        let indent = file.text[..at].rsplit(['\n', '\r']).next().unwrap_or_default();
        let line = format!("{} {KEYWORD} {rule}: \n{indent}", program.language.comment_mark());
        let edit = Edit {
            location: file.locate(TextRange::new(at, at)),
            text: with_line_ends_of(file.text, &line),
        };
        let title = format!("Accept {rule} here, with a reason");
        return vec![Fix { title, safety: Safety::NeedsReview, edits: vec![edit] }];
    }
    let Some(outer) = file.statement_at(offset).filter(|_| is_about_sql) else { return Vec::new() };
    // A statement in an EXECUTE's string starts no token of the block, and has no room for a comment.
    let inner = outer.innermost(offset).range.start;
    let is_code = body_tokens(file.text, outer, file.dialect).any(|it| it.start == inner);
    let fix = |title: String, keyword: &str, start: usize| Fix {
        title,
        safety: Safety::NeedsReview,
        edits: vec![insertion(file, start, &format!("{keyword} {rule}: "))],
    };
    let start = if is_code { inner } else { outer.range.start };
    let mut fixes = vec![fix(format!("Accept {rule} here, with a reason"), KEYWORD, start)];
    // Above the first statement it is still below every tool's first-line marker.
    if let Some(first) = file.scripts.iter().find_map(|it| it.statements.first())
        && reported.iter().filter(|it| it.rule == rule).count() > 1
    {
        let title = format!("Accept {rule} in this whole file, with a reason");
        fixes.push(fix(title, FILE_KEYWORD, first.range.start));
    }
    fixes
}

/// A line above the statement at `start`, or a block comment before it if it shares its line.
fn insertion(file: &SqlFile<'_>, start: usize, words: &str) -> Edit {
    let top = top_of(file, start);
    let line = file.text[..top].rsplit(['\n', '\r']).next().unwrap_or_default();
    let (at, text) = if line.trim().is_empty() {
        let ends = ["\r\n", "\r"].into_iter().find(|it| file.text.contains(it));
        (top, format!("-- {words}{}{line}", ends.unwrap_or("\n")))
    } else {
        (start, format!("/* {words}*/ "))
    };
    Edit { location: file.locate(TextRange::new(at, at)), text }
}

/// Where a statement starts with the comments that must stay next to it: those on its first line,
/// and one of squawk's on the line above, which reaches no further.
fn top_of(file: &SqlFile<'_>, start: usize) -> usize {
    let mut top = start;
    for comment in file.comments().into_iter().rev().filter(|it| it.end <= start) {
        let between = &file.text[comment.end..top];
        let before = file.text[..comment.start].trim_end_matches([' ', '\t']);
        let is_squawks = Directive::read(file.text, comment)
            .is_some_and(|it| it.owner == Owner::Squawk)
            && (before.is_empty() || before.ends_with(['\n', '\r']));
        if !between.trim().is_empty() || (between.contains(['\n', '\r']) && !is_squawks) {
            break;
        }
        top = comment.start;
    }
    top
}
