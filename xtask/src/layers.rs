//! Holds the architecture: which crate may use which, and which may do I/O.

use std::fs;
use std::path::{Path, PathBuf};

/// Each crate in `server/`, and those of ours that it may depend on.
const EDGES: &[(&str, &[&str])] = &[
    ("base", &[]),
    ("sql", &["base"]),
    ("schema", &["base", "sql"]),
    ("code", &["base"]),
    ("migrations", &["base", "sql", "schema", "code"]),
    ("orm", &["base", "sql", "schema", "code", "migrations"]),
    ("analysis", &["base", "sql", "code"]),
    ("convert", &["base", "code"]),
    ("lint", &["base"]),
    ("gate", &["base", "sql"]),
    ("host", &["base", "gate"]),
    (
        "engine",
        &[
            "base",
            "sql",
            "schema",
            "code",
            "migrations",
            "orm",
            "analysis",
            "convert",
            "lint",
            "gate",
            "host",
        ],
    ),
    ("forewarn", &["base", "gate", "engine"]),
];

/// Outside crates, and the one crate of ours that may depend on each.
const RESERVED: &[(&str, &str)] = &[
    ("tokio", "forewarn"),
    ("tower-lsp-server", "forewarn"),
    ("rmcp", "forewarn"),
    ("ignore", "host"),
    ("rusqlite", "host"),
];

/// The crates whose results depend on a snapshot alone.
const PURE: &[&str] =
    &["base", "sql", "schema", "code", "migrations", "orm", "analysis", "convert", "lint", "gate"];

fn children(dir: &Path) -> Vec<PathBuf> {
    fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().path()).collect()
}

fn files(path: PathBuf) -> Vec<PathBuf> {
    if path.is_dir() { children(&path).into_iter().flat_map(files).collect() } else { vec![path] }
}

#[test]
fn crates_depend_only_on_those_beneath_them() {
    for dir in children(&crate::repository().join("server")).iter().filter(|it| it.is_dir()) {
        let name = dir.file_name().unwrap().to_str().unwrap();
        let edges = EDGES.iter().find(|(known, _)| *known == name);
        let (_, allowed) = edges.unwrap_or_else(|| panic!("add `{name}` to EDGES"));
        let manifest: toml::Table =
            fs::read_to_string(dir.join("Cargo.toml")).unwrap().parse().unwrap();
        for dependency in manifest["dependencies"].as_table().unwrap().keys() {
            let is_allowed = match dependency.strip_prefix("forewarn-") {
                Some(ours) => allowed.contains(&ours),
                None => RESERVED.iter().all(|(it, owner)| it != dependency || *owner == name),
            };
            assert!(is_allowed, "`{name}` must not depend on `{dependency}`");
        }
    }
}

#[test]
fn analysis_does_no_io() {
    let sources = PURE.iter().map(|name| crate::repository().join("server").join(name).join("src"));
    for path in sources.flat_map(files).filter(|it| it.extension().is_some_and(|it| it == "rs")) {
        let text = fs::read_to_string(&path).unwrap();
        let code = text.split("#[cfg(test)]").next().unwrap();
        for module in ["std::fs", "std::process", "std::net", "std::env"] {
            assert!(!code.contains(module), "{} uses {module}", path.display());
        }
    }
}
