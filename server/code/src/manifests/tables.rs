//! Manifests in TOML: Cargo's, `pyproject.toml` and Gradle's version catalogs.

use forewarn_base::TextRange;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{Dependency, lines, within};

type Value<'a> = Spanned<DeValue<'a>>;

fn parse(text: &str) -> Option<Value<'_>> {
    let table = DeTable::parse(text).ok()?;
    Some(Spanned::new(table.span(), DeValue::Table(table.into_inner())))
}

fn at<'v, 'a>(value: &'v Value<'a>, keys: &[&str]) -> Option<&'v Value<'a>> {
    keys.iter().try_fold(value, |value, key| value.get_ref().get(*key))
}

/// Each key with its range and its value.
fn entries<'v, 'a>(
    table: Option<&'v Value<'a>>,
) -> impl Iterator<Item = (&'v str, TextRange, &'v Value<'a>)> {
    let all = table.and_then(|it| it.get_ref().as_table()).into_iter().flatten();
    all.map(|(key, value)| {
        (&**key.get_ref(), TextRange::new(key.span().start, key.span().end), value)
    })
}

fn items<'v, 'a>(array: Option<&'v Value<'a>>) -> impl Iterator<Item = &'v Value<'a>> {
    array.and_then(|it| it.get_ref().as_array()).into_iter().flat_map(|it| it.iter())
}

/// A string as a slice of the text.
fn string<'t>(text: &'t str, value: &Value<'_>) -> Option<&'t str> {
    value.get_ref().as_str().and(text.get(value.span())).map(|it| it.trim_matches(['"', '\'']))
}

/// `name = "1"` or `name = { version = "1" }`.
fn keyed(
    text: &str,
    (name, key, value): (&str, TextRange, &Value<'_>),
    is_dev: bool,
) -> Dependency {
    let version = string(text, at(value, &["version"]).unwrap_or(value));
    Dependency::new(name, version.unwrap_or(""), version.map_or(key, |it| within(text, it)), is_dev)
}

pub(super) fn cargo(text: &str) -> Option<Vec<Dependency>> {
    let (root, mut all) = (parse(text)?, Vec::new());
    let own = entries(at(&root, &["target"])).map(|it| it.2).chain([&root]).map(|it| (it, false));
    for (holder, is_shared) in own.chain(at(&root, &["workspace"]).map(|it| (it, true))) {
        for section in ["dependencies", "build-dependencies", "dev-dependencies"] {
            for entry in entries(at(holder, &[section])) {
                let mut next =
                    Dependency { is_shared, ..keyed(text, entry, section.starts_with("dev")) };
                if let Some(package) = at(entry.2, &["package"]).and_then(|it| string(text, it)) {
                    next.alias = Some(std::mem::replace(&mut next.name, package.into()));
                }
                all.push(next);
            }
        }
    }
    // A root package that inherits a dependency does not declare it a second time.
    let shared: Vec<_> = all
        .iter()
        .filter(|it| it.is_shared)
        .map(|it| it.alias.clone().unwrap_or(it.name.clone()))
        .collect();
    all.retain(|it| it.is_shared || !it.version.is_empty() || !shared.contains(&it.name));
    Some(all)
}

pub(super) fn pyproject(text: &str) -> Option<Vec<Dependency>> {
    let (root, mut all) = (parse(text)?, Vec::new());
    let mut lists = vec![
        (at(&root, &["project", "dependencies"]), false),
        (at(&root, &["tool", "uv", "dev-dependencies"]), true),
    ];
    let is_for_work = |name| matches!(name, "dev" | "test" | "tests" | "testing" | "lint" | "docs");
    let extras = entries(at(&root, &["project", "optional-dependencies"]));
    lists.extend(extras.map(|(name, _, list)| (Some(list), is_for_work(name))));
    let is_deployed = |name| matches!(name, "main" | "default" | "prod" | "production" | "runtime");
    let groups = entries(at(&root, &["dependency-groups"]));
    lists.extend(groups.map(|(name, _, list)| (Some(list), !is_deployed(name))));
    let of_pdm = entries(at(&root, &["tool", "pdm", "dev-dependencies"]));
    lists.extend(of_pdm.map(|it| (Some(it.2), true)));
    for (list, is_dev) in lists {
        all.extend(
            items(list).filter_map(|it| lines::requirement(text, string(text, it)?, is_dev)),
        );
    }
    let poetry = |key| at(&root, &["tool", "poetry", key]);
    let groups =
        entries(poetry("group")).map(|it| (at(it.2, &["dependencies"]), !is_deployed(it.0)));
    for (table, is_dev) in
        groups.chain([(poetry("dependencies"), false), (poetry("dev-dependencies"), true)])
    {
        for (name, key, value) in entries(table).filter(|it| it.0 != "python") {
            let choices =
                items(Some(value)).chain(value.get_ref().as_array().is_none().then_some(value));
            all.extend(choices.map(|it| keyed(text, (name, key, it), is_dev)));
        }
    }
    Some(all)
}

pub(super) fn catalog(text: &str) -> Option<Vec<Dependency>> {
    let root = parse(text)?;
    let library = |(_, key, value): (&str, TextRange, &Value<'_>)| {
        let field = |keys: &[&str]| string(text, at(value, keys)?);
        let mut written = string(text, value).or(field(&["module"])).unwrap_or_default().split(':');
        let (group, artifact) =
            field(&["group"]).zip(field(&["name"])).or(written.next().zip(written.next()))?;
        let named = field(&["version", "ref"]).and_then(|it| at(&root, &["versions", it]));
        let version = named.or(at(value, &["version"])).and_then(|version| {
            let rich = ["strictly", "require", "prefer"].iter().find_map(|it| at(version, &[it]));
            string(text, rich.unwrap_or(version))
        });
        let version = version.or(written.next());
        let range = version.map_or(key, |it| within(text, it));
        let name = format!("{group}:{artifact}");
        Some(Dependency {
            is_shared: true,
            ..Dependency::new(&name, version.unwrap_or(""), range, false)
        })
    };
    Some(entries(at(&root, &["libraries"])).filter_map(library).collect())
}
