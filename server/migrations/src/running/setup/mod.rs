//! How each tool is called: where, with which arguments, and on which database.

mod atlas;
mod flyway;
mod node;
mod python;
mod rails;

use std::path::{Path, PathBuf};

use super::Invocation;
use super::connection::{Connection, Database, Missing, Parts, Site, Url, Variables};
use crate::Tool;
use crate::project::{parent_of, shown};
use crate::scaffold::project_dir;

/// What starts the line of JSON in which a probe answers.
const PROBE_MARK: &str = "forewarn-database:";

pub(super) struct Setup {
    /// The program, with the arguments that come before its action.
    base: Invocation,
    /// The arguments that come after it.
    trailing: Vec<String>,
    pub connection: Connection,
    /// Asks the project's own code which database it uses, without connecting.
    pub probe: Option<Invocation>,
    /// Rails' name for the database, where it has several.
    pub suffix: String,
}

/// Why a tool cannot be called.
pub(super) enum Obstacle {
    NoConnection(Missing),
    Other(String),
}

impl From<Missing> for Obstacle {
    fn from(missing: Missing) -> Self {
        Self::NoConnection(missing)
    }
}

/// The names of the program that runs a tool's migrations, best first.
pub fn program_names(tool: Tool) -> &'static [&'static str] {
    match tool {
        Tool::GolangMigrate => &["migrate", "golang-migrate"],
        Tool::Dbmate => &["dbmate"],
        Tool::Goose => &["goose"],
        Tool::Sqlx => &["sqlx"],
        Tool::Diesel => &["diesel"],
        Tool::Supabase => &["supabase"],
        Tool::Flyway => &["flyway"],
        Tool::Atlas => &["atlas"],
        Tool::Prisma => &["prisma"],
        Tool::Drizzle => &["drizzle-kit"],
        Tool::Knex => &["knex"],
        Tool::Alembic => &["alembic"],
        Tool::Django => python::PYTHON,
        Tool::Rails => rails::PROGRAMS,
        Tool::Plain => &[],
    }
}

impl Setup {
    pub fn of(site: &mut Site<'_>) -> Result<Self, Obstacle> {
        match site.history.tool {
            Tool::GolangMigrate => golang_migrate(site),
            Tool::Dbmate => dbmate(site),
            Tool::Goose => goose(site),
            Tool::Sqlx => in_rust(site, Tool::Sqlx, "--source"),
            Tool::Diesel => in_rust(site, Tool::Diesel, "--migration-dir"),
            Tool::Supabase => supabase(site),
            Tool::Flyway => flyway::setup(site),
            Tool::Atlas => atlas::setup(site),
            Tool::Prisma => node::prisma(site),
            Tool::Drizzle => node::drizzle(site),
            Tool::Knex => node::knex(site),
            Tool::Alembic => python::alembic(site),
            Tool::Django => python::django(site),
            Tool::Rails => rails::setup(site),
            Tool::Plain => Err(Obstacle::Other(
                "these are plain SQL files, which no tool runs. Give the Makefile `migrate-up` and \
                 `migrate-down` targets, or name the tool with `--tool`"
                    .into(),
            )),
        }
    }

    fn new(tool: Tool, dir: &Path, connection: Connection) -> Self {
        let base = Invocation::new(program_names(tool), dir, &[]);
        Self { base, trailing: Vec::new(), connection, probe: None, suffix: String::new() }
    }

    fn before(mut self, args: &[&str]) -> Self {
        self.base.args.extend(args.iter().map(|it| (*it).to_owned()));
        self
    }

    fn after(mut self, args: &[&str]) -> Self {
        self.trailing.extend(args.iter().map(|it| (*it).to_owned()));
        self
    }

    pub fn call(&self, action: &[&str]) -> Invocation {
        let mut call = self.base.clone();
        call.args.extend(action.iter().map(|it| (*it).to_owned()).chain(self.trailing.clone()));
        call
    }

