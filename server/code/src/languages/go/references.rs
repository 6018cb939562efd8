//! Chains of selectors and calls, and the keys of struct literals.

use smol_str::SmolStr;
use tree_sitter::Node;

use super::Reader;
use super::types::{MANY, element};
use crate::facts::{Arguments, Reference, Segment, Then};
use crate::languages::compiled::{argument, field, fields, value_of};
use crate::{parts, range};

/// A package may stop defining one of these, and its uses still compile.
const BUILT_IN: &str = "any append bool byte cap clear close comparable complex64 complex128 \
    copy delete error float32 \
    float64 int int8 int16 int32 int64 len make max min new panic print println recover rune \
    string uint uint8 uint16 uint32 uint64 uintptr _";

pub(super) fn is_built_in(name: &str) -> bool {
    BUILT_IN.split(' ').any(|it| it == name)
}

pub(super) struct Chain<'a> {
    pub segments: Vec<Segment>,
    /// The nodes that it is made of, outermost first.
    links: Vec<Node<'a>>,
}

impl<'a> Reader<'a> {
    pub(super) fn reference(&mut self, node: Node<'a>) {
        if node.kind() == "composite_literal" {
            return self.keys(node);
        }
        if !self.taken.remove(&node.id()) {
            let chain = self.chain(node);
            self.taken.extend(chain.links.iter().skip(1).map(Node::id));
            if node.kind() == "qualified_type" {
                self.taken.extend(field(node, "name").map(|it| it.id()));
            }
            self.facts.references.extend(Reference::new(chain.segments));
        }
    }

    pub(super) fn chain(&self, outermost: Node<'a>) -> Chain<'a> {
        let inner = |it: &Node<'a>| match it.kind() {
            "selector_expression" | "index_expression" => field(*it, "operand"),
            "unary_expression" if self.file.text_of(*it).starts_with(['&', '*']) => {
                field(*it, "operand")
            }
            "call_expression" if self.allocated(*it).is_none() => field(*it, "function"),
            "parenthesized_expression" => it.named_child(0),
            _ => None,
        };
        let links: Vec<Node<'a>> = std::iter::successors(Some(outermost), inner).collect();
        let mut segments = self.start(links[links.len() - 1]);
        for &link in links.iter().rev().skip(1) {
            let is_many = segments.last().is_some_and(|it| it.name == MANY);
            match (link.kind(), segments.last_mut()) {
                ("selector_expression", _) => {
                    segments.extend(field(link, "field").map(|it| self.segment(it)));
                }
                ("index_expression", _) if is_many => drop(segments.pop()),
                ("call_expression", Some(last)) if last.then == Then::Nothing => {
                    let is_inner =
                        link != outermost && outermost.kind() != "parenthesized_expression";
                    let results =
                        if is_inner { Some(1) } else { self.results.get(&link.id()).copied() };
                    last.then = Then::Call(Box::new(Arguments { results, ..self.arguments(link) }));
                }
                ("call_expression" | "index_expression", _) => segments.push(Segment::unknown()),
                _ => {}
            }
        }
        Chain { segments, links }
    }

    /// Notes how many values an assignment or a declaration takes from each of its expressions.
    pub(super) fn count_results(&mut self, node: Node<'a>) {
        let (names, values) = match node.kind() {
            "var_declaration" | "var_spec_list" => {
                return parts(node).into_iter().for_each(|it| self.count_results(it));
            }
            "var_spec" => (fields(node, "name"), field(node, "value")),
            "short_var_declaration" | "assignment_statement" => {
                (field(node, "left").map(parts).unwrap_or_default(), field(node, "right"))
            }
            _ => return,
        };
        let values = values.filter(|_| !node.has_error()).map(parts).unwrap_or_default();
        if let Ok(each) = u8::try_from(if values.len() == 1 { names.len() } else { 1 }) {
            self.results.extend(values.iter().map(|it| (it.id(), each)));
        }
    }

    fn segment(&self, name: Node<'_>) -> Segment {
        Segment::new(self.file.text_of(name), range(name))
    }

    fn start(&self, node: Node<'a>) -> Vec<Segment> {
        let text = self.file.text_of(node);
        match node.kind() {
            "identifier" | "type_identifier" => match self.locals.at(text, range(node)) {
                Some(local) => value_of(&local.ty),
                None if is_built_in(text) => value_of(&[]),
                None => vec![self.segment(node)],
            },
            "qualified_type" => parts(node).into_iter().map(|it| self.segment(it)).collect(),
            "composite_literal" | "type_assertion_expression" | "call_expression" => {
                let ty = field(node, "type").or_else(|| self.allocated(node));
                value_of(&ty.map(|it| self.local_type(it)).unwrap_or_default())
            }
            _ => value_of(&[]),
        }
    }

    /// The type in `new(T)` or `make([]T, n)`.
    fn allocated(&self, call: Node<'a>) -> Option<Node<'a>> {
        field(call, "function").filter(|it| matches!(self.file.text_of(*it), "new" | "make"))?;
        field(call, "arguments")?.named_child(0)
    }

    fn arguments(&self, call: Node<'a>) -> Arguments {
        let mut all = field(call, "arguments").map(parts).unwrap_or_default();
        let is_spread = all.pop_if(|it| it.kind() == "variadic_argument").is_some();
        Arguments {
            // A lone call may return several values.
            is_open: is_spread || matches!(all[..], [only] if only.kind() == "call_expression"),
            positional: all.iter().map(|it| argument(self.file.text_of(*it))).collect(),
            is_discarded: self.discarded == Some(call),
            ..Arguments::default()
        }
    }

    /// Inner literals may leave out their type, which is then the outer one's element.
    fn keys(&mut self, literal: Node<'a>) {
        let mut pending =
            Vec::from_iter(field(literal, "body").map(|it| (it, field(literal, "type"))));
        while let Some((body, ty)) = pending.pop() {
            let held = ty.and_then(element);
            let names: Vec<SmolStr> = ty.map(|it| self.type_names(it)).unwrap_or_default();
            for entry in parts(body) {
                let [key, value] = [field(entry, "key"), field(entry, "value").or(Some(entry))]
                    .map(|it| it?.named_child(0));
                let inner = [(key, None), (value, held)].into_iter();
                pending.extend(inner.filter_map(|(it, ty)| {
                    Some((it.filter(|it| it.kind() == "literal_value")?, ty))
                }));
                if let Some(key) = key.filter(|it| it.kind() == "identifier" && held.is_none()) {
                    self.taken.insert(key.id());
                    let segments = [value_of(&names), vec![self.segment(key)]].concat();
                    self.facts.references.extend(Reference::new(segments));
                }
            }
        }
    }
}
