//! This rule compares three catalogs, where the others read one statement's effects.

use forewarn_base::{Finding, Kind, Location, Severity, TextRange};
use forewarn_sql::ast::{Block, BlockStep, QueryBody, StatementKind};
use forewarn_sql::{TokenKind, lex};

use super::{Judge, Rule};
use crate::diff::{ChangeKind, Difference, ObjectKind, Property, Weight};
use crate::effects::EffectKind;
use crate::{Catalog, Replayed, Role, Step};

pub(super) static RULE: Rule = Rule {
    id: "incomplete-down",
    kind: Kind::History,
    severity: Severity::Warning,
    summary: "A down does not restore the schema",
    docs: include_str!("incomplete_down.md"),
};

/// What a comment says where the author knows that there is no way back.
const ADMISSIONS: [&str; 8] = [
    "irreversible",
    "not reversible",
    "non-reversible",
    "not be reversed",
    "not be reverted",
    "not be undone",
    "not be rolled back",
    "no way back",
];
const MOST_NAMED: usize = 5;

/// No statement is at fault by itself.
pub(super) fn check(_: &mut Judge<'_>) {}

impl Replayed {
    /// For the replay of `down`, given the catalogs before and after its migration.
    pub fn incomplete_down(
        &self,
        down: Step<'_>,
        before: &Catalog,
        after: &Catalog,
    ) -> Option<Finding> {
        let first = down.script.statements.iter().find(|it| does_something(&it.kind))?;
        let comments = comments(down, before);
        let is_admitted =
            comments.iter().any(|it| ADMISSIONS.iter().any(|words| it.contains(words)));
        if is_admitted
            || !self.is_fully_understood()
            || down.script.statements.iter().any(|it| raises(&it.kind))
        {
            return None;
        }
        let by_up = before.differences(after);
        let may_have_unseen = after.incomplete.is_some() || after.has_repeatables;
        let is_excused = |it: &Difference| {
            let names_it = |comment: &String| comment.contains(&it.name.to_lowercase());
            comments.iter().any(|comment| comment.contains("no reverse:") && names_it(comment))
        };
        let mut left = before.differences(&self.after);
        left.retain(|it| is_fault(it, by_up.contains(it), may_have_unseen) && !is_excused(it));
        // A tool's types depend on the engine, and a project's own type has no name that we know.
        let is_guess = |it: &Difference| {
            let is_unnamed = [&it.before, &it.after].iter().any(|it| it.as_deref() == Some(""));
            it.property == Some(Property::Type) && (before.target.is_none() || is_unnamed)
        };
        left.retain(|it| down.translation.is_none() || !is_guess(it));
        let location = Location { path: self.path.clone(), range: first_line(down, first.range) };
        let finding = Finding {
            rule: RULE.id,
            kind: RULE.kind,
            severity: RULE.severity,
            message: format!("the down does not restore the schema: {}", named(&left)?),
            label: None,
            help: Some("complete it, or let `forewarn generate-down` write it".to_owned()),
            location,
            related: Vec::new(),
            fixes: Vec::new(),
        };
        self.after.place_findings([finding]).pop()
    }

    /// A statement that fails has a finding of its own.
    fn is_fully_understood(&self) -> bool {
        let is_unknown = |it: &EffectKind| {
            matches!(it, EffectKind::Unknown { quiet: false, .. } | EffectKind::Unreadable { .. })
        };
        self.statements.iter().all(|it| {
            !it.always_fails()
                && matches!(
                    it.role,
                    Role::Plain
                        | Role::Incidental
                        | Role::Unknown { reach: crate::Reach::Nothing | crate::Reach::Rows, .. }
                )
                && !it.effects.iter().any(|it| is_unknown(&it.kind))
        })
    }
}

/// `is_untouched` says that the migration made this very difference, and the down left it so.
fn is_fault(difference: &Difference, is_untouched: bool, may_have_unseen: bool) -> bool {
    match (difference.change, difference.object, difference.weight) {
        (.., Weight::Cosmetic) => false,
        // Others may have come to use an extension, and no value can leave an enum.
        (ChangeKind::Added, ObjectKind::Extension | ObjectKind::EnumValue, _) => false,
        // No column can be made a generated one.
        _ if difference.property == Some(Property::Generation) && difference.after.is_none() => {
            false
        }
        // Two texts may mean the same, unless one is the migration's own.
        (.., Weight::Textual) => is_untouched,
        // What the down makes may have been there before, unseen.
        (ChangeKind::Added, ..) => is_untouched || !may_have_unseen,
        _ => true,
    }
}

/// False for what only keeps a tool from refusing an empty down.
fn does_something(statement: &StatementKind) -> bool {
    match statement {
        StatementKind::Query(query) => !matches!(query.body, QueryBody::Select(_)),
        StatementKind::Set(_) | StatementKind::Transaction(_) => false,
        _ => true,
    }
}

/// Whether it stops the rollback on purpose, or only prints that there is none.
fn raises(statement: &StatementKind) -> bool {
    match statement {
        StatementKind::Do(block) => !has_sql(block),
        StatementKind::Other(other) => other.head[0] == "signal",
        _ => false,
    }
}

fn has_sql(block: &Block) -> bool {
    block.steps.iter().any(|step| match step {
        BlockStep::Sql(_) => true,
        BlockStep::Block(inner) | BlockStep::Maybe(inner) => has_sql(inner),
        BlockStep::If(branches) => branches.iter().any(|it| has_sql(&it.block)),
        BlockStep::Dynamic { .. } | BlockStep::Return | BlockStep::Raise => false,
    })
}

/// In lower case, with contractions spelt out.
fn comments(down: Step<'_>, catalog: &Catalog) -> Vec<String> {
    let in_sql = lex(&down.script.text[down.script.range], catalog.dialect());
    let in_sql = in_sql.filter(|it| it.kind == TokenKind::Comment).map(|it| it.text);
    let in_code = down.translation.iter().flat_map(|it| it.map.code.lines());
    let in_code =
        in_code.filter(|it| ["#", "//"].iter().any(|mark| it.trim_start().starts_with(mark)));
    in_sql.chain(in_code).map(|it| it.to_lowercase().replace("n't", " not")).collect()
}

fn first_line(down: Step<'_>, statement: TextRange) -> TextRange {
    let line = down.script.text[statement].lines().next().unwrap_or_default();
    TextRange::new(statement.start, statement.start + line.len())
}

fn named(differences: &[Difference]) -> Option<String> {
    let mut clauses: Vec<String> = differences.iter().map(Difference::shortfall).collect();
    if clauses.len() > MOST_NAMED + 1 {
        let more = clauses.split_off(MOST_NAMED).len();
        clauses.push(format!("and {more} more differences"));
    }
    (!clauses.is_empty()).then(|| clauses.join("; "))
}
