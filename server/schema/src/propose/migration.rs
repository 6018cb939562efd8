//! One planned migration: its statements with their findings, and its rollback.

use forewarn_base::{Finding, Needs};
use forewarn_sql::{TokenKind, lex};

use super::Runner;
use super::planner::{Group, Placed, script};
use crate::catalog::Catalog;

/// Those that our own statements have.
const KEYWORDS: &str = "ADD ALTER ALWAYS AND ARRAY AS AUTOINCREMENT AUTO_INCREMENT BEGIN BY CASCADE \
    CHANGE CHARACTER CHARSET CHECK COLLATE COLUMN COMMIT CONCURRENTLY CONSTRAINT CREATE \
    CURRENT_DATE CURRENT_TIME CURRENT_TIMESTAMP DEFAULT DELETE DROP ENGINE EXISTS FOREIGN FROM \
    GENERATED GREATEST IDENTITY IF INDEX INSERT INTO IS KEY MODIFY NOT NULL OFF ON OR OVERRIDING \
    PRAGMA PRIMARY REFERENCES RENAME RESTRICT SELECT SET STRICT SYSTEM TABLE TO TYPE UNIQUE UPDATE \
    USING VALID VALIDATE VALUE VALUES WHERE";

pub struct Migration {
    /// Empty unless it is a later stage of a change.
    pub description: String,
    pub needs: Needs,
    pub up: Vec<Statement>,
    /// Without semicolons.
    pub down: Vec<String>,
    pub down_needs: Needs,
}

pub struct Statement {
    pub sql: String,
    /// The index of the operation that it comes from.
    pub operation: usize,
    /// Of every rule, at its default severity.
    pub findings: Vec<Finding>,
    /// Why the stored values cannot make it fail, where the plan sees to that.
    pub certain: Option<&'static str>,
}

impl Migration {
    pub(super) fn of(
        group: &Group,
        runner: Runner,
        is_lower: bool,
        notes: &mut Vec<String>,
    ) -> Self {
        let (mut after, execution) = (group.before.clone(), runner.execution(group.needs));
        let (ranges, findings): (Vec<_>, _) =
            group.before.with_step(&script(group.statements()), execution, |step| {
                (
                    step.script.statements.iter().map(|it| it.range).collect(),
                    after.replay(step).findings(),
                )
            });
        let spell = |sql: &String| match is_lower {
            true => in_lower_case(sql, [&group.before, &after]),
            false => sql.clone(),
        };
        let statements =
            group.pieces.iter().flat_map(|it| it.piece.statements.iter().map(move |sql| (it, sql)));
        let statement =
            |((placed, sql), range): ((&Placed, &String), forewarn_base::TextRange)| Statement {
                sql: spell(sql),
                operation: placed.operation,
                findings: findings
                    .iter()
                    .filter(|it| range.touches(it.location.range.start))
                    .cloned()
                    .collect(),
                certain: placed.piece.certain,
            };
        let up = statements.zip(ranges).map(statement).collect();
        let (down, down_needs) = rollback(group, runner, notes);
        let description = group.pieces.first().map(|it| it.name.clone()).unwrap_or_default();
        Self {
            description,
            needs: group.needs,
            up,
            down: down.iter().map(spell).collect(),
            down_needs,
        }
    }
}

/// The catalog reverses each run of statements between those that bring their own rollback.
fn rollback(group: &Group, runner: Runner, notes: &mut Vec<String>) -> (Vec<String>, Needs) {
    let (mut catalog, execution) = (group.before.clone(), runner.execution(group.needs));
    let (mut down, mut needs) = (Vec::new(), Needs::Nothing);
    for run in group.pieces.chunk_by(|a, b| a.piece.undo.is_none() && b.piece.undo.is_none()) {
        let text = script(run.iter().flat_map(|it| &it.piece.statements));
        let undo = run[0].piece.undo.clone().unwrap_or_else(|| {
            let reversal = catalog.with_step(&text, execution, |step| match runner.bare {
                Some(_) => catalog.reverse(step),
                None => catalog.reverse_in_transaction(step),
            });
            // A reverse is written for the same kind of place as what it undoes.
            if reversal.needs_no_transaction || group.needs == Needs::NoTransaction {
                needs = Needs::NoTransaction;
            }
            notes.extend(
                reversal.lost.iter().map(|it| format!("The rollback cannot bring back: {it}.")),
            );
            notes.extend(
                reversal
                    .irreversible
                    .iter()
                    .map(|it| format!("The rollback does not undo this: {it}.")),
            );
            notes.extend(reversal.cautions.iter().map(|it| format!("In the rollback, {it}.")));
            reversal.statements.iter().map(|it| it.trim_end_matches(';').to_owned()).collect()
        });
        down.splice(..0, undo);
        catalog.run(&text, execution);
    }
    (down, needs)
}

/// A word that is also a name keeps its case, which may matter.
fn in_lower_case(sql: &str, catalogs: [&Catalog; 2]) -> String {
    let is_name = |word: &str| {
        let mut relations = catalogs.iter().flat_map(|it| it.relations());
        relations.any(|it| {
            let parts =
                it.columns.iter().map(|it| &it.name).chain(it.indexes.iter().map(|it| &it.name));
            parts.chain([&it.name]).any(|name| name == word)
        })
    };
    let mut text = sql.to_owned();
    for token in lex(sql, catalogs[0].dialect()).filter(|it| it.kind == TokenKind::Word) {
        if KEYWORDS.split(' ').any(|it| it == token.text) && !is_name(token.text) {
            text[token.start..token.range().end].make_ascii_lowercase();
        }
    }
    text
}
