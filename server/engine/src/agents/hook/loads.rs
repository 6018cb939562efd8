//! Noticing that a skill's text has reached the model, and handing over what the person loaded.

use forewarn_gate::skills::Skill;
use forewarn_gate::{Actor, Event, Load, Record, Topic, offers};
use forewarn_host::{Whose, now};

use super::Hook;
use crate::Error;

/// Clients cut longer context short, and half a skill is not loaded.
const MOST_DELIVERED: usize = 9000;
/// A pasted script has many words that start with `$`, and each costs a search.
const MOST_MENTIONS: usize = 16;

impl Hook<'_> {
    pub(super) fn credit(&self, name: &str, by: Load) -> Result<(), Error> {
        self.record(&Event::SkillLoaded { skill: self.skills().canonical(name), by }).map(drop)
    }

    /// What is typed after a slash may be any command, or a word of the prompt.
    pub(super) fn credit_if_known(&self, name: &str, by: Load) -> Result<(), Error> {
        self.skills().find(name).map_or(Ok(()), |_| self.credit(name, by))
    }

    /// Hooks that are wired for "before" alone never hear a skill tool's call end. Until one has in
    /// this session, asking for a skill that the tool can load counts as loading it.
    pub(super) fn credit_request(&self, name: &str) -> Result<(), Error> {
        let is_end = |it: &Record| {
            matches!(
                it.event,
                Event::SkillLoaded { by: Load::Tool, .. } | Event::SkillFailed { .. }
            )
        };
        let can_load = |it: Skill| it.is_model_invocable && it.is_seen_by(self.call.client);
        if self.records(&[Topic::Context])?.iter().any(is_end)
            || !self.skills().find(name).is_some_and(can_load)
        {
            return Ok(());
        }
        self.credit(name, Load::Requested)
    }

    /// Clients with no event for it load a skill that the prompt names: Codex as `$name`, and
    /// Cursor as `/name`.
    pub(super) fn credit_mentions(&self, prompt: &str) -> Result<(), Error> {
        if self.call.abilities.has_skill_tool {
            return Ok(());
        }
        let words = prompt.split_whitespace().map(|it| it.trim_end_matches(['.', ',', ';', ':']));
        let (mark, skills) = (if self.call.client == "codex" { '$' } else { '/' }, self.skills());
        let is_seen =
            |name: &&str| skills.find(name).is_some_and(|it| it.is_seen_by(self.call.client));
        let names = words.filter_map(|it| it.strip_prefix(mark)).filter(|it| !it.contains('/'));
        names
            .take(MOST_MENTIONS)
            .filter(is_seen)
            .try_for_each(|name| self.credit(name, Load::Typed))
    }

    /// The text of the skills that the person has loaded for this agent, which then count as its
    /// own. The caller must get all of it to the model.
    pub(super) fn deliver(&self) -> Result<Vec<String>, Error> {
        // Offers are the person's, whose records are few, so most calls read no more than those.
        let offers = self.store.recent(&Actor::PERSON.session, Topic::Context, 64)?;
        if !offers.iter().any(|it| offers::is_live(it, now())) {
            return Ok(Vec::new());
        }
        let everyone = || self.store.records(Whose::Everyone, &[Topic::Context, Topic::Refusals]);
        let due =
            offers::due(&self.records(&[Topic::Context])?, &self.call.actor, now(), everyone)?;
        let (mut texts, mut room) = (Vec::new(), MOST_DELIVERED);
        for skill in due.iter().filter_map(|name| self.skills().find(name)) {
            // One that is left out waits for the next call, or for the agent to load it.
            let Some(left) = room.checked_sub(skill.text.len()) else { continue };
            room = left;
            self.credit(&skill.name, Load::Delivered)?;
            texts.push(format!(
                "The person loaded the skill `{}` for you:\n\n{}",
                skill.name,
                skill.text.trim()
            ));
        }
        Ok(texts)
    }
}
