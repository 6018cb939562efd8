//! Projects delete old migrations and keep the schema file, which shows what is missing.

use std::collections::HashSet;
use std::path::Path;

use forewarn_base::TextRange;
use forewarn_schema::Reach;

use super::settings::root_of;
use crate::File;
use crate::nodes::words;
use crate::writer::Writer;

#[derive(Debug, Default)]
pub(super) struct Pruning {
    /// In the schema file, and created by no migration.
    tables: Vec<String>,
    /// Tables that a migration creates, each with a column that none adds.
    pub columns: Vec<(String, String)>,
    /// A migration creates a table whose name we cannot see in its text.
    has_computed_names: bool,
    /// Its migrations run on the tables of others: it is an engine's, or a second folder.
    is_guest: bool,
}

impl Pruning {
    pub fn find(file: &File<'_>) -> Self {
        let (dir, root) = (&file.history.dir, root_of(&file.history.dir));
        let name = dir.file_name().unwrap_or_default().to_string_lossy();
        let prefix = name.strip_suffix("migrate").filter(|it| it.is_empty() || it.ends_with('_'));
        let dump = |suffix: &str| {
            file.files.text(&dir.with_file_name(format!("{}{suffix}", prefix?))).ok()
        };
        let Some(schema) = dump("schema.rb").or_else(|| dump("structure.sql")) else {
            return Self { is_guest: is_guest(file, root, &name), ..Self::default() };
        };
        let texts: Vec<String> = file
            .history
            .migrations
            .iter()
            .filter_map(|it| Some(file.files.text(&it.up).ok()?.to_lowercase()))
            .collect();
        let mentioned: HashSet<&str> = texts.iter().flat_map(|it| words(it)).collect();
        let created = created(&texts);
        let is_added = |column: &str| {
            let stem =
                column.strip_suffix("_id").or(column.strip_suffix("_type")).unwrap_or(column);
            let is_implied = ["id", "created_at", "updated_at"].contains(&column);
            is_implied
                || [column, stem, &forewarn_code::inflect::plural(stem)]
                    .iter()
                    .any(|it| mentioned.contains(it))
        };
        let has_computed_names = texts.iter().flat_map(|it| it.lines()).any(computes_name);
        let mut pruning = Self { has_computed_names, ..Self::default() };
        for (table, columns) in dumped(&schema) {
            if !created.contains(&table.to_lowercase()) {
                pruning.tables.push(table.to_owned());
            } else if let Some(column) =
                columns.into_iter().find(|it| !is_added(&it.to_lowercase()))
            {
                pruning.columns.push((table.to_owned(), column.to_owned()));
            }
        }
        pruning
    }

    /// From here on, a name that the history lacks may exist all the same.
    pub fn tell(&self, out: &mut Writer, at: TextRange) {
        let reason = match self.tables.iter().find(|it| out.table(it).is_none()) {
            Some(table) => format!(
                "earlier migrations are gone: the schema file has `{table}`, which none creates"
            ),
            None if self.is_guest => "it runs on tables that other migrations create".to_owned(),
            None => return,
        };
        out.unknown(at, reason, Reach::Tables(Vec::new()));
        if !self.has_computed_names {
            self.tables.iter().for_each(|it| out.assume_table(it));
        }
    }
}

fn is_guest(file: &File<'_>, root: &Path, folder: &str) -> bool {
    let config = file.files.text(&root.join("config/database.yml")).unwrap_or_default();
    if folder != "migrate" {
        let has_own_database =
            config.lines().any(|it| it.contains("migrations_paths") && it.contains(folder));
        return !has_own_database && file.files.exists(&root.join("db/migrate"));
    }
    let is_library =
        |name: &str| name.ends_with(".gemspec") || ["init.rb", "plugin.rb"].contains(&name);
    config.is_empty() && file.files.entries(root).iter().any(|it| is_library(&it.name))
}

fn computes_name(line: &str) -> bool {
    let starts = ["create_table", "create_join_table", "rename_table", "create table", "rename to"];
    starts.iter().filter_map(|it| line.split_once(it)).any(|(before, rest)| {
        let rest = rest.trim_matches([' ', '(']);
        let is_literal =
            rest.starts_with([':', '"', '\'']) || !line[before.len()..].contains("_table");
        !is_literal || rest.is_empty() || rest.ends_with([',']) || rest.contains("#{")
    })
}

/// The names that these migrations may give to new tables.
fn created(texts: &[String]) -> HashSet<String> {
    let mut names = HashSet::new();
    for line in texts.iter().flat_map(|it| it.lines()).filter(|it| it.contains("table")) {
        let words: Vec<&str> = words(line).collect();
        let creates = |word: &&str| word.starts_with("create") || word.starts_with("rename");
        let Some(start) = words.iter().position(creates) else { continue };
        if let ["create_join_table", one, other, ..] = words[start..] {
            names.insert(super::names::join_table(one, other));
        }
        let skipped = usize::from(words[start] == "rename_table");
        names.extend(words.iter().skip(start + 1 + skipped).map(|it| (*it).to_owned()));
    }
    names
}

/// The tables of a `schema.rb` with their columns, or those of a `structure.sql`.
fn dumped(schema: &str) -> Vec<(&str, Vec<&str>)> {
    let mut tables: Vec<(&str, Vec<&str>)> = Vec::new();
    for line in schema.lines().map(str::trim) {
        let quoted = line.split('"').nth(1);
        let in_sql = line
            .strip_prefix("CREATE TABLE ")
            .and_then(|it| it.split('(').next())
            .and_then(|it| words(it).last());
        if let Some(name) = in_sql.or(quoted.filter(|_| line.starts_with("create_table"))) {
            tables.push((name.rsplit('.').next().unwrap_or(name), Vec::new()));
        } else if let (Some(method), Some((_, columns))) =
            (line.strip_prefix("t."), tables.last_mut())
            && words(method).next().is_some_and(|it| it != "index" && !it.ends_with("constraint"))
        {
            columns.extend(quoted);
        }
    }
    tables.retain(|it| !it.0.starts_with("sqlite_"));
    tables
}
