//! Chains of calls on a database. The model may be named anywhere in one, even at its end.

use forewarn_code::parts;
use tree_sitter::Node;

use super::{ORM, Reader};
use crate::data::orm::reading::{
    Given, Trail, Word, bare_table, child, fragment, is_in, note_creation,
};

/// The first argument of these shows the model, when nothing else does.
const FINISHERS: &str = "Create CreateInBatches Delete Find FindInBatches First FirstOrCreate \
    FirstOrInit Last Save Take Updates";
/// The first argument of these is SQL, a column or a map.
const OF_FIRST: &str = "Assign Attrs Create Group Having Not Or Order Pluck Update UpdateColumn \
    UpdateColumns Updates Where";
/// These take their conditions after the place for the result.
const OF_SECOND: &str = "Delete Find First FirstOrCreate Last Take";
const OTHERS: &str = "Association Clauses Count Debug Distinct InnerJoins Joins Limit Model Offset \
    Omit Preload Raw Scan Scopes Select Session Table Unscoped WithContext";

#[derive(Clone)]
pub(super) struct Link<'a> {
    pub name: Word<'a>,
    pub arguments: Vec<Node<'a>>,
    /// What its first argument holds.
    pub first: Option<Trail>,
}

pub(super) fn is_link(name: &str) -> bool {
    [FINISHERS, OF_FIRST, OTHERS].iter().any(|it| is_in(name, it))
}

pub(super) fn is_finished(links: &[Link<'_>]) -> bool {
    links.iter().any(|it| is_in(it.name.text, FINISHERS))
}

impl<'a> Reader<'a, '_> {
    pub(super) fn chain(&mut self, links: &[Link<'a>]) -> Option<Trail> {
        let last = |names| links.iter().rev().find(|it| is_in(it.name.text, names));
        if last("Raw").is_some()
            || !(self.mentions_gorm || last(FINISHERS).or(last("Model Pluck Scan")).is_some())
        {
            return None;
        }
        let model = last("Model").or(last(FINISHERS)).and_then(|it| it.first.clone());
        let (mut rows, mut alias) = (model, None);
        if let Some(link) = last("Table") {
            let words = fragment::tokens(self.string(*link.arguments.first()?)?);
            let table = words.first().filter(|_| words.len() <= 3)?.trim(&['"', '`']);
            rows = Some(bare_table(self.facts, ORM, table));
            alias = words[1..].last().map(|it| it.text);
        }
        for link in links {
            let name = link.name.text;
            let given = match name {
                "Association" => break,
                "Select" | "Omit" | "Distinct" if !self.has_placeholder(link) => {
                    &link.arguments[..]
                }
                "Select" | "Preload" | "Joins" | "InnerJoins" => {
                    link.arguments.get(..1).unwrap_or_default()
                }
                _ if is_in(name, OF_SECOND) => link.arguments.get(1..2).unwrap_or_default(),
                _ if is_in(name, OF_FIRST) => link.arguments.get(..1).unwrap_or_default(),
                _ => &[],
            };
            for text in Vec::from_iter(given.iter().flat_map(|it| self.strings(*it))) {
                let own =
                    alias.and_then(|it| rows.clone().map(|rows| (format!("table {it}"), rows)));
                for (owner, column) in fragment::columns(self.facts, ORM, rows.as_ref(), text) {
                    let aliased = own.as_ref().filter(|it| owner.model == it.0).map(|it| &it.1);
                    self.field(aliased.unwrap_or(&owner), column);
                }
            }
        }
        let rows = rows?;
        self.creation(&rows, links);
        Some(rows)
    }

    fn has_placeholder(&self, link: &Link<'a>) -> bool {
        link.arguments.first().is_some_and(|it| self.text(*it).contains('?'))
    }

    /// A string, the items of a `[]string`, or the keys of a map.
    fn strings(&self, node: Node<'a>) -> Vec<Word<'a>> {
        let Some(body) = child(node, "body") else { return Vec::from_iter(self.string(node)) };
        let key =
            |it: Node<'a>| if it.kind() == "keyed_element" { it.named_child(0) } else { Some(it) };
        let is_plain = child(node, "type").is_some_and(|it| self.typed(it).is_none());
        parts(body)
            .into_iter()
            .filter(|_| is_plain)
            .filter_map(|it| self.string(key(it)?.named_child(0)?))
            .collect()
    }

    /// A struct is stored with all its fields, and a map with its keys.
    fn creation(&mut self, rows: &Trail, links: &[Link<'a>]) -> Option<()> {
        let link = links
            .last()
            .filter(|it| is_in(it.name.text, "Create CreateInBatches FirstOrCreate"))?;
        let stored = link.first.as_ref().filter(|it| it.model == rows.model);
        let keys = self.strings(*link.arguments.first()?);
        let is_open = stored.is_none() && keys.is_empty();
        let given = Given { fields: keys.iter().map(|it| it.text.into()).collect(), is_open };
        note_creation(self.facts, ORM, rows, given, link.name.range);
        Some(())
    }
}
