//! The languages' own functions and methods that migrations build names and SQL with.

use forewarn_base::TextRange;
use forewarn_code::{Call, Kind, Language, Node, Text};

use super::operators::{
    self, concatenation, contains, filled, iterated, list, merged, pairs, whole_map,
};
use super::{Run, unknown};
use crate::nodes::number;

/// Methods that change a list or map in place.
pub(super) const MUTATORS: [&str; 19] = [
    "append",
    "push",
    "extend",
    "add",
    "insert",
    "unshift",
    "pop",
    "shift",
    "remove",
    "delete",
    "clear",
    "update",
    "setdefault",
    "merge!",
    "splice",
    "sort",
    "sort!",
    "reverse!",
    "reject!",
];

impl Run {
    pub(super) fn builtin(
        &mut self,
        range: TextRange,
        written: &Call,
        call: &Call,
    ) -> Option<Node> {
        let Some(receiver) = call.receiver().filter(|it| it.dotted().is_none()) else {
            return function(range, &call.callee.dotted()?, &call.arguments, self.language);
        };
        let name = call.name()?;
        match &receiver.kind {
            Kind::List(_) | Kind::Map(_) if MUTATORS.contains(&name) => {
                let changed = mutated(receiver, name, call).unwrap_or_else(|| unknown(range));
                self.change(&written.receiver()?.dotted()?, changed);
                Some(unknown(range))
            }
            Kind::List(_) | Kind::Map(_) => {
                collection_method(range, receiver, name, call, self.language)
            }
            Kind::Text(text) => {
                text_method(range, text, name, call).or_else(|| unchanged(receiver, name))
            }
            Kind::Symbol(word) => text_method(range, &Text::from(&**word), name, call)
                .or_else(|| unchanged(receiver, name)),
            Kind::Template(_) => unchanged(receiver, name),
            _ => None,
        }
    }
}

/// Methods that change at most the white space around SQL.
fn unchanged(receiver: &Node, name: &str) -> Option<Node> {
    let names =
        ["freeze", "dup", "strip", "lstrip", "rstrip", "chomp", "trim", "strip_heredoc", "squish"];
    names.contains(&name).then(|| receiver.clone())
}

fn function(range: TextRange, name: &str, arguments: &[Node], language: Language) -> Option<Node> {
    let items = |it: &Node| iterated(it, language);
    Some(match (name, arguments) {
        ("textwrap.dedent" | "inspect.cleandoc" | "Object.freeze", [value]) => value.clone(),
        ("str", [value]) if language == Language::Python => {
            concatenation(range, vec![value.clone()])
        }
        ("list" | "tuple", [value]) => list(range, items(value)?),
        ("reversed", [value]) => list(range, items(value)?.into_iter().rev()),
        ("len", [value]) => operators::length(value)?,
        ("range", [end]) => list(range, (0..end.as_integer()?).map(|it| number(range, it))),
        ("range", [start, end]) => {
            list(range, (start.as_integer()?..end.as_integer()?).map(|it| number(range, it)))
        }
        ("enumerate", [value]) => list(
            range,
            items(value)?
                .into_iter()
                .enumerate()
                .map(|(at, it)| list(range, [number(range, at), it])),
        ),
        ("zip", [one, other]) => list(
            range,
            items(one)?.into_iter().zip(items(other)?).map(|it| list(range, [it.0, it.1])),
        ),
        ("Object.entries", [map]) => list(range, pairs(whole_map(map)?)),
        ("Object.keys", [map]) => list(range, whole_map(map)?.iter().map(|it| it.key.clone())),
        ("Object.values", [map]) => list(range, whole_map(map)?.iter().map(|it| it.value.clone())),
        _ => return None,
    })
}

fn mutated(old: &Node, name: &str, call: &Call) -> Option<Node> {
    Some(match (name, &call.arguments[..]) {
        ("append" | "push" | "add", more) => {
            list(old.range, old.as_list()?.iter().chain(more).cloned())
        }
        ("extend", [more]) => {
            list(old.range, old.as_list()?.iter().chain(more.as_list()?).cloned())
        }
        ("update" | "merge!", []) => merged(old, old.as_map()?, &call.keywords),
        ("update" | "merge!", [more]) => merged(old, old.as_map()?, whole_map(more)?),
        _ => return None,
    })
}

