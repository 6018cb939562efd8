//! A difference in words, with its place and a compatible way to do the same.

use forewarn_base::{Location, TextRange};

use super::{Baseline, Change, ChangeKind, Difference};
use crate::facts::{Binds, DefinitionKind, Import};
use crate::{File, Grammar, Index, Symbol};

const LONGEST_VALUE: usize = 60;
const MOST_HEADER_LINES: usize = 20;

pub(super) fn change(
    baseline: &Baseline,
    new: &Index,
    before: &File,
    difference: &Difference<'_>,
) -> Change {
    let Difference { kind, was, now, .. } = *difference;
    let after = new.file(&before.path);
    let module = before.path.strip_prefix(&baseline.index.root).unwrap_or(&before.path);
    let subject = if difference.names.is_empty() {
        module.to_string_lossy().replace('\\', "/")
    } else {
        was.filter(|_| difference.names[0] == "default")
            .map_or_else(|| difference.names.join("."), |it| it.label())
    };
    let in_file = |it: &Symbol<'_>| it.file.path == before.path;
    let imported = |file: &File| {
        let binds = |it: &&Import| matches!(&it.binds, Binds::Name(name) if Some(name) == difference.names.first());
        file.facts.imports.iter().find(binds).map(|it| it.range)
    };
    let stood = || {
        let own = was.filter(in_file).map(|it| it.definition().range).or_else(|| imported(before));
        where_it_stood(before, after, own.unwrap_or_default())
    };
    let location = now
        .filter(in_file)
        .or(difference.holder.filter(in_file))
        .map_or_else(stood, |it| it.location());
    let public_name = public_name(baseline, new, before, difference);
    Change {
        kind,
        message: match difference.is_own_import(before) {
            true => format!("no longer imports `{subject}`, which other files take from here"),
            false => message(difference, &subject),
        },
        advice: advice(difference, before.grammar),
        subject,
        location,
        before: was.map(header),
        after: now.map(header),
        broken: Vec::new(),
        possible: Vec::new(),
        is_published: public_name.is_some()
            && before.surroundings.package.as_ref().is_some_and(|it| it.is_published),
        public_name,
    }
}

/// How other people's code names what changed: in its own module, or else through a re-export or
/// a subtype.
fn public_name(
    baseline: &Baseline,
    new: &Index,
    before: &File,
    difference: &Difference<'_>,
) -> Option<String> {
    if let Some(module) = before.surroundings.public_name.as_ref().filter(|_| difference.is_public)
    {
        let names = [module].into_iter().chain(&difference.names);
        return Some(
            names.map(|it| it.as_str()).collect::<Vec<&str>>().join(before.support().separator()),
        );
    }
    let was = difference.was.filter(|it| it.file.path == before.path && !before.facts.is_test)?;
    let is_gone =
        matches!(difference.kind, ChangeKind::Removed | ChangeKind::Renamed | ChangeKind::Hidden);
    // It may have moved behind a re-export that still leads to it.
    baseline.public_name(was).filter(|_| !is_gone || !baseline.is_still_offered(was, new))
}

/// The line that now follows whatever preceded a range of the old text.
pub(super) fn where_it_stood(before: &File, after: Option<&File>, range: TextRange) -> Location {
    let Some(after) = after else { return before.location(TextRange::default()) };
    let line_start = before.text[..range.start].rfind('\n').map_or(0, |it| it + 1);
    let earlier = before.text[..line_start].lines().rev().map(str::trim).filter(|it| it.len() > 8);
    let anchor = earlier.take(20).find_map(|line| {
        let nth = before.text[..line_start].matches(line).count().checked_sub(1)?;
        after.text.match_indices(line).nth(nth).map(|(at, _)| at + line.len())
    });
    let lines = after.text.split_inclusive('\n').scan(0, |end, line| {
        *end += line.len();
        Some(TextRange::new(
            *end - line.trim_start().len(),
            *end - line.len() + line.trim_end().len(),
        ))
    });
    let lines: Vec<TextRange> = lines.filter(|it| it.start < it.end).collect();
    let next = lines.iter().find(|it| it.start >= anchor.unwrap_or(0) && it.len() > 3);
    after.location(next.or(lines.last()).copied().unwrap_or_default())
}

/// The declaration without its body, and without its indent.
pub fn header(symbol: Symbol<'_>) -> String {
    let range = symbol.definition().header;
    let indent = range.start - symbol.file.text[..range.start].trim_end_matches([' ', '\t']).len();
    let unindented = |line: &'_ str| {
        line[indent.min(line.len() - line.trim_start_matches([' ', '\t']).len())..].to_owned()
    };
    let lines = symbol.file.text[range.start..range.end].trim_end().lines();
    lines.take(MOST_HEADER_LINES).map(unindented).collect::<Vec<String>>().join("\n")
}

fn short(value: &str) -> String {
    let end = value.floor_char_boundary(LONGEST_VALUE);
    format!("{}{}", value[..end].replace('`', "'"), if end < value.len() { "…" } else { "" })
}

