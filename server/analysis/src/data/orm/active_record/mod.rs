//! Active Record. Its models declare no columns, so a name is one if the table has it.

mod macros;
mod models;
mod queries;
mod rows;
mod syntax;
mod walk;

use std::collections::HashSet;
use std::path::Path;

use forewarn_base::TextRange;
use forewarn_code::inflect::singular;
use forewarn_code::{Grammar, Parsed};
use smol_str::{SmolStr, format_smolstr};

use super::reading::naming::namesake;
use super::reading::{self, Holds, Trail, Variables, Word};
use super::{Facts, Orm};
use crate::data::orm::reading::Walk;

const ORM: Orm = Orm::ActiveRecord;

struct Reader<'a> {
    source: &'a str,
    path: &'a Path,
    facts: Facts,
    variables: Variables<'a>,
    /// What `@story` holds, anywhere in the file.
    members: Variables<'a>,
    /// The modules and classes around the code, outermost first.
    nesting: Vec<&'a str>,
    /// The file's classes that are no models.
    plain_classes: HashSet<&'a str>,
    /// What a call with no receiver is sent to.
    this: Option<Trail>,
    /// Where the model that is being read stands among the facts.
    model: Option<usize>,
    /// The methods of that model, which hide the attributes of their names.
    methods: HashSet<&'a str>,
    depth: usize,
}

pub(super) fn read(file: &Parsed<'_>, facts: &mut Facts) {
    if file.grammar != Grammar::Ruby || file.text.contains("ActiveRecord::Schema") {
        return;
    }
    let mut reader = Reader {
        source: file.text,
        path: file.path,
        facts: Facts::default(),
        variables: Variables::default(),
        members: Variables::default(),
        nesting: Vec::new(),
        plain_classes: HashSet::new(),
        this: None,
        model: None,
        methods: HashSet::new(),
        depth: 0,
    };
    reader.value(file.tree.root_node());
    // A controller sets its variables in a method below those that use them.
    if !reader.members.is_empty() {
        (reader.facts, reader.variables) = Default::default();
        reader.value(file.tree.root_node());
    }
    facts.models.append(&mut reader.facts.models);
    facts.accesses.append(&mut reader.facts.accesses);
    facts.creations.append(&mut reader.facts.creations);
}

/// A scope is a relation that leads back to its model. This keeps it apart from a column of the
/// same name.
fn scope_name(name: &str) -> SmolStr {
    format_smolstr!("{name}()")
}

fn holds_by_number(name: &str) -> Holds {
    if singular(name) == name { Holds::Row } else { Holds::Rows }
}

/// What a variable or method may hold, going by its name alone.
fn guess(name: &str) -> Option<Trail> {
    Some(Trail::new(&namesake(&singular(name))?, holds_by_number(name)).doubted())
}

impl Reader<'_> {
    /// A class method that no model declares as a scope most often is one all the same.
    fn note(&mut self, trail: &Trail, range: TextRange) {
        reading::note(&mut self.facts, ORM, trail, range);
        let mut direct = trail.clone().doubted();
        direct.steps.retain(|it| !it.ends_with("()"));
        if direct.steps != trail.steps {
            reading::note(&mut self.facts, ORM, &direct, range);
        }
    }

    fn field(&mut self, owner: &Trail, name: Word<'_>) -> Option<Trail> {
        let next = owner.step(name.text, holds_by_number(name.text)).filter(|_| name.is_name())?;
        self.note(&next, name.range);
        Some(next)
    }
}
