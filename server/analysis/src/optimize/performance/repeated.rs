//! Queries that run once for each element of a loop, directly or through one function.

use std::collections::HashMap;
use std::path::Path;

use forewarn_base::{Location, TextRange};
use forewarn_code::{Index, Parsed, field, range};
use tree_sitter::Node;

use super::loops::Loops;
pub(in crate::optimize) use super::queries::Records;
use super::queries::{Access, Queries};
use crate::Codebase;
use crate::optimize::Issue;
use crate::optimize::rules::QUERY_IN_LOOP;
use crate::optimize::syntax::{
    Bindings, Chain, Step, head, is_block, is_call, is_function, is_ruby_block, is_test_item,
    location, names, walk,
};

/// What one file tells.
#[derive(Default)]
pub(in crate::optimize) struct Repeats {
    pub issues: Vec<Issue>,
    /// The functions that run a query whenever they are called, by the start of their names.
    querying: HashMap<usize, (Location, Access)>,
    calls: Vec<Looped>,
}

/// A call in a loop.
struct Looped {
    name: TextRange,
    label: String,
    at: Location,
    head: Location,
}

impl Repeats {
    pub fn of<'t>(
        code: &Codebase,
        records: &Records,
        file: &'t Parsed<'t>,
        bindings: &Bindings<'t>,
    ) -> Self {
        let sql = code.data_file(file.path).into_iter().flat_map(|it| it.statements()).collect();
        let queries = Queries { file, bindings, index: &code.index, records, sql };
        let (loops, mut found) = (Loops { file, bindings }, Self::default());
        let mut last_start = None;
        walk(file.tree.root_node(), |node, ancestors| {
            if is_test_item(file, node) {
                return Step::Over;
            }
            // The inner calls of a chain start where it does.
            let is_reference = node.kind() == "method_reference";
            if !is_call(node) && !is_reference || last_start == Some(node.start_byte()) {
                return Step::Into;
            }
            let access = queries.run_by(node, ancestors);
            if let Some(access) = access {
                last_start = Some(node.start_byte());
                if let Some(name) = always_run_by(file, node, ancestors).filter(|_| !is_reference) {
                    found.querying.entry(name).or_insert((head(file, node), access));
                }
            }
            // `store::find` is both a closure and the call in it.
            let with_itself = is_reference.then(|| [ancestors, &[node]].concat());
            if let Some(around) = loops.around(node, with_itself.as_deref().unwrap_or(ancestors)) {
                let chain = Chain::of(file, node);
                let end = field(node, "block").map_or(node.end_byte(), |_| chain.last().range.end);
                let at = location(file, TextRange { end, ..range(node) });
                let (name, label, head) = (chain.last().range, chain.label(), head(file, around));
                let call = Looped { name, label, at, head };
                match access {
                    Some(access) => found.issues.push(call.issue(access)),
                    None if is_queued(file, node, ancestors) => {}
                    None => found.calls.push(call),
                }
            }
            Step::Into
        });
        found
    }

    /// Its functions still count as querying, for the loops of other files.
    pub fn forget_loops(&mut self) {
        self.calls.clear();
    }

    /// The calls in loops that certainly mean a function which always runs a query.
    pub fn through_functions(index: &Index, all: &HashMap<&Path, &Self>) -> Vec<Issue> {
        let mut issues = Vec::new();
        for (file, own) in all.iter().filter_map(|(path, it)| Some((index.file(path)?, it))) {
            let mut calls: HashMap<TextRange, &Looped> =
                own.calls.iter().map(|it| (it.name, it)).collect();
            for reference in &file.facts.references {
                if !reference.segments.iter().any(|it| calls.contains_key(&it.range)) {
                    continue;
                }
                let first = index.in_scope(file, &reference.segments[0].name);
                for (found, segment) in
                    index.follow(first, reference).iter().zip(&reference.segments)
                {
                    let [symbol] = found.symbols().collect::<Vec<_>>()[..] else { continue };
                    let start = symbol.definition().name_range.start;
                    let query = all.get(&*symbol.file.path).and_then(|it| it.querying.get(&start));
                    if let Some((query, access)) = query
                        && let Some(call) = calls.remove(&segment.range)
                    {
                        issues.push(call.issue(*access).note(query.clone(), "the query is here"));
                    }
                }
            }
        }
        issues
    }
}

impl Looped {
    fn issue(&self, access: Access) -> Issue {
        let remedy = match access {
            Access::Read => "fetch the rows in one query before the loop, with `IN` or a join",
            Access::Write => "collect the values, and write them in one statement after the loop",
        };
        let message = format!("`{}` runs a query in a loop", self.label);
        Issue::new(QUERY_IN_LOOP, self.at.clone(), message)
            .reason("each element costs a round trip to the database (N+1)")
            .remedy(remedy)
            .note(self.head.clone(), "the loop starts here")
            .weight(usize::from(access == Access::Read))
    }
}

/// A mail that is handed to a queue is written later, in a job of its own.
fn is_queued(file: &Parsed<'_>, call: Node<'_>, ancestors: &[Node<'_>]) -> bool {
    let then = ancestors.last().filter(|it| field(**it, "receiver") == Some(call));
    then.and_then(|it| field(*it, "method")).is_some_and(|it| file.text_of(it) == "deliver_later")
}

/// The start of the name of the function that holds a query, if no branch or cache may skip it.
fn always_run_by(file: &Parsed<'_>, query: Node<'_>, ancestors: &[Node<'_>]) -> Option<usize> {
    let at = ancestors.iter().rposition(|it| is_function(*it))?;
    let (function, inside) = (ancestors[at], &ancestors[at + 1..]);
    let blocks = inside.iter().filter(|it| is_block(**it) && it.kind() != "statement_list").count();
    let tries = inside
        .iter()
        .filter(|it| {
            matches!(it.kind(), "try_statement" | "with_statement" | "try_with_resources_statement")
        })
        .count();
    let is_skipped = |it: &Node<'_>| {
        let marks = [
            "modifier",
            "ternary",
            "conditional",
            "binary",
            "boolean",
            "operator_",
            "case",
            "match",
        ];
        marks.iter().any(|mark| it.kind().contains(mark))
    };
    let is_put_off = inside.windows(2).any(|it| is_ruby_block(it[1], it[0]));
    let holder = ancestors[..at]
        .last()
        .filter(|it| matches!(it.kind(), "variable_declarator" | "decorated_definition"));
    let before = &file.text[holder.unwrap_or(&function).start_byte()..query.start_byte()];
    let may_be_cached = before.to_lowercase().contains("cache")
        || names(before).filter(|it| it.1 == "return").count()
            > before.matches("err").count()
                + usize::from(inside.iter().any(|it| it.kind().starts_with("return")));
    let is_certain =
        blocks <= 1 + tries && !inside.iter().any(is_skipped) && !is_put_off && !may_be_cached;
    let name = field(function, "name").or_else(|| field(*holder?, "name"))?;
    is_certain.then(|| name.start_byte())
}
