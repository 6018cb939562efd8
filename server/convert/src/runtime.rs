//! Functions that a spec gets where Playwright's nearest call means something else. Only those
//! that it uses are written, at its end.

use crate::syntax::mentions;
use crate::writer::Writer;

/// Blank lines part them. `/*:` and `*/` surround what only TypeScript gets.
const SOURCE: &str = include_str!("runtime.js");

/// Each function's name and text.
pub fn functions() -> impl Iterator<Item = (&'static str, &'static str)> {
    SOURCE.split("\n\n").filter_map(|text| {
        Some((text.split_once("function ")?.1.split_once('(')?.0, text.trim_end()))
    })
}

impl Writer<'_> {
    /// Asks for a function, and those that it calls.
    pub fn runtime(&mut self, name: &str) -> &'static str {
        let Some((name, text)) = functions().find(|it| it.0 == name) else { return "" };
        if self.runtime.insert(name) {
            for (other, _) in functions().filter(|it| text.contains(&format!("{}(", it.0))) {
                self.runtime(other);
            }
        }
        name
    }

    /// `body` decides, since a statement that asked for one may have been marked after all.
    pub fn runtime_text(&self, body: &str) -> String {
        let mut wanted: Vec<&str> = Vec::new();
        // A function stands before those that it calls.
        for (name, text) in functions().filter(|it| self.runtime.contains(it.0)) {
            if mentions(body, name) || wanted.iter().any(|it| mentions(it, name)) {
                wanted.push(text);
            }
        }
        let text: String = wanted.iter().map(|it| format!("\n{it}\n")).collect();
        let mut pieces = text.split("/*:");
        let first = pieces.next().unwrap_or_default().to_owned();
        pieces.filter_map(|it| it.split_once("*/")).fold(first, |all, (kind, rest)| {
            if self.is_typescript { format!("{all}:{kind}{rest}") } else { all + rest }
        })
    }
}
