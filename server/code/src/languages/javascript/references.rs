//! Chains of members and calls, each read from its outermost node.

use std::collections::HashSet;

use smol_str::SmolStr;
use tree_sitter::Node;

use super::Reader;
use super::syntax::{arguments, bare, field, first, is_function, is_literal};
use crate::facts::{Arguments, Binds, Reference, Segment, Then};
use crate::{parts, range};

/// Code that stops importing one of these still has it.
const GLOBALS: &str = "AbortController AbortSignal Array Awaited Blob Boolean Buffer Comment Date \
    Document Element Error Event EventTarget File FormData Headers JSON Map Math NoInfer Node Number \
    Object Omit Partial Pick Promise Range ReadableStream Readonly Record Request RequestInit \
    Required Response ResponseInit Set String Symbol Text TextDecoder TextEncoder TransformStream \
    URL URLSearchParams WebSocket Worker WritableStream afterAll afterEach atob beforeAll \
    beforeEach btoa console crypto describe document expect fetch it jest performance process \
    queueMicrotask require setTimeout structuredClone test vi window";

enum Step<'a> {
    Member(Node<'a>),
    Call(Arguments),
}

impl<'a> Reader<'a> {
    pub(super) fn read_references(&mut self, captures: &[(&str, Node<'a>)]) {
        let mut silent_until = 0;
        for &(capture, node) in captures {
            match capture {
                "silent" => silent_until = silent_until.max(node.end_byte()),
                "element" => self.element(node),
                "name" | "chain" | "call"
                    if node.start_byte() >= silent_until && !self.spent.contains(&node.id()) =>
                {
                    self.chain(node, Vec::new());
                }
                _ => {}
            }
        }
        for (pattern, ty) in std::mem::take(&mut self.patterns) {
            for part in parts(pattern) {
                let Some((key, _)) = self.entry(part) else { continue };
                let mut segments = Segment::instance_of(&ty);
                segments.push(Segment::new(self.key(key).unwrap_or_default(), range(key)));
                self.facts.references.extend(Reference::new(segments));
            }
        }
        self.drop_globals();
    }

    fn drop_globals(&mut self) {
        let mut globals: HashSet<&str> = GLOBALS.split_ascii_whitespace().collect();
        for import in &self.facts.imports {
            if let Binds::Name(name) = &import.binds {
                globals.remove(name.as_str());
            }
        }
        globals.retain(|it| !self.tops.contains_key(*it));
        self.facts.references.retain(|it| !globals.contains(it.segments[0].name.as_str()));
        self.facts.references.sort_by_key(|it| {
            it.segments.iter().find(|it| !it.range.is_empty()).map(|it| it.range.start)
        });
    }

    /// `steps` are those that follow the node, the last one first.
    fn chain(&mut self, mut node: Node<'a>, mut steps: Vec<Step<'a>>) {
        loop {
            let (inner, step) = match node.kind() {
                "member_expression" | "nested_identifier" => {
                    ("object", field(node, "property").map(Step::Member))
                }
                "nested_type_identifier" => ("module", field(node, "name").map(Step::Member)),
                "call_expression" => ("function", Some(Step::Call(self.arguments(node)))),
                "new_expression" => ("constructor", Some(Step::Call(self.arguments(node)))),
                _ => break,
            };
            let Some(inner) = field(node, inner) else { break };
            if let Some(Step::Member(name)) =
                step.as_ref().filter(|_| node.kind() == "nested_type_identifier")
            {
                self.spent.insert(name.id());
            }
            steps.extend(step);
            node = bare(inner);
            self.spent.insert(node.id());
        }
        let mut segments = self.root(node, &steps);
        for step in steps.into_iter().rev() {
            match (step, segments.last_mut()) {
                (Step::Member(name), _) => {
                    segments.push(Segment::new(self.text(name), range(name)))
                }
                (Step::Call(arguments), Some(last)) if last.then == Then::Nothing => {
                    last.then = Then::Call(Box::new(arguments));
                }
                _ => segments.push(Segment::unknown()),
            }
        }
        self.facts.references.extend(Reference::new(segments));
    }

    fn root(&mut self, node: Node<'a>, steps: &[Step<'a>]) -> Vec<Segment> {
        let text = self.text(node);
        match node.kind() {
            "as_expression" => Segment::instance_of(&self.value_names(node)),
            "this" | "super" => {
                let mut segments =
                    Segment::instance_of(self.local_type(text, node).unwrap_or_default());
                if text == "super" && matches!(steps.last(), Some(Step::Call(_))) {
                    segments.push(Segment::new("constructor", range(node)));
                }
                segments
            }
            kind if kind.ends_with("identifier") => {
                if let Some(ty) = self.local_type(text, node) {
                    return if steps.is_empty() { Vec::new() } else { Segment::instance_of(ty) };
                }
                // It is handed to code that may add to it.
                let is_exports = text == "exports" && steps.is_empty()
                    || text == "module"
                        && matches!(steps.last(), Some(Step::Member(it)) if self.text(*it) == "exports");
                self.facts.is_open |= is_exports;
                vec![Segment::new(text, range(node))]
            }
            kind => vec![Segment::literal_if(
                kind,
                &["array", "number", "regex", "string", "template_string"],
            )],
        }
    }

    fn arguments(&self, call: Node<'a>) -> Arguments {
        let given: Vec<Node<'a>> = arguments(call).into_iter().map(bare).collect();
        let plain = given.iter().take_while(|it| it.kind() != "spread_element");
        let positional: Vec<SmolStr> = plain.map(|it| self.last_name(*it).into()).collect();
        let is_tagged = field(call, "arguments").is_some_and(|it| it.kind() != "arguments");
        let keys = match given.last() {
            Some(last) if last.kind() == "object" => {
                let key = |it| Some(SmolStr::from(self.key(self.entry(it)?.0)?));
                parts(*last).into_iter().map(key).collect()
            }
            Some(last) if !is_literal(*last) && !is_function(*last) => None,
            _ => Some(Vec::new()),
        };
        Arguments {
            is_open: is_tagged || positional.len() < given.len() || self.is_unchecked(call),
            hides_names: keys.is_none(),
            positional,
            named: keys.unwrap_or_default(),
            is_awaited: self.awaited.contains(&call.id()),
            is_discarded: self.discarded.contains(&call.id()),
            results: None,
        }
    }

    /// It is half typed, or the line above tells the compiler that it is meant not to fit.
    fn is_unchecked(&self, call: Node<'_>) -> bool {
        let line_start = call.start_byte().saturating_sub(call.start_position().column);
        let before = self.file.text.get(..line_start).unwrap_or_default();
        let above = &before[before.ceil_char_boundary(before.len().saturating_sub(200))..];
        let is_excused = |it: &str| it.contains("@ts-expect-error") || it.contains("@ts-ignore");
        call.has_error() || above.lines().next_back().is_some_and(is_excused)
    }

    /// `<A b="c">d</A>` calls `A` with the names `b` and `children`.
    fn element(&mut self, node: Node<'a>) {
        let tag = field(node, "open_tag").unwrap_or(node);
        let Some(name) = field(tag, "name") else { return };
        self.spent.insert(name.id());
        if name.kind() != "member_expression" && !self.text(name).starts_with(char::is_uppercase) {
            return;
        }
        let key =
            |it: Node<'a>| Some(self.text(first(it).filter(|_| it.kind() == "jsx_attribute")?));
        let keys: Option<Vec<&str>> =
            tag.children_by_field_name("attribute", &mut tag.walk()).map(key).collect();
        let is_prop =
            |it: &&&str| !matches!(**it, "key" | "ref" | "css") && !it.contains(['-', ':']);
        let mut named: Vec<SmolStr> =
            keys.iter().flatten().filter(is_prop).map(|it| (*it).into()).collect();
        let is_content = |it: &Node<'_>| match it.kind() {
            "jsx_opening_element" | "jsx_closing_element" => false,
            "jsx_expression" => first(*it).is_some(),
            _ => !self.text(*it).trim().is_empty(),
        };
        if tag != node && keys.is_some() && parts(node).iter().any(is_content) {
            named.push("children".into());
        }
        let call = Arguments {
            named,
            hides_names: keys.is_none(),
            is_open: self.is_unchecked(tag),
            ..Arguments::default()
        };
        self.chain(name, vec![Step::Call(call)]);
    }
}
