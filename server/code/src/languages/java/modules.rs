//! The Maven or Gradle module that a folder holds.

use std::path::Path;

use forewarn_base::Snapshot;

use crate::Package;
use crate::manifests::maven::Pom;

const MAVEN_PUBLISHERS: [&str; 3] =
    ["distributionManagement", "central-publishing-maven-plugin", "nexus-staging-maven-plugin"];
const GRADLE_PUBLISHERS: [&str; 3] = ["maven-publish", "maven.publish", "MavenPublication"];

pub(super) fn module(files: &dyn Snapshot, root: &Path, dir: &Path) -> Option<Package> {
    let manifest = ["pom.xml", "build.gradle", "build.gradle.kts"]
        .iter()
        .map(|it| dir.join(it))
        .find(|it| files.exists(it))?;
    let text = files.text(&manifest).unwrap_or_default();
    let folder = dir.file_name().unwrap_or_default().to_string_lossy();
    let above = dir.ancestors().take_while(|it| it.starts_with(root));
    let (name, is_published) = match Pom::parse(&text).filter(|_| manifest.ends_with("pom.xml")) {
        Some(pom) => {
            let publishes = |it: &Path| {
                let text = files.text(&it.join("pom.xml")).unwrap_or_default();
                Pom::parse(&text).is_some_and(|pom| MAVEN_PUBLISHERS.iter().any(|it| pom.has(it)))
            };
            let is_kept = pom.get(&["properties", "maven.deploy.skip"]) == Some("true")
                || pom.get(&["packaging"]) == Some("war");
            (
                pom.get(&["artifactId"]).unwrap_or(&folder).into(),
                !is_kept && above.into_iter().any(publishes),
            )
        }
        None => {
            let shared = above
                .skip(1)
                .flat_map(|it| ["build.gradle", "build.gradle.kts"].map(|name| it.join(name)));
            let mut shared = shared.filter_map(|it| files.text(&it).ok());
            let for_all = |text: &str| {
                ["subprojects", "allprojects"].iter().any(|it| publishes(block(text, it)))
            };
            ((*folder).into(), publishes(&text) || shared.any(|it| for_all(&it)))
        }
    };
    Some(Package { name, manifest: manifest.into(), is_published })
}

fn publishes(script: &str) -> bool {
    let mut code = script
        .lines()
        .map(str::trim)
        .filter(|it| !it.starts_with(['/', '*']) && !it.ends_with("apply false"));
    code.any(|line| GRADLE_PUBLISHERS.iter().any(|it| line.contains(it)))
}

/// A block at the top of a script, up to the first brace in the margin.
fn block<'t>(script: &'t str, name: &str) -> &'t str {
    let inside = script.split_once(&format!("{name} {{")).map_or("", |it| it.1);
    inside.split("\n}").next().unwrap_or(inside)
}
