//! The words of a POSIX shell: quotes, expansions and heredocs.

use std::cell::OnceCell;
use std::rc::Rc;

use super::{Parser, Part, Redirect, Word, name_length, push};
use crate::shell::text::unescaped;

pub struct Heredoc {
    delimiter: String,
    is_literal: bool,
    strips_tabs: bool,
    text: Rc<OnceCell<Word>>,
}

pub fn ends_word(letter: char) -> bool {
    " \t\r\n;&|<>()".contains(letter)
}

impl Parser<'_> {
    /// Empty if no word comes next.
    pub(super) fn word(&mut self) -> Word {
        if self.eat("<(") || self.eat(">(") {
            return vec![Part::Process(self.script_to(")"))];
        }
        self.unquoted(ends_word)
    }

    fn unquoted(&mut self, ends: fn(char) -> bool) -> Word {
        let mut word = Word::new();
        while let Some(letter) = self.peek().filter(|it| !ends(*it)) {
            self.next();
            match letter {
                '\\' if self.eat("\n") || self.eat("\r\n") => {}
                '\\' => push(&mut word, self.next().unwrap_or('\\'), true),
                '\'' => word.push(Part::Quoted(self.until("'").to_owned())),
                '"' => self.quoted(&mut word, Some('"')),
                '$' if self.eat("'") => word.push(Part::Quoted(unescaped(self.escaped_to('\'')))),
                '$' if self.eat("\"") => self.quoted(&mut word, Some('"')),
                '$' => self.dollar(&mut word, false),
                '`' => self.backticks(&mut word, false),
                _ => push(&mut word, letter, false),
            }
        }
        word
    }

    /// The inside of double quotes, or with no `end` a heredoc's text.
    fn quoted(&mut self, word: &mut Word, end: Option<char>) {
        if end.is_some() && self.peek() == end {
            word.push(Part::Quoted(String::new()));
        }
        while let Some(letter) = self.next().filter(|it| Some(*it) != end) {
            let is_special = |it: Option<char>| it == end || matches!(it, Some('$' | '`' | '\\'));
            match letter {
                '\\' if self.eat("\n") => {}
                '\\' if is_special(self.peek()) => push(word, self.next().unwrap_or('\\'), true),
                '$' => self.dollar(word, true),
                '`' => self.backticks(word, true),
                _ => push(word, letter, true),
            }
        }
    }

    /// What comes before the first `end` that has no backslash.
    fn escaped_to(&mut self, end: char) -> &str {
        let start = self.rest;
        while let Some(letter) = self.next() {
            if letter == end {
                return &start[..start.len() - self.rest.len() - 1];
            } else if letter == '\\' {
                self.next();
            }
        }
        start
    }

    fn backticks(&mut self, word: &mut Word, is_quoted: bool) {
        let text = self.escaped_to('`').replace("\\`", "`").replace("\\$", "$");
        let script = self.apart(&text, |parser| parser.script(&[]));
        word.push(Part::Output { script, is_quoted });
    }

    fn dollar(&mut self, word: &mut Word, is_quoted: bool) {
        if self.eat("((") {
            let start = self.rest;
            self.skip_arithmetic();
            let text = start[..start.len() - self.rest.len()].strip_suffix("))").unwrap_or("?");
            let mut inside = Word::new();
            self.apart(text, |parser| parser.nested(|parser| parser.quoted(&mut inside, None)));
            word.push(Part::Arithmetic(inside));
        } else if self.eat("(") {
            // A heredoc from before it has its text after the whole line.
            let outer = std::mem::take(&mut self.heredocs);
            word.push(Part::Output { script: self.script_to(")"), is_quoted });
            self.heredocs = outer;
        } else if self.eat("{") {
            word.push(self.nested(|parser| parser.braced(is_quoted)).unwrap_or(Part::Unknown));
        } else if let Some(name) = self.variable_name() {
            word.push(Part::Variable { name, operation: None, is_quoted });
        } else {
            push(word, '$', is_quoted);
        }
    }

    fn variable_name(&mut self) -> Option<String> {
        let is_special = self.rest.starts_with(|it: char| "@*#?$!0123456789".contains(it));
        let length = if is_special { 1 } else { name_length(self.rest) };
        (length > 0).then(|| self.take(length).to_owned())
    }

    fn braced(&mut self, is_quoted: bool) -> Option<Part> {
        let mut name = self.variable_name();
        if self.eat("[0]") {
            name = name.map(|it| it + "[0]");
        }
        let _ = self.eat("[@]") || self.eat("[*]");
        let operators = [":-", ":=", ":?", "-", "%%", "%", "##", "#", "//", "/"];
        let operator = operators.into_iter().find(|it| self.eat(it));
        let operand = self.unquoted(|it| it == '}');
        self.eat("}");
        if operator.is_none() && !operand.is_empty() {
            return None;
        }
        Some(Part::Variable { name: name?, operation: operator.map(|it| (it, operand)), is_quoted })
    }

    /// After `((`.
    pub(super) fn skip_arithmetic(&mut self) {
        let mut open = 2_usize;
        while open > 0 {
            match self.next() {
                Some('(') => open += 1,
                Some(')') => open -= 1,
                Some(_) => {}
                None => return,
            }
        }
    }

    /// After `<<`.
    pub(super) fn heredoc(&mut self, strips_tabs: bool) -> Redirect {
        let start = self.rest;
        self.word();
        let written = &start[..start.len() - self.rest.len()];
        let delimiter = written.replace(['\'', '"', '\\'], "");
        let (is_literal, text) = (delimiter != written, Rc::new(OnceCell::new()));
        self.heredocs.push(Heredoc { delimiter, is_literal, strips_tabs, text: text.clone() });
        Redirect::Text(text)
    }

    /// At the start of a line.
    pub(super) fn read_heredocs(&mut self) {
        for heredoc in std::mem::take(&mut self.heredocs) {
            let mut text = String::new();
            while !self.rest.is_empty() {
                if heredoc.strips_tabs {
                    self.rest = self.rest.trim_start_matches('\t');
                }
                // Bash lets the bracket of `$(cat <<END` close on the delimiter's line.
                let after = self.rest.strip_prefix(&heredoc.delimiter);
                if let Some(after) = after.filter(|it| self.depth > 1 && it.starts_with(')')) {
                    self.rest = after;
                    break;
                }
                let line = self.until("\n");
                if line.trim_end_matches('\r') == heredoc.delimiter {
                    break;
                }
                text.extend([line, "\n"]);
            }
            let mut word = Word::new();
            if heredoc.is_literal {
                word.push(Part::Quoted(text));
            } else {
                self.apart(&text, |parser| parser.quoted(&mut word, None));
            }
            heredoc.text.get_or_init(|| word);
        }
    }
}