    pub fn up(&self, tool: Tool) -> Invocation {
        match tool {
            Tool::GolangMigrate | Tool::Goose | Tool::Plain => self.call(&["up"]),
            // dbmate's `up` would also create a database that is not there.
            Tool::Dbmate | Tool::Flyway | Tool::Drizzle | Tool::Django => self.call(&["migrate"]),
            Tool::Sqlx => self.call(&["migrate", "run"]),
            Tool::Diesel => self.call(&["migration", "run"]),
            Tool::Prisma => self.call(&["migrate", "deploy"]),
            Tool::Supabase if self.trailing == ["--local"] => self.call(&["migration", "up"]),
            // For any other target it asks for the consent that we see to ourselves.
            Tool::Supabase => self.call(&["migration", "up", "--yes"]),
            Tool::Atlas => self.call(&["migrate", "apply"]),
            Tool::Alembic => self.call(&["upgrade", "head"]),
            Tool::Rails => self.call(&[&format!("db:migrate{}", self.suffix)]),
            Tool::Knex => self.call(&["migrate:latest"]),
        }
    }

    /// Nothing for a tool that has no status.
    pub fn status(&self, tool: Tool) -> Vec<Invocation> {
        vec![match tool {
            Tool::Drizzle | Tool::Plain => return Vec::new(),
            Tool::GolangMigrate => self.call(&["version"]),
            Tool::Dbmate | Tool::Goose => self.call(&["status"]),
            Tool::Flyway => self.call(&["info", "-outputType=json"]),
            Tool::Sqlx => self.call(&["migrate", "info"]),
            Tool::Diesel | Tool::Supabase => self.call(&["migration", "list"]),
            Tool::Prisma => self.call(&["migrate", "status"]),
            Tool::Atlas => self.call(&["migrate", "status", "--format", "{{ json . }}"]),
            Tool::Alembic => self.call(&["history", "--indicate-current"]),
            Tool::Rails => self.call(&[&format!("db:migrate:status{}", self.suffix)]),
            Tool::Knex => self.call(&["migrate:list"]),
            // One has the dependencies, and the other has the times.
            Tool::Django => {
                let show = |form| self.call(&["showmigrations", form, "--verbosity", "2"]);
                return vec![show("--plan"), show("--list")];
            }
        }]
    }
}

/// The database and the password in a probe's output.
pub(super) fn read_probe(
    output: &str,
    variables: &Variables,
) -> Option<(Option<Database>, String)> {
    let line = output.lines().find_map(|line| line.strip_prefix(PROBE_MARK))?;
    let answer: serde_json::Value = serde_json::from_str(line).ok()?;
    let text = |key: &str| match &answer[key] {
        serde_json::Value::Number(number) => number.to_string(),
        other => other.as_str().unwrap_or_default().to_owned(),
    };
    let parts =
        Parts { host: text("host"), port: text("port"), name: text("name"), user: text("user") };
    let database = Database::file(&text("file"))
        .or_else(|| Database::of_url(&text("url"), variables))
        .or_else(|| Database::of_parts(parts, variables).filter(|_| text("service").is_empty()));
    Some((database, format!("{} password='{}'", text("url"), text("password"))))
}

/// Where a tool without a config is run: beside the `.env` that its relative paths start from.
fn home(site: &Site<'_>) -> PathBuf {
    let manifest = project_dir(site.project, &site.history.dir);
    let marked = site.nearest(&[".env", "Makefile"]).map(|file| file.dir().to_owned());
    marked.filter(|dir| dir.starts_with(manifest)).unwrap_or(manifest.to_owned())
}

/// The history's folder as an argument, which must not read as a flag.
fn folder_from(dir: &Path, site: &Site<'_>) -> String {
    let folder = shown(dir, &site.history.dir);
    if folder.starts_with('-') { format!("./{folder}") } else { folder }
}

/// Go's MySQL driver wants `tcp(host:port)`, and no escapes.
fn as_go_dsn(url: &str) -> Option<String> {
    let found = pattern!(r"^mysql://(.*@)?([^/()@]+)(/[^@]*)$").captures(url)?;
    Some(format!("{}tcp({}){}", found.get(1).map_or("", |it| it.as_str()), &found[2], &found[3]))
}

fn golang_migrate(site: &mut Site<'_>) -> Result<Setup, Obstacle> {
    let (dir, url) = (home(site), site.url("DATABASE_URL")?);
    let text = as_go_dsn(&url.text).map_or(url.text.clone(), |dsn| format!("mysql://{dsn}"));
    let setup = Setup::new(Tool::GolangMigrate, &dir, site.connection(&url));
    Ok(setup.before(&["-path", &folder_from(&dir, site), "-database", &text]))
}

