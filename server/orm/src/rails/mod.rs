//! Rails: Active Record's migration methods.
//!
//! `session` follows the Ruby and makes an `operation` of each call. `reverse` inverts those of
//! `change`, and `sender` writes the SQL of each, with one module for each kind of object.

mod advice;
mod columns;
mod constraints;
mod copying;
mod defaults;
mod definition;
mod indexes;
mod models;
mod names;
mod objects;
mod operation;
mod options;
mod pruning;
mod questions;
mod reverse;
mod ruby;
mod safe_by_default;
mod sender;
mod session;
mod settings;
mod shorthands;
mod table_methods;
mod tables;
mod types;

use std::sync::Arc;

use forewarn_base::{Direction, TextRange};
use forewarn_code::{Class, Kind, Node, Program};
use forewarn_schema::Reach;
use pruning::Pruning;
use sender::Sender;
use session::Session;
use settings::Settings;

use crate::writer::Writer;
use crate::{File, Reader};

/// Of Rails: major and minor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Version(u32, u32);

impl Version {
    fn parse(text: &str) -> Option<Self> {
        let mut numbers = text.split('.').map(str::parse);
        Some(Self(numbers.next()?.ok()?, numbers.next()?.ok()?))
    }
}

pub(crate) struct Rails {
    program: Arc<Program>,
    /// The class that its file's name promises.
    class_name: String,
    /// The first migration reads these for all of them.
    project: Option<(Settings, Pruning)>,
}

impl Rails {
    pub fn open(file: &File<'_>) -> Self {
        let is_first = file.history.migrations.first() == Some(file.migration);
        let project = is_first.then(|| (Settings::read(file), Pruning::find(file)));
        let class_name = file.migration.name.split('.').next().unwrap_or_default().replace('_', "");
        Self { program: file.program.clone(), class_name, project }
    }

    fn class(&self) -> Option<&Class> {
        let classes =
            || self.program.body.iter().flat_map(Node::descendants).filter_map(Node::as_class);
        let is_migration = |it: &&Class| {
            it.bases
                .iter()
                .flat_map(Node::descendants)
                .any(|it| it.last_name().is_some_and(|it| it.ends_with("Migration")))
        };
        classes()
            .find(|it| it.name.eq_ignore_ascii_case(&self.class_name))
            .or_else(|| classes().find(is_migration))
    }

    /// What the first migration left, or for a file on its own, Rails' defaults.
    fn settings(&self, out: &mut Writer) -> Arc<Settings> {
        let Some((settings, pruning)) = &self.project else {
            return out.recall().unwrap_or_default();
        };
        let settings = Settings { lost_columns: pruning.columns.clone(), ..settings.clone() };
        if out.direction() == Direction::Up {
            out.remember(settings.clone());
            let start = self.class().and_then(|it| it.bases.first()).map(|it| it.range);
            pruning.tell(out, start.unwrap_or_default());
        }
        settings.into()
    }

    fn migrate(&self, out: &mut Writer) -> bool {
        let settings = self.settings(out);
        let Some(class) = self.class() else {
            out.unknown(
                TextRange::default(),
                "it defines no migration class",
                Reach::Sql(self.program.text.to_string()),
            );
            return false;
        };
        let stated = class.bases.first().and_then(stated_version);
        // A base class of the project's own may switch the transaction off.
        let may_opt_out =
            stated.is_none() && self.program.text.to_lowercase().contains("concurrent");
        out.execution.wrapped = !may_opt_out && !out.dialect().is_mysql_family();
        out.execution.concurrently_needs = Some(advice::OPT_OUT);

        out.execution.sqlite.foreign_keys = Some(true);
        let version = stated.or(settings.release).unwrap_or(Version(7, 0));
        Session::new(Sender::new(out, &settings, version), &self.program).migrate(class)
    }
}

/// `ActiveRecord::Migration[7.1]`. With no number, it is from before Rails 5.
fn stated_version(base: &Node) -> Option<Version> {
    let is_rails = |it: &Node| it.dotted().as_deref() == Some("ActiveRecord.Migration");
    match &base.kind {
        Kind::Index(class, version) if is_rails(class) => match &version.kind {
            Kind::Number(digits) => Version::parse(digits),
            _ => Version::parse(version.as_str()?),
        },
        _ => is_rails(base).then_some(Version(4, 2)),
    }
}

impl Reader for Rails {
    fn up(&self, out: &mut Writer) {
        self.migrate(out);
    }

    fn down(&self, out: &mut Writer) -> bool {
        self.migrate(out)
    }
}
