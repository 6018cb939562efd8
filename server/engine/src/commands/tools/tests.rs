use serde_json::json;

use super::*;

fn tool(name: &str) -> Tool {
    tools().into_iter().find(|it| it.name == name).unwrap()
}

/// Every value that the schema lists, or else one that means something.
fn values(key: &str, property: &Value) -> Vec<Value> {
    match (key, property["enum"].as_array(), property["items"]["enum"].as_array()) {
        (_, Some(values), _) => values.clone(),
        (_, _, Some(items)) => vec![items.clone().into()],
        ("dialect", ..) => vec!["sqlite".into()],
        ("tool", ..) => vec!["goose".into()],
        _ => vec![sample(property)],
    }
}

#[test]
fn every_property_is_described_and_accepted() {
    for command in table().get_subcommands().filter(|it| Tool::of(it).is_some()) {
        let (name, input) = (command.get_name(), Input::of(command));
        assert!(!command.has_subcommands(), "give {name} an argument `action` instead");
        let calls = smallest_calls(&input);
        for (key, property) in &input.properties {
            assert!(
                property["description"].as_str().is_some_and(|it| !it.is_empty()),
                "{name} {key}"
            );
            for value in values(key, property) {
                let tried = calls.iter().map(|call| parse(name, with(call, key, value.clone())));
                let errors: Vec<Error> = tried.filter_map(Result::err).collect();
                assert!(errors.len() < calls.len(), "{name} {key} {value}: {errors:?}");
            }
        }
    }
}

#[test]
fn a_command_is_a_tool_unless_it_is_the_persons() {
    let (table, tools) = (table(), tools());
    let names = table.get_subcommands().map(clap::Command::get_name);
    let mut withheld: Vec<&str> =
        names.filter(|name| tools.iter().all(|it| it.name != *name)).collect();
    withheld.sort_unstable();
    assert_eq!(withheld, ["init", "trust", "waive"]);
}

#[test]
fn a_schema_has_the_types_and_words_of_the_command_line() {
    let properties = &tool("check").input["properties"];
    assert_eq!(properties["paths"]["items"], json!({"type": "string"}));
    assert_eq!(properties["failOn"]["enum"], json!(["error", "warning"]));
    assert_eq!(
        properties["fixAll"],
        json!({"type": "boolean", "description": "Like `fix`, and also apply the fixes that need review"})
    );
    assert_eq!(tool("new-migration").input["required"], json!(["description"]));
}

#[test]
fn migrate_offers_only_its_status() {
    let Tool { input, .. } = tool("migrate");
    let action = json!({"type": "string", "enum": ["status"], "description": "What to do"});
    assert_eq!(input["properties"]["action"], action);
    assert_eq!(input["required"], json!(["action"]));
    let keys: Vec<&String> = input["properties"].as_object().unwrap().keys().collect();
    assert_eq!(keys, ["action", "dir", "dialect", "dbVersion", "tool"]);
}

#[test]
fn each_reference_in_the_batchs_schema_leads_somewhere() {
    let schema = Value::from(tool("propose").input);
    let text = schema.to_string();
    let targets: Vec<&str> =
        text.split("\"$ref\":\"#").skip(1).filter_map(|it| it.split('"').next()).collect();
    assert!(
        targets.len() > 3 && targets.iter().all(|it| schema.pointer(it).is_some()),
        "{targets:?}"
    );
}

#[test]
fn an_agent_cannot_confirm_a_requirement_or_have_an_issue_fetched() {
    assert!(tool("plan").input["properties"].get("confirm").is_none());
    let address = json!({"requirement": "https://github.com/acme/shop/issues/7"});
    for call in [json!({"requirement": "Fix it", "confirm": "5c1e"}), address] {
        assert!(ToolCall::new("plan", call.as_object().unwrap().clone()).unwrap().is_err());
    }
}
