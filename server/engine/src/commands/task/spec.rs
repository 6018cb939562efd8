//! Steps and their ids, as they are typed or sent in JSON.

use std::convert::Infallible;
use std::str::FromStr;

use forewarn_gate::ledger::{Kind, Plan, Step, Task};
use forewarn_gate::shell::{self, Surroundings};
use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::Error;

/// An id or a title. JSON may give an id as a number.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Value")]
pub(super) struct Name(pub(super) String);

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Value")]
pub(super) struct StepSpec(pub(super) Fields);

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Fields {
    #[serde(alias = "label")]
    pub(super) title: String,
    pub(super) kind: Option<String>,
    #[serde(alias = "needs", deserialize_with = "one_or_many")]
    pub(super) depends_on: Vec<Name>,
    #[serde(alias = "accept", alias = "criteria", deserialize_with = "one_or_many")]
    pub(super) acceptance: Vec<String>,
    pub(super) command: Option<String>,
}

impl Name {
    pub(super) fn number(&self) -> Option<u32> {
        self.0.trim().trim_start_matches('#').parse().ok()
    }

    pub(super) fn step_in<'a>(&self, task: &'a Task) -> Result<&'a Step, Error> {
        let titled: Vec<&Step> = task.steps.iter().filter(|it| it.plan.title == self.0).collect();
        match (self.number().and_then(|id| task.step(id)), &titled[..]) {
            (Some(step), _) | (None, &[step]) => Ok(step),
            _ => Err(Error(format!(
                "task {} has no {}: `forewarn task status` shows the ids",
                task.id,
                self.number().map_or("one step of that title".into(), |id| format!("step {id}"))
            ))),
        }
    }
}

impl FromStr for Name {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        Ok(Self(text.into()))
    }
}

impl TryFrom<Value> for Name {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, &'static str> {
        match value {
            Value::String(text) => Ok(Self(text)),
            Value::Number(number) => Ok(Self(number.to_string())),
            _ => Err("expected an id or a title"),
        }
    }
}

impl FromStr for StepSpec {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.trim_start().starts_with('{') {
            return serde_json::from_str(text).map(Self).map_err(|it| it.to_string());
        }
        Ok(Self(Fields { title: text.into(), ..Fields::default() }))
    }
}

impl TryFrom<Value> for StepSpec {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        match value {
            Value::String(text) => text.parse(),
            _ => serde_json::from_value(value).map(Self).map_err(|it| it.to_string()),
        }
    }
}

impl Fields {
    /// `id_of` finds a step that it depends on.
    pub(super) fn plan(
        &self,
        surroundings: &Surroundings<'_>,
        id_of: impl Fn(&Name) -> Result<u32, Error>,
    ) -> Result<Plan, Error> {
        let (kind, title) = self.kind_and_title()?;
        Ok(Plan {
            title: title.into(),
            kind,
            depends_on: self.depends_on.iter().map(id_of).collect::<Result<_, _>>()?,
            acceptance: self.acceptance.clone(),
            command: self.command.as_deref().map(|it| spelled(it, surroundings)).transpose()?,
            is_remainder: false,
        })
    }

    /// The title may start with the kind, as in "verify: the tests pass".
    pub(super) fn kind_and_title(&self) -> Result<(Kind, &str), Error> {
        if let Some(kind) = &self.kind {
            let unknown = format!("there is no kind `{kind}`: use read, edit, verify or delegate");
            return Ok((Kind::named(kind).ok_or(Error(unknown))?, &self.title));
        }
        let stated = self.title.split_once(':');
        let stated =
            stated.and_then(|(kind, title)| Some((Kind::named(kind.trim())?, title.trim())));
        let usual = if self.command.is_some() { Kind::Verify } else { Kind::Edit };
        Ok(stated.unwrap_or((usual, &self.title)))
    }
}

/// As the hook will record it.
fn spelled(command: &str, surroundings: &Surroundings<'_>) -> Result<String, Error> {
    let is_inline = |it: &str| [" -c …", " -e …", " --eval …"].iter().any(|end| it.ends_with(end));
    match &shell::read(command, surroundings).invocations[..] {
        [one] if is_inline(&one.command) => Err(Error(format!(
            "that command is recorded as `{}`, which others would match: put it in a script",
            one.command
        ))),
        [one] => Ok(one.command.clone()),
        [] => Err(Error("a command that only looks around can prove nothing: name another".into())),
        _ => Err(Error("a step names one command: give each a verify step of its own".into())),
    }
}

pub(super) fn one_or_many<'de, D: Deserializer<'de>, T: DeserializeOwned>(
    deserializer: D,
) -> Result<Vec<T>, D::Error> {
    let list = match Value::deserialize(deserializer)? {
        Value::Array(list) => list,
        Value::Null => Vec::new(),
        one => vec![one],
    };
    serde_json::from_value(list.into()).map_err(D::Error::custom)
}
