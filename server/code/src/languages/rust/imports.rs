//! `use`, `extern crate` and `mod`.

use std::collections::BTreeSet;

use forewarn_base::TextRange;
use smol_str::SmolStr;
use tree_sitter::Node;

use super::Reader;
use super::attributes::{Attribute, Attributes};
use super::tree::Declaration;
use crate::facts::{Binds, Definition, DefinitionKind, Import, Visibility};
use crate::languages::compiled::{MOST_DEPTH, field, up_to};
use crate::{Parsed, parts, range};

/// One end of a use tree.
pub(super) struct Leaf<'a> {
    /// It starts with an empty name for `::name`, which is always another crate.
    pub path: Vec<&'a str>,
    /// Nothing for a glob.
    pub binds: Option<&'a str>,
    pub range: TextRange,
}

pub(super) fn leaves<'a>(file: &Parsed<'a>, declaration: Node<'a>) -> Vec<Leaf<'a>> {
    let text = |node: Node<'a>| file.text_of(node);
    if let Some(name) = field(declaration, "name") {
        let path = if text(name) == "self" { vec!["crate"] } else { vec!["", text(name)] };
        let binds = Some(text(field(declaration, "alias").unwrap_or(name)));
        return vec![Leaf { path, binds, range: range(name) }];
    }
    let under = |prefix: &[&'a str], path: Option<Node<'a>>| -> Vec<&'a str> {
        let names = path.into_iter().flat_map(|it| text(it).split("::")).map(str::trim);
        prefix.iter().copied().chain(names).take(2 * MOST_DEPTH).collect()
    };
    let (mut all, mut pending) =
        (Vec::new(), Vec::from_iter(field(declaration, "argument").map(|it| (Vec::new(), it))));
    while let Some((prefix, node)) = pending.pop() {
        match node.kind() {
            "use_list" => {
                pending.extend(parts(node).into_iter().rev().map(|it| (prefix.clone(), it)))
            }
            "scoped_use_list" => pending
                .extend(field(node, "list").map(|it| (under(&prefix, field(node, "path")), it))),
            "use_wildcard" => all.push(Leaf {
                path: under(&prefix, node.named_child(0)),
                binds: None,
                range: range(node),
            }),
            "ERROR" => {}
            kind => {
                let written =
                    field(node, "path").filter(|_| kind == "use_as_clause").unwrap_or(node);
                let mut path = under(&prefix, Some(written));
                path.pop_if(|it| *it == "self" && !prefix.is_empty());
                let binds = field(node, "alias").map(text).or(path.last().copied());
                all.push(Leaf {
                    path,
                    binds,
                    range: range(field(written, "name").unwrap_or(written)),
                });
            }
        }
    }
    all
}

/// Of a path from the file's top.
fn import_of(path: &[SmolStr], binds: Binds, range: TextRange) -> Import {
    match path {
        [module @ .., name] if binds != Binds::All && !module.iter().all(SmolStr::is_empty) => {
            Import { names: vec![name.clone()], ..Import::new(&module.join("::"), binds, range) }
        }
        _ => Import::new(&path.join("::"), binds, range),
    }
}

impl<'a> Reader<'a> {
    pub(super) fn import(&mut self, node: Node<'a>, attributes: &Attributes<'a>) {
        let visibility = self.visibility(node, attributes);
        for leaf in leaves(self.file, node) {
            let path = self.namespaces.absolute(&leaf.path).unwrap_or_default();
            let binds = match leaf.binds {
                Some("_") => Binds::Nothing,
                Some(name) => Binds::Name(name.into()),
                None => Binds::All,
            };
            if self.namespaces.is_at_top() {
                // Only `self` itself is an empty path, and `use self::a` is about this file's `a`.
                let path = if leaf.path.first() == Some(&"self") {
                    [&["self".into()], &path[..]].concat()
                } else {
                    path
                };
                // Seen through a name, an item is as visible to its crate as it is by itself.
                let visibility = if binds == Binds::All {
                    visibility
                } else {
                    visibility.max(Visibility::Internal)
                };
                self.facts
                    .imports
                    .push(Import { visibility, ..import_of(&path, binds, leaf.range) });
                continue;
            }
            if !path.is_empty() {
                let is_lazy = !self.scopes.is_empty() || self.is_in_tests();
                let is_own = path.len() == 1 && self.namespaces.is_declared_at_top(&path[0]);
                let path = if is_own { vec!["self".into(), path[0].clone()] } else { path.clone() };
                let import = import_of(&path, binds.clone(), leaf.range);
                self.facts.imports.push(Import { binds: Binds::Nothing, is_lazy, ..import });
            }
            let module = self.holders.last().and_then(|it| it.definition);
            match (module.filter(|_| self.file.text_of(node).starts_with("pub")), binds) {
                (Some(module), Binds::All) => self.facts.definitions[module].bases.push(path),
                (Some(_), Binds::Name(name)) => {
                    let alias =
                        Definition::new(&name, DefinitionKind::Alias, range(node), leaf.range);
                    self.add(Definition { visibility, yields: path, ..alias });
                }
                _ => {}
            }
        }
    }

