//! Gives meaning to the calls of one `up` or `down`.

use forewarn_base::{Dialect, TextRange};
use forewarn_code::{Call, Entry, Kind, Node};
use forewarn_schema::Reach;

use super::calls::{Chain, Handle, KNEX, Link, Operation};
use super::promises::Task;
use super::spelling::Spelling;
use super::{Knex, column, prepare, query, raw};
use crate::run::{Library, Run, unknown};
use crate::writer::Writer;

/// More rounds than a loop that builds a schema has.
const MAX_ROUNDS: i64 = 4096;
/// On whatever object they are called, these change a schema.
const SCHEMA_METHODS: [&str; 7] = [
    "createTable",
    "alterTable",
    "dropTable",
    "dropTableIfExists",
    "renameTable",
    "createView",
    "raw",
];
/// These take a `knex` in order to work with rows, or to print it.
const HARMLESS: [&str; 6] = ["query", "knex", "bindKnex", "transacting", "log", "debug"];

pub(super) struct Session<'a> {
    pub out: &'a mut Writer,
    pub spelling: Spelling,
    pub tasks: Vec<Task>,
    /// How many `Promise.all`s are collecting their arguments.
    pub races: usize,
    /// Inside a `knex.transaction`.
    pub is_in_transaction: bool,
    /// The required columns, each with its table, that an `alter` has made nullable for a moment.
    pub released: Vec<(String, String)>,
    file: &'a Knex,
    exports: Vec<Option<Node>>,
    /// The calls on each table or view, and whether its callback is itself conditional.
    tables: Vec<(Vec<Chain>, bool)>,
    this: Option<Node>,
    /// The last call in the migration's own file, which answers for those in other files.
    site: TextRange,
}

impl<'a> Session<'a> {
    pub fn new(file: &'a Knex, out: &'a mut Writer) -> Self {
        Self {
            spelling: Spelling { dialect: out.dialect(), snake_case: file.config.snake_case },
            out,
            tasks: Vec::new(),
            races: 0,
            is_in_transaction: false,
            released: Vec::new(),
            file,
            exports: vec![None; file.modules.len()],
            tables: Vec::new(),
            this: None,
            site: TextRange::default(),
        }
    }

    pub fn require(&mut self, run: &mut Run, module: usize) -> Node {
        if let Some(exports) = &self.exports[module] {
            return exports.clone();
        }
        let (function, range) = (&self.file.modules[module], TextRange::default());
        self.exports[module] = Some(unknown(range));
        let empty = Node::new(range, Kind::Map([].into()));
        let both = run.invoke(self, function, &[empty.clone(), empty]);
        // What an import throws, as for a setting that is missing here, is no part of the migration.
        run.take_raised();
        let exports = match both.as_list() {
            Some([named, whole]) => match named.as_map().zip(whole.as_map()) {
                Some((named, whole)) => Node::new(
                    range,
                    Kind::Map(named.iter().chain(whole).cloned().collect::<Vec<Entry>>().into()),
                ),
                None if whole.as_map().is_some() => named.clone(),
                None => whole.clone(),
            },
            _ => unknown(range),
        };
        self.exports[module].insert(exports).clone()
    }

    pub fn migrate(&mut self, run: &mut Run, function: &Node) {
        let range = self.place(function.range);
        // Knex once passed Bluebird as well.
        let arguments = [KNEX, "Promise"].map(|it| Node::new(range, Kind::Name(it.into())));
        if function.as_function().is_none() {
            return self.out.unknown(range, "its function is made at run time", Reach::Everything);
        }
        let promise = run.invoke(self, function, &arguments);
        self.awaited(run, promise);
        self.finish();
    }

    pub fn place(&self, range: TextRange) -> TextRange {
        if range == TextRange::default() { self.site } else { range }
    }

    /// `is_later` is for a call that follows others in a chain, whose place starts at its name.
    fn link(&self, node: &Node, call: &Call, is_later: bool) -> Link {
        let name = call.name().unwrap_or_default().to_owned();
        let start = call
            .callee
            .range
            .end
            .checked_sub(name.len())
            .filter(|&it| is_later && it >= node.range.start);
        let range = self.place(TextRange::new(start.unwrap_or(node.range.start), node.range.end));
        Link {
            name,
            arguments: call.arguments.clone(),
            range,
            is_conditional: self.out.is_conditional,
        }
    }

