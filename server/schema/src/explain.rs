//! What each statement does, safe ones too.

use forewarn_base::{Dialect, Location, TextRange};
use serde::Serialize;

use crate::effects::{Algorithm, Alters, EffectKind, Lock, LossKind, Table};
use crate::quote::listed;
use crate::replay::{Applied, Replayed};
use crate::{Reach, Role};

/// One statement of `forewarn explain`. It serialises to the JSON, less `path` and `line`.
#[derive(Clone, Debug, Serialize)]
pub struct Explanation {
    #[serde(skip)]
    pub range: TextRange,
    pub outcome: Outcome,
    /// Why the outcome is not `ok`.
    pub reason: Option<String>,
    /// An operation of a migration in code that is not modelled.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    unmodelled: bool,
    pub(crate) tables: Vec<TableEffects>,
    /// Short sentences for people, with names in backticks.
    pub summary: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Ok,
    Unknown,
    FailsWithRows,
    Fails,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct TableEffects {
    name: String,
    new: bool,
    rewrite: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    lock: Option<Lock>,
    #[serde(skip_serializing_if = "Option::is_none")]
    scan: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    algorithm: Option<Algorithm>,
    #[serde(skip_serializing_if = "Option::is_none")]
    blocks_writes: Option<bool>,
}

impl Applied {
    pub(crate) fn alterations(&self) -> impl Iterator<Item = &Alters> {
        self.effects.iter().filter_map(|effect| match &effect.kind {
            EffectKind::Alters(alters) => Some(alters),
            _ => None,
        })
    }
}

/// What follows the name of the engine.
fn describe(alters: &Alters) -> String {
    let Alters { table: Table { name, .. }, algorithm, reason, .. } = alters;
    let verb = match (algorithm, alters.rewrite) {
        (Algorithm::Instant, _) => return format!("changes `{name}` in a moment (INSTANT)."),
        (Algorithm::Copy, _) => "copies",
        (Algorithm::Inplace, true) => "rebuilds",
        (Algorithm::Inplace, false) => "changes",
    };
    let writes = if alters.blocks_writes { "wait" } else { "go on" };
    format!("{verb} `{name}` ({algorithm}) while writes {writes}: {reason}.")
}

pub(crate) fn sentence(clause: &str) -> String {
    let mut chars = clause.chars();
    let end = if clause.ends_with(['.', '?']) { "" } else { "." };
    chars.next().into_iter().flat_map(char::to_uppercase).chain(chars).chain(end.chars()).collect()
}

impl Replayed {
    pub fn explain(&self) -> Vec<Explanation> {
        let shown = self.statements.iter().filter(|it| it.role != Role::Incidental);
        let placed = |statement: &Applied| {
            let range = self
                .after
                .place(&Location { path: self.path.clone(), range: statement.range })
                .range;
            Explanation { range, ..self.explain_one(statement) }
        };
        shown.map(placed).collect()
    }

    pub(crate) fn explain_one(&self, statement: &Applied) -> Explanation {
        let (outcome, reason) = outcome(statement);
        let tables = self.tables(statement);
        let mut summary = Vec::from_iter(reason.as_ref().map(|reason| match outcome {
            Outcome::Fails => sentence(&format!("fails: {reason}")),
            Outcome::FailsWithRows => sentence(&format!("fails once the table has rows: {reason}")),
            _ => sentence(&format!("not certain: {reason}")),
        }));
        if outcome != Outcome::Fails {
            summary.extend(changes(statement));
            summary.extend(self.harms(statement).map(|it| sentence(&it.2.message)));
            summary.extend(self.locks(statement));
        }
        if summary.is_empty() {
            summary.push(self.nothing_to_tell());
        }
        let unmodelled =
            matches!(&statement.role, Role::Unknown { reach, .. } if *reach != Reach::Rows);
        Explanation { range: statement.range, outcome, reason, unmodelled, tables, summary }
    }

    fn nothing_to_tell(&self) -> String {
        let is_postgres = self.after.is_postgres();
        if is_postgres { "Runs, and locks no table." } else { "Runs, and loses nothing." }
            .to_owned()
    }

    fn tables(&self, statement: &Applied) -> Vec<TableEffects> {
        let is_postgres = self.after.dialect() == Some(Dialect::Postgres);
        let effects = |table: &Table| {
            let mut works = statement.works_on(table.id);
            let scan = is_postgres.then(|| statement.works_on(table.id).next().is_some());
            let alters = statement.alterations().find(|it| it.table.id == table.id);
            TableEffects {
                name: table.name.clone(),
                new: table.new,
                rewrite: works.any(|it| it.rewrite) || alters.is_some_and(|it| it.rewrite),
                lock: statement.lock_on(table.id),
                scan,
                algorithm: alters.map(|it| it.algorithm),
                blocks_writes: alters.map(|it| it.blocks_writes),
            }
        };
        statement.tables().into_iter().map(effects).collect()
    }

