//! Follows typed values through a file.

use forewarn_code::{parts, range};
use tree_sitter::Node;

use super::chains::{Link, is_finished, is_link};
use super::{ORM, Reader};
use crate::data::orm::reading::naming::is_capitalised;
use crate::data::orm::reading::{Holds, Trail, Walk, Word, child, note};

/// A query is read again at each use of its variable, so only this much of it is kept.
const MOST_LINKS: usize = 24;

impl<'a> Walk<'a> for Reader<'a, '_> {
    fn depth(&mut self) -> &mut usize {
        &mut self.depth
    }

    fn visit(&mut self, node: Node<'a>) -> Option<Trail> {
        let text = self.text(node);
        match node.kind() {
            "identifier" if self.variables.has(text) => return self.variables.get(text),
            "selector_expression" => return self.selector(node),
            "call_expression" => return self.call(node, None),
            "composite_literal" => {
                let kind = child(node, "type")?;
                let value = self.typed(kind);
                value.iter().for_each(|it| note(self.facts, ORM, it, range(kind)));
                self.literal(child(node, "body")?, value.clone());
                return value;
            }
            "unary_expression" | "slice_expression" => return self.part(node, "operand"),
            "parenthesized_expression" => return self.value(node.named_child(0)?),
            "type_assertion_expression" => {
                self.part(node, "operand");
                return self.typed(child(node, "type")?);
            }
            "index_expression" => {
                self.part(node, "index");
                return self.part(node, "operand")?.element();
            }
            "parameter_declaration" | "variadic_parameter_declaration" | "var_spec" => {
                self.declaration(node)
            }
            "short_var_declaration"
            | "assignment_statement"
            | "range_clause"
            | "receive_statement" => self.assignment(node),
            "type_declaration" | "import_declaration" | "function_type" => {}
            kind => {
                if kind.ends_with("_declaration") && child(node, "body").is_some() {
                    self.queries.clear();
                }
                let is_scope = kind.ends_with("_case")
                    || child(node, "body").is_some()
                    || matches!(
                        kind,
                        "block"
                            | "if_statement"
                            | "type_switch_statement"
                            | "expression_switch_statement"
                    );
                if is_scope {
                    self.variables.enter();
                }
                for alias in child(node, "alias").into_iter().flat_map(parts) {
                    self.variables.declare(self.text(alias), None);
                }
                parts(node).into_iter().for_each(|it| drop(self.value(it)));
                if is_scope {
                    self.variables.leave();
                }
            }
        }
        None
    }
}

