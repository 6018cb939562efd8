//! The skills that the person has loaded for an agent, and whose text it has yet to get.

use crate::{Actor, Event, Ground, Record};

/// After this many milliseconds, a load was for the person's own reading.
const LIFETIME: i64 = 60 * 60 * 1000;

pub fn is_live(record: &Record, now: i64) -> bool {
    matches!(record.event, Event::SkillOffered { .. }) && now - record.at < LIFETIME
}

/// Those that are due to `actor`: no agent has received them, or it was refused for want of them.
/// `context` is the session's `Topic::Context`. `everyone` gives all sessions' `Topic::Context`
/// and `Topic::Refusals`, and is asked only if an offer is live.
pub fn due<E>(
    context: &[Record],
    actor: &Actor,
    now: i64,
    everyone: impl FnOnce() -> Result<Vec<Record>, E>,
) -> Result<Vec<String>, E> {
    let mut offers: Vec<(i64, &String)> = Vec::new();
    for record in context {
        match &record.event {
            Event::SkillOffered { skill } if is_live(record, now) => {
                offers.retain(|it| it.1 != skill);
                offers.push((record.id, skill));
            }
            Event::SkillLoaded { skill, .. } if record.actor == *actor => {
                offers.retain(|it| it.1 != skill);
            }
            _ => {}
        }
    }
    let loaded = crate::session::loaded(context, actor);
    offers.retain(|it| !loaded.contains(it.1));
    if offers.is_empty() {
        return Ok(Vec::new());
    }
    let records = everyone()?;
    let is_due = |(id, skill): &(i64, &String)| {
        let is_taken = records.iter().any(|it| {
            let is_load = matches!(&it.event, Event::SkillLoaded { skill: it, .. } if it == *skill);
            is_load && it.id > *id && !it.actor.is_person()
        });
        let was_refused = records.iter().filter(|it| it.actor == *actor && it.id < *id).any(|it| {
            let Event::Refused(refused) = &it.event else { return false };
            refused
                .objections
                .iter()
                .any(|it| it.ground == Ground::MissingSkill && it.subject == **skill)
        });
        !is_taken || was_refused
    };
    Ok(offers.iter().filter(|it| is_due(it)).map(|it| it.1.clone()).collect())
}
