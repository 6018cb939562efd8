//! Column types: their spellings, sizes and limits.

use forewarn_sql::ast::TypeName;

use super::charset::Encoding;
use crate::catalog::{Column, DataType, Relation};

pub(super) const MAX_ROW_BYTES: u64 = 65_535;

const SPELLINGS: [(&str, &[&str]); 12] = [
    ("tinyint", &["int1"]),
    ("smallint", &["int2"]),
    ("mediumint", &["int3", "middleint"]),
    ("int", &["integer", "int4"]),
    ("bigint", &["int8", "serial"]),
    ("decimal", &["numeric", "dec", "fixed"]),
    ("float", &["float4"]),
    ("double", &["double precision", "real", "float8"]),
    ("char", &["character", "nchar", "national char", "national character"]),
    ("varchar", &["character varying", "char varying", "nvarchar", "national varchar"]),
    ("mediumtext", &["long", "long varchar"]),
    ("mediumblob", &["long varbinary"]),
];
const SIZES: [&str; 4] = ["tiny", "", "medium", "long"];

/// How values are stored. Two types that are equal here need no conversion.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    Integer {
        bytes: u32,
        unsigned: bool,
    },
    Decimal {
        digits: u32,
        scale: u32,
        unsigned: bool,
    },
    Float {
        bytes: u32,
        unsigned: bool,
    },
    Bit(u32),
    Char(u32),
    Varchar(u32),
    /// TEXT or BLOB, by the bytes that hold its length.
    Large(u32),
    Enum,
    Set,
    Date,
    Year,
    Time(u32),
    Datetime(u32),
    Timestamp(u32),
    Json,
    Geometry,
    Unknown,
}

pub(super) fn data_type(name: &TypeName) -> DataType {
    let spelling = name.spelling.as_str();
    if spelling == crate::UNKNOWN_TYPE {
        return DataType::default();
    }
    let usual = SPELLINGS.iter().find(|it| it.1.contains(&spelling)).map_or(spelling, |it| it.0);
    let (arguments, unsigned) = (name.arguments.clone(), name.unsigned || spelling == "serial");
    let ty = DataType { arguments, unsigned, array: name.array, ..DataType::named(usual) };
    match (usual, ty.number(0)) {
        ("bool" | "boolean", _) => {
            DataType { name: "tinyint".into(), arguments: vec!["1".into()], ..ty }
        }
        ("float", Some(bits @ ..=53)) if ty.arguments.len() == 1 => {
            DataType { unsigned, ..DataType::named(if bits > 24 { "double" } else { "float" }) }
        }
        _ => ty,
    }
}

/// The smallest TEXT or BLOB type that holds so many bytes.
pub(super) fn large_type(family: &str, bytes: u64) -> DataType {
    let size = (0..3).find(|it| bytes < 1 << (8 * (it + 1))).unwrap_or(3);
    DataType::named(&format!("{}{family}", SIZES[size]))
}

fn decimal_bytes(digits: u32) -> u32 {
    digits / 9 * 4 + (digits % 9).div_ceil(2)
}

impl Form {
    pub fn of(ty: &DataType) -> Self {
        let (first, unsigned) = (ty.number(0), ty.unsigned);
        let integer = |bytes| Self::Integer { bytes, unsigned };
        match ty.name.as_str() {
            _ if ty.array => Self::Unknown,
            "tinyint" => integer(1),
            "smallint" => integer(2),
            "mediumint" => integer(3),
            "int" => integer(4),
            "bigint" => integer(8),
            "decimal" => {
                let digits = first.filter(|it| *it > 0).unwrap_or(10);
                Self::Decimal { digits, scale: ty.number(1).unwrap_or(0), unsigned }
            }
            "float" => Self::Float { bytes: 4, unsigned },
            "double" => Self::Float { bytes: 8, unsigned },
            "bit" => Self::Bit(first.unwrap_or(1)),
            "char" | "binary" => Self::Char(first.unwrap_or(1)),
            "varchar" | "varbinary" => first.map_or(Self::Unknown, Self::Varchar),
            "enum" => Self::Enum,
            "set" => Self::Set,
            "date" => Self::Date,
            "year" => Self::Year,
            "time" => Self::Time(first.unwrap_or(0)),
            "datetime" => Self::Datetime(first.unwrap_or(0)),
            "timestamp" => Self::Timestamp(first.unwrap_or(0)),
            "json" => Self::Json,
            "geometry" | "point" | "linestring" | "polygon" | "multipoint" | "multilinestring"
            | "multipolygon" | "geometrycollection" | "geomcollection" => Self::Geometry,
            other => {
                let size = other.strip_suffix("text").or(other.strip_suffix("blob"));
                let found = (1..).zip(SIZES).find(|it| Some(it.1) == size);
                found.map_or(Self::Unknown, |it| Self::Large(it.0))
            }
        }
    }

    pub fn is_string(self) -> bool {
        matches!(self, Self::Char(_) | Self::Varchar(_) | Self::Large(_))
    }