fn message(difference: &Difference<'_>, name: &str) -> String {
    use ChangeKind::*;
    let (part, [old, new]) = (&difference.part, difference.values.each_ref().map(|it| short(it)));
    let noun = difference
        .was
        .map_or(if difference.names.is_empty() { "module" } else { "export" }, |it| {
            it.definition().kind.noun()
        });
    match difference.kind {
        Removed | RouteRemoved | GuardRemoved => format!("removes the {noun} `{name}`"),
        Renamed => format!("renames the {noun} `{name}` to `{part}`"),
        Hidden => format!("hides the {noun} `{name}`"),
        KindChanged => format!(
            "turns the {old} `{name}` into {} {new}",
            if new.starts_with(['e', 'i']) { "an" } else { "a" }
        ),
        ParameterAdded => format!("adds the required parameter `{part}` to `{name}`"),
        ParameterRemoved => format!("removes the parameter `{part}` from `{name}`"),
        ParameterRenamed => format!("renames the parameter `{part}` of `{name}` to `{new}`"),
        ParametersReordered => format!("moves the parameter `{part}` of `{name}`"),
        ParameterRequired => format!("makes the parameter `{part}` of `{name}` required"),
        PassingChanged => format!("`{name}` now takes `{part}` only by {new}"),
        ParameterType => {
            format!("changes the parameter `{part}` of `{name}` from `{old}` to `{new}`")
        }
        ReturnType => format!("changes what `{name}` returns from `{old}` to `{new}`"),
        AsyncChanged if new.is_empty() => format!("`{name}` is no longer async"),
        AsyncChanged => format!("makes `{name}` async"),
        TypeChanged => format!("changes the type of `{name}` from `{old}` to `{new}`"),
        BaseRemoved => format!("`{name}` is no longer a `{part}`"),
        MemberRequired if part.is_empty() => format!("makes `{name}` required"),
        MemberRequired if is_variant(difference) => {
            format!("adds the variant `{part}` to `{name}`, which every match must handle")
        }
        MemberRequired => format!("adds the required member `{part}` to `{name}`"),
        DefaultChanged => {
            format!("changes the default of `{part}` in `{name}` from `{old}` to `{new}`")
        }
        ValueChanged => format!("changes `{name}` from `{old}` to `{new}`"),
    }
}

fn is_variant(difference: &Difference<'_>) -> bool {
    difference.now.is_some_and(|it| it.definition().kind == DefinitionKind::Variant)
}

fn advice(difference: &Difference<'_>, grammar: Grammar) -> String {
    use ChangeKind::*;
    let (part, name) = (&difference.part, difference.names.last().map_or("", |it| it.as_str()));
    let beside = match grammar {
        Grammar::Java => "add an overload, and have the old signature call it".to_owned(),
        _ => format!("add a function with the new signature, and have `{name}` call it"),
    };
    let has_defaults = !matches!(grammar, Grammar::Go | Grammar::Rust | Grammar::Java);
    match difference.kind {
        Removed if difference.names.is_empty() => {
            "keep the module, re-exporting from the new place, until its users have moved".into()
        }
        Removed | RouteRemoved | GuardRemoved | Hidden => {
            "mark it deprecated, move its users, and take it away in a later release".into()
        }
        Renamed => match alias(difference, grammar, name) {
            Some(alias) => format!(
                "keep the old name as a deprecated alias until its users have moved: `{alias}`"
            ),
            None => {
                format!("keep `{name}` as a deprecated way to `{part}` until its users have moved")
            }
        },
        ParameterAdded if has_defaults => format!("give `{part}` a default, and put it last"),
        ParameterRemoved if has_defaults => {
            format!("keep accepting `{part}`, and ignore it until no caller passes it")
        }
        ParameterRequired if difference.values[0].is_empty() => {
            "keep it optional until every caller passes it".into()
        }
        ParameterRequired => "keep its default until every caller passes it".into(),
        ParameterRenamed => format!("accept `{part}` too, until its callers have moved"),
        ParametersReordered if has_defaults => "keep the order, and put new parameters last".into(),
        PassingChanged => "accept it both ways, and warn about the old one".into(),
        ParameterType if has_defaults => "accept both types".into(),
        ParameterAdded | ParameterRemoved | ParametersReordered | ParameterType => beside,
        ReturnType | AsyncChanged => {
            format!("give the new behaviour a new name, and leave `{name}` as it was")
        }
        KindChanged | TypeChanged => {
            "add the new form under a new name, and deprecate the old one".into()
        }
        BaseRemoved => format!("keep `{part}` as a base until nothing relies on it"),
        MemberRequired if is_variant(difference) => {
            "release it as a major version, and mark the enum `#[non_exhaustive]`".into()
        }
        MemberRequired => "make it optional, or give it a default".into(),
        DefaultChanged => "have the callers that want the new value pass it".into(),
        ValueChanged => "check that nothing has stored the old value, or relies on it".into(),
    }
}

fn alias(difference: &Difference<'_>, grammar: Grammar, old: &str) -> Option<String> {
    let (new, kind) = (&difference.part, difference.was?.definition().kind);
    let (is_top, is_value) = (
        difference.names.len() == 1,
        matches!(kind, DefinitionKind::Function | DefinitionKind::Variable),
    );
    Some(match grammar.family() {
        Grammar::Python if is_top || kind == DefinitionKind::Method => format!("{old} = {new}"),
        Grammar::Ruby if kind == DefinitionKind::Method => format!("alias {old} {new}"),
        Grammar::JavaScript if is_top => format!("export {{ {new} as {old} }}"),
        Grammar::Rust if is_top => format!("pub use self::{new} as {old};"),
        Grammar::Go if is_top => format!("{} {old} = {new}", if is_value { "var" } else { "type" }),
        _ => return None,
    })
}
