//! SELECT and the data statements.

use forewarn_base::TextRange;

use super::{Expr, Name, Path};

#[derive(Clone, Debug)]
pub struct Query {
    pub range: TextRange,
    pub with: Vec<CommonTable>,
    pub recursive: bool,
    pub body: QueryBody,
    /// ORDER BY, which may name output columns.
    pub order: Vec<Expr>,
    pub limited: bool,
}

#[derive(Clone, Debug)]
pub struct CommonTable {
    pub name: Name,
    pub columns: Vec<Name>,
    pub query: Query,
}

#[derive(Clone, Debug)]
pub enum QueryBody {
    Select(Box<Select>),
    Values(Vec<Vec<Expr>>),
    /// UNION and its kin, or one query in brackets.
    Compound(Vec<Query>),
    Insert(Box<Insert>),
    Modify(Box<Modify>),
}

#[derive(Clone, Debug, Default)]
pub struct Select {
    pub outputs: Vec<Output>,
    pub into: Option<Path>,
    pub from: Vec<Source>,
    pub filter: Option<Expr>,
    /// DISTINCT ON, GROUP BY, HAVING and WINDOW, which may name output columns.
    pub grouping: Vec<Expr>,
}

#[derive(Clone, Debug)]
pub struct Output {
    pub expr: Expr,
    pub alias: Option<Name>,
}

#[derive(Clone, Debug)]
pub struct Source {
    pub kind: SourceKind,
    pub alias: Option<Name>,
    pub column_aliases: Vec<Name>,
    /// How it joins the sources before it.
    pub join: Join,
    pub outer: Option<Outer>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outer {
    Left,
    RightOrFull,
}

#[derive(Clone, Debug)]
pub enum SourceKind {
    Table(Path),
    Query(Box<Query>),
    Function(Expr),
    Nested(Vec<Source>),
}

#[derive(Clone, Debug, Default)]
pub enum Join {
    #[default]
    Cross,
    On(Expr),
    Using(Vec<Name>),
    Natural,
}

#[derive(Clone, Debug)]
pub struct Insert {
    pub table: Path,
    pub alias: Option<Name>,
    pub columns: Vec<Name>,
    /// None for DEFAULT VALUES.
    pub rows: Option<Query>,
    /// IGNORE, OR REPLACE and the like: a refused row does not stop the statement.
    pub lenient: bool,
    pub overriding: bool,
    pub conflict: Option<OnConflict>,
    pub returning: Vec<Output>,
}

#[derive(Clone, Debug, Default)]
pub struct OnConflict {
    pub keys: Vec<Expr>,
    pub assignments: Vec<Assignment>,
    pub filters: Vec<Expr>,
}

/// UPDATE, DELETE or MERGE. The first source is the target.
#[derive(Clone, Debug)]
pub struct Modify {
    pub verb: Verb,
    pub sources: Vec<Source>,
    pub assignments: Vec<Assignment>,
    pub filter: Option<Expr>,
    pub returning: Vec<Output>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verb {
    Update,
    Delete,
    Merge,
}

#[derive(Clone, Debug)]
pub struct Assignment {
    pub columns: Vec<Path>,
    pub value: Expr,
}
