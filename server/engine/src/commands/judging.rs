//! Judging the chosen migrations of some histories, and following them into the code.

use std::collections::HashSet;
use std::path::Path;

use forewarn_base::{Finding, Sifted};

use super::tracing::Tracer;
use super::{Coverage, ListedFix, fixing};
use crate::comparison::while_comparing;
use crate::engine::Session;
use crate::history;
use crate::impact::Impact;
use crate::rules::INTERNAL_ERROR;
use crate::selection::Selection;
use crate::subject::Found;
use crate::track::Track;

pub(crate) struct Judged {
    pub(crate) listed: Vec<(Finding, Vec<ListedFix>)>,
    /// How many findings a comment accepts.
    pub(crate) accepted: usize,
    pub(crate) impacts: Vec<Impact>,
    pub(crate) coverage: Coverage,
}

pub(crate) fn judge_histories(
    session: &mut Session<'_>,
    found: &Found,
    selections: &[Selection],
    cwd: &Path,
) -> Judged {
    let mut coverage = Coverage::new(found, selections, cwd);
    let (mut listed, mut accepted) = (Vec::new(), Vec::new());
    let (mut tracer, mut in_code) = (Tracer::new(cwd), Vec::new());
    for (subject, selection) in found.subjects.iter().zip(selections) {
        let mut replay = |session: &mut Session<'_>| {
            judge(session, &subject.track, selection, &mut coverage, cwd)
        };
        let sifted = match selection.comparison {
            Some(_) => replay(session),
            None => while_comparing(session, &subject.track.history, replay),
        };
        let of_history = history::check(session, subject, selection);
        listed.extend(fixing::list_repairs(session, subject, of_history.reported));
        let mut own = fixing::list(session, (subject, selection), sifted.reported);
        let findings = own.iter_mut().map(|it| &mut it.0);
        in_code.extend(tracer.follow(
            session,
            (&subject.track, selection),
            findings,
            &mut coverage,
        ));
        listed.extend(own);
        accepted.extend(of_history.accepted.into_iter().chain(sifted.accepted));
    }
    listed.extend(in_code.into_iter().map(|it| (it, Vec::new())));
    // Histories that share a file would each say the same of it.
    let mut seen = HashSet::new();
    let mut is_new = |it: &Finding| seen.insert((it.rule, it.location.clone(), it.message.clone()));
    listed.retain(|it| is_new(&it.0));
    accepted.retain(|it| is_new(&it.finding));
    coverage.hit_bug |= listed.iter().any(|(finding, _)| finding.rule == INTERNAL_ERROR.id);
    Judged { listed, accepted: accepted.len(), impacts: tracer.impacts, coverage }
}

fn judge(
    session: &mut Session<'_>,
    track: &Track,
    selection: &Selection,
    coverage: &mut Coverage,
    cwd: &Path,
) -> Sifted {
    let mut all = Sifted::default();
    let Some((_, first)) = selection.files.first() else { return all };
    all.reported.extend(track.unknown_dialect(&session.files, first));
    let mut replay = session.replay(track);
    replay.judging(&selection.indexes(), true, |replay| {
        for (index, path) in &selection.files {
            let sifted = replay.findings(*index, path);
            all.reported.extend(sifted.reported);
            all.accepted.extend(sifted.accepted);
        }
    });
    // A judged file says so itself, as a finding.
    let mut gaps = replay.gaps();
    gaps.retain(|(path, _)| !selection.files.iter().any(|(_, judged)| judged == path));
    coverage.add_gaps(&gaps, cwd);
    all
}
