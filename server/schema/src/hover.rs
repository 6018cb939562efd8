//! Hover: a statement's effects and the safer way, or an object's definition at that point.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use forewarn_base::{
    Accepted, Direction, Execution, Finding, Kind, Location, Related, Sifted, Target, TextRange,
};
use forewarn_sql::Script;

use crate::catalog::{Catalog, Column, Dependency, Dependent, Environment, Relation};
use crate::effects::EffectKind;
use crate::explain::{Outcome, sentence};
use crate::quote::{code_block, listed, markdown};
use crate::replay::{Applied, Replayed, Session, Step};
use crate::{Role, Translation};

pub struct Hover {
    pub range: TextRange,
    pub markdown: String,
}

impl Hover {
    /// Puts further facts before the advice, where there is just one, and else at the end.
    pub fn add_facts(&mut self, facts: &[String]) {
        let joined = |joint: &str| facts.iter().flat_map(|it| [joint, it]).collect::<String>();
        match self.markdown.match_indices(&format!("  \n{SAFER}: ")).collect::<Vec<_>>()[..] {
            [(at, _)] => self.markdown.insert_str(at, &joined("  \n")),
            _ => self.markdown.push_str(&joined("\n\n")),
        }
    }
}

const SAFER: &str = "Safer";

/// Spells a location, as Markdown.
type Place<'a> = &'a dyn Fn(&Location) -> String;

/// Tells which of the findings of every rule are reported, and which are accepted.
type Sift<'a> = &'a dyn Fn(Vec<Finding>) -> Sifted;

fn heading(kind: Kind) -> &'static str {
    match kind {
        Kind::Fails => "Fails",
        Kind::DataLoss => "Loses data",
        Kind::Blocks => "Blocks traffic",
        Kind::Breaks => "Breaks running code",
        Kind::Dialect => "Misleading",
        Kind::Unanalysed => "Not analysed",
        Kind::MayFail => "May fail",
        Kind::History | Kind::Style | Kind::Lint | Kind::Gate => "Note",
        Kind::Security | Kind::Performance | Kind::Upkeep => "Note",
    }
}

fn describe_finding(finding: &Finding, place: Place<'_>) -> String {
    let mut lines =
        vec![format!("**{}.** {}", heading(finding.kind), markdown(&sentence(&finding.message)))];
    lines.extend(finding.related.iter().map(|it| {
        format!(
            "{}.",
            Related::with_place(&it.message, &place(&it.location), |text| markdown(
                sentence(text).trim_end_matches('.')
            ))
        )
    }));
    let lead = if matches!(finding.kind, Kind::Blocks | Kind::Breaks | Kind::DataLoss) {
        SAFER
    } else {
        "To fix"
    };
    lines.extend(finding.help.iter().map(|help| {
        format!("{lead}: {}", markdown(help) + if help.ends_with('?') { "" } else { "." })
    }));
    lines.join("  \n")
}

fn describe_accepted(Accepted { finding, by, reason }: &Accepted, place: Place<'_>) -> String {
    let reason = reason.as_ref().map_or(".".to_owned(), |it| format!(": {}", markdown(it)));
    format!(
        "**Accepted.** {}  \nAccepted in {}{reason}",
        markdown(&sentence(&finding.message)),
        place(by)
    )
}

impl Catalog {
    /// `self` is the catalog before the step. `place` spells a location, as Markdown.
    pub fn hover(
        &self,
        step: Step<'_>,
        offset: usize,
        place: Place<'_>,
        sift: Sift<'_>,
    ) -> Option<Hover> {
        match step.translation {
            Some(translation) => self.hover_in_code(translation, offset, place, sift),
            None => self.hover_in_sql(step, offset, place, sift),
        }
    }

