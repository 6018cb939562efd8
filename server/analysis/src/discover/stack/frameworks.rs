//! The frameworks that the manifests depend on, by the table in `frameworks.txt`.

use serde::{Deserialize, Serialize};

use super::declared::Declared;
use super::versions::{Version, Versions};
use super::{Manifest, Manifests};
use crate::discover::Place;

const KINDS: [&str; 6] = ["web", "interface", "data", "jobs", "testing", "build"];

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Framework {
    pub name: String,
    pub version: Option<String>,
    /// The version is one version, and not a range.
    pub exact: bool,
    pub kind: String,
    /// The dependency that shows it.
    pub package: String,
    /// Only development needs it.
    pub dev: bool,
    #[serde(flatten)]
    pub place: Place,
    pub lock_file: Option<String>,
}

struct Known {
    registry: &'static str,
    name: &'static str,
    kind: &'static str,
    packages: &'static str,
}

fn table() -> Vec<Known> {
    let (mut all, mut registry) = (Vec::new(), "");
    for line in include_str!("frameworks.txt").lines().filter(|it| !it.starts_with('#')) {
        match line.split(" | ").collect::<Vec<&str>>()[..] {
            [name, kind, packages] => all.push(Known { registry, name, kind, packages }),
            _ if line.starts_with('[') => registry = line.trim_matches(['[', ']']),
            _ => {}
        }
    }
    all
}

impl Known {
    /// The best first.
    fn shown_in<'m>(&self, manifest: &'m Manifest) -> Vec<&'m Declared> {
        let of = |wanted: &'static str| {
            manifest.declared.iter().filter(move |it| match wanted.strip_suffix('*') {
                Some(start) => it.name.starts_with(start),
                None => manifest.registry.key(&it.name) == wanted,
            })
        };
        self.packages.split(' ').flat_map(of).collect()
    }
}

impl Manifests<'_> {
    /// One for each version of each, at the shallowest manifest that has it.
    pub fn frameworks(&self) -> Vec<Framework> {
        let (mut versions, mut all) = (Versions::new(self), Vec::new());
        for known in table() {
            let mut found: Vec<(&Manifest, Framework)> = Vec::new();
            for manifest in self.all.iter().filter(|it| it.registry.name() == known.registry) {
                let shown = known.shown_in(manifest);
                let versioned =
                    shown.iter().find_map(|it| Some((*it, Some(versions.of(manifest, it)?))));
                if let Some((declared, version)) = versioned.or(shown.first().map(|it| (*it, None)))
                {
                    let dev = shown.iter().all(|it| it.is_dev);
                    found.push((
                        manifest,
                        Framework { dev, ..self.framework(&known, manifest, declared, version) },
                    ));
                }
            }
            all.extend(distinct(&found));
        }
        all.sort_by_key(|it| KINDS.iter().position(|kind| *kind == it.kind));
        all
    }

    fn framework(
        &self,
        known: &Known,
        manifest: &Manifest,
        declared: &Declared,
        version: Option<Version>,
    ) -> Framework {
        let lock_file = version.as_ref().and_then(|it| it.lock_file.as_deref());
        Framework {
            name: known.name.into(),
            exact: version.as_ref().is_some_and(|it| it.is_exact),
            kind: known.kind.into(),
            package: declared.name.clone(),
            dev: declared.is_dev,
            place: self.tree.place(&manifest.path, &manifest.text, declared.offset),
            lock_file: lock_file.map(|it| self.tree.spell(it)),
            version: version.map(|it| it.text),
        }
    }
}

/// Without repeats, and without those that another says better.
fn distinct(found: &[(&Manifest, Framework)]) -> Vec<Framework> {
    let mut all: Vec<Framework> = Vec::new();
    for (manifest, next) in found {
        let is_better = |(other, it): &(&Manifest, Framework)| match next.version {
            None => it.version.is_some(),
            Some(_) => !next.exact && it.exact && other.folder() == manifest.folder(),
        };
        match all.iter_mut().find(|it| it.version == next.version) {
            Some(same) if same.dev && !next.dev => *same = next.clone(),
            None if !found.iter().any(is_better) => all.push(next.clone()),
            _ => {}
        }
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_of_the_table_is_read() {
        let rows = include_str!("frameworks.txt").lines();
        let rows = rows.filter(|it| !it.is_empty() && !it.starts_with(['#', '['])).count();
        assert_eq!(table().len(), rows);
        assert!(table().iter().all(|it| KINDS.contains(&it.kind) && !it.registry.is_empty()));
    }
}
