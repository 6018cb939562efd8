//! One run of a report on a whole project: what its phases may look at, and their saving.

mod breaches;
mod hot_spots;
mod idle_patterns;
mod run;
mod stamp;

use std::cell::{OnceCell, RefCell};
use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

pub(crate) use breaches::Shared;
use clap::{Args, ValueEnum};
use forewarn_analysis::Codebase;
use forewarn_analysis::secrets::mask;
use forewarn_base::Snapshot;
use forewarn_host::{GitError, LoggedCommit, Overlay, Repository, relative};
use forewarn_migrations::Settings;
use forewarn_schema::Catalog;
pub use hot_spots::HotSpots;
pub(crate) use run::{Request, saved_runs};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
pub(crate) use stamp::Reads;

use self::run::Run;
use crate::page::{Links, Page};
use crate::project::{Project, is_shared, refuse};
use crate::track::Track;
use crate::{Engine, Error, Monitor, Rendered, impact};

/// Of the commits that hot spots and co-changes are counted in.
const MOST_COMMITS: usize = 2000;

/// The options that all the reports have.
#[derive(Clone, Debug, Default, Args, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ReportArgs {
    /// How much to report
    #[arg(long, value_enum, default_value_t)]
    pub(crate) depth: Depth,
    /// In Markdown, link to the project's files under this address, and not by relative paths
    #[arg(long, value_name = "URL")]
    pub(crate) link_base: Option<String>,
    /// The id of the run that this continues.
    #[arg(skip)]
    #[serde(skip)]
    pub(crate) resumes: Option<String>,
    /// It may start the project's programs. True if typed, and no JSON can say so.
    #[arg(skip = true)]
    #[serde(skip)]
    pub(crate) is_trusted: bool,
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, ValueEnum, Deserialize, Serialize,
)]
#[serde(rename_all = "lowercase")]
pub enum Depth {
    Quick,
    #[default]
    Standard,
    Deep,
}

/// A phase's result. It is read back from its JSON when a run is resumed.
pub(crate) trait Part: Serialize + DeserializeOwned {
    fn write(&self, page: &mut Page);
}

pub(crate) struct Survey<'a> {
    /// A twin, so that an editor's other requests do not wait.
    pub(crate) engine: Engine,
    pub(crate) project: Project,
    pub(crate) cwd: &'a Path,
    pub(crate) options: &'a ReportArgs,
    pub(crate) monitor: &'a dyn Monitor,
    run: RefCell<Run>,
    /// Of all its files, as a report spells them.
    paths: OnceCell<Arc<HashSet<String>>>,
    code: OnceCell<Codebase>,
    schemas: OnceCell<Vec<(Track, Catalog)>>,
    commits: OnceCell<Result<Vec<LoggedCommit>, GitError>>,
}

