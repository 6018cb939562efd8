//! `__all__`, which says what a module means to offer.

use std::collections::HashSet;

use smol_str::SmolStr;
use tree_sitter::Node;

use super::Reader;
use crate::facts::{Binds, Visibility};
use crate::parts;

#[derive(Default)]
pub(super) struct Listing {
    names: HashSet<SmolStr>,
    /// Some of it is computed, so a name that it does not spell may be in it.
    is_partial: bool,
}

impl Reader<'_> {
    /// Adds to `__all__`.
    pub(super) fn list(&mut self, value: Option<Node<'_>>) {
        let (mut listing, mut pending) =
            (self.listing.take().unwrap_or_default(), Vec::from_iter(value));
        while let Some(next) = pending.pop() {
            match (next.kind(), self.string(next)) {
                (_, Some(name)) => drop(listing.names.insert(name.into())),
                (
                    "list"
                    | "tuple"
                    | "expression_list"
                    | "parenthesized_expression"
                    | "binary_operator",
                    _,
                ) => {
                    pending.extend(parts(next));
                }
                _ => listing.is_partial |= self.file.text_of(next) != "__all__",
            }
        }
        self.listing = Some(listing);
    }

    pub(super) fn apply_listing(&mut self) {
        let Some(listing) = &self.listing else { return };
        let apply = |name: &SmolStr, visibility: &mut Visibility| {
            if listing.names.contains(name) {
                *visibility = Visibility::Public;
            } else if !listing.is_partial {
                *visibility = Visibility::Internal;
            }
        };
        for definition in self.facts.definitions.iter_mut().filter(|it| it.parent.is_none()) {
            apply(&definition.name, &mut definition.visibility);
        }
        let (mut named, mut globs) = (HashSet::new(), Vec::new());
        for import in self.facts.imports.iter_mut().filter(|it| it.visibility > Visibility::Private)
        {
            match &import.binds {
                Binds::Name(name) => {
                    named.insert(name.clone());
                    apply(name, &mut import.visibility);
                }
                _ => globs.push(import),
            }
        }
        // What is listed, and not bound by name, comes from these.
        let is_bound =
            |it: &SmolStr| named.contains(it) || self.defined.contains_key(&(None, it.clone()));
        let is_offered = listing.is_partial || !listing.names.iter().all(is_bound);
        for glob in globs {
            glob.visibility = if is_offered { Visibility::Public } else { Visibility::Internal };
        }
    }
}
