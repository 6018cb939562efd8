//! What a statement does. Rules, `explain` and hover read these and never the SQL.

use std::fmt;

use forewarn_base::{Fix, Location, Related, TextRange};
use serde::Serialize;
use smol_str::SmolStr;

use crate::catalog::{Dependent, Id};

#[derive(Clone, Debug)]
pub(crate) struct Effect {
    /// The clause that causes it.
    pub range: TextRange,
    pub kind: EffectKind,
    /// The earlier definitions that it follows from.
    pub evidence: Vec<Related>,
    /// The way out, where only the engine's model can tell.
    pub help: Option<String>,
    pub fixes: Vec<Fix>,
}

#[derive(Clone, Debug)]
pub(crate) enum EffectKind {
    Fails {
        cause: Cause,
        message: String,
    },
    /// It is refused once the table has rows. `has_rows` is false for a table known to be empty.
    FailsWithRows {
        message: String,
        has_rows: bool,
    },
    /// It is refused for some stored values.
    MayFail {
        message: String,
    },
    /// We cannot tell what it does. A quiet one is only a caveat on what we did tell.
    Unknown {
        message: String,
        quiet: bool,
    },
    Unreadable {
        message: String,
        is_over_limit: bool,
    },
    /// What is told holds only if this does.
    Assumes(&'static str),
    Creates {
        noun: &'static str,
        name: String,
    },
    Locks {
        table: Table,
        mode: Lock,
    },
    Works(Work),
    Alters(Alters),
    /// MODIFY or CHANGE leaves out these clauses, which the column had.
    Forgets {
        column: String,
        clauses: Vec<String>,
    },
    Loses(Loss),
    /// A name that code may use goes away.
    Removes {
        name: CodeName,
        renamed_to: Option<String>,
    },
    /// Inserts that leave the column out were accepted, and are now refused.
    Requires {
        table: Table,
        column: Id,
        reason: String,
    },
    /// SQLite lets it pass in silence.
    Harms(crate::sqlite::Harm),
    /// It runs and does nothing, for this reason.
    Idles(&'static str),
    /// Its fixes are those of the syntax that the engine refuses.
    MendsSyntax,
    /// CASCADE takes these along.
    Cascades {
        objects: Vec<Casualty>,
    },
}

#[derive(Clone, Debug)]
pub(crate) struct Casualty {
    pub description: String,
    pub object: Option<Dependent>,
}

/// Why an engine refuses a statement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    Missing,
    Duplicate,
    Dependents,
    Types,
    Definition,
    Transaction,
}

/// A table as it was before the statement.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Table {
    pub id: Id,
    pub name: String,
    /// Created in this migration, so nothing else uses it yet.
    pub new: bool,
}

/// Work that takes as long as the table is big.
#[derive(Clone, Debug)]
pub(crate) struct Work {
    pub table: Table,
    pub task: Task,
    pub rewrite: bool,
    /// A clause, as in "integer to bigint copies every row".
    pub reason: String,
    /// It follows from work on another table, such as a partition's parent, and is reported there.
    pub secondary: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Task {
    ChangeType {
        to: String,
    },
    FillDefault,
    FillSequence,
    FillGenerated,
    CheckDomain,
    /// CLUSTER, VACUUM FULL, or a change of storage.
    Reorganise,
    Refresh,
    BuildIndex {
        partitioned: bool,
    },
    BuildConstraint {
        primary: bool,
    },
    BuildExclusion,
    RebuildIndex,
    /// An index or check is made again because a column's type changed.
    Recheck,
    AddCheck,
    AddForeignKey,
    SetNotNull,
    CheckPartition,
    CheckDefaultPartition,
    Validate,
    /// A data statement.
    Read,
}

/// How MySQL carries out a change to a table.
#[derive(Clone, Debug)]
pub(crate) struct Alters {
    pub table: Table,
    pub algorithm: Algorithm,
    /// Only for a moment, if the change is instant.
    pub blocks_writes: bool,
    pub rewrite: bool,
    /// A clause that says why it is no cheaper.
    pub reason: String,
    pub is_empty: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "UPPERCASE")]