impl<'a> Survey<'a> {
    /// `args` are saved, so that `resume` can give them to the command `name` again.
    pub(crate) fn begin(
        (name, args): (&'static str, &impl Serialize),
        (options, flags): (&'a ReportArgs, Settings),
        engine: &Engine,
        cwd: &'a Path,
        monitor: &'a dyn Monitor,
    ) -> Result<Self, Error> {
        let engine = engine.twin();
        engine.code.refresh();
        let files = engine.session().files;
        let project = Project::around(&files, cwd, Some(cwd), flags);
        refuse(&project.mistakes(&files), cwd)?;
        if is_shared(&project.root) {
            let root = project.root.display();
            return Err(Error(format!("`{root}` is not a project: run this inside one")));
        }
        let request = Request::new(name, args);
        let mut run =
            Run::begin(request, options.resumes.as_deref(), (&project.root, cwd), &files, monitor)?;
        drop(files);
        // With trust a phase may ask the project's programs.
        run.depend_on(&options.is_trusted.to_string());
        let (paths, code, schemas, commits) = Default::default();
        Ok(Self {
            engine,
            project,
            cwd,
            options,
            monitor,
            run: run.into(),
            paths,
            code,
            schemas,
            commits,
        })
    }

    pub(crate) fn root(&self) -> &Path {
        &self.project.root
    }

    /// The disk under an editor's buffers. Every text that is read through it stays in memory.
    pub(crate) fn files(&self) -> Overlay<'_> {
        self.engine.code.files(&self.engine.buffers())
    }

    /// A path as a report gives it.
    pub(crate) fn spell(&self, path: &Path) -> String {
        relative(self.cwd, path)
    }

    /// It is indexed when first asked for, so a phase that is not redone costs nothing.
    pub(crate) fn code(&self) -> Result<&Codebase, Error> {
        if let Some(code) = self.code.get() {
            return Ok(code);
        }
        self.monitor.progress("Indexing the code");
        let (buffers, monitor) = (self.files().buffers, self.monitor);
        let code = self.engine.code.current(&buffers, self.root(), &|| monitor.is_cancelled());
        let code = code.ok_or_else(|| self.cancelled())?;
        crate::code::fill_cache(&code);
        Ok(self.code.get_or_init(|| code))
    }

    /// Each history, as the command's options have it.
    pub(crate) fn tracks(&self, files: &Overlay<'_>) -> Vec<Track> {
        impact::tracks(files, self.root(), self.project.overrides.flags)
    }

    /// Each history, with the schema that it ends in.
    pub(crate) fn schemas(&self) -> &[(Track, Catalog)] {
        self.schemas.get_or_init(|| {
            let session = &mut self.engine.session();
            let tracks = self.tracks(&session.files).into_iter();
            tracks.map(|track| (track.clone(), session.replay(&track).last())).collect()
        })
    }

    /// The files of all the histories.
    pub(crate) fn migration_files(&self) -> HashSet<&Path> {
        impact::migration_files(self.schemas().iter().map(|it| &it.0))
    }

    /// Newest first.
    pub(crate) fn commits(&self) -> Result<&[LoggedCommit], &GitError> {
        let log = || Repository::holding(self.root())?.log(MOST_COMMITS);
        self.commits.get_or_init(log).as_deref()
    }

    /// For what later phases read besides the project's files, such as another branch.
    pub(crate) fn depend_on(&self, fact: &str) {
        self.run.borrow_mut().depend_on(fact);
    }

    /// Does `work` and saves its result, or in a resumed run gives the saved one, if neither what it
    /// `reads` nor an earlier phase's result has changed. `title` shows as progress.
    pub(crate) fn phase<T: Part>(
        &self,
        (name, title): (&str, &str),
        reads: Reads,
        work: impl FnOnce() -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.stop_if_cancelled()?;
        if let Some(saved) = self.run.borrow_mut().saved(name, reads) {
            return Ok(saved);
        }
        self.monitor.progress(title);
        let part = work();
        // Work that was cut short may have given half a result.
        self.stop_if_cancelled()?;
        let data = run::masked(&part?);
        let part: T = T::deserialize(&data)
            .map_err(|it| Error(format!("`{name}` could not be read back: {it}")))?;
        let mut page = Page::new(title);
        part.write(&mut page);
        let markdown = page.masked().linked(self.saved_links()).markdown();
        self.run.borrow_mut().save((name, reads), &data, &markdown, self.monitor);
        Ok(part)
    }

    /// Saves the whole report, and gives it. A `path` or `path:line` in backticks becomes a link.
    pub(crate) fn finish(&self, report: &impl Serialize, page: Page) -> Rendered {
        let (data, page) = (run::masked(report), page.masked().linked(self.saved_links()));
        self.run.borrow_mut().finish(&data, &page.markdown(), self.monitor);
        let base = self.options.link_base.as_deref();
        let mut report = Rendered::new(&data, &page.linked(self.links(base)));
        report.message = self.saved_report().map(|it| format!("The report is in {it}"));
        report
    }

    /// For a report that is no `Page`.
    pub(crate) fn save_report(&self, report: &impl Serialize, markdown: &str) {
        self.run.borrow_mut().finish(&run::masked(report), &mask(markdown), self.monitor);
    }

    /// For an editor that shows no reports.
    fn saved_report(&self) -> Option<String> {
        Some(self.spell(&self.run.borrow().report_file()?))
    }

    pub(crate) fn stop_if_cancelled(&self) -> Result<(), Error> {
        if self.monitor.is_cancelled() { Err(self.cancelled()) } else { Ok(()) }
    }

    fn cancelled(&self) -> Error {
        Error(match self.run.borrow().id() {
            Some(id) => format!("cancelled: `forewarn resume {id}` goes on from here"),
            None => "cancelled, so there is no report".into(),
        })
    }

    /// From a run's folder to the project's top.
    pub(crate) fn saved_links(&self) -> Links {
        self.links(Some("../../.."))
    }

    pub(crate) fn links(&self, base: Option<&str>) -> Links {
        let list = || {
            let paths = self.files().files_under(self.root());
            Arc::new(paths.iter().map(|it| self.spell(it)).collect())
        };
        Links::new(base, self.root(), self.cwd).only_to(self.paths.get_or_init(list).clone())
    }
}
