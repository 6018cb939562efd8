//! The generated parser's tables and lexers, as `grammar/src/tree_sitter/parser.h` lays them out.

#![expect(unsafe_code, reason = "the generated parser is C")]

use std::ffi::c_void;
use std::sync::{LazyLock, OnceLock};

use super::words::Words;

/// The version of that header whose layout this file repeats.
const ABI_VERSION: u32 = 15;

unsafe extern "C" {
    pub(super) fn tree_sitter_forewarn_sql() -> *const ();
}

/// The start of `TSLanguage`.
#[repr(C)]
pub(super) struct Tables {
    abi_version: u32,
    symbol_count: u32,
    alias_count: u32,
    token_count: u32,
    external_token_count: u32,
    state_count: u32,
    large_state_count: u32,
    production_id_count: u32,
    field_count: u32,
    max_alias_sequence_length: u16,
    parse_table: *const u16,
    small_parse_table: *const u16,
    small_parse_table_map: *const u32,
    parse_actions: *const RawAction,
    symbol_names: *const c_void,
    field_names: *const c_void,
    field_map_slices: *const [u16; 2],
    field_map_entries: *const FieldEntry,
    symbol_metadata: *const [bool; 3],
    public_symbol_map: *const u16,
    alias_map: *const u16,
    alias_sequences: *const u16,
    lex_modes: *const [u16; 3],
    lex_fn: LexFn,
    keyword_lex_fn: LexFn,
    keyword_capture_token: u16,
}

// SAFETY: it points only to constants.
unsafe impl Sync for Tables {}

type LexFn = unsafe extern "C" fn(*mut Lexer, u16) -> bool;

/// `TSParseActionEntry`, a union. Each member starts with a byte: a count, or the action's type.
#[repr(C)]
#[derive(Clone, Copy)]
union RawAction {
    tag: u8,
    shift: RawShift,
    reduce: RawReduce,
}

#[repr(C)]
#[derive(Clone, Copy)]
struct RawShift {
    tag: u8,
    state: u16,
    extra: bool,
    repetition: bool,
}

#[repr(C)]
#[derive(Clone, Copy)]
struct RawReduce {
    tag: u8,
    child_count: u8,
    symbol: u16,
    dynamic_precedence: i16,
    production_id: u16,
}

#[repr(C)]
pub(super) struct FieldEntry {
    pub field: u16,
    pub child: u8,
    /// The field is one of a hidden child's own.
    pub is_inherited: bool,
}

#[derive(Clone, Copy)]
pub(super) struct State(u16);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Symbol(u16);

#[derive(Clone, Copy)]
pub(super) struct Production(u16);

impl Production {
    /// It gives its children no alias and no field.
    pub fn is_plain(self) -> bool {
        self.0 == 0
    }
}

/// What the lexers make of some text, whatever the state.
#[derive(Clone, Copy)]
pub(super) struct Reading {
    symbol: Symbol,
    /// Which it is instead, in a state that has a place for that.
    keyword: Option<Symbol>,
    length: usize,
}

pub(super) enum Action {
    Shift(State),
    Reduce { symbol: Symbol, children: usize, production: Production },
    Accept,
}

#[derive(Clone, Copy)]
pub(super) struct Lexeme {
    pub symbol: Symbol,
    pub start: usize,
    pub end: usize,
    is_keyword: bool,
}

// Every `State`, `Symbol` and `Production` is read from the tables, and only this file can make one.
// That is what keeps the reads below in bounds.
impl Tables {
    pub const START: State = State(1);

