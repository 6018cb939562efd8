//! What kind of work was done, which decides the checks that apply.

use super::{Case, ChangedFile, Evidence};
use crate::Event;
use crate::policy::{FALLBACK, FileClass};

/// Starts of the words in a path that mark code which guards something.
const SENSITIVE: &[&str] = &[
    "authent",
    "authoris",
    "authoriz",
    "credential",
    "crypt",
    "encrypt",
    "jwt",
    "login",
    "oauth",
    "password",
    "permission",
    "secret",
    "security",
];

/// Those that the prompts suggested, then those that the changed files show.
pub(super) fn categories(evidence: &Evidence<'_>) -> Vec<String> {
    let prompted = evidence.own().flat_map(|record| match &record.event {
        Event::Prompted { categories } => &categories[..],
        _ => &[],
    });
    let shown =
        evidence.files.iter().filter(|it| !it.is_generated).filter_map(|it| match it.class {
            _ if it.is_migration => Some("database-supabase"),
            FileClass::Code => Some("code"),
            FileClass::Design => Some("design-ui"),
            FileClass::Text => Some("docs-writing"),
            FileClass::Data | FileClass::Config | FileClass::Other => None,
        });
    let mut categories: Vec<String> = Vec::new();
    for category in prompted.map(String::as_str).chain(shown) {
        if !categories.iter().any(|it| it == category) {
            categories.push(category.into());
        }
    }
    if categories.is_empty() { vec![FALLBACK.into()] } else { categories }
}

impl ChangedFile {
    pub(super) fn is_source(&self) -> bool {
        let is_program = matches!(self.class, FileClass::Code | FileClass::Design);
        self.is_migration || is_program && !self.is_generated
    }

    pub(super) fn is_sensitive(&self) -> bool {
        let path = self.path.to_lowercase();
        let is_mark =
            |word: &str| word == "auth" || SENSITIVE.iter().any(|it| word.starts_with(it));
        self.is_manifest
            || self.is_source() && path.split(|it: char| !it.is_alphabetic()).any(is_mark)
    }
}

impl Case<'_> {
    pub(super) fn is_about(&self, category: &str) -> bool {
        self.categories.iter().any(|it| it == category)
    }

    pub(super) fn changes_source(&self) -> bool {
        self.evidence.files.iter().any(ChangedFile::is_source)
    }
}
