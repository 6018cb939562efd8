//! Routes that are gone, or no longer check who is asking.

use std::collections::HashMap;

use forewarn_base::TextRange;

use super::requests::{pattern, requests};
use super::routing::{Reach, routes_differently};
use super::served::{Served, Site};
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
    let change = |was: &Served<'_>| {
        let alike = by_path.get(&pattern(&was.path)).map_or(&[][..], Vec::as_slice);
        sites.change(was, alike)
    };
    sites.was.served.iter().filter_map(change).collect()
}

impl<'a> Comparison<'a> {
    fn change(&self, was: &Served<'a>, alike: &[&Served<'a>]) -> Option<Change> {
        match self.successor(was, alike) {
            Some(now) if self.reach.holds(was, now) => self.opening(was, now),
            Some(_) => None,
            None if self.now.served.iter().any(|it| self.may_be_same(was, it)) => None,
            None => self.removal(was),
        }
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
        candidates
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
        let after = if before.is_empty() { return None } else { self.now.guards(now) };
        // One guard in the place of another is no opening.
        if after.len() >= before.len()
            || self.now.is_dangling(now)
                && !self.was.is_dangling(was)
                && was.route.guards == now.route.guards
        {
            return None;
        }
        let mut lost = before.iter().filter(|old| after.iter().all(|it| it.name != old.name));
        let lost = lost.find(|it| !self.now.has_by_default(now, it.name))?;
        let mut change =
            self.told(ChangeKind::GuardRemoved, was, self.blame(lost.way.iter().copied())?);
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

fn first_line(served: &Served<'_>) -> Option<String> {
    let range = served.route.range;
    served.file.text[range.start..range.end].lines().next().map(str::to_owned)
}
