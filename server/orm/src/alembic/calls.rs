//! Tells the calls that reach the database from all the others in a revision.

use forewarn_base::TextRange;
use forewarn_code::{Call, Kind, Node};
use forewarn_schema::Reach;

use super::Session;
use super::arguments::{Arguments, Read, Stop, construct, prefix};
use super::batch::Batch;
use super::changes::parameters;
use super::raw::table_in;
use super::tables::Table;
use crate::nodes::inputs;
use crate::run::{Library, Run, unknown};
use crate::writer::Writer;

/// Modules and functions that leave the schema alone, whatever they are called for.
const HARMLESS: &str = "alembic click collections copy datetime exit gc itertools json logging loguru os \
    pathlib pprint print random re rich setattr shutil sqlalchemy sqlmodel structlog sys time tqdm \
    traceback uuid warnings";
const LOGGING: [&str; 7] = ["debug", "info", "warning", "warn", "error", "exception", "critical"];
const WRITES_ROWS: [&str; 9] = [
    "add",
    "add_all",
    "merge",
    "update",
    "delete",
    "flush",
    "commit",
    "bulk_save_objects",
    "bulk_insert_mappings",
];

fn is_op(node: &Node) -> bool {
    node.last_name() == Some("op") && node.dotted().is_some()
}

fn is_call_of(node: &Node, names: &[&str]) -> bool {
    node.as_call().and_then(Call::name).is_some_and(|it| names.contains(&it))
}

fn is_connection(node: &Node) -> bool {
    is_call_of(node, &["get_bind"])
        || matches!(&node.kind, Kind::Member(object, name) if matches!(&**name, "bind" | "connection") && is_call_of(object, &["get_context"]))
}

fn has_session(node: &Node) -> bool {
    let is_session =
        |it: &Node| matches!(it.last_name(), Some("Session" | "sessionmaker" | "session"));
    node.descendants().any(is_session)
}

/// `get_columns`, `table_has_column` or `index_exists`, but not `create_if_not_exists`.
fn is_question(name: &str) -> bool {
    let has = |words: &[&str]| name.split('_').any(|it| words.contains(&it));
    has(&["get", "has", "is", "exists", "inspect", "str"])
        && !has(&["if", "add", "create", "drop", "rename"])
}

/// The number of the open batch that a value stands for.
fn batch_number(node: &Node) -> Option<usize> {
    let Kind::Other("batch", parts) = &node.kind else { return None };
    parts.first()?.as_integer()?.try_into().ok()
}

/// What a call may change if nothing is known of it: the tables that it names, or else all.
fn reach_of(call: &Call) -> Reach {
    let strings: Vec<&str> =
        inputs(call).flat_map(Node::descendants).filter_map(Node::as_str).collect();
    let words =
        strings.iter().flat_map(|it| it.split(|it: char| !it.is_alphanumeric() && it != '_'));
    Reach::Sql(format!("ALTER TABLE {}", words.collect::<Vec<_>>().join(" ")))
}

