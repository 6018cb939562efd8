//! Remembering what was read, and noticing by `stat` when it is out of date.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use rustc_hash::FxHashMap;

/// The coarsest clock of a common file system. A write within one tick leaves no trace in `stat`.
const CLOCK_TICK: Duration = Duration::from_secs(2);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Stamp {
    modified: Option<SystemTime>,
    len: u64,
    is_file: bool,
    /// The inode and its change time, which `cp -p`, `mv` and `chmod` cannot preserve.
    #[cfg(unix)]
    inode: (u64, i64, i64),
}

impl Stamp {
    fn of(path: &Path) -> Option<Self> {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;
        let metadata = fs::metadata(path).ok()?;
        Some(Self {
            modified: metadata.modified().ok(),
            len: metadata.len(),
            is_file: metadata.is_file(),
            #[cfg(unix)]
            inode: (metadata.ino(), metadata.ctime(), metadata.ctime_nsec()),
        })
    }

    fn is_recent(&self) -> bool {
        let age = self.modified.and_then(|time| time.elapsed().ok());
        age.is_some_and(|age| age < CLOCK_TICK)
    }
}

pub fn was_written_since(path: &Path, time: SystemTime) -> bool {
    Stamp::of(path).is_some_and(|it| it.modified > Some(time))
}

/// The files and folders that a value was read from.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sources {
    stamps: Vec<(PathBuf, Option<Stamp>)>,
    too_recent_to_trust: bool,
}

impl Sources {
    pub(crate) fn add(&mut self, path: &Path) {
        let stamp = Stamp::of(path);
        self.too_recent_to_trust |= stamp.as_ref().is_some_and(Stamp::is_recent);
        self.stamps.push((path.to_owned(), stamp));
    }

    /// The length of the first, if that is a regular file.
    pub(crate) fn file_length(&self) -> Option<u64> {
        Some(self.stamps.first()?.1.as_ref().filter(|it| it.is_file)?.len)
    }

    pub(crate) fn may_have_changed(&self) -> bool {
        self.too_recent_to_trust || self.stamps.iter().any(|(path, old)| Stamp::of(path) != *old)
    }
}

/// By the spelling of a path, which is far quicker to hash than its components.
type Entries<T> = FxHashMap<OsString, (T, Sources)>;

/// The answers to one kind of question about paths.
pub(crate) struct Memo<T> {
    load: fn(&Path, &mut Sources) -> T,
    entries: Mutex<Entries<T>>,
}

impl<T: Clone + PartialEq> Memo<T> {
    /// The path itself is always a source: `load` adds any others.
    pub(crate) fn new(load: fn(&Path, &mut Sources) -> T) -> Self {
        Self { load, entries: Mutex::default() }
    }

    pub(crate) fn get(&self, path: &Path) -> T {
        if let Some((value, _)) = self.lock().get(path.as_os_str()) {
            return value.clone();
        }
        // Read without the lock, so that files load in parallel.
        let entry = self.read(path);
        self.lock().entry(path.into()).or_insert(entry).0.clone()
    }

    /// Reads again whatever may have changed, and tells whether any answer now differs.
    pub(crate) fn refresh(&self) -> bool {
        let mut changed = false;
        for (path, (value, sources)) in self.lock().iter_mut() {
            if sources.may_have_changed() {
                let fresh;
                (fresh, *sources) = self.read(Path::new(path));
                if fresh != *value {
                    *value = fresh;
                    changed = true;
                }
            }
        }
        changed
    }

    pub(crate) fn clear(&self) {
        self.lock().clear();
    }

    fn read(&self, path: &Path) -> (T, Sources) {
        let mut sources = Sources { stamps: Vec::with_capacity(1), too_recent_to_trust: false };
        sources.add(path);
        ((self.load)(path, &mut sources), sources)
    }

    fn lock(&self) -> MutexGuard<'_, Entries<T>> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
