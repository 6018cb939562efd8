//! Telling a generated value from words and stand-ins.

#[rustfmt::skip]
const STAND_INS: &[&str] = &[
    "example", "sample", "placeholder", "changeme", "change-me", "change_me", "changethis",
    "changeit", "replace", "your", "dummy", "fake", "mock", "redacted", "insert", "todo", "xxxx",
    "****", "...", "…", "notreal", "not-a-", "not_a_", "invalid", "deadbeef", "foobar", "test",
];
/// Pieces of the keys that the documentation of Stripe, GitHub and reCAPTCHA shows.
const DOCUMENTED: &[&str] =
    &["6LeIxAcTAAAAA", "4eC39HqLyjWD", "BQokikJOvBiI", "26PHem9AhJZv", "16C7e42F292c"];

/// It stands for a value that is filled in elsewhere.
pub(super) fn is_template(value: &str) -> bool {
    let is_wrapped = |open, close| value.starts_with(open) && value.ends_with(close);
    let is_variable = value.strip_prefix(['$', '%']).is_some_and(|name| {
        name.bytes().all(|it| it.is_ascii_uppercase() || it.is_ascii_digit() || it == b'_')
            || name.bytes().all(|it| it.is_ascii_alphabetic() || it == b'_')
    });
    is_variable
        || ["${", "#{", "{{", "$(", "%(", "<%"].iter().any(|it| value.contains(it))
        || [('<', '>'), ('{', '}'), ('[', ']'), ('%', '%')].iter().any(|it| is_wrapped(it.0, it.1))
}

pub(super) fn is_stand_in(value: &str) -> bool {
    let lower = value.to_lowercase();
    is_template(value)
        || STAND_INS.iter().any(|it| lower.contains(it))
        || DOCUMENTED.iter().any(|it| value.contains(it))
        || is_patterned(lower.as_bytes())
}

/// Mostly runs such as `0000` and `abcd`, or one piece over and over.
fn is_patterned(bytes: &[u8]) -> bool {
    let steps = bytes.windows(2).filter(|it| matches!(it[1].wrapping_sub(it[0]), 0 | 1)).count();
    let repeats = |period: usize| bytes[period..] == bytes[..bytes.len() - period];
    steps * 2 > bytes.len() || (1..=(bytes.len() / 2).min(16)).any(repeats)
}

/// Varied, and not made of words.
pub(super) fn is_generated(value: &str) -> bool {
    let has = |test: fn(&u8) -> bool| value.as_bytes().iter().any(test);
    let classes = [u8::is_ascii_digit, u8::is_ascii_lowercase, u8::is_ascii_uppercase];
    // A word of any language, such as a translation of "password".
    let is_one_word = value.bytes().skip(1).all(|it| it.is_ascii_lowercase() || it == b'-');
    value.bytes().all(|it| it.is_ascii_graphic())
        && !is_one_word
        && classes.into_iter().filter(|it| has(*it)).count() >= 2
        && entropy(value) >= if value.len() < 24 { 2.8 } else { 3.0 }
        && !is_wordy(value)
}

/// In bits a character.
fn entropy(value: &str) -> f64 {
    let mut counts = [0_u32; 256];
    value.bytes().for_each(|it| counts[usize::from(it)] += 1);
    let shares = counts.iter().filter(|it| **it > 0).map(|it| f64::from(*it) / value.len() as f64);
    shares.map(|it| -it * it.log2()).sum()
}

/// Two thirds of its letters and digits are in pieces that can be pronounced.
pub(super) fn is_wordy(value: &str) -> bool {
    let is_word = |piece: &&str| {
        let is_vowel = |it: char| "aeiouyAEIOUY".contains(it);
        piece.len() >= 3
            && piece.contains(is_vowel)
            && piece.split(is_vowel).all(|consonants| consonants.len() <= 3)
            && piece.matches(['j', 'q', 'x', 'z', 'J', 'Q', 'X', 'Z']).count() <= 1
    };
    let in_words: usize = pieces(value).into_iter().filter(is_word).map(str::len).sum();
    in_words * 3 >= value.bytes().filter(u8::is_ascii_alphanumeric).count() * 2 || is_a_name(value)
}

/// Such as `snapBackConstraints`: random letters would change their case far more often.
fn is_a_name(value: &str) -> bool {
    let pieces = pieces(value);
    let is_word = |it: &&str| it.contains(['a', 'e', 'i', 'o', 'u', 'y']);
    pieces.len() >= 3
        && value.len() >= 5 * pieces.len()
        && pieces.iter().all(is_word)
        && !value.contains(|it: char| it.is_ascii_digit())
}

/// The runs of letters, cut where `camelCase` or `APIKey` starts a word.
pub(crate) fn pieces(name: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    for run in name.split(|it: char| !it.is_ascii_alphabetic()).filter(|it| !it.is_empty()) {
        let (bytes, mut start) = (run.as_bytes(), 0);
        for at in 1..bytes.len() {
            let is_beside_lower = bytes[at - 1].is_ascii_lowercase()
                || bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase);
            if bytes[at].is_ascii_uppercase() && is_beside_lower {
                pieces.push(&run[start..at]);
                start = at;
            }
        }
        pieces.push(&run[start..]);
    }
    pieces
}
