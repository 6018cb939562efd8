//! How a migration tool hands a file to the database.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Direction {
    #[default]
    Up,
    Down,
}

/// The default is statement by statement, with no transaction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Execution {
    /// The tool opens a transaction around the file.
    pub wrapped: bool,
    /// The file goes out as one message, which PostgreSQL runs as one transaction.
    pub sent_whole: bool,
    /// What this tool needs before CONCURRENTLY works, as a clause that follows "and":
    /// "add `-- +goose NO TRANSACTION` at the top of the file".
    pub concurrently_needs: Option<&'static str>,
    /// The tool cuts the file at every line that ends in `;`, in a quote or body too, except
    /// between these two comments.
    pub cuts_lines_outside: Option<[&'static str; 2]>,
    /// The comment that the tool needs between two statements.
    pub separator: Option<&'static str>,
    /// Its PostgreSQL driver gives an error if the file ends the tool's transaction.
    pub refuses_commit: bool,
    pub sqlite: SqliteConnection,
}

/// How the tool and its driver set SQLite up, before a migration's first statement.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct SqliteConnection {
    /// Whether foreign keys are enforced. None where nothing tells.
    pub foreign_keys: Option<bool>,
    /// A double-quoted name that is no column is an error, and not a string.
    pub strict_quotes: bool,
}
