//! What a call makes of the texts that it is given. One that is not known here may escape them.

use forewarn_base::TextRange;
use forewarn_code::{Grammar, parts, range};
use tree_sitter::Node;

use super::flow::{Flow, MADE_SAFE};
use super::sources;
use super::syntax::{Call, says};
use super::value::{Holds, Origin, Value};
use crate::data::sql::literal;

/// They give back their receiver's text, or a part of it.
#[rustfmt::skip]
const KEEP_RECEIVER: &[&str] = &[
    "trim", "strip", "lstrip", "rstrip", "lower", "upper", "toLowerCase", "toUpperCase", "downcase",
    "upcase", "to_lowercase", "to_uppercase", "toString", "to_s", "to_string", "to_owned", "String",
    "as_str", "as_ref", "as_deref", "clone", "cloned", "into", "into_inner", "unwrap", "expect",
    "unwrap_or", "unwrap_or_default", "unwrap_or_else", "orElse", "get", "Get", "getAll", "getlist",
    "fetch", "dig", "require", "permit", "presence", "squish", "freeze", "dup", "slice", "substring",
    "split", "decode", "Query", "filter", "iter", "collect", "stream", "values", "items", "keys",
    "first", "compact", "strip_heredoc",
];
/// They give back their arguments' text.
#[rustfmt::skip]
const KEEP_ARGUMENTS: &[&str] = &[
    "str", "String", "string", "decodeURIComponent", "decodeURI", "unquote", "dedent", "TrimSpace",
    "ToLower", "ToUpper", "Split", "from", "Some", "valueOf", "StringBuilder", "StringBuffer",
    "URLSearchParams", "URL", "marked", "markdown", "basename", "list", "sorted", "entries", "of",
    "asList", "loads", "keys", "values",
];
const JOINERS: &[&str] = &["join", "Join", "concat", "append", "Sprint"];
const REPLACERS: &[&str] = &["replace", "replaceAll", "gsub", "sub", "Replace", "ReplaceAll"];

impl<'t> Flow<'t> {
    pub(super) fn result(&self, call: &Call<'t>) -> Value {
        let (file, at, args) = (self.file, range(call.node), call.args());
        let (receiver, name) = (call.receiver_text(file), call.name);
        let is_ruby = file.grammar == Grammar::Ruby;
        let is_getter = is_ruby || name.starts_with("get") || name.starts_with("Get");
        match (name, call.receiver, &args[..]) {
            _ if sources::is_from_request(file.grammar, receiver, name) => {
                let converts = call.option(file, &["type"]).is_some();
                Value::input(Origin::Request, if converts { Holds::Other } else { Holds::Text }, at)
            }
            _ if call.node.kind() == "macro_invocation" => self.of_macro(call),
            _ if says(name, MADE_SAFE) || call.option(file, &["type"]).is_some() => {
                Value::default()
            }
            ("Sprintf" | "sprintf", _, [format, rest @ ..])
            | ("Fprintf", _, [_, format, rest @ ..]) => self.filled(*format, '%', rest),
            ("format", _, [format, rest @ ..]) if receiver == "String" || is_ruby => {
                self.filled(*format, '%', rest)
            }
            ("formatted", Some(format), _) => self.filled(format, '%', &args),
            ("format", Some(format), _) if file.grammar == Grammar::Python => {
                self.filled(format, '{', &args)
            }
            ("parse", _, [text, ..]) if matches!(receiver, "marked" | "JSON") => self.value(*text),
            ("map" | "flatMap" | "collect", Some(_), _) if !args.is_empty() || is_ruby => {
                self.any(self.mapped(call))
            }
            ("append" | "concat", Some(before), _) => self.value(before).then(self.any(args)),
            _ if JOINERS.contains(&name) => self.any(call.receiver.into_iter().chain(args)),
            (_, Some(text), [old, new, ..])
                if receiver != "strings" && REPLACERS.contains(&name) =>
            {
                self.replaced(text, *old, *new)
            }
            (_, _, [text, old, new, ..]) if REPLACERS.contains(&name) => {
                self.replaced(*text, *old, *new)
            }
            (_, _, [text, ..]) if KEEP_ARGUMENTS.contains(&name) => self.value(*text),
            (_, Some(text), _) if KEEP_RECEIVER.contains(&name) => self.value(text).seen_at(at),
            (_, Some(object), []) if is_getter => {
                let field = name.strip_prefix("get").filter(|_| !is_ruby).map(str::to_lowercase);
                self.member(object, field.as_deref().unwrap_or(name), at)
            }
            _ => Value::input(Origin::Elsewhere, Holds::Other, at),
        }
    }

