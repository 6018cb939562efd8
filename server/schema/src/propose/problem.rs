//! Why a batch is rejected.

use serde::Serialize;

/// Scripts rely on these names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Code {
    InvalidJson,
    TooLarge,
    UnsupportedVersion,
    UnknownOperation,
    UnknownField,
    MissingField,
    WrongType,
    InvalidValue,
    ConflictingFields,
    InvalidName,
    InvalidType,
    InvalidExpression,
    UnknownSchema,
    UnknownTable,
    UnknownColumn,
    UnknownIndex,
    UnknownForeignKey,
    UnknownRule,
    DuplicateName,
    Unsupported,
    Finding,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Problem {
    pub code: Code,
    /// As in `$.operations[0].column.type`.
    pub path: String,
    pub message: String,
    pub help: Option<String>,
    /// The known name that is most like the one given.
    pub nearest: Option<String>,
    /// The rule of a finding.
    pub rule: Option<&'static str>,
}

impl Problem {
    pub fn new(code: Code, path: impl Into<String>, message: impl Into<String>) -> Self {
        let (path, message) = (path.into(), message.into());
        Self { code, path, message, help: None, nearest: None, rule: None }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Names the likeliest of `known`, or lists them if none is like `typed` and they are few.
    pub fn suggest<S: AsRef<str>>(self, typed: &str, known: impl IntoIterator<Item = S>) -> Self {
        const MOST_LISTED: usize = 16;
        let letters = |it: &str| excerpt(it).to_lowercase().replace(['_', '-', ' '], "");
        let known: Vec<String> = known.into_iter().map(|it| it.as_ref().to_owned()).collect();
        let typed = letters(typed);
        let scored = known.iter().map(|it| (strsim::jaro_winkler(&typed, &letters(it)), it));
        match scored.filter(|it| it.0 > 0.8).max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((_, name)) => {
                Self { nearest: Some(name.clone()), ..self }.help(format!("did you mean `{name}`?"))
            }
            None if (1..=MOST_LISTED).contains(&known.len()) => {
                self.help(format!("use one of `{}`", known.join("`, `")))
            }
            None => self,
        }
    }
}

/// The path of an object's field.
pub fn field_path(object: &str, key: &str) -> String {
    let is_plain = key.starts_with(|it: char| it.is_ascii_alphabetic() || it == '_')
        && key.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
    match is_plain {
        true => format!("{object}.{}", excerpt(key)),
        false => format!("{object}[{}]", serde_json::Value::from(excerpt(key))),
    }
}

/// Enough of the input to know it by in a message.
pub fn excerpt(text: &str) -> String {
    const MOST_BYTES: usize = 200;
    let kept = &text[..text.floor_char_boundary(MOST_BYTES)];
    format!("{kept}{}", if kept.len() < text.len() { "…" } else { "" })
}
