//! Diesel: `table!`, the structs that derive from it, and the code that names either.

mod chains;
mod declarations;
mod paths;
mod patterns;
mod rows;
mod tokens;

use forewarn_code::{Grammar, Parsed};

use super::Facts;
use tokens::Tokens;

/// Any file can get rows from a function in another, so its text rules none out.
pub(super) fn read(file: &Parsed<'_>, facts: &mut Facts) {
    if file.grammar != Grammar::Rust {
        return;
    }
    let tokens = Tokens::of(file);
    let mut names = paths::Names::of(&tokens);
    facts.flow.imports = std::mem::take(&mut names.types);
    if ["diesel", "schema", "table!", "::table", "table_name"]
        .iter()
        .any(|it| file.text.contains(it))
    {
        declarations::read(&tokens, facts);
        paths::read(&tokens, &names, facts);
    }
    rows::read(&tokens, &names, facts);
}
