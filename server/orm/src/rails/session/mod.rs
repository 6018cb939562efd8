//! Follows a migration's Ruby, and gives each of its calls a meaning.

mod calls;

use forewarn_base::{Direction, TextRange};
use forewarn_code::{Call, Class, Kind, Node, Program};
use forewarn_schema::Reach;

use super::operation::{Gap, Operation};
use super::sender::Sender;
use super::{reverse, ruby};
use crate::run::{Library, Run, unknown};
use crate::writer::Writer;

/// The migration's own connection, whose calls `change` reverses.
const CONNECTION: &str = "connection";
/// A model's, whose calls it does not.
const MODEL_CONNECTION: &str = "model's connection";
/// The `t` whose calls run at once.
const TABLE: &str = "table";
/// The `t` whose calls are gathered into one statement.
const DEFINITION: &str = "definition";
const DIRECTION: &str = "direction";

/// They leave the schema and the rows as they are.
const HARMLESS: &str = "say puts print p pp write announce warn sleep require require_relative \
    reset_column_information clear_cache! reload_type_map flush info debug Array String Integer \
    format sprintf rand loop private public protected self";

fn lists(names: &str, name: &str) -> bool {
    names.split(' ').any(|it| it == name)
}

fn handle(at: TextRange, kind: &'static str, parts: &[Node]) -> Node {
    Node::new(at, Kind::Other(kind, parts.into()))
}

pub(super) struct Session<'a> {
    sender: Sender<'a>,
    program: &'a Program,
    /// While the class is being defined, nothing runs.
    is_loading: bool,
    /// Rails has met a call that it cannot reverse, and runs nothing.
    has_raised: bool,
    /// For each `revert` around the code at hand, what it will run.
    recordings: Vec<Vec<Operation>>,
    /// For each table block around it, the calls so far.
    bodies: Vec<Vec<Operation>>,
}

impl<'a> Session<'a> {
    pub fn new(sender: Sender<'a>, program: &'a Program) -> Self {
        Self {
            sender,
            program,
            is_loading: true,
            has_raised: false,
            recordings: Vec::new(),
            bodies: Vec::new(),
        }
    }

    /// False if the class has no way in this direction.
    pub fn migrate(mut self, class: &Class) -> bool {
        let mut run = Run::new(self.program.language);
        let program = self.program;
        run.load(&mut self, &program.body);
        run.load(&mut self, &class.body);
        self.is_loading = false;
        self.out().is_conditional = false;
        if run.get("self.disable_ddl_transaction").is_some_and(|it| it.as_bool() != Some(false)) {
            self.out().execution.wrapped = false;
        }
        let is_up = self.out().direction() == Direction::Up;
        let method = |name| run.get(name).filter(|it| it.as_function().is_some());
        match (method("change"), method(if is_up { "up" } else { "down" })) {
            (Some(change), _) if !is_up => self.revert(&mut run, &change),
            (Some(method), _) | (_, Some(method)) => drop(self.follow(&mut run, &method, &[])),
            (None, None)
                if is_up
                    && (method("migrate").is_some()
                        || class.bases.first().and_then(super::stated_version).is_none()) =>
            {
                let at = class.bases.first().map(|it| it.range).unwrap_or_default();
                self.out().unknown(at, "it has neither `change` nor `up`", Reach::Everything);
            }
            (None, None) if is_up && method("down").is_none() => {
                // A misspelt `change`: Rails records the migration as applied all the same.
                let Some(other) = class.body.iter().find(|it| it.as_function().is_some()) else {
                    return false;
                };
                let reason = "Rails never calls it, as the class has neither `change` nor `up`";
                self.out().unknown(other.range, reason, Reach::Nothing);
            }
            (None, None) => return false,
        }
        run.take_raised().is_none()
    }

    fn is_reverting(&self) -> bool {
        self.recordings.len() % 2 == 1
    }

    fn follow(&mut self, run: &mut Run, function: &Node, arguments: &[Node]) -> Node {
        let value = run.invoke(self, function, arguments);
        self.discarded(run, &value);
        Node::new(function.range, Kind::Null)
    }

    fn revert(&mut self, run: &mut Run, block: &Node) {
        self.recordings.push(Vec::new());
        self.follow(run, block, &[]);
        let recorded = self.recordings.pop().unwrap_or_default().into_iter().rev();
        match self.recordings.last_mut() {
            Some(outer) => outer.extend(recorded),
            None if self.has_raised => {}
            None => recorded.for_each(|it| self.perform(run, &it)),
        }
    }

