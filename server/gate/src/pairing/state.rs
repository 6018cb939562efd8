//! A pairing as its events leave it.

use serde::Serialize;

use super::{Choice, Entry, Mode, Spot};
use crate::{Event, Record};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pairing {
    pub mode: Mode,
    /// Each that it has been in, in order.
    pub modes: Vec<Mode>,
    pub is_paused: bool,
    /// The ids of the records at which it began, took up its mode, last heard the person, and ended.
    pub began: i64,
    pub switched: i64,
    pub heard: i64,
    pub ended: Option<i64>,
    pub check_ins: usize,
    pub decisions: Vec<String>,
    pub follow_ups: Vec<String>,
    pub findings: Vec<Reviewed>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Reviewed {
    #[serde(flatten)]
    pub spot: Spot,
    pub choice: Option<Choice>,
}

/// The mode that an agent is held to, if any. Needs `Topic::Pairing`, of its session and the person.
pub fn active(records: &[Record]) -> Option<Mode> {
    Pairing::latest(records).filter(Pairing::is_active).map(|it| it.mode)
}

/// Of everyone's records, those that make up a session's pairing. The person sees the one that was
/// last steered and is still going on, whoever began it.
pub fn seen_by(records: &[Record], session: &str) -> Vec<Record> {
    let view = |session: &str| -> Vec<Record> {
        let is_seen = |it: &&Record| {
            it.actor.is_person() || it.actor.session == session || session.is_empty() && !steers(it)
        };
        records.iter().filter(is_seen).cloned().collect()
    };
    if !session.is_empty() {
        return view(session);
    }
    let mut sessions: Vec<&str> = Vec::new();
    for record in records.iter().rev().filter(|it| steers(it)) {
        if !sessions.contains(&record.actor.session.as_str()) {
            sessions.push(&record.actor.session);
        }
    }
    let is_going = |it: &Vec<Record>| Pairing::latest(it).is_some_and(|it| it.ended.is_none());
    let going = sessions.iter().map(|it| view(it)).find(is_going);
    going.unwrap_or_else(|| view(sessions.first().unwrap_or(&"")))
}

/// The entry that takes up a mode. Naming the mode that is active again loosens nothing: it starts
/// `tdd` and `debug` over, and a review that is through. Findings that were accepted stay so.
pub fn begin(latest: Option<&Pairing>, mode: Mode, mut findings: Vec<Spot>) -> Option<Entry> {
    if let Some(going) = latest.filter(|it| it.ended.is_none()) {
        let starts_over = matches!(mode, Mode::Tdd | Mode::Debug | Mode::Review);
        if going.mode == mode && (!starts_over || going.current().is_some()) {
            return going.is_paused.then_some(Entry::Resumed);
        }
        let accepted = going.findings.iter().filter(|it| it.choice == Some(Choice::Accept));
        findings.retain(|spot| !accepted.clone().any(|it| it.spot == *spot));
    }
    Some(Entry::Began { mode, findings })
}

fn steers(record: &Record) -> bool {
    use Entry::{Began, Ended, Paused, Resumed, Settled};
    matches!(record.event, Event::Pairing(Began { .. } | Paused | Resumed | Settled { .. } | Ended))
}

impl Pairing {
    /// It may have ended.
    pub fn latest(records: &[Record]) -> Option<Self> {
        let mut latest: Option<Self> = None;
        for record in records {
            let Event::Pairing(entry) = &record.event else { continue };
            let is_over = latest.as_ref().is_none_or(|it| it.ended.is_some());
            if let (true, Entry::Began { mode, .. }) = (is_over, entry) {
                latest = Some(Self::new(*mode, record.id));
            }
            if let Some(pairing) = latest.as_mut().filter(|it| it.ended.is_none()) {
                pairing.apply(entry, record.id);
            }
        }
        latest
    }

    pub fn is_active(&self) -> bool {
        self.ended.is_none() && !self.is_paused
    }

    /// The finding that a review is at, with its index.
    pub fn current(&self) -> Option<(usize, &Spot)> {
        let at = self.findings.iter().position(|it| it.choice.is_none())?;
        (self.mode == Mode::Review).then(|| (at, &self.findings[at].spot))
    }

    /// Whether the finding with this index is not among those found now. Edits move lines, so it is
    /// gone if its file has fewer of its rule than are listed, and none is on its line.
    pub fn is_gone(&self, at: usize, found: &[Spot]) -> bool {
        let spot = &self.findings[at].spot;
        let is_open = |it: &&Reviewed| it.spot.is_like(spot) && it.choice != Some(Choice::Fixed);
        let listed = self.findings.iter().filter(is_open).count();
        found.iter().filter(|it| it.is_like(spot)).count() < listed && !found.contains(spot)
    }

    /// Those of `records` that came while it was going on, after the record `id`.
    pub fn since<'a>(&self, id: i64, records: &'a [Record]) -> &'a [Record] {
        let later = &records[records.partition_point(|it| it.id <= id)..];
        &later[..later.partition_point(|it| self.ended.is_none_or(|end| it.id < end))]
    }

    fn new(mode: Mode, id: i64) -> Self {
        Self {
            mode,
            modes: vec![mode],
            is_paused: false,
            began: id,
            switched: id,
            heard: id,
            ended: None,
            check_ins: 0,
            decisions: Vec::new(),
            follow_ups: Vec::new(),
            findings: Vec::new(),
        }
    }

    fn apply(&mut self, entry: &Entry, id: i64) {
        match entry {
            Entry::Began { mode, findings } => {
                if *mode != self.mode {
                    self.modes.push(*mode);
                }
                (self.mode, self.is_paused, self.switched, self.heard) = (*mode, false, id, id);
                if *mode == Mode::Review {
                    let is_closed =
                        |it: &Reviewed| matches!(it.choice, Some(Choice::Accept | Choice::Fixed));
                    // Those that are still there are listed anew.
                    self.findings.retain(is_closed);
                    let unseen = |spot: &Spot| Reviewed { spot: spot.clone(), choice: None };
                    self.findings.extend(findings.iter().map(unseen));
                }
            }
            Entry::Paused => self.is_paused = true,
            Entry::Resumed => (self.is_paused, self.heard) = (false, id),
            Entry::CheckedIn => (self.check_ins, self.heard) = (self.check_ins + 1, id),
            Entry::Decided { text } => self.decisions.push(text.clone()),
            Entry::FollowUp { text } => self.follow_ups.push(text.clone()),
            Entry::Settled { choice } => {
                if let Some(finding) = self.findings.iter_mut().find(|it| it.choice.is_none()) {
                    finding.choice = Some(*choice);
                }
            }
            Entry::Ended => self.ended = Some(id),
        }
    }
}
