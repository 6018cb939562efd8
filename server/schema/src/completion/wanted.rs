//! What kind of name belongs at the cursor, in statements that define or remove objects.

use forewarn_sql::Token;

use super::cursor::Cursor;
use super::query;
use super::tokens::{
    Tokens, after, awaits_operand, ends_with, is_name, items, open_brackets, path, skip,
};
use crate::catalog::RelationKind::{self, MaterializedView, Sequence, Table, Unseen, View};

/// A table's name as written, with its dots.
pub(super) type Named<'a> = Vec<Token<'a>>;

pub(super) enum Wanted<'a> {
    Relations(&'static [RelationKind]),
    /// Those of these tables, and those that the statement itself declares: a name, then a type.
    Columns(Vec<Named<'a>>, Vec<Tokens<'a>>),
    /// `table.column`, as in COMMENT ON COLUMN.
    QualifiedColumn,
    Parts(Part, Option<Named<'a>>),
    Types {
        builtin: bool,
    },
    Schemas,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    Index,
    Constraint,
    ForeignKey,
    Check,
    Trigger,
    Policy,
}

pub(super) const TABLES: Wanted<'_> = Wanted::Relations(&[Table, Unseen]);
pub(super) const READABLE: Wanted<'_> = Wanted::Relations(&[Table, Unseen, View, MaterializedView]);
const TYPES: Wanted<'_> = Wanted::Types { builtin: true };

/// Words that may stand before a name and say nothing of its kind.
const NOISE: &[&str] = &["if exists", "only", "concurrently"];

/// The first words of what is no column in a table's definition.
const NOT_COLUMNS: &str =
    "constraint|primary|foreign|unique|check|exclude|like|key|index|fulltext|spatial|partition";

pub(super) fn columns_of<'a>(table: Tokens<'a>) -> Wanted<'a> {
    Wanted::Columns(vec![table.to_vec()], Vec::new())
}

pub(super) fn at<'a>(cursor: &'a Cursor<'a>) -> Option<Wanted<'a>> {
    let tokens = &cursor.before[..];
    let bracket = open_brackets(tokens).pop().unwrap_or(0);
    let is_cast = ends_with(tokens, "as") && ends_with(&tokens[..bracket], "cast");
    if is_cast || ends_with(tokens, "::") {
        return Some(TYPES);
    }
    if ends_with(tokens, "references") && after(tokens, "grant|revoke").is_none() {
        return Some(TABLES);
    }
    if ends_with(tokens, "owned by") {
        return Some(Wanted::QualifiedColumn);
    }
    if let Some(rest) = after(tokens, "alter table") {
        return alter_table(skip(rest, NOISE));
    }
    if let Some(rest) = after(tokens, "create") {
        let modifiers =
            ["or replace", "unique|temp|temporary|unlogged|fulltext|spatial|constraint"];
        return create(cursor, skip(rest, &modifiers));
    }
    let verbs = ["drop|alter|reindex|refresh|rename|optimize", "comment on"];
    if let Some(rest) = verbs.iter().find_map(|verb| after(tokens, verb)) {
        return existing_object(cursor, rest);
    }
    if let Some(rest) = after(tokens, "truncate|lock|analyze|vacuum|cluster|copy") {
        let rest = skip(rest, &["table|tables|only|full|analyze|verbose"]);
        return match path(rest) {
            Some((table, inner)) if !open_brackets(inner).is_empty() => Some(columns_of(table)),
            _ => (rest.is_empty() || ends_with(rest, ",")).then_some(TABLES),
        };
    }
    if after(tokens, "grant|revoke").is_some() {
        return (ends_with(tokens, "on") || ends_with(tokens, "on table")).then_some(READABLE);
    }
    query::wanted(cursor, None)
}

/// `tokens` start at the kind of object, as in `INDEX IF EXISTS a,`.
fn existing_object<'a>(cursor: &'a Cursor<'a>, tokens: Tokens<'a>) -> Option<Wanted<'a>> {
    let (kind, rest) = skip(tokens, &["materialized"]).split_first()?;
    let rest = skip(rest, NOISE);
    if ends_with(rest, "on") {
        return Some(TABLES);
    }
    let is_list = after(&cursor.before, "drop|rename").is_some();
    if !(rest.is_empty() || is_list && ends_with(rest, ",")) {
        return None;
    }
    let table = || Some(path(after(&cursor.after, "on")?)?.0.to_vec());
    Some(match kind.text.to_ascii_lowercase().as_str() {
        "table" => TABLES,
        "view" if tokens[0].is("materialized") => Wanted::Relations(&[MaterializedView]),
        "view" => Wanted::Relations(&[View]),
        "sequence" => Wanted::Relations(&[Sequence]),
        "column" => Wanted::QualifiedColumn,
        "index" => Wanted::Parts(Part::Index, table()),
        "constraint" => Wanted::Parts(Part::Constraint, table()),
        "trigger" => Wanted::Parts(Part::Trigger, table()),
        "policy" => Wanted::Parts(Part::Policy, table()),
        "type" | "domain" => Wanted::Types { builtin: false },
        "schema" => Wanted::Schemas,
        _ => return None,
    })
}

