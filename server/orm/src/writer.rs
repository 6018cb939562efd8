//! Collects the statements that a migration in code would send.

use std::any::Any;
use std::path::Path;
use std::sync::Arc;

use forewarn_base::{Dialect, Direction, Execution, Target, TextRange};
use forewarn_code::{Kind, Language, Node, Program};
use forewarn_schema::{
    Catalog, Notes, Reach, Role, SourceMap, Span, Step, TableOutline, Translation,
};
use forewarn_sql::Script;

use crate::File;
use crate::sql::Sql;

/// Rule ids, each with its help.
pub(crate) type Advice = &'static [(&'static str, &'static str)];

/// Holds the place of an operation that is not modelled, and is never applied.
const PLACEHOLDER: &str = "SELECT 1";

/// What both directions of a file start from.
#[derive(Clone)]
pub(crate) struct Start {
    path: Arc<Path>,
    pub program: Arc<Program>,
    target: Option<Target>,
    execution: Execution,
}

impl Start {
    #[cfg(test)]
    pub fn bare(program: Arc<Program>) -> Self {
        Self {
            path: Path::new("/migration").into(),
            program,
            target: None,
            execution: Execution::default(),
        }
    }

    pub fn of(file: &File<'_>) -> Self {
        let (path, program) = (file.migration.up.as_path().into(), file.program.clone());
        Self {
            path,
            program,
            target: file.history.target,
            execution: file.history.execution_of_code(),
        }
    }
}

pub(crate) struct Writer {
    /// How the tool runs this file. It starts with no transaction.
    pub execution: Execution,
    /// The code that is being followed may not be reached.
    pub is_conditional: bool,
    start: Start,
    direction: Direction,
    sql: Sql,
    pieces: Vec<(Span, Role)>,
    memory: Option<Arc<dyn Any + Send + Sync>>,
    notes: Notes,
    /// The schema after the first `applied` pieces.
    schema: Catalog,
    applied: usize,
}

impl Writer {
    pub fn new(start: &Start, direction: Direction, schema: &Catalog) -> Self {
        Self {
            execution: start.execution,
            is_conditional: false,
            start: start.clone(),
            direction,
            sql: Sql::default(),
            pieces: Vec::new(),
            memory: None,
            notes: Notes::default(),
            schema: schema.clone(),
            applied: 0,
        }
    }

    pub fn direction(&self) -> Direction {
        self.direction
    }

    /// None if the engine is not known.
    pub fn target(&self) -> Option<Target> {
        self.start.target
    }

    /// The engine to write for. An unknown one gets PostgreSQL's spelling.
    pub fn dialect(&self) -> Dialect {
        self.start.target.map_or(Dialect::Postgres, |it| it.dialect)
    }

    /// One name, always quoted.
    pub fn name(&self, name: &str) -> String {
        self.dialect().quote_name(name)
    }

    /// Quoted, with commas.
    pub fn names(&self, names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
        names.into_iter().map(|it| self.name(it.as_ref())).collect::<Vec<_>>().join(", ")
    }

    pub fn string(&self, text: &str) -> String {
        self.dialect().quote_string(text)
    }

    /// One statement or several, caused by the code at `call`.
    pub fn send(&mut self, call: TextRange, sql: impl Into<Sql>) {
        self.add(call, sql.into(), Role::Plain);
    }

    /// The tool's own statement, such as a COMMIT: it is told only if it draws a finding.
    pub fn send_incidental(&mut self, call: TextRange, sql: impl Into<Sql>) {
        self.add(call, sql.into(), Role::Incidental);
    }

    /// SQL from a value of the code, which may be a string, or be put together at run time.
    pub fn send_value(&mut self, call: TextRange, value: &Node) {
        if let Some(text) = value.as_text() {
            return self.send(call, text);
        }
        let known: Vec<&str> = value.descendants().filter_map(Node::as_str).collect();
        let known = known.join(" ");
        let verb = known.split_whitespace().next().unwrap_or_default().to_ascii_lowercase();
        let starts_known = matches!(&value.kind, Kind::Template(parts) if parts.first().and_then(Node::as_str).is_some_and(|it| !it.trim().is_empty()));
        let is_one = !known.trim_end().trim_end_matches(';').contains(';');
        let reach = match verb.as_str() {
            "select" | "insert" | "update" | "delete" | "with" if starts_known && is_one => {
                Reach::Rows
            }
            _ if starts_known => Reach::Sql(known),
            _ => Reach::Everything,
        };
        self.unknown(call, "its SQL is put together at run time", reach);
    }

    /// An operation that is not modelled. `reason` is a clause: "`create_view` is not modelled".
    pub fn unknown(&mut self, call: TextRange, reason: impl Into<String>, reach: Reach) {
        self.add(call, PLACEHOLDER.into(), Role::Unknown { reason: reason.into(), reach });
    }

    /// An operation that sends nothing. `reason` is a clause.
    pub fn idle(&mut self, call: TextRange, reason: &'static str) {
        self.add(call, PLACEHOLDER.into(), Role::Idle(reason));
    }

