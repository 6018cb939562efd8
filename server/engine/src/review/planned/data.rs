//! The tables and columns that a requirement names.

use forewarn_schema::{DataName, Fate};

use super::{NEEDS_UPDATES, Named, Project};
use crate::impact::Trace;
use crate::review::grading::{
    BACK_UP, BREAKS_DEPLOYED, DEPLOY_FIRST, LOSES_DATA, RESTORE, finding_of,
};
use crate::review::words::{Action, Mention};
use crate::review::{Break, BreakType, Gravity};

impl Project<'_> {
    pub(super) fn data(&self, mention: &Mention, owner: Option<&str>) -> Vec<Named> {
        let fate = match &mention.action {
            Action::Rename(new) => Fate::Renamed(new.clone().unwrap_or("another name".into())),
            Action::Remove => Fate::Dropped,
            Action::Require => Fate::Required,
            Action::Change | Action::Add | Action::Keep | Action::Unguard => {
                Fate::Retyped { from: String::new(), to: String::new() }
            }
        };
        let (is_altered, is_concerned) =
            (self.intent.alters(&mention.name), self.intent.concerns(&mention.name));
        let is_new = is_altered
            && (mention.action == Action::Require
                || mention.action == Action::Add && mention.may_be_new);
        let mut found = Vec::new();
        for trace in &self.traces {
            for name in trace.names_like(&mention.name, owner, is_new) {
                let noun = if name.column.is_some() { "column" } else { "table" };
                // A sentence that changes one table may mention another.
                let is_aside =
                    name.column.is_none() && mention.action == Action::Change && !mention.is_spelt;
                let is_harmless = mention.action.is_harmless()
                    || fate == Fate::Required && name.column.is_none()
                    || !(is_concerned || is_altered && !is_aside);
                let broken =
                    (!is_harmless).then(|| planned_data(trace, &name, fate.clone())).flatten();
                found.push((format!("the {noun} `{name}`"), broken));
            }
        }
        found
    }
}

fn planned_data(trace: &Trace, name: &DataName, fate: Fate) -> Option<Break> {
    let impact = trace.planned(name, fate)?;
    let table = name.column.as_ref().map(|_| name.table.as_str());
    let (grade, check) = match &impact.change.fate {
        Fate::Renamed(new)
            if trace
                .names_like(new, table, false)
                .iter()
                .any(|it| it.column.is_some() == table.is_some()) =>
        {
            ((Gravity::High, "the new name is taken, so it would fail"), "choose another name")
        }
        Fate::Dropped => (LOSES_DATA, BACK_UP),
        _ if !impact.certain.is_empty() => (NEEDS_UPDATES, DEPLOY_FIRST),
        _ => (BREAKS_DEPLOYED, DEPLOY_FIRST),
    };
    let mut finding = finding_of(&impact);
    if let Some(clause) = impact.reassurance() {
        finding.help = finding.help.map(|it| format!("{clause}; to spare it, {it}"));
    }
    let rollback = (grade == LOSES_DATA).then(|| RESTORE.into());
    let found = Break {
        checks: vec![check.into()],
        rollback,
        ..Break::new(BreakType::Data, grade, &finding)
    };
    Some(found.with_impact(&impact))
}
