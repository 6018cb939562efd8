//! The batch as it is written. The comments on these types are the published JSON Schema's text.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};

/// Changes to a database schema, for `forewarn propose`. Names are written bare, in their stored
/// case, and are quoted for you. On PostgreSQL a table may be `schema.table`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schemars(title = "Forewarn operations")]
pub struct Batch {
    #[serde(rename = "$schema")]
    pub schema: Option<String>,
    /// The version of this format.
    #[schemars(range(min = 1, max = 1))]
    pub version: u8,
    /// A few words, which name the migration. By default, the first operation does.
    #[schemars(length(min = 1, max = 200))]
    pub description: Option<String>,
    /// Applied in order, so each sees what the earlier ones did.
    #[schemars(length(min = 1, max = 100))]
    pub operations: Vec<Operation>,
    /// Findings that are accepted on any of the operations.
    #[serde(default)]
    #[schemars(length(max = 20))]
    pub accept: Vec<Acceptance>,
}

/// Lets a finding through. It becomes an ignore comment in the migration.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Acceptance {
    /// The rule's id, such as `drop-column`.
    #[schemars(length(min = 1, max = 100))]
    pub rule: String,
    /// Why it is safe here, on one line.
    #[schemars(length(min = 1, max = 300))]
    pub reason: String,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(tag = "op", rename_all = "camelCase")]
pub enum Operation {
    CreateTable(CreateTable),
    RenameTable(RenameTable),
    DropTable(DropTable),
    AddColumn(AddColumn),
    AlterColumn(AlterColumn),
    RenameColumn(RenameColumn),
    DropColumn(DropColumn),
    AddIndex(AddIndex),
    DropIndex(DropIndex),
    AddForeignKey(AddForeignKey),
    DropForeignKey(DropForeignKey),
    ManyToMany(ManyToMany),
    SeedRows(SeedRows),
}

