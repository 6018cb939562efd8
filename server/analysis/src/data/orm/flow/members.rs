//! What a property of a row, record or module is.

use smol_str::SmolStr;

use super::evaluate::{Evaluator, Place, Thing};
use super::{Form, Record, Role, Value};
use crate::data::orm::prisma;
use crate::data::orm::resolve::Placed;

/// These have the fields of the model that they are asked of.
const ALIKE: [&str; 8] =
    ["_avg", "_count", "_max", "_min", "_sum", "$inferInsert", "$inferSelect", "fields"];

impl<'a> Evaluator<'a> {
    pub fn member_of(&mut self, path: Place<'a>, of: &'a Value, name: &str) -> Vec<Thing<'a>> {
        self.each(path, of, |this, thing| this.member(&thing, name))
    }

    pub fn member(&mut self, thing: &Thing<'a>, name: &str) -> Vec<Thing<'a>> {
        let found = self.bounded(|this| match *thing {
            Thing::Unknown | Thing::Field(_) => vec![Thing::Unknown],
            Thing::Row(placed, role) => this.in_row(placed, role, name),
            Thing::Loose(ref inner) => {
                this.member(inner, name).into_iter().filter_map(Thing::loosely).collect()
            }
            Thing::Module(ref module) => {
                this.of_found(&this.models.index.member(module, name.trim_end_matches("()")))
            }
            Thing::Written(path, form) => match form {
                Form::Record(record) => this.in_record(path, record, name),
                Form::Tuple(all) => {
                    all.iter().flat_map(|it| this.member_of(path, it, name)).collect()
                }
                Form::Typed { ty, given } => {
                    let mut found = this.member_of(path, ty, name);
                    // A type of the project's own can be filled with rows as they are.
                    if !found.iter().any(|it| matches!(it, Thing::Field(_) | Thing::Row(..))) {
                        found.extend(
                            this.member_of(path, given, name)
                                .into_iter()
                                .filter_map(Thing::loosely),
                        );
                    }
                    found
                }
                Form::Part { of, names, is_kept }
                    if names.contains(&SmolStr::new(name)) == *is_kept =>
                {
                    this.member_of(path, of, name)
                }
                _ => Vec::new(),
            },
        });
        found.unwrap_or_else(|| vec![Thing::Unknown])
    }

    fn in_record(&mut self, path: Place<'a>, record: &'a Record, name: &str) -> Vec<Thing<'a>> {
        match record.entries.iter().rfind(|it| it.name == name) {
            Some(entry) => {
                let mut found = self.things(path, &entry.value);
                for row in self.passed.get(&std::ptr::from_ref(record)).cloned().unwrap_or_default()
                {
                    found.extend(
                        self.in_row(row, Role::Row, name).into_iter().filter_map(Thing::loosely),
                    );
                }
                found
            }
            None => record.spreads.iter().flat_map(|it| self.member_of(path, it, name)).collect(),
        }
    }

    fn in_row(&mut self, placed: Placed<'a>, role: Role, name: &str) -> Vec<Thing<'a>> {
        if matches!(role, Role::Arguments | Role::CreateArguments) {
            let inner = prisma::role_of_argument(name);
            return vec![inner.map_or(Thing::Unknown, |role| Thing::Row(placed, role))];
        }
        if let Some((owner, field)) = self.models.field(placed, name) {
            let model = |name| self.models.nearest(placed.model.orm, name, owner.path);
            let target = field.target.as_deref().and_then(model);
            return vec![target.map_or(Thing::Field(placed), |it| Thing::Row(it, role))];
        }
        if ALIKE.contains(&name) {
            return vec![Thing::Row(placed, role)];
        }
        let related = self.relations.get(&(&**placed.path, placed.model.name.as_str()));
        let related = related.cloned().unwrap_or_default().into_iter();
        let found: Vec<_> = related.flat_map(|(path, it)| self.member_of(path, it, name)).collect();
        if !found.is_empty() {
            return found;
        }
        let is_former = self.models.former_column(placed, name).is_some();
        vec![if is_former { Thing::Field(placed) } else { Thing::Unknown }]
    }
}
