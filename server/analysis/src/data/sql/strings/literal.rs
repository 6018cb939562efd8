//! One string literal's value, in any of the languages.

use forewarn_base::TextRange;
use forewarn_code::{Escapes, Grammar, Parsed, Text};
use tree_sitter::Node;

pub enum Part<'t> {
    Text(Text),
    /// The expression in `${…}`, `#{…}` or `{…}`.
    Filled(Node<'t>),
}

pub fn is_literal(node: Node<'_>) -> bool {
    let is_kind = matches!(
        node.kind(),
        "string"
            | "template_string"
            | "string_literal"
            | "raw_string_literal"
            | "interpreted_string_literal"
            | "heredoc_body"
    );
    // TypeScript's type `string` has the same kind.
    is_kind && node.is_named()
}

/// What lies between its quotes.
pub fn content(file: &Parsed<'_>, node: Node<'_>) -> Option<TextRange> {
    let (source, start) = (file.text_of(node), node.start_byte());
    let (from, to) = match file.grammar {
        Grammar::Python | Grammar::Ruby => {
            let last = node.child(node.child_count().checked_sub(1)?.try_into().ok()?)?;
            let open =
                if node.kind() == "heredoc_body" { start } else { node.child(0)?.end_byte() };
            (open - start, last.start_byte() - start)
        }
        Grammar::Rust => (source.find('"')? + 1, source.rfind('"')?),
        Grammar::Java if source.starts_with("\"\"\"") => (3, source.len() - 3),
        _ => (1, source.len().checked_sub(1)?),
    };
    source.get(from..to).map(|_| TextRange::new(start + from, start + to))
}

pub fn parts<'t>(file: &Parsed<'_>, node: Node<'t>) -> Vec<Part<'t>> {
    let Some(content) = content(file, node) else { return Vec::new() };
    let opening = &file.text[node.start_byte()..content.start];
    let escapes = match file.grammar {
        _ if node.kind() == "raw_string_literal" => Escapes::None,
        Grammar::Python if opening.contains(['r', 'R']) => Escapes::None,
        Grammar::Python => Escapes::Python,
        Grammar::Ruby if opening == "'" || opening.starts_with("%q") => Escapes::Quotes,
        _ => Escapes::Script,
    };
    let is_formatted = file.grammar == Grammar::Python && opening.contains(['f', 'F']);
    let text = |from, to| {
        Part::Text(Text::read(file.text, TextRange::new(from, to), escapes, is_formatted))
    };
    let (mut parts, mut at) = (Vec::new(), content.start);
    for child in node.named_children(&mut node.walk()) {
        // Java's space, which keeps a line of a text block from losing its last ones.
        if file.grammar == Grammar::Java && file.text_of(child) == "\\s" {
            parts.extend([text(at, child.start_byte()), Part::Text(" ".into())]);
            at = child.end_byte();
        }
        let is_inside = at <= child.start_byte() && child.end_byte() <= content.end;
        if is_inside && matches!(child.kind(), "template_substitution" | "interpolation") {
            parts.push(text(at, child.start_byte()));
            parts.push(Part::Filled(child.named_child(0).unwrap_or(child)));
            at = child.end_byte();
        }
    }
    parts.push(text(at, content.end));
    parts
}
