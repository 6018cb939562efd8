//! Atlas: SQL files in the order of their names, and `atlas.sum` over them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine as _};
use forewarn_base::{Execution, ReadError, Snapshot, name_of, shell_word, with_line_ends_of};
use sha2::{Digest, Sha256};

use super::golang_migrate::GolangMigrate;
use super::listing::sample;
use super::{Adapter, Listing, Order, Source, is_run_with};
use crate::database::engine::{Engine, Sign};
use crate::database::urls;
use crate::database::versions::Server;
use crate::document::{Document, Line};
use crate::history::RunOptions;
use crate::project::{Folder, Project, in_folder, parent_of, resolve};
use crate::scaffold::{Draft, Habits, NewFile, Numbering, Plan, ScaffoldError};
use crate::{Evidence, History, Overrides, Sections, Tool};

pub(super) struct Atlas;

const SUM: &str = "atlas.sum";

/// The `atlas.hcl` that names this folder, or leaves it as the default.
fn config(folder: &Folder<'_>) -> Option<Document> {
    folder.above(&["atlas.hcl"]).into_iter().find(|file| {
        let named = file.lines().filter_map(|line| line.value("dir")?.strip_prefix("file://"));
        let mut dirs: Vec<&str> = named.filter_map(|url| url.split('?').next()).collect();
        if dirs.is_empty() {
            dirs.push("migrations");
        }
        dirs.iter().any(|dir| resolve(file.dir(), dir) == folder.dir)
    })
}

/// The image and tag in `docker://postgres/15/dev`.
fn dev_image(line: Line<'_>) -> Option<(&str, &str)> {
    let mut parts = line.text.split_once("docker://")?.1.split(['/', '"', '?']);
    Some((parts.next()?, parts.next().unwrap_or_default()))
}

/// A directive counts for the file only in the opening comments, and with a blank line after them.
fn has_directive(text: &str, directive: &str) -> bool {
    let header: Vec<&str> = text.lines().take_while(|line| line.starts_with("--")).collect();
    let is_set_apart = text.lines().nth(header.len()).is_none_or(|line| line.trim().is_empty());
    is_set_apart && header.iter().any(|line| line[2..].trim() == directive)
}

impl Adapter for Atlas {
    fn claim(&self, folder: &Folder<'_>) -> Option<Evidence> {
        // Atlas also writes migrations for other tools to apply.
        if GolangMigrate.claim(folder).is_some() {
            return None;
        }
        let directive = || {
            let file = |path: &PathBuf| folder.project.read(path);
            let mut files = sample(folder).into_iter().filter_map(|path| file(&path));
            files.find_map(|file| Some(file.mention("-- atlas:")?.evidence("an Atlas directive")))
        };
        let sum = folder.file(SUM).map(|file| file.evidence("Atlas's checksums"));
        sum.or_else(|| config(folder).map(|file| file.evidence("Atlas's config")))
            .or_else(directive)
    }

    fn read(&self, folder: &Folder<'_>) -> Listing {
        let mut listing = Listing::of_files(folder, "", |_, _| true).sorted(Order::Text);
        let named = listing.migrations.iter().rev().filter(|it| it.name.contains("checkpoint"));
        let mut files = named.filter_map(|migration| folder.project.read(&migration.up));
        if let Some(last) = files.find(|file| has_directive(&file.text, "atlas:checkpoint")) {
            let reason = format!("a new database starts from the checkpoint {}", last.name());
            listing.skip_where(&reason, |migration| migration.up < last.path);
        }
        listing
    }

