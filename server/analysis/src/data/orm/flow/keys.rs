//! Finds the fields that properties and the keys of objects name.

use std::collections::HashSet;

use forewarn_base::{Location, TextRange};
use smol_str::SmolStr;

use super::evaluate::{Evaluator, Place, Thing};
use super::value::Entry;
use super::{Fit, Flow, Form, Role, Value};
use crate::data::Usage;
use crate::data::orm::resolve::{Models, Placed};
use crate::data::orm::{Model, Orm, prisma};

/// A list or a map has these too, and is not told from its rows.
const OF_COLLECTIONS: [&str; 2] = ["length", "size"];
/// For one value: a union of types multiplies them at every level.
const MOST_SHAPES: usize = 2000;

struct Walk<'a, 'u> {
    values: Evaluator<'a>,
    usage: &'u mut Usage,
    /// Entries in this query, since one constant can be reached by many ways.
    seen: HashSet<(*const Entry, *const Model, Role)>,
    shapes: usize,
}

/// All the keys that a value may have.
#[derive(Default)]
struct Keys<'a> {
    entries: Vec<(Place<'a>, &'a Entry)>,
    /// The fields of a struct that is given whole.
    fields: Vec<SmolStr>,
    is_open: bool,
}

/// Where new rows are reported, and the model that they are created under.
#[derive(Clone, Copy)]
struct Origin<'a> {
    path: Place<'a>,
    range: TextRange,
    parent: Option<Placed<'a>>,
    is_call: bool,
}

pub(in crate::data::orm) fn resolve<'a>(
    models: &'a Models<'a>,
    flows: &[(Place<'a>, &'a Flow)],
    usage: &mut Usage,
) {
    let followed = || {
        models.all().filter(|it| matches!(it.model.orm, Orm::Prisma | Orm::Drizzle | Orm::Diesel))
    };
    let fields: HashSet<&str> =
        followed().flat_map(|it| &it.model.fields).map(|it| &*it.name).collect();
    if fields.is_empty() {
        return;
    }
    let undeclared: HashSet<SmolStr> =
        followed().flat_map(|it| models.undeclared(it)).map(|it| letters(it)).collect();
    let may_be_field = |name: &str| {
        fields.contains(name) || (!undeclared.is_empty() && undeclared.contains(&letters(name)))
    };
    let mut walk =
        Walk { values: Evaluator::new(models, flows), usage, seen: HashSet::new(), shapes: 0 };
    for &(path, flow) in flows {
        for read in flow.reads.iter().filter(|it| may_be_field(&it.name)) {
            let things = walk.values.member_of(path, &read.of, &read.name);
            // In `User & { email: string }`, a name that the model lacks is the other part's.
            let is_all_rows = things.iter().all(|it| matches!(it.bare().0, Thing::Field(_)));
            for thing in &things {
                if let (&Thing::Field(placed), is_certain) = thing.bare() {
                    let is_certain = is_certain
                        && !OF_COLLECTIONS.contains(&&*read.name)
                        && (is_all_rows || models.field(placed, &read.name).is_some());
                    walk.report(placed, Some(&read.name), path, read.range, is_certain);
                }
            }
        }
        flow.fits.iter().for_each(|it| walk.fit(path, it));
    }
}

/// The same for `user_id` and `userID`.
fn letters(name: &str) -> SmolStr {
    name.chars().filter(|it| *it != '_').map(|it| it.to_ascii_lowercase()).collect()
}

impl<'a> Evaluator<'a> {
    fn keys(&mut self, path: Place<'a>, value: &'a Value, keys: &mut Keys<'a>) {
        let done = self.bounded(|this| {
            for thing in this.things(path, value) {
                match thing {
                    Thing::Written(path, Form::Record(record)) if record.is_literal => {
                        keys.entries.extend(record.entries.iter().map(|it| (path, it)));
                        record.spreads.iter().for_each(|it| this.keys(path, it, keys));
                    }
                    Thing::Written(path, Form::Tuple(all)) => {
                        all.iter().for_each(|it| this.keys(path, it, keys));
                    }
                    Thing::Written(path, Form::Typed { given, .. }) => this.keys(path, given, keys),
                    Thing::Written(_, Form::Function { .. }) => {}
                    Thing::Row(it, _) if it.model.orm == Orm::Diesel => {
                        keys.is_open |= it.model.fields.iter().any(|it| it.column.is_none());
                        keys.fields
                            .extend(it.model.fields.iter().filter_map(|it| it.column.clone()));
                    }
                    // A struct's methods and field types, beside its model.
                    Thing::Written(_, Form::Record(_)) if !keys.fields.is_empty() => {}
                    _ => keys.is_open = true,
                }
            }
        });
        keys.is_open |= done.is_none();
    }
}

