//! The status of the tools whose history is a graph.

use std::collections::{HashMap, HashSet};

use forewarn_base::name_of;

use super::{Entry, Status, name};
use crate::project::parent_of;
use crate::{History, Migration};

fn words(list: &str) -> Vec<String> {
    list.split([',', ' ', '(', ')'])
        .filter(|it| !it.is_empty() && *it != "<base>")
        .map(Into::into)
        .collect()
}

/// `a, b -> c (head) (current), message`, newest first. What leads to a current one is applied.
pub(super) fn alembic(history: &History, lines: &str) -> Option<Status> {
    let form = pattern!(r"(?m)^([\w<>(), .-]+?) -> ([^\s,]+)((?: \([^)]*\))*),");
    let (mut entries, mut reached) = (Vec::new(), HashSet::new());
    for row in form.captures_iter(lines) {
        let (revision, parents) = (&row[2], words(&row[1]));
        let applied = row[3].contains("(current)") || reached.contains(revision);
        if applied {
            reached.extend(parents.clone());
        }
        let is_named =
            |it: &Migration| format!("_{}_", name(it)).contains(&format!("_{revision}_"));
        let mut entry = Entry::find(history, revision, applied, |it| it.version == revision);
        if entry.index.is_none() {
            entry = Entry::find(history, revision, applied, is_named);
        }
        entries.push(Entry { version: revision.into(), parents, ..entry });
    }
    Status::of(entries.into_iter().rev())
}

/// `[X]  app.name ... (app.parent)` from the plan, and `[X] name (applied at TIME)` from the list.
pub(super) fn django(history: &History, lines: &str) -> Option<Status> {
    let (mut times, mut app) = (HashMap::new(), "");
    for line in lines.lines() {
        match pattern!(r"^ \[X\] (\S+).* \(applied at (.*)\)").captures(line) {
            Some(row) => drop(times.insert(format!("{app}.{}", &row[1]), row[2].to_owned())),
            None if !line.starts_with(' ') => app = line.trim(),
            None => {}
        }
    }
    let rows: Vec<_> = pattern!(r"(?m)^\[([X ])\]  (\w+)\.(\S+)(?: \.\.\. \((.*)\))?")
        .captures_iter(lines)
        .collect();
    let folder = |it: &Migration| name_of(parent_of(parent_of(&it.up))).to_owned();
    let apps: HashSet<&str> = rows.iter().filter_map(|row| Some(row.get(2)?.as_str())).collect();
    let mut entries = Vec::new();
    for row in &rows {
        let (app, label) = (&row[2], format!("{}.{}", &row[2], &row[3]));
        // An app that has a label of its own is known by having just the folder's migrations.
        let is_relabelled = |it: &Migration| {
            let beside =
                history.migrations.iter().filter(|other| parent_of(&other.up) == parent_of(&it.up));
            let listed = rows.iter().filter(|other| &other[2] == app).map(|other| &other[3]);
            !apps.contains(folder(it).as_str())
                && !DJANGOS_OWN.contains(&app)
                && beside.map(name).collect::<HashSet<_>>() == listed.collect()
        };
        let fits = |it: &Migration| name(it) == &row[3] && (folder(it) == app || is_relabelled(it));
        let entry = Entry::find(history, &label, &row[1] == "X", fits);
        let parents = words(row.get(4).map_or("", |it| it.as_str()));
        entries.push(Entry { name: label.clone(), version: label, parents, ..entry });
    }
    // Apps are independent, so the last one applied is known only by its time. Nothing sorts
    // before what it follows, even if it has no time, as a squashed migration may not.
    for entry in &entries {
        let own_and_parents = entry.parents.iter().chain([&entry.version]);
        let latest = own_and_parents.filter_map(|it| times.get(it)).max().cloned();
        times.insert(entry.version.clone(), latest.unwrap_or_default());
    }
    entries.sort_by_cached_key(|it| {
        (!it.applied, it.applied.then(|| times.get(&it.version).cloned()))
    });
    Status::of(entries)
}

const DJANGOS_OWN: [&str; 7] =
    ["admin", "auth", "contenttypes", "flatpages", "redirects", "sessions", "sites"];
