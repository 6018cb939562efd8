//! The conditions of a query that an ORM builds, where one expression holds all of them.

use forewarn_base::TextRange;
use forewarn_code::{Grammar, Parsed, field, parts, range};
use tree_sitter::Node;

use super::Search;
use crate::data::Use;
use crate::data::sql::words::{Words, first_word};
use crate::optimize::syntax::{
    Chain, Link, Step, is_call, is_function, is_string, is_test_item, names, walk, words,
};

static FILTERS: Words = Words::new(
    "filter filter_by where Where find_by find_by! get aget exists? get_object_or_404 find",
);
static TAKE_OPTIONS: Words =
    Words::new("findMany findFirst findFirstOrThrow count updateMany deleteMany aggregate groupBy");
/// They add no condition.
static NEUTRAL: Words = Words::new(
    "objects query table all first first! last take count exists one one_or_none scalar select Select \
     first_or_404 order_by orderBy order Order limit Limit offset Offset values values_list pluck \
     pick select_related prefetch_related includes preload Preload options distinct only from set \
     update delete Delete Update Updates update_all delete_all destroy_all to_a each map any? sum \
     find_each returning execute run Model First Find Take Count Error WithContext load get_result \
     get_results optional aggregate annotate iterator",
);
static TAKE_FEW: Words = Words::new("limit Limit first First last take findFirst");
static SORTS: Words = Words::new("order_by orderBy order Order");
static COMPARES: Words =
    Words::new("eq gt gte lt lte ge le in in_ inArray eq_any exact range between equals");
/// What an ordinary index does not help with, or a condition that cannot be seen.
static UNHELPED: Words = Words::new(
    "contains icontains iexact endswith endsWith startsWith startswith istartswith like ilike LIKE \
     ILIKE or or_ OR NOT not notIn ne isnull regex Q lower LOWER mode some every none",
);
static CONSTANTS: Words = Words::new("null None nil true false True False undefined");

pub(super) fn searches<'a>(file: &Parsed<'_>, uses: &'a [Use]) -> Vec<Search<'a>> {
    let mut found = Vec::new();
    let mut last_start = None;
    walk(file.tree.root_node(), |node, ancestors| {
        let inside = within(uses, range(node));
        if inside.is_empty() || is_test_item(file, node) {
            return Step::Over;
        }
        if is_call(node) && last_start != Some(node.start_byte()) {
            let chain = Chain::of(file, node);
            // What follows the call that runs it, as in `.first(conn).map_err(…)`, is no part of it.
            let is_tail = matches!(
                chain.last().name,
                "map_err" | "ok" | "unwrap" | "expect" | "then" | "catch" | "context"
            );
            if !is_tail {
                last_start = Some(node.start_byte());
                found.extend(
                    search(file, &chain, inside)
                        .filter(|_| !is_narrowed_later(file, node, ancestors)),
                );
            }
        } else if node.kind() == "method_declaration" && field(node, "body").is_none() {
            found.extend(derived(file, node, uses));
        }
        Step::Into
    });
    found
}

/// `uses` are in the order of their places.
fn within(uses: &[Use], range: TextRange) -> &[Use] {
    let before = |offset| uses.partition_point(|it| it.location.range.start < offset);
    &uses[before(range.start)..before(range.end)]
}

fn search<'a, 't>(file: &'t Parsed<'_>, chain: &Chain<'t>, uses: &'a [Use]) -> Option<Search<'a>> {
    // A query that starts from a variable or a row has conditions that are not written here.
    let is_table = |it: &Use| it.column.is_none();
    let calls: Vec<&Link<'t>> = chain.links.iter().filter(|it| it.is_call).collect();
    let is_start = |at: TextRange| within(uses, at).iter().any(is_table);
    let starts_from_table = chain.links.iter().any(|it| is_start(it.range))
        || calls.iter().any(|it| {
            let takes_table =
                ["query", "select", "from", "update", "delete", "Model", "get_object_or_404"];
            takes_table.contains(&it.name)
                && it.arguments.is_some_and(|it| !within(uses, range(it)).is_empty())
        })
        || file.grammar == Grammar::Go
            && chain.links.iter().any(|it| it.name.eq_ignore_ascii_case("db"));
    let mut conditions: Vec<Node<'t>> = Vec::new();
    for link in &calls {
        let given = link.given();
        let option = |name: &str| {
            let pairs = given.first().filter(|it| it.kind() == "object").map(|it| parts(*it));
            pairs.into_iter().flatten().find(|it| first_word(file.text_of(*it)) == name)
        };
        if TAKE_OPTIONS.has(link.name) && option("where").is_some() {
            conditions
                .push(field(option("where")?, "value").filter(|it| it.kind() != "identifier")?);
            conditions.extend(option("cursor"));
        } else if FILTERS.has(link.name) {
            let is_text = given.first().is_some_and(|it| is_string(*it));
            let skipped = usize::from(link.name == "get_object_or_404");
            conditions.extend(given.into_iter().skip(skipped).take(if is_text {
                1
            } else {
                usize::MAX
            }));
        } else if !NEUTRAL.has(link.name) || file.grammar == Grammar::Go && given.len() > 1 {
            return None;
        }
    }
    if !starts_from_table || conditions.iter().any(|it| is_open(file, *it, 0)) {
        return None;
    }
    let narrowing: Vec<&Use> = conditions.iter().flat_map(|it| within(uses, range(*it))).collect();
    let mut said = keys(file, &conditions);
    if names(&said).flat_map(|it| it.1.split("__")).any(|it| UNHELPED.has(it)) {
        return None;
    }
    let whole = &file.text[chain.links[0].range.start
        ..chain.last().arguments.map_or(chain.last().range.end, |it| it.end_byte())];
    if names(whole).any(|it| TAKE_FEW.has(it.1)) {
        let sort = names(whole).find(|it| SORTS.has(it.1)).map_or("", |it| &whole[it.0..]);
        said.push_str(
            sort.lines().take(3).collect::<String>().split(')').next().unwrap_or_default(),
        );
    }
    let compared =
        narrowing.iter().copied().filter(|it| is_compared(file.text, it.location.range)).collect();
    Some(Search { compared, uses: uses.iter().collect(), narrowing, conditions: said })
}

