//! What a call means, by what it is called on: the migration, a table, or anything else.

use forewarn_base::TextRange;
use forewarn_code::{Call, Kind, Node};
use forewarn_schema::Reach;

use super::{
    CONNECTION, DEFINITION, DIRECTION, HARMLESS, MODEL_CONNECTION, Session, TABLE, handle, lists,
};
use crate::rails::defaults::EXPRESSION;
use crate::rails::operation::Operation;
use crate::rails::{ruby, table_methods};
use crate::run::{Library, Run, unknown};

/// They only run their block.
const WRAPPERS: &str = "safety_assured say_with_time suppress_messages transaction unscoped \
    disable_referential_integrity with_connection with_lock_retries uncached silence quietly";
const SENDING_SQL: &str =
    "exec_query exec_update exec_delete exec_insert update delete insert query";

fn is_handle(node: &Node) -> bool {
    matches!(node.kind, Kind::Other(CONNECTION | MODEL_CONNECTION | TABLE | DEFINITION, _))
}

impl Session<'_> {
    /// With the SQL of each `-> { "now()" }`.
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

    pub(super) fn migration_method(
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

    pub(super) fn table_method(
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
    pub(super) fn other_method(&mut self, run: &mut Run, node: &Node, call: &Call) -> Option<Node> {
        let name = call.name()?;
        if ["connection", "lease_connection"].contains(&name) {
            return Some(handle(node.range, MODEL_CONNECTION, &[]));
        }
        if let Some(value) = ruby::method(node, call, &self.program.text, self.sender.settings) {
            return Some(value);
        }
        if self.sender.write_rows(node.range, call).is_some() {
            return Some(unknown(node.range));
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
