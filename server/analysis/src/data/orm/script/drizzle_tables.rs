//! Drizzle's tables, and the sets of columns that they share.

use std::collections::HashMap;

use forewarn_code::{Parsed, parts, range};
use tree_sitter::Node;

use super::{field, is_function, last_name, plain};
use crate::data::orm::{Facts, Field, Maker, Model, Orm, prisma};

pub(super) const PACKAGE: &str = "drizzle-orm";

const TABLES: &[&str] = &[
    "mysqlTable",
    "mysqlView",
    "pgMaterializedView",
    "pgTable",
    "pgView",
    "singlestoreTable",
    "sqliteTable",
    "sqliteView",
];

struct Reader<'a> {
    file: &'a Parsed<'a>,
    constants: HashMap<&'a str, Node<'a>>,
    /// What an import that has another name here is called by its module.
    originals: HashMap<&'a str, &'a str>,
}

pub(super) fn read(file: &Parsed<'_>, facts: &mut Facts) {
    if !file.text.contains(PACKAGE) {
        return;
    }
    let mut reader = Reader { file, constants: HashMap::new(), originals: HashMap::new() };
    let mut declared = Vec::new();
    for statement in parts(file.tree.root_node()) {
        let statement = field(statement, "declaration").unwrap_or(statement);
        match statement.kind() {
            "function_declaration" => {
                declared.extend(field(statement, "name").map(|it| (it, statement)))
            }
            "import_statement" => {
                let all = parts(statement).into_iter().flat_map(parts).flat_map(parts);
                let pairs = all.filter_map(|it| field(it, "alias").zip(field(it, "name")));
                reader.originals.extend(pairs.map(|(a, b)| (file.text_of(a), file.text_of(b))));
            }
            _ => declared.extend(
                parts(statement)
                    .into_iter()
                    .filter_map(|it| field(it, "name").zip(field(it, "value"))),
            ),
        }
    }
    reader.constants.extend(declared.iter().map(|(name, value)| (file.text_of(*name), *value)));
    for (name, value) in declared {
        facts.makers.extend(reader.maker(name, value));
        reader.model(name, value, facts);
    }
}

/// The call that makes a table, before `.enableRLS()` and the like.
pub(super) fn declaring<'a>(file: &Parsed<'_>, mut node: Node<'a>) -> Node<'a> {
    while let Some(callee) = field(node, "function")
        && matches!(last_name(file, callee), "enableRLS" | "existing" | "as")
        && let Some(inner) = field(callee, "object")
    {
        node = inner;
    }
    node
}

/// The object that an expression is, or that a function returns.
pub(super) fn object_of(mut node: Node<'_>) -> Option<Node<'_>> {
    loop {
        node = match node.kind() {
            "object" => return Some(node),
            "arrow_function" | "function_expression" | "function_declaration" => {
                field(node, "body")?
            }
            "statement_block" => parts(node).pop()?,
            "parenthesized_expression"
            | "as_expression"
            | "satisfies_expression"
            | "return_statement" => *parts(node).first()?,
            _ => return None,
        };
    }
}

impl<'a> Reader<'a> {
    fn callee(&self, call: Node<'a>) -> &'a str {
        let name = field(call, "function").map_or("", |it| last_name(self.file, it));
        self.originals.get(name).copied().unwrap_or(name)
    }

    fn constant(&self, node: Node<'a>) -> Node<'a> {
        let is_name = matches!(node.kind(), "identifier" | "shorthand_property_identifier");
        is_name
            .then(|| self.constants.get(self.file.text_of(node)).copied())
            .flatten()
            .unwrap_or(node)
    }

    fn maker(&self, name: Node<'a>, call: Node<'a>) -> Option<Maker> {
        let (callee, first) = (self.callee(call), *parts(field(call, "arguments")?).first()?);
        let (before, after) = if matches!(callee, "pgSchema" | "mysqlSchema") {
            (
                prisma::qualified(Some(self.file.text_of(plain(self.constant(first))?)), ""),
                "".into(),
            )
        } else if callee.ends_with("TableCreator") && is_function(first) {
            let body = field(first, "body")?;
            let (mut before, mut after, mut is_past) = (String::new(), String::new(), false);
            for part in if body.kind() == "identifier" { Vec::new() } else { parts(body) } {
                let inner = self.constant(
                    part.named_child(0).filter(|_| part.kind() != "string").unwrap_or(part),
                );
                match plain(inner).or((part.kind() == "string_fragment").then_some(part)) {
                    Some(text) if is_past => after.push_str(self.file.text_of(text)),
                    Some(text) => before.push_str(self.file.text_of(text)),
                    None if is_past => return None,
                    None => is_past = true,
                }
            }
            (before.into(), after.into())
        } else {
            return None;
        };
        Some(Maker { name: self.file.text_of(name).into(), before, after })
    }

    fn model(&self, name: Node<'a>, value: Node<'a>, facts: &mut Facts) -> Option<()> {
        let call = declaring(self.file, value);
        let (table, columns) = match field(call, "arguments").map(parts).as_deref() {
            Some([table, columns, ..]) => {
                (Some(plain(self.constant(*table))?), self.constant(*columns))
            }
            _ => (None, value),
        };
        let (mut fields, mut bases) = (Vec::new(), Vec::new());
        for part in parts(object_of(columns)?) {
            match part.named_child(0).filter(|_| part.kind() == "spread_element") {
                Some(set) => {
                    bases.push(last_name(self.file, field(set, "function").unwrap_or(set)).into())
                }
                None => fields.extend(self.column(part)),
            }
        }
        if fields.is_empty() && bases.is_empty() {
            return None;
        }
        let model = self.file.text_of(name);
        if table.is_some() && !TABLES.contains(&self.callee(call)) {
            let callee = field(call, "function")?;
            let maker = last_name(self.file, field(callee, "object").unwrap_or(callee));
            if !TABLES.contains(&maker) {
                facts.made_by.push((model.into(), maker.into()));
            }
        }
        facts.models.push(Model {
            orm: Orm::Drizzle,
            name: model.into(),
            tables: Vec::from_iter(table.map(|it| self.file.text_of(it).into())),
            range: range(table.unwrap_or(name)),
            is_mapped: true,
            fields,
            bases,
            has_every_column: false,
        });
        Some(())
    }

    fn column(&self, pair: Node<'a>) -> Option<Field> {
        let key = plain(field(pair, "key").unwrap_or(pair))?;
        let mut call = self.constant(field(pair, "value").unwrap_or(pair));
        if !matches!(
            call.kind(),
            "call_expression" | "identifier" | "shorthand_property_identifier"
        ) {
            return None;
        }
        let (mut is_filled, mut named) = (false, None);
        // Back along `text("a").notNull()`, and on through a helper of this file.
        for _ in 0..32 {
            let Some(callee) = field(call, "function") else { break };
            let method = last_name(self.file, callee);
            is_filled |= method.starts_with("$default") || method.starts_with("$onUpdate");
            if let Some(inner) = field(callee, "object").filter(|it| it.kind() == "call_expression")
            {
                call = inner;
                continue;
            }
            let first = field(call, "arguments").and_then(|it| parts(it).first().copied());
            let helper =
                field(self.constant(callee), "body").filter(|it| it.kind() == "call_expression");
            named = first.and_then(plain).or(named);
            let Some(helper) = helper else { break };
            call = helper;
        }
        Some(Field {
            name: self.file.text_of(key).into(),
            column: Some(self.file.text_of(named.unwrap_or(key)).into()),
            range: range(named.unwrap_or(key)),
            is_mapped: named.is_some(),
            target: None,
            is_filled,
        })
    }
}
