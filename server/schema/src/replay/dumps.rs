//! What `pg_dump --clean` writes before the schema, to clear the way for it.

use forewarn_sql::Script;
use forewarn_sql::ast::{ObjectKind, Statement, StatementKind};

use crate::catalog::Catalog;

/// Where the clearing ends, if this is a dump and the history holds nothing for it to clear.
pub(super) fn clearing_end(catalog: &Catalog, script: &Script) -> Option<usize> {
    let head = &script.text[script.range.start..script.statements.first()?.range.start];
    if catalog.relations().next().is_some() || !head.contains("-- PostgreSQL database dump") {
        return None;
    }
    // A comment stands above each object that it creates, and above none that it drops.
    Some(script.range.start + script.text[script.range].find("\n-- Name: ")?)
}

/// Dropping the database is not among these: that destroys more than the dump brings back.
pub(super) fn clears(statement: &Statement, end: Option<usize>) -> bool {
    use StatementKind::*;
    end.is_some_and(|end| statement.range.start < end)
        && match &statement.kind {
            Drop(objects) => objects.kind != ObjectKind::Database,
            AlterRelation(_) | CreateView(_) => true,
            Other(other) => other.head[0] == "drop",
            _ => false,
        }
}
