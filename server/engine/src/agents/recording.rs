//! Recording what our own commands check and write, for the audit. A project that keeps no store
//! gets none from this.

use std::path::Path;

use forewarn_gate::{Actor, Edited, Event, Purpose, Run, Stage, Tree};
use forewarn_host::{Disk, Store, file_digest, tree_now};

use super::Site;

/// A command that is under way.
pub(crate) struct Recording {
    site: Site,
    store: Store,
    /// The files before a command that may write some.
    before: Option<Tree>,
}

impl Recording {
    /// A command does its job even where it cannot be recorded, and the audit then lacks its proof.
    pub(crate) fn begin(cwd: &Path, may_write: bool) -> Option<Self> {
        let site = Site::around(&Disk::default(), cwd);
        let store = site.existing_store().ok()??;
        Some(Self { before: may_write.then(|| tree_now(&site.root, None)), site, store })
    }

    /// `run` has the command's name, its purpose and its exit status, if it is proof of anything.
    pub(crate) fn end(self, run: Option<(&str, Purpose, u8)>) {
        let Self { site, store, before } = self;
        let now = tree_now(&site.root, before.as_ref());
        let edits = before.iter().flat_map(|it| it.changed_in(&now)).map(|path| {
            let (path, digest) = (path.to_owned(), file_digest(&site.root.join(path)));
            Event::Edited(Edited { path, digest, stage: Stage::Made, ..Edited::default() })
        });
        let run = run.map(|(name, purpose, exit)| {
            let (command, purposes) = (format!("forewarn {name}"), vec![purpose]);
            Event::Ran(Run {
                command,
                purposes,
                exit: Some(exit.into()),
                tree: Some(now.clone()),
                call: None,
            })
        });
        for event in edits.chain(run) {
            let _ = store.append(&Actor::PERSON, &event);
        }
    }
}
