//! Weaknesses in a project's own files: texts that input can turn into code, and committed secrets.

mod calls;
mod flow;
mod judge;
mod scopes;
mod sinks;
mod sources;
mod syntax;
mod templates;
mod value;

use std::path::Path;

use forewarn_base::Location;
use forewarn_code::Parsed;

use self::flow::Flow;
use super::Issue;
use super::rules::COMMITTED_SECRET;
use crate::secrets;

/// SQL, command lines and markup that are built from input, in a file of the product's code.
pub fn in_file(file: &Parsed<'_>) -> Vec<Issue> {
    let flow = Flow::new(file);
    let judge = |sink| judge::issue(&flow, &sink);
    let mut issues: Vec<Issue> = sinks::all(file).into_iter().filter_map(judge).collect();
    issues.sort_by_key(|it| it.location.range);
    // As in `execute(text(…))`, or where one text is run twice.
    issues.dedup_by(|a, b| a.rule == b.rule && b.location.range.contains(a.location.range));
    // A file that is given many tables' names is the layer that builds a project's queries.
    if issues.iter().filter(|it| it.weight == judge::ONLY_A_NAME).count() > 2 {
        issues.retain(|it| it.weight != judge::ONLY_A_NAME);
    }
    issues
}

pub(super) fn is_from_request(issue: &Issue) -> bool {
    issue.weight == judge::FROM_REQUEST
}

pub fn is_template(path: &Path) -> bool {
    templates::is_template(path)
}

/// Values that a template does not escape.
pub fn in_template(path: &Path, text: &str) -> Vec<Issue> {
    templates::issues(path, text)
}

/// The secrets in any text file of the project at `root`.
pub fn secrets_in(root: &Path, path: &Path, text: &str) -> Vec<Issue> {
    let issue = |secret: secrets::Secret| {
        let location = Location { path: path.into(), range: secret.range };
        Issue::new(COMMITTED_SECRET, location, format!("{} is written in this file", secret.kind))
            .reason("anyone who can read the repository or its history can use it")
            .remedy("revoke it, as git keeps it, and read its successor from the environment or a secret store")
    };
    secrets::find(path.strip_prefix(root).unwrap_or(path), text).into_iter().map(issue).collect()
}
