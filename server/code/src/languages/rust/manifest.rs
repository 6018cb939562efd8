//! `Cargo.toml`: a package's targets and dependencies.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use forewarn_base::folded;
use smol_str::SmolStr;
use toml::{Table, Value};

use crate::languages::{Layout, Package};

const DEPENDENCIES: [&str; 3] = ["dependencies", "dev-dependencies", "build-dependencies"];

pub(super) struct Manifest {
    pub package: Arc<Package>,
    /// The library's name in code, and its root file.
    pub library: Option<(SmolStr, Arc<Path>)>,
    /// The root files of other targets that it names.
    pub roots: Vec<PathBuf>,
    pub dependencies: Vec<Dependency>,
    /// In this edition, a `use` starts at the crate's root.
    pub is_2015: bool,
}

pub(super) struct Dependency {
    /// As code spells it, unless its library has a name of its own.
    pub name: SmolStr,
    pub is_renamed: bool,
    pub dir: Option<PathBuf>,
}

fn table(layout: Layout<'_>, dir: &Path) -> Option<Table> {
    layout.files.text(&dir.join("Cargo.toml")).ok()?.parse().ok()
}

fn in_code(name: &str) -> SmolStr {
    name.replace('-', "_").into()
}

fn inherits(value: &Value) -> bool {
    value.get("workspace").is_some()
}

impl Manifest {
    pub(super) fn read(layout: Layout<'_>, dir: &Path) -> Option<Self> {
        let own = Value::Table(table(layout, dir)?);
        let package = own.get("package")?;
        let name = package.get("name")?.as_str()?;
        let workspace =
            dir.ancestors().find_map(|it| Some((it, table(layout, it)?.remove("workspace")?)));
        let shared = |section: &str, key: &str| workspace.as_ref()?.1.get(section)?.get(key);
        let setting = |key| {
            package
                .get(key)
                .and_then(|it| if inherits(it) { shared("package", key) } else { Some(it) })
        };
        let text = |value: Option<&Value>, key| Some(value?.get(key)?.as_str()?.to_owned());

        let root = folded(&dir.join(text(own.get("lib"), "path").unwrap_or("src/lib.rs".into())));
        let library_name = in_code(&text(own.get("lib"), "name").unwrap_or(name.into()));
        let library = layout.files.exists(&root).then(|| (library_name, root.into()));
        let targets = ["bin", "test", "example", "bench"]
            .into_iter()
            .filter_map(|it| own.get(it)?.as_array())
            .flatten();
        let roots =
            targets.filter_map(|it| text(Some(it), "path")).chain(text(Some(package), "build"));

        let platforms =
            own.get("target").and_then(Value::as_table).into_iter().flat_map(Table::values);
        let sections = platforms.chain([&own]).flat_map(|it| DEPENDENCIES.map(|key| it.get(key)));
        let dependency = |(key, value): (&String, &Value)| {
            let (base, value) = match &workspace {
                Some((root, _)) if inherits(value) => (*root, shared("dependencies", key)),
                _ => (dir, Some(value)),
            };
            let dir = text(value, "path").map(|it| folded(&base.join(it)));
            Dependency { name: in_code(key), is_renamed: text(value, "package").is_some(), dir }
        };
        // Cargo refuses to publish a package without a version.
        let is_withheld = setting("publish").is_some_and(|it| {
            it.as_bool() == Some(false) || it.as_array().is_some_and(Vec::is_empty)
        });
        let is_published = library.is_some() && !is_withheld && package.get("version").is_some();
        Some(Self {
            package: Arc::new(Package {
                name: name.into(),
                manifest: dir.join("Cargo.toml").into(),
                is_published,
            }),
            library,
            roots: roots.map(|it| folded(&dir.join(it))).collect(),
            dependencies: sections
                .filter_map(|it| it?.as_table())
                .flatten()
                .map(dependency)
                .collect(),
            is_2015: package.get("edition").is_none_or(|it| it.as_str() == Some("2015")),
        })
    }
}
