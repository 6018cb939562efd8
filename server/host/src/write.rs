//! Writing several files: all of them or none, and never over someone's work.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write as _};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

pub struct Write<'a> {
    pub path: &'a Path,
    pub content: &'a [u8],
    /// What the file must hold now. With none, it must not exist.
    pub replaces: Option<Vec<u8>>,
}

#[derive(Debug)]
pub struct WriteError {
    pub path: PathBuf,
    pub cause: io::Error,
}

/// On an error, whatever was written is taken back.
pub fn write_all(writes: &[Write<'_>]) -> Result<(), WriteError> {
    // New files go first, so that a journal never names a file that is not there.
    let (new, replaced): (Vec<_>, Vec<_>) = writes.iter().partition(|w| w.replaces.is_none());
    let mut done: Vec<Done<'_>> = Vec::new();
    for write in new.into_iter().chain(replaced) {
        let result = match &write.replaces {
            None => create(write, &mut done),
            Some(old) => replace(write.path, old, write.content)
                .map(|()| done.push(Done::Replaced { write, old })),
        };
        if let Err(cause) = result {
            done.iter().rev().for_each(Done::undo);
            return Err(WriteError { path: write.path.to_owned(), cause });
        }
    }
    Ok(())
}

/// Undoes a `write_all` that succeeded. A file that has changed since is left as it is.
pub fn take_back(writes: &[Write<'_>]) -> Result<(), WriteError> {
    writes.iter().try_for_each(|write| {
        let result = match &write.replaces {
            Some(old) => replace(write.path, write.content, old),
            None => remove(write),
        };
        result.map_err(|cause| WriteError { path: write.path.to_owned(), cause })
    })
}

/// Renames files or folders in turn, and never over another. On an error, all are taken back.
pub fn rename_all(renames: &[(PathBuf, PathBuf)]) -> Result<(), WriteError> {
    for (at, (old, new)) in renames.iter().enumerate() {
        let taken = io::Error::new(ErrorKind::AlreadyExists, "its new name is taken");
        let result = if new.symlink_metadata().is_ok() { Err(taken) } else { fs::rename(old, new) };
        if let Err(cause) = result {
            renames[..at].iter().rev().for_each(|(old, new)| drop(fs::rename(new, old)));
            return Err(WriteError { path: old.clone(), cause });
        }
    }
    Ok(())
}

fn remove(write: &Write<'_>) -> io::Result<()> {
    if fs::read(write.path)? != write.content {
        return Err(io::Error::other("it changed meanwhile"));
    }
    fs::remove_file(write.path)?;
    // A migration's own folder goes with its last file. Any other is not empty, and stays.
    let _ = write.path.parent().map(fs::remove_dir);
    Ok(())
}

enum Done<'a> {
    Folder(&'a Path),
    File(&'a Path),
    Replaced { write: &'a Write<'a>, old: &'a [u8] },
}

impl Done<'_> {
    /// The error that is reported is the first one, so these are dropped.
    fn undo(&self) {
        let _ = match self {
            Self::Folder(dir) => fs::remove_dir(dir),
            Self::File(path) => fs::remove_file(path),
            Self::Replaced { write, old } => replace(write.path, write.content, old),
        };
    }
}

fn create<'a>(write: &Write<'a>, done: &mut Vec<Done<'a>>) -> io::Result<()> {
    let missing: Vec<&Path> = write.path.ancestors().skip(1).take_while(|d| !d.exists()).collect();
    for dir in missing.into_iter().rev() {
        fs::create_dir(dir)?;
        done.push(Done::Folder(dir));
    }
    let mut file = File::create_new(write.path).map_err(|error| match error.kind() {
        ErrorKind::AlreadyExists => io::Error::new(error.kind(), "it already exists"),
        _ => error,
    })?;
    done.push(Done::File(write.path));
    file.write_all(write.content)?;
    file.sync_all()
}

fn replace(path: &Path, old: &[u8], new: &[u8]) -> io::Result<()> {
    // Through any link, so that the link stays one.
    let path = path.canonicalize()?;
    let permissions = fs::metadata(&path)?.permissions();
    if permissions.readonly() {
        return Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only"));
    }
    let mut staged = NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
    staged.write_all(new)?;
    staged.as_file().set_permissions(permissions)?;
    staged.as_file().sync_all()?;
    if fs::read(&path)? != old {
        return Err(io::Error::other("it changed meanwhile, so try again"));
    }
    staged.persist(&path)?;
    Ok(())
}
