//! Values that are given to a name such as `API_KEY`, in code and in any format of settings.

use forewarn_base::TextRange;

use super::place::Place;
use super::{Secret, is_word_byte, looks, run_end, words};

const PASSWORD: &str = "a password";
const PASSWORDS: &[&str] = &["password", "passwd", "pass", "pwd", "passphrase", "pgpassword"];
const SECRETS: &[&str] = &["secret", "apikey", "secretkey", "credential", "credentials"];
#[rustfmt::skip]
const KINDS_OF_KEY: &[&str] = &[
    "api", "access", "private", "secret", "auth", "signing", "encryption", "master", "license",
    "app", "service", "admin", "session", "hmac", "jwt", "account", "aes", "role", "subscription",
];
/// They may follow the word that says what a value is.
const SUFFIXES: &[&str] = &["base", "value", "prod", "production", "live", "staging", "hex", "b"];
#[rustfmt::skip]
const HARMLESS: &[&str] = &[
    "public", "pub", "publishable", "anon", "site", "csrf", "page", "next", "continuation", "hashed",
    "encrypted", "example", "sample", "dummy", "fake", "mock", "test", "verification", "search",
    "cache", "idempotency", "display", "gpg",
];
/// Hashes, ciphertexts, references to a store, and keys that are meant to be shipped.
#[rustfmt::skip]
const HARMLESS_STARTS: &[&str] = &[
    "$2", "$argon", "$5$", "$6$", "$scrypt", "$pbkdf", "pbkdf2", "scrypt:", "{bcrypt}", "sha1",
    "sha256", "sha384", "sha512", "ENC[", "ENC(", "EJ[", "vault:", "arn:", "pk_", "pk-", "pk.", "phc_",
    "ssh-", "0x", "eyJ", "AIza", "/", "./", "../", "~/", "django-insecure-",
];
const OWN_KEYS: &[&str] =
    &["secret_key", "jwt_secret", "session_secret", "auth_secret", "encryption_key", "app_key"];
const OPERATORS: &[&str] = &[":=", "=>", "||=", "||", "??", "?=", ":-", "or ", "=", ":"];
/// Enough to judge a value by. It keeps a line of `key=key=…` from taking quadratic time.
const LONGEST: usize = 8192;

pub(super) struct Assigned {
    name: TextRange,
    pub(super) value: TextRange,
    pub(super) quote: Option<u8>,
}

/// Those whose name has any hint of a secret.
pub(super) fn all(text: &str) -> impl Iterator<Item = Assigned> {
    let names = words(text, 3).filter(|name| has_hint(&text.as_bytes()[name.start..name.end]));
    names.filter_map(|name| {
        let (value, quote) = value_at(text, value_start(text, name)?)?;
        Some(Assigned { name, value, quote })
    })
}

fn has_hint(mut name: &[u8]) -> bool {
    while let [first, second, third, ..] = *name {
        let hint: &[u8] = match (first | 0x20, second | 0x20, third | 0x20) {
            (b'k', b'e', b'y') | (b'p', b'w', b'd') => return true,
            (b'p', b'a', b's') => b"pass",
            (b's', b'e', b'c') => b"secret",
            (b't', b'o', b'k') => b"token",
            (b'c', b'r', b'e') => b"credential",
            (b'a', b'u', b't') => b"authorization",
            _ => b"",
        };
        if !hint.is_empty()
            && name.get(..hint.len()).is_some_and(|it| it.eq_ignore_ascii_case(hint))
        {
            return true;
        }
        name = &name[1..];
    }
    false
}

fn value_start(text: &str, name: TextRange) -> Option<usize> {
    let after_blanks = |from| run_end(text, from, |it| it == b' ' || it == b'\t');
    let after_space = |from| run_end(text, from, |it| it.is_ascii_whitespace());
    let is_quote = |at: &usize| text[*at..].starts_with(['"', '\'']);
    let at = after_blanks(run_end(text, name.end, |it| b"\"'])\\".contains(&it)));
    let (before, rest) = (&text[..name.start], &text[at..]);
    // A type may stand between: `KEY: &'static str = `, `key string = `.
    let is_type = |it: &u8| is_word_byte(*it) || b":&'[]<>|?. ".contains(it);
    let typed = at + rest.bytes().take(32).take_while(is_type).count();
    if typed > at && text[typed..].starts_with("= ") {
        return Some(after_space(typed + 1));
    }
    if let Some(operator) = OPERATORS.iter().find(|it| rest.starts_with(**it)) {
        let end = at + operator.len();
        let start = Some(after_space(end)).filter(is_quote).unwrap_or(after_blanks(end));
        return (!text[end..].starts_with(['=', ':'])).then_some(start);
    }
    match rest.bytes().next()? {
        // `getenv("KEY", "default")` and `setPassword("…")`
        b',' if before.ends_with("(\"") || before.ends_with("('") => {
            Some(after_blanks(at + 1)).filter(is_quote)
        }
        b'(' => Some(at + 1).filter(is_quote),
        b'>' if before.ends_with('<') => Some(at + 1),
        _ if before.ends_with("ENV ") => Some(at),
        // Kubernetes has the name and the value on two lines, and XML in two attributes.
        _ => {
            let next = after_space(at);
            let label = ["value:", "value="].into_iter().find(|it| text[next..].starts_with(it))?;
            Some(after_blanks(next + label.len()))
        }
    }
}

