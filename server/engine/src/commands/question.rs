//! A choice that only the user can make.

use std::path::Path;

use forewarn_host::relative;
use forewarn_migrations::Tool;
use serde::Serialize;
use serde_json::Value;

use crate::track::Track;

#[derive(Clone, Debug, Serialize)]
pub struct Question {
    /// Plain text.
    pub prompt: String,
    /// The argument that answers it: `dir`, `tool`, `path`, `package` or `confirm`.
    pub argument: &'static str,
    pub choices: Vec<Choice>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Choice {
    /// What the argument would be.
    pub value: String,
    pub label: String,
}

/// A plan that is carried out only once the user has seen it and agreed.
#[derive(Clone, Debug)]
pub struct Consent {
    /// Its prompt sums the plan up. Its argument is `confirm`, and its one choice is the token,
    /// labelled with a verb for a button.
    pub question: Question,
    /// The whole plan as plain text.
    pub text: String,
    pub markdown: String,
    /// The command's JSON, which has the plan and the token.
    pub data: Value,
    /// Valid for this plan alone.
    pub token: String,
    /// A token was given, but for another plan.
    pub mismatched: bool,
}

impl Question {
    /// The question of a [`Consent`].
    pub fn confirm(prompt: String, verb: &str, token: &str) -> Self {
        let choices = vec![Choice { value: token.into(), label: verb.into() }];
        Self { prompt, argument: "confirm", choices }
    }

    pub(super) fn which_history<'a>(
        prompt: &str,
        argument: &'static str,
        tracks: impl IntoIterator<Item = &'a Track>,
        cwd: &Path,
    ) -> Self {
        let choice = |it: &Track| Choice::folder(cwd, &it.history.dir, &it.label());
        let prompt = format!("There are several histories. {prompt}");
        Self { prompt, argument, choices: tracks.into_iter().map(choice).collect() }
    }
}

impl Choice {
    pub(super) fn folder(cwd: &Path, dir: &Path, detail: &str) -> Self {
        let value = relative(cwd, dir);
        Self { label: format!("{value} ({detail})"), value }
    }

    pub(super) fn tool(cwd: &Path, dir: &Path, tool: Tool, detail: &str) -> Self {
        let label = format!("{tool} in {}: {detail}", relative(cwd, dir));
        Self { value: tool.id().into(), label }
    }
}
