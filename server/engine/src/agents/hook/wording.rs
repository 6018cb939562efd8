//! What the hook says, to the model and to the person.

use forewarn_base::shell_word;
use forewarn_gate::skills::Skill;
use forewarn_gate::{HookCall, Objection};

use crate::commands::ReportedFinding;
use crate::words::count;

/// Of objections or findings in one answer. The next try shows the rest.
const MOST_LISTED: usize = 6;

pub(super) fn refusal(objections: &[Objection], id: i64) -> String {
    let waive = format!("`forewarn waive {id}`");
    let (first, last) = if objections.iter().all(|it| it.ground.asks()) {
        (
            "Forewarn refused this call: it needs the person's confirmation, which this client cannot ask for.",
            format!(
                "Ask the person to run {waive} in their own terminal, or to waive it in their editor. The same call then passes once."
            ),
        )
    } else {
        (
            "Forewarn refused this call.",
            format!("If it is right as it is, the person can let it pass with {waive}."),
        )
    };
    format!("{first}\n{}\n{last}", listed(objections))
}

pub(super) fn question(objections: &[Objection]) -> String {
    format!("Forewarn asks you to confirm this call.\n{}", listed(objections))
}

pub(super) fn warned(objections: &[Objection]) -> String {
    format!("Forewarn would refuse this call, but its gate only warns.\n{}", listed(objections))
}

/// `start` is followed by "2 findings".
pub(super) fn warnings(start: &str, findings: &[ReportedFinding]) -> Option<String> {
    let item = |it: &ReportedFinding| {
        let (severity, message) = (it.severity.name(), it.full_message());
        format!("{}:{}: {severity}[{}]: {message}", it.path, it.line, it.rule)
    };
    let (number, items) = (count(findings.len(), "finding"), list(findings.iter().map(item)));
    (!findings.is_empty()).then(|| format!("Forewarn: {} {number}.\n{items}", start.to_lowercase()))
}

pub(super) fn how_to_load(name: &str, skill: Option<&Skill>, call: &HookCall) -> String {
    let mut command = format!("forewarn skill load {}", shell_word(name));
    // A sub-agent's load is credited when the hook sees its command end.
    if call.actor.agent.is_empty() {
        command += &format!(" --session {}", shell_word(&call.actor.session));
    }
    let invocable = skill.filter(|it| it.is_model_invocable && call.abilities.has_skill_tool);
    match invocable.and_then(|it| it.name_in(call.client)) {
        Some(name) => {
            format!("Load `{name}` with your skill tool, or run `{command}`, then try again.")
        }
        None => format!("Run `{command}` and read what it prints, then try again."),
    }
}

fn listed(objections: &[Objection]) -> String {
    let item = |it: &Objection| {
        let joint = if it.remedy.contains('\n') { "\n" } else { " " };
        format!("{}{joint}{}", it.reason, it.remedy).trim_end().to_owned()
    };
    list(objections.iter().map(item))
}

fn list(items: impl ExactSizeIterator<Item = String>) -> String {
    let more = items.len().saturating_sub(MOST_LISTED);
    let shown = items.take(MOST_LISTED).chain((more > 0).then(|| format!("And {more} more.")));
    shown.map(|it| format!("- {}", it.replace('\n', "\n  "))).collect::<Vec<String>>().join("\n")
}
