//! A migration with no way down, among others that have one.

use std::path::Path;

use forewarn_base::Direction;
use forewarn_migrations::{History, Tool};
use forewarn_schema::Catalog;
use rustc_hash::FxHashMap;

use super::{Review, rule};
use crate::replay::Replay;

/// How many of the migrations before it show what is usual.
const NEIGHBOURS: usize = 10;

/// What the tools and our own scaffolds put in an empty rollback, in lower case.
const TEMPLATES: [&str; 6] = [
    "undo ",
    "add down migration",
    "should undo anything",
    "+goose",
    "migrate:down",
    "forewarn-ignore",
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Down {
    Missing,
    Empty,
    /// A comment says why it has no statements, or it cannot be read.
    Excused,
    Written,
}

fn down_of(replay: &mut Replay<'_>, index: usize) -> Down {
    let source = replay.down(index);
    // Only code looks at the catalog, which may have to be replayed.
    let catalog = if source.is_code() { replay.before(index + 1) } else { Catalog::default() };
    match source.part(Direction::Down, &catalog) {
        Ok(Some(part)) if part.step().script.statements.is_empty() => {
            let script = part.step().script;
            let is_template =
                |it: &str| TEMPLATES.iter().any(|template| it.to_lowercase().contains(template));
            let says_why =
                script.comments(source.dialect()).any(|it| !is_template(&script.text[it]));
            if says_why { Down::Excused } else { Down::Empty }
        }
        Ok(None) => Down::Missing,
        Ok(Some(_)) => Down::Written,
        Err(_) => Down::Excused,
    }
}

fn is_called_irreversible(replay: &mut Replay<'_>, index: usize) -> bool {
    let lower = replay.down(index).text.as_deref().unwrap_or_default().to_lowercase();
    ["irreversible", "notimplemented", "throw ", "up_only"].iter().any(|it| lower.contains(it))
}

pub(crate) fn has_down(replay: &mut Replay<'_>, index: usize) -> bool {
    down_of(replay, index) == Down::Written
}

/// A change to rows has none, and neither has a new label of an enum.
fn has_reverse(replay: &mut Replay<'_>, index: usize, path: &Path) -> bool {
    let (before, source) = (replay.before(index), replay.source(index, path));
    let part = source.part(Direction::Up, &before).ok().flatten();
    part.is_some_and(|it| !before.reverse(it.step()).statements.is_empty())
}

/// What is wrong with the down of the migration at `index`. `downs` holds those that are known.
fn lack(
    replay: &mut Replay<'_>,
    history: &History,
    index: usize,
    downs: &mut FxHashMap<usize, Down>,
) -> Option<&'static str> {
    let migration = &history.migrations[index];
    let mut known = |at| *downs.entry(at).or_insert_with(|| down_of(replay, at));
    let down = known(index);
    if matches!(down, Down::Written | Down::Excused)
        || migration.repeatable
        || history.tool == Tool::Django
    {
        return None;
    }
    let neighbours = index.saturating_sub(NEIGHBOURS)..index;
    let is_usual =
        neighbours.clone().filter(|&it| known(it) == Down::Written).count() * 2 > neighbours.len();
    let lack = match down {
        Down::Missing if history.tool == Tool::Dbmate => {
            "it has no `-- migrate:down`, so dbmate will refuse it"
        }
        _ if !is_usual || !has_reverse(replay, index, &migration.up) => return None,
        Down::Empty => "its down migration is empty, although those before it have one",
        _ => "it has no down migration, although those before it have one",
    };
    (!is_called_irreversible(replay, index)).then_some(lack)
}

impl Review<'_, '_> {
    pub(super) fn missing_downs(&mut self, indexes: &[usize]) {
        if indexes.is_empty() {
            return;
        }
        let history = &self.track.history;
        let (mut replay, mut downs) = (self.session.replay(self.track), FxHashMap::default());
        let lacking = |&index| Some((index, lack(&mut replay, history, index, &mut downs)?));
        let help = "write it with `forewarn generate-down --write`, or say in a comment there why it is irreversible";
        for (index, message) in indexes.iter().filter_map(lacking).collect::<Vec<_>>() {
            let path = &history.migrations[index].up;
            self.report(&rule::MISSING_DOWN, path, message.to_owned(), help);
        }
    }
}