/// The text of some conditions, without the values that they compare with.
fn keys(file: &Parsed<'_>, conditions: &[Node<'_>]) -> String {
    let mut text = String::new();
    for &condition in conditions {
        walk(condition, |node, ancestors| {
            let is_value = ancestors.last().is_some_and(|parent| {
                let is_operand =
                    ["value", "right"].iter().any(|it| field(*parent, it) == Some(node));
                let is_later = matches!(parent.kind(), "arguments" | "comparison_operator")
                    && parent.named_child(0) != Some(node);
                is_operand && parent.kind() != "field_expression" || is_later
            });
            if is_value && !is_call(node) && !matches!(node.kind(), "object" | "hash" | "array") {
                return Step::Over;
            }
            if node.named_child_count() == 0 {
                text.extend([file.text_of(node), " "]);
            }
            Step::Into
        });
    }
    text
}

/// Whether a variable, a spread or a function of the project's stands where a condition does.
fn is_open(file: &Parsed<'_>, condition: Node<'_>, depth: usize) -> bool {
    let are_open =
        |all: Vec<Node<'_>>| depth > 8 || all.into_iter().any(|it| is_open(file, it, depth + 1));
    match condition.kind() {
        "pair" if first_word(file.text_of(condition)) == "AND" => true,
        "pair" | "keyword_argument" | "comparison_operator" | "shorthand_property_identifier" => {
            false
        }
        "object" | "hash" => are_open(parts(condition)),
        _ if is_string(condition) => file.text_of(condition).contains("#{"),
        _ if is_call(condition) => {
            let last = Chain::of(file, condition).last();
            match last.name {
                "and" | "and_" => are_open(last.given()),
                name => !COMPARES.has(name) && !name.to_lowercase().ends_with("null"),
            }
        }
        _ => true,
    }
}

/// By what follows the column's name: `= x`, `: x`, `, x)` or `.eq(x)`, but not a null or a flag.
fn is_compared(text: &str, name: TextRange) -> bool {
    let rest = &text[name.end..];
    let next = rest.trim_start_matches([' ', '=', ':', ',', '"', '\'', '{', '.', '_', '\r', '\n']);
    let word = first_word(next);
    let is_lookup = rest.starts_with(['.', '_']);
    let operand = first_word(next[word.len()..].trim_start_matches(['(', '=', ' ']));
    let is_unary = rest.starts_with(')')
        || next.starts_with("!")
        || next.starts_with("<>")
        || word.eq_ignore_ascii_case("is");
    !is_unary
        && if is_lookup {
            COMPARES.has(word) && !CONSTANTS.has(operand)
        } else {
            !CONSTANTS.has(word)
        }
}

/// Whether the query is kept in a variable to which conditions are then added.
fn is_narrowed_later(file: &Parsed<'_>, node: Node<'_>, ancestors: &[Node<'_>]) -> bool {
    let target = ancestors
        .last()
        .and_then(|it| ["left", "name", "pattern"].iter().find_map(|name| field(*it, name)));
    let target = target.or_else(|| field(*ancestors.iter().rev().nth(1)?, "left"));
    let Some(name) = target.map(|it| file.text_of(it)) else { return false };
    let end = ancestors
        .iter()
        .rev()
        .find(|it| is_function(**it))
        .map_or(file.text.len(), |it| it.end_byte());
    let rest = &file.text[node.end_byte()..end];
    [".filter", ".where", ".Where", ".get(", ".find"]
        .iter()
        .any(|it| rest.contains(&format!("{name}{it}")))
}

/// A method of Spring Data's, whose name is its query.
fn derived<'a>(file: &Parsed<'_>, method: Node<'_>, uses: &'a [Use]) -> Option<Search<'a>> {
    let name = field(method, "name")?;
    let said = words(file.text_of(name).split_once("By")?.1);
    let unhelped = "or containing contains like ignore not null true false starting ending order";
    let is_plain = !said.iter().any(|it| unhelped.split(' ').any(|word| word == it));
    let columns: Vec<&Use> = within(uses, range(name)).iter().collect();
    let is_whole = columns.len() == said.iter().filter(|it| *it == "and").count() + 1;
    (is_plain && is_whole && !file.text_of(method).contains("@Query")).then(|| Search {
        compared: columns.clone(),
        uses: columns.clone(),
        narrowing: columns,
        conditions: String::new(),
    })
}
