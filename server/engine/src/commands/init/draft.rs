//! The project's files as `init` would leave them. Nothing is written until all of it is known.

use std::path::{Path, PathBuf};

use forewarn_base::{ReadError, Snapshot};
use forewarn_gate::wiring::{Edit, Piece};
use forewarn_host::{
    Overlay, Write, WriteError, encode_like, real_path, relative, remove_unchanged, write_all,
};

use super::record::{self, Record};
use crate::Error;
use crate::agents::Site;
use crate::digest::short_digest;

pub(super) struct Draft<'a> {
    pub(super) files: &'a Overlay<'a>,
    pub(super) site: &'a Site,
    pub(super) cwd: &'a Path,
    /// The project's top, with its links resolved.
    top: PathBuf,
    record: Record,
    staged: Vec<Staged>,
    pub(super) notes: Vec<String>,
}

pub(super) struct Staged {
    /// From the working folder.
    pub(super) name: String,
    /// Two clients may share a file or a folder through a link.
    real: PathBuf,
    pub(super) before: Option<String>,
    pub(super) after: Option<String>,
    pub(super) what: Vec<String>,
}

impl<'a> Draft<'a> {
    pub(super) fn new(
        files: &'a Overlay<'a>,
        site: &'a Site,
        cwd: &'a Path,
    ) -> Result<Self, Error> {
        let path = record::path(&site.root);
        let record = match files.disk.text(&path) {
            Err(ReadError::Missing) => Ok(Record::default()),
            read => read.map_err(|it| it.to_string()).and_then(|text| Record::read(&text)),
        };
        let record = record.map_err(|cause| {
            let name = relative(cwd, &path);
            Error(format!("cannot use `{name}`: {cause}. `init` also works if you delete it"))
        })?;
        let (top, staged, notes) = (real_path(&site.root), Vec::new(), Vec::new());
        Ok(Self { files, site, cwd, top, record, staged, notes })
    }

    pub(super) fn spell(&self, name: &str) -> String {
        relative(self.cwd, &self.site.root.join(name))
    }

    /// False if a link leads it out of the project.
    pub(super) fn is_inside(&self, name: &str) -> bool {
        real_path(&self.top.join(name)).starts_with(&self.top)
    }

    /// What a file of the project will hold, as things stand.
    pub(super) fn text(&self, name: &str) -> Result<Option<String>, Error> {
        let real = real_path(&self.top.join(name));
        match (self.staged.iter().find(|it| it.real == real), self.files.disk.text(&real)) {
            (Some(staged), _) => Ok(staged.after.clone()),
            (None, Ok(text)) => Ok(Some(text.to_string())),
            (None, Err(ReadError::Missing)) => Ok(None),
            (None, Err(cause)) => Err(self.refusal(name, &cause.to_string())),
        }
    }

    pub(super) fn add(&mut self, name: &str, piece: &Piece, is_first: bool) -> Result<(), Error> {
        if !self.is_inside(name) {
            return Err(
                self.refusal(name, "a link leads it out of the project, where `init` never writes")
            );
        }
        let disk = self.files.disk;
        let mut above = name.match_indices('/').map(|(at, _)| &name[..at]);
        let is_file =
            |dir: &&str| disk.exists(&self.top.join(dir)) && !disk.is_dir(&self.top.join(dir));
        if let Some(file) = above.find(is_file) {
            return Err(self.refusal(file, "it is a file, where a folder is needed"));
        }
        let (text, key) = (self.text(name)?, self.key(name));
        let is_first = is_first && self.staged.iter().all(|it| it.real != self.top.join(&key));
        let edit = piece.add(text.as_deref(), self.record.files.entry(key).or_default(), is_first);
        self.stage(name, text, edit)
    }

    pub(super) fn remove(&mut self, name: &str, piece: &Piece) -> Result<(), Error> {
        if !self.is_inside(name) {
            return Ok(());
        }
        let found = self.record.files.remove(&self.key(name)).unwrap_or_default();
        let Some(text) = self.text(name)? else { return Ok(()) };
        let edit = piece.remove(&text, &found);
        self.stage(name, Some(text), edit)
    }

    /// The same for all the names of one file.
    pub(super) fn key(&self, name: &str) -> String {
        relative(&self.top, &real_path(&self.top.join(name)))
    }

    fn stage(
        &mut self,
        name: &str,
        before: Option<String>,
        edit: Result<Edit, String>,
    ) -> Result<(), Error> {
        let Edit { text: after, what, notes } = edit.map_err(|cause| self.refusal(name, &cause))?;
        let (real, name) = (real_path(&self.top.join(name)), self.spell(name));
        self.notes.extend(notes.iter().map(|note| format!("`{name}`: {note}.")));
        match self.staged.iter_mut().find(|it| it.real == real) {
            Some(staged) => {
                staged.after = after;
                staged.what.extend(what);
            }
            None => self.staged.push(Staged { name, real, before, after, what }),
        }
        Ok(())
    }

    fn refusal(&self, name: &str, cause: &str) -> Error {
        let name = self.spell(name);
        Error(format!(
            "cannot change `{name}`: {cause}. Nothing was written: repair it, and try again"
        ))
    }

    pub(super) fn changes(&self) -> impl Iterator<Item = &Staged> {
        self.staged.iter().filter(|it| it.before != it.after)
    }

    pub(super) fn token(&self) -> String {
        let parts = self.changes().map(|it| format!("{:?}", (&it.real, &it.before, &it.after)));
        short_digest(&[parts.collect::<String>().as_bytes()])
    }

    pub(super) fn carry_out(mut self) -> Result<(), Error> {
        let disk = self.files.disk;
        let mut contents = Vec::new();
        for Staged { name, real, before, after, .. } in
            self.staged.iter().filter(|it| it.before != it.after)
        {
            let Some(text) = after else { continue };
            let old = disk.bytes(real).ok();
            let new =
                old.as_ref().map_or(Some(text.clone().into_bytes()), |it| encode_like(it, text));
            let mixed =
                || Error(format!("`{name}` mixes encodings: save it as UTF-8, and try again"));
            contents.push((real, new.ok_or_else(mixed)?, old));
            let holder = real.ancestors().skip(1).find(|dir| disk.exists(dir));
            let empty = holder
                .filter(|dir| before.is_none() && *dir != self.top && disk.entries(dir).is_empty());
            self.record.folders.extend(empty.map(|dir| relative(&self.top, dir)));
        }
        let failure = |WriteError { path, cause }| {
            let name = self.spell(&relative(&self.top, &path));
            Error(format!("cannot change `{name}`: {cause}"))
        };
        let writes = contents.iter().map(|(path, content, old)| Write {
            path,
            content,
            replaces: old.clone(),
        });
        write_all(&writes.collect::<Vec<Write<'_>>>())
            .map_err(|it| Error(format!("{}. Nothing was written", failure(it))))?;
        let stays =
            |dir: &Path| dir == self.top || self.record.folders.contains(&relative(&self.top, dir));
        for Staged { real, .. } in self.changes().filter(|it| it.after.is_none()) {
            remove_unchanged(real, &disk.bytes(real).unwrap_or_default(), stays)
                .map_err(failure)?;
        }
        self.record.save(&self.top).map_err(|cause| {
            let name = relative(self.cwd, &record::path(&self.site.root));
            Error(format!("the changes were made, but `{name}` cannot be written: {cause}"))
        })
    }
}
