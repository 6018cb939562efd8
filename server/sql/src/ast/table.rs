//! Tables, their parts, and changes to them.

use forewarn_base::TextRange;
use smol_str::SmolStr;

use super::{Expr, Name, Path, Query, TypeName};

#[derive(Clone, Debug, Default)]
pub struct CreateTable {
    pub name: Path,
    pub if_not_exists: bool,
    pub or_replace: bool,
    pub persistence: Persistence,
    pub elements: Vec<Element>,
    pub inherits: Vec<Path>,
    pub partition_of: Option<(Path, PartitionBound)>,
    pub partition_by: Option<Vec<Expr>>,
    pub options: Vec<TableOption>,
    pub query: Option<Query>,
    pub with_data: bool,
    /// A typed or virtual table: its columns are defined elsewhere.
    pub hidden_columns: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Persistence {
    #[default]
    Permanent,
    Temporary,
    Unlogged,
    Foreign,
}

#[derive(Clone, Debug)]
pub enum Element {
    Column(Box<ColumnDef>),
    Constraint(Box<ConstraintDef>),
    /// `including` is in lower case; on MySQL it holds `all`.
    Like(Box<Like>),
}

#[derive(Clone, Debug)]
pub struct Like {
    pub table: Path,
    pub including: Vec<SmolStr>,
    pub excluding: Vec<SmolStr>,
}

impl Element {
    pub fn as_column(&self) -> Option<&ColumnDef> {
        match self {
            Self::Column(column) => Some(column),
            _ => None,
        }
    }

