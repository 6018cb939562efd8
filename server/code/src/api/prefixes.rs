//! The parts of a path that another file's constant, or a setting's default, gives.

use forewarn_base::TextRange;
use smol_str::SmolStr;

use super::served::Served;
use crate::facts::DefinitionKind::{Field, Variable, Variant};
use crate::facts::UNKNOWN_PATH;
use crate::{File, Index, Symbol};

/// What comes right before the prefix of a router that is made elsewhere than its routes.
const MAKERS: [&str; 6] =
    ["prefix=", "prefix: ", ".Group(", "\n@RequestMapping(", "\n@Path(", "\n@Controller("];
const MOST_LINES: usize = 4;

/// Its path, with as many of the computed parts filled in as are beyond doubt.
pub(super) fn with_constants(index: &Index, served: &Served<'_>) -> SmolStr {
    if !served.path.contains(UNKNOWN_PATH) {
        return served.path.clone();
    }
    let mounts = served.mounts.iter().rev().map(|(file, it)| (*file, &it.prefix, it.range));
    let pieces = mounts.chain([(served.file, &served.route.path, served.route.range)]);
    let values = Vec::from_iter(pieces.flat_map(|(file, piece, at)| fill(index, file, piece, at)));
    if values.len() != served.path.matches(UNKNOWN_PATH).count() {
        return served.path.clone();
    }
    let parts = served.path.split(UNKNOWN_PATH).zip(values.into_iter().chain([""]));
    String::from_iter(parts.flat_map(|(known, value)| [known, value])).replace("//", "/").into()
}

/// A value, or the mark again, for each computed part of a piece that is written at a place.
fn fill<'a>(index: &'a Index, file: &'a File, piece: &str, at: TextRange) -> Vec<&'a str> {
    let wanted = piece.matches(UNKNOWN_PATH).count();
    if wanted == 0 {
        return Vec::new();
    }
    let mut values = constants(index, file, head(&file.text, at.start));
    values.retain(|it| !piece.contains(it));
    if values.len() + 1 == wanted && piece.trim_start_matches('/').starts_with(UNKNOWN_PATH) {
        values.splice(..0, only_prefix(index, file));
    }
    if values.len() == wanted { values } else { vec![UNKNOWN_PATH; wanted] }
}

/// The line at an offset, and those that its arguments go on to.
fn head(text: &str, offset: usize) -> TextRange {
    let start = text[..text.floor_char_boundary(offset)].rfind('\n').map_or(0, |it| it + 1);
    let mut end = start;
    for (at, line) in text[start..].split_inclusive('\n').take(MOST_LINES).enumerate() {
        end += line.len();
        // A first line that ends in a comma is a whole item of a list.
        if !line.trim_end().ends_with(if at == 0 { '(' } else { ',' }) {
            break;
        }
    }
    TextRange::new(start, end)
}

/// That of the file's routers, if only one has a prefix that is not spelt out.
fn only_prefix<'a>(index: &'a Index, file: &'a File) -> Option<&'a str> {
    let text = &*file.text;
    let starts = MAKERS.iter().flat_map(|it| text.match_indices(it)).map(|it| it.0 + it.1.len());
    let is_computed =
        |at: &usize| text[*at..].starts_with(|it: char| it.is_alphabetic() || it == '`');
    let [start] = Vec::from_iter(starts.filter(is_computed))[..] else { return None };
    let end = start + text[start..].find([',', ')', '\n'])?;
    let [value] = constants(index, file, TextRange::new(start, end))[..] else { return None };
    Some(value)
}

/// The paths that names in a stretch of text stand for, in order.
fn constants<'a>(index: &'a Index, file: &'a File, within: TextRange) -> Vec<&'a str> {
    let mut all = Vec::new();
    for reference in &file.facts.references {
        let last = reference.segments.last().map(|it| it.range);
        let Some(at) = last.filter(|it| !it.is_empty() && within.contains(*it)) else { continue };
        let found = index.follow(index.in_scope(file, &reference.segments[0].name), reference);
        if let [symbol] = Vec::from_iter(found.last().into_iter().flat_map(|it| it.symbols()))[..] {
            all.extend(path_of(symbol).map(|it| (at, it)));
        }
    }
    all.sort();
    all.into_iter().map(|it| it.1).collect()
}

/// The value of a constant or field that is set to nothing but a path in quotes.
fn path_of(symbol: Symbol<'_>) -> Option<&str> {
    let definition = symbol.definition();
    let line = symbol.file.text.get(definition.name_range.end..)?.lines().next()?;
    let value = line.split_once('=').or(line.split_once(':'))?.1.trim_start();
    let quote = value.chars().next().filter(|it| matches!(it, '"' | '\'' | '`'))?;
    let (path, rest) = value[1..].split_once(quote)?;
    let rest = rest.trim_start().trim_start_matches("as const");
    let is_whole = rest.is_empty() || rest.starts_with([';', ',', '#', '/']);
    let is_value = matches!(definition.kind, Variable | Field | Variant);
    (is_value && is_whole && path.starts_with('/') && !path.contains("${")).then_some(path)
}
