//! The query builder: quiet where it works with rows, and spelt out for views and partial indexes.

use forewarn_base::TextRange;
use forewarn_code::{Kind, Node};
use forewarn_schema::Reach;

use super::calls::{KNEX, raw_of};
use super::raw;
use super::spelling::{Spelling, listed};
use super::step::Step;

pub(super) const ROWS: &str = "it works with rows, which are not modelled";
const WRITES: [&str; 9] = [
    "insert",
    "update",
    "upsert",
    "increment",
    "decrement",
    "del",
    "delete",
    "truncate",
    "batchInsert",
];

/// A chain of calls that starts at `knex`, as each method with its arguments.
pub(super) fn links(mut node: &Node) -> Option<Vec<(&str, &[Node])>> {
    let mut links = Vec::new();
    while node.as_name() != Some(KNEX) {
        let call = node.as_call()?;
        links.push((call.receiver().and(call.name()).unwrap_or("from"), &call.arguments[..]));
        node = call.receiver().unwrap_or(&call.callee);
    }
    links.reverse();
    (!links.is_empty()).then_some(links)
}

/// Nothing for a query that only reads.
pub(super) fn step(spelling: Spelling, range: TextRange, query: &Node) -> Option<Step> {
    let links = links(query)?;
    links.iter().any(|it| WRITES.contains(&it.0)).then_some(())?;
    // A builder that is kept in a variable may have been given a condition since.
    let is_whole = query.as_call()?.receiver().is_some_and(|it| query.range.contains(it.range));
    let emptying = match links[..] {
        [("from" | "table", [table]), (verb @ ("del" | "delete" | "truncate"), [])] if is_whole => {
            let verb = if verb == "truncate" && !spelling.is_sqlite() {
                "TRUNCATE"
            } else {
                "DELETE FROM"
            };
            table.as_str().map(|it| format!("{verb} {}", spelling.name(it)))
        }
        _ => None,
    };
    Some(
        emptying
            .map_or_else(|| Step::unknown(range, ROWS, Reach::Rows), |it| Step::send(range, it)),
    )
}

#[derive(Default)]
struct Select {
    distinct: String,
    columns: Vec<String>,
    from: String,
    joins: String,
    filter: String,
    groups: Vec<String>,
    order: Vec<String>,
}

/// A view's query. Nothing if it uses more than is modelled.
pub(super) fn select(spelling: Spelling, query: &Node) -> Option<String> {
    if let Some(sql) = raw_of(query).unwrap_or(query).as_str() {
        return Some(sql.to_owned());
    }
    let Select { distinct, columns, from, joins, filter, groups, order } = read(spelling, query)?;
    let clause =
        |words: &str, text: String| if text.is_empty() { text } else { format!(" {words} {text}") };
    let columns = if columns.is_empty() { "*".to_owned() } else { columns.join(", ") };
    Some(format!(
        "SELECT {distinct}{columns}{}{joins}{}{}{}",
        clause("FROM", from),
        clause("WHERE", filter),
        clause("GROUP BY", groups.join(", ")),
        clause("ORDER BY", order.join(", ")),
    ))
}

/// ` WHERE ...` for an index's `predicate`.
pub(super) fn predicate(spelling: Spelling, query: Option<&Node>) -> Option<String> {
    query.map_or(Some(String::new()), |it| Some(format!(" WHERE {}", read(spelling, it)?.filter)))
}

fn read(spelling: Spelling, query: &Node) -> Option<Select> {
    let mut select = Select::default();
    for (name, arguments) in links(query)? {
        let names = || arguments.iter().map(|it| spelling.names(it)).collect::<Option<Vec<_>>>();
        match (name, arguments) {
            ("queryBuilder", _) => {}
            ("from" | "table", [table]) => select.from = spelling.names(table)?,
            ("select" | "column" | "columns" | "distinct", _) => {
                if name == "distinct" {
                    select.distinct = "DISTINCT ".to_owned();
                }
                select.columns.extend(names()?);
            }
            ("distinctOn", _) => {
                select.distinct = format!("DISTINCT ON ({}) ", names()?.join(", "))
            }
            ("orderBy", [keys, rest @ ..]) if rest.len() < 2 => {
                for key in listed(keys) {
                    let way =
                        key.get("order").or(rest.first()).map_or(Some("asc"), Node::as_str)?;
                    select.order.push(format!(
                        "{} {way}",
                        spelling.names(key.get("column").unwrap_or(key))?
                    ));
                }
            }
            ("groupBy", _) => select.groups.extend(names()?),
            (
                "join" | "innerJoin" | "leftJoin" | "leftOuterJoin",
                [table, left, between @ .., right],
            ) => {
                let operator = between.first().map_or(Some("="), Node::as_str)?;
                let side = if name.starts_with("left") { " LEFT" } else { "" };
                let (table, left, right) =
                    (spelling.names(table)?, spelling.names(left)?, spelling.names(right)?);
                select.joins += &format!("{side} JOIN {table} ON {left} {operator} {right}");
            }
            _ => {
                let (start, test) =
                    name.split_once("Where").or_else(|| name.split_once("where"))?;
                if !select.filter.is_empty() {
                    select.filter += if start == "or" { " OR " } else { " AND " };
                }
                select.filter += &condition(spelling, query.range, test, arguments)?;
            }
        }
    }
    Some(select)
}

/// `test` is what follows `where` in the method's name.
fn condition(
    spelling: Spelling,
    range: TextRange,
    test: &str,
    arguments: &[Node],
) -> Option<String> {
    let equal = |column: &Node, value: &Node| match value.kind {
        Kind::Null => Some(format!("{} IS NULL", spelling.names(column)?)),
        _ => Some(format!("{} = {}", spelling.names(column)?, spelling.value(value)?)),
    };
    Some(match (test, arguments) {
        ("Raw", _) => raw::bound(spelling, range, arguments).as_str()?.to_owned(),
        ("Null", [column]) => format!("{} IS NULL", spelling.names(column)?),
        ("NotNull", [column]) => format!("{} IS NOT NULL", spelling.names(column)?),
        ("In", [column, values]) => {
            format!("{} IN ({})", spelling.names(column)?, spelling.values(values)?)
        }
        ("NotIn", [column, values]) => {
            format!("{} NOT IN ({})", spelling.names(column)?, spelling.values(values)?)
        }
        ("Not", _) => format!("NOT ({})", condition(spelling, range, "", arguments)?),
        ("", [column, value]) => equal(column, value)?,
        ("", [column, operator, value]) => {
            format!("{} {} {}", spelling.names(column)?, operator.as_str()?, spelling.value(value)?)
        }
        ("", [only]) => match only.as_map() {
            Some(pairs) => pairs
                .iter()
                .map(|it| equal(&it.key, &it.value))
                .collect::<Option<Vec<_>>>()?
                .join(" AND "),
            None => raw_of(only)?.as_str()?.to_owned(),
        },
        _ => return None,
    })
}
