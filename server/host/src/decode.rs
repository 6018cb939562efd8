//! Bytes to text. Every file that Forewarn reads is decoded here.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use forewarn_base::{ReadError, ends_lines_with_cr};

/// Far above any real migration, and low enough to hold in memory with its statements.
pub(crate) const MAX_FILE_BYTES: u64 = 256 << 20;

/// What Windows-1252 has from 0x80 on, where Latin-1 has control codes.
const WINDOWS: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8D}Ž\u{8F}\u{90}‘’“”•–—˜™š›œ\u{9D}žŸ";

/// UTF-8 or UTF-16, with or without a byte order mark. Any other byte is read as Windows-1252,
/// which holds Latin-1's letters. If all lines end in CR, they are given LF.
pub(crate) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, ReadError> {
    let text = as_stored(bytes)?;
    Ok(if ends_lines_with_cr(&text) { text.replace('\r', "\n").into() } else { text })
}

fn as_stored(bytes: &[u8]) -> Result<Cow<'_, str>, ReadError> {
    let text = match bytes {
        [0xEF, 0xBB, 0xBF, rest @ ..] => utf8_or_latin1(rest),
        [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] => return Err(refusal("it is UTF-32")),
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes)?,
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes)?,
        // SQL and config files start with ASCII, which shows the byte order without a mark.
        [1..=0x7F, 0, _, 0, ..] => utf16(bytes, u16::from_le_bytes)?,
        [0, 1..=0x7F, 0, _, ..] => utf16(bytes, u16::from_be_bytes)?,
        _ => utf8_or_latin1(bytes),
    };
    // A dump may hold a NUL in a string, but not among its first words.
    if text.bytes().take(16).any(|byte| byte == 0) {
        return Err(refusal("it is not text"));
    }
    Ok(text)
}

type Encode<'a> = dyn Fn(&str) -> Vec<u8> + 'a;

/// `text` in the encoding of `old`, with its byte order mark and CRs. Nothing if `old` itself would not
/// come back byte for byte.
pub fn encode_like(old: &[u8], text: &str) -> Option<Vec<u8>> {
    const MARKS: [&[u8]; 3] = [b"\xEF\xBB\xBF", b"\xFF\xFE", b"\xFE\xFF"];
    let mark = MARKS.into_iter().find(|mark| old.starts_with(mark)).unwrap_or_default();
    let old_text = as_stored(old).ok()?;
    let used: HashSet<u8> = old.utf8_chunks().flat_map(|it| it.invalid()).copied().collect();
    // Beside UTF-8, only the stray bytes that the file already has stay as they are.
    let is_mixed = old.utf8_chunks().any(|it| !it.valid().is_ascii());
    let narrow_bytes = (0x80..=0xFF).filter(|it| !is_mixed || used.contains(it));
    let byte_of: HashMap<char, u8> = narrow_bytes.map(|it| (narrow_letter(it), it)).collect();
    let narrow = |text: &str| -> Vec<u8> {
        let bytes = |letter: char| match byte_of.get(&letter) {
            Some(&byte) => vec![byte],
            None => letter.to_string().into_bytes(),
        };
        if used.is_empty() { text.into() } else { text.chars().flat_map(bytes).collect() }
    };
    let little = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let big = |text: &str| text.encode_utf16().flat_map(u16::to_be_bytes).collect();
    let encodings: [&Encode<'_>; 3] = [&narrow, &little, &big];
    let encode = encodings.into_iter().find(|encode| encode(&old_text) == old[mark.len()..])?;
    let is_cr = ends_lines_with_cr(&old_text);
    let text = if is_cr { &text.replace("\r\n", "\r").replace('\n', "\r") } else { text };
    Some([mark, &encode(text)].concat())
}

fn refusal(cause: &str) -> ReadError {
    ReadError::Unreadable(format!("{cause}; save it as UTF-8"))
}

fn narrow_letter(byte: u8) -> char {
    let windows = byte.checked_sub(0x80).and_then(|at| WINDOWS.chars().nth(at.into()));
    windows.unwrap_or(byte.into())
}

fn utf8_or_latin1(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(bytes) {
        return text.into();
    }
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().copied().map(narrow_letter));
    }
    text.into()
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<Cow<'static, str>, ReadError> {
    let (pairs, odd) = bytes.as_chunks::<2>();
    let text: Result<String, _> = char::decode_utf16(pairs.iter().copied().map(unit)).collect();
    text.ok()
        .filter(|_| odd.is_empty())
        .map(Cow::Owned)
        .ok_or_else(|| refusal("it is broken UTF-16"))
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "-- café\r\nSELECT 1;";

    #[test]
    fn every_usual_encoding_gives_the_same_text() {
        let marked = format!("\u{FEFF}{TEXT}");
        for text in [TEXT, &marked] {
            let little: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
            let big: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
            for bytes in [text.as_bytes(), &little, &big] {
                assert_eq!(decode(bytes).unwrap(), TEXT);
            }
        }
        assert_eq!(decode(b"-- caf\xE9\r\nSELECT 1;").unwrap(), TEXT);
    }

    #[test]
    fn one_latin1_byte_leaves_the_utf8_around_it_alone() {
        assert_eq!(decode(b"\xC3\xA9 \xE9").unwrap(), "é é");
    }

    #[test]
    fn windows_letters_and_bare_crs_come_back_as_they_were() {
        let stored = b"-- \x80 \x93c\x9Cur\x94 \x9F\xA0\rSELECT 1;\r";
        assert_eq!(decode(stored).unwrap(), "-- € “cœur” Ÿ\u{A0}\nSELECT 1;\n");
        assert_eq!(encode_like(stored, "€é\n").unwrap(), b"\x80\xE9\r");
    }

    #[test]
    fn what_is_not_text_is_refused_with_its_cause() {
        let cause = |bytes: &[u8]| decode(bytes).unwrap_err().to_string();
        assert!(cause(b"\x1F\x8B\x08\0\0\0").contains("not text"));
        assert!(cause(b"\xFF\xFEa\0b").contains("broken UTF-16"));
        assert!(cause(b"\xFF\xFE\0\0a\0\0\0").contains("UTF-32"));
    }
}
