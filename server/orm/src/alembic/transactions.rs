//! Where Alembic and Python's drivers end and start transactions.

use forewarn_base::TextRange;

use super::Session;

#[derive(Default)]
pub(super) struct Transactions {
    autocommit_blocks: usize,
    /// SQLite's driver has started one.
    is_implied: bool,
}

impl Session<'_> {
    /// Whether or not the code is reached, what is inside it runs as this leaves it.
    fn control(&mut self, at: TextRange, command: &str) {
        let was_conditional = std::mem::take(&mut self.out.is_conditional);
        self.out.send_incidental(at, command);
        self.out.is_conditional = was_conditional;
    }

    fn is_wrapped(&self) -> bool {
        self.out.execution.wrapped && self.transactions.autocommit_blocks == 0
    }

    pub fn leave_transaction(&mut self, at: TextRange) {
        if self.is_wrapped() {
            self.control(at, "COMMIT");
        }
        self.end_implied_transaction(at);
        self.transactions.autocommit_blocks += 1;
    }

    pub fn resume_transaction(&mut self, at: TextRange) {
        self.transactions.autocommit_blocks -= 1;
        if self.is_wrapped() {
            self.control(at, "BEGIN");
        }
    }

    /// SQLAlchemy starts another transaction with the next statement.
    pub fn commit(&mut self, at: TextRange) {
        self.leave_transaction(at);
        self.resume_transaction(at);
    }

    /// SQLite's driver starts a transaction at the first write to rows, after which
    /// `PRAGMA foreign_keys` does nothing.
    pub fn before_writing_rows(&mut self, at: TextRange) {
        let Transactions { autocommit_blocks, is_implied } = self.transactions;
        let is_off = autocommit_blocks > 0 || self.environment.is_autocommit;
        if self.is_sqlite() && !is_implied && !is_off && !self.out.is_conditional {
            self.transactions.is_implied = true;
            self.control(at, "BEGIN");
        }
    }

    /// The revision's own SQL begins or ends one.
    pub fn hand_over_transaction(&mut self, begins: bool) {
        self.transactions.is_implied = begins && self.is_sqlite();
    }

    pub fn end_implied_transaction(&mut self, at: TextRange) {
        if std::mem::take(&mut self.transactions.is_implied) {
            self.control(at, "COMMIT");
        }
    }
}
