//! Prisma, Drizzle and Knex, whose configs are JavaScript.

use super::{Obstacle, PROBE_MARK, Setup, home};
use crate::Tool;
use crate::document::Document;
use crate::project::{resolve, shown};
use crate::running::Invocation;
use crate::running::connection::expression::{Value, evaluate, members, without_comments};
use crate::running::connection::{Connection, Database, Missing, Parts, Site};

const KNEX_PROBE: &str = r#"
const [file, environment, mark] = process.argv.slice(1);
const value = (it) => (typeof it === "function" ? it() : it);
import(require("url").pathToFileURL(file)).then(async (loaded) => {
  const config = await value(loaded.default ?? loaded);
  const it = await value((config[environment] ?? config).connection);
  const answer = typeof it === "string" ? { url: it } : {
    ...it, file: it.filename, url: it.connectionString ?? it.uri,
    host: it.socketPath ?? it.host ?? it.server, name: it.database,
  };
  process.stdout.write(`\n${mark}${JSON.stringify(answer)}\n`, () => process.exit());
});
"#;

pub(super) fn prisma(site: &mut Site<'_>) -> Result<Setup, Obstacle> {
    let config = site.nearest(&["prisma.config.*", "prisma7.config.*", ".config/prisma.*"]);
    let package =
        site.nearest(&["package.json"]).map_or_else(|| home(site), |it| it.dir().to_owned());
    let beside = config.as_ref().map(Document::dir).filter(|dir| !dir.ends_with(".config"));
    let dir = beside.map_or(package, Into::into);
    let in_config = config.as_ref().and_then(|file| {
        let code = without_comments(&file.text);
        let source = site.note(&file.path);
        Some(in_javascript(site, &code, members(&code, "datasource").first()?, &source))
    });
    let models = site.above(&["*.prisma", "schema/*.prisma"]);
    let model = models.iter().find(|file| file.mention("datasource").is_some());
    let connection = match (in_config, model) {
        (Some(connection), _) => connection?,
        (None, Some(model)) => {
            let (source, code) = (site.note(&model.path), without_comments(&model.text));
            // Migrations go round the pool, where there is a way.
            let direct = pattern!(r"\bdirectUrl\s*=\s*([^\n}]+)").captures(&code);
            let url = direct.or_else(|| pattern!(r"\burl\s*=\s*([^\n}]+)").captures(&code));
            site.configured(&url.ok_or(Missing("DATABASE_URL".into()))?[1], &source)?
        }
        (None, None) => site.configured("env('DATABASE_URL')", "Prisma's schema")?,
    };
    let setup = Setup::new(Tool::Prisma, &dir, connection);
    let path = model.filter(|it| config.is_none() && it.name() == "schema.prisma");
    Ok(match path.map(|it| shown(&dir, &it.path)).filter(|it| it != "prisma/schema.prisma") {
        Some(path) => setup.after(&["--schema", &path]),
        None => setup,
    })
}

pub(super) fn drizzle(site: &mut Site<'_>) -> Result<Setup, Obstacle> {
    let is_ours = |file: &Document| {
        resolve(file.dir(), file.value("out").map_or("drizzle", |(_, out)| out)) == site.history.dir
    };
    let configs = site.above(&["drizzle.config.*", "drizzle*.config.ts"]);
    let config = configs.iter().find(|it| is_ours(it)).or(configs.first());
    let config = config.ok_or(Obstacle::Other("drizzle-kit needs a `drizzle.config.ts`".into()))?;
    let (source, code) = (site.note(&config.path), without_comments(&config.text));
    let connection = match members(&code, "dbCredentials")[..] {
        [only] => in_javascript(site, &code, only, &source)?,
        [] if !code.contains("dbCredentials") && !code.contains("...") => {
            let looked = site.where_we_looked();
            return Err(Obstacle::Other(format!(
                "found no connection: `{source}` has no `dbCredentials`, which drizzle-kit needs. {looked}"
            )));
        }
        _ => Connection::unknown(&source),
    };
    let setup = Setup::new(Tool::Drizzle, config.dir(), connection);
    let is_default =
        ["ts", "js", "json"].iter().any(|it| config.name() == format!("drizzle.config.{it}"));
    Ok(if is_default { setup } else { setup.after(&["--config", config.name()]) })
}

