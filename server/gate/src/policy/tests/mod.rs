mod catalog;
mod categories;
mod content;
mod rules;

use std::path::Path;
use std::sync::Arc;

use forewarn_base::MemorySnapshot;

use super::*;
use crate::skills::{self, Skills};

const ROOT: &str = "/home/me/app";

/// Names start at the project's top.
fn snapshot(files: &[(&str, &str)]) -> MemorySnapshot {
    let mut snapshot = MemorySnapshot::default();
    files.iter().for_each(|(name, text)| snapshot.insert(at(name), text));
    snapshot
}

fn at(name: &str) -> PathBuf {
    forewarn_base::folded(&Path::new(ROOT).join(name))
}

fn policy(files: &MemorySnapshot, settings: Option<Settings>) -> Policy<'_> {
    let settings = settings.map(|it| Arc::new(Settings { file: at("forewarn.toml"), ..it }));
    let read = move |dir: &Path| (settings.clone().filter(|_| dir == Path::new(ROOT)), Vec::new());
    let places = Places { root: ROOT.into(), home: Some("/home/me".into()), ..Places::default() };
    Policy::new(files, places, Some(Path::new(ROOT)), Box::new(read))
}

fn skills<'a>(files: &'a MemorySnapshot, policy: &Policy<'_>) -> Skills<'a> {
    let places = skills::Places { top: ROOT.into(), cwd: ROOT.into(), ..Default::default() };
    let catalog = policy.catalog.as_ref().map(Catalog::skills);
    Skills::new(files, places).with_catalog(move || catalog.clone())
}

fn edit(path: &Path) -> Subject<'_> {
    Subject {
        path,
        new_text: None,
        categories: &[],
        agent_name: None,
        tool: "",
        is_read: false,
        is_agent: true,
    }
}

fn names(names: &[&str]) -> Vec<String> {
    names.iter().map(|it| (*it).to_owned()).collect()
}

fn globs(texts: &[&str]) -> Vec<Glob> {
    texts.iter().map(|it| Glob::own(it).unwrap()).collect()
}
