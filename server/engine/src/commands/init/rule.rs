//! The paths of the one gate rule that `init` writes.

use std::collections::BTreeSet;

use forewarn_host::Overlay;
use forewarn_migrations::{History, Settings};

use crate::agents::Site;
use crate::project::Project;

pub(super) fn globs(files: &Overlay<'_>, site: &Site) -> Vec<String> {
    let project = Project::around(files, &site.root, Some(&site.root), Settings::default());
    let globs: BTreeSet<String> =
        project.histories(files).iter().filter_map(|it| glob(it, site)).collect();
    if globs.is_empty() { vec!["**/migrations/**".into()] } else { globs.into_iter().collect() }
}

fn glob(history: &History, site: &Site) -> Option<String> {
    let dir = site.spell(&history.dir)?;
    // One that stands for any character cannot be taken for a pattern's syntax.
    let dir = if dir == "." {
        String::new()
    } else {
        dir.replace(['*', '[', ']', '{', '}', '!'], "?") + "/"
    };
    // Django's history is a whole project, in which each new app gets a folder.
    if history.django.is_some() {
        return Some(format!("{dir}**/migrations/*.py"));
    }
    Some(if dir.is_empty() { "*.sql".into() } else { format!("{dir}**") })
}
