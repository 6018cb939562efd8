//! `package.json`.

use forewarn_base::TextRange;
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};

use super::Dependency;

const SECTIONS: [&str; 4] =
    ["dependencies", "optionalDependencies", "peerDependencies", "devDependencies"];

pub(super) fn package(text: &str) -> Option<Vec<Dependency>> {
    // This parser bounds the nesting, and the one that knows positions is lenient.
    serde_json::from_str::<serde_json::Value>(text).ok()?;
    let root =
        parse_to_ast(text, &CollectOptions::default(), &ParseOptions::default()).ok()?.value?;
    let mut all = Vec::new();
    for section in SECTIONS {
        for entry in root.as_object()?.get_object(section).iter().flat_map(|it| &it.properties) {
            let Some(written) = entry.value.as_string_lit() else { continue };
            let range = TextRange::new(written.range.start + 1, written.range.end - 1);
            let (key, is_dev) = (entry.name.as_str(), section == "devDependencies");
            all.push(match written.value.strip_prefix("npm:").and_then(|it| it.rsplit_once('@')) {
                Some((name, version)) if !name.is_empty() => Dependency {
                    alias: Some(key.into()),
                    ..Dependency::new(name, version, range, is_dev)
                },
                _ => Dependency::new(key, &written.value, range, is_dev),
            });
        }
    }
    Some(all)
}
