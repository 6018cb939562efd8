//! What PostgreSQL itself defines. Each `.txt` is what the `.sql` beside it gave on the newest
//! release; the end-to-end suite checks that it still does.

use std::sync::LazyLock;

use forewarn_sql::ast::Volatility;
use rustc_hash::FxHashMap;

/// The first word of each, by which they are sorted, and the rest.
type Lines = LazyLock<Vec<(&'static str, &'static str)>>;

static FUNCTIONS: Lines = LazyLock::new(|| lines(include_str!("functions.txt")));
static CASTS: Lines = LazyLock::new(|| lines(include_str!("casts.txt")));
static TYPES: Lines = LazyLock::new(|| lines(include_str!("types.txt")));

fn lines(text: &str) -> Vec<(&str, &str)> {
    text.lines().map(|line| line.split_once(' ').unwrap_or((line, ""))).collect()
}

/// The name in PostgreSQL's catalog, the one that we print, and other spellings.
const SPELLINGS: [(&str, &str, &[&str]); 15] = [
    ("int2", "smallint", &[]),
    ("int4", "integer", &["int"]),
    ("int8", "bigint", &[]),
    ("float4", "real", &[]),
    ("float8", "double precision", &["float"]),
    ("numeric", "numeric", &["decimal", "dec"]),
    ("bool", "boolean", &[]),
    (
        "varchar",
        "varchar",
        &["character varying", "char varying", "national character varying", "nchar varying"],
    ),
    ("bpchar", "char", &["character", "nchar", "national character", "national char"]),
    ("char", "\"char\"", &[]),
    ("varbit", "varbit", &["bit varying"]),
    ("timestamp", "timestamp", &["timestamp without time zone"]),
    ("timestamptz", "timestamptz", &["timestamp with time zone"]),
    ("time", "time", &["time without time zone"]),
    ("timetz", "timetz", &["time with time zone"]),
];

/// The rest of each line that starts with the name.
fn entries<'a>(lines: &'static Lines, name: &'a str) -> impl Iterator<Item = &'static str> + 'a {
    let from = &lines[lines.partition_point(|it| it.0 < name)..];
    from.iter().take_while(move |it| it.0 == name).map(|it| it.1)
}

fn catalog_name(printed: &str) -> &str {
    SPELLINGS.iter().find(|it| it.1 == printed).map_or(printed, |it| it.0)
}

fn printed_name(in_catalog: &str) -> &str {
    SPELLINGS.iter().find(|it| it.0 == in_catalog).map_or(in_catalog, |it| it.1)
}

/// The name that we print for a built-in type. A quoted name is one from the catalog.
pub(crate) fn type_named(spelling: &str, quoted: bool) -> Option<&str> {
    type Names = FxHashMap<&'static str, &'static str>;
    static IN_CATALOG: LazyLock<Names> =
        LazyLock::new(|| TYPES.iter().map(|it| (it.0, printed_name(it.0))).collect());
    static SPELT: LazyLock<Names> = LazyLock::new(|| {
        let of = |it: &(_, &'static str, &[&'static str])| {
            Vec::from_iter(it.2.iter().chain([&it.1]).map(|spelling| (*spelling, it.1)))
        };
        SPELLINGS.iter().flat_map(of).collect()
    });
    SPELT.get(spelling).filter(|_| !quoted).or_else(|| IN_CATALOG.get(spelling)).copied()
}

pub(crate) fn type_names() -> impl Iterator<Item = &'static str> {
    TYPES.iter().map(|it| printed_name(it.0))
}

/// Whether a built-in type has no ordering, and so no B-tree index.
pub(crate) fn is_unordered(printed: &str) -> bool {
    entries(&TYPES, catalog_name(printed)).next().is_some_and(|it| it.is_empty())
}

/// Where a cast is applied without being asked for, most widely first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Coercion {
    Implicit,
    Assignment,
    Explicit,
}

/// The cast between two built-in types, and whether it leaves the stored bytes as they are.
pub(crate) fn cast(from: &str, to: &str) -> Option<(Coercion, bool)> {
    let to = catalog_name(to);
    let found = entries(&CASTS, catalog_name(from))
        .find_map(|it| it.strip_prefix(to)?.strip_prefix(' '))?;
    let coercion = match &found[..1] {
        "i" => Coercion::Implicit,
        "a" => Coercion::Assignment,
        _ => Coercion::Explicit,
    };
    Some((coercion, found.ends_with('b')))
}

pub(crate) struct Builtin {
    /// Those of its least and most volatile overloads.
    pub volatility: (Volatility, Volatility),
    pub returns: Option<&'static str>,
}

pub(crate) fn function(name: &str, arguments: usize) -> Option<Builtin> {
    let all: Vec<Vec<&str>> =
        entries(&FUNCTIONS, name).map(|it| it.split_ascii_whitespace().collect()).collect();
    let exact = all.iter().find(|it| it[0].parse() == Ok(arguments));
    let found = exact.or_else(|| all.iter().find(|it| it[0] == "*")).or(all.first())?;
    let volatility = |at: usize| match found[1].as_bytes()[at] {
        b'i' => Volatility::Immutable,
        b's' => Volatility::Stable,
        _ => Volatility::Volatile,
    };
    Some(Builtin {
        volatility: (volatility(0), volatility(1)),
        returns: found.get(2).map(|it| printed_name(it)),
    })
}

/// What the catalog calls a type, however it is spelt.
pub(crate) fn catalog_name_of(spelling: &str) -> &str {
    type_named(spelling, false).map_or(spelling, catalog_name)
}
