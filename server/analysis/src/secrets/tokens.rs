//! Tokens that their issuer marks with a prefix.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use forewarn_base::TextRange;
use forewarn_base::issuers::{
    ANY_KEY, ANY_WEBHOOK, AWS, GOOGLE, ISSUERS, Issuer, JWT, PUBLISHABLE,
};

use super::place::Place;
use super::{Secret, is_word_byte, looks, run_end, words};

/// Whoever has such an address can post to it.
const HOOKS: &[Issuer] = &[
    (&["hooks.slack.com/services/"], 40, "a Slack webhook address"),
    (&["discord.com/api/webhooks/"], 70, "a Discord webhook address"),
];

pub(super) struct Token {
    pub(super) range: TextRange,
    /// Where what follows the prefix starts.
    body: usize,
    issuer: &'static Issuer,
}

/// Those that are too short or too regular to work are among them.
pub(super) fn all(text: &str) -> impl Iterator<Item = Token> {
    let bytes = text.as_bytes();
    let prefixed = words(text, 16).filter_map(move |word| {
        let before = &text[..word.start];
        if let Some(prefix) = ["SG.", "hvs."].iter().find(|it| before.ends_with(**it)) {
            return starting_at(text, word.start - prefix.len(), true);
        }
        // It may follow an escape, as in `\n` and `%3D`, or be the end of a longer name.
        let first = word.start + usize::from(before.ends_with('\\'));
        let first = first + 2 * usize::from(before.ends_with('%'));
        let starts = (word.start..=word.end - 16)
            .filter(|at| *at == word.start || *at == first || matches!(bytes[at - 1], b'_' | b'-'));
        starts.take(8).find_map(|at| starting_at(text, at, at <= first))
    });
    let hooks = HOOKS.iter().filter(|it| text.contains(it.0[0])).flat_map(move |issuer| {
        text.match_indices(issuer.0[0]).filter_map(move |(start, address)| {
            let body = start + address.len();
            let end = run_end(text, body, |it| is_word_byte(it) || it == b'/');
            (end - body >= 24).then_some(Token { range: TextRange::new(body, end), body, issuer })
        })
    });
    prefixed.chain(hooks)
}

fn starting_at(text: &str, start: usize, starts_word: bool) -> Option<Token> {
    let rest = &text.as_bytes()[start..];
    let is_here = |it: &&&str| it.as_bytes()[0] == rest[0] && rest.starts_with(it.as_bytes());
    let (prefix, issuer) = ISSUERS.iter().find_map(|it| Some((it.0.iter().find(is_here)?, it)))?;
    let body = start + prefix.len();
    let mut end = run_end(text, body, is_word_byte);
    let dots = if issuer.2 == JWT { 2 } else { usize::from(*prefix == "SG.") };
    for _ in 0..dots {
        end = text[end..].starts_with('.').then(|| run_end(text, end + 1, is_word_byte))?;
    }
    let value = &text[body..end];
    let is_token = if issuer.2 == AWS {
        value.len() == 16 && value.bytes().all(|it| it.is_ascii_uppercase() || it.is_ascii_digit())
    } else if !starts_word {
        prefix.len() > 3 && value.len() >= issuer.1 && looks::is_generated(value)
    } else {
        // `npm_config_registry` and `sk_test_helpers` are names.
        let is_unbroken = value.len() >= 30 && !value.contains(['_', '-']);
        let is_long = value.len() >= if prefix.len() > 6 { 8 } else { 16 };
        let is_varied = value.contains(|it: char| it.is_ascii_digit() || it.is_ascii_uppercase());
        is_unbroken || is_long && is_varied && !looks::is_wordy(value)
    };
    is_token.then_some(Token { range: TextRange::new(start, end), body, issuer })
}

impl Token {
    pub(super) fn secret(&self, text: &str, place: &Place<'_>) -> Option<Secret> {
        let (value, &(_, shortest, kind)) = (&text[self.body..self.range.end], self.issuer);
        let is_secret = match kind {
            PUBLISHABLE => false,
            JWT | ANY_KEY | ANY_WEBHOOK if place.illustrates(self.body) => false,
            // A signed address names its key, and holds no secret.
            AWS => !is_parameter(&text[..self.range.start]),
            // Firebase's keys name a project, and are meant to be shipped.
            GOOGLE => !["authDomain", "mobilesdk_app_id"].iter().any(|it| text.contains(it)),
            JWT => grants_for_good(&text[self.range]),
            _ => looks::is_generated(value),
        };
        (is_secret && value.len() >= shortest && !looks::is_stand_in(value))
            .then_some(Secret { range: self.range, kind })
    }
}

/// Whether a query string's value follows.
fn is_parameter(before: &str) -> bool {
    let name = before.strip_suffix('=').or(before.strip_suffix("%3D"));
    let joint = name.map(|it| it.trim_end_matches(|it: char| it.is_alphanumeric() || it == '-'));
    joint.is_some_and(|it| it.ends_with(['?', '&', '\\', '%']) || it.ends_with("&amp;"))
}

/// Not a token that expires by itself, is public, or comes from a tutorial.
fn grants_for_good(token: &str) -> bool {
    let claims = token.split('.').nth(1).and_then(|it| URL_SAFE_NO_PAD.decode(it).ok());
    let Some(claims) = claims.and_then(|it| String::from_utf8(it).ok()) else { return false };
    !["\"anon\"", "demo", "John Doe", "example"].iter().any(|it| claims.contains(it))
        && (claims.contains("service_role") || !claims.contains("\"exp\""))
}
