//! Makes a file's equal values one. A flow is kept for as long as a server runs, and most of its
//! values are the same few names and their members.
//!
//! What a name means depends on its file, so no value is shared between files.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::value::{Entry, Known};
use super::{Flow, Form, Record, Value};

type Address = Option<*const Known>;

#[derive(Default)]
struct Compactor {
    /// By the address of an old value, which is held so that no new one takes that address.
    done: FxHashMap<*const Known, (Value, Value)>,
    alike: FxHashMap<Likeness, Value>,
}

/// Of the plain forms, with their parts already made one.
#[derive(PartialEq, Eq, Hash)]
enum Likeness {
    Name(SmolStr),
    Member(Address, SmolStr),
    Item(Address, usize),
    Parameter(Address, usize),
    Loose(Address),
    Either(Vec<Address>),
}

impl Flow {
    pub fn compact(&mut self) {
        let named = self.names.values_mut().chain(self.reads.iter_mut().map(|it| &mut it.of));
        let fitted = self.fits.iter_mut().flat_map(|it| [&mut it.expected, &mut it.given]);
        let pairs = self.passes.iter_mut().chain(&mut self.relations).flat_map(|(a, b)| [a, b]);
        let mut compactor = Compactor::default();
        named.chain(fitted).chain(pairs).for_each(|it| *it = compactor.value(it));
        self.imports.shrink_to_fit();
        self.reads.shrink_to_fit();
        self.fits.shrink_to_fit();
        self.passes.shrink_to_fit();
    }
}

impl Compactor {
    fn value(&mut self, old: &Value) -> Value {
        let Some((address, form)) = address(old).zip(old.form()) else { return Value::default() };
        if let Some((_, new)) = self.done.get(&address) {
            return new.clone();
        }
        let form = self.form(form);
        let new = match likeness(&form) {
            Some(key) => self.alike.entry(key).or_insert_with(|| Value::new(form)).clone(),
            None => Value::new(form),
        };
        self.done.insert(address, (old.clone(), new.clone()));
        new
    }

    fn all(&mut self, old: &[Value]) -> Vec<Value> {
        old.iter().map(|it| self.value(it)).collect()
    }

    fn form(&mut self, old: &Form) -> Form {
        match old {
            Form::Name(name) => Form::Name(name.clone()),
            Form::InCrate(name) => Form::InCrate(name.clone()),
            Form::Model(orm, name) => Form::Model(*orm, name.clone()),
            Form::PrismaType(name) => Form::PrismaType(name.clone()),
            Form::Member(of, name) => Form::Member(self.value(of), name.clone()),
            Form::Item(of, at) => Form::Item(self.value(of), *at),
            Form::Parameter(of, at) => Form::Parameter(self.value(of), *at),
            Form::Either(all) => Form::Either(self.all(all)),
            Form::Otherwise(first, second) => {
                Form::Otherwise(self.value(first), self.value(second))
            }
            Form::Loose(of) => Form::Loose(self.value(of)),
            Form::Tuple(all) => Form::Tuple(self.all(all)),
            Form::Record(Record { entries, spreads, is_literal }) => {
                let entry = |it: &Entry| Entry {
                    value: self.value(&it.value),
                    name: it.name.clone(),
                    range: it.range,
                };
                let entries = entries.iter().map(entry).collect();
                Form::Record(Record {
                    entries,
                    spreads: self.all(spreads),
                    is_literal: *is_literal,
                })
            }
            Form::Function { takes, gives } => {
                Form::Function { takes: self.all(takes), gives: self.value(gives) }
            }
            Form::Typed { ty, given } => {
                Form::Typed { ty: self.value(ty), given: self.value(given) }
            }
            Form::Part { of, names, is_kept } => {
                Form::Part { of: self.value(of), names: names.clone(), is_kept: *is_kept }
            }
        }
    }
}

fn address(value: &Value) -> Address {
    value.0.as_ref().map(Arc::as_ptr)
}

/// Nothing for a form that is told from its like by its address, as a record is.
fn likeness(form: &Form) -> Option<Likeness> {
    Some(match form {
        Form::Name(name) => Likeness::Name(name.clone()),
        Form::Member(of, name) => Likeness::Member(address(of), name.clone()),
        Form::Item(of, at) => Likeness::Item(address(of), *at),
        Form::Parameter(of, at) => Likeness::Parameter(address(of), *at),
        Form::Loose(of) => Likeness::Loose(address(of)),
        Form::Either(all) => Likeness::Either(all.iter().map(address).collect()),
        _ => return None,
    })
}
