use forewarn_base::{Kind, Severity};

use super::{Annotate, Judge, Rule};
use crate::effects::EffectKind;

pub(super) static RULE: Rule = Rule {
    id: "unreadable-statement",
    kind: Kind::Unanalysed,
    severity: Severity::Warning,
    summary: "A statement could not be read",
    docs: include_str!("unreadable_statement.md"),
};

pub(super) fn check(judge: &mut Judge<'_>) {
    for effect in judge.effects() {
        if let EffectKind::Unreadable { message, is_over_limit } = &effect.kind {
            let finding =
                judge.report(effect, format!("this statement was not analysed: {message}"));
            if *is_over_limit {
                finding.severity = Severity::Error;
            } else {
                finding.help(
                    "correct it; if it is valid SQL, it is a form that Forewarn does not know",
                );
            }
        }
    }
}
