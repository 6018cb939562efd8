use forewarn_base::{Kind, Severity};

use super::{Annotate, Judge, Rule};
use crate::effects::EffectKind;
use crate::sqlite::Harm;

pub(super) static RULE: Rule = Rule {
    id: "required-column",
    kind: Kind::Breaks,
    severity: Severity::Warning,
    summary: "Inserts that leave a column out are now refused",
    docs: include_str!("required_column.md"),
};

const HELP: &str = "give it a default, or first deploy code that always sets it";

pub(super) fn check(judge: &mut Judge<'_>) {
    for finding in judge.harms(|it| matches!(it, Harm::Required { .. })) {
        finding.help(HELP);
    }
    for effect in judge.effects() {
        let EffectKind::Requires { table, column, reason } = &effect.kind else { continue };
        let Some(now) = judge.step.after.get(table.id) else { continue };
        if let Some(column) = now
            .column_by_id(*column)
            .filter(|it| now.requires(it) && !judge.step.had_column(now, &it.name, it.id))
        {
            judge
                .report(
                    effect,
                    format!(
                        "inserts from running code that leave out `{}` will be refused",
                        now.column_label(column)
                    ),
                )
                .label(reason)
                .help(HELP);
        }
    }
}
