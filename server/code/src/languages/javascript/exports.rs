//! `export` in all its forms.

use std::collections::HashMap;

use smol_str::SmolStr;
use tree_sitter::Node;

use super::definitions::Place;
use super::syntax::{bare, child, field, first, has};
use super::{DEFAULT, Reader, WHOLE};
use crate::facts::{Binds, Import, Visibility};
use crate::{parts, range};

/// Something of the file's scope, and the name under which others see it.
pub(super) struct Export<'a> {
    pub names: Vec<SmolStr>,
    pub public: SmolStr,
    pub at: Node<'a>,
}

impl<'a> Reader<'a> {
    pub(super) fn export(&mut self, node: Node<'a>, place: Place) {
        let place = Place { start: Some(node.start_byte()), ..place };
        let is_default = has(node, "default");
        if let Some(declaration) = field(node, "declaration") {
            match field(declaration, "name").filter(|_| is_default) {
                Some(name) => {
                    self.statement(declaration, Place { visibility: Visibility::Private, ..place });
                    self.export_as(name, DEFAULT);
                }
                None => self.statement(declaration, place.public()),
            }
        } else if place.parent.is_some() {
            // What a namespace lists is not followed.
            place.parent.into_iter().for_each(|it| self.facts.definitions[it].is_open = true);
        } else if let Some((value, word)) = field(node, "value").zip(child(node, "default")) {
            self.export_value(DEFAULT, word, value, node);
        } else if let Some((sign, value)) = child(node, "=").zip(first(node)) {
            self.export_whole(sign, value, node);
        } else {
            self.export_list(node);
        }
    }

    fn export_list(&mut self, node: Node<'a>) {
        let source = field(node, "source");
        let specifier = source.and_then(|it| self.string(it)).unwrap_or_default();
        let module = Import {
            visibility: Visibility::Public,
            is_type_only: has(node, "type"),
            ..Import::new(specifier, Binds::Nothing, range(source.unwrap_or(node)))
        };
        let listed = child(node, "export_clause").map(parts);
        if specifier.is_empty() {
            for it in listed.unwrap_or_default() {
                let Some(name) = field(it, "name") else { continue };
                let public = self.key(field(it, "alias").unwrap_or(name)).unwrap_or_default();
                self.export_as(name, public);
            }
            return;
        }
        let mut all: Vec<Import> =
            listed.iter().flatten().filter_map(|it| self.specified(*it, &module)).collect();
        let binds = match child(node, "namespace_export") {
            Some(it) => {
                Binds::Name(first(it).and_then(|it| self.key(it)).unwrap_or(DEFAULT).into())
            }
            None if listed.is_none() => Binds::All,
            None => Binds::Nothing,
        };
        all.extend(all.is_empty().then_some(Import { binds, ..module }));
        self.facts.imports.extend(all);
    }

    fn export_as(&mut self, at: Node<'a>, public: &str) {
        self.spent.insert(at.id());
        self.exports.push(Export { names: self.dotted(at), public: public.into(), at });
    }

    /// `key` stands for the name, and `whole` is all that declares it.
    pub(super) fn export_value(
        &mut self,
        name: &str,
        key: Node<'a>,
        value: Node<'a>,
        whole: Node<'a>,
    ) {
        let inner = self.unwrapped(value).0;
        if let Some(loaded) = self.loaded(value) {
            self.spent.insert(loaded.call.id());
            let binds = Binds::Name(name.into());
            self.facts.imports.push(Import {
                binds,
                visibility: Visibility::Public,
                ..loaded.import
            });
        } else if inner.kind().ends_with("identifier") {
            self.export_as(inner, name);
        } else {
            self.define_value(name, key, Some(bare(value)), whole, Place::TOP.public());
        }
    }

    /// `export = value`, or `module.exports = value`.
    pub(super) fn export_whole(&mut self, key: Node<'a>, value: Node<'a>, whole: Node<'a>) {
        self.export_value(DEFAULT, key, value, whole);
        self.facts.imports.push(Import::new("", Binds::Name(WHOLE.into()), range(key)));
    }

    pub(super) fn apply_exports(&mut self) {
        let mut imported: HashMap<SmolStr, Vec<usize>> = HashMap::new();
        for (at, import) in self.facts.imports.iter().enumerate() {
            if let Binds::Name(name) = &import.binds {
                imported.entry(name.clone()).or_default().push(at);
            }
        }
        let mut exports = std::mem::take(&mut self.exports);
        // Each overload of a default export says so.
        exports.dedup_by(|a, b| (&a.names, &a.public) == (&b.names, &b.public));
        for Export { names, public, at } in exports {
            let (defined, imported) = (self.tops.get(&public), imported.get(&public));
            let is_known = |it: &SmolStr| self.tops.contains_key(it) || self.binds(it);
            if names == [public.clone()] && (defined.is_some() || imported.is_some()) {
                for &it in defined.into_iter().flatten() {
                    self.facts.definitions[it].visibility = Visibility::Public;
                }
                for &it in imported.into_iter().flatten() {
                    self.facts.imports[it].visibility = Visibility::Public;
                }
            } else if names.first().is_some_and(is_known) {
                let alias = Import::new("", Binds::Name(public), range(at));
                self.facts.imports.push(Import { names, visibility: Visibility::Public, ..alias });
            } else {
                // It is a global, or is declared inside a block.
                self.define_value(&public, at, None, at, Place::TOP.public());
            }
        }
    }

    pub(super) fn binds(&self, name: &str) -> bool {
        self.facts.imports.iter().any(|it| matches!(&it.binds, Binds::Name(bound) if bound == name))
    }
}
