//! The methods of `knex.schema`.

use forewarn_code::Node;
use forewarn_schema::Reach;

use super::calls::{Operation, is_true, raw_of};
use super::spelling::{Spelling, stringified};
use super::step::{Action, Step};
use super::table::Table;
use super::{query, refusals};

/// The steps of a builder, each with whether it is conditional.
pub(super) fn steps(spelling: Spelling, operations: &[Operation]) -> Vec<(Step, bool)> {
    // The last `withSchema` counts for the whole builder.
    let (schemas, operations): (Vec<_>, Vec<_>) =
        operations.iter().partition(|it| it.link.name == "withSchema");
    let schema = schemas.last().and_then(|it| it.link.argument(0));
    let mut all = Vec::new();
    for operation in operations {
        let known = match schema.map(Node::as_str) {
            Some(None) if operation.link.name != "raw" => None,
            schema => Builder { spelling, schema: schema.flatten(), operation }.steps(),
        };
        let steps = known
            .unwrap_or_else(|| not_modelled(spelling, schema, operation).into_iter().collect());
        all.extend(steps.into_iter().map(|it| (it, operation.link.is_conditional)));
    }
    all
}

/// Nothing for a question, which changes nothing.
fn not_modelled(
    spelling: Spelling,
    schema: Option<&Node>,
    Operation { link, .. }: &Operation,
) -> Option<Step> {
    let named = link.text(0).map(|it| spelling.stored(it));
    let reach = match (named, schema.map(Node::as_str)) {
        _ if link.name.starts_with("has") => return None,
        _ if link.name.starts_with("create") => Reach::Tables(Vec::new()),
        (Some(name), Some(Some(schema))) => Reach::Tables(vec![format!("{schema}.{name}")]),
        (Some(name), _) => Reach::Tables(vec![name]),
        (None, _) => Reach::Everything,
    };
    let reason = match link.is_known() && schema.is_none_or(|it| it.as_str().is_some()) {
        true => format!("this use of `{}` is not modelled", link.name),
        false => format!("what `{}` is given is known only at run time", link.name),
    };
    Some(Step::unknown(link.range, reason, reach))
}

struct Builder<'a> {
    spelling: Spelling,
    schema: Option<&'a str>,
    operation: &'a Operation,
}

