//! dbmate: one file with `-- migrate:up` and `-- migrate:down`, ordered as text.

use forewarn_base::{Direction, Execution};

use super::source::{ALONE, find_marker};
use super::{Adapter, Listing, Order, Source, table_from_variable};
use crate::project::Folder;
use crate::scaffold::{Draft, Habits, Numbering, Plan, ScaffoldError};
use crate::{Evidence, NewFile, Sections};

pub(super) struct Dbmate;

fn marker(line: &str) -> Option<Direction> {
    match line.strip_prefix("--")?.split_whitespace().next()?.to_ascii_lowercase().as_str() {
        "migrate:up" => Some(Direction::Up),
        "migrate:down" => Some(Direction::Down),
        _ => None,
    }
}

fn execution(marker_line: &str) -> Execution {
    let wrapped =
        !marker_line.split_whitespace().any(|it| it.eq_ignore_ascii_case("transaction:false"));
    let needs = match (wrapped, marker(marker_line)) {
        (false, _) => ALONE,
        (true, Some(Direction::Down)) => {
            "keep it alone in a section that starts `-- migrate:down transaction:false`"
        }
        (true, _) => "keep it alone in a migration that starts `-- migrate:up transaction:false`",
    };
    Execution {
        wrapped,
        sent_whole: true,
        concurrently_needs: Some(needs),
        refuses_commit: true,
        ..Execution::default()
    }
}

impl Adapter for Dbmate {
    fn claim(&self, folder: &Folder<'_>) -> Option<Evidence> {
        find_marker(folder, marker, "`-- migrate:up`")
    }

    fn read(&self, folder: &Folder<'_>) -> Listing {
        let rule = "dbmate runs only files whose names start with a number";
        Listing::of_files(folder, rule, |version, _| !version.is_empty()).sorted(Order::Text)
    }

    fn tables(&self, folder: &Folder<'_>) -> Vec<String> {
        table_from_variable(folder, "DBMATE_MIGRATIONS_TABLE", "schema_migrations")
    }

    fn sections(&self, source: &Source<'_>) -> Sections {
        source.marked(marker, execution)
    }

    fn opt_out(&self, source: &Source<'_>) -> Option<Vec<NewFile>> {
        let section = self.sections(source);
        let start =
            if source.direction == Direction::Up { section.up } else { section.down }?.range.start;
        let line = source.text[..start].trim_end();
        let has_marker = line.lines().next_back().and_then(marker).is_some();
        source.with_inserted(line.len(), " transaction:false").filter(|_| has_marker)
    }

    fn habits(&self) -> Habits {
        Habits { dir: "db/migrations", first: Numbering::TIMESTAMP, order: Order::Text }
    }

    fn plan(&self, draft: &Draft<'_>) -> Result<Plan, ScaffoldError> {
        let text = format!("-- migrate:up\n{}\n-- migrate:down\n\n", draft.header());
        let command = draft.command("dbmate", "--migrations-dir", "up");
        Ok(draft.plan(command).with(format!("{}.sql", draft.stem()?), text))
    }
}