fn alter_table(tokens: Tokens<'_>) -> Option<Wanted<'_>> {
    let Some((table, rest)) = path(tokens) else { return tokens.is_empty().then_some(TABLES) };
    let actions = items(rest);
    let added = actions.iter().filter_map(|it| added_column(it));
    let own = Wanted::Columns(vec![table.to_vec()], added.filter(|it| it.len() > 1).collect());
    let action = *actions.last()?;
    if !open_brackets(action).is_empty() {
        return in_brackets(action, table, own);
    }
    let is = |words: &str| after(action, words).is_some_and(|it| skip(it, NOISE).is_empty());
    let parts = [
        (is("drop|validate|rename|alter constraint"), Part::Constraint),
        (is("drop foreign key"), Part::ForeignKey),
        (is("drop|alter check"), Part::Check),
        (is("drop|rename|alter index|key") || is("cluster on"), Part::Index),
        (ends_with(action, "using index"), Part::Index),
        (is("enable|disable trigger"), Part::Trigger),
    ];
    if let Some((_, part)) = parts.into_iter().find(|it| it.0) {
        return Some(Wanted::Parts(part, Some(table.to_vec())));
    }
    let verbs = "drop|alter|rename|modify|change";
    if is(verbs) || is(&format!("{verbs} column")) {
        return Some(columns_of(table));
    }
    if is("attach|detach partition") || ends_with(action, "inherit") {
        return Some(TABLES);
    }
    let operands = |verb| after(action, verb).map(|it| skip(it, &["column"]));
    let names = |verb, count| operands(verb).is_some_and(|it| it.len() == count);
    let is_retyped = operands("alter").is_some_and(|it| it.len() > 1 && ends_with(it, "type"));
    let is_added = added_column(action).is_some_and(|it| it.len() == 1);
    if is_retyped || is_added || names("modify", 1) || names("change", 2) {
        return Some(TYPES);
    }
    let converts = operands("alter").is_some() && action.iter().any(|it| it.is("using"));
    (ends_with(action, "after") || converts && awaits_operand(action)).then_some(own)
}

/// The definition in `ADD COLUMN a text`.
fn added_column(action: Tokens<'_>) -> Option<Tokens<'_>> {
    column_definition(skip(after(action, "add")?, &["column", "if not exists"]))
}

fn column_definition(tokens: Tokens<'_>) -> Option<Tokens<'_>> {
    let is_column = tokens.first().is_some_and(is_name) && after(tokens, NOT_COLUMNS).is_none();
    is_column.then_some(tokens)
}

/// Inside the brackets of a column or a constraint of `table`, whose columns are `own`.
fn in_brackets<'a>(element: Tokens<'a>, table: Tokens<'a>, own: Wanted<'a>) -> Option<Wanted<'a>> {
    let lead = &element[..*open_brackets(element).first()?];
    if !awaits_operand(element) {
        return None;
    }
    let references = lead.iter().rposition(|it| it.is("references"));
    if let Some((other, [])) = references.and_then(|at| path(&lead[at + 1..])) {
        let is_own = other.iter().map(|it| it.text).eq(table.iter().map(|it| it.text));
        return Some(if is_own { own } else { columns_of(other) });
    }
    let is_constraint = after(skip(lead, &["add"]), NOT_COLUMNS).is_some();
    let is_computed = ends_with(lead, "check|as") || lead.iter().any(|it| it.is("using"));
    (is_constraint || is_computed).then_some(own)
}

/// `tokens` start at the kind of object.
fn create<'a>(cursor: &'a Cursor<'a>, tokens: Tokens<'a>) -> Option<Wanted<'a>> {
    if tokens.iter().any(|it| it.is("select")) && after(tokens, "trigger|policy").is_none() {
        return query::wanted(cursor, None);
    }
    if let Some(rest) = after(tokens, "table") {
        return create_table(cursor, skip(rest, &["if not exists"]));
    }
    if after(tokens, "domain").is_some() {
        return ends_with(tokens, "as").then_some(TYPES);
    }
    if after(tokens, "index|trigger|policy").is_none() {
        return ends_with(tokens, "returns|setof").then_some(TYPES);
    }
    let on = |tokens: Tokens<'a>| Some(&tokens[tokens.iter().position(|it| it.is("on"))? + 1..]);
    let Some(rest) = on(tokens).map(|it| skip(it, NOISE)) else {
        let (table, _) = path(on(&cursor.after)?)?;
        return ends_with(tokens, "of|,").then(|| columns_of(table));
    };
    let Some((table, rest)) = path(rest) else { return rest.is_empty().then_some(READABLE) };
    let is_filter = rest.iter().any(|it| it.is_any(&["where", "when"]));
    let bracket = open_brackets(rest).first().copied();
    let is_expression = is_filter || bracket.is_some_and(|at| !ends_with(&rest[..at], "with"));
    is_expression.then(|| query::wanted(cursor, Some(table))).flatten()
}

fn create_table<'a>(cursor: &'a Cursor<'a>, tokens: Tokens<'a>) -> Option<Wanted<'a>> {
    let (table, rest) = path(tokens)?;
    if ends_with(rest, "partition of") || ends_with(rest, "inherits (") {
        return Some(TABLES);
    }
    let Some(body) = after(rest, "(") else { return ends_with(rest, "like").then_some(TABLES) };
    let mut elements = items(body);
    let is_inside = open_brackets(rest).first() == Some(&0);
    let element = *elements.last()?;
    if is_inside {
        // What follows the cursor closes the element's brackets before the list goes on.
        let closed = |rest: Tokens<'a>, _| {
            let end: usize = items(rest).iter().map(|it| it.len() + 1).sum();
            rest.get(end..).unwrap_or_default()
        };
        let later = open_brackets(element).into_iter().fold(&cursor.after[..], closed);
        elements.extend(items(later).into_iter().skip(1));
    }
    let declared = elements.into_iter().filter_map(column_definition).collect();
    let own = Wanted::Columns(Vec::new(), declared);
    if !is_inside {
        let lead = &rest[..*open_brackets(rest).first()?];
        let is_key = ends_with(lead, "range|list|hash|key|columns") && awaits_operand(rest);
        return is_key.then_some(own);
    }
    match element {
        [like] if like.is("like") => Some(TABLES),
        [_] => column_definition(element).map(|_| TYPES),
        _ => in_brackets(element, table, own),
    }
}
