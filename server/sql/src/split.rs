//! Cuts a script into the tokens of its statements.

use forewarn_base::{Dialect, TextRange};

use crate::bulk::{Bulk, Rows};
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
}

pub(crate) struct Split<'a> {
    pub(crate) tokens: Vec<Token<'a>>,
    /// An insert whose rows are all like earlier ones.
    pub(crate) is_repeat: bool,
}

/// Comments at which migration tools cut a file.
fn is_tool_marker(comment: &str) -> bool {
    let rest = comment.trim_start_matches('-').trim_start();
    ["+goose", "migrate:", "> statement-breakpoint"].iter().any(|marker| rest.starts_with(marker))
}

pub(crate) fn starts_line(text: &str, offset: usize) -> bool {
    let before = text[..offset].trim_end_matches([' ', '\t']);
    before.is_empty() || before.ends_with(['\n', '\r'])
}

impl<'a> Splitter<'a> {
    pub(crate) fn new(
        text: &'a str,
        range: TextRange,
        dialect: Option<Dialect>,
        has_unclosed_quote: bool,
    ) -> Self {
        let (lexer, (comments, bulk)) = (Lexer::within(text, range, dialect), Default::default());
        Self { text, end: range.end, lexer, delimiter: None, has_unclosed_quote, comments, bulk }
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

    /// The rows after `COPY ... FROM stdin` end at a line that holds `\.`.
    fn skip_copy_rows(&mut self, tokens: &[Token<'a>], from: usize) {
        let reads_stdin = tokens.first().is_some_and(|first| first.is("copy"))
            && tokens.windows(2).any(|pair| pair[0].is("from") && pair[1].is("stdin"));
        if reads_stdin {
            let rows = &self.text[from..self.end];
            let end = rows.match_indices("\\.").find(|(at, _)| rows[..*at].ends_with(['\n', '\r']));
            self.lexer.seek(end.map_or(self.end, |(at, _)| from + at + 2));
        }
    }

    fn statement(&mut self, rows: &mut Rows<'a>) -> Option<Vec<Token<'a>>> {
        let mut tokens = Vec::with_capacity(32);
        let mut body = Body::default();
        while let Some(token) = self.lexer.next() {
            let token = self.cut_runaway_quote(token);
            if let Some(at) = self.delimiter_in(token) {
                if at > token.start {
                    tokens.push(Token { text: &self.text[token.start..at], ..token });
                }
                self.lexer.seek(at + self.delimiter.map_or(0, str::len));
                tokens.pop_if(|last| last.is(";"));
                return Some(tokens);
            }
            match token.kind {
                TokenKind::Comment if is_tool_marker(token.text) => return Some(tokens),
                TokenKind::Comment => self.comments.push(token.range()),
                // A psql command takes the rest of its line.
                _ if token.is("\\") => {
                    self.lexer.seek(self.lexer.line_end(token.start));
                    if !starts_line(self.text, token.start) {
                        return Some(tokens);
                    }
                }
                _ if tokens.is_empty() && token.is("delimiter") => self.read_delimiter(token),
                _ if token.is(";") && !body.is_open(&tokens, self.delimiter.is_some()) => {
                    self.skip_copy_rows(&tokens, token.range().end);
                    return Some(tokens);
                }
                TokenKind::Unclosed => {
                    tokens.push(token);
                    return Some(tokens);
                }
                _ => {
                    tokens.push(token);
                    self.bulk.thin(self.text, rows, &mut tokens);
                }
            }
        }
        (!tokens.is_empty()).then_some(tokens)
    }
}

impl<'a> Iterator for Splitter<'a> {
    type Item = Split<'a>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let mut rows = Rows::default();
            let tokens = self.statement(&mut rows)?;
            if !tokens.is_empty() {
                return Some(Split { is_repeat: self.bulk.is_repeat(&rows, &tokens), tokens });
            }
        }
    }
}

/// Tracks whether a semicolon is inside the body of a trigger, routine or rule.
#[derive(Default)]
struct Body {
    seen: usize,
    blocks: isize,
    brackets: isize,
}

/// Which of the objects that have a body, if any, these tokens create.
fn creates_body<'a>(tokens: &[Token<'a>]) -> Option<Token<'a>> {
    const WITH_BODY: [&str; 5] = ["trigger", "function", "procedure", "event", "rule"];
    tokens.first().filter(|first| first.is("create"))?;
    let object = tokens
        .iter()
        .take(12)
        .find(|it| it.is_any(&WITH_BODY) || it.is_any(&["table", "index", "view", "type"]));
    object.copied().filter(|it| it.is_any(&WITH_BODY))
}

