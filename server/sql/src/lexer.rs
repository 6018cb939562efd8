//! Tokens by each engine's rules for quotes and comments. Never fails, and skips only white space.

use forewarn_base::{Dialect, TextRange};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Word,
    /// `"a"`, `` `a` `` or SQLite's `[a]`.
    Quoted,
    /// With its prefix, as in `E'a'`.
    String,
    DollarString,
    Number,
    /// `$1`, `?`, `:name` or `@name`.
    Parameter,
    /// A word with `${x}` or `{{ x }}` in it, which a tool fills in.
    Placeholder,
    Operator,
    /// One of `( ) [ ] , ; .`
    Punctuation,
    Comment,
    /// A quote or comment that is never closed. It ends with its line.
    Unclosed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    pub start: usize,
}

impl Token<'_> {
    pub fn range(&self) -> TextRange {
        TextRange::new(self.start, self.start + self.text.len())
    }

    /// Compares a keyword or symbol, in any letter case.
    #[inline(always)]
    pub fn is(&self, text: &str) -> bool {
        self.text.len() == text.len() && self.text.eq_ignore_ascii_case(text)
    }

    #[inline]
    pub fn is_any(&self, texts: &[&str]) -> bool {
        texts.iter().any(|text| self.is(text))
    }
}

#[derive(Clone, Debug)]
pub struct Lexer<'a> {
    text: &'a str,
    at: usize,
    dialect: Option<Dialect>,
    /// Inside MySQL's `/*! ... */`, whose content is run.
    in_versioned_comment: bool,
}

/// The tokens of `text`, comments included.
pub fn lex(text: &str, dialect: Option<Dialect>) -> Lexer<'_> {
    Lexer::within(text, TextRange::of(text), dialect)
}

/// For each byte that is an ASCII letter, a digit or `_`, itself in lower case. Zero for others.
pub(crate) static PLAIN_LETTERS: [u8; 256] = {
    let (mut table, mut byte) = ([0; 256], 0_u8);
    while byte.is_ascii() {
        if byte.is_ascii_alphanumeric() || byte == b'_' {
            table[byte as usize] = byte.to_ascii_lowercase();
        }
        byte += 1;
    }
    table
};

pub(crate) fn is_plain_letter(byte: u8) -> bool {
    PLAIN_LETTERS[usize::from(byte)] != 0
}

fn starts_word(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_' || byte >= 0x80
}

fn continues_word(byte: u8) -> bool {
    starts_word(byte) || byte.is_ascii_digit() || byte == b'$'
}

/// The length of the `${x}`, `{{ x }}` or `{% x %}` that `text` starts with. It is on one line.
pub(crate) fn placeholder_length(text: &str) -> Option<usize> {
    const LONGEST: usize = 500;
    let close = match text.as_bytes() {
        [b'$', b'{', ..] => "}",
        [b'{', b'{', ..] => "}}",
        [b'{', b'%', ..] => "%}",
        _ => return None,
    };
    let length = text[..text.floor_char_boundary(LONGEST)].find(close)? + close.len();
    (!text[..length].contains(['\r', '\n'])).then_some(length)
}

impl<'a> Lexer<'a> {
    pub(crate) fn within(text: &'a str, range: TextRange, dialect: Option<Dialect>) -> Self {
        Self { text: &text[..range.end], at: range.start, dialect, in_versioned_comment: false }
    }

    pub(crate) fn seek(&mut self, offset: usize) {
        self.at = offset;
    }

    /// The offset of the line break at or after `from`, or the end of the text.
    pub(crate) fn line_end(&self, from: usize) -> usize {
        self.run_end(from, |byte| byte != b'\n' && byte != b'\r')
    }

    fn is_mysql(&self) -> bool {
        self.dialect.is_some_and(Dialect::is_mysql_family)
    }

    fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(0)
    }

    fn run_end(&self, from: usize, wanted: impl Fn(u8) -> bool) -> usize {
        let rest = &self.text.as_bytes()[from..];
        from + rest.iter().position(|&byte| !wanted(byte)).unwrap_or(rest.len())
    }

    fn closed(&self, kind: TokenKind, end: Option<usize>) -> (TokenKind, usize) {
        end.map_or_else(|| (TokenKind::Unclosed, self.line_end(self.at)), |end| (kind, end))
    }

    fn quote_end(&self, open: usize, backslash_escapes: bool) -> Option<usize> {
        let quote = self.byte(open);
        let mut at = open + 1;
        while at < self.text.len() {
            match self.byte(at) {
                b'\\' if backslash_escapes => at += 2,
                byte if byte == quote && self.byte(at + 1) == quote => at += 2,
                byte if byte == quote => return Some(at + 1),
                _ => at += 1,
            }
        }
        None
    }

    fn block_comment(&mut self) -> (TokenKind, usize) {
        if self.is_mysql() && self.byte(self.at + 2) == b'!' {
            self.in_versioned_comment = true;
            return (TokenKind::Comment, self.run_end(self.at + 3, |byte| byte.is_ascii_digit()));
        }
        let nests = self.dialect == Some(Dialect::Postgres);
        let (mut at, mut depth) = (self.at + 2, 1);
        while depth > 0 && at < self.text.len() {
            match (self.byte(at), self.byte(at + 1)) {
                (b'*', b'/') => (at, depth) = (at + 2, depth - 1),
                (b'/', b'*') if nests => (at, depth) = (at + 2, depth + 1),
                _ => at += 1,
            }
        }
        self.closed(TokenKind::Comment, (depth == 0).then_some(at))
    }

    fn dollar(&self) -> (TokenKind, usize) {
        let tag_end = self.run_end(self.at + 1, |byte| byte != b'$' && continues_word(byte));
        let is_tag = self.byte(tag_end) == b'$' && !self.byte(self.at + 1).is_ascii_digit();
        if !is_tag {
            return (TokenKind::Parameter, tag_end);
        }
        let tag = &self.text[self.at..=tag_end];
        let end = self.text[tag_end + 1..].find(tag).map(|found| tag_end + 1 + found + tag.len());
        self.closed(TokenKind::DollarString, end)
    }

    fn placeholder_end(&self, at: usize) -> Option<usize> {
        placeholder_length(&self.text[at..]).map(|length| at + length)
    }

    /// psql's `:'name'` and `:"name"`. After a string or a name, a colon parts a pair or a slice.
    fn quoted_variable_end(&self) -> Option<usize> {
        let end = self.run_end(self.at + 2, continues_word);
        let is_parting = self.text[..self.at].trim_end().ends_with(['\'', '"', '[']);
        let is_closed = end > self.at + 2 && self.byte(end) == self.byte(self.at + 1);
        (is_closed && !is_parting).then_some(end + 1)
    }

    fn word(&self) -> (TokenKind, usize) {
        let (mut kind, mut end) = (TokenKind::Word, self.at);
        loop {
            end = self.run_end(end, is_plain_letter);
            match self.byte(end) {
                b'$' | b'{' if let Some(after) = self.placeholder_end(end) => {
                    (kind, end) = (TokenKind::Placeholder, after);
                }
                byte if continues_word(byte) && self.space_at(end).is_none() => end += 1,
                _ => break,
            }
        }
        let word = &self.text[self.at..end];
        let is_prefix = matches!(word, "e" | "E" | "n" | "N" | "x" | "X" | "b" | "B")
            || (self.is_mysql() && word.starts_with('_'));
        if is_prefix && self.byte(end) == b'\'' {
            let escapes = self.is_mysql() || word.eq_ignore_ascii_case("e");
            return self.closed(TokenKind::String, self.quote_end(end, escapes));
        }
        (kind, end)
    }

    fn number(&self) -> (TokenKind, usize) {
        let digits = |from| self.run_end(from, |byte| byte.is_ascii_digit() || byte == b'_');
        if self.byte(self.at) == b'0' && matches!(self.byte(self.at + 1), b'x' | b'X' | b'b' | b'o')
        {
            return (TokenKind::Number, self.run_end(self.at, |byte| byte.is_ascii_alphanumeric()));
        }
        let whole = digits(self.at);
        let mut end = whole;
        if self.byte(end) == b'.' && self.byte(end + 1) != b'.' {
            end = digits(end + 1);
        }
        let exponent = end + 1 + usize::from(matches!(self.byte(end + 1), b'+' | b'-'));
        if matches!(self.byte(end), b'e' | b'E') && self.byte(exponent).is_ascii_digit() {
            end = digits(exponent);
        }
        // MySQL lets a name start with digits.
        if self.is_mysql() && end == whole && starts_word(self.byte(end)) {
            return self.word();
        }
        (TokenKind::Number, end)
    }

    fn operator(&self) -> (TokenKind, usize) {
        let mut end = self.at + 1;
        loop {
            let ends_here = match (self.byte(end), self.byte(end + 1)) {
                (b'-', b'-') | (b'/', b'*') => true,
                (b'@' | b'#' | b'?', _) => self.dialect.is_some_and(|it| it != Dialect::Postgres),
                // A sign belongs to the operand, except in `#-`, `-|-` and `<->`.
                (b'-', next) => {
                    next != b'>' && !b"#|".contains(&self.byte(end - 1))
                        || self.text[..end].ends_with("||")
                }
                (byte, _) => !b"<>=~!^&|*".contains(&byte),
            };
            if ends_here {
                return (TokenKind::Operator, end);
            }
            end += 1;
        }
    }

    /// The length of the white space character at `at`. A stray byte order mark counts as one,
    /// and so does the Ctrl-Z with which Windows ends files that it has joined.
    fn space_at(&self, at: usize) -> Option<usize> {
        match self.byte(at) {
            b' ' | b'\t'..=b'\r' | 0x1A => Some(1),
            0xEF if self.text[at..].starts_with('\u{feff}') => Some(3),
            _ => None,
        }
    }

    fn scan(&mut self) -> (TokenKind, usize) {
        use TokenKind::*;
        let (at, mysql) = (self.at, self.is_mysql());
        match self.byte(at) {
            b'(' | b')' | b']' | b',' | b';' => return (Punctuation, at + 1),
            byte if starts_word(byte) => return self.word(),
            _ => {}
        }
        let postgres = self.dialect == Some(Dialect::Postgres);
        let follows_name =
            at > 0 && (continues_word(self.byte(at - 1)) || b"`\")]".contains(&self.byte(at - 1)));
        match (self.byte(at), self.byte(at + 1)) {
            // MySQL wants a space after `--`, but its migration tools drop such lines themselves.
            (b'-', b'-') if !mysql || !self.byte(at + 2).is_ascii_digit() || !follows_name => {
                (Comment, self.line_end(at))
            }
            (b'#', _) if mysql => (Comment, self.line_end(at)),
            (b'/', b'*') => self.block_comment(),
            (b'*', b'/') if self.in_versioned_comment => {
                self.in_versioned_comment = false;
                (Comment, at + 2)
            }
            (b'\'', _) => self.closed(String, self.quote_end(at, mysql)),
            (b'"', _) => self.closed(Quoted, self.quote_end(at, mysql)),
            (b'`', _) => self.closed(Quoted, self.quote_end(at, false)),
            (b'[', next)
                if self.dialect == Some(Dialect::Sqlite) && starts_word(next) && !follows_name =>
            {
                self.closed(Quoted, self.text[at..].find(']').map(|found| at + found + 1))
            }
            (b'$' | b'{', _) if self.placeholder_end(at).is_some() => self.word(),
            (b'$', _) => self.dollar(),
            (b':', b':' | b'=') => (Operator, at + 2),
            (b':', b'\'' | b'"')
                if postgres
                    && !follows_name
                    && let Some(end) = self.quoted_variable_end() =>
            {
                (Parameter, end)
            }
            (b':', next) if starts_word(next) && !follows_name => {
                (Parameter, self.run_end(at + 1, continues_word))
            }
            (b'@', next) if !postgres && (starts_word(next) || next == b'@') => {
                (Parameter, self.run_end(at, |byte| continues_word(byte) || b"@.".contains(&byte)))
            }
            (b'?', _) if !postgres => {
                (Parameter, self.run_end(at + 1, |byte| byte.is_ascii_digit()))
            }
            (b'0'..=b'9', _) => self.number(),
            (b'.', b'0'..=b'9') if !follows_name => self.number(),
            (b'[' | b'.', _) => (Punctuation, at + 1),
            (b':' | b'\\', _) => (Operator, at + 1),
            _ => self.operator(),
        }
    }
}

impl<'a> Iterator for Lexer<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        while let Some(length) = self.space_at(self.at) {
            self.at += length;
        }
        if self.at >= self.text.len() {
            return None;
        }
        let (kind, end) = self.scan();
        let token = Token { kind, text: &self.text[self.at..end], start: self.at };
        self.at = end;
        Some(token)
    }
}
