//! JSON as JavaScript programs write it.

use serde_json::Value;

/// A string that was cut inside a character holds half a surrogate pair, which serde refuses.
pub fn parse(text: &str) -> serde_json::Result<Value> {
    serde_json::from_str(text).or_else(|_| serde_json::from_str(&replace_lone_surrogates(text)))
}

/// U+FFFD is as wide, so an editor's positions still agree.
fn replace_lone_surrogates(json: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let mut repaired = String::with_capacity(json.len());
    let mut rest = json;
    while let Some(backslash) = rest.find('\\') {
        let (before, escape) = rest.split_at(backslash);
        let (length, replacement) = match (unit(escape), escape.get(6..).and_then(unit)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => (12, None),
            (Some(0xD800..=0xDFFF), _) => (6, Some("\u{FFFD}")),
            _ => (escape.ceil_char_boundary(2), None),
        };
        repaired.push_str(before);
        repaired.push_str(replacement.unwrap_or(&escape[..length]));
        rest = &escape[length..];
    }
    repaired + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_lone_surrogates_are_replaced() {
        let json = r#""\ud83d\ude00 \ud83d \ude00\ud83d\u0041 \\ud83d \n""#;
        let text: String = serde_json::from_str(&replace_lone_surrogates(json)).unwrap();
        assert_eq!(text, "😀 \u{FFFD} \u{FFFD}\u{FFFD}A \\ud83d \n");
        for broken in ["\\", "\\é", "\\u", "\\ud8é"] {
            assert_eq!(replace_lone_surrogates(broken), broken);
        }
    }
}
