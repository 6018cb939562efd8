//! Formatting a buffer, and applying every safe fix to it.

use std::path::Path;
use std::sync::Arc;

use forewarn_base::{Edit, Fix, Safety, TextRange};
use forewarn_lint::{Category, Linter, Source, Trouble, edits};

use super::carry::MARK;
use super::job::on_buffer;
use super::notices::describe;
use super::{Linting, Setting, lock};
use crate::{Error, Monitor};

/// Two rules may undo each other's fixes.
const MOST_ROUNDS: usize = 10;

impl Linting {
    /// Nothing if the project has no formatter for the file, or the text does not parse.
    pub fn format(
        &self,
        setting: &Setting,
        path: &Path,
        text: &Arc<str>,
        monitor: &dyn Monitor,
    ) -> Result<Vec<Edit>, Error> {
        let linters = lock(&self.projects).linters_for(setting, path);
        let Some(linter) = linters.iter().find(|it| it.tool.can_format()) else {
            return Ok(Vec::new());
        };
        if !setting.allows(linter) {
            return Err(Error(format!(
                "{} was not run, since the project is not trusted: trust it in the editor, or run \
                 `forewarn trust` there",
                linter.name
            )));
        }
        let source = buffer(path, text);
        let formatted =
            on_buffer(linter, &|| monitor.is_cancelled(), |run| linter.tool.format(run, &source));
        let formatted = formatted.map_err(|trouble| failure(linter, &trouble))?;
        Ok(formatted.map(|new| changes(path, text, &new)).unwrap_or_default())
    }

    /// The linters' safe fixes, again and again until they find no more. It does not format.
    pub fn fix_all(
        &self,
        setting: &Setting,
        path: &Path,
        text: &Arc<str>,
        monitor: &dyn Monitor,
    ) -> Result<Vec<Edit>, Error> {
        // Those that read saved files cannot be asked again, so their fixes go first.
        let mut remarks = self.shown(path, text).remarks;
        remarks.retain(|it| !it.is_of_buffer && !it.is_format);
        let mut source = buffer(path, &applied(text, remarks.iter().map(|it| &it.fixes)));
        let mut linters = lock(&self.projects).linters_for(setting, path);
        linters
            .retain(|it| it.tool.declaration().reads_buffers && it.category() != Category::Format);
        let reports = lock(&self.results).of(path);
        for linter in linters.iter().filter(|it| setting.allows(it)) {
            // An editor may ask at every save.
            if reports.iter().any(|it| it.rules_out_fixes(linter, &source.text)) {
                continue;
            }
            for _ in 0..MOST_ROUNDS {
                let checked = on_buffer(linter, &|| monitor.is_cancelled(), |run| {
                    linter.tool.check_buffer(run, &source)
                });
                let problems = match checked {
                    Err(Trouble::Cancelled) => return Err(failure(linter, &Trouble::Cancelled)),
                    // The background run tells the user, and the other linters' fixes still count.
                    checked => checked.unwrap_or_default(),
                };
                let own = problems.iter().filter(|it| it.source.path == source.path);
                let fixed = applied(&source.text, own.map(|it| &it.fixes));
                if fixed == *source.text {
                    break;
                }
                source = buffer(path, &fixed);
            }
        }
        Ok(changes(path, text, &source.text))
    }
}

pub(super) fn buffer(path: &Path, text: &str) -> Arc<Source> {
    Arc::new(Source::new(path, text.strip_prefix(MARK).unwrap_or(text).into()))
}

fn changes(path: &Path, old: &Arc<str>, new: &str) -> Vec<Edit> {
    let mark = if old.starts_with(MARK) { MARK } else { "" };
    edits(&Source::new(path, old.clone()), &format!("{mark}{new}"))
}

fn failure(linter: &Linter, trouble: &Trouble) -> Error {
    Error(describe(&linter.name, trouble))
}

/// With the first safe fix of each problem. One that meets an earlier fix waits for the next round.
fn applied<'a>(text: &str, problems: impl Iterator<Item = &'a Vec<Fix>>) -> String {
    let meet = |a: TextRange, b: TextRange| a.start <= b.end && b.start <= a.end;
    let mut taken: Vec<&Edit> = Vec::new();
    for fix in problems.filter_map(|fixes| fixes.iter().find(|it| it.safety == Safety::Safe)) {
        let is_free =
            |edit: &Edit| !taken.iter().any(|it| meet(it.location.range, edit.location.range));
        if fix.edits.iter().all(is_free) {
            taken.extend(&fix.edits);
        }
    }
    taken.sort_by_key(|it| (it.location.range.start, it.location.range.end));
    let (mut fixed, mut done) = (String::new(), 0);
    for edit in taken {
        let TextRange { start, end } = edit.location.range;
        // A tool's edits that overlap or lie outside the text cannot be believed.
        let Some(kept) = text.get(done..start).filter(|_| text.get(start..end).is_some()) else {
            return text.to_owned();
        };
        fixed.extend([kept, &edit.text]);
        done = end;
    }
    fixed + &text[done..]
}
