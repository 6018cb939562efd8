//! Which database a connection string means. Nothing that is kept here is secret.

use core::net::IpAddr;
use std::fmt;

use percent_encoding::percent_decode_str;

use super::Variables;

const FILE: &str = "local file";
const SOCKET: &str = "local socket";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Database {
    /// With its port if one is stated, or a socket's path, or "local file".
    pub host: String,
    pub name: String,
    pub is_local: bool,
}

/// What a connection states. Whatever it leaves out is empty.
#[derive(Default)]
pub(crate) struct Parts {
    pub host: String,
    pub port: String,
    pub name: String,
    pub user: String,
}

impl Database {
    pub(crate) fn file(path: &str) -> Option<Self> {
        let name = path.split('?').next().filter(|it| !it.is_empty() && !it.contains('$'))?;
        Some(Self { host: FILE.into(), name: name.into(), is_local: true })
    }

    /// Drivers take what is left out from variables. None if a placeholder is left.
    pub(crate) fn of_parts(parts: Parts, variables: &Variables) -> Option<Self> {
        let or = |stated: String, names: &[&str]| match stated.is_empty() {
            true => names.iter().find_map(|it| variables.get(it)).unwrap_or_default().to_owned(),
            false => stated,
        };
        let host = or(parts.host, &["PGHOSTADDR", "PGHOST", "MYSQL_HOST"]);
        let (port, name) = (parts.port, or(parts.name, &["PGDATABASE"]));
        let name = if name.is_empty() { parts.user } else { name };
        let is_elsewhere = host.is_empty() && variables.get("PGSERVICE").is_some();
        if is_elsewhere || [&host, &port, &name].iter().any(|it| it.contains(['$', '{', '`', '<']))
        {
            return None;
        }
        let is_local = host.split(',').all(is_local);
        let host = match (host.as_str(), port.as_str()) {
            ("", "") => SOCKET.into(),
            ("", port) => format!("{SOCKET}:{port}"),
            (_, "") => host,
            (host, port) => format!("{host}:{port}"),
        };
        (!name.is_empty() || !is_local).then_some(Self { host, name, is_local })
    }

    /// Reads a URL, a JDBC URL, libpq's `key=value` form, the DSN of Go's MySQL driver, or a path.
    pub(crate) fn of_url(url: &str, variables: &Variables) -> Option<Self> {
        let url = url.trim().trim_start_matches("jdbc:");
        let in_file = pattern!(r"^(?:(?:sqlite3?|duckdb)(?:\+\w+)?|file):(?://)?(.*)");
        if let Some(found) = in_file.captures(url) {
            return Self::file(&found[1]);
        }
        let is_path = pattern!(r"^[^:=@]*\.(db|sqlite3?)(\?.*)?$").is_match(url);
        if is_path {
            return Self::file(url);
        }
        let parts = of_go_dsn(url).or_else(|| of_authority(url)).or_else(|| of_keywords(url))?;
        Self::of_parts(parts?, variables)
    }

    /// `host:port`, if it is one server on the network.
    pub fn address(&self, default_port: u16) -> Option<String> {
        let found = pattern!(r"^([\w.-]+|\[[\w:]+\])(:\d+)?$").captures(&self.host)?;
        Some(
            found
                .get(2)
                .map_or_else(|| format!("{}:{default_port}", self.host), |_| self.host.clone()),
        )
    }

    /// Whether a word of a command is a connection string.
    pub(crate) fn is_url(word: &str) -> bool {
        let schemes = pattern!(
            r"^(jdbc:\w+:|(postgres(ql)?|pgx\d?|mysql2?|maria(db)?|libsql|cockroach(db)?|clickhouse|sqlserver|redshift)(\+\w+)?://|sqlite3?(\+\w+)?:.)"
        );
        schemes.is_match(word) || of_go_dsn(word).is_some() || of_keywords(word).is_some()
    }
}

impl fmt::Display for Database {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.host.as_str(), self.name.as_str()) {
            (FILE, name) => write!(f, "the file `{name}`"),
            (host, "") => write!(f, "the database on `{host}`"),
            (host, name) => write!(f, "`{name}` on `{host}`"),
        }
    }
}

fn is_local(host: &str) -> bool {
    let host = host.trim().to_ascii_lowercase();
    if host.is_empty() || host.starts_with('/') {
        // A proxy's socket leads to the cloud.
        return !host.contains("cloudsql") && !host.contains("alloydb");
    }
    let bare = match host.strip_prefix('[') {
        Some(rest) => rest.split(']').next(),
        None if host.matches(':').count() == 1 => host.split(':').next(),
        None => None,
    };
    let bare = bare.unwrap_or(&host);
    bare == "localhost"
        || bare.ends_with(".localhost")
        || bare.parse().is_ok_and(|ip: IpAddr| ip.is_loopback() || ip.is_unspecified())
}

fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

/// Each reader gives None for another form, and `Some(None)` where the database is named elsewhere.
type Reading = Option<Option<Parts>>;

fn of_go_dsn(url: &str) -> Reading {
    let form = pattern!(r"^(?:\S*@)?(?:(?:tcp|unix)?\(([^()$\s]*)\))/([^?/]*)|^[^/\s]*@/([^?/]*)");
    let found = form.captures(url)?;
    let group = |at| found.get(at).map_or("", |it| it.as_str()).to_owned();
    let host = Some(group(1)).filter(|it| !it.is_empty()).unwrap_or("127.0.0.1".into());
    Some(Some(Parts { host, name: group(2) + &group(3), ..Parts::default() }))
}

