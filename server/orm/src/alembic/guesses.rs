//! Names that a naming convention which could not be read would have chosen otherwise.

use super::Session;
use super::naming::Subject;
use super::tables::Table;

/// One index or constraint, by the words that a convention could make its name of.
#[derive(Clone, Debug)]
pub(super) enum Guess {
    Nameless {
        is_index: bool,
        table: String,
        columns: Vec<String>,
    },
    /// Its name is not wrapped in `op.f()`, so a template may put more around it.
    Named(String),
}

/// Whether `part` stands in a longer name, between underscores or at an end.
fn extends(name: &str, part: &str) -> bool {
    name != part && format!("_{name}_").contains(&format!("_{part}_"))
}

/// A convention's own function may give a hash or a UUID.
fn has_digest(name: &str) -> bool {
    name.split(['_', '-']).any(|it| it.len() >= 8 && it.chars().all(|it| it.is_ascii_hexdigit()))
}

impl Session<'_> {
    pub fn note_guess(&self, subject: Subject<'_>, given: Option<&str>) {
        let is_index = subject.kind == "ix";
        if self.environment.convention.is_some() || (is_index && given.is_some()) {
            return;
        }
        let (table, columns) = (subject.table.name.clone(), subject.columns.to_vec());
        let nameless = Guess::Nameless { is_index, table, columns };
        self.guesses.borrow_mut().push_back(given.map_or(nameless, |it| Guess::Named(it.into())));
    }

    /// Whether something that we hold under another name may go by this one in the database.
    /// `is_index` tells an index from a constraint, and `table` is the one that the drop names.
    pub fn may_be_misnamed(&mut self, name: &str, is_index: bool, table: Option<&Table>) -> bool {
        if self.environment.convention.is_some() {
            return false;
        }
        let table = table.filter(|it| !it.name.is_empty());
        let fits = |guess: &Guess| match guess {
            // MySQL drops a unique constraint as an index.
            Guess::Nameless { is_index: was, .. } if *was != is_index && !self.is_mysql() => false,
            Guess::Nameless { table: own, columns, .. } => {
                let is_here = table.is_none_or(|it| it.name == *own);
                extends(name, own)
                    || (is_here && (has_digest(name) || columns.iter().any(|it| extends(name, it))))
            }
            Guess::Named(given) => extends(name, given),
        };
        let is_guessed = self.guesses.borrow().iter().any(fits);
        // The convention applies to the name in `drop_constraint` too.
        let is_stem = !is_index
            && table.and_then(|it| self.out.table(&it.key())).is_some_and(|table| {
                let keys = table.indexes.iter().filter(|it| it.is_constraint).map(|it| &it.name);
                keys.chain(table.constraints.iter().map(|it| &it.name)).any(|it| extends(it, name))
            });
        (is_guessed || is_stem) && !self.out.schema().has_part_named(name)
    }
}
