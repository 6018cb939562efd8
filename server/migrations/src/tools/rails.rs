//! Rails: `db/migrate/TIMESTAMP_name.rb`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::listing::numbered;
use super::{Adapter, Listing, Order};
use crate::database::engine::Sign;
use crate::document::{Document, Line};
use crate::names::{has_extension, split_digits, stem_of};
use crate::project::{Folder, Project, parent_of};
use crate::scaffold::{Draft, Habits, Numbering, Plan, ScaffoldError};
use crate::{Evidence, Flaw, FlawKind, Migration};

pub(super) struct Rails;

/// Beside `db/migrate`, for what runs after a deploy. A new database gets both, by number.
const LATE: &str = "post_migrate";
const MAX_DEPTH: usize = 3;

/// The `db/migrate` that a Ruby file's folder is a part of.
pub(crate) fn home(project: &Project<'_>, dir: &Path) -> Option<PathBuf> {
    let is_top =
        |it: &&Path| it.ends_with("db/migrate") || it.ends_with(Path::new("db").join(LATE));
    let db = parent_of(project.ancestors(dir).take(MAX_DEPTH + 1).find(is_top)?);
    project.has(db, "migrate").then(|| db.join("migrate"))
}

fn repeated_names(migrations: &[Migration]) -> Vec<Flaw> {
    let mut first_with: HashMap<String, &Migration> = HashMap::new();
    let flaws = migrations.iter().filter_map(|migration| {
        let class = class_name(migration.name.split('.').next()?);
        let first = *first_with.entry(class.clone()).or_insert(migration);
        (first.up != migration.up).then(|| Flaw {
            kind: FlawKind::Duplicate,
            places: vec![(first.up.clone(), None), (migration.up.clone(), None)],
            message: format!("two migrations are named `{class}`, so Rails runs none"),
            help: "rename the newer one's file and class".to_owned(),
        })
    });
    flaws.collect()
}

/// The version that new migrations state: that of the locked Active Record, else the newest file's.
fn api_version(draft: &Draft<'_>) -> Option<String> {
    let locks = draft.folder.above(&["Gemfile.lock"]);
    let locked = locks.first().and_then(|lock| {
        let rest = lock.lines().find_map(|line| line.text.strip_prefix("    activerecord ("))?;
        Some(rest.split('.').take(2).collect::<Vec<_>>().join("."))
    });
    locked.or_else(|| {
        let text = draft.newest_text()?;
        Some(text.split_once("Migration[")?.1.split_once(']')?.0.to_owned())
    })
}

fn class_name(snake: &str) -> String {
    let capitalise = |word: &str| {
        let mut letters = word.chars();
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect::<String>()
    };
    snake.split('_').map(capitalise).collect()
}

impl Adapter for Rails {
    fn claim(&self, folder: &Folder<'_>) -> Option<Evidence> {
        let file = folder.project.read(numbered(folder, &["rb"]).first()?)?;
        let line =
            file.mention("ActiveRecord::Migration").map(|it| it.evidence("a Rails migration"));
        line.or_else(|| {
            folder.dir.ends_with("db/migrate").then(|| file.evidence("Ruby in `db/migrate`"))
        })
    }

    fn read(&self, folder: &Folder<'_>) -> Listing {
        let mut listing = Listing::default();
        let late = folder.dir.with_file_name(LATE);
        let mut dirs = vec![folder.dir.to_owned()];
        dirs.extend(folder.dir.ends_with("db/migrate").then_some(late));
        while let Some(dir) = dirs.pop() {
            for file in folder.project.files(&dir).iter().filter(|it| has_extension(it, &["rb"])) {
                match split_digits(stem_of(file)) {
                    (version, name) if !version.is_empty() && name.starts_with('_') => {
                        listing.add(file, (version, name), None);
                    }
                    _ => listing.skip(file, "Rails runs only files named `NUMBER_name.rb`"),
                }
            }
            // A limit, as a link may lead back up.
            if dir.iter().count() < folder.dir.iter().count() + MAX_DEPTH {
                dirs.extend(folder.project.subfolders(&dir));
            }
        }
        let mut listing = listing.sorted(Order::Numeric);
        listing.flaws = repeated_names(&listing.migrations);
        listing
    }

    fn engine_signs(&self, folder: &Folder<'_>) -> Vec<Sign> {
        let read = |file: &Document| {
            let lines: Vec<Line<'_>> = file.lines().collect();
            let indent = |line: &Line<'_>| line.text.len() - line.text.trim_start().len();
            let entries = || lines.chunk_by(|one, next| indent(one) == indent(next));
            // Each database names its own folder, and one that names none has `db/migrate`.
            let names_ours = |entry: &[Line<'_>]| {
                let paths = entry.iter().find_map(|it| it.after("migrations_paths"))?;
                let mut paths =
                    paths.split([',', '[', ']', '"', '\'', ' ']).filter(|it| !it.is_empty());
                Some(paths.any(|it| folder.dir.ends_with(it)))
            };
            let signs = |wanted: Option<bool>| -> Vec<Sign> {
                let lines = entries().filter(|it| names_ours(it) == wanted).flatten();
                lines.filter_map(|it| Sign::of_setting(*it, "adapter")).collect()
            };
            let mut found = [Some(true), None, Some(false)].into_iter().map(signs);
            found.find(|it| !it.is_empty()).unwrap_or_default()
        };
        folder.project.nearest(folder.dir, &["config/database.yml"], read)
    }

    fn tables(&self, _folder: &Folder<'_>) -> Vec<String> {
        vec!["schema_migrations".to_owned(), "ar_internal_metadata".to_owned()]
    }

    fn habits(&self) -> Habits {
        Habits { dir: "db/migrate", first: Numbering::TIMESTAMP, order: Order::Numeric }
    }

    fn plan(&self, draft: &Draft<'_>) -> Result<Plan, ScaffoldError> {
        let class = class_name(&draft.name);
        let is_taken = draft.history.migrations.iter().any(|it| class_name(&it.name) == class);
        if is_taken || !split_digits(&class).0.is_empty() || !class.is_ascii() {
            return Err(ScaffoldError::new(format!(
                "Rails cannot name a migration `{class}`: describe it in ASCII words that start \
                 with a letter and that no other migration uses"
            )));
        }
        let version = api_version(draft).unwrap_or_else(|| "6.1".to_owned());
        let text = format!(
            "class {class} < ActiveRecord::Migration[{version}]\n  def change\n    # {}\n  end\nend\n",
            draft.about()
        );
        Ok(draft
            .plan("bin/rails db:migrate".to_owned())
            .with(format!("{}.rb", draft.stem()?), text))
    }
}