    pub(super) fn module(&mut self, node: Node<'a>, attributes: &Attributes<'a>) {
        let Some(name) = field(node, "name") else { return };
        self.taken.insert(name.id());
        let visibility = self.visibility(node, attributes);
        if let Some(body) = field(node, "body") {
            let definition = self.definition(node, name, DefinitionKind::Module, attributes);
            // The names of a test module are no one's to use.
            let visibility =
                if attributes.is_for_tests() { Visibility::Private } else { visibility };
            let definition =
                self.add(Definition { header: up_to(node, Some(body)), visibility, ..definition });
            return self.hold(node, definition, Vec::new(), attributes);
        }
        let is_conditional =
            |it: &&Attribute<'a>| it.name == "cfg_attr" && it.rest.contains("path");
        let conditional =
            attributes.0.iter().filter(is_conditional).filter_map(|it| it.strings().last());
        let given = attributes.get("path").and_then(|it| it.strings().next());
        let files: Vec<Option<&str>> = conditional.chain(given).map(Some).collect();
        for file in if files.is_empty() { vec![None] } else { files } {
            self.declare_module(name, file, visibility);
        }
    }

    pub(super) fn module_in_macro(&mut self, name: Node<'a>, is_public: bool) {
        self.declare_module(
            name,
            None,
            if is_public { Visibility::Public } else { Visibility::Internal },
        );
    }

    /// It is implied: a parent does not depend on a module by declaring it.
    fn declare_module(&mut self, name: Node<'a>, file: Option<&str>, visibility: Visibility) {
        let inline = self.holders.iter().filter(|it| it.node.kind() == "mod_item");
        let names = inline.filter_map(|it| field(it.node, "name")).chain([name]);
        let names: Vec<&str> = names.map(|it| self.file.text_of(it)).collect();
        let (bound, is_inner) = (SmolStr::from(names.join("::")), names.len() > 1);
        let import = Import::new(
            &Declaration { names, file }.specifier(),
            Binds::Name(bound.clone()),
            range(name),
        );
        let outer = self
            .holders
            .iter()
            .filter_map(|it| it.definition)
            .map(|it| self.facts.definitions[it].visibility);
        let least = outer.fold(visibility, Visibility::min);
        self.facts.imports.push(Import { visibility: least, is_implied: true, ..import });
        if is_inner {
            let alias = Definition::new(
                self.file.text_of(name),
                DefinitionKind::Alias,
                range(name),
                range(name),
            );
            self.add(Definition { visibility, yields: vec![bound], ..alias });
        }
    }

    /// Makes a type that an `impl` names by a path known by its own name.
    pub(super) fn imply_type(&mut self, path: &[SmolStr], range: TextRange) {
        if let [_, .., name] = path
            && !self.namespaces.is_declared_at_top(name)
            && self.namespaces.item(path).is_none()
        {
            let import = import_of(path, Binds::Name(name.clone()), range);
            self.facts.imports.push(Import { is_implied: true, ..import });
        }
    }

    /// Binds `crate` and `super` for the paths that start with them.
    pub(super) fn imply_imports(&mut self) {
        let used = self.facts.references.iter().map(|it| &it.segments[0].name);
        let types =
            self.facts.definitions.iter().flat_map(|it| it.bases.iter().chain([&it.yields]));
        let roots = used.chain(types.filter_map(|it| it.first()));
        let roots: BTreeSet<&SmolStr> = roots
            .filter(|it| *it == "crate" || *it == "super" || it.starts_with("super::"))
            .collect();
        let implied = |root: &SmolStr| Import {
            is_implied: true,
            ..Import::new(root, Binds::Name(root.clone()), TextRange::default())
        };
        let implied: Vec<Import> = roots.into_iter().map(implied).collect();
        self.facts.imports.extend(implied);
    }
}
