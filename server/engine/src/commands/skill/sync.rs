//! `skill sync`: brings the installed copies of our own skills up to this version.

use std::collections::BTreeSet;
use std::path::Path;

use forewarn_base::{Snapshot, with_line_ends_of};
use forewarn_gate::Actor;
use forewarn_gate::skills::stamp::{Origin, origin};
use forewarn_gate::skills::{Source, bundled};
use forewarn_host::{Write, real_path, relative, write_all};
use serde::Serialize;

use super::Listing;
use crate::agents::Site;
use crate::engine::Session;
use crate::page::Page;
use crate::{Error, Rendered};

#[derive(Serialize)]
struct SyncReport {
    #[serde(flatten)]
    listing: Listing,
    refreshed: Vec<String>,
    /// Copies that were edited, and so are left alone.
    kept: Vec<String>,
}

pub(super) fn sync(
    session: &mut Session<'_>,
    site: &Site,
    cwd: &Path,
    actor: &Actor,
) -> Result<Rendered, Error> {
    let (refreshed, kept) = refresh(session.files.disk, site, cwd)?;
    session.catch_up();
    let listing = Listing::of_actor(&session.files, site, cwd, actor)?;
    let mut page = Page::new("Skills");
    let problems = listing.skills.iter().flat_map(|skill| {
        skill.problems.iter().map(|problem| format!("`{}`: {problem}", skill.name))
    });
    for (heading, items) in [
        ("Refreshed", refreshed.iter().map(|it| format!("`{it}`")).collect::<Vec<String>>()),
        ("Edited, so left alone", kept.iter().map(|it| format!("`{it}`")).collect()),
        ("Problems", problems.collect()),
    ] {
        if !items.is_empty() {
            page.heading(heading).list(items);
        }
    }
    listing.sum_up(&mut page);
    Ok(Rendered::new(&SyncReport { listing, refreshed, kept }, &page))
}

/// Gives the copies that were rewritten, and those that were edited.
fn refresh(
    files: &dyn Snapshot,
    site: &Site,
    cwd: &Path,
) -> Result<(Vec<String>, Vec<String>), Error> {
    let (top, mut seen) = (real_path(&site.root), BTreeSet::new());
    let (mut stale, mut kept) = (Vec::new(), Vec::new());
    let copies = site.skills(files, cwd).all().into_iter().flat_map(|skill| skill.files);
    for file in copies.filter(|it| it.source == Source::Project) {
        let is_ours = |it: &&bundled::Bundled| {
            file.path.parent().is_some_and(|dir| dir.ends_with(it.folder()))
        };
        let Some(ours) = bundled::ALL.iter().find(is_ours) else { continue };
        let real = real_path(&file.path);
        if !real.starts_with(&top) || !seen.insert(real) {
            continue;
        }
        let fresh = with_line_ends_of(&file.text, &ours.installed());
        match origin(&file.text) {
            Origin::Untouched if fresh != file.text => stale.push((file.path, fresh)),
            Origin::Edited => kept.push(relative(cwd, &file.path)),
            Origin::Untouched | Origin::Foreign => {}
        }
    }
    let writes = stale.iter().map(|(path, text)| Write {
        path,
        content: text.as_bytes(),
        replaces: files.bytes(path).ok(),
    });
    write_all(&writes.collect::<Vec<Write<'_>>>()).map_err(|it| {
        Error(format!(
            "cannot write `{}`, so nothing was refreshed: {}",
            relative(cwd, &it.path),
            it.cause
        ))
    })?;
    Ok((stale.iter().map(|it| relative(cwd, &it.0)).collect(), kept))
}
