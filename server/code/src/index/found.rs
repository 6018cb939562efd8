//! What a name can mean.

use std::path::Path;
use std::sync::Arc;

use forewarn_base::Location;

use super::File;
use crate::facts::{Definition, Visibility};

#[derive(Clone, Copy, Debug)]
pub struct Symbol<'a> {
    pub file: &'a File,
    pub index: usize,
}

#[derive(Clone, Debug)]
pub enum Meaning<'a> {
    Definition(Symbol<'a>),
    Module(Arc<[Arc<Path>]>),
}

#[derive(Clone, Debug, Default)]
pub struct Found<'a> {
    /// Several for overloads, merged declarations and reopened classes.
    pub meanings: Vec<Meaning<'a>>,
    /// The most that any of them shows where it was found. A re-export has its own.
    pub visibility: Option<Visibility>,
    /// The name may also come from somewhere that cannot be seen.
    pub is_open: bool,
}

impl<'a> Symbol<'a> {
    pub fn definition(&self) -> &'a Definition {
        &self.file.facts.definitions[self.index]
    }

    pub fn location(&self) -> Location {
        self.file.location(self.definition().name_range)
    }

    /// `Class.method`.
    pub fn label(&self) -> String {
        self.file.facts.names_of(self.index).join(".")
    }

    /// The same in every index that holds the same text of its file.
    pub fn id(&self) -> (&'a Path, usize) {
        (&self.file.path, self.index)
    }

    pub(super) fn children(self) -> impl Iterator<Item = Self> {
        self.file.children(Some(self.index)).iter().map(move |&index| Self { index, ..self })
    }

    pub(super) fn children_named(self, name: &str) -> impl Iterator<Item = Self> + use<'a> {
        let named = self.file.children_named(Some(self.index), name);
        named.iter().map(move |&index| Self { index, ..self })
    }
}

impl<'a> Found<'a> {
    pub(super) fn open() -> Self {
        Self { is_open: true, ..Self::default() }
    }

    pub fn of(symbol: Symbol<'a>) -> Self {
        let visibility = Some(symbol.definition().visibility);
        Self { meanings: vec![Meaning::Definition(symbol)], visibility, is_open: false }
    }

    pub fn module(files: Arc<[Arc<Path>]>) -> Self {
        Self {
            meanings: vec![Meaning::Module(files)],
            visibility: Some(Visibility::Public),
            is_open: false,
        }
    }

    pub fn symbols(&self) -> impl Iterator<Item = Symbol<'a>> {
        self.meanings
            .iter()
            .filter_map(|it| if let Meaning::Definition(it) = it { Some(*it) } else { None })
    }

    /// The name is certainly not there.
    pub fn is_missing(&self) -> bool {
        self.visibility.is_none() && !self.is_open
    }

    pub(super) fn add(&mut self, other: Self) {
        for meaning in other.meanings {
            // A reopened module has hundreds of parts, and paths are slow to compare.
            let is_known = matches!(&meaning, Meaning::Definition(new)
                if self.symbols().any(|it| it.index == new.index && std::ptr::eq(it.file, new.file)));
            self.meanings.extend((!is_known).then_some(meaning));
        }
        self.visibility = self.visibility.max(other.visibility);
        self.is_open |= other.is_open;
    }
}
