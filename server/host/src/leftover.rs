//! A file that a program makes in a project, and that a check must not leave there.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

/// Removes the file when it is dropped.
pub struct Leftover<'a>(&'a Path);

impl<'a> Leftover<'a> {
    /// Nothing unless the path is known to be free.
    pub fn expect(path: &'a Path) -> Option<Self> {
        let is_free = path.symlink_metadata().is_err_and(|it| it.kind() == ErrorKind::NotFound);
        is_free.then(|| Self(path))
    }
}

impl Drop for Leftover<'_> {
    fn drop(&mut self) {
        // The program may not have come to make it.
        let _ = fs::remove_file(self.0);
    }
}