pub(super) fn knex(site: &mut Site<'_>) -> Result<Setup, Obstacle> {
    let missing = || {
        Obstacle::Other(format!(
            "found no connection: Knex needs a `knexfile.js`. {}",
            site.where_we_looked()
        ))
    };
    let config = site.nearest(&["knexfile.js", "knexfile.*"]).ok_or_else(missing)?;
    let (source, code) = (site.note(&config.path), without_comments(&config.text));
    let environment = site.environment.as_deref().or(site.variables.get("NODE_ENV"));
    let environment = environment.unwrap_or("development").to_owned();
    let scope = match members(&code, &environment)[..] {
        [own] => own,
        _ => &code,
    };
    let connection = match members(scope, "connection")[..] {
        [only] if !scope.contains("...") => in_javascript(site, &code, only, &source)?,
        _ => Connection::unknown(&source),
    };
    let probe = ["-e", KNEX_PROBE, config.name(), &environment, PROBE_MARK];
    let probe = Some(Invocation::new(&["node"], config.dir(), &probe));
    let mut setup = Setup { probe, ..Setup::new(Tool::Knex, config.dir(), connection) };
    if config.name() != "knexfile.js" {
        setup = setup.after(&["--knexfile", config.name()]);
    }
    Ok(if site.environment.is_some() { setup.after(&["--env", &environment]) } else { setup })
}

/// `value` is a URL, or an object with a URL, a file, or a host and a database.
fn in_javascript(
    site: &mut Site<'_>,
    code: &str,
    value: &str,
    source: &str,
) -> Result<Connection, Missing> {
    let unknown = Connection::unknown(source);
    // The config may load other variables than the ones that we found.
    let loads_others =
        pattern!(r"\boverride\b|\.env\.(?:\$\{|prod|stag|test)|process\.env\.\w+\s*=[^=]");
    let has_shorthand = pattern!(r"[{,]\s*(?:host|database|connectionString)\s*[,}]|\.\.\.");
    if loads_others.is_match(code) || has_shorthand.is_match(value) {
        return Ok(unknown);
    }
    if !value.starts_with('{') {
        return site.configured(defined(code, value), source);
    }
    let member = |keys: &[&str]| keys.iter().find_map(|key| members(value, key).pop());
    let shorthand = pattern!(r"[{,]\s*url\s*[,}]").is_match(value).then_some("url");
    if let Some(url) = member(&["directUrl", "url", "connectionString", "uri"]).or(shorthand) {
        return site.configured(defined(code, url), source);
    }
    let text =
        |keys: &[&str]| match member(keys).map(|it| evaluate(defined(code, it), &site.variables)) {
            Some(Value::Text(text)) => Ok(Some(text)),
            Some(Value::Unset(variable)) => Err(Missing(variable)),
            Some(Value::Unknown) => Ok(None),
            None => Ok(Some(String::new())),
        };
    let optional = |key| text(&[key]).ok().flatten().unwrap_or_default();
    let (port, user, password) = (optional("port"), optional("user"), optional("password"));
    let database =
        match (text(&["filename"])?, text(&["socketPath", "host"])?, text(&["database"])?) {
            (Some(file), Some(host), Some(name)) => Database::file(&file)
                .or_else(|| Database::of_parts(Parts { host, port, name, user }, &site.variables)),
            _ => None,
        };
    site.secrets.add(&password);
    Ok(Connection { database, ..unknown })
}

/// What a constant of the file stands for, or else the expression itself.
fn defined<'a>(code: &'a str, expression: &'a str) -> &'a str {
    let constants = pattern!(r"(?m)^const (\w+)(?::\s*\w+)?\s*=\s*([^;\n]+);").captures_iter(code);
    let value = constants.into_iter().find(|it| &it[1] == expression).and_then(|it| it.get(2));
    value.map_or(expression, |it| it.as_str())
}
