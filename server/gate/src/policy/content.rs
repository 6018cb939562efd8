//! What an edit's new text is like. Written without regexes, which a hook has no time to compile.

use super::pattern::Pattern;

#[derive(Debug)]
pub enum Content {
    /// Words for people: a comment, a message or a sentence.
    Prose,
    /// CSS, or a component's styling.
    Style,
    /// Work left undone.
    Placeholder,
    Pattern(Box<Pattern>),
}

impl Content {
    pub fn own(text: &str) -> Result<Self, String> {
        match text {
            "prose" => Ok(Self::Prose),
            "style" => Ok(Self::Style),
            "placeholder" => Ok(Self::Placeholder),
            _ => Pattern::own(text).map(|it| Self::Pattern(it.into())),
        }
    }

    pub(super) fn of_catalog(text: &str) -> Result<Self, String> {
        match text {
            "prose" | "style" => Self::own(text),
            _ => Pattern::of_javascript(text).map(|it| Self::Pattern(it.into())),
        }
    }

    /// Finds what reading a pattern alone does not, at a cost that a hook cannot bear.
    pub fn check(&self) -> Result<(), String> {
        match self {
            Self::Pattern(pattern) => pattern.compile().map(drop),
            _ => Ok(()),
        }
    }

    pub(super) fn text(&self) -> &str {
        match self {
            Self::Prose => "prose",
            Self::Style => "style",
            Self::Placeholder => "placeholder",
            Self::Pattern(pattern) => &pattern.text,
        }
    }

    pub(super) fn is_in(&self, text: &str) -> Result<bool, String> {
        match self {
            Self::Prose => Ok(has_prose(text)),
            Self::Style => Ok(has_style(text)),
            Self::Placeholder => Ok(has_placeholder(text)),
            Self::Pattern(pattern) => pattern.is_in(text),
        }
    }
}

/// Its length in characters, with each run of white space as one.
pub(super) fn size(text: &str) -> usize {
    text.split_whitespace().map(|it| it.chars().count() + 1).sum::<usize>().saturating_sub(1)
}

fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.split(['\n', '\r']).map(str::trim)
}

fn has_prose(text: &str) -> bool {
    let mut block_comments = text.split("/*").skip(1).filter_map(|it| it.split_once("*/"));
    lines(text).any(|it| is_comment_in_words(it) || has_message(it) || is_sentence(it))
        || block_comments.any(|(comment, _)| lines(comment).any(starts_with_words))
}

fn is_comment_in_words(line: &str) -> bool {
    let comment = line.trim_start_matches(['/', '#', '*', '-', '!']);
    let marker = &line[..line.len() - comment.len()];
    let is_marker = ["//", "#", "*", "--", "/*"].iter().any(|it| marker.starts_with(it));
    is_marker && comment.starts_with(char::is_whitespace) && starts_with_words(comment)
}

/// Thirteen characters of words, which `eslint-disable-next-line` and `noqa: E501` are not.
fn starts_with_words(text: &str) -> bool {
    let text = text.trim_start_matches([' ', '\t', '*']);
    let is_wordy = |it: char| it.is_alphabetic() || " ,.'’()-".contains(it);
    let words = text.split(|it| !is_wordy(it)).next().unwrap_or_default().trim_end();
    let is_directive = ["eslint-", "prettier-", "biome-", "stylelint-", "goose ", "istanbul "]
        .iter()
        .any(|it| words.starts_with(it));
    let is_long = words.chars().count() >= 13 && (words.contains(' ') || !words.is_ascii());
    is_long && words.starts_with(char::is_alphabetic) && !is_directive
}

/// A long string with several words.
fn has_message(line: &str) -> bool {
    let mut rest = line;
    while let Some(start) = rest.find(['"', '\'', '`']) {
        let (quote, after) = rest[start..].split_at(1);
        let Some((string, later)) = after.split_once(quote) else { return false };
        if string.chars().count() >= 26 && word_count(string) >= 3 {
            return true;
        }
        rest = later;
    }
    false
}

fn is_sentence(line: &str) -> bool {
    let ends = |it: &str| it.strip_suffix(['.', '!', '?']).is_some_and(is_word);
    let words: Vec<&str> = line.split_whitespace().collect();
    // Code has words too, but seldom mostly words.
    words.iter().skip(2).any(|it| ends(it)) && word_count(line) * 3 >= words.len() * 2
        || line.ends_with(['。', '！', '？'])
}

fn word_count(text: &str) -> usize {
    text.split_whitespace().filter(|it| is_word(it)).count()
}

fn is_word(token: &str) -> bool {
    let word = token.trim_matches(['(', ')', '"', '`', '*', ',', '.', ':', ';', '!', '?']);
    !word.is_empty() && word.chars().all(|it| it.is_alphabetic() || "'’".contains(it))
}

fn has_style(text: &str) -> bool {
    lines(text).any(is_selector)
        || following(text, "className").any(|it| it.trim_start().starts_with('='))
        || following(text, "style").any(|after| {
            let value = after.trim_start().strip_prefix(['=', ':']);
            value.is_some_and(|it| it.trim_start().starts_with(['{', '"', '\'']))
        })
        || following(text, "styled").any(|after| {
            after.strip_prefix(['.', '(']).is_some_and(|it| it.starts_with(char::is_alphabetic))
        })
        || following(text, "css").any(|it| it.starts_with('`'))
        || text.split(|it: char| !it.is_ascii_alphanumeric() && it != '-').any(is_utility_class)
}

/// What comes after each place where `word` starts a word.
fn following<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = &'a str> {
    let starts_word =
        |at: usize| !text[..at].ends_with(|it: char| it.is_alphanumeric() || it == '_');
    let places = text.match_indices(word).filter(move |it| starts_word(it.0));
    places.map(move |(at, _)| &text[at + word.len()..])
}

/// `.card > a {`, but not a chained call such as `.then(() => {`.
fn is_selector(line: &str) -> bool {
    let Some((selector, _)) = line.split_once(['{', ',']) else { return false };
    let Some(named) = selector.strip_prefix(['.', '#']) else { return false };
    let is_directive = ["define ", "if ", "pragma "].iter().any(|it| named.starts_with(it));
    let is_plain = named.chars().all(|it| it.is_alphanumeric() || " -_.#:>+~*".contains(it));
    is_plain && !is_directive && named.starts_with(|it: char| it.is_alphabetic() || it == '_')
}

/// `px-4`, `gap-2` or `bg-slate-100`.
fn is_utility_class(token: &str) -> bool {
    const SPACING: &str = "gap gap-x gap-y m mb ml mr mt mx my p pb pl pr pt px py";
    let Some((name, amount)) = token.rsplit_once('-') else { return false };
    let is_colour = ["bg-", "border-", "text-"].iter().any(|it| name.starts_with(it));
    let is_named = match is_colour {
        true => name.matches('-').count() == 1 && amount.ends_with('0'),
        false => SPACING.split(' ').any(|it| it == name),
    };
    is_named && (1..=3).contains(&amount.len()) && amount.bytes().all(|it| it.is_ascii_digit())
}

pub(super) fn has_placeholder(text: &str) -> bool {
    let mut words = text.split(|it: char| !it.is_alphanumeric() && it != '_');
    let lower = text.to_lowercase();
    words.any(|it| ["TODO", "FIXME", "XXX", "HACK"].contains(&it))
        || ["not implemented", "lorem ipsum"].iter().any(|it| lower.contains(it))
}
