//! Places, errors and fixes, as all of Go's tools print them.

use std::sync::{Arc, LazyLock};

use forewarn_base::{Fix, Related, Safety, TextRange, with_line_ends_of};
use regex::Regex;

use crate::{Problem, Source};

pub(super) type Sources<'a> = &'a dyn Fn(&str) -> Arc<Source>;

static PLACE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:vet(?:\.exe)?: )?(.+?):(\d+)(?::(\d+))?(?:: (.*))?$").expect("a valid pattern")
});

/// Columns count bytes, a byte order mark's too, and only LF ends a line. Column 0 is none.
pub(super) fn offset(source: &Source, line: usize, column: usize) -> usize {
    let mut lines = source.text.split_inclusive('\n');
    let start: usize = lines.by_ref().take(line.saturating_sub(1)).map(str::len).sum();
    let text = lines.next().unwrap_or_default().trim_end_matches(['\r', '\n']);
    let before = column.saturating_sub(1);
    let before = if line == 1 { source.without_mark(before) } else { before };
    start + text.floor_char_boundary(before)
}

/// The word at a column, or without one the line's text.
pub(super) fn range(source: &Source, line: usize, column: usize) -> TextRange {
    let start = offset(source, line, column);
    if column > 0 {
        return source.word_at(start);
    }
    let end = offset(source, line, usize::MAX);
    TextRange::new(end - source.text[start..end].trim_start().len(), end)
}

/// `file:line:column: message`, where the last two may be missing.
pub(super) fn located(text: &str, sources: Sources<'_>) -> Option<Problem> {
    let parts = PLACE.captures(text)?;
    let column = parts.get(3).map_or(Ok(0), |it| it.as_str().parse()).ok()?;
    let source = sources(&parts[1]);
    let range = range(&source, parts[2].parse().ok()?, column);
    Some(Problem::error(&source, range, parts.get(4).map_or("", |it| it.as_str())))
}

/// The errors of the parser or the compiler. An indented line goes with the one before it.
pub(super) fn errors(text: &str, sources: Sources<'_>) -> Vec<Problem> {
    let mut problems: Vec<Problem> = Vec::new();
    let mut is_open = false;
    for line in text.lines() {
        let found = located(line.trim_start(), sources).filter(|it| {
            let is_manifest =
                ["go.mod", "go.work"].iter().any(|name| it.source.path.ends_with(name));
            !it.message.is_empty() && !is_manifest && !line.starts_with("go: ")
        });
        if !line.starts_with(['\t', ' ']) {
            is_open = found.is_some();
            problems.extend(found);
        } else if let Some(last) = problems.last_mut().filter(|_| is_open) {
            match found {
                Some(it) => last.related.push(related(it)),
                None => last.message = format!("{}\n{}", last.message, line.trim()),
            }
        }
    }
    problems
}

pub(super) fn related(problem: Problem) -> Related {
    Related { location: problem.source.location(problem.range), message: problem.message }
}

/// An analyser's suggestion, by offsets in the saved file. `--fix` applies the first of several.
pub(super) fn fix(
    source: &Source,
    rank: usize,
    title: &str,
    edits: impl IntoIterator<Item = (usize, usize, String)>,
) -> Option<Fix> {
    let edit = |(start, end, text): (usize, usize, String)| {
        let TextRange { start, end } = source.saved_range(start, end)?;
        // To Go a CR is a blank, so a deletion up to the line's end would take half of a CRLF.
        let whole = |at: usize| {
            at - usize::from(
                source.text[..at].ends_with('\r') && source.text[at..].starts_with('\n'),
            )
        };
        let range = TextRange::new(whole(start), whole(end));
        Some(source.edit(range, with_line_ends_of(&source.text, &text)))
    };
    let mut edits = edits.into_iter().map(edit).collect::<Option<Vec<_>>>()?;
    edits.sort_by_key(|it| it.location.range);
    (!edits.is_empty()).then(|| Fix {
        title: if title.is_empty() { "Apply the suggested fix" } else { title }.into(),
        safety: if rank == 0 { Safety::Safe } else { Safety::NeedsReview },
        edits,
    })
}

#[cfg(test)]
pub(super) mod tests {
    use std::path::Path;

    use super::*;

    /// Every path holds this text.
    pub(in super::super) fn holding(text: &'static str) -> impl Fn(&str) -> Arc<Source> {
        move |path| Arc::new(Source::new(Path::new(path), text.into()))
    }

    #[test]
    fn a_column_counts_the_mark_and_a_lone_cr_ends_no_line() {
        let source = Source::new(Path::new("a"), "ab /*\r*/\r\n\t😀 cd\r\n".into()).with_mark(true);
        assert_eq!(&source.text[range(&source, 1, 4)], "ab");
        assert_eq!(&source.text[range(&source, 2, 7)], "cd");
        assert_eq!(&source.text[range(&source, 2, 0)], "😀 cd");
        assert!(range(&source, 9, 9).is_empty());
    }

    #[test]
    fn indented_lines_go_with_the_error_before_them() {
        let said = "# ex.com/g\nb.go:2:12: not enough arguments in call to f\n\thave ()\n\twant (int)\n\
                    vet: b.go:4:5: d redeclared in this block\n\tb.go:3:5: other declaration of d\n\
                    go: errors parsing go.mod:\ngo.mod:3: unknown directive: x\n\tstray\n";
        let found = errors(said, &holding("package b\nfunc g() { f() }\nvar d int\nvar d int\n"));
        let found: Vec<_> = found
            .iter()
            .map(|it| (&it.source.text[it.range], &*it.message, it.related.len()))
            .collect();
        let call = "not enough arguments in call to f\nhave ()\nwant (int)";
        assert_eq!(found, [("f", call, 0), ("d", "d redeclared in this block", 1)]);
    }
}
