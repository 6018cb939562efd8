//! What the calls in a model's body declare, and the attributes that they name.

use forewarn_code::inflect::singular;
use forewarn_code::parts;

use super::syntax::{Call, items, literal, pair};
use super::{Reader, scope_name};
use crate::data::orm::Field;
use crate::data::orm::reading::naming::{camel, snake};
use crate::data::orm::reading::{Holds, Trail, Word, field, is_in, relation, spell_column};

/// Every argument of these is an attribute.
const OF_ALL: &str = "attr_readonly encrypts normalizes validates validates!";
const OF_FIRST: &str =
    "attribute enum has_secure_token mount_uploader serialize store store_accessor";

impl<'a> Reader<'a> {
    /// An ignored column stays out of use, whatever else is declared.
    pub(super) fn add_field(&mut self, mut field: Field) {
        if let Some(model) = self.model.and_then(|it| self.facts.models.get_mut(it)) {
            let is_ignored = |column: &mut _| {
                model
                    .fields
                    .iter()
                    .any(|it| it.name == *column && it.column.is_none() && it.target.is_none())
            };
            field.column.take_if(is_ignored);
            model.fields.push(field);
        }
    }

    pub(super) fn mark_filled(&mut self, name: Word<'_>) {
        let Some(model) = self.model.and_then(|it| self.facts.models.get_mut(it)) else { return };
        match model.fields.iter_mut().find(|it| it.name == name.text) {
            Some(known) => known.is_filled = true,
            None => model
                .fields
                .push(Field { is_filled: true, ..field(name.text, Some(name.text), name.range) }),
        }
    }

    /// Gives what `self` is in the blocks and lambdas that the call takes.
    pub(super) fn class_macro(&mut self, class: &Trail, call: &Call<'a>) -> Option<Trail> {
        let (source, row) = (self.source, class.holding(Holds::Row));
        let names = call.literals(source);
        match call.name.text {
            "scope" | "default_scope" => {
                let own =
                    names.first().map(|it| relation(&scope_name(it.text), &class.model, it.range));
                own.into_iter().for_each(|it| self.add_field(it));
                return Some(class.holding(Holds::Rows));
            }
            "belongs_to" | "has_one" | "has_many" | "has_and_belongs_to_many" => {
                return self.association(class, *names.first()?, call);
            }
            "alias_attribute" => {
                let mut alias = field(names.first()?.text, None, call.name.range);
                spell_column(&mut alias, *names.get(1)?);
                self.add_field(alias);
            }
            "has_secure_password" => {
                let column = format!("{}_digest", names.first().map_or("password", |it| it.text));
                self.add_field(Field {
                    is_filled: true,
                    ..field(&column, Some(&column), call.name.range)
                });
            }
            "delegate" => {
                let owner = self.field(&row, literal(source, call.option("to")?)?)?;
                names.iter().for_each(|it| drop(self.field(&owner, it.trim(&['?', '=']))));
            }
            "enum" if names.is_empty() => {
                let columns = call.pairs.iter().filter(|it| !it.0.text.starts_with('_'));
                columns.for_each(|it| drop(self.field(&row, it.0)));
            }
            name if is_in(name, OF_FIRST) => drop(self.field(&row, *names.first()?)),
            name if is_in(name, OF_ALL) || name.starts_with("validates_") => {
                let unique = call.option("uniqueness").into_iter().flat_map(parts);
                let options = unique.filter_map(|it| pair(source, it)).chain(call.pairs.clone());
                let scope =
                    options.filter(|it| it.0.text == "scope").filter_map(|it| it.1).flat_map(items);
                let all = names.into_iter().chain(scope.filter_map(|it| literal(source, it)));
                all.for_each(|it| drop(self.field(&row, it)));
            }
            name if ["before_", "after_", "around_"].iter().any(|it| name.starts_with(it)) => {}
            "validate" => {}
            _ => return None,
        }
        Some(row)
    }

    fn association(&mut self, class: &Trail, name: Word<'a>, call: &Call<'a>) -> Option<Trail> {
        let source = self.source;
        let option = |name| literal(source, call.option(name)?);
        let is_polymorphic = call.option("polymorphic").is_some_and(|it| it.kind() == "true");
        let origin = option("source").unwrap_or(name).text;
        let derived = || {
            camel(&if call.name.text == "belongs_to" { origin.into() } else { singular(origin) })
        };
        let named = option("class_name").or(option("source_type"));
        let target = named.map_or_else(derived, |it| it.text.trim_start_matches("::").into());
        let rows = Trail::new(&target, Holds::Rows);
        let mut link = relation(name.text, &target, name.range);
        if call.name.text == "belongs_to" {
            link.column = Some(format!("{}_id", name.text).into());
            option("foreign_key").into_iter().for_each(|it| spell_column(&mut link, it));
        } else if let Some(key) = option("foreign_key") {
            self.field(&rows, key);
        } else if call.option("through").is_none() && call.name.text != "has_and_belongs_to_many" {
            let own = snake(class.model.rsplit("::").next()?);
            let key = format!("{}_id", option("as").map_or(own.as_str(), |it| it.text));
            self.field(&rows, Word { text: &key, range: name.range });
        }
        if is_polymorphic {
            let column = format!("{}_type", name.text);
            self.add_field(Field { is_filled: true, ..field(&column, Some(&column), name.range) });
            link.target = None;
        }
        self.add_field(link);
        Some(rows)
    }
}
