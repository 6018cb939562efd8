//! The files that are both large and often changed.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::Path;

use forewarn_analysis::optimize::is_product;
use forewarn_code::File;
use serde::{Deserialize, Serialize};

use super::{Depth, Part, Reads, Survey};
use crate::Error;
use crate::impact::migration_files;
use crate::page::Page;
use crate::words::count;

const MOST_LISTED: usize = 10;
/// A commit of more files is an import, a move or a reformatting.
const MOST_FILES: usize = 100;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct HotSpots {
    /// By commits times lines, the most first.
    pub files: Vec<HotSpot>,
    /// How many were counted.
    pub commits: usize,
    /// Why git's history could not be read.
    pub unread: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct HotSpot {
    pub path: String,
    pub commits: usize,
    pub lines: usize,
}

impl Survey<'_> {
    /// As a phase of their own.
    pub(crate) fn hot_spots_if_deep(&self) -> Result<Option<HotSpots>, Error> {
        let names = ("hot-spots", "Reading git's history");
        let phase = || self.phase(names, Reads::Code, || self.hot_spots());
        (self.options.depth == Depth::Deep).then(phase).transpose()
    }

    fn hot_spots(&self) -> Result<HotSpots, Error> {
        let commits = match self.commits() {
            Ok(commits) => commits.iter().filter(|it| it.files.len() <= MOST_FILES),
            Err(cause) => {
                return Ok(HotSpots { unread: Some(cause.to_string()), ..HotSpots::default() });
            }
        };
        let mut counts: HashMap<&Path, usize> = HashMap::new();
        for path in commits.clone().flat_map(|it| &it.files) {
            *counts.entry(path).or_default() += 1;
        }
        let tracks = self.tracks(&self.files());
        let migrations = migration_files(tracks.iter());
        let spot = |file: &File| {
            let commits = counts.get(&*file.path).copied().filter(|it| *it > 1)?;
            let lines = file.text.lines().count();
            Some(HotSpot { path: self.spell(&file.path), commits, lines })
        };
        let index = &self.code()?.index;
        let own = index
            .files()
            .filter(|it| is_product(index, &it.path) && !migrations.contains(&*it.path));
        let mut files: Vec<HotSpot> = own.filter_map(spot).collect();
        files.sort_by_key(|it| Reverse(it.commits * it.lines));
        files.truncate(MOST_LISTED);
        Ok(HotSpots { files, commits: commits.count(), unread: None })
    }
}

impl HotSpot {
    pub(crate) fn figures(&self) -> String {
        format!("{}, {}", count(self.commits, "commit"), count(self.lines, "line"))
    }
}

impl Part for HotSpots {
    fn write(&self, page: &mut Page) {
        let commits = count(self.commits, "commit");
        page.heading("Hot spots");
        match (&self.unread, self.files.is_empty()) {
            (Some(cause), _) => page.paragraph(format!("Git's history was not read: {cause}.")),
            (None, true) => page.paragraph(format!("None was found in {commits}.")),
            (None, false) => page
                .paragraph(format!("Large files that change often, in the latest {commits}."))
                .list(self.files.iter().map(|it| format!("`{}`: {}", it.path, it.figures()))),
        };
    }
}
