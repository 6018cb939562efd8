//! The status of the tools whose history is a list.

use jiff::civil::DateTime;
use serde_json::Value;

use super::{Entry, Status, name, numbers};
use crate::History;
use crate::names::compare_naturally;

/// How golang-migrate and Rails say that nothing was ever applied.
pub(super) const NO_VERSION: &str = "error: no migration";
pub(super) const NO_TABLE: &str = "Schema migrations table does not exist";

pub(super) fn whole(history: &History, is_applied: impl Fn(usize) -> bool) -> Vec<Entry> {
    (0..history.migrations.len())
        .map(|index| Entry::of(history, index, is_applied(index)))
        .collect()
}

/// The object in output that may have other lines around it.
fn json(stdout: &str) -> Option<Value> {
    let starts = pattern!(r"(?m)^\{").find_iter(stdout).map(|it| &stdout[it.start()..]);
    starts
        .into_iter()
        .find_map(|rest| serde_json::Deserializer::from_str(rest).into_iter().next()?.ok())
}

/// It stores one number, and takes all below it as applied.
pub(super) fn golang_migrate(history: &History, lines: &str) -> Option<Status> {
    let Some(found) = pattern!(r"(?m)^(?:[\d/]+ [\d:]+ )?(\d+)( \(dirty\))?$").captures(lines)
    else {
        return Status::of(lines.contains(NO_VERSION).then(|| whole(history, |_| false))?);
    };
    let version = &found[1];
    let bare = |it: &str| numbers(it).concat();
    let is_applied = |at: usize| {
        compare_naturally(&bare(&history.migrations[at].version), &bare(version)).is_le()
    };
    let (mut entries, current) =
        (whole(history, is_applied), Entry::numbered(history, version, true));
    let dirty = found.get(2).map(|_| current.name.clone());
    entries.extend(current.index.is_none().then_some(current));
    Some(Status { entries, dirty })
}

pub(super) fn ticked(history: &History, lines: &str) -> Option<Status> {
    let rows = pattern!(r"(?m)^\s*\[([X ])\] (.+?)\s*$").captures_iter(lines);
    Status::of(rows.map(|row| Entry::named(history, &row[2], &row[1] == "X")))
}

/// It undoes what it applied last, which need not be the highest version.
pub(super) fn goose(history: &History, lines: &str) -> Option<Status> {
    let form = pattern!(r"(?m)(Pending|\w{3} \w{3} +\d+ [\d:]+ \d{4})\s+-- (.+?)\s*$");
    let mut rows: Vec<_> = form.captures_iter(lines).collect();
    rows.sort_by_cached_key(|row| {
        let words: Vec<&str> = row[1].split_whitespace().skip(1).collect();
        DateTime::strptime("%b %d %H:%M:%S %Y", words.join(" ")).unwrap_or(DateTime::MAX)
    });
    Status::of(rows.iter().map(|row| Entry::named(history, &row[2], &row[1] != "Pending")))
}

pub(super) fn flyway(history: &History, stdout: &str) -> Option<Status> {
    let mut status = Status::default();
    for row in json(stdout)?["migrations"].as_array()? {
        let text = |key: &str| row[key].as_str().unwrap_or_default();
        let applied = match text("state") {
            _ if text("type").starts_with("UNDO") => continue,
            "Pending" => false,
            "Success" | "Baseline" | "Out of Order" | "Future" | "Missing" => true,
            state if state.starts_with("Failed") => {
                status.dirty = Some(format!("{} {}", text("version"), text("description")));
                continue;
            }
            _ => continue,
        };
        status.entries.push(match text("version") {
            "" => Entry::find(history, text("description"), applied, |it| {
                it.repeatable && it.name.replace('_', " ") == text("description")
            }),
            version => Entry::numbered(history, version, applied),
        });
    }
    Some(status)
}

pub(super) fn sqlx(history: &History, lines: &str) -> Option<Status> {
    let rows = pattern!(r"(?m)^(\d+)/(installed|pending)\b").captures_iter(lines);
    Status::of(rows.map(|row| Entry::numbered(history, &row[1], &row[2] == "installed")))
}

pub(super) fn prisma(history: &History, lines: &str) -> Option<Status> {
    let listed_after = |heading: &str| -> Vec<&str> {
        let below = lines.lines().skip_while(|line| !line.contains(heading)).skip(1);
        below.map(str::trim).take_while(|line| !line.is_empty()).collect()
    };
    let (pending, failed) = (listed_after("not yet been applied"), listed_after("have failed"));
    let is_new = lines.contains("not managed by Prisma Migrate");
    if pending.is_empty() && failed.is_empty() && !is_new && !lines.contains("is up to date") {
        return None;
    }
    let is_applied = |at: usize| {
        let name = name(&history.migrations[at]);
        !is_new && !pending.contains(&name) && !failed.contains(&name)
    };
    Some(Status {
        entries: whole(history, is_applied),
        dirty: failed.first().map(|it| (*it).into()),
    })
}

/// A table, or JSON if it takes its caller for an agent.
pub(super) fn supabase(history: &History, lines: &str) -> Option<Status> {
    let form = pattern!(
        r#"(?m)^[ `]*(\d*)[ `]*[|│][ `]*(\d*)[ `]*[|│]|"local": ?"(\d*)",\s*"remote": ?"(\d*)""#
    );
    let rows = form.captures_iter(lines).map(|row| row.extract::<2>().1);
    Status::of(rows.filter(|row| *row != ["", ""]).map(|[local, remote]| {
        Entry::numbered(history, if local.is_empty() { remote } else { local }, !remote.is_empty())
    }))
}

pub(super) fn atlas(history: &History, stdout: &str) -> Option<Status> {
    let report =
        json(stdout).filter(|it| it.get("Status").is_some() || it.get("Available").is_some())?;
    let names = |key: &str| -> Vec<&str> {
        report[key].as_array().into_iter().flatten().filter_map(|it| it["Name"].as_str()).collect()
    };
    let pending = [names("Pending"), names("OutOfOrder")].concat();
    Status::of(names("Available").iter().map(|it| Entry::named(history, it, !pending.contains(it))))
}

pub(super) fn rails(history: &History, lines: &str) -> Option<Status> {
    if lines.contains(NO_TABLE) {
        return Status::of(whole(history, |_| false));
    }
    let rows = pattern!(r"(?m)^\s*(up|down)\s+(\d+)\s").captures_iter(lines);
    Status::of(rows.map(|row| Entry::numbered(history, &row[2], &row[1] == "up")))
}

pub(super) fn knex(history: &History, lines: &str) -> Option<Status> {
    let (mut entries, mut applied) = (Vec::new(), None);
    for line in lines.lines().map(str::trim) {
        if let Some(heading) = pattern!(r"(Completed|Pending) Migration file").captures(line) {
            applied = Some(&heading[1] == "Completed");
        } else if let Some(applied) =
            applied.filter(|_| pattern!(r"^[^:()]+\.\w{2,6}$").is_match(line))
        {
            entries.push(Entry::named(history, line, applied));
        }
    }
    // It lists them as they were applied, and undoes them in the order of their names.
    entries.sort_by(|a, b| a.name.cmp(&b.name));
    Status::of(entries)
}
