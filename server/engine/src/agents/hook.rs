//! Answers one hook call.

use std::path::Path;

use forewarn_gate::{Actor, Answer, Event, HookCall};

use super::Site;
use crate::Engine;

impl Engine {
    /// Never fails: our own failure lets the call through, and is recorded.
    pub fn hook(&self, call: &HookCall) -> Answer {
        let site = Site::around(&self.session().files, &call.cwd);
        let hook = Some((call.client, call.event.as_str()));
        let seen = site.store().and_then(|it| Ok(it.see(&call.actor.session, hook)?));
        Answer { notice: seen.err().map(|it| it.to_string()), ..Answer::default() }
    }

    /// Records a failure of the front end, such as input that it could not read. `what` must not
    /// quote that input.
    pub fn hook_failed(&self, cwd: &Path, actor: &Actor, what: &str) {
        let store = Site::around(&self.session().files, cwd).store();
        // There is nowhere left to record that this failed too.
        let _ = store.map(|it| it.append(actor, &Event::Failed { what: what.to_owned() }));
    }
}
