//! Which files the rules may require a skill of the person for, so that an editor need not watch
//! the others.

use std::path::Path;

use super::rule::File;
use super::{Policy, Rule, Subject};

/// What decides whether a file requires a skill.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Path,
    /// Also what is written in it.
    Text,
}

impl<'a> Subject<'a> {
    /// An edit of the person's, who gave no prompt.
    pub fn of_person(path: &'a Path) -> Self {
        let (new_text, agent_name, is_read, is_agent) = (None, None, false, false);
        Self { path, new_text, categories: &[], agent_name, tool: "", is_read, is_agent }
    }
}

impl Policy<'_> {
    /// None if no text would make it require one.
    pub fn reach(&self, path: &Path) -> Option<Reach> {
        let subject = Subject::of_person(path);
        let of = |Rule { when, effect, .. }: &Rule, dir: &Path| {
            let reads_text = when.min_change > 0
                || !when.content.is_empty()
                || !when.content_excludes.is_empty();
            (!effect.require.is_empty() && when.select(&File::new(path, dir), &subject))
                .then_some(if reads_text { Reach::Text } else { Reach::Path })
        };
        let configs = self.settings_for(path, &mut Vec::new());
        let own = configs.iter().flat_map(|it| it.rules.iter().map(|rule| of(rule, it.dir())));
        let listed = self.enabled_catalog().into_iter().flat_map(|it| &it.rules);
        own.chain(listed.map(|rule| of(rule, &self.places.root))).max().flatten()
    }
}
