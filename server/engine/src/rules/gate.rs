//! The rules by which an editor shows the gate.

use forewarn_base::{Kind, Severity};
use forewarn_schema::Rule;

const fn rule(id: &'static str, summary: &'static str, docs: &'static str) -> Rule {
    Rule { id, kind: Kind::Gate, severity: Severity::Warning, summary, docs }
}

pub(crate) static MISSING_SKILL: Rule = rule(
    "missing-skill",
    "A rule of the gate requires a skill for this file, and you have not loaded it",
    include_str!("missing-skill.md"),
);

pub(crate) static AGENT_REFUSED: Rule = rule(
    "agent-refused",
    "The gate refused a coding agent's edit or command",
    include_str!("agent-refused.md"),
);

pub(super) static ALL: [&Rule; 2] = [&MISSING_SKILL, &AGENT_REFUSED];