    fn hover_in_sql(
        &self,
        step: Step<'_>,
        offset: usize,
        place: Place<'_>,
        sift: Sift<'_>,
    ) -> Option<Hover> {
        let at = step.script.statements.iter().position(|it| it.range.touches(offset))?;
        let mut session = Session { cursor: Some(offset), ..Session::default() };
        let replayed = self.clone().replay_in(step, &mut session, &|index| index == at);
        let statement = &replayed.statements[at];
        let findings = replayed.findings_of(statement);
        let is_harmless = findings.iter().all(|it| it.kind == Kind::Style);
        let sifted = sift(findings);
        let description = || replayed.describe(statement, &sifted, is_harmless, place);
        let Some((range, object, catalog)) = session.under_cursor else {
            let misfit = statement.misfits.iter().map(|it| it.range).find(|it| it.touches(offset));
            return Some(Hover {
                range: misfit.unwrap_or(statement.range),
                markdown: description(),
            });
        };
        let mut blocks = catalog.describe_object(object, place)?;
        let mut findings =
            sifted.reported.iter().chain(sifted.accepted.iter().map(|it| &it.finding));
        if findings.any(|it| it.location.range.touches(offset)) {
            blocks.extend(["---".to_owned(), description()]);
        }
        Some(Hover { range, markdown: blocks.join("\n\n") })
    }

    /// What the statements of the call under the cursor do, and the object that is named there.
    fn hover_in_code(
        &self,
        translation: &Translation,
        offset: usize,
        place: Place<'_>,
        sift: Sift<'_>,
    ) -> Option<Hover> {
        let (range, chosen) = translation.statements_at(offset)?;
        let mut session = Session { cursor: translation.sql_offset(offset), ..Session::default() };
        let replayed =
            self.clone().replay_in(translation.step(), &mut session, &|it| chosen.contains(&it));
        let place = &|at: &Location| place(&replayed.after.place(at));
        let (mut notable, mut harmless, mut sql) = (Vec::new(), Vec::new(), Vec::new());
        for statement in chosen.iter().map(|&at| &replayed.statements[at]) {
            let findings = replayed.after.place_findings(replayed.findings_of(statement));
            let is_harmless = findings.iter().all(|it| it.kind == Kind::Style);
            let description = replayed.describe(statement, &sift(findings), is_harmless, place);
            if !is_harmless {
                notable.push(description);
            } else if statement.role != Role::Incidental {
                harmless.push(description);
            }
            sql.extend(translation.generated_sql(statement.range, &statement.role));
        }
        let mut blocks = if notable.is_empty() { harmless } else { notable };
        let mut seen = HashSet::new();
        blocks.retain(|it| !it.is_empty() && seen.insert(it.clone()));
        blocks.extend((!sql.is_empty()).then(|| code_block("sql", &sql.join("\n"))));
        if let Some((_, object, catalog)) = session.under_cursor {
            let mut definition = catalog.describe_object(object, place).unwrap_or_default();
            definition.push("---".to_owned());
            blocks.splice(0..0, definition);
        }
        (!blocks.is_empty()).then(|| Hover { range, markdown: blocks.join("\n\n") })
    }

    fn describe_object(&self, object: Dependency, place: Place<'_>) -> Option<Vec<String>> {
        let created = |name: String, at: &Location| {
            format!("{} was created in {}.", markdown(&format!("`{name}`")), place(at))
        };
        Some(match object {
            Dependency::Relation(id) => self.describe_relation(self.get(id)?, place),
            Dependency::Column(table, column) => {
                let table = self.get(table)?;
                self.describe_column(table, table.column_by_id(column)?, place)
            }
            Dependency::Index(table, index) => {
                let table = self.get(table)?;
                let index = table.indexes.iter().find(|it| it.id == index)?;
                vec![
                    code_block("sql", &self.index_sql(table, index)),
                    created(index.name.to_string(), &index.at),
                ]
            }
            Dependency::Type(id) => self.types.get(&id).map(|it| {
                vec![code_block("sql", &self.type_sql(it)), created(it.label(), it.at())]
            })?,
            Dependency::Function(id) => {
                self.functions.get(&id).map(|it| vec![created(it.label(), &it.origin.at)])?
            }
        })
    }

    fn describe_relation(&self, relation: &Relation, place: Place<'_>) -> Vec<String> {
        let name = markdown(&format!("`{}`", relation.label()));
        let Some(origin) = &relation.origin else {
            return vec![format!("No migration creates {name}, so its definition is not known.")];
        };
        let mut blocks = vec![
            code_block("sql", &self.relation_sql(relation, true)),
            format!("{name} as it is at this point. It was created in {}.", place(&origin.at)),
        ];
        blocks.extend(
            relation
                .uncertain
                .iter()
                .map(|it| format!("It may differ from this since {}.", place(it))),
        );
        blocks
    }

