//! A column's type, in one spelling however it was written.

use std::fmt;

use smol_str::SmolStr;

use super::Id;

/// The default is a type that we do not know.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct DataType {
    pub name: SmolStr,
    /// Lengths, or the members of MySQL's ENUM and SET.
    pub arguments: Vec<SmolStr>,
    pub array: bool,
    pub unsigned: bool,
    /// The enum, domain or composite type that the history defined.
    pub user: Option<Id>,
}

impl DataType {
    pub fn named(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    pub fn is_known(&self) -> bool {
        !self.name.is_empty()
    }

    pub fn is(&self, names: &[&str]) -> bool {
        !self.array && self.holds(names)
    }

    /// It is one of these, or an array of one.
    pub fn holds(&self, names: &[&str]) -> bool {
        self.user.is_none() && names.contains(&self.name.as_str())
    }

    pub fn number(&self, at: usize) -> Option<u32> {
        self.arguments.get(at)?.parse().ok()
    }

    pub fn element(&self) -> Self {
        Self { array: false, ..self.clone() }
    }

    /// The same type, whatever the lengths.
    pub fn same_base(&self, other: &Self) -> bool {
        (&self.name, self.array, self.user) == (&other.name, other.array, other.user)
    }
}

impl fmt::Display for DataType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        if !self.arguments.is_empty() {
            let has_members = self.is(&["enum", "set"]);
            let spell =
                |it: &SmolStr| if has_members { crate::quote::string(it) } else { it.to_string() };
            write!(f, "({})", self.arguments.iter().map(spell).collect::<Vec<_>>().join(","))?;
        }
        f.write_str(if self.unsigned { " unsigned" } else { "" })?;
        f.write_str(if self.array { "[]" } else { "" })
    }
}
