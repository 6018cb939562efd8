//! The checks that something was run on the files as they are now.

use super::{Case, Judge, Judged, cited};
use crate::policy::FileClass;
use crate::{Purpose, Record, Run, Stale, session};

const NO_SOURCE: &str = "No code or migration changed.";

pub(super) fn review(case: &Case<'_>, judge: Judge<'_>) -> Judged {
    if !case.changes_source() && !case.is_about("review") {
        return Judged::not_applicable(NO_SOURCE);
    }
    let how = "Run `forewarn review`, and mend what blocks it.";
    case.latest(&[Purpose::Review], "review", how, judge)
}

pub(super) fn security_scan(case: &Case<'_>, judge: Judge<'_>) -> Judged {
    let is_concerned = case.evidence.files.iter().any(|it| it.is_sensitive());
    if !is_concerned && !case.is_about("audit") && !case.has_run(Purpose::SecurityScan) {
        return Judged::not_applicable(
            "The work is not about security, and changed no dependency list or guarding code.",
        );
    }
    let other = case.how_to_run("one such as osv-scanner, `npm audit`, pip-audit or gitleaks");
    let how = format!("Run `forewarn optimize`, or another scanner. {other}");
    case.latest(&[Purpose::SecurityScan], "security scan", &how, judge)
}

pub(super) fn linters(case: &Case<'_>, judge: Judge<'_>) -> Judged {
    if !case.changes_source() {
        Judged::not_applicable(NO_SOURCE)
    } else if !case.evidence.has_linters && !case.has_run(Purpose::Lint) {
        Judged::not_applicable("The project has no linter.")
    } else {
        case.latest(&[Purpose::Lint], "linter run", "Run `forewarn lint`, until it passes.", judge)
    }
}

pub(super) fn tests(case: &Case<'_>, judge: Judge<'_>) -> Judged {
    if !case.changes_source() && !case.is_about("test") {
        return Judged::not_applicable(NO_SOURCE);
    }
    case.latest(&[Purpose::Test], "test run", &case.how_to_run("the tests"), judge)
}

impl Case<'_> {
    /// The session's and the person's, newest first.
    fn runs(&self, purposes: &[Purpose]) -> Vec<(&Record, &Run)> {
        let runs = session::runs(self.evidence.records).rev();
        let start = self.evidence.own().next().filter(|_| self.evidence.has_agent());
        runs.filter(|(record, run)| {
            let is_persons = record.actor.is_person() && start.is_none_or(|it| it.id < record.id);
            let is_own = is_persons || self.evidence.is_agents(record);
            is_own && run.purposes.iter().any(|it| purposes.contains(it))
        })
        .collect()
    }

    fn has_run(&self, purpose: Purpose) -> bool {
        !self.runs(&[purpose]).is_empty()
    }

    fn how_to_run(&self, what: &str) -> String {
        match self.evidence.has_agent() {
            true => format!("Run {what}, with no pipe that hides the exit code."),
            false => format!("Run {what}, as `forewarn audit -- COMMAND`, which records it."),
        }
    }

    /// Compliant if a run passed on the files as they are, and none has failed on them since.
    pub(super) fn latest(
        &self,
        purposes: &[Purpose],
        noun: &str,
        how: &str,
        judge: Judge<'_>,
    ) -> Judged {
        let mut hidden = None;
        for (record, run) in self.runs(purposes) {
            let (command, event) = (&run.command, cited(record));
            let stale = judge(record).filter(|it| !is_only_prose(it));
            match (stale, run.exit) {
                (Some(stale), _) => {
                    let proof = format!("`{command}` ran ({event}), but {stale}.");
                    return hidden.unwrap_or_else(|| Judged::missing(proof, how));
                }
                (None, None) => {
                    let why = format!("`{command}` ran ({event}), but its exit code was not seen.");
                    hidden.get_or_insert(Judged::unknown(why, how));
                }
                (None, Some(0)) => {
                    return Judged::compliant(format!("`{command}` passed ({event})."));
                }
                (None, Some(exit)) => {
                    let proof = format!("`{command}` failed, with exit code {exit} ({event}).");
                    return Judged::missing(proof, how);
                }
            }
        }
        // With no hook, only what went through one of our commands could have been seen.
        let lack = if self.evidence.has_agent() { Judged::missing } else { Judged::unknown };
        hidden.unwrap_or_else(|| lack(format!("No {noun} is on record."), how))
    }
}

/// Writing the notes last must not call for the tests again.
fn is_only_prose(stale: &Stale) -> bool {
    let is_prose = |path: &String| {
        FileClass::of(&path.to_lowercase()) == FileClass::Text && !path.ends_with(".txt")
    };
    matches!(stale, Stale::Changed(files) if files.iter().all(is_prose))
}