fn dbmate(site: &mut Site<'_>) -> Result<Setup, Obstacle> {
    let (dir, url) = (home(site), site.supply("DATABASE_URL")?);
    let (setup, folder) =
        (Setup::new(Tool::Dbmate, &dir, site.connection(&url)), folder_from(&dir, site));
    let is_default =
        folder == "db/migrations" && site.variables.get("DBMATE_MIGRATIONS_DIR").is_none();
    Ok(if is_default { setup } else { setup.before(&["--migrations-dir", &folder]) })
}

fn goose(site: &mut Site<'_>) -> Result<Setup, Obstacle> {
    let (dir, url) = (home(site), site.supply("GOOSE_DBSTRING")?);
    if site.variables.get("GOOSE_DRIVER").is_none() {
        use forewarn_base::Dialect::{MariaDb, MySql, Postgres, Sqlite};
        let driver = match site.history.target.map(|it| it.dialect) {
            Some(Postgres) => "postgres",
            Some(MySql | MariaDb) => "mysql",
            Some(Sqlite) => "sqlite3",
            None => return Err(Obstacle::Other("goose needs a driver: set `GOOSE_DRIVER`".into())),
        };
        site.variables.set("GOOSE_DRIVER", driver, "the dialect");
    }
    let decoded =
        |dsn: String| percent_encoding::percent_decode_str(&dsn).decode_utf8_lossy().into_owned();
    let path = pattern!(r"^sqlite3?:(?://)?(.*)").captures(&url.text).map(|it| it[1].to_owned());
    if let Some(own_form) = as_go_dsn(&url.text).map(decoded).or(path) {
        site.variables.set("GOOSE_DBSTRING", &own_form, &url.source);
    }
    Ok(Setup::new(Tool::Goose, &dir, site.connection(&url))
        .before(&["-dir", &folder_from(&dir, site)]))
}

fn in_rust(site: &mut Site<'_>, tool: Tool, folder_flag: &str) -> Result<Setup, Obstacle> {
    let config = site.nearest(&[&format!("{}.toml", tool.id())]);
    let renamed = config.as_ref().and_then(|it| it.value("database-url-var"));
    let url = site.supply(renamed.map_or("DATABASE_URL", |(_, name)| name))?;
    let dir = config.as_ref().map_or_else(|| home(site), |it| it.dir().to_owned());
    Ok(Setup::new(tool, &dir, site.connection(&url))
        .after(&[folder_flag, &folder_from(&dir, site)]))
}

/// The local stack, unless a Makefile names a database. A linked project is never the target.
fn supabase(site: &mut Site<'_>) -> Result<Setup, Obstacle> {
    let dir = parent_of(parent_of(&site.history.dir));
    let config = site.nearest(&["config.toml", "config.jsonc", "config.json"]);
    let Some(config) = config.filter(|it| site.pinned.is_none() && it.dir().ends_with("supabase"))
    else {
        let url = site.url("SUPABASE_DB_URL")?;
        return Ok(
            Setup::new(Tool::Supabase, dir, site.connection(&url)).after(&["--db-url", &url.text])
        );
    };
    let stated = pattern!(
        r#"(?m)(?:^\[db\]\s*$[^\[]*?^\s*port\s*=|"db"\s*:\s*\{[^{}]*?"port"\s*:)\s*([^\s,}]+)"#
    );
    let code = super::connection::expression::without_comments(&config.text);
    let stated = stated.captures(&code).map(|it| it[1].trim_matches('"').to_owned());
    let stated = stated.as_deref().map(|port| {
        let variable = port.strip_prefix("env(").map(|it| it.trim_end_matches(')'));
        variable.and_then(|name| site.variables.get(name)).unwrap_or(port)
    });
    let port = site.variables.get("SUPABASE_DB_PORT").or(stated).unwrap_or("54322");
    let host = site.variables.get("SUPABASE_SERVICES_HOSTNAME").unwrap_or("127.0.0.1");
    let url = Url {
        text: format!("postgresql://{host}:{port}/postgres"),
        source: site.note(&config.path),
    };
    Ok(Setup::new(Tool::Supabase, dir, site.connection(&url)).after(&["--local"]))
}
