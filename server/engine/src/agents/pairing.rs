//! What the hook asks of a pairing mode.

use forewarn_gate::pairing::{self, Entry, Mode, Pairing};
use forewarn_gate::{Actor, Event, Objection, Record, Topic};
use forewarn_host::{Store, Whose};

use super::Site;
use crate::Error;

impl Site {
    /// `edits` are one call's: each path from the top, and how many lines change.
    pub(crate) fn pairing_objections(
        &self,
        store: &Store,
        actor: &Actor,
        edits: &[(&str, usize)],
    ) -> Result<Vec<Objection>, Error> {
        Ok(pairing::objections(&records_for(store, actor)?, edits))
    }

    /// Takes the person's prompt as a check-in, and gives the mode's terms as context.
    pub(crate) fn pairing_on_prompt(
        &self,
        store: &Store,
        actor: &Actor,
    ) -> Result<Option<String>, Error> {
        let records = records_for(store, actor)?;
        let Some(pairing) = Pairing::latest(&records).filter(Pairing::is_active) else {
            return Ok(None);
        };
        if pairing.mode == Mode::Driver && pairing.lines_unheard(&records) > 0 {
            store.append(actor, &Event::Pairing(Entry::CheckedIn))?;
        }
        let (mode, terms) = (pairing.mode.name(), pairing.terms(&records));
        Ok(Some(format!("The person is pairing with the agent, in {mode} mode. {terms}")))
    }
}

/// No more than the mode needs.
fn records_for(store: &Store, actor: &Actor) -> Result<Vec<Record>, Error> {
    let whose = Whose::With(&actor.session);
    let records = store.records(whose, &[Topic::Pairing])?;
    Ok(match pairing::active(&records) {
        Some(Mode::Driver) => store.records(whose, &[Topic::Pairing, Topic::Edits])?,
        Some(Mode::Debug) => store.records(whose, &[Topic::Pairing, Topic::Runs])?,
        Some(Mode::Tdd) => store.records(whose, &[Topic::Pairing, Topic::Edits, Topic::Runs])?,
        _ => records,
    })
}
