//! What `init` will change, or has changed.

use forewarn_gate::skills::FILE_NAME;
use forewarn_gate::wiring::{Client, disables_hooks};
use serde::Serialize;

use super::detect::hooks_can_start;
use super::draft::{Draft, Staged};
use crate::Rendered;
use crate::page::Page;
use crate::words::count;

#[derive(Serialize)]
pub(super) struct InitReport {
    pub(super) status: Status,
    pub(super) undo: bool,
    clients: Vec<Client>,
    changes: Vec<Change>,
    pub(super) notes: Vec<String>,
    /// For `--confirm`.
    token: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Status {
    Planned,
    Written,
    Unchanged,
}

#[derive(Serialize)]
struct Change {
    path: String,
    /// `create`, `update` or `delete`.
    action: &'static str,
    /// What goes into the file, or with `--undo` comes out.
    what: Vec<String>,
}

impl InitReport {
    pub(super) fn new(draft: &Draft<'_>, clients: &[Client], undo: bool) -> Self {
        let mut changes: Vec<Change> = draft.changes().map(Change::new).collect();
        changes.sort_by_key(|it| it.skill().map(|(dir, _)| (dir.to_owned(), it.action)));
        let status = if changes.is_empty() { Status::Unchanged } else { Status::Planned };
        let mut notes = draft.notes.clone();
        if !undo {
            notes.extend(cautions(draft, clients));
        }
        Self { status, undo, clients: clients.to_vec(), changes, notes, token: draft.token() }
    }

    pub(super) fn question(&self) -> String {
        format!("{} {}?", if self.undo { "Unwire" } else { "Wire" }, self.scope())
    }

    fn scope(&self) -> String {
        format!("{} ({})", self.titles(), count(self.changes.len(), "file"))
    }

    fn titles(&self) -> String {
        self.clients.iter().map(|it| it.title()).collect::<Vec<&str>>().join(", ")
    }

    pub(super) fn rendered(&self) -> Rendered {
        let mut page = Page::new("Coding agents");
        let (titles, scope) = (self.titles(), self.scope());
        page.paragraph(match (self.status, self.undo) {
            (Status::Planned, false) => format!("To wire {scope}, `init` will add:"),
            (Status::Planned, true) => format!("To unwire {scope}, `init` will take back:"),
            (Status::Written, false) => {
                format!("Wired {scope}. Restart the agent. `forewarn init --undo` takes this back.")
            }
            (Status::Written, true) => format!("Unwired {scope}."),
            (Status::Unchanged, false) => format!("Nothing to add: already wired for {titles}."),
            (Status::Unchanged, true) => "Nothing to take back.".into(),
        });
        let is_alike = |a: &Change, b: &Change| {
            a.action == b.action && a.skill().zip(b.skill()).is_some_and(|(a, b)| a.0 == b.0)
        };
        page.nested_list(self.changes.chunk_by(is_alike).map(|alike| {
            let Change { path, action, what } = &alike[0];
            let Some((dir, _)) = alike[0].skill() else {
                let what = what.iter().filter(|_| self.status == Status::Planned).cloned();
                return [format!("{action} `{path}`")].into_iter().chain(what).collect();
            };
            let names: Vec<&str> = alike.iter().filter_map(|it| Some(it.skill()?.1)).collect();
            vec![format!(
                "{action} {} in `{dir}`: {}",
                count(names.len(), "skill"),
                names.join(", ")
            )]
        }));
        if !self.notes.is_empty() {
            page.heading("Notes").list(self.notes.iter().cloned());
        }
        Rendered::new(self, &page)
    }
}

impl Change {
    fn new(Staged { name, before, after, what, .. }: &Staged) -> Self {
        let action = match (before, after) {
            (None, _) => "create",
            (_, None) => "delete",
            _ => "update",
        };
        Self { path: name.clone(), action, what: what.clone() }
    }

    /// The folder of skills, and the skill's own in it.
    fn skill(&self) -> Option<(&str, &str)> {
        self.path.strip_suffix(FILE_NAME)?.trim_end_matches('/').rsplit_once('/')
    }
}

/// What would keep the hooks from running.
fn cautions(draft: &Draft<'_>, clients: &[Client]) -> Vec<String> {
    let mut cautions = Vec::new();
    if !hooks_can_start(draft.files.disk, draft.site) {
        cautions.push(
            "`forewarn` is not on PATH. The hooks start it by that name, so until it is, no call is \
             checked."
                .into(),
        );
    }
    if clients.contains(&Client::Codex) {
        cautions.push(
            "Codex skips these hooks until you trust the project, and then the hooks in `/hooks`."
                .into(),
        );
    }
    if clients.contains(&Client::ClaudeCode) {
        let settings = draft.text(&Client::ClaudeCode.hooks_path()).ok().flatten();
        if settings.is_some_and(|it| disables_hooks(&it)) {
            cautions.push("Claude Code runs no hook while `disableAllHooks` is set.".into());
        }
    }
    cautions
}
