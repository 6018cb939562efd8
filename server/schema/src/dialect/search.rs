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

/// The patterns of the constructs that one target objects to.
struct Objections {
    /// By the kind of node at which they can start.
    starts: Vec<Vec<Start>>,
    /// Those of each construct that hold for the target.
    rulings: Vec<Vec<&'static Ruling>>,
}

#[derive(Clone)]
struct Start {
    construct: usize,
    pattern: &'static Pattern,
    /// The kinds of node that every match has.
    needs: Vec<u16>,
}

fn objections(target: Target) -> Arc<Objections> {
    static KNOWN: Mutex<Vec<(Target, Arc<Objections>)>> = Mutex::new(Vec::new());
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, objections)) = known.iter().find(|it| it.0 == target) {
        return objections.clone();
    }
    let rulings: Vec<_> = CONSTRUCTS.iter().map(|it| rulings_for(it, target)).collect();
    let mut starts = vec![Vec::new(); forewarn_sql::language().node_kind_count()];
    let objects = |at: &usize| rulings[*at].iter().any(|it| it.verdict != Verdict::Fine);
    for construct in (0..rulings.len()).filter(objects) {
        for pattern in &CONSTRUCTS[construct].patterns {
            let start = Start { construct, pattern, needs: pattern.shape.needs() };
            pattern
                .shape
                .roots()
                .iter()
                .for_each(|&it| starts[usize::from(it)].push(start.clone()));
        }
    }
    known.push_mut((target, Arc::new(Objections { starts, rulings }))).1.clone()
}

fn rulings_for(construct: &'static Construct, target: Target) -> Vec<&'static Ruling> {
    construct.rulings.iter().filter(|it| it.scope_of(target).is_some()).collect()
}

/// One place where a construct draws a ruling.
pub(super) struct Hit<'t> {
    pub ruling: &'static Ruling,
    pub phrase: Option<Found>,
    pub captures: Vec<(&'static str, Node<'t>)>,
}

/// The constructs whose outline is in the statement, in their order. No query is compiled for this.
pub(super) fn candidates(source: &Source<'_>) -> Vec<&'static Construct> {
    let (constructs, Objections { starts, rulings }) = (&*CONSTRUCTS, &*objections(source.target));
    let (mut likely, mut is_present) = (BTreeSet::new(), vec![false; starts.len()]);
    let nodes = || source.concrete.nodes().filter(|it| usize::from(it.kind_id()) < starts.len());
    nodes().for_each(|it| is_present[usize::from(it.kind_id())] = true);
    for node in nodes() {
        for Start { construct, pattern, needs } in &starts[usize::from(node.kind_id())] {
            let accepts = |name: &str, node: Node<'_>| {
                (name != "it" || ruling_at(&rulings[*construct], node, source).is_some())
                    && meets(pattern, name, node, source)
            };
            if needs.iter().all(|&it| is_present[usize::from(it)])
                && (constructs[*construct].is_lexical || !source.concrete.has_error)
                && !likely.contains(construct)
                && pattern.shape.fits(node, &accepts)
            {
                likely.insert(*construct);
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
    let rulings = rulings_for(construct, source.target);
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
    let first = rulings.iter().find_map(|&ruling| match ruling.phrases.all[..] {
        [] => Some((ruling, None)),
        _ => source.phrase_at(node, &ruling.phrases).map(|found| (ruling, Some(found))),
    });
    first.filter(|(ruling, _)| ruling.verdict != Verdict::Fine)
}
