//! The packages of a repository, and which of them need which.

use forewarn_base::name_of;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::declared::assigned;
use super::{Manifest, Manifests, Registry};
use crate::paths::extension_of;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Package {
    pub name: String,
    /// Its folder.
    pub path: String,
    pub manifest: String,
    pub registry: String,
    /// The repository's other packages that it declares.
    pub depends_on: Vec<String>,
}

impl Manifests<'_> {
    /// Sorted by folder. A manifest that only lists a workspace's members is none.
    pub fn packages(&self) -> Vec<Package> {
        let mut named: Vec<(&Manifest, Option<String>)> =
            self.all.iter().filter(|it| it.is_package()).map(|it| (it, it.own_name())).collect();
        named.sort_by_key(|(it, name)| (it.folder(), it.registry, name.is_none()));
        named.dedup_by_key(|(it, _)| (it.folder(), it.registry));
        let name = |(manifest, name): &(&Manifest, Option<String>)| {
            let is_top = manifest.folder() == self.tree.root;
            name.clone()
                .unwrap_or_else(|| if is_top { "." } else { name_of(manifest.folder()) }.into())
        };
        let package = |own: &(&Manifest, Option<String>)| {
            let others = named
                .iter()
                .filter(|it| it.0.registry == own.0.registry && it.0.path != own.0.path);
            Package {
                name: name(own),
                path: self.tree.spell(own.0.folder()),
                manifest: self.tree.spell(&own.0.path),
                registry: own.0.registry.name().into(),
                depends_on: others
                    .filter(|it| own.0.needs(it.0, it.1.as_deref()))
                    .map(name)
                    .collect(),
            }
        };
        named.iter().map(package).collect()
    }
}

impl Manifest {
    fn is_package(&self) -> bool {
        match name_of(&self.path) {
            "Cargo.toml" => self.text.contains("[package]"),
            "pyproject.toml" => self.own_name().is_some(),
            "setup.cfg" => self.text.contains("[metadata]"),
            "build.gradle" => true,
            _ => !matches!(extension_of(&self.path), "gradle" | "props" | "toml"),
        }
    }

    pub(in crate::discover) fn own_name(&self) -> Option<String> {
        let text = &*self.text;
        let under =
            |header: &str| assigned(text.split_once(header)?.1.split("\n[").next()?, "name");
        let after = |start: &str| Some(text.split_once(start)?.1.trim_start());
        let name = match (name_of(&self.path), extension_of(&self.path)) {
            (_, "json") => {
                return Some(serde_json::from_str::<Value>(text).ok()?["name"].as_str()?.into());
            }
            ("Cargo.toml", _) => under("[package]"),
            ("pyproject.toml", _) => under("[project]").or(under("[tool.poetry]")),
            ("setup.cfg", _) => under("[metadata]"),
            ("go.mod", _) => text.split(['\n', '\r']).find_map(|it| it.strip_prefix("module ")),
            ("pubspec.yaml", _) => text.lines().find_map(|it| it.strip_prefix("name:")),
            ("mix.exs", _) => after("app: :")?.split([',', '\n', ']']).next(),
            ("pom.xml", _) => {
                let (before, rest) = text.split_once("<parent>").unwrap_or((text, ""));
                let own = [before, rest.split_once("</parent>").map_or("", |it| it.1)];
                own.iter().find_map(|it| it.split_once("<artifactId>"))?.1.split('<').next()
            }
            (_, "gemspec" | "csproj" | "fsproj") => self.path.file_stem()?.to_str(),
            _ => None,
        };
        name.map(|it| it.trim().to_owned())
    }

    fn needs(&self, other: &Self, name: Option<&str>) -> bool {
        let Some(name) = name else {
            let project = format!(":{}", name_of(other.folder()));
            let mut named =
                self.text.split("project(").skip(1).filter_map(|it| it.split(')').next());
            return named.any(|it| it.trim_matches(['"', '\'']).ends_with(&project));
        };
        match self.registry {
            Registry::Maven => {
                let mut artifacts = self.declared.iter().filter_map(|it| it.name.split_once(':'));
                artifacts.any(|it| it.1 == name) && !self.path.starts_with(other.folder())
            }
            Registry::NuGet => self.text.contains(name_of(&other.path)),
            registry => self.declares(&registry.key(name)),
        }
    }
}
