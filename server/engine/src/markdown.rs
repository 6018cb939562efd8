//! Markdown in which names from users' files stay text.

/// A sentence whose only markup is names in backticks.
pub(crate) fn prose(text: &str) -> String {
    prose_with(text, &code)
}

/// The same, with another way to spell the names.
pub(crate) fn prose_with(text: &str, name: &dyn Fn(&str) -> String) -> String {
    let pieces: Vec<&str> = text.split('`').collect();
    if pieces.len().is_multiple_of(2) || text.contains("``") {
        return escape(text);
    }
    let spell = |(at, piece): (usize, &&str)| if at % 2 == 1 { name(piece) } else { escape(piece) };
    pieces.iter().enumerate().map(spell).collect()
}

pub(crate) fn code(text: &str) -> String {
    let ticks = "`".repeat(longest_run_of_backticks(text) + 1);
    let pad = if text.contains('`') { " " } else { "" };
    format!("{ticks}{pad}{}{pad}{ticks}", text.replace(['\r', '\n'], " "))
}

pub(crate) fn block(language: &str, text: &str) -> String {
    let fence = "`".repeat(longest_run_of_backticks(text).max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", text.trim_end())
}

/// A bulleted list of sentences.
pub(crate) fn list<'a>(sentences: impl IntoIterator<Item = &'a String>) -> String {
    let items: Vec<String> = sentences.into_iter().map(|it| format!("- {}", prose(it))).collect();
    items.join("\n")
}

/// Joins blocks, leaving out the empty ones.
pub(crate) fn document(blocks: impl IntoIterator<Item = String>) -> String {
    let blocks: Vec<String> = blocks.into_iter().filter(|block| !block.is_empty()).collect();
    blocks.join("\n\n") + "\n"
}

fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\r' | '\n' => escaped.push(' '),
            '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '&' | '|' | '~' | '#' => {
                escaped.extend(['\\', character]);
            }
            _ => escaped.push(character),
        }
    }
    escaped
}

fn longest_run_of_backticks(text: &str) -> usize {
    text.split(|character| character != '`').map(str::len).max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_cannot_become_markup() {
        assert_eq!(prose("drops `a_b` in <c>"), r"drops `a_b` in \<c\>");
        assert_eq!(prose("drops `a`[x](y)`"), r"drops \`a\`\[x\](y)\`");
        assert_eq!(code("a`b\n# c"), "`` a`b # c ``");
        assert_eq!(block("sql", "```\n"), "````sql\n```\n````");
    }
}
