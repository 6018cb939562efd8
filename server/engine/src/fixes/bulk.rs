//! `check --fix`: fixes a finding, checks again, and goes on until none is left that can be fixed.

use std::collections::{HashSet, VecDeque};
use std::path::{Path, PathBuf};

use forewarn_base::{Finding, Fix, Proposal, Safety, Snapshot};

use super::Bench;
use crate::replay::{Replay, Timeline};
use crate::track::Track;

/// Every round removes a finding, so this only bounds the time that one history can take.
const MOST_ROUNDS: u64 = 500;

/// The fixes that were asked for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Grade {
    Safe,
    Any,
}

impl Grade {
    pub(crate) fn allows(self, safety: Safety) -> bool {
        self == Self::Any || safety == Safety::Safe
    }
}

/// One fix that was applied.
pub(crate) struct Outcome {
    pub rule: &'static str,
    pub path: PathBuf,
    pub title: String,
    pub safety: Safety,
}

struct Run<'r, 'a> {
    files: &'r mut Proposal<'a>,
    track: Track,
    timeline: Timeline,
    grade: Grade,
    rounds: u64,
    /// Findings that had no fix that works, by their rule and text, which other fixes leave alone.
    passed_over: HashSet<(&'static str, String)>,
    applied: Vec<Outcome>,
}

/// Fixes `paths`, and the migrations that this adds, in `files` and not yet on disk.
pub(crate) fn fix_history(
    files: &mut Proposal<'_>,
    track: &Track,
    paths: Vec<PathBuf>,
    grade: Grade,
) -> Vec<Outcome> {
    let (timeline, passed_over, applied) = Default::default();
    let mut run =
        Run { files, track: track.clone(), timeline, grade, rounds: 0, passed_over, applied };
    let mut seen: HashSet<PathBuf> =
        track.history.migrations.iter().map(|it| it.up.clone()).collect();
    let mut queue = VecDeque::from(paths);
    while let Some(path) = queue.pop_front() {
        run.fix_file(&path);
        let ups = run.track.history.migrations.iter().map(|it| it.up.clone());
        queue.extend(ups.filter(|up| seen.insert(up.clone())));
    }
    run.applied
}

impl Run<'_, '_> {
    fn fix_file(&mut self, path: &Path) {
        loop {
            let count = self.applied.len();
            self.passed_over.clear();
            while self.rounds < MOST_ROUNDS && self.round(path).is_some() {
                self.rounds += 1;
            }
            // One fix can clear the way for another that was passed over.
            if self.applied.len() == count || self.passed_over.is_empty() {
                return;
            }
        }
    }

    /// Nothing if no fix was applied.
    fn round(&mut self, path: &Path) -> Option<()> {
        let (files, track, grade) = (self.files.clone(), self.track.clone(), self.grade);
        let (index, text) = (track.history.position(path)?, files.text(path).ok()?);
        let mut replay = Replay::new(&files, &track, &mut self.timeline, self.rounds);
        let key = |it: &Finding| (it.rule, text[it.location.range].to_owned());
        let mut findings = replay.findings(index, path).reported;
        findings.retain(|it| !self.passed_over.contains(&key(it)));
        let bench = Bench::new(&mut replay, &files, &track, (index, path));
        // Trying each alone would cost a replay apiece.
        let together = apart(findings.iter().filter_map(|it| plain_fixes(it, grade).next()));
        if together.len() > 1
            && let Some(edited) = bench.edited(&together)
        {
            *self.files = edited;
            together.iter().for_each(|(finding, fix)| self.record(finding, &fix.title, fix.safety));
            return Some(());
        }
        for finding in &findings {
            let mut plain = plain_fixes(finding, grade);
            if let Some((edited, fix)) = plain.find_map(|it| Some((bench.edited(&[it])?, it.1))) {
                *self.files = edited;
                self.record(finding, &fix.title, fix.safety);
                return Some(());
            }
            if let Some(staged) = bench.staged(finding).filter(|it| grade.allows(it.safety)) {
                self.record(finding, &staged.title, staged.safety);
                (*self.files, self.track.history) = (staged.files, staged.history);
                return Some(());
            }
            self.passed_over.insert(key(finding));
        }
        None
    }

    fn record(&mut self, finding: &Finding, title: &str, safety: Safety) {
        let (rule, path) = (finding.rule, finding.location.path.to_path_buf());
        self.applied.push(Outcome { rule, path, title: title.to_owned(), safety });
    }
}

fn plain_fixes(finding: &Finding, grade: Grade) -> impl Iterator<Item = (&Finding, &Fix)> {
    finding.fixes.iter().filter(move |fix| grade.allows(fix.safety)).map(move |fix| (finding, fix))
}

/// Leaves out each fix that touches the text of an earlier one.
fn apart<'f>(fixes: impl Iterator<Item = (&'f Finding, &'f Fix)>) -> Vec<(&'f Finding, &'f Fix)> {
    let mut kept: Vec<(&Finding, &Fix)> = Vec::new();
    for (finding, fix) in fixes {
        let mut taken = kept.iter().flat_map(|it| &it.1.edits).map(|edit| edit.location.range);
        let mine = || fix.edits.iter().map(|edit| edit.location.range);
        if !taken.any(|other| mine().any(|it| it.start <= other.end && other.start <= it.end)) {
            kept.push((finding, fix));
        }
    }
    kept
}
