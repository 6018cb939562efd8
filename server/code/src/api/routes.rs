//! Routes that are gone, or no longer check who is asking.

use std::collections::HashMap;

use forewarn_base::TextRange;

use super::requests::{pattern, requests};
use super::routing::{Reach, routes_differently};
use super::served::{Guard, Served, Site};
use super::wording::where_it_stood;
use super::{Change, ChangeKind};
use crate::facts::{Route, UNKNOWN_PATH};
use crate::{File, Index};

struct Comparison<'a> {
    old: &'a Index,
    new: &'a Index,
    changed: &'a File,
    was: Site<'a>,
    now: Site<'a>,
    reach: Reach,
}

/// What the change to one file does, to its own routes and to those of other files.
pub(super) fn changes(old: &Index, new: &Index, before: &File) -> Vec<Change> {
    let is_unreadable =
        new.file(&before.path).is_some_and(|it| it.facts.errors.len() > before.facts.errors.len());
    if before.facts.is_test || is_unreadable || !routes_differently(before, new) {
        return Vec::new();
    }
    let sites = Comparison {
        old,
        new,
        changed: before,
        was: Site::of(old),
        now: Site::of(new),
        reach: Reach::of(old, new, before),
    };
    let mut by_path: HashMap<Vec<Option<&str>>, Vec<&Served<'_>>> = HashMap::new();
    for served in &sites.now.served {
        by_path.entry(pattern(&served.path)).or_default().push(served);
    }
    let added = sites.added();
    let change = |was: &Served<'_>| {
        let alike = by_path.get(&pattern(&was.path)).map_or(&[][..], Vec::as_slice);
        sites.change(was, alike, &added)
    };
    sites.was.served.iter().filter_map(change).collect()
}

