//! The calls of Prisma's client.

use forewarn_code::{parts, range};
use tree_sitter::Node;

use super::calls::Call;
use super::{Walk, field, last_name, plain};
use crate::data::orm::flow::{Role, Value};
use crate::data::orm::{Orm, prisma};

const FINDERS: &[&str] =
    &["findFirst", "findFirstOrThrow", "findMany", "findUnique", "findUniqueOrThrow"];
const OTHER_QUERIES: &[&str] = &[
    "aggregate",
    "count",
    "create",
    "createMany",
    "createManyAndReturn",
    "delete",
    "deleteMany",
    "groupBy",
    "update",
    "updateMany",
    "updateManyAndReturn",
    "upsert",
];

impl<'a> Walk<'a, '_> {
    /// `anything.model.findMany(…)`, or the same on a variable that holds `prisma.model`.
    pub(super) fn query(&mut self, call: Call<'a, '_>) -> Option<Value> {
        let is_finder = FINDERS.contains(&call.method);
        if !is_finder && !OTHER_QUERIES.contains(&call.method) {
            return None;
        }
        let fits = call.arguments.first().and_then(|it| self.has_query_keys(*it));
        let (row, at) = match (field(call.object, "object"), field(call.object, "property")) {
            (Some(client), Some(model)) => {
                let name = last_name(self.file, client).to_lowercase();
                if is_finder && matches!(&*name, "query" | "_query") {
                    return Some(self.relational_query(model, call.arguments));
                }
                let is_client = name.contains("prisma")
                    || matches!(&*name, "db" | "tx" | "trx" | "transaction");
                fits.unwrap_or(is_finder || is_client).then_some(())?;
                self.value(client);
                (Value::model(Orm::Prisma, self.text(model)), model)
            }
            _ if is_finder && call.object.kind() == "identifier" => {
                (self.value(call.object), call.object)
            }
            _ => return None,
        };
        let given = Value::either(self.arguments(call.arguments, &[]));
        let role =
            if call.method.starts_with("create") { Role::CreateArguments } else { Role::Arguments };
        self.facts.flow.fit(&row, &given, role, range(at));
        let is_count = call.method.ends_with("Many") && !is_finder;
        Some(if is_count { Value::default() } else { row })
    }

    /// Whether an object is written as Prisma's arguments are. Nothing if it does not show.
    fn has_query_keys(&self, argument: Node<'a>) -> Option<bool> {
        let entries = (argument.kind() == "object").then(|| parts(argument))?;
        let keys = entries.into_iter().filter_map(|it| plain(field(it, "key").unwrap_or(it)));
        let is_known = |key: &str| {
            prisma::role_of_argument(key).is_some()
                || matches!(
                    key,
                    "take"
                        | "skip"
                        | "skipDuplicates"
                        | "limit"
                        | "relationLoadStrategy"
                        | "cacheStrategy"
                )
        };
        keys.map(|it| is_known(self.text(it))).reduce(|a, b| a && b)
    }
}
