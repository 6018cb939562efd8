//! Pairs what a file offered with what it offers now.

use forewarn_base::spells;
use smol_str::SmolStr;

use super::declaration::{self, Version};
use super::hierarchy::{ancestor_names, unseen};
use super::signature::Mismatch;
use super::successor::{renamed, successor};
use super::{ChangeKind, Difference};
use crate::facts::{Binds, Definition, DefinitionKind, Overrides, Visibility};
use crate::{File, Found, Grammar, Index, Meaning, Symbol};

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
    if let Some(after) =
        new.file(&file.path).filter(|it| it.facts.errors.len() > file.facts.errors.len())
    {
        pairing.found.retain(|it| is_clear_of_errors(it, after));
    }
    pairing.found
}

/// A half-typed line hides and garbles the definitions around it, which have not changed.
fn is_clear_of_errors(difference: &Difference<'_>, after: &File) -> bool {
    let is_spelt = difference.names.last().is_some_and(|it| spells(&after.text, it));
    let Some(now) = difference.now else { return !is_spelt };
    let range = now.definition().range;
    let is_in_place = difference.was.is_some_and(|was| is_same_place(was, now));
    (is_in_place || !is_spelt || difference.kind == ChangeKind::MemberRequired)
        && difference.kind != ChangeKind::KindChanged
        && !after.facts.errors.iter().any(|it| it.start <= range.end && range.start <= it.end)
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
        let (was, mut now) = (self.old.member(&owner.was, name), self.new.member(&owner.now, name));
        if let Some(lost) = was.symbols().next().filter(|_| now.visibility.is_none()) {
            for part in self.file.support().reopened(self.new, lost) {
                now.visibility = now.visibility.max(Some(part.definition().visibility));
                now.meanings.push(Meaning::Definition(part));
            }
        }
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
        let gained = gained.filter(|it| self.old.member(&owner.was, it).meanings.is_empty());
        let gained: Vec<Symbol<'a>> =
            gained.filter_map(|it| self.new.member(&owner.now, it).symbols().next()).collect();
        let (lost, kept): (Vec<Owner<'a>>, Vec<Owner<'a>>) = before
            .iter()
            .map(|name| self.member(owner, name))
            .partition(|it| it.now.visibility.is_none());
        let lost_symbols: Vec<Symbol<'a>> =
            lost.iter().filter_map(|it| it.was.symbols().next()).collect();
        let (holder, mut new_names) = (owner.now.symbols().next(), Vec::new());
        let was_seen = |it: &&Owner<'a>| it.was.visibility > Some(Visibility::Private);
        for member in lost.iter().filter(was_seen) {
            if self.is_lost_here(owner, member) {
                let now =
                    member.was.symbols().next().and_then(|it| renamed(it, &lost_symbols, &gained));
                let kind = if now.is_some() { ChangeKind::Renamed } else { ChangeKind::Removed };
                let part = now.map(|it| it.definition().name.clone()).unwrap_or_default();
                new_names.push(part.clone());
                self.found.push(Difference { now, holder, part, ..member.difference(kind) });
            }
        }
        kept.iter().filter(was_seen).for_each(|it| self.kept(owner, it));
        for member in gained.into_iter().filter(|it| {
            it.definition().is_required && it.definition().kind != DefinitionKind::Class
        }) {
            let part = member.definition().name.clone();
            if !new_names.contains(&part)
                && self.is_required_here(owner, member)
                && !self.may_have_had(owner, &part)
            {
                let difference = owner.difference(ChangeKind::MemberRequired);
                self.found.push(Difference { part, holder, now: Some(member), ..difference });
            }
        }
    }

    /// Whether a member that is no longer found is gone, and is for this file to tell.
    fn is_lost_here(&self, owner: &Owner<'a>, member: &Owner<'a>) -> bool {
        let Some(was) = member.was.symbols().next() else { return !member.now.is_open };
        // A class with no constructor is called with no arguments.
        let Definition { kind, signatures, .. } = was.definition();
        if *kind == DefinitionKind::Constructor
            && signatures.iter().all(|it| it.parameters.is_empty())
        {
            return false;
        }
        let is_own = self.is_own(was, owner, &member.names);
        // What cannot be seen may have the name, but a member that was spelt out is still gone.
        let is_spelt_out = match was.definition().overrides {
            Overrides::No => is_own || was.definition().parent.is_some(),
            Overrides::Maybe | Overrides::BuiltIn => is_own,
            Overrides::Yes => false,
        };
        let is_second_name = || {
            member.is_public
                && owner.names.is_empty()
                && was.file.path == self.file.path
                && was.definition().visibility == Visibility::Public
        };
        (!member.now.is_open || is_spelt_out && self.is_as_open(owner, member))
            && (is_own || is_second_name() || !self.is_told_at_home(was))
    }

    fn kept(&mut self, owner: &Owner<'a>, member: &Owner<'a>) {
        let [was, now] = [&member.was, &member.now].map(|it| it.symbols().next());
        let is_own = was.is_some_and(|it| self.is_own(it, owner, &member.names));
        // A definition that gave way to a plain import can be imported from here as before.
        let is_passed_on = is_own
            && member.now.visibility == Some(Visibility::Internal)
            && self.file.surroundings.circle.is_none()
            && self.new.file(&self.file.path).zip(member.names.first()).is_some_and(
                |(after, name)| {
                    after.facts.imports.iter().any(|it| it.binds == Binds::Name(name.clone()))
                        && member.names.len() == 1
                },
            );
        if member.now.visibility < member.was.visibility && !is_passed_on {
            if is_own || !was.is_some_and(|it| self.is_told_at_home(it)) {
                let holder = owner.now.symbols().next();
                self.found.push(Difference { holder, ..member.difference(ChangeKind::Hidden) });
            }
        } else if let Some((was, now)) = was.zip(now) {
            // What is re-exported or inherited is compared where it is defined, unless it is now another.
            let is_another = || {
                !is_same_place(was, now) && self.now_at(was).symbols().all(|it| it.id() != now.id())
            };
            if is_own || is_another() && !self.was_ambiguous(owner, &was.definition().name) {
                self.definition(owner, member, was, now);
            }
        }
    }

    /// What a base that it had before now requires is told with that base.
    fn is_required_here(&self, owner: &Owner<'a>, member: Symbol<'a>) -> bool {
        let Some(parent) = member.definition().parent else { return false };
        let parent = &member.file.facts.definitions[parent].name;
        member.file.path == self.file.path
            && (owner.names.last() == Some(parent)
                || !ancestor_names(self.old, &owner.was).contains(&parent))
    }

    /// Whether a member that is now spelt out may have come from a base that is gone.
    fn may_have_had(&self, owner: &Owner<'a>, name: &str) -> bool {
        let after = unseen(self.new, &owner.now);
        let is_gone = |it: &&str| !after.contains(it) && self.file.support().may_supply(it, name);
        unseen(self.old, &owner.was).iter().any(is_gone)
    }

    /// In Go, a name that two embedded types have cannot be used.
    fn was_ambiguous(&self, owner: &Owner<'a>, name: &str) -> bool {
        let bases = owner.was.symbols().flat_map(|it| self.old.bases(it));
        let has_it = |base: &Found<'a>| {
            let is_field = |it: Symbol<'_>| {
                base.symbols().any(|base| {
                    it.file.path == base.file.path && it.definition().parent == Some(base.index)
                }) && it.definition().kind == DefinitionKind::Field
            };
            self.old.member(base, name).symbols().any(is_field)
        };
        self.file.grammar == Grammar::Go && bases.filter(has_it).count() > 1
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

    fn definition(
        &mut self,
        owner: &Owner<'a>,
        member: &Owner<'a>,
        was: Symbol<'a>,
        now: Symbol<'a>,
    ) {
        // What has moved to another file is shown at what held it.
        let holder = owner.now.symbols().next().filter(|_| now.file.path != self.file.path);
        let old = Version { index: self.old, found: &member.was, first: was };
        let new = Version { index: self.new, found: &member.now, first: now };
        let mismatches = declaration::differences(old, new);
        let has_members =
            !matches!(was.definition().kind, DefinitionKind::Function | DefinitionKind::Method)
                && mismatches.iter().all(|it| it.kind != ChangeKind::KindChanged);
        for Mismatch { kind, part, values } in mismatches {
            self.found.push(Difference { part, values, holder, ..member.difference(kind) });
        }
        if has_members && member.names.len() < MOST_DEPTH {
            self.members(member);
        }
    }

    /// Whether it is written in this file under these names, or in the body of its owner.
    fn is_own(&self, symbol: Symbol<'a>, owner: &Owner<'a>, names: &[SmolStr]) -> bool {
        let parent = symbol.definition().parent.map(|index| Symbol { index, ..symbol });
        let is_owner = |parent: Symbol<'a>| owner.was.symbols().any(|it| it.id() == parent.id());
        if symbol.file.path == self.file.path {
            // What is exported only under another name is told nowhere else.
            let is_aliased =
                parent.is_none() && symbol.definition().visibility == Visibility::Private;
            is_aliased
                || parent.is_some_and(is_owner)
                || symbol.file.facts.names_of(symbol.index) == names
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
        if owner.was.symbols().next().is_some() {
            let before = unseen(self.old, &owner.was);
            let name = member.names.last().map_or("", SmolStr::as_str);
            let is_idle =
                |it: &&str| before.contains(it) || !self.file.support().may_supply(it, name);
            return !owner.now.is_open && unseen(self.new, &owner.now).iter().all(is_idle);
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

fn is_same_place(was: Symbol<'_>, now: Symbol<'_>) -> bool {
    was.file.path == now.file.path && was.label() == now.label()
}

fn is_same_place_as(was: Symbol<'_>, now: &Found<'_>) -> bool {
    now.symbols().any(|it| is_same_place(was, it))
}