impl<'a> Reader<'a, '_> {
    fn selector(&mut self, node: Node<'a>) -> Option<Trail> {
        let name = Word::of(self.source, child(node, "field")?);
        let owner =
            self.part(node, "operand").filter(|it| it.is_row() && is_capitalised(name.text));
        let next = owner.and_then(|it| self.field(&it, name)).filter(|it| it.is_certain);
        next.or_else(|| self.guess(name.text))
    }

    /// The items of a list may leave out their type.
    fn literal(&mut self, body: Node<'a>, value: Option<Trail>) {
        let mut pending = vec![(body, value)];
        while let Some((body, value)) = pending.pop() {
            for element in parts(body) {
                let (key, item) = match parts(element)[..] {
                    [key, item] if element.kind() == "keyed_element" => (Some(key), item),
                    _ => (None, element),
                };
                match (
                    key.map(|it| (it, Word::of(self.source, it))),
                    value.as_ref().filter(|it| it.is_row()),
                ) {
                    (Some((_, name)), Some(row)) if is_capitalised(name.text) => {
                        drop(self.field(row, name))
                    }
                    (Some((key, _)), None) => drop(self.value(key)),
                    _ => {}
                }
                match item.named_child(0).filter(|it| it.kind() == "literal_value") {
                    Some(inner) => pending.push((inner, value.as_ref().and_then(Trail::element))),
                    None => drop(self.value(item)),
                }
            }
        }
    }

    fn declaration(&mut self, node: Node<'a>) {
        let given = child(node, "value").map(parts).unwrap_or_default();
        let values = Vec::from_iter(given.into_iter().map(|it| self.value(it)));
        let is_list = node.kind().starts_with("variadic");
        for (at, name) in node.children_by_field_name("name", &mut node.walk()).enumerate() {
            let value = match child(node, "type") {
                Some(kind) => {
                    self.typed(kind).map(|it| if is_list { it.holding(Holds::Rows) } else { it })
                }
                None => values.get(at).cloned().flatten(),
            };
            self.variables.declare(self.text(name), value);
        }
    }

    fn assignment(&mut self, node: Node<'a>) {
        let targets = child(node, "left").map(parts).unwrap_or_default();
        let Some(right) = child(node, "right") else { return };
        let given = if right.kind() == "expression_list" { parts(right) } else { vec![right] };
        let mut values = match (&given[..], targets.first()) {
            ([call], Some(target)) if call.kind() == "call_expression" => {
                vec![self.call(*call, Some(self.text(*target)))]
            }
            _ => Vec::from_iter(given.iter().map(|it| self.value(*it))),
        };
        if node.kind() == "range_clause" {
            values = vec![None, values.pop().flatten().and_then(|it| it.element())];
        }
        for (at, target) in targets.into_iter().enumerate() {
            if node.kind() == "assignment_statement" {
                self.value(target);
            } else {
                let name = self.text(target);
                let value = values.get(at).cloned().flatten().or_else(|| self.guess(name));
                self.variables.declare(name, value);
            }
        }
    }

    /// `holder` is the variable that takes its result.
    fn call(&mut self, node: Node<'a>, holder: Option<&'a str>) -> Option<Trail> {
        let (mut links, mut root) = (Vec::new(), node);
        while let Some(method) =
            child(root, "function").filter(|it| it.kind() == "selector_expression")
        {
            let arguments = child(root, "arguments").map(parts).unwrap_or_default();
            let values = Vec::from_iter(arguments.iter().map(|it| self.value(*it)));
            let name = Word::of(self.source, child(method, "field")?);
            links.push(Link { name, arguments, first: values.into_iter().next().flatten() });
            root = child(method, "operand")?;
        }
        if links.is_empty() {
            return self.function_call(node);
        }
        links.reverse();
        self.value(root);
        if !links.iter().any(|it| is_link(it.name.text)) {
            return self.result_of(links.last()?.name.text);
        }
        let generic = self.text(root).strip_prefix("gorm.G[").and_then(|it| it.split_once(']'));
        let start = match generic {
            Some((kind, _)) => {
                let name = Word { text: "Model", range: range(root) };
                vec![Link { name, arguments: Vec::new(), first: self.type_named(kind) }]
            }
            None => self.queries.get(self.text(root)).cloned().unwrap_or_default(),
        };
        let links = [start, links].concat();
        let rows = self.chain(&links);
        let result = match links.last()?.name.text {
            "First" | "Last" | "Take" => rows.map(|it| it.holding(Holds::Row)),
            "Find" => rows.map(|it| it.holding(Holds::Rows)),
            _ => None,
        };
        if let Some(holder) = holder {
            let is_kept = links.len() <= MOST_LINKS && !is_finished(&links);
            self.queries.insert(holder, if is_kept { links } else { Vec::new() });
        }
        result.filter(|_| generic.is_some())
    }

    fn function_call(&mut self, node: Node<'a>) -> Option<Trail> {
        let (function, arguments) =
            (child(node, "function")?, child(node, "arguments").map(parts)?);
        self.value(function);
        let values = Vec::from_iter(arguments.iter().map(|it| self.value(*it)));
        match self.text(function) {
            "new" | "make" => self.typed(*arguments.first()?),
            "append" => values.into_iter().next()?,
            name => self.results.get(name).filter(|_| !self.variables.has(name)),
        }
    }
}
