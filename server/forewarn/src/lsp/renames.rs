//! A fix that renames files. The editor does the renaming, so that open buffers follow.

use forewarn_engine::Offer;
use tower_lsp_server::ls_types::{
    DocumentChangeOperation, DocumentChanges, RenameFile, ResourceOp, WorkspaceEdit,
};

use super::actions::workspace_edit;
use super::documents::Files;
use super::session::Session;
use super::uri;

/// The editor's part of a fix. Nothing if this editor cannot do it.
pub fn edit_of(session: &Session, files: &mut Files, offer: &Offer) -> Option<WorkspaceEdit> {
    let mut edit = workspace_edit(session, files, &offer.edits)?;
    if offer.renames.is_empty() {
        return Some(edit);
    }
    let edits = edit.document_changes.take().filter(|_| session.features().renames_files)?;
    let DocumentChanges::Edits(edits) = edits else { return None };
    let mut operations: Vec<_> = edits.into_iter().map(DocumentChangeOperation::Edit).collect();
    for (old, new) in &offer.renames {
        let (old_uri, new_uri) = (uri::from_path(old)?, uri::from_path(new)?);
        let rename = RenameFile { old_uri, new_uri, options: None, annotation_id: None };
        operations.push(DocumentChangeOperation::Op(ResourceOp::Rename(rename)));
    }
    Some(WorkspaceEdit { document_changes: Some(DocumentChanges::Operations(operations)), ..edit })
}
