//! The Rust compiler's JSON messages.

use std::path::Path;
use std::sync::Arc;

use forewarn_base::{Edit, Fix, Related, Safety, Severity, TextRange, with_line_ends_of};
use serde::Deserialize;

use crate::{Problem, Source};

const LINK: &str = "for further information visit ";

pub(super) struct Places<'a> {
    pub(super) source: &'a dyn Fn(&str) -> Arc<Source>,
    /// What lies outside is a dependency or the standard library.
    pub(super) dir: &'a Path,
}

#[derive(Deserialize)]
pub(super) struct Diagnostic {
    message: String,
    level: String,
    code: Option<Code>,
    spans: Vec<Span>,
    children: Vec<Diagnostic>,
    rendered: Option<String>,
}

#[derive(Deserialize)]
struct Code {
    code: String,
}

#[derive(Deserialize)]
struct Span {
    file_name: String,
    byte_start: usize,
    byte_end: usize,
    is_primary: bool,
    label: Option<String>,
    suggested_replacement: Option<String>,
    suggestion_applicability: Option<String>,
    expansion: Option<Box<Expansion>>,
}

#[derive(Deserialize)]
struct Expansion {
    span: Span,
    macro_decl_name: String,
}

impl Span {
    fn place(&self, places: &Places<'_>) -> (Arc<Source>, TextRange) {
        let source = (places.source)(&self.file_name);
        let range = source.saved_range(self.byte_start, self.byte_end).unwrap_or_default();
        (source, range)
    }

    /// Itself, then each call of a macro that led to it.
    fn outwards(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |it| Some(&it.expansion.as_ref()?.span))
    }

    fn in_project(&self, places: &Places<'_>) -> Option<&Self> {
        let is_own = |it: &&Self| {
            !it.file_name.starts_with('<')
                && (places.source)(&it.file_name).path.starts_with(places.dir)
        };
        self.outwards().find(is_own)
    }

    fn related(&self, places: &Places<'_>, message: &str) -> Option<Related> {
        let (source, range) = self.in_project(places)?.place(places);
        Some(Related { location: source.location(range), message: message.into() })
    }
}

impl Diagnostic {
    /// The compiler broke, or its config is broken.
    pub(super) fn is_crash(&self) -> bool {
        self.level.contains("internal compiler error")
            || self.level == "error" && self.message.contains("Clippy's configuration file")
    }

    pub(super) fn error_text(&self) -> Option<&str> {
        self.level.starts_with("error").then(|| self.rendered.as_deref().unwrap_or(&self.message))
    }

    /// A lint without a place is put on the manifest. Other messages without one are not findings.
    pub(super) fn problem(&self, places: &Places<'_>, manifest: &str) -> Option<Problem> {
        let severity = match self.level.as_str() {
            "error" => Severity::Error,
            "warning" => Severity::Warning,
            _ => return None,
        };
        let code = self.code.as_ref().map(|it| it.code.clone());
        let primaries = self.spans.iter().filter(|it| it.is_primary);
        let primary =
            primaries.min_by_key(|it| (it.file_name != self.spans[0].file_name, it.byte_start));
        let shown = primary.map(|it| it.in_project(places).unwrap_or(it));
        let (source, range) = match shown {
            Some(span) => span.place(places),
            None if code.is_some() => ((places.source)(manifest), TextRange::default()),
            None => return None,
        };
        let mut problem =
            Problem { code, severity, ..Problem::error(&source, range, &self.message) };
        let mut help: Vec<String> = primary.and_then(|it| it.label.clone()).into_iter().collect();

        for span in
            self.spans.iter().filter(|it| !primary.is_some_and(|own| std::ptr::eq(own, *it)))
        {
            problem.related.extend(span.label.as_ref().and_then(|it| span.related(places, it)));
        }
        let calls =
            shown.into_iter().flat_map(Span::outwards).filter_map(|it| it.expansion.as_ref());
        if let Some(call) = calls.filter(|it| it.macro_decl_name.ends_with('!')).last() {
            let message = format!("`{}` is called here", call.macro_decl_name);
            problem.related.extend(call.span.related(places, &message));
        }
        for child in &self.children {
            if let Some(url) = child.message.strip_prefix(LINK) {
                problem.url = Some(url.into());
            } else if child.spans.iter().any(|it| it.suggested_replacement.is_some()) {
                let fixes = child.fixes(&source, places);
                help.push(fixes.first().map_or(&child.message, |it| &it.title).clone());
                problem.fixes.extend(fixes);
            } else if !child.is_about_level() {
                match child.spans.first().and_then(|it| it.related(places, &child.message)) {
                    Some(related) => problem.related.push(related),
                    None => help.push(child.message.clone()),
                }
            }
        }
        help.retain(|it| !it.is_empty());
        problem.help = (!help.is_empty()).then(|| help.join("\n"));
        let is_numbered = |it: &&str| it.starts_with('E') && it[1..].parse::<u16>().is_ok();
        if let Some(code) = problem.code.as_deref().filter(is_numbered) {
            problem.url = Some(format!("https://doc.rust-lang.org/error_codes/{code}.html"));
        }
        Some(problem)
    }