    pub fn is_number(self) -> bool {
        matches!(self, Self::Integer { .. } | Self::Decimal { .. } | Self::Float { .. })
    }

    /// The digits after the second, for the types that can be set to the current time.
    pub fn clock_precision(self) -> Option<u32> {
        match self {
            Self::Datetime(digits) | Self::Timestamp(digits) => Some(digits),
            _ => None,
        }
    }

    /// The least and greatest whole number that fits.
    pub fn range(self) -> Option<(i128, i128)> {
        let (below, unsigned) = match self {
            Self::Integer { bytes, unsigned } => {
                (1 << (8 * bytes - u32::from(!unsigned)), unsigned)
            }
            Self::Decimal { digits, scale, unsigned } => {
                (10_i128.saturating_pow(digits.saturating_sub(scale)), unsigned)
            }
            Self::Bit(bits) => (1 << bits.min(64), true),
            _ => return None,
        };
        let least = if matches!(self, Self::Integer { .. }) { -below } else { 1 - below };
        Some((if unsigned { 0 } else { least }, below - 1))
    }
}

/// Whether a type holds characters, and so has a collation.
pub(super) fn is_textual(ty: &DataType) -> bool {
    ty.is(&["char", "varchar", "enum", "set"]) || ty.name.ends_with("text")
}

/// A column with all that decides how it is stored.
pub(super) struct Stored<'a> {
    pub column: &'a Column,
    pub form: Form,
    /// `binary` for what is not text.
    pub encoding: Encoding,
}

impl<'a> Stored<'a> {
    pub fn of(table: &Relation, column: &'a Column) -> Self {
        let binary = Encoding { charset: "binary".into(), collation: "".into(), assumed: false };
        let encoding = if is_textual(&column.ty) { Encoding::of(table, column) } else { binary };
        Self { column, form: Form::of(&column.ty), encoding }
    }

    /// The most bytes that a value takes, less those that hold its length.
    pub fn value_bytes(&self) -> u64 {
        let members = self.column.ty.arguments.len() as u32;
        u64::from(match self.form {
            Form::Char(length) | Form::Varchar(length) => {
                length.saturating_mul(self.encoding.width())
            }
            Form::Large(size) => u32::MAX >> (32 - 8 * size),
            Form::Integer { bytes, .. } | Form::Float { bytes, .. } => bytes,
            Form::Decimal { digits, scale, .. } => {
                decimal_bytes(digits.saturating_sub(scale)) + decimal_bytes(scale)
            }
            Form::Bit(bits) => bits.div_ceil(8),
            Form::Enum => 1 + u32::from(members > 255),
            Form::Set if members > 32 => 8,
            Form::Set => members.div_ceil(8),
            Form::Date => 3,
            Form::Year => 1,
            Form::Time(digits) => 3 + digits.div_ceil(2),
            Form::Timestamp(digits) => 4 + digits.div_ceil(2),
            Form::Datetime(digits) => 5 + digits.div_ceil(2),
            Form::Json | Form::Geometry | Form::Unknown => 0,
        })
    }

    /// The bytes before a VARCHAR that hold its length.
    pub fn length_bytes(&self) -> u64 {
        1 + u64::from(self.value_bytes() > 255)
    }

    /// What counts towards the limit on a row.
    pub fn row_bytes(&self) -> u64 {
        match self.form {
            Form::Varchar(_) => self.value_bytes() + self.length_bytes(),
            Form::Large(size) => 8 + u64::from(size),
            Form::Json | Form::Geometry => 12,
            _ => self.value_bytes(),
        }
    }
}

/// The limit that a type's own numbers break, if any.
pub(super) fn broken_limit(ty: &DataType) -> Option<&'static str> {
    let (first, second) = (ty.number(0).unwrap_or(0), ty.number(1).unwrap_or(0));
    Some(match Form::of(ty) {
        Form::Integer { .. } if first > 255 => "a display width is at most 255",
        Form::Decimal { .. } if first > 65 => "a DECIMAL has at most 65 digits",
        Form::Decimal { .. } | Form::Float { .. } if second > first => {
            "it has more digits after the point than in all"
        }
        Form::Float { .. } if first > 53 && ty.arguments.len() == 1 => {
            "a FLOAT has at most 53 bits"
        }
        Form::Bit(65..) => "a BIT has at most 64 bits",
        Form::Char(256..) => "the most is 255, so use a type of varying length",
        Form::Time(7..) | Form::Datetime(7..) | Form::Timestamp(7..) => {
            "a second has at most 6 decimal places"
        }
        Form::Set if ty.arguments.len() > 64 => "a SET has at most 64 members",
        _ => return None,
    })
}

/// Whether two types differ only in a display width, or in a length that is the default.
pub(crate) fn are_synonyms(a: &DataType, b: &DataType) -> bool {
    let form = Form::of(a);
    let is_told_by_form =
        !matches!(form, Form::Enum | Form::Set | Form::Unknown | Form::Float { .. });
    a.name == b.name && form == Form::of(b) && is_told_by_form
}