impl Library for Session<'_> {
    fn out(&mut self) -> &mut Writer {
        self.out
    }

    fn call(&mut self, run: &mut Run, node: &Node, call: &Call) -> Option<Node> {
        let (at, name) = (node.range, call.name().unwrap_or_default());
        let Some(receiver) = call.receiver().filter(|_| self.is_running) else {
            return self.helper(node, call, false);
        };
        let batch = batch_number(receiver);
        let done = match name {
            "f" | "inline_literal" | "get_bind" | "get_context" | "batch_alter_table" => {
                return None;
            }
            "execute" | "exec_driver_sql" | "exec" | "scalar" | "scalars"
                if !call.arguments.is_empty() || is_op(receiver) =>
            {
                self.execute(at, call)
            }
            _ if parameters(name).is_some()
                && let Some(batch) = batch.and_then(|it| self.batches.get_mut(it)) =>
            {
                batch.calls.push((node.clone(), self.out.is_conditional));
                Ok(())
            }
            "run_async" if is_op(receiver) => {
                run.invoke(self, call.arguments.first()?, &[unknown(at)]);
                Ok(())
            }
            _ if is_op(receiver) => self.operate(at, name, call),
            _ if batch.is_some() || parameters(name).is_some() => {
                Err(Stop::Unknown(format!("`{name}` is not modelled here")))
            }
            "create" | "drop" if let Some((class, made_by)) = construct(receiver) => {
                self.create_or_drop(at, class, made_by, call)
            }
            _ => return self.other_method(node, call, receiver),
        };
        if let Err(stop) = done {
            let reach = self.reach_of_operation(name, call);
            self.give_up(at, stop, reach);
        }
        // The table that `create_table` gives is told by its call.
        (name != "create_table").then(|| unknown(at))
    }

    fn value(&mut self, _run: &mut Run, node: &Node) -> Option<Node> {
        let truth = |it| Node::new(node.range, Kind::Bool(it));
        match &node.kind {
            Kind::Member(object, name) => match (object.last_name(), &**name) {
                (Some("dialect" | "engine"), "name") | (Some("impl"), "__dialect__") => {
                    self.engine_name(node.range)
                }
                (_, "as_sql") => Some(truth(false)),
                // A member of a Python enum stands for its value already.
                (_, "value") if object.as_text().is_some() => Some((**object).clone()),
                _ => None,
            },
            Kind::Binary(name, operator, all)
                if is_call_of(all, &["get_table_names"]) && operator.ends_with("in") =>
            {
                let call =
                    all.as_call().filter(|it| it.arguments.is_empty() && it.keywords.is_empty());
                Some(truth(self.has_table(call.and(name.as_str())?)? == (&**operator == "in")))
            }
            _ => None,
        }
    }

    fn discarded(&mut self, _run: &mut Run, value: &Node) {
        if let Some(call) = value.as_call() {
            self.helper(value, call, true);
        }
    }

    fn enter(&mut self, _run: &mut Run, value: &Node) -> Node {
        match value.as_call() {
            Some(call) if call.name() == Some("batch_alter_table") => {
                let number =
                    Node::new(value.range, Kind::Number(self.batches.len().to_string().into()));
                self.batches.push(Batch { at: value.range, call: call.clone(), calls: Vec::new() });
                return Node::new(value.range, Kind::Other("batch", [number].into()));
            }
            Some(call) if call.name() == Some("autocommit_block") => {
                self.leave_transaction(value.range)
            }
            _ => {}
        }
        value.clone()
    }

    fn leave(&mut self, _run: &mut Run, value: &Node, entered: &Node) {
        if is_call_of(value, &["autocommit_block"]) {
            self.resume_transaction(value.range);
        } else if let Some(batch) = self.batches.pop_if(|_| {
            batch_number(entered).is_some() && is_call_of(value, &["batch_alter_table"])
        }) {
            self.flush(&batch);
        }
    }
}