impl Builder<'_> {
    fn path(&self, position: usize) -> Option<String> {
        let name = self.operation.link.text(position)?;
        Some(self.schema.map_or_else(|| name.to_owned(), |schema| format!("{schema}.{name}")))
    }

    fn steps(&self) -> Option<Vec<Step>> {
        let (link, spelling) = (&self.operation.link, self.spelling);
        if let Some(reason) = refusals::of_operation(spelling, link) {
            return Some(vec![Step::new(link.range, Action::Refuse(reason))]);
        }
        let action = match link.name.as_str() {
            "raw" => Action::Raw(link.arguments.first()?.clone()),
            "hasTable" => Action::Has(spelling.stored(&self.path(0)?), None),
            "hasColumn" => {
                Action::Has(spelling.stored(&self.path(0)?), Some(spelling.stored(link.text(1)?)))
            }
            "createTable" | "createTableIfNotExists" | "alterTable" | "table" => {
                link.argument(1)?.as_function()?;
                return Some(self.table()?.steps(None));
            }
            "createTableLike" => return Some(self.table()?.steps(Some(&self.path(1)?))),
            "createView" | "createViewOrReplace" | "createMaterializedView" => {
                return self.create_view();
            }
            "alterView" | "view" => return self.alter_view(),
            _ => Action::Send(self.statement()?.into()),
        };
        Some(vec![Step::new(link.range, action)])
    }

    fn table(&self) -> Option<Table<'_>> {
        Some(Table::new(self.spelling, self.schema, self.operation.link.text(0)?, self.operation))
    }

    fn statement(&self) -> Option<String> {
        let (link, spelling) = (&self.operation.link, self.spelling);
        let (name, path) = (spelling.name(link.text(0)?), spelling.name(&self.path(0)?));
        let new_name = || link.text(1).map(|it| spelling.name(it));
        let flag =
            |words| link.is_known().then(|| if is_true(link.argument(1)) { words } else { "" });
        let (method, condition) = match link.name.split_once("If") {
            Some((method, "Exists")) => (method, "IF EXISTS "),
            Some((method, "NotExists")) => (method, "IF NOT EXISTS "),
            _ => (link.name.as_str(), ""),
        };
        Some(match method {
            "dropTable" => format!("DROP TABLE {condition}{path}"),
            "dropView" => format!("DROP VIEW {condition}{path}"),
            "renameTable" | "renameView" if spelling.is_mysql() => {
                format!("RENAME TABLE {name} TO {}", new_name()?)
            }
            "renameTable" if spelling.is_sqlite() => {
                format!("ALTER TABLE {name} RENAME TO {}", new_name()?)
            }
            _ if !spelling.is_postgres() => return None,
            "renameTable" => format!("ALTER TABLE {path} RENAME TO {}", new_name()?),
            "renameView" => format!("ALTER VIEW {name} RENAME TO {}", new_name()?),
            "dropMaterializedView" => format!("DROP MATERIALIZED VIEW {condition}{path}"),
            "refreshMaterializedView" => {
                format!("REFRESH MATERIALIZED VIEW {}{name}", flag("CONCURRENTLY ")?)
            }
            "createSchema" => format!("CREATE SCHEMA {condition}{name}"),
            "dropSchema" => format!("DROP SCHEMA {condition}{name}{}", flag(" CASCADE")?),
            "createExtension" => format!("CREATE EXTENSION {condition}{name}"),
            "dropExtension" => format!("DROP EXTENSION {condition}{name}"),
            _ => return None,
        })
    }

    fn create_view(&self) -> Option<Vec<Step>> {
        let (link, spelling) = (&self.operation.link, self.spelling);
        let (name, mut columns, mut select, mut option) =
            (spelling.name(&self.path(0)?), String::new(), None, "");
        for call in self.operation.chains.iter().map(|it| &it.first) {
            match call.name.as_str() {
                _ if call.is_conditional => return None,
                "columns" => columns = format!(" ({})", spelling.names(call.argument(0)?)?),
                "as" => select = query::select(spelling, call.argument(0)?),
                "checkOption" => option = " WITH CHECK OPTION",
                "localCheckOption" => option = " WITH LOCAL CHECK OPTION",
                "cascadedCheckOption" => option = " WITH CASCADED CHECK OPTION",
                _ => return None,
            }
        }
        let mut steps = Vec::new();
        let kind = match link.name.as_str() {
            "createViewOrReplace" if spelling.is_sqlite() => {
                let action = Action::Incidental(format!("DROP VIEW IF EXISTS {name}").into());
                steps.push(Step::new(link.range, action));
                ""
            }
            "createViewOrReplace" => "OR REPLACE ",
            "createMaterializedView" => "MATERIALIZED ",
            _ => "",
        };
        steps.push(Step::send(
            link.range,
            format!("CREATE {kind}VIEW {name}{columns} AS {}{option}", select?),
        ));
        Some(steps)
    }

    fn alter_view(&self) -> Option<Vec<Step>> {
        let spelling = Some(self.spelling).filter(|it| it.is_postgres())?;
        let (view, mut steps) = (spelling.name(&self.path(0)?), Vec::new());
        for chain in &self.operation.chains {
            let column =
                spelling.name(chain.first.text(0).filter(|_| chain.first.name == "column")?);
            for call in &chain.rest {
                let value = call.argument(0).filter(|_| !call.is_conditional)?;
                let change = match call.name.as_str() {
                    "rename" => format!("RENAME {column} TO {}", spelling.names(value)?),
                    "defaultTo" => format!(
                        "ALTER {column} SET DEFAULT {}",
                        stringified(raw_of(value).unwrap_or(value))?
                    ),
                    _ => return None,
                };
                steps.push(Step::send(chain.range, format!("ALTER VIEW {view} {change}")));
            }
        }
        Some(steps)
    }
}
