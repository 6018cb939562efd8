//! The JSON Schemas, and the references of rules and commands, which end their pages after `MARK`.

use std::fs;

use clap::{Arg, Subcommand};
use forewarn_engine::Command;
use forewarn_engine::commands::RulesReport;

const MARK: &str = "<!-- From here on, `cargo xtask generate` writes this page. -->\n";

pub fn run(check: bool) -> Result<(), String> {
    let pages =
        [("docs/rules.md", RulesReport::defaults().markdown()), ("docs/cli.md", commands())];
    for (name, generated) in pages {
        let path = crate::repository().join(name);
        let failed = |cause: std::io::Error| format!("{name}: {cause}");
        let old = fs::read_to_string(&path).map_err(failed)?.replace("\r\n", "\n");
        let (written, _) = old.split_once(MARK).ok_or(format!("{name} lacks the line {MARK}"))?;
        let new = format!("{written}{MARK}\n{generated}");
        match (new == old, check) {
            (true, _) => {}
            (false, true) => return Err(format!("{name} is stale: run `cargo xtask generate`")),
            (false, false) => fs::write(&path, new).map_err(failed)?,
        }
    }
    schema("docs/operations.schema.json", &forewarn_engine::operations_schema(), check)?;
    schema("docs/forewarn.schema.json", &forewarn_engine::config_schema(), check)
}

/// A JSON Schema is generated whole.
fn schema(name: &str, schema: &serde_json::Value, check: bool) -> Result<(), String> {
    let path = crate::repository().join(name);
    let new = format!("{schema:#}\n");
    let old = fs::read_to_string(&path).unwrap_or_default().replace("\r\n", "\n");
    match (new == old, check) {
        (true, _) => Ok(()),
        (false, true) => Err(format!("{name} is stale: run `cargo xtask generate`")),
        (false, false) => fs::write(&path, new).map_err(|cause| format!("{name}: {cause}")),
    }
}

fn commands() -> String {
    let mut table = Command::augment_subcommands(clap::Command::default());
    table = table.disable_help_subcommand(true).disable_help_flag(true);
    table.build();
    let sections = table.get_subcommands().zip(Command::ids()).map(|(command, id)| {
        let (name, about) = (command.get_name(), command.get_about().unwrap_or_default());
        let rows: String = command.get_arguments().map(row).collect();
        format!("\n### {name}\n\n{about}. In an editor: `{id}`.\n\n| Argument | Meaning |\n|---|---|\n{rows}")
    });
    format!("## Commands\n{}", sections.collect::<String>())
}

fn row(argument: &Arg) -> String {
    let values: Vec<String> =
        argument.get_possible_values().iter().map(|it| format!("`{}`", it.get_name())).collect();
    let values = match argument.get_default_values() {
        [default] if !values.is_empty() => {
            format!(": {} [default: `{}`]", values.join(" or "), default.display())
        }
        _ => String::new(),
    };
    format!("| `{argument}` | {}{values} |\n", argument.get_help().unwrap_or_default())
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_generated_docs_are_fresh() {
        assert_eq!(super::run(true), Ok(()));
    }
}
