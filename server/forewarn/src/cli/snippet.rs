//! One finding, with the source that it is about.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use forewarn_base::{Safety, Severity};
use forewarn_engine::commands::ReportedFinding;

use super::terminal::{clean, line};

/// A finding that covers more lines is shown by its first.
const MOST_LINES: usize = 6;
/// How much of the line is kept after the finding: a data migration's can be megabytes long.
const MOST_TRAILING_BYTES: usize = 400;

pub fn render(finding: &ReportedFinding) -> String {
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Info => Level::INFO,
        Severity::Hint => Level::INFO.with_name("hint"),
    };
    let title = level.primary_title(line(&finding.message)).id(&finding.rule);
    let path = line(&finding.path);
    let (source, span) = excerpt(finding);
    let main = if source.is_empty() {
        title.element(Origin::path(path))
    } else {
        let mark = AnnotationKind::Primary.span(span).label(finding.label.as_deref().map(line));
        title.element(Snippet::source(source).path(path).line_start(finding.line).annotation(mark))
    };
    let notes =
        finding.related.iter().map(|note| Level::NOTE.secondary_title(line(&note.sentence())));
    let help = finding.help.iter().map(|help| Level::HELP.secondary_title(clean(help)));
    let fixes = finding.fixes.iter().map(|fix| {
        let name = if fix.safety == Safety::Safe { "fix" } else { "fix, needs review" };
        Level::HELP.with_name(name).secondary_title(line(&fix.title))
    });
    let below = notes.chain(help).chain(fixes).map(Group::with_title);
    let groups: Vec<Group<'_>> = std::iter::once(main).chain(below).collect();
    Renderer::styled().render(&groups)
}

/// The lines that the finding covers, made safe to print, and its place among them.
fn excerpt(finding: &ReportedFinding) -> (String, Range<usize>) {
    let (text, range) = &finding.source;
    let line_end = |from: usize| text[from..].find(['\r', '\n']).map_or(text.len(), |at| from + at);
    let start = text.floor_char_boundary(range.start);
    let is_long = finding.end_line - finding.line >= MOST_LINES;
    let end = if is_long { line_end(start) } else { text.floor_char_boundary(range.end) };
    let first = text[..start].rfind(['\r', '\n']).map_or(0, |at| at + 1);
    let last = line_end(end).min(text.floor_char_boundary(end + MOST_TRAILING_BYTES));
    let [before, marked, after] = [first..start, start..end, end..last].map(|it| clean(&text[it]));
    let span = before.len()..before.len() + marked.len();
    (before + &marked + &after, span)
}

#[cfg(test)]
mod tests {
    use forewarn_base::{Kind, LineIndex, TextRange};
    use forewarn_engine::commands::Note;

    use super::*;

    /// Renders a finding on the first `marked` in `text`, without colour.
    fn shown(text: &str, marked: &str) -> String {
        let start = text.find(marked).unwrap();
        let range = TextRange::new(start, start + marked.len());
        let [first, last] = [start, range.end].map(|at| LineIndex::new(text).position(text, at));
        let note = Note { path: "1.sql".into(), line: 9, column: 1, message: "since here".into() };
        let styled = render(&ReportedFinding {
            rule: "rule".into(),
            linter: None,
            url: None,
            kind: Kind::Blocks,
            severity: Severity::Warning,
            message: "what".into(),
            label: Some("why".into()),
            help: Some("how".into()),
            path: "2.sql".into(),
            line: first.line,
            column: first.column,
            end_line: last.line,
            end_column: last.column,
            related: vec![note],
            fixes: Vec::new(),
            source: (text.into(), range),
        });
        anstream::adapter::strip_str(&styled).to_string()
    }

    #[test]
    fn the_mark_stays_under_its_text_when_controls_are_replaced() {
        let expected = "\
warning[rule]: what
 --> 2.sql:2:7
  |
2 | �[2Jé DROP a;
  |       ^^^^ why
  |
note: since 1.sql:9
help: how";
        assert_eq!(shown("--\r\x1B[2Jé DROP a;\rSELECT 1;", "DROP"), expected);
    }

    #[test]
    fn huge_lines_and_statements_give_short_snippets() {
        let filler = "(1, 'é'), ".repeat(20_000);
        let rows = "(1),\n".repeat(20_000);
        for (text, marked) in [(format!("{filler}DROP {filler}"), "DROP"), (rows.clone(), &rows)] {
            let snippet = shown(&text, marked);
            assert!(snippet.len() < 1000 && snippet.contains("^ why"), "{snippet}");
        }
    }
}
