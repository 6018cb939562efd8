//! The fixes in `check`: listing them with their findings, and applying them for `--fix`.

use std::path::{Path, PathBuf};

use forewarn_base::{Finding, Proposal, Safety, Snapshot};
use forewarn_host::relative;
use forewarn_schema::may_rewrite;
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::engine::Session;
use crate::fixes::{Bench, Grade, Outcome, Standing, Writing, fix_history, standing};
use crate::selection::{Reason, Selection};
use crate::subject::Subject;
use crate::words::count;

/// Each fix in stages costs a replay to check. A report looks for them from the end of a history,
/// until it has replayed this many statements.
const MOST_EFFORT: usize = 1500;
/// What a finding costs besides, in the same unit: the folder is listed and the schema compared.
const EFFORT_PER_FINDING: usize = 30;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ListedFix {
    pub title: String,
    pub safety: Safety,
    /// The same command would apply it, given `--fix` or `--fix-all`.
    #[serde(skip)]
    pub in_bulk: bool,
}

/// What `--fix` did.
#[derive(Debug, Default, Serialize)]
pub struct Fixed {
    pub applied: Vec<AppliedFix>,
    pub created: Vec<String>,
    pub updated: Vec<String>,
    pub notes: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct AppliedFix {
    pub rule: &'static str,
    pub path: String,
    pub title: String,
    pub safety: Safety,
}

fn is_open_to_bulk(
    standing: Standing,
    subject: &Subject,
    selection: &Selection,
    path: &Path,
) -> bool {
    let is_named = subject.named.iter().any(|(_, named)| named == path);
    match standing {
        Standing::New => true,
        Standing::JustMerged => is_named,
        Standing::Unknown => is_named || selection.reason == Reason::All,
        Standing::Old => false,
    }
}

/// Each finding of one history with its fixes.
pub(super) fn list(
    session: &mut Session<'_>,
    (subject, selection): (&Subject, &Selection),
    findings: Vec<Finding>,
) -> Vec<(Finding, Vec<ListedFix>)> {
    let (track, now) = (&subject.track, session.files.clone());
    let (files, mut effort) = (Proposal::over(&now), 0);
    let mut fixes: Vec<Vec<ListedFix>> = Vec::new();
    for of_file in findings.chunk_by(|a, b| a.location.path == b.location.path).rev() {
        let path = &*of_file[0].location.path;
        let may_have_any = of_file.iter().any(|it| may_rewrite(it) || !it.fixes.is_empty());
        let Some(index) = may_have_any.then(|| track.history.position(path)).flatten() else {
            fixes.extend(of_file.iter().map(|_| Vec::new()));
            continue;
        };
        let standing = standing(session, track, index);
        let in_bulk = is_open_to_bulk(standing, subject, selection, path);
        let bench = (standing != Standing::Old && effort < MOST_EFFORT)
            .then(|| Bench::new(&mut session.replay(track), &files, track, (index, path)));
        for finding in of_file.iter().rev() {
            let bench = bench
                .as_ref()
                .filter(|it| may_rewrite(finding) && effort + it.effort() < MOST_EFFORT);
            effort += bench.map_or(0, |_| EFFORT_PER_FINDING);
            let staged = bench.and_then(|it| it.staged(finding)).map(|it| (it.title, it.safety));
            let all = finding.fixes.iter().map(|it| (it.title.clone(), it.safety)).chain(staged);
            fixes.push(all.map(|(title, safety)| ListedFix { title, safety, in_bulk }).collect());
        }
        effort += bench.map_or(0, |it| it.effort());
    }
    findings.into_iter().zip(fixes.into_iter().rev()).collect()
}

/// Each finding about a history as a whole with its fixes.
pub(super) fn list_repairs(
    session: &mut Session<'_>,
    subject: &Subject,
    findings: Vec<Finding>,
) -> Vec<(Finding, Vec<ListedFix>)> {
    let in_bulk = subject.named.is_empty();
    let with_fixes = |finding: Finding| {
        let repair = crate::history::repair(session, &subject.track, &finding);
        let plain = finding.fixes.iter().map(|it| (it.title.clone(), it.safety));
        let all = plain.chain(repair.map(|it| (it.title, Safety::NeedsReview)));
        let fixes = all.map(|(title, safety)| ListedFix { title, safety, in_bulk }).collect();
        (finding, fixes)
    };
    findings.into_iter().map(with_fixes).collect()
}

/// Fixes the judged files that nobody can have run yet, and writes them.
pub(super) fn apply<'s>(
    session: &mut Session<'_>,
    judged: impl Iterator<Item = (&'s Subject, &'s Selection)>,
    (grade, mut outcomes): (Grade, Vec<Outcome>),
    cwd: &Path,
) -> Result<Fixed, Error> {
    let now = session.files.clone();
    let mut files = Proposal::over(&now);
    let judged: Vec<_> = judged.collect();
    for (subject, selection) in &judged {
        let mut is_open = |(index, path): &&(usize, PathBuf)| {
            // What suits one engine may not suit another that Flyway runs the same file on.
            let holders = judged.iter().filter(|it| it.0.track.history.position(path).is_some());
            let standing = standing(session, &subject.track, *index);
            is_open_to_bulk(standing, subject, selection, path) && holders.count() == 1
        };
        let paths =
            selection.files.iter().filter(|it| is_open(it)).map(|it| it.1.clone()).collect();
        outcomes.extend(fix_history(&mut files, &subject.track, paths, grade));
    }
    if let Some(path) = files.changed().keys().find(|path| now.text(path) != now.disk.text(path)) {
        let name = relative(cwd, path);
        return Err(Error(format!(
            "`{name}` has unsaved changes: save it first. Nothing was changed."
        )));
    }
    let writing = Writing::of(&now, &files, cwd)?;
    writing.write(cwd)?;
    let applied = outcomes.into_iter().map(|Outcome { rule, path, title, safety }| AppliedFix {
        rule,
        path: relative(cwd, &path),
        title,
        safety,
    });
    let (created, updated) = (writing.names(cwd, true), writing.names(cwd, false));
    Ok(Fixed { applied: applied.collect(), created, updated, notes: writing.notes })
}