    /// The expression that a call's function or block ends in.
    fn mapped(&self, call: &Call<'t>) -> Option<Node<'t>> {
        let function = forewarn_code::field(call.node, "block").or(call.args().pop())?;
        let body = forewarn_code::field(function, "body")?;
        if !matches!(body.kind(), "block_body" | "body_statement" | "statement_block") {
            return Some(body);
        }
        let last = parts(body).pop()?;
        if last.kind() == "return_statement" { last.named_child(0) } else { Some(last) }
    }

    fn replaced(&self, text: Node<'t>, old: Node<'t>, new: Node<'t>) -> Value {
        let old = self.file.text_of(old);
        let inner = old.get(1..old.len().saturating_sub(1)).unwrap_or_default();
        let (text, escapes) = (self.value(text), inner.contains(['\'', '"', '<', '^', '`', 'W']));
        if escapes { Value::constant(&text.text) } else { text.then(self.value(new)) }
    }

    pub(super) fn with_percent(&self, format: Node<'t>, values: Node<'t>) -> Value {
        let is_list = matches!(values.kind(), "tuple" | "array" | "dictionary" | "hash");
        self.filled(format, '%', &if is_list { parts(values) } else { vec![values] })
    }

    fn filled(&self, format: Node<'t>, mark: char, args: &[Node<'t>]) -> Value {
        let mut format = self.value(format);
        let by_name = |name: &str| {
            self.any(args.iter().find_map(|it| super::syntax::entry(self.file, *it, &[name])))
        };
        let text = std::mem::take(&mut format.text);
        if text.is_empty() {
            return format;
        }
        format.or(fill(&text, mark, |at| self.any(args.get(at).copied()), by_name))
    }

    /// Rust's `format!`, whose arguments are only tokens.
    fn of_macro(&self, call: &Call<'t>) -> Value {
        let Some(tree) = parts(call.node).pop().filter(|_| call.name == "format") else {
            return Value::default();
        };
        let tokens: Vec<Node<'t>> = tree.children(&mut tree.walk()).collect();
        let inner = tokens.get(1..tokens.len().saturating_sub(1)).unwrap_or_default();
        let args: Vec<&[Node<'t>]> = inner.split(|it| it.kind() == ",").collect();
        let Some([format]) = args.first() else { return Value::default() };
        let Some(content) = literal::content(self.file, *format) else { return Value::default() };
        let text = &self.file.text[content];
        let by_name = |name: &str| {
            let is_it = |it: &&&[Node<'t>]| matches!(it, [key, sign, ..] if self.file.text_of(*key) == name && sign.kind() == "=");
            if let Some(given) = args.iter().find(is_it) {
                return self.of_tokens(&given[2..]);
            }
            let start = content.start + text.find(&format!("{{{name}")).map_or(0, |it| it + 1);
            let at = TextRange::new(start, start + name.len());
            self.unless_checked(self.named(name, at), at)
        };
        fill(text, '{', |at| self.of_tokens(args.get(at + 1).copied().unwrap_or_default()), by_name)
    }

    /// A name with its fields and methods, as in `&form.name.trim()`.
    fn of_tokens(&self, tokens: &[Node<'t>]) -> Value {
        let is_word = |it: &Node<'t>| it.kind() == "identifier" || it.kind() == "self";
        let Some(first) = tokens.iter().position(is_word) else { return Value::default() };
        let (mut value, mut at) = (Value::default(), range(tokens[first]));
        for (index, token) in tokens.iter().enumerate().filter(|it| is_word(it.1)) {
            let name = self.file.text_of(*token);
            let is_called =
                tokens.get(index + 1).is_some_and(|it| self.file.text_of(*it).starts_with('('));
            at = at.cover(range(*token));
            value = match (index == first, is_called) {
                (true, false) => self.named(name, at),
                (false, false) => self.field(value, name, at),
                (false, true) if KEEP_RECEIVER.contains(&name) || name == "join" => value,
                (_, true) => return Value::default(),
            };
            value = self.unless_checked(value, at);
        }
        value
    }
}

/// A format with its holes filled. They start with `%` or `{`. One for a number takes no text.
fn fill(
    format: &str,
    mark: char,
    by_place: impl Fn(usize) -> Value,
    by_name: impl Fn(&str) -> Value,
) -> Value {
    let (mut value, mut rest, mut next) = (Value::default(), format, 0);
    while let Some((before, hole)) = rest.split_once(mark) {
        value = value.then(Value::constant(before));
        if let Some(after) = hole.strip_prefix(mark) {
            rest = after;
            continue;
        }
        let (name, style, after) = if mark == '{' {
            let Some((inner, after)) = hole.split_once('}') else { break };
            let (name, style) = inner.split_once([':', '!']).unwrap_or((inner, ""));
            (name, style, after)
        } else {
            let named = hole.strip_prefix('(').and_then(|it| it.split_once(')'));
            let (name, hole) = named.unwrap_or(("", hole));
            let Some(end) = hole.find(|it: char| it.is_ascii_alphabetic()) else { break };
            (name, &hole[..=end], &hole[end + 1..])
        };
        let filling = match name.parse() {
            _ if style.ends_with(['d', 'f', 'x', 'i', 't', 'q']) => Value::default(),
            Ok(place) => by_place(place),
            Err(_) if name.is_empty() => by_place(next),
            Err(_) => by_name(name),
        };
        next += usize::from(name.is_empty());
        (value, rest) = (value.then(filling), after);
    }
    value.then(Value::constant(rest))
}
