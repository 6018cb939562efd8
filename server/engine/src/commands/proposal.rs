//! The result of `propose`: why a batch is rejected, or what it would change.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use forewarn_base::{Dialect, LineIndex, Needs, Snapshot};
use forewarn_host::relative;
use forewarn_migrations::{Content, NewFile, Tool};
use forewarn_schema::propose::{Convention, Problem};
use forewarn_schema::{ChangeKind, Difference};
use serde::Serialize;

use crate::markdown;
use crate::models::ModelChange;
use crate::propose::{AcceptedFinding, Proposed};
use crate::words::count;

const MOST_ERRORS: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Status {
    Rejected,
    Proposed,
    Written,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ProposeReport {
    pub status: Status,
    pub errors: Vec<Problem>,
    #[serde(flatten)]
    pub answer: Option<Answer>,
    pub notes: Vec<String>,
    #[serde(skip)]
    pub(super) open: Option<PathBuf>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Answer {
    pub dir: String,
    pub tool: Tool,
    pub dialect: Option<Dialect>,
    pub diff: Vec<Difference>,
    pub migrations: Vec<ProposedMigration>,
    pub files: Vec<ProposedFile>,
    pub accepted: Vec<AcceptedFinding>,
    pub conventions: Vec<FollowedConvention>,
    pub model_changes: Vec<ModelChange>,
    pub apply_command: String,
    pub run_in: String,
    pub token: String,
    #[serde(skip)]
    keeps_downs: bool,
}

#[derive(Debug, Serialize)]
pub struct ProposedMigration {
    pub path: String,
    /// Plain SQL, whatever the file's language.
    pub up: String,
    pub down: String,
    /// False where it must run with no transaction around it.
    pub transaction: bool,
}

#[derive(Debug, Serialize)]
pub struct ProposedFile {
    pub path: String,
    /// False for a journal or a checksum file that is brought up to date.
    pub new: bool,
    pub text: String,
}

#[derive(Debug, Serialize)]
pub struct FollowedConvention {
    pub topic: &'static str,
    pub habit: String,
    pub count: usize,
    pub of: usize,
    pub path: String,
    pub line: usize,
}

/// A heading, and what stands under it.
enum Section<'a> {
    List(&'static str, Vec<String>),
    Code(String, &'a str),
}

/// The index of the operation that a path lies in.
fn operation_of(path: &str) -> Option<usize> {
    path.strip_prefix("$.operations[")?.split(']').next()?.parse().ok()
}

impl ProposeReport {
    pub(super) fn rejected(mut errors: Vec<Problem>) -> Self {
        let mut seen = HashSet::new();
        errors.retain(|it| seen.insert((it.path.clone(), it.message.clone())));
        errors.sort_by_key(|it| operation_of(&it.path));
        let more = errors.len().saturating_sub(MOST_ERRORS);
        errors.truncate(MOST_ERRORS);
        let notes =
            Vec::from_iter((more > 0).then(|| format!("Left out: {}.", count(more, "more error"))));
        Self { status: Status::Rejected, errors, answer: None, notes, open: None }
    }

    pub(super) fn proposed(
        proposed: &Proposed,
        model_changes: Vec<ModelChange>,
        token: &str,
        files: &dyn Snapshot,
        cwd: &Path,
    ) -> Self {
        let Proposed { differences, contents, filled, .. } = proposed;
        let plan = &filled.plan;
        let migration = |(content, path): (&Content, &PathBuf)| ProposedMigration {
            path: relative(cwd, path),
            up: content.up.to_sql(),
            down: content.down.to_sql(),
            transaction: content.up.needs != Needs::NoTransaction,
        };
        let file = |new, it: &NewFile| ProposedFile {
            path: relative(cwd, &it.path),
            new,
            text: it.text.clone(),
        };
        let convention = |it: &Convention| {
            let place = proposed.before.place(&it.example);
            let text = files.text(&place.path).unwrap_or_default();
            let (path, line) = (
                relative(cwd, &place.path),
                LineIndex::new(&text).position(&text, place.range.start).line,
            );
            FollowedConvention {
                topic: it.topic,
                habit: it.habit.clone(),
                count: it.count,
                of: it.of,
                path,
                line,
            }
        };
        // Only what is new has conventions to follow.
        let adds = differences.iter().any(|it| it.change == ChangeKind::Added);
        let answer = Answer {
            dir: relative(cwd, &plan.dir),
            tool: plan.tool,
            dialect: plan.target.map(|it| it.dialect),
            diff: differences.clone(),
            migrations: contents.iter().zip(&filled.ups).map(migration).collect(),
            files: plan
                .create
                .iter()
                .map(|it| file(true, it))
                .chain(plan.update.iter().map(|it| file(false, it)))
                .collect(),
            accepted: proposed.accepted.clone(),
            conventions: proposed.conventions.iter().filter(|_| adds).map(convention).collect(),
            model_changes,
            apply_command: plan.apply_command.clone(),
            run_in: relative(cwd, &plan.run_in),
            token: token.to_owned(),
            keeps_downs: filled.keeps_downs,
        };
        let mut notes = [proposed.notes.as_slice(), &plan.notes].concat();
        notes.extend((!filled.keeps_downs).then(|| {
            "This folder keeps no rollbacks, so the down SQL goes into no file.".to_owned()
        }));
        let mut seen = HashSet::new();
        notes.retain(|it| seen.insert(it.clone()));
        Self {
            status: Status::Proposed,
            errors: Vec::new(),
            answer: Some(answer),
            notes,
            open: None,
        }
    }

    /// How it ended, in a sentence or two.
    pub fn verdict(&self) -> String {
        let Some(answer) = &self.answer else {
            return format!(
                "Rejected with {}, so nothing was written.",
                count(self.errors.len(), "error")
            );
        };
        let engine = answer.dialect.map(|it| format!(" on {it}")).unwrap_or_default();
        let what = format!(
            "{} for {}{engine}",
            count(answer.migrations.len(), "migration"),
            answer.tool.title()
        );
        let place =
            if answer.run_in == "." { String::new() } else { format!(" in `{}`", answer.run_in) };
        match self.status {
            Status::Written => {
                format!("Wrote {what}. To apply, run `{}`{place}.", answer.apply_command)
            }
            _ => {
                format!("Proposed {what}. Nothing is written until you accept, or give `--write`.")
            }
        }
    }

    fn sections(&self) -> Vec<Section<'_>> {
        let error = |it: &Problem| {
            let code = serde_json::json!(it.code).as_str().unwrap_or_default().to_owned();
            let rule = it.rule.map(|it| format!(" {it}")).unwrap_or_default();
            let help = it.help.as_ref().map(|it| format!("; {it}")).unwrap_or_default();
            format!("`{}` ({code}{rule}): {}{help}", it.path, it.message)
        };
        let mut sections = vec![Section::List("Errors", self.errors.iter().map(error).collect())];
        sections.extend(self.answer.iter().flat_map(Answer::sections));
        sections.push(Section::List("Notes", self.notes.clone()));
        sections.retain(|it| !matches!(it, Section::List(_, items) if items.is_empty()));
        sections
    }

    /// For a terminal, which must still clean it of control characters.
    pub fn text(&self) -> String {
        let indented = |line: &str| format!("  {line}").trim_end().to_owned() + "\n";
        let section = |it: Section<'_>| match it {
            Section::List(title, items) => {
                format!(
                    "{title}:\n{}\n",
                    items
                        .iter()
                        .map(|it| indented(&it.replace(['\r', '\n'], " ")))
                        .collect::<String>()
                )
            }
            Section::Code(title, code) => {
                format!("{title}:\n{}\n", code.lines().map(indented).collect::<String>())
            }
        };
        self.sections().into_iter().map(section).collect::<String>() + &self.verdict()
    }

    pub(super) fn markdown(&self) -> String {
        let section = |it: Section<'_>| match it {
            Section::List(title, items) => format!("## {title}\n\n{}", markdown::list(&items)),
            Section::Code(title, code) => {
                let extension =
                    title.rsplit('.').next().filter(|it| it.chars().all(char::is_alphanumeric));
                let block = markdown::block(extension.unwrap_or("sql"), code);
                format!("## {}\n\n{block}", markdown::code(&title))
            }
        };
        let head = ["# Proposed change".to_owned(), markdown::prose(&self.verdict())];
        markdown::document(head.into_iter().chain(self.sections().into_iter().map(section)))
    }
}

