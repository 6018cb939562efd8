//! Which classes are models, and of which tables.

use forewarn_code::inflect::plural;
use forewarn_code::parts;
use tree_sitter::Node;

use super::syntax::{Call, items, literal};
use super::{ORM, Reader};
use crate::data::orm::Model;
use crate::data::orm::reading::naming::snake;
use crate::data::orm::reading::{Word, child, field, is_in, model, spell_table};

const MACROS: &str = "belongs_to has_and_belongs_to_many has_many has_one scope";

impl<'a> Reader<'a> {
    /// Gives its place among the facts.
    pub(super) fn declare(&mut self, name: Word<'a>, class: Node<'a>) -> Option<usize> {
        let base = Word::of(self.source, child(class, "superclass")?.named_child(0)?);
        let base = base.text.trim_start_matches("::");
        let body = child(class, "body").map(parts).unwrap_or_default();
        let is_root = base == "ActiveRecord::Base" || base.ends_with("ApplicationRecord");
        let is_among_models = self.path.iter().any(|it| it == "models");
        let mut calls = body.iter().filter_map(|it| Call::of(self.source, *it));
        let has_macros = calls.any(|it| it.receiver.is_none() && is_in(it.name.text, MACROS));
        if !(is_root || is_among_models) || base.starts_with("Sequel") {
            return None;
        }
        let path = Vec::from_iter(self.nesting.iter().flat_map(|it| it.split("::")));
        let (own, outer) = path.split_last()?;
        let mut model = model(ORM, &path.join("::"), name.range);
        (model.has_every_column, model.bases) = (true, vec![base.into()]);
        // Any other base is either abstract, or has the table that its subclasses share.
        if is_root || has_macros || base.ends_with("Record") {
            let table = plural(&snake(own));
            let prefixed = outer.last().map(|it| format!("{}_{table}", snake(it)));
            model.tables = prefixed.into_iter().chain([table]).map(Into::into).collect();
        }
        body.iter().for_each(|it| self.configure(&mut model, *it));
        if !outer.is_empty() {
            let short = self::model(ORM, own, model.range);
            self.facts.models.push(Model {
                bases: vec![model.name.clone()],
                has_every_column: true,
                ..short
            });
        }
        self.facts.models.push(model);
        Some(self.facts.models.len() - 1)
    }

    fn configure(&self, model: &mut Model, statement: Node<'a>) {
        let text = |it| Word::of(self.source, it).text;
        let (Some(left), Some(right)) = (child(statement, "left"), child(statement, "right"))
        else {
            if text(statement) == "primary_abstract_class" {
                model.tables.clear();
            }
            return;
        };
        match text(left) {
            "self.table_name" => {
                match literal(self.source, right).filter(|it| !it.text.contains("#{")) {
                    Some(table) => spell_table(model, table),
                    None => (model.tables, model.bases) = Default::default(),
                }
            }
            "self.abstract_class" if right.kind() == "true" => model.tables.clear(),
            "self.ignored_columns" => {
                let list = child(right, "receiver").or(child(right, "right")).unwrap_or(right);
                let names = items(list).into_iter().filter_map(|it| literal(self.source, it));
                model.fields.extend(names.map(|it| field(it.text, None, it.range)));
            }
            _ => {}
        }
    }
}
