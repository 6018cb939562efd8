//! The section on coding agents: which are wired, whether their hooks fire, and their skills.

use std::path::PathBuf;

use forewarn_base::{ReadError, Snapshot};
use forewarn_gate::skills::Source;
use forewarn_gate::skills::stamp::{Origin, origin};
use forewarn_gate::wiring::{Client, Piece, disables_hooks};
use forewarn_gate::{Event, Topic};
use forewarn_host::{SessionInfo, Whose, now};
use serde_json::{Value, json};

use super::{Entry, Section, Visit};
use crate::Error;
use crate::agents::Site;
use crate::commands::init::hooks_can_start;
use crate::commands::skill::{Listing, spell};
use crate::words::count;

const RECENT_MILLISECONDS: i64 = 7 * 24 * 60 * 60 * 1000;
const MOST_FAILURES: usize = 5;

/// What the store says.
#[derive(Default)]
struct Activity {
    /// The latest first.
    sessions: Vec<SessionInfo>,
    /// When, and what. The latest first.
    failures: Vec<(i64, String)>,
}

/// A client's hooks, in the project's settings and the user's.
struct Wiring {
    client: Client,
    files: Vec<String>,
    has_server: bool,
    problems: Vec<String>,
}

pub(super) fn agents(visit: &Visit<'_>) -> Section {
    let site = &Site::around(visit.files, visit.cwd);
    let (activity, fault) = match Activity::read(site) {
        Ok(activity) => (activity, None),
        Err(error) => (Activity::default(), Some(error.to_string())),
    };
    let wirings = Client::ALL.map(|client| Wiring::read(visit, site, client));
    let mut entries: Vec<Entry> = wirings.iter().filter_map(|it| it.entry(&activity)).collect();
    let is_wired = wirings.iter().any(|it| !it.files.is_empty());
    let is_found = hooks_can_start(visit.files.disk, site);
    let lost = (is_wired && !is_found).then(|| {
        "`forewarn` is not on PATH, where the hooks look for it, so no call is checked.".to_owned()
    });
    let last = activity.last_hook(None);
    let hooks = match &last {
        Some((client, event, at)) => {
            Entry::fine(format!("Last hook event: `{event}` from {client}, {}", age(*at)))
        }
        None if is_wired => Entry::idle("No hook event yet").problems(fault.is_none().then(|| {
            "Hooks are installed, but have never fired. Restart the agent in this project, and look \
             at its own list of hooks."
                .to_owned()
        })),
        None => Entry::idle("No coding agent is wired").detail("`forewarn init` does that"),
    };
    let failures = activity.failures.iter().take(MOST_FAILURES);
    let failures = failures.map(|(at, what)| format!("A call went unchecked {}: {what}", age(*at)));
    entries.push(hooks.problems(lost.into_iter().chain(fault).chain(failures)));
    let listing = Listing::read(visit.files, site, visit.cwd);
    entries.push(skills(&listing));
    let failures = activity.failures.iter().map(|(at, what)| json!({"at": at, "what": what}));
    let data = json!({
        "clients": wirings.iter().map(|it| it.data(&activity)).collect::<Value>(),
        "onPath": is_found,
        "lastHook": last.map(hook_data),
        "failures": failures.collect::<Value>(),
        "skills": listing.skills.len(),
    });
    Section { title: "Coding agents", entries, data: ("agents", data) }
}

/// Faults of form in other people's skills are not this project's problems.
fn skills(listing: &Listing) -> Entry {
    let (own, others): (Vec<_>, Vec<_>) =
        listing.skills.iter().partition(|it| it.source == Source::Project);
    let own =
        own.into_iter().flat_map(|it| it.problems.iter().map(|problem| format!("{problem}.")));
    let entry = Entry::fine(listing.tally())
        .problems(listing.unreadable.iter().map(|it| it.sentence()).chain(own));
    match others.iter().map(|it| it.problems.len()).sum() {
        0 => entry,
        number => entry.detail(format!(
            "`forewarn skill list` shows {} in skills outside the project",
            count(number, "problem")
        )),
    }
}

impl Activity {
    fn read(site: &Site) -> Result<Self, Error> {
        let Some(store) = site.existing_store()? else { return Ok(Self::default()) };
        let lapses = store.records(Whose::Everyone, &[Topic::Lapses])?.into_iter().rev();
        let recent = lapses.take_while(|it| now() - it.at < RECENT_MILLISECONDS);
        let failures = recent.filter_map(|it| match it.event {
            Event::Failed { what } => Some((it.at, what)),
            _ => None,
        });
        Ok(Self { sessions: store.sessions()?, failures: failures.collect() })
    }

