//! Follows rows through Rust's variables and calls, to the fields that are read or set.

use super::paths::Names;
use super::tokens::{Span, Tokens};
use crate::data::orm::Facts;
use crate::data::orm::flow::{Form, Record, Scopes, Value};

const MOST_DEPTH: usize = 128;
const INSERTING: &[&str] = &["insert_into", "insert_or_ignore_into", "replace_into"];

pub(super) struct Walk<'a, 'f> {
    pub tokens: &'a Tokens<'a>,
    pub names: &'a Names<'a>,
    pub facts: &'f mut Facts,
    pub scopes: Scopes<'a>,
    /// Those of the `impl` whose items are being walked.
    pub methods: Option<Record>,
    depth: usize,
}

pub(super) fn read<'a>(tokens: &'a Tokens<'a>, names: &'a Names<'a>, facts: &mut Facts) {
    let mut walk =
        Walk { tokens, names, facts, scopes: Scopes::default(), methods: None, depth: 0 };
    walk.block(0..tokens.len());
}

impl Walk<'_, '_> {
    pub(super) fn deeper(&mut self, work: impl FnOnce(&mut Self) -> Value) -> Value {
        if self.depth > MOST_DEPTH {
            return Value::default();
        }
        self.depth += 1;
        let value = work(self);
        self.depth -= 1;
        value
    }

    pub(super) fn block(&mut self, span: Span) -> Value {
        let mark = self.scopes.mark();
        let value = self.sequence(span);
        self.scopes.leave(mark);
        value
    }

    /// Walks any code, and gives the value of the operand that ends it.
    fn sequence(&mut self, span: Span) -> Value {
        self.deeper(|this| {
            let (mut at, mut value) = (span.start, Value::default());
            while at < span.end {
                let (found, next) = this.operand(at, span.end);
                (value, at) = (found, next.max(at + 1));
            }
            value
        })
    }

    fn operand(&mut self, at: usize, end: usize) -> (Value, usize) {
        let tokens = self.tokens;
        if let Some(next) = self.item(at, end) {
            return (Value::default(), next);
        }
        let (value, next) = match tokens.text(at) {
            "#" => return (Value::default(), tokens.next(at + 1)),
            "use" => return (Value::default(), tokens.find(at..end, &[";"])),
            "let" => return (Value::default(), self.binding(at, end)),
            "if" | "while" | "for" | "match" => return self.control(at, end),
            "|" if matches!(tokens.before(at, 1), "(" | "," | "=" | "move" | "{") => {
                let stop = tokens.find(tokens.find(at + 1..end, &["|"])..end, &[",", ";"]);
                return (self.closure(at..stop, &Value::default()), stop);
            }
            "{" => (self.block(tokens.inside(at)), tokens.next(at)),
            "(" | "[" => {
                let mut all = self.arguments(at, &Value::default());
                let value =
                    if all.len() == 1 { all.remove(0) } else { Value::new(Form::Tuple(all)) };
                (value, tokens.next(at))
            }
            "." => (Value::default(), at),
            "else" | "mut" | "return" | "move" | "async" | "in" => {
                return (Value::default(), at + 1);
            }
            _ if tokens.is_word(at) => self.named(at, end),
            _ => return (Value::default(), at + 1),
        };
        self.chain(value, next, end)
    }

    fn binding(&mut self, at: usize, end: usize) -> usize {
        let tokens = self.tokens;
        let equals = tokens.find(at..end, &["=", ";"]);
        let is_last = |it: &usize| match tokens.text(*it) {
            "else" => tokens.before(*it, 1) != "}",
            "&&" => matches!(tokens.before(at, 1), "if" | "while" | "&&"),
            text => text == ";",
        };
        let stop = tokens.level(equals..end).find(is_last).unwrap_or(end);
        let value = self.block(equals + 1..stop);
        self.bind(at + 1..equals, &value);
        stop
    }

    fn control(&mut self, at: usize, end: usize) -> (Value, usize) {
        let (tokens, mark) = (self.tokens, self.scopes.mark());
        // A pattern can have braces, and so the body is the first after it.
        let mut body = at + 1;
        loop {
            let stop = tokens.find(body - 1..end, &["{", ";", "=>", "let", "for"]);
            let ends = if tokens.text(stop) == "for" { ["in", ";"] } else { ["=", ";"] };
            if stop < end && matches!(tokens.text(stop), "let" | "for") {
                body = tokens.find(stop..end, &ends) + 1;
            } else {
                body = stop;
                break;
            }
        }
        if body >= end || tokens.text(body) != "{" {
            return (Value::default(), at + 1);
        }
        let mut value = match tokens.text(at) {
            "match" => {
                let subject = self.sequence(at + 1..body);
                self.arms(tokens.inside(body), &subject)
            }
            keyword => {
                let start = if keyword == "for" { tokens.find(at..body, &["in"]) } else { at };
                let all = self.sequence(start + 1..body);
                self.bind(at + 1..start, &all);
                self.block(tokens.inside(body))
            }
        };
        self.scopes.leave(mark);
        let mut next = tokens.next(body);
        if tokens.text(next) == "else" && next + 1 < end {
            let start = next + 1;
            value = value.or(self.deeper(|this| {
                let other;
                (other, next) = this.operand(start, end);
                other
            }));
        }
        self.chain(value, next, end)
    }

