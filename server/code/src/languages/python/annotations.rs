//! Declared types, in one spelling: `Optional["t.List[int]"]` is `list[int] | None`.

use smol_str::SmolStr;
use tree_sitter::Node;

use super::Reader;

const MOST_DEPTH: usize = 12;
const BUILT_IN: [&str; 7] = ["Deque", "Dict", "FrozenSet", "List", "Set", "Tuple", "Type"];
/// They say something about their first argument, and leave its values as they are.
const QUALIFIERS: [&str; 7] =
    ["Annotated", "ClassVar", "Final", "InitVar", "NotRequired", "ReadOnly", "Required"];

impl Reader<'_> {
    /// Nothing for `Final` and the like, which leave the type to be inferred.
    pub(super) fn declared_type(&self, node: Node<'_>) -> Option<SmolStr> {
        let ty = spelling(self.file.text_of(node), 0);
        (!QUALIFIERS.contains(&ty.as_str()) && ty != "TypeAlias").then(|| ty.into())
    }

    /// The names of the one class whose members a value of this type has.
    pub(super) fn declared_class(&self, node: Node<'_>) -> Vec<SmolStr> {
        let mut all = alternatives(self.file.text_of(node), 0);
        all.retain(|it| *it != "None");
        let [only] = all[..] else { return Vec::new() };
        let dotted = only.split('[').next().unwrap_or_default();
        let is_name =
            |it: &str| !it.is_empty() && it.chars().all(|it| it.is_alphanumeric() || it == '_');
        if dotted.split('.').all(is_name) {
            dotted.split('.').map(Into::into).collect()
        } else {
            Vec::new()
        }
    }
}

fn spelling(text: &str, depth: usize) -> String {
    let one = |text: &str| {
        let (name, arguments) = generic(text);
        let name = if BUILT_IN.contains(&name) { name.to_lowercase() } else { name.to_owned() };
        let inner = |it: &&str| match name.as_str() {
            "Literal" => (*it).to_owned(),
            _ if depth >= MOST_DEPTH => "...".to_owned(),
            _ => spelling(it, depth + 1),
        };
        match arguments.iter().map(inner).collect::<Vec<String>>().join(", ") {
            arguments if arguments.is_empty() && !name.is_empty() => name,
            arguments => format!("{name}[{arguments}]"),
        }
    };
    let mut all: Vec<String> = alternatives(text, depth).into_iter().map(one).collect();
    all.sort_by_key(|it| (it == "None", it.clone()));
    all.dedup();
    all.join(" | ")
}

fn alternatives(text: &str, depth: usize) -> Vec<&str> {
    let mut text = text.trim();
    for (open, close) in [('(', ')'), ('"', '"'), ('\'', '\'')] {
        let inner = text.strip_prefix(open).and_then(|it| it.strip_suffix(close));
        text = inner.filter(|it| !it.contains(open)).map_or(text, str::trim);
    }
    let (sides, (name, arguments)) = (split(text, '|'), generic(text));
    let inner = match name {
        _ if depth >= MOST_DEPTH => return vec![text],
        _ if sides.len() > 1 => sides,
        _ if arguments.is_empty() => return vec![text],
        "Union" => arguments,
        "Optional" => vec![arguments[0], "None"],
        _ if QUALIFIERS.contains(&name) => vec![arguments[0]],
        _ => return vec![text],
    };
    inner.into_iter().flat_map(|it| alternatives(it, depth + 1)).collect()
}

/// The last name of `a.b[c, d]`, and its arguments.
fn generic(text: &str) -> (&str, Vec<&str>) {
    let (head, inner) =
        text.strip_suffix(']').and_then(|it| it.split_once('[')).unwrap_or((text, ""));
    let name = head.rsplit('.').next().filter(|it| !it.is_empty()).unwrap_or(head);
    (name.trim(), split(inner, ','))
}

/// At the marks that no bracket holds.
fn split(text: &str, mark: char) -> Vec<&str> {
    let mut depth = 0;
    let is_cut = |letter| {
        depth += i32::from("([{".contains(letter)) - i32::from(")]}".contains(letter));
        letter == mark && depth == 0
    };
    text.split(is_cut).map(str::trim).filter(|it| !it.is_empty()).collect()
}