    /// Nothing if the parser was generated with another layout, or has a scanner of its own.
    pub fn get() -> Option<&'static Self> {
        static TABLES: LazyLock<Option<&Tables>> = LazyLock::new(|| {
            // SAFETY: it gives a static `TSLanguage`, which starts with its version in every layout.
            let language = unsafe { tree_sitter_forewarn_sql() };
            let is_known = unsafe { *language.cast::<u32>() } == ABI_VERSION;
            let tables = is_known.then(|| unsafe { &*language.cast::<Tables>() });
            tables.filter(|it| it.external_token_count == 0)
        });
        *TABLES
    }

    /// For a token, an index of actions; for a rule, a state. Zero is none.
    fn lookup(&self, State(state): State, Symbol(symbol): Symbol) -> u16 {
        /// The small states, each unpacked when it is first met.
        static ROWS: OnceLock<Vec<OnceLock<Box<[u16]>>>> = OnceLock::new();
        let (state, symbol) = (usize::from(state), usize::from(symbol));
        let Some(small) = state.checked_sub(self.large_state_count as usize) else {
            // SAFETY: a large state has a row with an entry for each symbol.
            return unsafe { *self.parse_table.add(state * self.symbol_count as usize + symbol) };
        };
        let count = (self.state_count - self.large_state_count) as usize;
        let rows = ROWS.get_or_init(|| vec![OnceLock::new(); count]);
        rows[small].get_or_init(|| self.unpacked(small))[symbol]
    }

    fn unpacked(&self, small_state: usize) -> Box<[u16]> {
        let mut row = vec![0; self.symbol_count as usize];
        // SAFETY: a small state is a count of groups, each a value and a counted list of symbols.
        unsafe {
            let start = *self.small_parse_table_map.add(small_state) as usize;
            let mut at = self.small_parse_table.add(start + 1);
            for _ in 0..*self.small_parse_table.add(start) {
                let symbols = std::slice::from_raw_parts(at.add(2), usize::from(*at.add(1)));
                symbols.iter().for_each(|&it| row[usize::from(it)] = *at);
                at = at.add(2 + symbols.len());
            }
        }
        row.into()
    }

    pub fn after(&self, state: State, rule: Symbol) -> State {
        State(self.lookup(state, rule))
    }

    /// Nothing if there is an error here, or a choice. A keyword that has no place becomes a name.
    pub fn action(&self, state: State, lexeme: &mut Lexeme) -> Option<Action> {
        let mut index = self.lookup(state, lexeme.symbol);
        if index == 0 && lexeme.is_keyword {
            (lexeme.symbol, lexeme.is_keyword) = (Symbol(self.keyword_capture_token), false);
            index = self.lookup(state, lexeme.symbol);
        }
        // SAFETY: an entry is a count and then as many actions, whose tags name their members.
        unsafe {
            let entry = self.parse_actions.add(usize::from(index));
            let actions = std::slice::from_raw_parts(entry.add(1), usize::from((*entry).tag));
            // The runtime, too, prefers to reduce a repetition.
            let mut actions = actions.iter().filter(|it| it.tag != 0 || !it.shift.repetition);
            let (action, None) = (actions.next()?, actions.next()) else { return None };
            match action.tag {
                0 if !action.shift.extra => Some(Action::Shift(State(action.shift.state))),
                1 => Some(Action::Reduce {
                    symbol: Symbol(action.reduce.symbol),
                    children: action.reduce.child_count.into(),
                    production: Production(action.reduce.production_id),
                }),
                2 => Some(Action::Accept),
                _ => None,
            }
        }
    }

    /// The id of its kind of node, unless it is hidden.
    pub fn kind(&self, Symbol(symbol): Symbol) -> Option<u16> {
        // SAFETY: both have an entry for each symbol and alias.
        unsafe {
            let [is_visible, ..] = *self.symbol_metadata.add(symbol.into());
            is_visible.then(|| *self.public_symbol_map.add(symbol.into()))
        }
    }

    pub fn alias(&self, Production(production): Production, child: usize) -> Option<Symbol> {
        let length = usize::from(self.max_alias_sequence_length);
        // SAFETY: each production has a row of that length.
        let read =
            || unsafe { *self.alias_sequences.add(usize::from(production) * length + child) };
        (production != 0 && child < length).then(read).filter(|it| *it != 0).map(Symbol)
    }

    pub fn fields(&self, Production(production): Production) -> &[FieldEntry] {
        if self.field_count == 0 {
            return &[];
        }
        // SAFETY: each production has the place and length of its entries.
        unsafe {
            let [start, length] = *self.field_map_slices.add(production.into());
            std::slice::from_raw_parts(self.field_map_entries.add(start.into()), length.into())
        }
    }

    /// The token at or after `from`, among those that `state` can take.
    pub fn lex(
        &self,
        words: &mut Words,
        state: State,
        masked: &[u8],
        from: usize,
    ) -> Option<Lexeme> {
        // SAFETY: each state has a mode.
        let [mode, ..] = unsafe { *self.lex_modes.add(state.0.into()) };
        let start = from + masked[from..].iter().take_while(|it| **it == b' ').count();
        let read = words.recall(mode, &masked[start..], || self.read(mode, &masked[start..]))?;
        let keyword = read.keyword.filter(|it| self.lookup(state, *it) != 0);
        let (symbol, is_keyword) = (keyword.unwrap_or(read.symbol), keyword.is_some());
        Some(Lexeme { symbol, start, end: start + read.length, is_keyword })
    }

    fn read(&self, mode: u16, text: &[u8]) -> Option<Reading> {
        let (symbol, length) = Lexer::run(self.lex_fn, mode, text)?;
        let keyword = (symbol.0 == self.keyword_capture_token)
            .then(|| Lexer::run(self.keyword_lex_fn, 0, text))
            .flatten();
        Some(Reading {
            symbol,
            keyword: keyword.filter(|it| it.1 == length).map(|it| it.0),
            length,
        })
    }
}

/// `TSLexer`, and then what its functions need. Masked text is ASCII, so a byte is a character.
#[repr(C)]
struct Lexer<'a> {
    lookahead: i32,
    result_symbol: u16,
    advance: extern "C" fn(&mut Lexer<'_>, bool),
    mark_end: extern "C" fn(&mut Lexer<'_>),
    /// Only a scanner calls these two, and `log`.
    get_column: usize,
    is_at_included_range_start: usize,
    eof: extern "C" fn(&Lexer<'_>) -> bool,
    log: usize,
    text: &'a [u8],
    at: usize,
    end: usize,
}

impl Lexer<'_> {
    fn run(function: LexFn, mode: u16, text: &[u8]) -> Option<(Symbol, usize)> {
        extern "C" fn advance(lexer: &mut Lexer<'_>, _is_space: bool) {
            lexer.at += 1;
            lexer.lookahead = lexer.text.get(lexer.at).map_or(0, |it| i32::from(*it));
        }
        extern "C" fn mark_end(lexer: &mut Lexer<'_>) {
            lexer.end = lexer.at.min(lexer.text.len());
        }
        extern "C" fn eof(lexer: &Lexer<'_>) -> bool {
            lexer.at >= lexer.text.len()
        }
        let mut lexer = Lexer {
            lookahead: text.first().map_or(0, |it| i32::from(*it)),
            result_symbol: 0,
            advance,
            mark_end,
            get_column: 0,
            is_at_included_range_start: 0,
            eof,
            log: 0,
            text,
            at: 0,
            end: 0,
        };
        // SAFETY: the generated lexers use it only while they run, and only as above.
        let is_found = unsafe { function(&raw mut lexer, mode) };
        is_found.then_some((Symbol(lexer.result_symbol), lexer.end))
    }
}
