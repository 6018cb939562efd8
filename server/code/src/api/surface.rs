//! Pairs what a file offered with what it offers now.

use smol_str::SmolStr;

use super::hierarchy::ancestor_names;
use super::successor::{renamed, successor};
use super::{ChangeKind, Difference, signature, types};
use crate::facts::{Definition, DefinitionKind, Overrides, Visibility};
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
    let module = Owner { names: Vec::new(), was, now: successor(old, new, file), is_public: true };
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
            let is_own = was.is_some_and(|it| self.is_own(it, owner, &member.names));
            let is_told_elsewhere = || !is_own && was.is_some_and(|it| self.is_told_at_home(it));
            if member.now.visibility.is_none() {
                // An unknown base may have the name, but a member that was written here is still gone.
                let is_override = was.is_some_and(|it| it.definition().overrides == Overrides::Yes);
                let is_gone =
                    !member.now.is_open || is_own && !is_override && self.is_as_open(owner, member);
                if !is_gone || is_told_elsewhere() {
                    continue;
                }
                let now = was.and_then(|it| renamed(it, &lost, &gained));
                let kind = if now.is_some() { ChangeKind::Renamed } else { ChangeKind::Removed };
                let part = now.map(|it| it.definition().name.clone()).unwrap_or_default();
                new_names.push(part.clone());
                self.found.push(Difference { now, holder, part, ..member.difference(kind) });
            } else if member.now.visibility < member.was.visibility {
                if !is_told_elsewhere() {
                    self.found.push(Difference { holder, ..member.difference(ChangeKind::Hidden) });
                }
            }
            // What is re-exported or inherited is compared where it is defined, unless it is now another.
            if let (Some(was), Some(now)) = (was, member.now.symbols().next())
                && member.now.visibility >= member.was.visibility
                && (is_own
                    || !is_same_place(was, now)
                        && self.now_at(was).symbols().all(|it| it.id() != now.id()))
            {
                self.definition(member, was, now);
            }
        }
        let is_own = |it: &&Symbol<'a>| {
            // What a base that it had before now requires is told with that base.
let parent = it.definition().parent.map(|at| &it.file.facts.definitions[at].name);
let is_inherited = |name| owner.names.last() != Some(name) && ancestor_names(self.old, &owner.was).contains(&name);
it.file.path == self.file.path && !new_names.contains(&it.definition().name) && !parent.is_some_and(is_inherited)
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
        let may_be_alike = |old: &str, new: &str| {
            !calling.checks_types
                && types::may_hold((self.old, was.file, old), (self.new, now.file, new))
        };
        let signatures = [&member.was, &member.now].map(signature::all);
        for it in signature::differences(&signatures[0], &signatures[1], calling) {
            let [old, new] = &it.values;
            if it.kind != ChangeKind::ReturnType || !may_be_alike(old, new) {
                note(it.kind, &it.parameter, [old, new]);
            }
        }
        if let (Some(old), Some(new)) = (&before.ty, &after.ty)
            && !types::is_same_type(old, new)
            && !may_be_alike(old, new)
            && !(before.kind == DefinitionKind::Alias && types::holds(new, old))
        {
            note(ChangeKind::TypeChanged, "", [old, new]);
        } else if let (Some(old), Some(new)) = (&before.value, &after.value)
            && !types::is_same_value(old, new)
        {
            note(ChangeKind::ValueChanged, "", [old, new]);
        }
        // A class becomes abstract through a member, which is told.
        if after.is_required && !before.is_required && after.kind != DefinitionKind::Class {
            note(ChangeKind::MemberRequired, "", ["", ""]);
        }
        // A variable in a class's place may hold anything.
        let ancestors = ancestor_names(self.new, &member.now);
        for base in before.bases.iter().filter_map(|it| it.last()) {
            if !ancestors.contains(&base) && after.kind != DefinitionKind::Variable {
                note(ChangeKind::BaseRemoved, base, ["", ""]);
            }
        }
        if member.names.len() < MOST_DEPTH
            && !matches!(before.kind, DefinitionKind::Function | DefinitionKind::Method)
        {
            self.members(member);
        }
    }

    /// Whether it is written in this file under these names, or in the body of its owner.
    fn is_own(&self, symbol: Symbol<'a>, owner: &Owner<'a>, names: &[SmolStr]) -> bool {
        let parent = symbol.definition().parent.map(|index| Symbol { index, ..symbol });
        let is_owner = |parent: Symbol<'a>| owner.was.symbols().any(|it| it.id() == parent.id());
        if symbol.file.path == self.file.path {
            parent.is_some_and(is_owner) || symbol.file.facts.names_of(symbol.index) == names
        } else {
            parent.is_some_and(|it| is_owner(it) && !is_same_place_as(it, &owner.now))
        }
    }

    /// Whether its loss is told with the file that defined it. If all of that file is gone, only
    /// that is told, which says nothing to those who never saw the file.
    fn is_told_at_home(&self, symbol: Symbol<'a>) -> bool {
        let is_named = symbol.file.surroundings.public_name.is_some()
            || self.file.surroundings.public_name.is_none();
        !self.survives(symbol)
            && (is_named || successor(self.old, self.new, symbol.file).visibility.is_some())
    }

    /// Whether what cannot be seen of a member's owner is as it was, and nothing there spells the name.
    fn is_as_open(&self, owner: &Owner<'a>, member: &Owner<'a>) -> bool {
        let marks = |found: &Found<'a>| {
            found.symbols().next().map(|it| (&it.definition().bases, it.definition().is_open))
        };
        if marks(&owner.was).is_some() {
            return marks(&owner.was) == marks(&owner.now);
        }
        let is_silent = |after: &File| {
            after.facts.is_open && member.names.iter().all(|it| !spells(&after.text, it))
        };
        self.file.facts.is_open && self.new.file(&self.file.path).is_some_and(is_silent)
    }

    /// What now stands where an old definition did.
    fn now_at(&self, symbol: Symbol<'a>) -> Found<'a> {
        let names = symbol.file.facts.names_of(symbol.index);
        names.iter().fold(successor(self.old, self.new, symbol.file), |owner, name| {
            self.new.member(&owner, name)
        })
    }

    fn survives(&self, symbol: Symbol<'a>) -> bool {
        self.now_at(symbol).visibility >= Some(symbol.definition().visibility)
    }
}

fn spells(text: &str, name: &str) -> bool {
    let is_letter = |it: char| it.is_alphanumeric() || it == '_';
    text.match_indices(name).any(|(at, _)| !text[..at].ends_with(is_letter) && !text[at + name.len()..].starts_with(is_letter))
}

fn is_same_place(was: Symbol<'_>, now: Symbol<'_>) -> bool {
    was.file.path == now.file.path && was.label() == now.label()
}

fn is_same_place_as(was: Symbol<'_>, now: &Found<'_>) -> bool {
    now.symbols().any(|it| is_same_place(was, it))
}

/// A variable may hold anything, so only kinds that are surely used differently differ.
fn is_alike(before: &Definition, after: &Definition) -> bool {
    use DefinitionKind::*;
    let group = |it: &Definition| match it.kind {
        Function | Method | Constructor => Some(Function),
        Field if !it.signatures.is_empty() => Some(Function),
        Field if it.is_open => None,
        Variable if it.value.is_some() => Some(Field),
        Variable | Alias => None,
        Variant => Some(Field),
        kind => Some(kind),
    };
    group(before).zip(group(after)).is_none_or(|(old, new)| old == new)
}
