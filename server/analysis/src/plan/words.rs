//! Text as terms, so that `sendEmails`, `send_email` and "sending email" read alike.

use std::ops::Range;

/// A hash of a word's stem.
pub type Term = u32;

/// Longer runs of letters are data.
const LONGEST_WORD: usize = 32;

/// Each word's term, in order.
pub fn terms(text: &str) -> Vec<Term> {
    let mut all = Vec::new();
    each_word(text, &mut |term, _| all.push(term));
    all
}

/// Cuts identifiers into their words. Scripts that are written without spaces give a word a letter.
pub(super) fn each_word(text: &str, take: &mut dyn FnMut(Term, Range<usize>)) {
    let (bytes, mut at) = (text.as_bytes(), 0);
    while at < bytes.len() {
        let start = at;
        at += 1;
        match bytes[start] {
            b'0'..=b'9' => at = run(bytes, at, b'0', b'9'),
            b'a'..=b'z' => at = run(bytes, at, b'a', b'z'),
            b'A'..=b'Z' => {
                let capitals = run(bytes, at, b'A', b'Z');
                let small = run(bytes, capitals, b'a', b'z');
                // `HTTPServer` is two words, and `URLs` one.
                let is_plural = small == capitals + 1 && bytes[capitals] == b's';
                let starts_next = capitals > at && small > capitals && !is_plural;
                at = if starts_next { capitals - 1 } else { small };
            }
            0xC0.. => {
                let Some(first) = text[start..].chars().next() else { continue };
                at = start + first.len_utf8();
                if !first.is_alphabetic() {
                    continue;
                }
                let is_spaced = |it: char| it.is_alphabetic() && !it.is_ascii() && it < '\u{2E80}';
                if is_spaced(first) {
                    at += text[at..].find(|it| !is_spaced(it)).unwrap_or(bytes.len() - at);
                }
                take(hash(text[start..at].to_lowercase().as_bytes()), start..at);
                continue;
            }
            _ => continue,
        }
        if at - start <= LONGEST_WORD {
            take(hash(stem(&bytes[start..at])), start..at);
        }
    }
}

fn run(bytes: &[u8], mut at: usize, least: u8, most: u8) -> usize {
    while at < bytes.len() && bytes[at] >= least && bytes[at] <= most {
        at += 1;
    }
    at
}

fn stem(word: &[u8]) -> &[u8] {
    let word = match word {
        [_, _, .., b's' | b'u' | b'S' | b'U', b's' | b'S'] => word,
        [_, _, _, .., b's' | b'S'] | [_, b'A'..=b'Z' | b'd', b's'] => &word[..word.len() - 1],
        _ => word,
    };
    let ending = match word {
        [_, _, _, _, .., b'i' | b'I', b'n' | b'N', b'g' | b'G']
        | [_, _, _, .., b't' | b'T', b'i' | b'I', b'o' | b'O', b'n' | b'N']
        | [_, _, _, .., b'i' | b'I', b'e' | b'E', b'd' | b'D'] => 3,
        [_, _, _, .., b'e' | b'E', b'd' | b'D']
        | [_, _, _, _, .., b'e' | b'E', b'r' | b'R']
        | [_, _, _, .., b'i' | b'I', b'e' | b'E'] => 2,
        [_, _, _, .., b'e' | b'E' | b'y' | b'Y'] => 1,
        _ => 0,
    };
    match &word[..word.len() - ending] {
        stem @ [_, _, .., last, same] if last == same && last.is_ascii_alphabetic() => {
            &stem[..stem.len() - 1]
        }
        stem => stem,
    }
}

/// FNV-1a, whatever the case of ASCII letters.
fn hash(bytes: &[u8]) -> Term {
    let (mut hash, mut at) = (0x811C_9DC5_u32, 0);
    while at < bytes.len() {
        hash = (hash ^ (bytes[at] | 0x20) as u32).wrapping_mul(0x0100_0193);
        at += 1;
    }
    hash
}

#[cfg(test)]
mod tests {
    use super::terms;

    #[test]
    fn spellings_of_a_name_read_alike() {
        for (one, other) in [
            ("sendEmails", "sending email"),
            ("HTTPServer", "http_servers"),
            ("userURLs", "USER_URL"),
            ("categories", "Category"),
            ("validation", "validated"),
            ("addresses", "address"),
            ("logging", "log"),
            ("Заказ", "заказ"),
        ] {
            assert_eq!(terms(one), terms(other), "{one}");
        }
        assert_ne!(terms("user"), terms("use"));
        assert_eq!(terms("注文 — v2").len(), 4);
    }
}
