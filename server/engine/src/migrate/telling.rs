//! The report of `migrate` for people, as text and as Markdown.

use forewarn_base::Kind;

use super::{
    Consented, Hazard, MigrateOutcome, MigrateReport, MigrationPlan, MigrationState, State,
};
use crate::commands::MigrateAction;
use crate::markdown;

enum Part {
    Sentences(Vec<String>),
    List(&'static str, Vec<String>),
    Verbatim(&'static str, String),
}

impl MigrateReport {
    pub fn text(&self) -> String {
        let one_line = |text: &String| text.replace(['\r', '\n'], " ");
        let indented =
            |heading: &str, lines: Vec<String>| format!("{heading}:\n  {}", lines.join("\n  "));
        let parts = self.parts().into_iter().map(|part| match part {
            Part::Sentences(all) => all.iter().map(one_line).collect::<Vec<_>>().join("\n"),
            Part::List(heading, items) => indented(heading, items.iter().map(one_line).collect()),
            Part::Verbatim(heading, text) => {
                indented(heading, text.lines().map(Into::into).collect())
            }
        });
        parts.collect::<Vec<_>>().join("\n\n")
    }

    pub(crate) fn markdown(&self) -> String {
        let parts = self.parts().into_iter().map(|part| match part {
            Part::Sentences(all) => {
                all.iter().map(|it| markdown::prose(it)).collect::<Vec<_>>().join("\n\n")
            }
            Part::List(heading, items) => format!("## {heading}\n\n{}", markdown::list(&items)),
            Part::Verbatim(heading, text) => {
                format!("## {heading}\n\n{}", markdown::block("", &text))
            }
        });
        markdown::document([format!("# Migrate {}", self.action_word())].into_iter().chain(parts))
    }

    fn action_word(&self) -> &'static str {
        match self.action {
            MigrateAction::Up => "up",
            MigrateAction::Status => "status",
            MigrateAction::Down => "down",
        }
    }

    fn parts(&self) -> Vec<Part> {
        let mut facts =
            vec![format!("Tool: {} in `{}`, {}", self.tool.title(), self.dir, self.action_word())];
        facts.extend(self.connection_source.is_some().then(|| self.database_sentence()));
        facts
            .extend(self.run_in.iter().filter(|it| *it != ".").map(|it| format!("Run in: `{it}`")));
        let consent = match self.consent {
            Consented::NotNeeded => "not needed",
            Consented::Needed => "needed",
            Consented::Mismatched => "given for another plan",
            Consented::Given => "given",
        };
        facts.extend(
            (self.outcome != MigrateOutcome::Refused).then(|| format!("Consent: {consent}")),
        );
        let mut parts = vec![
            Part::Sentences(facts),
            Part::Verbatim("Command", self.command.clone().unwrap_or_default()),
        ];
        parts.extend(self.reversing_sql.clone().map(|sql| Part::Verbatim("Reversing SQL", sql)));
        let mut ending = self.notes.clone();
        if let Some(plan) = &self.plan {
            parts.extend(self.plan_parts(plan));
            ending.splice(0..0, plan.notes.clone());
        }
        parts.push(Part::Verbatim("Output", self.output.trim_matches('\n').to_owned()));
        if self.action == MigrateAction::Status {
            let pending = self.migrations.iter().filter(|it| it.state == State::Pending);
            parts.push(Part::List("Pending", pending.map(name).collect()));
        }
        ending.push(self.summary.clone());
        let version = self.version.as_ref().map_or("none".into(), |it| format!("`{it}`"));
        ending.extend(self.has_status.then(|| format!("Version now: {version}")));
        ending.retain(|it| !it.is_empty());
        parts.push(Part::Sentences(ending));
        parts.retain(|part| match part {
            Part::Sentences(items) | Part::List(_, items) => !items.is_empty(),
            Part::Verbatim(_, text) => !text.trim().is_empty(),
        });
        parts
    }

    fn plan_parts(&self, plan: &MigrationPlan) -> [Part; 4] {
        let is_up = self.action == MigrateAction::Up;
        let of_kind = |kind| {
            let found = plan.findings.iter().filter(move |it| it.kind == kind);
            found
                .map(|Hazard { path, line, message, .. }| format!("{path}:{line}: {message}"))
                .collect()
        };
        let losses = plan.losses.iter().map(|it| format!("`{}` {}", it.migration, it.lost.message));
        let heading = match (is_up, plan.may_undo_everything) {
            (true, _) => "Migrations to apply",
            (false, true) => "Migrations that may be undone",
            (false, false) => "Migrations to undo",
        };
        [
            Part::Verbatim("Recipe", plan.recipe.clone().unwrap_or_default().join("\n")),
            Part::List(heading, plan.migrations.iter().map(name).collect()),
            Part::List("Data lost", if is_up { of_kind(Kind::DataLoss) } else { losses.collect() }),
            Part::List("Will fail", of_kind(Kind::Fails)),
        ]
    }
}

fn name(migration: &MigrationState) -> String {
    format!("`{}`", migration.name)
}
