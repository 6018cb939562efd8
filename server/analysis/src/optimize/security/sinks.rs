//! The places where a text is run as SQL or by a shell, or is taken for markup.

use forewarn_base::TextRange;
use forewarn_code::{Grammar, Parsed, field, parts, range};
use tree_sitter::Node;

use super::syntax::{Call, entry, member, says, walk};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Takes {
    /// Nothing but SQL.
    Sql,
    /// A clause as text, or else something that it binds.
    Clause,
    /// SQL, if the text reads like a statement.
    Statement,
    Shell,
    /// Markup, which it does not escape.
    Html,
    /// The body of a response, which is markup if it has a tag.
    Response,
}

pub(super) struct Sink<'t> {
    pub(super) takes: Takes,
    pub(super) name: &'t str,
    pub(super) range: TextRange,
    pub(super) text: Node<'t>,
}

#[rustfmt::skip]
const SQL: &[&str] = &[
    "$queryRawUnsafe", "$executeRawUnsafe", "whereRaw", "orWhereRaw", "andWhereRaw", "orderByRaw",
    "havingRaw", "joinRaw", "groupByRaw", "RawSQL", "executescript", "exec_driver_sql", "find_by_sql",
    "count_by_sql", "exec_query", "select_all", "sql_query", "createNativeQuery", "executeQuery",
    "executeUpdate", "prepareStatement", "queryForList", "queryForObject",
];
#[rustfmt::skip]
const RUBY_CLAUSES: &[&str] = &[
    "where", "not", "order", "reorder", "group", "having", "joins", "select", "pluck", "from",
    "find_by", "exists?", "update_all", "delete_by", "destroy_by",
];
const GO_CLAUSES: &[&str] = &["Where", "Or", "Not", "Order", "Group", "Having", "Joins"];
const SCRIPT_CLAUSES: &[&str] = &["where", "andWhere", "orWhere", "having", "orderBy"];
#[rustfmt::skip]
const RUNS: &[&str] = &[
    "query", "queryx", "exec", "execute", "executemany", "sql", "raw", "prepare", "run", "get", "all",
    "each", "select", "fetch", "fetchrow", "fetchval", "fetchall", "fetchone", "text", "update", "one",
    "many", "any", "none", "batch", "unsafe",
];
const ONLY_HANDLES: &[&str] =
    &["log", "print", "debug", "build", "parse", "format", "set", "error"];
const DATABASES: &[&str] =
    &["db", "cursor", "cur", "conn", "connection", "pool", "knex", "sequelize"];
const SHELLS: &[&str] = &["sh", "bash", "zsh", "dash", "cmd", "cmd.exe", "powershell", "pwsh"];
/// With these, a text that a handler returns is sent as HTML.
const MARKUP_BY_DEFAULT: &[&str] = &[
    "flask",
    "bottle",
    "class=HTMLResponse",
    "sinatra",
    "Sinatra",
    "@RestController",
    "@ResponseBody",
];

pub(super) fn all<'t>(file: &'t Parsed<'t>) -> Vec<Sink<'t>> {
    let (mut sinks, mut tests) = (Vec::new(), TextRange::new(0, 0));
    let spawns = ["child_process", "shelljs", "execa"].iter().any(|it| file.text.contains(it));
    let returns_markup = MARKUP_BY_DEFAULT.iter().any(|it| file.text.contains(it));
    walk(file.tree.root_node(), |node, around| {
        let mut add = |takes, name, range, text| sinks.push(Sink { takes, name, range, text });
        match node.kind() {
            _ if node.start_byte() < tests.end => {}
            "mod_item" if field(node, "name").is_some_and(|it| file.text_of(it) == "tests") => {
                tests = range(node);
            }
            "return_statement" | "do_block" if returns_markup => {
                if let Some(text) = returned(file, node, around) {
                    add(Takes::Response, "return", range(text), text);
                }
            }
            "subshell" => add(Takes::Shell, "`…`", range(node), node),
            "jsx_attribute" | "assignment_expression" | "augmented_assignment_expression" => {
                if let Some((name, text)) = markup_property(file, node, around) {
                    add(Takes::Html, name, range(node), text);
                }
            }
            _ => {
                let Some(call) = Call::of(file, node) else { return };
                let found = (shell(file, &call, spawns).map(|it| (Takes::Shell, it)))
                    .or_else(|| markup(file, &call))
                    .or_else(|| sql(file, &call));
                if let Some((takes, text)) = found {
                    add(takes, call.name, call.range, text);
                }
            }
        }
    });
    sinks
}

