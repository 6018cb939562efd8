//! Ruby and Active Support, as far as migrations lean on them for names and conditions.

use forewarn_code::{Call, Kind, Node};

use super::settings::Settings;
use crate::nodes::inputs;

/// A method of a known value.
pub(super) fn method(node: &Node, call: &Call, code: &str, settings: &Settings) -> Option<Node> {
    let (receiver, name) = (call.receiver()?, call.name()?);
    let (of, text) =
        (|kind| Node::new(node.range, kind), |text: &str| Node::of_str(node.range, text));
    let is_blank = match &receiver.kind {
        Kind::Null | Kind::Bool(false) => true,
        Kind::Bool(true) | Kind::Number(_) => false,
        Kind::List(items) => items.is_empty(),
        Kind::Map(entries) => entries.is_empty(),
        Kind::Other("regex", _) if name.starts_with("match") => {
            return Some(of(Kind::Bool(matches(call.arguments.first()?, receiver, code)?)));
        }
        _ => receiver.as_str()?.is_empty(),
    };
    let times = |factor: i64| {
        Some(Kind::Number(receiver.as_integer()?.checked_mul(factor)?.to_string().into()))
    };
    Some(match (name, &call.arguments[..]) {
        ("nil?", []) => of(Kind::Bool(receiver.is_null())),
        ("blank?" | "empty?", []) => of(Kind::Bool(is_blank)),
        ("present?", []) => of(Kind::Bool(!is_blank)),
        ("kilobyte" | "kilobytes", []) => of(times(1 << 10)?),
        ("megabyte" | "megabytes", []) => of(times(1 << 20)?),
        ("gigabyte" | "gigabytes", []) => of(times(1 << 30)?),
        ("to_json", []) => text(&super::defaults::json(receiver)?),
        ("pluralize", []) => text(&settings.plural(receiver.as_str()?)),
        ("singularize", []) => text(&settings.singular(receiver.as_str()?)),
        ("match" | "match?", [pattern]) => of(Kind::Bool(matches(receiver, pattern, code)?)),
        _ => return None,
    })
}

/// `text =~ /pattern/`, and a `when` with a pattern.
pub(super) fn comparison(node: &Node, code: &str) -> Option<Node> {
    let Kind::Binary(left, operator, right) = &node.kind else { return None };
    let holds = matches(left, right, code).or_else(|| matches(right, left, code))?;
    let holds = match &**operator {
        "=~" | "==" => holds,
        "!~" => !holds,
        _ => return None,
    };
    Some(Node::new(node.range, Kind::Bool(holds)))
}

/// Only for patterns that are plain words, as those for an adapter's name are.
fn matches(text: &Node, pattern: &Node, code: &str) -> Option<bool> {
    let Kind::Other("regex", _) = pattern.kind else { return None };
    let (pattern, flags) = code[pattern.range].strip_prefix('/')?.rsplit_once('/')?;
    let fold = |it: &str| if flags.contains('i') { it.to_lowercase() } else { it.to_owned() };
    let (text, pattern) = (fold(text.as_str()?), fold(&pattern.replace("\\A", "^")));
    pattern.split('|').try_fold(false, |found, choice| {
        let word = choice.trim_start_matches('^');
        let fits = if word == choice { text.contains(word) } else { text.starts_with(word) };
        word.chars().all(|it| it.is_alphanumeric() || it == '_').then_some(found || fits)
    })
}

/// `Rails.configuration.generators.options[orm][:primary_key_type]`.
pub(super) fn key_type(node: &Node, settings: &Settings) -> Option<Node> {
    let Kind::Index(options, key) = &node.kind else { return None };
    let is_of_generators = options.descendants().any(|it| it.last_name() == Some("generators"));
    (key.as_str() == Some("primary_key_type") && is_of_generators).then(|| {
        let ty = settings.primary_key_type.as_deref();
        Node::new(node.range, ty.map_or(Kind::Null, super::operation::symbol))
    })
}

/// Whether a call on a model or another object may change the schema, to go by its name and inputs.
pub(super) fn may_change_schema(call: &Call, is_handle: impl Fn(&Node) -> bool) -> bool {
    let name = call.name().unwrap_or_default();
    let runs_migration = ["up", "down", "change", "migrate", "exec_migration"].contains(&name);
    let changes =
        ["create_", "drop_", "add_", "remove_", "rename_"].iter().any(|it| name.starts_with(it))
            && ["_table", "_column", "_index", "_fields"].iter().any(|it| name.contains(it));
    runs_migration
        || changes
        || inputs(call).any(|it| it.as_name() == Some("self") || is_handle(it))
}
