//! A file's definitions and imports in the order of their names, so that a lookup need not read all.

use super::File;
use crate::facts::{Binds, DefinitionKind, Visibility};
use crate::languages::Target;

#[derive(Debug)]
pub(super) struct Table {
    /// By parent, and then by name.
    definitions: Vec<usize>,
    /// Those that bind one name, by that name.
    named: Vec<usize>,
    globs: Vec<usize>,
    pub has_extensions: bool,
}

/// An import, which is either written or implicit.
#[derive(Clone, Copy)]
pub(super) struct Link<'a> {
    pub binds: &'a Binds,
    pub target: &'a Target,
    pub visibility: Visibility,
    pub is_written: bool,
}

impl File {
    pub(super) fn table(&self) -> &Table {
        self.table.get_or_init(|| {
            let all = &self.facts.definitions;
            let mut definitions = Vec::from_iter(0..all.len());
            definitions.sort_by_key(|&at| (all[at].parent, all[at].name.as_str()));
            let links = 0..self.targets.len() + self.surroundings.implicit.len();
            let mut named: Vec<usize> =
                links.clone().filter(|&at| self.bound(at).is_some()).collect();
            named.sort_by_key(|&at| self.bound(at));
            let globs = links.filter(|&at| *self.link(at).binds == Binds::All).collect();
            let has_extensions = all.iter().any(|it| it.kind == DefinitionKind::Extension);
            Table { definitions, named, globs, has_extensions }
        })
    }

    /// The members of a definition, or those of the file, by name.
    pub(super) fn children(&self, parent: Option<usize>) -> &[usize] {
        equal_to(&self.table().definitions, parent, |at| self.facts.definitions[at].parent)
    }

    pub(super) fn children_named(&self, parent: Option<usize>, name: &str) -> &[usize] {
        equal_to(self.children(parent), name, |at| self.facts.definitions[at].name.as_str())
    }

    pub(super) fn links_named(&self, name: &str) -> impl Iterator<Item = Link<'_>> {
        let named = equal_to(&self.table().named, Some(name), |at| self.bound(at));
        named.iter().map(|&at| self.link(at))
    }

    pub(super) fn globs(&self) -> impl ExactSizeIterator<Item = Link<'_>> {
        self.table().globs.iter().map(|&at| self.link(at))
    }

    fn link(&self, at: usize) -> Link<'_> {
        match at.checked_sub(self.targets.len()).map(|at| &self.surroundings.implicit[at]) {
            Some(it) => Link {
                binds: &it.binds,
                target: &it.target,
                visibility: it.visibility,
                is_written: false,
            },
            None => {
                let (it, target) = (&self.facts.imports[at], &self.targets[at]);
                Link { binds: &it.binds, target, visibility: it.visibility, is_written: true }
            }
        }
    }

    fn bound(&self, at: usize) -> Option<&str> {
        if let Binds::Name(name) = self.link(at).binds { Some(name) } else { None }
    }
}

fn equal_to<K: Ord>(sorted: &[usize], key: K, key_of: impl Fn(usize) -> K) -> &[usize] {
    let rest = &sorted[sorted.partition_point(|&at| key_of(at) < key)..];
    &rest[..rest.partition_point(|&at| key_of(at) == key)]
}
