//! `execute` and `bulk_insert`: SQL as text, and statements built with SQLAlchemy.

use forewarn_base::TextRange;
use forewarn_code::{Call, Kind, Node, Text};
use forewarn_schema::Reach;
use forewarn_sql::{Token, TokenKind, lex};

use super::Session;
use super::arguments::{Arguments, Read, Stop, construct, name_in, refused, unread};
use super::columns::counting;
use super::tables::Table;

const DATA_VERBS: [&str; 7] = ["select", "insert", "update", "delete", "with", "replace", "union"];

/// SQLAlchemy drops the backslash that keeps a colon from starting a parameter.
pub(super) fn unescaped(text: &Text) -> Text {
    let (mut plain, mut from) = (Text::default(), 0);
    for (at, _) in text.as_str().match_indices("\\:") {
        plain.push_slice(text, TextRange::new(from, at));
        from = at + 1;
    }
    plain.push_slice(text, TextRange::new(from, text.as_str().len()));
    plain
}

/// The first `:name`, which is a parameter even inside a string or a comment.
fn first_parameter(sql: &str) -> Option<&str> {
    let is_word = |it: char| it.is_alphanumeric() || it == '_' || it == '$';
    sql.match_indices(':').find_map(|(at, _)| {
        let after = sql[at + 1..].trim_start_matches(is_word);
        let is_apart = !sql[..at].ends_with(|it: char| is_word(it) || it == ':' || it == '\\');
        let name = &sql[at..sql.len() - after.len()];
        (is_apart && name.len() > 1 && !after.starts_with(':')).then_some(name)
    })
}

fn words(sql: &str) -> Vec<Token<'_>> {
    lex(sql, None).filter(|it| it.kind != TokenKind::Comment).collect()
}

fn is_data_only(sql: &str) -> bool {
    words(sql).split(|it| it.is(";")).all(|it| it.first().is_none_or(|it| it.is_any(&DATA_VERBS)))
}

/// `a.b().c()`, `a.b()` and so on down to the first call of the chain.
pub(super) fn links(node: &Node) -> impl Iterator<Item = &Call> {
    std::iter::successors(node.as_call(), |it| it.receiver()?.as_call())
}

/// The table that `sa.table`, `sa.Table` or `op.create_table` gives.
pub(super) fn table_in(node: &Node) -> Option<Table> {
    let call = node
        .as_call()
        .filter(|it| matches!(it.name(), Some("table" | "Table" | "create_table")))?;
    Table::of(&Arguments::of(call, &["name"]).ok()?, "name", "schema").ok()
}

