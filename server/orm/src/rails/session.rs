//! Follows a migration's Ruby, and gives each of its calls a meaning.

use forewarn_base::{Direction, TextRange};
use forewarn_code::{Call, Class, Kind, Node, Program};
use forewarn_schema::Reach;

use super::defaults::EXPRESSION;
use super::operation::{Gap, Operation};
use super::sender::Sender;
use super::{reverse, ruby, table_methods};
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

/// They only run their block.
const WRAPPERS: &str = "safety_assured say_with_time suppress_messages transaction unscoped \
    disable_referential_integrity with_connection with_lock_retries uncached silence quietly";
/// They leave the schema and the rows as they are.
const HARMLESS: &str = "say puts print p pp write announce warn sleep require require_relative \
    reset_column_information clear_cache! reload_type_map flush info debug Array String Integer \
    format sprintf rand loop private public protected self";
const SENDING_SQL: &str =
    "exec_query exec_update exec_delete exec_insert update delete insert query";

fn lists(names: &str, name: &str) -> bool {
    names.split(' ').any(|it| it == name)
}

fn handle(at: TextRange, kind: &'static str, parts: &[Node]) -> Node {
    Node::new(at, Kind::Other(kind, parts.into()))
}

fn is_handle(node: &Node) -> bool {
    matches!(node.kind, Kind::Other(CONNECTION | MODEL_CONNECTION | TABLE | DEFINITION, _))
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
            return self.sender.perform(operation);
        };
        if operation.is_conditional && !self.out().is_conditional {
            run.perhaps(self, |run, this| drop(run.invoke(this, block, &operation.arguments)));
        } else {
            self.follow(run, block, &operation.arguments);
        }
    }

    /// With the SQL of each `-> { "now()" }`, and the calls of a table's block.
    fn operation(&mut self, run: &mut Run, node: &Node, call: &Call, name: &str) -> Operation {
        let at =
            if call.block.is_some() { head(node, call, &self.program.text) } else { node.range };
        let mut operation = Operation::of(name, at, call);
        let values = operation
            .arguments
            .iter_mut()
            .chain(operation.options.iter_mut().map(|it| &mut it.value));
        for value in values.filter(|it| it.as_function().is_some()) {
            *value = handle(value.range, EXPRESSION, &[run.invoke(self, value, &[])]);
        }
        operation
    }

    fn migration_method(
        &mut self,
        run: &mut Run,
        node: &Node,
        call: &Call,
        is_recorded: bool,
    ) -> Option<Node> {
        let (name, null) = (call.name()?, Node::new(node.range, Kind::Null));
        let name = match name {
            "add_belongs_to" => "add_reference",
            "remove_belongs_to" => "remove_reference",
            name => name,
        };
        let mut operation = self.operation(run, node, call, name);
        let table = operation.arguments.first().cloned().unwrap_or_else(|| unknown(node.range));
        match (name, &call.block) {
            ("connection", _) => return Some(handle(node.range, CONNECTION, &[])),
            ("reverting?", _) => {
                return Some(Node::new(node.range, Kind::Bool(self.is_reverting())));
            }
            ("proc" | "lambda", block) => return block.clone(),
            ("revert", Some(block)) => {
                self.revert(run, block);
                return Some(null);
            }
            ("up_only", Some(_)) if self.is_reverting() => return Some(null),
            ("reversible" | "up_only", Some(_)) => {
                let reverting = Node::new(node.range, Kind::Bool(self.is_reverting()));
                operation = Operation {
                    arguments: vec![handle(node.range, DIRECTION, &[reverting])],
                    ..operation.renamed("reversible")
                };
            }
            ("change_table", Some(block)) if operation.option("bulk").is_none() => {
                return Some(self.follow(run, block, &[handle(node.range, TABLE, &[table])]));
            }
            (
                "create_table" | "create_join_table" | "drop_table" | "drop_join_table"
                | "change_table",
                Some(block),
            ) => {
                self.bodies.push(Vec::new());
                self.follow(run, block, &[handle(node.range, DEFINITION, &[table])]);
                operation.body = self.bodies.pop().unwrap_or_default();
            }
            (_, Some(block)) => return Some(self.wrapper(run, &operation, block)),
            _ if lists(HARMLESS, name) => return Some(unknown(node.range)),
            _ if lists(SENDING_SQL, name) => {
                self.sender.perform(&operation.renamed("execute"));
                return Some(unknown(node.range));
            }
            _ => {
                if let Some(answer) = self.sender.answer(&operation) {
                    return Some(answer);
                }
            }
        }
        if is_recorded {
            self.issue(run, operation)
        } else {
            self.sender.perform(&operation)
        }
        Some(unknown(node.range))
    }

    fn wrapper(&mut self, run: &mut Run, operation: &Operation, block: &Node) -> Node {
        let (name, at) = (operation.name.as_str(), operation.at);
        if !lists(WRAPPERS, name) {
            if operation.word(0).is_ok() && !lists(HARMLESS, name) {
                self.sender.tell(operation, operation.unmodelled());
            }
            run.invoke_perhaps(self, block);
            return unknown(at);
        }
        let opens = name == "transaction"
            && self.recordings.is_empty()
            && self.sender.is_postgres()
            && !self.out().execution.wrapped;
        if opens {
            self.out().send_incidental(at, "BEGIN");
        }
        let was_assured = self.sender.is_assured;
        self.sender.is_assured |= name == "safety_assured";
        let value = run.invoke(self, block, &[handle(at, MODEL_CONNECTION, &[])]);
        self.sender.is_assured = was_assured;
        if opens {
            self.out().send_incidental(at, "COMMIT");
        }
        value
    }

    fn table_method(
        &mut self,
        run: &mut Run,
        node: &Node,
        call: &Call,
        (kind, table): (&str, &Node),
    ) -> Option<Node> {
        let operation = self.operation(run, node, call, call.name()?);
        if operation.name == "name" {
            return Some(table.clone());
        }
        if operation.name.ends_with('?') {
            let mut question = operation;
            question.arguments.insert(0, table.clone());
            return self.sender.answer(&question);
        }
        for mut step in table_methods::on_table(table, operation) {
            step.is_conditional |= self.sender.out.is_conditional;
            match self.bodies.last_mut().filter(|_| kind == DEFINITION) {
                Some(body) => body.push(step),
                None => self.issue(run, step),
            }
        }
        Some(unknown(node.range))
    }

    /// A call on a model, or on anything else that is not the schema's.
    fn other_method(&mut self, run: &mut Run, node: &Node, call: &Call) -> Option<Node> {
        let name = call.name()?;
        if ["connection", "lease_connection"].contains(&name) {
            return Some(handle(node.range, MODEL_CONNECTION, &[]));
        }
        if let Some(value) = ruby::method(node, call, &self.program.text, self.sender.settings) {
            return Some(value);
        }
        if ruby::may_change_schema(call, is_handle) {
            self.out().unknown(
                node.range,
                format!("`{name}` is code that is not in this file"),
                Reach::Everything,
            );
            return Some(unknown(node.range));
        }
        let block = call.block.as_ref().filter(|_| !["new", "class_eval"].contains(&name))?;
        if lists(WRAPPERS, name) {
            return Some(self.wrapper(run, &Operation::of(name, node.range, call), block));
        }
        run.invoke_perhaps(self, block);
        None
    }
}

/// A call without its block, so that a finding does not underline the whole of that.
fn head(node: &Node, call: &Call, code: &str) -> TextRange {
    let end = call.block.as_ref().map(|it| it.range.start).filter(|it| node.range.touches(*it));
    let text = &code[TextRange::new(node.range.start, end.unwrap_or(node.range.end))];
    TextRange::new(node.range.start, node.range.start + text.trim_end().len())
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
