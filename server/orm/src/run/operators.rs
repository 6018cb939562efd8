//! What operators make of known values.

use forewarn_base::TextRange;
use forewarn_code::{Entry, Kind, Language, Node, Text};

use super::{Library, Run, unknown};
use crate::nodes::number;

/// Bounds what a few lines of doubling can build.
pub(super) const MAX_LENGTH: usize = 1 << 16;
const MAX_TEXT_BYTES: usize = 1 << 24;

pub(super) fn is_literal(value: &Node) -> bool {
    use Kind::{Bool, List, Map, Null, Number, Symbol, Text};
    matches!(value.kind, Null | Bool(_) | Number(_) | Text(_) | Symbol(_) | List(_) | Map(_))
}

fn whole_list(value: &Node) -> Option<&[Node]> {
    value.as_list().filter(|items| items.iter().all(|it| !matches!(it.kind, Kind::Spread(_))))
}

pub(super) fn whole_map(value: &Node) -> Option<&[Entry]> {
    value.as_map().filter(|entries| entries.iter().all(|it| is_literal(&it.key)))
}

pub(super) fn list(range: TextRange, items: impl IntoIterator<Item = Node>) -> Node {
    let items: Vec<Node> = items.into_iter().take(MAX_LENGTH + 1).collect();
    if items.len() > MAX_LENGTH {
        unknown(range)
    } else {
        Node::new(range, Kind::List(items.into()))
    }
}

pub(super) fn pairs(entries: &[Entry]) -> impl Iterator<Item = Node> {
    entries.iter().map(|it| list(it.key.range, [it.key.clone(), it.value.clone()]))
}

pub(super) fn merged(like: &Node, old: &[Entry], new: &[Entry]) -> Node {
    let kept = old.iter().filter(|it| new.iter().all(|new| equal(&it.key, &new.key) != Some(true)));
    Node::new(like.range, Kind::Map(kept.chain(new).cloned().collect()))
}

pub(super) fn length(value: &Node) -> Option<Node> {
    Some(number(
        value.range,
        whole_list(value).map(<[_]>::len).or(whole_map(value).map(<[_]>::len))?,
    ))
}

/// What a loop over a value meets.
pub(super) fn iterated(value: &Node, language: Language) -> Option<Vec<Node>> {
    match (&value.kind, language) {
        (Kind::Map(_), Language::Python) => {
            Some(whole_map(value)?.iter().map(|it| it.key.clone()).collect())
        }
        (Kind::Map(_), _) => Some(pairs(whole_map(value)?).collect()),
        (Kind::Number(_), Language::Ruby) => {
            list(value.range, (0..value.as_integer()?).map(|it| number(value.range, it)))
                .as_list()
                .map(<[_]>::to_vec)
        }
        _ => whole_list(value).map(<[_]>::to_vec),
    }
}

pub(super) fn element(object: &Node, index: &Node, language: Language) -> Option<Node> {
    if let Some(items) = whole_list(object) {
        let index = index.as_integer()?;
        let from_start = if index < 0 { items.len() as i64 + index } else { index };
        return items.get(usize::try_from(from_start).ok()?).cloned();
    }
    let entries = whole_map(object).filter(|_| is_literal(index))?;
    let found = entries.iter().rev().find(|it| equal(&it.key, index) == Some(true));
    let absent = (language != Language::Python).then(|| Node::new(index.range, Kind::Null));
    found.map(|it| it.value.clone()).or(absent)
}

/// One string, or a template of the parts where some are not known.
pub(super) fn concatenation(range: TextRange, parts: Vec<Node>) -> Node {
    let (mut pieces, mut text) = (Vec::new(), Text::default());
    let flat = parts.iter().flat_map(|it| {
        if let Kind::Template(inner) = &it.kind { inner } else { std::slice::from_ref(it) }
    });
    for part in flat {
        match &part.kind {
            _ if text.as_str().len() > MAX_TEXT_BYTES || pieces.len() > MAX_LENGTH => {
                return unknown(range);
            }
            Kind::Text(more) => text.push(more),
            Kind::Symbol(more) | Kind::Number(more) => text.push_str(more),
            _ => pieces.extend([
                Node::new(range, Kind::Text(std::mem::take(&mut text).into())),
                part.clone(),
            ]),
        }
    }
    let last = Node::new(range, Kind::Text(text.into()));
    if pieces.is_empty() {
        return last;
    }
    pieces.push(last);
    Node::new(range, Kind::Template(pieces.into()))
}

/// Fills the holes that `next_hole` finds: it gives each one's range, and what goes there.
pub(super) fn filled(
    range: TextRange,
    template: &Text,
    mut next_hole: impl FnMut(&str) -> Option<(TextRange, Node)>,
) -> Node {
    let slice = |start, end| {
        let mut piece = Text::default();
        piece.push_slice(template, TextRange::new(start, end));
        Node::new(range, Kind::Text(piece.into()))
    };
    let (mut parts, mut at) = (Vec::new(), 0);
    while let Some((hole, value)) = next_hole(&template.as_str()[at..]) {
        parts.extend([slice(at, at + hole.start), value]);
        at += hole.end;
    }
    parts.push(slice(at, template.as_str().len()));
    concatenation(range, parts)
}