impl Body {
    fn is_open(&mut self, tokens: &[Token<'_>], has_own_delimiter: bool) -> bool {
        let Some(object) = creates_body(tokens) else { return false };
        for at in self.seen..tokens.len() {
            let (token, previous) = (tokens[at], tokens[at.saturating_sub(1)]);
            if previous.is(".") {
                continue;
            }
            let ends_other_block = || {
                tokens.get(at + 1).is_some_and(|it| it.is_any(&["if", "loop", "while", "repeat"]))
            };
            if (token.is("begin") && self.brackets == 0)
                || (token.is("case") && !previous.is("end"))
            {
                self.blocks += 1;
            } else if token.is("end") && !ends_other_block() {
                self.blocks -= 1;
            }
            self.brackets += isize::from(token.is("(")) - isize::from(token.is(")"));
        }
        self.seen = tokens.len();
        has_own_delimiter || self.blocks > 0 || (object.is("rule") && self.brackets > 0)
    }
}

const STATEMENT_VERBS: [&str; 11] = [
    "create", "alter", "drop", "insert", "update", "delete", "truncate", "comment", "grant",
    "revoke", "select",
];

/// Whether the tokens open a statement, rather than go on with a clause of one.
fn opens_statement(tokens: &[Token<'_>]) -> bool {
    const OBJECTS: [&str; 15] = [
        "table",
        "index",
        "view",
        "materialized",
        "type",
        "domain",
        "sequence",
        "schema",
        "function",
        "procedure",
        "trigger",
        "policy",
        "extension",
        "unique",
        "or",
    ];
    let [verb, next, rest @ ..] = tokens else { return false };
    let followed_by = |word| rest.iter().take(5).any(|it| it.is(word));
    (verb.is_any(&["create", "alter", "drop"]) && next.is_any(&OBJECTS))
        || (verb.is("insert") && next.is("into"))
        || (verb.is("delete") && next.is("from"))
        || (verb.is("update") && followed_by("set"))
        || (verb.is("comment") && next.is("on"))
        || (verb.is("truncate") && !next.is_any(&["on", "or", ","]))
}

/// The indexes of the tokens, past the first, that start both a line and a statement. A statement
/// that is half typed has no semicolon, and is cut off at one of these.
pub(crate) fn restarts<'a>(
    text: &'a str,
    tokens: &'a [Token<'a>],
) -> impl Iterator<Item = usize> + 'a {
    (1..tokens.len())
        .filter(move |&at| opens_statement(&tokens[at..]) && starts_line(text, tokens[at].start))
}

/// Whether what looks like a new statement at `at` may be part of this one, which parses. The
/// grammar takes any tokens in some places, so parsing alone does not prove it.
pub(crate) fn may_hold(tokens: &[Token<'_>], at: usize) -> bool {
    let is_ddl = tokens[at].is_any(&["create", "alter", "drop"]);
    let names_table = is_ddl && tokens[at + 1].is("table");
    if creates_body(tokens).is_some() {
        let mut body = Body::default();
        return body.is_open(&tokens[..at], false) && !body.is_open(tokens, false) || !is_ddl;
    }
    match tokens {
        [verb, ..] if verb.is_any(&["explain", "prepare", "with", "copy", "insert", "merge"]) => {
            !is_ddl
        }
        [verb, ..] if verb.is_any(&["grant", "revoke"]) => !names_table,
        [verb, object, ..] if verb.is("create") => object.is("schema") && tokens[at].is("create"),
        [_, object, ..] if object.is("table") => {
            !names_table && tokens[at].is_any(&["alter", "drop", "truncate"])
        }
        [_, object, ..] => object.is_any(&["publication", "extension", "event"]),
        _ => false,
    }
}
