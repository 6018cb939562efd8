//! The sections on packages and linters.

use std::time::Duration;

use forewarn_host::relative;
use forewarn_lint::{Linter, Package, Reason, Side, Trouble};
use rayon::prelude::*;
use serde_json::{Value, json};

use super::{Caller, Entry, Section, Visit};
use crate::commands::lint::HOW_TO_ADD;
use crate::lint;

/// For a program to print its version.
const PATIENCE: Duration = Duration::from_secs(60);

pub(super) fn packages(visit: &Visit<'_>) -> Section {
    let of = |package: &Package| {
        let (dir, reason) = (relative(visit.cwd, &package.dir), sentence(visit, &package.reason));
        let side = match package.side {
            _ if package.is_container => None,
            Side::Backend => Some("backend"),
            Side::Frontend => Some("frontend"),
        };
        let what = side.unwrap_or("only lists other packages");
        let entry = Entry::fine(format!("`{dir}`: {what} ({reason})"));
        (entry, json!({"dir": dir, "side": side, "reason": reason}))
    };
    let (mut entries, data): (Vec<Entry>, Vec<Value>) =
        visit.workspace.packages.iter().map(of).unzip();
    let notes = visit.workspace.notes.iter().map(|it| sentence(visit, it) + ".");
    entries.extend(notes.map(|note| Entry::idle("Not fully searched").problems([note])));
    if entries.is_empty() {
        entries.push(Entry::idle("None found"));
    }
    Section { title: "Packages", entries, data: ("packages", data.into()) }
}

pub(super) fn linters(visit: &Visit<'_>) -> Section {
    let Visit { workspace, monitor, .. } = *visit;
    // Asking for a version starts the project's own copy of the tool.
    let may_ask = visit.caller != Caller::Untrusted;
    let ask = |linter: &Linter| {
        let linter = &Linter { timeout: linter.timeout.min(PATIENCE), ..linter.clone() };
        may_ask.then(|| lint::run(linter, monitor, |run| linter.tool.version(run)).result)
    };
    let answers: Vec<_> = workspace.linters.par_iter().map(ask).collect();
    let enabled =
        workspace.linters.iter().zip(answers).map(|(it, answer)| linter(visit, it, answer));
    let disabled = workspace.disabled.iter().map(|it| disabled(visit, it));
    let (mut entries, data): (Vec<Entry>, Vec<Value>) = enabled.chain(disabled).unzip();
    if entries.is_empty() {
        entries.push(Entry::idle("None detected").detail(HOW_TO_ADD));
    }
    Section { title: "Linters", entries, data: ("linters", data.into()) }
}

fn linter(
    visit: &Visit<'_>,
    linter: &Linter,
    answer: Option<Result<Option<String>, Trouble>>,
) -> (Entry, Value) {
    let declaration = linter.tool.declaration();
    let found = lint::program_of(linter);
    let program = found.iter().flatten().next().map(|it| visit.spell_program(it));
    // One that gave its version works, even if only through another program such as Yarn.
    let answer = answer.filter(|it| *it != Ok(None)).unwrap_or(found.map(|_| None));
    let (version, problem) = match answer {
        Ok(version) => (version, None),
        Err(Trouble::Unavailable(why)) => (None, Some(why)),
        Err(Trouble::Crashed { how, output }) => {
            let said = output.lines().find(|it| !it.trim().is_empty()).unwrap_or_default();
            let said: String = said.trim().chars().take(200).collect();
            let said = if said.is_empty() { ".".into() } else { format!(": {said}") };
            (None, Some(format!("Asked for its version, it {how}{said}")))
        }
        Err(Trouble::Cancelled) => (None, None),
    };
    let (runs, when) = match linter.in_editors && !linter.is_make_target() {
        false => ("never", "only through the `lint` command"),
        true if declaration.reads_buffers => ("as-you-type", "as you type"),
        true => ("on-save", "on save"),
    };
    let mut data = common(visit, linter);
    let numbered = version.iter().fold(linter.name.clone(), |name, it| format!("{name} {it}"));
    let mut entry = Entry::fine(format!("{numbered} in `{}`", relative(visit.cwd, &linter.dir)))
        .detail(format!("because: {}", sentence(visit, &linter.reason)));
    entry.details.extend(program.iter().map(|it| format!("program: `{it}`")));
    entry.details.push(format!("in an editor: {when}"));
    data["available"] = problem.is_none().into();
    (data["enabled"], data["editor"]) = (true.into(), runs.into());
    (data["program"], data["version"]) = (program.into(), version.into());
    (entry.problems(problem), data)
}

fn disabled(visit: &Visit<'_>, linter: &Linter) -> (Entry, Value) {
    let dir = relative(visit.cwd, &linter.dir);
    let entry = Entry::idle(format!("{} in `{dir}`: switched off in forewarn.toml", linter.name));
    (entry.detail(format!("because: {}", sentence(visit, &linter.reason))), common(visit, linter))
}

fn common(visit: &Visit<'_>, linter: &Linter) -> Value {
    json!({
        "name": linter.name,
        "category": linter.category(),
        "dir": relative(visit.cwd, &linter.dir),
        "reason": sentence(visit, &linter.reason),
        "enabled": false,
        "available": null,
        "program": null,
        "version": null,
        "editor": "never",
    })
}

fn sentence(visit: &Visit<'_>, reason: &Reason) -> String {
    format!("`{}` {}", relative(visit.cwd, &reason.path), reason.text)
}
