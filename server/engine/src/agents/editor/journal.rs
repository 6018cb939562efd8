//! What an editor needs of one project's store, read again only when that has news.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use forewarn_gate::{Actor, Event, Record, Topic};
use forewarn_host::{Store, StoreError, Whose, now};

use super::refusals::{self, Refusal};

const MINUTE_MS: i64 = 60_000;

/// A refusal that came longer than this before the editor did is no news.
const BEFORE_START_MS: i64 = 10 * MINUTE_MS;

/// After so long without a hook call, a session is taken to be over.
const IDLE_MS: i64 = 60 * MINUTE_MS;

#[derive(Default)]
pub(super) struct Journal {
    store: Option<Store>,
    /// The id of the store's last record.
    newest: i64,
    /// When the person last loaded each skill.
    pub(super) loads: BTreeMap<String, i64>,
    refusals: Vec<Refusal>,
    /// When each session was last heard of.
    seen: HashMap<String, i64>,
}

impl Journal {
    pub(super) fn of(top: &Path) -> Self {
        let mut journal = Self::default();
        journal.catch_up(top);
        journal
    }

    /// Tells whether the person's loads have changed.
    pub(super) fn catch_up(&mut self, top: &Path) -> bool {
        let loads = self.loads.clone();
        // It is tried again at the next look. `doctor` reports a store that cannot be read.
        let _ = self.read(top);
        loads != self.loads
    }

    fn read(&mut self, top: &Path) -> Result<(), StoreError> {
        if self.store.is_none() {
            self.store = Store::existing(top)?;
        }
        let Some(store) = &self.store else { return Ok(()) };
        let newest = store.newest()?;
        if newest != self.newest || !self.refusals.is_empty() {
            let awake = store.sessions()?.into_iter().filter(|it| it.seen >= now() - IDLE_MS);
            self.seen = awake.map(|it| (it.id, it.seen)).collect();
        }
        if newest == self.newest {
            return Ok(());
        }
        let own = store.records(Whose::With(&Actor::PERSON.session), &[Topic::Context])?;
        let mut all = Vec::new();
        for session in self.seen.keys().filter(|it| !it.is_empty()) {
            // Most sessions are never refused, and their edits need not be read.
            if !store.recent(session, Topic::Refusals, 1)?.is_empty() {
                let topics = [Topic::Refusals, Topic::Context, Topic::Edits];
                all.extend(refusals::of(top, &store.records(Whose::With(session), &topics)?));
            }
        }
        self.loads = own.iter().filter_map(persons_load).collect();
        (self.newest, self.refusals) = (newest, all);
        Ok(())
    }

    pub(super) fn live_refusals(&self, started: i64, now: i64) -> impl Iterator<Item = &Refusal> {
        self.refusals.iter().filter(move |it| {
            it.at >= started - BEFORE_START_MS
                && self.seen.get(&it.session).is_some_and(|seen| *seen >= now - IDLE_MS)
        })
    }
}

fn persons_load(record: &Record) -> Option<(String, i64)> {
    match &record.event {
        Event::SkillLoaded { skill, .. } if record.actor.is_person() => {
            Some((skill.clone(), record.at))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::super::refusals::tests::refused;
    use super::*;

    #[test]
    fn a_refusal_lapses_with_its_session_and_an_old_one_is_no_news() {
        let refusals = refusals::of(Path::new("/app"), &[refused(1, "s", Some("a.md"), "x")]);
        let at = refusals[0].at;
        let seen = [("s".to_owned(), at + 30 * MINUTE_MS)].into();
        let journal = Journal { refusals, seen, ..Journal::default() };
        let is_live = |started: i64, now: i64| {
            journal.live_refusals(at + started * MINUTE_MS, at + now * MINUTE_MS).count() == 1
        };
        assert!(is_live(-5, 1) && is_live(9, 9) && is_live(0, 89));
        assert!(!is_live(11, 11) && !is_live(0, 91));
    }
}
