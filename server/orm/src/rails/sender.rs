//! Turns operations into statements.

use forewarn_base::{Dialect, TextRange};
use forewarn_code::Node;
use forewarn_schema::{Reach, TableOutline};

use super::Version;
use super::advice;
use super::operation::{Gap, Known, Operation};
use super::settings::Settings;
use crate::sql::Sql;
use crate::writer::{Advice, Writer};

pub(super) struct Sender<'a> {
    pub out: &'a mut Writer,
    pub settings: &'a Settings,
    /// The one in `Migration[7.1]`, which fixes defaults.
    pub version: Version,
    /// That of the Rails which runs it.
    pub release: Version,
    /// strong_migrations leaves the calls at hand as they are.
    pub is_assured: bool,
    /// For the operation at hand.
    advice: Advice,
    bulk: Option<Bulk>,
}

/// A `change_table bulk: true` that has not been sent yet.
struct Bulk {
    table: String,
    at: TextRange,
    clauses: Vec<Sql>,
    advice: Vec<Advice>,
    /// What must wait for the ALTER TABLE.
    comments: Vec<(TextRange, String)>,
}

impl<'a> Sender<'a> {
    pub fn new(out: &'a mut Writer, settings: &'a Settings, version: Version) -> Self {
        let release = settings.release.unwrap_or(Version(6, 1)).max(version);
        Self { out, settings, version, release, is_assured: false, advice: &[], bulk: None }
    }

    pub fn is_postgres(&self) -> bool {
        self.out.dialect() == Dialect::Postgres
    }

    pub fn is_mysql(&self) -> bool {
        self.out.dialect().is_mysql_family()
    }

    pub fn is_sqlite(&self) -> bool {
        self.out.dialect() == Dialect::Sqlite
    }

    /// A name that may start with its schema.
    pub fn path(&self, name: &str) -> String {
        name.split('.').map(|it| self.out.name(it)).collect::<Vec<_>>().join(".")
    }

    /// Only if what it lacks is really missing.
    pub fn certain_table(&mut self, name: &str) -> Option<TableOutline> {
        self.out.table(name).filter(|it| it.is_certain)
    }

    pub fn send(&mut self, at: TextRange, sql: impl Into<Sql>) {
        self.flush();
        self.out.send(at, sql);
        self.advise(self.advice);
    }

    fn advise(&mut self, advice: Advice) {
        advice.iter().for_each(|(rule, help)| self.out.advise(rule, help));
    }

    pub fn send_comment(&mut self, at: TextRange, sql: String) {
        match &mut self.bulk {
            Some(bulk) => bulk.comments.push((at, sql)),
            None => self.out.send_incidental(at, sql),
        }
    }

    /// An ALTER TABLE of its own.
    pub fn alter(&mut self, at: TextRange, table: &str, clause: impl Into<Sql>) {
        self.send(at, Sql::from(format!("ALTER TABLE {} ", self.path(table))).then(clause));
    }

    /// A clause that joins the others of a bulk change.
    pub fn alter_together(&mut self, at: TextRange, table: &str, clause: String) {
        match self.bulk.as_mut().filter(|_| !self.out.is_conditional) {
            Some(bulk) => {
                bulk.clauses.push(Sql::from(clause).caused_by(at));
                bulk.advice.push(self.advice);
            }
            None => self.alter(at, table, clause),
        }
    }

    pub fn is_bulk(&self) -> bool {
        self.bulk.is_some()
    }

    pub fn flush(&mut self) {
        let Some(mut bulk) = self.bulk.take() else { return };
        // Clauses are gathered only where they surely run.
        let was_conditional = std::mem::take(&mut self.out.is_conditional);
        if !bulk.clauses.is_empty() {
            let advice = std::mem::take(&mut self.advice);
            self.alter(bulk.at, &bulk.table, Sql::joined(bulk.clauses.drain(..), ", "));
            bulk.advice.drain(..).for_each(|it| self.advise(it));
            self.advice = advice;
        }
        self.out.is_conditional = was_conditional;
        bulk.comments.drain(..).for_each(|(at, sql)| self.out.send_incidental(at, sql));
        self.bulk = Some(bulk);
    }

    /// Does something if a condition holds, and perhaps if that is not known.
    pub fn provided(&mut self, holds: Option<bool>, act: impl FnOnce(&mut Self) -> Known) -> Known {
        if holds == Some(false) {
            return Ok(());
        }
        let before = self.out.is_conditional;
        self.out.is_conditional |= holds.is_none();
        let outcome = act(self);
        self.out.is_conditional = before;
        outcome
    }

    pub fn perform(&mut self, operation: &Operation) {
        let surely = (!operation.is_conditional).then_some(true);
        match self.provided(surely, |it| it.guarded(operation)) {
            Ok(()) => {}
            Err(Gap::Unknown(reason)) if self.approximate(operation).is_some() => {
                self.out.unknown(operation.at, reason, Reach::Nothing)
            }
            Err(gap) => self.tell(operation, gap),
        }
    }

