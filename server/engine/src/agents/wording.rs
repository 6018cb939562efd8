//! The user's own words, as titles, criteria and notes, made fit to be stored.

use std::sync::LazyLock;

use forewarn_analysis::secrets::mask;
use forewarn_migrations::running::Secrets;
use regex::Regex;

use crate::Error;

/// Room for a sentence or two, and not for a pasted file.
const LONGEST: usize = 1000;

/// In a person's words, whatever is given to a name like these is masked. The group `said` stays.
static KEYS: LazyLock<Regex> = LazyLock::new(|| {
    let form = r"(?<said>(?i:(?:api|access|private|secret)[-_ ]?key\w*\s*=|_key=)\s*)\S+";
    Regex::new(form).expect("a valid pattern")
});

/// A word after one of these is masked if it looks made up, unlike in "token: expiry".
const ANNOUNCERS: &[&str] = &["bearer", "key:", "passwd", "password", "secret", "token"];

/// On one line, and with what looks like a secret masked. `what` names it in an error.
pub(crate) fn kept(text: &str, what: &str) -> Result<String, Error> {
    if text.chars().count() > LONGEST {
        return Err(Error(format!("{what} is too long: keep it to {LONGEST} characters")));
    }
    let (mut words, mut is_announced) = (Vec::new(), false);
    for word in text.split_whitespace() {
        words.push(if is_announced && looks_made_up(word) { "****" } else { word });
        let lower = word.to_lowercase();
        is_announced = is_announced && matches!(word, "is" | "to")
            || ANNOUNCERS
                .iter()
                .any(|it| lower.ends_with(it) || lower.ends_with(&format!("{it}:")));
    }
    let text = Secrets::default().mask(&words.join(" "));
    if text.is_empty() {
        return Err(Error(format!("{what} is empty")));
    }
    Ok(KEYS.replace_all(&mask(&text), "${said}****").into_owned())
}

pub(crate) fn kept_all(texts: &[String], what: &str) -> Result<Vec<String>, Error> {
    texts.iter().map(|it| kept(it, what)).collect()
}

fn looks_made_up(word: &str) -> bool {
    let has = |test: fn(&u8) -> bool| word.as_bytes().iter().any(test);
    word.len() >= 7 && has(u8::is_ascii_digit) && has(u8::is_ascii_alphabetic)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_looks_like_a_secret_is_masked() {
        let token = format!("ghp_{}", "a".repeat(36));
        for (text, masked) in [
            ("Use postgres://app:pw@db/shop", "Use postgres://app:****@db/shop"),
            ("Set STRIPE_KEY=abc and API_TOKEN=def", "Set STRIPE_KEY=**** and API_TOKEN=****"),
            (&format!("Rotate {token} today"), "Rotate **** today"),
            ("The password is hunter22 there", "The password is **** there"),
            ("Send Authorization: Bearer abc123def456", "Send Authorization: Bearer ****"),
        ] {
            assert_eq!(kept(text, "it").unwrap(), masked);
        }
    }

    #[test]
    fn other_text_stays_text() {
        for text in ["Fix the password reset", "token: expiry", "Größe'); DROP TABLE a; --"] {
            assert_eq!(kept(text, "it").unwrap(), text);
        }
        assert_eq!(kept(" a\r\n b ", "it").unwrap(), "a b");
        assert_eq!(kept(" ", "a title").unwrap_err().0, "a title is empty");
    }
}
