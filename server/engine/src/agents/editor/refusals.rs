//! Agents' open refusals, without the repeats of an agent that tries again.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use forewarn_base::{Finding, Severity};
use forewarn_gate::{Event, Ground, Objection, Record, refusals};
use serde_json::json;

use super::{Remark, Remedy};
use crate::rules::gate::AGENT_REFUSED;
use crate::rules::on_file;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Refusal {
    pub(super) id: i64,
    pub(super) at: i64,
    pub(super) session: String,
    pub(super) top: PathBuf,
    /// Those of which this is the session's latest refusal.
    pub(super) files: BTreeSet<PathBuf>,
    /// What a retry has in common with it.
    pub(super) matters: Vec<Matter>,
    /// All that a waiver would let pass.
    objections: Vec<Objection>,
    /// The missing skills, each with whether the person has queued it since.
    skills: Vec<(String, bool)>,
    /// These two come from the config.
    pub(super) severity: Severity,
    pub(super) folder: PathBuf,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Matter {
    File(PathBuf),
    /// An objection's reason: an agent that rewords a command is refused for the same one.
    Other(String),
}

/// Newest first.
pub(super) fn of(top: &Path, records: &[Record]) -> Vec<Refusal> {
    let offers: Vec<(i64, &String)> = records
        .iter()
        .filter_map(|record| match &record.event {
            Event::SkillOffered { skill } => Some((record.id, skill)),
            _ => None,
        })
        .collect();
    let mut open = refusals::open(records);
    open.sort_by_key(|(record, _)| std::cmp::Reverse(record.id));
    let mut met: HashSet<(&str, Matter)> = HashSet::new();
    let latest = open.into_iter().filter_map(|(record, objections)| {
        let matters = objections.iter().map(|it| match &it.path {
            Some(path) => Matter::File(top.join(path)),
            None => Matter::Other(it.reason.clone()),
        });
        let matters: Vec<Matter> =
            matters.filter(|it| met.insert((&record.actor.session, it.clone()))).collect();
        let files = matters.iter().filter_map(|it| match it {
            Matter::File(path) => Some(path.clone()),
            Matter::Other(_) => None,
        });
        let missing = objections.iter().filter(|it| it.ground == Ground::MissingSkill);
        let missing: BTreeSet<&String> = missing.map(|it| &it.subject).collect();
        let is_queued = |skill| offers.iter().any(|it| it.0 > record.id && it.1 == skill);
        (!matters.is_empty()).then(|| Refusal {
            id: record.id,
            at: record.at,
            session: record.actor.session.clone(),
            top: top.to_owned(),
            files: files.filter(|it| !it.is_dir()).collect(),
            matters: matters.clone(),
            objections: objections.iter().copied().cloned().collect(),
            skills: missing.into_iter().map(|it| (it.clone(), is_queued(it))).collect(),
            severity: AGENT_REFUSED.severity,
            folder: top.to_owned(),
        })
    });
    latest.collect()
}

impl Refusal {
    pub(super) fn remark(&self, path: &Path, text: Option<&str>) -> Remark {
        let message = format!("an agent was refused: {}", self.reasons(Some(path)));
        let help = if self.skills.iter().any(|(_, is_queued)| *is_queued) {
            "the skill that you loaded reaches the agent with its next hook"
        } else {
            "the agent was told the way out; the quick fix or the Waive command lets it pass"
        };
        let finding = Finding {
            severity: self.severity,
            help: Some(help.to_owned()),
            ..on_file(&AGENT_REFUSED, path, text, message)
        };
        Remark { finding, remedies: self.remedies() }
    }

    /// Each reason names its file, unless that is the one that it is shown on.
    pub(super) fn reasons(&self, shown_on: Option<&Path>) -> String {
        let mut reasons: Vec<String> = Vec::new();
        for objection in &self.objections {
            let reason = objection.reason.trim_end_matches('.');
            let is_named = |path: &&String| {
                shown_on == Some(&self.top.join(path)) || reason.contains(path.as_str())
            };
            let reason = match objection.path.as_ref().filter(|it| !is_named(it)) {
                Some(path) => format!("{reason} ({path})"),
                None => reason.to_owned(),
            };
            if !reasons.contains(&reason) {
                reasons.push(reason);
            }
        }
        reasons.join("; ").replace(char::is_control, " ")
    }

    /// Whether the agent may well put it right by itself.
    pub(super) fn awaits_agent(&self) -> bool {
        !self.objections.iter().any(|it| it.ground.asks())
    }

    pub(super) fn remedies(&self) -> Vec<Remedy> {
        let unqueued = self.skills.iter().filter(|(_, is_queued)| !is_queued);
        let loads = unqueued.map(|(skill, _)| Remedy::load(skill, &self.folder));
        let arguments = json!({"id": self.id, "folder": self.top.to_string_lossy()});
        let title = "Waive the agent's refusal".to_owned();
        loads.chain([Remedy { title, command: "forewarn.waive", arguments }]).collect()
    }
}

#[cfg(test)]
pub(super) mod tests {
    use forewarn_gate::{Actor, Refused, Treatment};

    use super::*;

    /// An edit's if it has a path, and else a command's. It came `id` seconds after 1970.
    pub(in super::super) fn refused(
        id: i64,
        session: &str,
        path: Option<&str>,
        why: &str,
    ) -> Record {
        let ground = if path.is_some() { Ground::Finding } else { Ground::Destroys };
        let objection = Objection {
            path: path.map(str::to_owned),
            subject: id.to_string(),
            ..Objection::new(ground, why, "")
        };
        let refused =
            Refused { call: None, objections: vec![objection], treatment: Treatment::Denied };
        Record {
            id,
            at: id * 1000,
            actor: Actor::of(Some(session)),
            event: Event::Refused(refused),
        }
    }

    #[test]
    fn only_a_sessions_latest_try_is_kept() {
        let records = [
            refused(1, "one", Some("a.sql"), "fails"),
            refused(2, "two", Some("a.sql"), "fails"),
            refused(3, "one", Some("a.sql"), "loses data"),
            refused(4, "one", None, "resets"),
            refused(5, "one", None, "drops"),
            refused(6, "one", None, "resets"),
        ];
        let kept: Vec<i64> = of(Path::new("/app"), &records).iter().map(|it| it.id).collect();
        assert_eq!(kept, [6, 5, 3, 2]);
    }
}
