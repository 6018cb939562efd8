//! What the editor allows: where linters may run, and which.

use std::path::{Path, PathBuf};

use forewarn_host::{TrustList, real_path};
use forewarn_lint::Linter;

use crate::{Error, Trust, is_within};

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Setting {
    /// The workspace folders. Files outside them are not linted.
    pub roots: Vec<PathBuf>,
    /// The editor's own trust in them. Nothing if it has no such notion.
    pub trusted: Option<bool>,
    /// The names of the linters that this person has switched off. `*` is all of them.
    pub disabled: Vec<String>,
}

impl Setting {
    /// The outermost workspace folder that holds a path.
    pub(super) fn root_of(&self, path: &Path) -> Option<&Path> {
        let holders = self.roots.iter().filter(|root| is_within(path, root));
        holders.min_by_key(|root| root.iter().count()).map(PathBuf::as_path)
    }

    pub(super) fn wants(&self, linter: &Linter) -> bool {
        // A Makefile's target may do anything, such as rewrite files, so it runs only when asked.
        linter.in_editors
            && !linter.is_make_target()
            && linter.tool.rewrites().is_none()
            && !self.disabled.iter().any(|it| it == "*" || *it == linter.name)
    }

    /// The program, its plugins and its config may come from anywhere in the project, so trust
    /// must cover all of it.
    pub(super) fn trust(&self, linter: &Linter) -> Result<Trust, Error> {
        let folder = real_path(&linter.root);
        let decision = match self.trusted {
            Some(false) => Some(false),
            Some(true) if self.root_of(&folder).is_some() => Some(true),
            _ => {
                let list = TrustList::of_user()?;
                let whole = list.decision(&folder)?;
                // A linter loads the configs and plugins of the folders beneath it.
                let reached = |refused: &PathBuf| {
                    let rest = refused.strip_prefix(&folder).unwrap_or(refused);
                    linter.reach().holds(&linter.root.join(rest))
                };
                let is_refused = list.decision(&linter.dir)? == Some(false)
                    || list.refusals_in(&folder)?.iter().any(reached);
                if is_refused { Some(false) } else { whole }
            }
        };
        Ok(Trust { folder, decision })
    }

    pub(super) fn allows(&self, linter: &Linter) -> bool {
        self.trust(linter).is_ok_and(|it| it.decision == Some(true))
    }
}
