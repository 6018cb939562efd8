//! Which refusals still stand, and which the person has waived. Records come oldest first.

use crate::{Actor, Event, Ground, Objection, Record, Refused, Stage, Treatment};

fn refusal(record: &Record) -> Option<&Refused> {
    match &record.event {
        Event::Refused(refused) => Some(refused),
        _ => None,
    }
}

/// The refusal with this id. Needs `Topic::Refusals`.
pub fn by_id(records: &[Record], id: i64) -> Option<(&Record, &Refused)> {
    let record = records.iter().find(|it| it.id == id)?;
    Some((record, refusal(record)?))
}

/// The calls that were denied, each with its objections that have since been neither waived,
/// remedied nor repeated. Needs `Topic::Refusals`, `Topic::Context` and `Topic::Edits`.
pub fn open(records: &[Record]) -> Vec<(&Record, Vec<&Objection>)> {
    let mut open: Vec<(&Record, Vec<&Objection>)> = Vec::new();
    for record in records {
        let waived = match record.event {
            Event::Waived { refusal } => by_id(records, refusal),
            _ => None,
        };
        let (later, repeated) = waived.unzip();
        let (later, repeated) = (later.unwrap_or(record), repeated.or(refusal(record)));
        for (refused, objections) in &mut open {
            if refused.actor.session != later.actor.session {
                continue;
            }
            let again = repeated.iter().flat_map(|it| &it.objections);
            objections.retain(|it| {
                !again.clone().any(|other| other.is_same_as(it))
                    && !remedies(record, &refused.actor, it)
            });
        }
        open.retain(|it| !it.1.is_empty());
        if let Some(refused) = refusal(record).filter(|it| it.treatment == Treatment::Denied) {
            open.push((record, refused.objections.iter().collect()));
        }
    }
    open
}

fn remedies(record: &Record, refused: &Actor, objection: &Objection) -> bool {
    match &record.event {
        Event::SkillLoaded { skill, .. } => {
            objection.ground == Ground::MissingSkill
                && record.actor == *refused
                && objection.subject == *skill
        }
        // The gate has let another try at the file pass.
        Event::Edited(edit) if edit.stage != Stage::Failed => objection
            .path
            .as_ref()
            .map_or(objection.ground == Ground::Pairing, |it| *it == edit.path),
        _ => false,
    }
}

/// The id of a waived refusal that had this objection, if its waiver still holds for the session.
/// `repeats` is the id of a call that the client may be sending a second time.
/// Needs `Topic::Refusals`.
pub fn waiver_for(
    records: &[Record],
    session: &str,
    objection: &Objection,
    repeats: Option<&str>,
) -> Option<i64> {
    let waivers = records.iter().enumerate().filter_map(|(at, record)| match record.event {
        Event::Waived { refusal } => Some((refusal, &records[at..])),
        _ => None,
    });
    let holds = |(id, since): &(i64, &[Record])| {
        let covers = by_id(records, *id).is_some_and(|(record, refused)| {
            record.actor.session == session
                && refused.objections.iter().any(|it| it.is_same_as(objection))
        });
        let spends = |record: &Record| {
            matches!(&record.event, Event::WaiverSpent { refusal, call }
                if refusal == id && (repeats.is_none() || call.as_deref() != repeats))
        };
        covers && (objection.ground.is_waived_for_session() || !since.iter().any(spends))
    };
    waivers.rev().find(holds).map(|it| it.0)
}
