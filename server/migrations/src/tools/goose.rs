//! goose: one file with `-- +goose Up` and `-- +goose Down`, or a file of Go.

use forewarn_base::{Direction, Execution, TextRange};

use super::listing::numbered;
use super::source::find_marker;
use super::{Adapter, Listing, Order, Source, table_from_variable};
use crate::database::engine::Sign;
use crate::database::urls::RUN_FILES;
use crate::document::Document;
use crate::names::{split_digits, stem_of};
use crate::project::{Folder, resolve};
use crate::scaffold::{Draft, Habits, Numbering, Plan, ScaffoldError};
use crate::staging::Manners;
use crate::{Evidence, NewFile, Sections};

pub(super) struct Goose;

/// What follows `-- +goose`, in lower case.
fn annotation(line: &str) -> Option<String> {
    let (tool, rest) = line.strip_prefix("--")?.trim_start().split_at_checked("+goose".len())?;
    tool.eq_ignore_ascii_case("+goose").then(|| rest.trim().to_ascii_lowercase())
}

fn marker(line: &str) -> Option<Direction> {
    match annotation(line)?.as_str() {
        "up" => Some(Direction::Up),
        "down" => Some(Direction::Down),
        _ => None,
    }
}

fn is_run(version: &str, rest: &str) -> bool {
    version.contains(|digit| digit != '0') && rest.starts_with('_')
}

impl Adapter for Goose {
    fn claim(&self, folder: &Folder<'_>) -> Option<Evidence> {
        find_marker(folder, marker, "`-- +goose Up`").or_else(|| {
            let file = folder.project.read(numbered(folder, &["go"]).first()?)?;
            Some(file.mention("goose.Add")?.evidence("a Go migration for goose"))
        })
    }

    fn read(&self, folder: &Folder<'_>) -> Listing {
        let rule = "goose runs only `N_name.sql`, with N at least 1";
        let mut listing = Listing::of_files(folder, rule, is_run);
        for file in numbered(folder, &["go"]) {
            let (version, rest) = split_digits(stem_of(&file));
            if is_run(version, rest) && !rest.ends_with("_test") {
                listing.add(&file, (version, rest), None);
            }
        }
        listing.sorted(Order::Numeric)
    }

    fn engine_signs(&self, folder: &Folder<'_>) -> Vec<Sign> {
        let read = |file: &Document| {
            let dir = file.value("GOOSE_MIGRATION_DIR").filter(|(_, dir)| !dir.contains('$'));
            let is_ours = dir.is_none_or(|(_, dir)| resolve(file.dir(), dir) == folder.dir);
            let lines = file.lines().filter(|_| is_ours);
            lines.filter_map(|line| Sign::of_setting(line, "GOOSE_DRIVER")).collect()
        };
        folder.project.nearest(folder.dir, &RUN_FILES, read)
    }

    fn tables(&self, folder: &Folder<'_>) -> Vec<String> {
        table_from_variable(folder, "GOOSE_TABLE", "goose_db_version")
    }

    fn sections(&self, source: &Source<'_>) -> Sections {
        let wrapped = !source.text.lines().filter_map(annotation).any(|it| it == "no transaction");
        let needs = wrapped.then_some("add `-- +goose NO TRANSACTION` at the top of the file");
        source.marked(marker, |_| Execution {
            wrapped,
            sent_whole: false,
            concurrently_needs: needs,
            cuts_lines_outside: Some(["-- +goose StatementBegin", "-- +goose StatementEnd"]),
            ..Execution::default()
        })
    }

    fn opt_out(&self, source: &Source<'_>) -> Option<Vec<NewFile>> {
        source.with_first("-- +goose NO TRANSACTION\n")
    }

    fn manners(&self, source: &Source<'_>, statement: TextRange) -> Manners {
        // What lies between StatementBegin and StatementEnd is sent as one message.
        let mut above = source.text[..statement.start].lines().rev().filter_map(annotation);
        let opening = above.find(|it| it.starts_with("statement"));
        Manners { isolates: opening.is_some_and(|it| it == "statementbegin"), ..Manners::default() }
    }

    fn habits(&self) -> Habits {
        Habits { dir: "migrations", first: Numbering::TIMESTAMP, order: Order::Numeric }
    }

    fn plan(&self, draft: &Draft<'_>) -> Result<Plan, ScaffoldError> {
        let text = format!("-- +goose Up\n{}\n-- +goose Down\n\n", draft.header());
        let command = format!("goose -dir {} up", draft.dir_argument());
        Ok(draft.plan(command).with(format!("{}.sql", draft.stem()?), text))
    }
}
