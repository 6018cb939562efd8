//! Cuts a script into the tokens of its statements.

use forewarn_base::{Dialect, TextRange};

use crate::ast::Problem;
use crate::bounds::Body;
use crate::bulk::{Bulk, Rows};
use crate::client::{self, Command, Place};
use crate::lexer::{Lexer, Token, TokenKind};

/// The statements of `range`, each as its tokens without comments or the final delimiter.
pub(crate) struct Splitter<'a> {
    text: &'a str,
    end: usize,
    lexer: Lexer<'a>,
    /// Set by MySQL's DELIMITER to something other than `;`.
    delimiter: Option<&'a str>,
    /// Some quote is never closed, so those that swallow a statement's end are suspect.
    has_unclosed_quote: bool,
    /// Those passed so far.
    pub(crate) comments: Vec<TextRange>,
    bulk: Bulk<'a>,
    dialect: Option<Dialect>,
    /// How many of psql's or a template's conditions are open.
    conditions: usize,
}

#[derive(Default)]
pub(crate) struct Split<'a> {
    pub(crate) tokens: Vec<Token<'a>>,
    /// An insert whose rows are all like earlier ones.
    pub(crate) is_repeat: bool,
    pub(crate) is_conditional: bool,
    /// Why the SQL that it runs is not in its tokens.
    pub(crate) unseen: Option<Problem>,
}

const STATEMENT_VERBS: [&str; 11] = [
    "create", "alter", "drop", "insert", "update", "delete", "truncate", "comment", "grant",
    "revoke", "select",
];

/// Comments at which migration tools cut a file.
fn is_tool_marker(comment: &str) -> bool {
    let rest = comment.trim_start_matches('-').trim_start();
    ["+goose", "migrate:", "> statement-breakpoint"]
        .iter()
        .any(|marker| rest.get(..marker.len()).is_some_and(|it| it.eq_ignore_ascii_case(marker)))
}

pub(crate) fn starts_line(text: &str, offset: usize) -> bool {
    let mut before = text.as_bytes()[..offset].iter().rev();
    matches!(before.find(|it| !matches!(it, b' ' | b'\t')), None | Some(b'\n' | b'\r'))
}

impl<'a> Splitter<'a> {
    pub(crate) fn new(
        text: &'a str,
        range: TextRange,
        dialect: Option<Dialect>,
        has_unclosed_quote: bool,
    ) -> Self {
        let (lexer, (comments, bulk)) = (Lexer::within(text, range, dialect), Default::default());
        Self {
            text,
            end: range.end,
            lexer,
            delimiter: None,
            has_unclosed_quote,
            comments,
            bulk,
            dialect,
            conditions: 0,
        }
    }