impl Session<'_> {
    pub fn touches_rows(&mut self, at: TextRange) {
        self.out.unknown(at, "what it does to rows is not modelled", Reach::Rows);
    }

    pub fn execute(&mut self, at: TextRange, call: &Call) -> Read<()> {
        let statement = call
            .argument(0, "sqltext")
            .or(call.keyword("statement"))
            .ok_or_else(|| unread("its SQL"))?;
        let is_for_driver = call.name() == Some("exec_driver_sql");
        let has_values =
            call.arguments.len() + call.keywords.len() > 1 || links(statement).count() > 1;
        let first = links(statement).last();
        let sql = match first.map(|it| (it.name(), it)) {
            Some((Some("text" | "DDL"), first)) => first.argument(0, "text").unwrap_or(statement),
            Some((Some(name), first)) if name.starts_with("Create") || name.starts_with("Drop") => {
                return self.schema_statement(at, name, first);
            }
            _ => statement,
        };
        match &sql.kind {
            Kind::Text(text) if is_for_driver && !has_values => self.send_text(at, text),
            Kind::Text(text)
                if is_data_only(text.as_str())
                    && (has_values || self.out.is_conditional)
                    && !self.may_judge(text) =>
            {
                self.touches_rows(at);
            }
            Kind::Text(text) => {
                let takes_parameters = first.is_none_or(|it| it.name() == Some("text"));
                if let Some(name) =
                    first_parameter(text.as_str()).filter(|_| takes_parameters && !has_values)
                {
                    let reason =
                        format!("SQLAlchemy takes `{name}` for a parameter, and it has no value");
                    return refused(reason, "give it a value, or write the colon as `\\\\:`");
                }
                self.send_text(at, &unescaped(text));
            }
            Kind::Template(_) => self.out.send_value(at, sql),
            _ if call.arguments.len() + call.keywords.len() == 1
                && self.send_built(at, sql).is_some() => {}
            _ => self.built_statement(at, sql),
        }
        Ok(())
    }

    /// Whether a statement with values is sure to run, and spells its parameters as SQL does.
    fn may_judge(&self, text: &Text) -> bool {
        let is_list = |pair: &[Token<'_>]| pair[0].is("in") && pair[1].kind == TokenKind::Parameter;
        !self.out.is_conditional
            && !text.as_str().contains(['%', '?'])
            && !words(text.as_str()).windows(2).any(is_list)
    }

    fn send_text(&mut self, at: TextRange, text: &Text) {
        let all = words(text.as_str());
        match all.first() {
            Some(verb) if verb.is_any(&["insert", "update", "delete", "replace"]) => {
                self.before_writing_rows(at)
            }
            Some(verb) if verb.is_any(&["begin", "commit", "end", "rollback"]) => {
                self.hand_over_transaction(verb.is("begin"))
            }
            _ => {}
        }
        let named = all.windows(3).filter(|it| {
            it[0].is_any(&["drop", "rename", "validate", "alter"])
                && it[1].is_any(&["constraint", "index"])
                && !it[2].is_any(&["if", "concurrently"])
        });
        let mut names = named.map(|it| (it[2].text.trim_matches(['"', '`']), it[1].is("index")));
        match names.find(|(name, is_index)| self.may_be_misnamed(name, *is_index, None)) {
            Some((name, _)) => {
                let reason =
                    format!("`{name}` may come from a naming convention that could not be read");
                self.out.unknown(at, reason, Reach::Sql(text.as_str().to_owned()));
            }
            None => {
                self.out.send(at, text);
                self.advise_on_transactions();
            }
        }
    }

    fn built_statement(&mut self, at: TextRange, statement: &Node) {
        let is_built = links(statement).any(|link| {
            link.name().is_some_and(|it| {
                DATA_VERBS.contains(&it) || ["where", "values", "filter"].contains(&it)
            })
        });
        // A variable that changes on the way holds something that the file spells out.
        let is_from_here = matches!(statement.kind, Kind::Other(..));
        let mut strings =
            self.program.body.iter().flat_map(Node::descendants).filter_map(Node::as_str);
        let is_ddl =
            |it: &str| words(it).first().is_some_and(|it| it.is_any(&["create", "alter", "drop"]));
        if is_built || (is_from_here && !strings.any(is_ddl)) {
            self.touches_rows(at);
        } else {
            self.out.unknown(at, "its SQL is known only at run time", Reach::Everything);
        }
    }

    /// `CreateSequence(...)`, `DropSchema(...)` and the like.
    fn schema_statement(&mut self, at: TextRange, name: &str, call: &Call) -> Read<()> {
        let arguments = Arguments::of(call, &["name"])?;
        let subject = arguments.required("name")?;
        let guard = [
            arguments.words("if_not_exists", "IF NOT EXISTS ")?,
            arguments.words("if_exists", "IF EXISTS ")?,
        ]
        .concat();
        let verb = if name.starts_with("Create") { "CREATE" } else { "DROP" };
        match (name, construct(subject), name_in(subject)) {
            ("CreateSequence" | "DropSequence", Some(("Sequence", call)), _) => {
                self.sequence(at, call, verb, &guard)?
            }
            ("CreateSchema" | "DropSchema", _, Some(schema)) => {
                let cascade = arguments.words("cascade", " CASCADE")?;
                self.out
                    .send(at, format!("{verb} SCHEMA {guard}{}{cascade}", self.out.name(schema)));
            }
            _ => return Err(Stop::Unknown(format!("`{name}` is not modelled"))),
        }
        Ok(())
    }

    pub fn sequence(&mut self, at: TextRange, made_by: &Call, verb: &str, guard: &str) -> Read<()> {
        let arguments = Arguments::of(made_by, &["name", "start", "increment"])?;
        let name = self.path(&Table::of(&arguments, "name", "schema")?);
        let options = if verb == "CREATE" { counting(&arguments)? } else { String::new() };
        self.out.send(at, format!("{verb} SEQUENCE {guard}{name}{options}"));
        Ok(())
    }

    pub fn bulk_insert(&mut self, at: TextRange, call: &Call) {
        let (table, rows) =
            (call.argument(0, "table"), call.argument(1, "rows").and_then(Node::as_list));
        // SQLAlchemy fills a column that has a `default` in Python.
        let has_defaults = |table: &&Node| {
            table.descendants().filter_map(Node::as_call).any(|it| it.keyword("default").is_some())
        };
        let table =
            table.filter(|it| !has_defaults(it) && !self.out.is_conditional).and_then(table_in);
        let first = rows.and_then(|it| it.first()?.as_map()).filter(|it| !it.is_empty());
        let columns =
            first.and_then(|it| it.iter().map(|it| it.key.as_str()).collect::<Option<Vec<_>>>());
        let Some((table, columns)) = table.zip(columns) else { return self.touches_rows(at) };
        self.before_writing_rows(at);
        let values: Vec<String> = (1..=columns.len()).map(|it| format!(":value{it}")).collect();
        let (table, columns) = (self.path(&table), self.out.names(columns));
        self.out
            .send(at, format!("INSERT INTO {table} ({columns}) VALUES ({})", values.join(", ")));
    }
}
