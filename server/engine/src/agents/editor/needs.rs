//! The skills that an open file requires of the person.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use forewarn_base::Finding;
use forewarn_gate::policy::{Reach, Subject};
use forewarn_gate::{Ground, Objection};
use forewarn_host::Disk;

use super::added::Baseline;
use super::journal::Journal;
use super::{Gate, Remark, Remedy};
use crate::agents::has_changed;
use crate::rules::gate::MISSING_SKILL;
use crate::rules::on_file;

/// What is known of the open files, so that a keystroke is judged only if a rule reads text.
#[derive(Default)]
pub(super) struct Needs {
    reaches: HashMap<PathBuf, Option<Reach>>,
    baselines: HashMap<PathBuf, Baseline>,
    /// Each with the added text that it was judged on.
    unmet: HashMap<PathBuf, (Option<String>, Vec<Objection>)>,
}

impl Needs {
    /// Forgets closed files, and what a change has made stale.
    pub(super) fn keep(&mut self, open: &[PathBuf], disk_changed: bool, loads_changed: bool) {
        self.reaches.retain(|path, _| !disk_changed && open.contains(path));
        self.baselines.retain(|path, it| !(disk_changed && it.is_committed) && open.contains(path));
        self.unmet.retain(|path, _| !disk_changed && !loads_changed && open.contains(path));
    }

    pub(super) fn remark(
        &mut self,
        disk: &Disk,
        gate: &Gate,
        journal: &Journal,
        path: &Path,
        buffer: &str,
    ) -> Option<Remark> {
        let severity = gate.severity(&MISSING_SKILL)?;
        let reach = (*self.reaches.entry(path.into()).or_insert_with(|| reach(disk, gate, path)))?;
        let added = (reach == Reach::Text).then(|| {
            let baseline = self.baselines.entry(path.into());
            baseline.or_insert_with(|| Baseline::of(disk, path)).added_by(buffer)
        });
        if self.unmet.get(path).is_none_or(|(judged, _)| *judged != added) {
            let unmet = judge(disk, gate, journal, path, added.as_deref());
            self.unmet.insert(path.into(), (added, unmet));
        }
        let unmet = self.unmet.get(path).map(|it| &it.1).filter(|it| !it.is_empty())?;
        let reasons: Vec<&str> = unmet.iter().map(|it| it.reason.as_str()).collect();
        let help = "the quick fix opens the skill and hands it to the agent; you are never blocked";
        let finding = on_file(&MISSING_SKILL, path, Some(buffer), reasons.join(" "));
        Some(Remark {
            finding: Finding { severity, help: Some(help.to_owned()), ..finding },
            remedies: unmet.iter().map(|it| Remedy::load(&it.subject, gate.folder())).collect(),
        })
    }
}

/// None if no rule can require a skill for the file, or the person is not to hear of it.
pub(super) fn reach(disk: &Disk, gate: &Gate, path: &Path) -> Option<Reach> {
    gate.severity(&MISSING_SKILL)?;
    gate.site.policy(disk).reach(path)
}

fn judge(
    disk: &Disk,
    gate: &Gate,
    journal: &Journal,
    path: &Path,
    new_text: Option<&str>,
) -> Vec<Objection> {
    let skills = gate.site.skills(disk, gate.folder());
    let loads = journal.loads.iter().filter(|(name, at)| !has_changed(&skills, name, **at));
    let loaded: BTreeSet<String> = loads.map(|(name, _)| name.clone()).collect();
    let subject = Subject { new_text, ..Subject::of_person(path) };
    let mut objections = gate.site.policy(disk).judge(&subject, &skills, &loaded).objections;
    objections.retain(|it| it.ground == Ground::MissingSkill);
    objections
}
