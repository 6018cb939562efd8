//! What an ignore comment says.

use forewarn_base::TextRange;

pub(crate) const KEYWORD: &str = "forewarn-ignore";
pub(crate) const FILE_KEYWORD: &str = "forewarn-ignore-file";

pub(super) struct Directive<'a> {
    /// The whole comment.
    pub range: TextRange,
    pub owner: Owner,
    pub form: Form,
    pub names: Vec<Word<'a>>,
    pub reason: Option<&'a str>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Owner {
    Forewarn,
    Squawk,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    Statement,
    File,
    /// It was evidently meant as one of ours, and accepts nothing.
    Misspelt,
}

pub(super) struct Word<'a> {
    pub text: &'a str,
    pub range: TextRange,
}

impl<'a> Directive<'a> {
    /// Only a comment's first word counts, so that prose and commented-out SQL accept nothing.
    pub(super) fn read(text: &'a str, range: TextRange) -> Option<Self> {
        let (start, body) = body(text, range);
        let ends_keyword = |it: char| it.is_whitespace() || it == ':';
        let keyword = body.split(ends_keyword).next()?;
        let (owner, form) = match keyword {
            KEYWORD => (Owner::Forewarn, Form::Statement),
            FILE_KEYWORD => (Owner::Forewarn, Form::File),
            "squawk-ignore" => (Owner::Squawk, Form::Statement),
            "squawk-ignore-file" => (Owner::Squawk, Form::File),
            _ if is_near_miss(keyword, body) => (Owner::Forewarn, Form::Misspelt),
            _ => return None,
        };
        let rest = &body[keyword.len()..];
        let separators: &[&str] = if owner == Owner::Forewarn { &[":", "--"] } else { &["--"] };
        let splits = separators.iter().filter_map(|it| rest.split_once(it));
        let (list, reason) = splits.min_by_key(|it| it.0.len()).unwrap_or((rest, ""));
        let reason = Some(reason.trim()).filter(|it| it.contains(char::is_alphanumeric));
        let names = words(list, start + keyword.len());
        // squawk takes a list of no names, such as a lone comma, for a list all the same.
        let is_void = owner == Owner::Squawk && names.is_empty() && !list.trim().is_empty();
        (!is_void).then_some(Self { range, owner, form, names, reason })
    }
}

/// A comment's text without its marks, and where that starts.
fn body(text: &str, range: TextRange) -> (usize, &str) {
    let comment = &text[range];
    let (inner, end) = match comment.strip_prefix("/*") {
        Some(block) => {
            let inner = block.strip_suffix("*/").unwrap_or(block);
            let end = range.end - (block.len() - inner.len());
            (inner.trim_start_matches(|it: char| it == '*' || it.is_whitespace()), end)
        }
        None => (comment.trim_start_matches(['-', '#', '/']).trim_start(), range.end),
    };
    (end - inner.len(), inner.trim_end())
}

fn is_near_miss(keyword: &str, body: &str) -> bool {
    let mut words = body.split(|it: char| it.is_whitespace() || "-_:".contains(it));
    let is_respelt = words.next().is_some_and(|it| it.eq_ignore_ascii_case("forewarn"))
        && words.find(|it| !it.is_empty()).is_some_and(|it| {
            it.eq_ignore_ascii_case("ignore") || it.eq_ignore_ascii_case("disable")
        });
    let is_near = |known: &str| {
        keyword.len().abs_diff(known.len()) <= 2 && strsim::osa_distance(keyword, known) <= 2
    };
    is_respelt || is_near(KEYWORD) || is_near(FILE_KEYWORD)
}

/// The items between the commas of a list that starts at `start`.
fn words(list: &str, mut start: usize) -> Vec<Word<'_>> {
    let mut words = Vec::new();
    for item in list.split(',') {
        let (text, at) = (item.trim(), start + item.len() - item.trim_start().len());
        words.extend(
            (!text.is_empty()).then(|| Word { text, range: TextRange::new(at, at + text.len()) }),
        );
        start += item.len() + 1;
    }
    words
}