    /// An operation at which the tool itself stops with an error. `reason` is a clause.
    pub fn refuse(&mut self, call: TextRange, reason: impl Into<String>) {
        self.add(call, PLACEHOLDER.into(), Role::Refused(reason.into()));
    }

    /// Takes it that a table exists, though no migration of the history creates it.
    pub fn assume_table(&mut self, name: &str) {
        self.notes.outside_tables.push((name.to_owned(), None));
    }

    /// As `assume_table`, for one that a foreign key needs this column of.
    pub fn assume_key(&mut self, table: &str, column: &str) {
        self.notes.outside_tables.push((table.to_owned(), Some(column.to_owned())));
    }

    /// Takes a table for one that this migration created.
    pub fn assume_new(&mut self, name: &str) {
        self.notes.new_tables.push(name.to_owned());
    }

    /// Drops a rule's findings on what was last sent.
    pub fn excuse(&mut self, rule: &'static str) {
        self.notes.advice.extend(self.pieces.last().map(|it| (it.0.sql, rule, None)));
    }

    /// Gives a rule's findings on what was last sent this help, in the tool's own terms.
    pub fn advise(&mut self, rule: &'static str, help: &'static str) {
        self.notes.advice.extend(self.pieces.last().map(|it| (it.0.sql, rule, Some(help))));
    }

    fn add(&mut self, call: TextRange, sql: Sql, role: Role) {
        let is_doubted = self.is_conditional && !matches!(role, Role::Unknown { .. });
        // A heredoc's text lies below its call, and is a part of it.
        let is_ruby = self.start.program.language == Language::Ruby;
        let below = sql.copies.iter().filter(|it| is_ruby && it.code.start >= call.end);
        let call = below.fold(call, |call, it| call.cover(it.code));
        let start = self.sql.text.len();
        self.sql.push(sql);
        let span = Span { sql: TextRange::new(start, self.sql.text.len()), code: call };
        // On a line of its own, as a piece may end in a comment.
        self.sql.push("\n;\n");
        self.pieces.push((span, if is_doubted { Role::Conditional } else { role }));
    }

    /// The schema after all that has been sent.
    pub fn schema(&mut self) -> &Catalog {
        if let Some((first, _)) = self.pieces.get(self.applied) {
            let from = first.sql.start;
            let (script, roles) = self.parse(&self.pieces[self.applied..], from);
            let map = SourceMap {
                path: self.start.path.clone(),
                code: "".into(),
                calls: Vec::new(),
                parts: Vec::new(),
                copies: Vec::new(),
                notes: Notes {
                    outside_tables: self.notes.outside_tables.clone(),
                    ..Notes::default()
                },
            };
            // Each batch has a path of its own, as the catalog tells parts apart by their places.
            let path = self.start.path.join(format!("from-{from}.sql")).into();
            let (execution, direction) = (self.execution, self.direction);
            let batch = Translation {
                path,
                script,
                roles,
                execution,
                direction,
                map: map.into(),
                memory: None,
            };
            let step: Step<'_> = batch.step();
            self.schema.advance(step);
            self.applied = self.pieces.len();
        }
        &self.schema
    }

    /// A table as it now is, by `name` or `schema.name`, unquoted.
    pub fn table(&mut self, name: &str) -> Option<TableOutline> {
        self.schema().table_outline(name)
    }

    /// What the last migration to call `remember` left.
    pub fn recall<T: Any + Send + Sync>(&self) -> Option<Arc<T>> {
        self.schema.tool_memory()
    }

    /// Keeps a value for this migration's way down, and for later migrations.
    pub fn remember<T: Any + Send + Sync>(&mut self, value: T) {
        self.memory = Some(Arc::new(value));
    }

    /// Piece by piece, so that an unclosed quote in one hides nothing in the next.
    fn parse(&self, pieces: &[(Span, Role)], from: usize) -> (Script, Vec<Role>) {
        let (text, dialect): (Arc<str>, _) =
            (self.sql.text[from..].into(), self.start.target.map(|it| it.dialect));
        let mut script = forewarn_sql::parse(text.clone(), TextRange::default(), dialect);
        let mut roles = Vec::new();
        for (span, role) in pieces {
            let range = TextRange::new(span.sql.start - from, span.sql.end - from);
            script.statements.extend(forewarn_sql::parse(text.clone(), range, dialect).statements);
            roles.resize(script.statements.len(), role.clone());
        }
        script.range = TextRange::of(&text);
        (script, roles)
    }

    pub fn finish(self) -> Translation {
        let (script, roles) = self.parse(&self.pieces, 0);
        let Self { start, execution, direction, sql: Sql { parts, copies, .. }, memory, .. } = self;
        let path = start.path.join(if direction == Direction::Up { "up.sql" } else { "down.sql" });
        let calls = self.pieces.into_iter().map(|it| it.0).collect();
        let map = SourceMap {
            path: start.path,
            code: start.program.text.clone(),
            calls,
            parts,
            copies,
            notes: self.notes,
        };
        Translation {
            path: path.into(),
            script,
            roles,
            execution,
            direction,
            map: map.into(),
            memory,
        }
    }
}
