//! A rule's regular expression, which is compiled only once everything cheaper has held.

use std::sync::OnceLock;

use fancy_regex::{Expr, Regex, RegexBuilder};

/// Enough for any pattern on an ordinary file, and a fraction of a second for one that runs away.
const BACKTRACKS: usize = 1_000_000;
const BACKTRACKS_A_BYTE: usize = 10;
/// As in novahiz.
const MAX_CHARACTERS: usize = 1000;
const WORD: &str = "0-9A-Za-z_";

#[derive(Debug)]
pub struct Pattern {
    pub(super) text: String,
    source: String,
    compiled: OnceLock<Result<Regex, String>>,
}

impl Pattern {
    /// `^` and `$` fit at each line.
    pub(super) fn own(text: &str) -> Result<Self, String> {
        Self::new(text, format!("(?mR){text}"))
    }

    pub(super) fn of_javascript(text: &str) -> Result<Self, String> {
        Self::new(text, from_javascript(text))
    }

    fn new(text: &str, source: String) -> Result<Self, String> {
        if text.chars().count() > MAX_CHARACTERS {
            return Err(format!("a pattern has at most {MAX_CHARACTERS} characters: split it"));
        }
        Expr::parse_tree(&source).map_err(|it| invalid(text, &it))?;
        Ok(Self { text: text.into(), source, compiled: OnceLock::new() })
    }

    pub(super) fn compile(&self) -> Result<&Regex, String> {
        self.compiled.get_or_init(|| self.build(BACKTRACKS)).as_ref().map_err(Clone::clone)
    }

    fn build(&self, backtracks: usize) -> Result<Regex, String> {
        let mut builder = RegexBuilder::new(&self.source);
        let built = builder.case_insensitive(true).backtrack_limit(backtracks).build();
        built.map_err(|it| invalid(&self.text, &it))
    }

    pub(super) fn is_in(&self, text: &str) -> Result<bool, String> {
        // Merely going on to the next character counts as backtracking.
        let found = match text.len() * BACKTRACKS_A_BYTE {
            needed if needed > BACKTRACKS => self.build(needed)?.is_match(text),
            _ => self.compile()?.is_match(text),
        };
        found.map_err(|_| {
            format!("`{}` backtracks too much on this text: simplify the pattern", self.text)
        })
    }
}

fn invalid(text: &str, error: &fancy_regex::Error) -> String {
    let cause = match error {
        // Its position counts in what we made of the pattern.
        fancy_regex::Error::ParseError(_, cause) => cause.to_string(),
        other => other.to_string(),
    };
    let cause = cause.lines().last().unwrap_or_default().to_lowercase();
    format!("`{text}` is not a valid regular expression ({cause})")
}

/// Respells what JavaScript, without its `u` flag, reads otherwise than Rust.
fn from_javascript(pattern: &str) -> String {
    let (mut source, mut rest, mut in_class) = (String::new(), pattern, false);
    while let Some(first) = rest.chars().next() {
        let (length, spelt) = match first {
            '\\' => escape(rest, in_class),
            '[' if !in_class && rest.starts_with("[^]") => (3, r"[\s\S]".into()),
            '[' if !in_class && rest.starts_with("[]") => (2, r"[^\s\S]".into()),
            '[' | '&' | '~' if in_class => (1, format!("\\{first}")),
            '-' if in_class && (source.ends_with(WORD) || rest[1..].starts_with(['-', ']'])) => {
                (1, r"\-".into())
            }
            '[' | ']' => {
                in_class = first == '[';
                (1, first.into())
            }
            '{' if !in_class && !is_repetition(rest) => (1, r"\{".into()),
            '.' if !in_class => (1, r"[^\r\n]".into()),
            other => (other.len_utf8(), other.into()),
        };
        source.push_str(&spelt);
        rest = &rest[length..];
    }
    source
}

/// How many bytes the escape at the start of `rest` has, and its spelling.
fn escape(rest: &str, in_class: bool) -> (usize, String) {
    let Some(letter) = rest[1..].chars().next() else { return (1, "\\".into()) };
    let after = &rest[1 + letter.len_utf8()..];
    let is_hex = |digits: usize| {
        after.get(..digits).is_some_and(|it| it.bytes().all(|it| it.is_ascii_hexdigit()))
    };
    let spelt = match letter {
        'w' if in_class => WORD.into(),
        'w' => format!("[{WORD}]"),
        'W' => format!("[^{WORD}]"),
        'd' => "[0-9]".into(),
        'D' => "[^0-9]".into(),
        'b' if in_class => r"\x08".into(),
        '0' => r"\x00".into(),
        'x' if is_hex(2) => r"\x".into(),
        'u' if is_hex(4) => r"\u".into(),
        'k' if after.starts_with('<') => r"\k".into(),
        's' | 'S' | 'b' | 'B' | 'f' | 'n' | 'r' | 't' | 'v' | '1'..='9' => format!("\\{letter}"),
        other => regex::escape(&other.to_string()),
    };
    (1 + letter.len_utf8(), spelt)
}

fn is_repetition(rest: &str) -> bool {
    let Some((counts, _)) = rest[1..].split_once('}') else { return false };
    let (least, most) = counts.split_once(',').unwrap_or((counts, ""));
    !least.is_empty() && least.bytes().chain(most.bytes()).all(|it| it.is_ascii_digit())
}
