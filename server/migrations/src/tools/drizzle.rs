//! Drizzle Kit. In 0.x a journal lists the files; in 1.0 each migration is a folder.

use std::collections::HashSet;
use std::path::Path;
use std::time::SystemTime;

use forewarn_base::{Dialect, Execution, Needs, Snapshot, TextRange, name_of, shell_word};
use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Value, json};

use super::listing::first_in_subfolders;
use super::{Adapter, Listing, Order, Source};
use crate::database::dependencies;
use crate::database::engine::Sign;
use crate::document::Document;
use crate::names::{is_sql, split_digits, stem_of};
use crate::project::{Folder, resolve, shown};
use crate::scaffold::{Draft, Habits, NewFile, Numbering, Plan, ScaffoldError};
use crate::staging::Manners;
use crate::{Evidence, Flaw, FlawKind, History, Sections};

pub(super) struct Drizzle;

const JOURNAL: &str = "meta/_journal.json";

/// The config whose `out` is this folder.
fn config(folder: &Folder<'_>) -> Option<Document> {
    folder.above(&["drizzle.config.*", "drizzle*.config.ts"]).into_iter().find(|file| {
        resolve(file.dir(), file.value("out").map_or("drizzle", |(_, out)| out)) == folder.dir
    })
}

fn has_folders(folder: &Folder<'_>) -> bool {
    folder.file(JOURNAL).is_none() && first_in_subfolders(folder, "migration.sql").is_some()
}

fn entries(journal: &Document) -> Option<Vec<Value>> {
    let mut parsed: Value = serde_json::from_str(&journal.text).ok()?;
    parsed.get_mut("entries")?.as_array_mut().map(std::mem::take)
}

fn read_journal(folder: &Folder<'_>, entries: &[Value]) -> Listing {
    let mut listing = Listing::default();
    // A tag is a file's name. A file that is missing stays listed, so that it is reported.
    let tags = entries.iter().filter_map(|entry| entry["tag"].as_str());
    let tags: Vec<&str> = tags.filter(|tag| !tag.contains(['/', '\\'])).collect();
    for tag in &tags {
        let name = format!("{tag}.sql");
        let file = folder.project.find(folder.dir, &name).unwrap_or_else(|| folder.dir.join(name));
        listing.add(&file, split_digits(tag), None);
    }
    listing.flaws = late_entries(folder, entries);
    let listed: HashSet<&str> = tags.into_iter().collect();
    for file in folder.files().iter().filter(|file| is_sql(file) && !listed.contains(stem_of(file)))
    {
        listing.skip(file, "Drizzle's journal does not list it");
    }
    listing
}

/// Drizzle runs only the entries whose `when` is after that of the last one applied.
fn late_entries(folder: &Folder<'_>, entries: &[Value]) -> Vec<Flaw> {
    let (mut flaws, mut latest) = (Vec::new(), None);
    for (tag, when) in entries.iter().filter_map(|it| it["tag"].as_str().zip(it["when"].as_i64())) {
        match latest.filter(|&(_, last)| when <= last) {
            Some((before, _)) => flaws.push(Flaw {
                kind: FlawKind::Late,
                places: vec![(folder.dir.join(format!("{tag}.sql")), None)],
                message: format!("its `when` in the journal is not after that of `{before}`, so Drizzle skips it on a database that has run that"),
                help: "give its entry the present time".to_owned(),
            }),
            None => latest = Some((tag, when)),
        }
    }
    flaws
}

/// The journal with an entry for `file`, and with that entry and those after it the latest.
pub fn journal_with(
    snapshot: &dyn Snapshot,
    history: &History,
    file: &Path,
    now: SystemTime,
) -> Option<NewFile> {
    let path = history.dir.join(JOURNAL);
    let old = snapshot
        .text(&path)
        .ok()
        .filter(|_| is_sql(file) && file.parent() == Some(&history.dir))?;
    let mut journal: Value = serde_json::from_str(&old).ok()?;
    let (entries, now) = (journal.get_mut("entries")?.as_array_mut()?, now.try_into().ok()?);
    let at = entries.iter().position(|it| it["tag"] == stem_of(file)).unwrap_or(entries.len());
    if at == entries.len() {
        entries.push(next_entry(entries, history, now, stem_of(file)).ok()?);
    }
    for at in at..entries.len() {
        let when = next_entry(&entries[..at], history, now, "").ok()?["when"].take();
        entries[at].as_object_mut()?.insert("when".to_owned(), when);
    }
    Some(NewFile { text: laid_out_like(&journal, &old), path })
}

