//! Answers one hook call.

mod after;
mod before;
mod intent;
mod loads;
mod settings;
mod targets;
mod wording;

use std::cell::{OnceCell, RefCell};
use std::path::Path;

use forewarn_gate::policy::{Mode, Policy};
use forewarn_gate::skills::Skills;
use forewarn_gate::{Actor, Answer, Event, HookCall, Load, Moment, Record, Topic, session};
use forewarn_host::{Overlay, Store, Whose, tree_now};

use super::Site;
use crate::error::guard;
use crate::{Engine, Error};

/// The one client that may send an event twice, as it also runs Claude Code's hooks.
const REPEATING_CLIENT: &str = "cursor";

/// What answering a call needs. Whatever costs time is read only once it is asked for.
struct Hook<'a> {
    engine: &'a Engine,
    files: &'a Overlay<'a>,
    site: &'a Site,
    store: &'a Store,
    call: &'a HookCall,
    policy: OnceCell<Policy<'a>>,
    skills: OnceCell<Skills<'a>>,
    context: RefCell<targets::Context>,
}

impl Engine {
    /// Never fails: our own failure lets the call through, and is recorded.
    pub fn hook(&self, call: &HookCall) -> Answer {
        let bug = |panic| Error(format!("a bug of Forewarn's own ({panic})"));
        let mut answer =
            guard(|| self.answer(call)).map_err(bug).flatten().unwrap_or_else(|error| {
                // A panic's message may quote the text that it stumbled on.
                let what = error.0.split(" (").next().unwrap_or_default();
                self.hook_failed(&call.cwd, &call.actor, &format!("{}: {what}", call.event));
                let notice = format!("Forewarn let this call through unchecked: {error}");
                Answer { notice: Some(notice), ..Answer::default() }
            });
        if !call.abilities.takes_context {
            answer.context.clear();
        }
        answer
    }

    /// Records a failure of the front end, such as input that it could not read. `what` must not
    /// quote that input.
    pub fn hook_failed(&self, cwd: &Path, actor: &Actor, what: &str) {
        let store = Site::around(&self.session().files, cwd).store();
        // There is nowhere left to record that this failed too.
        let _ = store.map(|it| it.append(actor, &Event::Failed { what: what.to_owned() }));
    }

    fn answer(&self, call: &HookCall) -> Result<Answer, Error> {
        let files = self.session().files;
        let site = Site::around(&files, &call.cwd);
        let store = site.store()?;
        store.see(&call.actor.session, Some((call.client, &call.event)))?;
        let (policy, skills, context) = Default::default();
        let (files, site, store) = (&files, &site, &store);
        let hook = Hook { engine: self, files, site, store, call, policy, skills, context };
        hook.answer()
    }
}

impl<'a> Hook<'a> {
    fn answer(&self) -> Result<Answer, Error> {
        let mut answer = Answer::default();
        match &self.call.moment {
            Moment::Start => self.start()?,
            Moment::Compacted => self.record(&Event::Compacted).map(drop)?,
            Moment::Prompt(prompt) => answer.context = self.prompt(prompt)?,
            Moment::SkillTyped(name) => self.credit_if_known(name, Load::Typed)?,
            Moment::Before(tool) => answer = self.before(tool)?,
            Moment::After(tool, outcome) => answer.context = self.after(tool, *outcome)?,
            Moment::Other => {}
        }
        if self.call.abilities.takes_context && answer.verdict.is_none() {
            answer.context.splice(..0, self.deliver()?);
        }
        Ok(answer)
    }

    /// Notes the files as they are, so that the audit does not blame the session for them.
    fn start(&self) -> Result<(), Error> {
        let records = self.records(&[Topic::Start])?;
        if records.iter().all(|it| it.actor.is_person()) {
            self.record(&Event::Started { tree: tree_now(&self.site.root, None) })?;
        }
        Ok(())
    }

    fn prompt(&self, prompt: &str) -> Result<Vec<String>, Error> {
        // Not every client reports a session's start.
        if self.records(&[Topic::Edits])?.iter().all(|it| it.actor.is_person()) {
            self.start()?;
        }
        self.credit_mentions(prompt)?;
        let (categories, earlier) =
            (self.policy().classify(prompt), self.records(&[Topic::Context])?);
        let is_new = categories != session::categories(&earlier, &self.call.actor.session);
        let advice =
            self.policy().advice(&categories).filter(|_| is_new && super::bypass().is_none());
        self.record(&Event::Prompted { categories })?;
        let pairing = self.site.pairing_on_prompt(self.store, &self.call.actor)?;
        Ok(advice.into_iter().chain(pairing).collect())
    }

    fn policy(&self) -> &Policy<'a> {
        self.policy.get_or_init(|| self.site.policy(self.files))
    }

    fn skills(&self) -> &Skills<'a> {
        let find = || self.site.skills(self.files, &self.call.cwd).for_client(self.call.client);
        self.skills.get_or_init(find)
    }

    /// In the mode `audit` the gate only records.
    fn tells_findings(&self) -> bool {
        super::bypass().is_none() && self.policy().mode != Mode::Audit
    }

    fn records(&self, topics: &[Topic]) -> Result<Vec<Record>, Error> {
        Ok(self.store.records(Whose::With(&self.call.actor.session), topics)?)
    }

    fn record(&self, event: &Event) -> Result<i64, Error> {
        Ok(self.store.append(&self.call.actor, event)?)
    }

    /// The call's id, if the client may have sent this event before.
    fn repeats<'i>(&self, id: &'i Option<String>) -> Option<&'i str> {
        id.as_deref().filter(|_| self.call.client == REPEATING_CLIENT)
    }

    /// Like `record`, but once for a call that the client sends twice.
    fn record_once(&self, id: &Option<String>, event: &Event) -> Result<i64, Error> {
        if self.repeats(id).is_none() {
            return self.record(event);
        }
        self.store.exclusively(|| {
            let stored = serde_json::json!(event);
            let recent = self.recent(event.topic())?;
            let twin = recent.iter().find(|it| serde_json::json!(it.event) == stored);
            twin.map_or_else(|| self.record(event), |it| Ok(it.id))
        })
    }

    /// The session's last few records, among which are those of any call that is under way.
    fn recent(&self, topic: Topic) -> Result<Vec<Record>, Error> {
        Ok(self.store.recent(&self.call.actor.session, topic, 64)?)
    }
}
