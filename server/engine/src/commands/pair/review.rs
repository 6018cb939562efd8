//! The review mode: the findings of `check` and `review`, one at a time.

use std::cmp::Reverse;

use forewarn_base::Severity;
use forewarn_gate::pairing::{Choice, Entry, Mode, Pairing, Spot};
use forewarn_host::Repository;

use super::{Call, going};
use crate::commands::{CheckArgs, ReportedFinding, ReviewArgs};
use crate::{Error, Rendered};

/// A finding as it is now.
pub(super) struct Live {
    pub(super) spot: Spot,
    pub(super) message: String,
}

impl Call<'_> {
    pub(super) fn review(&self, notes: &[Entry]) -> Result<Rendered, Error> {
        let live = self.findings()?;
        self.begin(Mode::Review, live.iter().map(|it| it.spot.clone()).collect(), notes)?;
        self.report_with(None, &live)
    }

    pub(super) fn next(&self, choice: Option<&str>, notes: &[Entry]) -> Result<Rendered, Error> {
        let choice = match choice {
            Some("accept") => Choice::Accept,
            Some("fix") => Choice::Fix,
            Some("skip") | None => Choice::Skip,
            Some(_) => return Err(Error("`next` takes accept, fix or skip".into())),
        };
        current(&going(&self.records()?)?)?;
        let live = self.findings()?;
        let spots: Vec<Spot> = live.iter().map(|it| it.spot.clone()).collect();
        self.steer(notes, |pairing| {
            let is_gone = choice != Choice::Accept && pairing.is_gone(current(pairing)?, &spots);
            Ok(vec![Entry::Settled { choice: if is_gone { Choice::Fixed } else { choice } }])
        })?;
        self.report_with(None, &live)
    }

    /// The gravest first, with paths from the project's top.
    pub(super) fn findings(&self) -> Result<Vec<Live>, Error> {
        let root = &self.site.root;
        let mut findings =
            CheckArgs::default().run(&mut self.engine.twin().session(), root)?.findings;
        let mut breaks = Vec::new();
        // Without a commit there is no change to review.
        if Repository::holding(root).and_then(|it| it.default_base()).is_ok() {
            let review = ReviewArgs::default().run(self.engine, root, self.monitor)?;
            findings.extend(review.findings);
            breaks = review.breaking_changes;
        }
        findings.sort_by_key(|it| {
            Reverse([Severity::Error, Severity::Warning].map(|of| it.severity == of))
        });
        let of_finding = |it: ReportedFinding| Live {
            message: it.full_message(),
            spot: Spot { rule: it.rule, path: it.path, line: it.line },
        };
        let of_breaks = breaks.into_iter().map(|it| Live {
            message: it.at.message,
            spot: Spot { rule: it.rule, path: it.at.path, line: it.at.line },
        });
        let mut live: Vec<Live> = Vec::new();
        for one in findings.into_iter().map(of_finding).chain(of_breaks) {
            if !live.iter().any(|it| it.spot == one.spot) {
                live.push(one);
            }
        }
        Ok(live)
    }
}

/// The index of the finding that the review is at.
fn current(pairing: &Pairing) -> Result<usize, Error> {
    pairing.current().map(|(at, _)| at).ok_or_else(|| {
        Error(match pairing.mode {
            Mode::Review => "no finding is left: `forewarn pair done` gives the summary".into(),
            _ => "`next` is for the review mode: switch with `forewarn pair review`".into(),
        })
    })
}
