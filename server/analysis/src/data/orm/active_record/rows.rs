//! The calls on one record.

use super::syntax::Call;
use super::{Reader, guess};
use crate::data::orm::reading::{Holds, Trail, Word, is_in};

const SET_PAIRS: &str =
    "assign_attributes update update! update_attributes update_attributes! update_columns";
const OF_FIRST: &str = "decrement decrement! increment increment! read_attribute toggle toggle! \
    try update_attribute update_column write_attribute";
const OF_ALL: &str = "slice touch values_at";
/// Around an attribute's name, in the methods that track its changes.
const AFFIXES: [(&str, &str); 11] = [
    ("saved_change_to_", ""),
    ("will_save_change_to_", ""),
    ("", "_before_last_save"),
    ("", "_before_type_cast"),
    ("", "_previously_changed"),
    ("", "_previously_was"),
    ("", "_changed"),
    ("", "_in_database"),
    ("", "_will_change!"),
    ("", "_was"),
    ("", ""),
];

impl<'a> Reader<'a> {
    pub(super) fn on_row(&mut self, row: &Trail, call: &Call<'a>) -> Option<Trail> {
        let (name, literals) = (call.name.text, call.literals(self.source));
        match name {
            "reload" | "dup" | "tap" | "presence" | "lock!" => return Some(row.clone()),
            "class" => return Some(row.holding(Holds::Class)),
            _ if is_in(name, SET_PAIRS) => {
                call.pairs.iter().for_each(|it| drop(self.field(row, it.0)))
            }
            _ if is_in(name, OF_FIRST) => drop(self.field(row, *literals.first()?)),
            _ if is_in(name, OF_ALL) => literals.iter().for_each(|it| drop(self.field(row, *it))),
            _ if call.arguments.is_empty() && call.pairs.is_empty() => {
                return self.attribute(row, call.name);
            }
            _ => {}
        }
        None
    }

    pub(super) fn attribute(&mut self, row: &Trail, method: Word<'a>) -> Option<Trail> {
        let name = method.text.trim_end_matches('?');
        let bare = |(start, end): &(&str, &str)| name.strip_prefix(start)?.strip_suffix(end);
        let is_hidden = self.this.as_ref() == Some(row) && self.methods.contains(method.text);
        let owner = if is_hidden { row.clone().doubted() } else { row.clone() };
        let next = self.field(&owner, method.part(AFFIXES.iter().find_map(bare)?));
        if owner.is_certain { next } else { guess(method.text) }
    }
}
