//! Guesses a prompt's categories from its keywords.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::{Category, Keyword};

/// A request comes before or after what is pasted with it, so a long prompt's middle is not read.
const BYTES_AT_EACH_END: usize = 4000;
/// What a prompt starts with is most often what it asks for.
const OPENING_WORDS: usize = 2;
const COURTESIES: [&str; 12] =
    ["please", "can", "could", "would", "you", "we", "i", "let's", "lets", "now", "ok", "hey"];

#[derive(Clone, Copy, Debug)]
pub(super) struct Scoring {
    pub(super) min_score: f64,
    pub(super) max_categories: usize,
}

impl Default for Scoring {
    fn default() -> Self {
        Self { min_score: 1.0, max_categories: 3 }
    }
}

impl Scoring {
    pub(super) fn classify(self, categories: &[Category], prompt: &str) -> Vec<String> {
        let prompt = Prompt::new(prompt);
        let scored = categories.iter().map(|it| (prompt.score(it), it));
        let mut scored: Vec<(f64, &Category)> =
            scored.filter(|it| it.0 >= self.min_score).collect();
        scored.sort_by(|(a_score, a), (b_score, b)| {
            b_score.total_cmp(a_score).then(b.priority.total_cmp(&a.priority)).then(a.id.cmp(&b.id))
        });
        scored.iter().take(self.max_categories).map(|it| it.1.id.clone()).collect()
    }
}

struct Prompt {
    text: String,
    /// Where its opening words end.
    opening: usize,
}

impl Prompt {
    fn new(prompt: &str) -> Self {
        let (head, rest) = prompt.split_at(prompt.floor_char_boundary(BYTES_AT_EACH_END));
        let skipped = rest.floor_char_boundary(rest.len().saturating_sub(BYTES_AT_EACH_END));
        let text = plain(&[head, if skipped > 0 { " " } else { "" }, &rest[skipped..]].concat());
        let is_courtesy = |it: &&str| COURTESIES.contains(&it.trim_end_matches(','));
        let courtesies = text.split(' ').take_while(is_courtesy).count();
        let opening = text.split(' ').take(courtesies + OPENING_WORDS).map(|it| it.len() + 1).sum();
        Self { text, opening }
    }

    fn score(&self, category: &Category) -> f64 {
        let sum = |all: &[Keyword]| -> f64 {
            all.iter().filter_map(|it| self.points(it, category.is_literal)).sum()
        };
        sum(&category.keywords) - sum(&category.negative_keywords)
    }

    /// A keyword counts once, and a phrase half a point more than a word.
    fn points(&self, keyword: &Keyword, is_literal: bool) -> Option<f64> {
        let term = plain(&keyword.term);
        let points = |form: &str| {
            let at = self.find(form, is_literal)?;
            let is_phrase = form.contains(' ');
            let opens = !is_literal && at < self.opening;
            Some(keyword.weight * if opens { 1.5 } else { 1.0 } + if is_phrase { 0.5 } else { 0.0 })
        };
        let forms = term.split('|').map(str::trim).filter(|it| !it.is_empty());
        forms.filter_map(points).max_by(f64::total_cmp)
    }

    /// Where it first stands as a whole word.
    fn find(&self, form: &str, is_literal: bool) -> Option<usize> {
        let text = &self.text;
        let stem =
            if is_literal || form.len() < 4 { form } else { form.trim_end_matches(['e', 'y']) };
        text.match_indices(stem).map(|it| it.0).find(|at| {
            let after = &text[at + stem.len()..];
            let ending = after.split(|it| !is_in_word(it)).next().unwrap_or_default();
            let is_whole = ending == &form[stem.len()..] || !is_literal && inflects(form, ending);
            is_whole && !text[..*at].ends_with(is_in_word)
        })
    }
}

/// Whether `ending` makes a plural or a tense of an English word, less its last `e` or `y`.
fn inflects(word: &str, ending: &str) -> bool {
    let last = word.chars().next_back().unwrap_or_default();
    match last {
        _ if word.len() < 3 => false,
        'e' if word.len() > 3 => ["es", "ed", "ing"].contains(&ending),
        'y' if word.len() > 3 => ["ys", "yed", "ying", "ies", "ied"].contains(&ending),
        's' | 'x' | 'h' => ["es", "ed", "ing"].contains(&ending),
        _ => ending == "s" || ["ed", "ing"].contains(&ending.strip_prefix(last).unwrap_or(ending)),
    }
}

/// Scripts that are written without spaces have no edges of words to look for.
fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() && letter < '\u{2E80}'
}

/// In lower case, without accents, and with one space between words.
fn plain(text: &str) -> String {
    let lower = match text.is_ascii() {
        true => text.to_ascii_lowercase(),
        false => text
            .to_lowercase()
            .replace('’', "'")
            .nfkd()
            .filter(|it| !is_combining_mark(*it))
            .collect(),
    };
    lower.split_whitespace().collect::<Vec<&str>>().join(" ")
}