    fn describe_column(&self, table: &Relation, column: &Column, place: Place<'_>) -> Vec<String> {
        let label = table.column_label(column);
        let Some(origin) = &column.origin else {
            return vec![markdown(&format!("No migration defines `{label}`."))];
        };
        let definition = self.column_definition(column);
        let what = if definition.is_empty() {
            format!("`{label}` was")
        } else {
            format!("`{label}` is `{}`,", definition.replace('`', ""))
        };
        let retyped = column
            .retyped
            .as_ref()
            .map(|it| format!(" Its type was last changed in {}.", place(it)))
            .unwrap_or_default();
        let mut blocks =
            vec![format!("{} added in {}.{retyped}", markdown(&what), place(&origin.at))];
        let dependents: Vec<Dependent> = self.dependents(Dependency::Column(table.id, column.id));
        let users: Vec<String> =
            dependents.iter().filter_map(|it| self.describe(it)).map(|it| it.0).collect();
        blocks
            .extend((!users.is_empty()).then(|| markdown(&format!("Used by {}.", listed(&users)))));
        blocks
    }
}

impl Replayed {
    /// A statement whose finding is accepted or switched off is not thereby `is_harmless`.
    fn describe(
        &self,
        statement: &Applied,
        sifted: &Sifted,
        is_harmless: bool,
        place: Place<'_>,
    ) -> String {
        let explanation = self.explain_one(statement);
        let (mut locks, mut reported) = (self.locks(statement), sifted.reported.clone());
        // An editor shows the finding's own message right above, and the lock says the same in full.
        let mut blocking = reported.iter_mut().filter(|it| it.kind == Kind::Blocks);
        if let (Some(only), None) = (blocking.next(), blocking.next())
            && only.rule != "lock-held"
            && !locks.is_empty()
        {
            only.message = locks.remove(0);
        }
        let mut blocks: Vec<String> =
            reported.iter().map(|it| describe_finding(it, place)).collect();
        blocks.extend(sifted.accepted.iter().map(|it| describe_accepted(it, place)));
        let sentences = match explanation.outcome {
            _ if is_harmless || blocks.is_empty() => explanation.summary,
            Outcome::Fails => Vec::new(),
            _ => {
                let assumptions = statement.effects.iter().filter_map(|it| match it.kind {
                    EffectKind::Assumes(assumption) => {
                        Some(format!("This assumes that {assumption}."))
                    }
                    _ => None,
                });
                locks.into_iter().chain(assumptions).collect()
            }
        };
        let is_safe = is_harmless
            && blocks.is_empty()
            && explanation.outcome == Outcome::Ok
            && self.direction == Direction::Up
            && (self.after.is_postgres() || statement.alterations().next().is_some());
        let text = sentences.iter().map(|it| markdown(it)).collect::<Vec<_>>().join("  \n");
        blocks.extend(
            (!text.is_empty()).then(|| if is_safe { format!("**Safe.** {text}") } else { text }),
        );
        blocks.join("\n\n")
    }
}

/// A SQL file that is no migration may use any object, so only its syntax can be judged.
fn replay_loose(path: &Arc<Path>, script: &Script, target: Target) -> Replayed {
    let mut catalog = Catalog::new(&Environment { target: Some(target), ..Environment::default() });
    let mut replayed = catalog.replay(Step {
        path,
        script,
        execution: Execution::default(),
        direction: Direction::Up,
        translation: None,
    });
    replayed.statements.iter_mut().for_each(|it| (it.effects, it.remarks) = Default::default());
    replayed
}

/// Dialect warnings alone, for a SQL file that is no migration.
pub fn dialect_findings(path: &Arc<Path>, script: &Script, target: Target) -> Vec<Finding> {
    replay_loose(path, script, target).findings()
}

/// The hover for a dialect warning in a SQL file that is no migration.
pub fn dialect_hover(findings: &[Finding], offset: usize) -> Option<Hover> {
    let finding = findings.iter().find(|it| it.location.range.touches(offset))?;
    Some(Hover {
        range: finding.location.range,
        markdown: describe_finding(finding, &|_| String::new()),
    })
}