pub(crate) enum Algorithm {
    Instant,
    Inplace,
    Copy,
}

impl Alters {
    /// Whether writes wait for a time that grows with the table.
    pub fn stalls_writes(&self) -> bool {
        self.blocks_writes && self.algorithm != Algorithm::Instant
    }
}

impl fmt::Display for Algorithm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["INSTANT", "INPLACE", "COPY"][*self as usize])
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Loss {
    pub table: Table,
    pub kind: LossKind,
}

#[derive(Clone, Debug)]
pub(crate) enum LossKind {
    Table,
    Column(SmolStr),
    /// The table is copied to another, but for this column.
    NotCopied(SmolStr),
    Rows,
    /// Some of its values. A clause, as in "rounds the values of `t.a`".
    Values(String),
    /// The table's name is that of the database.
    Database,
}

#[derive(Clone, Debug)]
pub(crate) enum CodeName {
    Relation { noun: &'static str, schema: SmolStr, name: SmolStr },
    Column { schema: SmolStr, table: SmolStr, table_id: Id, name: SmolStr },
    Function { schema: SmolStr, name: SmolStr },
    Schema(SmolStr),
    Label { ty: Id, type_name: String, label: SmolStr },
}

/// PostgreSQL's table locks, weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Lock {
    AccessShare,
    RowShare,
    RowExclusive,
    ShareUpdateExclusive,
    Share,
    ShareRowExclusive,
    Exclusive,
    AccessExclusive,
}

impl Lock {
    const NAMES: [(Self, &str); 8] = [
        (Self::AccessShare, "ACCESS SHARE"),
        (Self::RowShare, "ROW SHARE"),
        (Self::RowExclusive, "ROW EXCLUSIVE"),
        (Self::ShareUpdateExclusive, "SHARE UPDATE EXCLUSIVE"),
        (Self::Share, "SHARE"),
        (Self::ShareRowExclusive, "SHARE ROW EXCLUSIVE"),
        (Self::Exclusive, "EXCLUSIVE"),
        (Self::AccessExclusive, "ACCESS EXCLUSIVE"),
    ];

    pub fn named(name: &str) -> Option<Self> {
        Self::NAMES.iter().find(|it| it.1 == name).map(|it| it.0)
    }

    pub fn blocks_writes(self) -> bool {
        self >= Self::Share
    }

    /// What has to wait for it, if anything that an application does.
    pub fn blocked(self) -> Option<&'static str> {
        match self {
            Self::AccessExclusive => Some("reads and writes"),
            _ => self.blocks_writes().then_some("writes"),
        }
    }
}

impl fmt::Display for Lock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(Self::NAMES[*self as usize].1)
    }
}

impl Serialize for Lock {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl Effect {
    pub fn help(&mut self, help: impl Into<String>) -> &mut Self {
        self.help = Some(help.into());
        self
    }

    pub fn because(&mut self, at: Option<&Location>, message: impl Into<String>) -> &mut Self {
        self.evidence
            .extend(at.map(|at| Related { location: at.clone(), message: message.into() }));
        self
    }

    pub fn is_failure(&self) -> bool {
        matches!(self.kind, EffectKind::Fails { .. })
    }
}

impl fmt::Display for CodeName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        use crate::catalog::qualified;
        match self {
            Self::Relation { noun, schema, name } => {
                write!(f, "{noun} `{}`", qualified(schema, name))
            }
            Self::Column { schema, table, name, .. } => {
                write!(f, "column `{}.{name}`", qualified(schema, table))
            }
            Self::Function { schema, name } => write!(f, "function `{}`", qualified(schema, name)),
            Self::Schema(name) => write!(f, "schema `{name}`"),
            Self::Label { type_name, label, .. } => write!(f, "value `{label}` of `{type_name}`"),
        }
    }
}
