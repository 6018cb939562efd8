//! Migrations that are written in code, as the SQL that their tool would send. Internal to Forewarn.
//!
//! Nothing is ever run. `run` works out what can be known of the code's values, and each tool's
//! reader turns the calls that it meets into statements of a `Writer`.

mod alembic;
mod django;
mod knex;
mod nodes;
mod rails;
mod rebuild;
mod run;
mod sql;
mod writer;

use std::sync::Arc;

use forewarn_base::{Direction, Snapshot};
use forewarn_code::Program;
use forewarn_migrations::{History, Migration, Tool};
use forewarn_schema::{Catalog, Translation};
use writer::Writer;

/// A migration, and what its reader may look at.
pub struct File<'a> {
    pub files: &'a dyn Snapshot,
    pub history: &'a History,
    pub migration: &'a Migration,
    pub program: Arc<Program>,
}

/// One migration, with all that it needs from other files.
trait Reader: Send + Sync {
    fn up(&self, out: &mut Writer);

    /// The schema is the one that `up` left. False if the file has no way down.
    fn down(&self, out: &mut Writer) -> bool;
}

pub struct CodeMigration {
    reader: Box<dyn Reader>,
    start: writer::Start,
}

impl CodeMigration {
    /// Nothing for a tool whose migrations in code are not read.
    pub fn open(file: &File<'_>) -> Option<Self> {
        let reader = reader(file)?;
        Some(Self { reader, start: writer::Start::of(file) })
    }

    pub fn program(&self) -> &Program {
        &self.start.program
    }

    /// What the tool would send to a database that has this schema.
    pub fn translate(&self, direction: Direction, schema: &Catalog) -> Option<Translation> {
        let mut out = Writer::new(&self.start, direction, schema);
        match direction {
            Direction::Up => self.reader.up(&mut out),
            Direction::Down => self.reader.down(&mut out).then_some(())?,
        }
        Some(out.finish())
    }
}

fn reader(file: &File<'_>) -> Option<Box<dyn Reader>> {
    Some(match file.history.tool {
        Tool::Alembic => Box::new(alembic::Revision::open(file)),
        Tool::Django => Box::new(django::Django::open(file)?),
        Tool::Knex => Box::new(knex::Knex::open(file)),
        Tool::Rails => Box::new(rails::Rails::open(file)),
        _ => return None,
    })
}
