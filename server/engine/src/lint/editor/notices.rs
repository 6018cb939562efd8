//! What the user is told of a linter that gives no result: each thing once.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use forewarn_lint::Trouble;

/// A linter that fails only on some texts is not complained of more often than this.
const REPEAT: Duration = Duration::from_secs(300);

const OUTPUT_LINES: usize = 3;
const OUTPUT_CHARACTERS: usize = 300;

/// When each cause was told, by linter. Its folder is left out: a monorepo has the same in many.
#[derive(Default)]
pub(super) struct Notices(HashMap<(String, String), Instant>);

impl Notices {
    pub(super) fn unless_told(&mut self, name: &str, trouble: &Trouble) -> Option<String> {
        let (Trouble::Unavailable(cause) | Trouble::Crashed { how: cause, .. }) = trouble else {
            return None;
        };
        let key = (name.to_owned(), cause.clone());
        let is_new = !self.0.contains_key(&key);
        self.0.entry(key).or_insert_with(Instant::now);
        is_new.then(|| describe(name, trouble))
    }

    pub(super) fn worked(&mut self, name: &str) {
        self.0.retain(|(linter, _), told| linter != name || told.elapsed() < REPEAT);
    }

    /// For when its config or program has changed.
    pub(super) fn forget(&mut self, name: &str) {
        self.0.retain(|(linter, _), _| linter != name);
    }
}

/// One line, since some editors show no more.
pub(super) fn describe(name: &str, trouble: &Trouble) -> String {
    let text = match trouble {
        Trouble::Cancelled => format!("{name} was cancelled."),
        Trouble::Unavailable(cause) => format!("{name} cannot run. {cause}"),
        Trouble::Crashed { how, output } => {
            let lines = output.lines().map(str::trim).filter(|it| !it.is_empty());
            let said = lines.take(OUTPUT_LINES).collect::<Vec<&str>>().join(" ");
            let said: String = said.chars().take(OUTPUT_CHARACTERS).collect();
            let quoted = if said.is_empty() { said } else { format!(" It said: {said}") };
            format!("{name} {how}, so it has no result: `forewarn lint` tells more.{quoted}")
        }
    };
    // Some editors would make a button of `[a](command:b)`.
    text.replace(char::is_control, " ").replace("](", "] (")
}
