//! Whether a place in code runs once for each element of some data.

use forewarn_code::{Grammar, Parsed, field, parts};
use tree_sitter::Node;

use crate::data::sql::words::Words;
use crate::optimize::syntax::{
    Bindings, Chain, Step, is_block, is_call, is_capitalised, is_closure, is_field,
    is_named_function, is_ruby_block, names, walk, words,
};

/// A loop over no more values than this, all written out, does not grow with the data.
const FEW: usize = 12;

static ITERATORS: Words = Words::new(
    "map flatMap forEach filter reduce some every for_each filter_map flat_map fold try_for_each \
     mapToInt mapToLong mapToObj anyMatch allMatch each each_with_index each_with_object each_value \
     each_pair each_key find_each collect select reject sum inject times sort_by group_by any? all? \
     map! reverse_each with_index index_with to_h upto",
);
static STREAMS: Words = Words::new("iter into_iter iter_mut par_iter stream parallelStream range");
/// What a loop's variable is called when each turn takes many rows, or tries again.
static PACED_TURNS: Words =
    Words::new("batch chunk page offset slice attempt attempts retry retries try tries shard");
static PACED_SOURCES: Words = Words::new(
    "batches batched chunk chunks chunked partition partitions slices grouper retry retries \
     attempts tries ticker tick ch chan channel rx receiver consumer listen subscribe",
);
static PAUSES: Words = Words::new("sleep Sleep setTimeout backoff");
static SIZES: Words = Words::new("length len size count Len");
static ADVANCES: Words = Words::new("next Next hasNext");

/// What a node does with one of its children.
enum Turns<'t> {
    Once,
    /// It is put off, or run by something that we do not know.
    Unknown,
    Each {
        variable: Option<Node<'t>>,
        source: Node<'t>,
    },
    /// Until some condition holds.
    While(Option<Node<'t>>),
}

pub(super) struct Loops<'a, 't> {
    pub file: &'t Parsed<'t>,
    pub bindings: &'a Bindings<'t>,
}

