//! Gathers what the audit is decided on: the changed files, their findings, and the project's ways.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use forewarn_base::{Kind, Severity, Snapshot};
use forewarn_code::manifests::is_manifest;
use forewarn_gate::audit::{self, Audit, ChangedFile, Evidence};
use forewarn_gate::policy::{Category, Policy, Subject};
use forewarn_gate::skills::{FILE_NAME, stamp};
use forewarn_gate::wiring::Client;
use forewarn_gate::{Event, Record, Stage, Tree, session};
use forewarn_host::{Repository, file_digest, relative, tree_now};

use crate::agents::Site;
use crate::agents::migrations::{findings, may_be_migration, tracks_of};
use crate::commands::Places;
use crate::engine::Session;
use crate::lint;

/// Where projects keep what agents should remember. Files of instructions are not that.
const MEMORY_FILES: &[&str] = &["MEMORY.md", "memory.md", ".claude/MEMORY.md", "docs/MEMORY.md"];
const MEMORY_FOLDERS: &[&str] = &["memory-bank", ".memory", ".claude/memory", ".serena/memories"];

/// Also says what the files were compared with. `id` is empty for the person's work.
pub(super) fn audit(
    session: &mut Session<'_>,
    site: &Site,
    id: &str,
    records: &[Record],
    cwd: &Path,
) -> (Audit, Option<String>) {
    let disk = session.files.clone();
    let (policy, skills) = (site.policy(&disk), site.skills(&disk, cwd));
    let (changed, compared_with) = changed_paths(site, id, records);
    let paths: Vec<PathBuf> = changed.iter().map(|it| site.root.join(it)).collect();
    let suspects: Vec<PathBuf> =
        paths.iter().filter(|it| may_be_migration(it, &site.config)).cloned().collect();
    let tracks = tracks_of(&disk, &suspects);
    let describe = |(name, path): (String, &PathBuf)| {
        // Only rules that hold whatever the change: its text is not known here.
        let subject = Subject {
            path,
            new_text: Some(""),
            categories: &[],
            agent_name: None,
            tool: "",
            is_read: false,
            is_agent: false,
        };
        let target = policy.judge(&subject, &skills, &BTreeSet::new());
        ChangedFile {
            path: name,
            class: target.file_class,
            is_migration: tracks
                .iter()
                .any(|it| path.starts_with(&it.history.dir) && it.covers(path)),
            is_manifest: is_manifest(path),
            is_generated: target.is_ignored
                || path.extension().is_some_and(|it| it == "lock" || it == "sum")
                || is_installed_by_init(&disk, path),
            digest: file_digest(path),
            required: target.required,
        }
    };
    let files = changed.into_iter().zip(&paths).map(describe).collect();

    let (mut places, mut open, mut unjudged) = (Places::new(&disk, cwd), Vec::new(), Vec::new());
    for track in &tracks {
        let dir = relative(cwd, &track.history.dir);
        unjudged.extend(track.history.unsupported.iter().map(|why| format!("`{dir}`: {why}")));
        for finding in findings(session, track, &suspects).reported {
            let is_open = finding.severity >= Severity::Warning;
            let it = places.report(finding, Vec::new());
            let place = format!("`{}:{}` ({})", it.path, it.line, it.rule);
            match it.kind {
                _ if is_open => open.push(place),
                Kind::Unanalysed => unjudged.push(place),
                _ => {}
            }
        }
    }
    let canonical = |name: &str| policy.is_installed(name, &skills).then(|| skills.canonical(name));
    let evidence = Evidence {
        session: id,
        records,
        files,
        is_compared: compared_with.is_some(),
        enforced: enforced(&policy, id, records),
        canonical: &canonical,
        has_linters: !lint::workspace(&disk, &site.root, Some(&site.root)).linters.is_empty(),
        memory: memory(&disk, &site.root),
        findings: open,
        unjudged,
    };
    (audit::audit(&evidence, &mut site.judge_of_runs(records, &site.root)), compared_with)
}

/// What differs from the session's start, or else from git, with what the session is known to have
/// edited.
fn changed_paths(site: &Site, id: &str, records: &[Record]) -> (BTreeSet<String>, Option<String>) {
    let is_own = |record: &Record| !id.is_empty() && record.actor.session == id;
    let started = records.iter().filter(|it| is_own(it)).find_map(|it| match &it.event {
        Event::Started { tree } => Some(tree),
        _ => None,
    });
    let base = Repository::holding(&site.root).and_then(|it| it.default_base()).ok();
    let branch = base.filter(|_| id.is_empty());
    let clean =
        branch.as_ref().map(|it| Tree { commit: Some(it.commit.clone()), ..Tree::default() });
    let then = started.or(clean.as_ref());
    let now = tree_now(&site.root, then);
    let (mut changed, compared_with): (BTreeSet<String>, _) =
        match then.filter(|it| it.commit == now.commit) {
            Some(then) => {
                let name = branch.map_or("the session's start".into(), |it| it.name);
                (then.changed_in(&now).into_iter().map(String::from).collect(), Some(name))
            }
            None if now.commit.is_some() => (now.files.into_keys().collect(), Some("HEAD".into())),
            // With no git and no agent, all of the project is the work.
            None => (now.files.into_keys().filter(|_| id.is_empty()).collect(), None),
        };
    // One that was only proposed may have been turned down, and a comparison would tell.
    let edits = session::edits(records).into_iter().filter(|(record, edit)| {
        is_own(record) && (edit.stage == Stage::Made || compared_with.is_none())
    });
    changed.extend(edits.map(|(_, edit)| edit.path.clone()));
    (changed, compared_with)
}

/// The first category of each of the session's prompts, as the gate enforced it.
fn enforced<'a>(policy: &'a Policy<'_>, id: &str, records: &[Record]) -> Vec<&'a Category> {
    let own = records.iter().filter(|it| policy.enforces_roadmaps && it.actor.session == id);
    let (mut current, mut worked_in) = (None, Vec::new());
    for record in own.filter(|it| !it.actor.is_person()) {
        match &record.event {
            Event::Prompted { categories } => current = categories.first().or(current),
            // A prompt that led to no edit calls for no steps.
            Event::Edited(_) => worked_in.push(current.map_or(policy.fallback(), String::as_str)),
            _ => {}
        }
    }
    policy.categories().iter().filter(|it| worked_in.contains(&it.id.as_str())).collect()
}

fn memory(files: &dyn Snapshot, root: &Path) -> Vec<String> {
    let named = MEMORY_FILES.iter().map(|it| root.join(it)).filter(|it| files.exists(it));
    let folders = MEMORY_FOLDERS.iter().map(|it| root.join(it)).filter(|it| files.exists(it));
    let all = named.chain(folders.flat_map(|dir| files.files_under(&dir)));
    all.map(|it| relative(root, &it)).collect()
}

/// Our plugin or one of our skills, as `init` wrote it, is nobody's work.
fn is_installed_by_init(files: &dyn Snapshot, path: &Path) -> bool {
    (path.ends_with(FILE_NAME) || path.ends_with(Client::Opencode.hooks_path()))
        && files.text(path).is_ok_and(|it| stamp::origin(&it) == stamp::Origin::Untouched)
}
