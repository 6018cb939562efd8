//! A review at a terminal, which ends with its verdict.

use super::markdown::{MOST_FILES, MOST_PLACES, more};
use super::{BreakingChange, Concerned, ReviewReport};

impl ReviewReport {
    pub fn text(&self) -> String {
        let section = |title: &str, lines: Vec<String>| match lines.is_empty() {
            true => Vec::new(),
            false => [title.to_owned()]
                .into_iter()
                .chain(lines.iter().map(|it| format!("  {it}")))
                .collect(),
        };
        let row = |(name, all): (&str, &[String])| {
            let shown: Vec<String> =
                all.iter().take(MOST_FILES).cloned().chain(more(all.len(), MOST_FILES)).collect();
            format!("{name:<21} {:>4}  {}", all.len(), shown.join(", ")).trim_end().to_owned()
        };
        let steps =
            self.rollback.iter().flatten().zip(1..).map(|(it, number)| format!("{number}. {it}"));
        let sections = [
            section(
                "Pre-flight checklist",
                self.checklist.iter().map(|it| format!("[ ] {it}")).collect(),
            ),
            section("Rollback", steps.collect()),
            section("Scope", self.scope.rows().into_iter().map(row).collect()),
            section(
                "Hot spots",
                self.hot_spot_rows().map(|(path, why)| format!("{path}: {why}")).collect(),
            ),
            [self.subject()].into_iter().chain(self.notes.iter().cloned()).collect(),
            section(&format!("Verdict: {}", self.verdict.name()), self.deciding_factors.clone()),
        ];
        let blocks =
            self.breaking_changes.iter().map(change).chain(sections).filter(|it| !it.is_empty());
        // A name or a path may hold a line break.
        let block = |lines: Vec<String>| {
            lines.iter().map(|it| it.replace(['\r', '\n'], " ") + "\n").collect()
        };
        blocks.map(block).collect::<Vec<String>>().join("\n")
    }
}

fn change(change: &BreakingChange) -> Vec<String> {
    let BreakingChange { kind, severity, at, locations, .. } = change;
    let place = |it: &Concerned| format!("  {}:{}  {}", it.at.path, it.at.line, it.words());
    let mut lines = vec![
        format!("{}[{}]: {}", severity.name(), kind.name(), at.message),
        format!(" --> {}:{}:{}", at.path, at.line, at.column),
    ];
    lines.extend(locations.iter().take(MOST_PLACES).map(place));
    lines.extend(
        more(locations.len(), MOST_PLACES)
            .map(|it| format!("  {it}: `--format json` has them all")),
    );
    lines.push(format!("migration path: {}", change.migration_path));
    lines
}