    /// One sentence for each set of tables that is treated alike.
    pub(crate) fn locks(&self, statement: &Applied) -> Vec<String> {
        let Some(engine) = self.after.target else { return Vec::new() };
        let mut groups: Vec<(Lock, String, Vec<String>)> = Vec::new();
        for table in statement.tables().into_iter().filter(|it| !it.new) {
            let Some(lock) = statement.lock_on(table.id) else { continue };
            let work = statement.works_on(table.id).max_by_key(|it| it.rewrite);
            let cost = match (work, lock.blocked()) {
                (Some(work), blocked) => {
                    let (verb, blocked) = (
                        if work.rewrite { "rewrites" } else { "scans" },
                        blocked.unwrap_or("no reads or writes"),
                    );
                    format!(" and {verb} it, blocking {blocked}: {}", work.reason)
                }
                (None, Some(_)) => " for a moment; no rewrite, no scan".to_owned(),
                (None, None) => ", which blocks no reads or writes".to_owned(),
            };
            let name = format!("`{}`", table.name);
            match groups.iter_mut().find(|it| it.0 == lock && it.1 == cost) {
                Some(group) => group.2.push(name),
                None => groups.push((lock, cost, vec![name])),
            }
        }
        let mut sentences: Vec<String> = groups
            .iter()
            .map(|(lock, cost, names)| format!("{engine} takes {lock} on {}{cost}.", listed(names)))
            .collect();
        let altered = statement.alterations().filter(|it| !it.table.new);
        sentences.extend(altered.map(|it| format!("{engine} {}", describe(it))));
        if let Some(new) = statement.tables().first().filter(|it| it.new && sentences.is_empty()) {
            sentences
                .push(format!("`{}` is new in this migration, so nothing waits for it.", new.name));
        }
        sentences
    }
}

fn outcome(statement: &Applied) -> (Outcome, Option<String>) {
    let of_effects = statement.effects.iter().filter_map(|effect| match &effect.kind {
        EffectKind::Fails { message, .. } => Some((Outcome::Fails, message)),
        EffectKind::FailsWithRows { message, has_rows: true } => {
            Some((Outcome::FailsWithRows, message))
        }
        EffectKind::Unknown { message, .. } | EffectKind::Unreadable { message, .. } => {
            Some((Outcome::Unknown, message))
        }
        _ => None,
    });
    let refused =
        statement.misfits.iter().filter(|it| it.refused).map(|it| (Outcome::Fails, &it.message));
    // The first of the gravest.
    let gravest = refused.chain(of_effects).min_by_key(|it| std::cmp::Reverse(it.0));
    gravest.map_or((Outcome::Ok, None), |(outcome, reason)| (outcome, Some(reason.clone())))
}

/// What it creates, removes or assumes.
pub(crate) fn changes(statement: &Applied) -> impl Iterator<Item = String> {
    statement.effects.iter().filter_map(|effect| {
        Some(sentence(&match &effect.kind {
            EffectKind::Creates { noun, name } => format!("creates {noun} `{name}`"),
            EffectKind::Loses(loss) => match &loss.kind {
                LossKind::Table | LossKind::Database => {
                    format!("destroys `{}` and all its rows", loss.table.name)
                }
                LossKind::Column(name) | LossKind::NotCopied(name) => {
                    format!("destroys the values of `{}.{name}`", loss.table.name)
                }
                LossKind::Values(clause) => clause.clone(),
                LossKind::Rows => format!("removes every row of `{}`", loss.table.name),
            },
            EffectKind::Removes { name, renamed_to: Some(new) } => {
                format!("renames {name} to `{new}`")
            }
            EffectKind::Removes { name, renamed_to: None } => format!("drops {name}"),
            EffectKind::Cascades { objects } => format!(
                "CASCADE takes along {}",
                listed(&objects.iter().map(|it| it.description.clone()).collect::<Vec<_>>())
            ),
            EffectKind::MayFail { message } => message.clone(),
            EffectKind::Idles(reason) => (*reason).to_owned(),
            EffectKind::Assumes(assumption) => format!("this assumes that {assumption}"),
            _ => return None,
        }))
    })
}
