//! Hover, with places spelt as the editor can show them.

use std::cell::RefCell;
use std::path::Path;

use forewarn_base::Location;
use tower_lsp_server::ls_types::{Hover, HoverContents, MarkupContent, MarkupKind, Position};

use super::documents::Files;
use super::session::Session;

pub fn at(session: &Session, files: &mut Files, path: &Path, position: Position) -> Option<Hover> {
    let features = session.features();
    let text = files.get(path)?.text.clone();
    let files = RefCell::new(files);
    let place = |location: &Location| {
        let name = as_text(&short_name(&location.path, path));
        let Some(found) = files.borrow_mut().locate(location) else { return name };
        let line = found.range.start.line + 1;
        if features.hover_links {
            format!("[{name}:{line}](<{}#L{line}>)", found.uri.as_str())
        } else {
            format!("{name}:{line}")
        }
    };
    let hover = session.engine.hover(path, text.offset(position), &place)?;
    let kind = if features.plain_hover { MarkupKind::PlainText } else { MarkupKind::Markdown };
    Some(Hover {
        contents: HoverContents::Markup(MarkupContent { kind, value: hover.markdown }),
        range: Some(text.range(hover.range)),
    })
}

/// The part of a path that differs from the current file's. A file name alone would not do:
/// under Prisma and Diesel every migration has the same one.
pub fn short_name(path: &Path, current: &Path) -> String {
    let short = current.ancestors().skip(1).find_map(|dir| path.strip_prefix(dir).ok());
    short.unwrap_or(path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// An underscore within a word is not markup, and terminal editors would show its backslash.
fn as_text(name: &str) -> String {
    let mut text = String::new();
    for letter in name.chars().filter(|letter| !letter.is_control()) {
        if "\\`*[]<>&|~".contains(letter) {
            text.push('\\');
        }
        text.push(letter);
    }
    text
}
