//! What any target would run, for those who ask about something other than migrations.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use forewarn_base::Snapshot;

use super::makefile::Makefile;
use super::recipe::Recipe;
use super::shell::{Command, base_name};
use super::walk::Surroundings;
use crate::Overrides;
use crate::project::Project;
use crate::running::connection::Variables;

pub struct Outline {
    /// With variables filled in.
    pub lines: Vec<String>,
    /// The words and the folder of each command that does some work.
    pub commands: Vec<(Vec<String>, Option<PathBuf>)>,
    /// Its own name, and then those of the targets that it makes.
    pub targets: Vec<String>,
    /// It calls make in a way that could not be followed.
    pub has_unread_make: bool,
}

impl Outline {
    /// Nothing if the Makefile has no such target.
    pub fn of(
        snapshot: &dyn Snapshot,
        root: &Path,
        environment: &BTreeMap<String, String>,
        makefile: &Path,
        target: &str,
    ) -> Option<Self> {
        let text = snapshot.text(makefile).ok()?;
        if !text.contains(target) && !text.contains("include") {
            return None;
        }
        let (overrides, variables) = (Overrides::default(), Variables::inherited(environment));
        let makefile = Makefile::read(snapshot, makefile, variables.all(), &[]);
        let project = &Project::new(snapshot, root, &overrides);
        let around = Surroundings { project, variables, tool: None };
        let recipe = Recipe::within(&around, &makefile, makefile.rule(target)?);
        let is_make = |it: &Command| {
            it.launched().first().is_some_and(|it| ["make", "gmake"].contains(&base_name(it)))
        };
        let is_unread = |it: &Command| is_make(it) && recipe.unread.contains(&it.words.join(" "));
        // `test -z "$(gofmt -w .)"` does more than test.
        let is_idle = |it: &Command| {
            (it.only_prints() || it.only_names() || it.has("install"))
                && !it.words.iter().any(|word| word.contains("$(") || word.contains('`'))
        };
        let working = recipe
            .commands
            .iter()
            .filter(|it| !it.words.is_empty() && !is_make(it) && !is_idle(it));
        let words = |it: &Command| {
            it.words.iter().flat_map(|it| it.split_whitespace()).map(Into::into).collect()
        };
        Some(Self {
            commands: working.map(|it| (words(it), it.dir.clone())).collect(),
            has_unread_make: recipe.commands.iter().any(is_unread),
            lines: recipe.lines,
            targets: recipe.targets,
        })
    }
}
