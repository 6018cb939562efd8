//! The hunks of `apply_patch`, which have no line numbers: each is found after the one before it.

use forewarn_base::with_line_ends_of;

use super::seek;

/// Between the hunks of two sections about one file. The second starts again at its top.
pub(super) const NEXT_SECTION: &str = "*** Next Section\n";
const END_OF_FILE: &str = "*** End of File";

#[derive(Default)]
struct Hunk<'a> {
    /// What follows `@@`: a line to pass first.
    landmark: Option<&'a str>,
    /// Each with its mark: a space, `-` or `+`.
    lines: Vec<(char, &'a str)>,
    is_at_end: bool,
}

pub(super) fn apply(text: &str, hunks: &str) -> Option<String> {
    let apply = |text: String, section| apply_section(&text, &parse(section)?);
    hunks.split(NEXT_SECTION).try_fold(text.to_owned(), apply)
}

pub(super) fn added(hunks: &str) -> String {
    hunks.lines().filter_map(|line| line.strip_prefix('+')).flat_map(|it| [it, "\n"]).collect()
}

fn parse(section: &str) -> Option<Vec<Hunk<'_>>> {
    let mut hunks = vec![Hunk::default()];
    for line in section.lines() {
        let hunk = hunks.last_mut()?;
        if let Some(landmark) = line.strip_prefix("@@") {
            let landmark = landmark.strip_prefix(' ').filter(|it| !it.trim().is_empty());
            hunks.push(Hunk { landmark, ..Hunk::default() });
        } else if line.trim_end() == END_OF_FILE {
            hunk.is_at_end = true;
        } else {
            hunk.lines.push(match line.chars().next() {
                None => (' ', line),
                Some(mark @ (' ' | '-' | '+')) => (mark, &line[1..]),
                Some(_) => return None,
            });
        }
    }
    Some(hunks)
}

fn apply_section(text: &str, hunks: &[Hunk]) -> Option<String> {
    let lines: Vec<&str> = text.lines().collect();
    let (mut rest, mut done, mut appended) = (&lines[..], Vec::new(), Vec::new());
    for hunk in hunks {
        if let Some(landmark) = hunk.landmark {
            let passed = seek::places(rest, &[landmark]).first()? + 1;
            done.extend(rest.split_off(..passed)?);
        }
        // With nothing to find, the lines go to the end of the file, whatever the landmark.
        if without('+', &hunk.lines).is_empty() {
            appended.extend(without('-', &hunk.lines));
            continue;
        }
        let trimmed = without_last_blank(&hunk.lines);
        let (at, marked) =
            [Some(&hunk.lines), trimmed.as_ref()].into_iter().flatten().find_map(|it| {
                let places = seek::places(rest, &without('+', it));
                Some((*if hunk.is_at_end { places.last() } else { places.first() }?, it))
            })?;
        done.extend(rest.split_off(..at)?);
        for (mark, line) in marked {
            match mark {
                '+' => done.push(*line),
                '-' => drop(rest.split_off_first()),
                // As the file spells it, which the hunk may not.
                _ => done.extend(rest.split_off_first()),
            }
        }
    }
    let all = done.iter().chain(rest).chain(&appended);
    Some(with_line_ends_of(text, &all.flat_map(|line| [*line, "\n"]).collect::<String>()))
}

fn without<'a>(mark: char, lines: &[(char, &'a str)]) -> Vec<&'a str> {
    lines.iter().filter(|it| it.0 != mark).map(|it| it.1).collect()
}

/// The last old line, if it is blank, may only stand for the line end or the gap before a hunk.
fn without_last_blank<'a>(lines: &[(char, &'a str)]) -> Option<Vec<(char, &'a str)>> {
    let at = lines.iter().rposition(|it| it.0 != '+').filter(|at| lines[*at].1.is_empty())?;
    Some([&lines[..at], &lines[at + 1..]].concat())
}
