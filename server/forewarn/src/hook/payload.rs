//! An event's fields. Clients add and rename them often, so none is required to have one type.

use std::path::{Path, PathBuf};

use forewarn_base::folded;
use forewarn_gate::{Abilities, Actor, HookCall, Moment};
use serde_json::Value;

pub struct Payload {
    pub fields: Value,
    /// Absolute.
    pub cwd: PathBuf,
    /// The client's name for `cwd`, if that is no path on this system, as between Windows and WSL.
    foreign_cwd: Option<String>,
}

/// For events that name no session. An empty id would be the person's.
const UNNAMED_SESSION: &str = "unnamed";

impl Payload {
    /// `started_in` is the hook's own working folder.
    pub fn new(fields: Value, started_in: &Path) -> Self {
        let roots = fields["workspace_roots"].as_array().into_iter().flatten();
        let roots: Vec<String> = roots.filter_map(Value::as_str).map(slashed).collect();
        let current = roots.iter().find(|root| started_in.starts_with(root)).or(roots.first());
        let named = word(&fields, &["cwd", "directory"]).map(slashed).or(current.cloned());
        let foreign_cwd = named.clone().filter(|it| is_foreign(it));
        let cwd = started_in.join(named.filter(|it| !is_foreign(it)).unwrap_or_default());
        Self { fields, cwd: folded(&cwd), foreign_cwd }
    }

    pub fn word(&self, keys: &[&str]) -> Option<&str> {
        word(&self.fields, keys)
    }

    pub fn event(&self) -> Result<&str, String> {
        self.word(&["hook_event_name", "hook", "event", "type"])
            .ok_or_else(|| "the hook's input names no event".to_owned())
    }

    pub fn named_session(&self) -> Option<&str> {
        self.word(&[
            "parent_conversation_id",
            "conversation_id",
            "session_id",
            "sessionID",
            "sessionId",
        ])
    }

    /// A call by the session's main agent, or by the sub-agent that the usual fields name.
    pub fn call(
        &self,
        client: &'static str,
        event: &str,
        moment: Moment,
        abilities: Abilities,
    ) -> HookCall {
        let session = self.named_session().unwrap_or(UNNAMED_SESSION).to_owned();
        let agent = self.sub_agent().unwrap_or_default();
        HookCall {
            client,
            event: event.to_owned(),
            actor: Actor { session, agent: agent.to_owned() },
            agent_name: self.word(&["agent_type", "subagent_type", "agent"]).map(str::to_owned),
            cwd: self.cwd.clone(),
            moment,
            abilities,
        }
    }

    fn sub_agent(&self) -> Option<&str> {
        self.word(&["agent_id", "subagent_id", "agentID"])
    }

    pub fn prompt(&self) -> Moment {
        // A sub-agent's task is not a word from the person.
        if self.sub_agent().is_some() {
            return Moment::Start;
        }
        Moment::Prompt(self.word(&["prompt"]).unwrap_or_default().to_owned())
    }

    /// A path of the client's, made absolute.
    pub fn path(&self, name: &str) -> PathBuf {
        let name = slashed(name);
        let inside = self.foreign_cwd.as_deref().and_then(|cwd| {
            let (start, rest) = name.split_at_checked(cwd.trim_end_matches('/').len())?;
            let is_inside = start.eq_ignore_ascii_case(cwd.trim_end_matches('/'));
            rest.strip_prefix('/').or(rest.is_empty().then_some("")).filter(|_| is_inside)
        });
        match inside {
            Some(rest) => folded(&self.cwd.join(rest)),
            None if is_foreign(&name) => folded(&Path::new("/").join(name)),
            None => folded(&self.cwd.join(name)),
        }
    }
}

/// The first of these fields that is there and is not null.
pub fn field<'a>(object: &'a Value, keys: &[&str]) -> &'a Value {
    keys.iter().map(|key| &object[key]).find(|it| !it.is_null()).unwrap_or(&Value::Null)
}

/// The first of these fields that is a string with something in it.
pub fn word<'a>(object: &'a Value, keys: &[&str]) -> Option<&'a str> {
    keys.iter().filter_map(|key| object[key].as_str()).find(|it| !it.trim().is_empty())
}

pub fn is_set(object: &Value, keys: &[&str]) -> bool {
    keys.iter().any(|key| object[key] == true || object[key] == "true")
}

/// Some clients send an object as a string of JSON.
pub fn unpacked(value: &Value) -> Value {
    let inner = value.as_str().and_then(|it| serde_json::from_str(it).ok());
    inner.filter(Value::is_object).unwrap_or_else(|| value.clone())
}

/// With `/` alone between its parts, and without the one that Cursor puts before a drive.
fn slashed(path: &str) -> String {
    let path = path.strip_prefix(r"\\?\").unwrap_or(path).replace('\\', "/");
    path.strip_prefix('/').filter(|rest| has_drive(rest)).map(str::to_owned).unwrap_or(path)
}

fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':', b'/', ..] if letter.is_ascii_alphabetic())
}

fn is_foreign(path: &str) -> bool {
    has_drive(path) && !cfg!(windows)
}
