//! Pairs what a file offered with what it offers now.

use std::path::Path;
use std::sync::Arc;

use smol_str::SmolStr;

use super::{ChangeKind, Difference, signature};
use crate::facts::{Binds, Definition, DefinitionKind, Visibility};
use crate::{File, Found, Index, Symbol};

/// Types can hold themselves through their bases.
const MOST_DEPTH: usize = 12;

struct Pairing<'a> {
    old: &'a Index,
    new: &'a Index,
    file: &'a File,
    found: Vec<Difference<'a>>,
}

/// A module or type, before and after.
struct Owner<'a> {
    names: Vec<SmolStr>,
    was: Found<'a>,
    now: Found<'a>,
    is_public: bool,
}

pub(super) fn differences<'a>(
    old: &'a Index,
    new: &'a Index,
    file: &'a File,
) -> Vec<Difference<'a>> {
    let was = Found::module([file.path.clone()].into());
    let module = Owner { names: Vec::new(), was, now: successor(new, file), is_public: true };
    let mut pairing = Pairing { old, new, file, found: Vec::new() };
    if module.now.meanings.is_empty() {
        let is_offered =
            |name: &SmolStr| old.member(&module.was, name).visibility == Some(Visibility::Public);
        let is_public = old.member_names(&module.was).iter().any(is_offered);
        return vec![Difference { is_public, ..module.difference(ChangeKind::Removed) }];
    }
    pairing.members(&module);
    pairing.extensions(&module);
    // A half-typed line hides the definitions around it, which are not gone.
    if let Some(after) = new.file(&file.path) {
        let is_unreadable = after.facts.errors.len() > file.facts.errors.len();
        let is_sound = |it: &Difference<'_>| match it.now {
            Some(now) => {
                !after.facts.errors.iter().any(|error| now.definition().range.contains(*error))
            }
            None => it.names.last().is_none_or(|name| !after.text.contains(name.as_str())),
        };
        pairing.found.retain(|it| !is_unreadable || is_sound(it));
    }
    pairing.found
}

/// The file as it is now, with the rest of its package, to which a name may have moved.
fn successor<'a>(new: &'a Index, file: &File) -> Found<'a> {
    let siblings = file.surroundings.implicit.iter().filter(|it| it.binds == Binds::All);
    let siblings =
        siblings.filter(|it| it.visibility == Visibility::Public).flat_map(|it| it.target.files());
    let files: Vec<Arc<Path>> = match new.file(&file.path) {
        Some(_) => vec![file.path.clone()],
        None => siblings.filter(|it| new.file(it).is_some()).cloned().collect(),
    };
    if files.is_empty() { Found::default() } else { Found::module(files.into()) }
}

impl<'a> Owner<'a> {
    fn difference(&self, kind: ChangeKind) -> Difference<'a> {
        Difference {
            kind,
            names: self.names.clone(),
            was: self.was.symbols().next(),
            now: self.now.symbols().next(),
            holder: None,
            part: SmolStr::default(),
            values: Default::default(),
            is_public: self.is_public,
        }
    }
}

