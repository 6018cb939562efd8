//! Reads a catalog's JSON key by key, so that one wrong value costs only its entry.

use std::path::Path;

use forewarn_base::{ReadError, Snapshot};
use serde_json::Value;

use crate::policy::Glob;

/// None if there is no such file.
pub(super) fn read(files: &dyn Snapshot, path: &Path) -> Result<Option<Value>, String> {
    let name = path.display();
    let text = match files.text(path) {
        Ok(text) => text,
        Err(ReadError::Missing) => return Ok(None),
        Err(cause) => return Err(format!("{name}: cannot be read: {cause}")),
    };
    let parsed = jsonc_parser::parse_to_serde_value(&text, &Default::default());
    parsed.map(Some).map_err(|it| {
        format!("{name}:{}: this is not valid JSON: {}", it.line_display(), it.kind())
    })
}

/// The entries of a file that holds a list.
pub(super) fn entries(files: &dyn Snapshot, path: &Path, mistakes: &mut Vec<String>) -> Vec<Value> {
    match read(files, path) {
        Ok(Some(Value::Array(entries))) => return entries,
        Ok(None) => {}
        Ok(_) => mistakes.push(format!("{}: this must be a list, in `[` and `]`", path.display())),
        Err(mistake) => mistakes.push(mistake),
    }
    Vec::new()
}

/// An object. Each reader adds to `faults` if the key's value is of the wrong kind.
#[derive(Clone, Copy)]
pub(super) struct Fields<'a>(&'a Value);

type Faults = Vec<String>;

impl<'a> Fields<'a> {
    pub(super) fn of(value: &'a Value, what: &str, faults: &mut Faults) -> Self {
        if !value.is_object() {
            faults.push(format!("{what} must be an object, in `{{` and `}}`"));
        }
        Self(value)
    }

    pub(super) fn keys(self) -> impl Iterator<Item = &'a str> {
        self.0.as_object().into_iter().flat_map(|it| it.keys()).map(String::as_str)
    }

    pub(super) fn get(self, key: &str) -> Option<&'a Value> {
        self.0.get(key).filter(|it| !it.is_null())
    }

    pub(super) fn part(self, key: &str, faults: &mut Faults) -> Self {
        self.get(key).map_or(Self(&Value::Null), |it| Self::of(it, &format!("`{key}`"), faults))
    }

    fn typed<T>(
        self,
        key: &str,
        kind: &str,
        faults: &mut Faults,
        read: impl Fn(&'a Value) -> Option<T>,
    ) -> Option<T> {
        let found = read(self.get(key)?);
        if found.is_none() {
            faults.push(format!("`{key}` must be {kind}"));
        }
        found
    }

    pub(super) fn text(self, key: &str, faults: &mut Faults) -> Option<String> {
        self.typed(key, "a string", faults, Value::as_str).map(Into::into)
    }

    pub(super) fn flag(self, key: &str, faults: &mut Faults) -> Option<bool> {
        self.typed(key, "true or false", faults, Value::as_bool)
    }

    pub(super) fn number(self, key: &str, faults: &mut Faults) -> Option<f64> {
        let read = |it: &Value| it.as_f64().or_else(|| it.as_str()?.trim().parse().ok());
        self.typed(key, "a number", faults, |it| read(it).filter(|it| it.is_finite()))
    }

    pub(super) fn count(self, key: &str, faults: &mut Faults) -> Option<usize> {
        self.number(key, faults).map(|it| it.ceil() as usize)
    }

    pub(super) fn list(self, key: &str, faults: &mut Faults) -> &'a [Value] {
        self.typed(key, "a list", faults, Value::as_array).map_or(&[], Vec::as_slice)
    }

    pub(super) fn texts(self, key: &str, faults: &mut Faults) -> Vec<String> {
        let read = |value: &Value| match value {
            Value::Array(all) => all.iter().map(|it| it.as_str().map(Into::into)).collect(),
            one => one.as_str().map(|it| vec![it.into()]),
        };
        self.typed(key, "a list of strings", faults, read).unwrap_or_default()
    }

    pub(super) fn globs(self, key: &str, faults: &mut Faults) -> Vec<Glob> {
        self.texts(key, faults).iter().map(|it| Glob::of_catalog(it)).collect()
    }

    pub(super) fn choice<T: Copy>(
        self,
        key: &str,
        choices: &[(&str, T)],
        faults: &mut Faults,
    ) -> Option<T> {
        let text = self.text(key, faults)?;
        let chosen = choices.iter().find(|it| it.0.eq_ignore_ascii_case(text.trim()));
        if chosen.is_none() {
            let names: Vec<&str> = choices.iter().map(|it| it.0).collect();
            faults.push(format!("`{key}` is `{text}`, but must be {}", names.join(" or ")));
        }
        chosen.map(|it| it.1)
    }
}
