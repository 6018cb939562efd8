//! Prints what the index finds in a folder, as JSON lines, to compare it with other tools.
//!
//! ```text
//! probe imports DIR            each file, with the files that it imports
//! probe routes DIR
//! probe unread DIR             syntax errors, imports that lead nowhere, and skipped files
//! probe api OLD NEW            the changes between two folders
//! probe uses DIR DIALECT SCHEMA.json   from `forewarn schema --format json`
//! ```
//!
//! How long the steps took goes to standard error.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use forewarn_analysis::Codebase;
use forewarn_analysis::data::{Table, Tables, Usage};
use forewarn_base::{LineIndex, Location, MemorySnapshot, Related, Snapshot};
use forewarn_code::Target;
use forewarn_code::api::{Baseline, changes};
use forewarn_host::{Disk, real_path, relative};
use serde_json::{Value, json};

struct Folder {
    root: PathBuf,
    files: Box<dyn Snapshot>,
    code: Codebase,
    lines: RefCell<HashMap<Arc<Path>, LineIndex>>,
}

fn timed<T>(step: &str, work: impl FnOnce() -> T) -> T {
    let (started, result) = (Instant::now(), work());
    eprintln!("{step}: {} ms", started.elapsed().as_millis());
    result
}

impl Folder {
    fn read(root: &Path, files: impl Snapshot + 'static) -> Self {
        let code = timed("index", || Codebase::build(&files, root, None, &|| false));
        let code = code.expect("it is never cancelled");
        Self { root: root.to_owned(), files: Box::new(files), code, lines: RefCell::default() }
    }

    fn on_disk(dir: &str) -> Self {
        Self::read(&real_path(Path::new(dir)), Disk::default())
    }

    /// Another folder, as if it stood where this one does.
    fn replaced_by(&self, dir: &str) -> Self {
        let (disk, dir, mut files) =
            (Disk::default(), real_path(Path::new(dir)), MemorySnapshot::default());
        for path in disk.files_under(&dir) {
            let text = disk.text(&path).unwrap_or_default();
            files.insert(self.root.join(relative(&dir, &path)), &text);
        }
        Self::read(&self.root, files)
    }

    fn place(&self, at: &Location) -> String {
        let read = || LineIndex::new(&self.files.text(&at.path).unwrap_or_default());
        let mut lines = self.lines.borrow_mut();
        let line = lines.entry(at.path.clone()).or_insert_with(read).line(at.range.start);
        format!("{}:{line}", relative(&self.root, &at.path))
    }
}

fn imports(folder: &Folder) -> Vec<Value> {
    let name = |path: &Path| relative(&folder.root, path);
    let edges = folder.code.index.imports().into_iter();
    edges
        .map(|(from, to)| json!({"file": name(&from), "imports": Vec::from_iter(to.iter().map(|it| name(it)))}))
        .collect()
}

fn routes(folder: &Folder) -> Vec<Value> {
    let mut rows = Vec::new();
    for file in folder.code.index.files() {
        rows.extend(file.facts.routes.iter().map(|it| {
            let at = folder.place(&file.location(it.range));
            let is_guard = |it: &&str| forewarn_code::facts::as_unread(it).is_none();
            let guards = Vec::from_iter(it.guards.iter().map(|it| it.as_str()).filter(is_guard));
            json!({"at": at, "method": it.method, "path": it.path, "guards": guards})
        }));
    }
    rows
}

fn unread(folder: &Folder) -> Vec<Value> {
    let skipped = folder.code.skipped();
    let mut rows: Vec<Value> = skipped
        .map(|(path, why)| json!({"at": relative(&folder.root, path), "skipped": format!("{why:?}")}))
        .collect();
    for file in folder.code.index.files() {
        let at = |range| folder.place(&file.location(range));
        rows.extend(file.facts.errors.first().map(|it| json!({"at": at(*it), "syntax": true})));
        let missing = file.imports().filter(|(_, target)| **target == Target::Missing);
        rows.extend(missing.map(|(it, _)| json!({"at": at(it.range), "missing": it.specifier})));
    }
    rows
}

fn api(old: &Folder, new: &Folder) -> Vec<Value> {
    let baseline = Baseline::new(old.code.index.clone());
    let places = |all: &[Related]| Vec::from_iter(all.iter().map(|it| new.place(&it.location)));
    let all = old.code.index.files().flat_map(|it| changes(&baseline, &new.code.index, &it.path));
    all.map(|it| {
        json!({
            "at": new.place(&it.location), "kind": it.kind, "subject": it.subject,
            "publicName": it.public_name, "published": it.is_published, "message": it.message,
            "broken": places(&it.broken), "possible": places(&it.possible),
        })
    })
    .collect()
}

fn uses(folder: &Folder, dialect: &str, schema: &str) -> Vec<Value> {
    let schema = std::fs::read(schema).expect("the schema's file can be read");
    let schema: Value = serde_json::from_slice(&schema).expect("the schema is JSON");
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let name = |value: &Value| value["name"].as_str().unwrap_or_default().into();
    let table = |it: &Value| Table {
        name: name(it),
        columns: list(&it["columns"]).iter().map(name).collect(),
    };
    let relations = [list(&schema["tables"]), list(&schema["views"])].concat();
    let tables = Tables::new(dialect.parse().ok(), relations.iter().map(table));
    let root = &folder.root;
    let is_relevant = |path: &Path| !relative(root, path).contains("migration");
    let usage = timed("uses", || Usage::of(&folder.code, &tables, &is_relevant));
    let uses = usage.uses.iter().map(|it| {
        json!({
            "at": folder.place(&it.location), "table": it.table, "column": it.column,
            "certain": it.is_certain, "through": format!("{:?}", it.through),
        })
    });
    let inserts = usage.inserts.iter().map(|it| {
        json!({"at": folder.place(&it.location), "insert": it.table, "columns": it.columns, "open": it.is_open})
    });
    uses.chain(inserts).collect()
}

fn main() {
    rayon::ThreadPoolBuilder::new().stack_size(32 << 20).build_global().expect("threads start");
    let words: Vec<String> = std::env::args().skip(1).collect();
    let rows = match words.iter().map(String::as_str).collect::<Vec<&str>>()[..] {
        ["imports", dir] => imports(&Folder::on_disk(dir)),
        ["routes", dir] => routes(&Folder::on_disk(dir)),
        ["unread", dir] => unread(&Folder::on_disk(dir)),
        ["api", old, new] => {
            let new = Folder::on_disk(new);
            api(&new.replaced_by(old), &new)
        }
        ["uses", dir, dialect, schema] => uses(&Folder::on_disk(dir), dialect, schema),
        _ => {
            eprintln!(
                "usage: probe imports|routes|unread DIR, api OLD NEW, or uses DIR DIALECT SCHEMA.json"
            );
            std::process::exit(2)
        }
    };
    rows.iter().for_each(|row| println!("{row}"));
}
