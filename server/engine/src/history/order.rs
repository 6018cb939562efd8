//! Versions that are taken, or that sort before those which databases have run.

use forewarn_base::{Snapshot, TextRange};
use forewarn_migrations::{Late, Migration, Tool};

use super::{Review, related, rule, shown};

const RENUMBER: &str = "give it a version after the newest, unless a database has run it";

impl Review<'_, '_> {
    pub(super) fn order(&mut self, judged: &[usize]) {
        let (history, merged) = (&self.track.history, self.merged.clone());
        let namesakes = history.namesakes(&merged);
        let is_merged = |it: &Migration| !it.repeatable && self.is_on_base(&it.up);
        let last_merged = self.base.as_ref().and_then(|_| merged.iter().rposition(is_merged));
        for migration in judged.iter().map(|&it| &history.migrations[it]) {
            let is_new = !self.is_on_base(&migration.up);
            let place = |it: &Migration| merged.position(&it.up);
            // Of two that share a version, the one that came later must give way.
            let is_older = |other: &&&Migration| match (is_new, !self.is_on_base(&other.up)) {
                (true, false) => true,
                (false, true) => false,
                _ => {
                    place(other) < place(migration)
                        || history
                            .position(&other.up)
                            .is_none_or(|it| judged.binary_search(&it).is_err())
                }
            };
            let sharing = namesakes.get(migration.up.as_path());
            if let Some(other) = sharing.and_then(|it| it.iter().find(is_older)) {
                self.duplicate(migration, other);
            } else if is_new
                && sharing.is_none()
                && !migration.version.is_empty()
                && let Some((at, last)) =
                    place(migration).zip(last_merged).filter(|(at, last)| at < last)
            {
                self.late(migration, &merged[at + 1..=last]);
            }
        }
    }

    /// "`0004_a.sql`", and where it is if this branch lacks it.
    fn other(&self, other: &Migration) -> String {
        let name = shown(self.track, other);
        match self.base.as_ref().filter(|_| self.is_on_base(&other.up)) {
            Some(comparison) => format!("`{name}` on {}", comparison.base.name),
            None => format!("`{name}`"),
        }
    }

    fn duplicate(&mut self, migration: &Migration, other: &Migration) {
        let tool = self.track.history.tool;
        let outcome = match tool {
            Tool::Plain => "their names decide which runs first".to_owned(),
            Tool::GolangMigrate | Tool::Goose | Tool::Flyway | Tool::Rails => {
                format!("{} will refuse to migrate", tool.title())
            }
            _ => format!("{} cannot record both as applied", tool.title()),
        };
        let message = format!(
            "version {} is also that of {}, so {outcome}",
            migration.version,
            self.other(other)
        );
        self.report_beside(&rule::DUPLICATE_VERSION, (migration, other), message);
    }

    fn late(&mut self, migration: &Migration, later: &[Migration]) {
        let (history, files) = (&self.track.history, &self.session.files);
        let (late, tool) = (history.late(files), history.tool.title());
        let outcome = match late {
            Late::Allowed => return,
            Late::Reordered => "runs it in another order than a new one does".to_owned(),
            Late::NeverRun => format!("never gets it from {tool}"),
            Late::Refused => format!("makes {tool} refuse it"),
        };
        // Where the tool copes, a base branch that has merely moved on is everyday life.
        let counts = |it: &&Migration| {
            self.is_on_base(&it.up) && (late != Late::Reordered || files.exists(&it.up))
        };
        if let Some(other) = later.iter().rfind(counts) {
            let message = format!(
                "it sorts before {}, and a database that has run that {outcome}",
                self.other(other)
            );
            self.report_beside(&rule::OUT_OF_ORDER, (migration, other), message);
        }
    }

    fn report_beside(
        &mut self,
        rule: &forewarn_schema::Rule,
        (own, other): (&Migration, &Migration),
        message: String,
    ) {
        let is_here = self.session.files.exists(&other.up);
        let note = is_here.then(|| related(&other.up, TextRange::default(), "the other is here"));
        self.report(rule, &own.up, message, RENUMBER).related.extend(note);
    }
}