fn value_at(text: &str, start: usize) -> Option<(TextRange, Option<u8>)> {
    let bytes = text.as_bytes();
    let is_prefixed = matches!(bytes[start..], [b'b' | b'r' | b'\\', b'"' | b'\'', ..]);
    let start = start + usize::from(is_prefixed);
    let quote = bytes.get(start).copied().filter(|it| b"\"'`".contains(it));
    let from = start + usize::from(quote.is_some());
    let scheme =
        ["Bearer ", "Basic ", "Token "].into_iter().find(|it| text[from..].starts_with(it));
    let from = from + scheme.map_or(0, str::len);
    let text = &text[..text.floor_char_boundary(from + LONGEST)];
    let end = match quote {
        Some(quote) => run_end(text, from, |it| it != quote && !b"\r\n\\".contains(&it)),
        None => {
            // In an address or a connection string, the next setting follows at once.
            let mut line = bytes[..start].iter().rev().take(80).take_while(|it| **it != b'\n');
            let is_listed = line.any(|it| b"?;{".contains(it));
            let ends: &[u8] = if is_listed { b"\"'`<\\,&;}" } else { b"\"'`<\\," };
            run_end(text, from, |it| it.is_ascii_graphic() && !ends.contains(&it))
        }
    };
    (from < end).then_some((TextRange::new(from, end), quote))
}

/// What a secret is called, in some language, and not the secret.
fn is_label(value: &str) -> bool {
    let lower = value.to_lowercase();
    value.bytes().all(|it| it.is_ascii_alphabetic() || it == b'-')
        && ["token", "secret", "passw", "api-", "access"].iter().any(|it| lower.contains(it))
}

impl Assigned {
    fn words(&self, text: &str) -> Vec<String> {
        looks::pieces(&text[self.name]).into_iter().map(str::to_ascii_lowercase).collect()
    }

    /// What the name says that the value is.
    fn kind(&self, text: &str) -> Option<&'static str> {
        let words = self.words(text);
        let mut words =
            words.iter().rev().map(String::as_str).skip_while(|it| SUFFIXES.contains(it));
        let (last, before) = (words.next()?, words.next());
        let is_setting = !text[self.name].contains(|it: char| it.is_ascii_lowercase());
        let is_key = before.is_some_and(|it| is_setting || KINDS_OF_KEY.contains(&it));
        match last {
            _ if PASSWORDS.contains(&last) => Some(PASSWORD),
            "token" | "authorization" => Some("an access token"),
            _ if SECRETS.contains(&last) || last == "key" && is_key => Some("a secret key"),
            _ => None,
        }
    }

    /// The application signs or encrypts with it, and no service has issued it.
    fn is_own_key(&self, text: &str) -> bool {
        let name = self.words(text).join("_");
        OWN_KEYS.iter().any(|it| name.contains(it))
            && !name.contains("stripe")
            && !name.contains("aws")
    }

    /// It stands in a section of a YAML file that production does not read.
    fn is_for_developers(&self, text: &str) -> bool {
        let mut above = text[..self.name.start].lines().rev().take(200);
        let heading = above.find(|it| it.starts_with(char::is_alphabetic));
        heading.is_some_and(|it| it.starts_with("development:") || it.starts_with("test:"))
    }

    fn is_generated(&self, text: &str, kind: &str) -> bool {
        let value = &text[self.value];
        let is_file = value.rsplit_once('.').is_some_and(|(_, ending)| {
            let ending = ending.split(':').next().unwrap_or(ending);
            (2..=4).contains(&ending.len()) && ending.bytes().all(|it| it.is_ascii_lowercase())
        });
        let shortest = if kind == PASSWORD { 10 } else { 16 };
        value.len() >= shortest
            && !is_file
            && !value.contains("://")
            && !looks::is_template(value)
            && looks::is_generated(value)
    }

    /// A weak password is no finding, but is not shown either.
    pub(super) fn is_hidden(&self, text: &str) -> bool {
        let (Some(kind), value) = (self.kind(text), &text[self.value]) else { return false };
        let is_quoted = matches!(self.quote, Some(b'"' | b'\''));
        let is_literal = is_quoted || text[self.name.end..self.value.start] == *"=";
        let has_digit = value.contains(|it: char| it.is_ascii_digit());
        let is_made_up = (has_digit || is_quoted && kind == PASSWORD)
            && value.len() >= 6
            && !value.contains([' ', '(', '/'])
            && !value.starts_with('*')
            && !looks::is_template(value);
        is_literal && is_made_up || self.is_generated(text, kind)
    }

    pub(super) fn secret(&self, text: &str, place: &Place<'_>) -> Option<Secret> {
        let (kind, value) = (self.kind(text)?, &text[self.value]);
        let is_call = value.contains(['(', '[', '{']) && !text[self.name.end..].starts_with('=');
        let is_literal = self.quote.is_some() || !place.is_code && !is_call;
        // A key in Base64 may start with a slash, too.
        let is_encoded = value.starts_with('/') && value.contains(['+', '=']);
        let is_harmless = || {
            place.illustrates(self.value.start)
                || place.is_local_setup && kind == PASSWORD
                || (place.is_ci || self.is_for_developers(text)) && self.is_own_key(text)
                || is_label(value)
                || self.words(text).iter().any(|it| HARMLESS.contains(&it.as_str()))
                || !is_encoded && HARMLESS_STARTS.iter().any(|it| value.starts_with(it))
                || value.len() < 24 && value.contains("12345678")
                || looks::is_stand_in(value)
        };
        (is_literal && self.is_generated(text, kind) && !is_harmless())
            .then_some(Secret { range: self.value, kind })
    }
}
