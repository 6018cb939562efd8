//! The control flow of PL/pgSQL and of trigger and routine bodies. The SQL in them goes to the grammar.

use forewarn_base::TextRange;
use smol_str::StrExt;

use crate::ast::{Block, BlockStep, Branch, Guard, Mentions, Problem, StatementKind};
use crate::lexer::{Lexer, Token, TokenKind};
use crate::literal::content_range;
use crate::statement::{Reader, span, unread};

const MAX_NESTING: usize = 32;

const SQL_VERBS: [&str; 22] = [
    "create", "alter", "drop", "insert", "update", "delete", "merge", "select", "with", "truncate",
    "comment", "grant", "revoke", "lock", "reindex", "refresh", "analyze", "cluster", "call",
    "set", "replace", "rename",
];

impl<'a> Reader<'a> {
    pub fn tokens(self, range: TextRange) -> Vec<Token<'a>> {
        Lexer::within(self.text, range, self.dialect)
            .filter(|it| it.kind != TokenKind::Comment)
            .collect()
    }

    /// The tokens inside a string, unless escapes make its value differ from its text.
    pub fn tokens_in_string(self, string: Token<'_>) -> Option<Vec<Token<'a>>> {
        let content = content_range(string.text, string.start);
        let is_verbatim = match string.kind {
            TokenKind::DollarString => true,
            TokenKind::String => !self.text[content].contains(['\'', '\\']),
            _ => false,
        };
        is_verbatim.then(|| self.tokens(content))
    }

    pub fn block(self, tokens: &[Token<'_>]) -> Block {
        let mut flow = Flow { reader: self, rest: tokens, depth: 0 };
        let mut block = flow.steps();
        if !flow.rest.is_empty() {
            block.steps.push(dynamic(flow.rest, true));
        }
        block
    }
}

pub(crate) fn dynamic(tokens: &[Token<'_>], executes: bool) -> BlockStep {
    BlockStep::Dynamic { range: span(tokens), mentions: Mentions::of_tokens(tokens), executes }
}

struct Flow<'a, 't> {
    reader: Reader<'a>,
    rest: &'t [Token<'t>],
    depth: usize,
}

impl<'t> Flow<'_, 't> {
    fn at(&self, words: &[&str]) -> bool {
        self.rest.first().is_some_and(|it| it.is_any(words))
    }

    fn eat(&mut self, words: &[&str]) -> bool {
        self.at(words) && self.rest.split_off_first().is_some()
    }

    /// The tokens before the next of `words` outside brackets and CASE. That word is passed too.
    fn until(&mut self, words: &[&str]) -> &'t [Token<'t>] {
        let mut depth = 0;
        let found = self.rest.iter().position(|token| {
            let ends = token.is(";") || (depth <= 0 && token.is_any(words));
            depth +=
                i32::from(token.is_any(&["(", "case"])) - i32::from(token.is_any(&[")", "end"]));
            ends
        });
        let (taken, rest) = self.rest.split_at(found.unwrap_or(self.rest.len()));
        self.rest = rest.get(1..).unwrap_or_default();
        taken
    }

    /// Steps up to the word that ends or divides the enclosing construct.
    fn steps(&mut self) -> Block {
        let mut steps = Vec::new();
        self.depth += 1;
        while !self.rest.is_empty()
            && !self.at(&["end", "else", "elsif", "elseif", "exception", "when", "until"])
        {
            if self.depth > MAX_NESTING {
                let rest = std::mem::take(&mut self.rest);
                steps.push(BlockStep::Sql(unread(rest, Problem::TooDeep)));
            } else {
                self.step(&mut steps);
            }
        }
        self.depth -= 1;
        Block { steps, catches: Vec::new() }
    }

    fn step(&mut self, steps: &mut Vec<BlockStep>) {
        if self.eat(&["<<"]) {
            self.until(&[">>"]);
        } else if self.rest.get(1).is_some_and(|it| it.is(":")) {
            self.rest = &self.rest[2..];
        } else if self.at(&["declare"]) {
            let is_section = !self.reader.dialect.is_some_and(|it| it.is_mysql_family());
            let end = self.rest.iter().position(|it| it.is(if is_section { "begin" } else { ";" }));
            let (declarations, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
            steps.push(dynamic(declarations, false));
            self.rest = rest;
        } else if self.eat(&["begin"]) {
            steps.push(BlockStep::Block(self.begin()));
        } else if self.eat(&["if"]) {
            steps.push(BlockStep::If(self.branches()));
        } else if self.eat(&["case"]) {
            self.case(steps);
        } else if self.at(&["for", "foreach", "while", "loop", "repeat"]) {
            steps.push(dynamic(self.until(&["loop", "do", "repeat"]), false));
            steps.push(BlockStep::Maybe(self.steps()));
            self.until(&[]);
        } else {
            let tokens = self.until(&[]);
            steps.extend(self.simple(tokens));
        }
    }

    fn begin(&mut self) -> Block {
        self.eat(&["atomic"]);
        let mut block = self.steps();
        if self.eat(&["exception"]) {
            while self.eat(&["when"]) {
                let conditions =
                    self.until(&["then"]).iter().filter(|it| !it.is_any(&["or", "sqlstate"]));
                block
                    .catches
                    .extend(conditions.map(|it| it.text.trim_matches('\'').to_lowercase_smolstr()));
                let mut handler = self.steps();
                handler.steps.retain(|step| !matches!(step, BlockStep::Return | BlockStep::Raise));
                block.steps.push(BlockStep::Maybe(handler));
            }
        }
        self.until(&[]);
        block
    }

    fn branches(&mut self) -> Vec<Branch> {
        let mut branches = Vec::new();
        loop {
            let condition = self.until(&["then"]);
            let guard = self
                .reader
                .expression(condition)
                .map_or(Guard::Unreadable, |it| Guard::If(Box::new(it)));
            branches.push(Branch { guard, block: self.steps() });
            if !self.eat(&["elsif", "elseif"]) {
                break;
            }
        }
        if self.eat(&["else"]) {
            branches.push(Branch { guard: Guard::Else, block: self.steps() });
        }
        self.until(&[]);
        branches
    }

    fn case(&mut self, steps: &mut Vec<BlockStep>) {
        self.until(&["then"]);
        loop {
            steps.push(BlockStep::Maybe(self.steps()));
            if self.eat(&["when"]) {
                self.until(&["then"]);
            } else if !self.eat(&["else"]) {
                break;
            }
        }
        self.until(&[]);
    }

    fn simple(&self, tokens: &[Token<'_>]) -> Option<BlockStep> {
        let (first, rest) = tokens.split_first()?;
        let is_assignment = rest.first().is_some_and(|it| it.is_any(&[":=", "=", "."]));
        let only_reports = rest
            .first()
            .is_some_and(|it| it.is_any(&["notice", "warning", "info", "log", "debug"]));
        Some(match rest {
            _ if is_assignment => dynamic(tokens, false),
            [] if first.is("return") => BlockStep::Return,
            _ if first.is("raise") && only_reports => return None,
            _ if first.is("raise") => BlockStep::Raise,
            [string]
                if first.is("execute")
                    && let Some(inner) = self.reader.tokens_in_string(*string) =>
            {
                let statements = inner.split(|it| it.is(";")).filter(|it| !it.is_empty());
                let steps =
                    statements.map(|it| BlockStep::Sql(self.reader.statement(it))).collect();
                BlockStep::Block(Block { steps, catches: Vec::new() })
            }
            _ if first.is_any(&SQL_VERBS) => {
                let statement = self.reader.statement(tokens);
                match statement.kind {
                    // INTO and variables are allowed in places that plain SQL has no room for.
                    StatementKind::Unreadable(_) => dynamic(tokens, true),
                    _ => BlockStep::Sql(statement),
                }
            }
            _ => dynamic(tokens, first.is_any(&["execute", "prepare"])),
        })
    }
}
