//! Atlas: an `env` of `atlas.hcl`, or else the folder and the URL as flags.

use super::{Obstacle, Setup, folder_from, home};
use crate::Tool;
use crate::running::connection::Site;
use crate::running::connection::expression::without_comments;

/// Where there are several, only one of these is chosen unasked.
const DEVELOPMENT: [&str; 3] = ["local", "dev", "development"];

pub(super) fn setup(site: &mut Site<'_>) -> Result<Setup, Obstacle> {
    let config = site.nearest(&["atlas.hcl"]);
    let dir = config.as_ref().map_or_else(|| home(site), |it| it.dir().to_owned());
    let code = config.as_ref().map(|it| without_comments(&it.text)).unwrap_or_default();
    let source = config.map(|it| site.note(&it.path)).unwrap_or_default();
    let mut flags = vec!["--dir".to_owned(), format!("file://{}", folder_from(&dir, site))];
    let environments = blocks(&code, "env");
    let named = |name: &str| environments.iter().find(|it| it.0 == name);
    let chosen = match (&site.environment, &environments[..]) {
        (Some(name), _) => named(name),
        (None, [only]) => Some(only),
        (None, _) => DEVELOPMENT.into_iter().find_map(named),
    };
    if let Some((name, _)) = chosen.filter(|it| !it.0.is_empty()) {
        flags.extend(["--env".to_owned(), (*name).to_owned()]);
    }
    let stated = chosen.filter(|it| !it.0.is_empty() && site.pinned.is_none());
    let connection = match stated.and_then(|(_, body)| attribute(body, "url")) {
        Some(url) => {
            let variable = url.strip_prefix("var.").and_then(|name| {
                attribute(blocks(&code, "variable").iter().find(|it| it.0 == name)?.1, "default")
            });
            site.configured(variable.unwrap_or(url), &source)?
        }
        None => {
            let url = site.url("DATABASE_URL")?;
            flags.extend(["--url".to_owned(), url.text.replacen("postgresql:", "postgres:", 1)]);
            site.connection(&url)
        }
    };
    Ok(Setup { trailing: flags, ..Setup::new(Tool::Atlas, &dir, connection) })
}

/// The label and the body of each block of a kind.
fn blocks<'a>(code: &'a str, kind: &str) -> Vec<(&'a str, &'a str)> {
    let openings = pattern!(r#"(?m)^\s*(\w+)\s*(?:"([^"]*)"\s*)?\{"#).captures_iter(code);
    let block = |opening: regex::Captures<'a>| {
        let body =
            crate::running::connection::expression::balanced(&code[opening.get_match().end()..]);
        (opening.get(2).map_or("", |it| it.as_str()), body)
    };
    openings.filter(|it| &it[1] == kind).map(block).collect()
}

/// An attribute of the block itself, and not of one inside it.
fn attribute<'a>(body: &'a str, name: &str) -> Option<&'a str> {
    let mut depth = 0;
    body.lines().find_map(|line| {
        let is_own = depth == 0;
        depth += line.matches('{').count() as isize - line.matches('}').count() as isize;
        let (key, value) = line.split_once('=')?;
        (is_own && key.trim() == name).then(|| value.trim())
    })
}