impl<'a> Pairing<'a> {
    fn member(&self, owner: &Owner<'a>, name: &SmolStr) -> Owner<'a> {
        let (was, now) = (self.old.member(&owner.was, name), self.new.member(&owner.now, name));
        let is_public = owner.is_public && was.visibility == Some(Visibility::Public);
        Owner {
            names: [&owner.names[..], std::slice::from_ref(name)].concat(),
            was,
            now,
            is_public,
        }
    }

    fn members(&mut self, owner: &Owner<'a>) {
        let (before, after) =
            (self.old.member_names(&owner.was), self.new.member_names(&owner.now));
        let gained = after.iter().filter(|it| before.binary_search(it).is_err());
        let gained: Vec<Symbol<'a>> =
            gained.filter_map(|it| self.new.member(&owner.now, it).symbols().next()).collect();
        let members: Vec<Owner<'a>> = before.iter().map(|name| self.member(owner, name)).collect();
        let lost: Vec<Symbol<'a>> = members
            .iter()
            .filter(|it| it.now.visibility.is_none())
            .filter_map(|it| it.was.symbols().next())
            .collect();
        let mut new_names = Vec::new();
        for member in members.iter().filter(|it| it.was.visibility > Some(Visibility::Private)) {
            let was = member.was.symbols().next();
            let holder = owner.now.symbols().next();
            let is_own = was.is_some_and(|it| self.is_own(it, &member.names));
            // What is re-exported or inherited is told where it is defined, unless only the way to it is gone.
            let is_told_elsewhere = !is_own && was.is_some_and(|it| !self.survives(it));
            if member.now.visibility.is_none() {
                // An unknown base may have the name, but a member that was written here is still gone.
                let may_be_there = member.now.is_open && !(is_own && self.is_as_open(owner));
                if is_told_elsewhere || may_be_there {
                    continue;
                }
                let now = was.and_then(|it| renamed(it, &lost, &gained));
                let kind = if now.is_some() { ChangeKind::Renamed } else { ChangeKind::Removed };
                let part = now.map(|it| it.definition().name.clone()).unwrap_or_default();
                new_names.push(part.clone());
                self.found.push(Difference { now, holder, part, ..member.difference(kind) });
            } else if member.now.visibility < member.was.visibility {
                self.found.extend(
                    (is_own || !is_told_elsewhere)
                        .then(|| Difference { holder, ..member.difference(ChangeKind::Hidden) }),
                );
            } else if let (Some(was), Some(now)) = (was, member.now.symbols().next())
                && (is_own || !is_same_place(was, now) && self.survives(was))
            {
                self.definition(member, was, now);
            }
        }
        let is_own = |it: &&Symbol<'a>| {
            it.file.path == self.file.path && !new_names.contains(&it.definition().name)
        };
        for member in gained.iter().filter(is_own).filter(|it| it.definition().is_required) {
            let part = member.definition().name.clone();
            self.found.push(Difference {
                part,
                holder: owner.now.symbols().next(),
                now: Some(*member),
                ..owner.difference(ChangeKind::MemberRequired)
            });
        }
    }

    /// The members that this file gives to types of other files.
    fn extensions(&mut self, module: &Owner<'a>) {
        let offered = self.old.member_names(&module.was);
        let tops = self.file.facts.definitions.iter().filter(|it| it.parent.is_none());
        let mut names: Vec<&SmolStr> =
            tops.filter(|it| it.kind == DefinitionKind::Extension).map(|it| &it.name).collect();
        names.sort();
        names.dedup();
        for name in names {
            let was = self.old.in_scope(self.file, name);
            let Some(ty) = was
                .symbols()
                .next()
                .filter(|it| it.file.path != self.file.path || !offered.contains(name))
            else {
                continue;
            };
            let is_public = ty.definition().visibility == Visibility::Public;
            let owner = Owner { names: vec![name.clone()], now: self.now_at(ty), was, is_public };
            if owner.now.visibility.is_some() {
                self.members(&owner);
            }
        }
    }

    fn definition(&mut self, member: &Owner<'a>, was: Symbol<'a>, now: Symbol<'a>) {
        let (before, after) = (was.definition(), now.definition());
        let mut note = |kind, part: &str, values: [&str; 2]| {
            let (part, values) = (part.into(), values.map(SmolStr::from));
            self.found.push(Difference { part, values, ..member.difference(kind) });
        };
        let has_same_kind = member.now.symbols().any(|it| is_alike(before, it.definition()));
        if !has_same_kind {
            return note(ChangeKind::KindChanged, "", [before.kind.noun(), after.kind.noun()]);
        }
        let Some(calling) = now.file.calling() else { return };
        for it in signature::differences(
            &signature::all(&member.was),
            &signature::all(&member.now),
            calling,
        ) {
            note(it.kind, &it.parameter, [&it.values[0], &it.values[1]]);
        }
        if let (Some(old), Some(new)) = (&before.ty, &after.ty)
            && !signature::is_same_type(old, new)
            && !(before.kind == DefinitionKind::Alias && signature::holds(new, old))
        {
            note(ChangeKind::TypeChanged, "", [old, new]);
        } else if let (Some(old), Some(new)) = (&before.value, &after.value)
            && !signature::is_same_value(old, new)
        {
            note(ChangeKind::ValueChanged, "", [old, new]);
        }
        if after.is_required && !before.is_required {
            note(ChangeKind::MemberRequired, "", ["", ""]);
        }
        let ancestors = ancestors(self.new, &member.now);
        for base in
            before.bases.iter().filter_map(|it| it.last()).filter(|it| !ancestors.contains(it))
        {
            note(ChangeKind::BaseRemoved, base, ["", ""]);
        }
        if member.names.len() < MOST_DEPTH
            && !matches!(before.kind, DefinitionKind::Function | DefinitionKind::Method)
        {
            self.members(member);
        }
    }

