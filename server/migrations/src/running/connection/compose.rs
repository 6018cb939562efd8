//! The database that a compose file publishes on this machine.

use forewarn_base::Dialect;
use yaml_rust2::Yaml;

use super::{Login, Variables, yaml};
use crate::database::versions::Server;
use crate::document::{Document, Line};

/// One login for each service that is a database and publishes its port.
pub(super) fn logins(file: &Document, variables: &Variables) -> Vec<Login> {
    let Some(top) = yaml::parse(&file.text) else { return Vec::new() };
    let services = yaml::entries(&top["services"]);
    services.iter().filter_map(|(_, service)| login(file, service, variables)).collect()
}

fn login(file: &Document, service: &Yaml, variables: &Variables) -> Option<Login> {
    let text = |node: &Yaml| {
        let pieces: Vec<String> =
            yaml::text(node)?.split("$$").map(|piece| variables.expand(piece)).collect();
        Some(pieces.join("$"))
    };
    let image = text(yaml::member(service, "image")?)?;
    let (name, tag) = image.rsplit_once(':').unwrap_or((&image, ""));
    let dialect =
        Server::of_image(name, tag, Line { path: &file.path, number: 1, text: "" })?.dialect;
    let setting = |name: &str| {
        let stated = yaml::member(service, "environment").and_then(|all| match all {
            Yaml::Array(items) => items
                .iter()
                .filter_map(text)
                .find_map(|item| item.strip_prefix(name)?.strip_prefix('=').map(str::to_owned)),
            _ => text(yaml::member(all, name)?),
        });
        let from_file =
            || yaml::member(service, "env_file").and(variables.get(name).map(Into::into));
        stated.or_else(from_file)
    };
    let inner = if dialect == Dialect::Postgres { "5432" } else { "3306" };
    let published = |port: &Yaml| match text(port) {
        Some(short) => {
            let (outer, target) = short.trim_end_matches("/tcp").rsplit_once(':')?;
            outer.rsplit(':').next().filter(|_| target == inner).map(str::to_owned)
        }
        None => {
            text(&port["published"]).filter(|_| text(&port["target"]).as_deref() == Some(inner))
        }
    };
    let port = yaml::member(service, "ports")?.as_vec()?.iter().find_map(published)?;
    port.parse::<u16>().ok()?;
    // What is left out has the default that the official images document.
    let (user, password, name) = if dialect == Dialect::Postgres {
        let user = setting("POSTGRES_USER").unwrap_or("postgres".into());
        (user.clone(), setting("POSTGRES_PASSWORD"), setting("POSTGRES_DB").unwrap_or(user))
    } else {
        let either =
            |key: &str| ["MYSQL", "MARIADB"].iter().find_map(|it| setting(&format!("{it}_{key}")));
        match either("USER") {
            Some(user) => (user, either("PASSWORD"), either("DATABASE")?),
            None => ("root".into(), either("ROOT_PASSWORD"), either("DATABASE")?),
        }
    };
    let password = password.unwrap_or_default();
    Some(Login { dialect, host: "localhost".into(), port, user, password, name })
}
