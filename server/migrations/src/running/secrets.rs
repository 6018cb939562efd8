//! Masking passwords in text that is about to be shown.

use std::collections::BTreeMap;

use percent_encoding::percent_decode_str;
use regex::Regex;

const MASK: &str = "****";
/// A shorter one would also hide counts and versions. It is still masked wherever a form shows it.
const SHORTEST_SOUGHT: usize = 4;

/// The forms in which passwords are written. In each, the group `it` is the password.
fn forms() -> [&'static Regex; 7] {
    [
        pattern!(r"[a-zA-Z][\w+.-]*://[^\s:/]*:(?<it>\S+)@"),
        // A space can be told from the end of the URL only in quotes, or where the URL is all there is.
        pattern!(r#"(?:^|["'])[a-zA-Z][\w+.-]*://[^\s:/]*:(?<it>[^\s/"'@]+ [^\n"']*)@"#),
        // Go's MySQL driver.
        pattern!(r"[\w.%-]+:(?<it>[^\s/]\S*)@(?:tcp\(|unix\(|\(|/)"),
        pattern!(
            r#"(?i)(?:password|passwd|pwd|pass\b|secret|token)\w*\s*[:?]?=\s*(?<it>"[^"\n]*"|'[^'\n]*'|[^\s&;"']+)"#
        ),
        pattern!(r#"(?i)(?:password|passwd|secret)["']?\s*(?::|=>)\s*(?<it>"[^"\n]*"|'[^'\n]*')"#),
        pattern!(
            r#"(?i)(?:--password|identified by|\bpassword\s+to|with password)\s+(?<it>"[^"\n]*"|'[^'\n]*'|[^\s-]\S*)"#
        ),
        pattern!(r"\b(?:mysql|mariadb)[\w-]*\s(?:.*\s)?-p(?<it>\S+)"),
    ]
}

/// The passwords that are known, so that they are masked wherever they turn up.
#[derive(Clone, Default)]
pub struct Secrets {
    /// Longest first.
    known: Vec<String>,
}

impl Secrets {
    /// Those that a program inherits, and so may print.
    pub fn of_environment(environment: &BTreeMap<String, String>) -> Self {
        let mut secrets = Self::default();
        for (name, value) in environment {
            secrets.add_variable(name, value);
            if pattern!(r"(?i)(api|access|private)_?key$").is_match(name) {
                secrets.add(value);
            }
        }
        secrets
    }

    pub fn mask(&self, text: &str) -> String {
        let text = self.known.iter().fold(text.to_owned(), |text, it| without(&text, it));
        forms().iter().fold(text, |text, form| {
            let masked = |found: &regex::Captures<'_>| {
                let (all, password) = (found.get_match(), found.name("it"));
                let range = password.map_or(all.range(), |it| it.range());
                [&text[all.start()..range.start], MASK, &text[range.end..all.end()]].concat()
            };
            form.replace_all(&text, masked).into_owned()
        })
    }

    pub(super) fn add(&mut self, password: &str) {
        let password = password.trim_matches(['"', '\'']);
        for spelling in [password.into(), percent_decode_str(password).decode_utf8_lossy()] {
            let is_new = !self.known.iter().any(|it| *it == spelling);
            if is_new && spelling.len() >= SHORTEST_SOUGHT && !spelling.starts_with('$') {
                self.known.push(spelling.into_owned());
            }
        }
        self.known.sort_by_key(|it| std::cmp::Reverse(it.len()));
    }

    /// Adds the passwords that a URL, a command or a config spells out.
    pub(super) fn add_from(&mut self, text: &str) {
        for form in forms() {
            form.captures_iter(text).for_each(|found| self.add(&found["it"]));
        }
    }

    pub(super) fn add_variable(&mut self, name: &str, value: &str) {
        if pattern!(r"(?i)password|passwd|(^|_)pass($|_)|_pwd$|secret|token$").is_match(name) {
            self.add(value);
        }
        self.add_from(value);
    }

    /// Stops seeking a password that is also a name which must be shown, such as `postgres`.
    /// Masking the name would give the password away.
    pub(super) fn allow(&mut self, name: &str) {
        self.known.retain(|it| it != name);
    }
}

/// A password that is a plain word is not sought inside longer words.
fn without(text: &str, password: &str) -> String {
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let is_plain = password.chars().all(char::is_alphabetic);
    let (mut masked, mut from) = (String::new(), 0);
    for (at, _) in text.match_indices(password) {
        let end = at + password.len();
        if !(is_plain && (text[..at].ends_with(is_word) || text[end..].starts_with(is_word))) {
            masked.extend([&text[from..at], MASK]);
            from = end;
        }
    }
    masked + &text[from..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_is_masked_without_knowing_the_password() {
        for (text, masked) in [
            ("postgres://u:p@s/s:w@db:5432/app?x=1", "postgres://u:****@db:5432/app?x=1"),
            ("-database 'postgres://u:a b@db/app' up", "-database 'postgres://u:****@db/app' up"),
            ("postgres://u:a b@db/app", "postgres://u:****@db/app"),
            ("postgres://me@corp:pw@db/app", "postgres://me@corp:****@db/app"),
            ("-database 'mysql://u:pw@tcp(db)/app'", "-database 'mysql://u:****@tcp(db)/app'"),
            ("goose mysql root:pw@/app up", "goose mysql root:****@/app up"),
            ("host=db password='a b' dbname=app", "host=db password=**** dbname=app"),
            ("jdbc:mysql://db/app?password=pw&a=1", "jdbc:mysql://db/app?password=****&a=1"),
            ("Server=db;Pwd=pw;Database=app", "Server=db;Pwd=****;Database=app"),
            ("PGPASSWORD=pw psql", "PGPASSWORD=**** psql"),
            ("{'password': 'pw', 'a': 1}", "{'password': ****, 'a': 1}"),
            ("mysql -uroot -ppw app", "mysql -uroot -p**** app"),
            ("tool --password pw up", "tool --password **** up"),
        ] {
            assert_eq!(Secrets::default().mask(text), masked);
        }
    }

    #[test]
    fn other_text_is_left_alone() {
        for text in ["postgres://u@db:5432/app", "password authentication failed", "psql -p5432"] {
            assert_eq!(Secrets::default().mask(text), text);
        }
    }

    #[test]
    fn a_known_password_is_masked_anywhere_and_decoded_too() {
        let mut secrets = Secrets::default();
        secrets.add_variable("DATABASE_URL", "postgres://u:a%26b%20c@db/app");
        secrets.add_variable("DB_PASS", "user");
        assert_eq!(secrets.mask("a&b c, a%26b%20c: user, users"), "****, ****: ****, users");
    }
}
