//! A difference, told as what a rollback leaves undone.

use super::{ChangeKind, Difference, Property};
use crate::quote::listed;

impl Difference {
    /// For a difference between the schema before a migration and after its rollback.
    pub(crate) fn shortfall(&self) -> String {
        let subject = self.subject(&self.name);
        let before = self.before.as_deref().unwrap_or_default();
        match (self.change, self.property) {
            (ChangeKind::Added, _) => format!("{subject} is left behind"),
            (ChangeKind::Removed, _) => format!("{subject} is missing"),
            (_, None) => format!("{} is named `{}`", self.subject(before), self.name),
            (_, Some(Property::Nullability)) => {
                format!(
                    "{subject} is {} instead of {before}",
                    self.after.as_deref().unwrap_or_default()
                )
            }
            (_, Some(Property::Columns)) => {
                let after = self.after.as_deref().unwrap_or_default();
                let lacks = columns_only_in(before, after).map(|it| format!("lacks {it}"));
                let has = columns_only_in(after, before).map(|it| format!("has {it} besides"));
                format!("{subject} {}", listed(&lacks.into_iter().chain(has).collect::<Vec<_>>()))
            }
            (_, Some(property)) => match self.values() {
                Some([old, new]) => {
                    format!("the {} of {subject} is {new} instead of {old}", property.noun())
                }
                None => format!("{subject} has another {}", property.noun()),
            },
        }
    }
}

fn columns_only_in(list: &str, other: &str) -> Option<String> {
    let own = list.split(", ").filter(|name| !other.split(", ").any(|it| it == *name));
    let names: Vec<String> = own.map(|it| format!("`{it}`")).collect();
    let noun = if names.len() == 1 { "column" } else { "columns" };
    (!names.is_empty()).then(|| format!("{noun} {}", listed(&names)))
}
