//! What an application's own files change about its migrations.

use std::path::Path;

use forewarn_code::inflect;

use super::Version;
use super::sender::Sender;
use crate::File;
use crate::nodes::words;

#[derive(Clone, Debug, Default)]
pub(super) struct Settings {
    /// The locked Active Record.
    pub release: Option<Version>,
    /// The generators' `primary_key_type`, which the migrations of Rails' own engines ask for.
    pub primary_key_type: Option<String>,
    pub datetime_has_zone: bool,
    pub uses_trilogy: bool,
    /// strong_migrations rewrites some calls into their safe form.
    pub is_safe_by_default: bool,
    /// It has rules for plurals that are patterns.
    pub has_unread_plurals: bool,
    /// Tables, each with a column that no migration adds.
    pub lost_columns: Vec<(String, String)>,
    /// Singular and plural.
    pub irregular: Vec<(String, String)>,
    pub keeps_singular: bool,
}

/// The folder that holds `db` and `config`.
pub(super) fn root_of(dir: &Path) -> &Path {
    let db = dir.ancestors().take(4).find(|it| it.ends_with("db"));
    db.and_then(Path::parent).unwrap_or(dir)
}

impl Settings {
    pub fn read(file: &File<'_>) -> Self {
        let root = root_of(&file.history.dir);
        let text = |path: &Path| file.files.text(&root.join(path)).unwrap_or_default();
        let lock = text("Gemfile.lock".as_ref());
        let locked = |gem: &str| {
            lock.lines()
                .find_map(|it| it.strip_prefix("    ")?.strip_prefix(gem)?.strip_prefix(" ("))
        };
        let mut settings = Self {
            release: locked("activerecord").and_then(Version::parse),
            uses_trilogy: locked("trilogy").is_some() && locked("mysql2").is_none(),
            ..Self::default()
        };
        let folder = Path::new("config/initializers");
        let initializers = file
            .files
            .entries(&root.join(folder))
            .into_iter()
            .filter(|it| it.name.ends_with(".rb"));
        for path in
            initializers.map(|it| folder.join(it.name)).chain(["config/application.rb".into()])
        {
            for line in text(&path).lines() {
                settings
                    .heed(&words(line.split('#').next().unwrap_or_default()).collect::<Vec<_>>());
            }
        }
        settings
    }

    fn heed(&mut self, line: &[&str]) {
        match line {
            [.., "primary_key_type", ty] => self.primary_key_type = Some((*ty).to_owned()),
            [.., "datetime_type", ty] => self.datetime_has_zone = *ty == "timestamptz",
            ["StrongMigrations", "safe_by_default", "true"] => self.is_safe_by_default = true,
            [.., "pluralize_table_names", "false"] => self.keeps_singular = true,
            [_, "irregular", one, many] => {
                self.irregular.push(((*one).to_owned(), (*many).to_owned()))
            }
            [_, "uncountable", all @ ..] => {
                let all = all.iter().filter(|it| it.len() > 1);
                self.irregular.extend(all.map(|it| ((*it).to_owned(), (*it).to_owned())));
            }
            ["inflect", "plural" | "singular", ..] => self.has_unread_plurals = true,
            _ => {}
        }
    }

    /// The table that a reference points at.
    pub fn plural(&self, word: &str) -> String {
        let own = self
            .irregular
            .iter()
            .rev()
            .find_map(|(one, many)| Some(word.strip_suffix(one)?.to_owned() + many));
        if self.keeps_singular {
            word.to_owned()
        } else {
            own.unwrap_or_else(|| inflect::plural(word))
        }
    }

    pub fn singular(&self, word: &str) -> String {
        let own = self
            .irregular
            .iter()
            .rev()
            .find_map(|(one, many)| Some(word.strip_suffix(many)?.to_owned() + one));
        own.unwrap_or_else(|| inflect::singular(word))
    }
}

impl Sender<'_> {
    /// Why a table that has just been created is not fully known, as a clause.
    pub(super) fn lost_columns(&self, table: &str) -> Option<String> {
        let (_, column) = self.settings.lost_columns.iter().find(|it| it.0 == table)?;
        Some(format!("the schema file has `{table}.{column}`, which no migration adds"))
    }
}
