//! SQL files of no known tool: natural order, statement by statement, no transaction.

use std::path::{Path, PathBuf};

use forewarn_base::{Dialect, Direction, Execution, Needs, TextRange, name_of, shell_word};
use forewarn_sql::{TokenKind, lex};

use super::listing::{first_in_subfolders, numbered, sample};
use super::{Adapter, Listing, Order, Source};
use crate::database::engine::Engine;
use crate::names::{
    compare_naturally, is_numbered, is_sql, says_migrations, split_version, stem_of, without_ending,
};
use crate::project::{Folder, parent_of};
use crate::scaffold::{Draft, Habits, Numbering, Plan, ScaffoldError};
use crate::staging::Manners;
use crate::{Evidence, Sections};

pub(super) struct Plain;

/// The endings of an up file's stem and its down file's.
const PAIRS: [(&str, &str); 9] = [
    (".up", ".down"),
    ("_up", "_down"),
    ("-up", "-down"),
    (".do", ".undo"),
    ("", ".down"),
    ("", "_down"),
    ("", "-down"),
    ("", ".rollback"),
    ("", "_rollback"),
];

/// The up and down comments of tools that have no module, so that a rollback is not judged as part
/// of the way up: sql-migrate, node-pg-migrate, Play, MyBatis and tern.
const MARKERS: [(&str, &str); 6] = [
    ("-- +migrate Up", "-- +migrate Down"),
    ("-- Up Migration", "-- Down Migration"),
    ("-- !Ups", "-- !Downs"),
    ("# --- !Ups", "# --- !Downs"),
    ("", "-- //@UNDO"),
    ("", "---- create above / drop below ----"),
];

fn marker(line: &str) -> Option<Direction> {
    let starts = |text: &str| {
        line.get(..text.len()).is_some_and(|it| !it.is_empty() && it.eq_ignore_ascii_case(text))
    };
    MARKERS.iter().find_map(|(up, down)| {
        starts(up).then_some(Direction::Up).or(starts(down).then_some(Direction::Down))
    })
}

/// The comment that starts the down section of a file that has sections.
pub(crate) fn down_marker(text: &str) -> Option<&'static str> {
    let has = |marker: &str| !marker.is_empty() && text.lines().any(|it| it.starts_with(marker));
    MARKERS.iter().find(|(up, down)| has(up) || has(down)).map(|it| it.1)
}

/// The name of a down file for the up file with this stem, after the pattern of another pair.
pub(crate) fn down_name(stem: &str, like: Option<(&PathBuf, &PathBuf)>) -> String {
    let name = |stem: &str, pair: (&str, &str)| {
        Some(format!("{}{}.sql", stem.strip_suffix(pair.0)?, pair.1))
    };
    let is_used = |pair: &(&str, &str)| {
        like.is_some_and(|(up, down)| name(stem_of(up), *pair).as_deref() == Some(name_of(down)))
    };
    PAIRS
        .into_iter()
        .filter(is_used)
        .chain(PAIRS)
        .find_map(|pair| name(stem, pair))
        .unwrap_or_default()
}

/// The down file beside `up`, and the pair of endings that they use.
fn down_of(files: &[PathBuf], up: &Path) -> Option<(PathBuf, (&'static str, &'static str))> {
    PAIRS.into_iter().find_map(|pair| {
        let stem = stem_of(up);
        let start = without_ending(stem, pair.0)?;
        // It is in the letter case of the up file's ending and extension.
        let is_upper = stem[start.len()..].contains(char::is_uppercase);
        let ending = if is_upper { pair.1.to_uppercase() } else { pair.1.to_owned() };
        let down = up.with_file_name(format!("{start}{ending}.{}", up.extension()?.display()));
        files.binary_search(&down).is_ok().then_some((down, pair))
    })
}

fn has_statement(folder: &Folder<'_>, path: &Path, verbs: &[&str]) -> bool {
    folder.project.read(path).is_some_and(|file| {
        let tokens = lex(&file.text, None).filter(|token| token.kind != TokenKind::Comment);
        let tokens: Vec<_> = tokens.take(5000).collect();
        // `ALTER TABLE ONLY` is how pg_dump writes, and hardly anyone else.
        tokens.windows(3).any(|it| it[0].is_any(verbs) && it[1].is("TABLE") && !it[2].is("ONLY"))
    })
}

/// Numbered files under any name are a history if later ones change what earlier ones made.
/// Where a history is `expected`, making a table is enough.
fn changes_tables(folder: &Folder<'_>, expected: bool) -> bool {
    let files = sample(folder);
    if expected {
        return files.iter().any(|file| has_statement(folder, file, &["CREATE", "ALTER"]));
    }
    files.iter().skip(1).any(|file| has_statement(folder, file, &["ALTER"]))
}

