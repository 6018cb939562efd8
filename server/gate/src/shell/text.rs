//! Text that may be known only in part. No shell word holds a NUL, so that stands for the rest.

/// Stands for any text.
pub const UNKNOWN: &str = "\0";
/// Stands for what `date` prints, which at least is no folder.
pub const SOME_TIME: &str = "\u{1}";
const GAPS: [char; 2] = ['\0', '\u{1}'];

pub fn is_known(text: &str) -> bool {
    !text.contains(GAPS)
}

pub fn filled(text: &str, filling: &str) -> String {
    text.replace(GAPS, filling)
}

/// Whether `word` is in a list that is written with spaces.
pub fn is_among(word: &str, list: &str) -> bool {
    list.split_ascii_whitespace().any(|it| it == word)
}

pub fn file_name(path: &str) -> &str {
    path.trim_end_matches('/').rsplit(['/', '\\']).next().unwrap_or(path)
}

/// With the backslash escapes of `printf` and `$'…'` read.
pub fn unescaped(text: &str) -> String {
    let (mut plain, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once('\\') {
        plain.push_str(before);
        let mut letters = after.chars();
        let letter = letters.next();
        rest = letters.as_str();
        match letter {
            Some('n') => plain.push('\n'),
            Some('t') => plain.push('\t'),
            Some('r') => plain.push('\r'),
            Some(letter @ ('\\' | '\'' | '"')) => plain.push(letter),
            Some(letter @ ('x' | 'u' | '0'..='7')) => {
                let (digits, radix, most) = match letter {
                    'x' => (rest, 16, 2),
                    'u' => (rest, 16, 4),
                    _ => (after, 8, 3),
                };
                let length = digits.chars().take(most).take_while(|it| it.is_digit(radix)).count();
                let code = u32::from_str_radix(&digits[..length], radix).ok();
                // One byte of a longer character is no character.
                let code = code.filter(|it| letter == 'u' || *it < 0x80);
                plain.push(code.and_then(char::from_u32).unwrap_or('\0'));
                rest = &digits[length..];
            }
            Some('a' | 'b' | 'c' | 'e' | 'f' | 'v') => plain.push_str(UNKNOWN),
            other => plain.extend(std::iter::once('\\').chain(other)),
        }
    }
    plain + rest
}

/// Matches a whole text against `*`, `?` and `[a-z]`. A backslash makes the next letter plain.
pub fn matches_glob(pattern: &str, text: &str) -> bool {
    let (mut pattern, mut text) = (pattern, text);
    let mut last_star = None;
    loop {
        if let Some(after) = pattern.strip_prefix('*') {
            (pattern, last_star) = (after, Some((after, text)));
            continue;
        }
        let Some(letter) = text.chars().next() else { return pattern.is_empty() };
        if let Some(after) = after_match(pattern, letter) {
            (pattern, text) = (after, &text[letter.len_utf8()..]);
            continue;
        }
        let Some((after, from)) = last_star else { return false };
        let mut letters = from.chars();
        letters.next();
        (pattern, text) = (after, letters.as_str());
        last_star = Some((pattern, text));
    }
}

/// The rest of the pattern, if its first item matches `letter`.
fn after_match(pattern: &str, letter: char) -> Option<&str> {
    let mut letters = pattern.chars();
    let fits = match letters.next()? {
        '?' => true,
        '\\' => letters.next()? == letter,
        '[' if let Some((class, after)) = letters.as_str().split_once(']') => {
            let members: Vec<char> = class.trim_start_matches(['!', '^']).chars().collect();
            let spans = |it: &[char]| it[1] == '-' && (it[0]..=it[2]).contains(&letter);
            let is_member = members.windows(3).any(spans) || members.contains(&letter);
            return (is_member != class.starts_with(['!', '^'])).then_some(after);
        }
        other => other == letter,
    };
    fits.then_some(letters.as_str())
}
