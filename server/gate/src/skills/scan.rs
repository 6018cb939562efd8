//! Looking on the shelves: in one folder of each, or in all of them.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use forewarn_base::{ReadError, Snapshot};
use serde_json::Value;

use super::places::Shelf;
use super::{FILE_NAME, SkillFile, Skills, Source};

/// How many folders that only group skills may lie above one. This also ends a loop of links.
const MOST_GROUPS: usize = 4;
/// On one shelf, so that a link to some huge tree cannot stall a hook.
const MOST_FOLDERS: usize = 5_000;

/// A file or folder that could not be read.
#[derive(Clone, Debug)]
pub struct Fault {
    pub path: PathBuf,
    pub cause: String,
    /// The one skill that it holds. With none it may hold any.
    skill: Option<String>,
}

impl Fault {
    fn of_many(path: &Path, cause: impl Into<String>) -> Self {
        Self { path: path.to_owned(), cause: cause.into(), skill: None }
    }

    pub fn may_hide(&self, name: &str) -> bool {
        let bare = name.rsplit(':').next().unwrap_or(name);
        self.skill.as_ref().is_none_or(|skill| skill.eq_ignore_ascii_case(bare))
    }
}

/// What only settings lead to: plugins, configured folders and a catalog.
#[derive(Default)]
pub(super) struct Distant {
    pub(super) shelves: Vec<Shelf>,
    /// The ids in a catalog's index.
    pub(super) listed: Vec<String>,
    pub(super) faults: Vec<Fault>,
}

impl Distant {
    /// A file that is there and cannot be read becomes a fault.
    pub(super) fn json(&mut self, files: &dyn Snapshot, path: &Path) -> Option<Value> {
        let parsed = match files.text(path) {
            Err(ReadError::Missing) => return None,
            Err(cause) => Err(cause.to_string()),
            Ok(text) => jsonc_parser::parse_to_serde_value(&text, &Default::default())
                .map_err(|cause| format!("it is not JSON: {cause}")),
        };
        parsed.map_err(|cause| self.faults.push(Fault::of_many(path, cause))).ok()
    }
}

#[derive(Default)]
pub(super) struct Scan {
    /// Nearest first.
    pub(super) files: Vec<SkillFile>,
    pub(super) faults: Vec<Fault>,
}

impl Scan {
    pub(super) fn answering_to(&self, name: &str) -> Option<Vec<SkillFile>> {
        let first = self.files.iter().find(|file| file.answers_to(name))?;
        Some(self.files.iter().filter(|file| file.name == first.name).cloned().collect())
    }

    pub(super) fn by_name(&self) -> Vec<Vec<SkillFile>> {
        let mut groups: BTreeMap<&str, Vec<SkillFile>> = BTreeMap::new();
        self.files.iter().for_each(|file| groups.entry(&file.name).or_default().push(file.clone()));
        groups.into_values().collect()
    }
}

