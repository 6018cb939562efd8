//! What a call means: whether it destroys data, is the person's to make, or is worth recording.

mod destroys;
mod ours;
mod purposes;
mod redact;
mod sql;
mod table;

pub use self::destroys::{destroying_sql, destroys, destroys_by_name};
pub use self::ours::{losing_batch, switches_gate_off};
pub use self::purposes::{is_test_suite, merged, only_lists, purpose_by_name, purposes};
pub use self::redact::redacted;

/// The words of a task's name, in lower case: `db:migrate-down`, `testDebugUnitTest`.
fn words_of(name: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    let mut follows_lower = false;
    for letter in name.chars() {
        if !letter.is_alphanumeric() || letter.is_uppercase() && follows_lower {
            words.push(String::new());
        }
        if let Some(word) = words.last_mut().filter(|_| letter.is_alphanumeric()) {
            word.push(letter.to_ascii_lowercase());
        }
        follows_lower = letter.is_lowercase();
    }
    words.retain(|it| !it.is_empty());
    words
}
