//! Random edits, for where no coverage guides them.

use fastrand::Rng;

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "'", "\"", "`", "\\", "$$", "$(", "${", "{{", "(", ")", "[", "]", ",", ";", ".", "--", "/*", "*/",
    "\n", "\r", "\r\n", " ", "\0", "é", "İ", "😀", "\u{feff}", "\u{a0}", "-1", "99999999999999999999",
];

/// One of the seeds with up to three edits: a part cut, repeated or replaced, or its end cut off.
pub fn mutated(seed: &str, others: &[String], random: &mut Rng) -> String {
    let mut text = seed.to_owned();
    let part = |text: &str, random: &mut Rng| {
        let start = text.floor_char_boundary(random.usize(..=text.len()));
        start..text.floor_char_boundary(start + random.usize(..24))
    };
    for _ in 0..random.usize(1..=3) {
        let (place, other) = (part(&text, random), &others[random.usize(..others.len())]);
        match random.u8(..6) {
            0 => text.truncate(place.start),
            1 => text.replace_range(place, ""),
            2 => text.insert_str(place.end, &text[place.clone()].repeat(random.usize(1..4))),
            3 => text.replace_range(place, &other[part(other, random)]),
            _ => text.insert_str(place.start, PIECES[random.usize(..PIECES.len())]),
        }
    }
    text
}
