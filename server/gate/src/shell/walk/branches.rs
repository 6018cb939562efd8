//! Branches and loops.

use super::{Done, Plumbing, Status, Walker};
use crate::shell::syntax::{Command, Script, Word, bare};
use crate::shell::text::{is_known, matches_glob};

impl Walker<'_> {
    /// A body that may not run. In the project's own scripts that is too little to object to.
    fn perhaps(&mut self, body: &Script, plumbing: Plumbing<'_>) -> Done {
        if self.scope.is_followed {
            return Done::unknown(Status::answer(None));
        }
        let was_in_doubt = std::mem::replace(&mut self.scope.is_in_doubt, true);
        let done = self.script(body, plumbing);
        (self.scope.is_in_doubt, self.scope.has_exited) = (was_in_doubt, false);
        Done::unknown(done.status.doubtful())
    }

    pub(super) fn branches(
        &mut self,
        branches: &[(Script, Script)],
        plumbing: Plumbing<'_>,
    ) -> Done {
        let mut doubtful = None::<Done>;
        for (condition, body) in branches {
            let holds = self.script(condition, Plumbing::default()).status.succeeds;
            let holds = if condition.is_empty() { Some(true) } else { holds };
            match (holds, &doubtful) {
                (Some(false), _) => continue,
                (Some(true), None) => return self.script(body, plumbing),
                _ => doubtful = Some(self.perhaps(body, plumbing)),
            }
            if holds.is_some() {
                break;
            }
        }
        doubtful.unwrap_or_default()
    }

    pub(super) fn repeat(
        &mut self,
        name: &str,
        items: Vec<String>,
        body: &Script,
        to: Plumbing<'_>,
    ) -> Done {
        let mut done = Done::default();
        for item in items {
            let walk = if is_known(&item) { Self::script } else { Self::perhaps };
            self.set_variable(name, vec![item]);
            done = done.followed_by(self.step(|walker| walk(walker, body, to)), Status::then);
        }
        done
    }

    pub(super) fn while_loop(
        &mut self,
        condition: &Script,
        body: &Script,
        plumbing: Plumbing<'_>,
    ) -> Done {
        if let (Some(name), Some(input)) = (read_name(condition), plumbing.input) {
            let lines = input.text.lines().map(|it| it.trim().to_owned()).collect();
            return self.repeat(name, lines, body, Plumbing { input: None, ..plumbing });
        }
        self.script(condition, Plumbing::default());
        self.perhaps(body, plumbing)
    }

    pub(super) fn case(
        &mut self,
        subject: &Word,
        arms: &[(Vec<Word>, Script)],
        to: Plumbing<'_>,
    ) -> Done {
        let (subject, mut done) = (self.joined(subject), Done::default());
        for (patterns, body) in arms {
            if !is_known(&subject) || self.scope.has_guessed {
                done = self.perhaps(body, to);
            } else if patterns.iter().any(|it| matches_glob(&self.joined(it), &subject)) {
                return self.script(body, to);
            }
        }
        done
    }
}

/// The variable of `while read -r name`.
fn read_name(condition: &Script) -> Option<&str> {
    let stage = condition.first()?.links.first()?.1.stages.first()?;
    let Command::Simple { words, .. } = &stage.command else { return None };
    let words: Vec<&str> =
        words.iter().filter_map(bare).filter(|it| !it.starts_with('-')).collect();
    if let ["read", name] = words[..] { Some(name) } else { None }
}
