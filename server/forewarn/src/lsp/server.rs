//! The protocol's methods, each handed to the module that does the job.

use std::path::PathBuf;
use std::sync::Arc;

use forewarn_engine::{Status, linting};
use serde_json::Value;
use tower_lsp_server::jsonrpc::{Error, Result};
use tower_lsp_server::ls_types::*;
use tower_lsp_server::{Client, LanguageServer};

use super::features::{Features, disabled_linters};
use super::publisher::{Event, Publisher};
use super::session::Session;
use super::{actions, commands, completion, fixes, hints, hover, indexing, lint, progress, uri};

pub struct Backend(Arc<Session>);

impl Backend {
    pub fn new(client: Client) -> Self {
        let (sender, receiver) = tokio::sync::mpsc::unbounded_channel();
        let (lint_sender, lint_receiver) = tokio::sync::mpsc::unbounded_channel();
        let session = Arc::new(Session::new(client, sender, lint_sender));
        tokio::spawn(lint::run(Arc::clone(&session), lint_receiver));
        tokio::spawn(indexing::run(Arc::clone(&session)));
        tokio::spawn(Publisher::new(Arc::clone(&session), receiver).run());
        Self(session)
    }

    pub fn session(&self) -> Arc<Session> {
        Arc::clone(&self.0)
    }

    pub async fn cancel_progress(&self, params: WorkDoneProgressCancelParams) {
        progress::cancel(&self.0, &params.token);
    }

    pub async fn status(&self, file: TextDocumentIdentifier) -> Result<Option<Status>> {
        let Some(path) = uri::to_path(&file.uri) else { return Ok(None) };
        self.0.compute(move |session, _| session.engine.status(&path)).await
    }

    pub async fn linters(&self, file: TextDocumentIdentifier) -> Result<Vec<String>> {
        let Some(path) = uri::to_path(&file.uri) else { return Ok(Vec::new()) };
        self.0
            .compute(move |session, _| session.linting.names_for(&lint::setting(session), &path))
            .await
    }

    pub async fn gated(&self, file: TextDocumentIdentifier) -> Result<bool> {
        let Some(path) = uri::to_path(&file.uri) else { return Ok(false) };
        self.0.compute(move |session, _| session.gating.covers(&path)).await
    }

    pub async fn unreadable(&self, params: Value) -> Result<()> {
        let reason = params["reason"].as_str().unwrap_or_default();
        Err(Error {
            message: format!("ignored a message: {reason}").into(),
            ..Error::parse_error()
        })
    }
}