impl<'a> Walk<'a, '_> {
    fn report(
        &mut self,
        placed: Placed<'a>,
        field: Option<&str>,
        path: Place<'a>,
        range: TextRange,
        is_certain: bool,
    ) {
        let location = Location { path: path.clone(), range };
        self.usage.uses.extend(self.values.models.used(placed, field, location, is_certain));
    }

    fn keys(&mut self, path: Place<'a>, value: &'a Value) -> Keys<'a> {
        let mut keys = Keys::default();
        self.values.keys(path, value, &mut keys);
        keys
    }

    fn fit(&mut self, path: Place<'a>, fit: &'a Fit) {
        self.seen.clear();
        self.shapes = 0;
        let origin =
            Origin { path, range: fit.range, parent: None, is_call: fit.role != Role::Row };
        for thing in self.values.things(path, &fit.expected) {
            match thing {
                _ if fit.role == Role::Row => self.shape(&thing, path, &fit.given, origin, 0),
                Thing::Row(placed, _) => {
                    // Diesel's tables are found by their paths.
                    if placed.model.orm != Orm::Diesel {
                        self.report(placed, None, path, fit.range, true);
                    }
                    self.object(placed, fit.role, path, &fit.given, origin, 0);
                }
                _ => {}
            }
        }
    }

    /// A value that has a declared type, which may hold rows at any depth.
    fn shape(
        &mut self,
        expected: &Thing<'a>,
        path: Place<'a>,
        given: &'a Value,
        origin: Origin<'a>,
        depth: usize,
    ) {
        self.shapes += 1;
        match *expected {
            _ if depth > 6 || self.shapes > MOST_SHAPES => return,
            Thing::Unknown => return,
            Thing::Row(placed, role) if role != Role::Row => {
                return self.object(placed, role, path, given, origin, depth);
            }
            _ => {}
        }
        for (path, entry) in self.keys(path, given).entries {
            for inner in self.values.member(expected, &entry.name) {
                match inner {
                    Thing::Field(placed) => {
                        // The type may add to the row a name that the model lacks.
                        let is_certain = self.values.models.field(placed, &entry.name).is_some();
                        self.report(placed, Some(&entry.name), path, entry.range, is_certain)
                    }
                    Thing::Loose(_) => {}
                    _ if entry.value.has_literal() => {
                        self.shape(&inner, path, &entry.value, origin, depth + 1)
                    }
                    _ => {}
                }
            }
        }
    }

    fn object(
        &mut self,
        placed: Placed<'a>,
        role: Role,
        path: Place<'a>,
        given: &'a Value,
        origin: Origin<'a>,
        depth: usize,
    ) {
        if depth > 32 {
            return;
        }
        let keys = self.keys(path, given);
        if role == Role::NewRow && origin.is_call {
            self.new_row(placed, &keys, origin);
        }
        for (path, entry) in keys.entries {
            if !self.seen.insert((entry, placed.model, role)) {
                continue;
            }
            let here = Origin { path, range: entry.range, ..origin };
            let (name, value) = (entry.name.as_str(), &entry.value);
            let inner = match role {
                Role::CreateArguments if name == "data" => Some(Role::NewRow),
                Role::Arguments | Role::CreateArguments => prisma::role_of_argument(name),
                Role::Writes => self.role_of_write(placed, path, entry),
                _ => {
                    self.field(placed, role, path, entry, here, depth);
                    continue;
                }
            };
            if let Some(inner) = inner {
                let origin = if role == Role::Writes { here } else { origin };
                self.object(placed, inner, path, value, origin, depth + 1);
            }
        }
    }

    fn field(
        &mut self,
        placed: Placed<'a>,
        role: Role,
        path: Place<'a>,
        entry: &'a Entry,
        origin: Origin<'a>,
        depth: usize,
    ) {
        let is_declared = self.values.models.field(placed, &entry.name).is_some();
        for thing in self.values.member(&Thing::Row(placed, Role::Row), &entry.name) {
            let (next, role, parent) = match (thing, role) {
                (Thing::Field(_), _) => {
                    return self.report(placed, Some(&entry.name), path, entry.range, true);
                }
                (Thing::Row(next, _), Role::Selection) => (next, Role::Arguments, None),
                (Thing::Row(next, _), Role::Changes | Role::NewRow) => {
                    (next, Role::Writes, Some(placed))
                }
                (Thing::Row(next, _), _) => (next, role, None),
                // `AND`, `some`, or the name of a compound key.
                (_, Role::Filter) if !is_declared => (placed, role, None),
                _ => continue,
            };
            if is_declared {
                self.report(next, None, path, entry.range, true);
            }
            self.object(next, role, path, &entry.value, Origin { parent, ..origin }, depth + 1);
        }
    }

    fn role_of_write(
        &mut self,
        placed: Placed<'a>,
        path: Place<'a>,
        entry: &'a Entry,
    ) -> Option<Role> {
        Some(match entry.name.as_str() {
            "create" => Role::NewRow,
            "createMany" => Role::CreateArguments,
            "connectOrCreate" | "updateMany" | "upsert" => Role::Arguments,
            "connect" | "delete" | "deleteMany" | "disconnect" | "set" => Role::Filter,
            // The changes may stand alone, or under `data`.
            "update" => {
                let keys = self.keys(path, &entry.value).entries;
                let has = |name| keys.iter().any(|(_, it)| it.name == name);
                let is_field = self.values.models.field(placed, "data").is_some();
                if has("where") || (has("data") && !is_field) {
                    Role::Arguments
                } else {
                    Role::Changes
                }
            }
            _ => return None,
        })
    }

    fn new_row(&mut self, placed: Placed<'a>, keys: &Keys<'a>, origin: Origin<'a>) {
        let mut fields: Vec<SmolStr> = keys.entries.iter().map(|(_, it)| it.name.clone()).collect();
        fields.extend_from_slice(&keys.fields);
        let all = &self.values.flows[&**placed.path].1.foreign_keys;
        for key in all.iter().filter(|it| it.model == placed.model.name) {
            let is_parent = origin.parent.is_some_and(|it| it.model.name == key.target);
            if is_parent || fields.contains(&key.relation) {
                fields.extend_from_slice(&key.fields);
            }
        }
        let mut seen = HashSet::new();
        fields.retain(|it| seen.insert(it.clone()));
        let location = Location { path: origin.path.clone(), range: origin.range };
        let is_open = keys.is_open;
        self.usage.inserts.extend(self.values.models.inserted(placed, &fields, is_open, location));
    }
}
