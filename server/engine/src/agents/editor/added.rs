//! What the person has added to a file, which is what a rule about content is judged on.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use forewarn_base::Snapshot;
use forewarn_host::{Disk, Repository};

/// The text that a buffer is compared with.
pub(super) struct Baseline {
    text: Arc<str>,
    /// If not, it is what was saved when the file was opened, and must outlast later saves.
    pub(super) is_committed: bool,
}

impl Baseline {
    /// `disk` will notice the next commit.
    pub(super) fn of(disk: &Disk, path: &Path) -> Self {
        let Ok(repository) = Repository::holding(path) else {
            let text = Disk::default().text(path).unwrap_or_default();
            return Self { text, is_committed: false };
        };
        repository.watch(disk);
        let head = repository.base_since("HEAD").ok();
        let text = head.and_then(|it| repository.text_at(&it, path)).unwrap_or_default();
        Self { text: text.into(), is_committed: true }
    }

    /// A line that only moved, or is indented otherwise, is not added.
    pub(super) fn added_by(&self, buffer: &str) -> String {
        let mut old: HashMap<&str, usize> = HashMap::new();
        self.text.lines().for_each(|line| *old.entry(line.trim()).or_default() += 1);
        let is_new = |line: &&str| match old.get_mut(line.trim()) {
            Some(left @ 1..) => {
                *left -= 1;
                false
            }
            _ => true,
        };
        buffer.lines().filter(is_new).collect::<Vec<&str>>().join("\n")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_new_lines_are_added() {
        let baseline = Baseline { text: "a\nb\nc\n".into(), is_committed: true };
        assert_eq!(baseline.added_by("c\r\n  a\r\né\r\na\r\n"), "é\na");
        assert_eq!(baseline.added_by("a\n"), "");
    }
}
