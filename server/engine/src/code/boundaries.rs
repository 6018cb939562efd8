//! The imports that a config's `[[boundaries]]` forbid.

use std::collections::HashSet;
use std::path::Path;

use forewarn_base::{Finding, Location, Related};
use forewarn_code::facts::Import;
use forewarn_code::{File, Grammar, Target};
use forewarn_gate::policy::Glob;
use forewarn_host::relative;

use crate::config::{Boundary, Config};
use crate::rules::code::IMPORT_BOUNDARY;
use crate::rules::finding_at;

/// One for each forbidden module, at its first import. The message names the module and no more,
/// so that it is the same wherever the import stands.
pub(crate) fn breaches(config: &Config, file: &File) -> Vec<Finding> {
    let Some(dir) = config.dir().filter(|_| !config.boundaries.is_empty() && !file.facts.is_test)
    else {
        return Vec::new();
    };
    let importer = relative(dir, &file.path).to_lowercase();
    let holding: Vec<&Boundary> =
        config.boundaries.iter().filter(|it| any_fits(&it.from, &importer)).collect();
    let breach = |(import, target): (&Import, &Target)| {
        let (boundary, name) = holding.iter().find_map(|it| {
            let name = match target {
                Target::Module { files, .. } => {
                    let mut others = files.iter().filter(|it| **it != file.path);
                    let path =
                        others.find(|path| denies_file(it, &importer, &relative(dir, path)))?;
                    relative(dir, module_of(file, path, files.len()))
                }
                Target::External(name) => denied_package(it, file, [name, &import.specifier])?,
                Target::Missing => return None,
            };
            Some((it, name))
        })?;
        Some(finding(config, boundary, file.location(import.range), [&importer, &name]))
    };
    let mut seen = HashSet::new();
    let all = file.written_imports().filter_map(breach);
    all.filter(|it| seen.insert(it.message.clone())).collect()
}

/// A package of files goes by its folder.
fn module_of<'p>(importer: &File, path: &'p Path, files: usize) -> &'p Path {
    path.parent().filter(|_| files > 1 || importer.grammar == Grammar::Go).unwrap_or(path)
}

fn denies_file(boundary: &Boundary, importer: &str, path: &str) -> bool {
    let path = &path.to_lowercase();
    let is_inside = any_fits(&boundary.from, path);
    // What is denied may still use its own parts.
    let denies = |glob: &Glob| glob.fits(path) && !(is_inside && glob.fits(importer));
    let is_denied =
        if boundary.deny.is_empty() { !is_inside } else { boundary.deny.iter().any(denies) };
    is_denied && !any_fits(&boundary.allow, path)
}

fn denied_package(boundary: &Boundary, importer: &File, names: [&str; 2]) -> Option<String> {
    let spell = |name: &str| {
        let name = name.to_lowercase();
        match importer.grammar.family() {
            Grammar::JavaScript => name.trim_start_matches("node:").to_owned(),
            Grammar::Go => name,
            _ => name.replace("::", "/").replace('.', "/").replace('-', "_"),
        }
    };
    let spelt = names.map(spell);
    // One that starts with a wildcard is meant for files, and would fit packages by chance.
    let fits = |pattern: &Glob| {
        let glob = Glob::own(&spell(&pattern.text)).ok().filter(|_| !pattern.text.starts_with('*'));
        glob.is_some_and(|glob| spelt.iter().any(|it| glob.fits(it)))
    };
    (boundary.deny.iter().any(fits) && !boundary.allow.iter().any(fits)).then(|| names[0].into())
}

fn any_fits(globs: &[Glob], path: &str) -> bool {
    globs.iter().any(|it| it.fits(path))
}

fn finding(
    config: &Config,
    boundary: &Boundary,
    location: Location,
    [importer, name]: [&str; 2],
) -> Finding {
    let from: Vec<String> = boundary.from.iter().map(|it| format!("`{}`", it.text)).collect();
    let is_named = boundary.from.iter().any(|it| it.text.to_lowercase() == importer);
    let from = if is_named { "this file".into() } else { from.join(", ") };
    let message = format!("imports `{name}`, which {from} may not import");
    let set = Location { path: config.path.as_path().into(), range: boundary.range };
    let help = "go through a module that may import it, or add it to the boundary's `allow`";
    Finding {
        label: boundary.reason.clone(),
        help: Some(help.into()),
        related: vec![Related { location: set, message: "the boundary is set here".into() }],
        ..finding_at(&IMPORT_BOUNDARY, location, message)
    }
}
