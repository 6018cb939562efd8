//! What each command may do when an agent calls it as a tool.

use crate::Command;

const NO_PROGRAMS: &str =
    "no program can be started over MCP: run it with your shell tool, whose runs the hook records";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// At most it notes in the store that it ran.
    Reads,
    /// It may add files or records, and changes none.
    Adds,
    /// Some of its arguments have it change files.
    Rewrites,
}

impl Command {
    /// The error says why an agent may not, and who can. There is no catch-all arm, so that a new
    /// command must decide.
    pub(super) fn effect_as_tool(&self) -> Result<Effect, &'static str> {
        match self {
            Self::Task(_) | Self::Pair(_) | Self::Audit(_) if self.runs_project_code() => {
                Err(NO_PROGRAMS)
            }
            Self::Pair(args) if args.is_run() => Err(NO_PROGRAMS),
            Self::Task(_) | Self::Pair(_) | Self::Audit(_) => Ok(Effect::Adds),
            Self::Plan(args) if args.confirm.is_some() => {
                Err("only the person can confirm a requirement, with `forewarn plan` in a terminal")
            }
            Self::Plan(args) if args.is_address() => {
                Err("over MCP no issue is fetched: give its text as `requirement`")
            }
            Self::Plan(_) => Ok(Effect::Adds),
            Self::Explain(_)
            | Self::Schema(_)
            | Self::Rules(_)
            | Self::Review(_)
            | Self::Discover(_)
            | Self::Resume(_)
            | Self::Gate(_)
            | Self::Optimize(_)
            | Self::Doctor(_) => Ok(Effect::Reads),
            Self::NewMigration(_) | Self::Propose(_) | Self::LoadSkill(_) => Ok(Effect::Adds),
            Self::Check(_)
            | Self::GenerateDown(_)
            | Self::Lint(_)
            | Self::Skill(_)
            | Self::Cache(_) => Ok(Effect::Rewrites),
            Self::Convert(_) => Ok(Effect::Adds),
            // Some tools make their version table when they are asked.
            Self::Migrate(args) if args.only_asks() => Ok(Effect::Adds),
            Self::Migrate(_) => {
                Err("over MCP `migrate` takes only the `action` \"status\". Applying and undoing \
                 migrations is for the person, with `forewarn migrate` in a terminal or an editor")
            }
            Self::Waive(_) => Err("a waiver is for the person to give, with `forewarn waive`"),
            Self::Init(_) => {
                Err("an agent's settings are for the person to change, with `forewarn init`")
            }
            Self::Trust(_) => {
                Err("trust is for the person to give, with `forewarn trust` in a terminal")
            }
        }
    }
}
