//! What follows from a session's records. Each function takes them oldest first.

use std::collections::{BTreeSet, HashMap};

use crate::{Actor, Edited, Event, Load, Record, Run, Stage};

/// The skills in an actor's context. Needs `Topic::Context`.
pub fn loaded(records: &[Record], actor: &Actor) -> BTreeSet<String> {
    let own = records.iter().rev().filter(|it| it.actor == *actor);
    own.take_while(|it| it.event != Event::Compacted)
        .filter_map(|it| skill_loaded_by(it, records).map(str::to_owned))
        .collect()
}

/// The skill, if the record is a load, and not a request that failed after all.
pub fn skill_loaded_by<'a>(record: &'a Record, records: &[Record]) -> Option<&'a str> {
    let Event::SkillLoaded { skill, by } = &record.event else { return None };
    let is_its_failure = |it: &Record| {
        let is_failure = matches!(&it.event, Event::SkillFailed { skill: it } if it == skill);
        is_failure && it.id > record.id && it.actor == record.actor
    };
    (*by != Load::Requested || !records.iter().any(is_its_failure)).then_some(skill)
}

/// Those of the session's latest prompt that suggested any. Needs `Topic::Context`.
pub fn categories<'a>(records: &'a [Record], session: &str) -> &'a [String] {
    let own = records.iter().rev().filter(|it| it.actor.session == session);
    let mut suggested = own.filter_map(|it| match &it.event {
        Event::Prompted { categories } if !categories.is_empty() => Some(&categories[..]),
        _ => None,
    });
    suggested.next().unwrap_or_default()
}

/// Each edit once, as it was last seen, without those that failed. Needs `Topic::Edits`.
pub fn edits(records: &[Record]) -> Vec<(&Record, &Edited)> {
    let mut edits: Vec<Option<(&Record, &Edited)>> = Vec::new();
    let mut latest: HashMap<(&Actor, &Option<String>, &str), usize> = HashMap::new();
    for record in records {
        let Event::Edited(edit) = &record.event else { continue };
        let earlier = latest.insert((&record.actor, &edit.call, &edit.path), edits.len());
        let is_outcome_of = |at: &usize| {
            let was_proposed = edits[*at].is_some_and(|it| it.1.stage == Stage::Proposed);
            was_proposed && edit.stage != Stage::Proposed
        };
        if let Some(at) = earlier.filter(is_outcome_of) {
            edits[at] = None;
        }
        edits.push((edit.stage != Stage::Failed).then_some((record, edit)));
    }
    edits.into_iter().flatten().collect()
}

/// Needs `Topic::Runs`.
pub fn runs(records: &[Record]) -> impl DoubleEndedIterator<Item = (&Record, &Run)> {
    records.iter().filter_map(|record| match &record.event {
        Event::Ran(run) => Some((record, run)),
        _ => None,
    })
}
