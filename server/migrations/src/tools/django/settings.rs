//! What a project's settings say. They are read line by line, and never run.

use std::path::Path;

use crate::database::engine::{Engine, Sign};
use crate::document::Document;
use crate::project::Project;

const USUAL: [&str; 6] = [
    "settings.py",
    "settings/*.py",
    "*/settings.py",
    "*/settings/*.py",
    "*/*/settings.py",
    "*/*/settings/*.py",
];

/// The module that `manage.py` names and the rest of its package, or else the usual places.
pub(super) fn files(project: &Project<'_>, top: &Path) -> Vec<Document> {
    let named = project.matching(top, &["manage.py"]).first().and_then(|manage| {
        let after = manage.text.split_once("DJANGO_SETTINGS_MODULE")?.1;
        Some(after.split(['"', '\'']).nth(2)?.replace('.', "/"))
    });
    let mut patterns = Vec::new();
    if let Some(module) = named {
        patterns.extend([format!("{module}.py"), format!("{module}/*.py")]);
        let package = module.rsplit_once('/').map(|it| it.0).filter(|it| it.ends_with("settings"));
        patterns.extend(package.map(|it| format!("{it}/*.py")));
    }
    let mut found = project.matching(top, &patterns.iter().map(String::as_str).collect::<Vec<_>>());
    if found.is_empty() {
        found = project.nearest(top, &USUAL, |it| vec![it.clone()]);
    }
    // Tests often run on another engine.
    let (tests, rest): (Vec<_>, Vec<_>) =
        found.into_iter().partition(|it| it.name().starts_with("test"));
    if rest.is_empty() { tests } else { rest }
}

/// A setting that is assigned a string.
pub(super) fn text(files: &[Document], name: &str) -> Option<String> {
    let lines =
        files.iter().flat_map(Document::lines).filter(|it| it.text.trim_start().starts_with(name));
    let mut strings =
        lines.filter(|it| it.after(name).is_some_and(|it| it.starts_with(['"', '\''])));
    strings.find_map(|it| it.value(name).map(str::to_owned))
}

pub(super) fn engine_signs(files: &[Document]) -> Vec<Sign> {
    let lines = files.iter().flat_map(Document::lines);
    let lines = lines.filter(|it| it.text.contains("ENGINE") || it.text.contains(".db.backends."));
    let signs = lines
        .filter(|it| it.after("ENGINE").is_some() || it.text.contains("django."))
        .filter_map(|line| {
            let engine =
                line.words().flat_map(|it| it.split(['.', '_'])).find_map(Engine::named)?;
            Some(Sign { engine, evidence: line.evidence("the `ENGINE` setting") })
        });
    signs.collect()
}
