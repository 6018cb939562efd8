//! The project that an agent works in.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use forewarn_base::Snapshot;
use forewarn_gate::{Record, Topic};
use forewarn_host::{STATE_DIR, Store, StoreError, Whose, relative};

use crate::Error;
use crate::config::Config;
use crate::project::{is_shared, root};

/// Unlike a `Project`, it is found without listing any folder, as each hook call needs one.
pub(crate) struct Site {
    /// Where the state folder is.
    pub(crate) root: PathBuf,
    /// The one found by walking up.
    pub(crate) config: Arc<Config>,
}

impl Site {
    pub(crate) fn around(files: &dyn Snapshot, dir: &Path) -> Self {
        let config = Arc::new(Config::nearest(files, dir));
        // Outside git, an agent that changes folders must still find the store that it began.
        let mut own = dir.ancestors().take_while(|up| !is_shared(up));
        let top = root(files, dir, [config.dir(), Some(dir)]);
        let kept = own.find(|up| files.exists(&up.join(STATE_DIR)));
        let is_repository = files.exists(&top.join(".git"));
        Self { root: kept.filter(|_| !is_repository).unwrap_or(top).to_owned(), config }
    }

    pub(crate) fn store(&self) -> Result<Store, Error> {
        Ok(Store::open(&self.root)?)
    }

    pub(crate) fn existing_store(&self) -> Result<Option<Store>, Error> {
        Ok(Store::existing(&self.root)?)
    }

    /// There are none where there is no store.
    pub(crate) fn records(&self, whose: Whose<'_>, topics: &[Topic]) -> Result<Vec<Record>, Error> {
        let records = self.existing_store()?.map(|it| it.records(whose, topics));
        Ok(records.transpose()?.unwrap_or_default())
    }

    /// A path as records spell it, unless it is outside the project.
    pub(crate) fn spell(&self, path: &Path) -> Option<String> {
        path.starts_with(&self.root).then(|| relative(&self.root, path))
    }
}

impl From<StoreError> for Error {
    fn from(error: StoreError) -> Self {
        Self(error.to_string())
    }
}
