//! Works out what a value is, with every file at hand.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use forewarn_base::capitalised;
use forewarn_code::facts::Binds;
use forewarn_code::{Found, Grammar, Meaning, Target};

use super::{Flow, Form, Record, Role, Value};
use crate::data::orm::resolve::{Models, Placed};
use crate::data::orm::{Orm, prisma};

const MOST_DEPTH: usize = 96;
const MOST_THINGS: usize = 128;
/// For one question: spreads and choices can branch at every step.
const MOST_STEPS: usize = 20_000;

pub(super) type Place<'a> = &'a Arc<Path>;

#[derive(Clone)]
pub(super) enum Thing<'a> {
    Unknown,
    Row(Placed<'a>, Role),
    /// Only as the direct answer of `member`: a copy of a column's value is no use of it.
    Field(Placed<'a>),
    Module(Found<'a>),
    /// What is named through it is only a possible use.
    Loose(Box<Self>),
    /// A record, tuple, function, typed value or part, which is looked into when it is asked.
    Written(Place<'a>, &'a Form),
}

impl Thing<'_> {
    pub(super) fn loosely(self) -> Option<Self> {
        match self {
            Self::Unknown => None,
            Self::Loose(_) => Some(self),
            _ => Some(Self::Loose(Box::new(self))),
        }
    }

    /// And whether it is certain.
    pub fn bare(&self) -> (&Self, bool) {
        if let Self::Loose(inner) = self { (inner, false) } else { (self, true) }
    }
}

pub(super) struct Evaluator<'a> {
    pub models: &'a Models<'a>,
    pub flows: HashMap<&'a Path, (Place<'a>, &'a Flow)>,
    pub relations: HashMap<(&'a Path, &'a str), Vec<(Place<'a>, &'a Value)>>,
    in_rust: HashMap<&'a str, Vec<(Place<'a>, &'a Value)>>,
    /// The rows that are passed where a type is written out.
    pub passed: HashMap<*const Record, Vec<Placed<'a>>>,
    known: HashMap<*const Form, Vec<Thing<'a>>>,
    names: HashMap<(&'a Path, &'a str), Vec<Thing<'a>>>,
    depth: usize,
    steps: usize,
}

impl<'a> Evaluator<'a> {
    pub fn new(models: &'a Models<'a>, flows: &[(Place<'a>, &'a Flow)]) -> Self {
        let mut this = Self {
            models,
            flows: flows.iter().map(|it| (&**it.0, *it)).collect(),
            relations: HashMap::new(),
            in_rust: HashMap::new(),
            passed: HashMap::new(),
            known: HashMap::new(),
            names: HashMap::new(),
            depth: 0,
            steps: 0,
        };
        for &(path, flow) in flows {
            if Grammar::of(path) == Some(Grammar::Rust) {
                for (name, value) in &flow.names {
                    this.in_rust.entry(name).or_default().push((path, value));
                }
            }
            for (table, targets) in &flow.relations {
                for thing in this.things(path, table) {
                    if let Thing::Row(it, _) = thing {
                        let key = (&**it.path, it.model.name.as_str());
                        this.relations.entry(key).or_default().push((path, targets));
                    }
                }
            }
        }
        this.forget();
        for &(path, flow) in flows {
            flow.passes.iter().for_each(|(ty, given)| this.pass(path, ty, given));
        }
        this.forget();
        this
    }

    fn forget(&mut self) {
        self.known.clear();
        self.names.clear();
    }

    fn pass(&mut self, path: Place<'a>, ty: &'a Value, given: &'a Value) {
        for thing in self.things(path, given) {
            let Thing::Row(row, Role::Row) = thing else { continue };
            for ty in self.things(path, ty) {
                if let Thing::Written(_, Form::Record(record)) = ty {
                    let rows = self.passed.entry(record).or_default();
                    if !rows.iter().any(|it| std::ptr::eq(it.model, row.model)) {
                        rows.push(row);
                    }
                }
            }
        }
    }

    /// Nothing once a question has gone too deep, or on for too long.
    pub fn bounded<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.steps = if self.depth == 0 { 0 } else { self.steps + 1 };
        if self.depth > MOST_DEPTH || self.steps > MOST_STEPS {
            return None;
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        Some(result)
    }

