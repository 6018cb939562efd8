//! Finding the connection that a project states, without ever guessing one.

mod compose;
mod database;
pub(super) mod expression;
mod variables;
pub(super) mod yaml;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub use database::Database;
pub(super) use database::Parts;
use expression::Value;
use forewarn_base::Dialect;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use variables::ENVIRONMENT;
pub(super) use variables::Variables;

use super::Secrets;
use crate::document::Document;
use crate::project::{Project, shown};
use crate::{History, Tool};

/// The names that projects give their connection string, best first.
const URL_VARIABLES: [&str; 10] = [
    "DATABASE_URL",
    "DB_URL",
    "POSTGRES_URL",
    "POSTGRESQL_URL",
    "MYSQL_URL",
    "DATABASE_URI",
    "DATABASE_DSN",
    "DB_DSN",
    "DB_SOURCE",
    "DB_STRING",
];
/// Never an example, nor the files of tests or production.
const ENV_FILES: [&str; 4] = [".env", ".env.local", ".env.development.local", ".env.development"];
const RAILS_ENV_FILES: [&str; 4] =
    [".env.development.local", ".env.local", ".env.development", ".env"];
/// Configs that may load a `.env` file of their choice.
const LOADERS: [&str; 3] = ["drizzle.config.*", "knexfile.*", "prisma.config.*"];
const COMPOSE_FILES: [&str; 8] = [
    "compose.override.y*",
    "docker-compose.override.y*",
    "compose.y*",
    "docker-compose.y*",
    "compose.dev.y*",
    "docker-compose.dev.y*",
    "compose.local.y*",
    "docker-compose.local.y*",
];

/// A connection string, and a phrase for where it was found.
#[derive(Clone)]
pub(super) struct Url {
    pub text: String,
    pub source: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Connection {
    /// None where code that we cannot read decides.
    pub database: Option<Database>,
    /// A phrase that can follow "from": "DATABASE_URL in .env".
    pub source: String,
}

/// No connection is stated. It has the variable that would state one.
pub(super) struct Missing(pub String);

/// A history's surroundings.
pub(super) struct Site<'a> {
    pub project: &'a Project<'a>,
    pub history: &'a History,
    pub variables: Variables,
    pub secrets: Secrets,
    /// What a Makefile's migrate target connects to, which outranks all else.
    pub pinned: Option<Url>,
    /// The `--env` that such a target gives the tool.
    pub environment: Option<String>,
    /// The variables that the Makefile sets.
    pub from_makefile: Variables,
    /// The files that were read for a connection.
    pub read: Vec<String>,
    /// Where the `.env` files are.
    pub env_folders: Vec<PathBuf>,
}

struct Login {
    dialect: Dialect,
    host: String,
    port: String,
    user: String,
    password: String,
    name: String,
}

impl<'a> Site<'a> {
    pub fn new(
        project: &'a Project<'a>,
        history: &'a History,
        environment: &BTreeMap<String, String>,
    ) -> Self {
        let mut site = Self {
            project,
            history,
            variables: Variables::inherited(environment),
            secrets: Secrets::default(),
            pinned: None,
            environment: None,
            from_makefile: Variables::default(),
            read: Vec::new(),
            env_folders: Vec::new(),
        };
        let loaders = site.above(&LOADERS);
        let is_loaded = |name: &&str| loaders.iter().take(1).any(|it| it.mention(name).is_some());
        let mut names = if history.tool == Tool::Rails { RAILS_ENV_FILES } else { ENV_FILES };
        names.sort_by_key(|name| *name == ".env" || !is_loaded(name));
        for file in site.above(&names) {
            let source = site.note(&file.path);
            site.env_folders.push(file.dir().to_owned());
            site.variables.load(&file.text, &source);
        }
        site
    }

    pub fn above(&self, patterns: &[&str]) -> Vec<Document> {
        self.project.above(&self.history.dir, patterns)
    }

    pub fn nearest(&self, patterns: &[&str]) -> Option<Document> {
        self.above(patterns).into_iter().next()
    }

    /// What make is given. A `.env` file must not displace a default that the Makefile has.
    pub fn for_make(&self) -> Variables {
        self.variables.without(|name| self.from_makefile.get(name).is_some())
    }

    /// Records that a file was read, and gives its name.
    pub fn note(&mut self, path: &Path) -> String {
        let name = shown(self.project.root, path);
        if !self.read.contains(&name) {
            self.read.push(name.clone());
        }
        name
    }

    pub fn connection(&mut self, url: &Url) -> Connection {
        self.secrets.add_from(&url.text);
        // In Python's URLs the path of a SQLite file starts after the third slash.
        let is_python = matches!(self.history.tool, Tool::Alembic | Tool::Django);
        let text = pattern!(r"^(sqlite[\w+]*://)/")
            .replace(&url.text, if is_python { "$1" } else { "$0" });
        let database = Database::of_url(&text, &self.variables);
        Connection { database, source: url.source.clone() }
    }