    /// Its client, its event and its time.
    fn last_hook(&self, of: Option<Client>) -> Option<(&str, &str, i64)> {
        self.sessions.iter().find_map(|session| {
            let (client, event) = session.last_hook.as_ref()?;
            of.is_none_or(|it| it.id() == client).then_some((&**client, &**event, session.seen))
        })
    }
}

impl Wiring {
    fn read(visit: &Visit<'_>, site: &Site, client: Client) -> Self {
        let (hooks, mut missing) = (client.hooks(), client.events().to_vec());
        let mut wiring =
            Self { client, files: Vec::new(), has_server: false, problems: Vec::new() };
        let mut switched_off = None;
        for path in hook_files(site, client) {
            let name = spell(site, visit.cwd, &path);
            let text = match visit.files.text(&path) {
                Err(ReadError::Missing) => continue,
                read => read.map_err(|it| it.to_string()),
            };
            match text
                .and_then(|text| Ok((hooks.is_in(&text)?, hooks.missing_events(&text)?, text)))
            {
                Err(cause) => wiring.problems.push(format!("`{name}` cannot be read: {cause}.")),
                Ok((has_hooks, lacks, text)) => {
                    missing.retain(|event| lacks.contains(event));
                    switched_off = switched_off.or(disables_hooks(&text).then(|| name.clone()));
                    if matches!(&hooks, Piece::File(ours) if is_outdated(&text, ours)) {
                        wiring.problems.push(format!(
                            "`{name}` is from another version: run `forewarn init`."
                        ));
                    }
                    wiring.files.extend(has_hooks.then_some(name));
                }
            }
        }
        if !wiring.files.is_empty() {
            wiring.problems.extend(switched_off.map(|name| {
                format!("`disableAllHooks` in `{name}` switches the hooks off: remove it.")
            }));
            wiring.problems.extend((!missing.is_empty()).then(|| {
                format!("No hook on {}: run `forewarn init {}`.", missing.join(", "), client.id())
            }));
        }
        let mut servers =
            client.server_files().iter().map(|it| visit.files.text(&site.root.join(it)));
        wiring.has_server =
            servers.any(|it| it.is_ok_and(|it| client.server().is_in(&it) == Ok(true)));
        wiring
    }

    /// A team wires more clients than one person uses, so a silent one is no problem by itself.
    fn entry(&self, activity: &Activity) -> Option<Entry> {
        let (title, last) = (self.client.title(), activity.last_hook(Some(self.client)));
        let heading = match &self.files[..] {
            [] if self.problems.is_empty() && !self.has_server && last.is_none() => return None,
            [] => format!("{title}: no hooks found"),
            files => format!("{title}: hooks in `{}`", files.join("`, `")),
        };
        let entry = match last {
            Some((_, event, at)) => {
                Entry::fine(heading).detail(format!("last `{event}`, {}", age(at)))
            }
            None if self.files.is_empty() => Entry::idle(heading),
            None if self.client == Client::Codex => Entry::idle(heading)
                .detail("never fired: Codex waits until they are trusted in `/hooks`"),
            None => Entry::idle(heading).detail("never fired"),
        };
        let entry = if self.has_server { entry.detail("has the MCP server") } else { entry };
        Some(entry.problems(self.problems.iter().cloned()))
    }

    fn data(&self, activity: &Activity) -> Value {
        json!({
            "client": self.client,
            "wired": !self.files.is_empty(),
            "hooks": self.files,
            "mcp": self.has_server,
            "lastHook": activity.last_hook(Some(self.client)).map(hook_data),
        })
    }
}

fn hook_files(site: &Site, client: Client) -> Vec<PathBuf> {
    let local =
        (client == Client::ClaudeCode).then(|| site.root.join(".claude/settings.local.json"));
    let user = site.user_dir(client).map(|dir| dir.join(client.hooks_file().1));
    [site.root.join(client.hooks_path())].into_iter().chain(local).chain(user).collect()
}

fn is_outdated(text: &str, ours: &str) -> bool {
    origin(text) == Origin::Untouched && !text.lines().eq(ours.lines())
}

fn hook_data((client, event, at): (&str, &str, i64)) -> Value {
    json!({"client": client, "event": event, "at": at, "ageSeconds": seconds_since(at)})
}

fn seconds_since(at: i64) -> usize {
    usize::try_from((now() - at) / 1000).unwrap_or(0)
}

fn age(at: i64) -> String {
    let seconds = seconds_since(at);
    let units = [(86_400, "day"), (3_600, "hour"), (60, "minute")];
    let (length, unit) = units.into_iter().find(|it| seconds >= it.0).unwrap_or((1, "second"));
    format!("{} ago", count(seconds / length, unit))
}
