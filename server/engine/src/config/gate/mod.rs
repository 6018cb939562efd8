//! `[gate]`.

pub(super) mod categories;
pub(super) mod rules;
mod salvage;

use std::path::Path;
use std::sync::Arc;

use forewarn_base::Snapshot;
use forewarn_gate::policy::{Catalog, CatalogChoice, Glob, Mode, Semantics, Settings};
use forewarn_host::absolute;
pub(super) use salvage::salvage;
use toml::de::{DeTable, DeValue};

use super::Config;
use super::lint::choice;
use super::parse::{Value, range, read, unknown_key};

pub(super) const KEYS: [&str; 7] =
    ["mode", "enforce-roadmaps", "ignore", "novahiz", "novahiz-semantics", "rules", "categories"];

pub(super) fn read_gate(config: &mut Config, files: &dyn Snapshot, table: &DeTable<'_>) {
    let mut gate = Settings { file: config.path.clone(), ..Settings::default() };
    add_to(&mut gate, config, files, table);
    config.gate = Some(Arc::new(gate));
}

fn add_to(gate: &mut Settings, config: &mut Config, files: &dyn Snapshot, table: &DeTable<'_>) {
    for (key, value) in table {
        match key.get_ref().as_ref() {
            "mode" => gate.mode = choice(config, value, &Mode::ALL.map(|it| (it.name(), it))),
            "enforce-roadmaps" => gate.enforces_roadmaps = flag(config, value),
            "ignore" => gate.ignore = list(config, value, ignored),
            "novahiz" => gate.catalog = catalog(config, files, value),
            "novahiz-semantics" => {
                let choices = [("early", Semantics::Early), ("late", Semantics::Late)];
                gate.semantics = choice(config, value, &choices);
            }
            "rules" => {
                for (entry, table) in entries(config, value, "rule", "gate.rules") {
                    let rule = rules::read_rule(config, entry, table, &gate.rules);
                    gate.rules.extend(rule);
                }
            }
            "categories" => {
                for (entry, table) in entries(config, value, "category", "gate.categories") {
                    let change = categories::read_category(config, entry, table, &gate.categories);
                    gate.categories.extend(change);
                }
            }
            name if rules::KEYS.contains(&name) => {
                config.reject(range(key), misplaced(name, "`[[gate.rules]]`"));
            }
            name if categories::KEYS.contains(&name) => {
                config.reject(range(key), misplaced(name, "`[[gate.categories]]`"));
            }
            "enabled" => {
                let message = "unknown key `enabled`: `mode = \"audit\"` lets every call through";
                config.reject(range(key), message.into());
            }
            name => config.reject(range(key), unknown_key(name, &KEYS)),
        }
    }
}

fn ignored(text: &str) -> Result<(Glob, bool), String> {
    let taken_back = text.strip_prefix('!');
    Ok((Glob::own(taken_back.unwrap_or(text))?, taken_back.is_none()))
}

fn catalog(config: &mut Config, files: &dyn Snapshot, value: &Value<'_>) -> CatalogChoice {
    let base = config.dir().map(Path::to_owned).unwrap_or_default();
    let parse = |text: &str| {
        let typed = text.replace('\\', "/");
        let path = match (typed.as_str(), typed.strip_prefix("~/").zip(std::env::home_dir())) {
            ("true", _) => return Ok(CatalogChoice::Search),
            ("false", _) => return Ok(CatalogChoice::Off),
            (_, Some((rest, home))) => absolute(&home, Path::new(rest)),
            _ => absolute(&base, Path::new(&typed)),
        };
        Catalog::home_at(files, &path).map(CatalogChoice::At).ok_or_else(|| {
            format!(
                "there is no `catalog/rules.json` in `{text}`; paths start at this file's folder"
            )
        })
    };
    // Another catalog must not stand in for the one that was meant.
    read(config, value, parse).map_or(CatalogChoice::Off, |it| it.value)
}

/// The tables of `[[header]]`.
pub(super) fn entries<'a, 'i>(
    config: &mut Config,
    value: &'a Value<'i>,
    noun: &str,
    header: &str,
) -> Vec<(&'a Value<'i>, &'a DeTable<'i>)> {
    let form = format!("start each {noun} with `[[{header}]]`, in double brackets");
    let DeValue::Array(entries) = value.get_ref() else {
        config.reject(range(value), form);
        return Vec::new();
    };
    let table = |entry: &'a Value<'i>| {
        let table = entry.get_ref().as_table();
        if table.is_none() {
            config.reject(range(entry), form.clone());
        }
        Some((entry, table?))
    };
    entries.iter().filter_map(table).collect()
}

/// One value stands for a list of one.
pub(super) fn items<'a, 'i>(value: &'a Value<'i>) -> &'a [Value<'i>] {
    value.get_ref().as_array().map_or(std::slice::from_ref(value), |it| it)
}

pub(super) fn list<T>(
    config: &mut Config,
    value: &Value<'_>,
    parse: impl Fn(&str) -> Result<T, String>,
) -> Vec<T> {
    items(value).iter().filter_map(|it| read(config, it, &parse)).map(|it| it.value).collect()
}

pub(super) fn text(config: &mut Config, value: &Value<'_>) -> Option<String> {
    read(config, value, |text| Ok(text.to_owned())).map(|it| it.value)
}

fn flag(config: &mut Config, value: &Value<'_>) -> Option<bool> {
    choice(config, value, &[("true", true), ("false", false)])
}

/// Of a skill, a category or a sub-agent.
fn name(text: &str) -> Result<String, String> {
    match text.contains(',') {
        true => Err("write each name in quotes of its own: `[\"one\", \"other\"]`".into()),
        false => Ok(text.into()),
    }
}

fn misplaced(name: &str, table: &str) -> String {
    format!("unknown key `{name}` here: put it under {table}")
}
