//! Typed statements. Every range counts from the start of the file.

mod expr;
mod object;
mod query;
mod table;

pub use expr::*;
use forewarn_base::TextRange;
pub use object::*;
pub use query::*;
use smol_str::SmolStr;
pub use table::*;

#[derive(Clone, Debug)]
pub struct Statement {
    /// From the first keyword to the last token, without the semicolon.
    pub range: TextRange,
    pub kind: StatementKind,
    /// It holds a placeholder, so what the database receives is not what we read.
    pub templated: bool,
    /// psql or a template decides whether all of it runs.
    pub conditional: bool,
}

#[derive(Clone, Debug)]
pub enum StatementKind {
    CreateTable(Box<CreateTable>),
    AlterRelation(Box<AlterRelation>),
    RenameTables(Vec<(Path, Path)>),
    CreateIndex(Box<CreateIndex>),
    CreateView(Box<CreateView>),
    CreateSequence(Box<CreateSequence>),
    CreateType(Box<CreateType>),
    AlterType(Box<AlterType>),
    CreateSchema { name: Name, if_not_exists: bool, has_elements: bool },
    CreateExtension { name: Name, if_not_exists: bool },
    CreateTrigger(Box<CreateTrigger>),
    Policy(Box<Policy>),
    CreateFunction(Box<CreateFunction>),
    AlterFunction(Box<AlterFunction>),
    Rename(Box<RenameObject>),
    Drop(Box<DropObjects>),
    Query(Box<Query>),
    Truncate { tables: Vec<Path>, cascade: bool },
    Lock { tables: Vec<Path>, mode: Option<String> },
    Maintenance(Box<Maintenance>),
    Comment { on: Path, is_column: bool },
    Transaction(Transaction),
    Set(Box<Setting>),
    Do(Box<Block>),
    Call(Box<Expr>),
    Other(Box<Other>),
    Unreadable(Box<Unreadable>),
}

/// An identifier as the engine stores it: unquoted and, on PostgreSQL, folded.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Name {
    pub text: SmolStr,
    pub quoted: bool,
    pub range: TextRange,
}

/// A name with whatever qualifies it: `schema.table`, `table.column`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Path {
    pub qualifiers: Vec<Name>,
    pub name: Name,
}

impl Path {
    pub fn range(&self) -> TextRange {
        self.qualifiers.first().map_or(self.name.range, |first| first.range.cover(self.name.range))
    }

    pub fn qualifier(&self) -> Option<&Name> {
        self.qualifiers.last()
    }

    /// `a.b` of `a.b.c`.
    pub fn parent(&self) -> Option<Path> {
        let (name, qualifiers) = self.qualifiers.split_last()?;
        Some(Path { qualifiers: qualifiers.to_vec(), name: name.clone() })
    }
}

impl From<Name> for Path {
    fn from(name: Name) -> Self {
        Self { qualifiers: Vec::new(), name }
    }
}

impl std::fmt::Display for Path {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.qualifiers.iter().try_for_each(|part| write!(f, "{}.", part.text))?;
        f.write_str(&self.name.text)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transaction {
    Begin,
    Commit,
    Rollback,
    /// SAVEPOINT and RELEASE.
    Savepoint,
    RollbackToSavepoint,
}

/// SET, RESET or PRAGMA.
#[derive(Clone, Debug)]
pub struct Setting {
    /// In lower case.
    pub name: SmolStr,
    /// Empty for RESET, and for a PRAGMA that only reads.
    pub values: Vec<SmolStr>,
    pub local: bool,
    pub pragma: bool,
}

#[derive(Clone, Debug)]
pub struct Maintenance {
    pub kind: MaintenanceKind,
    pub concurrently: bool,
    /// Empty where it covers a whole schema or database.
    pub targets: Vec<Path>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MaintenanceKind {
    Analyze,
    Vacuum,
    VacuumFull,
    Cluster,
    Optimize,
    ReindexIndex,
    ReindexTable,
    Refresh { with_data: bool },
}

/// A statement that we recognise and give no structure.
#[derive(Clone, Debug)]
pub struct Other {
    /// Its first two words, in lower case.
    pub head: [SmolStr; 2],
    pub mentions: Mentions,
}

impl Other {
    pub fn is(&self, verb: &str, object: &str) -> bool {
        self.head[0] == verb && self.head[1] == object
    }
}

/// What can be told of text without parsing it.
#[derive(Clone, Debug, Default)]
pub struct Mentions {
    /// Every word and quoted name, also those inside strings; sorted, each once.
    pub names: Vec<SmolStr>,
    /// The words that are followed by `(`.
    pub calls: Vec<SmolStr>,
    /// It has CREATE, ALTER, DROP or RENAME in it.
    pub has_ddl: bool,
    /// It has ALTER, DROP or RENAME in it.
    pub alters: bool,
}

#[derive(Clone, Debug)]
pub struct Unreadable {
    pub problem: Problem,
    /// Where reading stopped.
    pub at: TextRange,
    pub mentions: Mentions,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Problem {
    Unexpected,
    Unfinished,
    Unclosed,
    /// Another statement starts before this one has its semicolon.
    MissingSemicolon,
    /// A space other than the plain one, as text pasted from a web page has.
    OddSpace,
    TooDeep,
    /// It stands for SQL from another file or from a variable.
    Included,
    /// The values that it selects are run as SQL.
    Generated,
}

/// A procedural block: the body of DO, a function or a trigger.
#[derive(Clone, Debug, Default)]
pub struct Block {
    pub steps: Vec<BlockStep>,
    /// The conditions that its EXCEPTION part catches, in lower case.
    pub catches: Vec<SmolStr>,
}

#[derive(Clone, Debug)]
pub enum BlockStep {
    Sql(Statement),
    Block(Block),
    If(Vec<Branch>),
    /// A loop, a CASE or a handler: it may run any number of times.
    Maybe(Block),
    /// EXECUTE of a computed string, or an expression that may call a function.
    Dynamic {
        range: TextRange,
        mentions: Mentions,
        executes: bool,
    },
    Return,
    Raise,
}

#[derive(Clone, Debug)]
pub struct Branch {
    pub guard: Guard,
    pub block: Block,
}

#[derive(Clone, Debug)]
pub enum Guard {
    If(Box<Expr>),
    Unreadable,
    Else,
}