/// `"%s" % values`.
fn formatted(range: TextRange, template: &Text, values: &Node) -> Node {
    let mut positional = values.as_list().unwrap_or(std::slice::from_ref(values)).iter();
    filled(range, template, |rest| {
        let start = rest.find('%')?;
        let key =
            rest[start + 1..].strip_prefix('(').and_then(|it| it.split_once(')')).map(|it| it.0);
        let letter = start + 1 + key.map_or(0, |it| it.len() + 2);
        let conversion = rest[letter..].chars().next()?;
        let value = match conversion {
            '%' => Some(Node::of_str(range, "%")),
            's' | 'd' => key.map_or_else(|| positional.next(), |it| values.get(it)).cloned(),
            _ => None,
        };
        Some((
            TextRange::new(start, letter + conversion.len_utf8()),
            value.unwrap_or_else(|| unknown(range)),
        ))
    })
}

fn equal(left: &Node, right: &Node) -> Option<bool> {
    let is_scalar = |it: &Node| is_literal(it) && !matches!(it.kind, Kind::List(_) | Kind::Map(_));
    match (left.as_text(), right.as_text()) {
        (Some(left), Some(right)) => Some(left.as_str() == right.as_str()),
        _ if is_scalar(left) && is_scalar(right) => Some(left.kind == right.kind),
        _ => (is_literal(left) && is_literal(right) && is_scalar(left) != is_scalar(right))
            .then_some(false),
    }
}

pub(super) fn contains(whole: &Node, part: &Node) -> Option<bool> {
    if let Some(text) = whole.as_text() {
        return Some(text.as_str().contains(part.as_str()?));
    }
    let answers: Vec<Option<bool>> =
        iterated(whole, Language::Python)?.iter().map(|it| equal(it, part)).collect();
    if answers.contains(&Some(true)) {
        Some(true)
    } else {
        answers.into_iter().try_fold(false, |_, it| it)
    }
}

fn outcome(range: TextRange, left: &Node, operator: &str, right: &Node) -> Option<Node> {
    let truth = |it: bool| Node::new(range, Kind::Bool(it));
    let is_text = |it: &Node| matches!(it.kind, Kind::Text(_) | Kind::Template(_));
    Some(match (operator, left.as_integer().zip(right.as_integer())) {
        ("==", _) => truth(equal(left, right)?),
        ("!=", _) => truth(!equal(left, right)?),
        ("in", _) => truth(contains(right, left)?),
        ("not in", _) => truth(!contains(right, left)?),
        ("+", Some((a, b))) => number(range, a.checked_add(b)?),
        ("-", Some((a, b))) => number(range, a.checked_sub(b)?),
        ("*", Some((a, b))) => number(range, a.checked_mul(b)?),
        ("**", Some((a, b))) => number(range, a.checked_pow(b.try_into().ok()?)?),
        ("<", Some((a, b))) => truth(a < b),
        ("<=", Some((a, b))) => truth(a <= b),
        (">", Some((a, b))) => truth(a > b),
        (">=", Some((a, b))) => truth(a >= b),
        ("+", _) if is_text(left) || is_text(right) => {
            concatenation(range, vec![left.clone(), right.clone()])
        }
        ("+", _) => list(range, left.as_list()?.iter().chain(right.as_list()?).cloned()),
        ("%", _) => formatted(range, left.as_text()?, right),
        _ => return None,
    })
}

impl Run {
    /// Whether a condition holds, if that can be told.
    pub fn truth(&self, value: &Node) -> Option<bool> {
        match &value.kind {
            Kind::Null => Some(false),
            Kind::Bool(value) => Some(*value),
            Kind::Function(_) | Kind::Class(_) => Some(true),
            _ if self.language == Language::Ruby => is_literal(value).then_some(true),
            Kind::Text(text) => Some(!text.as_str().is_empty()),
            Kind::Number(_) => Some(value.as_integer()? != 0),
            Kind::List(_) | Kind::Map(_) if self.language != Language::Python => Some(true),
            _ => Some(length(value)?.as_integer()? != 0),
        }
    }

    pub(super) fn operate(
        &mut self,
        library: &mut dyn Library,
        node: &Node,
        (written, operator, right): (&Node, &str, &Node),
    ) -> Node {
        let left = self.value(library, written);
        if let "and" | "or" | "??" = operator {
            let holds = if operator == "??" {
                is_literal(&left).then(|| !left.is_null())
            } else {
                self.truth(&left)
            };
            let settles = operator != "and";
            let mut value = unknown(node.range);
            match holds {
                Some(holds) if holds == settles => return left,
                Some(_) => return self.value(library, right),
                None => self.perhaps(library, |run, library| value = run.value(library, right)),
            }
            // `unknown and false` is false either way.
            let is_settled = value.as_bool() == Some(settles);
            return if is_settled {
                value
            } else {
                Node::new(node.range, Kind::Binary(left.into(), operator.into(), value.into()))
            };
        }
        let right = self.value(library, right);
        if let ("<<", Some(name), true) = (operator, written.dotted(), is_literal(&left)) {
            let tail = if left.as_list().is_some() { list(right.range, [right]) } else { right };
            let longer =
                outcome(node.range, &left, "+", &tail).unwrap_or_else(|| unknown(node.range));
            self.change(&name, longer.clone());
            return longer;
        }
        outcome(node.range, &left, operator, &right).unwrap_or_else(|| {
            self.open(
                library,
                Node::new(node.range, Kind::Binary(left.into(), operator.into(), right.into())),
            )
        })
    }
}
