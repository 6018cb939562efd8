//! Patterns for paths. They ignore case, and are compiled only for a path that might fit.

use std::sync::OnceLock;

use globset::{GlobBuilder, GlobMatcher};
use regex::Regex;

use super::FileClass;

#[derive(Debug)]
pub struct Glob {
    /// As it was written.
    pub text: String,
    /// What every path that fits contains.
    literals: Vec<String>,
    form: Form,
}

#[derive(Debug)]
enum Form {
    /// A file, or a folder with all that is in it.
    Literal(String),
    /// `**/name/**`, which most rules are.
    Folder(String),
    /// The glob, and whether it may also name a folder above the file.
    Own(globset::Glob, bool, OnceLock<GlobMatcher>),
    /// The source of a regex.
    Catalog(String, OnceLock<Option<Regex>>),
}

impl Glob {
    /// One of `forewarn.toml`.
    pub fn own(text: &str) -> Result<Self, String> {
        let spelt = text.replace('\\', "/").to_lowercase();
        let path = spelt.trim_start_matches("./").trim_matches('/');
        if path.starts_with('!') {
            return Err("a path cannot start with `!`: put it in `exclude-paths`".into());
        }
        if path.starts_with("~/") || path.split('/').any(|it| it == "..") {
            return Err("paths start at this file's folder, and cannot leave it".into());
        }
        let path = if matches!(path, "" | ".") { "**" } else { path };
        let is_wild = |it: &str| it.contains(['*', '?', '[', '{']);
        let form = if !is_wild(path) {
            Form::Literal(path.into())
        } else if let Some(name) = folder_name(path).filter(|it| !is_wild(it)) {
            Form::Folder(name.into())
        } else {
            let glob = GlobBuilder::new(path).literal_separator(true).build();
            let glob = glob.map_err(|it| format!("this is not a valid glob: {}", it.kind()))?;
            let last = path.rsplit('/').next().unwrap_or(path);
            Form::Own(glob, spelt.ends_with('/') || !last.contains('*'), OnceLock::new())
        };
        let before_choices = path.split(['[', '{']).next().unwrap_or_default();
        Ok(Self { text: text.into(), literals: literals(before_choices), form })
    }

    /// One of a novahiz catalog, in which only `*`, `**` and `?` are special.
    pub fn of_catalog(text: &str) -> Self {
        let path = text.replace('\\', "/").to_lowercase();
        let form = match folder_name(&path).filter(|it| !it.contains(['*', '?'])) {
            Some(name) => Form::Folder(name.into()),
            None => Form::Catalog(regex_source(&path), OnceLock::new()),
        };
        Self { text: text.into(), literals: literals(&path), form }
    }

    /// `path` has `/` between its parts, and is in lower case.
    pub fn fits(&self, path: &str) -> bool {
        if !self.literals.iter().all(|it| path.contains(it)) {
            return false;
        }
        match &self.form {
            Form::Literal(start) => {
                path.strip_prefix(start).is_some_and(|it| it.is_empty() || it.starts_with('/'))
            }
            Form::Folder(name) => path.rsplit('/').skip(1).any(|it| it == name),
            Form::Own(glob, may_be_folder, compiled) => {
                let matcher = compiled.get_or_init(|| glob.compile_matcher());
                let mut folders = path.match_indices('/').map(|(at, _)| &path[..at]);
                matcher.is_match(path) || *may_be_folder && folders.any(|it| matcher.is_match(it))
            }
            Form::Catalog(source, compiled) => {
                let regex = compiled.get_or_init(|| Regex::new(source).ok());
                regex.as_ref().is_some_and(|it| it.is_match(path))
            }
        }
    }

    /// The folder or file that it names before its first wildcard.
    pub(super) fn start(&self) -> Option<String> {
        let parts = self.text.split(['/', '\\']).filter(|it| !matches!(*it, "" | "."));
        let parts: Vec<&str> = parts.take_while(|it| !it.contains(['*', '?', '[', '{'])).collect();
        (!parts.is_empty()).then(|| parts.join("/"))
    }

    /// A path that fits, and has nothing in it but what the glob demands.
    pub(super) fn sample(&self) -> Option<String> {
        let text = self.text.replace('\\', "/").replace("**", "_/_").replace(['*', '?'], "_");
        let text = text.trim_start_matches("./").trim_matches('/');
        let is_folder = matches!(self.form, Form::Literal(_)) && !text.contains('.');
        (!text.contains(['[', '{'])).then(|| format!("{text}{}", if is_folder { "/_" } else { "" }))
    }

    /// That of every file that fits, if its extension tells.
    pub(super) fn class(&self) -> Option<FileClass> {
        let (_, extension) = self.text.rsplit_once('.')?;
        let class = FileClass::of(&format!("_.{}", extension.to_lowercase()));
        (class != FileClass::Other).then_some(class)
    }

    /// Whether it is a catalog's, and starts at the top of the disk.
    pub(super) fn is_absolute(&self) -> bool {
        let starts_at_top = self.text.starts_with(['/', '\\']) || self.text.get(1..2) == Some(":");
        starts_at_top && matches!(self.form, Form::Catalog(..))
    }
}

fn folder_name(glob: &str) -> Option<&str> {
    glob.strip_prefix("**/")?.strip_suffix("/**").filter(|it| !it.contains('/'))
}

fn literals(glob: &str) -> Vec<String> {
    glob.split(['*', '?', '/']).filter(|it| !it.is_empty()).map(Into::into).collect()
}

fn regex_source(glob: &str) -> String {
    const WILD: [(&str, &str); 4] =
        [("**/", "(?:.+/)?"), ("**", ".*"), ("*", "[^/]*"), ("?", "[^/]")];
    let (mut source, mut rest) = (String::from("(?s)^"), glob);
    while !rest.is_empty() {
        if let Some((wild, meaning)) = WILD.iter().find(|it| rest.starts_with(it.0)) {
            source.push_str(meaning);
            rest = &rest[wild.len()..];
        } else {
            let (plain, after) = rest.split_at(rest.find(['*', '?']).unwrap_or(rest.len()));
            source.push_str(&regex::escape(plain));
            rest = after;
        }
    }
    source + "$"
}
