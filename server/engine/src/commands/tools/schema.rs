//! A command's JSON Schema, read from what clap knows of its arguments.

use std::any::TypeId;

use clap::{Arg, ArgAction};
use serde_json::{Map, Value, json};

use crate::commands::camel_case;

pub(super) const ACTION: &str = "action";

/// One flat object, as some clients take no `oneOf` at the top.
pub(super) struct Input {
    pub properties: Map<String, Value>,
    pub required: Vec<String>,
    definitions: Option<Value>,
}

impl Input {
    pub fn of(command: &clap::Command) -> Self {
        let required = arguments(command).filter(|it| it.is_required_set()).map(name);
        let properties = arguments(command).map(|it| (name(it), property(command, it))).collect();
        let mut input = Self { properties, required: required.collect(), definitions: None };
        if command.get_name() == "propose" {
            input.take_batch();
        }
        input
    }

    /// The command line reads the batch from a file or a pipe, and a tool call holds it.
    fn take_batch(&mut self) {
        let mut batch = crate::operations_schema();
        if let Some(batch) = batch.as_object_mut() {
            batch.shift_remove("$schema");
            // References start at the top of the whole schema.
            self.definitions = batch.shift_remove("$defs");
        }
        let path = json!({"type": "string", "description": "A file that holds the batch instead"});
        self.properties.shift_remove("operand");
        self.properties.shift_insert(0, "batch".into(), batch);
        self.properties.shift_insert(1, "path".into(), path);
    }

    /// If the default is not among them, the action becomes required.
    pub fn keep_actions(&mut self, kept: &[&str]) {
        let Some(Value::Object(action)) = self.properties.get_mut(ACTION) else { return };
        action.insert("enum".into(), kept.into());
        if action.get("default").and_then(Value::as_str).is_some_and(|it| !kept.contains(&it)) {
            action.shift_remove("default");
            self.required.push(ACTION.into());
        }
    }

    pub fn into_schema(self) -> Map<String, Value> {
        let required = (!self.required.is_empty()).then(|| self.required.into());
        let parts = [
            ("type", Some("object".into())),
            ("properties", Some(self.properties.into())),
            ("required", required),
            ("additionalProperties", Some(false.into())),
            ("$defs", self.definitions),
        ];
        parts.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect()
    }
}

/// Some value of the property's type.
pub(super) fn sample(property: &Value) -> Value {
    match property["type"].as_str() {
        _ if property["enum"].is_array() => property["enum"][0].clone(),
        Some("boolean") => true.into(),
        Some("integer") => 1.into(),
        Some("array") => json!([sample(&property["items"])]),
        Some("object") => json!({}),
        _ => "1".into(),
    }
}

/// What follows `--` is a program to start, which only a command line can name.
fn arguments(command: &clap::Command) -> impl Iterator<Item = &Arg> {
    command.get_arguments().filter(|it| !it.is_hide_set() && !it.is_last_set())
}

fn name(argument: &Arg) -> String {
    camel_case(&argument.get_id().as_str().replace('_', "-"))
}

fn property(command: &clap::Command, argument: &Arg) -> Value {
    let mut property = match argument.get_action() {
        ArgAction::SetTrue => json!({"type": "boolean"}),
        ArgAction::Append => json!({"type": "array", "items": value(argument)}),
        _ => value(argument),
    };
    if let ([default], true) = (argument.get_default_values(), property["type"] == "string") {
        property["default"] = default.to_string_lossy().into();
    }
    let values = argument.get_possible_values();
    let told =
        values.iter().filter_map(|it| Some(format!("{}: {}", it.get_name(), it.get_help()?)));
    let lines: Vec<String> =
        argument.get_help().map(ToString::to_string).into_iter().chain(told).collect();
    property["description"] = without_flags(command, &lines.join("\n")).into();
    property
}

fn value(argument: &Arg) -> Value {
    let values = argument.get_possible_values();
    let shown = values.iter().filter(|it| !it.is_hide_set());
    let names: Vec<&str> = shown.map(|it| it.get_name()).collect();
    let integers = [
        TypeId::of::<usize>(),
        TypeId::of::<u32>(),
        TypeId::of::<u64>(),
        TypeId::of::<i32>(),
        TypeId::of::<i64>(),
    ];
    match &names[..] {
        [] if integers.iter().any(|it| argument.get_value_parser().type_id() == *it) => {
            json!({"type": "integer"})
        }
        [] => json!({"type": "string"}),
        _ => json!({"type": "string", "enum": names}),
    }
}

/// Help names other arguments by their flags, and a caller knows them as properties.
fn without_flags(command: &clap::Command, help: &str) -> String {
    let mut flags: Vec<(&str, String)> =
        arguments(command).filter_map(|it| Some((it.get_long()?, name(it)))).collect();
    // So that `--fix` is not found in `--fix-all`.
    flags.sort_by_key(|it| std::cmp::Reverse(it.0.len()));
    flags.iter().fold(help.to_owned(), |help, (flag, name)| {
        let (flag, name) = (format!("--{flag}"), format!("`{name}`"));
        help.replace(&format!("`{flag}`"), &name).replace(&flag, &name)
    })
}
