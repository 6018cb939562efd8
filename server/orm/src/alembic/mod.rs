//! Alembic: `upgrade()` and `downgrade()`, as the SQL that SQLAlchemy writes for their operations.

mod advice;
mod alter_column;
mod arguments;
mod batch;
mod calls;
mod changes;
mod columns;
mod constraints;
mod copy;
mod enums;
mod environment;
mod expressions;
mod guesses;
mod indexes;
mod naming;
mod raw;
mod reflection;
mod rows;
mod tables;
mod transactions;
mod types;

use std::cell::RefCell;
use std::sync::Arc;

use arguments::Stop;
use environment::Environment;
use forewarn_base::{Dialect, Direction, TextRange};
use forewarn_code::{Language, Program};
use forewarn_schema::Reach;

use crate::run::Run;
use crate::writer::Writer;
use crate::{File, Reader};

type Guesses = imbl::Vector<guesses::Guess>;

pub(crate) struct Revision {
    program: Arc<Program>,
    environment: Environment,
}

/// One direction of one revision, while it is followed.
struct Session<'a> {
    out: &'a mut Writer,
    program: &'a Program,
    environment: &'a Environment,
    /// False while the top level is read, and once a downgrade has stopped with an error.
    is_running: bool,
    /// The open batches, outermost first.
    batches: Vec<batch::Batch>,
    enums_made: Vec<String>,
    /// Of this revision and all before it.
    guesses: RefCell<Guesses>,
    transactions: transactions::Transactions,
}

impl Revision {
    pub fn open(file: &File<'_>) -> Self {
        Self {
            program: file.program.clone(),
            environment: Environment::find(file.files, &file.history.dir),
        }
    }

    /// False if there is no such function, or it only raises.
    fn follow(&self, function: &str, out: &mut Writer) -> bool {
        let Self { program, environment } = self;
        // MySQL commits each change, and Python's driver starts no transaction for one on SQLite.
        out.execution.wrapped = out.dialect() == Dialect::Postgres && !environment.is_autocommit;
        out.execution.concurrently_needs =
            out.execution.wrapped.then_some(advice::CONCURRENTLY_NEEDS);
        let foreign_keys = &mut out.execution.sqlite.foreign_keys;
        *foreign_keys = environment.foreign_keys.or(*foreign_keys);
        let (batches, enums_made, transactions) = Default::default();
        let guesses = RefCell::new(out.recall::<Guesses>().as_deref().cloned().unwrap_or_default());
        let mut session = Session {
            out,
            program,
            environment,
            is_running: false,
            batches,
            enums_made,
            guesses,
            transactions,
        };
        let mut run = Run::new(Language::Python);
        run.load(&mut session, &program.body);
        session.is_running = true;
        let Some(found) = run.get(function) else { return false };
        let Some(definition) = found.as_function() else {
            session.out.unknown(
                found.range,
                format!("`{function}` is defined in another file"),
                Reach::Everything,
            );
            return true;
        };
        let inputs = vec![crate::run::unknown(found.range); definition.parameters.len()];
        run.invoke(&mut session, &found, &inputs);
        session.end_implied_transaction(found.range);
        session.out.remember(session.guesses.take());
        run.take_raised().is_none()
    }
}

impl Reader for Revision {
    fn up(&self, out: &mut Writer) {
        self.follow("upgrade", out);
    }

    fn down(&self, out: &mut Writer) -> bool {
        self.follow("downgrade", out)
    }
}

impl Session<'_> {
    fn is_postgres(&self) -> bool {
        self.out.dialect() == Dialect::Postgres
    }

    fn is_mysql(&self) -> bool {
        self.out.dialect().is_mysql_family()
    }

    fn is_sqlite(&self) -> bool {
        self.out.dialect() == Dialect::Sqlite
    }

    /// For an operation that sends no SQL that we know.
    fn give_up(&mut self, at: TextRange, stop: Stop, reach: Reach) {
        match stop {
            Stop::Unknown(reason) => self.out.unknown(at, reason, reach),
            Stop::Refused { reason, help } => {
                self.out.refuse(at, reason);
                self.out.advise("invalid-definition", help);
                // One mistake is reported once, and what follows it is not blamed.
                match self.out.direction() {
                    Direction::Up => self.out.unknown(
                        at,
                        "what it was to change is not known from here on",
                        reach,
                    ),
                    Direction::Down => self.is_running = false,
                }
            }
        }
    }
}
