//! New migrations that run straight after a fixed one.

use std::path::Path;

use forewarn_base::{Direction, Needs, Safety, Snapshot, Stage, with_line_ends_of};
use jiff::Timestamp;

use super::{NO_UNDO, Rest, Staged, Stager, opt_out, text};
use crate::names::compare_naturally;
use crate::project::in_folder;
use crate::scaffold::{Draft, snake_case};
use crate::{History, Migration, NewFile, Plan, tools};

/// Starts the comment by which a later fix of the same migration knows that it may go after this.
pub(super) const FOLLOWS: &str = "-- Follows up migration ";

struct Content<'c> {
    name: &'c str,
    up: String,
    down: String,
    needs: Needs,
}

impl<'a> Stager<'_, 'a> {
    /// Gives each stage a migration, and then the `rest` of the file.
    pub(super) fn follow_up(
        &self,
        staged: &mut Staged<'a>,
        stages: &[Stage],
        mut comments: &str,
        rest: Option<Rest>,
    ) -> Option<()> {
        let Migration { version, name, .. } = &self.source.history.migrations[self.index];
        let mut last = self.last_follow_up();
        let script = |statements: &[String]| match statements {
            [] => NO_UNDO.to_owned(),
            _ => text::script(statements, self.manners.separator),
        };
        for Stage { name, needs, statements, undo } in stages {
            let up = format!(
                "{FOLLOWS}{version}.\n{}{}",
                std::mem::take(&mut comments),
                script(statements)
            );
            self.add(staged, &mut last, &Content { name, up, down: script(undo), needs: *needs })?;
        }
        if let Some(Rest { range, undo }) = &rest {
            let up =
                format!("-- The rest of migration {version}.\n{}", self.source.text[*range].trim());
            let (name, needs) =
                (&format!("{} continued", name.trim_end_matches("_continued")), Needs::Nothing);
            self.add(staged, &mut last, &Content { name, up, down: script(undo), needs })?;
            (staged.safety, staged.splits) = (Safety::NeedsReview, true);
        }
        staged.title += &match stages.len() + usize::from(rest.is_some()) {
            0 => String::new(),
            1 => ", with a new migration".to_owned(),
            count => format!(", with {count} new migrations"),
        };
        staged.title.extend(rest.map(|_| ", moving the statements after it too"));
        Some(())
    }

    /// The fixed migration, or the last of those that earlier fixes of it added.
    fn last_follow_up(&self) -> usize {
        let migrations = &self.source.history.migrations;
        let comment = format!("{FOLLOWS}{}.", migrations[self.index].version);
        let follows = |it: &&Migration| {
            self.files.text(&it.up).is_ok_and(|text| text.lines().any(|line| line == comment))
        };
        self.index + migrations[self.index + 1..].iter().take_while(follows).count()
    }

    /// Adds a migration after the one at `last`. Nothing if no version lies between that and the next.
    fn add(&self, staged: &mut Staged<'a>, last: &mut usize, content: &Content<'_>) -> Option<()> {
        let Plan { create, update, .. } = plan(&staged.files, &staged.history, *last, content)?;
        if create.iter().any(|file| staged.files.exists(&file.path)) {
            return None;
        }
        for file in &create {
            staged.files.set(&file.path, &with_line_ends_of(self.source.text, &file.text));
        }
        update.iter().for_each(|file| staged.files.set(&file.path, &file.text));
        let NewFile { path, text } = create.first()?;
        staged.history.migrations = relisted(&staged.files, &staged.history, *last, path)?.into();
        *last += 1;
        let migration = &staged.history.migrations[*last];
        let sections = crate::sections(&staged.history, migration, path, text, &staged.files);
        if content.needs == Needs::NoTransaction && sections.up?.execution.wrapped {
            opt_out(staged, path, Direction::Up)?;
        }
        Some(())
    }
}

/// The tool's template for a migration after the one at `last`, filled in.
fn plan(
    files: &dyn Snapshot,
    history: &History,
    last: usize,
    content: &Content<'_>,
) -> Option<Plan> {
    let mut so_far = history.clone();
    so_far.migrations.truncate(last + 1);
    so_far.migrations.last().filter(|it| !it.repeatable && !it.version.is_empty())?;
    in_folder(files, history, |folder| {
        // With the clock behind every version, the next is the smallest step on.
        let (name, now) = (snake_case(content.name).ok()?, Timestamp::UNIX_EPOCH);
        let draft = Draft { folder, history: &so_far, name, now };
        let mut plan = tools::adapter(history.tool).plan(&draft).ok()?;
        let (up, others) = plan.create.split_first_mut()?;
        let (start, down_marker) = up.text.split_once(&draft.header())?;
        let down = match down_marker.trim() {
            "" => String::new(),
            marker => format!("\n{marker}\n{}\n", content.down),
        };
        up.text = format!("{start}{}\n{down}", content.up);
        for file in others.iter_mut().filter(|file| file.text == draft.down_header()) {
            file.text = format!("{}\n", content.down);
        }
        Some(plan)
    })
}

/// The migrations as the tool now lists them, if `new` runs straight after the one at `last` and
/// has a version of its own.
fn relisted(
    files: &dyn Snapshot,
    history: &History,
    last: usize,
    new: &Path,
) -> Option<Vec<Migration>> {
    let listed = in_folder(files, history, |it| tools::adapter(history.tool).read(&it).migrations);
    let added = listed.get(last + 1).filter(|it| it.up == new)?;
    let others = || listed.iter().filter(|it| it.up != new);
    let is_taken = others().any(|it| compare_naturally(&it.version, &added.version).is_eq());
    let is_in_place = !is_taken && others().eq(&history.migrations);
    is_in_place.then_some(listed)
}