/// What a `return` gives, or the block of one of Sinatra's routes ends in, unless that is data.
fn returned<'t>(file: &Parsed<'_>, node: Node<'t>, around: &[Node<'t>]) -> Option<Node<'t>> {
    let value = if node.kind() == "do_block" {
        let verb = file.text_of(field(*around.last()?, "method")?);
        let body = field(node, "body").filter(|_| matches!(verb, "get" | "post" | "put"))?;
        parts(body).pop()?
    } else {
        node.named_child(0)?
    };
    // Flask takes a status after the text.
    let value = if value.kind() == "expression_list" { value.named_child(0)? } else { value };
    (!matches!(value.kind(), "dictionary" | "list" | "hash" | "array")).then_some(value)
}

/// As in `const run = promisify(exec)`.
fn is_promised_exec(text: &str, name: &str) -> bool {
    text.match_indices("promisify(").any(|(at, call)| {
        let wrapped = text[at + call.len()..].split(')').next().unwrap_or_default();
        let line = text[..at].rsplit('\n').next().unwrap_or_default();
        wrapped.ends_with("exec") && line.contains(&format!(" {name} = "))
    })
}

fn markup_property<'t>(
    file: &'t Parsed<'t>,
    node: Node<'t>,
    around: &[Node<'t>],
) -> Option<(&'t str, Node<'t>)> {
    if node.kind() != "jsx_attribute" {
        let (element, name) = member(field(node, "left")?)?;
        let name = file.text_of(name);
        let is_markup = matches!(name, "innerHTML" | "outerHTML")
            && !says(file.text_of(element), &["style", "script", "textarea"]);
        return is_markup.then_some((name, field(node, "right")?));
    }
    let name = file.text_of(node.named_child(0)?);
    let is_style = file.text_of(*around.last()?).starts_with("<style");
    let given = parts(node.named_child(1)?).pop();
    let given = given.filter(|_| name == "dangerouslySetInnerHTML" && !is_style)?;
    Some((name, entry(file, given, &["__html"]).unwrap_or(given)))
}

fn markup<'t>(file: &'t Parsed<'t>, call: &Call<'t>) -> Option<(Takes, Node<'t>)> {
    let (receiver, first) = (call.receiver_text(file), || call.args().first().copied());
    Some(match (file.grammar.family(), call.name) {
        (Grammar::JavaScript, "insertAdjacentHTML") => (Takes::Html, call.args().pop()?),
        (Grammar::JavaScript, "write" | "writeln") if receiver == "document" => {
            (Takes::Html, first()?)
        }
        (Grammar::JavaScript, "html") if receiver.starts_with('$') => (Takes::Html, first()?),
        (Grammar::Ruby, "html_safe") => (Takes::Html, call.receiver?),
        (Grammar::Ruby, "raw") if matches!(receiver, "" | "helpers") => (Takes::Html, first()?),
        (Grammar::Go, "HTML") if receiver == "template" => (Takes::Html, first()?),
        (Grammar::Go, "Fprintf") if file.text_of(first()?) == "w" => (Takes::Response, call.node),
        (Grammar::Go, "Write") if receiver == "w" => (Takes::Response, first()?),
        (Grammar::JavaScript, "bypassSecurityTrustHtml")
        | (Grammar::Python, "mark_safe" | "Markup" | "SafeString")
        | (Grammar::Rust, "PreEscaped" | "set_inner_html") => (Takes::Html, first()?),
        (Grammar::JavaScript, "send" | "html" | "end" | "write")
        | (Grammar::Python, "HttpResponse" | "HTMLResponse" | "make_response")
        | (Grammar::Python, "render_template_string")
        | (Grammar::Rust, "Html" | "RawHtml" | "body") => (Takes::Response, first()?),
        (Grammar::Java, "print" | "println" | "write") if !receiver.starts_with("System") => {
            (Takes::Response, first()?)
        }
        _ => return None,
    })
}

