//! Our entry among a JSON file's MCP servers.

use serde_json::Value;

use super::json::{Document, pointer};
use super::program::as_on_path;
use super::{Edit, Found};

pub(super) const NAME: &str = "forewarn";

pub(super) fn add(
    (section, entry): (&str, &Value),
    document: &mut Document,
    found: &mut Found,
    is_first: bool,
    edit: &mut Edit,
) -> Result<(), String> {
    if document.value[section].get(NAME).is_none() {
        document.insert(&[section, NAME], entry, found)?;
        edit.what.push(format!("the MCP server `{NAME}`: `{entry}`"));
    } else if is_first {
        found.insert(pointer(&[section, NAME]), String::new());
    }
    Ok(())
}

pub(super) fn remove(
    (section, entry): (&str, &Value),
    document: &mut Document,
    found: &Found,
    edit: &mut Edit,
) -> Result<(), String> {
    let path = [section, NAME];
    match document.value[section].get(NAME) {
        Some(_) if found.contains_key(&pointer(&path)) => {}
        Some(present) if as_on_path(present) == *entry => {
            document.remove(&path, found)?;
            edit.what.push(format!("the MCP server `{NAME}`"));
        }
        Some(_) => {
            edit.notes.push(format!("the MCP server `{NAME}` has settings of yours, so it stays"));
        }
        None => {}
    }
    Ok(())
}
