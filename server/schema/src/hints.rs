//! Inlay hints: the lock that a statement takes, and the work that it does under it.

use forewarn_base::{Kind, Location, TextRange};

use crate::effects::{Algorithm, Alters, Table};
use crate::quote::markdown;
use crate::replay::{Applied, Replayed};

/// A line has no room for more. The tooltip has them all.
const MOST_TABLES: usize = 2;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hint {
    /// The statement, or the call that sends it.
    pub range: TextRange,
    /// "ACCESS EXCLUSIVE, rewrites orders".
    pub label: String,
    /// Markdown.
    pub tooltip: String,
}

impl Replayed {
    /// None for new tables, for statements that fail, or for those that a hover calls safe.
    pub fn hints(&self) -> Vec<Hint> {
        let running = self.statements.iter().filter(|it| !it.always_fails());
        let mut hints: Vec<(Hint, bool)> = Vec::new();
        // A call may send several statements. Its first long one speaks for it.
        for (hint, is_long) in running.filter_map(|it| self.hint(it)) {
            match hints.iter_mut().find(|it| it.0.range == hint.range) {
                Some(known) if is_long && !known.1 => *known = (hint, is_long),
                Some(_) => {}
                None => hints.push((hint, is_long)),
            }
        }
        hints.into_iter().map(|it| it.0).collect()
    }

    /// Where each statement stands in its file.
    pub fn places(&self) -> Vec<TextRange> {
        self.statements.iter().map(|it| self.place_of(it)).collect()
    }

    fn place_of(&self, statement: &Applied) -> TextRange {
        self.after.place(&Location { path: self.path.clone(), range: statement.range }).range
    }

    fn hint(&self, statement: &Applied) -> Option<(Hint, bool)> {
        let old = statement.tables().into_iter().filter(|it| !it.new);
        let mut costs: Vec<(String, bool)> = old.filter_map(|it| cost(statement, it)).collect();
        let is_long = costs.iter().any(|(_, is_long)| *is_long);
        if is_long {
            costs.retain(|(_, is_long)| *is_long);
        } else if costs.is_empty() || !self.does_harm(statement) {
            return None;
        }
        let mut labels: Vec<String> = costs.into_iter().map(|it| it.0).collect();
        if labels.len() > MOST_TABLES {
            let more = labels.drain(MOST_TABLES..).count();
            labels.push(format!("{more} more"));
        }
        let sentences: Vec<String> = self.locks(statement).iter().map(|it| markdown(it)).collect();
        let hint = Hint {
            range: self.place_of(statement),
            label: labels.join("; ").replace(char::is_control, " "),
            tooltip: sentences.join("  \n"),
        };
        Some((hint, is_long))
    }

    fn does_harm(&self, statement: &Applied) -> bool {
        let harms = [Kind::DataLoss, Kind::Blocks, Kind::Breaks];
        self.findings_of(statement).iter().any(|it| harms.contains(&it.kind))
    }
}

/// What a statement costs one table, and whether that grows with the table.
fn cost(statement: &Applied, table: &Table) -> Option<(String, bool)> {
    if let Some(alters) = statement.alterations().find(|it| it.table.id == table.id) {
        return Some(alteration_cost(alters));
    }
    let held = statement.held.iter().filter(|it| it.table.id == table.id).map(|it| it.mode).max();
    let (own, name) = (statement.lock_on(table.id), &table.name);
    let work = statement.works_on(table.id).max_by_key(|it| it.rewrite);
    let Some(work) = work else {
        return own
            .filter(|it| it.blocks_writes())
            .map(|it| (format!("{it} on {name}, brief"), false));
    };
    let verb = if work.rewrite { "rewrites" } else { "scans" };
    match own.max(held) {
        Some(lock) if !lock.blocks_writes() => None,
        Some(lock) if held > own => Some((format!("{lock} still held, {verb} {name}"), true)),
        Some(lock) => Some((format!("{lock}, {verb} {name}"), true)),
        None => work.rewrite.then(|| (format!("{verb} {name}"), true)),
    }
}

fn alteration_cost(alters: &Alters) -> (String, bool) {
    let Alters { table: Table { name, .. }, algorithm, .. } = alters;
    let verb = match (algorithm, alters.rewrite) {
        (Algorithm::Instant, _) => return (format!("INSTANT on {name}"), false),
        (Algorithm::Copy, _) => "copies",
        (Algorithm::Inplace, true) => "rebuilds",
        (Algorithm::Inplace, false) => "changes",
    };
    let writes = if alters.stalls_writes() { "blocks writes" } else { "online" };
    let is_long = !alters.is_empty && (alters.rewrite || alters.stalls_writes());
    (format!("{algorithm} {writes}, {verb} {name}"), is_long)
}