    /// Where a lint was switched on. It is said only the first time, and not about the code.
    fn is_about_level(&self) -> bool {
        [
            "on by default",
            "` implied by `",
            "the lint level is defined",
            "to override `",
            "on the command line",
        ]
        .iter()
        .any(|it| self.message.contains(it))
    }

    /// A suggestion's spans are the parts of one fix, or of several to choose from if they overlap.
    fn fixes(&self, own: &Source, places: &Places<'_>) -> Vec<Fix> {
        let mut choices: Vec<Vec<Edit>> = Vec::new();
        for span in &self.spans {
            let range = own.saved_range(span.byte_start, span.byte_end);
            let is_own = (places.source)(&span.file_name).path == own.path;
            let (Some(range), Some(text), true) = (range, &span.suggested_replacement, is_own)
            else {
                return Vec::new();
            };
            let clashes = |it: &Edit| {
                let other = it.location.range;
                other == range || other.start < range.end && range.start < other.end
            };
            let edit = own.edit(range, with_line_ends_of(&own.text, text));
            match choices.last_mut().filter(|it| !it.iter().any(clashes)) {
                Some(edits) => edits.push(edit),
                None => choices.push(vec![edit]),
            }
        }
        let is_sure =
            |it: &Span| it.suggestion_applicability.as_deref() == Some("MachineApplicable");
        let is_safe = choices.len() == 1 && self.spans.iter().all(is_sure);
        let fix = |mut edits: Vec<Edit>| {
            edits.sort_by_key(|it| it.location.range);
            let title = match &edits[..] {
                [edit] if !edit.text.trim().is_empty() && !edit.text.trim().contains('\n') => {
                    format!("{}: `{}`", self.message, edit.text.trim())
                }
                _ => self.message.clone(),
            };
            Fix { title, safety: if is_safe { Safety::Safe } else { Safety::NeedsReview }, edits }
        };
        choices.into_iter().map(fix).collect()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn suggestions_for_one_place_are_choices_and_none_is_safe() {
        let span = |start: usize, end: usize, text: Option<&str>| {
            json!({"file_name": "/p/a.rs", "byte_start": start, "byte_end": end, "is_primary": true,
                   "suggested_replacement": text, "suggestion_applicability": "MachineApplicable"})
        };
        let imports = [span(3, 3, Some("use a::B;\n")), span(3, 3, Some("use c::B;\n"))];
        let child = json!({"level": "help", "message": "import", "spans": imports, "children": []});
        let error = json!({"level": "error", "message": "no `B`", "code": {"code": "E0412"},
                           "spans": [span(5, 6, None)], "children": [child]});
        let source =
            |path: &str| Arc::new(Source::new(Path::new(path), "\r\nB".into()).with_mark(true));
        let places = Places { source: &source, dir: Path::new("/p") };
        let found = Diagnostic::deserialize(error).unwrap().problem(&places, "").unwrap();
        assert_eq!(&found.source.text[found.range], "B");
        let fixes: Vec<_> = found.fixes.iter().map(|it| (&*it.edits[0].text, it.safety)).collect();
        assert_eq!(fixes, ["use a::B;\r\n", "use c::B;\r\n"].map(|it| (it, Safety::NeedsReview)));
    }
}
