//! Tab completion for shells.

use clap::builder::PossibleValuesParser;
use clap::{Arg, Command};
use clap_complete::Shell;
use forewarn_base::Dialect;
use forewarn_engine::commands::RulesReport;

pub fn script(shell: Shell, table: Command) -> String {
    let mut table = table.mut_subcommands(|command| {
        let name = command.get_name().to_owned();
        command.mut_args(|argument| with_values(&name, argument))
    });
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut table, "forewarn", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}

/// The commands read these values themselves, so clap does not know them.
fn with_values(command: &str, argument: Arg) -> Arg {
    let values: Vec<&'static str> = match (command, argument.get_id().as_str()) {
        ("rules", "id") => RulesReport::defaults().rules.iter().map(|rule| rule.id).collect(),
        (_, "dialect") => Dialect::ALL.map(Dialect::id).into(),
        _ => return argument,
    };
    argument.value_parser(PossibleValuesParser::new(values))
}
