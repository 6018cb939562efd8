//! One call of a tool: from its arguments, past what an agent may not do, to its result.

use std::path::Path;

use serde_json::{Map, Value, json};

use super::{parse, table, tools};
use crate::{Command, Consent, Engine, Error, Monitor, Question, Reply, markdown};

/// A command that an agent may run.
pub struct ToolCall(Command);

pub struct ToolResult {
    pub markdown: String,
    /// The command line's JSON, or the question.
    pub data: Option<Value>,
    /// As on the command line.
    pub exit_status: u8,
}

impl ToolCall {
    /// Nothing if there is no such command.
    pub fn new(name: &str, arguments: Map<String, Value>) -> Option<Result<Self, Error>> {
        table().get_subcommands().find(|it| it.get_name() == name)?;
        Some(match parse(name, arguments.clone()) {
            Ok(command) => {
                command.effect_as_tool().map(|_| Self(command)).map_err(|why| Error(why.into()))
            }
            Err(error) => Err(bad_arguments(name, &arguments, &error)),
        })
    }

    pub fn takes_long(&self) -> bool {
        self.0.takes_long()
    }

    pub fn run(mut self, engine: &Engine, cwd: &Path, monitor: &dyn Monitor) -> ToolResult {
        self.reply(engine, cwd, monitor).unwrap_or_else(ToolResult::from)
    }

    fn reply(
        &mut self,
        engine: &Engine,
        cwd: &Path,
        monitor: &dyn Monitor,
    ) -> Result<ToolResult, Error> {
        if self.0.runs_project_code() {
            self.require_trust(engine, cwd)?;
        }
        if self.0.does_more_if_trusted() {
            self.0.set_trust(self.require_trust(engine, cwd).is_ok());
        }
        Ok(match engine.run_monitored(cwd, &self.0, monitor)? {
            Reply::Done(report) => ToolResult {
                markdown: report.markdown(),
                data: Some(report.data()),
                exit_status: report.exit_status(),
            },
            Reply::NeedsAnswer(question) => asking(&question),
            Reply::NeedsConsent(consent) if self.0.plan_is_answer() => planning(consent),
            // Its plan holds a token that is for the person alone.
            Reply::NeedsConsent(Consent { question, .. }) => {
                let asked = question.prompt;
                return Err(Error(format!(
                    "this needs the person's consent, in a terminal: {asked}"
                )));
            }
        })
    }

    /// Only the trust list counts, as there is nobody here to ask.
    fn require_trust(&self, engine: &Engine, cwd: &Path) -> Result<(), Error> {
        for place in [cwd.to_owned()].into_iter().chain(engine.code_folders(cwd, &self.0)) {
            let trust = engine.trust(&place)?;
            if trust.decision != Some(true) {
                return Err(Error(format!(
                    "this would run the project's code, and `{}` is not trusted: the person can \
                     run `forewarn trust` there",
                    trust.folder.display()
                )));
            }
        }
        Ok(())
    }
}

/// serde says what is wrong but not where: that is the argument without which it says otherwise.
fn bad_arguments(name: &str, arguments: &Map<String, Value>, error: &Error) -> Error {
    let Some(tool) = tools().into_iter().find(|it| it.name == name) else {
        return Error(format!("`{name}` is for the person to run, and is no tool"));
    };
    let cause = error.0.split_once("`: ").map_or(&*error.0, |it| it.1);
    let cause = cause
        .split(", expected one of")
        .next()
        .filter(|it| it.starts_with("unknown field"))
        .unwrap_or(cause);
    let is_at_fault = |key: &&String| {
        let rest = arguments.clone().into_iter().filter(|it| it.0 != **key).collect();
        !cause.starts_with("missing field")
            && parse(name, rest).err().is_none_or(|it| it.0 != error.0)
    };
    let which = arguments.keys().rfind(is_at_fault).map(|key| format!("argument `{key}`"));
    let known = tool.input["properties"].as_object().into_iter().flat_map(Map::keys);
    Error(format!(
        "bad {} for `{name}`: {cause}. It takes `{}`",
        which.as_deref().unwrap_or("arguments"),
        known.map(String::as_str).collect::<Vec<&str>>().join("`, `")
    ))
}

fn asking(question: &Question) -> ToolResult {
    let choices = question.choices.iter().map(|it| {
        format!("\n- {}: {}", Value::from(it.value.as_str()), markdown::prose(&it.label))
    });
    let markdown = format!(
        "{} Nothing was done. Call again with `{}` set to one of:\n{}",
        markdown::prose(&question.prompt),
        question.argument,
        choices.collect::<String>()
    );
    ToolResult { markdown, data: Some(json!({"question": question})), exit_status: 2 }
}

fn planning(Consent { markdown, data, token, mismatched, .. }: Consent) -> ToolResult {
    let why = if mismatched { "That token is not for this plan, so nothing" } else { "Nothing" };
    let markdown = format!(
        "{markdown}\n{why} was written. To write these files, call again with `confirm` set to \
         \"{token}\".\n"
    );
    ToolResult { markdown, data: Some(data), exit_status: u8::from(mismatched) }
}

impl From<Error> for ToolResult {
    fn from(error: Error) -> Self {
        Self { markdown: error.0, data: None, exit_status: 2 }
    }
}