fn collection_method(
    range: TextRange,
    of: &Node,
    name: &str,
    call: &Call,
    language: Language,
) -> Option<Node> {
    Some(match (name, &call.arguments[..]) {
        ("freeze" | "dup" | "copy" | "slice", []) => of.clone(),
        ("items", []) => list(range, pairs(whole_map(of)?)),
        ("keys", []) => list(range, whole_map(of)?.iter().map(|it| it.key.clone())),
        ("values", []) => list(range, whole_map(of)?.iter().map(|it| it.value.clone())),
        ("get" | "fetch", [key, default @ ..]) => {
            let found = contains(of, key)?.then(|| operators::element(of, key, language)).flatten();
            found.or(default.first().cloned()).unwrap_or(Node::new(range, Kind::Null))
        }
        ("merge", _) => mutated(of, "merge!", call)?,
        ("concat", _) => mutated(of, "extend", call)?,
        ("reverse", []) => list(range, iterated(of, language)?.into_iter().rev()),
        ("first", []) => iterated(of, language)?.first()?.clone(),
        ("last", []) => iterated(of, language)?.last()?.clone(),
        ("size" | "length", []) => operators::length(of)?,
        ("include?" | "includes" | "key?", [item]) => {
            Node::new(range, Kind::Bool(contains(of, item)?))
        }
        ("join", [separator]) => joined(range, iterated(of, language)?, separator),
        _ => return None,
    })
}

fn joined(range: TextRange, items: Vec<Node>, separator: &Node) -> Node {
    concatenation(range, items.into_iter().flat_map(|it| [separator.clone(), it]).skip(1).collect())
}

fn text_method(range: TextRange, text: &Text, name: &str, call: &Call) -> Option<Node> {
    let (value, of_text) = (text.as_str(), |text: Text| Node::new(range, Kind::Text(text.into())));
    let truth = |it| Node::new(range, Kind::Bool(it));
    Some(match (name, &call.arguments[..]) {
        ("to_s" | "toString", []) => of_text(text.clone()),
        ("to_sym", []) => Node::new(range, Kind::Symbol(value.into())),
        ("squish", []) => of_text(text.on_one_line()),
        ("upper" | "upcase" | "toUpperCase", []) => Node::of_str(range, &value.to_uppercase()),
        ("lower" | "downcase" | "toLowerCase", []) => Node::of_str(range, &value.to_lowercase()),
        ("startswith" | "startsWith" | "start_with?", [start]) => {
            truth(value.starts_with(start.as_str()?))
        }
        ("endswith" | "endsWith" | "end_with?", [end]) => truth(value.ends_with(end.as_str()?)),
        ("include?" | "includes", [part]) => truth(value.contains(part.as_str()?)),
        ("join", [items]) => {
            joined(range, iterated(items, Language::Python)?, &of_text(text.clone()))
        }
        ("format", _) => format(range, text, call),
        _ => return None,
    })
}

/// Python's `"{name}".format(...)`.
fn format(range: TextRange, template: &Text, call: &Call) -> Node {
    let mut positional = call.arguments.iter();
    filled(range, template, |rest| {
        let start = rest.find(['{', '}'])?;
        let (brace, after) = rest[start..].split_at(1);
        if after.starts_with(brace) {
            return Some((TextRange::new(start, start + 2), Node::of_str(range, brace)));
        }
        let key = after.split_once('}')?.0;
        let value = match key.parse::<usize>() {
            Ok(position) => call.arguments.get(position),
            Err(_) if key.is_empty() => positional.next(),
            Err(_) => call.keyword(key),
        };
        Some((
            TextRange::new(start, start + key.len() + 2),
            value.cloned().unwrap_or_else(|| unknown(range)),
        ))
    })
}
