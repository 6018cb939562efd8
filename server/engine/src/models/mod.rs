//! Where models own the schema, the change to them that must go with a migration written as SQL.

mod find;

use std::path::Path;

use find::Models;
use forewarn_base::Snapshot;
use forewarn_host::relative;
use forewarn_migrations::{History, Tool};
use forewarn_schema::{ChangeKind, Difference, ObjectKind};
use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct ModelChange {
    /// The model's file, if it was found.
    pub path: Option<String>,
    pub line: Option<usize>,
    /// A sentence, with names in backticks.
    pub message: String,
}

/// What a tool's users call things.
struct Words {
    tool: Tool,
    model: &'static str,
    field: &'static str,
    index: &'static str,
    unique: &'static str,
    foreign_key: &'static str,
    /// What keeps a model's own name when its table's changes, and a field's.
    maps: [&'static str; 2],
    /// What goes wrong without the change, or is left to do after it.
    afterwards: &'static str,
}

const WORDS: [Words; 4] = [
    Words {
        tool: Tool::Prisma,
        model: "model",
        field: "field",
        index: "`@@index`",
        unique: "`@unique` or `@@unique`",
        foreign_key: "`@relation`, with the opposite field in the other model,",
        maps: ["`@@map`", "`@map`"],
        afterwards: "Then run `npx prisma generate`. Until the models match, `prisma migrate dev` \
                     writes a migration that undoes this one.",
    },
    Words {
        tool: Tool::Drizzle,
        model: "table",
        field: "column",
        index: "`index()`",
        unique: "`unique()` or `uniqueIndex()`",
        foreign_key: "`references()`",
        maps: ["the name in its first argument", "the name in its first argument"],
        afterwards: "Then run `npx drizzle-kit generate` to bring Drizzle's snapshot up to date, \
                     and empty the SQL file that it writes, which repeats this migration.",
    },
    Words {
        tool: Tool::Django,
        model: "model",
        field: "field",
        index: "entry in `Meta.indexes`",
        unique: "`UniqueConstraint`",
        foreign_key: "`ForeignKey`",
        maps: ["`Meta.db_table`", "`db_column`"],
        afterwards: "Then run `python manage.py makemigrations`, and put the operations that it \
                     writes inside `SeparateDatabaseAndState(state_operations=[…])`, because this \
                     migration already changes the database.",
    },
    Words {
        tool: Tool::Alembic,
        model: "model",
        field: "column",
        index: "`Index`",
        unique: "`UniqueConstraint`",
        foreign_key: "`ForeignKey`",
        maps: ["`__tablename__`", "the name in its first argument"],
        afterwards: "Until the models match, `alembic revision --autogenerate` writes a revision \
                     that undoes this one.",
    },
];

impl ModelChange {
    /// The message, after its place.
    pub fn sentence(&self) -> String {
        match (&self.path, self.line) {
            (Some(path), Some(line)) => format!("`{path}:{line}`: {}", self.message),
            (Some(path), None) => format!("`{path}`: {}", self.message),
            (None, _) => self.message.clone(),
        }
    }
}

/// One change for each difference that a model shows, and a last one that says what comes next.
/// Nothing for a tool that has no models. `root` is the project's, and paths are spelt from `cwd`.
pub(crate) fn model_changes(
    files: &dyn Snapshot,
    (root, cwd): (&Path, &Path),
    history: &History,
    differences: &[Difference],
) -> Vec<ModelChange> {
    let Some(words) = WORDS.iter().find(|it| it.tool == history.tool) else { return Vec::new() };
    let models = Models::of(files, root, history);
    let whole = |table: &str| {
        differences.iter().find(|it| it.object == ObjectKind::Table && it.name == table)
    };
    let change = |difference: &Difference| {
        let table = difference.table.as_ref().unwrap_or(&difference.name);
        let fate = whole(table);
        // The parts of a table come and go with its model.
        if difference.table.is_some()
            && fate.is_some_and(|it| matches!(it.change, ChangeKind::Added | ChangeKind::Removed))
        {
            return None;
        }
        let old_name =
            fate.filter(|it| it.change == ChangeKind::Renamed).and_then(|it| it.before.as_ref());
        let model = models.of_table(old_name.unwrap_or(table)).or_else(|| models.of_table(table));
        let owner = match model {
            Some(model) => format!("{} `{}`", words.model, model.name),
            None => format!("the {} of `{}`", words.model, old_name.unwrap_or(table)),
        };
        let is_new = difference.table.is_none() && difference.change == ChangeKind::Added;
        let path = model.map(|it| &it.path).or(models.home.as_ref().filter(|_| is_new));
        let message = words.instruction(difference, &owner)?;
        Some(ModelChange {
            path: path.map(|it| relative(cwd, it)),
            line: model.map(|it| it.line),
            message,
        })
    };
    let mut changes: Vec<ModelChange> = differences.iter().filter_map(change).collect();
    if !changes.is_empty() {
        changes.push(ModelChange { path: None, line: None, message: words.afterwards.into() });
    }
    changes
}

impl Words {
    /// Nothing for what models do not describe, such as a trigger.
    fn instruction(&self, difference: &Difference, owner: &str) -> Option<String> {
        use ChangeKind::{Added, Changed, Removed, Renamed};
        let Difference { name, message, .. } = difference;
        let old = difference.before.as_deref().unwrap_or_default();
        let sql = difference.after.as_deref().filter(|it| !it.contains('\n') && it.len() <= 200);
        let sql = sql
            .map(|it| format!(" (`{}`)", it.trim_end_matches(';').replace('`', "")))
            .unwrap_or_default();
        let is_unique = [&difference.before, &difference.after]
            .into_iter()
            .flatten()
            .any(|it| it.contains("UNIQUE"));
        let part = match difference.object {
            ObjectKind::Table => {
                return Some(match difference.change {
                    Added => format!(
                        "Add a {} for `{name}`, with the columns, keys and indexes that the migration gives it.",
                        self.model
                    ),
                    Removed => format!("Remove {owner}."),
                    Renamed => format!("Point {owner} at `{name}`, with {}.", self.maps[0]),
                    Changed => format!("Follow this in {owner}: {message}."),
                });
            }
            ObjectKind::Column => self.field,
            ObjectKind::Index if !is_unique => self.index,
            ObjectKind::Index | ObjectKind::Unique => self.unique,
            ObjectKind::ForeignKey => self.foreign_key,
            ObjectKind::PrimaryKey => "primary key",
            ObjectKind::Check if self.tool != Tool::Prisma => "check",
            ObjectKind::Enum | ObjectKind::EnumValue => {
                return Some(format!("Follow this in the models: {message}."));
            }
            _ => return None,
        };
        Some(match (difference.change, difference.object) {
            (Added, _) => format!("In {owner}, add the {part} for `{name}`{sql}."),
            (Removed, _) => format!("In {owner}, remove the {part} for `{name}`."),
            (Renamed, ObjectKind::Column) => {
                format!(
                    "In {owner}, rename the {part} for `{old}` to `{name}`, or point it there with {}.",
                    self.maps[1]
                )
            }
            (Renamed | Changed, _) => format!("Follow this in {owner}: {message}."),
        })
    }
}
