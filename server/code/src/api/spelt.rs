//! The parts of a TypeScript type, from its spelling.

/// Where a mark stands outside all brackets and strings. An opening bracket counts as outside.
fn places<'t>(text: &'t str, mark: &'t str) -> impl Iterator<Item = usize> + 't {
    let (mut depth, mut quote, mut last) = (0_i32, None, ' ');
    text.char_indices().filter_map(move |(at, letter)| {
        let is_outside = depth == 0 && quote.is_none();
        match (quote, letter) {
            (Some(open), _) => quote = (letter != open || last == '\\').then_some(open),
            (_, '"' | '\'' | '`') => quote = Some(letter),
            (_, '(' | '[' | '{' | '<') => depth += 1,
            (_, '>') if last == '=' => {}
            (_, ')' | ']' | '}' | '>') => depth -= 1,
            _ => {}
        }
        last = letter;
        (is_outside && text[at..].starts_with(mark)).then_some(at)
    })
}

pub(super) fn split<'t>(text: &'t str, mark: &'t str) -> Vec<&'t str> {
    let mut start = 0;
    let piece = |end: usize| text[std::mem::replace(&mut start, end + mark.len())..end].trim();
    places(text, mark).chain([text.len()]).map(piece).filter(|it| !it.is_empty()).collect()
}

pub(super) fn split_once<'t>(text: &'t str, mark: &str) -> Option<(&'t str, &'t str)> {
    let at = places(text, mark).next()?;
    Some((text[..at].trim(), text[at + mark.len()..].trim()))
}

/// What stands before the brackets that end it, and what is in them.
pub(super) fn applied<'t>(text: &'t str, open: &str, close: char) -> Option<(&'t str, &'t str)> {
    let (inner, at) = (text.strip_suffix(close)?, places(text, open).last()?);
    Some((text[..at].trim(), inner.get(at + 1..)?.trim()))
}

pub(super) fn enclosed<'t>(text: &'t str, open: &str, close: char) -> Option<&'t str> {
    applied(text, open, close).filter(|it| it.0.is_empty()).map(|it| it.1)
}

/// A name, and its type arguments.
pub(super) fn generic(text: &str) -> (&str, Vec<&str>) {
    applied(text, "<", '>').map_or((text, Vec::new()), |(name, list)| (name, split(list, ",")))
}

/// The type of an array's items, and whether the array is read only.
pub(super) fn items(text: &str) -> Option<(&str, bool)> {
    match (applied(text, "[", ']'), generic(text)) {
        (Some((item, "")), _) if !item.is_empty() && !item.starts_with("keyof ") => {
            Some(item.strip_prefix("readonly ").map_or((item, false), |it| (it, true)))
        }
        (_, (name @ ("Array" | "ReadonlyArray"), list)) => Some((list.first()?, name != "Array")),
        _ => None,
    }
}

/// A key of an object type, or a parameter of a function type.
pub(super) struct Entry<'t> {
    pub name: &'t str,
    pub is_optional: bool,
    pub ty: &'t str,
}

/// Nothing if one of them is a method, a spread or an index.
pub(super) fn entries(list: &str) -> Option<Vec<Entry<'_>>> {
    let entry = |text| {
        let (key, ty) = split_once(text, ":")?;
        let name = key.trim_start_matches("readonly ").trim_end_matches('?');
        let is_plain = !name.contains(['(', '[', '.']) && split_once(ty, ":").is_none();
        is_plain.then(|| Entry { name, is_optional: key.ends_with('?'), ty })
    };
    split(list, ";").into_iter().flat_map(|it| split(it, ",")).map(entry).collect()
}

pub(super) struct Variable<'t> {
    pub name: &'t str,
    pub bound: Option<&'t str>,
    pub default: Option<&'t str>,
}

/// The type parameters in what follows a declaration's name.
pub(super) fn variables(after_name: &str) -> Vec<Variable<'_>> {
    let rest = after_name.trim_start_matches([' ', '?', '=']).trim_start_matches("async ");
    if !rest.starts_with('<') {
        return Vec::new();
    }
    let end = places(rest, "").nth(1).unwrap_or(rest.len());
    let variable = |text| {
        let (text, default) = split_once(text, " = ").map_or((text, None), |it| (it.0, Some(it.1)));
        let (name, bound) = split_once(text, " extends ").unzip();
        Variable { name: name.unwrap_or(text).trim_start_matches("const "), bound, default }
    };
    let list = enclosed(&rest[..end], "<", '>').unwrap_or_default();
    split(list, ",").into_iter().map(variable).collect()
}
