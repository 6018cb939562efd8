//! What any target would run, for those who ask about something other than migrations.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use forewarn_base::Snapshot;

use super::makefile::Makefile;
use super::recipe::Recipe;
use super::shell::Command;
use super::walk::Surroundings;
use crate::Overrides;
use crate::project::Project;
use crate::running::connection::Variables;

/// The shell's own words, and commands that only steer it.
const STEERING: [&str; 8] = ["done", "esac", "exit", "fi", "for", "popd", "set", "}"];

pub struct Outline {
    /// With variables filled in.
    pub lines: Vec<String>,
    /// The words and the folder of each command that does some work.
    pub commands: Vec<(Vec<String>, Option<PathBuf>)>,
    /// Its own name, and then those of the targets that it makes.
    pub targets: Vec<String>,
    /// It makes its namesake in folders that only running would tell, as in a loop.
    pub hands_on: bool,
}

impl Outline {
    /// Nothing if the Makefile has no such target, or one that does nothing.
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
        let Recipe { lines, commands, mut targets, unread, .. } =
            Recipe::within(&around, &makefile, makefile.rule(target)?);
        if lines.is_empty() && unread.iter().all(|it| it.starts_with("include ")) {
            return None;
        }
        let lost =
            commands.iter().filter(|it| it.is_make() && unread.contains(&it.words.join(" ")));
        let goals: Vec<String> = lost.flat_map(|it| it.launched()[1..].to_vec()).collect();
        let hands_on = goals.iter().any(|it| it == target);
        targets.extend(goals.into_iter().filter(|it| !it.starts_with(['-', '$'])));
        let work = |it: &Command| {
            let words = it.words.iter().flat_map(|it| it.split_whitespace());
            (words.map(Into::into).collect(), it.dir.clone())
        };
        let commands = commands.iter().filter(|it| does_work(it)).map(work).collect();
        Some(Self { lines, commands, targets, hands_on })
    }
}

fn does_work(command: &Command) -> bool {
    // `test -z "$(gofmt -w .)"` does more than test.
    let holds_another = command.words.iter().any(|it| it.contains("$(") || it.contains('`'));
    let is_idle = command.only_prints() || command.only_names() || command.has("install");
    !command.words.is_empty()
        && !command.is_make()
        && !STEERING.contains(&command.program())
        && (!is_idle || holds_another && !command.has("install"))
}
