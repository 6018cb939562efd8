//! `batch_alter_table`. Its operations wait for the end of the block, and then run in place or,
//! on SQLite, by copying the table.

use forewarn_base::TextRange;
use forewarn_code::{Call, Node};
use forewarn_schema::Reach;

use super::Session;
use super::arguments::{Arguments, Read, Stop, unread};
use super::changes::{Change, Operation};
use super::naming::Convention;
use super::tables::{Elements, Table};

pub(super) struct Batch {
    pub at: TextRange,
    pub call: Call,
    /// Each call, and whether the code around it may not reach it.
    pub calls: Vec<(Node, bool)>,
}

/// What a batch is told about the copy.
pub(super) struct CopyOptions {
    pub convention: Convention,
    /// `table_args`.
    pub extras: Elements,
    pub keeps_autoincrement: bool,
}

fn needs_copy(operation: &Operation) -> bool {
    match &operation.change {
        Change::AddColumn(column) => {
            column.default.as_ref().is_some_and(|it| it.as_str().is_none())
                || column.computed.as_ref().is_some_and(|it| it.text.ends_with("STORED"))
                || column.constraints.iter().any(|it| !it.is_of_type)
        }
        Change::CreateIndex(_) | Change::DropIndex(_) => false,
        _ => true,
    }
}

impl Session<'_> {
    pub fn flush(&mut self, batch: &Batch) {
        let was_conditional = self.out.is_conditional;
        if let Err(stop) = self.run_batch(batch) {
            self.give_up(batch.at, stop, Reach::Everything);
        }
        self.out.is_conditional = was_conditional;
    }

    fn run_batch(&mut self, batch: &Batch) -> Read<()> {
        let arguments = Arguments::of(&batch.call, &["table_name", "schema", "recreate"])?;
        let table = Table::of(&arguments, "table_name", "schema")?;
        let read = |(node, _): &(Node, bool)| {
            self.operation(node.range, node.as_call().ok_or_else(|| unread("it"))?, Some(&table))
        };
        let operations: Vec<Read<Operation>> = batch.calls.iter().map(read).collect();
        let copies = match arguments.text("recreate")? {
            Some("always") => true,
            Some("never") => false,
            _ => {
                self.is_sqlite() && operations.iter().any(|it| it.as_ref().map_or(true, needs_copy))
            }
        };
        let reach = || Reach::Tables(vec![table.key()]);
        let is_sure = operations.iter().all(Result::is_ok) && batch.calls.iter().all(|it| !it.1);
        if copies && is_sure && self.out.table(&table.key()).is_some_and(|it| it.is_certain) {
            match self.copy_options(batch.at, &table, &arguments) {
                Ok(options) => {
                    self.copy(
                        batch.at,
                        &table,
                        operations.into_iter().flatten().collect(),
                        options,
                    );
                    return Ok(());
                }
                Err(stop) => self.give_up(batch.at, stop, reach()),
            }
        } else if copies && self.out.table(&table.key()).is_none() {
            // Alembic starts by reading the table.
            self.out
                .send_incidental(batch.at, format!("SELECT * FROM {} LIMIT 0", self.path(&table)));
        } else if copies && !is_sure && batch.calls.iter().any(|it| !it.1) {
            self.out.unknown(batch.at, "what it changes is decided at run time", reach());
        }
        for (operation, (node, is_conditional)) in operations.into_iter().zip(&batch.calls) {
            if !self.is_running {
                break;
            }
            self.out.is_conditional = *is_conditional;
            let sent = operation
                .and_then(|it| if copies { self.send_for_copy(&it) } else { self.send(&it) });
            sent.unwrap_or_else(|stop| self.give_up(node.range, stop, reach()));
        }
        Ok(())
    }

    /// Where the copy cannot be followed, a dropped or renamed column still shows.
    pub fn send_for_copy(&mut self, operation: &Operation) -> Read<()> {
        let is_alike = match &operation.change {
            Change::DropColumn(_) => true,
            Change::AlterColumn(_) => operation.arguments.get("new_column_name").is_some(),
            _ => !needs_copy(operation),
        };
        if is_alike && self.send(operation).is_ok() {
            return Ok(());
        }
        let key = operation.table.key();
        let reason = format!("it copies `{key}`, which is not fully known");
        if self.out.table(&key).is_none_or(|it| it.is_certain) {
            return Err(Stop::Unknown(reason));
        }
        // Why the table is uncertain has been reported, where that happened.
        self.out.unknown(operation.at, reason, Reach::Rows);
        Ok(())
    }

    fn copy_options(
        &self,
        at: TextRange,
        table: &Table,
        arguments: &Arguments,
    ) -> Read<CopyOptions> {
        if !self.is_sqlite() {
            return Err(Stop::Unknown("the copying of a table is modelled on SQLite alone".into()));
        }
        let known =
            ["table_name", "schema", "recreate", "naming_convention", "table_args", "table_kwargs"];
        let arguments = arguments.clone().limited_to(&known)?;
        let convention = arguments.get("naming_convention").map(Convention::read);
        let extras = arguments.get("table_args").map_or(Some(&[][..]), Node::as_list);
        let autoincrement =
            arguments.get("table_kwargs").and_then(|it| it.get("sqlite_autoincrement"));
        Ok(CopyOptions {
            convention: convention
                .unwrap_or(Some(Convention::default()))
                .ok_or_else(|| unread("`naming_convention`"))?,
            extras: self.elements(at, table, extras.ok_or_else(|| unread("`table_args`"))?)?,
            keeps_autoincrement: autoincrement.and_then(Node::as_bool) == Some(true),
        })
    }
}