impl Fixed {
    pub(super) fn sentences(&self) -> Vec<String> {
        let applied = self.applied.iter().map(|it| format!("Fixed `{}`: {}", it.path, it.title));
        let created = self.created.iter().map(|path| format!("Created `{path}`"));
        let is_told = |path: &&String| self.applied.iter().any(|it| it.path == **path);
        let updated =
            self.updated.iter().filter(|it| !is_told(it)).map(|it| format!("Updated `{it}`"));
        let none = self.applied.is_empty().then(|| "No fix was applied.".to_owned());
        applied.chain(created).chain(updated).chain(none).chain(self.notes.clone()).collect()
    }
}

/// What can still be fixed, and how. `tried` is the grade that has just been applied.
pub(super) fn advice(fixes: &[&[ListedFix]], tried: Option<Grade>) -> Vec<String> {
    let best = fixes.iter().filter_map(|it| it.iter().min_by_key(|fix| fix.safety != Safety::Safe));
    let (open, held): (Vec<_>, Vec<_>) = best.partition(|fix| fix.in_bulk);
    let safe = open.iter().filter(|fix| fix.safety == Safety::Safe).count();
    let refused = "Left alone, as the fix did not hold up in a replay";
    let lines = [
        (safe, if tried.is_some() { refused } else { "`--fix` has a safe fix for" }),
        match tried {
            Some(Grade::Any) => (open.len() - safe, refused),
            _ => (open.len() - safe, "`--fix-all` has a fix that needs review for"),
        },
        (
            tried.map_or(0, |_| held.len()),
            "Left alone, as a database may have run the migration (name a file that none has)",
        ),
    ];
    let line = |(number, start): (usize, &str)| {
        let colon = if start.ends_with(" for") { "" } else { ":" };
        format!("{start}{colon} {}.", count(number, "finding"))
    };
    lines.into_iter().filter(|it| it.0 > 0).map(line).collect()
}
