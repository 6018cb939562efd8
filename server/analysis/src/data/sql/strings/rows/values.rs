//! What an expression holds of a query: the query itself, its rows, or one of them.

use forewarn_code::parts;
use tree_sitter::Node;

use super::Flow;
use crate::data::sql::rows::Giver;
use crate::data::sql::strings::callee::Callee;
use crate::data::sql::strings::calls::{arguments, receiver};
use crate::data::sql::words::Words;

/// The longest chain of calls that is followed.
const MAX_STEPS: usize = 64;

static PREPARE: Words =
    Words::new("text sql SQL dedent prepare prepareStatement prepare_cached sanitize_sql");
static RUN: Words = Words::new("all any many manyOrNone each raw unsafe iterate");
static GIVE_ONE: Words = Words::new(
    "one oneOrNone one_or_none first last fetchone fetchrow fetch_one fetch_optional query_one \
     query_opt query_row select_one findFirst findOne find at next",
);
/// They leave the rows as they are.
static KEEP: Words = Words::new(
    "fetchall fetchmany fetch fetch_all all mappings mapToMap list listOfRows stream iter \
     into_iter to_a toList filter slice unwrap expect orElseThrow getResultSet param params define",
);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Query,
    Rows,
    Row,
}

#[derive(Clone, Copy)]
pub struct Held {
    pub giver: Giver,
    pub stage: Stage,
}

impl Held {
    pub fn at(self, stage: Stage) -> Self {
        Self { stage, ..self }
    }
}

pub struct Call<'a, 't> {
    pub name: &'a str,
    pub receiver: Option<Node<'t>>,
    pub given: Vec<Node<'t>>,
}

pub fn is_call(kind: &str) -> bool {
    matches!(kind, "call" | "call_expression" | "method_invocation")
}

fn runs(name: &str) -> bool {
    let lower = name.to_ascii_lowercase();
    RUN.has(name)
        || GIVE_ONE.has(name)
        || ["query", "exec", "fetch", "select"].iter().any(|it| lower.contains(it))
}

impl<'a, 't> Flow<'a, 't, '_> {
    pub fn call(&self, node: Node<'t>) -> Call<'a, 't> {
        let list = arguments(node);
        let name = match (node.child_by_field_name("method"), list) {
            (Some(method), _) => self.file.text_of(method),
            (_, list) => list.map_or("", |it| Callee::before(self.file, it).name()),
        };
        let generic =
            node.child_by_field_name("function").filter(|it| it.kind() == "generic_function");
        let given =
            |it: Node<'t>| if it.kind() == "template_string" { vec![it] } else { parts(it) };
        let given = list.map(given).unwrap_or_default();
        Call { name, receiver: receiver(generic.unwrap_or(node)), given }
    }

    pub fn held(&self, node: Node<'t>) -> Option<Held> {
        self.follow(node, MAX_STEPS)
    }

    /// The query that a call runs: its first argument, or the statement that it is called on.
    pub fn run_by(&self, call: &Call<'a, 't>) -> Option<Held> {
        let query = |it: Option<Node<'t>>| self.held(it?).filter(|it| it.stage == Stage::Query);
        runs(call.name)
            .then(|| query(call.given.first().copied()).or_else(|| query(call.receiver)))?
    }

    fn follow(&self, node: Node<'t>, steps: usize) -> Option<Held> {
        if let Some(&at) = self.queries.get(&node.id()) {
            return Some(Held { giver: Giver::Query(at), stage: Stage::Query });
        }
        let steps = steps.checked_sub(1)?;
        let inner = || self.follow(node.named_child(0)?, steps);
        let last = || parts(node).pop().map_or("", |it| self.file.text_of(it));
        match node.kind() {
            "identifier" | "constant" => self.bound(node),
            "await" | "await_expression" => {
                inner().map(|it| if it.stage == Stage::Query { it.at(Stage::Rows) } else { it })
            }
            "parenthesized_expression"
            | "as_expression"
            | "non_null_expression"
            | "try_expression"
            | "reference_expression" => inner(),
            "member_expression" if last() == "rows" => inner(),
            "subscript" | "subscript_expression" | "element_reference" | "index_expression" => {
                let is_position = last().parse::<usize>().is_ok() || last() == "i";
                is_position.then(inner)?.map(|it| it.at(Stage::Row))
            }
            kind if is_call(kind) => self.given_by(&self.call(node), steps),
            _ => None,
        }
    }

    fn given_by(&self, call: &Call<'a, 't>, steps: usize) -> Option<Held> {
        let name = call.name;
        let stage = match name {
            _ if PREPARE.has(name) => Some(Stage::Query),
            _ if GIVE_ONE.has(name) || name == "get" => Some(Stage::Row),
            _ => runs(name).then_some(Stage::Rows),
        };
        // Arguments get few steps, since each call is followed two ways.
        let first = || self.follow(*call.given.first()?, steps.min(3));
        if let Some(stage) = stage
            && let Some(query) = first().filter(|it| it.stage == Stage::Query)
        {
            return Some(query.at(stage));
        }
        let keeps = KEEP.has(name) || name.starts_with("bind");
        let own = (keeps || stage.is_some()).then(|| self.follow(call.receiver?, steps))??;
        match (own.stage, stage) {
            (Stage::Query, Some(stage)) => Some(own.at(stage)),
            (Stage::Rows, Some(Stage::Row)) if name != "get" => Some(own.at(Stage::Row)),
            _ => keeps.then_some(own),
        }
    }
}
