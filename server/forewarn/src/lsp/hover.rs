//! Hover, with places spelt as the editor can show them.

use std::cell::RefCell;
use std::path::Path;
use std::sync::Arc;

use forewarn_base::Location;
use tower_lsp_server::jsonrpc::Result;
use tower_lsp_server::ls_types::{Hover, HoverContents, MarkupContent, MarkupKind, Position, Uri};

use super::documents::Files;
use super::indexing;
use super::session::Session;

/// Waits a little for the code index, where that has something to add.
pub async fn once_indexed(
    session: &Arc<Session>,
    uri: &Uri,
    position: Position,
) -> Result<Option<Hover>> {
    // Asking may cost a hover of its own, so it is not asked while there is nothing to wait for.
    let needs_index = || {
        session.compute_in(uri, move |session, files, path| {
            Some(session.engine.hover_needs_index(path, files.get(path)?.text.offset(position)))
        })
    };
    let is_complete = indexing::is_current(session)
        || needs_index().await? != Some(true)
        || indexing::catch_up(session).await;
    let hover =
        session.compute_in(uri, move |session, files, path| at(session, files, path, position));
    let mut hover = hover.await?;
    if let Some(Hover { contents: HoverContents::Markup(text), .. }) =
        hover.as_mut().filter(|_| !is_complete)
    {
        text.value += "\n\nThe code is still being indexed, so some uses may be missing.";
    }
    Ok(hover)
}

fn at(session: &Session, files: &mut Files, path: &Path, position: Position) -> Option<Hover> {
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
    for (at, letter) in name.char_indices().filter(|(_, letter)| !letter.is_control()) {
        let is_inside = || {
            name[..at].trim_end_matches('_').ends_with(char::is_alphanumeric)
                && name[at..].trim_start_matches('_').starts_with(char::is_alphanumeric)
        };
        if "\\`*[]<>&|~".contains(letter) || letter == '_' && !is_inside() {
            text.push('\\');
        }
        text.push(letter);
    }
    text
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_an_underscore_that_could_be_markup_is_escaped() {
        assert_eq!(super::as_text("V1__a_b/__init__.py"), r"V1__a_b/\_\_init\_\_.py");
    }
}
