//! Inline modules and blocks have names of their own. The index knows only a file's top, so a path
//! is rewritten to start there.

use std::collections::HashMap;

use forewarn_base::TextRange;
use smol_str::SmolStr;
use tree_sitter::Node;

use super::Capture;
use super::imports::{Leaf, leaves};
use crate::languages::compiled::{MOST_DEPTH, field};
use crate::{Parsed, range};

pub(super) struct Namespaces<'a> {
    /// The file's own comes first.
    all: Vec<Namespace<'a>>,
    by_node: HashMap<usize, usize>,
    current: usize,
    /// It declares a module in another file, which sees its private names.
    pub has_children: bool,
}

#[derive(Default)]
struct Namespace<'a> {
    range: TextRange,
    parent: usize,
    /// The inline modules down to it. Nothing in a function.
    path: Option<Vec<SmolStr>>,
    is_module: bool,
    names: HashMap<&'a str, Declared<'a>>,
    globs: Vec<Vec<&'a str>>,
}

enum Declared<'a> {
    Item(Node<'a>),
    /// With the namespace of its body, if that is inline.
    Module(Option<usize>),
    Import(Vec<&'a str>),
}

impl<'a> Namespaces<'a> {
    pub(super) fn of(file: &Parsed<'a>, captures: &[Capture<'a>]) -> Self {
        let top = Namespace {
            range: TextRange::of(file.text),
            path: Some(Vec::new()),
            is_module: true,
            ..Namespace::default()
        };
        let mut this =
            Self { all: vec![top], by_node: HashMap::new(), current: 0, has_children: false };
        // Each with its namespace, once it declares something.
        let mut around: Vec<(Node<'a>, Option<usize>)> = Vec::new();
        for &Capture { name: capture, node, .. } in captures {
            while around.pop_if(|it| it.0.end_byte() <= node.start_byte()).is_some() {}
            let is_member =
                around.last().is_some_and(|it| matches!(it.0.kind(), "impl_item" | "trait_item"));
            let name = field(node, "name").map(|it| file.text_of(it));
            let mut body = None;
            match (capture, name) {
                ("use", _) => {
                    let at = this.holding(&mut around);
                    for Leaf { path, binds, .. } in leaves(file, node) {
                        match binds {
                            Some(name) => {
                                _ = this.all[at].names.entry(name).or_insert(Declared::Import(path))
                            }
                            None => this.all[at].globs.push(path),
                        }
                    }
                }
                ("module", Some(name)) => {
                    let parent = this.holding(&mut around);
                    let path = this.all[parent].path.as_ref().filter(|it| it.len() < MOST_DEPTH);
                    let path = path.map(|it| [&it[..], &[name.into()]].concat());
                    body = field(node, "body").map(|_| this.open(node, parent, path));
                    this.has_children |= body.is_none();
                    this.all[parent].names.insert(name, Declared::Module(body));
                }
                ("function" | "type" | "value", Some(name)) if !is_member => {
                    let at = this.holding(&mut around);
                    this.all[at].names.entry(name).or_insert(Declared::Item(node));
                }
                _ => {}
            }
            if matches!(node.kind(), "block" | "mod_item" | "impl_item" | "trait_item") {
                around.push((node, body));
            }
        }
        // A block gets its namespace only at its first item, so inner ones may have come before.
        let mut order: Vec<usize> = (1..this.all.len()).collect();
        order.sort_by_key(|&it| this.all[it].range.start);
        let mut outer = vec![0];
        for at in order {
            while outer
                .pop_if(|it| *it > 0 && !this.all[*it].range.contains(this.all[at].range))
                .is_some()
            {}
            this.all[at].parent = outer[outer.len() - 1];
            outer.push(at);
        }
        this
    }

    fn holding(&mut self, around: &mut [(Node<'a>, Option<usize>)]) -> usize {
        around
            .last_mut()
            .map_or(0, |(node, at)| *at.get_or_insert_with(|| self.open(*node, 0, None)))
    }

    fn open(&mut self, node: Node<'a>, parent: usize, path: Option<Vec<SmolStr>>) -> usize {
        let is_module = node.kind() == "mod_item";
        let range = range(field(node, "body").filter(|_| is_module).unwrap_or(node));
        self.all.push(Namespace { range, parent, path, is_module, ..Namespace::default() });
        self.by_node.insert(node.id(), self.all.len() - 1);
        self.all.len() - 1
    }

    /// Call it for every capture, in order.
    pub(super) fn move_to(&mut self, node: Node<'_>) {
        while self.current > 0 && self.all[self.current].range.end <= node.start_byte() {
            self.current = self.all[self.current].parent;
        }
        self.current = self.by_node.get(&node.id()).copied().unwrap_or(self.current);
    }

    pub(super) fn is_at_top(&self) -> bool {
        self.current == 0
    }

    pub(super) fn is_declared(&self, name: &str) -> bool {
        self.all[self.current].names.contains_key(name)
    }

    pub(super) fn is_declared_at_top(&self, name: &str) -> bool {
        self.all[0].names.contains_key(name)
    }

    pub(super) fn is_imported(&self, name: &str) -> bool {
        matches!(self.all[0].names.get(name), Some(Declared::Import(_)))
    }

    /// The item that a path from the file's top names, if it is written in this file.
    pub(super) fn item(&self, path: &[SmolStr]) -> Option<Node<'a>> {
        let (name, modules) = path.split_last()?;
        let inner = |at: usize, name: &SmolStr| match self.all[at].names.get(name.as_str())? {
            Declared::Module(body) => *body,
            _ => None,
        };
        match self.all[modules.iter().try_fold(0, inner)?].names.get(name.as_str())? {
            Declared::Item(node) => Some(*node),
            _ => None,
        }
    }

    /// Where a name that the file imports at its top comes from.
    pub(super) fn source_of(&self, name: &str) -> Option<&'a str> {
        match self.all[0].names.get(name)? {
            Declared::Import(path) => path.first().copied(),
            _ => None,
        }
    }

    /// Nothing for what is local to a function. `super::super` is one name, as the resolver takes it.
    pub(super) fn absolute(&self, path: &[&str]) -> Option<Vec<SmolStr>> {
        self.from(self.current, path, MOST_DEPTH)
    }

    fn from(&self, mut at: usize, path: &[&str], steps: usize) -> Option<Vec<SmolStr>> {
        let (steps, first) = (steps.checked_sub(1)?, *path.first()?);
        let as_written = |prefix: &[SmolStr], path: &[&str]| {
            prefix.iter().cloned().chain(path.iter().map(|it| SmolStr::from(*it))).collect()
        };
        let module_of = |at| {
            std::iter::successors(Some(at), |&it: &usize| Some(self.all[it].parent))
                .find(|&it| self.all[it].is_module)
        };
        match (first, module_of(at)?) {
            ("self" | "super", module) if first == "self" || module > 0 => {
                let module =
                    if first == "self" { module } else { module_of(self.all[module].parent)? };
                return if path.len() == 1 {
                    self.all[module].path.clone()
                } else {
                    self.from(module, &path[1..], steps)
                };
            }
            ("super", _) => {
                let count = path.iter().take_while(|it| **it == "super").count();
                return Some(as_written(&[path[..count].join("::").into()], &path[count..]));
            }
            ("crate" | "", _) => return Some(as_written(&[], path)),
            _ => {}
        }
        for _ in 0..MOST_DEPTH {
            let namespace = &self.all[at];
            match namespace.names.get(first) {
                _ if at == 0 => return Some(as_written(&[], path)),
                // `use anyhow::anyhow` does not hide the crate.
                Some(Declared::Import(source)) if source.first() == Some(&first) => {
                    let path = if path.len() == 1 { &source[..] } else { path };
                    return if namespace.is_module {
                        Some(as_written(&[], path))
                    } else {
                        self.from(namespace.parent, path, steps)
                    };
                }
                Some(Declared::Import(source)) => {
                    return self.from(at, &[source, &path[1..]].concat(), steps);
                }
                Some(_) => return Some(as_written(namespace.path.as_ref()?, path)),
                None if !namespace.is_module
                    || namespace.globs.iter().any(|it| it[..] == ["super"]) =>
                {
                    at = namespace.parent
                }
                None => {
                    let is_crate = path.len() > 1 && first.starts_with(char::is_lowercase);
                    return match &namespace.globs[..] {
                        [glob] if !is_crate && glob.first() != Some(&first) => {
                            self.from(at, &[glob, path].concat(), steps)
                        }
                        _ => (is_crate && !self.is_declared_at_top(first))
                            .then(|| as_written(&[], path)),
                    };
                }
            }
        }
        None
    }
}
