//! What the project is made with, and how it is built.

use forewarn_analysis::discover::{
    self, BuildFile, Framework, Manifests, Package, Share, Task, Tree,
};
use serde::{Deserialize, Serialize};

use super::Listing;
use crate::page::Page;
use crate::pools::in_pool;
use crate::survey::Part;
use crate::words::count;

#[derive(Serialize, Deserialize)]
pub(super) struct Stack {
    pub(super) languages: Vec<Share>,
    pub(super) frameworks: Vec<Framework>,
    packages: Vec<Package>,
    build: Vec<BuildFile>,
    commands: Vec<Task>,
}

impl Stack {
    pub(super) fn of(tree: &Tree<'_>) -> Self {
        let manifests = Manifests::of(tree);
        Self {
            languages: in_pool(|| discover::languages(tree)),
            frameworks: manifests.frameworks(),
            packages: manifests.packages(),
            build: discover::build_files(tree),
            commands: discover::commands(tree),
        }
    }

    pub(super) fn list(&self, listing: &mut Listing<'_>) {
        if self.languages.is_empty() {
            listing.page.paragraph("No source file was found.");
        }
        let language = |it: &Share| {
            let share = if it.percent == 0.0 { "under 0.1".into() } else { it.percent.to_string() };
            let largest = if it.files == 1 { "" } else { "the largest " };
            format!("{}: {share}%, in {}, {largest}`{}`", it.name, count(it.files, "file"), it.path)
        };
        listing.section("Languages", 6, self.languages.iter().map(language));
        let versions = self.frameworks.chunk_by(|a, b| a.name == b.name);
        listing.section("Frameworks", 20, versions.map(framework));
        if self.packages.len() > 1 {
            let package = |it: &Package| {
                let needs = if it.depends_on.is_empty() { "" } else { ", needs " };
                format!(
                    "`{}`: `{}`{needs}{}",
                    it.name,
                    it.manifest,
                    listing.names(4, &it.depends_on)
                )
            };
            let lines: Vec<String> = self.packages.iter().map(package).collect();
            listing.section("Packages", 12, lines);
        }
    }

    pub(super) fn list_building(&self, listing: &mut Listing<'_>) {
        let mut lines = Vec::new();
        for (kind, title) in [("build", "Build"), ("ci", "CI"), ("deployment", "Deployment")] {
            for files in
                self.build.chunk_by(|a, b| a.tool == b.tool).filter(|it| it[0].kind == kind)
            {
                let paths = listing.names(3, files.iter().map(|it| &it.path));
                lines.push(format!("{title}, {}: {paths}", files[0].tool));
            }
        }
        listing.section("Build, CI and deployment", 16, lines);
        let commands = |tasks: &[Task]| {
            let all = Vec::from_iter(tasks.iter().map(|it| format!("`{}`", it.command)));
            format!("{}: `{}`", all.join(", "), tasks[0].place)
        };
        let by_file = self.commands.chunk_by(|a, b| a.place.path == b.place.path);
        listing.section("Commands, each to run beside its file", 4, by_file.map(commands));
    }
}

fn framework(versions: &[Framework]) -> String {
    let version = |it: &Framework| {
        let version = it.version.as_deref().unwrap_or("of unknown version");
        format!("{version}{} (`{}`)", if it.dev { ", for development" } else { "" }, it.place)
    };
    format!("{} {}", versions[0].name, Vec::from_iter(versions.iter().map(version)).join("; "))
}

impl Part for Stack {
    fn write(&self, page: &mut Page) {
        let listing = &mut Listing::longest(page);
        self.list(listing);
        self.list_building(listing);
    }
}
