//! An impact in findings: as evidence on the migration's own, and as findings in the code.

use forewarn_analysis::data::Through;
use forewarn_base::{Finding, Kind, Related};
use forewarn_schema::{Fate, NameChange};

use super::{Impact, Place, Trace};
use crate::rules::code::STALE_QUERY;
use crate::rules::finding_at;

impl Trace {
    /// Adds the uses to the finding that tells of each change.
    pub(crate) fn annotate<'a>(
        &self,
        changes: &[NameChange],
        findings: impl Iterator<Item = &'a mut Finding>,
    ) {
        let mut findings: Vec<&mut Finding> = findings.collect();
        for impact in changes.iter().filter_map(|it| self.impact(it)) {
            let Some(finding) = findings.iter_mut().find(|it| impact.is_told_by(it)) else {
                continue;
            };
            finding.related.extend(impact.related());
            // One call or clause may take several names away.
            let is_alone =
                changes.iter().filter(|it| it.location == impact.change.location).count() == 1;
            if let Some(clause) = impact.reassurance().filter(|_| is_alone) {
                let advice = finding.help.iter().map(|it| format!("; to spare it, {it}"));
                finding.help = Some([clause].into_iter().chain(advice).collect());
            }
        }
    }

    /// A finding on each place in the code that these changes certainly break.
    pub(crate) fn stale(&self, changes: &[NameChange]) -> Vec<Finding> {
        let mut findings = Vec::new();
        for impact in changes.iter().filter_map(|it| self.impact(it)) {
            // While a model has the old name, that is the one place to start from.
            let has_model = impact.certain.iter().any(|it| matches!(it.through, Through::Model(_)));
            let is_own = |it: &&Place| !has_model || !matches!(it.through, Through::Access { .. });
            findings.extend(impact.certain.iter().filter(is_own).filter_map(|it| impact.stale(it)));
        }
        findings
    }
}

impl Impact {
    pub(crate) fn is_told_by(&self, finding: &Finding) -> bool {
        let (own, other) = (&self.change.location, &finding.location);
        let is_about_it = match self.change.fate {
            Fate::Required => {
                matches!(finding.rule, "required-column" | "rows-refused" | "stored-values")
            }
            Fate::Retyped { .. } => {
                matches!(finding.kind, Kind::DataLoss | Kind::Blocks | Kind::MayFail)
            }
            _ => matches!(finding.rule, "rename" | "drop-column" | "drop-table" | "drop-object"),
        };
        is_about_it
            && own.path == other.path
            && (own.range.contains(other.range) || other.range.contains(own.range))
    }

    pub(crate) fn causes(&self, stale: &Finding) -> bool {
        stale.related.iter().any(|it| it.location == self.change.location)
            && self.certain.iter().any(|it| it.location == stale.location)
    }

    /// Certain uses, and then possible ones.
    pub(crate) fn related(&self) -> Vec<Related> {
        let name = &self.change.name;
        let note = |is_certain: bool, place: &Place| {
            let message = match (&self.change.fate, is_certain, place.through) {
                (Fate::Required, true, _) => format!("an insert leaves out `{name}` here"),
                (Fate::Required, false, _) => format!("an insert may leave out `{name}` here"),
                (_, false, _) => format!("`{name}` is possibly used here"),
                (_, true, Through::Model(orm)) => {
                    format!("`{name}` is in the {} model here", orm.name())
                }
                (Fate::Retyped { .. }, true, _) => format!("`{name}` is used here"),
                (_, true, _) => format!("`{name}` is still used here"),
            };
            Related { location: place.location.clone(), message }
        };
        let certain = self.certain.iter().map(|it| note(true, it));
        certain.chain(self.possible.iter().map(|it| note(false, it))).collect()
    }

    /// A clause, if nothing was found.
    pub(crate) fn reassurance(&self) -> Option<String> {
        let nothing = match self.change.fate {
            _ if !self.certain.is_empty() || !self.possible.is_empty() => return None,
            Fate::Retyped { .. } => return None,
            Fate::Required => "no insert in the repository leaves it out",
            Fate::Dropped | Fate::Renamed(_) => "no code in the repository uses it any more",
        };
        Some(match self.unread_library {
            Some(library) => {
                format!(
                    "no use was found, but code that builds its queries with {library} is not read"
                )
            }
            None => format!("{nothing}, so only already deployed code is at risk"),
        })
    }

    fn stale(&self, place: &Place) -> Option<Finding> {
        let name = &self.change.name;
        let what = match place.through {
            Through::Query => "query".to_owned(),
            Through::Model(orm) => format!("{} model", orm.name()),
            Through::Access { .. } => "code".to_owned(),
        };
        let (message, verb, help) = match &self.change.fate {
            Fate::Retyped { .. } => return None,
            Fate::Dropped => (
                format!("this {what} uses `{name}`, which a migration drops"),
                "is dropped",
                "stop using it, and deploy that before the migration runs".to_owned(),
            ),
            Fate::Renamed(new) => (
                format!("this {what} uses `{name}`, which a migration renames to `{new}`"),
                "is renamed",
                format!("use `{new}`"),
            ),
            Fate::Required => (
                format!("this insert leaves out `{name}`, which a migration makes required"),
                "becomes required",
                "give it a value here, or a default in the migration".to_owned(),
            ),
        };
        let cause = Related {
            location: self.change.location.clone(),
            message: format!("`{name}` {verb} here"),
        };
        let finding = finding_at(&STALE_QUERY, place.location.clone(), message);
        Some(Finding { help: Some(help), related: vec![cause], ..finding })
    }
}
