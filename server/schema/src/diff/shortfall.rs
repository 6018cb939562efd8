//! A difference, told as what a rollback leaves undone.

use super::{ChangeKind, Difference, Property};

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
            (_, Some(property)) => match self.values() {
                Some([old, new]) => {
                    format!("the {} of {subject} is {new} instead of {old}", property.noun())
                }
                None => format!("{subject} has another {}", property.noun()),
            },
        }
    }
}
