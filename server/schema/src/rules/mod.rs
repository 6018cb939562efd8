//! Turns effects into findings. Each rule has a file, with its documentation beside it.

mod judge;
mod opinion;

mod blocking_alter;
mod blocking_constraint;
mod blocking_index;
mod cascade;
mod cascading_delete;
mod dangling_reference;
mod delete_all;
mod dependent_object;
mod disable_trigger;
mod drop_column;
mod drop_constraint;
mod drop_not_null;
mod drop_object;
mod drop_table;
mod drop_trigger;
mod duplicate_object;
mod early_commit;
mod foreign_syntax;
mod incomplete_down;
mod invalid_definition;
mod lock_held;
mod lossy_change;
mod lost_in_rebuild;
mod misleading_syntax;
mod missing_algorithm;
mod missing_if_exists;
mod missing_lock_timeout;
mod missing_primary_key;
mod nested_transaction;
mod not_modelled;
mod omitted_clause;
mod partial_copy;
mod prefer_bigint_key;
mod prefer_identity;
mod prefer_jsonb;
mod prefer_text;
mod prefer_timestamptz;
mod quoted_name_as_text;
mod rename;
mod required_column;
mod rows_refused;
mod stored_values;
mod table_rewrite;
mod transaction;
mod type_mismatch;
mod unclosed_transaction;
mod unindexed_foreign_key;
mod unknown_object;
mod unlogged_table;
mod unreadable_statement;

use std::collections::HashSet;

use forewarn_base::{Direction, Finding, Kind, Severity};
use judge::{Annotate, Judge};

use crate::Role;
use crate::effects::EffectKind;
use crate::replay::{Applied, Replayed};

pub struct Rule {
    pub id: &'static str,
    pub kind: Kind,
    /// Rules of kind `style` are off until the config names them.
    pub severity: Severity,
    pub summary: &'static str,
    /// Markdown, without a title.
    pub docs: &'static str,
}

type Check = fn(&mut Judge<'_>);

macro_rules! rules {
    ($($module:ident),* $(,)?) => { &[$((&$module::RULE, $module::check)),*] };
}

/// A statement's findings come in this order.
const RULES: &[(&Rule, Check)] = rules![
    foreign_syntax,
    unknown_object,
    duplicate_object,
    dependent_object,
    type_mismatch,
    invalid_definition,
    transaction,
    unclosed_transaction,
    rows_refused,
    drop_table,
    drop_column,
    delete_all,
    cascading_delete,
    partial_copy,
    lossy_change,
    table_rewrite,
    blocking_alter,
    blocking_index,
    blocking_constraint,
    lock_held,
    rename,
    drop_object,
    cascade,
    lost_in_rebuild,
    dangling_reference,
    required_column,
    omitted_clause,
    incomplete_down,
    misleading_syntax,
    quoted_name_as_text,
    unreadable_statement,
    not_modelled,
    stored_values,
    early_commit,
    nested_transaction,
    missing_lock_timeout,
    missing_algorithm,
    missing_if_exists,
    unindexed_foreign_key,
    missing_primary_key,
    prefer_bigint_key,
    prefer_identity,
    prefer_text,
    prefer_timestamptz,
    prefer_jsonb,
    unlogged_table,
    drop_not_null,
    drop_constraint,
    drop_trigger,
    disable_trigger,
];

pub fn rules() -> impl Iterator<Item = &'static Rule> {
    RULES.iter().map(|it| it.0)
}

impl Replayed {
    /// Findings of every rule at its default severity, opinions and dialect warnings included.
    pub fn findings(&self) -> Vec<Finding> {
        self.findings_without(&|_| false)
    }

    /// The same, less the opinions that would only be thrown away.
    pub fn findings_without(&self, is_off: &dyn Fn(&Rule) -> bool) -> Vec<Finding> {
        let wanted = RULES.iter().filter(|(rule, _)| rule.kind != Kind::Style || !is_off(rule));
        let rules: Vec<_> = wanted.copied().collect();
        self.after.place_findings(self.statements.iter().flat_map(|it| self.judge(it, &rules)))
    }

    /// For a translation, they are still placed in its SQL.
    pub(crate) fn findings_of(&self, statement: &Applied) -> Vec<Finding> {
        self.judge(statement, RULES)
    }

    fn judge(&self, statement: &Applied, rules: &[(&'static Rule, Check)]) -> Vec<Finding> {
        let mut findings = Vec::new();
        let always_fails = statement.always_fails();
        let fails = always_fails
            || statement
                .effects
                .iter()
                .any(|it| matches!(it.kind, EffectKind::FailsWithRows { has_rows: true, .. }));
        for (rule, check) in rules {
            // What does not run has no other consequence, and a rollback is judged only on whether it runs.
            let applies = match rule.kind {
                Kind::Fails => true,
                Kind::Style if statement.role == Role::Incidental => false,
                Kind::Dialect | Kind::Unanalysed => !always_fails,
                // The loss comes back as soon as the author has dealt with the rows.
                Kind::DataLoss => !always_fails && self.direction == Direction::Up,
                _ => !fails && self.direction == Direction::Up,
            };
            if applies {
                check(&mut Judge { rule, step: self, statement, findings: &mut findings });
            }
        }
        let mut seen = HashSet::new();
        findings.retain(|it| seen.insert((it.rule, it.location.range, it.message.clone())));
        findings
    }
}
