//! Finds the constructs in a statement's tree.

use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use forewarn_base::Target;
use forewarn_sql::Node;
use tree_sitter::{QueryCapture, QueryCursor, StreamingIterator, Tree};

use super::construct::{self, Construct, Ruling, Verdict};
use super::shape::Pattern;
use super::source::{Found, Source};

pub(super) static CONSTRUCTS: LazyLock<Vec<Construct>> =
    LazyLock::new(|| construct::all().collect());

/// For each kind of node, the patterns that can start at it, with the indexes of their constructs.
type Starts = Vec<Vec<(usize, &'static Pattern)>>;

/// Those of the constructs that one target objects to.
fn starts(target: Target) -> Arc<Starts> {
    static KNOWN: Mutex<Vec<(Target, Arc<Starts>)>> = Mutex::new(Vec::new());
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, starts)) = known.iter().find(|it| it.0 == target) {
        return starts.clone();
    }
    let objects = |it: &Ruling| it.verdict != Verdict::Fine && it.scope_of(target).is_some();
    let mut starts: Starts = vec![Vec::new(); forewarn_sql::language().node_kind_count()];
    for (index, construct) in CONSTRUCTS.iter().enumerate() {
        for pattern in construct.patterns.iter().filter(|_| construct.rulings.iter().any(objects)) {
            pattern
                .shape
                .roots()
                .into_iter()
                .for_each(|it| starts[usize::from(it)].push((index, pattern)));
        }
    }
    known.push_mut((target, Arc::new(starts))).1.clone()
}

/// One place where a construct draws a ruling.
pub(super) struct Hit<'t> {
    pub ruling: &'static Ruling,
    pub phrase: Option<Found>,
    pub captures: Vec<(&'static str, Node<'t>)>,
}

/// The constructs whose outline is in the statement, in their order. No query is compiled for this.
pub(super) fn candidates(source: &Source<'_>) -> Vec<&'static Construct> {
    let (constructs, starts, mut likely) = (&*CONSTRUCTS, starts(source.target), BTreeSet::new());
    for node in source.concrete.nodes() {
        for &(index, pattern) in starts.get(usize::from(node.kind_id())).into_iter().flatten() {
            let construct = &constructs[index];
            let accepts = |name: &str, node: Node<'_>| {
                (name != "it" || ruling_at(construct, node, source).is_some())
                    && meets(pattern, name, node, source)
            };
            if (construct.is_lexical || !source.concrete.has_error)
                && !likely.contains(&index)
                && pattern.shape.fits(node, &accepts)
            {
                likely.insert(index);
            }
        }
    }
    likely.into_iter().map(|it| &constructs[it]).collect()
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
            && let Some((ruling, phrase)) = ruling_at(construct, *node, source)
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
    construct: &'static Construct,
    node: Node<'_>,
    source: &Source<'_>,
) -> Option<(&'static Ruling, Option<Found>)> {
    let mut rulings = construct.rulings.iter().filter(|it| it.scope_of(source.target).is_some());
    let first = rulings.find_map(|ruling| match ruling.phrases.all[..] {
        [] => Some((ruling, None)),
        _ => source.phrase_at(node, &ruling.phrases).map(|found| (ruling, Some(found))),
    });
    first.filter(|(ruling, _)| ruling.verdict != Verdict::Fine)
}
