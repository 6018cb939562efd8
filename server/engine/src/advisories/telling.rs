//! One finding for each version of a package that has advisories, on its line.

use std::cmp::Reverse;
use std::path::Path;

use forewarn_analysis::optimize::Issue;
use forewarn_analysis::optimize::rules::VULNERABLE_DEPENDENCY;
use forewarn_base::{Location, Snapshot, TextRange};
use forewarn_code::manifests::dependencies;
use serde_json::Value;

use super::lists::List;
use super::reports::{Advisory, SEVERITIES};
use crate::words::first_clauses;

const LONGEST_TITLE: usize = 120;

pub(super) fn issues(
    files: &dyn Snapshot,
    list: &List,
    tool: &str,
    mut advisories: Vec<Advisory>,
) -> Vec<Issue> {
    let text = files.text(&list.path).unwrap_or_default();
    let (plain, lock) = (plain(&text), serde_json::from_str::<Value>(&text).unwrap_or_default());
    for advisory in advisories.iter_mut().filter(|it| it.version.contains("node_modules/")) {
        let installed = lock["packages"][&advisory.version]["version"].as_str();
        advisory.version = installed.unwrap_or_default().to_owned();
    }
    advisories.sort();
    advisories.dedup();
    let issue = |all: &mut [Advisory]| {
        all.sort_by_key(|it| Reverse(it.severity));
        let Advisory { package, version, severity, .. } = &all[0];
        let at =
            Location { path: list.path.as_path().into(), range: place(&plain, package, version) };
        let named = format!("`{package}` {version}");
        let count =
            if all.len() == 1 { "an advisory".into() } else { format!("{} advisories", all.len()) };
        let told: Vec<String> = all.iter().map(described).collect();
        let issue =
            Issue::new(VULNERABLE_DEPENDENCY, at, format!("{} has {count}", named.trim_end()))
                .reason(format!("`{tool}` lists {}", first_clauses(&told)))
                .remedy("upgrade it, or what depends on it, to a version with the fix")
                .weight(*severity);
        let declared = list.manifests().filter_map(|it| declared(files, &it, package));
        declared.fold(issue, |issue, at| issue.note(at, "it is declared here"))
    };
    let is_same = |a: &Advisory, b: &Advisory| (&a.package, &a.version) == (&b.package, &b.version);
    advisories.chunk_by_mut(is_same).map(issue).collect()
}

fn described(advisory: &Advisory) -> String {
    let fixed =
        (!advisory.fixed.is_empty()).then(|| format!("fixed in {}", advisory.fixed.join(" or ")));
    let severity = Some(SEVERITIES[advisory.severity].to_owned()).filter(|it| !it.is_empty());
    let details: Vec<String> = severity.into_iter().chain(fixed).collect();
    let mut told = advisory.id.clone();
    if !details.is_empty() {
        told += &format!(" ({})", details.join(", "));
    }
    if !advisory.title.is_empty() {
        told += ": ";
        told.extend(advisory.title.chars().take(LONGEST_TITLE));
    }
    told
}

/// Python takes `A_b` and `a-b` for one name. Offsets stay as they are.
fn plain(text: &str) -> String {
    text.to_ascii_lowercase().replace('_', "-")
}

fn declared(files: &dyn Snapshot, manifest: &Path, package: &str) -> Option<Location> {
    let all = dependencies(manifest, &files.text(manifest).ok()?);
    let range = all.iter().find(|it| plain(&it.name) == plain(package))?.range;
    Some(Location { path: manifest.into(), range })
}

/// The name where that version follows it, on its line or the next, and else its first mention.
fn place(text: &str, package: &str, version: &str) -> TextRange {
    // Maven's names are `group:artifact`, and Go's standard library has the `go` line.
    let name = package.rsplit(':').next().unwrap_or(package);
    let name = if name == "stdlib" { "go".into() } else { plain(name) };
    let version = plain(version.trim_start_matches('v'));
    let is_in_name = |it: char| it.is_alphanumeric() || it == '-' || it == '.';
    let starts = text.match_indices(&name).map(|it| it.0).filter(|start| {
        let (before, after) = (&text[..*start], &text[start + name.len()..]);
        let is_scoped = before.strip_suffix('/').is_some_and(|it| {
            it.rsplit(['/', '"', '\'', ' ', '\n']).next().is_some_and(|it| it.starts_with('@'))
        });
        !before.ends_with(is_in_name) && !after.starts_with(is_in_name) && !is_scoped
    });
    let starts: Vec<usize> = starts.collect();
    let has_version = |line: &str| {
        let mut words = line.split(|it: char| !is_in_name(it) && it != '+');
        !line.contains(['^', '~']) && words.any(|it| it.trim_start_matches('v') == version)
    };
    let below = |start: &&usize| {
        text[**start..].lines().nth(1).is_some_and(|it| it.contains("version") && has_version(it))
    };
    let beside = |start: &&usize| text[**start..].lines().take(1).any(has_version);
    let best = starts.iter().find(below).or_else(|| starts.iter().find(beside)).or(starts.first());
    best.map_or(TextRange::new(0, 0), |it| TextRange::new(*it, it + name.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_package_is_placed_where_its_version_is() {
        let npm = "\"a\": \"^1.0.0\",\n\"node_modules/@x/a\": {\n\"version\": \"1.0.0\"\n\
                   \"node_modules/a\": {\n\"version\": \"1.0.0\"";
        for (text, package, line) in [
            (npm, "a", 4),
            ("name = \"a\"\nversion = \"2.0.0\"\nname = \"a\"\nversion = \"1.0.0\"", "a", 3),
            ("é\r\ntiny-lib2==1.0.0\r\nTiny_Lib==1.0.0", "tiny-lib", 3),
            ("    b (2.0)\n      a (~> 1.0.0)\n    a (1.0.0)", "a", 3),
            ("module m\nrequire x.io/a v1.0.0", "x.io/a", 2),
            ("<groupId>g</groupId>\n<artifactId>a</artifactId>", "g:a", 2),
        ] {
            let start = place(&plain(text), package, "1.0.0").start;
            assert_eq!(text[..start].matches('\n').count() + 1, line, "{text}");
        }
    }
}
