//! Where a table's model is declared. The files are searched line by line, and never run.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use forewarn_base::Snapshot;
use forewarn_migrations::{History, Tool};

pub(super) struct Model {
    pub name: String,
    pub path: PathBuf,
    /// From 1.
    pub line: usize,
    table: String,
    /// The table's name is a guess from the model's, and is matched loosely.
    is_implied: bool,
}

/// The project's models, those nearest to the migrations first.
pub(super) struct Models {
    all: Vec<Model>,
    /// Where a new one would go.
    pub home: Option<PathBuf>,
}

fn may_hold_models(tool: Tool, path: &Path) -> bool {
    let extension = path.extension().and_then(|it| it.to_str()).unwrap_or_default();
    match tool {
        Tool::Prisma => extension == "prisma",
        Tool::Drizzle => ["ts", "js", "mts", "mjs"].contains(&extension),
        _ => extension == "py" && !path.iter().any(|it| it == "migrations" || it == "tests"),
    }
}

/// The word after `keyword`, at the start of a line.
fn declared<'a>(line: &'a str, keyword: &str) -> Option<&'a str> {
    let rest = line.trim_start_matches("export ").strip_prefix(keyword)?.trim_start();
    rest.split(|it: char| !it.is_alphanumeric() && it != '_').next().filter(|it| !it.is_empty())
}

fn first_string(text: &str) -> Option<&str> {
    let start = text.find(['"', '\'', '`'])?;
    text[start + 1..].split(&text[start..=start]).next()
}

/// The name in a call such as `pgTable("users"`, which may be on the next line.
fn named_in_call(rest: &str) -> Option<&str> {
    let line = rest.lines().next()?;
    let at = line.find("Table(").or_else(|| line.find(".table("))?;
    let arguments = rest[at..].split_once('(')?.1.trim_start();
    arguments.starts_with(['"', '\'', '`']).then(|| first_string(arguments))?
}

fn read(tool: Tool, path: &Path, text: &str) -> Vec<Model> {
    let (keyword, setting) = match tool {
        Tool::Prisma => ("model ", "@@map("),
        Tool::Django => ("class ", "db_table"),
        _ => ("class ", "__tablename__"),
    };
    // Django puts the app's name first.
    let app = path.ancestors().skip(1).filter_map(Path::file_name).find(|it| *it != "models");
    let app = app.filter(|_| tool == Tool::Django).unwrap_or_default().to_string_lossy();
    let (mut models, mut offset, mut is_open): (Vec<Model>, _, _) = (Vec::new(), 0, false);
    for (line, number) in text.split_inclusive('\n').zip(1..) {
        let model = |name: &str, table: String, is_implied| Model {
            name: name.to_owned(),
            path: path.to_owned(),
            line: number,
            table,
            is_implied,
        };
        let is_model = |_: &&str| match tool {
            Tool::Prisma => true,
            Tool::Drizzle => false,
            _ => {
                line.contains('(')
                    && (line.contains("Base") || line.contains("Model") || text.contains(setting))
            }
        };
        if let Some(name) = declared(line, keyword).filter(is_model) {
            models.push(model(name, format!("{app}{name}"), true));
            is_open = true;
        } else if let Some(table) = named_in_call(&text[offset..]).filter(|_| tool != Tool::Django)
        {
            let call = line.find("Table(").or_else(|| line.find(".table(")).unwrap_or(0);
            let line = line[..call].rsplit(';').next().unwrap_or(line).trim_start();
            let name = declared(line, "const ").or(declared(line, "")).unwrap_or(table);
            models.push(model(name, table.to_owned(), false));
        } else if line.starts_with('}') {
            is_open = false;
        } else if let Some(last) =
            models.last_mut().filter(|_| is_open && line.trim_start().starts_with(setting))
            && let Some(table) = first_string(line)
        {
            (last.table, last.is_implied) = (table.to_owned(), false);
        }
        offset += line.len();
    }
    models
}

impl Models {
    pub fn of(files: &dyn Snapshot, root: &Path, history: &History) -> Self {
        let (tool, mut paths) = (history.tool, files.files_under(root));
        // Django's history is its whole project.
        let is_migration = |it: &Path| tool == Tool::Alembic && it.starts_with(&history.dir);
        let inside = |it: &Path| may_hold_models(tool, it.strip_prefix(root).unwrap_or(it));
        paths.retain(|it| inside(it) && !is_migration(it));
        let shared =
            |path: &Path| path.iter().zip(&history.dir).take_while(|it| it.0 == it.1).count();
        paths.sort_by_key(|it| std::cmp::Reverse(shared(it)));
        let marks: &[&str] = match tool {
            Tool::Prisma => &["model ", "datasource "],
            Tool::Drizzle => &["drizzle-orm"],
            Tool::Django => &["django.db"],
            _ => &["sqlalchemy", "sqlmodel", "__tablename__", "db.Model"],
        };
        let is_marked = |text: &Arc<str>| marks.iter().any(|it| text.contains(it));
        let texts =
            paths.iter().filter_map(|it| Some((it, files.text(it).ok().filter(is_marked)?)));
        let found: Vec<(&PathBuf, Vec<Model>)> =
            texts.map(|(path, text)| (path, read(tool, path, &text))).collect();
        let usable = found.iter().rev().filter(|it| !it.1.is_empty() || tool == Tool::Prisma);
        let fullest = usable.max_by_key(|it| (shared(it.0), it.1.len())).map(|it| it.0.clone());
        let beside = Some(history.dir.with_file_name("models.py"))
            .filter(|it| tool == Tool::Django && files.exists(it));
        Self { home: beside.or(fullest), all: found.into_iter().flat_map(|it| it.1).collect() }
    }

    pub fn of_table(&self, table: &str) -> Option<&Model> {
        let bare = table.rsplit('.').next().unwrap_or(table);
        let letters = |it: &str| it.to_lowercase().replace('_', "");
        let exact = self.all.iter().find(|it| it.table == table || it.table == bare);
        exact.or_else(|| {
            self.all.iter().find(|it| it.is_implied && letters(&it.table) == letters(bare))
        })
    }
}