fn sql<'t>(file: &'t Parsed<'t>, call: &Call<'t>) -> Option<(Takes, Node<'t>)> {
    let (receiver, name) = (call.receiver_text(file), call.name);
    let last = receiver.rsplit(['.', ':']).next().unwrap_or(receiver);
    let clauses = match file.grammar.family() {
        Grammar::Ruby => RUBY_CLAUSES,
        Grammar::Go => GO_CLAUSES,
        Grammar::JavaScript => SCRIPT_CLAUSES,
        _ => &[],
    };
    let takes = match name {
        _ if SQL.contains(&name) => Takes::Sql,
        "raw" | "unsafe" | "literal" | "sql"
            if says(last, &["sql", "prisma", "arel", "objects"]) =>
        {
            Takes::Sql
        }
        "query" | "execute" | "raw" | "literal" | "Query" | "QueryRow" | "Exec" | "Raw"
            if says(last, DATABASES) && file.grammar != Grammar::Rust =>
        {
            Takes::Sql
        }
        "text" if receiver.is_empty() && file.text.contains("sqlalchemy") => Takes::Clause,
        _ if clauses.contains(&name) => Takes::Clause,
        _ if says(name, RUNS) && !says(name, ONLY_HANDLES) => Takes::Statement,
        _ => return None,
    };
    // Go and Diesel put a context or a destination first.
    let is_context = |it: &Node<'t>| {
        let text = file.text_of(*it);
        file.grammar == Grammar::Go
            && (text.starts_with('&')
                || text == "ctx"
                || text.ends_with("Context()")
                || text.starts_with("context."))
    };
    let first = call.args().into_iter().find(|it| !is_context(it))?;
    let text = match first.kind() {
        "object" | "keyword_argument" => entry(file, first, &["text", "sql", "query"])?,
        "array" => first.named_child(0)?,
        "pair" | "hash" | "dictionary" | "composite_literal" => return None,
        _ => first,
    };
    Some((takes, text))
}

/// The command line, if a shell reads it.
fn shell<'t>(file: &'t Parsed<'t>, call: &Call<'t>, spawns: bool) -> Option<Node<'t>> {
    let (receiver, name) = (call.receiver_text(file), call.name);
    let asks_for_shell = || {
        let asked = call.option(file, &["shell"]).map(|it| file.text_of(it));
        asked.is_some_and(|it| !it.eq_ignore_ascii_case("false"))
    };
    let is_line = match (file.grammar.family(), name) {
        (Grammar::JavaScript, "exec" | "execSync" | "execAsync" | "execPromise" | "execP") => {
            spawns && (receiver.is_empty() || says(receiver, &["cp", "child", "shell", "shelljs"]))
        }
        (Grammar::JavaScript, "spawn" | "spawnSync" | "execFile" | "execFileSync" | "execa")
        | (Grammar::Python, "run" | "call" | "check_call" | "check_output" | "Popen") => {
            asks_for_shell()
        }
        (Grammar::JavaScript, _) if spawns && is_promised_exec(file.text, name) => true,
        (Grammar::Python, "system" | "popen") => matches!(receiver, "os" | ""),
        (Grammar::Python, "getoutput" | "getstatusoutput" | "create_subprocess_shell") => true,
        (Grammar::Ruby, "system" | "exec" | "spawn" | "popen" | "popen3" | "popen2e")
        | (Grammar::Ruby, "capture2" | "capture2e" | "capture3") => {
            let words = call.args().iter().filter(|it| it.kind() != "pair").count();
            matches!(receiver, "" | "Kernel" | "IO" | "Open3" | "Process")
                && (words == 1 || name == "popen")
        }
        (Grammar::Java, "exec") => says(receiver, &["runtime", "rt"]),
        (Grammar::Java, "ProcessBuilder" | "command")
        | (Grammar::Go, "Command" | "CommandContext")
        | (Grammar::Rust, "arg" | "args") => false,
        _ => return None,
    };
    let is_list = |it: &Node<'t>| it.kind().contains("array") || it.kind() == "list";
    let first = call.args().first().copied().filter(|it| is_line && !is_list(it));
    first.or_else(|| after_dash_c(file, call))
}

/// What follows `sh -c` among a call's arguments, in lists or not, and those of Rust's builder.
fn after_dash_c<'t>(file: &'t Parsed<'t>, call: &Call<'t>) -> Option<Node<'t>> {
    let earlier = |it: &Call<'t>| Call::of(file, it.receiver?);
    let mut pending: Vec<Node<'t>> = std::iter::successors(Some(call.clone()), earlier)
        .take(8)
        .flat_map(|it| it.args().into_iter().rev())
        .collect();
    let mut words = Vec::new();
    while let Some(node) = pending.pop() {
        let is_list = node.kind().contains("array")
            || node.kind() == "list"
            || node.kind() == "reference_expression" && file.text_of(node).starts_with("&[");
        match node.kind() {
            _ if is_list => pending.extend(parts(node).into_iter().rev()),
            _ => words.push(node),
        }
    }
    let word = |it: Node<'t>| file.text_of(it).trim_matches(['"', '\'']);
    let is_shell = |it| SHELLS.contains(&word(it).rsplit('/').next().unwrap_or_default());
    let is_flag = |it| matches!(word(it), "-c" | "-lc" | "/c" | "/C" | "-Command");
    let line = words.windows(3).find(|it| is_shell(it[0]) && is_flag(it[1]))?[2];
    call.range.contains(range(line)).then_some(line)
}
