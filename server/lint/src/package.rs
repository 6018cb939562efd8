//! The packages of a project, and which of them are its frontend.

use std::path::{Path, PathBuf};

use forewarn_base::Snapshot;
use serde::Serialize;

use crate::Reason;

/// Best first: the first in a folder is its package's reason, unless another names a framework.
pub(crate) const MANIFESTS: &[&str] = &[
    "go.mod",
    "Cargo.toml",
    "pyproject.toml",
    "setup.py",
    "requirements.txt",
    "Pipfile",
    "Gemfile",
    "pom.xml",
    "build.gradle",
    "build.gradle.kts",
    "composer.json",
    "package.json",
];

const NPM_FRAMEWORKS: &[&str] = &[
    "@angular/core",
    "@builder.io/qwik",
    "@ionic/core",
    "@qwik.dev/core",
    "@remix-run/react",
    "@stencil/core",
    "@sveltejs/kit",
    "alpinejs",
    "angular",
    "astro",
    "aurelia",
    "ember-source",
    "expo",
    "gatsby",
    "inferno",
    "lit",
    "lit-element",
    "marko",
    "mithril",
    "next",
    "nuxt",
    "preact",
    "quasar",
    "react",
    "react-dom",
    "react-native",
    "react-scripts",
    "solid-js",
    "svelte",
    "vue",
];
/// In a monorepo, the framework itself may be listed only at the top.
const NPM_COMPANIONS: &[&str] = &[
    "@docusaurus/core",
    "@sveltejs/vite-plugin-svelte",
    "@vitejs/plugin-react",
    "@vitejs/plugin-react-swc",
    "@vitejs/plugin-vue",
    "pinia",
    "react-router-dom",
    "vitepress",
    "vue-router",
];
const CARGO_FRAMEWORKS: &[&str] =
    &["dioxus", "eframe", "iced", "leptos", "seed", "slint", "sycamore", "yew"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Side {
    Backend,
    Frontend,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Package {
    pub dir: PathBuf,
    pub side: Side,
    pub reason: Reason,
    /// Its manifests only list other packages, as at the top of a monorepo.
    pub is_container: bool,
}

#[derive(Default)]
struct Manifest {
    framework: Option<&'static str>,
    is_container: bool,
}

impl Package {
    /// `manifests` are those of one folder. What cannot be read is added to `notes`.
    pub(crate) fn of(
        files: &dyn Snapshot,
        manifests: &[&Path],
        notes: &mut Vec<Reason>,
    ) -> Option<Self> {
        let first = *manifests.first()?;
        let reason = Reason { path: first.into(), text: "is there".into() };
        let dir = first.parent()?.to_owned();
        let mut package = Self { dir, side: Side::Backend, reason, is_container: true };
        for &path in manifests {
            let manifest = read(files, path).unwrap_or_else(|fault| {
                let text = format!("{fault}, so the linters that it sets up may be missed");
                notes.push(Reason { path: path.into(), text });
                Manifest::default()
            });
            package.is_container &= manifest.is_container;
            if let Some(framework) = manifest.framework {
                package.side = Side::Frontend;
                package.reason =
                    Reason { path: path.into(), text: format!("depends on `{framework}`") };
            }
        }
        Some(package)
    }
}

fn read(files: &dyn Snapshot, path: &Path) -> Result<Manifest, String> {
    let text = || files.text(path).map_err(|cause| format!("cannot be read ({cause})"));
    match path.file_name().and_then(|it| it.to_str()) {
        Some("package.json") => {
            let has_members = files.exists(&path.with_file_name("pnpm-workspace.yaml"));
            Ok(npm(&json(&text()?)?, has_members))
        }
        Some("Cargo.toml") => Ok(cargo(&toml(&text()?)?)),
        Some("pyproject.toml") => toml(&text()?).map(|_| Manifest::default()),
        _ => Ok(Manifest::default()),
    }
}

fn json(text: &str) -> Result<serde_json::Value, String> {
    serde_json::from_str(text).map_err(|cause| format!("is not valid JSON ({cause})"))
}

fn toml(text: &str) -> Result<toml::Table, String> {
    text.parse().map_err(|cause: toml::de::Error| {
        let before = cause.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        let line = before.matches('\n').count() + 1;
        format!("is not valid TOML ({} at line {line})", cause.message().trim())
    })
}

fn npm(manifest: &serde_json::Value, has_members: bool) -> Manifest {
    let lists_members = has_members || !manifest["workspaces"].is_null();
    // The top of a monorepo often has a framework among its tools, for its members' tests.
    let tables: &[&str] = match lists_members {
        true => &["dependencies"],
        false => &["dependencies", "devDependencies", "peerDependencies"],
    };
    let is_used = |name: &&str| tables.iter().any(|table| !manifest[table][name].is_null());
    Manifest {
        framework: NPM_FRAMEWORKS.iter().chain(NPM_COMPANIONS).copied().find(is_used),
        is_container: lists_members
            && manifest["dependencies"].as_object().is_none_or(serde_json::Map::is_empty),
    }
}

fn cargo(manifest: &toml::Table) -> Manifest {
    let targets = manifest.get("target").and_then(toml::Value::as_table);
    let targets = targets.into_iter().flat_map(|it| it.values().filter_map(toml::Value::as_table));
    let tables: Vec<&toml::Value> =
        targets.chain([manifest]).filter_map(|it| it.get("dependencies")).collect();
    let is_used = |name: &&str| tables.iter().any(|table| table.get(name).is_some());
    Manifest {
        framework: CARGO_FRAMEWORKS.iter().copied().find(is_used),
        is_container: manifest.contains_key("workspace") && !manifest.contains_key("package"),
    }
}