impl Adapter for Plain {
    fn claim(&self, folder: &Folder<'_>) -> Option<Evidence> {
        let all = folder.files().iter().filter(|file| is_sql(file)).count();
        let counted = numbered(folder, &["sql"]).len();
        let has_folders =
            first_in_subfolders(folder, "up.sql").is_some_and(|up| is_numbered(parent_of(&up)));
        let above = folder.parent();
        // A folder for each engine goes by the name of the one that holds them.
        let title = above
            .filter(|_| Engine::of_folder(folder.dir).is_some() && !says_migrations(folder.dir));
        let title = title.unwrap_or(folder.dir);
        let found = if counted > 0 && counted * 2 >= all {
            says_migrations(title)
                || changes_tables(folder, folder.named || above.is_some_and(says_migrations))
        } else {
            has_folders
                || (all > 0
                    && ["migrations", "migration"].contains(&&*name_of(title).to_lowercase()))
        };
        found.then(|| Evidence::new("SQL files with no sign of a tool"))
    }

    fn read(&self, folder: &Folder<'_>) -> Listing {
        let mut files: Vec<PathBuf> =
            folder.files().into_iter().filter(|file| is_sql(file)).collect();
        files.sort();
        let mut listing = Listing::of_folders(folder, "up.sql", Some("down.sql"));
        listing.migrations.extend(Listing::of_folders(folder, "migration.sql", None).migrations);
        listing.skipped.clear();
        let pairs: Vec<_> = files.iter().map(|file| down_of(&files, file)).collect();
        let downs: std::collections::HashSet<_> =
            pairs.iter().flatten().map(|(down, _)| down).collect();
        for (file, pair) in files.iter().zip(&pairs).filter(|(file, _)| !downs.contains(file)) {
            let stem = stem_of(file);
            let stem =
                pair.as_ref().and_then(|(_, (up, _))| without_ending(stem, up)).unwrap_or(stem);
            listing.add(file, split_version(stem), pair.as_ref().map(|(down, _)| down.clone()));
        }
        if listing.migrations.iter().any(|migration| !migration.version.is_empty()) {
            let is_dump =
                |name: &str| ["schema", "structure", "dump", "seed", "seeds"].contains(&name);
            let reason = "it has no number, and is named like a dump or a seed";
            listing.skip_where(reason, |it| it.version.is_empty() && is_dump(&it.name));
        }
        listing.migrations.sort_by(|left, right| {
            (left.version.is_empty().cmp(&right.version.is_empty()))
                .then_with(|| compare_naturally(&left.version, &right.version))
                .then_with(|| compare_naturally(&left.name, &right.name))
        });
        listing
    }

    fn sections(&self, source: &Source<'_>) -> Sections {
        match source.direction {
            Direction::Up => source.marked(marker, |_| Execution::default()),
            Direction::Down => source.whole(Execution::default()),
        }
    }

    fn manners(&self, source: &Source<'_>, _statement: TextRange) -> Manners {
        // Markers show a tool that has no module here, and most such tools open a transaction.
        let is_marked = source.text.lines().any(|line| marker(line).is_some());
        let caveat = (Needs::NoTransaction, "tell your migration tool to open no transaction");
        Manners { isolates: is_marked, caveat: is_marked.then_some(caveat), ..Manners::default() }
    }

    fn habits(&self) -> Habits {
        Habits { dir: "migrations", first: Numbering::Counter(4), order: Order::Numeric }
    }

    fn plan(&self, draft: &Draft<'_>) -> Result<Plan, ScaffoldError> {
        let stem = draft.stem()?;
        let newest = draft.newest();
        let mut files = draft.folder.files();
        files.sort();
        let (up, down) = match newest.map(|newest| &newest.up) {
            Some(up) if parent_of(up) != draft.folder.dir => {
                let down =
                    newest.and_then(|it| it.down.as_ref()).map(|_| format!("{stem}/down.sql"));
                (format!("{stem}/{}", name_of(up)), down)
            }
            Some(up) if let Some((_, (up, down))) = down_of(&files, up) => {
                (format!("{stem}{up}.sql"), Some(format!("{stem}{down}.sql")))
            }
            _ => (format!("{stem}.sql"), None),
        };
        let plan = draft.plan(client_command(draft, &up)).with(up, template(draft));
        Ok(down.into_iter().fold(plan, |plan, down| plan.with(down, draft.down_header())))
    }
}

fn template(draft: &Draft<'_>) -> String {
    let newest = draft.newest_text().unwrap_or_default();
    match MARKERS
        .iter()
        .find(|(up, down)| newest.contains(down) || (!up.is_empty() && newest.contains(up)))
    {
        Some((up, down)) => format!("{up}\n{}\n{down}\n\n", draft.header()).trim_start().to_owned(),
        None => draft.header(),
    }
}

fn client_command(draft: &Draft<'_>, file: &str) -> String {
    let file = shell_word(&format!("{}/{file}", draft.relative_dir()));
    // A client would run the down section straight after the up section.
    if draft.newest_text().is_some_and(|text| text.lines().any(|line| marker(line).is_some())) {
        return format!("YOUR_MIGRATION_TOOL {file}");
    }
    match draft.history.target.map(|target| target.dialect) {
        Some(Dialect::Postgres) => format!("psql \"$DATABASE_URL\" -v ON_ERROR_STOP=1 -f {file}"),
        Some(Dialect::MySql) => format!("mysql DATABASE < {file}"),
        Some(Dialect::MariaDb) => format!("mariadb DATABASE < {file}"),
        Some(Dialect::Sqlite) => format!("sqlite3 -bail DATABASE < {file}"),
        None => format!("YOUR_SQL_CLIENT < {file}"),
    }
}