impl Adapter for Drizzle {
    fn claim(&self, folder: &Folder<'_>) -> Option<Evidence> {
        if let Some(journal) = folder.file(JOURNAL) {
            return Some(journal.evidence("Drizzle's journal"));
        }
        let snapshot = first_in_subfolders(folder, "snapshot.json").filter(|_| has_folders(folder));
        let snapshot = snapshot.map(|path| Evidence::file("Drizzle's snapshots", &path));
        config(folder).map(|file| file.evidence("Drizzle's config")).or(snapshot)
    }

    fn read(&self, folder: &Folder<'_>) -> Listing {
        if has_folders(folder) {
            return Listing::of_folders(folder, "migration.sql", None).sorted(Order::Text);
        }
        let journal = folder.file(JOURNAL);
        if let Some(entries) = journal.as_ref().and_then(entries) {
            return read_journal(folder, &entries);
        }
        let mut listing = Listing::of_files(folder, "", |_, _| true).sorted(Order::Text);
        if let Some(journal) = journal {
            listing.skip(&journal.path, "it is not a valid journal, so the files are read by name");
        }
        listing
    }

    fn engine_signs(&self, folder: &Folder<'_>) -> Vec<Sign> {
        let dialect =
            |file: Document| file.lines().find_map(|line| Sign::of_setting(line, "dialect"));
        let snapshot = || folder.project.read(&first_in_subfolders(folder, "snapshot.json")?);
        let recorded = folder.file(JOURNAL).or_else(snapshot).and_then(dialect);
        recorded.or_else(|| dialect(config(folder)?)).into_iter().collect()
    }

    fn tables(&self, _folder: &Folder<'_>) -> Vec<String> {
        ["__drizzle_migrations", "drizzle.__drizzle_migrations"].map(str::to_owned).into()
    }

    fn sections(&self, source: &Source<'_>) -> Sections {
        let needs = "run it outside Drizzle, which puts every migration in a transaction";
        source.whole(Execution {
            wrapped: true,
            sent_whole: false,
            separator: Some("--> statement-breakpoint"),
            concurrently_needs: Some(needs),
            ..Execution::default()
        })
    }

    fn opt_out(&self, _source: &Source<'_>) -> Option<Vec<NewFile>> {
        None
    }

    fn manners(&self, _source: &Source<'_>, _statement: TextRange) -> Manners {
        let caveat =
            "deploy them one at a time, as Drizzle runs all that is pending in one transaction";
        let separator = "--> statement-breakpoint\n";
        Manners { isolates: true, separator, caveat: Some((Needs::Commit, caveat)) }
    }

    fn habits(&self) -> Habits {
        Habits { dir: "drizzle", first: Numbering::CounterFromZero(4), order: Order::Numeric }
    }

    fn plan(&self, draft: &Draft<'_>) -> Result<Plan, ScaffoldError> {
        let config = config(&draft.folder);
        let stem = match starts_with_folders(draft) {
            true => format!("{}_{}", Numbering::TIMESTAMP.first(draft.now), draft.name),
            false => draft.stem()?,
        };
        let mut plan = draft.plan(kit_command(config.as_ref(), "migrate"));
        if has_folders(&draft.folder) || starts_with_folders(draft) {
            plan = plan.with(format!("{stem}/migration.sql"), draft.header());
        } else {
            plan = with_journal(plan.with(format!("{stem}.sql"), draft.header()), draft, &stem)?;
        }
        let model = config.as_ref().and_then(|file| {
            let (_, schema) = file.value("schema").filter(|(_, it)| it.contains(['/', '.']))?;
            Some(draft.shown(&resolve(file.dir(), schema.trim_matches(['[', ']', '"', '\'']))))
        });
        let generate = kit_command(config.as_ref(), &format!("generate --name {}", draft.name));
        plan.run_in = config.map_or(plan.run_in, |file| file.dir().to_owned());
        Ok(plan.owned_by(model.as_deref().unwrap_or("schema.ts"), &generate))
    }
}

