//! Runs a sed script over a text.

use fancy_regex::Regex;

use super::script::{Action, Address, Piece, Script, Step};

const MOST_BYTES: usize = 4 << 20;

struct Line<'a> {
    text: &'a str,
    number: usize,
    is_last: bool,
}

impl Script {
    /// None if that takes more than is left of `budget`.
    pub fn apply(&self, text: &str, budget: &mut usize) -> Option<String> {
        let lines: Vec<&str> = text.split_inclusive(|it| it == '\n' && !self.is_whole).collect();
        *budget = budget.checked_sub(text.len() * self.steps.len())?;
        // For each step that is in its range, the line where that began.
        let starts_open = |it: &Step| matches!(it.from, Some(Address::Line(0))).then_some(0);
        let mut open: Vec<Option<usize>> = self.steps.iter().map(starts_open).collect();
        let (mut output, end) =
            (String::new(), if self.keeps_line_ends || self.is_whole { "" } else { "\n" });
        let mut lacks_end = false;
        for (index, line) in lines.iter().enumerate() {
            let mut space = Some(line.strip_suffix(end).unwrap_or(line).to_owned());
            let (mut appended, mut at, mut quits) = (String::new(), 0, false);
            while let (Some(step), Some(text), false) = (self.steps.get(at), &mut space, quits) {
                let line = Line { text, number: index + 1, is_last: index + 1 == lines.len() };
                let applies = step.selects(&line, &mut open[at])? != step.is_negated;
                let is_in_range = open[at].is_some();
                at += 1;
                match &step.action {
                    Action::Block(after) if !applies => at = *after,
                    _ if !applies => {}
                    Action::Block(_) => {}
                    Action::Substitute { pattern, pieces, is_global, prints } => {
                        let count = if *is_global { usize::MAX } else { 1 };
                        if substitute(text, pattern, pieces, count)? && *prints {
                            output.extend([text.as_str(), end]);
                        }
                    }
                    Action::Delete => space = None,
                    Action::Print => output.extend([text.as_str(), end]),
                    Action::Quit => quits = true,
                    Action::Append(lines) => appended.push_str(lines),
                    Action::Insert(lines) => output.push_str(lines),
                    Action::Change(lines) => {
                        output.push_str(if is_in_range { "" } else { lines });
                        space = None;
                    }
                }
            }
            if let Some(text) = space.filter(|_| !self.is_quiet) {
                output.extend([&text, end]);
                lacks_end = !line.ends_with(end) && appended.is_empty();
            }
            output.push_str(&appended);
            if output.len() > MOST_BYTES {
                return None;
            } else if quits {
                break;
            }
        }
        if lacks_end {
            output.pop();
        }
        Some(output)
    }
}

impl Step {
    fn selects(&self, line: &Line<'_>, began: &mut Option<usize>) -> Option<bool> {
        let Some(from) = &self.from else { return Some(true) };
        let Some(to) = &self.to else { return from.fits(line) };
        if began.is_none() && !from.fits(line)? {
            return Some(false);
        }
        let start = *began.get_or_insert(line.number);
        let ends = match to {
            Address::Line(last) => line.number >= *last,
            Address::After(count) => line.number - start >= *count,
            Address::Last => line.is_last,
            Address::Matching(_) => line.number > start && to.fits(line)?,
        };
        began.take_if(|_| ends);
        Some(true)
    }
}

impl Address {
    fn fits(&self, line: &Line<'_>) -> Option<bool> {
        match self {
            Self::Line(number) => Some(*number == line.number),
            Self::Last => Some(line.is_last),
            Self::After(_) => None,
            Self::Matching(pattern) => pattern.is_match(line.text).ok(),
        }
    }
}

/// Whether anything matched.
fn substitute(text: &mut String, pattern: &Regex, pieces: &[Piece], count: usize) -> Option<bool> {
    let (mut new, mut copied) = (String::new(), None);
    for groups in pattern.captures_iter(text.as_str()).take(count) {
        let groups = groups.ok().filter(|_| new.len() < MOST_BYTES)?;
        let whole = groups.get(0)?;
        new.push_str(text.get(copied.unwrap_or(0)..whole.start())?);
        for piece in pieces {
            match piece {
                Piece::Letter(letter) => new.push(*letter),
                Piece::Group(number) => new.extend(groups.get(*number).map(|it| it.as_str())),
            }
        }
        copied = Some(whole.end());
    }
    if let Some(copied) = copied {
        *text = new + &text[copied..];
    }
    Some(copied.is_some())
}
