//! A query's tokens, with every library's placeholders taken for what they are.

use std::ops::Range;

use forewarn_base::{Dialect, TextRange};
use forewarn_sql::{TokenKind, lex};
use smol_str::{SmolStr, StrExt};

use super::words::{first_word, is_word_char};

/// Stands for text that the program fills in. The lexer takes it for a letter.
pub const HOLE: &str = "§";

/// A run of tokens, by their indexes.
pub type Span = Range<usize>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Name,
    Text,
    Value,
    Hole,
    Symbol,
}

#[derive(Debug)]
pub struct Token {
    pub kind: Kind,
    /// A symbol, or a word in lower case. Empty for what cannot be a keyword.
    key: SmolStr,
    /// Without quotes.
    pub name: SmolStr,
    pub range: TextRange,
    /// The index of the bracket that closes this one.
    close: Option<usize>,
}

#[derive(Debug, Default)]
pub struct Tokens {
    pub all: Vec<Token>,
    /// The body of a function or DO block is among them, whose variables look like columns.
    pub is_procedural: bool,
    pub has_backticks: bool,
    pub has_numbered_parameter: bool,
}

/// The length of the placeholder that `text` starts with, among those that the lexer would split.
fn placeholder(text: &str) -> Option<usize> {
    let within = |close: &str| {
        let line = &text[..text.floor_char_boundary(200)];
        let end = line[1..].find(close)? + 1 + close.len();
        let is_whole = line[..end].matches('\'').count().is_multiple_of(2);
        (is_whole && !line[..end].contains('\n')).then_some(end)
    };
    let bytes = text.as_bytes();
    let ends_word = |at: usize| !bytes.get(at).is_some_and(u8::is_ascii_alphanumeric);
    match bytes {
        [b'%', b's' | b'd' | b'v' | b'q' | b'L' | b'I', ..] if ends_word(2) => Some(2),
        [b'%', b'(', ..] => within(")s"),
        [b'%', b'[', b'1'..=b'9', b']', b'a'..=b'z', ..] => Some(5),
        [b'%', b'1'..=b'9', b'$', b'a'..=b'z', ..] => Some(4),
        [b'{', b'{', ..] => within("}}"),
        [b'{', b'%', ..] => within("%}"),
        [b'{', ..] | [b'$' | b'#' | b'%', b'{', ..] => {
            within("}").filter(|&end| !text[..end].contains('\''))
        }
        [b'<', b'%', ..] => within("%>"),
        [b'<', b'a'..=b'z' | b'A'..=b'Z', ..] => {
            let end = 1 + first_word(&text[1..]).len();
            text[end..].starts_with('>').then_some(end + 1)
        }
        _ => None,
    }
}

/// With a hole for each such placeholder, and every offset as it was.
fn masked(sql: &str) -> String {
    let (mut masked, mut rest) = (String::with_capacity(sql.len()), sql);
    while let Some(at) = rest.find(['%', '{', '$', '#', '<', '@']) {
        masked.push_str(&rest[..at]);
        rest = &rest[at..];
        if let Some(mut length) = placeholder(rest) {
            if rest[length..].starts_with('_') {
                length += first_word(&rest[length..]).len();
            }
            masked.push_str(HOLE);
            masked.extend(std::iter::repeat_n(' ', length - HOLE.len()));
            rest = &rest[length..];
        } else {
            let is_named = rest.starts_with('@')
                && rest[1..].starts_with(is_word_char)
                && !masked.ends_with(['@', '<']);
            masked.push_str(if is_named { "$" } else { &rest[..1] });
            rest = &rest[1..];
        }
    }
    masked + rest
}

/// The comment that names a query for sqlc, aiosql, PgTyped, HugSQL and the like.
pub fn is_query_name(comment: &str) -> bool {
    let text = comment.trim_start_matches(['-', '/', '*', '#', ' ', '\t', '\r', '\n']);
    ["name:", "@name ", ":name ", "! "].iter().any(|it| text.starts_with(it))
}

impl Tokens {
    pub fn of(sql: &str, dialect: Option<Dialect>) -> Self {
        let mut tokens = Self::default();
        tokens.read(&masked(sql), 0, dialect);
        let mut open = Vec::new();
        for at in 0..tokens.all.len() {
            let is_part = tokens.key(at + 1) == "." || tokens.key(at.wrapping_sub(1)) == ".";
            if is_part && tokens.is(at, Kind::Name) {
                tokens.all[at].key = SmolStr::default();
            }
            if matches!(tokens.key(at), "(" | "[") {
                open.push(at);
            }
            tokens.close(at, &mut open);
        }
        let end = tokens.all.len();
        open.into_iter().for_each(|at| tokens.all[at].close = Some(end));
        tokens
    }

    fn close(&mut self, at: usize, open: &mut Vec<usize>) {
        match self.key(at) {
            ")" | "]" => open.pop().into_iter().for_each(|it| self.all[it].close = Some(at)),
            ";" => open.drain(..).for_each(|it| self.all[it].close = Some(at - 1)),
            _ => {}
        }
    }

