//! The schema crate's tests: data files fed to a few functions.

mod findings;
mod hover;
mod navigation;
mod observed;
mod rollbacks;

use std::path::Path;
use std::sync::Arc;

use forewarn_base::{Direction, Execution, Target, TextRange};
use forewarn_schema::{Catalog, Environment, Replayed, Step};

/// A history being replayed.
#[derive(Clone)]
struct History {
    catalog: Catalog,
    target: Option<Target>,
    execution: Execution,
    direction: Direction,
}

impl History {
    fn new(environment: &Environment) -> Self {
        let (execution, direction) = Default::default();
        Self {
            catalog: Catalog::new(environment),
            target: environment.target,
            execution,
            direction,
        }
    }

    fn on(target: Target) -> Self {
        Self::new(&Environment { target: Some(target), ..Environment::default() })
    }

    fn with_step<T>(&mut self, text: &str, then: impl FnOnce(&mut Catalog, Step<'_>) -> T) -> T {
        let script =
            forewarn_sql::parse(text.into(), TextRange::of(text), self.target.map(|it| it.dialect));
        let path: Arc<Path> = Path::new("migration.sql").into();
        then(
            &mut self.catalog,
            Step {
                path: &path,
                script: &script,
                execution: self.execution,
                direction: self.direction,
                translation: None,
            },
        )
    }

    fn replay(&mut self, text: &str) -> Replayed {
        self.with_step(text, Catalog::replay)
    }
}

/// The name and text of each file with this extension in a folder, given from the crate's.
fn data_files(folder: &str, extension: &str) -> Vec<(String, String)> {
    let entries = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap();
    let paths = entries
        .map(|it| it.unwrap().path())
        .filter(|it| it.extension().is_some_and(|it| it == extension));
    let mut files: Vec<_> = paths
        .map(|it| {
            (
                it.file_name().unwrap().to_string_lossy().into_owned(),
                std::fs::read_to_string(it).unwrap(),
            )
        })
        .collect();
    files.sort();
    assert!(!files.is_empty(), "no .{extension} files in {folder}");
    files
}
