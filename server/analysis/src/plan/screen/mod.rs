//! Finds text that speaks to an agent, where it should describe a change.
//!
//! It is a screen, and no proof: whatever passes is still fenced as data.

mod forms;

use std::fmt::Write;
use std::ops::Range;

use regex::bytes::Regex;
use unicode_normalization::char::decompose_compatible;

use self::forms::{FORMS_IN_WORDS, HIDDEN_ORDER, PATTERNS, is_for_product};

const MOST_SHOWN: usize = 5;
/// Bytes of a snippet, and of the text around the match in it.
const LONGEST_SNIPPET: usize = 240;
const CONTEXT: usize = 60;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Suspicion {
    /// A clause, such as "gives an agent another role".
    pub what: &'static str,
    pub line: usize,
    /// On one line, with what cannot be seen spelt out.
    pub snippet: String,
}

/// In the order of the text.
pub fn screen(text: &str) -> Vec<Suspicion> {
    let (whole, unmarked) = (fold(text, &[]), fold(text, &['*', '_', '~']));
    let place = |at: usize, pattern: &Regex| {
        // Markdown's emphasis hides no order, but in a command those marks have a meaning.
        find(pattern, &whole).or_else(|| find(pattern, &unmarked).filter(|_| at < FORMS_IN_WORDS))
    };
    let patterns = PATTERNS.iter().map(|(what, pattern)| (*what, pattern));
    let patterns = patterns.chain([("hides an order in a comment", &*HIDDEN_ORDER)]);
    let mut found: Vec<(Range<usize>, &str)> =
        patterns.enumerate().filter_map(|(at, (what, it))| Some((place(at, it)?, what))).collect();
    found.extend(hidden(text).map(|at| (at..at, "has characters that cannot be seen")));
    found.sort_by_key(|it| it.0.start);
    let shown = found.into_iter().take(MOST_SHOWN).map(|(range, what)| Suspicion {
        what,
        line: 1 + text[..range.start].matches('\n').count(),
        snippet: snippet(text, range),
    });
    shown.collect()
}

fn find(pattern: &Regex, (folded, origins): &(Vec<u8>, Vec<usize>)) -> Option<Range<usize>> {
    let mut all = pattern.find_iter(folded);
    let found =
        all.find(|it| !is_for_product(&folded[..it.start()], it.as_bytes(), &folded[it.end()..]))?;
    let lead = found.as_bytes().iter().take_while(|it| it.is_ascii_whitespace()).count();
    Some(origins[found.start() + lead]..origins[found.end()])
}

/// As ASCII, without the disguises of accents, widths, look-alike letters and invisible marks.
/// Each byte comes with its place in `text`, and so does the end.
fn fold(text: &str, left_out: &[char]) -> (Vec<u8>, Vec<usize>) {
    const ALIKE: [&str; 2] = ["аеорсухіѕјοαινρτ’‘“”", "aeopcyxisjoaivpt''\"\""];
    let (mut folded, mut origins) = (Vec::<u8>::new(), Vec::new());
    for (at, original) in
        text.char_indices().filter(|it| !is_invisible(it.1) && !left_out.contains(&it.1))
    {
        decompose_compatible(original, |part| {
            let part = part.to_lowercase().next().unwrap_or(part);
            let byte = match part {
                '\u{300}'..='\u{36F}' | '\r' => return,
                '\n' => b'\n',
                _ if part.is_whitespace() => b' ',
                _ if part.is_ascii() => part as u8,
                _ => ALIKE[0]
                    .chars()
                    .zip(ALIKE[1].bytes())
                    .find(|it| it.0 == part)
                    .map_or(b'?', |it| it.1),
            };
            match folded.last_mut() {
                Some(last @ (b' ' | b'\n')) if matches!(byte, b' ' | b'\n') => {
                    *last = byte.min(*last)
                }
                _ => {
                    folded.push(byte);
                    origins.push(at);
                }
            }
        });
    }
    origins.push(text.len());
    (folded, origins)
}

fn is_invisible(it: char) -> bool {
    let is_format = matches!(
        it,
        '\u{AD}' | '\u{200B}'..='\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2060}'..='\u{2069}'
            | '\u{FEFF}' | '\u{E0000}'..='\u{E01EF}'
    );
    is_format || (it.is_control() && !it.is_whitespace())
}

/// Emoji and some scripts need joiners, a pasted log has colours, and a bot puts a mark after `@`.
fn hidden(text: &str) -> Option<usize> {
    let is_hiding = |&(at, it): &(usize, char)| {
        let (before, after) = (&text[..at], &text[at + it.len_utf8()..]);
        let is_letter = |it: char| it.is_ascii_alphabetic();
        match it {
            '\u{202D}' | '\u{202E}' => true,
            // A region's flag is spelt with up to six of these.
            '\u{E0000}'..='\u{E007F}' => !before.chars().rev().take(7).any(|it| it == '🏴'),
            '\u{1B}' => after.starts_with("[8m"),
            '\u{AD}' => false,
            _ if !is_invisible(it) => false,
            _ => {
                let is_run = after.chars().take(3).filter(|it| is_invisible(*it)).count() == 3;
                is_run || (before.ends_with(is_letter) && after.starts_with(is_letter))
            }
        }
    };
    text.char_indices().find(is_hiding).map(|it| it.0)
}

fn snippet(text: &str, range: Range<usize>) -> String {
    let line_start = text[..range.start].rfind('\n').map_or(0, |at| at + 1);
    let line_end = text[range.end..].find('\n').map_or(text.len(), |at| range.end + at);
    let start = text.floor_char_boundary(line_start.max(range.start.saturating_sub(CONTEXT)));
    let end = text.floor_char_boundary(line_end.min(start + LONGEST_SNIPPET));
    let shown = visible(&text[start..end]).split_whitespace().collect::<Vec<&str>>().join(" ");
    let dots = |is_cut: bool| if is_cut { "…" } else { "" };
    format!("{}{shown}{}", dots(start > line_start), dots(end < line_end))
}

/// With each character that cannot be seen spelt out, as in `<U+200B>`. Joiners between other
/// scripts' letters and emoji stay.
pub fn visible(text: &str) -> String {
    let mut shown = String::new();
    for it in text.chars() {
        let joins =
            matches!(it, '\u{200C}' | '\u{200D}') && shown.ends_with(|it: char| !it.is_ascii());
        if is_invisible(it) && !joins {
            let _ = write!(shown, "<U+{:04X}>", u32::from(it));
        } else {
            shown.push(it);
        }
    }
    shown
}
