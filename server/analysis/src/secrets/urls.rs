//! Passwords in addresses.

use forewarn_base::TextRange;

use super::place::Place;
use super::{MASK, Secret, looks, run_end};

const DEFAULTS: &[&str] =
    &["pass", "pwd", "secret", "token", "postgres", "mysql", "root", "admin", "guest", "key"];

pub(super) struct Password {
    pub(super) range: TextRange,
    user: TextRange,
    host: TextRange,
}

pub(super) fn passwords(text: &str) -> impl Iterator<Item = Password> {
    let marks = text.contains("://").then(|| text.match_indices("://"));
    marks.into_iter().flatten().filter_map(|(at, mark)| {
        let start = at + mark.len();
        let end = run_end(text, start, |it| !it.is_ascii_whitespace() && !b"/\"'`".contains(&it));
        let sign = start + text[start..end].rfind('@')?;
        let colon = start + text[start..sign].find(':')?;
        let host_end = run_end(text, sign + 1, |it| super::is_word_byte(it) || it == b'.');
        let range = TextRange::new(colon + 1, sign);
        (!range.is_empty() && text[range] != *MASK).then_some(Password {
            range,
            user: TextRange::new(start, colon),
            host: TextRange::new(sign + 1, host_end),
        })
    })
}

impl Password {
    pub(super) fn secret(&self, text: &str, place: &Place<'_>) -> Option<Secret> {
        let (value, host) = (&text[self.range], text[self.host].to_ascii_lowercase());
        // A name without a dot is a service of Compose or the like.
        let is_local = !host.contains('.')
            || host.starts_with("127.")
            || ["0.0.0.0", ".localhost", "docker.internal"].iter().any(|it| host.ends_with(it));
        if is_local || looks::is_stand_in(value) || *value == text[self.user] {
            return None;
        }
        let is_made_up_host = looks::is_stand_in(&host)
            || [".local", "host.com", "domain.com"].iter().any(|it| host.ends_with(it));
        let is_secret = if place.illustrates(self.range.start) {
            !is_made_up_host && value.len() >= 16 && looks::is_generated(value)
        } else {
            let lower = value.to_lowercase();
            let is_chosen = value.len() >= 6 && !DEFAULTS.iter().any(|it| lower.contains(it));
            value.len() >= 10 && looks::is_generated(value) || is_chosen && !is_made_up_host
        };
        is_secret.then_some(Secret { range: self.range, kind: "a password in an address" })
    }
}