    fn schema_call(&mut self, run: &mut Run, task: usize, node: &Node, call: &Call) -> Node {
        let is_later =
            self.tasks[task].operations.last().is_some_and(|it| node.range.contains(it.link.range));
        let mut link = self.link(node, call, is_later);
        let (table, mut chains) = (self.tables.len(), Vec::new());
        if let Some(callback) = call.arguments.iter().find(|it| it.as_function().is_some()) {
            self.tables.push((Vec::new(), link.is_conditional));
            let handle = Handle::Table(table).node(node.range, None);
            let outer = self.this.replace(handle.clone());
            run.invoke(self, callback, &[handle]);
            self.this = outer;
            chains.clone_from(&self.tables[table].0);
        }
        if link.name == "raw" {
            link.arguments = vec![raw::bound(self.spelling, link.range, &link.arguments)];
        }
        self.tasks[task].operations.push(Operation { link, chains });
        Handle::Schema(task).node(node.range, None)
    }

    fn table_call(&mut self, table: usize, chain: Option<usize>, node: &Node, call: &Call) -> Node {
        let is_later = chain.is_some()
            || self.tables[table].0.last().is_some_and(|it| node.range.contains(it.range));
        let mut link = self.link(node, call, is_later);
        let (chains, is_conditional) = &mut self.tables[table];
        link.is_conditional &= !*is_conditional;
        let handle = match chain {
            Some(at) => {
                let chain = &mut chains[at];
                chain.range =
                    if node.range.contains(chain.range) { node.range } else { chain.range };
                chain.rest.push(link);
                Handle::Chain(table, at)
            }
            None => {
                let goes_on =
                    column::is_type(&link.name) || matches!(&*link.name, "foreign" | "column");
                chains.push(Chain { range: link.range, first: link, rest: Vec::new() });
                if goes_on { Handle::Chain(table, chains.len() - 1) } else { Handle::Table(table) }
            }
        };
        handle.node(node.range, None)
    }

    fn raw(&mut self, range: TextRange, sql: Node) -> Node {
        let link = Link {
            name: "raw".into(),
            arguments: vec![sql.clone()],
            range,
            is_conditional: self.out.is_conditional,
        };
        self.tasks.push(Task {
            operations: vec![Operation { link, chains: Vec::new() }],
            is_raw: true,
            ..Task::default()
        });
        Handle::Raw(self.tasks.len() - 1).node(range, Some(sql))
    }

    /// Knex's own functions, and those that `prepare` puts in.
    fn named_call(
        &mut self,
        run: &mut Run,
        range: TextRange,
        name: &str,
        arguments: &[Node],
    ) -> Option<Node> {
        let knex = || Node::new(range, Kind::Name(KNEX.into()));
        Some(match (name.strip_prefix(KNEX).unwrap_or(name), arguments) {
            (prepare::MODULE, [number]) => self.require(run, number.as_integer()?.try_into().ok()?),
            (prepare::DEFAULT, [exports]) => exports.get("default").unwrap_or(exports).clone(),
            (prepare::SITE | ".commit", _) => Node::new(range, Kind::Null),
            (prepare::COUNT, [start, end]) => {
                let (start, end) = (start.as_integer()?, end.as_integer()?);
                let number = |it: i64| Node::new(range, Kind::Number(it.to_string().into()));
                (end.checked_sub(start)? <= MAX_ROUNDS).then_some(())?;
                Node::new(range, Kind::List((start..end).map(number).collect()))
            }
            (".raw" | ".client.raw", _) => {
                self.raw(range, raw::bound(self.spelling, range, arguments))
            }
            (".fn.now", _) => {
                let precision =
                    arguments.first().and_then(Node::as_integer).map(|it| format!("({it})"));
                self.raw(
                    range,
                    Node::of_str(
                        range,
                        &format!("CURRENT_TIMESTAMP{}", precision.unwrap_or_default()),
                    ),
                )
            }
            (".fn.uuid", _) => self.raw(range, Node::of_str(range, self.spelling.random_uuid())),
            (".transaction", [callback, ..]) if callback.as_function().is_some() => {
                self.transact(run, range, callback, knex())
            }
            (".transaction" | ".withUserParams", _) => knex(),
            ("sql" | "SQL" | "dedent" | "stripIndent", [text]) => text.clone(),
            _ => return None,
        })
    }

