//! The linters' problems as diagnostics.

use std::path::Path;

use forewarn_engine::linting::{Remark, Shown};
use tower_lsp_server::ls_types::{CodeDescription, Diagnostic, NumberOrString};

use crate::lsp::diagnostics::{related, severity};
use crate::lsp::documents::Files;
use crate::lsp::position::Text;
use crate::lsp::session::Session;
use crate::lsp::uri;

pub fn shown(session: &Session, path: &Path, text: &Text) -> Shown {
    session.linting.shown(path, &text.contents().into())
}

pub fn diagnostic(remark: &Remark, text: &Text, files: &mut Files) -> Diagnostic {
    let help = remark.help.as_ref().map(|help| format!("\nhelp: {help}"));
    let href = remark.url.as_ref().and_then(|url| uri::escape(url).parse().ok());
    Diagnostic {
        range: text.range(remark.range),
        severity: Some(severity(remark.severity)),
        code: remark.code.clone().map(NumberOrString::String),
        code_description: href.map(|href| CodeDescription { href }),
        source: Some(remark.linter.clone()),
        message: format!("{}{}", remark.message, help.unwrap_or_default()),
        related_information: related(&remark.related, files),
        ..Diagnostic::default()
    }
}
