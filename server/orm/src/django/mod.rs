//! Django: a list of operations on models, which it turns into SQL by comparing the models before
//! and after each.

mod advice;
mod apply;
mod editor;
mod expression;
mod field;
mod layout;
mod literal;
mod models;
mod names;
mod operation;
mod part;
mod postgres;
mod python;
mod raw;
mod state;
mod types;
mod value;

use std::sync::Arc;

use editor::Editor;
use forewarn_base::{Dialect, Target, TextRange};
use forewarn_code::{Node, Program};
use layout::Settings;
use operation::{Planner, Step};
use python::Scripts;
use state::State;

use crate::writer::Writer;
use crate::{File, Reader};

pub(crate) struct Django {
    program: Arc<Program>,
    app: String,
    settings: Settings,
}

/// The models around the last migration: the next starts from `after`, its way down from `before`.
#[derive(Default)]
struct Memory {
    before: State,
    after: State,
}

impl Django {
    pub fn open(file: &File<'_>) -> Option<Self> {
        let project = file.history.django.as_ref()?;
        let (user_app, user_model) = project.user_model.split_once('.')?;
        let settings = Settings {
            target: file.history.target.unwrap_or(Target::newest(Dialect::Postgres)),
            user_model: (user_app.to_owned(), user_model.to_lowercase()),
            auto_field: project.auto_field.clone(),
        };
        let app = project.app_of(&file.migration.up)?.label.clone();
        Some(Self { program: file.program.clone(), app, settings })
    }

    /// Reads the operations, starting from these models. Gives the models that they leave.
    fn plan(&self, out: &mut Writer, state: State) -> (Scripts, Vec<Step>, State) {
        let (scripts, class) = Scripts::load(out, &self.program);
        let is_atomic = scripts.attribute("atomic").and_then(|it| it.as_bool()) != Some(false);
        out.execution.wrapped = is_atomic && !self.settings.target.dialect.is_mysql_family();
        out.execution.concurrently_needs =
            is_atomic.then_some("set `atomic = False` on the Migration class");
        out.execution.sqlite.foreign_keys = Some(false);
        let mut planner = Planner { app: &self.app, settings: &self.settings, state };
        let methods = class.iter().filter_map(Node::as_class).flat_map(|it| &it.body);
        let is_own_way = |it: &&Node| {
            let name = it.as_function().and_then(|it| it.name.as_deref());
            matches!(name, Some("apply" | "__init__" | "operations" | "mutate_state"))
        };
        let listed = scripts
            .attribute("operations")
            .filter(|it| class.is_some() && it.as_function().is_none());
        let mut steps = listed.map(|it| planner.plan(&it)).unwrap_or_default();
        let no_class = class.is_none().then(|| crate::run::unknown(TextRange::default()));
        steps.extend(
            methods.filter(is_own_way).chain(&no_class).take(1).flat_map(|it| planner.plan(it)),
        );
        (scripts, steps, planner.state)
    }

    fn send(&self, out: &mut Writer, scripts: &mut Scripts, steps: &[Step]) {
        let mut editor = Editor::new(out, self.settings.target);
        apply::apply(&mut editor, scripts, &self.settings, steps);
        editor.send_deferred();
    }
}

impl Reader for Django {
    fn up(&self, out: &mut Writer) {
        let before = out.recall::<Memory>().unwrap_or_default().after.clone();
        let (mut scripts, steps, after) = self.plan(out, before.clone());
        self.send(out, &mut scripts, &steps);
        out.remember(Memory { before, after });
    }

    fn down(&self, out: &mut Writer) -> bool {
        let before = out.recall::<Memory>().unwrap_or_default().before.clone();
        let (mut scripts, steps, _) = self.plan(out, before);
        let is_reversible = steps.iter().all(apply::is_reversible);
        if is_reversible {
            self.send(out, &mut scripts, &steps);
        }
        is_reversible
    }
}
