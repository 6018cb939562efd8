//! Before a tool call: every objection to it, and what becomes of them.

use std::path::PathBuf;

use forewarn_base::Snapshot;
use forewarn_gate::change::lines_changed;
use forewarn_gate::policy::Mode;
use forewarn_gate::shell::Reading;
use forewarn_gate::{
    Action, Answer, Edited, Event, Ground, Objection, Refused, ToolCall, Topic, Treatment, Verdict,
    pairing, refusals,
};
use forewarn_host::relative;

use super::{Hook, wording};
use crate::Error;
use crate::agents::bypass;
use crate::agents::consequences::{self, Aftermath};
use crate::agents::migrations::may_be_migration;
use crate::digest::short_digest;

/// What the rules, and the reading of a shell command, make of a call.
struct Ruling {
    /// Those in the project.
    edits: Vec<Edited>,
    objections: Vec<Objection>,
    /// What kept a rule from being applied.
    mistakes: Vec<String>,
}

const CUT_SHORT: &str = "Forewarn checked only a part of this command, which is over the limit of \
    4 MiB, 24 levels of nesting or about 4,000 commands. Shorter commands are checked whole.";

impl Hook<'_> {
    pub(super) fn before(&self, tool: &ToolCall) -> Result<Answer, Error> {
        let reading = self.reading(&tool.action);
        if reading.is_cut_short {
            let what = "a command was too long or too deeply nested to be read whole".into();
            self.record(&Event::Failed { what })?;
        }
        let aftermath = Aftermath::of(self.files, &reading.changes);
        let Ruling { mut edits, mut objections, mistakes } =
            self.by_the_rules(tool, &reading, &aftermath)?;
        if let Action::Skill(name) = &tool.action {
            self.credit_request(name)?;
        }
        let mut answer = Answer::default();
        if let Some(variable) = bypass() {
            if !matches!(tool.action, Action::Read { .. } | Action::Skill(_) | Action::Other)
                || !objections.is_empty()
            {
                self.record(&Event::Bypassed { variable: variable.into() })?;
            }
        } else {
            let mut found = consequences::judge(&mut self.engine.session(), self.site, &aftermath);
            found.warnings.retain(|_| self.tells_findings());
            objections.extend(found.objections);
            objections.extend(self.by_pairing(&reading, &edits)?);
            let has_errors = objections.iter().any(|it| it.ground == Ground::Finding);
            answer = self.decide(tool, objections)?;
            answer.notice = self.unreported(mistakes)?.or(answer.notice);
            if answer.verdict.as_ref().is_some_and(|it| matches!(it, Verdict::Deny(_))) {
                return Ok(answer);
            }
            if reading.is_cut_short {
                answer.notice.get_or_insert_with(|| CUT_SHORT.to_owned());
            }
            // What the client would drop now is told after the call.
            if self.call.abilities.takes_context {
                answer.context.extend(wording::warnings("This edit brings", &found.warnings));
            } else if let Some(edit) = edits.iter_mut().find(|it| self.is_migration(it)) {
                edit.untold = found.warnings.iter().map(|it| (it.rule.clone(), it.line)).collect();
                edit.is_unjudged |= has_errors && self.policy().mode == Mode::Warn;
            }
        }
        for edit in edits {
            self.record_once(&tool.id, &Event::Edited(edit))?;
        }
        Ok(answer)
    }

    fn is_migration(&self, edit: &Edited) -> bool {
        may_be_migration(&self.site.root.join(&edit.path), &self.site.config)
    }

    /// A notice for the person, once a session, that some rule is not in force.
    fn unreported(&self, mistakes: Vec<String>) -> Result<Option<String>, Error> {
        let Some(first) = mistakes.first() else { return Ok(None) };
        // A mistake may quote the config, so the record does not.
        let event = Event::Failed { what: "the gate's config has a mistake".into() };
        if self.recent(Topic::Lapses)?.iter().any(|it| it.event == event) {
            return Ok(None);
        }
        self.record(&event)?;
        Ok(Some(format!(
            "Forewarn applies only a part of its config: {first}. `forewarn doctor` says more."
        )))
    }

    fn by_the_rules(
        &self,
        tool: &ToolCall,
        reading: &Reading,
        aftermath: &Aftermath,
    ) -> Result<Ruling, Error> {
        // A waiver is for this call, and not for another of its kind.
        let identity = || match &tool.action {
            Action::Shell { command, dir, .. } => {
                short_digest(&[command.trim().as_bytes(), dir.as_os_str().as_encoded_bytes()])
            }
            action => short_digest(&[format!("{action:?}").as_bytes()]),
        };
        let of_call = |it: Objection| Objection { subject: identity(), ..it };
        let mut objections: Vec<Objection> =
            reading.objections.iter().cloned().map(of_call).collect();
        let (mut edits, mut mistakes) = (Vec::<Edited>::new(), Vec::new());
        let mut add = |path, found: Vec<Objection>| {
            let path = relative(&self.site.root, path);
            objections
                .extend(found.into_iter().map(|it| Objection { path: Some(path.clone()), ..it }));
        };
        for (path, _) in &reading.reads {
            add(path, self.target(tool, path, None, true)?.objections);
        }
        let scaffolded: Vec<PathBuf> =
            reading.scaffolds.iter().filter_map(|it| self.new_migration(it)).collect();
        for path in &scaffolded {
            add(path, self.target(tool, path, None, false)?.objections);
        }
        for change in &reading.changes {
            let path = &change.path;
            let target = self.target(tool, path, change.new_text().as_deref(), false)?;
            mistakes.extend(self.policy().mistakes.iter().cloned().chain(target.mistakes));
            add(path, target.objections);
            add(path, self.settings_objection(change).into_iter().map(of_call).collect());
            let Some(name) = self.site.spell(path) else { continue };
            let at = edits.iter().position(|it| it.path == name).unwrap_or_else(|| {
                let old = self.files.text(path).unwrap_or_default();
                let new = aftermath.written.get(path);
                let edit = Edited { call: tool.id.clone(), path: name, ..Edited::default() };
                let is_unjudged = aftermath.unknown.contains(path) && self.is_migration(&edit);
                let lines = match new {
                    Some(new) => lines_changed(&old, new),
                    None => change.new_text().map_or(0, |it| it.lines().count()),
                };
                edits.push(Edited { lines, is_unjudged, ..edit });
                edits.len() - 1
            });
            merge(&mut edits[at].required, target.required);
            merge(&mut edits[at].missing, target.missing);
        }
        Ok(Ruling { edits, objections, mistakes })
    }

    fn by_pairing(&self, reading: &Reading, edits: &[Edited]) -> Result<Vec<Objection>, Error> {
        let sizes: Vec<(&str, usize)> =
            edits.iter().map(|it| (it.path.as_str(), it.lines)).collect();
        let mut objections = match sizes.is_empty() {
            true => Vec::new(),
            false => self.site.pairing_objections(self.store, &self.call.actor, &sizes)?,
        };
        for args in reading.ours.iter().filter(|it| it.iter().any(|word| word == "pair")) {
            if pairing::is_escape(args, pairing::active(&self.records(&[Topic::Pairing])?)) {
                let reason = "The agent wants to change the pairing mode that the person chose.";
                let subject = short_digest(&[args.join(" ").as_bytes()]);
                objections.push(Objection {
                    subject,
                    ..Objection::new(Ground::PersonsDecision, reason, "")
                });
            }
        }
        Ok(objections)
    }

    fn decide(&self, tool: &ToolCall, found: Vec<Objection>) -> Result<Answer, Error> {
        let mut objections: Vec<Objection> = Vec::new();
        for objection in found {
            if !objections
                .iter()
                .any(|it| it.is_same_as(&objection) && it.reason == objection.reason)
            {
                objections.push(objection);
            }
        }
        if objections.is_empty() {
            return Ok(Answer::default());
        }
        // The person chose the pairing mode for this very work, so the gate's mode has no say.
        let mode = self.policy().mode;
        let (enforced, mut lenient): (Vec<Objection>, Vec<Objection>) =
            objections.into_iter().partition(|it| {
                mode == Mode::Block || matches!(it.ground, Ground::Pairing | Ground::Navigator)
            });
        let standing = self.store.exclusively(|| self.unwaived(tool, enforced.clone()))?;
        if !standing.is_empty() {
            return self.refuse(tool, standing);
        }
        if lenient.is_empty() {
            return Ok(Answer::default());
        }
        self.explain_loading(&mut lenient);
        let warning = (mode == Mode::Warn).then(|| wording::warned(&lenient));
        let treatment = if mode == Mode::Warn { Treatment::Warned } else { Treatment::Logged };
        self.record_refusal(tool, &lenient, treatment)?;
        Ok(Answer {
            notice: warning.clone(),
            context: warning.into_iter().collect(),
            verdict: None,
        })
    }

    /// Those that no waiver covers. If there are none, the call has used its waivers.
    fn unwaived(
        &self,
        tool: &ToolCall,
        objections: Vec<Objection>,
    ) -> Result<Vec<Objection>, Error> {
        let (records, session) = (self.records(&[Topic::Refusals])?, &self.call.actor.session);
        let (mut standing, mut used) = (Vec::new(), Vec::new());
        for objection in objections {
            match refusals::waiver_for(&records, session, &objection, self.repeats(&tool.id)) {
                Some(_) if objection.ground.is_waived_for_session() => {}
                Some(refusal) => used.push(refusal),
                None => standing.push(objection),
            }
        }
        used.dedup();
        for refusal in used.into_iter().filter(|_| standing.is_empty()) {
            self.record(&Event::WaiverSpent { refusal, call: tool.id.clone() })?;
        }
        Ok(standing)
    }

    fn refuse(&self, tool: &ToolCall, mut objections: Vec<Objection>) -> Result<Answer, Error> {
        let can_ask = self.call.abilities.asks;
        if can_ask && objections.iter().all(|it| it.ground.asks()) {
            self.record_refusal(tool, &objections, Treatment::Asked)?;
            return Ok(Answer {
                verdict: Some(Verdict::Ask(wording::question(&objections))),
                ..Answer::default()
            });
        }
        // The person is asked once the agent has mended what it can mend itself.
        if objections.iter().any(|it| !it.ground.asks()) {
            objections.retain(|it| !it.ground.asks());
        }
        self.explain_loading(&mut objections);
        let id = self.record_refusal(tool, &objections, Treatment::Denied)?;
        // The edit was made without the skill, so it is refused even though the text comes now.
        let wants_skill = objections.iter().any(|it| it.ground == Ground::MissingSkill);
        let delivered = if wants_skill { self.deliver()? } else { Vec::new() };
        let loaded =
            forewarn_gate::session::loaded(&self.records(&[Topic::Context])?, &self.call.actor);
        for objection in objections.iter_mut().filter(|it| loaded.contains(&it.subject)) {
            objection.remedy = "Its text is below. Read it, then try again.".into();
        }
        let reason = [wording::refusal(&objections, id)].into_iter().chain(delivered);
        let verdict = Verdict::Deny(reason.collect::<Vec<String>>().join("\n\n"));
        Ok(Answer { verdict: Some(verdict), ..Answer::default() })
    }

    pub(super) fn explain_loading(&self, objections: &mut [Objection]) {
        for objection in objections.iter_mut().filter(|it| it.ground == Ground::MissingSkill) {
            let skill = self.skills().find(&objection.subject);
            objection.remedy = wording::how_to_load(&objection.subject, skill.as_ref(), self.call);
        }
    }

    fn record_refusal(
        &self,
        tool: &ToolCall,
        objections: &[Objection],
        treatment: Treatment,
    ) -> Result<i64, Error> {
        let refused = Refused { call: tool.id.clone(), objections: objections.to_vec(), treatment };
        self.record_once(&tool.id, &Event::Refused(refused))
    }
}

fn merge(names: &mut Vec<String>, more: Vec<String>) {
    names.extend(more);
    names.sort();
    names.dedup();
}
