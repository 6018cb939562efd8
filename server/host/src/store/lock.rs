//! The file that keeps the store from being moved while it is used. Each operation holds it
//! shared, and whoever makes a store or sets one aside holds it alone.
//!
//! It also holds the id of the newest record. SQLite drops a damaged log without a word, and only
//! this mark shows that records went with it.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Read as _, Seek as _, Write as _};
use std::time::Duration;

use super::fault::{BUSY, Fault, is_read_only};
use super::files::{Files, state_dir};

const NAME: &str = "store.lock";
const DIGITS: usize = 15;
const PAUSE: Duration = Duration::from_millis(1);
const MOST_PAUSES: i32 = 4000;

/// Waits a moment, unless it has done that too often. The pauses do not grow, as whoever had
/// waited longest would then be the least likely to get a turn.
pub(super) fn pause(so_far: i32) -> bool {
    std::thread::sleep(PAUSE);
    so_far < MOST_PAUSES
}

/// Has no file in a read-only folder that lacks one.
pub(super) struct Lock(Option<File>);

impl Lock {
    pub fn shared(files: &Files) -> Result<Self, Fault> {
        let lock = Self::open(files)?;
        lock.take(File::try_lock_shared, || false).map(|_| lock)
    }

    /// Nothing if the wait has become needless.
    pub fn alone(files: &Files, is_needless: impl Fn() -> bool) -> Result<Option<Self>, Fault> {
        let lock = Self::open(files)?;
        Ok(lock.take(File::try_lock, is_needless)?.then_some(lock))
    }

    fn open(files: &Files) -> io::Result<Self> {
        let path = state_dir(&files.root)?.join(NAME);
        if path.symlink_metadata().is_ok_and(|it| !it.is_file()) {
            let name = format!("{NAME}.damaged-{}", super::now());
            match fs::rename(&path, path.with_file_name(name)) {
                Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
                _ => {}
            }
        }
        match File::options().read(true).write(true).create(true).truncate(false).open(&path) {
            Err(error) if is_read_only(&error) => Ok(Self(File::open(&path).ok())),
            opened => opened.map(Some).map(Self),
        }
    }

    fn take(
        &self,
        try_lock: fn(&File) -> Result<(), TryLockError>,
        is_needless: impl Fn() -> bool,
    ) -> Result<bool, Fault> {
        let Some(file) = &self.0 else { return Ok(true) };
        let mut pauses = 0;
        // Where the file system has no such locks, SQLite's own still keep the writers apart.
        while let Err(TryLockError::WouldBlock) = try_lock(file) {
            if is_needless() {
                return Ok(false);
            }
            if !pause(pauses) {
                return Err(Fault::Unusable(BUSY.into()));
            }
            pauses += 1;
        }
        Ok(true)
    }

    /// The store has a record with at least this id. It is 0 if nothing is known.
    pub fn mark(&self) -> i64 {
        let read = |mut file: &File| {
            let mut digits = [0; DIGITS];
            file.rewind().and_then(|()| file.read_exact(&mut digits)).ok()?;
            str::from_utf8(&digits).ok()?.parse().ok().filter(|it| *it > 0)
        };
        self.0.as_ref().and_then(read).unwrap_or(0)
    }

    /// Writers may do this out of turn, which only leaves the mark a little low.
    pub fn set_mark(&self, id: i64) -> io::Result<()> {
        let Some(mut file) = self.0.as_ref() else { return Ok(()) };
        file.rewind()?;
        file.write_all(format!("{id:0DIGITS$}\n").as_bytes())
    }
}

impl Drop for Lock {
    /// Closing is not enough while a child that another thread is starting has a copy of the file.
    fn drop(&mut self) {
        let _ = self.0.as_ref().map(File::unlock);
    }
}