    fn is_own(&self, symbol: Symbol<'a>, names: &[SmolStr]) -> bool {
        symbol.file.path == self.file.path && symbol.file.facts.names_of(symbol.index) == names
    }

    /// Whether its unknown bases are the ones that it had before.
    fn is_as_open(&self, owner: &Owner<'a>) -> bool {
        let marks = |found: &Found<'a>| {
            found.symbols().next().map(|it| (&it.definition().bases, it.definition().is_open))
        };
        marks(&owner.was).is_some() && marks(&owner.was) == marks(&owner.now)
    }

    /// What now stands where an old definition did.
    fn now_at(&self, symbol: Symbol<'a>) -> Found<'a> {
        let names = symbol.file.facts.names_of(symbol.index);
        names
            .iter()
            .fold(successor(self.new, symbol.file), |owner, name| self.new.member(&owner, name))
    }

    fn survives(&self, symbol: Symbol<'a>) -> bool {
        self.now_at(symbol).visibility >= Some(symbol.definition().visibility)
    }
}

fn is_same_place(was: Symbol<'_>, now: Symbol<'_>) -> bool {
    was.file.path == now.file.path && was.label() == now.label()
}

/// A variable may hold anything, so only kinds that are surely used differently differ.
fn is_alike(before: &Definition, after: &Definition) -> bool {
    use DefinitionKind::*;
    let group = |it: &Definition| match it.kind {
        Function | Method | Constructor => Some(Function),
        Field if !it.signatures.is_empty() => Some(Function),
        Variable if it.value.is_some() => Some(Field),
        Variable | Alias => None,
        Variant => Some(Field),
        kind => Some(kind),
    };
    group(before).zip(group(after)).is_none_or(|(old, new)| old == new)
}

/// The new definition with the same body, or else the one newcomer that is declared alike.
fn renamed<'a>(was: Symbol<'a>, lost: &[Symbol<'a>], gained: &[Symbol<'a>]) -> Option<Symbol<'a>> {
    let before = was.definition();
    let of_kind = |all: &[Symbol<'a>]| -> Vec<Symbol<'a>> {
        all.iter().filter(|it| it.definition().kind == before.kind).copied().collect()
    };
    let gained = of_kind(gained);
    let is_declared_alike = |it: &&Symbol<'a>| {
        let after = it.definition();
        (&after.signatures, &after.ty, &after.value)
            == (&before.signatures, &before.ty, &before.value)
    };
    let has_body = |it: &&Symbol<'a>| before.shape != 0 && it.definition().shape == before.shape;
    let is_telling =
        before.shape == 0 || before.signatures.iter().any(|it| !it.parameters.is_empty());
    let only =
        gained.first().filter(|_| is_telling && gained.len() == 1 && of_kind(lost).len() == 1);
    gained.iter().find(has_body).or(only.filter(is_declared_alike)).copied()
}

/// The last name of every base, at any height.
fn ancestors(index: &Index, found: &Found<'_>) -> Vec<SmolStr> {
    let (mut names, mut seen) = (Vec::new(), Vec::new());
    let mut pending: Vec<Symbol<'_>> = found.symbols().collect();
    while let Some(next) = pending.pop() {
        if !seen.contains(&next.id()) {
            seen.push(next.id());
            names.push(next.definition().name.clone());
            names.extend(next.definition().bases.iter().filter_map(|it| it.last()).cloned());
            pending.extend(index.bases(next).iter().flat_map(Found::symbols));
        }
    }
    names
}
