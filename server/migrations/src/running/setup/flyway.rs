//! Flyway's command line, with the URL of its own config, or else that of the build or of Spring.

use percent_encoding::percent_decode_str;

use super::{Obstacle, Setup, folder_from, home};
use crate::Tool;
use crate::document::Document;
use crate::running::connection::{Site, Url};

const OWN_FILES: [&str; 2] = ["flyway.toml", "flyway.conf"];
const OTHER_FILES: [&str; 6] = [
    "pom.xml",
    "build.gradle",
    "build.gradle.kts",
    "application.properties",
    "application.yml",
    "application.yaml",
];

pub(super) fn setup(site: &mut Site<'_>) -> Result<Setup, Obstacle> {
    let own = site.nearest(&OWN_FILES);
    let dir = own.as_ref().map_or_else(|| home(site), |it| it.dir().to_owned());
    let is_stated = site.pinned.is_some() || site.variables.get("FLYWAY_URL").is_some();
    let files: Vec<Document> = own.iter().cloned().chain(site.above(&OTHER_FILES)).collect();
    let configured = files.iter().filter(|_| !is_stated).find_map(|file| login_in(site, file));
    let url = configured.map_or_else(|| site.url("FLYWAY_URL"), Ok)?;
    // Set even where Flyway would find it, so that the database shown is the one that it uses.
    let text = as_jdbc(site, &url);
    site.variables.set("FLYWAY_URL", &text, &url.source);
    let setup = Setup::new(Tool::Flyway, &dir, site.connection(&url));
    let has_locations = own.is_some_and(|it| it.mention("locations").is_some())
        || site.variables.get("FLYWAY_LOCATIONS").is_some();
    let location = format!("-locations=filesystem:{}", folder_from(&dir, site));
    Ok(if has_locations { setup } else { setup.before(&[&location]) })
}

/// Gives the file's URL, and sets its user and password.
fn login_in(site: &mut Site<'_>, file: &Document) -> Option<Url> {
    let source = site.note(&file.path);
    let text = if file.name() == "flyway.toml" {
        chosen_environment(site, file)?
    } else {
        file.text.to_string()
    };
    let settings = Document { path: file.path.clone(), text: text.replace("${env.", "${").into() };
    let value = |keys: &[&str], fits: fn(&str) -> bool| {
        let stated =
            settings.lines().filter_map(|line| keys.iter().find_map(|key| line.after(key)));
        let bare =
            stated.filter_map(|it| it.split('<').next()).map(|it| it.trim_matches(['"', '\'']));
        bare.map(|it| site.variables.expand(it)).find(|it| fits(it))
    };
    let text = value(&["url"], |it| it.starts_with("jdbc:"))?;
    let is_filled = |it: &str| !it.contains("${");
    let (user, password) =
        (value(&["user", "username"], is_filled), value(&["password"], is_filled));
    set_login(site, user, password, &source);
    Some(Url { text, source })
}

/// The settings of `[flyway]` and of the environment that it names, one a line.
fn chosen_environment(site: &Site<'_>, file: &Document) -> Option<String> {
    let config = toml::Value::Table(file.text.parse().ok()?);
    let general = config.get("flyway");
    let name =
        site.variables.get("FLYWAY_ENVIRONMENT").or_else(|| general?.get("environment")?.as_str());
    let chosen = config.get("environments").and_then(|all| all.get(name.unwrap_or("default")));
    let settings = chosen.into_iter().chain(general).filter_map(toml::Value::as_table).flatten();
    Some(settings.filter_map(|(key, value)| Some(format!("{key}={}\n", value.as_str()?))).collect())
}

fn set_login(site: &mut Site<'_>, user: Option<String>, password: Option<String>, source: &str) {
    for (name, value) in [("FLYWAY_USER", user), ("FLYWAY_PASSWORD", password)] {
        if let Some(value) = value.filter(|_| site.variables.get(name).is_none()) {
            site.variables.set(name, &value, source);
        }
    }
}

/// JDBC has no place for a login before the host.
fn as_jdbc(site: &mut Site<'_>, url: &Url) -> String {
    let form = pattern!(r"^(\w+)://(?:([^:/]*)(?::(.*))?@)?([^@]*)$");
    let Some(found) = form.captures(&url.text) else {
        return format!("jdbc:{}", url.text.trim_start_matches("jdbc:"));
    };
    let part =
        |at| found.get(at).map(|it| percent_decode_str(it.as_str()).decode_utf8_lossy().into());
    set_login(site, part(2), part(3), &url.source);
    let scheme = if &found[1] == "postgres" { "postgresql" } else { &found[1] };
    format!("jdbc:{scheme}://{}", &found[4])
}
