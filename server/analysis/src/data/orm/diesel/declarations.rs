//! `table!`, and the structs that are derived for a table.

use smol_str::SmolStr;

use super::tokens::{Span, Tokens};
use crate::data::orm::flow::Value;
use crate::data::orm::reading::naming::snake;
use crate::data::orm::{Access, Facts, Field, Model, Orm, prisma};

/// `Queryable` alone goes by position, and names no column.
const DERIVES: [&str; 5] =
    ["AsChangeset", "Associations", "Identifiable", "Insertable", "Selectable"];

pub(super) fn read(tokens: &Tokens<'_>, facts: &mut Facts) {
    let mut attributes = 0..0;
    for at in 0..tokens.len() {
        match (tokens.text(at), tokens.text(at + 1)) {
            ("table" | "view", "!") => {
                let body = tokens.inside(at + 2);
                if let Some(model) = table(tokens, body.clone()) {
                    let list = tokens.level(body).find(|it| tokens.text(*it) == "(");
                    keys(tokens, list, &model.name, facts);
                    facts.models.push(model);
                }
            }
            ("#", "[") if at >= attributes.end => {
                let start = if at == attributes.end { attributes.start } else { at };
                attributes = start..tokens.next(at + 1);
            }
            ("struct", _)
                if !attributes.is_empty() && past_visibility(tokens, attributes.end) == at =>
            {
                if let Some(model) = derived(tokens, attributes.clone(), at + 1) {
                    let key = attributes.clone().find(|it| tokens.text(*it) == "primary_key");
                    keys(tokens, key.map(|it| it + 1), &model.bases[0], facts);
                    facts.flow.declare(&model.name, Value::model(Orm::Diesel, &model.name));
                    facts.models.push(model);
                }
            }
            _ => {}
        }
    }
}

/// The columns of a primary key, which go by the names that they have in `table!`.
fn keys(tokens: &Tokens<'_>, list: Option<usize>, table: &SmolStr, facts: &mut Facts) {
    let names = list.into_iter().flat_map(|it| tokens.inside(it)).filter(|it| tokens.is_word(*it));
    facts.keys.extend(names.map(|it| Access {
        orm: Orm::Diesel,
        model: table.clone(),
        fields: vec![tokens.name(it).into()],
        range: tokens.range(it),
        is_certain: true,
    }));
}

fn past_visibility(tokens: &Tokens<'_>, at: usize) -> usize {
    match (tokens.text(at), tokens.text(at + 1)) {
        ("pub", "(") => tokens.next(at + 1),
        ("pub", _) => at + 1,
        _ => at,
    }
}

/// The value of `name = value` in attributes, or the last name of a path there.
fn setting(tokens: &Tokens<'_>, mut attributes: Span, name: &str) -> Option<usize> {
    let at = attributes
        .find(|it| tokens.text(*it) == name && matches!(tokens.text(it + 1), "=" | "("))?;
    Some(tokens.path_end(at + 2))
}

fn table(tokens: &Tokens<'_>, body: Span) -> Option<Model> {
    let is_columns = |it: &usize| tokens.text(*it) == "{" && tokens.before(*it, 1) != "::";
    let columns = tokens.level(body.clone()).find(is_columns)?;
    let name = tokens.level(body.start..columns).filter(|it| tokens.is_word(*it)).last()?;
    let schema = (tokens.before(name, 1) == ".").then(|| tokens.before(name, 2));
    let mapped = setting(tokens, body.start..name, "sql_name");
    let column = |span: Span| {
        let name = tokens.level(span.clone()).find(|it| tokens.text(it + 1) == "->")?;
        Some(field(tokens, name, setting(tokens, span.start..name, "sql_name")))
    };
    let fields: Vec<Field> =
        tokens.list(tokens.inside(columns)).into_iter().filter_map(column).collect();
    (!fields.is_empty()).then(|| Model {
        orm: Orm::Diesel,
        name: tokens.name(name).into(),
        tables: vec![prisma::qualified(schema, tokens.name(mapped.unwrap_or(name)))],
        range: tokens.range(mapped.unwrap_or(name)),
        is_mapped: mapped.is_some(),
        fields,
        bases: Vec::new(),
        has_every_column: false,
    })
}

fn field(tokens: &Tokens<'_>, name: usize, mapped: Option<usize>) -> Field {
    Field {
        name: tokens.name(name).into(),
        column: Some(tokens.name(mapped.unwrap_or(name)).into()),
        range: tokens.range(mapped.unwrap_or(name)),
        is_mapped: mapped.is_some(),
        target: None,
        is_filled: false,
    }
}

/// Its base is the `table!`, and its fields' columns are the names that they have there.
fn derived(tokens: &Tokens<'_>, attributes: Span, name: usize) -> Option<Model> {
    let table = setting(tokens, attributes.clone(), "table_name");
    let derives = |all: &[&str]| attributes.clone().any(|it| all.contains(&tokens.text(it)));
    if !derives(&DERIVES) && (table.is_none() || !derives(&["Queryable", "QueryableByName"])) {
        return None;
    }
    let body = tokens.find(name..tokens.len(), &["{", ";"]);
    let member = |span: Span| {
        let name = tokens.level(span.clone()).find(|it| tokens.text(it + 1) == ":")?;
        let mut field = field(tokens, name, setting(tokens, span.start..name, "column_name"));
        if (span.start..name).any(|it| matches!(tokens.text(it), "embed" | "select_expression")) {
            field.column = None;
        }
        Some(field)
    };
    let implied = || format!("{}s", snake(tokens.name(name))).into();
    Some(Model {
        orm: Orm::Diesel,
        name: tokens.name(name).into(),
        tables: Vec::new(),
        range: tokens.range(table.unwrap_or(name)),
        is_mapped: table.is_some(),
        fields: tokens.list(tokens.inside(body)).into_iter().filter_map(member).collect(),
        bases: vec![table.map_or_else(implied, |it| tokens.name(it).into())],
        has_every_column: false,
    })
}
