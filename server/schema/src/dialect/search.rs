//! Finds the constructs in a statement's tree.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use forewarn_sql::Node;
use tree_sitter::{QueryCapture, QueryCursor, StreamingIterator, Tree};

use super::construct::{self, Construct, Ruling, Verdict};
use super::objections::{Objections, Start};
use super::shape::Pattern;
use super::source::{Found, Source};

pub(super) static CONSTRUCTS: LazyLock<Vec<Construct>> =
    LazyLock::new(|| construct::all().collect());

/// One place where a construct draws a ruling.
pub(super) struct Hit<'t> {
    pub ruling: &'static Ruling,
    pub phrase: Option<Found>,
    pub captures: Vec<(&'static str, Node<'t>)>,
}

/// The constructs whose outline is in the statement, in their order. No query is compiled for this.
pub(super) fn candidates(source: &Source<'_>) -> Vec<&'static Construct> {
    let (objections, mut likely) = (Objections::of(source.target), BTreeSet::new());
    let starts = objections.starts_in(source);
    // Most nodes start none.
    let bit = |kind: u16| 1_u128 << (kind % 128);
    let kinds = starts.iter().fold(0, |bits, it| bits | bit(it.0));
    for node in source.concrete.nodes().filter(|it| kinds & bit(it.kind_id()) != 0) {
        for (_, Start { construct, pattern, .. }) in
            starts.iter().filter(|it| it.0 == node.kind_id())
        {
            let rulings = &objections.rulings[*construct];
            let accepts = |name: &str, node: Node<'_>| {
                (name != "it" || ruling_at(rulings, node, source).is_some())
                    && meets(pattern, name, node, source)
            };
            if !likely.contains(construct) && pattern.shape.fits(node, &accepts) {
                likely.insert(*construct);
            }
        }
    }
    likely.into_iter().map(|it| &CONSTRUCTS[it]).collect()
}

pub(super) fn hits<'t>(
    construct: &'static Construct,
    tree: &Tree,
    source: &'t Source<'_>,
) -> Vec<Hit<'t>> {
    let mut found = Vec::new();
    if construct.unless_file_has.as_ref().is_some_and(|it| mentions(source.file, it)) {
        return found;
    }
    let (query, mut cursor) = (construct.query(), QueryCursor::new());
    let rulings = construct.rulings_for(source.target);
    let text = source.file[source.statement].as_bytes();
    let mut matches = cursor.matches(query, tree.root_node(), text);
    while let Some(matched) = matches.next() {
        let pattern = &construct.patterns[matched.pattern_index];
        let named = |it: &QueryCapture<'_>| {
            Some((query.capture_names()[it.index as usize], source.concrete.node(it.node)?))
        };
        let captures: Vec<_> = matched.captures.iter().filter_map(named).collect();
        if captures.iter().all(|(name, node)| meets(pattern, name, *node, source))
            && let Some((_, node)) = captures.iter().find(|(name, _)| *name == "it")
            && let Some((ruling, phrase)) = ruling_at(&rulings, *node, source)
        {
            found.push(Hit { ruling, phrase, captures });
        }
    }
    found
}

fn mentions(file: &str, word: &str) -> bool {
    file.contains(word) || file.contains(&word.to_uppercase())
}

fn meets(pattern: &Pattern, name: &str, node: Node<'_>, source: &Source<'_>) -> bool {
    pattern.conditions.iter().filter(|it| it.capture == name).all(|it| it.holds(node, source))
}

/// The first ruling that applies to the node, unless that lets it pass.
fn ruling_at(
    rulings: &[&'static Ruling],
    node: Node<'_>,
    source: &Source<'_>,
) -> Option<(&'static Ruling, Option<Found>)> {
    let phrase = source.phrases_at(node);
    let first = rulings.iter().find_map(|&ruling| match ruling.phrases.all[..] {
        [] => Some((ruling, None)),
        _ => phrase(&ruling.phrases).map(|found| (ruling, Some(found))),
    });
    first.filter(|(ruling, _)| ruling.verdict != Verdict::Fine)
}
