//! The type that each field has on each engine.

use forewarn_base::{Dialect, Target, Version};

use super::field::{Field, Owner};

/// A column's type, and what goes with it.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Type {
    /// None for a field that is not Django's own.
    pub sql: Option<String>,
    pub holds: Holds,
    /// The same for two types that PostgreSQL is asked to convert without USING.
    pub family: String,
    pub counts: bool,
    pub is_positive: bool,
}

/// The kind of Python value that a field holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Holds {
    Text,
    Bytes,
    Boolean,
    Number,
    Date,
    DateTime,
    Time,
    Duration,
    Uuid,
    Json,
    Address,
    Array,
    Range,
    #[default]
    Other,
}

/// PostgreSQL's, MySQL's and SQLite's. An empty one means that the engine has no such field.
fn spellings(class: &str) -> Option<(Holds, [&'static str; 3])> {
    use Holds::*;
    Some(match class {
        "AutoField" | "IntegerField" => (Number, ["integer"; 3]),
        "BigAutoField" | "BigIntegerField" => (Number, ["bigint"; 3]),
        "SmallAutoField" | "SmallIntegerField" => (Number, ["smallint"; 3]),
        "PositiveIntegerField" => (Number, ["integer", "integer UNSIGNED", "integer unsigned"]),
        "PositiveBigIntegerField" => (Number, ["bigint", "bigint UNSIGNED", "bigint unsigned"]),
        "PositiveSmallIntegerField" => {
            (Number, ["smallint", "smallint UNSIGNED", "smallint unsigned"])
        }
        "FloatField" => (Number, ["double precision", "double precision", "real"]),
        "DecimalField" => (Number, ["numeric", "numeric", "decimal"]),
        "BooleanField" | "NullBooleanField" => (Boolean, ["boolean", "bool", "bool"]),
        "CharField"
        | "SlugField"
        | "EmailField"
        | "URLField"
        | "FileField"
        | "ImageField"
        | "FilePathField"
        | "CommaSeparatedIntegerField"
        | "CICharField"
        | "CIEmailField" => (Text, ["varchar"; 3]),
        "TextField" | "CITextField" => (Text, ["text", "longtext", "text"]),
        "BinaryField" => (Bytes, ["bytea", "longblob", "BLOB"]),
        "DateField" => (Date, ["date"; 3]),
        "DateTimeField" => (DateTime, ["timestamp with time zone", "datetime(6)", "datetime"]),
        "TimeField" => (Time, ["time", "time(6)", "time"]),
        "DurationField" => (Duration, ["interval", "bigint", "bigint"]),
        "UUIDField" => (Uuid, ["uuid", "char(32)", "char(32)"]),
        "JSONField" => (Json, ["jsonb", "json", "text"]),
        "IPAddressField" => (Address, ["inet", "char(15)", "char(15)"]),
        "GenericIPAddressField" => (Address, ["inet", "char(39)", "char(39)"]),
        "HStoreField" => (Other, ["hstore", "", ""]),
        "SearchVectorField" => (Other, ["tsvector", "", ""]),
        "IntegerRangeField" => (Range, ["int4range", "", ""]),
        "BigIntegerRangeField" => (Range, ["int8range", "", ""]),
        "DecimalRangeField" | "FloatRangeField" => (Range, ["numrange", "", ""]),
        "DateRangeField" => (Range, ["daterange", "", ""]),
        "DateTimeRangeField" => (Range, ["tstzrange", "", ""]),
        _ => return None,
    })
}

impl Type {
    pub fn of(field: &Field, target: Target) -> Self {
        Self::builtin(field, target).unwrap_or_else(|| {
            let sizes = ["max_length", "max_digits", "decimal_places", "base_field", "srid"];
            Self {
                family: format!("{} {:?}", field.class, sizes.map(|it| field.get(it))),
                ..Self::default()
            }
        })
    }

    fn builtin(field: &Field, target: Target) -> Option<Self> {
        let inner = |option: &str| {
            let key = Default::default();
            Some(Field::read("", field.get(option)?, Owner { key: &key, user_model: &key }))
        };
        let class = field.builtin()?;
        if class == "GeneratedField" {
            return Self::builtin(&inner("output_field")?, target);
        }
        if class == "ArrayField" && target.dialect == Dialect::Postgres {
            let base = Self::builtin(&inner("base_field")?, target)?;
            let size = field.get("size").and_then(|it| it.whole()).map(|it| it.to_string());
            let sql = Some(format!("{}[{}]", base.sql?, size.unwrap_or_default()));
            let family = format!("array of {}", base.family);
            return Some(Self { sql, holds: Holds::Array, family, ..Self::default() });
        }
        let (holds, spellings) = spellings(class)?;
        let counts = class.ends_with("AutoField");
        let family = match target.dialect {
            Dialect::Postgres => spellings[0],
            Dialect::MariaDb if holds == Holds::Uuid && target.version >= Version(10, 7, 0) => {
                "uuid"
            }
            Dialect::MySql | Dialect::MariaDb => spellings[1],
            Dialect::Sqlite if counts => "integer",
            Dialect::Sqlite => spellings[2],
        };
        let number = |option: &str| field.get(option)?.whole();
        let sql = match family {
            "" => return None,
            "varchar" if field.get("max_length").is_some() => {
                format!("varchar({})", number("max_length")?)
            }
            "varchar" => {
                field.default_length().map_or("varchar".into(), |it| format!("varchar({it})"))
            }
            "numeric" => {
                format!("numeric({}, {})", number("max_digits")?, number("decimal_places")?)
            }
            _ => family.to_owned(),
        };
        let is_positive = class.starts_with("Positive");
        Some(Self { sql: Some(sql), holds, family: family.to_owned(), counts, is_positive })
    }

    /// The type of a foreign key to this field.
    pub fn referring_to(field: &Field, target: Target) -> Self {
        let class = match field.builtin() {
            Some(class) if class.ends_with("AutoField") => class.replace("Auto", "Integer"),
            Some(class) if !target.dialect.is_mysql_family() => class.replace("Positive", ""),
            _ => return Self { is_positive: false, ..Self::of(field, target) },
        };
        Self::of(&Field { class: format!("django.{class}"), ..field.clone() }, target)
    }

    /// Whether the two are known to be, or are declared as, the same type.
    pub fn is_like(&self, other: &Self) -> bool {
        self.sql == other.sql && self.family == other.family && self.counts == other.counts
    }

    /// MySQL can neither index these whole nor give them a plain default.
    pub fn is_large(&self) -> bool {
        matches!(self.sql.as_deref(), Some("longtext" | "longblob" | "json"))
    }

    /// The operator class of the second index that Django gives PostgreSQL's text, for LIKE.
    pub fn pattern_class(&self) -> Option<&'static str> {
        match self.family.as_str() {
            "varchar" => Some("varchar_pattern_ops"),
            "text" => Some("text_pattern_ops"),
            _ => None,
        }
    }
}
