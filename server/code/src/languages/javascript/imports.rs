//! `import` in all its forms, and `require`.

use std::collections::HashMap;

use forewarn_base::TextRange;
use smol_str::SmolStr;
use tree_sitter::Node;

use super::syntax::{DEEPEST, arguments, bare, child, field, first, has};
use super::{DEFAULT, Reader};
use crate::facts::{Binds, Import};
use crate::{parts, range};

/// `require("a").b`, or `(await import("a")).b`.
pub(super) struct Loaded<'a> {
    pub call: Node<'a>,
    pub import: Import,
}

/// A variable's declaration that loads a module.
pub(super) struct Load<'a> {
    pub loaded: Loaded<'a>,
    pub pattern: Node<'a>,
    pub scope: Option<TextRange>,
}

impl<'a> Reader<'a> {
    pub(super) fn import(&mut self, node: Node<'a>) {
        let required = child(node, "import_require_clause");
        let Some(source) = field(required.unwrap_or(node), "source") else { return };
        let Some(specifier) = self.string(source).filter(|it| !it.is_empty()) else { return };
        let module = Import {
            is_type_only: has(node, "type"),
            ..Import::new(specifier, Binds::Nothing, range(source))
        };
        let binding = |name: Node<'_>| Import {
            binds: Binds::Name(self.text(name).into()),
            ..module.clone()
        };
        let mut all = Vec::from_iter(required.and_then(first).map(binding));
        for clause in child(node, "import_clause").map(parts).unwrap_or_default() {
            match clause.kind() {
                "identifier" => all.push(Import {
                    names: vec![DEFAULT.into()],
                    range: range(clause),
                    ..binding(clause)
                }),
                "namespace_import" => all.extend(first(clause).map(binding)),
                _ => all
                    .extend(parts(clause).into_iter().filter_map(|it| self.specified(it, &module))),
            }
        }
        all.extend(all.is_empty().then_some(module));
        self.facts.imports.extend(all);
    }

    /// `a as b`, between the braces of an import or an export.
    pub(super) fn specified(&self, specifier: Node<'_>, module: &Import) -> Option<Import> {
        let name = field(specifier, "name")?;
        Some(Import {
            names: vec![self.key(name)?.into()],
            binds: Binds::Name(self.key(field(specifier, "alias").unwrap_or(name))?.into()),
            range: range(name),
            is_type_only: module.is_type_only || has(specifier, "type"),
            ..module.clone()
        })
    }

    /// `/// <reference path="a.ts" />`
    pub(super) fn directives(&mut self) {
        let root = self.file.tree.root_node();
        for comment in root.children(&mut root.walk()).take_while(|it| it.is_extra()) {
            let rest = self.text(comment).strip_prefix("///").map(str::trim_start);
            let quoted = rest.and_then(|it| it.strip_prefix("<reference path="));
            if let Some(path) = quoted.and_then(|it| it.split(['"', '\'']).nth(1)) {
                let specifier = format!("{}{path}", if path.starts_with('.') { "" } else { "./" });
                let import = Import::new(&specifier, Binds::Nothing, range(comment));
                self.facts.imports.push(Import { is_type_only: true, ..import });
            }
        }
    }

    pub(super) fn loaded(&self, value: Node<'a>) -> Option<Loaded<'a>> {
        let (mut call, mut names) = (bare(value), Vec::new());
        while call.kind() == "member_expression" && names.len() < DEEPEST {
            names.insert(0, field(call, "property")?);
            call = bare(field(call, "object")?);
        }
        let mut import = self.load(call)?;
        // Until it is awaited, it is a promise and no module.
        if import.is_lazy && !self.awaited.contains(&call.id()) {
            return None;
        }
        import.range = names.last().map_or(import.range, |it| range(*it));
        import.names = names.iter().map(|it| self.text(*it).into()).collect();
        Some(Loaded { call, import })
    }

    fn load(&self, call: Node<'a>) -> Option<Import> {
        let function = field(call, "function").filter(|_| call.kind() == "call_expression")?;
        let is_lazy = function.kind() == "import";
        if !is_lazy && self.text(function) != "require" {
            return None;
        }
        let source = *arguments(call).first()?;
        let specifier = self.string(source).filter(|it| !it.is_empty())?;
        Some(Import { is_lazy, ..Import::new(specifier, Binds::Nothing, range(source)) })
    }

    pub(super) fn read_loads(&mut self, captures: &[(&str, Node<'a>)]) {
        let bound = self.facts.imports.iter().enumerate().filter_map(|(at, it)| match &it.binds {
            Binds::Name(name) => Some((name.clone(), at)),
            _ => None,
        });
        let mut bound: HashMap<SmolStr, usize> = bound.collect();
        let mut loads = std::mem::take(&mut self.loads);
        loads.sort_by_key(|it| it.scope.is_some());
        loads.iter().for_each(|it| self.bind_load(it, &mut bound));
        let mut function_end = 0;
        for &(capture, node) in captures {
            if capture == "function" {
                function_end = function_end.max(node.end_byte());
            } else if capture == "call"
                && let Some(import) = self.load(node).filter(|_| !self.spent.contains(&node.id()))
            {
                let import = self.in_place(node, import);
                let is_lazy =
                    !import.is_type_only && (import.is_lazy || node.start_byte() < function_end);
                self.facts.imports.push(Import { is_lazy, ..import });
            }
        }
        self.facts.imports.sort_by_key(|it| it.range.start);
    }

    /// A load that no variable holds, with the member that is taken from it at once.
    fn in_place(&self, call: Node<'a>, mut import: Import) -> Import {
        let mut holders =
            std::iter::successors(call.parent(), Node::parent).take(DEEPEST).peekable();
        let member = holders.peek().and_then(|it| field(*it, "property"));
        let holder = holders.find(|it| it.kind() != "member_expression").map_or("", |it| it.kind());
        import.is_type_only = import.is_lazy && holder.contains("type");
        if let Some(name) = member.filter(|_| import.is_type_only || !import.is_lazy) {
            (import.names, import.range) = (vec![self.text(name).into()], range(name));
        }
        import
    }

    /// What a function loads is bound for the whole file, unless the name means something else there.
    fn bind_load(&mut self, load: &Load<'a>, bound: &mut HashMap<SmolStr, usize>) {
        let module = Import {
            is_lazy: load.loaded.import.is_lazy || load.scope.is_some(),
            ..load.loaded.import.clone()
        };
        let taken = |part: Node<'a>| {
            let Some((key, value)) = self.entry(part) else { return (module.clone(), part) };
            let names = [&module.names[..], &[self.key(key).unwrap_or_default().into()]].concat();
            (Import { names, range: range(key), ..module.clone() }, value)
        };
        let mut all = match load.pattern.kind() {
            "object_pattern" => parts(load.pattern).into_iter().map(taken).collect(),
            _ => Vec::new(),
        };
        all.extend(all.is_empty().then_some((module, load.pattern)));
        for (mut import, pattern) in all {
            let name = self.text(pattern);
            let is_other = |at: &usize| {
                let earlier = &self.facts.imports[*at];
                (&earlier.specifier, &earlier.names) != (&import.specifier, &import.names)
            };
            let is_taken = self.tops.contains_key(name) || bound.get(name).is_some_and(is_other);
            if pattern.kind().contains("identifier") && !is_taken {
                self.spent.insert(pattern.id());
                bound.insert(name.into(), self.facts.imports.len());
                import.binds = Binds::Name(name.into());
            } else {
                self.bind_in(load.scope, pattern, Vec::new());
            }
            self.facts.imports.push(import);
        }
    }
}
