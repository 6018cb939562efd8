//! Typed operations as SQL: applied one by one to a scratch catalog, in their safe form, and in the
//! manner of the tables that exist. Which files the SQL goes into is the migration tool's matter.

mod alterations;
mod columns;
mod conventions;
mod fragments;
mod keys;
mod migration;
mod naming;
mod operations;
mod planner;
mod problem;
mod rows;
mod tables;
mod types;
mod values;
mod writer;

use std::path::Path;
use std::sync::Arc;

pub use conventions::Convention;
use conventions::Conventions;
use forewarn_base::{Dialect, Direction, Execution, Needs, Snapshot, TextRange, Version};
use forewarn_sql::Script;
pub use fragments::line_fault;
pub use migration::{Migration, Statement};
pub use operations::{Acceptance, Batch, Operation};
use planner::Planner;
pub use problem::{Code, Problem, excerpt, field_path};
use writer::Writer;

use crate::{Catalog, Step};

/// The last SQLite whose ALTER TABLE changes no constraint. What runs on it runs on later ones.
const CAUTIOUS_SQLITE: Version = Version(3, 52, 0);

/// How the project's tool runs a migration.
#[derive(Clone, Copy)]
pub struct Runner {
    pub usual: Execution,
    /// With no transaction. None if the tool cannot be told so.
    pub bare: Option<Execution>,
    /// Nothing says which version of the engine it runs on.
    pub version_is_assumed: bool,
}

/// One item of the batch.
pub struct Entry {
    /// None if it is malformed.
    pub operation: Option<Operation>,
    /// The names that it would create.
    pub makes: Vec<String>,
}

pub struct Plan {
    /// Those of the operations that have no problem.
    pub migrations: Vec<Migration>,
    pub problems: Vec<Problem>,
    pub after: Catalog,
    pub conventions: Vec<Convention>,
    pub notes: Vec<String>,
}

impl Runner {
    fn execution(self, needs: Needs) -> Execution {
        self.bare.filter(|_| needs == Needs::NoTransaction).unwrap_or(self.usual)
    }
}

impl Operation {
    /// Whether an index or a validation from before it may as well come after it.
    fn only_adds(&self) -> bool {
        use Operation::*;
        matches!(
            self,
            CreateTable(_)
                | AddColumn(_)
                | AddIndex(_)
                | AddForeignKey(_)
                | ManyToMany(_)
                | SeedRows(_)
        )
    }
}

impl Catalog {
    /// `files` holds the migrations that made this catalog, whose spelling is followed.
    pub fn propose(&self, entries: &[Entry], runner: Runner, files: &dyn Snapshot) -> Plan {
        let conventions = Conventions::of(self, files);
        let mut start = self.clone();
        start.quotes_always = conventions.quotes_names;
        if let Some(target) =
            start.target.as_mut().filter(|_| runner.version_is_assumed && self.is_sqlite())
        {
            target.version = CAUTIOUS_SQLITE;
        }
        // Markers are put in when the files are laid out.
        let unmarked = |it| Execution { separator: None, cuts_lines_outside: None, ..it };
        let runner =
            Runner { usual: unmarked(runner.usual), bare: runner.bare.map(unmarked), ..runner };
        let mut planner = Planner::new(&start, runner);
        planner.now.migration += 1;
        let (mut reserved, mut promised, mut problems) = (Vec::new(), Vec::new(), Vec::new());
        for (index, Entry { operation, makes }) in entries.iter().enumerate() {
            if operation.as_ref().is_some_and(|it| !it.only_adds()) {
                planner.catch_up();
            }
            let mut writer = Writer {
                catalog: &planner.now,
                conventions: &conventions,
                reserved: &mut reserved,
                promised: &promised,
                can_leave_transaction: runner.bare.is_some(),
                problems: Vec::new(),
                notes: Vec::new(),
            };
            let pieces = operation
                .as_ref()
                .and_then(|it| writer.write(it, &format!("$.operations[{index}]")));
            problems.extend(writer.problems);
            planner.notes.extend(writer.notes);
            match pieces {
                Some(pieces) => pieces.into_iter().for_each(|it| planner.add(index, it)),
                None => promised.extend(makes.iter().cloned()),
            }
        }
        planner.catch_up();
        let (mut notes, mut after) = (std::mem::take(&mut planner.notes), planner.now.clone());
        let lay_out =
            |group| Migration::of(&group, runner, conventions.lower_case_keywords, &mut notes);
        let migrations = planner.finish().into_iter().map(lay_out).collect();
        (after.quotes_always, after.target) = (false, self.target);
        Plan { migrations, problems, after, conventions: conventions.evidence, notes }
    }

    fn is_sqlite(&self) -> bool {
        self.dialect() == Some(Dialect::Sqlite)
    }

    fn parse(&self, text: &str) -> Script {
        forewarn_sql::parse(text.into(), TextRange::of(text), self.dialect())
    }

    fn with_step<T>(
        &self,
        text: &str,
        execution: Execution,
        work: impl FnOnce(Step<'_>) -> T,
    ) -> T {
        // Each text has a path of its own, because the catalog tells objects apart by their place.
        let path: Arc<Path> = Path::new(&format!("proposal {}", self.migration)).into();
        work(Step {
            path: &path,
            script: &self.parse(text),
            execution,
            direction: Direction::Up,
            translation: None,
        })
    }

    fn run(&mut self, text: &str, execution: Execution) {
        self.clone().with_step(text, execution, |step| self.advance(step));
    }
}
