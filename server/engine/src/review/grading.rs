//! How grave each kind of change is, and what to do about it. docs/review.md has the same table.

use forewarn_base::{Finding, Kind, Related, Severity};
use forewarn_code::api::{Change, ChangeKind};
use forewarn_code::manifests::Bump;
use forewarn_schema::Fate;

use super::Gravity::{Critical, High, Low, Medium};
use super::{Break, BreakType, Gravity};
use crate::impact::Impact;
use crate::rules::code::STALE_QUERY;
use crate::rules::finding_at;
use crate::words::count;

const BREAKS_CODE: (Gravity, &str) = (Critical, "code in the repository no longer works");
pub(super) const LOSES_DATA: (Gravity, &str) = (High, "stored data is destroyed");
pub(super) const BREAKS_PUBLISHED: (Gravity, &str) = (High, "other people's code may use it");
pub(super) const BREAKS_DEPLOYED: (Gravity, &str) =
    (Medium, "code that is already deployed may break");
pub(super) const UNUSED: (Gravity, &str) = (Low, "no use in the repository is seen to break");

pub(super) const BACK_UP: &str = "back up the data, and get its owner's consent";
pub(super) const DEPLOY_FIRST: &str = "first deploy code that works both before and after it";
pub(super) const RESTORE: &str = "restore the backup, as no rollback brings the data back";

