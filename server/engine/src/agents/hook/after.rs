//! After a tool call: recording what it did, and telling what could not be told before it.

use forewarn_base::Severity;
use forewarn_gate::shell::Reading;
use forewarn_gate::{
    Action, Edited, Event, FileChange, Load, Outcome, Purpose, Record, Run, Stage, ToolCall, Topic,
    Treatment, ledger, pairing,
};
use forewarn_host::{Whose, file_digest, tree_now};

use super::{Hook, wording};
use crate::Error;
use crate::agents::migrations::{findings, may_be_migration, tracks_of};
use crate::commands::{Places, ReportedFinding};

impl Hook<'_> {
    /// Gives the context for the model.
    pub(super) fn after(&self, tool: &ToolCall, outcome: Outcome) -> Result<Vec<String>, Error> {
        let reading = self.reading(&tool.action);
        let has_failed = matches!(outcome, Outcome::Failed(_));
        if !has_failed {
            self.record_loads(tool, &reading)?;
        } else if let Action::Skill(name) = &tool.action {
            self.record(&Event::SkillFailed { skill: self.skills().canonical(name) })?;
        }
        // A command may write its file, and then fail at something else.
        let is_undone = has_failed && !matches!(tool.action, Action::Shell { .. });
        let stage = if is_undone { Stage::Failed } else { Stage::Made };
        let mut untold = Vec::new();
        for (at, change) in reading.changes.iter().enumerate() {
            if reading.changes[..at].iter().all(|it| it.path != change.path) {
                untold.extend(self.record_edit(tool, change, stage)?);
            }
        }
        self.record_runs(tool, reading.runs(outcome))?;
        let warnings = wording::warnings("The migration now has", &untold);
        Ok(self.untold_objections(tool)?.into_iter().chain(warnings).collect())
    }

    /// Those that the `warn` mode let pass, on a client that dropped the warning before the call.
    fn untold_objections(&self, tool: &ToolCall) -> Result<Option<String>, Error> {
        if self.call.abilities.takes_context_before || tool.id.is_none() {
            return Ok(None);
        }
        let own = self.recent(Topic::Refusals)?.into_iter().rev().find_map(|it| match it.event {
            Event::Refused(refused) if refused.call == tool.id => Some(refused),
            _ => None,
        });
        Ok(own.filter(|it| it.treatment == Treatment::Warned).map(|mut refused| {
            self.explain_loading(&mut refused.objections);
            wording::warned(&refused.objections)
        }))
    }

    fn record_loads(&self, tool: &ToolCall, reading: &Reading) -> Result<(), Error> {
        if let Action::Skill(name) = &tool.action {
            self.credit(name, Load::Tool)?;
        }
        reading.loads.iter().try_for_each(|name| self.credit_if_known(name, Load::Command))?;
        let read = reading.reads.iter().filter(|it| it.1);
        let mut skills = read.filter_map(|it| self.skills().named_by_file(&it.0));
        skills.try_for_each(|name| self.credit(&name, Load::Read))
    }

    /// Gives the findings that the agent has not been told of.
    fn record_edit(
        &self,
        tool: &ToolCall,
        change: &FileChange,
        stage: Stage,
    ) -> Result<Vec<ReportedFinding>, Error> {
        let Some(name) = self.site.spell(&change.path) else { return Ok(Vec::new()) };
        let own = |record: Record| match record.event {
            Event::Edited(edit)
                if record.actor == self.call.actor && edit.path == name && edit.call == tool.id =>
            {
                Some(edit)
            }
            _ => None,
        };
        let earlier = self.recent(Topic::Edits)?.into_iter().rev().find_map(own);
        let edit = match earlier {
            Some(edit) if edit.stage == Stage::Proposed => edit,
            Some(_) if self.repeats(&tool.id).is_some() => return Ok(Vec::new()),
            // The client told of it only now.
            _ => {
                let new_text = change.new_text();
                let target = self.target(tool, &change.path, new_text.as_deref(), false)?;
                Edited {
                    call: tool.id.clone(),
                    path: name,
                    lines: new_text.map_or(0, |it| it.lines().count()),
                    required: target.required,
                    missing: target.missing,
                    is_unjudged: may_be_migration(&change.path, &self.site.config),
                    ..Edited::default()
                }
            }
        };
        let is_due = stage == Stage::Made && (edit.is_unjudged || !edit.untold.is_empty());
        let untold =
            if is_due && self.tells_findings() { self.untold(change, &edit) } else { Vec::new() };
        let digest = file_digest(&change.path);
        self.record(&Event::Edited(Edited { stage, digest, untold: Vec::new(), ..edit }))?;
        Ok(untold)
    }

    fn untold(&self, change: &FileChange, edit: &Edited) -> Vec<ReportedFinding> {
        let (session, paths) = (&mut self.engine.session(), [change.path.clone()]);
        let tracks = tracks_of(self.files, &paths);
        let found = tracks.iter().flat_map(|track| findings(session, track, &paths).reported);
        let mut places = Places::new(self.files, &self.site.root);
        let found = found
            .filter(|it| it.severity >= Severity::Warning)
            .map(|it| places.report(it, Vec::new()));
        found
            .filter(|it| edit.is_unjudged || edit.untold.contains(&(it.rule.clone(), it.line)))
            .collect()
    }

    fn record_runs(&self, tool: &ToolCall, mut runs: Vec<Run>) -> Result<(), Error> {
        let is_a_check = |run: &Run| run.purposes.iter().any(|it| *it != Purpose::Other);
        // Any program may prove a step or reproduce a bug. Otherwise it is not worth a look at git.
        if !runs.iter().all(is_a_check) {
            // A session may take up another's task.
            let tasks = self.store.records(Whose::Everyone, &[Topic::Ledger])?;
            let is_paired = pairing::active(&self.records(&[Topic::Pairing])?).is_some();
            if !ledger::wants_runs(&tasks) && !is_paired {
                runs.retain(is_a_check);
            }
        }
        let tree = (!runs.is_empty()).then(|| tree_now(&self.site.root, None));
        for run in runs {
            let run = Run { call: tool.id.clone(), tree: tree.clone(), ..run };
            self.record_once(&tool.id, &Event::Ran(run))?;
        }
        Ok(())
    }
}