    /// The constraint that it is, or those that are written on it.
    pub fn constraints(&self) -> &[ConstraintDef] {
        match self {
            Self::Column(column) => &column.constraints,
            Self::Constraint(constraint) => std::slice::from_ref(constraint),
            Self::Like(_) => &[],
        }
    }
}

#[derive(Clone, Debug)]
pub enum PartitionBound {
    Default,
    List(Vec<Expr>),
    Range(Vec<Expr>, Vec<Expr>),
    Hash,
}

/// `ENGINE=InnoDB`, or a flag such as `without rowid` with an empty value. Both are in lower case,
/// and every spelling of the character set is `charset`.
#[derive(Clone, Debug)]
pub struct TableOption {
    pub range: TextRange,
    pub name: SmolStr,
    pub value: SmolStr,
}

#[derive(Clone, Debug, Default)]
pub struct ColumnDef {
    pub range: TextRange,
    pub name: Name,
    pub ty: Option<TypeName>,
    pub not_null: bool,
    /// NULL is written out.
    pub null: bool,
    pub not_null_name: Option<Box<Name>>,
    pub default: Option<Expr>,
    pub generated: Option<Box<Generated>>,
    pub identity: Option<Identity>,
    pub auto_increment: bool,
    pub on_update: Option<SmolStr>,
    pub collation: Option<SmolStr>,
    pub charset: Option<SmolStr>,
    pub comment: Option<SmolStr>,
    pub position: Option<Position>,
    /// Those written on the column, with the column filled in.
    pub constraints: Vec<ConstraintDef>,
}

#[derive(Clone, Debug)]
pub struct Generated {
    pub expr: Expr,
    /// None where neither STORED nor VIRTUAL is written.
    pub stored: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Identity {
    Always,
    ByDefault,
}

#[derive(Clone, Debug)]
pub enum Position {
    First,
    After(Name),
}

#[derive(Clone, Debug)]
pub struct ConstraintDef {
    pub range: TextRange,
    pub name: Option<Name>,
    pub kind: ConstraintKind,
    pub if_not_exists: bool,
    pub not_valid: bool,
    pub not_enforced: bool,
    pub deferrable: bool,
    pub no_inherit: bool,
}

#[derive(Clone, Debug)]
pub enum ConstraintKind {
    /// A primary key, a unique or exclusion constraint, or MySQL's plain index.
    Index(IndexDef),
    UsingIndex {
        primary: bool,
        index: Name,
    },
    ForeignKey(ForeignKeyDef),
    Check(Expr),
    NotNull(Name),
}

#[derive(Clone, Debug, Default)]
pub struct IndexDef {
    pub kind: IndexKind,
    /// The name in MySQL's `UNIQUE KEY name (...)`.
    pub name: Option<Name>,
    pub method: Option<SmolStr>,
    pub keys: Vec<IndexKey>,
    pub include: Vec<Name>,
    pub predicate: Option<Expr>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum IndexKind {
    #[default]
    Plain,
    Unique,
    Primary,
    Exclusion,
    Fulltext,
    Spatial,
}

#[derive(Clone, Debug)]
pub struct IndexKey {
    /// With its collation, operator class and ordering.
    pub range: TextRange,
    pub expr: Expr,
    /// MySQL's `name(20)`.
    pub prefix: Option<u32>,
    pub operator_class: Option<Name>,
    /// It has a collation, an operator class, DESC or NULLS.
    pub customised: bool,
}

impl IndexKey {
    pub fn of_column(column: &Name) -> Self {
        let expr =
            Expr { range: column.range, kind: super::ExprKind::Column(column.clone().into()) };
        Self { range: column.range, expr, prefix: None, operator_class: None, customised: false }
    }
}

#[derive(Clone, Debug, Default)]
pub struct ForeignKeyDef {
    pub index_name: Option<Name>,
    pub columns: Vec<Name>,
    pub table: Path,
    pub referenced: Vec<Name>,
    pub on_delete: Action,
    pub on_update: Action,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Action {
    #[default]
    NoAction,
    Restrict,
    Cascade,
    SetNull,
    SetDefault,
}

#[derive(Clone, Debug)]
pub struct CreateIndex {
    pub table: Path,
    pub index: IndexDef,
    pub concurrently: bool,
    pub if_not_exists: bool,
    pub only: bool,
    /// MySQL's ALGORITHM and LOCK.
    pub options: Vec<TableOption>,
}

#[derive(Clone, Debug)]
pub struct AlterRelation {
    pub kind: super::ObjectKind,
    pub name: Path,
    pub if_exists: bool,
    pub only: bool,
    pub actions: Vec<AlterAction>,
}

#[derive(Clone, Debug)]
pub struct AlterAction {
    pub range: TextRange,
    pub change: Change,
}

#[derive(Clone, Debug)]
pub enum Change {
    AddColumn {
        column: Box<ColumnDef>,
        if_not_exists: bool,
    },
    AddConstraint(Box<ConstraintDef>),
    DropColumn {
        name: Name,
        if_exists: bool,
        cascade: bool,
    },
    DropPrimaryKey,
    DropPart {
        part: Part,
        name: Name,
        if_exists: bool,
        cascade: bool,
    },
    AlterColumn {
        name: Name,
        change: ColumnChange,
    },
    /// MySQL's MODIFY and CHANGE.
    Redefine {
        old: Name,
        column: Box<ColumnDef>,
        if_exists: bool,
    },
    RenameTo(Path),
    RenamePart {
        part: Part,
        old: Name,
        new: Name,
    },
    SetSchema(Name),
    Validate(Name),
    /// An index is attached without a bound.
    Attach {
        partition: Path,
        bound: Option<PartitionBound>,
    },
    Detach {
        partition: Path,
        concurrently: bool,
    },
    Convert {
        charset: SmolStr,
        collation: Option<SmolStr>,
    },
    Options(Vec<TableOption>),
    /// A sequence's options, with its OWNED BY if it has one.
    Sequence {
        owned_by: Option<Path>,
    },
    /// Its words and names in order, as in `enable`, `row`, `level`, `security`.
    Other(Vec<Name>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Column,
    Constraint,
    ForeignKey,
    Check,
    Index,
}

#[derive(Clone, Debug)]
pub enum ColumnChange {
    SetType {
        ty: Box<TypeName>,
        collation: Option<SmolStr>,
        using: Option<Expr>,
    },
    SetDefault(Expr),
    DropDefault,
    SetNotNull,
    DropNotNull,
    AddIdentity(Identity),
    DropIdentity {
        if_exists: bool,
    },
    SetExpression(Expr),
    DropExpression {
        if_exists: bool,
    },
    /// Its words in order, as in `set`, `statistics`.
    Other(Vec<Name>),
}