/// drizzle-kit 1.0 refuses a folder that has a journal.
fn starts_with_folders(draft: &Draft<'_>) -> bool {
    let is_new = draft.newest().is_none() && draft.folder.file(JOURNAL).is_none();
    let kit = is_new.then(|| dependencies::find(&draft.folder, "drizzle-kit")).flatten();
    kit.is_some_and(|kit| kit.requirement.trim_start_matches(['^', '~', '=']).starts_with('1'))
}

fn kit_command(config: Option<&Document>, action: &str) -> String {
    match config.map(|file| name_of(&file.path)).filter(|name| !name.starts_with("drizzle.config."))
    {
        Some(name) => {
            format!("npx drizzle-kit {action} --config {}", shell_word(name))
        }
        None => format!("npx drizzle-kit {action}"),
    }
}

/// The snapshot version and dialect name that drizzle-kit 0.31 records.
fn journal_format(history: &History) -> Result<(&'static str, &'static str), ScaffoldError> {
    match history.target.map(|target| target.dialect) {
        Some(Dialect::Postgres) => Ok(("7", "postgresql")),
        Some(Dialect::MySql | Dialect::MariaDb) => Ok(("5", "mysql")),
        Some(Dialect::Sqlite) => Ok(("6", "sqlite")),
        None => Err(ScaffoldError::new(
            "Drizzle's journal records the database, and nothing names it: pass `--dialect`",
        )),
    }
}

fn with_journal(mut plan: Plan, draft: &Draft<'_>, tag: &str) -> Result<Plan, ScaffoldError> {
    let path = draft.folder.dir.join(JOURNAL);
    let place = shown(draft.folder.project.root, &path);
    let broken =
        |why: &str| ScaffoldError::new(format!("{place} {why}: repair it, then try again"));
    let old = draft.folder.file(JOURNAL);
    let mut journal: Value = match &old {
        Some(file) => serde_json::from_str(&file.text)
            .map_err(|error| broken(&format!("is not JSON ({error})")))?,
        None if draft.newest().is_some() => return Err(broken("is missing or unreadable")),
        None => json!({"version": "7", "dialect": journal_format(draft.history)?.1, "entries": []}),
    };
    let entries = journal.get_mut("entries").and_then(Value::as_array_mut);
    let entries = entries.ok_or_else(|| broken("has no `entries`"))?;
    entries.push(next_entry(entries, draft.history, draft.now, tag)?);
    let file =
        NewFile { path, text: laid_out_like(&journal, old.as_ref().map_or("", |it| &it.text)) };
    if old.is_some() { &mut plan.update } else { &mut plan.create }.push(file);
    Ok(plan)
}

fn next_entry(
    entries: &[Value],
    history: &History,
    now: Timestamp,
    tag: &str,
) -> Result<Value, ScaffoldError> {
    let after = |key: &str| {
        entries
            .iter()
            .filter_map(|entry| entry[key].as_i64())
            .max()
            .map_or(0, |it| it.saturating_add(1))
    };
    let last = entries.last().unwrap_or(&Value::Null);
    let version =
        last["version"].as_str().map_or_else(|| journal_format(history).map(|it| it.0), Ok)?;
    // Drizzle silently skips an entry that is older than the last one applied.
    let when = now.as_millisecond().max(after("when"));
    let breakpoints = last["breakpoints"].as_bool().unwrap_or(true);
    Ok(
        json!({"idx": after("idx"), "version": version, "when": when, "tag": tag, "breakpoints": breakpoints}),
    )
}

/// Keeps the old indentation and line endings, so that the diff is the new entry alone.
fn laid_out_like(journal: &Value, old: &str) -> String {
    let second = old.lines().nth(1).unwrap_or("  ");
    let indent = &second[..second.len() - second.trim_start().len()];
    let formatter = serde_json::ser::PrettyFormatter::with_indent(indent.as_bytes());
    let mut serializer = serde_json::Serializer::with_formatter(Vec::new(), formatter);
    journal.serialize(&mut serializer).expect("JSON values can be written to memory");
    let end = if old.ends_with('\n') { "\n" } else { "" };
    let text = String::from_utf8_lossy(&serializer.into_inner()).into_owned() + end;
    if old.contains("\r\n") { text.replace('\n', "\r\n") } else { text }
}
