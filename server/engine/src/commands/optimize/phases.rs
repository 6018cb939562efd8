//! The work of each phase. Those that read syntax trees share one pass over the files.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use forewarn_analysis::copied_folders;
use forewarn_analysis::optimize::rules::{Category, Class};
use forewarn_analysis::optimize::{Issue, Scan, is_product, unused_exports};
use forewarn_analysis::{Codebase, Skipped};
use forewarn_base::Snapshot;
use forewarn_host::Repository;

use super::report::Found;
use super::{indexes, security};
use crate::Error;
use crate::impact::is_in_other_language;
use crate::pools::in_pool;
use crate::survey::{Depth, Survey};
use crate::words::{count, first_few};

pub(super) struct Phases<'a> {
    survey: &'a Survey<'a>,
    scan: OnceCell<Scan>,
    foreign: OnceCell<HashSet<PathBuf>>,
}

/// Which files findings may be in.
pub(super) struct Blame<'a> {
    code: &'a Codebase,
    migrations: HashSet<&'a Path>,
    foreign: &'a HashSet<PathBuf>,
}

impl Blame<'_> {
    pub(super) fn holds(&self, path: &Path) -> bool {
        // A link would be a duplicate of its target, and repeat its findings.
        is_product(&self.code.index, path)
            && !self.migrations.contains(path)
            && !self.foreign.contains(path)
            && !path.is_symlink()
    }
}

impl<'a> Phases<'a> {
    pub(super) fn new(survey: &'a Survey<'a>) -> Self {
        Self { survey, scan: OnceCell::new(), foreign: OnceCell::new() }
    }

    pub(super) fn security(&self) -> Result<Found, Error> {
        let (mut issues, not_checked) = security::in_texts(self.survey, &self.blame()?);
        issues.extend(self.scanned(Category::Security)?);
        Ok(Found::of(self.survey, issues, not_checked))
    }

    pub(super) fn performance(&self) -> Result<Found, Error> {
        Ok(Found::of(self.survey, self.scanned(Category::Performance)?, self.unread()?))
    }

    pub(super) fn indexes(&self) -> Result<Found, Error> {
        let (issues, not_checked) = indexes::find(self.survey, &self.blame()?)?;
        Ok(Found::of(self.survey, issues, not_checked))
    }

    pub(super) fn upkeep(&self) -> Result<Found, Error> {
        let mut issues = self.scanned(Category::Upkeep)?;
        if self.is_quick() {
            let note = "Duplicates and unused exports, which `--depth quick` leaves out.";
            return Ok(Found::of(self.survey, issues, vec![note.into()]));
        }
        let (blame, files, monitor) = (self.blame()?, self.survey.files(), self.survey.monitor);
        issues.extend(in_pool(|| {
            unused_exports(blame.code, &files, &|it| blame.holds(it), &|| monitor.is_cancelled())
        }));
        Ok(Found::of(self.survey, issues, Vec::new()))
    }

    fn is_quick(&self) -> bool {
        self.survey.options.depth == Depth::Quick
    }

    fn blame(&self) -> Result<Blame<'_>, Error> {
        let migrations = self.survey.migration_files();
        let foreign = self.foreign.get_or_init(|| {
            let marked =
                Repository::holding(self.survey.root()).and_then(|it| it.marked_as_foreign());
            let all = self.survey.files().files_under(self.survey.root());
            let copied = copied_folders(self.survey.root(), &all);
            let copies = all.iter().filter(|it| copied.iter().any(|dir| it.starts_with(dir)));
            marked.into_iter().flatten().chain(copies.cloned()).collect()
        });
        Ok(Blame { code: self.survey.code()?, migrations, foreign })
    }

    fn scan(&self) -> Result<&Scan, Error> {
        let (blame, monitor, is_whole) = (self.blame()?, self.survey.monitor, !self.is_quick());
        let scan =
            || Scan::of(blame.code, is_whole, &|it| blame.holds(it), &|| monitor.is_cancelled());
        Ok(self.scan.get_or_init(|| in_pool(scan)))
    }

    fn scanned(&self, category: Category) -> Result<Vec<Issue>, Error> {
        let is_wanted = |it: &&Issue| Class::of(it.rule).is_some_and(|it| it.category == category);
        Ok(self.scan()?.issues.iter().filter(is_wanted).cloned().collect())
    }

    /// The product's files that the detectors did not read, or read in part.
    fn unread(&self) -> Result<Vec<String>, Error> {
        let (blame, scan) = (self.blame()?, self.scan()?);
        let spelt = |paths: Vec<&Path>| -> Vec<String> {
            paths.into_iter().filter(|it| blame.holds(it)).map(|it| self.survey.spell(it)).collect()
        };
        let skipped = blame.code.skipped().filter(|it| *it.1 != Skipped::Generated).map(|it| it.0);
        let broken = blame.code.index.files().filter(|it| !it.facts.errors.is_empty());
        let files = self.survey.files().files_under(self.survey.root());
        let foreign = files.iter().filter(|it| is_in_other_language(it));
        let notes = [
            (spelt(skipped.collect()), "too large or unreadable"),
            (spelt(broken.map(|it| &*it.path).collect()), "with syntax that was read only in part"),
            (spelt(foreign.map(|it| &**it).collect()), "in a language that is not read"),
            (
                spelt(scan.failed.iter().map(|it| &**it).collect()),
                "in which Forewarn hit a bug of its own",
            ),
        ];
        let note = |(paths, why): &(Vec<String>, &str)| {
            format!("{} {why}: {}.", count(paths.len(), "file"), first_few(paths))
        };
        let no_code =
            (scan.files == 0).then(|| "Code: no source file of a product was found.".to_owned());
        Ok(no_code
            .into_iter()
            .chain(notes.iter().filter(|it| !it.0.is_empty()).map(note))
            .collect())
    }
}