    fn arms(&mut self, span: Span, subject: &Value) -> Value {
        let (tokens, mut at, mut all) = (self.tokens, span.start, Vec::new());
        while at < span.end {
            let arrow = tokens.find(at..span.end, &["=>"]);
            let is_block = tokens.text(arrow + 1) == "{";
            let stop = if is_block {
                tokens.next(arrow + 1)
            } else {
                tokens.find(arrow..span.end, &[","])
            };
            let (mark, guard) = (self.scopes.mark(), tokens.find(at..arrow, &["if"]));
            self.bind(at..guard, subject);
            self.sequence(guard + 1..arrow);
            all.push(self.sequence(arrow + 1..stop));
            self.scopes.leave(mark);
            at = stop.max(at + 1);
        }
        Value::either(all)
    }

    fn closure(&mut self, span: Span, passed: &Value) -> Value {
        let (tokens, mark) = (self.tokens, self.scopes.mark());
        let open = tokens.find(span.clone(), &["|"]);
        let close = tokens.find(open + 1..span.end, &["|"]);
        for parameter in tokens.list(open + 1..close) {
            self.bind(parameter, passed);
        }
        let value = self.sequence(close + 1..span.end);
        self.scopes.leave(mark);
        value
    }

    pub(super) fn arguments(&mut self, open: usize, passed: &Value) -> Vec<Value> {
        let (tokens, mut all) = (self.tokens, Vec::new());
        let mut parts = tokens.list(tokens.inside(open)).into_iter();
        while let Some(mut part) = parts.next() {
            let first = part.start + usize::from(tokens.text(part.start) == "move");
            if tokens.text(first) != "|" {
                all.push(self.block(part));
                continue;
            }
            // The commas between a closure's parameters divide no arguments.
            while tokens.find(first + 1..part.end, &["|"]) == part.end
                && let Some(more) = parts.next()
            {
                part.end = more.end;
            }
            all.push(self.closure(part, passed));
        }
        all
    }

    /// What the path between these two names stands for.
    pub(super) fn path(&self, first: usize, last: usize) -> Value {
        let member = |of: Value, at: usize| match self.tokens.text(at + 1) {
            "(" => of.member(&format!("{}()", self.tokens.text(at))),
            _ => of.member(self.tokens.text(at)),
        };
        let (first, root) = match self.tokens.text(first) {
            "crate" | "super" => {
                let at = (first..last).find(|it| self.tokens.is_type(*it)).unwrap_or(last);
                (at, Value::new(Form::InCrate(self.tokens.text(at).into())))
            }
            name => (first, self.scopes.get(name)),
        };
        (first + 2..=last).step_by(2).fold(root, member)
    }

    fn named(&mut self, at: usize, end: usize) -> (Value, usize) {
        let (tokens, last) = (self.tokens, self.tokens.path_end(at));
        let value = self.path(at, last);
        match (tokens.text(last), tokens.text(last + 1)) {
            // The brace after a condition opens no struct.
            _ if last + 1 >= end => (value, last + 1),
            (name, "!") if matches!(tokens.text(last + 2), "(" | "[" | "{") => {
                let inner = self.block(tokens.inside(last + 2));
                (if name == "vec" { inner } else { Value::default() }, tokens.next(last + 2))
            }
            (name, "(") => {
                let given = self.arguments(last + 1, &Value::default());
                if INSERTING.contains(&name) {
                    return self.insert(last + 1);
                }
                let is_wrapper = matches!(name, "Some" | "Ok");
                (if is_wrapper { Value::either(given) } else { value }, tokens.next(last + 1))
            }
            (_, "{") if tokens.is_type(last) && tokens.text(last).contains(char::is_lowercase) => {
                for part in tokens.list(tokens.inside(last + 1)) {
                    let name = part.start;
                    if part.len() == 1 || tokens.text(name + 1) == ":" {
                        self.facts.flow.read(&value, tokens.name(name), tokens.range(name));
                    }
                    self.block(part);
                }
                (value, tokens.next(last + 1))
            }
            _ => (value, last + 1),
        }
    }
}
