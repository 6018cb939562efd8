//! The envelope of `apply_patch`: which files a patch adds, updates, moves and deletes.

use std::path::{Path, PathBuf};

use forewarn_base::folded;

use super::hunks;
use crate::{Change, FileChange};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Verb {
    Add,
    Update,
    Delete,
}

const HEADERS: [(&str, Verb); 3] = [
    ("*** Add File:", Verb::Add),
    ("*** Update File:", Verb::Update),
    ("*** Delete File:", Verb::Delete),
];

struct Section {
    verb: Verb,
    path: PathBuf,
    moved_to: Option<PathBuf>,
    body: String,
}

/// One change for each file that the patch names, by paths that start at `dir`. A move is a copy
/// and a deletion. Text around the patch, such as a here-document's, is passed over.
pub fn parse_patch(text: &str, dir: &Path) -> Vec<FileChange> {
    let mut changes: Vec<FileChange> = Vec::new();
    for Section { verb, path, moved_to, body } in sections(text, dir) {
        let earlier = take(&mut changes, &path);
        let change = match verb {
            Verb::Add => Change::Write(hunks::added(&body)),
            Verb::Update => updated(earlier, body),
            Verb::Delete => Change::Delete,
        };
        let Some(target) = moved_to.filter(|target| *target != path) else {
            changes.push(FileChange { path, change });
            continue;
        };
        let change = match change {
            Change::Patch(hunks) => {
                Change::Copy { from: path.clone(), hunks: Some(hunks).filter(|it| !it.is_empty()) }
            }
            other => other,
        };
        take(&mut changes, &target);
        changes.push(FileChange { path: target, change });
        changes.push(FileChange { path, change: Change::Delete });
    }
    changes
}

fn take(changes: &mut Vec<FileChange>, path: &Path) -> Option<Change> {
    changes.iter().position(|it| it.path == path).map(|at| changes.remove(at).change)
}

/// The hunks, after what the same patch has already done to the file.
fn updated(earlier: Option<Change>, body: String) -> Change {
    let after = |first: String| first + hunks::NEXT_SECTION + &body;
    match earlier {
        None => Change::Patch(body),
        Some(Change::Patch(first)) => Change::Patch(after(first)),
        Some(Change::Copy { from, hunks }) => {
            Change::Copy { from, hunks: Some(after(hunks.unwrap_or_default())) }
        }
        Some(Change::Write(text)) => {
            hunks::apply(&text, &body).map_or(Change::Unknown, Change::Write)
        }
        Some(_) => Change::Unknown,
    }
}

fn sections(text: &str, dir: &Path) -> Vec<Section> {
    let resolve = |name: &str| folded(&dir.join(name.trim().replace('\\', "/")));
    let mut sections: Vec<Section> = Vec::new();
    let mut is_open = false;
    for line in text.lines() {
        let open = sections.last_mut().filter(|_| is_open);
        // Among hunks, an indented header is a line of the file.
        let is_in_hunks = open.as_ref().is_some_and(|it| it.verb == Verb::Update);
        let marker = if is_in_hunks { line } else { line.trim_start() };
        let header = HEADERS.iter().find_map(|(it, verb)| Some((*verb, marker.strip_prefix(it)?)));
        if let Some((verb, name)) = header {
            let (path, body) = (resolve(name), String::new());
            sections.push(Section { verb, path, moved_to: None, body });
            is_open = true;
        } else if marker.starts_with("*** End Patch") {
            is_open = false;
        } else if let Some(section) = open {
            match marker.strip_prefix("*** Move to:") {
                Some(name) => section.moved_to = Some(resolve(name)),
                None => section.body.extend([line, "\n"]),
            }
        }
    }
    sections
}
