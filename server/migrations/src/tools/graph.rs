//! Orders migrations that name those they follow, as Alembic's and Django's do.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, HashMap, HashSet};

use forewarn_base::TextRange;

use super::Listing;
use crate::{Flaw, FlawKind, Migration};

/// One migration's place in the graph.
#[derive(Clone, Debug, Default)]
pub(crate) struct Revision {
    pub id: String,
    /// The line of history that must have one head: Django's app, or a branch that Alembic labels.
    pub branch: String,
    /// The ids that it follows. One that no migration has is a flaw.
    pub parents: Vec<String>,
    /// Others that run before it if they exist, and stay heads.
    pub after: Vec<String>,
    /// Where the file names its parents.
    pub range: TextRange,
}

impl Listing {
    /// Puts the migrations after their parents, and otherwise keeps their order. `revisions` has
    /// one for each. `merge` says how the tool joins two heads.
    pub fn ordered_by(mut self, revisions: &[Revision], merge: &str) -> Self {
        let mut positions: HashMap<&str, usize> = HashMap::new();
        for (at, revision) in revisions.iter().enumerate() {
            let first = *positions.entry(&revision.id).or_insert(at);
            if first != at {
                let message = format!("two migrations have the id `{}`", revision.id);
                self.flaw(
                    FlawKind::Duplicate,
                    (revisions, &[first, at]),
                    &message,
                    "give the newer one an id of its own",
                );
            }
        }
        for (at, revision) in revisions.iter().enumerate() {
            for parent in revision.parents.iter().filter(|it| !positions.contains_key(it.as_str()))
            {
                let message = format!("it follows `{parent}`, and there is no such migration");
                self.flaw(
                    FlawKind::BrokenLink,
                    (revisions, &[at]),
                    &message,
                    "name a migration that exists, or bring that one back",
                );
            }
        }
        let order = sorted(revisions, &positions);
        if order.len() == revisions.len() {
            self.find_heads(revisions, &positions, merge);
        }
        let placed: HashSet<usize> = order.iter().copied().collect();
        let stuck: Vec<usize> = (0..revisions.len()).filter(|it| !placed.contains(it)).collect();
        for &at in stuck.iter().filter(|&&at| follows_itself(at, revisions, &positions)) {
            let message = "it follows itself, through the migrations that it names";
            self.flaw(
                FlawKind::BrokenLink,
                (revisions, &[at]),
                message,
                "make it follow an older migration",
            );
        }
        let mut migrations: Vec<Option<Migration>> = self.migrations.drain(..).map(Some).collect();
        self.migrations =
            order.into_iter().chain(stuck).filter_map(|at| migrations[at].take()).collect();
        self
    }

    fn find_heads(
        &mut self,
        revisions: &[Revision],
        positions: &HashMap<&str, usize>,
        merge: &str,
    ) {
        let links = revisions
            .iter()
            .flat_map(|it| it.parents.iter().map(|parent| (it.branch.as_str(), parent.as_str())));
        let followed: HashSet<(&str, &str)> = links.collect();
        // A broken link or a repeated id makes heads of its own, and is the thing to report.
        let is_broken = self.flaws.iter().any(|it| it.kind != FlawKind::Heads);
        let mut heads: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
        for (at, it) in revisions.iter().enumerate() {
            if !is_broken
                && positions[it.id.as_str()] == at
                && !followed.contains(&(&it.branch, &it.id))
            {
                heads.entry(&it.branch).or_default().push(at);
            }
        }
        for heads in heads.values().filter(|it| it.len() > 1) {
            let ids: Vec<String> =
                heads.iter().map(|&it| format!("`{}`", revisions[it].id)).collect();
            let message = format!(
                "the history has {} heads, so the tool will not migrate: {}",
                ids.len(),
                ids.join(", ")
            );
            self.flaw(FlawKind::Heads, (revisions, heads), &message, merge);
        }
    }

    fn flaw(
        &mut self,
        kind: FlawKind,
        (revisions, indexes): (&[Revision], &[usize]),
        message: &str,
        help: &str,
    ) {
        let places =
            indexes.iter().map(|&at| (self.migrations[at].up.clone(), Some(revisions[at].range)));
        self.flaws.push(Flaw {
            kind,
            places: places.collect(),
            message: message.to_owned(),
            help: help.to_owned(),
        });
    }
}

fn earlier<'a>(
    revision: &'a Revision,
    positions: &'a HashMap<&str, usize>,
) -> impl Iterator<Item = usize> + 'a {
    revision
        .parents
        .iter()
        .chain(&revision.after)
        .filter_map(|it| positions.get(it.as_str()).copied())
}

/// Leaves out those in a cycle, and all that follow them.
fn sorted(revisions: &[Revision], positions: &HashMap<&str, usize>) -> Vec<usize> {
    let (mut waiting, mut followers) =
        (vec![0; revisions.len()], vec![Vec::new(); revisions.len()]);
    for (at, revision) in revisions.iter().enumerate() {
        for before in earlier(revision, positions) {
            waiting[at] += 1;
            followers[before].push(at);
        }
    }
    let mut ready: BinaryHeap<_> =
        (0..revisions.len()).filter(|&it| waiting[it] == 0).map(Reverse).collect();
    let mut order = Vec::new();
    while let Some(Reverse(at)) = ready.pop() {
        order.push(at);
        for &follower in &followers[at] {
            waiting[follower] -= 1;
            ready.extend((waiting[follower] == 0).then_some(Reverse(follower)));
        }
    }
    order
}

fn follows_itself(start: usize, revisions: &[Revision], positions: &HashMap<&str, usize>) -> bool {
    let (mut pending, mut seen) = (vec![start], HashSet::new());
    while let Some(at) = pending.pop() {
        pending.extend(earlier(&revisions[at], positions).filter(|&it| seen.insert(it)));
    }
    seen.contains(&start)
}
