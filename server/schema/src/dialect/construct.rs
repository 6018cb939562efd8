//! The constructs in `queries/sql/`: each is a query, under comments that say who refuses it.

use std::sync::OnceLock;

use forewarn_base::{Dialect, Safety, Target, Version};
use tree_sitter::Query;

use super::phrases::Phrases;
use super::shape::{self, Pattern};

/// Where two constructs start at the same place, the earlier one is reported.
const FILES: [&str; 10] = [
    include_str!("../../../../queries/sql/statements.scm"),
    include_str!("../../../../queries/sql/alter.scm"),
    include_str!("../../../../queries/sql/tables.scm"),
    include_str!("../../../../queries/sql/columns.scm"),
    include_str!("../../../../queries/sql/indexes.scm"),
    include_str!("../../../../queries/sql/objects.scm"),
    include_str!("../../../../queries/sql/types.scm"),
    include_str!("../../../../queries/sql/queries.scm"),
    include_str!("../../../../queries/sql/expressions.scm"),
    include_str!("../../../../queries/sql/names.scm"),
];

pub(super) struct Construct {
    pub id: &'static str,
    /// The first that applies decides.
    pub rulings: Vec<Ruling>,
    pub patterns: Vec<Pattern>,
    /// One token is proof, so it is reported even in a statement that does not parse.
    pub is_lexical: bool,
    /// A setting that can make the engine take it.
    pub unless_file_has: Option<String>,
    source: &'static str,
    query: OnceLock<Query>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    Refused,
    Misleads,
    Fine,
}

pub(super) struct Ruling {
    pub verdict: Verdict,
    pub scopes: Vec<Scope>,
    /// If there are any, the construct must start with one of them.
    pub phrases: Phrases,
    pub fix: Option<(Safety, String)>,
    pub advice: Option<String>,
    pub wording: Wording,
}

/// Set by lines of their own, for the rulings that follow.
#[derive(Clone, Default)]
pub(super) struct Wording {
    pub what: Option<String>,
    pub from: Option<String>,
    pub message: Option<String>,
    pub names: Option<NameKind>,
}

/// What users can define for themselves.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum NameKind {
    Type,
    Function,
}

/// `sqlite`, `sqlite<3.35` or `mysql>=8.4`.
#[derive(Clone, Copy)]
pub(super) struct Scope {
    pub dialect: Dialect,
    pub before: Option<Version>,
    since: Option<Version>,
}

/// Every construct. The files are part of the program and a test reads them, hence the panic.
pub(super) fn all() -> impl Iterator<Item = Construct> {
    FILES.iter().flat_map(|file| file.split(";;; ").skip(1)).map(|block| {
        let (id, source) = block.split_once('\n').unwrap_or((block, ""));
        Construct::read(id.trim(), source).unwrap_or_else(|why| panic!("construct {id}: {why}"))
    })
}

impl Construct {
    fn read(id: &'static str, source: &'static str) -> Result<Self, String> {
        let mut construct = Self {
            id,
            rulings: Vec::new(),
            patterns: shape::read(source)?,
            is_lexical: false,
            unless_file_has: None,
            source,
            query: OnceLock::new(),
        };
        let mut wording = Wording::default();
        for line in header(source) {
            let (key, value) = line.split_once(' ').unwrap_or((&line, ""));
            let text = Some(value.to_owned()).filter(|it| !it.is_empty());
            let mut rule = |verdict| {
                Ruling::read(verdict, value, wording.clone()).map(|it| construct.rulings.push(it))
            };
            match (key, value) {
                ("refused", _) => rule(Verdict::Refused)?,
                ("misleads", _) => rule(Verdict::Misleads)?,
                ("fine", _) => rule(Verdict::Fine)?,
                ("what:", _) => wording.what = text,
                ("from:", _) => (wording.from, wording.message) = (text, None),
                ("message:", _) => wording.message = text,
                ("names:", "type") => wording.names = Some(NameKind::Type),
                ("names:", "function") => wording.names = Some(NameKind::Function),
                ("names:", "") => wording.names = None,
                ("unless-file-has:", _) => construct.unless_file_has = text,
                ("lexical", "") => construct.is_lexical = true,
                _ => return Err(format!("unknown line `{line}`")),
            }
        }
        Ok(construct)
    }

    pub fn rulings_for(&self, target: Target) -> Vec<&Ruling> {
        self.rulings.iter().filter(|it| it.scope_of(target).is_some()).collect()
    }

    /// Compiling takes some 5 ms however small the query is, so it waits for a likely match.
    pub fn query(&self) -> &Query {
        self.query.get_or_init(|| {
            Query::new(forewarn_sql::language(), self.source)
                .unwrap_or_else(|why| panic!("construct {}: {why}", self.id))
        })
    }
}

/// The `;;` lines, each joined with the indented ones after it.
fn header(source: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for line in source.lines().filter_map(|it| it.strip_prefix(";; ")) {
        match (line.strip_prefix(' '), lines.last_mut()) {
            (Some(more), Some(last)) => last.push_str(more),
            _ => lines.push(line.to_owned()),
        }
    }
    lines
}

impl Ruling {
    /// `SCOPE... [if PHRASE, ...] [=> SAFE FIX | ~> FIX TO REVIEW] [-- ADVICE]`
    fn read(verdict: Verdict, mut line: &str, wording: Wording) -> Result<Self, String> {
        let mut cut = |mark: &str| {
            let (head, tail) = line.split_once(mark)?;
            line = head;
            Some(tail.to_owned())
        };
        let advice = cut(" -- ");
        let safe = cut(" => ").map(|it| (Safety::Safe, it));
        let fix = safe.or_else(|| cut(" ~> ").map(|it| (Safety::NeedsReview, it)));
        let phrases = cut(" if ").map(|it| Phrases::new(it.split(", ")));
        if verdict != Verdict::Fine && fix.is_none() && advice.is_none() {
            return Err(format!("`{line}` needs a fix or advice"));
        }
        let scopes = line.split(' ').map(Scope::read).collect::<Result<_, _>>()?;
        Ok(Self { verdict, scopes, phrases: phrases.unwrap_or_default(), fix, advice, wording })
    }

    pub fn scope_of(&self, target: Target) -> Option<&Scope> {
        self.scopes.iter().find(|it| it.contains(target))
    }
}

impl Scope {
    fn read(text: &str) -> Result<Self, String> {
        let bound = |mark| text.split_once(mark).map(|(_, it)| it.parse()).transpose();
        let dialect = text.split(['<', '>']).next().unwrap_or(text).parse()?;
        Ok(Self { dialect, before: bound("<")?, since: bound(">=")? })
    }

    fn contains(&self, target: Target) -> bool {
        self.dialect == target.dialect
            && self.before.is_none_or(|it| latest_release(target) < it)
            && self.since.is_none_or(|it| target.version >= it)
    }
}

/// Whoever writes MySQL `8.0` or SQLite `3` means a recent release of it, and not the first.
fn latest_release(target: Target) -> Version {
    match target.version {
        Version(major, 0, 0) if target.dialect != Dialect::MySql => Version(major, u16::MAX, 0),
        Version(major, minor, 0) => Version(major, minor, u16::MAX),
        exact => exact,
    }
}
