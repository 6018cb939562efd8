//! Typing: text, special keys, and the modifiers that are held over them.

use crate::statements::Lines;
use crate::syntax::{operand, quoted};
use crate::table::Table;
use crate::writer::Writer;

pub const TABLES: &[&Table] = &[&CYPRESS, &SELENIUM];

pub const CYPRESS: Table = Table {
    name: "type",
    rows: &[
        ("enter", "Enter"),
        ("esc", "Escape"),
        ("backspace", "Backspace"),
        ("del", "Delete"),
        ("insert", "Insert"),
        ("home", "Home"),
        ("end", "End"),
        ("pageup", "PageUp"),
        ("pagedown", "PageDown"),
        ("uparrow", "ArrowUp"),
        ("downarrow", "ArrowDown"),
        ("leftarrow", "ArrowLeft"),
        ("rightarrow", "ArrowRight"),
        ("selectall", "ControlOrMeta+a"),
        ("movetostart", "ControlOrMeta+Home"),
        ("movetoend", "ControlOrMeta+End"),
        ("ctrl", "Control"),
        ("control", "Control"),
        ("shift", "Shift"),
        ("alt", "Alt"),
        ("option", "Alt"),
        ("meta", "Meta"),
        ("cmd", "Meta"),
        ("command", "Meta"),
    ],
};

pub const SELENIUM: Table = Table {
    name: "Key",
    rows: &[
        ("ENTER", "Enter"),
        ("RETURN", "Enter"),
        ("TAB", "Tab"),
        ("ESCAPE", "Escape"),
        ("SPACE", "Space"),
        ("BACK_SPACE", "Backspace"),
        ("DELETE", "Delete"),
        ("HOME", "Home"),
        ("END", "End"),
        ("PAGE_UP", "PageUp"),
        ("PAGE_DOWN", "PageDown"),
        ("ARROW_UP", "ArrowUp"),
        ("ARROW_DOWN", "ArrowDown"),
        ("ARROW_LEFT", "ArrowLeft"),
        ("ARROW_RIGHT", "ArrowRight"),
        ("UP", "ArrowUp"),
        ("DOWN", "ArrowDown"),
        ("LEFT", "ArrowLeft"),
        ("RIGHT", "ArrowRight"),
        ("CONTROL", "Control"),
        ("SHIFT", "Shift"),
        ("ALT", "Alt"),
        ("META", "Meta"),
        ("COMMAND", "Meta"),
    ],
};

pub enum Stroke {
    /// Code that gives the text.
    Text(String),
    /// A modifier is held until `Release`, or the end.
    Key(String),
    Release,
}

impl Writer<'_> {
    /// Calls that each give a promise. Only the first goes to `field` by itself, as Tab moves on.
    pub fn typing(&mut self, field: &str, strokes: Vec<Stroke>) -> Lines {
        let (mut calls, mut held, mut is_spent) = (Vec::new(), String::new(), true);
        let mut is_focused = false;
        for stroke in strokes {
            let keys = match stroke {
                Stroke::Release => {
                    held.clear();
                    continue;
                }
                Stroke::Key(key) if ["Control", "Shift", "Alt", "Meta"].contains(&&*key) => {
                    (held, is_spent) = (format!("{held}{key}+"), false);
                    continue;
                }
                Stroke::Key(key) => vec![key],
                Stroke::Text(code) if held.is_empty() => {
                    calls.push(match is_focused {
                        true => format!("page.keyboard.type({code})"),
                        false => format!("{}({field}, {code})", self.runtime("appendText")),
                    });
                    is_focused = true;
                    continue;
                }
                Stroke::Text(code) => {
                    let text =
                        code.strip_prefix(['\'', '"']).and_then(|it| it.strip_suffix(['\'', '"']));
                    let text = text
                        .filter(|it| it.chars().all(|it| it.is_ascii_alphanumeric() || it == ' '));
                    let text =
                        text.ok_or("a modifier is held over text that is not plain letters")?;
                    let is_shifted = held == "Shift+" && !self.is_cypress();
                    let text = if is_shifted { text.to_uppercase() } else { text.to_owned() };
                    text.chars().map(String::from).collect()
                }
            };
            if !std::mem::replace(&mut is_focused, true) {
                calls.push(format!("{}({field})", self.runtime("focusAtEnd")));
            }
            calls.extend(keys.iter().map(|key| {
                format!("page.keyboard.press({})", key_literal(&format!("{held}{key}")))
            }));
            is_spent = true;
        }
        if !is_spent {
            calls.push(format!(
                "{}.press({})",
                operand(field),
                key_literal(held.trim_end_matches('+'))
            ));
        }
        if calls.is_empty() {
            calls.push(format!("{}({field})", self.runtime("focusAtEnd")));
        }
        Ok(calls)
    }
}

fn key_literal(key: &str) -> String {
    if key.contains(['\'', '\\']) { quoted(key) } else { format!("'{key}'") }
}
