//! Reading the unified diffs that formatters print.

use std::sync::Arc;

use crate::{Problem, Source};

/// The changes to one file.
#[derive(Debug)]
pub struct Patch<'a> {
    /// From the `+++` line, without its date.
    pub name: &'a str,
    hunks: Vec<Hunk<'a>>,
}

/// Lines keep their line ends.
#[derive(Debug)]
struct Hunk<'a> {
    /// How many lines of the old text come before it.
    start: usize,
    lines: Vec<(Side, &'a str)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Side {
    Old,
    New,
    Both,
}

impl<'a> Patch<'a> {
    /// Nothing if the text is not a diff. An empty text is a diff of no files.
    pub fn split(diff: &'a str) -> Option<Vec<Self>> {
        let mut patches: Vec<Self> = Vec::new();
        let mut lines = diff.split_inclusive('\n').peekable();
        // black starts the diff of a file that has a byte order mark with one.
        while let Some(line) = lines.next().map(without_mark) {
            if let Some(header) = line.strip_prefix("+++ ") {
                let name = header.rsplit_once('\t').map_or(without_end(header), |(name, _)| name);
                patches.push(Self { name, hunks: Vec::new() });
            } else if line.starts_with("@@ ") {
                patches.last_mut()?.hunks.push(Hunk::read(line, &mut lines)?);
            } else if !["--- ", "diff "].iter().any(|it| line.starts_with(it))
                && !line.trim().is_empty()
            {
                return None;
            }
        }
        Some(patches)
    }

    /// The new text. Nothing if the diff is of another text, as when the file has changed since.
    pub fn apply(&self, old: &str) -> Option<String> {
        let old: Vec<&str> = old.split_inclusive('\n').collect();
        let (mut new, mut at) = (String::new(), 0);
        for hunk in &self.hunks {
            new.extend(old.get(at..hunk.start)?.iter().copied());
            at = hunk.start;
            for &(side, line) in &hunk.lines {
                if side == Side::New {
                    new.push_str(if new.is_empty() { without_mark(line) } else { line });
                    continue;
                }
                let expected = without_end(if at == 0 { without_mark(line) } else { line });
                let found = old.get(at).filter(|it| without_end(it) == expected)?;
                new.push_str(if side == Side::Both { found } else { "" });
                at += 1;
            }
        }
        new.extend(old.get(at..)?.iter().copied());
        Some(new)
    }

    /// The file's `unformatted` problem, with its fix if the diff fits the text.
    pub fn problem(&self, source: &Arc<Source>) -> Problem {
        let fixable = self.apply(&source.text).and_then(|new| Problem::unformatted(source, &new));
        fixable.unwrap_or_else(|| Problem::unformatted_at(source, source.line(self.first_change())))
    }

    fn first_change(&self) -> usize {
        let unchanged =
            |hunk: &Hunk<'_>| hunk.lines.iter().take_while(|it| it.0 == Side::Both).count();
        self.hunks
            .first()
            .map_or(0, |hunk| hunk.start.saturating_add(unchanged(hunk)))
            .saturating_add(1)
    }
}

impl<'a> Hunk<'a> {
    /// The header's counts say where it ends, since a removed line may look like a header.
    fn read(
        header: &str,
        rest: &mut std::iter::Peekable<impl Iterator<Item = &'a str>>,
    ) -> Option<Self> {
        let mut ranges = header.split(' ').skip(1);
        let mut range = |sign: char| -> Option<(usize, usize)> {
            let range = ranges.next()?.strip_prefix(sign)?;
            let (first, count) = range.split_once(',').unwrap_or((range, "1"));
            Some((first.parse().ok()?, count.parse().ok()?))
        };
        let ((first, mut old), (_, mut new)) = (range('-')?, range('+')?);
        // An empty range names the line before it.
        let start = if old == 0 { first } else { first.checked_sub(1)? };
        let mut lines = Vec::new();
        while old > 0 || new > 0 {
            let (side, mut text) = match rest.next()?.split_at_checked(1)? {
                ("-", text) => (Side::Old, text),
                ("+", text) => (Side::New, text),
                (" ", text) => (Side::Both, text),
                _ => return None,
            };
            old = old.checked_sub(usize::from(side != Side::New))?;
            new = new.checked_sub(usize::from(side != Side::Old))?;
            if rest.next_if(|it| it.starts_with("\\ ")).is_some() {
                text = without_end(text);
            }
            lines.push((side, text));
        }
        Some(Self { start, lines })
    }
}

fn without_end(line: &str) -> &str {
    line.trim_end_matches(['\r', '\n'])
}

fn without_mark(line: &str) -> &str {
    line.strip_prefix('\u{FEFF}').unwrap_or(line)
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use similar::TextDiff;

    use super::*;

    #[test]
    fn a_diff_of_any_two_texts_turns_one_into_the_other() {
        let long = "1\n2\n3\n4\n5\n6\n7\n8\n";
        let (wide, changed) = (format!("a\n{long}b"), format!("{long}😀\n"));
        let texts = ["", "a", "a\n", "a\r\nb\r\n", "a\nb\n", "-- a\n++ b\n@@ c\n", &wide, &changed];
        for (old, new) in texts.iter().flat_map(|old| texts.map(|new| (*old, new))) {
            let diff = TextDiff::from_lines(old, new).unified_diff().header("a", "b").to_string();
            match &Patch::split(&diff).unwrap()[..] {
                [patch] => assert_eq!(patch.apply(old).as_deref(), Some(new), "{diff}"),
                _ => assert_eq!(old, new),
            }
        }
    }

    #[test]
    fn files_are_told_apart_whatever_their_headers_look_like() {
        let diff = "diff a b.go.orig a b.go\n--- a b.go.orig\n+++ a b.go\n@@ -1 +1 @@\n\
                    -\u{FEFF}x=1\n+\u{FEFF}x = 1\n\n\
                    --- é.py\t2026-01-01\r\n+++ é.py\t2026-01-02\r\n@@ -1,2 +1,2 @@\r\n a\r\n-b\r\n+c\r\n";
        let patches = Patch::split(diff).unwrap();
        assert_eq!(patches.iter().map(|it| it.name).collect::<Vec<_>>(), ["a b.go", "é.py"]);
        assert_eq!(patches[0].apply("x=1\n").unwrap(), "x = 1\n");
        assert_eq!(patches[1].apply("a\r\nb\r\n").unwrap(), "a\r\nc\r\n");

        let other = Arc::new(Source::new(Path::new("/a"), "a\nchanged since\n".into()));
        let problem = patches[1].problem(&other);
        assert_eq!((problem.range, problem.fixes.len()), (other.line(2), 0));
    }

    #[test]
    fn nonsense_and_a_diff_that_was_cut_short_are_refused() {
        for text in ["hello", "@@ -1 +1 @@\n-a\n+b\n", "+++ a\n@@ -1,2 +1 @@\n-a\n", "+++ a\n@@ é"]
        {
            assert!(Patch::split(text).is_none(), "{text}");
        }
    }
}
