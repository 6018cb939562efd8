//! Command lines as trees. Nothing here fails: what is malformed is read as far as it goes.

mod posix;
mod powershell;
mod words;

use std::cell::OnceCell;
use std::rc::Rc;

/// How deeply constructs may nest. Reading ends at one that is deeper.
const MOST_DEPTH: usize = 24;

pub type Script = Vec<Chain>;
pub type Word = Vec<Part>;

/// `a && b || c`.
#[derive(Default)]
pub struct Chain {
    pub links: Vec<(Join, Pipeline)>,
    pub is_background: bool,
}

/// What comes before a link. The first has `And`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Join {
    And,
    Or,
}

#[derive(Default)]
pub struct Pipeline {
    pub is_negated: bool,
    pub stages: Vec<Stage>,
}

pub struct Stage {
    pub command: Command,
    pub redirects: Vec<Redirect>,
}

pub enum Command {
    Simple {
        assignments: Vec<Assignment>,
        words: Vec<Word>,
    },
    Group(Script),
    Subshell(Script),
    /// Each condition with its body. That of `else` is empty.
    If(Vec<(Script, Script)>),
    For {
        name: String,
        items: Vec<Word>,
        body: Script,
    },
    While {
        condition: Script,
        body: Script,
    },
    Case {
        subject: Word,
        arms: Vec<(Vec<Word>, Script)>,
    },
    Function {
        name: String,
        body: Rc<Stage>,
    },
}

pub struct Assignment {
    pub name: String,
    pub value: Value,
    pub appends: bool,
}

pub enum Value {
    One(Word),
    Array(Vec<Word>),
}

pub enum Redirect {
    /// `is_output` is false for standard error alone.
    Write {
        target: Word,
        appends: bool,
        is_output: bool,
    },
    Read(Word),
    /// A heredoc, whose text comes after the line that it is on.
    Text(Rc<OnceCell<Word>>),
}

pub enum Part {
    Bare(String),
    Quoted(String),
    /// With an operator and its operand, as in `${name%.sql}`.
    Variable {
        name: String,
        operation: Option<(&'static str, Word)>,
        is_quoted: bool,
    },
    /// `$(…)`.
    Output {
        script: Script,
        is_quoted: bool,
    },
    /// `$((…))`.
    Arithmetic(Word),
    /// `<(…)`.
    Process(Script),
    Unknown,
}

/// The tree, and whether it covers all of the text.
pub fn parse(text: &str, is_powershell: bool) -> (Script, bool) {
    let mut parser = Parser::new(text, 0);
    let script = if is_powershell { parser.statements(None) } else { parser.script(&[]) };
    (script, !parser.is_too_deep)
}

/// A word's text, if it is written with no quote or expansion.
pub fn bare(word: &Word) -> Option<&str> {
    match word.as_slice() {
        [Part::Bare(text)] => Some(text),
        _ => None,
    }
}

pub fn is_name(text: &str) -> bool {
    !text.is_empty() && name_length(text) == text.len()
}

fn name_length(text: &str) -> usize {
    if text.starts_with(|it: char| it.is_ascii_digit()) {
        return 0;
    }
    text.bytes().take_while(|it| it.is_ascii_alphanumeric() || *it == b'_').count()
}

fn push(word: &mut Word, letter: char, is_quoted: bool) {
    match (word.last_mut(), is_quoted) {
        (Some(Part::Quoted(text)), true) | (Some(Part::Bare(text)), false) => text.push(letter),
        (_, true) => word.push(Part::Quoted(letter.into())),
        (_, false) => word.push(Part::Bare(letter.into())),
    }
}

struct Parser<'a> {
    rest: &'a str,
    depth: usize,
    is_too_deep: bool,
    /// Those of this line, whose text is still to come.
    heredocs: Vec<words::Heredoc>,
}

impl<'a> Parser<'a> {
    fn new(rest: &'a str, depth: usize) -> Self {
        Self { rest, depth, is_too_deep: false, heredocs: Vec::new() }
    }

    fn peek(&self) -> Option<char> {
        self.rest.chars().next()
    }

    fn next(&mut self) -> Option<char> {
        let letter = self.peek()?;
        self.rest = &self.rest[letter.len_utf8()..];
        Some(letter)
    }

    fn eat(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    /// What comes before `end`, which is passed too; or all that is left.
    fn until(&mut self, end: &str) -> &'a str {
        let (taken, rest) = self.rest.split_once(end).unwrap_or((self.rest, ""));
        self.rest = rest;
        taken
    }

    fn skip_comment(&mut self) {
        if self.rest.starts_with('#') {
            self.take(self.rest.find('\n').unwrap_or(self.rest.len()));
        }
    }

    /// Reads text that has been cut out, such as a heredoc's.
    fn apart<T>(&mut self, text: &str, read: impl FnOnce(&mut Parser<'_>) -> T) -> T {
        let mut parser = Parser::new(text, self.depth + 1);
        let read = read(&mut parser);
        self.is_too_deep |= parser.is_too_deep;
        read
    }

    fn nested<T: Default>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth >= MOST_DEPTH {
            (self.rest, self.is_too_deep) = ("", true);
            return T::default();
        }
        self.depth += 1;
        let read = read(self);
        self.depth -= 1;
        read
    }
}
