//! What this editor can do, from its capabilities and `initializationOptions`.

use serde_json::Value;
use tower_lsp_server::ls_types::{InitializeParams, MarkupKind, ResourceOperationKind};

#[derive(Default)]
pub struct Features {
    /// Offers the choices of `window/showMessageRequest`.
    pub prompts: bool,
    pub shows_documents: bool,
    pub versioned_edits: bool,
    pub renames_files: bool,
    pub creates_progress: bool,
    pub refreshes_hints: bool,
    pub registers_formatting: bool,
    /// Asks for a code action's edit once it is chosen.
    pub resolves_edits: bool,
    /// The editor's own trust in the workspace. Nothing if it has no such notion.
    pub trusted: Option<bool>,
    pub plain_hover: bool,
    /// Places in a hover may be links. Terminal editors would spell out the whole URI.
    pub hover_links: bool,
    /// Presents a command's result or error. For other editors they become messages.
    pub shows_reports: bool,
    /// Takes `forewarn/refused` and `forewarn/gateChanged`.
    pub follows_gate: bool,
    /// The editor's own command that asks for a name, since the protocol has no text input.
    pub new_migration_command: Option<String>,
}

impl Features {
    pub fn of(params: &InitializeParams) -> Self {
        let options = params.initialization_options.as_ref().unwrap_or(&Value::Null);
        let can = &params.capabilities;
        let window = can.window.as_ref();
        let edits = can.workspace.as_ref().and_then(|can| can.workspace_edit.as_ref());
        let hover = can.text_document.as_ref().and_then(|can| can.hover.as_ref());
        let formats = hover.and_then(|can| can.content_format.as_ref());
        let documents = window.and_then(|can| can.show_document.as_ref());
        let hints = can.workspace.as_ref().and_then(|can| can.inlay_hint.as_ref());
        let formatting = can.text_document.as_ref().and_then(|can| can.formatting.as_ref());
        let actions = can.text_document.as_ref().and_then(|can| can.code_action.as_ref());
        Self {
            prompts: window.is_some_and(|can| can.show_message.is_some()),
            shows_documents: documents.is_some_and(|can| can.support),
            versioned_edits: edits.is_some_and(|can| can.document_changes == Some(true)),
            renames_files: edits
                .and_then(|can| can.resource_operations.as_ref())
                .is_some_and(|can| can.contains(&ResourceOperationKind::Rename)),
            creates_progress: window.is_some_and(|can| can.work_done_progress == Some(true)),
            refreshes_hints: hints.is_some_and(|can| can.refresh_support == Some(true)),
            registers_formatting: formatting
                .is_some_and(|can| can.dynamic_registration == Some(true)),
            resolves_edits: actions
                .and_then(|can| can.resolve_support.as_ref())
                .is_some_and(|can| can.properties.iter().any(|it| it == "edit")),
            trusted: options["trusted"].as_bool(),
            plain_hover: formats.is_some_and(|formats| !formats.contains(&MarkupKind::Markdown)),
            hover_links: options["hoverLinks"] == true,
            shows_reports: options["showsReports"] == true,
            follows_gate: options["followsGate"] == true,
            new_migration_command: options["newMigrationCommand"].as_str().map(str::to_owned),
        }
    }
}

/// From `initializationOptions`, or from the `forewarn` section of the editor's settings.
pub fn disabled_linters(options: &Value) -> Option<Vec<String>> {
    let names = options["disabledLinters"].as_array()?;
    Some(names.iter().filter_map(Value::as_str).map(str::to_owned).collect())
}