impl Session<'_> {
    fn engine_name(&self, at: TextRange) -> Option<Node> {
        Some(Node::of_str(at, prefix(self.out.target()?.dialect)))
    }

    fn operate(&mut self, at: TextRange, name: &str, call: &Call) -> Read<()> {
        match name {
            "create_table" => {
                let arguments = Arguments::of(call, &["table_name"])?;
                let table = Table::of(&arguments, "table_name", "schema")?;
                self.create_table(at, &table, &arguments.rest, &arguments)?;
            }
            "drop_table" => {
                let arguments = Arguments::of(call, &["table_name", "schema"])?;
                let table = self.path(&Table::of(&arguments, "table_name", "schema")?);
                self.out.send(
                    at,
                    format!("DROP TABLE {}{table}", arguments.words("if_exists", "IF EXISTS ")?),
                );
            }
            "rename_table" => {
                let arguments =
                    Arguments::of(call, &["old_table_name", "new_table_name", "schema"])?;
                let (old, mut new) = (
                    Table::of(&arguments, "old_table_name", "schema")?,
                    Table::of(&arguments, "new_table_name", "schema")?,
                );
                new.schema.take_if(|_| !self.is_mysql());
                self.alter(at, &old, format!("RENAME TO {}", self.path(&new)));
            }
            "bulk_insert" => self.bulk_insert(at, call),
            _ if parameters(name).is_some() => self.send(&self.operation(at, call, None)?)?,
            _ => return Err(Stop::Unknown(format!("`op.{name}` is not modelled"))),
        }
        Ok(())
    }

    /// What an operation that could not be read may change.
    fn reach_of_operation(&self, name: &str, call: &Call) -> Reach {
        let table = parameters(name).and_then(|all| {
            let at = all.iter().position(|it| ["table_name", "source_table"].contains(it))?;
            call.argument(at, all[at]).filter(|_| call.receiver().is_some_and(is_op))
        });
        match (name, table.map(Node::as_str)) {
            ("create_table" | "create", _) => Reach::Tables(Vec::new()),
            (_, Some(Some(table))) if call.keyword("schema").is_none() => {
                Reach::Tables(vec![table.to_owned()])
            }
            (_, Some(None)) => Reach::Everything,
            _ => reach_of(call),
        }
    }

    /// `create(bind)` and `drop(bind)` of SQLAlchemy's own objects.
    fn create_or_drop(
        &mut self,
        at: TextRange,
        class: &str,
        made_by: &Call,
        method: &Call,
    ) -> Read<()> {
        let (creates, checks_first) = (
            method.name() == Some("create"),
            Arguments::of(method, &["bind", "checkfirst"])?.choice("checkfirst")?,
        );
        let (verb, guard) =
            if creates { ("CREATE", "IF NOT EXISTS ") } else { ("DROP", "IF EXISTS ") };
        match class {
            "Enum" | "ENUM" => self.enum_method(at, made_by, method),
            "Sequence" if !self.is_postgres() => Ok(()),
            "Sequence" => self.sequence(
                at,
                made_by,
                verb,
                if checks_first == Some(false) { "" } else { guard },
            ),
            _ => Err(Stop::Unknown(format!("`{class}.{}` is not modelled", verb.to_lowercase()))),
        }
    }

    fn other_method(&mut self, node: &Node, call: &Call, receiver: &Node) -> Option<Node> {
        let (at, name) = (node.range, call.name()?);
        let has_url = || {
            receiver.descendants().any(|it| matches!(it.last_name(), Some("url" | "drivername")))
                && receiver.descendants().any(is_connection)
        };
        match name {
            "is_offline_mode" => return Some(Node::new(at, Kind::Bool(false))),
            "startswith" if has_url() => {
                let (engine, start) = (self.engine_name(at)?, call.arguments.first()?.as_str()?);
                return (!start.contains(['+', ':'])).then(|| {
                    Node::new(
                        at,
                        Kind::Bool(engine.as_str().is_some_and(|it| it.starts_with(start))),
                    )
                });
            }
            "has_table" | "get_columns" | "get_indexes"
                if is_call_of(receiver, &["inspect", "from_engine", "Inspector"]) =>
            {
                return self.inspect(at, call);
            }
            "commit" if is_connection(receiver) => self.commit(at),
            "create_all" => self.out.unknown(
                at,
                "it creates the tables of the models",
                Reach::Tables(Vec::new()),
            ),
            "drop_all" => {
                self.out.unknown(at, "it drops the tables of the models", Reach::Everything)
            }
            "delete" if self.send_query_delete(at, call).is_some() => {}
            _ if WRITES_ROWS.contains(&name)
                && has_session(receiver)
                && table_in(receiver).is_none() =>
            {
                self.touches_rows(at)
            }
            _ => return self.helper(node, call, false),
        }
        Some(unknown(at))
    }

    /// A function from another file, which can import `op` itself. It is taken to change the schema
    /// if it is called for no value or is handed the means, unless it is named like a question.
    fn helper(&mut self, node: &Node, call: &Call, is_discarded: bool) -> Option<Node> {
        let (path, name) = (call.callee.dotted(), call.name().unwrap_or_default());
        let is_harmless = match &path {
            Some(path) => {
                HARMLESS.split(' ').any(|it| path.split('.').next() == Some(it))
                    || call.receiver().is_some_and(is_op)
            }
            // A method of some value, or a class of this file.
            None => call.receiver().is_some() || call.callee.as_class().is_some(),
        };
        if !self.is_running || is_harmless || LOGGING.contains(&name) {
            return None;
        }
        let has_means =
            inputs(call).any(|it| is_op(it) || is_connection(it) || batch_number(it).is_some());
        let asks = (name.starts_with(char::is_uppercase) && !is_discarded) || is_question(name);
        if asks || !(is_discarded || has_means) {
            return None;
        }
        if inputs(call).any(has_session) && !has_means {
            self.touches_rows(node.range);
        } else {
            let reason = path.map_or("what it calls is decided at run time".to_owned(), |_| {
                format!("`{name}` is defined in another file")
            });
            self.out.unknown(node.range, reason, reach_of(call));
        }
        Some(unknown(node.range))
    }
}
