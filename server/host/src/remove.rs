//! Removing what we wrote, and nothing that anyone has added to.

use std::fs;
use std::io;
use std::path::Path;

use crate::WriteError;

/// Removes a file if it still holds `content`, and then the folders that this leaves empty, up to
/// the first that `stays`.
pub fn remove_unchanged(
    path: &Path,
    content: &[u8],
    stays: impl Fn(&Path) -> bool,
) -> Result<(), WriteError> {
    let removed = fs::read(path).and_then(|now| match now == content {
        true => fs::remove_file(path),
        false => Err(io::Error::other("it changed meanwhile, so try again")),
    });
    removed.map_err(|cause| WriteError { path: path.to_owned(), cause })?;
    // The first folder that is not empty ends it.
    let _ = path.ancestors().skip(1).take_while(|dir| !stays(dir)).try_for_each(fs::remove_dir);
    Ok(())
}
