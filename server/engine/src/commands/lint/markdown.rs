//! `lint`'s report for editors.

use super::{LintReport, LinterRun};
use crate::commands::ReportedFinding;
use crate::markdown::{block, code, document, list, prose};

impl LintReport {
    pub(in crate::commands) fn markdown(&self) -> String {
        let rows = self.summary.categories().map(|(name, it)| format!("| {name} | {} |", it.words));
        let table = format!("| Check | Result |\n|---|---|\n{}", rows.join("\n"));
        let mut blocks = vec!["# Lint".into(), self.verdict()];
        if let Some(alarm) = self.alarm() {
            blocks.push(format!("**Warning:** {}", prose(&alarm)));
            blocks.push(files(&self.changed_during_check));
        }
        blocks.extend((!self.linters.is_empty()).then_some(table));
        blocks.push(list(&self.notes));
        blocks.extend(self.linters.iter().flat_map(|it| self.block_of(it)));
        if let Some(fixed) = self.fixed.as_ref().filter(|it| !it.is_empty()) {
            blocks.extend(["## Fixed files".into(), files(fixed)]);
        }
        document(blocks)
    }

    fn block_of(&self, linter: &LinterRun) -> Vec<String> {
        let mut blocks = vec![format!("## {}: {}", prose(&linter.title()), linter.outcome())];
        let fenced = |language, lines: &[String]| {
            (!lines.is_empty()).then(|| block(language, &lines.join("\n")))
        };
        blocks.extend(fenced("sh", &linter.commands));
        blocks.extend(linter.explanation().map(|it| prose(&it)));
        blocks.extend(fenced("text", &linter.excerpt()));
        let (shown, more) = self.shown(linter);
        blocks.push(shown.iter().map(ReportedFinding::markdown).collect::<Vec<_>>().join("\n"));
        blocks.extend(
            (more > 0).then(|| format!("And {more} more: `forewarn lint --show-all` lists them.")),
        );
        blocks
    }
}

fn files(paths: &[String]) -> String {
    paths.iter().map(|it| format!("- {}", code(it))).collect::<Vec<String>>().join("\n")
}
