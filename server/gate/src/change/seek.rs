//! Finds the lines that a model quoted, with the slips that the clients forgive.

/// From the strictest. A looser likeness counts only if no stricter one is found anywhere.
const LIKENESSES: [fn(&str, &str) -> bool; 4] = [
    |a, b| a == b,
    |a, b| a.trim_end() == b.trim_end(),
    |a, b| a.trim() == b.trim(),
    |a, b| a.trim().chars().map(typewritten).eq(b.trim().chars().map(typewritten)),
];

/// Each index at which `quoted` starts in `lines`.
pub(super) fn places(lines: &[&str], quoted: &[&str]) -> Vec<usize> {
    if quoted.is_empty() {
        return (0..=lines.len()).collect();
    }
    let by = |is_like: &fn(&str, &str) -> bool| -> Vec<usize> {
        let windows = lines.windows(quoted.len()).enumerate();
        let fitting = windows.filter(|(_, it)| it.iter().zip(quoted).all(|(a, b)| is_like(a, b)));
        fitting.map(|(at, _)| at).collect()
    };
    LIKENESSES.iter().map(by).find(|found| !found.is_empty()).unwrap_or_default()
}

fn typewritten(character: char) -> char {
    match character {
        '‐'..='―' | '−' => '-',
        '‘'..='‛' => '\'',
        '“'..='‟' => '"',
        _ if character.is_whitespace() => ' ',
        _ => character,
    }
}