impl Break {
    pub(super) fn new(
        kind: BreakType,
        (gravity, reason): (Gravity, &'static str),
        finding: &Finding,
    ) -> Self {
        // A config that makes a rule an error has the last word.
        let is_raised = finding.severity == Severity::Error && gravity > High;
        let (gravity, reason) =
            if is_raised { (High, "the config makes it an error") } else { (gravity, reason) };
        Self {
            kind,
            gravity,
            reason,
            rule: finding.rule,
            message: finding.message.clone(),
            location: finding.location.clone(),
            certain: Vec::new(),
            possible: Vec::new(),
            migration_path: finding
                .help
                .clone()
                .unwrap_or_else(|| format!("see `forewarn rules {}`", finding.rule)),
            checks: Vec::new(),
            rollback: None,
        }
    }

    /// For a preview, which has no findings of its own.
    pub(crate) fn as_finding(&self) -> Finding {
        Finding {
            rule: self.rule,
            severity: if self.gravity <= Medium { Severity::Warning } else { Severity::Info },
            help: Some(self.migration_path.clone()),
            related: [&self.certain[..], &self.possible].concat(),
            ..finding_at(&STALE_QUERY, self.location.clone(), self.message.clone())
        }
    }

    /// Takes the uses, and the checks that follow from them.
    pub(super) fn used_by(
        mut self,
        name: &str,
        certain: Vec<Related>,
        possible: Vec<Related>,
    ) -> Self {
        let update = format!("update {} of `{name}`", count(certain.len(), "use"));
        let look = format!("look at {} of `{name}`", count(possible.len(), "possible use"));
        let checks =
            [(!certain.is_empty()).then_some(update), (!possible.is_empty()).then_some(look)];
        self.checks.splice(0..0, checks.into_iter().flatten());
        Self { certain, possible, ..self }
    }

    pub(super) fn with_impact(self, impact: &Impact) -> Self {
        let mut certain = impact.related();
        let possible = certain.split_off(impact.certain.len());
        self.used_by(&impact.change.name.to_string(), certain, possible)
    }
}

/// `breaks_code` tells that a stale query goes with it. Nothing for an opinion or a gap.
pub(super) fn of_migration(
    finding: &Finding,
    impact: Option<&Impact>,
    breaks_code: bool,
) -> Option<Break> {
    let (grade, check) = match finding.kind {
        Kind::Fails => ((Critical, "a migration fails"), "mend the migration"),
        Kind::DataLoss => (LOSES_DATA, BACK_UP),
        Kind::Breaks => (BREAKS_DEPLOYED, DEPLOY_FIRST),
        Kind::Blocks => {
            ((Medium, "writes wait while it runs"), "use the safer form, or time it on a copy")
        }
        Kind::History => ((Medium, "databases may end up different"), "put the history right"),
        Kind::MayFail => {
            ((Low, "it depends on the stored values"), "try it on a copy of the real data")
        }
        Kind::Dialect => {
            ((Low, "it may not do what it says"), "write it in this engine's own syntax")
        }
        Kind::Unanalysed | Kind::Style | Kind::Lint | Kind::Gate => return None,
        Kind::Security | Kind::Performance | Kind::Upkeep => return None,
    };
    let grade = if breaks_code && grade.0 != Critical { BREAKS_CODE } else { grade };
    let rollback = (finding.kind == Kind::DataLoss).then(|| RESTORE.into());
    let found = Break {
        checks: vec![check.into()],
        rollback,
        ..Break::new(BreakType::Data, grade, finding)
    };
    Some(match impact {
        Some(impact) => found.with_impact(impact),
        None => found,
    })
}

/// A change to a column that no finding tells of, as it is harmless to the database or accepted.
pub(super) fn of_impact(impact: &Impact, breaks_code: bool) -> Option<Break> {
    let grade = match impact.change.fate {
        _ if breaks_code => BREAKS_CODE,
        Fate::Retyped { .. } if !impact.certain.is_empty() => (Low, "code may expect the old type"),
        _ if !impact.possible.is_empty() => UNUSED,
        _ => return None,
    };
    Some(Break::new(BreakType::Data, grade, &finding_of(impact)).with_impact(impact))
}

pub(super) fn of_stale_query(finding: &Finding) -> Break {
    Break {
        checks: vec!["mend the query".into()],
        ..Break::new(BreakType::Data, BREAKS_CODE, finding)
    }
}

pub(super) fn of_breach(finding: &Finding) -> Break {
    let grade = (Medium, "an import crosses one of the project's boundaries");
    let reason = finding.label.as_ref().map(|it| format!(": {it}")).unwrap_or_default();
    Break {
        message: format!("{}{reason}", finding.message),
        checks: vec!["take out the imports that cross a boundary".into()],
        ..Break::new(BreakType::Dependency, grade, finding)
    }
}

pub(super) fn finding_of(impact: &Impact) -> Finding {
    let name = &impact.change.name;
    let (message, help) = match &impact.change.fate {
        Fate::Dropped => (
            format!("drops `{name}`"),
            "stop using it and deploy that first; drop it in a later release",
        ),
        Fate::Renamed(new) if name.column.is_none() => (
            format!("renames `{name}` to `{new}`"),
            "leave a view under the old name until no running code uses it",
        ),
        Fate::Renamed(new) => (
            format!("renames `{name}` to `{new}`"),
            "add the new column, write to both, move the readers, drop the old one",
        ),
        Fate::Retyped { from, to } => (
            if to.is_empty() {
                format!("changes `{name}`")
            } else {
                format!("changes `{name}` from {from} to {to}")
            },
            "make its readers and writers work with both forms, and deploy that first",
        ),
        Fate::Required => (
            format!("makes `{name}` required"),
            "give it a default, or first deploy code that always sets it",
        ),
    };
    Finding {
        help: Some(help.into()),
        ..finding_at(&STALE_QUERY, impact.change.location.clone(), message)
    }
}

pub(super) fn of_api(change: &Change, finding: &Finding) -> Break {
    let name = &change.subject;
    let (grade, check) = match change.kind {
        ChangeKind::GuardRemoved => (
            (Critical, "a route has lost an authentication guard"),
            Some(format!("confirm that `{name}` still refuses whoever may not call it")),
        ),
        _ if !change.broken.is_empty() => (BREAKS_CODE, None),
        ChangeKind::RouteRemoved => {
            (BREAKS_PUBLISHED, Some(format!("confirm that no client still calls `{name}`")))
        }
        ChangeKind::DefaultChanged if change.is_published || !change.possible.is_empty() => {
            ((Medium, "callers get another result"), None)
        }
        kind if kind.is_behavior() => (UNUSED, None),
        _ if change.is_published => (
            BREAKS_PUBLISHED,
            Some("release it as a major version, with a note on upgrading".into()),
        ),
        _ if !change.possible.is_empty() => {
            ((Medium, "code in the repository may no longer work"), None)
        }
        _ => (UNUSED, None),
    };
    let kind = if change.kind.is_behavior() { BreakType::Behavior } else { BreakType::Api };
    let rollback = (change.is_published && grade.0 <= High)
        .then(|| "if it was published, publish a release that has the old form too".into());
    let found =
        Break { checks: Vec::from_iter(check), rollback, ..Break::new(kind, grade, finding) };
    found.used_by(name, change.broken.clone(), change.possible.clone())
}

pub(super) fn of_bump(bump: &Bump, finding: &Finding) -> Break {
    let Bump { name, from, .. } = bump;
    let (grade, check) = match &bump.to {
        None => (
            (High, "an import has lost its package"),
            format!("take the imports of `{name}` out, or put it back"),
        ),
        Some(_) if bump.importers.is_empty() => {
            (UNUSED, format!("read the release notes of `{name}`"))
        }
        Some(_) => (
            (Medium, "a new major version may break its importers"),
            format!("read the release notes of `{name}`"),
        ),
    };
    Break {
        certain: finding.related.clone(),
        checks: vec![check],
        rollback: Some(format!("go back to `{name}` at `{from}`, with the lock file from before")),
        ..Break::new(BreakType::Dependency, grade, finding)
    }
}
