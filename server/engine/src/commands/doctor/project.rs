//! The sections on the project as a whole: its config, git and trust.

use forewarn_host::{Base, BaseKind, GitError, Repository, relative};
use serde_json::json;

use super::{Caller, Entry, Section, Visit};
use crate::CONFIG_FILE;

pub(super) fn configs(visit: &Visit<'_>) -> Section {
    let (mut entries, mut data) = (Vec::new(), Vec::new());
    let mut mistakes = visit.project.mistakes(visit.files);
    mistakes.extend(visit.tracks.iter().flat_map(|it| it.mistakes.clone()));
    for config in visit.project.configs().filter(|it| it.dir().is_some()) {
        let own = mistakes.iter().filter(|it| *it.location().path == *config.path);
        let own: Vec<String> = own.map(|it| it.describe(visit.cwd)).collect();
        let path = relative(visit.cwd, &config.path);
        data.push(json!({"path": path, "mistakes": own}));
        entries.push(Entry::fine(format!("`{path}`")).problems(own));
    }
    if entries.is_empty() {
        entries.push(Entry::idle(format!("No {CONFIG_FILE}, and none is needed")));
    }
    Section { title: "Config", entries, data: ("configs", data.into()) }
}

pub(super) fn git(visit: &Visit<'_>) -> Section {
    let base = Repository::holding(&visit.project.root).and_then(|it| it.default_base());
    let judged = "`check` judges every migration, or those after a `baseline`";
    let entry = match &base {
        Ok(base) => compared_with(base),
        Err(GitError::NoRepository) => Entry::idle("Not a git repository").detail(judged),
        Err(GitError::NoCommits) => Entry::idle("No commits yet").detail(judged),
        Err(cause) => Entry::idle("Git cannot be used")
            .problems([format!("{cause}. Until `git status` works here, {judged}.")]),
    };
    let data = json!({
        "repository": base != Err(GitError::NoRepository),
        "base": base.as_ref().ok().map(|it| &it.name),
        "shallow": base.as_ref().is_ok_and(|it| it.shallow),
    });
    Section { title: "Git", entries: vec![entry], data: ("git", data) }
}

fn compared_with(base: &Base) -> Entry {
    let lack = match base.kind {
        BaseKind::MergeBase => None,
        BaseKind::Tip => Some("No commit is shared with it, so its latest stands in."),
        BaseKind::Head => Some("There is no default branch, so only uncommitted changes are seen."),
    };
    let way_out = match base.shallow {
        true => "This clone is shallow: fetch the full history.",
        false => "Pass `--since` to compare with another commit.",
    };
    Entry::fine(format!("Changes are compared with `{}`", base.name))
        .problems(lack.map(|lack| format!("{lack} {way_out}")))
}

pub(super) fn trust(visit: &Visit<'_>) -> Section {
    let trust = visit.engine.trust(&visit.project.root);
    let decision = trust.as_ref().ok().and_then(|it| it.decision);
    let is_trusted = match visit.caller {
        Caller::Terminal => decision == Some(true),
        caller => caller == Caller::TrustingEditor,
    };
    let entry = match (is_trusted, visit.caller, decision) {
        (true, ..) => Entry::fine("Trusted: an editor may run its linters and migration tool"),
        (_, Caller::Terminal, None) => Entry::idle("Not trusted yet: an editor will ask")
            .detail("`forewarn trust` lets it run the project's linters and migration tool")
            .detail("VS Code follows its own Workspace Trust, and a terminal needs none"),
        (_, Caller::Terminal, _) => Entry::idle("Not trusted: an editor runs none of its code")
            .detail("`forewarn trust` changes that")
            .detail("VS Code follows its own Workspace Trust, and a terminal needs none"),
        _ => Entry::idle("Not trusted: no linter runs, and none was asked for its version")
            .detail("trust the workspace in the editor, or run `forewarn trust`"),
    };
    let entries = vec![entry.problems(trust.err().map(|it| it.to_string()))];
    let data = json!({"trusted": is_trusted, "decision": decision});
    Section { title: "Trust", entries, data: ("trust", data) }
}
