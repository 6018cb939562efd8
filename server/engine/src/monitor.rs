//! How a front end follows a long command, and stops it.

pub trait Monitor: Sync {
    /// One line of plain text, with secrets masked: a step, or a line that a tool printed.
    fn progress(&self, message: &str);

    /// Like `progress`, for a line that the user asked to see.
    fn output(&self, line: &str) {
        self.progress(line);
    }

    /// Asked often. Once it is true the command ends soon, and so does every process it started.
    fn is_cancelled(&self) -> bool;
}

/// For a caller that shows no progress and never cancels.
pub(crate) struct Unwatched;

impl Monitor for Unwatched {
    fn progress(&self, _message: &str) {}

    fn is_cancelled(&self) -> bool {
        false
    }
}
