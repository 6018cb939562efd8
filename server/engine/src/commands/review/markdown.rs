//! A review as a pull request's comment.

use super::{BreakingChange, Concerned, ReviewReport};
use crate::commands::Note;
use crate::markdown::{code, document, prose};
use crate::words::sentence;

/// GitHub refuses a comment of over 65,536 characters. The JSON has everything.
const CHANGES_BUDGET: usize = 40_000;
const LIST_BUDGET: usize = 4_000;
pub(super) const MOST_PLACES: usize = 8;
pub(super) const MOST_FILES: usize = 5;

impl ReviewReport {
    pub(in crate::commands) fn markdown(&self) -> String {
        let section = |title: &str, body: String| {
            if body.is_empty() { body } else { format!("## {title}\n\n{body}") }
        };
        let mut changes =
            within(CHANGES_BUDGET, self.breaking_changes.iter().map(|it| self.change(it)));
        let rest = more(self.breaking_changes.len(), changes.len());
        changes.extend(rest.map(|it| format!("… {it}: `--format json` has them all.")));
        let steps = |all: &[String], mark: &str| {
            let mut lines =
                within(LIST_BUDGET, all.iter().map(|it| format!("{mark} {}", prose(it))));
            lines.extend(more(all.len(), lines.len()).map(|it| format!("{mark} … {it}")));
            lines.join("\n")
        };
        let hot_spots = self
            .hot_spot_rows()
            .map(|(path, why)| format!("- {}: {why}\n", self.links.to(path, None)));
        document([
            format!("# Review: {}", self.verdict.name()),
            self.requirement.iter().map(|it| format!("> {}", code(it))).collect(),
            prose(&self.subject()),
            steps(&self.deciding_factors, "-"),
            section("Breaking changes", changes.join("\n\n")),
            section("Pre-flight checklist", steps(&self.checklist, "- [ ]")),
            section("Rollback", steps(self.rollback.as_deref().unwrap_or_default(), "1.")),
            section("Scope", self.scope_table()),
            section("Hot spots", hot_spots.collect::<String>().trim_end().into()),
            section("Notes", steps(&self.notes, "-")),
        ])
    }

    fn change(&self, change: &BreakingChange) -> String {
        let BreakingChange { kind, severity, at, locations, .. } = change;
        let (severity, title) = (sentence(severity.name()), sentence(&at.message));
        let item = |it: &Concerned| format!("- {}: {}", self.place(&it.at), prose(&it.words()));
        let mut items: Vec<String> = locations.iter().take(MOST_PLACES).map(item).collect();
        items.extend(more(locations.len(), MOST_PLACES).map(|it| format!("- … {it}")));
        let blocks = [
            format!("### {}, {}: {}", severity.trim_end_matches('.'), kind.name(), self.place(at)),
            prose(&title),
            items.join("\n"),
            format!(
                "**Migration path:** {}",
                prose(&format!("{}.", change.migration_path.trim_end_matches('.')))
            ),
        ];
        document(blocks).trim_end().to_owned()
    }

    fn scope_table(&self) -> String {
        let row = |(name, all): (&str, &[String])| {
            let shown = all
                .iter()
                .take(MOST_FILES)
                .map(|it| if name == "Modules" { code(it) } else { self.links.to(it, None) });
            let shown: Vec<String> = shown.chain(more(all.len(), MOST_FILES)).collect();
            format!("\n| {name} | {} | {} |", all.len(), shown.join(", ").replace('|', "\\|"))
        };
        let rows: String = self.scope.rows().into_iter().map(row).collect();
        if rows.is_empty() { rows } else { format!("| | Count | Which |\n|---|--:|---|{rows}") }
    }

    fn place(&self, at: &Note) -> String {
        self.links.to(&at.path, Some(at.line))
    }
}

impl Concerned {
    /// Its message without its place, and with the doubt if that does not say it.
    pub(super) fn words(&self) -> String {
        let message = self.at.message.trim_end_matches(" here");
        let is_plain = self.certain || message.contains("possibly") || message.contains(" may ");
        if is_plain { message.to_owned() } else { format!("possibly, {message}") }
    }
}

/// The first blocks, as long as they fit in so many bytes together.
fn within(budget: usize, blocks: impl Iterator<Item = String>) -> Vec<String> {
    let mut used = 0;
    let fits = |block: &String| {
        used += block.len();
        used <= budget
    };
    blocks.take_while(fits).collect()
}

/// "and 3 more".
pub(super) fn more(total: usize, shown: usize) -> Option<String> {
    (total > shown).then(|| format!("and {} more", total - shown))
}
