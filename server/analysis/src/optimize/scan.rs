//! Parses each file once, and runs the detectors that read trees.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;

use forewarn_code::{File, Parsed};
use rayon::prelude::*;

use super::performance::blocking;
use super::performance::repeated::{Records, Repeats};
use super::rules::Class;
use super::syntax::Bindings;
use super::upkeep::duplicates::Shapes;
use super::upkeep::{complexity, duplicates};
use super::{Issue, is_product, scope, security};
use crate::Codebase;

#[derive(Default)]
pub struct Scan {
    pub issues: Vec<Issue>,
    pub files: usize,
    /// Those in which Forewarn hit a bug of its own.
    pub failed: Vec<Arc<Path>>,
}

struct Reading {
    issues: Vec<Issue>,
    repeats: Repeats,
    shapes: Option<Shapes>,
}

impl Scan {
    /// Reads in parallel, on the current thread pool.
    pub fn of(
        code: &Codebase,
        finds_duplicates: bool,
        is_blamed: &(dyn Fn(&Path) -> bool + Sync),
        is_cancelled: &(dyn Fn() -> bool + Sync),
    ) -> Self {
        let files: Vec<&File> = code.index.files().filter(|it| is_blamed(&it.path)).collect();
        let records = Records::default();
        let read = |file: &&File| {
            (!is_cancelled()).then(|| Reading::of(code, &records, file, finds_duplicates))?
        };
        let readings: Vec<Option<Reading>> = files.par_iter().map(read).collect();
        let mut scan = Self { files: files.len(), ..Self::default() };
        let (mut repeats, mut shapes) = (HashMap::new(), Vec::new());
        for (file, reading) in files.iter().zip(&readings) {
            let Some(reading) = reading else {
                scan.failed.push(file.path.clone());
                continue;
            };
            scan.issues.extend(reading.issues.iter().cloned());
            repeats.insert(&*file.path, &reading.repeats);
            shapes.extend(&reading.shapes);
        }
        scan.issues.extend(Repeats::through_functions(&code.index, &repeats));
        scan.issues.extend(duplicates::find(&shapes));
        scan
    }
}

/// Those that one file shows by itself, of the rules that are precise enough for an editor.
pub fn in_open_file(code: &Codebase, path: &Path) -> Vec<Issue> {
    let file = code.index.file(path).filter(|it| is_product(&code.index, &it.path));
    let reading = file.and_then(|it| Reading::of(code, &Records::default(), it, false));
    let secrets =
        code.index.file(path).map(|it| security::secrets_in(&code.index.root, path, &it.text));
    let issues = reading.map(|it| it.issues).into_iter().chain(secrets).flatten();
    issues.filter(|it| Class::of(it.rule).is_some_and(|it| it.is_live)).collect()
}

impl Reading {
    fn of(code: &Codebase, records: &Records, file: &File, has_shapes: bool) -> Option<Self> {
        let read = || {
            let parsed = Parsed::new(&file.path, &file.text)?;
            let bindings = Bindings::of(&parsed);
            let mut repeats = Repeats::of(code, records, &parsed, &bindings);
            let mut issues = std::mem::take(&mut repeats.issues);
            if scope::is_script(&code.index.root, file) {
                issues.clear();
                repeats.forget_loops();
            } else {
                issues.extend(blocking::find(file, &parsed, &bindings));
            }
            let is_build_script = scope::is_build_script(&code.index.root, file);
            let weaknesses = security::in_file(&parsed).into_iter();
            issues
                .extend(weaknesses.filter(|it| !is_build_script || security::is_from_request(it)));
            issues.extend(complexity::find(&parsed));
            Some(Self { issues, repeats, shapes: has_shapes.then(|| Shapes::of(&parsed)) })
        };
        catch_unwind(AssertUnwindSafe(read)).ok()?
    }
}
