//! From the paths on a command line to the histories that they mean.

use std::path::{Path, PathBuf};

use forewarn_base::Snapshot;
use forewarn_host::{Overlay, absolute, real_path, relative};
use forewarn_migrations::Settings;

use crate::Error;
use crate::engine::is_sql;
use crate::project::{Project, refuse};
use crate::selection::files_of;
use crate::track::Track;

/// A history that a command is about.
pub(crate) struct Subject {
    pub(crate) track: Track,
    /// All of it was meant, and not only some files.
    pub(crate) whole: bool,
    /// The files that were named, each with the index of its migration.
    pub(crate) named: Vec<(usize, PathBuf)>,
}

struct Search<'a> {
    files: &'a Overlay<'a>,
    cwd: &'a Path,
    flags: Settings,
    found: Found,
}

#[derive(Default)]
pub(crate) struct Found {
    pub(crate) subjects: Vec<Subject>,
    /// Sentences on what was passed over.
    pub(crate) notes: Vec<String>,
}

pub(crate) const NOTHING_FOUND_HELP: &str = "Name a folder of SQL files with `--tool plain`, or \
    under `[[migrations]]` in forewarn.toml.";

/// With no paths: the histories in the working folder, or else those of the project around it.
pub(crate) fn find(
    files: &Overlay<'_>,
    cwd: &Path,
    paths: &[PathBuf],
    flags: Settings,
) -> Result<Found, Error> {
    let mut search = Search { files, cwd, flags, found: Found::default() };
    for path in paths {
        search.add_named(&absolute(cwd, path))?;
    }
    if paths.is_empty() {
        let project = search.project(cwd)?;
        let above = project.config.dir().filter(|dir| dir.starts_with(&project.root));
        let is_repository = files.exists(&project.root.join(".git"));
        for dir in [Some(cwd), above, is_repository.then_some(&project.root)].into_iter().flatten()
        {
            if search.add_folder(dir)? {
                break;
            }
        }
    }
    Ok(search.found)
}

impl Search<'_> {
    fn add_named(&mut self, path: &Path) -> Result<(), Error> {
        let name = relative(self.cwd, path);
        if !self.files.exists(path) {
            return Err(Error(format!("there is no file or folder `{name}`")));
        }
        if !self.files.disk.is_dir(path) {
            return self.add_file(path);
        }
        if self.add_folder(path)? || real_path(path) == real_path(self.cwd) {
            return Ok(());
        }
        Err(Error(format!("found no migrations in `{name}`. {NOTHING_FOUND_HELP}")))
    }

    /// Tells whether the folder had any history.
    fn add_folder(&mut self, dir: &Path) -> Result<bool, Error> {
        let tracks = self.project(dir)?.locate(self.files, dir);
        for closed in self.files.disk.closed_under(dir) {
            let name = relative(self.cwd, &closed);
            self.note(format!("`{name}` was not searched: it could not be opened."));
        }
        let found_any = !tracks.is_empty();
        for mut track in tracks {
            // A folder inside a history, such as one migration's own, names the files in it.
            let is_part = dir != track.history.dir && dir.starts_with(&track.history.dir);
            // An app's folder narrows a Django project, in which old migrations stay unblamed.
            let is_app = is_part && track.history.django.is_some();
            track.parts.extend(is_app.then(|| dir.to_owned()));
            let named =
                files_of(&track.history, |_, path| is_part && !is_app && path.starts_with(dir));
            self.add(Subject { whole: named.is_empty(), named, track })?;
        }
        Ok(found_any)
    }

    fn add_file(&mut self, path: &Path) -> Result<(), Error> {
        // Files are often named by the hundred, and most are in a history found already.
        let known = self.found.subjects.iter_mut();
        for subject in known.filter(|it| path.starts_with(&it.track.history.dir)) {
            if subject.name(path) {
                return Ok(());
            }
        }
        let project = self.project(path)?;
        // Flyway can share a file between engines, and then it is judged on each.
        let (mut holders, others): (Vec<Track>, Vec<Track>) =
            project.locate(self.files, path).into_iter().partition(|track| track.covers(path));
        let mut skipped = others.iter().flat_map(|it| &it.history.skipped);
        if let Some(file) =
            skipped.find(|it| it.path == path && holders.is_empty() && !is_sql(path))
        {
            self.note(format!("`{}` was not judged: {}.", relative(self.cwd, path), file.reason));
            let subject = |track| Subject { track, whole: false, named: Vec::new() };
            return others.into_iter().take(1).try_for_each(|it| self.add(subject(it)));
        }
        if holders.is_empty() {
            holders.push(self.alone(&project, path, others.first())?);
        }
        holders.into_iter().try_for_each(|track| {
            let mut subject = Subject { track, whole: false, named: Vec::new() };
            subject.name(path);
            self.add(subject)
        })
    }

    fn alone(
        &mut self,
        project: &Project,
        path: &Path,
        near: Option<&Track>,
    ) -> Result<Track, Error> {
        let name = relative(self.cwd, path);
        let beside = near.map(|track| track.history.clone());
        let folder = is_sql(path).then(|| beside.or_else(|| project.as_plain(self.files, path)));
        let Some(folder) = folder.flatten() else {
            return Err(Error(format!("`{name}` is neither a migration nor a SQL file")));
        };
        let skipped = folder.skipped.iter().find(|file| near.is_some() && file.path == path);
        let why = skipped.map_or("it is in no history", |file| &file.reason);
        self.note(format!("`{name}` was read on its own, without a schema: {why}."));
        Ok(Track::alone(self.files, project, path, folder))
    }

    fn add(&mut self, subject: Subject) -> Result<(), Error> {
        refuse(&subject.track.mistakes, self.cwd)?;
        let dir = &subject.track.history.dir;
        match self.found.subjects.iter_mut().find(|known| known.track.history.dir == *dir) {
            Some(known) => {
                match (known.whole, subject.whole, subject.track.parts) {
                    (_, false, _) => {}
                    (true, true, _) if known.track.parts.is_empty() => {}
                    (true, true, parts) if !parts.is_empty() => known.track.parts.extend(parts),
                    (_, true, parts) => known.track.parts = parts,
                }
                known.whole |= subject.whole;
                known.named.extend(subject.named);
            }
            None => self.found.subjects.push(subject),
        }
        Ok(())
    }

    fn project(&self, path: &Path) -> Result<Project, Error> {
        let project = Project::around(self.files, path, Some(self.cwd), self.flags);
        refuse(&project.mistakes(self.files), self.cwd)?;
        Ok(project)
    }

    fn note(&mut self, note: String) {
        if !self.found.notes.contains(&note) {
            self.found.notes.push(note);
        }
    }
}

impl Subject {
    pub(crate) fn all_of(track: &Track) -> Self {
        Self { track: track.clone(), whole: true, named: Vec::new() }
    }

    /// Tells whether the file is one of its migrations.
    fn name(&mut self, path: &Path) -> bool {
        let index = self.track.history.position(path);
        self.named.extend(index.map(|index| (index, path.to_owned())));
        index.is_some()
    }
}