    fn engine_signs(&self, folder: &Folder<'_>) -> Vec<Sign> {
        let Some(file) = config(folder) else { return Vec::new() };
        let dev = |line: Line<'_>| {
            let engine = Engine::named(dev_image(line)?.0)?;
            Some(Sign { engine, evidence: line.evidence("Atlas's dev database") })
        };
        let signs: Vec<Sign> = file.lines().filter_map(dev).collect();
        if signs.is_empty() { urls::on_lines(file.lines()) } else { signs }
    }

    fn servers(&self, folder: &Folder<'_>) -> Vec<Server> {
        let server = |line: Line<'_>| {
            let (name, tag) = dev_image(line)?;
            Some(Server {
                evidence: line.evidence("Atlas's dev database"),
                ..Server::of_image(name, tag, line)?
            })
        };
        config(folder).iter().flat_map(Document::lines).filter_map(server).collect()
    }

    fn tables(&self, _folder: &Folder<'_>) -> Vec<String> {
        let names = ["atlas_schema_revisions", "atlas_schema_revisions.atlas_schema_revisions"];
        names.map(str::to_owned).into()
    }

    fn options(&self, folder: &Folder<'_>) -> RunOptions {
        let no_transaction = is_run_with(folder, &["--tx-mode none", "--tx-mode=none"]);
        RunOptions { no_transaction, ..RunOptions::default() }
    }

    fn sections(&self, source: &Source<'_>) -> Sections {
        let wrapped = has_directive(source.text, "atlas:txmode file")
            || !(source.history.options.no_transaction
                || has_directive(source.text, "atlas:txmode none"));
        let needs = "start the file with `-- atlas:txmode none` and a blank line";
        source.whole(Execution {
            wrapped,
            sent_whole: false,
            concurrently_needs: wrapped.then_some(needs),
            ..Execution::default()
        })
    }

    fn opt_out(&self, source: &Source<'_>) -> Option<Vec<NewFile>> {
        let mut header = source.text.lines().take_while(|line| line.starts_with("--"));
        let is_in_force =
            |line: &str| line.contains("atlas:") && has_directive(source.text, line[2..].trim());
        // A blank line before the file's other directives would make them a statement's.
        let gap = if header.any(is_in_force) { "" } else { "\n" };
        source.with_first(&format!("-- atlas:txmode none\n{gap}"))
    }

    fn habits(&self) -> Habits {
        Habits { dir: "migrations", first: Numbering::TIMESTAMP, order: Order::Text }
    }

    fn plan(&self, draft: &Draft<'_>) -> Result<Plan, ScaffoldError> {
        let url = shell_word(&format!("file://{}", draft.relative_dir()));
        let command = format!("atlas migrate apply --dir {url} --url \"$DATABASE_URL\"");
        Ok(draft.plan(command).with(format!("{}.sql", draft.stem()?), draft.header()))
    }
}

fn sum_of(files: &BTreeMap<String, Vec<u8>>) -> String {
    let (mut running, mut total, mut lines) = (Sha256::new(), Sha256::new(), String::new());
    for (name, bytes) in files {
        running.update(name);
        if bytes.starts_with(b"-- atlas:sum ignore") {
            continue;
        }
        running.update(bytes);
        let digest = BASE64_STANDARD.encode(running.clone().finalize());
        total.update(format!("{name}{digest}"));
        lines += &format!("{name} h1:{digest}\n");
    }
    format!("h1:{}\n{lines}", BASE64_STANDARD.encode(total.finalize()))
}

fn stored_files(folder: &Folder<'_>) -> Result<BTreeMap<String, Vec<u8>>, ScaffoldError> {
    let mut files = BTreeMap::new();
    for path in folder.files().iter().filter(|path| name_of(path).ends_with(".sql")) {
        let name = name_of(path);
        match folder.project.snapshot.bytes(path) {
            Ok(bytes) => drop(files.insert(name.to_owned(), bytes)),
            // A buffer that was never saved is nothing to Atlas.
            Err(ReadError::Missing) => {}
            Err(error) => {
                return Err(ScaffoldError::new(format!("cannot read {name} for {SUM}: {error}")));
            }
        }
    }
    Ok(files)
}

fn stale_note() -> String {
    format!(
        "`{SUM}` was already out of date, so it is left as it is. Check what changed in the older \
         files, then run `atlas migrate hash`."
    )
}

/// What becomes of a folder's `atlas.sum` when its files change.
pub enum Checksums {
    Absent,
    /// It did not match before, and this says so.
    Stale(String),
    Fresh(NewFile),
}