    fn push(&mut self, kind: Kind, text: &str, start: usize, is_quoted: bool) {
        let has_key = !is_quoted && matches!(kind, Kind::Name | Kind::Symbol);
        self.all.push(Token {
            kind,
            key: if has_key { text.to_ascii_lowercase_smolstr() } else { SmolStr::default() },
            name: if kind == Kind::Name { text.into() } else { SmolStr::default() },
            range: TextRange::new(start, start + text.len()),
            close: None,
        });
    }

    /// In `users§` the hole is likely a clause, and in `users_§` a part of the name.
    fn push_word(&mut self, word: &str, mut start: usize) {
        let last = word.matches(HOLE).count();
        for (index, part) in word.split(HOLE).enumerate() {
            let is_joined =
                (index > 0 && part.starts_with('_')) || (index < last && part.ends_with('_'));
            if !part.is_empty() && !is_joined {
                self.push(Kind::Name, part, start, false);
            }
            if index < last {
                self.push(Kind::Hole, HOLE, start + part.len(), false);
            }
            start += part.len() + HOLE.len();
        }
    }

    fn read(&mut self, sql: &str, offset: usize, dialect: Option<Dialect>) {
        let is_mysql = dialect.is_some_and(Dialect::is_mysql_family);
        for token in lex(sql, dialect) {
            let (text, start) = (token.text, offset + token.start);
            let kind = match token.kind {
                TokenKind::Comment if is_query_name(text) => {
                    self.push(Kind::Symbol, ";", start, false);
                    continue;
                }
                TokenKind::Comment => continue,
                TokenKind::Word => {
                    self.push_word(text, start);
                    continue;
                }
                TokenKind::Quoted if is_mysql && text.starts_with('"') => Kind::Text,
                TokenKind::Quoted if text.contains(HOLE) => Kind::Hole,
                TokenKind::Quoted => {
                    self.has_backticks |= text.starts_with('`');
                    self.push(Kind::Name, &text[1..text.len() - 1], start + 1, true);
                    continue;
                }
                TokenKind::DollarString
                    if offset == 0
                        && matches!(self.key(self.all.len().wrapping_sub(1)), "as" | "do") =>
                {
                    let tag = text[1..].find('$').map_or(0, |it| it + 2);
                    self.is_procedural = true;
                    self.push(Kind::Symbol, ";", start, false);
                    self.read(&text[tag..text.len() - tag], start + tag, dialect);
                    self.push(Kind::Symbol, ";", start, false);
                    continue;
                }
                TokenKind::String | TokenKind::DollarString | TokenKind::Unclosed => Kind::Text,
                TokenKind::Parameter | TokenKind::Number => {
                    self.has_numbered_parameter |= text == "$1";
                    Kind::Value
                }
                TokenKind::Placeholder => Kind::Hole,
                TokenKind::Operator | TokenKind::Punctuation => Kind::Symbol,
            };
            self.push(kind, text, start, false);
        }
    }

    pub fn key(&self, at: usize) -> &str {
        self.all.get(at).map_or("", |it| &it.key)
    }

    pub fn is(&self, at: usize, kind: Kind) -> bool {
        self.all.get(at).is_some_and(|it| it.kind == kind)
    }

    /// The next token, past all that a bracket holds.
    pub fn after(&self, at: usize) -> usize {
        let close = self.all.get(at).and_then(|it| it.close);
        close.map_or(at + 1, |it| (it + 1).min(self.all.len()))
    }

    pub fn inside(&self, open: usize) -> Span {
        let close = self.all.get(open).and_then(|it| it.close).unwrap_or(open);
        let is_cut_short = close < self.all.len() && !matches!(self.key(close), ")" | "]");
        open + 1..(close + usize::from(is_cut_short)).max(open + 1)
    }

    /// The tokens of `span` that are in no bracket.
    pub fn outer(&self, span: Span) -> impl Iterator<Item = usize> {
        let all = std::iter::successors(Some(span.start), |&at| Some(self.after(at)));
        all.take_while(move |&at| at < span.end)
    }

    /// The runs between the outer tokens that separate them, without the empty ones.
    pub fn split(&self, span: Span, separates: impl Fn(usize) -> bool) -> Vec<Span> {
        let (mut parts, mut start) = (Vec::new(), span.start);
        for at in self.outer(span.clone()).filter(|&at| separates(at)).chain([span.end]) {
            parts.extend((start < at).then_some(start..at));
            start = at + 1;
        }
        parts
    }

    pub fn list(&self, span: Span) -> Vec<Span> {
        self.split(span, |at| self.key(at) == ",")
    }

    /// The index of the last part of a name such as `a.b.c` or `a.*`.
    pub fn last_part(&self, mut at: usize) -> usize {
        while self.key(at + 1) == "."
            && (self.is(at + 2, Kind::Name)
                || self.is(at + 2, Kind::Hole)
                || self.key(at + 2) == "*")
        {
            at += 2;
        }
        at
    }
}