/// Declares operations, each with the two fields that all of them have.
macro_rules! operations {
    ($($(#[$about:meta])* $name:ident { $($fields:tt)* })*) => {
        $(
            $(#[$about])*
            #[derive(Clone, Debug, Deserialize, JsonSchema)]
            #[serde(rename_all = "camelCase", deny_unknown_fields)]
            #[schemars(inline)]
            pub struct $name {
                pub table: String,
                $($fields)*
                /// Findings that are accepted on this operation.
                #[serde(default)]
                #[schemars(length(max = 20))]
                pub accept: Vec<Acceptance>,
            }
        )*

        impl Operation {
            pub fn table(&self) -> &str {
                match self { $(Self::$name(it) => &it.table,)* }
            }

            pub fn accept(&self) -> &[Acceptance] {
                match self { $(Self::$name(it) => &it.accept,)* }
            }
        }
    };
}

operations! {
    /// Creates a table. It gets the key and the timestamp columns that the other tables have.
    CreateTable {
        #[schemars(length(max = 200))]
        pub columns: Vec<NewColumn>,
        /// The key's columns, instead of the usual key. An empty list means no key.
        #[schemars(length(max = 16))]
        pub primary_key: Option<Vec<String>>,
        /// Whether to add columns for the times of creation and change. By default, as the other
        /// tables do.
        pub timestamps: Option<bool>,
    }

    /// Renames a table, within its schema.
    RenameTable {
        pub to: String,
    }

    /// Drops a table, and its rows.
    DropTable {}

    /// Adds a column. One that is not nullable needs a default.
    AddColumn {
        pub column: NewColumn,
    }

    /// Changes a column's type, nullability or default. What is left out stays as it is.
    AlterColumn {
        pub column: String,
        /// As for a new column.
        #[serde(rename = "type")]
        pub ty: Option<String>,
        /// The SQL expression that converts a value to the new type. Not on MySQL.
        pub using: Option<String>,
        pub nullable: Option<bool>,
        /// A value, or null to drop the default.
        #[serde(default, deserialize_with = "present")]
        #[schemars(with = "Value", skip_serializing_if = "Option::is_none")]
        pub default: Option<Value>,
        /// As for a new column.
        pub default_expression: Option<String>,
    }

    /// Renames a column.
    RenameColumn {
        pub column: String,
        pub to: String,
    }

    /// Drops a column, and its values.
    DropColumn {
        pub column: String,
    }

    /// Adds an index.
    AddIndex {
        #[schemars(length(min = 1, max = 16))]
        pub columns: Vec<String>,
        #[serde(default)]
        pub unique: bool,
        /// By default, it is named as the other indexes are.
        pub name: Option<String>,
        /// The SQL condition of a partial index. Not on MySQL.
        #[serde(rename = "where")]
        pub predicate: Option<String>,
    }

    /// Drops an index or a unique constraint, given its name or its columns.
    DropIndex {
        pub name: Option<String>,
        #[schemars(length(min = 1, max = 16))]
        pub columns: Option<Vec<String>>,
    }

    /// Adds a foreign key on columns that exist.
    AddForeignKey {
        #[schemars(length(min = 1, max = 16))]
        pub columns: Vec<String>,
        pub references: Reference,
    }

    /// Drops a foreign key, given its name or its columns.
    DropForeignKey {
        pub name: Option<String>,
        #[schemars(length(min = 1, max = 16))]
        pub columns: Option<Vec<String>>,
    }

    /// Creates the table that joins `table` to `to`.
    ManyToMany {
        pub to: String,
        /// The new table's name. By default, it is made of the two.
        pub through: Option<String>,
        /// The names of its two columns. By default, each is made of its table's name and key.
        #[schemars(length(min = 2, max = 2))]
        pub columns: Option<Vec<String>>,
    }

    /// Inserts rows. The rollback deletes those that give a value for a unique key.
    SeedRows {
        /// Each maps columns to values, which are written as for a default.
        #[schemars(length(min = 1, max = 1000))]
        pub rows: Vec<Map<String, Value>>,
    }
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct NewColumn {
    pub name: String,
    /// A portable type, in lower case: `string`, `string(N)`, `text`, `smallint`, `integer`,
    /// `bigint`, `decimal(P,S)`, `float`, `boolean`, `date`, `time`, `timestamp`, `datetime`,
    /// `uuid`, `json` or `binary`. Any other spelling is the engine's own type. Leave it out for
    /// the type of the column that it references, or of the usual key.
    #[serde(rename = "type")]
    pub ty: Option<String>,
    /// True by default, except in a primary key.
    pub nullable: Option<bool>,
    /// A value, never SQL: a string, number or boolean, or any JSON for a JSON column.
    pub default: Option<Value>,
    /// `now`, `uuid`, or one SQL expression.
    pub default_expression: Option<String>,
    #[serde(default)]
    pub unique: bool,
    #[serde(default)]
    pub primary_key: bool,
    /// Whether the database numbers the rows. By default, it does for a lone integer primary key.
    pub auto_increment: Option<bool>,
    pub references: Option<Reference>,
}

/// What a foreign key points at.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Reference {
    pub table: String,
    /// By default, its primary key.
    #[schemars(length(min = 1, max = 16))]
    pub columns: Option<Vec<String>>,
    pub on_delete: Option<KeyAction>,
    /// By default, as the other foreign keys do.
    pub on_update: Option<KeyAction>,
    /// The constraint's name. By default, it is named as the others are.
    pub name: Option<String>,
    /// Whether the key's columns get an index. By default, as the other foreign keys do.
    pub index: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum KeyAction {
    NoAction,
    Restrict,
    Cascade,
    SetNull,
}

/// Tells null from a field that is left out.
fn present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(deserializer).map(Some)
}

impl Operation {
    /// A few words, to name a migration by.
    pub fn description(&self) -> String {
        let table = self.table();
        let words = match self {
            Self::CreateTable(_) => format!("create {table}"),
            Self::RenameTable(it) => format!("rename {table} to {}", it.to),
            Self::DropTable(_) => format!("drop {table}"),
            Self::AddColumn(it) => format!("add {} to {table}", it.column.name),
            Self::AlterColumn(it) => format!("alter {table} {}", it.column),
            Self::RenameColumn(it) => format!("rename {table} {} to {}", it.column, it.to),
            Self::DropColumn(it) => format!("drop {} from {table}", it.column),
            Self::AddIndex(it) => format!("index {table} {}", it.columns.join(" ")),
            Self::DropIndex(_) => format!("drop index of {table}"),
            Self::AddForeignKey(it) => format!("link {table} to {}", it.references.table),
            Self::DropForeignKey(_) => format!("drop foreign key of {table}"),
            Self::ManyToMany(it) => format!("join {table} and {}", it.to),
            Self::SeedRows(_) => format!("seed {table}"),
        };
        words.replace('.', " ")
    }
}
