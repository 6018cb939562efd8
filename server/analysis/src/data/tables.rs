//! A schema's names, which is all that matching code with it needs.

use std::collections::HashMap;

use forewarn_base::Dialect;
use smol_str::SmolStr;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tables {
    pub dialect: Option<Dialect>,
    /// By name in lower case.
    all: HashMap<String, Vec<Table>>,
}

/// Views too.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Table {
    /// Unquoted, with `schema.` only outside the default schema.
    pub name: SmolStr,
    pub columns: Vec<SmolStr>,
}

impl Tables {
    pub fn new(dialect: Option<Dialect>, tables: impl IntoIterator<Item = Table>) -> Self {
        let mut all: HashMap<String, Vec<Table>> = HashMap::new();
        for table in tables {
            all.entry(table.name.to_lowercase()).or_default().push(table);
        }
        Self { dialect, all }
    }

    /// In the same letter case, or else in any.
    pub fn get(&self, name: &str) -> Option<&Table> {
        let alike = self.all.get(&name.to_lowercase())?;
        alike.iter().find(|it| it.name == name).or(alike.first())
    }

    /// The only table of that name outside the default schema, which a search path may reach.
    pub fn in_other_schema(&self, name: &str) -> Option<&Table> {
        let mut all = self
            .iter()
            .filter(|it| it.name.len() > name.len() && it.bare_name().eq_ignore_ascii_case(name));
        all.next().filter(|_| all.next().is_none())
    }

    pub fn iter(&self) -> impl Iterator<Item = &Table> {
        self.all.values().flatten()
    }
}

impl Table {
    /// Without its schema.
    pub fn bare_name(&self) -> &str {
        self.name.split_once('.').map_or(&self.name, |it| it.1)
    }

    /// In the same letter case, or else in any.
    pub fn column(&self, name: &str) -> Option<&SmolStr> {
        let mut all = self.columns.iter();
        all.clone().find(|it| *it == name).or_else(|| all.find(|it| it.eq_ignore_ascii_case(name)))
    }
}