impl Answer {
    fn sections(&self) -> Vec<Section<'_>> {
        let mut sections =
            vec![Section::List("Schema", self.diff.iter().map(|it| it.message.clone()).collect())];
        let (new, updated): (Vec<_>, Vec<_>) = self.files.iter().partition(|it| it.new);
        sections.extend(new.iter().map(|it| Section::Code(it.path.clone(), &it.text)));
        if !self.keeps_downs {
            let downs = self.migrations.iter().rev().filter(|it| !it.down.is_empty());
            sections.extend(
                downs.map(|it| Section::Code(format!("To undo {} by hand", it.path), &it.down)),
            );
        }
        let accepted =
            |it: &AcceptedFinding| format!("{} (`{}`): {}", it.message, it.rule, it.reason);
        let convention = |it: &FollowedConvention| {
            let FollowedConvention { topic, habit, count, of, path, line } = it;
            format!("{}: {habit} ({count} of {of}, as at `{path}:{line}`)", topic.replace('-', " "))
        };
        sections.extend([
            Section::List(
                "Kept in step",
                updated.iter().map(|it| format!("`{}`", it.path)).collect(),
            ),
            Section::List("Accepted", self.accepted.iter().map(accepted).collect()),
            Section::List("Conventions", self.conventions.iter().map(convention).collect()),
            Section::List(
                "Change the models too",
                self.model_changes.iter().map(ModelChange::sentence).collect(),
            ),
        ]);
        sections
    }
}
