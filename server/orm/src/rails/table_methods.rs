//! The `t.*` calls of `create_table` and `change_table`, as the migration methods that they stand for.

use forewarn_code::Node;

use super::operation::{Operation, symbol};

const SAME_AS: [(&str, &str); 22] = [
    ("index", "add_index"),
    ("remove_index", "remove_index"),
    ("rename_index", "rename_index"),
    ("timestamps", "add_timestamps"),
    ("remove_timestamps", "remove_timestamps"),
    ("change", "change_column"),
    ("change_default", "change_column_default"),
    ("change_null", "change_column_null"),
    ("remove", "remove_columns"),
    ("rename", "rename_column"),
    ("foreign_key", "add_foreign_key"),
    ("remove_foreign_key", "remove_foreign_key"),
    ("check_constraint", "add_check_constraint"),
    ("remove_check_constraint", "remove_check_constraint"),
    ("unique_constraint", "add_unique_constraint"),
    ("remove_unique_constraint", "remove_unique_constraint"),
    ("exclusion_constraint", "add_exclusion_constraint"),
    ("remove_exclusion_constraint", "remove_exclusion_constraint"),
    ("validate_constraint", "validate_constraint"),
    ("validate_check_constraint", "validate_check_constraint"),
    ("column", "add_column"),
    ("primary_key", "add_column"),
];

/// Methods that are named after a column's type.
const TYPES: &str = "bigint binary blob boolean date datetime decimal numeric float integer json \
    string text time timestamp virtual bigserial bit bit_varying cidr citext daterange enum hstore \
    inet interval int4range int8range jsonb ltree macaddr money numrange oid point line lseg box \
    path polygon circle serial timestamptz tsrange tstzrange tsvector uuid xml tinyblob mediumblob \
    longblob tinytext mediumtext longtext unsigned_integer unsigned_bigint unsigned_float \
    unsigned_decimal vector";

pub(super) fn on_table(table: &Node, call: Operation) -> Vec<Operation> {
    let on = |name: &str, rest: &[Node]| {
        let arguments = [table].into_iter().chain(rest).cloned().collect();
        Operation { arguments, ..call.renamed(name) }
    };
    let each = |name: &str| call.arguments.chunks(1).map(|it| on(name, it)).collect();
    let operations: Vec<Operation> = match call.name.as_str() {
        "references" | "belongs_to" => each("add_reference"),
        "remove_references" | "remove_belongs_to" => each("remove_reference"),
        name if TYPES.split(' ').any(|it| it == name) => {
            let ty = call.text(if name == "numeric" { "decimal" } else { name });
            let columns: Vec<Operation> = each("add_column");
            columns.into_iter().map(|it| it.and(ty.clone())).collect()
        }
        name => match SAME_AS.iter().find(|it| it.0 == name) {
            Some((_, method)) => vec![on(method, &call.arguments)],
            None => vec![on(&format!("t.{name}"), &[])],
        },
    };
    operations.into_iter().map(|it| keyed(&call.name, it)).flat_map(with_index).collect()
}

fn keyed(method: &str, mut column: Operation) -> Operation {
    if method != "primary_key" {
        return column;
    }
    if column.arguments.len() == 2 {
        column.arguments.push(column.text("primary_key"));
    }
    column.with("primary_key", symbol("declared"))
}

/// `index:` counts on a table's column, though not on `add_column` itself.
fn with_index(column: Operation) -> Vec<Operation> {
    let index = column.option("index").filter(|_| column.name == "add_column").map(|options| {
        let arguments = column.arguments.iter().take(2).cloned().collect();
        let is_conditional = super::operation::truth(options).is_none();
        Operation { arguments, is_conditional, ..column.renamed("add_index") }
            .with_options_of(options)
    });
    let column = if column.name == "add_column" { column.without(&["index"]) } else { column };
    [column].into_iter().chain(index).collect()
}
