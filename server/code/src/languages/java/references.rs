//! Chains of members and calls, and what the name that starts each one means.

use smol_str::SmolStr;
use tree_sitter::Node;

use super::{Body, Reader, has_modifier, is_capital};
use crate::facts::{Arguments, Binds, Import, Reference, Segment, Then};
use crate::{parts, range};

impl<'a> Reader<'a> {
    pub(super) fn chain(&mut self, outermost: Node<'a>) {
        if self.done.contains(&outermost.id()) {
            return;
        }
        let (mut node, mut tail) = (outermost, Vec::new());
        while let Some((inner, name)) = link(node) {
            self.done.insert(node.id());
            tail.extend(name.map(|name| self.segment(name, node)));
            node = inner;
        }
        tail.reverse();
        for start in self.starts(node, &mut tail) {
            self.facts.references.extend(Reference::new([start, tail.clone()].concat()));
        }
    }

    /// `holder` may be the call of that name.
    fn segment(&mut self, name: Node<'a>, holder: Node<'a>) -> Segment {
        self.done.insert(name.id());
        Segment { then: self.call(holder), ..Segment::new(self.file.text_of(name), range(name)) }
    }

    fn call(&self, node: Node<'a>) -> Then {
        let Some(list) = node.child_by_field_name("arguments") else { return Then::Nothing };
        let last_name = |it: Node<'a>| {
            let name = it.child_by_field_name("field").unwrap_or(it);
            if name.kind() == "identifier" {
                self.file.text_of(name).into()
            } else {
                SmolStr::default()
            }
        };
        Then::Call(Box::new(Arguments {
            positional: parts(list).into_iter().map(last_name).collect(),
            is_discarded: self.discarded.contains(&node.id()),
            ..Arguments::default()
        }))
    }

    /// The ways to read a chain's innermost node. It may take names from `tail`.
    fn starts(&mut self, node: Node<'a>, tail: &mut Vec<Segment>) -> Vec<Vec<Segment>> {
        let ty = node.child_by_field_name("type");
        let start = match node.kind() {
            "method_invocation" => {
                self.done.insert(node.id());
                let Some(name) = node.child_by_field_name("name") else { return Vec::new() };
                let segment = self.segment(name, node);
                let holder = self.bodies_around().find(|it| it.methods.contains(&*segment.name));
                return self.member_or_import(holder, segment);
            }
            "identifier" | "type_identifier" => return self.name(node, tail),
            "object_creation_expression" => {
                self.done.insert(node.id());
                // In `outer.new Inner()` the name is a member of the value.
                let is_plain = node.child(0).is_some_and(|it| it.kind() == "new");
                let mut start =
                    ty.map(|it| self.written_type(it)).filter(|_| is_plain).unwrap_or_default();
                match start.last_mut() {
                    Some(last) => last.then = self.call(node),
                    None => start.push(Segment::unknown()),
                }
                start
            }
            "explicit_constructor_invocation" => {
                let Some(word) = node.child_by_field_name("constructor") else { return Vec::new() };
                let mut start = self.own(word);
                if let Some(last) = start.last_mut().filter(|it| !it.name.is_empty()) {
                    (last.range, last.then) = (range(word), self.call(node));
                }
                start
            }
            "this" | "super" => self.own(node),
            "cast_expression" => {
                Segment::instance_of(&ty.map(|it| self.names(it)).unwrap_or_default())
            }
            kind => vec![Segment::literal_if(kind, &["class_literal", "string_literal"])],
        };
        vec![start]
    }

    /// `this` or `super`.
    fn own(&self, word: Node<'a>) -> Vec<Segment> {
        let names = self.bodies_around().next().and_then(|body| match word.kind() {
            "this" => Some(self.facts.names_of(body.definition?)),
            _ => Some(self.names(body.node.child_by_field_name("superclass")?.named_child(0)?)),
        });
        Segment::instance_of(&names.unwrap_or_default())
    }

    fn written_type(&mut self, ty: Node<'a>) -> Vec<Segment> {
        let (mut node, mut tail) = (ty, Vec::new());
        while let Some((inner, name)) = link(node) {
            self.done.insert(node.id());
            tail.extend(name.map(|name| self.segment(name, node)));
            node = inner;
        }
        tail.reverse();
        let mut start = self.name(node, &mut tail).pop().unwrap_or_default();
        start.append(&mut tail);
        start
    }

    fn name(&mut self, node: Node<'a>, tail: &mut Vec<Segment>) -> Vec<Vec<Segment>> {
        let (segment, text) = (self.segment(node, node), self.file.text_of(node));
        if let Some(local) = self.locals.at(text, range(node)) {
            return vec![Segment::instance_of(&local.ty)];
        }
        let holder = self.bodies_around().find(|it| it.fields.contains_key(text));
        let is_value = node.kind() == "identifier";
        if let Some(body) = holder.filter(|_| is_value) {
            let field = body.fields[text];
            let is_unlisted = body.definition.is_none()
                || (has_modifier(field, "private") && body.methods.contains(text));
            return match field.child_by_field_name("type").filter(|_| is_unlisted) {
                Some(ty) => vec![Segment::instance_of(&self.names(ty))],
                None => self.member_or_import(holder, segment),
            };
        }
        if let Some(holder) = self.holder_of_type(text) {
            let outer = holder.iter().map(|it| Segment::new(it, Default::default()));
            return vec![outer.chain([segment]).collect()];
        }
        if let Some(qualified) = self.qualified(text, is_value, tail) {
            return vec![vec![qualified]];
        }
        // `URL` may be a type or an inherited constant.
        let mut starts = Vec::new();
        if is_value && !is_like_type(text) {
            starts = self.member_or_import(None, segment.clone());
        }
        if (!is_value || is_capital(text)) && starts.iter().all(|it| it.len() > 1) {
            starts.push(vec![segment]);
        }
        starts
    }

    /// `com.shop.User` is an import that binds all of that name.
    fn qualified(
        &mut self,
        first: &str,
        is_value: bool,
        tail: &mut Vec<Segment>,
    ) -> Option<Segment> {
        let at = tail.iter().position(|it| is_capital(&it.name) || it.then != Then::Nothing)?;
        let is_type = tail[at].then == Then::Nothing && (!is_value || is_like_type(&tail[at].name));
        if is_capital(first) || !is_type {
            return None;
        }
        let package = tail.drain(..at).fold(first.to_owned(), |all, it| all + "." + &it.name);
        let ty = tail.remove(0);
        let name = SmolStr::from(format!("{package}.{}", ty.name));
        let binds = Binds::Name(name.clone());
        if self.facts.imports.iter().all(|it| it.binds != binds) {
            self.facts
                .imports
                .push(Import { names: vec![ty.name], ..Import::new(&package, binds, ty.range) });
        }
        Some(Segment::new(&name, ty.range))
    }

    /// A bare name that no type around declares is inherited, or imported statically.
    fn member_or_import(&self, holder: Option<&Body<'a>>, segment: Segment) -> Vec<Vec<Segment>> {
        let member = |body: &Body<'a>| {
            let names = body.definition.map(|it| self.facts.names_of(it)).unwrap_or_default();
            [Segment::instance_of(&names), vec![segment.clone()]].concat()
        };
        if let Some(body) = holder {
            return vec![member(body)];
        }
        let imports = &self.facts.imports;
        if imports.iter().any(|it| matches!(&it.binds, Binds::Name(name) if *name == segment.name))
        {
            return vec![vec![segment]];
        }
        let may_inherit = |it: &&Body<'a>| {
            it.definition.is_none_or(|it| !self.facts.definitions[it].bases.is_empty())
        };
        let has_glob = imports.iter().any(|it| it.binds == Binds::All && !it.names.is_empty());
        let heir = self
            .bodies_around()
            .find(may_inherit)
            .or(self.bodies_around().next().filter(|_| !has_glob));
        heir.map(member).into_iter().chain(has_glob.then(|| vec![segment.clone()])).collect()
    }
}

/// What a node is a member of, and the member's name.
fn link(node: Node<'_>) -> Option<(Node<'_>, Option<Node<'_>>)> {
    let field = |name| node.child_by_field_name(name);
    let last = || node.named_child(node.named_child_count().checked_sub(1)? as _);
    match node.kind() {
        "field_access" => Some((field("object")?, field("field").filter(|it| it.kind() != "this"))),
        "method_invocation" => Some((field("object")?, field("name"))),
        "scoped_identifier" | "scoped_type_identifier" | "method_reference" => {
            let first = node.named_child(0)?;
            Some((first, last().filter(|it| *it != first && it.kind().ends_with("identifier"))))
        }
        "generic_type" | "parenthesized_expression" => Some((node.named_child(0)?, None)),
        _ => None,
    }
}

fn is_like_type(name: &str) -> bool {
    is_capital(name) && name.contains(char::is_lowercase)
}
