//! Files that import each other.

use std::cmp::Reverse;
use std::collections::{HashMap, VecDeque};

use forewarn_code::facts::DefinitionKind::{Alias, Interface};
use forewarn_code::{File, Grammar, Index, Meaning};
use serde::{Deserialize, Serialize};

use super::components::components;
use super::{Link, Network};
use crate::Codebase;
use crate::discover::{Place, Tree};
use crate::paths::{folder_of, is_among, stem_of};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cycle {
    /// Each leads to every other. Those of `ring` come first, in its order.
    pub files: Vec<String>,
    /// The imports of a shortest way from the first file back to it.
    pub ring: Vec<Place>,
    /// Its files run as they are imported, so the order of loading decides what each one sees.
    #[serde(rename = "runsOnLoad")]
    pub runs_on_load: bool,
}

/// The largest first.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Cycles {
    pub direct: Vec<Cycle>,
    /// Those that only a type's import or a lazy one closes.
    pub deferred: Vec<Cycle>,
}

impl Cycles {
    pub fn of(tree: &Tree<'_>, code: &Codebase) -> Self {
        let Network { files, mut links } = Network::of(tree, code);
        for (from, own) in links.iter_mut().enumerate() {
            own.retain(|it| !is_in_module_of(files[from], files[it.to]));
        }
        let loose = components(&targets(&links));
        let mut firm = vec![Vec::new(); files.len()];
        for &from in loose.iter().flatten() {
            firm[from]
                .extend(links[from].iter().filter(|it| is_firm(&code.index, files[from], it)));
        }
        let direct = components(&targets(&firm));
        let is_told =
            |part: &Vec<usize>| direct.iter().any(|it| part.binary_search(&it[0]).is_ok());
        let deferred: Vec<Vec<usize>> = loose.into_iter().filter(|it| !is_told(it)).collect();
        let describe = |parts: &[Vec<usize>], links: &[Vec<Link<'_>>], is_firm: bool| {
            let cycle = |part: &Vec<usize>| {
                let ring = ring(part, links);
                let rest = part.iter().filter(|node| ring.iter().all(|it| it.0 != **node));
                let members = ring.iter().map(|it| &it.0).chain(rest);
                let is_compiled =
                    matches!(files[part[0]].grammar, Grammar::Rust | Grammar::Java | Grammar::Go);
                Cycle {
                    files: members.map(|&it| tree.spell(&files[it].path)).collect(),
                    ring: ring.iter().map(|&(from, at)| tree.place_in(files[from], at)).collect(),
                    runs_on_load: is_firm && !is_compiled,
                }
            };
            let mut all: Vec<Cycle> = parts.iter().map(cycle).collect();
            all.sort_by_key(|it| Reverse(it.files.len()));
            all
        };
        Self {
            direct: describe(&direct, &firm, true),
            deferred: describe(&deferred, &links, false),
        }
    }
}

fn targets(links: &[Vec<Link<'_>>]) -> Vec<Vec<usize>> {
    links.iter().map(|own| own.iter().map(|it| it.to).collect()).collect()
}

/// A Rust module's use of one that holds it is how the language is meant to be written.
fn is_in_module_of(file: &File, other: &File) -> bool {
    file.grammar == Grammar::Rust
        && match is_among("mod lib main", stem_of(&other.path)) {
            true => file.path.starts_with(folder_of(&other.path)),
            false => file.path.starts_with(other.path.with_extension("")),
        }
}

/// Whether an import is followed as its file loads. TypeScript drops that of a mere type.
fn is_firm(index: &Index, file: &File, link: &Link<'_>) -> bool {
    let is_type = |it: &Meaning<'_>| matches!(it, Meaning::Definition(it) if matches!(it.definition().kind, Interface | Alias));
    let is_dropped = || {
        let meanings = index.target(link.target).meanings;
        !meanings.is_empty() && meanings.iter().all(is_type)
    };
    let is_typed = matches!(file.grammar, Grammar::TypeScript | Grammar::Tsx);
    let is_declaration =
        file.path.to_str().is_some_and(|it| it.ends_with(".d.ts") || it.ends_with(".pyi"));
    !(link.import.is_type_only || link.import.is_lazy || is_declaration || is_typed && is_dropped())
}

/// Each file on the way, with the offset of its import of the next.
fn ring(part: &[usize], links: &[Vec<Link<'_>>]) -> Vec<(usize, usize)> {
    let (start, mut came_by) = (part[0], HashMap::new());
    let mut pending = VecDeque::from([start]);
    while let Some(from) = pending.pop_front().filter(|_| !came_by.contains_key(&start)) {
        for link in links[from].iter().filter(|it| part.binary_search(&it.to).is_ok()) {
            came_by.entry(link.to).or_insert_with(|| {
                pending.push_back(link.to);
                (from, link.import.range.start)
            });
        }
    }
    let before = |it: &(usize, usize)| came_by.get(&it.0).copied().filter(|_| it.0 != start);
    let mut way: Vec<_> = std::iter::successors(came_by.get(&start).copied(), before).collect();
    way.reverse();
    way
}
