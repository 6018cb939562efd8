//! YAML with its merge keys honoured, which compose files and `database.yml` lean on.

use yaml_rust2::{Yaml, YamlLoader};

/// Aliases are copied, so aliases of aliases could fill the memory.
const MOST_ALIASES: usize = 24;

pub(crate) fn parse(text: &str) -> Option<Yaml> {
    let anchors = pattern!(r"[\s\[,]&[\w-]+\s").find_iter(text).count();
    let aliases = pattern!(r"[\s\[,]\*[\w-]+").find_iter(text).count();
    if anchors > 3 && aliases > MOST_ALIASES * 2 {
        return None;
    }
    YamlLoader::load_from_str(text).ok()?.into_iter().next()
}

/// A mapping's own entries, then those that it merges in.
pub(crate) fn entries(node: &Yaml) -> Vec<(&str, &Yaml)> {
    let own = node.as_hash().into_iter().flatten();
    let own = own.filter_map(|(key, value)| Some((key.as_str().filter(|it| *it != "<<")?, value)));
    let merged = match &node["<<"] {
        Yaml::Array(several) => several.iter().flat_map(entries).collect(),
        one @ Yaml::Hash(_) => entries(one),
        _ => Vec::new(),
    };
    own.chain(merged).collect()
}

pub(crate) fn member<'a>(node: &'a Yaml, key: &str) -> Option<&'a Yaml> {
    entries(node).into_iter().find(|(name, _)| *name == key).map(|(_, value)| value)
}

pub(crate) fn text(node: &Yaml) -> Option<String> {
    match node {
        Yaml::String(text) | Yaml::Real(text) => Some(text.clone()),
        Yaml::Integer(number) => Some(number.to_string()),
        _ => None,
    }
}
