//! `down` for a tool that has none: new migrations that reverse the newest. No tool is run.

use serde_json::json;

use super::{Consented, MigrateOutcome, MigrateReport, Request};
use crate::commands::GenerateDownReport;
use crate::digest::short_digest;
use crate::models::ModelChange;
use crate::words::count;
use crate::{Command, Error, Reply, Report};

pub(super) fn offer(
    request: &Request<'_>,
    mut report: MigrateReport,
    why: &str,
    wanted: usize,
) -> Result<Reply, Error> {
    let known = request.track.history.migrations.len();
    if wanted > known {
        let few = count(known, "migration");
        return Ok(
            report.end(MigrateOutcome::Refused, format!("{why}, and the history has only {few}."))
        );
    }
    let newest = || (known - wanted..known).rev();
    let drafts = match newest().map(|at| reverse(request, at, false)).collect::<Result<Vec<_>, _>>()
    {
        Ok(drafts) => drafts,
        Err(cause) => {
            let advice = format!(
                "{why}, and a reversing forward migration must be written by hand: {cause}"
            );
            return Ok(report.end(MigrateOutcome::Refused, advice));
        }
    };
    let names: Vec<&str> = drafts.iter().map(|it| it.migration.as_str()).collect();
    let (names, sql) = (
        names.join("`, `"),
        drafts.iter().map(|it| it.sql.as_str()).collect::<Vec<_>>().join("\n"),
    );
    let token = short_digest(&[b"reverse", names.as_bytes(), sql.as_bytes()]);
    report.reversing_sql = Some(sql);
    report.notes.extend(drafts.iter().flat_map(|it| &it.model_changes).map(ModelChange::sentence));
    if request.confirm != Some(&token) {
        report.consent = request.confirm.map_or(Consented::Needed, |_| Consented::Mismatched);
        report.summary = format!(
            "{why}. Forewarn can generate a reversing forward migration for `{names}`, assuming \
             that the newest is the last one applied. Writing it runs nothing."
        );
        return Ok(report.consent_to(
            format!("{why}. Write a forward migration that reverses `{names}`?"),
            "Write",
            token,
        ));
    }
    report.consent = Consented::Given;
    for index in newest() {
        let written = reverse(request, index, true).map_err(|cause| {
            let done = report.created.iter().map(|it| format!(" `{it}` was written."));
            Error(format!("{cause}{}", done.collect::<String>()))
        })?;
        report.created.extend(written.created);
    }
    let summary =
        format!("Created `{}`. Apply it with `forewarn migrate up`.", report.created.join("`, `"));
    Ok(report.end(MigrateOutcome::Done, summary))
}

fn reverse(request: &Request<'_>, index: usize, write: bool) -> Result<GenerateDownReport, Error> {
    let history = &request.track.history;
    let arguments = json!({
        "path": history.migrations[index].up.to_string_lossy(),
        "write": write,
        "tool": history.tool,
        "dialect": history.target.map(|it| it.dialect),
        "dbVersion": history.target.filter(|_| !history.version_is_assumed()).map(|it| it.version.to_string()),
    });
    let command = Command::from_json("forewarn.generateDown", arguments)?;
    match command.run(request.engine, request.cwd, request.monitor)? {
        Reply::Done(Report::GenerateDown(report)) => Ok(*report),
        _ => Err(Error("it belongs to several histories".into())),
    }
}
