//! Commands as people would type them. Nothing is ever run through a shell.

/// One word for a POSIX shell.
pub fn shell_word(text: &str) -> String {
    let is_safe =
        !text.is_empty() && text.chars().all(|it| it.is_alphanumeric() || "_-./:=".contains(it));
    if is_safe { text.to_owned() } else { format!("'{}'", text.replace('\'', "'\\''")) }
}
