//! The result of `audit`.

use forewarn_gate::audit::{Audit, Check, Status, Verdict};
use forewarn_gate::policy::quoted;
use forewarn_host::SessionInfo;
use serde::Serialize;

use crate::page::Page;
use crate::words::count;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct AuditReport {
    #[serde(flatten)]
    audit: Audit,
    /// Empty unless the score is poor.
    fixes: Vec<String>,
    session: Option<String>,
    client: Option<String>,
    /// Of the session's last event.
    last_seen: Option<String>,
    compared_with: Option<String>,
}

impl AuditReport {
    pub(super) fn new(
        audit: Audit,
        session: Option<SessionInfo>,
        compared_with: Option<String>,
    ) -> Self {
        let fixes = audit.checks.iter().filter(|_| audit.verdict == Verdict::NeedsFixes);
        let seen = session.as_ref().and_then(|it| jiff::Timestamp::from_millisecond(it.seen).ok());
        Self {
            fixes: fixes.filter_map(|it| it.result.fix.clone()).collect(),
            last_seen: seen.map(|it| format!("{it:.0}")),
            client: session.as_ref().and_then(|it| Some(it.last_hook.as_ref()?.0.clone())),
            session: session.map(|it| it.id),
            compared_with,
            audit,
        }
    }

    pub(super) fn page(&self) -> Page {
        let mut page = Page::new("Audit");
        page.paragraph(self.verdict()).paragraph(self.subject());
        for status in [Status::Missing, Status::Unknown, Status::Compliant, Status::NotApplicable] {
            let item = |it: &Check| format!("{}: {}", it.title, it.result.proof);
            if self.with(status).next().is_some() {
                page.heading(status.words()).list(self.with(status).map(item));
            }
        }
        if !self.fixes.is_empty() {
            page.heading("Fixes").list(self.fixes.iter().cloned());
        }
        page
    }

    fn with(&self, status: Status) -> impl Iterator<Item = &Check> {
        self.audit.checks.iter().filter(move |it| it.result.status == status)
    }

    fn verdict(&self) -> String {
        let applicable = self.audit.checks.len() - self.with(Status::NotApplicable).count();
        let (passed, all) = (self.with(Status::Compliant).count(), count(applicable, "check"));
        let words = match self.audit.verdict {
            Verdict::Compliant => "Compliant",
            Verdict::Partial => "Gaps remain",
            Verdict::NeedsFixes => "Needs fixes",
            Verdict::NothingToAudit => return "Nothing to audit: no check applies.".into(),
        };
        format!("{words}: {}%, {passed} of {all}.", self.audit.score.unwrap_or_default())
    }

    fn subject(&self) -> String {
        let client = self.client.as_ref().map_or(String::new(), |it| format!(" of {it}"));
        let who = match self.session.as_ref().zip(self.last_seen.as_ref()) {
            Some((id, seen)) => format!("Session `{id}`{client}, last seen {seen}."),
            None => "Your own work, with no agent.".into(),
        };
        let base = match &self.compared_with {
            Some(base) => format!("Files were compared with {base}."),
            None => "There is no git history to compare the files with.".into(),
        };
        format!("{who} Categories: {}. {base}", quoted(&self.audit.categories))
    }
}