impl<'a> Comparison<'a> {
    fn change(
        &self,
        was: &Served<'a>,
        alike: &[&Served<'a>],
        added: &[&Served<'a>],
    ) -> Option<Change> {
        match self.successor(was, alike) {
            Some(now) if self.reach.holds(was, now) => self.opening(was, now),
            Some(_) => None,
            None if self.now.served.iter().any(|it| self.may_be_same(was, it)) => None,
            None if added.iter().any(|it| may_spell_same(was, it)) => None,
            None => self.removal(was),
        }
    }

    /// The routes of which their file now has more, by method and path.
    fn added(&self) -> Vec<&Served<'a>> {
        let key = |it: &Served<'a>| (&it.file.path, &it.route.method, it.path.clone());
        let mut gained: HashMap<_, isize> = HashMap::new();
        self.now.served.iter().for_each(|it| *gained.entry(key(it)).or_default() += 1);
        self.was.served.iter().for_each(|it| *gained.entry(key(it)).or_default() -= 1);
        self.now.served.iter().filter(|it| gained[&key(it)] > 0).collect()
    }

    /// The same route in its file, or in another that did not have it.
    fn successor<'s>(&self, was: &Served<'a>, alike: &[&'s Served<'a>]) -> Option<&'s Served<'a>> {
        let candidates = alike.iter().copied().filter(|it| takes_method(it.route, was.route));
        // Routers of one file may share a path, and differ by a prefix that is given elsewhere.
        let likeness = |it: &&Served<'a>| {
            (
                it.file.path == was.file.path,
                it.route.handler == was.route.handler,
                it.route.guards == was.route.guards,
            )
        };
        // Two paths that cannot be read look alike, so something else must show it.
        let is_told_apart = |it: &Served<'a>| {
            was.route.path.ends_with(UNKNOWN_PATH)
                && (was.route.handler.is_empty() || it.route.handler != was.route.handler)
                && up_to_path(it) != up_to_path(was)
        };
        candidates
            .filter(|it| !is_told_apart(it))
            .filter(|it| it.file.path == was.file.path || self.is_new(it))
            .max_by_key(likeness)
    }

    fn is_new(&self, now: &Served<'a>) -> bool {
        let is_it = |it: &Route| {
            takes_method(it, now.route) && pattern(&it.path) == pattern(&now.route.path)
        };
        self.old.file(&now.file.path).is_none_or(|it| !it.facts.routes.iter().any(is_it))
    }

    /// Whether the same handler is served under a prefix that cannot be compared.
    fn may_be_same(&self, was: &Served<'a>, now: &Served<'a>) -> bool {
        let handler = was.route.handler.last().filter(|it| now.route.handler.last() == Some(it));
        if handler.is_none() || !takes_method(now.route, was.route) {
            return false;
        }
        let (old, new) = (pattern(&was.route.path), pattern(&now.route.path));
        let unknowns = |it: &Served<'a>| it.path.matches(UNKNOWN_PATH).count();
        match now.file.path == was.file.path {
            true => {
                unknowns(was) != unknowns(now) || old == new && now.mounts.len() != was.mounts.len()
            }
            false => (old.ends_with(&new) || new.ends_with(&old)) && self.is_new(now),
        }
    }

    fn removal(&self, was: &Served<'a>) -> Option<Change> {
        // It could not be named, and may be a client's call.
        if was.route.path.ends_with(UNKNOWN_PATH) {
            return None;
        }
        let mounts = was.mounts.iter().map(|(file, it)| (*file, it.range));
        let range = self.blame([(was.file, was.route.range)].into_iter().chain(mounts))?;
        let change = self.told(ChangeKind::RouteRemoved, was, range);
        Some(Change {
            message: format!("removes the route `{}`", change.subject),
            advice: "keep serving it, or redirect it, until its clients have moved".into(),
            possible: requests(self.new, was.route),
            ..change
        })
    }

    fn opening(&self, was: &Served<'a>, now: &Served<'a>) -> Option<Change> {
        let before = self.was.guards(was);
        if !before.iter().any(Guard::is_certain) {
            return None;
        }
        let after = self.now.guards(now);
        // Anything new that may guard can stand for all that went.
        let is_new = |new: &Guard<'a>| {
            let is_same =
                |it: &Guard<'a>| it.name == new.name && it.is_certain() == new.is_certain();
            !new.is_alias && !before.iter().any(is_same)
        };
        if after.iter().any(is_new)
            || self.now.is_dangling(now)
                && !self.was.is_dangling(was)
                && was.route.guards == now.route.guards
        {
            return None;
        }
        let mut lost = before.iter().filter(|old| after.iter().all(|it| it.name != old.name));
        let lost = lost.find(|it| it.is_certain() && !self.now.has_by_default(now, it.name))?;
        // An alias that the route no longer names is not where the guard went.
        let gone = lost.aliases.iter().rposition(|old| after.iter().all(|it| it.name != *old));
        let way = &lost.way[gone.map_or(0, |it| it + 1)..];
        let mut change = self.told(ChangeKind::GuardRemoved, was, self.blame(way.iter().copied())?);
        let name = lost.name;
        change.message = format!("`{}` is no longer guarded by `{name}`", change.subject);
        change.advice =
            format!("put `{name}` back, or confirm that the route is meant to be more open");
        change.after = first_line(now);
        if now.file.path == self.changed.path {
            change.location = now.file.location(now.route.range);
        }
        Some(change)
    }

    /// A change is told once: with the first of its places whose file routes differently.
    fn blame(&self, mut places: impl Iterator<Item = (&'a File, TextRange)>) -> Option<TextRange> {
        let (file, range) = places.find(|it| routes_differently(it.0, self.new))?;
        (file.path == self.changed.path).then_some(range)
    }

    fn told(&self, kind: ChangeKind, was: &Served<'a>, range: TextRange) -> Change {
        let subject = format!("{} {}", was.route.method, was.path);
        Change {
            kind,
            message: String::new(),
            advice: String::new(),
            location: where_it_stood(self.changed, self.new.file(&self.changed.path), range),
            before: first_line(was),
            after: None,
            broken: Vec::new(),
            possible: Vec::new(),
            public_name: Some(subject.clone()),
            is_published: false,
            subject,
        }
    }
}

fn takes_method(route: &Route, other: &Route) -> bool {
    route.method == other.method || route.method == "ANY"
}

/// Whether one has a part that cannot be read, and they agree before and after that.
fn may_spell_same(was: &Served<'_>, now: &Served<'_>) -> bool {
    fn agree<'p>(pairs: impl Iterator<Item = (&'p str, &'p str)>) -> bool {
        let is_read =
            |it: &(&str, &str)| !it.0.contains(UNKNOWN_PATH) && !it.1.contains(UNKNOWN_PATH);
        pairs.take_while(is_read).all(|(old, new)| pattern(old) == pattern(new))
    }
    let [old, new] = [was, now].map(|it| it.path.split('/').filter(|it| !it.is_empty()));
    takes_method(now.route, was.route)
        && [was, now].iter().any(|it| it.path.contains(UNKNOWN_PATH))
        && agree(old.clone().zip(new.clone()))
        && agree(old.rev().zip(new.rev()))
}

/// `app.get(USERS` of `app.get(USERS, list)`.
fn up_to_path<'a>(served: &Served<'a>) -> Option<&'a str> {
    served.file.text[served.route.range].split([',', ')', '\n']).next()
}

fn first_line(served: &Served<'_>) -> Option<String> {
    let range = served.route.range;
    served.file.text[range.start..range.end].lines().next().map(str::to_owned)
}
