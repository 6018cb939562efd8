//! The SQL that is given to a database's client.

use forewarn_base::{Dialect, TextRange};
use forewarn_sql::ast::{
    Block, BlockStep, Change, ObjectKind, Path, Query, QueryBody, SourceKind, Statement,
    StatementKind, Transaction, Verb,
};
use forewarn_sql::{lex, parse};

use crate::shell::programs::Call;
use crate::shell::text::{filled, is_among};
use crate::shell::walk::Walker;

const DROPS: &str = "drops a table, a schema or a database";
const DROPS_COLUMN: &str = "drops a column";
const EMPTIES: &str = "deletes all of a table's rows";

/// What it does that destroys data.
pub fn destroys(walker: &mut Walker<'_>, call: &Call<'_>) -> Option<&'static str> {
    let (dialect, inline, file, valued) = match call.program {
        "psql" | "pgcli" => {
            (Some(Dialect::Postgres), "-c --command", "-f --file", "-h -p -U -d -v -o -F -P")
        }
        "mysql" | "mariadb" | "mycli" => {
            (Some(Dialect::MySql), "-e --execute", "", "-h -u -P -D -S")
        }
        "sqlite3" | "sqlite" | "litecli" | "duckdb" => {
            (Some(Dialect::Sqlite), "-cmd -c", "-init", "-separator")
        }
        "sqlcmd" => (None, "-Q -q", "-i", "-S -U -P -d"),
        "cockroach" | "clickhouse-client" | "usql" => {
            (None, "-e -c -q --execute --query", "-f --file", "")
        }
        "wrangler" | "prisma" if call.has("execute") => (None, "--command", "--file", ""),
        "manage.py" | "rails" | "heroku" if call.has("dbshell dbconsole db pg:psql") => {
            (None, "-c -e --command", "-f --file", "")
        }
        "supabase" | "typeorm" | "turso" if call.has("query shell") => (None, "", "-f --file", ""),
        _ => return None,
    };
    let args: Vec<String> =
        call.args.iter().filter(|it| *it != "--" && !is_password(it, dialect)).cloned().collect();
    let options = Call { args: &args, ..*call }.options(&format!("{inline} {file} {valued}"));
    let mut texts: Vec<&str> = options.values(inline);
    if dialect == Some(Dialect::Sqlite) {
        // With no file, the database is in memory.
        let (_, rest) = options.operands.split_first().filter(|it| *it.0 != ":memory:")?;
        texts.extend(rest);
    } else if inline.is_empty() {
        texts.extend(options.operands.last().filter(|it| it.contains(' ')));
    }
    let mut files = options.values(file);
    if texts.is_empty() && files.iter().all(|it| *it == "-") {
        texts.push(call.input());
    }
    files.extend(texts.iter().flat_map(|it| it.lines()).filter_map(included_file));
    let files: Vec<String> = files.into_iter().map(|it| walker.read(it, true).text).collect();
    let all = texts.into_iter().chain(files.iter().map(String::as_str));
    let text = all.flat_map(|it| [it, "\n;\n"]).flat_map(|it| it.split_inclusive('\n'));
    let text: String =
        text.filter(|line| dialect != Some(Dialect::Sqlite) || !line.starts_with('.')).collect();
    walker.spend(text.len() * 8).then(|| deed(&text, dialect))?
}

/// MySQL's password is attached to its flag, and must not be read as more flags.
fn is_password(arg: &str, dialect: Option<Dialect>) -> bool {
    dialect == Some(Dialect::MySql) && arg.starts_with("-p")
}

fn included_file(line: &str) -> Option<&str> {
    let (command, name) = line.trim().split_once(' ')?;
    is_among(command, "\\i \\include \\. source SOURCE .read")
        .then(|| name.trim_matches([' ', ';', '\'', '"']))
}

