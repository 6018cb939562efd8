//! Files that the tool will not run, and checksums that it will not accept.

use std::path::{Path, PathBuf};

use forewarn_base::{Edit, Fix, Location, Safety, Snapshot, TextRange};
use forewarn_migrations::{NewFile, StaleSum, Tool, journal_with, stale_sum};

use super::{Review, rule};
use crate::engine::is_sql;

/// Dumps and seeds that are kept beside migrations, and are not meant to run with them.
const BYSTANDERS: [&str; 6] = ["schema", "structure", "seed", "dump", "fixture", "template"];

fn is_meant_to_run(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_bystander = !is_sql(path) || BYSTANDERS.iter().any(|it| name.contains(it));
    name.contains(|it: char| it.is_ascii_digit()) || !is_bystander
}

impl Review<'_, '_> {
    /// `is_wanted` is given each file, and whether it is new or changed.
    pub(super) fn skipped_files(&mut self, is_wanted: &dyn Fn(&Path, bool) -> bool) {
        let history = &self.track.history;
        for skipped in
            history.skipped.iter().filter(|it| it.is_mistake && history.unsupported.is_none())
        {
            let (path, files) = (&skipped.path, &self.session.files);
            let is_changed = self
                .base
                .as_ref()
                .is_some_and(|it| it.revision.differs(path, files.text(path).ok().as_deref()));
            if !is_meant_to_run(path) || !is_wanted(path, is_changed) {
                continue;
            }
            let entry = journal_with(files, history, path, std::time::SystemTime::now());
            let fix = entry
                .and_then(|it| self.replacement("Add it to the journal", Safety::NeedsReview, it));
            let help = match history.tool {
                Tool::Drizzle => "add it to `meta/_journal.json`, or delete it",
                _ => "rename it as the tool expects, or move it out of the folder",
            };
            let message = format!("this file will not run: {}", skipped.reason);
            self.report(&rule::SKIPPED_FILE, path, message, help).fixes.extend(fix);
        }
    }

    /// Told on the first judged file that the sum is wrong about. Atlas refuses every command
    /// whichever file it is, so for a `whole` history it is otherwise told on the sum itself.
    pub(super) fn stale_sum(&mut self, judged: &[(usize, PathBuf)], whole: bool) {
        let Some(stale) = stale_sum(&self.session.files, &self.track.history) else { return };
        let wrong = judged.iter().map(|it| &it.1).find(|it| stale.differing.contains(it));
        if let Some(path) = wrong.or(whole.then_some(&stale.fresh.path)) {
            self.report_stale(path, &stale);
        }
    }

    fn report_stale(&mut self, path: &Path, stale: &StaleSum) {
        let name = |it: &Path| format!("`{}`", it.file_name().unwrap_or_default().display());
        let about = match stale.differing.first() {
            _ if path != stale.fresh.path => "this file".to_owned(),
            Some(first) => name(first),
            None => "itself".to_owned(),
        };
        // A fresh sum would hide an edit to a file that has been applied.
        let are_new = self.base.is_some() && stale.differing.iter().all(|it| !self.is_on_base(it));
        let fix = self.replacement(
            "Refresh atlas.sum",
            if are_new { Safety::Safe } else { Safety::NeedsReview },
            stale.fresh.clone(),
        );
        let message =
            format!("`atlas.sum` does not match {about}, so Atlas will refuse to migrate");
        self.report(&rule::STALE_CHECKSUM, path, message, "run `atlas migrate hash`")
            .fixes
            .extend(fix);
    }

    pub(super) fn replacement(&self, title: &str, safety: Safety, file: NewFile) -> Option<Fix> {
        let range = TextRange::of(&self.session.files.text(&file.path).ok()?);
        let edit = Edit { location: Location { path: file.path.into(), range }, text: file.text };
        Some(Fix { title: title.to_owned(), safety, edits: vec![edit] })
    }
}
