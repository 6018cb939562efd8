//! Calls that hold a thread, made by code that shares it with other tasks.

use forewarn_code::facts::Binds;
use forewarn_code::{File, Grammar, Parsed, Target, field, range};
use tree_sitter::Node;

use crate::data::sql::words::Words;
use crate::optimize::Issue;
use crate::optimize::rules::BLOCKING_CALL;
use crate::optimize::syntax::{
    Bindings, Chain, Step, has_name, is_call, is_function, is_test_item, location, walk,
};

/// A module or type, the names in it that block (`*Sync` for all that end so), and what to use.
type Blockers = &'static [(&'static str, &'static str, &'static str)];

const VERBS: &str = "get post put patch delete head request";
const ASYNC_CLIENT: &str = "an async client, such as `httpx.AsyncClient` or `aiohttp`";
const TO_THREAD: &str = "`await asyncio.to_thread(…)`";
const SUBPROCESS: &str = "`asyncio.create_subprocess_exec`";
const PYTHON: Blockers = &[
    ("time", "sleep", "`await asyncio.sleep(…)`"),
    ("requests", VERBS, ASYNC_CLIENT),
    ("requests.Session", VERBS, ASYNC_CLIENT),
    ("httpx", VERBS, ASYNC_CLIENT),
    ("httpx.Client", VERBS, ASYNC_CLIENT),
    ("urllib.request", "urlopen urlretrieve", ASYNC_CLIENT),
    ("subprocess", "run call check_call check_output getoutput", SUBPROCESS),
    ("os", "system popen wait waitpid", SUBPROCESS),
    ("socket", "create_connection gethostbyname", "`asyncio.open_connection`"),
    ("psycopg2", "connect", "an async driver, such as `asyncpg`"),
    ("smtplib", "SMTP SMTP_SSL", TO_THREAD),
    ("shutil", "copy copyfile copytree move rmtree", TO_THREAD),
    ("", "open input", TO_THREAD),
];
const PROMISED: &str = "its form without `Sync`, and await that";
const SCRIPT: Blockers = &[
    ("fs", "*Sync", "the same function of `node:fs/promises`, and await it"),
    ("fs-extra", "*Sync", PROMISED),
    ("child_process", "*Sync", "`execFile` or `spawn`, and await its end"),
    ("crypto", "*Sync", PROMISED),
    ("zlib", "*Sync", PROMISED),
    ("bcrypt", "hashSync compareSync", PROMISED),
    ("bcryptjs", "hashSync compareSync", PROMISED),
];
const ASYNC_FILES: &str = "the runtime's own `fs`, such as `tokio::fs`, or `spawn_blocking`";
const RUST: Blockers = &[
    ("std.thread", "sleep", "the runtime's own timer, such as `tokio::time::sleep`"),
    (
        "std.fs",
        "read read_to_string read_dir write copy rename remove_file remove_dir_all create_dir_all",
        ASYNC_FILES,
    ),
    ("std.fs.File", "open create", ASYNC_FILES),
    ("std.net.TcpStream", "connect", "the runtime's own `TcpStream`"),
    ("std.process.Command", "output status", "`tokio::process::Command`"),
    ("reqwest.blocking", "get", "the async `reqwest::Client`"),
    ("reqwest.blocking.Client", "send", "the async `reqwest::Client`"),
    ("futures.executor", "block_on", "`.await`"),
];
const JAVA: Blockers = &[("Thread", "sleep", "`Mono.delay`, or a bounded elastic scheduler")];

/// The kernel answers these from its cache.
static BRIEF: Words =
    Words::new("existsSync accessSync statSync lstatSync realpathSync mkdirSync mkdtempSync");
/// A program has nobody to hold up until it has started.
static STARTING: Words =
    Words::new("main bootstrap init initialize setup startup lifespan connect");

