//! What the rules say of the files that a call reads or writes.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use forewarn_gate::policy::{Subject, Target};
use forewarn_gate::shell::Scaffolding;
use forewarn_gate::{Event, Load, ToolCall, Topic, session};
use forewarn_host::now;
use forewarn_migrations::{Request, Scaffold, Settings, scaffold};

use super::Hook;
use crate::Error;
use crate::project::Project;

/// Of a session's newest records, among which its last prompt usually is.
const FEW: u32 = 8;
const DAY_MS: u64 = 24 * 60 * 60 * 1000;

/// What the session's records say of the agent. Each part is read for the first file that needs it.
#[derive(Default)]
pub(super) struct Context {
    categories: Option<Vec<String>>,
    loaded: Option<BTreeSet<String>>,
}

impl Hook<'_> {
    /// Of reading a file, or of a change that adds `new_text` to it.
    pub(super) fn target(
        &self,
        tool: &ToolCall,
        path: &Path,
        new_text: Option<&str>,
        is_read: bool,
    ) -> Result<Target, Error> {
        let Context { categories, loaded } = &mut *self.context.borrow_mut();
        let subject = Subject {
            path,
            new_text,
            categories: kept(categories, || self.categories())?.as_slice(),
            agent_name: self.call.agent_name.as_deref(),
            tool: &tool.tool,
            is_read,
            is_agent: true,
        };
        let demands = self.policy().demands(&subject);
        if demands.required.is_empty() {
            return Ok(demands);
        }
        Ok(self.policy().settle(demands, self.skills(), kept(loaded, || self.loaded())?))
    }

    /// A file like the one that our own command would write. Nothing if that would ask or fail.
    pub(super) fn new_migration(&self, Scaffolding { from, dir }: &Scaffolding) -> Option<PathBuf> {
        let dir = dir.as_deref();
        let project =
            Project::around(self.files, dir.unwrap_or(from), Some(from), Settings::default());
        // The name stays the same all day, so that a waiver for it fits the next try.
        let today = Duration::from_millis(now().unsigned_abs() / DAY_MS * DAY_MS);
        let now = SystemTime::UNIX_EPOCH + today;
        let request = Request { description: "new", from, dir, now };
        match scaffold(self.files, &project.root, &project.overrides, request).ok()? {
            Scaffold::Ready(plan) => Some(self.in_project(&plan.create.first()?.path)),
            _ => None,
        }
    }

    fn categories(&self) -> Result<Vec<String>, Error> {
        let session = &self.call.actor.session;
        let mut latest = self.store.recent(session, Topic::Context, FEW)?;
        if latest.len() == FEW as usize && session::categories(&latest, session).is_empty() {
            latest = self.records(&[Topic::Context])?;
        }
        Ok(session::categories(&latest, session).to_vec())
    }

    /// With the skills that a sub-agent's definition lists, which it has until it is compacted.
    fn loaded(&self) -> Result<BTreeSet<String>, Error> {
        let (records, actor) = (self.records(&[Topic::Context])?, &self.call.actor);
        let mut loaded = session::loaded(&records, actor);
        let was_compacted =
            records.iter().any(|it| it.actor == *actor && it.event == Event::Compacted);
        let agent = self.call.agent_name.iter().filter(|_| !was_compacted);
        for name in agent.flat_map(|it| self.skills().preloaded_by(it)) {
            if loaded.insert(self.skills().canonical(&name)) {
                self.credit(&name, Load::Preloaded)?;
            }
        }
        Ok(loaded)
    }
}

fn kept<T>(place: &mut Option<T>, read: impl FnOnce() -> Result<T, Error>) -> Result<&T, Error> {
    let value = place.take().map_or_else(read, Ok)?;
    Ok(place.insert(value))
}
