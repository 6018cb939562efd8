//! How this project wants a change made and checked.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use forewarn_analysis::discover::{self, Tree};
use forewarn_base::{LineIndex, Snapshot};
use forewarn_code::Grammar;
use forewarn_gate::policy::Glob;
use forewarn_host::{absolute, relative};
use serde::{Deserialize, Serialize};

use super::files::Files;
use crate::config::Config;
use crate::page::Page;
use crate::survey::{Depth, Part, Survey};
use crate::{Error, guidelines};

/// Of one file's guidelines, at each depth.
const MOST_GUIDELINES: [usize; 3] = [10, 20, 40];
/// Of a package's commands for one purpose.
const MOST_COMMANDS: usize = 2;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Context {
    pub(super) verification: Vec<Check>,
    /// What the team wrote down, and its import boundaries.
    pub(super) guidelines: Vec<Rule>,
    /// What the code is seen to do.
    pub(super) conventions: Vec<Rule>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Check {
    pub(super) command: String,
    /// Where to run it.
    pub(super) dir: String,
    /// `test`, `lint`, `typecheck`, `migrations` or `review`.
    pub(super) purpose: String,
    /// Where the project declares it, as `path:line`.
    pub(super) source: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Rule {
    pub(super) text: String,
    pub(super) path: String,
    pub(super) line: usize,
    /// The folder that it is about.
    pub(super) scope: String,
    /// `team`, `boundary`, or a convention's topic.
    pub(super) topic: String,
}

impl Context {
    pub(super) fn of(survey: &Survey<'_>, requirement: &str, files: &Files) -> Result<Self, Error> {
        let (disk, likely) = (survey.files(), files.likely_paths(survey.cwd));
        let tree = Tree::new(&disk, survey.root(), survey.cwd);
        let paths: Vec<&str> = files.likely().map(|it| it.path.as_str()).collect();
        let subject = format!("{requirement} {} test", paths.join(" "));
        let mut guidelines = Vec::new();
        let new_migration = |dir: &str| absolute(survey.cwd, &Path::new(dir).join("new"));
        let near: Vec<PathBuf> =
            files.histories().into_iter().map(new_migration).chain(likely.clone()).collect();
        for guide in guidelines::guides(&disk, survey.root(), &near) {
            let rule = |line: usize, text: String| Rule {
                text,
                path: survey.spell(&guide.path),
                line,
                scope: survey.spell(&guide.scope),
                topic: "team".into(),
            };
            let chosen = guide.about(&subject, MOST_GUIDELINES[survey.options.depth as usize]);
            guidelines.extend(chosen.iter().map(|it| rule(it.line, it.text.clone())));
            if let left @ 1.. = guide.rules.len() - chosen.len() {
                guidelines.push(rule(1, format!("Read the {left} more that are in this file.")));
            }
        }
        guidelines.extend(boundaries(survey, &disk, &likely));
        let mut conventions = Vec::new();
        if survey.options.depth > Depth::Quick {
            let languages: BTreeSet<&str> = likely
                .iter()
                .filter_map(|it| Grammar::of(it))
                .map(discover::language_name)
                .collect();
            let all = discover::conventions(&tree, survey.code()?).into_iter();
            conventions.extend(all.filter(|it| languages.contains(&*it.language)).map(|it| Rule {
                text: format!(
                    "In {}, {} ({} of {}).",
                    it.language, it.description, it.count, it.total
                ),
                path: it.example.path,
                line: it.example.line,
                scope: survey.spell(survey.root()),
                topic: it.topic,
            }));
        }
        Ok(Self { verification: checks(survey, &tree, &likely), guidelines, conventions })
    }
}

/// Those that hold for any of the files.
fn boundaries(survey: &Survey<'_>, disk: &dyn Snapshot, likely: &[PathBuf]) -> Vec<Rule> {
    let spelt = |globs: &[Glob]| {
        globs.iter().map(|it| format!("`{}`", it.text)).collect::<Vec<String>>().join(", ")
    };
    let mut all = Vec::<Rule>::new();
    for path in likely {
        let config = Config::nearest(disk, path.parent().unwrap_or(survey.root()));
        let Some(dir) = config.dir() else { continue };
        let own = relative(dir, path).to_lowercase();
        for boundary in config.boundaries.iter().filter(|it| it.from.iter().any(|it| it.fits(&own)))
        {
            let mut text = format!("Code in {} may not import ", spelt(&boundary.from));
            text += &match boundary.deny.is_empty() {
                true => "the project's other files".to_owned(),
                false => spelt(&boundary.deny),
            };
            if !boundary.allow.is_empty() {
                text += &format!(", except {}", spelt(&boundary.allow));
            }
            text += &boundary.reason.as_ref().map_or(".".to_owned(), |it| format!(": {it}"));
            let lines = LineIndex::new(&disk.text(&config.path).unwrap_or_default());
            let (path, line) = (survey.spell(&config.path), lines.line(boundary.range.start));
            if all.iter().all(|it| it.path != path || it.text != text) {
                let (scope, topic) = (survey.spell(dir), "boundary".into());
                all.push(Rule { text, path, line, scope, topic });
            }
        }
    }
    all
}

/// For each purpose, the commands of the packages that are nearest to the files, and then ours.
fn checks(survey: &Survey<'_>, tree: &Tree<'_>, likely: &[PathBuf]) -> Vec<Check> {
    let (offered, mut all) = (discover::commands(tree), Vec::<Check>::new());
    let dir_of = |it: &discover::Task| absolute(survey.cwd, Path::new(&it.dir));
    let top = [survey.root().to_owned()];
    for purpose in ["test", "typecheck", "lint"] {
        let fitting = || offered.iter().filter(|it| it.purpose == purpose);
        let nearest =
            |file: &PathBuf| fitting().map(dir_of).filter(|it| file.starts_with(it)).max();
        let near = if likely.is_empty() { &top[..] } else { likely };
        for dir in near.iter().filter_map(nearest).collect::<BTreeSet<PathBuf>>() {
            all.extend(fitting().filter(|it| dir_of(it) == dir).take(MOST_COMMANDS).map(|it| {
                Check {
                    command: it.command.clone(),
                    dir: it.dir.clone(),
                    purpose: purpose.into(),
                    source: Some(format!("{}:{}", it.place.path, it.place.line)),
                }
            }));
        }
    }
    let ours = [
        ("forewarn lint", "lint", all.iter().all(|it| it.purpose != "lint")),
        ("forewarn check", "migrations", !survey.schemas().is_empty()),
        ("forewarn review", "review", true),
    ];
    all.extend(ours.into_iter().filter(|it| it.2).map(|(command, purpose, _)| Check {
        command: command.into(),
        dir: ".".into(),
        purpose: purpose.into(),
        source: None,
    }));
    all
}

impl Check {
    /// As part of a sentence.
    pub(super) fn spelt(&self) -> String {
        match self.dir.as_str() {
            "." => format!("`{}`", self.command),
            dir => format!("`{}` in `{dir}`", self.command),
        }
    }
}

impl Rule {
    pub(super) fn cited(&self) -> String {
        format!("{} (`{}:{}`)", self.text, self.path, self.line)
    }
}

impl Part for Context {
    fn write(&self, page: &mut Page) {
        page.heading("Verify with").list(self.verification.iter().map(|it| match &it.source {
            Some(source) => format!("{}, from `{source}`", it.spelt()),
            None => it.spelt(),
        }));
        if self.verification.iter().all(|it| it.purpose != "test") {
            page.paragraph("No command that runs these files' tests was found.");
        }
        if !self.guidelines.is_empty() {
            page.heading("Guidelines").list(self.guidelines.iter().map(Rule::cited));
        }
    }
}
