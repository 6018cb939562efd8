//! Languages, by their share of the bytes that people wrote.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use forewarn_code::{Grammar, MAX_SOURCE_BYTES, is_generated};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Tree;
use super::roles::is_test_data;
use crate::copied::is_surely_copied;
use crate::paths::{extension_of, is_among};

/// Those that import nothing from the product, so that leaving them unindexed loses little.
const PERIPHERAL: &str = "SQL Shell PowerShell HTML CSS Terraform Protobuf GraphQL Nix";
const EXTENSIONS: [(&str, &str); 44] = [
    ("Astro", "astro"),
    ("C", "c h"),
    ("C#", "cs cshtml razor"),
    ("C++", "cc cpp cxx hh hpp hxx"),
    ("CSS", "css scss sass less styl"),
    ("Clojure", "clj cljs cljc"),
    ("Crystal", "cr"),
    ("Dart", "dart"),
    ("Elixir", "ex exs heex eex"),
    ("Elm", "elm"),
    ("Erlang", "erl hrl"),
    ("F#", "fs fsx"),
    ("Go", "go"),
    ("GraphQL", "graphql gql"),
    ("Groovy", "groovy"),
    ("HTML", "html htm erb haml slim hbs ejs jinja jinja2 twig njk pug jsp"),
    ("Haskell", "hs"),
    ("Java", "java"),
    ("JavaScript", "js jsx mjs cjs"),
    ("Julia", "jl"),
    ("Kotlin", "kt"),
    ("Lua", "lua"),
    ("Nim", "nim"),
    ("Nix", "nix"),
    ("OCaml", "ml mli"),
    ("Objective-C", "m mm"),
    ("PHP", "php"),
    ("Perl", "pl pm"),
    ("PowerShell", "ps1 psm1"),
    ("Protobuf", "proto"),
    ("Python", "py pyi"),
    ("R", "r R"),
    ("Ruby", "rb rake"),
    ("Rust", "rs"),
    ("SQL", "sql"),
    ("Scala", "scala"),
    ("Shell", "sh bash zsh"),
    ("Solidity", "sol"),
    ("Svelte", "svelte"),
    ("Swift", "swift"),
    ("Terraform", "tf"),
    ("TypeScript", "ts tsx mts cts"),
    ("Vue", "vue"),
    ("Zig", "zig"),
];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Share {
    pub name: String,
    /// Of the bytes, to one decimal.
    pub percent: f64,
    pub files: usize,
    pub bytes: usize,
    pub indexed: bool,
    /// Its largest file.
    pub path: String,
}

impl Share {
    /// Whether its files may hold imports, routes and queries that were not read.
    pub fn is_unread_code(&self) -> bool {
        !self.indexed && !is_among(PERIPHERAL, &self.name)
    }
}

pub(super) fn language_of(path: &Path) -> Option<&'static str> {
    let extension = extension_of(path);
    EXTENSIONS.iter().find(|it| is_among(it.1, extension)).map(|it| it.0)
}

pub fn language_name(grammar: Grammar) -> &'static str {
    match grammar {
        Grammar::JavaScript => "JavaScript",
        Grammar::TypeScript | Grammar::Tsx => "TypeScript",
        Grammar::Python => "Python",
        Grammar::Go => "Go",
        Grammar::Rust => "Rust",
        Grammar::Ruby => "Ruby",
        Grammar::Java => "Java",
    }
}

pub(super) fn is_program(path: &Path) -> bool {
    language_of(path).is_some_and(|it| !is_among(PERIPHERAL, it))
}

/// Largest first.
pub fn languages(tree: &Tree<'_>) -> Vec<Share> {
    let measure = |path: &PathBuf| {
        let (language, text) = (language_of(path)?, tree.files.text(path).ok()?);
        let is_written = text.len() <= MAX_SOURCE_BYTES
            && !is_generated(&text)
            && !is_test_data(tree.inside(path))
            && !is_surely_copied(tree.inside(path), &text);
        (is_written && !text.is_empty()).then(|| (language, text.len(), path.clone()))
    };
    let mut sizes: BTreeMap<&str, Vec<(usize, PathBuf)>> = BTreeMap::new();
    for (language, size, path) in tree.paths.par_iter().filter_map(measure).collect::<Vec<_>>() {
        sizes.entry(language).or_default().push((size, path));
    }
    let total: usize = sizes.values().flatten().map(|it| it.0).sum();
    let share = |(name, files): (&str, Vec<(usize, PathBuf)>)| {
        let (bytes, (_, largest)) = (files.iter().map(|it| it.0).sum(), files.iter().max()?);
        Some(Share {
            name: name.into(),
            percent: (bytes as f64 * 1000.0 / total as f64).round() / 10.0,
            files: files.len(),
            bytes,
            indexed: Grammar::of(largest).is_some(),
            path: tree.spell(largest),
        })
    };
    let mut all: Vec<Share> = sizes.into_iter().filter_map(share).collect();
    all.sort_by_key(|it| Reverse(it.bytes));
    all
}
