//! What Rails runs in place of each call of `change`, on the way down.

use forewarn_code::{Kind, Node};

use super::Version;
use super::operation::{Gap, Known, Operation, refused, truth};

/// Each undoes the other, given the same arguments.
const PAIRS: [(&str, &str); 15] = [
    ("create_table", "drop_table"),
    ("create_join_table", "drop_join_table"),
    ("add_column", "remove_column"),
    ("add_columns", "remove_columns"),
    ("add_index", "remove_index"),
    ("add_timestamps", "remove_timestamps"),
    ("add_reference", "remove_reference"),
    ("add_foreign_key", "remove_foreign_key"),
    ("add_check_constraint", "remove_check_constraint"),
    ("add_unique_constraint", "remove_unique_constraint"),
    ("add_exclusion_constraint", "remove_exclusion_constraint"),
    ("enable_extension", "disable_extension"),
    ("create_enum", "drop_enum"),
    ("create_schema", "drop_schema"),
    ("create_virtual_table", "drop_virtual_table"),
];

const BOTH_WAYS: &str = "write `up` and `down` in place of `change`, or put it in `reversible`";

fn irreversible(operation: &Operation, lacking: &str, help: &str) -> Gap {
    refused(
        format!("Rails cannot reverse `{}`{lacking}, so the rollback raises", operation.name),
        help,
    )
}

/// What an operation needs before it can be undone, if it lacks that.
fn lack(it: &Operation) -> Option<&'static str> {
    let (what, is_given) = match it.name.as_str() {
        "drop_table" => ("a block with its columns", it.block.is_some() || !it.options.is_empty()),
        "remove_column" => ("the column's type", it.argument(2).is_some()),
        "remove_columns" => ("`type:`", it.has("type")),
        "remove_index" => ("its columns", it.argument(1).is_some() || it.has("column")),
        "remove_foreign_key" => ("the other table", it.argument(1).is_some() || it.has("to_table")),
        "remove_check_constraint" | "remove_exclusion_constraint" => {
            ("its expression", it.argument(1).is_some())
        }
        "remove_unique_constraint" => ("its columns", it.argument(1).is_some()),
        "drop_enum" => ("its values", it.argument(1).is_some()),
        "drop_virtual_table" => ("its module and arguments", it.argument(2).is_some()),
        "change_column_default" | "change_column_comment" | "change_table_comment" => {
            ("`from:` and `to:`", it.has("from") && it.has("to"))
        }
        _ => return None,
    };
    (!is_given).then_some(what)
}

/// None for a call that Rails does not record, and simply runs again.
pub(super) fn inverse(operation: &Operation, release: Version) -> Option<Known<Operation>> {
    if operation.has_spread() {
        return Some(Err(operation.unknown("argument")));
    }
    if let Some(what) = lack(operation) {
        let help = format!("give it {what}, or write `up` and `down` in place of `change`");
        return Some(Err(irreversible(operation, &format!(" without {what}"), &help)));
    }
    let mut inverse = operation.clone();
    let count = inverse.arguments.len();
    match operation.name.as_str() {
        "reversible" => {}
        "execute" | "change_column" | "add_enum_value" => {
            return Some(Err(irreversible(operation, "", BOTH_WAYS)));
        }
        "change_table" => {
            let steps = operation.body.iter().rev();
            let steps =
                steps.map(|it| self::inverse(it, release).unwrap_or_else(|| Ok(it.clone())));
            return Some(steps.collect::<Known<_>>().map(|body| Operation { body, ..inverse }));
        }
        "rename_enum" if count == 1 => {
            inverse.arguments.insert(0, operation.given("to")?.clone());
        }
        "rename_table" | "rename_enum" | "rename_column" | "rename_index" if count > 1 => {
            inverse.arguments.swap(count - 2, count - 1);
        }
        "change_column_null" => {
            let allows = inverse.arguments.get_mut(2)?;
            *allows =
                truth(allows).map_or(allows.clone(), |it| Node::new(allows.range, Kind::Bool(!it)));
        }
        "change_column_default"
        | "change_column_comment"
        | "change_table_comment"
        | "rename_enum_value" => {
            let (from, to) =
                (operation.given("from")?.kind.clone(), operation.given("to")?.kind.clone());
            inverse = inverse.with("from", to).with("to", from);
        }
        name => {
            let other =
                |&(one, other)| (name == one).then_some(other).or((name == other).then_some(one));
            inverse = counterpart(operation, PAIRS.iter().find_map(other)?, release);
        }
    }
    Some(Ok(inverse))
}

fn counterpart(operation: &Operation, name: &str, release: Version) -> Operation {
    let mut inverse = operation.renamed(name).without(&["validate", "if_exists", "if_not_exists"]);
    if name == "disable_extension" {
        // Whatever used it has been undone by now, so its CASCADE has nothing to drop.
        inverse = inverse.with("force", Kind::Bool(false));
    }
    let moved = match name {
        "add_index" => operation.given("column"),
        "add_foreign_key" => operation.given("to_table"),
        _ => None,
    };
    if let Some(argument) = moved.filter(|_| operation.argument(1).is_none()) {
        inverse.arguments.truncate(1);
        inverse = inverse.and(argument.clone());
    }
    for (guard, opposite) in [("if_exists", "if_not_exists"), ("if_not_exists", "if_exists")] {
        if let Some(value) = operation.given(guard).filter(|_| release >= Version(7, 1)) {
            inverse = inverse.with(opposite, value.kind.clone());
        }
    }
    inverse
}
