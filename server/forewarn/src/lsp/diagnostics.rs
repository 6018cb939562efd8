//! Findings as diagnostics.

use forewarn_base::{Finding, Related, Severity};
use tower_lsp_server::ls_types::{
    Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, NumberOrString, Range,
};

use super::documents::Files;

/// Each takes reading a file, and an editor shows them all under the message.
const MOST_RELATED: usize = 50;

pub fn diagnostic(finding: &Finding, files: &mut Files) -> Diagnostic {
    let range = files.locate(&finding.location).map(|place| place.range).unwrap_or_default();
    Diagnostic { related_information: related(&finding.related, files), ..placed(finding, range) }
}

/// Without its related places.
pub fn placed(finding: &Finding, range: Range) -> Diagnostic {
    Diagnostic {
        range,
        severity: Some(severity(finding.severity)),
        code: Some(NumberOrString::String(finding.rule.into())),
        source: Some("forewarn".into()),
        message: message(finding),
        ..Diagnostic::default()
    }
}

pub fn severity(severity: Severity) -> DiagnosticSeverity {
    match severity {
        Severity::Error => DiagnosticSeverity::ERROR,
        Severity::Warning => DiagnosticSeverity::WARNING,
        Severity::Info => DiagnosticSeverity::INFORMATION,
        Severity::Hint => DiagnosticSeverity::HINT,
    }
}

pub fn related(all: &[Related], files: &mut Files) -> Option<Vec<DiagnosticRelatedInformation>> {
    let related = all.iter().take(MOST_RELATED).filter_map(|related| {
        let location = files.locate(&related.location)?;
        Some(DiagnosticRelatedInformation { location, message: related.message.clone() })
    });
    Some(related.collect::<Vec<_>>()).filter(|it| !it.is_empty())
}

/// The consequence comes first, since lists and virtual text show one line.
fn message(finding: &Finding) -> String {
    let help = finding.help.as_ref().map(|help| format!("help: {help}"));
    let lines = [Some(finding.message.clone()), finding.label.clone(), help];
    lines.into_iter().flatten().collect::<Vec<_>>().join("\n")
}
