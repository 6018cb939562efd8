//! What `init` puts into the clients' settings, as changes to texts that can be taken back.

mod client;
mod hooks;
mod json;
mod program;
mod server;
mod table;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use forewarn_base::with_line_ends_of;
use serde_json::Value;

pub use self::client::Client;
use self::json::Document;
pub use self::program::Program;
pub use self::table::Table;
use crate::skills::stamp::{Origin, origin};

/// What a file had before `init` that would otherwise pass for `init`'s doing: an empty object with
/// the spaces inside it, or an entry just like ours. Keys are JSON pointers. It holds no setting.
pub type Found = BTreeMap<String, String>;

/// In [`Found`], the file itself, which was blank.
const BLANK_FILE: &str = "file";

/// One thing that `init` adds to a file.
#[derive(Clone, Debug)]
pub enum Piece {
    Hooks(Client, Program),
    /// Our MCP server's entry, in this object of a JSON file.
    Server {
        section: &'static str,
        entry: Value,
    },
    Table(Table),
    /// A whole file, with its stamp.
    File(String),
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Edit {
    /// None if there is to be no file.
    pub text: Option<String>,
    /// What was added or removed. It quotes nothing of the user's, which may be secret.
    pub what: Vec<String>,
    /// What was left alone, and why.
    pub notes: Vec<String>,
}

impl Piece {
    /// `is_first` says that `init` has not been here, so that all in the file is the user's. An
    /// error is a clause on what is wrong with the file.
    pub fn add(
        &self,
        text: Option<&str>,
        found: &mut Found,
        is_first: bool,
    ) -> Result<Edit, String> {
        let old = text.unwrap_or_default();
        if text.is_none() || is_first {
            found.clear();
        }
        if text.is_some_and(|it| it.trim().is_empty()) {
            found.insert(BLANK_FILE.into(), String::new());
        }
        let mut edit = Edit::default();
        let new = match self {
            Self::Hooks(client, program) => {
                let mut document = Document::open(old)?;
                hooks::add((*client, program), &mut document, found, is_first, &mut edit)?;
                document.into_text()
            }
            Self::Server { section, entry } => {
                let mut document = Document::open(old)?;
                server::add((section, entry), &mut document, found, is_first, &mut edit)?;
                document.into_text()
            }
            Self::Table(table) => table.add(old, &mut edit)?,
            Self::File(ours) => match text.map(origin) {
                None | Some(Origin::Untouched) => with_line_ends_of(old, ours),
                Some(other) => edit.keeping(old, other),
            },
        };
        Ok(Edit { text: Some(new), ..edit })
    }

    pub fn remove(&self, text: &str, found: &Found) -> Result<Edit, String> {
        let mut edit = Edit::default();
        let new = match self {
            // Whatever is wrong with it is then none of our business.
            _ if !text.to_lowercase().contains("forewarn") => text.to_owned(),
            Self::Hooks(client, _) => {
                let mut document = Document::open(text)?;
                hooks::remove(*client, &mut document, found, &mut edit)?;
                document.into_text()
            }
            Self::Server { section, entry } => {
                let mut document = Document::open(text)?;
                server::remove((section, entry), &mut document, found, &mut edit)?;
                document.into_text()
            }
            Self::Table(table) => table.remove(text, &mut edit)?,
            Self::File(_) => match origin(text) {
                Origin::Untouched => return Ok(edit),
                Origin::Edited => edit.keeping(text, Origin::Edited),
                Origin::Foreign => text.to_owned(),
            },
        };
        let is_gone = new != text && new.is_empty() && !found.contains_key(BLANK_FILE);
        Ok(Edit { text: (!is_gone).then_some(new), ..edit })
    }

    /// Whether the file has some of it, from `init` or from the user's hand.
    pub fn is_in(&self, text: &str) -> Result<bool, String> {
        Ok(match self {
            Self::Hooks(client, _) => self.missing_events(text)?.len() < client.events().len(),
            Self::Server { section, .. } => {
                !Document::open(text)?.value[section][server::NAME].is_null()
            }
            Self::Table(table) => table.is_in(text)?,
            Self::File(_) => true,
        })
    }

    /// Whether it is there just as `init` writes it.
    pub fn is_from_init(&self, text: &str) -> bool {
        match self {
            Self::Hooks(client, _) => {
                Document::open(text).is_ok_and(|it| hooks::is_from_init(*client, &it.value))
            }
            _ => origin(text) != Origin::Foreign,
        }
    }

    /// The events on which these settings do not call us.
    pub fn missing_events(&self, text: &str) -> Result<Vec<&'static str>, String> {
        let Self::Hooks(client, _) = self else { return Ok(Vec::new()) };
        Ok(hooks::missing(*client, &Document::open(text)?.value))
    }
}

impl Edit {
    fn keeping(&mut self, text: &str, origin: Origin) -> String {
        let why = if origin == Origin::Edited { "was edited" } else { "is not from `init`" };
        self.notes.push(format!("it {why}, so it is left alone"));
        text.to_owned()
    }
}

/// Whether Claude Code's settings switch every hook off.
pub fn disables_hooks(text: &str) -> bool {
    Document::open(text).is_ok_and(|it| it.value["disableAllHooks"] == true)
}
