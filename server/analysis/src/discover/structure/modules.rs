//! Modules, what each imports from the others, and the layers that this puts them in.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use forewarn_code::facts::Import;
use serde::{Deserialize, Serialize};

use super::Network;
use super::components::finished;
use super::grouping::group;
use crate::Codebase;
use crate::discover::{Place, Tree};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Module {
    /// Its folder, without the subfolders that are modules themselves.
    pub name: String,
    pub files: usize,
    /// The file of it that is imported most.
    pub path: String,
    pub depends_on: Vec<Dependency>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Dependency {
    pub module: String,
    /// How many files import it.
    pub files: usize,
    pub example: Place,
    /// It leads to a higher layer: more imports lead the other way.
    pub upward: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Modules {
    pub modules: Vec<Module>,
    /// From the top down. A module that neither imports nor is imported is in none.
    pub layers: Vec<Vec<String>>,
    /// Mermaid's. Nothing if no module imports another.
    pub diagram: Option<String>,
}

/// The files of one module that import another, each with its first such import.
type Importers<'c> = BTreeMap<usize, &'c Import>;

impl Modules {
    pub fn of(tree: &Tree<'_>, code: &Codebase) -> Self {
        let Network { files, links } = Network::of(tree, code);
        let groups = Vec::from_iter(group(tree.root, &files));
        let (mut homes, mut uses) = (vec![0; files.len()], vec![0_usize; files.len()]);
        for (at, (_, members)) in groups.iter().enumerate() {
            members.iter().for_each(|&it| homes[it] = at);
        }
        let mut edges: BTreeMap<(usize, usize), Importers<'_>> = BTreeMap::new();
        for (from, link) in
            links.iter().enumerate().flat_map(|(at, own)| own.iter().map(move |it| (at, it)))
        {
            uses[link.to] += 1;
            if homes[from] != homes[link.to] {
                let importers = edges.entry((homes[from], homes[link.to])).or_default();
                importers.entry(from).or_insert(link.import);
            }
        }
        let downward = downward(groups.len(), &edges);
        let names: Vec<String> = groups.iter().map(|it| tree.spell(&it.0)).collect();
        let dependency = |(&(from, to), importers): (&(usize, usize), &Importers<'_>)| {
            let (&file, import) = importers.first_key_value()?;
            Some(Dependency {
                module: names[to].clone(),
                files: importers.len(),
                example: tree.place_in(files[file], import.range.start),
                upward: !downward[from].contains(&to),
            })
        };
        let module = |(at, (_, members)): (usize, &(_, Vec<usize>))| {
            let main = members.iter().min_by_key(|it| Reverse(uses[**it]))?;
            Some(Module {
                name: names[at].clone(),
                files: members.len(),
                path: tree.spell(&files[*main].path),
                depends_on: edges.range((at, 0)..(at + 1, 0)).filter_map(dependency).collect(),
            })
        };
        let modules: Vec<Module> = groups.iter().enumerate().filter_map(module).collect();
        let name = |layer: Vec<usize>| layer.into_iter().map(|it| names[it].clone()).collect();
        let layers = layers(&downward).into_iter().map(name).collect();
        Self { diagram: super::diagram::mermaid(&modules), layers, modules }
    }
}

/// The heaviest edges first, and none that would close a cycle.
fn downward(count: usize, edges: &BTreeMap<(usize, usize), Importers<'_>>) -> Vec<Vec<usize>> {
    let mut ordered = Vec::from_iter(edges);
    ordered.sort_by_key(|it| Reverse((it.1.len(), it.1.values().filter(|it| !it.is_lazy).count())));
    let mut kept = vec![Vec::new(); count];
    for (&(from, to), _) in ordered {
        if !finished(&kept, to, &mut vec![false; count]).contains(&from) {
            kept[from].push(to);
        }
    }
    kept
}

/// Each module is one above the highest that it imports.
fn layers(edges: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let (mut heights, mut is_seen) = (vec![0; edges.len()], vec![false; edges.len()]);
    for node in (0..edges.len()).flat_map(|it| finished(edges, it, &mut is_seen)) {
        heights[node] = edges[node].iter().map(|&it| heights[it] + 1).max().unwrap_or(0);
    }
    let imported: BTreeSet<&usize> = edges.iter().flatten().collect();
    let mut all: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for node in (0..edges.len()).filter(|it| heights[*it] > 0 || imported.contains(it)) {
        all.entry(heights[node]).or_default().push(node);
    }
    all.into_values().rev().collect()
}