impl LanguageServer for Backend {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        self.0.features.get_or_init(|| Features::of(&params));
        self.0.state().roots = roots(&params);
        let disabled = params.initialization_options.as_ref().and_then(disabled_linters);
        self.0.state().disabled_linters = disabled.unwrap_or_default();
        let version = Some(env!("CARGO_PKG_VERSION").into());
        Ok(InitializeResult {
            capabilities: capabilities(self.0.features()),
            server_info: Some(ServerInfo { name: "forewarn".into(), version }),
            ..InitializeResult::default()
        })
    }

    async fn shutdown(&self) -> Result<()> {
        progress::stop_all(&self.0);
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        let TextDocumentItem { uri, version, text, .. } = params.text_document;
        self.0.notify(Event::LookAtDisk);
        self.0.open(uri, version, &text);
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        let file = params.text_document;
        self.0.edit(&file.uri, file.version, params.content_changes);
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.0.close(params.text_document.uri);
    }

    async fn did_save(&self, params: DidSaveTextDocumentParams) {
        if let Some(path) = uri::to_path(&params.text_document.uri) {
            self.0.tell_linters(linting::Event::Saved(path));
        }
        self.0.notify(Event::LookAtDisk);
    }

    async fn did_change_watched_files(&self, _: DidChangeWatchedFilesParams) {
        self.0.notify(Event::LookAtDisk);
    }

    /// All other settings live in forewarn.toml, so that every front end agrees.
    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        if let Some(names) = disabled_linters(&params.settings["forewarn"]) {
            self.0.state().disabled_linters = names;
            self.0.tell_linters(linting::Event::LookAround);
        }
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        let (added, removed) = (paths(&params.event.added), paths(&params.event.removed));
        let roots = &mut self.0.state().roots;
        roots.retain(|root| !removed.contains(root) && !added.contains(root));
        roots.extend(added);
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        let TextDocumentPositionParams { text_document, position } =
            params.text_document_position_params;
        hover::once_indexed(&self.0, &text_document.uri, position).await
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position;
        let progress = progress::Progress::background(&self.0, "Finding uses".into());
        let task = progress.task();
        let places = self.0.compute_in(&text_document.uri, move |session, files, path| {
            let (roots, offset) =
                (session.state().roots.clone(), files.get(path)?.text.offset(position));
            let mut found = session.engine.references(&roots, path, offset, &*task);
            if params.context.include_declaration {
                found.splice(0..0, session.engine.definitions(path, offset));
            }
            (!found.is_empty()).then(|| found.iter().filter_map(|it| files.locate(it)).collect())
        });
        places.await
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position;
        // Not `compute_in`: the user types on, and the editor narrows the list down itself.
        let Some(path) = uri::to_path(&text_document.uri) else { return Ok(None) };
        let items =
            self.0.compute(move |session, files| completion::at(session, files, &path, position));
        Ok(items.await?.map(Into::into))
    }

    async fn goto_definition(
        &self,
        params: GotoDefinitionParams,
    ) -> Result<Option<GotoDefinitionResponse>> {
        let TextDocumentPositionParams { text_document, position } =
            params.text_document_position_params;
        let places = self.0.compute_in(&text_document.uri, move |session, files, path| {
            let found = session.engine.definitions(path, files.get(path)?.text.offset(position));
            let places: Vec<Location> = found.iter().filter_map(|it| files.locate(it)).collect();
            (!places.is_empty()).then(|| places.into())
        });
        places.await
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        let hints = self.0.compute_in(&params.text_document.uri, move |session, files, path| {
            hints::within(session, files, path, params.range)
        });
        hints.await
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        let uri = params.text_document.uri.clone();
        let fix_all = lint::actions::fix_all(&self.0, &params).await.map(Into::into);
        let actions = self.0.compute_in(&uri, move |session, files, path| {
            Some(actions::at(session, files, path, &params).into_iter().chain(fix_all).collect())
        });
        actions.await
    }

    async fn code_action_resolve(&self, action: CodeAction) -> Result<CodeAction> {
        lint::actions::resolve(&self.0, action).await
    }

    async fn formatting(&self, params: DocumentFormattingParams) -> Result<Option<Vec<TextEdit>>> {
        lint::formatting::format(&self.0, &params.text_document.uri).await
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        commands::execute(&self.0, params).await.map(Some)
    }
}

fn paths(folders: &[WorkspaceFolder]) -> Vec<PathBuf> {
    folders.iter().filter_map(|folder| uri::to_path(&folder.uri)).collect()
}

#[expect(deprecated, reason = "some clients send only `rootUri`")]
fn roots(params: &InitializeParams) -> Vec<PathBuf> {
    match params.workspace_folders.as_deref() {
        None | Some([]) => params.root_uri.iter().filter_map(uri::to_path).collect(),
        Some(folders) => paths(folders),
    }
}

fn capabilities(features: &Features) -> ServerCapabilities {
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::INCREMENTAL),
        save: Some(TextDocumentSyncSaveOptions::Supported(true)),
        ..Default::default()
    };
    let code_actions = CodeActionOptions {
        code_action_kinds: Some(vec![
            CodeActionKind::QUICKFIX,
            actions::NEW_MIGRATION,
            actions::GENERATE_DOWN,
            actions::CONVERT,
            lint::actions::FIX_ALL,
        ]),
        resolve_provider: Some(true),
        ..Default::default()
    };
    let folders = WorkspaceFoldersServerCapabilities {
        supported: Some(true),
        change_notifications: Some(OneOf::Left(true)),
    };
    ServerCapabilities {
        position_encoding: Some(PositionEncodingKind::UTF16),
        text_document_sync: Some(sync.into()),
        hover_provider: Some(true.into()),
        completion_provider: Some(CompletionOptions {
            trigger_characters: Some(vec![".".into()]),
            ..Default::default()
        }),
        definition_provider: Some(OneOf::Left(true)),
        references_provider: Some(OneOf::Left(true)),
        inlay_hint_provider: Some(OneOf::Left(true)),
        code_action_provider: Some(code_actions.into()),
        document_formatting_provider: (!features.registers_formatting).then_some(OneOf::Left(true)),
        execute_command_provider: Some(ExecuteCommandOptions {
            commands: [forewarn_engine::Command::ids(), vec![fixes::COMMAND.into()]].concat(),
            work_done_progress_options: WorkDoneProgressOptions { work_done_progress: Some(true) },
        }),
        workspace: Some(WorkspaceServerCapabilities {
            workspace_folders: Some(folders),
            ..Default::default()
        }),
        ..Default::default()
    }
}
