//! Rails: `config/database.yml` for the current environment, under `DATABASE_URL`.

use yaml_rust2::Yaml;

use super::{Obstacle, PROBE_MARK, Setup};
use crate::Tool;
use crate::document::Document;
use crate::project::{parent_of, resolve};
use crate::running::Invocation;
use crate::running::connection::expression::{Value, evaluate};
use crate::running::connection::{Connection, Database, Missing, Parts, Site, Url, yaml};

pub(super) const PROGRAMS: &[&str] = &["rails"];
/// Stands for a value that only Ruby can work out.
const UNKNOWN: &str = "$unknown";

const PROBE: &str = r#"
base = ActiveRecord::Base
it = base.respond_to?(:connection_db_config) ? base.connection_db_config.configuration_hash : base.connection_config
file = it[:database] if it[:adapter] == "sqlite3"
host = it[:hostaddr] || it[:host] || it[:socket]
puts "\nMARK" + it.merge(file: file, host: host, name: it[:database], user: it[:username]).to_json
"#;

pub(super) fn setup(site: &mut Site<'_>) -> Result<Setup, Obstacle> {
    let config = site.nearest(&["config/database.yml"]);
    let dir = parent_of(config.as_ref().map_or(parent_of(&site.history.dir), Document::dir));
    let (mut suffix, mut connection) = (String::new(), None);
    if let Some(file) = &config {
        let source = site.note(&file.path);
        let top = yaml::parse(&rendered(site, file))
            .filter(|_| !pattern!(r"<%[^=#]").is_match(&file.text));
        let environment = ["RAILS_ENV", "RACK_ENV"].iter().find_map(|it| site.variables.get(it));
        let all =
            top.as_ref().and_then(|top| yaml::member(top, environment.unwrap_or("development")));
        let own = all.and_then(|all| own_entry(site, dir, all));
        suffix = own.and_then(|it| it.0).map(|name| format!(":{name}")).unwrap_or_default();
        connection = Some(match own {
            Some((name, entry)) => connect(site, name, entry, &source)?,
            None => Connection::unknown(&source),
        });
    }
    let connection = connection.map_or_else(|| site.configured("ENV['DATABASE_URL']", ""), Ok)?;
    let probe = Invocation::new(PROGRAMS, dir, &["runner", &PROBE.replace("MARK", PROBE_MARK)]);
    let probe = suffix.is_empty().then_some(probe);
    Ok(Setup { probe, suffix, ..Setup::new(Tool::Rails, dir, connection) })
}

/// The YAML with its `<%= %>` filled in.
fn rendered(site: &Site<'_>, file: &Document) -> String {
    let fill = |found: &regex::Captures<'_>| match evaluate(&found[1], &site.variables) {
        Value::Text(text) => text,
        Value::Unset(_) => String::new(),
        Value::Unknown => UNKNOWN.to_owned(),
    };
    pattern!(r"<%=(.*?)-?%>").replace_all(&file.text, fill).into_owned()
}

/// The settings of the history's database, with its name if the environment has several.
fn own_entry<'a>(
    site: &Site<'_>,
    app: &std::path::Path,
    all: &'a Yaml,
) -> Option<(Option<&'a str>, &'a Yaml)> {
    let entries = yaml::entries(all);
    if !entries.iter().all(|(_, entry)| entry.as_hash().is_some()) {
        return Some((None, all));
    }
    let is_several = entries.len() > 1;
    let is_own = |(_, entry): &(&str, &Yaml)| {
        let path = yaml::member(entry, "migrations_paths").and_then(yaml::text);
        resolve(app, path.as_deref().unwrap_or("db/migrate")) == site.history.dir
    };
    entries.into_iter().find(is_own).map(|(name, entry)| (is_several.then_some(name), entry))
}

fn connect(
    site: &mut Site<'_>,
    name: Option<&str>,
    entry: &Yaml,
    source: &str,
) -> Result<Connection, Missing> {
    let text = |key: &str| yaml::member(entry, key).and_then(yaml::text).unwrap_or_default();
    site.secrets.add(&text("password"));
    if !text("url").is_empty() {
        return Ok(site.connection(&Url { text: text("url"), source: source.into() }));
    }
    let own_variable = format!("{}_DATABASE_URL", name.unwrap_or("primary").to_uppercase());
    let general = name.is_none_or(|it| it == "primary").then_some("DATABASE_URL");
    let set = [Some(own_variable.as_str()), general]
        .into_iter()
        .flatten()
        .find(|it| site.variables.get(it).is_some());
    if set.is_some() || text("database").is_empty() {
        let url = site.supply(set.or(general).unwrap_or(&own_variable))?;
        let mut connection = site.connection(&url);
        // The URL is laid over the file, so a host that it leaves out is the file's.
        if url.text.contains(":///") && !url.text.contains("host=") && !text("host").is_empty() {
            connection.database = None;
        }
        return Ok(connection);
    }
    let host =
        [text("hostaddr"), text("host"), text("socket")].into_iter().find(|it| !it.is_empty());
    let parts = Parts {
        host: host.unwrap_or_default(),
        port: text("port"),
        name: text("database"),
        user: text("username"),
    };
    let database = match text("adapter").as_str() {
        "sqlite3" => Database::file(&parts.name),
        _ => Database::of_parts(parts, &site.variables).filter(|_| text("service").is_empty()),
    };
    Ok(Connection { database, source: source.into() })
}
