//! The order in which Django applies a project's migrations to a new database.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::PathBuf;

use super::DjangoProject;
use super::apps::migration_files;
use super::links::{Id, Links};
use crate::names::{split_digits, stem_of};
use crate::project::{Project, parent_of};
use crate::tools::Listing;
use crate::tools::graph::Revision;
use crate::{FlawKind, Skipped};

struct Node {
    path: PathBuf,
    links: Links,
    /// Those in the repository's apps. Other apps are taken to be migrated already.
    parents: BTreeSet<Id>,
}

pub(super) struct Graph {
    nodes: BTreeMap<Id, Node>,
    /// Each file that a squash stands in for, with the squash's name.
    replaced: Vec<(PathBuf, String)>,
}

fn spelt(id: &Id) -> String {
    format!("{}.{}", id.0, id.1)
}

impl Graph {
    pub fn of(project: &Project<'_>, django: &DjangoProject) -> Self {
        let mut nodes = BTreeMap::new();
        for app in &django.apps {
            for path in migration_files(project, &app.dir) {
                let unread = || Links { is_computed: true, ..Links::default() };
                let links = project.read(&path).map_or_else(unread, |it| Links::of(&it));
                nodes.insert(
                    (app.label.clone(), stem_of(&path).to_owned()),
                    Node { path, links, parents: BTreeSet::new() },
                );
            }
        }
        let squashes = nodes.iter().flat_map(|(id, node)| {
            node.links.replaces.iter().map(move |old| (old.clone(), id.clone()))
        });
        let squashes: HashMap<Id, Id> = squashes.filter(|(old, new)| old != new).collect();
        let gone = nodes.extract_if(.., |id, _| squashes.contains_key(id));
        let replaced = gone.map(|(id, node)| (node.path, squashes[&id].1.clone())).collect();
        let mut graph = Self { nodes, replaced };
        graph.connect(&squashes, django.user_model.split('.').next().unwrap_or_default());
        graph
    }

    fn of_app<'a>(&'a self, app: &'a str) -> impl Iterator<Item = (&'a Id, &'a Node)> {
        self.nodes.range((app.to_owned(), String::new())..).take_while(move |it| it.0.0 == app)
    }

    fn connect(&mut self, squashes: &HashMap<Id, Id>, user_app: &str) {
        let resolve = |id: &Id| {
            let (first, last) = (self.of_app(&id.0).next()?, || self.of_app(&id.0).last());
            match id.1.as_str() {
                "__first__" => Some(first.0.clone()),
                "__latest__" => last().map(|it| it.0.clone()),
                // A squash may have been squashed again.
                _ => {
                    std::iter::successors(Some(id), |it| squashes.get(it)).take(16).last().cloned()
                }
            }
        };
        let mut edges: Vec<(Id, Id)> = Vec::new();
        for (id, Node { links, .. }) in &self.nodes {
            let user = links.needs_user.then(|| (user_app.to_owned(), "__first__".to_owned()));
            let named = links.dependencies.iter().chain(&user);
            let named =
                named.filter(|it| it.0 != id.0 || !it.1.starts_with("__")).filter_map(resolve);
            let mut parents: Vec<Id> =
                named.filter(|it| !links.is_computed || self.nodes.contains_key(it)).collect();
            if links.is_computed && parents.iter().all(|it| it.0 != id.0) {
                parents.extend(
                    self.of_app(&id.0).map(|it| it.0).take_while(|it| *it < id).last().cloned(),
                );
            }
            edges.extend(parents.into_iter().map(|parent| (id.clone(), parent)));
            edges.extend(
                links.run_before.iter().filter_map(resolve).map(|later| (later, id.clone())),
            );
        }
        for (id, parent) in edges
            .into_iter()
            .filter(|(id, parent)| id != parent || squashes.values().all(|it| it != id))
        {
            self.nodes.entry(id).and_modify(|it| _ = it.parents.insert(parent));
        }
    }

    /// The migrations that no other of their app follows.
    pub fn leaves(&self) -> Vec<&Id> {
        let followed = self
            .nodes
            .iter()
            .flat_map(|(id, node)| node.parents.iter().filter(move |it| it.0 == id.0));
        let followed: HashSet<&Id> = followed.collect();
        self.nodes.keys().filter(|it| !followed.contains(it)).collect()
    }

    /// App by app, each after all that it needs. Raw SQL may rely on this without saying so.
    fn plan(&self) -> Vec<&Id> {
        let (mut order, mut entered) = (Vec::new(), HashSet::new());
        for start in self.leaves().into_iter().chain(self.nodes.keys()) {
            let mut pending = vec![(start, false)];
            while let Some((id, is_ready)) = pending.pop() {
                if is_ready {
                    order.push(id);
                } else if let Some(node) = self.nodes.get(id).filter(|_| entered.insert(id)) {
                    pending.push((id, true));
                    pending.extend(node.parents.iter().map(|it| (it, false)));
                }
            }
        }
        order
    }

    pub fn parents(&self) -> BTreeMap<PathBuf, Vec<PathBuf>> {
        let paths = |node: &Node| {
            node.parents.iter().filter_map(|it| Some(self.nodes.get(it)?.path.clone())).collect()
        };
        self.nodes.values().map(|node| (node.path.clone(), paths(node))).collect()
    }

    pub fn listing(&self) -> Listing {
        let (mut listing, mut revisions) = (Listing::default(), Vec::new());
        for id in self.plan() {
            let Node { path, links, parents } = &self.nodes[id];
            listing.add(path, split_digits(&id.1), None);
            let parents = parents.iter().map(spelt).collect();
            revisions.push(Revision {
                id: spelt(id),
                branch: id.0.clone(),
                parents,
                range: links.range,
                ..Revision::default()
            });
        }
        for (path, squash) in &self.replaced {
            let reason = format!("the squashed `{squash}` replaces it");
            listing.skipped.push(Skipped { path: path.clone(), reason, is_mistake: false });
        }
        let mut listing =
            listing.ordered_by(&revisions, "run `python manage.py makemigrations --merge`");
        let computed = self.nodes.values().filter(|it| it.links.is_computed);
        let unsure: HashSet<_> = computed.map(|it| parent_of(&it.path)).collect();
        listing.flaws.retain(|flaw| {
            flaw.kind != FlawKind::Heads
                || flaw.places.iter().all(|it| !unsure.contains(parent_of(&it.0)))
        });
        listing
    }
}
