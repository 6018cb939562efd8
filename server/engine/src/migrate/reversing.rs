//! `down` for a tool that has none: a new migration that reverses the newest.

use super::{MigrateOutcome, MigrateReport, Request};
use crate::{Error, Reply};

pub(super) fn offer(
    _request: &Request<'_>,
    report: MigrateReport,
    why: &str,
) -> Result<Reply, Error> {
    let advice =
        format!("{why}. Add a forward migration that reverses the last one, and apply that.");
    Ok(report.end(MigrateOutcome::Refused, advice))
}
