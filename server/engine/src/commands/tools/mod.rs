//! The command table, as tools for an agent. Their schemas come from clap, and what they may do
//! from `Command::effect_as_tool`, so a new command appears by itself.

mod access;
mod call;
mod schema;
#[cfg(test)]
mod tests;

pub use access::Effect;
pub use call::{ToolCall, ToolResult};
use clap::Subcommand;
use schema::{ACTION, Input, sample};
use serde_json::{Map, Value};

use super::{ID_PREFIX, camel_case};
use crate::{Command, Error};

pub struct Tool {
    /// As on the command line.
    pub name: String,
    pub description: String,
    /// A JSON Schema.
    pub input: Map<String, Value>,
    /// The most that any call does.
    pub effect: Effect,
    pub runs_project_code: bool,
}

/// One for each command that an agent may run in some way.
pub fn tools() -> Vec<Tool> {
    table().get_subcommands().filter_map(Tool::of).collect()
}

fn table() -> clap::Command {
    Command::augment_subcommands(clap::Command::default())
}

fn parse(name: &str, arguments: Map<String, Value>) -> Result<Command, Error> {
    Command::from_json(&format!("{ID_PREFIX}{}", camel_case(name)), arguments.into())
}

impl Tool {
    /// Leaves out the actions and properties with which every call would be refused.
    fn of(command: &clap::Command) -> Option<Self> {
        let (name, mut input) = (command.get_name(), Input::of(command));
        let is_refused = |call: &Map<String, Value>| {
            parse(name, call.clone()).is_ok_and(|it| it.effect_as_tool().is_err())
        };
        let mut calls = smallest_calls(&input);
        let action_count = calls.len();
        calls.retain(|it| !is_refused(it));
        input.properties.retain(|key, property| {
            let mut with_it = calls.iter().map(|call| with(call, key, sample(property)));
            key == ACTION || with_it.any(|it| !is_refused(&it))
        });
        let commands: Vec<Command> =
            calls.iter().filter_map(|it| parse(name, it.clone()).ok()).collect();
        let effect = commands.iter().filter_map(|it| it.effect_as_tool().ok()).max()?;
        let runs_project_code = commands.iter().any(Command::runs_project_code);

        let mut description = format!("{}.", command.get_about().unwrap_or_default());
        if calls.len() < action_count {
            let left: Vec<&str> = calls.iter().filter_map(|it| it[ACTION].as_str()).collect();
            description += &format!(" Over MCP it can only do `{}`.", left.join("`, `"));
            input.keep_actions(&left);
        }
        if runs_project_code {
            description +=
                " It runs the project's code, so the person must have trusted the project.";
        }
        let input = input.into_schema();
        Some(Self { name: name.into(), description, input, effect, runs_project_code })
    }
}

/// For each action, a call with only what is required.
fn smallest_calls(input: &Input) -> Vec<Map<String, Value>> {
    let required = input.required.iter().map(|key| (key.clone(), sample(&input.properties[key])));
    let call: Map<String, Value> = required.collect();
    match input.properties.get(ACTION).and_then(|it| it["enum"].as_array()) {
        Some(actions) => actions.iter().map(|it| with(&call, ACTION, it.clone())).collect(),
        None => vec![call],
    }
}

fn with(call: &Map<String, Value>, key: &str, value: Value) -> Map<String, Value> {
    call.clone().into_iter().chain([(key.to_owned(), value)]).collect()
}
