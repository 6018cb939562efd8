//! What is known of a text: its constant parts, and what else has gone into it.

use forewarn_base::TextRange;

/// Enough of a text to tell what kind it is, and where in it a value stands.
const KEPT: usize = 600;
const MOST_INPUTS: usize = 16;

/// The most dangerous comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Origin {
    Request,
    Parameter,
    /// A field, or what a call gave.
    Elsewhere,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Holds {
    Text,
    /// A field whose type is not known here.
    Unknown,
    /// No text that anyone chose, though its fields may.
    Other,
}

#[derive(Clone, Debug)]
pub(super) struct Input {
    pub(super) origin: Origin,
    pub(super) holds: Holds,
    /// Where it enters the function.
    pub(super) source: TextRange,
    /// The expression that is spliced in.
    pub(super) range: TextRange,
    /// The constant text before it, once it is part of a longer one.
    pub(super) after: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Value {
    pub(super) text: String,
    pub(super) inputs: Vec<Input>,
}

impl Value {
    pub(super) fn constant(text: &str) -> Self {
        Self { text: text.to_owned(), inputs: Vec::new() }
    }

    pub(super) fn input(origin: Origin, holds: Holds, range: TextRange) -> Self {
        let input = Input { origin, holds, source: range, range, after: None };
        Self { text: String::new(), inputs: vec![input] }
    }

    pub(super) fn is_safe(&self) -> bool {
        self.inputs.iter().all(|it| it.holds == Holds::Other)
    }

    /// The inputs that are not yet part of a longer text.
    pub(super) fn whole(&mut self) -> impl Iterator<Item = &mut Input> {
        self.inputs.iter_mut().filter(|it| it.after.is_none())
    }

    pub(super) fn seen_at(mut self, range: TextRange) -> Self {
        self.whole().for_each(|it| it.range = range);
        self
    }

    /// This text, followed by the other.
    pub(super) fn then(mut self, mut other: Self) -> Self {
        if !other.text.is_empty() {
            self.whole().for_each(|it| it.after = Some(String::new()));
        }
        if !self.text.is_empty() {
            for input in &mut other.inputs {
                let own = input.after.take().unwrap_or_default();
                input.after = Some(shortened(self.text.clone() + &own));
            }
        }
        other.text = shortened(std::mem::take(&mut self.text) + &other.text);
        self.or(other)
    }

    pub(super) fn or(mut self, other: Self) -> Self {
        if other.text.len() > self.text.len() {
            self.text = other.text;
        }
        self.inputs.extend(other.inputs);
        self.inputs.retain(|it| it.holds != Holds::Other || it.after.is_none());
        self.inputs.sort_by_key(|it| (it.origin, it.range));
        self.inputs.dedup_by(|a, b| a.range == b.range && a.after.is_some() == b.after.is_some());
        self.inputs.truncate(MOST_INPUTS);
        self
    }
}

/// Without its middle.
fn shortened(mut text: String) -> String {
    if text.len() > KEPT {
        let from = text.floor_char_boundary(KEPT / 2);
        text.replace_range(from..text.ceil_char_boundary(text.len() - KEPT / 2), " ");
    }
    text
}
