//! The words that were lexed lately. The generated lexers take several calls for each letter, and
//! a history uses the same few words all through.

use super::tables::Reading;
use crate::lexer::is_plain_letter;

const SLOTS: usize = 1024;
/// With the mode, it fills a key.
const LONGEST: usize = 14;

/// Each word has one slot, which it takes from any other.
pub(super) struct Words(Vec<Option<(u128, Reading)>>);

impl Default for Words {
    fn default() -> Self {
        Self(vec![None; SLOTS])
    }
}

impl Words {
    /// What `read` gives for the start of `text`. No token holds both a letter and what ends a word.
    #[inline]
    pub fn recall(
        &mut self,
        mode: u16,
        text: &[u8],
        read: impl FnOnce() -> Option<Reading>,
    ) -> Option<Reading> {
        let word = text.iter().take_while(|it| is_plain_letter(**it));
        let (mut key, mut length) = (0_u128, 0);
        for &letter in word.take(LONGEST + 1) {
            (key, length) = (key << 8 | u128::from(letter), length + 1);
        }
        if !(1..=LONGEST).contains(&length) {
            return read();
        }
        let key = key << 16 | u128::from(mode);
        let hash = (key as u64 ^ (key >> 64) as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let slot = &mut self.0[(hash >> (u64::BITS - SLOTS.ilog2())) as usize];
        if slot.is_none_or(|it| it.0 != key) {
            *slot = Some((key, read()?));
        }
        slot.map(|it| it.1)
    }
}
