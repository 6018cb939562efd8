//! Passes over the rows of bulk data that are like earlier ones. `docs/limits.md` says how alike.

use std::hash::{BuildHasher, Hash};

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::lexer::{Token, TokenKind};

/// Of one table and list of columns, between two other statements, so many rows are all read.
const ROWS_READ: usize = 1000;
/// A column with no more values than this may be an enum's, so each of them is read.
const FEW_VALUES: usize = 64;

/// What a run of inserts has shown.
#[derive(Default)]
pub(crate) struct Bulk<'a> {
    /// By the text up to `VALUES`.
    targets: FxHashMap<&'a str, Seen>,
}

#[derive(Default)]
struct Seen {
    rows: usize,
    forms: FxHashSet<u64>,
    /// How many different strings each place in a row has had.
    strings: Vec<usize>,
}

/// Follows one statement's tokens.
#[derive(Default)]
pub(crate) struct Rows<'a> {
    /// The text up to `VALUES`, while its rows go on.
    head: Option<&'a str>,
    has_ended: bool,
    depth: usize,
    /// The indexes of the present row's first token, and of the one past the last row.
    start: usize,
    end: usize,
    /// The start of the last row, if it showed nothing new. It goes once another follows.
    spare: Option<usize>,
    has_news: bool,
}

impl<'a> Bulk<'a> {
    /// Call it after each token. The last row always stays, so that the statement keeps its range.
    pub(crate) fn thin(&mut self, text: &'a str, rows: &mut Rows<'a>, tokens: &mut Vec<Token<'a>>) {
        let (Some(first), Some(&token)) = (tokens.first(), tokens.last()) else { return };
        if rows.has_ended || !(first.is("insert") || first.is("replace")) {
            rows.has_ended = true;
            return;
        }
        let at = tokens.len() - 1;
        match (token.text, rows.head, rows.depth) {
            ("(", _, depth) => {
                rows.start = if depth == 0 { at } else { rows.start };
                rows.depth += 1;
            }
            (")", Some(head), 1) => {
                let is_new = self.targets.entry(head).or_default().learn(&tokens[rows.start..]);
                if let Some(spare) = rows.spare {
                    tokens.drain(spare..rows.start);
                    rows.start = spare;
                }
                rows.spare = (!is_new).then_some(rows.start);
                (rows.depth, rows.end, rows.has_news) = (0, tokens.len(), rows.has_news || is_new);
            }
            (")", _, depth) => rows.depth = depth.saturating_sub(1),
            (_, None, 0) if token.is("values") => {
                (rows.head, rows.end) = (Some(&text[first.start..token.start]), at);
            }
            (",", Some(_), 0) if at == rows.end => {}
            (_, Some(_), 0) => rows.has_ended = true,
            _ => {}
        }
        // Rows with no comma between them, or none before them, are a mistake to report.
        let is_parted = || tokens[at - 1].is(",") || tokens[at - 1].is("values");
        rows.has_ended |=
            token.text == "(" && rows.head.is_some() && rows.depth == 1 && !is_parted();
    }

    /// Whether the statement that `rows` followed is an insert that showed nothing new.
    pub(crate) fn is_repeat(&mut self, rows: &Rows<'a>, tokens: &[Token<'a>]) -> bool {
        let Some(seen) = rows.head.and_then(|it| self.targets.get_mut(it)) else {
            // Any other statement may change what the tables take.
            self.targets.clear();
            return false;
        };
        let tail = tokens[rows.end.min(tokens.len())..].iter().map(|it| it.text);
        !seen.is_new(tail.collect::<Vec<_>>()) && !rows.has_news
    }
}

impl Seen {
    fn is_new(&mut self, form: impl Hash) -> bool {
        self.forms.insert(FxBuildHasher.hash_one(form))
    }

    /// Whether the row is among the first, or has a form or a value that none before it had.
    fn learn(&mut self, row: &[Token<'_>]) -> bool {
        self.rows += 1;
        self.strings.resize(self.strings.len().max(row.len()), 0);
        let mut is_new = self.rows <= ROWS_READ;
        let mut outline = 0_u64;
        for (at, token) in row.iter().enumerate() {
            let bytes = token.text.as_bytes();
            let mark = if token.kind == TokenKind::Punctuation { bytes[0] } else { 0 };
            outline = outline.wrapping_mul(0x0100_0000_01B3).wrapping_add(u64::from(mark) + 1);
            is_new |= match token.kind {
                TokenKind::Punctuation => false,
                TokenKind::Number => self.is_new((at, bytes.len(), classes(bytes), bytes[0])),
                TokenKind::String | TokenKind::DollarString | TokenKind::Quoted => {
                    let is_value = self.strings[at] < FEW_VALUES && self.is_new((at, bytes));
                    self.strings[at] += usize::from(is_value);
                    self.is_new((at, bytes.len(), classes(bytes))) || is_value
                }
                _ => self.is_new((at, bytes)),
            };
        }
        self.is_new(outline) || is_new
    }
}

/// Which kinds of character it has.
fn classes(text: &[u8]) -> u8 {
    let class = |byte: &u8| match byte {
        b'0'..=b'9' => 1,
        b'a'..=b'f' | b'A'..=b'F' => 2,
        b'g'..=b'z' | b'G'..=b'Z' => 4,
        b'-' => 8,
        b'.' => 16,
        b'\'' => 32,
        b'"' => 64,
        _ => 128,
    };
    text.iter().fold(0, |all, it| all | class(it))
}
