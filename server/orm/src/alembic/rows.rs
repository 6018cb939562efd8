//! The updates and deletes that are built with SQLAlchemy, where their SQL is plain.

use forewarn_base::TextRange;
use forewarn_code::{Call, Kind, Node};

use super::Session;
use super::raw::{links, table_in};
use super::tables::Table;
use crate::sql::Sql;

/// The table of a model that the revision itself declares.
fn table_of_model(node: &Node) -> Option<Table> {
    let body = &node.as_class()?.body;
    let name = Node::assigned(body, "__tablename__")?.as_str()?.to_owned();
    // Those may name a schema.
    Node::assigned(body, "__table_args__").is_none().then_some(Table { schema: None, name })
}

fn target_of(call: &Call) -> Option<Table> {
    let target = call.arguments.first().or(call.receiver())?;
    table_in(target).or_else(|| table_of_model(target))
}

impl Session<'_> {
    /// Sends `table.delete()`, `update(table).values(...)` and the like. None if it is no such thing.
    pub fn send_built(&mut self, at: TextRange, statement: &Node) -> Option<()> {
        let chain: Vec<&Call> = links(statement).collect();
        let start = chain.iter().position(|it| matches!(it.name(), Some("update" | "delete")))?;
        let (verb, clauses) = (chain[start], &chain[..start]);
        let table =
            target_of(verb).filter(|_| verb.arguments.len() < 2 && verb.keywords.is_empty())?;
        let sql = match verb.name()? {
            "delete" if clauses.is_empty() => format!("DELETE FROM {}", self.path(&table)).into(),
            "update" if !self.out.is_conditional => self.update(&table, clauses)?,
            _ => return None,
        };
        self.before_writing_rows(at);
        self.out.send(at, sql);
        Some(())
    }

    /// Sends `session.query(Model).delete()`. None for any other call.
    pub fn send_query_delete(&mut self, at: TextRange, call: &Call) -> Option<()> {
        let query = call.receiver()?.as_call().filter(|it| it.name() == Some("query"))?;
        let is_plain = call.name() == Some("delete") && !self.out.is_conditional;
        let table = target_of(query).filter(|_| is_plain)?;
        self.before_writing_rows(at);
        self.out.send(at, format!("DELETE FROM {}", self.path(&table)));
        Some(())
    }

    fn update(&mut self, table: &Table, clauses: &[&Call]) -> Option<Sql> {
        let outline = self.out.table(&table.key()).filter(|it| it.is_certain)?;
        let (mut settings, mut conditions) = (Vec::new(), Vec::new());
        for clause in clauses.iter().rev() {
            match (clause.name()?, &clause.arguments[..]) {
                ("values", [] | [_]) => {
                    let map = clause.arguments.first().map_or(Some(&[][..]), Node::as_map)?;
                    for entry in map.iter().chain(&clause.keywords) {
                        let column = self.out.name(&outline.column(entry.key.as_str()?)?.name);
                        let value = self.operand(table, &entry.value)?;
                        settings.push(format!("{column} = {value}"));
                    }
                }
                ("where", [condition]) => conditions.push(self.filter(table, condition)?),
                _ => return None,
            }
        }
        let mut sql = format!("UPDATE {} SET {}", self.path(table), settings.join(", "));
        sql.extend(
            (!conditions.is_empty()).then(|| format!(" WHERE {}", conditions.join(" AND "))),
        );
        (!settings.is_empty()).then(|| sql.into())
    }

    /// A column of the table, or a literal. That is a parameter, as the column's type converts it.
    fn operand(&self, table: &Table, node: &Node) -> Option<String> {
        match &node.kind {
            Kind::Null => Some("NULL".to_owned()),
            Kind::Bool(_) | Kind::Number(_) | Kind::Text(_) => Some(":value".to_owned()),
            Kind::Member(columns, name) => match &columns.kind {
                Kind::Member(own, c) if &**c == "c" && table_in(own).as_ref() == Some(table) => {
                    Some(self.out.name(name))
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// `column == value` and `column.is_(None)`.
    fn filter(&self, table: &Table, condition: &Node) -> Option<String> {
        let (column, value) = match &condition.kind {
            Kind::Binary(column, operator, value) if &**operator == "==" => (&**column, &**value),
            Kind::Call(call) if call.name() == Some("is_") => {
                (call.receiver()?, call.arguments.first()?)
            }
            _ => return None,
        };
        let operator = if value.is_null() { "IS" } else { "=" };
        Some(format!("{} {operator} {}", self.operand(table, column)?, self.operand(table, value)?))
    }
}