impl Skills<'_> {
    pub(super) fn near(&self) -> &[Shelf] {
        self.near.get_or_init(|| self.places.shelves())
    }

    pub(super) fn distant(&self) -> &Distant {
        self.distant.get_or_init(|| {
            let mut distant = Distant::default();
            self.add_configured(&mut distant);
            self.add_plugins(&mut distant);
            self.add_catalog(&mut distant);
            distant
        })
    }

    fn add_catalog(&self, distant: &mut Distant) {
        let Some(catalog) = (self.catalog)() else { return };
        let shelves = catalog.roots.into_iter().map(|dir| Shelf::new(dir, Source::Catalog, &[]));
        distant.shelves.extend(shelves);
        match distant.json(self.files, &catalog.index).map(serde_json::from_value) {
            Some(Ok(listed)) => distant.listed = listed,
            Some(Err(_)) => {
                distant.faults.push(Fault::of_many(&catalog.index, "it is no list of names"));
            }
            None => {}
        }
    }

    /// Reads only the folders that have this name.
    pub(super) fn in_folder(&self, shelves: &[Shelf], name: &str) -> Option<Vec<SkillFile>> {
        let (plugin, folder) = name.split_once(':').map_or((None, name), |it| (Some(it.0), it.1));
        if folder.contains(['/', '\\']) || !is_downward(folder) {
            return None;
        }
        let shelves =
            shelves.iter().filter(|it| plugin.is_none() || it.plugin.as_deref() == plugin);
        let mut found = shelves.filter_map(|shelf| self.read(shelf, &shelf.dir.join(folder)).ok());
        let first = found.next()?;
        let others: Vec<SkillFile> = found.filter(|it| it.name == first.name).collect();
        Some([vec![first], others].concat())
    }

    /// Claude Code calls a skill that lies below the working folder `apps/web:name`.
    pub(super) fn in_subproject(&self, name: &str) -> Option<Vec<SkillFile>> {
        let (dir, name) = name.split_once(':').filter(|it| is_downward(it.0))?;
        let dirs = [&self.places.cwd, &self.places.top].map(|it| it.join(dir));
        dirs.iter()
            .find_map(|dir| self.in_folder(&Shelf::in_project(dir).collect::<Vec<_>>(), name))
    }

    pub(super) fn scan(&self) -> &Scan {
        self.scan.get_or_init(|| {
            let mut scan = Scan::default();
            let shelves: Vec<&Shelf> = self.near().iter().chain(&self.distant().shelves).collect();
            for (at, shelf) in shelves.iter().enumerate() {
                // A catalog usually names the clients' own folders again.
                if !shelves[..at].iter().any(|it| it.dir == shelf.dir) {
                    self.search(shelf, &mut scan);
                }
            }
            scan
        })
    }

    fn search(&self, shelf: &Shelf, scan: &mut Scan) {
        let (mut level, mut seen) = (vec![shelf.dir.clone()], 0);
        let start = scan.files.len();
        for _ in 0..=MOST_GROUPS {
            let groups = std::mem::take(&mut level);
            let dirs: Vec<PathBuf> =
                groups.iter().flat_map(|it| self.folders_in(it, scan)).collect();
            seen += dirs.len();
            if seen > MOST_FOLDERS {
                let cause = format!("it holds over {MOST_FOLDERS} folders");
                return scan.faults.push(Fault::of_many(&shelf.dir, cause));
            }
            for dir in dirs {
                match self.read(shelf, &dir) {
                    Ok(file) => {
                        // A link may lead to the same skill again.
                        let is_same = |it: &SkillFile| it.name == file.name && it.text == file.text;
                        if !scan.files[start..].iter().any(is_same) {
                            scan.files.push(file);
                        }
                    }
                    Err(ReadError::Missing) => level.push(dir),
                    Err(cause) => scan.faults.push(Fault {
                        skill: dir.file_name().map(|it| it.to_string_lossy().into_owned()),
                        path: dir.join(FILE_NAME),
                        cause: cause.to_string(),
                    }),
                }
            }
        }
    }

    fn folders_in(&self, dir: &Path, scan: &mut Scan) -> Vec<PathBuf> {
        let entries = self.files.entries(dir);
        // A snapshot lists nothing for a folder that it cannot open, too.
        let fault = entries.is_empty().then(|| match self.files.bytes(dir) {
            Ok(_) => Some("it is a file, and should be a folder".to_owned()),
            Err(ReadError::Missing) => None,
            Err(_) => match self.files.bytes(&dir.join(FILE_NAME)) {
                Err(cause @ (ReadError::Unreadable(_) | ReadError::TooLarge { .. })) => {
                    Some(cause.to_string())
                }
                _ => None,
            },
        });
        scan.faults.extend(fault.flatten().map(|cause| Fault::of_many(dir, cause)));
        let is_searched = |name: &str| ![".git", "node_modules"].contains(&name);
        let folders = entries.into_iter().filter(|it| it.is_dir && is_searched(&it.name));
        folders.map(|it| dir.join(it.name)).collect()
    }
}

/// Whether a name that came from outside stays under the folder that it is joined to.
pub(super) fn is_downward(name: &str) -> bool {
    !name.is_empty() && Path::new(name).components().all(|it| matches!(it, Component::Normal(_)))
}
