//! Whether an `up` puts stored data at stake, where its findings alone do not tell.

use forewarn_base::Finding;
use forewarn_migrations::running::Status;
use forewarn_schema::{ChangeKind, Difference, Lost, ObjectKind};

use crate::replay::Replay;
use crate::source::Source;
use crate::track::{Start, Track};

/// The words with which older data may get into a new table or column.
const FILLING: [&str; 8] =
    ["select", "update", "update_all", "merge", "copy", "attach", "inherit", "exchange"];

fn words(text: &str) -> Vec<String> {
    let code = text.lines().filter(|line| !line.trim_start().starts_with("--"));
    let words = code.flat_map(|line| line.split(|it: char| !it.is_alphanumeric() && it != '_'));
    words.filter(|it| !it.is_empty()).map(str::to_lowercase).collect()
}

/// A key's `ON DELETE` or `ON UPDATE` does neither.
fn says(words: &[String], verbs: &[&str]) -> bool {
    (0..words.len())
        .any(|at| verbs.contains(&words[at].as_str()) && (at == 0 || words[at - 1] != "on"))
}

/// Whether it is about a statement that could not be read, and that may remove data.
pub(super) fn hides_a_loss(finding: &Finding, source: &Source) -> bool {
    let Some(text) = source.text.as_deref().filter(|_| finding.rule == "unreadable-statement")
    else {
        return false;
    };
    // The finding may point at only a part of the statement.
    let (range, end) = (finding.location.range, if source.is_code() { '\n' } else { ';' });
    let (from, to) = (range.start, range.end);
    let (Some(before), Some(own), Some(after)) =
        (text.get(..from), text.get(from..to), text.get(to..))
    else {
        return true;
    };
    let after = after.split(end).next().filter(|_| !own.ends_with(end));
    let statement = [before.rsplit(end).next(), Some(own), after].map(Option::unwrap_or_default);
    says(&words(&statement.concat()), &["drop", "truncate", "delete"])
}

/// Whether the migration at `index` loses only what earlier ones of the same run have created, and
/// have not filled from older data. `is_whole` tells whether all of those were analysed.
pub(super) fn loses_nothing_stored(
    replay: &mut Replay<'_>,
    (track, status): (&Track, &Status),
    index: usize,
    losses: &[Lost],
    is_whole: bool,
) -> bool {
    let first = status.applied().filter_map(|it| it.index).max().map_or(0, |last| last + 1);
    if losses.is_empty() || index <= first {
        return false;
    }
    let read = |at: usize| {
        let source = replay.source(at, &track.history.migrations[at].up);
        words(source.text.as_deref().unwrap_or_default())
    };
    let files: Vec<Vec<String>> = (first..=index).map(read).collect();
    let is_empty = status.applied().next().is_none() && track.start == Start::Empty;
    // After a rename in the same file, a new name may be that of something old.
    let renames = files[index - first].iter().any(|it| it.starts_with("rename"));
    if !is_empty && (!is_whole || renames || files.iter().any(|it| says(it, &FILLING))) {
        return false;
    }
    // `IF NOT EXISTS` is how a history adopts what a database already holds.
    let may_be_adopted = |name: &str| {
        let name = name.rsplit('.').next().unwrap_or(name).to_lowercase();
        let adopts = |it: &[String]| it[..2] == ["not", "exists"] && it[2..].contains(&name);
        files.iter().flat_map(|it| it.windows(4)).any(adopts)
    };
    let differences = replay.before(first).differences(&replay.before(index));
    let creates = |it: &Difference, lost: &Lost| match it.object {
        ObjectKind::Table => it.name == lost.table,
        ObjectKind::Column => {
            it.table.as_ref() == Some(&lost.table) && lost.column.as_ref() == Some(&it.name)
        }
        _ => false,
    };
    let added = || differences.iter().filter(|it| it.change == ChangeKind::Added);
    losses.iter().all(|lost| added().any(|it| creates(it, lost) && !may_be_adopted(&it.name)))
}
