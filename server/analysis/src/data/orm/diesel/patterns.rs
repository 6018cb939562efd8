//! Rust's types and patterns, and the items that declare them.

use super::rows::Walk;
use super::tokens::Span;
use crate::data::orm::flow::{Form, Record, Value};

/// Types that stand for their first argument.
const WRAPPERS: &[&str] = &[
    "Arc",
    "BTreeSet",
    "Box",
    "Cow",
    "Extension",
    "HashSet",
    "Json",
    "Option",
    "Rc",
    "State",
    "Vec",
    "VecDeque",
];

impl<'a> Walk<'a, '_> {
    pub(super) fn ty(&mut self, span: Span) -> Value {
        let tokens = self.tokens;
        let is_noise = |it: &usize| {
            matches!(tokens.text(*it), "&" | "&&" | "mut" | "'" | "impl")
                || tokens.before(*it, 1) == "'"
        };
        let Some(start) = tokens.level(span.clone()).find(|it| !is_noise(it)) else {
            return Value::default();
        };
        self.deeper(|this| match tokens.text(start) {
            "[" => this.ty(tokens.inside(start)),
            "(" => {
                let all = tokens.list(tokens.inside(start)).into_iter().map(|it| this.ty(it));
                Value::new(Form::Tuple(all.collect()))
            }
            _ => {
                let last = tokens.path_end(start);
                let name = tokens.text(last);
                let end = tokens.past_generics(last + 1..span.end);
                let mut arguments = tokens.list(last + 2..end.saturating_sub(1));
                arguments.retain(|it| tokens.text(it.start) != "'");
                match &arguments[..] {
                    [_, value, ..] if name.ends_with("Map") => this.ty(value.clone()),
                    [first, ..] if WRAPPERS.contains(&name) || name.ends_with("Result") => {
                        this.ty(first.clone())
                    }
                    _ if tokens.is_type(last) && name != "String" => this.path(start, last),
                    _ => Value::default(),
                }
            }
        })
    }

    /// Binds the names of a pattern, which may have a type after it.
    pub(super) fn bind(&mut self, span: Span, given: &Value) -> Value {
        let tokens = self.tokens;
        let colon = tokens.find(span.clone(), &[":"]);
        let ty = self.ty(colon + 1..span.end);
        let value = if ty.is_known() { &ty } else { given };
        self.deeper(|this| {
            for at in tokens.level(span.start..colon) {
                let is_name =
                    tokens.is_word(at) && !tokens.is_type(at) && tokens.text(at + 1) != "::";
                match (tokens.before(at, 1), tokens.text(at)) {
                    (_, "mut" | "ref" | "self") => {}
                    ("Some" | "Ok" | "Json" | "State" | "Extension", "(") => {
                        drop(this.bind(tokens.inside(at), value))
                    }
                    (_, "(" | "[") => {
                        let is_variant = at > span.start && tokens.is_type(at - 1);
                        for (index, part) in tokens.list(tokens.inside(at)).into_iter().enumerate()
                        {
                            this.bind(
                                part,
                                &if is_variant { Value::default() } else { value.item(index) },
                            );
                        }
                    }
                    (_, "{") => this.bind_fields(at),
                    (_, name) if is_name => this.scopes.bind(name, value.clone()),
                    _ => {}
                }
            }
            ty.clone()
        })
    }

    fn bind_fields(&mut self, open: usize) {
        let tokens = self.tokens;
        let is_variant = tokens.before(open, 2) == "::" && tokens.is_type(open.saturating_sub(3));
        let of =
            if is_variant { Value::default() } else { self.scopes.get(tokens.before(open, 1)) };
        for part in tokens.list(tokens.inside(open)) {
            let is_name =
                |it: &usize| tokens.is_word(*it) && !matches!(tokens.text(*it), "mut" | "ref");
            let Some(name) = part.clone().find(is_name) else { continue };
            let value = self.facts.flow.read(&of, tokens.name(name), tokens.range(name));
            self.bind(if tokens.text(name + 1) == ":" { name + 2..part.end } else { part }, &value);
        }
    }

    /// Walks the item that starts here, and gives the place after it.
    pub(super) fn item(&mut self, at: usize, end: usize) -> Option<usize> {
        let (tokens, keyword) = (self.tokens, self.tokens.text(at));
        let is_item =
            matches!(keyword, "fn" | "struct" | "enum" | "trait" | "macro_rules" | "impl");
        if !is_item || tokens.text(at + 1) == "(" {
            return None;
        }
        let (name, mark) = (tokens.text(at + 1), self.scopes.mark());
        let body = tokens.find(at..end, &["{", ";"]);
        let head = tokens.past_generics(at + if keyword == "impl" { 1 } else { 2 }..body);
        let (inside, bounds) = (tokens.inside(body), tokens.find(head..body, &["where"]));
        match keyword {
            "fn" => {
                for parameter in tokens.list(tokens.inside(head)) {
                    self.bind(parameter, &Value::default());
                }
                let gives = self.ty(tokens.find(head..bounds, &["->"]) + 1..bounds);
                let methods = self.methods.take();
                self.block(inside);
                self.methods = methods;
                match &mut self.methods {
                    Some(_) if !gives.is_known() => {}
                    Some(methods) => methods.add(&format!("{name}()"), tokens.range(at + 1), gives),
                    None => self.facts.flow.declare(name, gives),
                }
            }
            "struct" => {
                let mut record = Record::default();
                for field in tokens.list(inside) {
                    let colon = tokens.find(field.clone(), &[":"]);
                    let ty = self.ty(colon + 1..field.end);
                    if ty.is_known() {
                        record.add(tokens.name(colon - 1), tokens.range(colon - 1), ty);
                    }
                }
                self.facts.flow.declare(name, record.into());
            }
            "impl" | "trait" => {
                let start = tokens
                    .level(head..bounds)
                    .find(|it| tokens.text(*it) == "for")
                    .map_or(head, |it| it + 1);
                let own = if keyword == "impl" { self.ty(start..bounds) } else { Value::default() };
                self.scopes.bind("Self", own.clone());
                self.scopes.bind("self", own.clone());
                let outer = self.methods.replace(Record::default());
                self.block(inside);
                let methods = std::mem::replace(&mut self.methods, outer).unwrap_or_default();
                // Only beside its struct: an entry under an imported name would hide the import.
                if let Some(Form::Name(name)) = own.form()
                    && self.facts.flow.names.contains_key(name)
                {
                    self.facts.flow.declare(name, methods.into());
                }
            }
            _ => {}
        }
        self.scopes.leave(mark);
        Some(tokens.next(body))
    }
}
