//! The Python around the operations: the file's top level, and the functions of RunPython.

use forewarn_base::{Dialect, Direction};
use forewarn_code::{Call, Kind, Language, Node, Program};
use forewarn_schema::Reach;

use super::editor::Editor;
use super::field::Key;
use super::layout::Layout;
use super::raw;
use crate::run::{Library, Run};
use crate::writer::Writer;

const EDITOR: &str = "schema_editor";

/// A file whose top level and Migration class have been followed.
pub(super) struct Scripts {
    run: Run,
    /// Every string in the file, for SQL that cannot be traced to one of them.
    strings: String,
    /// Without any such SQL or call in the file, no function of it need be followed.
    is_worth_following: bool,
}

/// The methods of the schema editor that change a table.
fn is_change(method: &str) -> bool {
    let (verb, noun) = method.split_once('_').unwrap_or_default();
    ["create", "delete", "add", "remove", "alter", "rename"].contains(&verb)
        && ["model", "field", "index", "constraint", "db_", "unique_"]
            .iter()
            .any(|it| noun.starts_with(it))
}

/// The model that a call of `get_model` gives.
fn model_named(call: &Call) -> Option<Key> {
    let names: Option<Vec<&str>> = call.arguments.iter().map(Node::as_str).collect();
    let name = names.filter(|_| call.name() == Some("get_model"))?.join(".");
    let (app, model) = name.split_once('.')?;
    Some((app.to_owned(), model.to_lowercase()))
}

/// The model of which a queryset, such as `Post.objects.using(alias).all()`, has every row.
fn all_rows_of(queryset: &Node) -> Option<Key> {
    match &queryset.kind {
        Kind::Call(call) if matches!(call.name()?, "all" | "using") => {
            all_rows_of(call.receiver()?)
        }
        Kind::Member(model, name) if &**name == "objects" => model_named(model.as_call()?),
        _ => None,
    }
}

/// Knows which database the connection is to.
fn vendor(out: &Writer, node: &Node) -> Option<Node> {
    let Kind::Member(connection, name) = &node.kind else { return None };
    (&**name == "vendor" && connection.last_name() == Some("connection")).then_some(())?;
    let vendor = match out.target()?.dialect {
        Dialect::Postgres => "postgresql",
        Dialect::MySql | Dialect::MariaDb => "mysql",
        Dialect::Sqlite => "sqlite",
    };
    Some(Node::of_str(node.range, vendor))
}

struct TopLevel<'a>(&'a mut Writer);

impl Library for TopLevel<'_> {
    fn out(&mut self) -> &mut Writer {
        self.0
    }

    fn call(&mut self, _: &mut Run, _: &Node, _: &Call) -> Option<Node> {
        None
    }

    fn value(&mut self, _: &mut Run, node: &Node) -> Option<Node> {
        vendor(self.0, node)
    }
}

impl Scripts {
    /// With the Migration class, if there is one.
    pub fn load(out: &mut Writer, program: &Program) -> (Self, Option<Node>) {
        let mut run = Run::new(Language::Python);
        run.load(&mut TopLevel(out), &program.body);
        let class = run.get("Migration").filter(|it| it.as_class().is_some());
        if let Some(class) = class.as_ref().and_then(Node::as_class) {
            // A module that was imported under this name is not the class's list.
            let imported = run.get("operations");
            run.load(&mut TopLevel(out), &class.body);
            if imported == run.get("operations")
                && Node::assigned(&class.body, "operations").is_none()
            {
                run.set("operations", Node::new(Default::default(), Kind::Null));
            }
        }
        out.is_conditional = false;
        let nodes = || program.body.iter().flat_map(Node::descendants);
        let strings = nodes().filter_map(Node::as_str).collect::<Vec<_>>().join("\n");
        let is_worth_following = raw::changes_schema(&strings)
            || strings.lines().any(raw::empties_table)
            || nodes().filter_map(Node::last_name).any(|it| is_change(it) || it == "delete");
        (Self { run, strings, is_worth_following }, class)
    }

