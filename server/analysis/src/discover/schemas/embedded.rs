//! The schema of a program that runs its own statements, from strings in its code.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use forewarn_base::TextRange;
use forewarn_code::File;
use regex::Regex;

use crate::Codebase;
use crate::discover::Tree;
use crate::discover::roles::{Role, is_tooling};

/// Each file that makes or alters a table, with its text and the strings in it that are scripts.
pub fn embedded_sql<'c>(
    tree: &Tree<'_>,
    code: &'c Codebase,
) -> Vec<(&'c Path, &'c Arc<str>, Vec<TextRange>)> {
    static TABLE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?i)\b(create|alter)\s+table\s").expect("a valid pattern"));
    let is_own = |it: &&File| {
        matches!(tree.role_of(it), Role::Product | Role::Migration)
            && !is_tooling(tree.inside(&it.path))
            && TABLE.is_match(&it.text)
    };
    code.index.files().filter(is_own).map(|it| (&*it.path, &it.text, scripts(&it.text))).collect()
}

/// Those that are written whole, with no value put into them.
fn scripts(text: &str) -> Vec<TextRange> {
    static START: LazyLock<Regex> = LazyLock::new(|| {
        let quotes = r##"("""|\'\'\'|r#"|`|"|')"##;
        let source = format!(r"(?i){quotes}\s*(?:create|alter|drop|update|insert|delete|--)\s");
        Regex::new(&source).expect("a valid pattern")
    });
    let text = text.split("#[cfg(test)]\nmod ").next().unwrap_or(text);
    let (mut all, mut from) = (Vec::new(), 0);
    while let Some(quote) = START.captures_at(text, from).and_then(|it| it.get(1)) {
        let closing = if quote.as_str() == "r#\"" { "\"#" } else { quote.as_str() };
        let Some((script, _)) = text[quote.end()..].split_once(closing) else { break };
        from = quote.end() + script.len() + closing.len();
        let line = text[..quote.start()].rsplit('\n').next().unwrap_or_default();
        let is_comment = line.contains("//") || line.trim_start().starts_with(['#', '*']);
        // `'{}'` is an empty array or object.
        let bare = script.replace("'{}'", "");
        let is_template = ["${", "%s", "{}", "#{"].iter().any(|it| bare.contains(it));
        if !is_comment && !is_template {
            all.push(TextRange::new(quote.end(), quote.end() + script.len()));
        }
    }
    all
}
