//! A rollback in the down function of a migration that is a program.

use forewarn_base::{Direction, Proposal, Snapshot, TextRange, with_line_ends_of};
use forewarn_code::{Function, Kind, Language, Node, Program};
use forewarn_migrations::{Tool, down_body};
use forewarn_schema::{Catalog, Step};

use super::{Placement, Rollback, as_part};
use crate::Error;
use crate::source::Source;
use crate::track::Track;

/// A function, with all of the code that makes it one of the migration's.
struct Definition<'p> {
    range: TextRange,
    function: &'p Function,
}

/// What the migration's two functions are called.
fn names(tool: Tool) -> [&'static str; 2] {
    if tool == Tool::Alembic { ["upgrade", "downgrade"] } else { ["up", "down"] }
}

fn definition<'p>(program: &'p Program, name: &str) -> Option<Definition<'p>> {
    let of = |node: &'p Node| {
        let function = match &node.kind {
            Kind::Function(it) if it.name.as_deref() == Some(name) => node,
            Kind::Assign { target, value, .. } if target.last_name() == Some(name) => value,
            Kind::Map(_) => node.get(name)?,
            _ => return None,
        };
        let start = program.text[..function.range.start].rfind(['\r', '\n']).map_or(0, |at| at + 1);
        Some(Definition {
            range: TextRange::new(start, function.range.end),
            function: function.as_function()?,
        })
    };
    program.body.iter().flat_map(Node::descendants).find_map(of)
}

/// Whether a migration has a function to go up by, and a down that is missing or calls nothing.
pub(super) fn lacks_down(program: &Program, tool: Tool) -> bool {
    let [up, down] = names(tool).map(|it| definition(program, it));
    let acts = |it: &Node| matches!(it.kind, Kind::Call(_) | Kind::Raise(_) | Kind::Name(_));
    up.is_some()
        && tool != Tool::Django
        && !down.is_some_and(|it| it.function.body.descendants().any(acts))
}

pub(super) fn rollback<'a>(
    files: &'a dyn Snapshot,
    (track, index): (&Track, usize),
    before: &Catalog,
    step: Step<'_>,
) -> Result<Rollback<'a>, Error> {
    let (history, path) = (&track.history, &track.history.migrations[index].up);
    let tool = history.tool;
    // Alembic can leave its transaction in one function. The others have one switch for both.
    let may_leave = tool == Tool::Alembic || !step.execution.wrapped;
    let reversal = before.reverse_under(step, step.execution, may_leave);
    let mut rollback = Rollback {
        placement: Placement::Automatic,
        sql: reversal.script(None, Default::default()),
        reversal,
        files: Proposal::over(files),
        replaces: false,
        model_changes: Vec::new(),
        notes: Vec::new(),
    };
    let unfit =
        || Error("cannot find where the down belongs in this program: write it by hand".into());
    let program =
        Language::of(path).zip(files.text(path).ok()).map(|it| Program::parse(it.0, it.1));
    let program = program.ok_or_else(unfit)?;
    if tool == Tool::Django || (tool == Tool::Rails && definition(&program, "change").is_some()) {
        let what = if tool == Tool::Django { "each operation" } else { "`change`" };
        rollback.notes.push(format!(
            "{} reverses {what} by itself, so there is no down to write.",
            tool.title()
        ));
        return Ok(rollback);
    }
    let text = with_function(&program, track, &rollback).ok_or_else(unfit)?;
    rollback.files.set(path, &text);
    let mut after = before.clone();
    after.advance(step);
    Source::of(&rollback.files, track, index, path)
        .part(Direction::Down, &after)
        .map_err(|_| unfit())?;
    rollback.placement = Placement::Down;
    rollback.replaces = !lacks_down(&program, tool) && *text != *program.text;
    Ok(rollback)
}

/// The program with a new down function, which is declared the way that its up function is.
fn with_function(program: &Program, track: &Track, rollback: &Rollback<'_>) -> Option<String> {
    let (text, tool) = (&*program.text, track.history.tool);
    let [up_name, down_name] = names(tool);
    let up = definition(program, up_name)?;
    let declared = &text[up.range];
    let indent = &declared[..declared.len() - declared.trim_start().len()];
    let mut part = as_part(&rollback.reversal, Vec::new());
    part.needs = if tool == Tool::Alembic { part.needs } else { forewarn_base::Needs::Nothing };
    let mut body = down_body(&track.history, part)?;
    let first_line = declared.lines().next()?;
    let (head, mark, end) = match tool {
        Tool::Alembic => (first_line[..=first_line.rfind(':')?].to_owned(), "    #", String::new()),
        Tool::Rails => {
            (first_line.split(';').next()?.to_owned(), "    #", format!("\n{indent}end"))
        }
        _ => {
            let knex = up.function.parameters.first()?.target.as_name()?;
            body = body.replace("\n  await knex.raw(", &format!("\n  await {knex}.raw("));
            body = body.replacen("  await knex.raw(", &format!("  await {knex}.raw("), 1);
            (
                javascript_head(&text[up.range.start..up.function.body.range.start])?,
                "  //",
                format!("\n{indent}}}"),
            )
        }
    };
    let notes: String =
        rollback.reversal.notes().iter().map(|it| format!("\n{mark} {it}")).collect();
    let body = if body.is_empty() { body } else { format!("\n{}", body.trim_end()) };
    let function = format!("{}{notes}{body}{end}", head.replacen(up_name, down_name, 1));
    let (range, new) = match definition(program, down_name) {
        Some(old) => (old.range, function),
        None => {
            let semicolon = usize::from(text[up.range.end..].starts_with(';'));
            let (at, gap) =
                (up.range.end + semicolon, if tool == Tool::Alembic { "\n\n\n" } else { "\n\n" });
            (TextRange::new(at, at), format!("{gap}{function}{}", ";".repeat(semicolon)))
        }
    };
    let mut text =
        [&text[..range.start], &with_line_ends_of(text, &new), &text[range.end..]].concat();
    if tool == Tool::Alembic && program.assigned("op").is_none() {
        text.insert_str(
            up.range.start,
            &with_line_ends_of(&program.text, "from alembic import op\n\n\n"),
        );
    }
    Some(text)
}

/// What opens a function, made `async` if it is not.
fn javascript_head(declared: &str) -> Option<String> {
    let mut head = declared.trim_end().trim_end_matches(['{', '(']).trim_end().to_owned();
    if !head.contains("async") {
        let after_name = head.find(['=', ':']).filter(|at| head[..*at].find('(').is_none());
        let start = after_name.map_or(0, |at| at + 1);
        let value = start + head[start..].find(|it: char| !it.is_whitespace())?;
        head.insert_str(head.find("function").unwrap_or(value), "async ");
    }
    Some(head + " {")
}