pub fn deed(text: &str, dialect: Option<Dialect>) -> Option<&'static str> {
    let lower = text.to_ascii_lowercase();
    ["drop", "truncate", "delete"].iter().find(|it| lower.contains(**it))?;
    let text = &filled(text, "x")[..];
    let script = parse(text.into(), TextRange::of(text), dialect);
    let mut reader = Reader { text, dialect, created: Vec::new() };
    let (mut is_in_transaction, mut pending) = (false, None);
    for statement in &script.statements {
        match statement.kind {
            StatementKind::Transaction(Transaction::Begin) => is_in_transaction = true,
            StatementKind::Transaction(Transaction::Rollback) => {
                (is_in_transaction, pending) = (false, None)
            }
            StatementKind::Transaction(Transaction::Commit) => is_in_transaction = false,
            _ => pending = pending.or_else(|| reader.statement(statement)),
        }
        // MySQL cannot roll back a DROP or a TRUNCATE.
        if pending.is_some() && (!is_in_transaction || dialect == Some(Dialect::MySql)) {
            break;
        }
    }
    pending
}

struct Reader<'a> {
    text: &'a str,
    dialect: Option<Dialect>,
    /// The tables that this SQL itself makes, which hold nothing of the person's.
    created: Vec<String>,
}

impl Reader<'_> {
    fn is_old(&self, table: &Path) -> bool {
        !self.created.contains(&table.to_string())
    }

    fn statement(&mut self, statement: &Statement) -> Option<&'static str> {
        match &statement.kind {
            StatementKind::CreateTable(it) if !it.if_not_exists => {
                self.created.push(it.name.to_string());
                None
            }
            StatementKind::Drop(it) => {
                let holds_rows = matches!(
                    it.kind,
                    ObjectKind::Table | ObjectKind::Schema | ObjectKind::Database
                );
                (holds_rows && it.objects.iter().any(|it| self.is_old(&it.name))).then_some(DROPS)
            }
            StatementKind::AlterRelation(it) => {
                let drops =
                    it.actions.iter().any(|it| matches!(it.change, Change::DropColumn { .. }));
                (drops && self.is_old(&it.name)).then_some(DROPS_COLUMN)
            }
            StatementKind::Truncate { tables, .. } => {
                tables.iter().any(|it| self.is_old(it)).then_some(EMPTIES)
            }
            StatementKind::Query(query) => self.empties(query).then_some(EMPTIES),
            StatementKind::Do(block) => self.block(block),
            StatementKind::Other(_) | StatementKind::Unreadable(_) => {
                self.by_words(statement.range, false)
            }
            _ => None,
        }
    }

    fn empties(&self, query: &Query) -> bool {
        let QueryBody::Modify(modify) = &query.body else {
            return query.with.iter().any(|it| self.empties(&it.query));
        };
        let is_always = |range: TextRange| {
            is_among(&self.text[range].replace(' ', "").to_lowercase(), "true 1 1=1")
        };
        modify.verb == Verb::Delete
            && !query.limited
            && modify.filter.as_ref().is_none_or(|it| is_always(it.range))
            && matches!(&modify.sources[..], [only] if matches!(&only.kind, SourceKind::Table(it) if self.is_old(it)))
    }

    fn block(&mut self, block: &Block) -> Option<&'static str> {
        block.steps.iter().find_map(|step| match step {
            BlockStep::Sql(statement) => self.statement(statement),
            BlockStep::Block(block) | BlockStep::Maybe(block) => self.block(block),
            BlockStep::If(branches) => branches.iter().find_map(|it| self.block(&it.block)),
            BlockStep::Dynamic { range, executes: true, .. } => self.by_words(*range, true),
            _ => None,
        })
    }

    /// For what the grammar gives no structure. Computed SQL starts in its first string.
    fn by_words(&self, range: TextRange, is_computed: bool) -> Option<&'static str> {
        let text = self.text.get(std::ops::Range::from(range))?;
        let text = if is_computed { text.split('\'').nth(1)? } else { text };
        let words: Vec<String> =
            lex(text, self.dialect).take(2).map(|it| it.text.to_lowercase()).collect();
        let has_filter = || lex(text, self.dialect).any(|it| it.is("where"));
        match (words.first()?.as_str(), words.get(1).map_or("", String::as_str)) {
            ("drop", "table" | "schema" | "database" | "owned") => Some(DROPS),
            ("truncate", _) => Some(EMPTIES),
            ("delete", "from") if !is_computed && !has_filter() => Some(EMPTIES),
            _ => None,
        }
    }
}
