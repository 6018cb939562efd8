//! The types above and below a type.

use smol_str::SmolStr;

use crate::facts::{DefinitionKind, is_bare_base};
use crate::{Found, Index, Symbol};

const MOST_ANCESTORS: usize = 200;

/// Some types and their bases, as far up as any real type goes.
pub(super) fn lineage<'a>(index: &'a Index, found: &Found<'a>) -> Vec<Symbol<'a>> {
    let (mut all, mut pending) = (Vec::<Symbol<'a>>::new(), Vec::from_iter(found.symbols()));
    let most = pending.len() + MOST_ANCESTORS;
    while let Some(next) = pending.pop().filter(|_| all.len() < most) {
        if all.iter().all(|it| it.index != next.index || !std::ptr::eq(it.file, next.file)) {
            all.push(next);
            pending.extend(index.bases(next).iter().flat_map(Found::symbols));
        }
    }
    all
}

/// The last name of each in the lineage, and of the bases that are not in the project.
pub(super) fn ancestor_names<'a>(index: &'a Index, found: &Found<'a>) -> Vec<&'a SmolStr> {
    let names = |it: Symbol<'a>| {
        let definition = it.definition();
        definition.bases.iter().filter_map(|it| it.last()).chain([&definition.name])
    };
    lineage(index, found).into_iter().flat_map(names).collect()
}

/// The names of what may give a type members that no file spells: bases outside the project, and
/// those in its lineage that make members as they run.
pub(super) fn unseen<'a>(index: &'a Index, found: &Found<'a>) -> Vec<&'a str> {
    let mut names = Vec::new();
    for symbol in lineage(index, found) {
        let definition = symbol.definition();
        let is_open = definition.is_open
            || definition.kind == DefinitionKind::Variable
            || !definition.yields.is_empty();
        names.extend(is_open.then_some(definition.name.as_str()));
        let bases = definition.bases.iter().zip(index.bases(symbol)).filter(|(_, it)| it.is_open);
        names.extend(
            bases
                .map(|(it, _)| it.last().map_or("", SmolStr::as_str))
                .filter(|it| !is_bare_base(it)),
        );
    }
    names
}

/// The types that name it as a base.
pub(super) fn children<'a>(index: &'a Index, parent: Symbol<'a>) -> Vec<Symbol<'a>> {
    let name = &parent.definition().name;
    let all = index.files().flat_map(|file| {
        (0..file.facts.definitions.len()).map(move |index| Symbol { file, index })
    });
    let extends = |it: &Symbol<'a>| {
        it.definition().bases.iter().any(|it| it.last() == Some(name))
            && index.bases(*it).iter().flat_map(Found::symbols).any(|it| it.id() == parent.id())
    };
    all.filter(extends).collect()
}

/// The types that extend it, at any depth, as far as one keystroke has time for.
pub(super) fn descendants<'a>(index: &'a Index, ancestor: Symbol<'a>) -> Vec<Symbol<'a>> {
    const MOST_PARENTS: usize = 200;
    let mut all = vec![ancestor];
    for at in 0..MOST_PARENTS {
        let Some(&parent) = all.get(at) else { break };
        for child in children(index, parent) {
            all.extend(all.iter().all(|it| it.id() != child.id()).then_some(child));
        }
    }
    all.split_off(1)
}