    pub fn things(&mut self, path: Place<'a>, value: &'a Value) -> Vec<Thing<'a>> {
        let Some(form) = value.form() else { return vec![Thing::Unknown] };
        if let Some(known) = self.known.get(&std::ptr::from_ref(form)) {
            return known.clone();
        }
        let found = self.bounded(|this| {
            // What a cycle finds when it comes back here.
            this.known.insert(form, vec![Thing::Unknown]);
            let mut things = this.of_form(path, form);
            if things.len() > MOST_THINGS {
                things.splice(MOST_THINGS.., [Thing::Unknown]);
            }
            this.known.insert(form, things.clone());
            things
        });
        found.unwrap_or_else(|| vec![Thing::Unknown])
    }

    fn of_form(&mut self, path: Place<'a>, form: &'a Form) -> Vec<Thing<'a>> {
        match form {
            Form::Name(name) => self.named(path, name),
            Form::InCrate(name) => self.in_crate(name),
            Form::Model(orm, name) => {
                let capital = || self.models.nearest(*orm, &capitalised(name), path);
                let found = self.models.nearest(*orm, name, path);
                let found = found.or_else(|| (*orm == Orm::Prisma).then(capital)?);
                vec![found.map_or(Thing::Unknown, |it| Thing::Row(it, Role::Row))]
            }
            Form::PrismaType(name) => vec![self.prisma_type(path, name)],
            Form::Member(of, name) => {
                let mut found = self.member_of(path, of, name);
                let fields = found.iter_mut().filter(|it| matches!(it.bare().0, Thing::Field(_)));
                fields.for_each(|it| *it = Thing::Unknown);
                found
            }
            Form::Item(of, at) => self.each(path, of, |this, thing| match thing {
                Thing::Written(path, Form::Tuple(all)) if *at < all.len() => {
                    this.things(path, &all[*at])
                }
                Thing::Written(path, Form::Typed { ty, .. }) => {
                    this.each(path, ty, |this, thing| match thing {
                        Thing::Written(path, Form::Tuple(all)) if *at < all.len() => {
                            this.things(path, &all[*at])
                        }
                        other => vec![other],
                    })
                }
                other => vec![other],
            }),
            Form::Parameter(of, at) => self.each(path, of, |this, thing| match thing {
                Thing::Written(path, Form::Function { takes, .. }) if *at < takes.len() => {
                    this.things(path, &takes[*at])
                }
                _ => Vec::new(),
            }),
            Form::Either(all) => all.iter().flat_map(|it| self.things(path, it)).collect(),
            Form::Loose(of) => self
                .things(path, of)
                .into_iter()
                .filter_map(Thing::loosely)
                .chain([Thing::Unknown])
                .collect(),
            Form::Otherwise(first, second) => {
                let things = self.things(path, first);
                let is_blank = |it: &Thing<'_>| {
                    matches!(it, Thing::Unknown | Thing::Written(_, Form::Function { .. }))
                };
                if things.iter().all(is_blank) { self.things(path, second) } else { things }
            }
            Form::Function { gives, .. } => {
                [self.things(path, gives), vec![Thing::Written(path, form)]].concat()
            }
            _ => vec![Thing::Written(path, form)],
        }
    }

    pub(super) fn each(
        &mut self,
        path: Place<'a>,
        value: &'a Value,
        mut then: impl FnMut(&mut Self, Thing<'a>) -> Vec<Thing<'a>>,
    ) -> Vec<Thing<'a>> {
        self.things(path, value).into_iter().flat_map(|it| then(self, it)).collect()
    }

    fn in_crate(&mut self, name: &str) -> Vec<Thing<'a>> {
        match self.in_rust.get(name).map(Vec::as_slice) {
            Some(&[(path, value)]) => self.things(path, value),
            _ => vec![Thing::Unknown],
        }
    }

    fn named(&mut self, path: Place<'a>, name: &'a str) -> Vec<Thing<'a>> {
        let flow = self.flows[&**path].1;
        if let Some(value) = flow.names.get(name) {
            return self.things(path, value);
        }
        if let Some(known) = self.names.get(&(&**path, name)) {
            return known.clone();
        }
        let index = self.models.index;
        let found = index.file(path).map(|file| index.in_scope(file, name)).unwrap_or_default();
        // Prisma's client is generated, so its types are the names that no file defines.
        let is_passed_on = || {
            let mut imports = index.file(path).into_iter().flat_map(|it| it.imports());
            imports.any(|(it, target)| {
                matches!(&it.binds, Binds::Name(bound) if bound == name)
                    && matches!(target, Target::Module { .. })
            })
        };
        let things = match flow.imports.iter().find(|it| it.local == name) {
            Some(it) if found.meanings.is_empty() && Grammar::of(path) == Some(Grammar::Rust) => {
                self.in_crate(&it.original)
            }
            Some(it) if found.meanings.is_empty() && (it.is_from_prisma || is_passed_on()) => {
                vec![self.prisma_type(path, &it.original)]
            }
            _ => self.of_found(&found),
        };
        self.names.insert((path, name), things.clone());
        things
    }

    pub(super) fn of_found(&mut self, found: &Found<'a>) -> Vec<Thing<'a>> {
        let of_meaning = |meaning: &Meaning<'a>| match meaning {
            Meaning::Module(files) => vec![Thing::Module(Found::module(files.clone()))],
            Meaning::Definition(symbol) => {
                let declared = self.flows.get(&*symbol.file.path).and_then(|&(path, flow)| {
                    Some((path, flow.names.get(&symbol.definition().name)?))
                });
                declared.map_or(vec![Thing::Unknown], |(path, value)| self.things(path, value))
            }
        };
        let things: Vec<_> = found.meanings.iter().flat_map(of_meaning).collect();
        if things.is_empty() { vec![Thing::Unknown] } else { things }
    }

    fn prisma_type(&self, path: &Path, name: &str) -> Thing<'a> {
        let row =
            |(model, role)| Some(Thing::Row(self.models.nearest(Orm::Prisma, model, path)?, role));
        prisma::readings_of_type(name).find_map(row).unwrap_or(Thing::Unknown)
    }
}