fn of_authority(url: &str) -> Reading {
    let (_, rest) = url.split_once("://")?;
    // A password may hold anything, and so may a parameter: the host follows the last `@` that
    // has no `?key=` before it.
    let parameters = pattern!(r"[?;]\w+=").find_iter(rest).map(|it| it.start());
    let has_path = |at: &usize| rest[..*at].contains('/') || !rest[*at..].contains('@');
    let (before, query) =
        rest.split_at(parameters.into_iter().find(has_path).unwrap_or(rest.len()));
    let (login, place) = before.rsplit_once('@').unwrap_or(("", before));
    let (host, name) = place.split_once('/').unwrap_or((place, ""));
    // What is no port may be the start of a password that was not escaped.
    if host.split(',').any(|it| pattern!(r"^[^\[]*:\d*\D").is_match(it)) {
        return Some(None);
    }
    let user = decoded(login.split(':').next().unwrap_or_default());
    let name = decoded(name.trim_end_matches('?'));
    let parts = Parts { host: decoded(host), name, user, port: String::new() };
    let pairs = query.split(['?', '&', ';']).filter_map(|pair| pair.split_once('='));
    Some(with_keywords(parts, pairs.map(|(key, value)| (key, decoded(value)))))
}

fn of_keywords(text: &str) -> Reading {
    if !pattern!(r"^\w+=\S*.*\s\w+=").is_match(text) {
        return None;
    }
    let pairs = pattern!(r"(\w+)\s*=\s*(?:'([^']*)'|(\S*))").captures_iter(text);
    let pairs = pairs
        .filter_map(|it| Some((it.get(1)?.as_str(), it.get(2).or(it.get(3))?.as_str().to_owned())));
    let pairs: Vec<(&str, String)> = pairs.collect();
    let is_connection = pairs.iter().any(|(key, _)| ["host", "dbname", "service"].contains(key));
    is_connection.then(|| with_keywords(Parts::default(), pairs.into_iter()))
}

/// Keywords outrank the rest of a URL.
fn with_keywords<'a>(
    mut parts: Parts,
    pairs: impl Iterator<Item = (&'a str, String)>,
) -> Option<Parts> {
    let mut address = None;
    for (key, value) in pairs {
        match key {
            "host" | "socket" | "unix_socket" => {
                // Drivers disagree on which of two hosts counts.
                let is_moot = parts.host.split(',').all(is_local);
                parts.host = if is_moot { value } else { format!("{},{value}", parts.host) };
            }
            "hostaddr" => address = Some(value),
            "port" if !parts.host.contains(':') => parts.port = value,
            "dbname" | "database" | "databaseName" => parts.name = value,
            "user" => parts.user = value,
            "service" | "cloudSqlInstance" => return None,
            _ => {}
        }
    }
    Some(Parts { host: address.unwrap_or(parts.host.clone()), ..parts })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(url: &str) -> Option<(String, bool)> {
        let database = Database::of_url(url, &Variables::default())?;
        Some((format!("{} {}", database.host, database.name), database.is_local))
    }

    #[test]
    fn each_form_gives_its_host_and_database() {
        for (url, place, is_local) in [
            ("postgres://u:p@localhost:5433/app?sslmode=disable", "localhost:5433 app", true),
            ("postgresql+psycopg://u:a/b@c?d@[::1]:1/app", "[::1]:1 app", true),
            ("postgres://u:localhost@db.example/app", "db.example app", false),
            ("postgres://localhost.example/app", "localhost.example app", false),
            ("postgres://localhost/app?host=db.example", "db.example app", false),
            ("postgres://db.example/app?application_name=a@localhost", "db.example app", false),
            ("postgres://localhost:1,db.example:2/app", "localhost:1,db.example:2 app", false),
            ("postgres:///app?host=%2Frun%2Fpg", "/run/pg app", true),
            ("postgres:///app?host=/cloudsql/a:b:c", "/cloudsql/a:b:c app", false),
            ("postgres://db.example/app?host=localhost", "db.example,localhost app", false),
            ("postgres:///app", "local socket app", true),
            ("jdbc:postgresql://127.0.0.2/app?password=x", "127.0.0.2 app", true),
            ("mysql://u:p@tcp(db:3306)/app?x=1", "db:3306 app", false),
            ("u:p@/app", "127.0.0.1 app", true),
            ("user=u password='a host=b' host=db port=1 dbname=app", "db:1 app", false),
            ("host=localhost hostaddr=192.0.2.1 dbname=app", "192.0.2.1 app", false),
            ("sqlite:db/app.db?mode=rwc", "local file db/app.db", true),
            ("./app.sqlite3", "local file ./app.sqlite3", true),
            ("libsql://app.example?authToken=x", "app.example ", false),
        ] {
            assert_eq!(read(url), Some((place.to_owned(), is_local)), "{url}");
        }
    }

    #[test]
    fn a_placeholder_or_a_service_is_not_read_as_local() {
        for url in [
            "postgres://$(shell x)/app",
            "postgres:///app?service=prod",
            "postgres://u:a/b?c=d@h/app",
            "",
            "hunter2",
        ] {
            assert_eq!(read(url), None, "{url}");
        }
    }
}