    /// Runs an operation, gathers it, or records what will undo it.
    fn issue(&mut self, run: &mut Run, mut operation: Operation) {
        operation.is_conditional |= self.out().is_conditional;
        let inverse =
            self.recordings.last().and_then(|_| reverse::inverse(&operation, self.sender.release));
        let is_reverting = self.is_reverting();
        match (inverse, self.recordings.last_mut()) {
            (Some(Ok(inverse)), Some(recording)) if is_reverting => recording.push(inverse),
            _ if self.has_raised => {}
            (Some(Err(gap)), _) if is_reverting => {
                self.has_raised = matches!(gap, Gap::Refused { .. }) && !operation.is_conditional;
                self.sender.tell(&operation, gap);
            }
            (Some(_), Some(recording)) => recording.push(operation),
            _ => self.perform(run, &operation),
        }
    }

    fn perform(&mut self, run: &mut Run, operation: &Operation) {
        let Some(block) = operation.block.as_ref().filter(|_| operation.name == "reversible")
        else {
            self.sender.check_options(operation);
            return self.sender.perform(operation);
        };
        if operation.is_conditional && !self.out().is_conditional {
            run.perhaps(self, |run, this| drop(run.invoke(this, block, &operation.arguments)));
        } else {
            self.follow(run, block, &operation.arguments);
        }
    }
}

impl Library for Session<'_> {
    fn out(&mut self) -> &mut Writer {
        self.sender.out
    }

    fn call(&mut self, run: &mut Run, node: &Node, call: &Call) -> Option<Node> {
        if call.name() == Some("disable_ddl_transaction!") {
            self.out().execution.wrapped = false;
            return Some(unknown(node.range));
        }
        if self.is_loading {
            return ruby::method(node, call, &self.program.text, self.sender.settings);
        }
        let Some(receiver) = call.receiver().filter(|it| it.as_name() != Some("self")) else {
            return self.migration_method(run, node, call, true);
        };
        match &receiver.kind {
            Kind::Other(kind @ (CONNECTION | MODEL_CONNECTION), _) => {
                self.migration_method(run, node, call, *kind == CONNECTION)
            }
            Kind::Other(kind @ (TABLE | DEFINITION), parts) => {
                self.table_method(run, node, call, (kind, parts.first()?))
            }
            Kind::Other(DIRECTION, parts) => {
                let way = if parts.first()?.as_bool()? { "down" } else { "up" };
                let block = call.block.as_ref().filter(|_| call.name() == Some(way));
                Some(block.map_or_else(|| unknown(node.range), |it| self.follow(run, it, &[])))
            }
            _ if receiver.dotted().as_deref() == Some("ActiveRecord.Migration") => {
                self.migration_method(run, node, call, false)
            }
            _ => self.other_method(run, node, call),
        }
    }

    fn value(&mut self, run: &mut Run, node: &Node) -> Option<Node> {
        match node.as_name() {
            Some("@connection") => Some(handle(node.range, CONNECTION, &[])),
            // Ruby calls a method that is merely named.
            Some(name)
                if name.ends_with(['?', '!'])
                    || name.ends_with("_db_transaction")
                    || ["connection", "adapter_name", "quoted_true", "quoted_false"]
                        .contains(&name) =>
            {
                let call = Call {
                    callee: node.clone(),
                    arguments: Vec::new(),
                    keywords: Vec::new(),
                    block: None,
                };
                self.call(run, node, &call)
            }
            _ => ruby::comparison(node, &self.program.text)
                .or_else(|| ruby::key_type(node, self.sender.settings)),
        }
    }

    fn discarded(&mut self, _run: &mut Run, value: &Node) {
        let name = value.as_call().map_or(value.as_name(), Call::name);
        let Some(name) = name.filter(|it| !self.is_loading && !lists(HARMLESS, it)) else { return };
        if value.as_call().is_some() {
            self.out().unknown(
                value.range,
                "it runs application code, which is taken to change only rows",
                Reach::Rows,
            );
        } else if name.starts_with(char::is_lowercase) {
            self.out().unknown(
                value.range,
                format!("`{name}` is code that is not in this file"),
                Reach::Everything,
            );
        }
    }
}