/// The sum once files hold the `changed` bytes. It may already count an editor's `unsaved` ones.
pub fn checksums(
    snapshot: &dyn Snapshot,
    dir: &Path,
    unsaved: Vec<(PathBuf, Vec<u8>)>,
    changed: Vec<(PathBuf, Vec<u8>)>,
) -> Checksums {
    let overrides = Overrides::default();
    let folder = Folder { project: &Project::new(snapshot, dir, &overrides), dir, named: true };
    let Some(old) = folder.file(SUM) else { return Checksums::Absent };
    let Ok(saved) = stored_files(&folder) else { return Checksums::Stale(stale_note()) };
    let with = |mut files: BTreeMap<String, Vec<u8>>, more: Vec<(PathBuf, Vec<u8>)>| {
        let own = more
            .into_iter()
            .filter(|it| parent_of(&it.0) == dir && name_of(&it.0).ends_with(".sql"));
        files.extend(own.map(|(path, bytes)| (name_of(&path).to_owned(), bytes)));
        files
    };
    let states = [saved.clone(), with(saved, unsaved)];
    match states.into_iter().find(|files| old.text.lines().eq(sum_of(files).lines())) {
        Some(files) => {
            let text = with_line_ends_of(&old.text, &sum_of(&with(files, changed)));
            Checksums::Fresh(NewFile { path: old.path, text })
        }
        None => Checksums::Stale(stale_note()),
    }
}

/// An `atlas.sum` that does not match its folder.
pub struct StaleSum {
    /// The files that it lacks or has too many, and the first whose checksum is wrong. Each checksum
    /// covers all the files before it, so nothing can be told of later ones.
    pub differing: Vec<PathBuf>,
    pub fresh: NewFile,
}

pub fn stale_sum(snapshot: &dyn Snapshot, history: &History) -> Option<StaleSum> {
    snapshot.exists(&history.dir.join(SUM)).then_some(())?;
    let (old, files) = in_folder(snapshot, history, |it| it.file(SUM).zip(stored_files(&it).ok()))?;
    let text = sum_of(&files);
    if old.text.lines().eq(text.lines()) {
        return None;
    }
    let entries =
        |sum| str::lines(sum).filter_map(|it| it.rsplit_once(" h1:")).collect::<BTreeMap<_, _>>();
    let (listed, real) = (entries(&old.text), entries(&text));
    let names: BTreeSet<&str> = listed.keys().chain(real.keys()).copied().collect();
    let wrong = names.into_iter().filter(|it| listed.get(it) != real.get(it)).enumerate();
    let differing =
        wrong.filter(|(at, it)| *at == 0 || listed.contains_key(it) != real.contains_key(it));
    let differing = differing.map(|(_, name)| history.dir.join(name)).collect();
    let fresh = NewFile { text: with_line_ends_of(&old.text, &text), path: old.path.clone() };
    Some(StaleSum { differing, fresh })
}

/// Nothing if there is no sum, or it is stale already.
pub(crate) fn sum_after_renaming(
    snapshot: &dyn Snapshot,
    history: &History,
    renames: &[(PathBuf, PathBuf)],
) -> Option<NewFile> {
    let (old, mut files) =
        in_folder(snapshot, history, |it| it.file(SUM).zip(stored_files(&it).ok()))?;
    old.text.lines().eq(sum_of(&files).lines()).then_some(())?;
    for (from, to) in renames {
        if let Some(bytes) = files.remove(name_of(from)) {
            files.insert(name_of(to).to_owned(), bytes);
        }
    }
    Some(NewFile { text: with_line_ends_of(&old.text, &sum_of(&files)), path: old.path })
}

/// Adds the planned files to `atlas.sum`, which folders in other tools' layouts may have too.
pub(crate) fn keep_sum_in_step(folder: &Folder<'_>, plan: &mut Plan) -> Result<(), ScaffoldError> {
    let old = folder.file(SUM);
    if old.is_none() && plan.tool != Tool::Atlas {
        return Ok(());
    }
    let mut files = stored_files(folder)?;
    // Hashing anew would hide an edit to an applied file, which the sum is there to catch.
    if old.as_ref().is_some_and(|old| !old.text.lines().eq(sum_of(&files).lines())) {
        plan.notes.push(stale_note());
        return Ok(());
    }
    files.extend(
        plan.create.iter().map(|it| (name_of(&it.path).to_owned(), it.text.clone().into())),
    );
    let sum = NewFile { path: folder.dir.join(SUM), text: sum_of(&files) };
    if old.is_some() { &mut plan.update } else { &mut plan.create }.push(sum);
    plan.notes
        .push(format!("Once the SQL is written, run `atlas migrate hash` to refresh `{SUM}`."));
    Ok(())
}
