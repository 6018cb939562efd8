//! The extras that an action of ALTER sets, read from its tokens.

use forewarn_base::Dialect;
use forewarn_sql::ast::{AlterAction, Change, ColumnChange, Name};
use forewarn_sql::{Token, TokenKind, lex};

use super::{PARTITIONS, ROW_SECURITY, TRIGGER};
use crate::catalog::{Catalog, Relation};

/// A key, the action that sets it, and the action that takes it away.
pub(super) type Setting = (String, String, String);

/// Each option of a sequence, with the value that it starts out with.
const SEQUENCE_OPTIONS: [(&str, &str); 7] = [
    ("as", "AS bigint"),
    ("increment", "INCREMENT BY 1"),
    ("minvalue", "NO MINVALUE"),
    ("maxvalue", "NO MAXVALUE"),
    ("start", "START WITH 1"),
    ("cache", "CACHE 1"),
    ("cycle", "NO CYCLE"),
];

pub(super) fn tokens(text: &str, dialect: Option<Dialect>) -> Vec<Token<'_>> {
    lex(text, dialect).filter(|it| it.kind != TokenKind::Comment).collect()
}

/// The text that some of its tokens cover.
pub(super) fn covered<'t>(text: &'t str, tokens: &[Token<'_>]) -> &'t str {
    let ends = tokens.first().zip(tokens.last());
    ends.map_or("", |(first, last)| &text[first.start..last.range().end])
}

/// Whether the extras hold all that an action with no typed form does.
pub(crate) fn is_followed(
    catalog: &Catalog,
    table: &Relation,
    text: &str,
    action: &AlterAction,
) -> bool {
    let restarts =
        || tokens(&text[action.range], catalog.dialect()).iter().any(|it| it.is("restart"));
    settings(catalog, table, text, action).is_some() && !restarts()
}

/// None if the action is not one that we know. `text` is the whole file.
pub(super) fn settings(
    catalog: &Catalog,
    table: &Relation,
    text: &str,
    action: &AlterAction,
) -> Option<Vec<Setting>> {
    let text = &text[action.range];
    let tokens = || tokens(text, catalog.dialect());
    match &action.change {
        Change::Other(words) if catalog.is_postgres() => of_table(catalog, table, words, text),
        Change::Other(words) if catalog.is_mysql_family() => partitions(words, text),
        Change::AlterColumn { name, change: ColumnChange::Other(words) }
            if catalog.is_postgres() =>
        {
            let (verb, what) = (words.first()?, words.get(1)?.text.as_str());
            let text = text.get(verb.range.start.checked_sub(action.range.start)?..)?;
            let is_main = table.column(&name.text)?.ty.is(&["numeric", "inet", "cidr"]);
            let initial = match what {
                _ if let Some(options) = options(text, catalog) => return Some(options),
                "statistics" => "SET STATISTICS -1",
                "compression" => "SET COMPRESSION DEFAULT",
                "storage" if is_main => "SET STORAGE MAIN",
                "storage" => "SET STORAGE EXTENDED",
                _ => return None,
            };
            Some(vec![(what.to_owned(), text.to_owned(), initial.to_owned())])
        }
        Change::Sequence { .. } => Some(of_sequence(text, &tokens())),
        Change::Options(options) if catalog.is_mysql_family() => {
            let is_lasting = |name: &str| ["auto_increment", "encryption"].contains(&name);
            options.iter().all(|it| !is_lasting(&it.name)).then(|| comment(&tokens()))
        }
        _ => None,
    }
}

fn of_table(
    catalog: &Catalog,
    table: &Relation,
    words: &[Name],
    text: &str,
) -> Option<Vec<Setting>> {
    let phrase: Vec<&str> = words.iter().map(|it| it.text.as_str()).collect();
    let one = |key: &str, initial: &str| {
        Some(vec![(key.to_owned(), text.to_owned(), initial.to_owned())])
    };
    match phrase[..] {
        ["enable" | "disable", "row", "level", "security"] => {
            one(ROW_SECURITY, "DISABLE ROW LEVEL SECURITY")
        }
        [.., "force", "row", "level", "security"] => one("force", "NO FORCE ROW LEVEL SECURITY"),
        ["replica", "identity", ..] => one("replica identity", "REPLICA IDENTITY DEFAULT"),
        ["cluster", "on", _] | ["set", "without", "cluster"] => Some(vec![clustering(text)]),
        ["enable" | "disable", .., "trigger", name] => {
            let state = phrase[..phrase.len() - 1].join(" ").to_uppercase();
            let meant = table
                .triggers
                .iter()
                .filter(|it| it.name == name || matches!(name, "all" | "user"));
            let setting = |name: &str| {
                let quoted = catalog.quote(name);
                (
                    format!("{TRIGGER}{name}"),
                    format!("{state} {quoted}"),
                    format!("ENABLE TRIGGER {quoted}"),
                )
            };
            // ALL also switches the checks of foreign keys.
            (name != "all").then(|| meant.map(|it| setting(&it.name)).collect())
        }
        _ => options(text, catalog),
    }
}

/// `SET (a = 1, b)`, `WITH (a = 1)` or `RESET (a)`.
pub(super) fn options(text: &str, catalog: &Catalog) -> Option<Vec<Setting>> {
    let tokens = tokens(text, catalog.dialect());
    let [verb, open, rest @ ..] = &tokens[..] else { return None };
    let list = &rest[..rest.iter().position(|it| it.is(")"))?];
    let setting = |option: &[Token<'_>]| {
        let name =
            covered(text, option.split(|it| it.text.starts_with('=')).next().unwrap_or_default())
                .to_lowercase();
        let initial = format!("RESET ({name})");
        let value = if verb.is("reset") {
            initial.clone()
        } else {
            format!("SET ({})", covered(text, option))
        };
        (format!("option {name}"), value, initial)
    };
    (verb.is_any(&["set", "reset", "with"]) && open.is("("))
        .then(|| list.split(|it| it.is(",")).map(setting).collect())
}

pub(super) fn of_sequence(text: &str, tokens: &[Token<'_>]) -> Vec<Setting> {
    let option = |token: &Token<'_>| SEQUENCE_OPTIONS.iter().find(|it| token.is(it.0));
    let starts_one = |at: usize| {
        let is_word =
            option(&tokens[at]).is_some() || tokens[at].is_any(&["no", "owned", "restart"]);
        is_word && !(at > 0 && tokens[at - 1].is_any(&["no", "."]))
    };
    let mut starts: Vec<usize> = (0..tokens.len()).filter(|&at| starts_one(at)).collect();
    starts.push(tokens.len());
    let setting = |clause: &[Token<'_>]| {
        let (key, initial) = option(clause.iter().find(|it| !it.is("no"))?)?;
        Some(((*key).to_owned(), covered(text, clause).to_owned(), (*initial).to_owned()))
    };
    starts.windows(2).filter_map(|it| setting(&tokens[it[0]..it[1]])).collect()
}

/// MySQL's COMMENT among the options of a table, in its own letter case.
pub(super) fn comment(tokens: &[Token<'_>]) -> Vec<Setting> {
    let rest = tokens.iter().skip_while(|it| !it.is("comment")).take(3);
    let value = rest.filter(|it| it.kind == TokenKind::String).take(1);
    value
        .map(|it| ("comment".to_owned(), format!("COMMENT={}", it.text), "COMMENT=''".to_owned()))
        .collect()
}

pub(super) fn clustering(action: &str) -> Setting {
    ("cluster".to_owned(), action.to_owned(), "SET WITHOUT CLUSTER".to_owned())
}

pub(super) fn partitioning(clause: &str) -> Setting {
    (PARTITIONS.to_owned(), clause.to_owned(), "REMOVE PARTITIONING".to_owned())
}

fn partitions(words: &[Name], text: &str) -> Option<Vec<Setting>> {
    let phrase: Vec<String> = words.iter().take(2).map(|it| it.text.to_lowercase()).collect();
    match phrase.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["partition", "by"] | ["remove", "partitioning"] => Some(vec![partitioning(text)]),
        ["add" | "drop" | "coalesce" | "reorganize", "partition"] => Some(vec![partitioning("")]),
        _ => None,
    }
}