    /// A function that is not followed may do anything with what it is given.
    fn foreign_call(&mut self, run: &mut Run, node: &Node, call: &Call) {
        let (range, name) = (self.place(node.range), call.name().unwrap_or("the function"));
        let mut given: Vec<&Node> = call.arguments.iter().collect();
        let mut takes_knex = call.callee.dotted().is_some_and(|it| it.starts_with(KNEX));
        while let Some(value) = given.pop() {
            match (Handle::of(value), &value.kind) {
                (Some(Handle::Table(table) | Handle::Chain(table, _)), _) => {
                    let first = Link {
                        name: name.to_owned(),
                        arguments: vec![unknown(range)],
                        range,
                        is_conditional: false,
                    };
                    self.tables[table].0.push(Chain { first, rest: Vec::new(), range });
                }
                (Some(Handle::Schema(task)), _) if self.tasks[task].operations.is_empty() => {
                    takes_knex = true
                }
                (Some(Handle::Schema(task) | Handle::Raw(task)), _) => self.run_perhaps(task),
                (_, Kind::List(_) | Kind::Map(_) | Kind::Spread(_)) => {
                    given.extend(value.children())
                }
                (_, Kind::Function(_)) => run.invoke_perhaps(self, value),
                _ => takes_knex |= value.as_name() == Some(KNEX),
            }
        }
        let reason = format!("`{name}` is not followed");
        if takes_knex && HARMLESS.contains(&name) {
            self.out.unknown(range, query::ROWS, Reach::Rows);
        } else if takes_knex || (SCHEMA_METHODS.contains(&name) && call.receiver().is_some()) {
            self.out.unknown(range, reason, Reach::Everything);
        }
    }

    fn client_value(&self, member: &str) -> Option<&str> {
        let client = self.file.client.as_deref()?;
        Some(match (member, self.spelling.dialect) {
            ("config.client", _) => client,
            ("dialect", Dialect::Postgres) => "postgresql",
            ("dialect", Dialect::Sqlite) => "sqlite3",
            ("dialect", _) => "mysql",
            ("driverName", Dialect::Postgres) => "pg",
            ("driverName", _) if client == "sqlite" => "sqlite3",
            ("driverName", _) => client,
            _ => return None,
        })
    }
}

impl Library for Session<'_> {
    fn out(&mut self) -> &mut Writer {
        self.out
    }

    fn call(&mut self, run: &mut Run, node: &Node, call: &Call) -> Option<Node> {
        self.site = self.place(node.range);
        if let Some(value) = self.promise_call(run, self.site, call) {
            return Some(value);
        }
        let receiver = call.receiver().and_then(Handle::of);
        let named = call.callee.dotted();
        if receiver.is_some() || query::links(node).is_some() {
            self.note_fragments(&call.arguments);
        }
        if let Some(value) =
            named.and_then(|it| self.named_call(run, self.site, &it, &call.arguments))
        {
            return Some(value);
        }
        Some(match (receiver, call.name().unwrap_or_default()) {
            (
                Some(Handle::Schema(_) | Handle::Raw(_)),
                "transacting" | "timeout" | "debug" | "queryContext" | "on" | "connection",
            ) => call.receiver()?.clone(),
            (Some(Handle::Schema(task)), _) => self.schema_call(run, task, node, call),
            (Some(Handle::Table(table)), _) => self.table_call(table, None, node, call),
            (Some(Handle::Chain(table, chain)), _) => {
                self.table_call(table, Some(chain), node, call)
            }
            (Some(Handle::Raw(task)), _) => {
                self.tasks[task].operations.clear();
                unknown(node.range)
            }
            // A query stays as the chain of calls that it is.
            _ if query::links(node).is_some() => return None,
            _ => {
                self.foreign_call(run, node, call);
                unknown(node.range)
            }
        })
    }

    fn value(&mut self, _: &mut Run, node: &Node) -> Option<Node> {
        let name = node.dotted()?;
        if name == "this" {
            return self.this.clone();
        }
        match name.strip_prefix(KNEX)? {
            ".schema" => {
                self.tasks.push(Task::default());
                Some(Handle::Schema(self.tasks.len() - 1).node(node.range, None))
            }
            member => {
                Some(Node::of_str(node.range, self.client_value(member.strip_prefix(".client.")?)?))
            }
        }
    }

    fn discarded(&mut self, run: &mut Run, value: &Node) {
        self.drop_promise(run, value);
    }

    fn awaited(&mut self, run: &mut Run, value: Node) -> Node {
        let range = value.range;
        self.settle(run, vec![value]).pop().unwrap_or_else(|| unknown(range))
    }
}
