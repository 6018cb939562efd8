//! The type that each engine gets for a Rails type.

use super::Version;
use super::operation::{Known, Operation, refused};
use super::sender::Sender;

/// The `limit:`, `precision:` and `scale:` of a column.
struct Size {
    limit: Option<i64>,
    precision: Option<i64>,
    scale: Option<i64>,
}

fn sized(name: &str, size: Option<i64>) -> String {
    size.map_or_else(|| name.to_owned(), |size| format!("{name}({size})"))
}

impl Sender<'_> {
    pub(super) fn column_type(&self, column: &Operation, name: &str) -> Known<String> {
        if name == "virtual" {
            let ty = column.string("type")?.filter(|it| *it != name);
            return self.column_type(column, ty.ok_or_else(|| column.unknown("type"))?);
        }
        let bare = name.strip_prefix("unsigned_").unwrap_or(name);
        let name_is_time = bare == "datetime" || (bare == "timestamp" && self.is_sqlite());
        let has_microseconds =
            name_is_time && self.version >= Version(7, 0) && !column.has("precision");
        let size = Size {
            limit: column.integer("limit")?,
            precision: column.integer("precision")?.or(has_microseconds.then_some(6)),
            scale: column.integer("scale")?,
        };
        let ty = match (bare, size.precision, size.scale) {
            ("decimal", Some(precision), Some(scale)) => format!("decimal({precision},{scale})"),
            ("decimal", None, Some(_)) => {
                return Err(refused(
                    "Rails refuses a decimal with `scale:` alone",
                    "add `precision:`",
                ));
            }
            ("decimal" | "time", precision, _) => sized(bare, precision),
            _ if self.is_mysql() => mysql(column, bare, &size)?,
            _ if self.is_sqlite() => sqlite(bare, &size),
            _ => self.postgres_type(column, bare, &size)?,
        };
        let suffix = match () {
            () if self.is_mysql() && (bare != name || column.flag("unsigned")?) => " unsigned",
            () if self.is_postgres() && column.flag("array")? => "[]",
            () => "",
        };
        Ok(ty + suffix)
    }

    fn postgres_type(&self, column: &Operation, name: &str, size: &Size) -> Known<String> {
        let has_zone = self.settings.datetime_has_zone && self.version >= Version(7, 0);
        Ok(match name {
            "string" => sized("varchar", size.limit),
            "binary" | "blob" => "bytea".to_owned(),
            "integer" => integer(size, ["smallint", "smallint", "integer", "integer"])?,
            "datetime" if has_zone => sized("timestamptz", size.precision),
            "datetime" | "timestamp" => sized("timestamp", size.precision),
            "timestamptz" | "interval" => sized(name, size.precision),
            "bit" | "vector" => sized(name, size.limit),
            "bit_varying" => sized("bit varying", size.limit),
            "enum" => column.string("enum_type")?.ok_or_else(|| column.unknown("type"))?.to_owned(),
            _ => name.to_owned(),
        })
    }
}

/// `names` are for one to four bytes.
fn integer(size: &Size, names: [&str; 4]) -> Known<String> {
    match size.limit.unwrap_or(4) {
        bytes @ 1..=4 => Ok(names[bytes as usize - 1].to_owned()),
        5..=8 => Ok("bigint".to_owned()),
        bytes => Err(refused(
            format!("Rails has no integer of {bytes} bytes"),
            "`limit:` counts bytes, not digits: give 1 to 8, or use a decimal",
        )),
    }
}

fn mysql(column: &Operation, name: &str, size: &Size) -> Known<String> {
    let by_limit = match size.limit {
        Some(..0x100) => "tiny",
        None | Some(..0x1_0000) => "",
        Some(..0x100_0000) => "medium",
        Some(_) => "long",
    };
    let prefix = column.string("size")?.unwrap_or(by_limit);
    Ok(match name {
        "string" => sized("varchar", size.limit.or(Some(255))),
        "integer" => integer(size, ["tinyint", "smallint", "mediumint", "int"])?,
        "float" => sized(name, size.limit.or(Some(24))),
        "boolean" => "tinyint(1)".to_owned(),
        "datetime" | "timestamp" => sized(name, size.precision),
        "binary" if size.limit.is_some_and(|it| it < 0x1000) => sized("varbinary", size.limit),
        "binary" | "blob" => format!("{prefix}blob"),
        "text" => format!("{prefix}text"),
        _ => name.to_owned(),
    })
}

fn sqlite(name: &str, size: &Size) -> String {
    match name {
        "string" => sized("varchar", size.limit),
        "binary" | "blob" => sized("blob", size.limit),
        "integer" | "text" | "float" => sized(name, size.limit),
        "datetime" | "timestamp" => sized("datetime", size.precision),
        _ => name.to_owned(),
    }
}
