//! Formatting by the project's formatter, offered only for the files that have one.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use forewarn_base::Edit;
use serde_json::json;
use tower_lsp_server::jsonrpc::Result;
use tower_lsp_server::ls_types::{Registration, TextEdit, Unregistration, Uri};

use super::setting;
use crate::lsp::commands::failed;
use crate::lsp::progress::Progress;
use crate::lsp::session::Session;

const METHOD: &str = "textDocument/formatting";

pub async fn format(session: &Arc<Session>, uri: &Uri) -> Result<Option<Vec<TextEdit>>> {
    let progress = Progress::background(session, "Formatting".into());
    let task = progress.task();
    let edits = session.compute_in(uri, move |session, files, path| {
        let text = &files.get(path)?.text;
        let edits =
            session.linting.format(&setting(session), path, &text.contents().into(), &*task);
        let placed = |edit: Edit| TextEdit::new(text.range(edit.location.range), edit.text);
        Some(edits.map(|edits| edits.into_iter().map(placed).collect::<Vec<TextEdit>>()))
    });
    Ok(edits.await?.transpose().map_err(failed)?.filter(|edits| !edits.is_empty()))
}

/// An editor that knows of two formatters for a file makes the user choose, so each file is
/// claimed by itself.
#[derive(Default)]
pub struct Registrations {
    ids: BTreeMap<PathBuf, String>,
    count: usize,
}

impl Registrations {
    pub fn update(&mut self, session: &Session, files: &BTreeSet<PathBuf>) {
        if !session.features().registers_formatting {
            return;
        }
        let gone = self.ids.extract_if(.., |path, _| !files.contains(path));
        let gone: Vec<_> =
            gone.map(|(_, id)| Unregistration { id, method: METHOD.into() }).collect();
        let mut new = Vec::new();
        for path in files {
            if !self.ids.contains_key(path) {
                self.count += 1;
                let id = format!("forewarn/formatting/{}", self.count);
                self.ids.insert(path.clone(), id.clone());
                let selector = json!([{"scheme": "file", "pattern": pattern(path)}]);
                let register_options = Some(json!({"documentSelector": selector}));
                new.push(Registration { id, method: METHOD.into(), register_options });
            }
        }
        // Not awaited, since an editor may never answer. If it refuses, there is nothing to mend.
        if !gone.is_empty() {
            let client = session.client.clone();
            tokio::spawn(async move { client.unregister_capability(gone).await });
        }
        if !new.is_empty() {
            let client = session.client.clone();
            tokio::spawn(async move { client.register_capability(new).await });
        }
    }
}

/// Editors agree on no way to escape a glob, so a special character becomes "any one".
fn pattern(path: &Path) -> String {
    let path = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let rest = path.split_once('/').map_or(&*path, |(_drive, rest)| rest);
    format!("**/{}", rest.replace(['[', ']', '{', '}', '*', ',', '\\'], "?"))
}
