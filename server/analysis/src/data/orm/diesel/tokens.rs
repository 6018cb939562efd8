//! A Rust file as tokens. Diesel's code is often inside macros, which have no other structure.

use forewarn_base::TextRange;
use forewarn_code::Parsed;

pub(super) struct Tokens<'a> {
    all: Vec<Token<'a>>,
}

struct Token<'a> {
    text: &'a str,
    start: usize,
    /// The token after it, or after the bracket that closes it.
    next: usize,
}

impl<'a> Tokens<'a> {
    pub fn of(file: &Parsed<'a>) -> Self {
        let (mut all, mut open) = (Vec::<Token<'a>>::new(), Vec::new());
        let mut cursor = file.tree.walk();
        loop {
            let node = cursor.node();
            let is_comment = node.kind().ends_with("_comment");
            if !is_comment && !node.kind().ends_with("string_literal") && cursor.goto_first_child()
            {
                continue;
            }
            let whole = if is_comment { "" } else { file.text_of(node) };
            // `>>` also closes two lists of types.
            let pieces = if whole == ">>" { [">", ">"] } else { [whole, ""] };
            for text in pieces.into_iter().filter(|it| !it.is_empty()) {
                match text {
                    "(" | "[" | "{" => open.push(all.len()),
                    ")" | "]" | "}" => {
                        let next = all.len() + 1;
                        open.pop().into_iter().for_each(|it| all[it].next = next);
                    }
                    _ => {}
                }
                all.push(Token { text, start: node.start_byte(), next: all.len() + 1 });
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return Self { all };
                }
            }
        }
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    /// Empty outside the file.
    pub fn text(&self, at: usize) -> &'a str {
        self.all.get(at).map_or("", |it| it.text)
    }

    pub fn before(&self, at: usize, steps: usize) -> &'a str {
        at.checked_sub(steps).map_or("", |it| self.text(it))
    }

    /// Without the quotes of a string, or the `r#` of a raw name.
    pub fn name(&self, at: usize) -> &'a str {
        self.text(at).trim_start_matches("r#").trim_matches('"')
    }

    pub fn range(&self, at: usize) -> TextRange {
        let start =
            self.all.get(at).map_or(0, |it| it.start + it.text.find(self.name(at)).unwrap_or(0));
        TextRange::new(start, start + self.name(at).len())
    }

    pub fn is_word(&self, at: usize) -> bool {
        self.text(at).starts_with(|it: char| it.is_alphabetic() || it == '_')
            && !self.text(at).contains('"')
    }

    pub fn is_type(&self, at: usize) -> bool {
        self.is_word(at) && self.text(at).starts_with(char::is_uppercase)
    }

    pub fn next(&self, at: usize) -> usize {
        self.all.get(at).map_or(at + 1, |it| it.next)
    }

    /// What a bracket holds.
    pub fn inside(&self, at: usize) -> Span {
        at + 1..(self.next(at) - 1).max(at + 1)
    }

    /// Its tokens, but none inside brackets.
    pub fn level(&self, span: Span) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(span.start), |it| Some(self.next(*it)))
            .take_while(move |it| *it < span.end)
    }

    /// The first of these on its level, or its end.
    pub fn find(&self, span: Span, texts: &[&str]) -> usize {
        self.level(span.clone()).find(|it| texts.contains(&self.text(*it))).unwrap_or(span.end)
    }

    /// After `<…>`, if that starts here.
    pub fn past_generics(&self, span: Span) -> usize {
        if self.text(span.start) != "<" {
            return span.start;
        }
        let mut open = 0;
        let closes = |it: &usize| {
            open += i32::from(self.text(*it) == "<") - i32::from(self.text(*it) == ">");
            open == 0 || matches!(self.text(*it), ";" | "{")
        };
        self.level(span.clone())
            .find(closes)
            .map_or(span.end, |it| it + usize::from(self.text(it) == ">"))
    }

    /// The parts between commas. Those inside `<…>` divide nothing.
    pub fn list(&self, span: Span) -> Vec<Span> {
        let (mut all, mut start, mut at) = (Vec::new(), span.start, span.start);
        while at < span.end {
            if self.text(at) == "," {
                all.push(start..at);
                start = at + 1;
            }
            let is_generic = self.text(at) == "<"
                && (self.before(at, 1) == "::" || self.is_type(at.saturating_sub(1)));
            at = if is_generic { self.past_generics(at..span.end) } else { self.next(at) };
        }
        all.extend((start < span.end).then_some(start..span.end));
        all
    }

    /// The last name of the path that starts here.
    pub fn path_end(&self, mut at: usize) -> usize {
        while self.text(at + 1) == "::" && self.is_word(at + 2) {
            at += 2;
        }
        at
    }
}

pub(super) type Span = std::ops::Range<usize>;