    /// Sends a column without the options that we cannot read, as a doubt. That makes its table
    /// uncertain, and leaves no fear of tables that we have not seen.
    fn approximate(&mut self, operation: &Operation) -> Option<()> {
        let applies = operation.name == "add_column"
            || (operation.name == "change_column" && self.is_postgres());
        let bare = Operation { options: Vec::new(), ..operation.clone() };
        let is_plain =
            applies && !self.is_sqlite() && !operation.has("using") && !operation.has_spread();
        is_plain.then(|| self.provided(None, |it| it.dispatch(&bare)).ok())?
    }

    pub fn tell(&mut self, operation: &Operation, gap: Gap) {
        self.flush();
        let reason = match gap {
            Gap::Refused { message, help }
                if !operation.is_conditional && !self.out.is_conditional =>
            {
                return self.out.refuse(operation.at, format!("{message}: {help}"));
            }
            Gap::Refused { message: reason, .. } | Gap::Unknown(reason) => reason,
        };
        // By convention the first argument is the table.
        let reach = match operation.word(0) {
            Ok(_) => Reach::Tables(
                operation
                    .arguments
                    .iter()
                    .take(2)
                    .filter_map(Node::as_str)
                    .map(str::to_owned)
                    .collect(),
            ),
            Err(_) => Reach::Everything,
        };
        self.out.unknown(operation.at, reason, reach);
    }

    /// Heeds the `if_exists:` and `if_not_exists:` for which Rails asks the database first.
    fn guarded(&mut self, operation: &Operation) -> Known {
        if operation.has_spread() {
            return Err(operation.unknown("argument"));
        }
        let wants = match operation.name.split_once('_') {
            Some(("add", "index")) if !self.is_mysql() => None,
            Some(("remove", "column"))
                if self.is_sqlite() && self.certain_table(operation.word(0)?).is_some() =>
            {
                None
            }
            Some(("add", subject)) if operation.flag("if_not_exists")? => Some((subject, false)),
            Some(("remove", subject)) if operation.flag("if_exists")? => Some((subject, true)),
            _ => None,
        };
        let holds = match wants {
            Some((subject @ ("column" | "index" | "foreign_key" | "check_constraint"), wanted)) => {
                self.has(subject, operation).map(|it| it == wanted)
            }
            _ => Some(true),
        };
        let may_rewrite =
            self.settings.is_safe_by_default && self.is_postgres() && !self.is_assured;
        self.provided(holds, |it| {
            match may_rewrite.then(|| it.safe_steps(operation)).transpose()?.flatten() {
                Some(steps) => steps.iter().try_for_each(|step| it.dispatch(step)),
                None => it.dispatch(operation),
            }
        })
    }

    fn dispatch(&mut self, it: &Operation) -> Known {
        self.advice = advice::on(&it.name, self.is_postgres());
        match it.name.as_str() {
            "execute" => self.execute(it),
            "create_table" => self.create_table(it),
            "create_join_table" => self.create_join_table(it),
            "drop_table" => self.drop_table(it),
            "drop_join_table" => {
                self.drop_table(&it.becomes("drop_table", &[&super::tables::join_name(it)?]))
            }
            "rename_table" => self.rename_table(it),
            "change_table" => self.change_in_bulk(it),
            "change_table_comment" => self.change_table_comment(it),
            "add_column" => self.add_column(it),
            "remove_column" => self.remove_column(it),
            "rename_column" => self.rename_column(it),
            "change_column" => self.change_column(it),
            "change_column_default" => self.change_column_default(it),
            "change_column_null" => self.change_column_null(it),
            "change_column_comment" => self.change_column_comment(it),
            "add_index" => self.add_index(it),
            "remove_index" => self.remove_index(it),
            "rename_index" => self.rename_index(it.at, it.word(0)?, it.word(1)?, it.word(2)?),
            "add_foreign_key"
            | "add_check_constraint"
            | "add_unique_constraint"
            | "add_exclusion_constraint" => self.add_constraint(it),
            "remove_foreign_key"
            | "remove_check_constraint"
            | "remove_unique_constraint"
            | "remove_exclusion_constraint"
            | "remove_constraint" => self.remove_constraint(it),
            "validate_foreign_key" | "validate_check_constraint" | "validate_constraint" => {
                self.validate_constraint(it)
            }
            _ => match self.steps(it, false)? {
                Some(steps) => {
                    steps.iter().for_each(|step| self.perform(step));
                    Ok(())
                }
                None => self.object(it),
            },
        }
    }

    fn execute(&mut self, operation: &Operation) -> Known {
        let sql = operation.argument(0).ok_or_else(|| operation.unknown("SQL"))?;
        self.out.send_value(operation.at, sql);
        Ok(())
    }

    fn change_in_bulk(&mut self, operation: &Operation) -> Known {
        let (table, at) = (operation.word(0)?.to_owned(), operation.at);
        self.bulk = (!self.is_sqlite()).then(|| Bulk {
            table,
            at,
            clauses: Vec::new(),
            advice: Vec::new(),
            comments: Vec::new(),
        });
        operation.body.iter().for_each(|it| self.perform(it));
        self.flush();
        self.bulk = None;
        Ok(())
    }
}