    /// The connection string that `variable` should hold, from wherever the project states one.
    pub fn url(&mut self, variable: &str) -> Result<Url, Missing> {
        let named = |name: &str| {
            let is_inherited = self.variables.source(name) == ENVIRONMENT;
            let stated =
                self.from_makefile.get(name).filter(|it| !it.contains("$(") && !is_inherited);
            let from = if stated.is_some() { &self.from_makefile } else { &self.variables };
            let source = format!("{name} in {}", from.source(name));
            Some(Url { text: from.get(name)?.to_owned(), source })
        };
        let found = self.pinned.clone().or_else(|| named(variable));
        let found = found.or_else(|| URL_VARIABLES.into_iter().find_map(named));
        let found = found.or_else(|| self.assembled()).or_else(|| self.composed());
        found.ok_or_else(|| Missing(variable.to_owned()))
    }

    /// Sets `variable` to the project's connection string, for a config that reads it.
    pub fn supply(&mut self, variable: &str) -> Result<Url, Missing> {
        let url = self.url(variable)?;
        if self.variables.get(variable) != Some(&url.text) {
            self.variables.set(variable, &url.text, &url.source);
        }
        Ok(url)
    }

    /// The connection of a config whose URL is this expression.
    pub fn configured(&mut self, expression: &str, config: &str) -> Result<Connection, Missing> {
        let url = match expression::evaluate(expression, &self.variables) {
            Value::Text(text) => {
                let holds =
                    |(name, value): &(&str, &str)| *value == text && expression.contains(name);
                let source = match self.variables.all().find(holds) {
                    Some((name, _)) => format!("{name} in {}", self.variables.source(name)),
                    None => config.to_owned(),
                };
                Url { text, source }
            }
            Value::Unset(variable) => self.supply(&variable)?,
            Value::Unknown => return Ok(Connection::unknown(config)),
        };
        Ok(self.connection(&url))
    }

    /// From `DB_HOST`, `DB_NAME` and their kin, if they state both the host and the database.
    fn assembled(&self) -> Option<Url> {
        let dialect = self.history.target?.dialect;
        let prefixes = ["DB_", "DATABASE_", "POSTGRES_", "PG", "MYSQL_"];
        prefixes.iter().filter(|_| dialect != Dialect::Sqlite).find_map(|prefix| {
            let get = |keys: &[&str]| {
                let value =
                    keys.iter().find_map(|key| self.variables.get(&format!("{prefix}{key}")));
                value.map(str::to_owned)
            };
            let login = Login {
                dialect,
                host: get(&["HOST"])?,
                name: get(&["NAME", "DATABASE", "DB"])?,
                port: get(&["PORT"]).unwrap_or_default(),
                user: get(&["USER", "USERNAME"]).unwrap_or_default(),
                password: get(&["PASSWORD", "PASS"]).unwrap_or_default(),
            };
            let host = format!("{prefix}HOST");
            let source = format!("{host} in {}", self.variables.source(&host));
            Some(Url { text: login.url(), source })
        })
    }

    /// From the nearest compose file that has a fitting database, if it has only one.
    fn composed(&mut self) -> Option<Url> {
        let is_postgres = |dialect: Dialect| dialect == Dialect::Postgres;
        let wanted = self.history.target.map(|it| it.dialect);
        for file in self.above(&COMPOSE_FILES).iter().filter(|_| wanted != Some(Dialect::Sqlite)) {
            let source = self.note(&file.path);
            let mut logins = compose::logins(file, &self.variables);
            logins
                .retain(|it| wanted.is_none_or(|own| is_postgres(own) == is_postgres(it.dialect)));
            match &logins[..] {
                [] => {}
                [only] => return Some(Url { text: only.url(), source }),
                _ => return None,
            }
        }
        None
    }

    pub fn where_we_looked(&self) -> String {
        let read = match self.read.is_empty() {
            true => "there are none".to_owned(),
            false => format!("read: {}", self.read.join(", ")),
        };
        format!(
            "Looked in the environment and, from `{}` upward, in the tool's config, the Makefile, \
             .env files, and compose files for one database with a published port ({read}).",
            shown(self.project.root, &self.history.dir),
        )
    }
}

impl Connection {
    pub(super) fn unknown(source: &str) -> Self {
        Self { database: None, source: source.to_owned() }
    }
}

impl Login {
    fn url(&self) -> String {
        const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
        let part = |before: &str, text: &str| match text {
            "" => String::new(),
            _ => format!("{before}{}", utf8_percent_encode(text, ESCAPED)),
        };
        let login = part("", &self.user) + &part(":", &self.password);
        let at = if login.is_empty() { "" } else { "@" };
        let place = [part("", &self.host), part(":", &self.port), part("/", &self.name)].concat();
        match self.dialect {
            // A development server has no certificate, and Go's driver insists on one by default.
            Dialect::Postgres if ["localhost", "127.0.0.1"].contains(&self.host.as_str()) => {
                format!("postgresql://{login}{at}{place}?sslmode=disable")
            }
            Dialect::Postgres => format!("postgresql://{login}{at}{place}"),
            _ => format!("mysql://{login}{at}{place}"),
        }
    }
}