    /// A quote that is left open pairs up with the next one, and turns the rest of the file inside
    /// out. The first quoted token that runs over the start of a statement is taken to be that one.
    fn cut_runaway_quote(&mut self, token: Token<'a>) -> Token<'a> {
        if !self.has_unclosed_quote || !matches!(token.kind, TokenKind::String | TokenKind::Quoted)
        {
            return token;
        }
        let mut later_lines = token.text.lines().skip(1);
        let opens_statement = |line: &str| {
            let word = line.split_whitespace().next().unwrap_or_default();
            STATEMENT_VERBS.iter().any(|verb| verb.eq_ignore_ascii_case(word))
        };
        if !later_lines.any(opens_statement) {
            return token;
        }
        let end = self.lexer.line_end(token.start);
        self.lexer.seek(end);
        Token { kind: TokenKind::Unclosed, text: &self.text[token.start..end], ..token }
    }

    fn read_delimiter(&mut self, keyword: Token<'a>) {
        let rest = self.text[keyword.range().end..self.end].trim_start();
        let delimiter = rest.split_whitespace().next().unwrap_or_default();
        self.lexer.seek(self.end - rest.len() + delimiter.len());
        let delimiter = delimiter.trim_matches(['\'', '"', '`']);
        self.delimiter = Some(delimiter).filter(|it| !matches!(*it, ";" | ""));
    }

    /// Where a custom delimiter starts in or at `token`: it may be glued on, as in `END$$`.
    fn delimiter_in(&self, token: Token<'a>) -> Option<usize> {
        let delimiter = self.delimiter?;
        let searched = match token.kind {
            TokenKind::Word | TokenKind::Number | TokenKind::Parameter => token.text.len(),
            _ => 1,
        };
        (token.start..token.start + searched)
            .find(|&at| self.text.as_bytes()[at..].starts_with(delimiter.as_bytes()))
    }

    /// The rows after `COPY ... FROM stdin` end at a line that holds `\.` alone.
    fn skip_copy_rows(&mut self, from: usize) {
        let rows = &self.text[from..self.end];
        let is_alone = |at: &usize| {
            let after = rows[at + 2..].trim_start_matches([' ', '\t']);
            rows[..*at].ends_with(['\n', '\r'])
                && (after.is_empty() || after.starts_with(['\n', '\r']))
        };
        let end = rows.match_indices("\\.").map(|(at, _)| at).find(is_alone);
        self.lexer.seek(end.map_or(self.end, |at| from + at + 2));
    }

    /// Acts on a client's command, if one starts at `token`, and tells whether it ends a statement.
    fn obey(&mut self, token: Token<'a>, split: &mut Split<'a>) -> Option<bool> {
        let starts_statement = split.tokens.is_empty();
        let is_in_condition = self.conditions > 0;
        let place = Place { dialect: self.dialect, starts_statement, is_in_condition };
        let rest = &self.text[token.start..self.end];
        let (command, length) = client::command(token, rest, place)?;
        self.lexer.seek(token.start + length);
        match command {
            Command::Idle | Command::Send => {}
            Command::RunResults => split.unseen = Some(Problem::Generated),
            Command::Include if starts_statement => {
                split.tokens.push(Token { text: &rest[..length], ..token });
                split.unseen = Some(Problem::Included);
            }
            // It is read again, after the statement that it cuts short.
            Command::Include => self.lexer.seek(token.start),
            Command::CopyRows => self.skip_copy_rows(token.start + length),
            Command::If => self.conditions += 1,
            Command::EndIf => self.conditions = self.conditions.saturating_sub(1),
        }
        split.is_conditional |= !starts_statement && is_in_condition;
        let ends_line = token.text == "\\" && !starts_line(self.text, token.start);
        Some(ends_line || matches!(command, Command::Send | Command::RunResults | Command::Include))
    }

    /// MySQL's client needs no semicolon after `USE name`.
    fn is_bare_use(&self, tokens: &[Token<'a>]) -> bool {
        let [verb, name] = tokens else { return false };
        let after = || self.text[name.range().end..self.end].trim_start_matches([' ', '\t']);
        verb.is("use") && after().starts_with(['\n', '\r'])
    }

    /// Fills `split` with the next statement, which may be empty. False at the end of the text.
    fn statement(&mut self, rows: &mut Rows<'a>, split: &mut Split<'a>) -> bool {
        let mut body = Body::default();
        while let Some(token) = self.lexer.next() {
            let token = self.cut_runaway_quote(token);
            if let Some(at) = self.delimiter_in(token) {
                if at > token.start {
                    split.tokens.push(Token { text: &self.text[token.start..at], ..token });
                }
                self.lexer.seek(at + self.delimiter.map_or(0, str::len));
                split.tokens.pop_if(|last| last.is(";"));
                return true;
            }
            match self.obey(token, split) {
                Some(true) => return true,
                Some(false) => continue,
                None => {}
            }
            let tokens = &mut split.tokens;
            match token.kind {
                TokenKind::Comment if is_tool_marker(token.text) => return true,
                TokenKind::Comment => self.comments.push(token.range()),
                _ if tokens.is_empty() && token.is("delimiter") => self.read_delimiter(token),
                _ if token.is(";") && !body.is_open(tokens, self.delimiter.is_some()) => {
                    if copies_from_stdin(tokens) {
                        self.skip_copy_rows(token.range().end);
                    }
                    return true;
                }
                TokenKind::Unclosed => {
                    tokens.push(token);
                    return true;
                }
                _ => {
                    tokens.push(token);
                    if self.is_bare_use(tokens) {
                        return true;
                    }
                    self.bulk.thin(self.text, rows, tokens);
                }
            }
        }
        !split.tokens.is_empty()
    }
}

fn copies_from_stdin(tokens: &[Token<'_>]) -> bool {
    tokens.first().is_some_and(|first| first.is("copy"))
        && tokens.windows(2).any(|pair| pair[0].is("from") && pair[1].is("stdin"))
}

impl<'a> Iterator for Splitter<'a> {
    type Item = Split<'a>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let mut rows = Rows::default();
            let mut split = Split { tokens: Vec::with_capacity(32), ..Split::default() };
            if !self.statement(&mut rows, &mut split) {
                return None;
            }
            if !split.tokens.is_empty() {
                split.is_repeat = self.bulk.is_repeat(&rows, &split.tokens);
                split.is_conditional |= self.conditions > 0;
                return Some(split);
            }
        }
    }
}