    pub fn attribute(&self, name: &str) -> Option<Node> {
        self.run.get(name)
    }

    /// Follows a RunPython's function for what it does to the schema.
    pub fn run(&mut self, editor: &mut Editor<'_>, layout: Layout<'_>, function: &Node) {
        if function.as_function().is_none() && function.last_name() == Some("noop") {
            return;
        }
        editor.caused += 1;
        editor.out.unknown(editor.at, "it runs Python, which may change rows", Reach::Rows);
        if !self.is_worth_following {
            return;
        }
        let arguments = ["apps", EDITOR].map(|it| Node::new(function.range, Kind::Name(it.into())));
        self.run.invoke(
            &mut Function { editor, layout, strings: &self.strings },
            function,
            &arguments,
        );
        self.run.take_raised();
        editor.out.is_conditional = false;
    }
}

struct Function<'a, 'w> {
    editor: &'a mut Editor<'w>,
    layout: Layout<'a>,
    strings: &'a str,
}

impl Function<'_, '_> {
    fn execute(&mut self, sql: &Node, parameters: Option<&Node>) {
        let known: Vec<&str> = sql.descendants().filter_map(Node::as_str).collect();
        if raw::changes_schema(&known.join(" ")) || sql.as_str().is_some_and(raw::empties_table) {
            raw::execute(self.editor, self.layout, sql, parameters);
        } else if !matches!(sql.kind, Kind::Text(_) | Kind::Template(_))
            && raw::changes_schema(self.strings)
        {
            let reach = Reach::Sql(self.strings.to_owned());
            self.editor.out.unknown(self.editor.at, "its SQL is put together at run time", reach);
        }
    }

    /// The tables of the models that a call is given, or else all.
    fn tables_in(&self, node: &Node) -> Vec<String> {
        let mut keys: Vec<_> =
            node.descendants().filter_map(Node::as_call).filter_map(model_named).collect();
        if keys.is_empty() {
            keys.extend(self.layout.state.models.keys().cloned());
        }
        keys.iter().map(|it| self.layout.table_name(it)).collect()
    }
}

impl Library for Function<'_, '_> {
    fn out(&mut self) -> &mut Writer {
        self.editor.out
    }

    fn call(&mut self, _: &mut Run, node: &Node, call: &Call) -> Option<Node> {
        let (name, receiver) = (call.name()?, call.receiver()?);
        let is_editor = receiver.as_name() == Some(EDITOR)
            || receiver.as_call().is_some_and(|it| it.name() == Some(EDITOR));
        match name {
            "execute" | "executescript" => {
                self.execute(call.argument(0, "sql")?, call.argument(1, "params"))
            }
            // Emptying a table is the usual way back from filling it.
            "delete" if self.editor.out.direction() == Direction::Up => {
                let key = all_rows_of(receiver)?;
                self.layout.state.get(&key).filter(|it| it.is_migrated())?;
                let table = self.editor.name(&self.layout.table_name(&key));
                self.editor.out.send(node.range, format!("DELETE FROM {table}"));
            }
            "quote_name" => {
                return Some(Node::of_str(
                    node.range,
                    &self.editor.name(call.arguments.first()?.as_str()?),
                ));
            }
            "alter_db_table"
                if is_editor && call.arguments.iter().filter_map(Node::as_str).count() == 2 =>
            {
                let (old, new) =
                    (call.arguments.get(1)?.as_str()?, call.arguments.get(2)?.as_str()?);
                self.editor.out.assume_table(old);
                self.editor.rename_table(old, new);
            }
            _ if is_editor && is_change(name) => {
                let tables = self.tables_in(node);
                self.editor
                    .unknown(format!("its call of `{EDITOR}.{name}` is not modelled"), &tables);
            }
            _ => {}
        }
        None
    }

    fn value(&mut self, _: &mut Run, node: &Node) -> Option<Node> {
        vendor(self.editor.out, node)
    }
}
