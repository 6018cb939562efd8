//! From the scope and the working folder to the part of the project that is linted.

use std::path::{Path, PathBuf};

use forewarn_host::{absolute, real_path, relative};
use forewarn_lint::{Package, Reach, Side};
use serde::Serialize;

use super::LintArgs;
use crate::{Choice, Error, Question};

/// The value of `--package` that stands for every candidate.
const EVERY: &str = "all";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum LintScope {
    Backend,
    Frontend,
    All,
}

pub(super) struct Chosen {
    /// The one in effect, which is `all` where the one that was asked for fits nothing.
    pub scope: LintScope,
    pub reach: Reach,
    pub notes: Vec<String>,
}

pub(super) struct Chooser<'a> {
    pub args: &'a LintArgs,
    pub packages: &'a [Package],
    pub root: &'a Path,
    pub cwd: &'a Path,
}

impl Chooser<'_> {
    pub(super) fn choose(&self) -> Result<Result<Chosen, Question>, Error> {
        let word = self.args.scope.as_deref().unwrap_or_default().trim();
        let (scope, side) = match word.to_lowercase().as_str() {
            "backend" => (LintScope::Backend, Side::Backend),
            "frontend" => (LintScope::Frontend, Side::Frontend),
            "" | "all" => return self.all(None).map(Ok),
            // Whoever names one file does not want all of them rewritten.
            _ if self.args.fix && absolute(self.cwd, Path::new(word)).exists() => {
                return Err(Error(format!(
                    "`{word}` is a path, and `lint` takes `backend`, `frontend` or `all`: name a \
                     package's folder with `--package`"
                )));
            }
            _ => {
                let why = format!("`{word}` is none of `backend`, `frontend` and `all`");
                return self.all(Some(why)).map(Ok);
            }
        };
        let name = word.to_lowercase();
        let mut candidates: Vec<&Package> =
            self.packages.iter().filter(|it| it.side == side && !it.is_container).collect();
        if candidates.is_empty() {
            return self.all(Some(format!("There is no {name} package"))).map(Ok);
        }
        let here = self.here();
        if let Some(named) = self.named(&candidates, &format!("{name} package"))? {
            candidates = vec![named];
        } else if candidates.iter().any(|it| it.dir.starts_with(here)) {
            candidates.retain(|it| it.dir.starts_with(here));
        }
        let note = match (&candidates[..], &self.args.package) {
            ([_], _) | (_, Some(_)) => format!("The {name} is {}.", self.list(&candidates)),
            (_, None) if self.args.is_unattended => format!(
                "There is no terminal to ask at, so every {name} package was run: {}. `--package \
                 DIR` picks one.",
                self.list(&candidates)
            ),
            (_, None) => return Ok(Err(self.question(&name, &candidates))),
        };
        Ok(Ok(Chosen { scope, reach: self.reach_of(&candidates), notes: vec![note] }))
    }

    /// `why` says why the scope that was asked for is of no use.
    fn all(&self, why: Option<String>) -> Result<Chosen, Error> {
        let packages: Vec<&Package> = self.packages.iter().collect();
        let reach = match self.named(&packages, "package")? {
            Some(named) => self.reach_of(&[named]),
            None => Reach { only: vec![self.here().to_owned()], skip: Vec::new() },
        };
        let mut notes = Vec::from_iter(why.map(|why| format!("{why}, so the scope is `all`.")));
        if reach.only != [self.root] && self.args.package.is_none() {
            notes.push(format!(
                "Only `{}` was linted. Run this at the top of the project for the rest.",
                relative(self.root, &reach.only[0])
            ));
        }
        Ok(Chosen { scope: LintScope::All, reach, notes })
    }

    /// The working folder if it has packages in it, and else the package that it lies in.
    fn here(&self) -> &Path {
        let dirs = || self.packages.iter().map(|it| it.dir.as_path());
        if dirs().any(|dir| dir.starts_with(self.cwd)) {
            return self.cwd;
        }
        dirs().filter(|dir| self.cwd.starts_with(dir)).max().unwrap_or(self.root)
    }

    fn named<'p>(&self, among: &[&'p Package], noun: &str) -> Result<Option<&'p Package>, Error> {
        let Some(typed) = self.args.package.as_ref().filter(|it| it.as_os_str() != EVERY) else {
            return Ok(None);
        };
        let dir = real_path(&absolute(self.cwd, typed));
        let found = among.iter().find(|it| real_path(&it.dir) == dir).ok_or_else(|| {
            let way_out = match among {
                [] => "the project has none, so leave `--package` out".into(),
                _ => format!("choose from {}", self.list(among)),
            };
            Error(format!("`{}` is not a {noun}: {way_out}", typed.display()))
        })?;
        Ok(Some(found))
    }

    /// Without the other packages that lie inside them.
    fn reach_of(&self, chosen: &[&Package]) -> Reach {
        let only: Vec<PathBuf> = chosen.iter().map(|it| it.dir.clone()).collect();
        let others = self.packages.iter().map(|it| &it.dir).filter(|dir| !only.contains(dir));
        Reach { skip: others.cloned().collect(), only }
    }

    fn question(&self, name: &str, candidates: &[&Package]) -> Question {
        let choice = |package: &&Package| {
            let dir = relative(self.cwd, &package.dir);
            let value = if dir == EVERY { format!("./{dir}") } else { dir };
            let label = if value == "." { ". (this folder)".into() } else { value.clone() };
            Choice { value, label }
        };
        let every = Choice { value: EVERY.into(), label: "All of them".into() };
        Question {
            prompt: format!("There are several {name} packages. Which one is to be linted?"),
            argument: "package",
            choices: candidates.iter().map(choice).chain([every]).collect(),
        }
    }

    fn list(&self, packages: &[&Package]) -> String {
        let names = packages.iter().map(|it| format!("`{}`", relative(self.cwd, &it.dir)));
        names.collect::<Vec<String>>().join(", ")
    }
}
