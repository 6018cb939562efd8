//! What tsc prints. Only its `--pretty` form shows where a span ends, by underlining it.

use std::sync::LazyLock;

use regex::{Captures, Regex};

static COLOUR: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\x1b\[[0-9;]*m").unwrap());
/// `a.ts:1:2 - error TS3: text`, `a.ts(1,2): error TS3: text`, or the same without a place.
static HEADING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:(\S.*?)[:(](\d+)[:,](\d+)(?: -|\):) )??(error|warning|message) (TS\d+): (.*)$")
        .unwrap()
});
/// Version 7 puts the note's text here, and older ones put it under the excerpt.
static NOTE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^  (\S.*?):(\d+):(\d+)(?: - (.*))?$").unwrap());
static EXCERPT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^ *(\d+) ").unwrap());

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Diagnostic {
    pub(super) code: String,
    pub(super) is_error: bool,
    pub(super) remark: Remark,
    pub(super) notes: Vec<Remark>,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Remark {
    pub(super) place: Option<Place>,
    pub(super) text: String,
}

/// Lines and columns, from 1.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Place {
    pub(super) path: String,
    pub(super) start: (usize, usize),
    pub(super) end: Option<(usize, usize)>,
}

pub(super) fn without_colour(text: &str) -> String {
    COLOUR.replace_all(text, "").into_owned()
}

/// Lines that belong to no diagnostic, such as the summary, are passed over.
pub(super) fn read(text: &str) -> Vec<Diagnostic> {
    let mut found: Vec<Diagnostic> = Vec::new();
    // Whether an indented line goes on with the last remark's text.
    let mut is_open = false;
    let mut lines = text.lines().peekable();
    while let Some(line) = lines.next() {
        let remark = found.last_mut().map(|it| it.notes.last_mut().unwrap_or(&mut it.remark));
        if let Some(gutter) = EXCERPT.captures(line)
            && let Some(underline) = lines.next_if(|it| is_underline(it))
        {
            if let Some(place) = remark.and_then(|it| it.place.as_mut()) {
                let column = underline.trim_end().len().saturating_sub(gutter[0].len()) + 1;
                place.end = gutter[1].parse().ok().map(|line| (line, column));
            }
        } else if let Some(parts) = HEADING.captures(line) {
            let remark = Remark { place: place(&parts), text: parts[6].into() };
            let (code, is_error) = (parts[5].into(), &parts[4] == "error");
            found.push(Diagnostic { code, is_error, remark, notes: Vec::new() });
            is_open = true;
        } else if let Some(parts) = NOTE.captures(line).filter(|_| !is_open) {
            let text = parts.get(4).map_or("", |it| it.as_str()).into();
            if let Some(last) = found.last_mut() {
                last.notes.push(Remark { place: place(&parts), text });
            }
        } else if let Some(remark) = remark.filter(|_| line.starts_with("  ")) {
            if is_open {
                remark.text.extend(["\n", line]);
            } else if remark.text.is_empty() && line.trim() != "..." {
                remark.text.push_str(line.trim());
            }
        } else {
            is_open = false;
        }
    }
    found
}

fn is_underline(line: &str) -> bool {
    line.starts_with("  ") && line.bytes().all(|it| matches!(it, b' ' | b'~'))
}

fn place(parts: &Captures<'_>) -> Option<Place> {
    let number = |at| parts.get(at)?.as_str().parse().ok();
    Some(Place { path: parts.get(1)?.as_str().into(), start: (number(2)?, number(3)?), end: None })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_note_reads_the_same_from_either_version() {
        let error = "a/j.ts:2:24 - error TS2554: Expected 1 arguments, but got 0.\n\n\
                     2  /*😀😀*/ g([\"😀😀\"]); g();\n                         ~\n\n  a/j.ts:1:12";
        let excerpt = "\n    1 function g(a: string) {}\n                 ~~~~~~~~~\n";
        let summary = "\n\nFound 2 errors in 2 files.\n\nErrors  Files\n     1  a/j.ts:2\n";
        let found = read(&format!("{error}{excerpt}    No 'a'.{summary}"));
        assert_eq!(found, read(&format!("{error} - No 'a'.{excerpt}{summary}")));
        let end = |it: &Remark| it.place.as_ref().unwrap().end;
        let (remark, note) = (&found[0].remark, &found[0].notes[0]);
        assert_eq!((end(remark), end(note)), (Some((2, 25)), Some((1, 21))));
        assert_eq!(note.text, "No 'a'.");
    }

    #[test]
    fn plain_lines_long_messages_and_errors_of_no_file_are_read() {
        let found = read(
            "app/(shop)/a.ts(4,7): error TS2322: Type 'A' is not 'B'.\r\n  Because.\r\n    So.\r\n\
             error TS2688: Cannot find 'x'.\nhello\n",
        );
        let place = found[0].remark.place.as_ref().unwrap();
        assert_eq!((&*place.path, place.start), ("app/(shop)/a.ts", (4, 7)));
        assert_eq!(found[0].remark.text, "Type 'A' is not 'B'.\n  Because.\n    So.");
        assert_eq!((&*found[1].code, &found[1].remark.place, found.len()), ("TS2688", &None, 2));
        assert_eq!(read("hello\n  1 2\n   ~\n"), []);
    }
}
