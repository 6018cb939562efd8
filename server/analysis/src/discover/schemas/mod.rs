//! Tables that something other than a history of migrations shows.

mod embedded;
mod liquibase;
mod rails;

use std::collections::BTreeSet;

pub use embedded::embedded_sql;
pub use liquibase::liquibase_tables;
pub use rails::rails_tables;

use super::Place;

/// A table, by its names alone.
#[derive(Clone, Debug)]
pub struct Sketch {
    pub name: String,
    pub columns: Vec<String>,
    /// The tables that its foreign keys point at.
    pub references: BTreeSet<String>,
    /// Where it is made.
    pub place: Place,
}

impl Sketch {
    fn new(name: &str, place: Place) -> Self {
        Self { name: name.into(), columns: Vec::new(), references: BTreeSet::new(), place }
    }
}
