//! Drizzle's queries and relations.

use forewarn_code::{parts, range};
use tree_sitter::Node;

use super::calls::Call;
use super::{Walk, field, is_function, last_name, plain};
use crate::data::orm::Orm;
use crate::data::orm::flow::{Record, Role, Value};

impl<'a> Walk<'a, '_> {
    /// The value of a variable, which may be a table.
    pub(super) fn initial(&mut self, pattern: Node<'a>, value: Node<'a>) -> Value {
        let name = self.text(pattern);
        let models = &self.facts.models;
        let is_table =
            self.is_at_top && models.iter().any(|it| it.name == name && !it.tables.is_empty());
        if !is_table {
            return self.value(value);
        }
        let table = Value::model(Orm::Drizzle, name);
        let arguments = field(super::drizzle_tables::declaring(self.file, value), "arguments");
        for (at, argument) in arguments.map(parts).unwrap_or_default().into_iter().enumerate() {
            // The third argument is given the columns, to make indexes of them.
            let passed = if at == 2 { table.clone() } else { Value::default() };
            self.arguments(&[argument], &[passed]);
        }
        table
    }

    pub(super) fn drizzle_function(&mut self, name: &str, arguments: &[Node<'a>]) -> Option<Value> {
        let (first, rest) = arguments.split_first()?;
        let is_declaring = rest.first().is_some_and(|it| is_function(*it));
        match name {
            "relations" if is_declaring => {
                let (table, targets) =
                    (self.value(*first), Value::either(self.arguments(rest, &[])));
                self.facts.flow.relations.push((table, targets));
                Some(Value::default())
            }
            "defineRelations" if is_declaring => {
                let schema = self.value(*first);
                let at = range(*first);
                let mut builder = Record::default().with("one", at, schema.clone()).with(
                    "many",
                    at,
                    schema.clone(),
                );
                builder.spreads.push(schema.clone());
                let all = Value::either(self.arguments(rest, &[builder.into()]));
                for key in super::drizzle_tables::object_of(rest[0]).map(parts).unwrap_or_default()
                {
                    let name = field(key, "key").map_or("", |it| self.text(it));
                    self.facts.flow.relations.push((schema.member(name), all.member(name)));
                }
                Some(Value::default())
            }
            "createInsertSchema" | "createSelectSchema" | "createUpdateSchema" => {
                let (table, refined) =
                    (self.value(*first), Value::either(self.arguments(rest, &[])));
                self.facts.flow.fit(&table, &refined, Role::Row, range(*first));
                Some(table)
            }
            "one" | "many" => self.arguments(arguments, &[]).into_iter().next(),
            _ => None,
        }
    }

    /// The steps of `db.insert(table).values(…)`, `db.update(table).set(…)` and `select().from(table)`.
    pub(super) fn drizzle_method(&mut self, call: Call<'a, '_>) -> Option<Value> {
        let first = call.arguments.first().copied();
        let earlier = field(call.object, "function").map_or("", |it| last_name(self.file, it));
        let is_join = call.method.ends_with("Join") && !earlier.is_empty();
        if first.is_none() && call.method != "returning" {
            return None;
        }
        Some(match (earlier, call.method) {
            ("insert" | "ignore", "values" | "select") | ("update", "set") => {
                let (table, at) = self.written_table(call.object)?;
                let given = Value::either(self.arguments(call.arguments, &[]));
                let role = if call.method == "set" { Role::Changes } else { Role::NewRow };
                self.facts.flow.fit(&table, &given, role, range(at));
                table
            }
            ("delete", "where" | "returning") => {
                let (table, at) = self.written_table(call.object)?;
                self.arguments(call.arguments, &[]);
                self.facts.flow.fit(&table, &Value::nothing(), Role::Filter, range(at));
                table
            }
            (_, "onConflictDoUpdate" | "onDuplicateKeyUpdate") => {
                let table = self.value(call.object);
                let changes = self.value(first?).member("set");
                self.facts.flow.fit(&table, &changes, Role::Changes, range(first?));
                table
            }
            (_, "returning") => {
                let table = self.value(call.object);
                first.map_or(table, |it| self.value(it))
            }
            ("select" | "selectDistinct" | "selectDistinctOn", "from") => {
                self.value(field(field(call.object, "function")?, "object")?);
                let mut chosen = self.arguments(&parts(field(call.object, "arguments")?), &[]);
                let table = self.value(first?);
                self.facts.flow.fit(&table, &Value::nothing(), Role::Filter, range(first?));
                let skipped = usize::from(earlier == "selectDistinctOn");
                if chosen.len() > skipped {
                    chosen.remove(skipped)
                } else {
                    self.keyed(first?, table.clone()).or(table)
                }
            }
            _ if is_join => {
                let rows = self.value(call.object);
                let table = self.arguments(call.arguments, &[]).into_iter().next()?;
                self.facts.flow.fit(&table, &Value::nothing(), Role::Filter, range(first?));
                rows.or(self.keyed(first?, table))
            }
            _ => return None,
        })
    }

    /// A join's row has each table's under its name, which is mostly the variable's too.
    fn keyed(&self, node: Node<'a>, table: Value) -> Value {
        Record::default().with(last_name(self.file, node), range(node), table).into()
    }

    fn written_table(&mut self, mut call: Node<'a>) -> Option<(Value, Node<'a>)> {
        if last_name(self.file, field(call, "function")?) == "ignore" {
            call = field(field(call, "function")?, "object")?;
        }
        let table = *parts(field(call, "arguments")?).first()?;
        field(call, "function").and_then(|it| field(it, "object")).map(|it| self.value(it));
        Some((self.value(table), table))
    }

    /// `db.query.users.findMany(…)`.
    pub(super) fn relational_query(&mut self, table: Node<'a>, arguments: &[Node<'a>]) -> Value {
        let row = Value::model(Orm::Drizzle, self.text(table));
        let given = Value::either(arguments.iter().map(|it| self.options(*it, &row, false)));
        self.facts.flow.fit(&row, &given, Role::Arguments, range(table));
        row
    }

    /// Its functions are given the columns of the table that they stand under.
    fn options(&mut self, node: Node<'a>, row: &Value, are_relations: bool) -> Value {
        if node.kind() != "object" {
            return self.value(node);
        }
        self.deeper(|this| {
            let mut record = Record::literal();
            for part in parts(node) {
                let Some(key) = plain(field(part, "key").or(field(part, "name")).unwrap_or(part))
                else {
                    record.spreads.push(this.value(part));
                    continue;
                };
                let name = this.text(key);
                let value = match field(part, "value") {
                    Some(inner) if are_relations => this.options(inner, &row.member(name), false),
                    Some(inner) if name == "with" => this.options(inner, row, true),
                    Some(inner) if !is_function(inner) => this.value(inner),
                    None if part == key => this.scopes.get(name),
                    function => {
                        this.function(function.unwrap_or(part), std::slice::from_ref(row));
                        Value::default()
                    }
                };
                record.add(name, range(key), value);
            }
            record.into()
        })
    }
}
