//! The work in order: the schema, the code, its callers and its tests.

use std::path::Path;

use forewarn_analysis::plan::Role;
use forewarn_host::{absolute, relative};
use serde::{Deserialize, Serialize};

use super::context::Context;
use super::files::{Files, Symbol};
use super::prompt;
use super::risks::Risks;
use crate::Error;
use crate::page::Page;
use crate::pools::in_pool;
use crate::survey::{Depth, Part, Survey};

/// Of the files that only may need a change, in one task.
const MOST_FILES: usize = 8;

#[derive(Serialize, Deserialize)]
pub(super) struct Tasks {
    pub(super) tasks: Vec<Task>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Task {
    pub(super) id: u32,
    pub(super) kind: Kind,
    pub(super) title: String,
    pub(super) depends_on: Vec<u32>,
    pub(super) files: Vec<String>,
    pub(super) symbols: Vec<Symbol>,
    pub(super) acceptance: Vec<String>,
    pub(super) prompt: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Kind {
    Schema,
    Code,
    Callers,
    Tests,
}

/// A task's files, each with why it is there.
#[derive(Default)]
pub(super) struct Chosen(pub(super) Vec<(String, String)>);

struct Planner<'a, 's> {
    survey: &'a Survey<'s>,
    files: &'a Files,
    risks: &'a Risks,
}

impl Tasks {
    pub(super) fn of(
        survey: &Survey<'_>,
        requirement: &str,
        files: &Files,
        risks: &Risks,
        context: &Context,
    ) -> Result<Self, Error> {
        let mut tasks = Vec::new();
        for (id, (kind, title, chosen)) in
            (1..).zip(Planner { survey, files, risks }.work(requirement)?)
        {
            let own = files.files.iter().filter(|it| chosen.has(&it.path));
            let mut task = Task {
                id,
                kind,
                title,
                depends_on: (id > 1).then(|| id - 1).into_iter().collect(),
                files: chosen.0.iter().map(|it| it.0.clone()).collect(),
                symbols: own.flat_map(|it| it.symbols.clone()).collect(),
                acceptance: acceptance(kind, context),
                prompt: String::new(),
            };
            task.prompt =
                prompt::write(&task, &chosen, requirement, (files, risks, context), survey.cwd);
            tasks.push(task);
        }
        Ok(Self { tasks })
    }

    pub(super) fn write_outline(&self, page: &mut Page) {
        page.heading("Tasks").list(self.tasks.iter().map(|it| match it.files_to_name() {
            [] => format!("Task {}: {}", it.id, it.title),
            files => format!("Task {}: {}: `{}`", it.id, it.title, files.join("`, `")),
        }));
    }

    pub(super) fn write_prompts(&self, page: &mut Page) {
        for task in &self.tasks {
            page.heading(format!("Prompt for task {}", task.id)).code("markdown", &task.prompt);
        }
    }
}

impl Task {
    /// After its title, which for a migration has the folder already.
    pub(super) fn files_to_name(&self) -> &[String] {
        if self.kind == Kind::Schema { &[] } else { &self.files }
    }
}

impl Part for Tasks {
    fn write(&self, page: &mut Page) {
        self.write_outline(page);
        self.write_prompts(page);
    }
}

impl Chosen {
    fn has(&self, path: &str) -> bool {
        self.0.iter().any(|it| it.0 == path)
    }

    fn add(&mut self, path: &str, why: impl Into<String>) {
        if !self.has(path) {
            self.0.push((path.into(), why.into()));
        }
    }

    /// For a file that only may need a change.
    fn offer(&mut self, path: &str, why: impl Into<String>) {
        if self.0.len() < MOST_FILES {
            self.add(path, why);
        }
    }
}

impl Planner<'_, '_> {
    /// Only what applies.
    fn work(&self, requirement: &str) -> Result<Vec<(Kind, String, Chosen)>, Error> {
        let schema = self.schema();
        let (mut callers, mut tests) = self.broken_users();
        let mut code = Chosen::default();
        for risk in self.risks.risks.iter().filter(|it| it.kind != "data") {
            code.add(&risk.at.path, &risk.message);
        }
        for data in self.files.data.iter().filter(|_| schema.is_some()) {
            data.models.iter().for_each(|it| code.add(it, format!("models `{}`", data.table)));
        }
        let migrations = self.survey.migration_files();
        let has_definers = !code.0.is_empty();
        for (at, file) in self.files.files.iter().enumerate() {
            match file.role {
                _ if migrations.contains(&*self.path(&file.path)) => {}
                Role::Migration | Role::Generated => {}
                Role::Test if file.tier <= 2 || tests.0.is_empty() => {
                    tests.offer(&file.path, &file.reason)
                }
                Role::Test => {}
                // Any doc has some of the words.
                Role::Docs if at > 0 && !is_named(&file.path, requirement) => {}
                // With nothing else to change, the best of them are the change itself.
                _ if callers.has(&file.path) && (has_definers || file.tier > 1) => {}
                _ if file.tier <= 2 || code.0.is_empty() => code.offer(&file.path, &file.reason),
                _ => {}
            }
        }
        callers.0.retain(|it| !code.has(&it.0));
        let must_change = !callers.0.is_empty();
        self.add_dependents(&code, (!must_change).then_some(&mut callers), &mut tests)?;
        let is_prose = |it: &(String, String)| self.role(&it.0) == Some(Role::Docs);
        let is_first = |role: Role| self.files.files.first().is_some_and(|it| it.role == role);
        let is_about_docs =
            is_first(Role::Docs) && code.0.first().is_some_and(is_prose) && schema.is_none();
        let mut work = Vec::from_iter(schema);
        if !code.0.is_empty() || (callers.0.is_empty() && work.is_empty() && !is_first(Role::Test))
        {
            let title = if is_about_docs { "Change the documentation" } else { "Change the code" };
            work.push((Kind::Code, title.into(), code));
        }
        if !callers.0.is_empty() && !is_about_docs {
            let title = if must_change { "Update the callers" } else { "Check the callers" };
            work.push((Kind::Callers, title.into(), callers));
        }
        if !is_about_docs {
            let title = if tests.0.is_empty() { "Add tests" } else { "Update the tests" };
            work.push((Kind::Tests, title.into(), tests));
        }
        Ok(work)
    }

    fn schema(&self) -> Option<(Kind, String, Chosen)> {
        let (survey, mut chosen) = (self.survey, Chosen::default());
        let all = survey.schemas().iter().map(|it| &it.0.history);
        let mut histories: Vec<_> = all.clone().collect();
        histories.retain(|it| self.files.histories().contains(&*survey.spell(&it.dir)));
        if histories.is_empty() {
            histories.extend(all.take(1));
        }
        if histories.is_empty() || !self.files.alters_schema {
            return None;
        }
        for history in &histories {
            let newest = history.migrations.last().map(|it| survey.spell(&it.up));
            let model =
                newest.map(|it| format!(". Follow the style of `{it}`, and do not edit it"));
            let why = format!("the new migration goes here{}", model.unwrap_or_default());
            chosen.add(&survey.spell(&history.dir), why);
        }
        let dirs: Vec<String> = histories.iter().map(|it| survey.spell(&it.dir)).collect();
        Some((Kind::Schema, format!("Write a migration in `{}`", dirs.join("`, `")), chosen))
    }

    /// The code and the tests that use what the requirement would break.
    fn broken_users(&self) -> (Chosen, Chosen) {
        let (mut callers, mut tests) = (Chosen::default(), Chosen::default());
        for risk in &self.risks.risks {
            for at in &risk.uses {
                let own =
                    if self.role(&at.path) == Some(Role::Test) { &mut tests } else { &mut callers };
                own.add(&at.path, format!("line {} uses what changes at {}", at.line, risk.at));
            }
        }
        (callers, tests)
    }

    /// The files that use the code of the first tier.
    fn add_dependents(
        &self,
        code: &Chosen,
        mut callers: Option<&mut Chosen>,
        tests: &mut Chosen,
    ) -> Result<(), Error> {
        if self.survey.options.depth == Depth::Quick {
            return Ok(());
        }
        let index = &self.survey.code()?.index;
        let graph = in_pool(|| index.graph());
        for file in self.files.files.iter().filter(|it| it.tier == 1 && code.has(&it.path)) {
            for user in graph.users_of(&self.path(&file.path)) {
                let (path, why) = (self.survey.spell(user), format!("uses `{}`", file.path));
                let text = index.file(user).map_or("", |it| &*it.text);
                let is_used =
                    |it: &Symbol| text.contains(it.name.rsplit('.').next().unwrap_or_default());
                match (self.role(&path), &mut callers) {
                    (Some(Role::Test), _) => tests.offer(&path, why),
                    (Some(Role::Code), Some(callers))
                        if !code.has(&path) && file.symbols.iter().any(is_used) =>
                    {
                        callers.offer(&path, why);
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }

    fn path(&self, spelt: &str) -> std::path::PathBuf {
        absolute(self.survey.cwd, Path::new(spelt))
    }

    fn role(&self, spelt: &str) -> Option<Role> {
        Role::of(&relative(self.survey.root(), &self.path(spelt)))
    }
}

fn is_named(path: &str, requirement: &str) -> bool {
    let stem = Path::new(path).file_stem().unwrap_or_default().to_string_lossy();
    requirement.to_lowercase().contains(&stem.to_lowercase())
}

fn acceptance(kind: Kind, context: &Context) -> Vec<String> {
    let (outcome, purposes): (&str, &[&str]) = match kind {
        Kind::Schema => {
            ("A new migration makes the change, and no earlier one is edited.", &["migrations"])
        }
        Kind::Code => ("The project does what the requirement describes.", &["typecheck", "lint"]),
        Kind::Callers => ("Every caller fits the changed code.", &["typecheck", "review"]),
        Kind::Tests => {
            ("A test fails without the change, and passes with it.", &["test", "review"])
        }
    };
    let checks = context.verification.iter().filter(|it| purposes.contains(&&*it.purpose));
    let checks = checks.map(|it| match &*it.purpose {
        "review" => format!("{} lists no breaking change that is not meant.", it.spelt()),
        _ => format!("{} passes.", it.spelt()),
    });
    [outcome.to_owned()].into_iter().chain(checks).collect()
}
