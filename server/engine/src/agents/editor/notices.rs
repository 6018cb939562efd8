//! Which refusal to tell the person of in a message, and when. An agent that keeps trying must not
//! bury them in messages.

use std::collections::HashSet;
use std::path::PathBuf;

use super::Notice;
use super::refusals::{Matter, Refusal};

/// A message cannot be taken back, so an agent first gets this long to put things right.
const GRACE_MS: i64 = 20_000;

/// The least time between two messages, while the first one's refusal stands.
const PAUSE_MS: i64 = 60_000;

/// A project's top, a session, and what it was refused.
type Key = (PathBuf, String, Matter);

#[derive(Default)]
pub(super) struct Announcer {
    told: HashSet<Key>,
    /// When the last message went out, and what about.
    last: Option<(i64, Vec<Key>)>,
}

impl Announcer {
    /// `refusals` come newest first. In an open file, the diagnostic is enough.
    pub(super) fn next(
        &mut self,
        refusals: &[Refusal],
        open_files: &[PathBuf],
        now: i64,
    ) -> Option<Notice> {
        let open: HashSet<Key> = refusals.iter().flat_map(keys).collect();
        self.told.retain(|it| open.contains(it));
        self.last.take_if(|(at, about)| {
            now - *at >= PAUSE_MS || !about.iter().any(|it| open.contains(it))
        });
        if self.last.is_some() {
            return None;
        }
        let is_due = |it: &&Refusal| {
            (!it.awaits_agent() || now - it.at >= GRACE_MS)
                && keys(it).any(|key| !self.told.contains(&key))
                && !it.files.iter().any(|file| open_files.contains(file))
        };
        let due: Vec<&Refusal> = refusals.iter().filter(is_due).collect();
        let (newest, others) = due.split_first()?;
        self.told.extend(due.iter().flat_map(|it| keys(it)));
        self.last = Some((now, keys(newest).collect()));
        let mut message = format!("An agent was refused: {}.", newest.reasons(None));
        if !others.is_empty() {
            message += &format!(" The Waive command lists {} more.", others.len());
        }
        Some(Notice { refusal: newest.id, message, remedies: newest.remedies() })
    }
}

fn keys(refusal: &Refusal) -> impl Iterator<Item = Key> {
    refusal.matters.iter().map(|it| (refusal.top.clone(), refusal.session.clone(), it.clone()))
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use forewarn_gate::Record;

    use super::super::refusals::of;
    use super::super::refusals::tests::refused;
    use super::*;

    fn told(announcer: &mut Announcer, records: &[Record], second: i64) -> Option<String> {
        let refusals = of(Path::new("/app"), records);
        let notice = announcer.next(&refusals, &["/app/old.sql".into()], second * 1000);
        notice.map(|it| it.message)
    }

    #[test]
    fn retries_are_told_once_and_a_burst_is_gathered() {
        let (announcer, mut records) = (&mut Announcer::default(), Vec::new());
        records.push(refused(1, "s", None, "resets"));
        assert_eq!(told(announcer, &records, 1).unwrap(), "An agent was refused: resets.");
        for (id, why) in [(2, "resets"), (3, "drops"), (4, "rolls back")] {
            records.push(refused(id, "s", None, why));
            assert_eq!(told(announcer, &records, id), None);
        }
        assert_eq!(
            told(announcer, &records, 61).unwrap(),
            "An agent was refused: rolls back. The Waive command lists 1 more."
        );
        records.push(refused(200, "s", None, "resets"));
        assert_eq!(told(announcer, &records, 200), None);
    }

    #[test]
    fn what_comes_again_after_a_waiver_is_told_at_once() {
        let announcer = &mut Announcer::default();
        assert!(told(announcer, &[refused(1, "s", None, "resets")], 1).is_some());
        assert_eq!(told(announcer, &[], 2), None);
        assert!(told(announcer, &[refused(3, "s", None, "resets")], 3).is_some());
    }

    #[test]
    fn an_edit_is_told_only_if_it_stands_and_its_file_is_not_open() {
        let announcer = &mut Announcer::default();
        let records =
            [refused(1, "s", Some("old.sql"), "fails"), refused(2, "s", Some("new.sql"), "fails")];
        assert_eq!(told(announcer, &records, 3), None);
        assert_eq!(
            told(announcer, &records, 22).unwrap(),
            "An agent was refused: fails (new.sql)."
        );
    }
}
