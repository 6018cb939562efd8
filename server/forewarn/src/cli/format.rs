//! `--format`, and which of its values each command has.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Subcommand, ValueEnum};
use forewarn_engine::Command;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
    Markdown,
    Sarif,
    Github,
    Sql,
    Mermaid,
}

impl Format {
    /// Those that a command's result can be printed in. The servers and the hook have none.
    fn of(command: &str) -> &'static [Self] {
        use Format::{Github, Json, Markdown, Mermaid, Sarif, Sql, Text};
        match command {
            "check" | "lint" | "review" | "optimize" => &[Text, Json, Markdown, Sarif, Github],
            "generate-down" => &[Text, Json, Markdown, Sql],
            "schema" => &[Text, Json, Markdown, Sql, Mermaid],
            _ if Command::has_subcommand(command) => &[Text, Json, Markdown],
            _ => &[],
        }
    }

    pub(super) fn check(self, command: &str) -> Result<(), String> {
        let own = Self::of(command);
        if own.contains(&self) {
            return Ok(());
        }
        let name = |format: &Self| Some(format.to_possible_value()?.get_name().to_owned());
        let names: Vec<String> = own.iter().filter_map(name).collect();
        let wanted = name(&self).unwrap_or_default();
        Err(format!("this command has no format `{wanted}`: use one of {}", names.join(", ")))
    }
}

/// Has each command's help and completions offer only its own formats. The others still parse, so
/// that `check` refuses them in the same words before the command's name and after it.
pub fn with_own_formats(table: clap::Command) -> clap::Command {
    let Some(global) = table.get_arguments().find(|it| it.get_id() == "format").cloned() else {
        return table;
    };
    table.mut_subcommands(|command| {
        let own = Format::of(command.get_name());
        let value = |it: &Format| Some(it.to_possible_value()?.hide(!own.contains(it)));
        let names = PossibleValuesParser::new(Format::value_variants().iter().filter_map(value));
        let parser = names.try_map(|name| Format::from_str(&name, false));
        let argument = global.clone().help("How to print the result").value_parser(parser);
        command.arg(argument.hide(own.is_empty()))
    })
}
