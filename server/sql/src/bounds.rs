//! Where a statement ends when its semicolons do not say: bodies hold them, and drafts lack them.

use crate::lexer::Token;
use crate::split::starts_line;

/// Tracks whether a semicolon is inside the body of a trigger, routine or rule.
#[derive(Default)]
pub(crate) struct Body {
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
    pub(crate) fn is_open(&mut self, tokens: &[Token<'_>], has_own_delimiter: bool) -> bool {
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
        .filter(move |&at| starts_line(text, tokens[at].start) && opens_statement(&tokens[at..]))
}

/// Whether what looks like a new statement at `at` may be part of this one, which parses. The
/// grammar takes any tokens in some places, so parsing alone does not prove it.
pub(crate) fn may_hold(tokens: &[Token<'_>], at: usize) -> bool {
    let is_ddl = tokens[at].is_any(&["create", "alter", "drop"]);
    let names_table = is_ddl && tokens[at + 1].is("table");
    if creates_body(tokens).is_some() {
        let mut body = Body::default();
        return !is_ddl || body.is_open(&tokens[..at], false) && !body.is_open(tokens, false);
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