pub(in crate::optimize) fn find<'t>(
    indexed: &File,
    file: &'t Parsed<'t>,
    bindings: &Bindings<'t>,
) -> Vec<Issue> {
    let (blockers, mark) = match file.grammar.family() {
        Grammar::Python => (PYTHON, "async "),
        Grammar::JavaScript => (SCRIPT, "Sync"),
        Grammar::Rust => (RUST, "async "),
        Grammar::Java => (JAVA, "reactor."),
        _ => return Vec::new(),
    };
    let mut issues = Vec::new();
    walk(file.tree.root_node(), |node, ancestors| {
        if ancestors.is_empty() && !file.text.contains(mark) || is_test_item(file, node) {
            return Step::Over;
        }
        let is_awaited = ancestors.last().is_some_and(|it| it.kind() == "await");
        if is_call(node) && !is_awaited && is_in_async(file, ancestors) {
            let chain = Chain::of(file, node);
            let remedy = remedy(blockers, indexed, bindings, &chain)
                .or_else(|| remedy(blockers, indexed, bindings, &chain.expanded(file, bindings)?));
            issues.extend(remedy.map(|remedy| {
                let joint = if file.grammar == Grammar::Rust
                    && !chain.before().iter().any(|it| it.is_call)
                {
                    "::"
                } else {
                    "."
                };
                let message =
                    format!("`{}` blocks in async code", chain.label().replace('.', joint));
                Issue::new(BLOCKING_CALL, location(file, range(node)), message)
                    .reason("every other task on this thread waits until it returns")
                    .remedy(format!("use {remedy}"))
            }));
        }
        Step::Into
    });
    issues
}

fn is_in_async(file: &Parsed<'_>, ancestors: &[Node<'_>]) -> bool {
    let mut holders = ancestors.iter().rev().take(200);
    holders.find(|it| is_function(**it) || it.kind() == "async_block").is_some_and(|it| {
        let start =
            ["name", "parameters", "parameter", "body"].iter().find_map(|name| field(*it, name));
        let modifiers =
            &file.text[it.start_byte()..start.map_or(it.start_byte(), |it| it.start_byte())];
        let is_reactive = file.grammar == Grammar::Java
            && field(*it, "type").is_some_and(|it| {
                ["Mono<", "Flux<"].iter().any(|name| file.text_of(it).starts_with(name))
            });
        let starts = field(*it, "name").is_some_and(|it| STARTING.has(file.text_of(it)));
        (it.kind() == "async_block" || has_name(modifiers, "async") || is_reactive) && !starts
    })
}

fn remedy(
    blockers: Blockers,
    file: &File,
    bindings: &Bindings<'_>,
    chain: &Chain<'_>,
) -> Option<&'static str> {
    let mut path = origin(file, bindings, chain)?;
    // What is called on a new client or command belongs to its type.
    let made = chain.before().iter().position(|it| it.is_call);
    let named = chain.links.iter().take(made.map_or(usize::MAX, |it| it + 1)).skip(1);
    path.extend(named.map(|it| it.name).filter(|it| *it != "new"));
    path.extend(made.map(|_| chain.last().name));
    let (name, owner) = path.split_last()?;
    let owner = owner.join(".");
    let is_named =
        |it: &str| it == *name || it == "*Sync" && name.ends_with("Sync") && !BRIEF.has(name);
    blockers.iter().find(|it| it.0 == owner && it.1.split(' ').any(is_named)).map(|it| it.2)
}

/// The names, in another package, of what a chain starts with.
fn origin<'a>(file: &'a File, bindings: &Bindings<'_>, chain: &Chain<'a>) -> Option<Vec<&'a str>> {
    let first = chain.links[0];
    let is_required = bindings.value(first.name, first.range.start).is_some_and(|it| {
        ["require(", "await import("]
            .iter()
            .any(|call| file.text[it.byte_range()].starts_with(call))
    });
    if bindings.has(first.name, first.range.start) && !is_required {
        return None;
    }
    let mut imports = file
        .imports()
        .filter(|(it, _)| matches!(&it.binds, Binds::Name(name) if name == first.name));
    let Some((import, target)) = imports.next() else {
        let is_own =
            file.facts.definitions.iter().any(|it| it.name == first.name && it.parent.is_none());
        let is_global = match file.grammar {
            Grammar::Python => first.is_call,
            Grammar::Rust | Grammar::Java => true,
            _ => false,
        };
        return (is_global && !is_own).then(|| vec![first.name]);
    };
    // Two imports of one name hold in different scopes.
    let is_alone =
        imports.all(|(it, _)| (&it.specifier, &it.names) == (&import.specifier, &import.names));
    let module = import.specifier.trim_start_matches("node:").split(['.', ':']);
    let names = module.chain(import.names.iter().map(|it| it.as_str()));
    (is_alone && matches!(target, Target::External(_)))
        .then(|| names.filter(|it| !matches!(*it, "" | "default" | "self")).collect())
}