impl<'t> Loops<'_, 't> {
    /// The innermost loop that runs `node` for each element of something that may be long.
    pub fn around(&self, node: Node<'t>, ancestors: &[Node<'t>]) -> Option<Node<'t>> {
        let (mut child, mut is_last_turn) = (node, false);
        for (at, &parent) in ancestors.iter().enumerate().rev().take(200) {
            is_last_turn |= leaves(parent, child);
            let above = &ancestors[..at];
            let callback = self.callback_of(parent, above);
            let holder = callback.unwrap_or(parent);
            let grows = match self.turns(parent, child, callback) {
                Turns::Once => None,
                Turns::Unknown => return None,
                Turns::Each { variable, source } if self.is_paced(variable, source) => return None,
                Turns::Each { source, .. } => Some(!self.is_few(source, 0)),
                Turns::While(condition) => Some(self.walks_data(parent, condition?)?),
            };
            if let Some(grows) = grows {
                if names(self.file.text_of(holder)).any(|it| PAUSES.has(it.1)) {
                    return None;
                }
                // A callback's `return` only ends its turn.
                if grows && (callback.is_some() || !is_last_turn) {
                    return Some(holder);
                }
                is_last_turn = false;
            }
            child = parent;
        }
        None
    }

    /// The call that a closure or a block is given to.
    fn callback_of(&self, node: Node<'t>, above: &[Node<'t>]) -> Option<Node<'t>> {
        match *above {
            [.., call] if is_ruby_block(node, call) => Some(call),
            [.., call, _] if is_closure(node) || node.kind() == "method_reference" => {
                is_call(call).then_some(call)
            }
            _ => None,
        }
    }

    fn turns(&self, node: Node<'t>, child: Node<'t>, callback: Option<Node<'t>>) -> Turns<'t> {
        let at = |name| field(node, name);
        let each = |variable, source: Option<Node<'t>>| match source {
            Some(source) => Turns::Each { variable, source },
            None => Turns::Unknown,
        };
        if let Some(call) = callback {
            let chain = Chain::of(self.file, call);
            let name = chain.last().name;
            // An `Option` has `map` too.
            let is_of_many = !matches!(self.file.grammar, Grammar::Rust | Grammar::Java)
                || name == "forEach"
                || chain.links.iter().any(|it| STREAMS.has(it.name));
            let source = field(call, "receiver").or_else(|| {
                let callee = field(call, "function").unwrap_or(call);
                field(callee, "object").or(field(callee, "value"))
            });
            return match name {
                "transaction" | "$transaction" | "Transaction" | "with_lock" => Turns::Once,
                _ if ITERATORS.has(name) && is_of_many => {
                    each(at("parameters").or(at("parameter")), source)
                }
                _ => Turns::Unknown,
            };
        }
        let is_stream = || {
            node.children(&mut node.walk())
                .any(|it| !it.is_named() && matches!(it.kind(), "async" | "await"))
        };
        match node.kind() {
            _ if is_named_function(node) || is_closure(node) => Turns::Unknown,
            "method_reference" => Turns::Unknown,
            "class_body" | "catch_clause" | "except_clause" | "rescue" => Turns::Unknown,
            "list_comprehension"
            | "set_comprehension"
            | "dictionary_comprehension"
            | "generator_expression" => {
                match parts(node).into_iter().find(|it| it.kind() == "for_in_clause") {
                    Some(it) if it.id() != child.id() => {
                        each(field(it, "left"), field(it, "right"))
                    }
                    _ => Turns::Once,
                }
            }
            "while_statement" | "while_expression" | "while" | "until" | "do_statement"
            | "loop_expression" => Turns::While(at("condition")),
            _ if !is_field(node, "body", child) => Turns::Once,
            "for_statement" | "for_in_statement" if is_stream() => Turns::Unknown,
            "for_statement" | "for_in_statement" if at("right").is_some() => {
                each(at("left"), at("right"))
            }
            "for_statement" => match node.named_child(0).filter(|it| it.id() != child.id()) {
                Some(it) if it.kind() == "range_clause" => {
                    each(field(it, "left"), field(it, "right"))
                }
                Some(it) if it.kind() == "for_clause" => Turns::While(field(it, "condition")),
                first => Turns::While(at("condition").or(first)),
            },
            "for_expression" | "for" => each(at("pattern"), at("value")),
            "enhanced_for_statement" => each(at("name"), at("value")),
            _ => Turns::Once,
        }
    }

    /// Batching, paging, retrying, or taking what arrives.
    fn is_paced(&self, variable: Option<Node<'t>>, source: Node<'t>) -> bool {
        let variable = variable.map_or("", |it| self.file.text_of(it));
        let is_turn = |name: &str| {
            let words = words(name);
            let is_counter =
                |it: &&String| ["num", "number", "index", "start", "no"].contains(&it.as_str());
            words.iter().rev().find(|it| !is_counter(it)).is_some_and(|it| PACED_TURNS.has(it))
        };
        let chain = Chain::of(self.file, source);
        let chain = chain
            .expanded(self.file, self.bindings)
            .map_or(chain.links.clone(), |it| [it.links, chain.links].concat());
        let counted = chain.last().filter(|it| it.name == "range").map(|it| it.given());
        let has_step = counted.as_ref().is_some_and(|it| it.len() == 3)
            || chain.iter().any(|it| matches!(it.name, "step_by" | "step" | "each_slice" | "C"));
        let is_bare = |it: &&Node<'t>| !is_call(**it);
        let limits = counted.iter().flatten().filter(is_bare).map(|it| self.file.text_of(*it));
        let ends = source.kind().contains("range").then(|| self.file.text_of(source));
        let mut said = chain.iter().map(|it| it.name).chain(limits).chain(ends).flat_map(words);
        has_step || names(variable).any(|it| is_turn(it.1)) || said.any(|it| PACED_SOURCES.has(&it))
    }

    fn is_few(&self, source: Node<'t>, depth: usize) -> bool {
        let (text, inner) = (self.file.text_of(source), parts(source));
        let is_few = |it: &Node<'t>| depth < 8 && self.is_few(*it, depth + 1);
        let is_listed = |items: &[Node<'t>]| {
            let is_spread =
                |it: &Node<'t>| it.kind().contains("spl") || it.kind().contains("spread");
            (1..=FEW).contains(&items.len()) && !items.iter().any(is_spread)
        };
        match source.kind() {
            "array" | "list" | "tuple" | "set" | "array_expression" | "string_array"
            | "symbol_array" | "expression_list" | "object" | "dictionary" | "hash"
            | "literal_value" | "array_initializer" => is_listed(&inner),
            "composite_literal" | "array_creation_expression" | "reference_expression" | "in" => {
                inner.last().is_some_and(is_few)
            }
            "parenthesized_expression"
            | "parenthesized_statements"
            | "as_expression"
            | "satisfies_expression" => inner.first().is_some_and(is_few),
            "range" | "range_expression" => inner.last().is_some_and(is_few),
            _ if text.starts_with(|it: char| it.is_ascii_digit()) && inner.is_empty() => {
                text.parse().is_ok_and(|it: usize| it <= FEW)
            }
            _ => {
                let chain = Chain::of(self.file, source);
                let (first, given) = (chain.links[0], chain.last().given());
                let is_constant = |it: &str| it.len() > 2 && !it.contains(char::is_lowercase);
                let wraps = ["range", "enumerate", "sorted", "entries", "keys", "values"];
                let value = self.bindings.value(first.name, source.start_byte());
                let grows = |it: &str| self.file.text.contains(&format!("{}{it}", first.name));
                let is_fixed = || {
                    ![".push", ".append", ".add", ".extend", " <<", " += "].into_iter().any(grows)
                };
                match chain.last().name {
                    "of" | "asList" | "vec" => is_listed(&given),
                    "values" if given.is_empty() && is_capitalised(first.name) => {
                        chain.links.len() == 2
                    }
                    name if wraps.contains(&name) && !given.is_empty() => {
                        given.last().is_some_and(is_few)
                    }
                    _ if first.name.is_empty() => {
                        let start =
                            source.descendant_for_byte_range(first.range.start, first.range.end);
                        start.filter(|it| it.id() != source.id()).is_some_and(|it| is_few(&it))
                    }
                    name if is_constant(name) || is_constant(first.name) => true,
                    // Python iterates over an enum by its name.
                    name if is_capitalised(name) && source.kind() == "identifier" => true,
                    _ => value.is_some_and(|it| is_few(&it)) && is_fixed(),
                }
            }
        }
    }

    /// For a loop with a condition: true if it steps through a list or a cursor, false if it counts
    /// to a few, and nothing if it pages, polls or retries.
    fn walks_data(&self, node: Node<'t>, condition: Node<'t>) -> Option<bool> {
        let end = field(node, "body").map_or(node.end_byte(), |it| it.start_byte());
        let header = self.file.text.get(node.start_byte()..end)?;
        let said = words(header);
        let is_paced = said.iter().any(|it| PACED_TURNS.has(it) && it != "batch" && it != "chunk")
            || said.iter().any(|it| matches!(it.as_str(), "await" | "stream" | "retries"))
            || said.iter().any(|it| it == "cursor") && header.contains('<')
            || header.contains("+=") && !header.trim_end_matches([' ', ')']).ends_with("+= 1");
        let test = self.file.text_of(condition);
        let has = |words: &Words| names(test).any(|it| words.has(it.1));
        if is_paced {
            None
        } else if has(&ADVANCES) && test.contains("()") && !test.contains("Page") {
            Some(true)
        } else if test.contains('<') && node.kind() == "for_statement" {
            Some(has(&SIZES))
        } else {
            (test.contains('<') && has(&SIZES) && !self.file.text_of(node).contains("atch"))
                .then_some(true)
        }
    }
}

/// Whether `parent` ends the loop once `child` has run.
fn leaves(parent: Node<'_>, child: Node<'_>) -> bool {
    let is_exit = |it: Node<'_>| {
        let it = it.named_child(0).filter(|_| it.kind() == "expression_statement").unwrap_or(it);
        let verb = it.kind().split('_').next();
        matches!(verb, Some("return" | "break" | "throw" | "raise"))
    };
    let ends_block = || {
        let later: Vec<Node<'_>> =
            parts(parent).into_iter().filter(|it| it.start_byte() > child.start_byte()).collect();
        later.last().is_some_and(|it| is_exit(*it)) && !later.iter().any(|it| may_continue(*it))
    };
    is_exit(parent) && parent.kind() != "expression_statement" || is_block(parent) && ends_block()
}

fn may_continue(statement: Node<'_>) -> bool {
    let mut found = false;
    walk(statement, |it, _| {
        found |= it.kind().starts_with("continue") || it.kind() == "next";
        Step::Into
    });
    found
}
