//! SQLAlchemy's types, as each engine gets them.

use forewarn_base::Dialect;
use forewarn_code::{Call, Node};
use forewarn_schema::UNKNOWN_TYPE;

use super::Session;
use super::arguments::{Arguments, Read, Stop, library_name, prefix, refused, unread};
use super::enums::Enum;

#[derive(Clone, Default)]
pub(super) struct Type {
    pub sql: String,
    /// The type of its own that PostgreSQL needs for it.
    pub enumeration: Option<Enum>,
    /// The CHECK that `create_constraint` asks for: its name, and the values that it allows.
    pub check: Option<(Option<Node>, String)>,
}

impl From<String> for Type {
    fn from(sql: String) -> Self {
        Self { sql, ..Self::default() }
    }
}

impl Type {
    pub fn unknown() -> Self {
        UNKNOWN_TYPE.to_owned().into()
    }

    pub fn is_integer(&self) -> bool {
        let word = self.sql.split(['(', ' ']).next().unwrap_or_default();
        ["INTEGER", "BIGINT", "SMALLINT", "TINYINT", "MEDIUMINT"].contains(&word)
    }

    pub fn is_moment(&self) -> bool {
        ["DATETIME", "TIMESTAMP"].iter().any(|it| self.sql.starts_with(it))
    }
}

/// Those that are spelt like their class, and have no arguments that show.
const PLAIN: &str = "BYTEA CIDR CITEXT CLOB DATEMULTIRANGE DATERANGE HSTORE INET INT4MULTIRANGE \
    INT4RANGE INT8MULTIRANGE INT8RANGE JSON JSONB JSONPATH LONGBLOB MACADDR MACADDR8 MEDIUMBLOB \
    MONEY NUMMULTIRANGE NUMRANGE OID REGCLASS REGCONFIG TINYBLOB TSMULTIRANGE TSQUERY TSRANGE \
    TSTZMULTIRANGE TSTZRANGE TSVECTOR UUID YEAR";

fn sized(name: &str, sizes: &[Option<i64>]) -> String {
    let sizes: Vec<String> = sizes.iter().map_while(|it| Some(it.as_ref()?.to_string())).collect();
    if sizes.is_empty() { name.to_owned() } else { format!("{name}({})", sizes.join(", ")) }
}

impl Session<'_> {
    pub fn column_type(&self, node: &Node) -> Read<Type> {
        let bare = Call { callee: node.clone(), arguments: vec![], keywords: vec![], block: None };
        let call = node.as_call().unwrap_or(&bare);
        match self.type_of_call(call) {
            Err(Stop::Unknown(_)) => Ok(Type::unknown()),
            known => known,
        }
    }

    fn type_of_call(&self, call: &Call) -> Read<Type> {
        if let (Some("with_variant"), Some(general)) = (call.name(), call.receiver()) {
            let arguments = Arguments::of(call, &["type_"])?;
            let mut engines = arguments.rest.iter().chain(arguments.get("dialect_name"));
            let is_ours = engines.any(|it| it.as_str() == Some(prefix(self.out.dialect())));
            return self.column_type(if is_ours { arguments.required("type_")? } else { general });
        }
        let path = call.callee.dotted().unwrap_or_default();
        let module =
            ["postgresql", "mysql"].into_iter().find(|it| path.split('.').any(|p| p == *it));
        let name = library_name(&call.callee).ok_or_else(|| unread("its type"))?;
        match name {
            "Enum" | "ENUM" => self.enum_type(call),
            "ARRAY" => self.array(call),
            "Boolean" | "BOOLEAN" => self.boolean(call),
            "SET" => Ok(format!("SET({})", self.strings(&call.arguments)?).into()),
            _ if PLAIN.split(' ').any(|it| it == name) => Ok(name.to_owned().into()),
            _ => {
                let families = [Self::number, Self::characters, Self::moment, Self::other];
                let mut found = families.iter().map(|it| it(self, name, module, call).transpose());
                found.find_map(|it| it).ok_or_else(|| unread("its type"))?.map(Type::from)
            }
        }
    }

    fn array(&self, call: &Call) -> Read<Type> {
        let arguments = Arguments::of(call, &["item_type"])?;
        let item = self.column_type(arguments.required("item_type")?)?;
        if item.sql == UNKNOWN_TYPE {
            return Ok(item);
        }
        let (element, collation) =
            item.sql.split_at(item.sql.find(" COLLATE").unwrap_or(item.sql.len()));
        Ok(Type {
            sql: format!("{element}[]{collation}"),
            enumeration: item.enumeration,
            check: None,
        })
    }

    fn boolean(&self, call: &Call) -> Read<Type> {
        let arguments = Arguments::of(call, &["create_constraint", "name"])?;
        let is_checked = arguments.flag("create_constraint")? && !self.is_postgres();
        let check = is_checked.then(|| (arguments.get("name").cloned(), "0, 1".to_owned()));
        let sql = if self.is_mysql() { "BOOL" } else { "BOOLEAN" };
        Ok(Type { sql: sql.to_owned(), enumeration: None, check })
    }

    fn number(&self, name: &str, _: Option<&str>, call: &Call) -> Read<Option<String>> {
        let dialect = self.out.dialect();
        let (sql, parameters): (&str, &[&str]) = match name {
            "Integer" | "INTEGER" | "INT" => ("INTEGER", &["display_width"]),
            "BigInteger" | "BIGINT" => ("BIGINT", &["display_width"]),
            "SmallInteger" | "SMALLINT" => ("SMALLINT", &["display_width"]),
            "TINYINT" | "MEDIUMINT" => (name, &["display_width"]),
            "Numeric" | "NUMERIC" => ("NUMERIC", &["precision", "scale"]),
            "DECIMAL" => (name, &["precision", "scale"]),
            "Float" | "FLOAT" if dialect == Dialect::Sqlite => ("FLOAT", &[]),
            "Float" => ("FLOAT", &["precision"]),
            "FLOAT" if !self.is_mysql() => (name, &["precision"]),
            "FLOAT" => (name, &["precision", "scale"]),
            "Double" if dialect == Dialect::Postgres => ("DOUBLE PRECISION", &[]),
            "Double" => ("DOUBLE", &[]),
            "DOUBLE_PRECISION" => ("DOUBLE PRECISION", &[]),
            "DOUBLE" | "REAL" => (name, &[]),
            _ => return Ok(None),
        };
        let arguments = Arguments::of(call, parameters)?;
        let shown = parameters.iter().filter(|it| self.is_mysql() || **it != "display_width");
        let mut sizes = shown.map(|it| arguments.number(it)).collect::<Read<Vec<_>>>()?;
        if !self.is_mysql() {
            return Ok(Some(sized(sql, &sizes)));
        }
        if matches!(name, "DOUBLE" | "REAL") {
            let both = Arguments::of(call, &["precision", "scale"])?;
            let both = both.number("precision")?.zip(both.number("scale")?);
            sizes.extend(both.into_iter().flat_map(|it| [Some(it.0), Some(it.1)]));
        }
        let signs =
            [arguments.words("unsigned", " UNSIGNED")?, arguments.words("zerofill", " ZEROFILL")?];
        Ok(Some(sized(sql, &sizes) + &signs.concat()))
    }

    fn characters(&self, name: &str, _: Option<&str>, call: &Call) -> Read<Option<String>> {
        let sql = match name {
            "String" | "Unicode" | "AutoString" => "VARCHAR",
            "Text" | "UnicodeText" => "TEXT",
            "VARCHAR" | "CHAR" | "NCHAR" | "NVARCHAR" | "TEXT" => name,
            "TINYTEXT" | "MEDIUMTEXT" | "LONGTEXT" => name,
            _ => return Ok(None),
        };
        let arguments = Arguments::of(call, &["length", "collation"])?;
        let fallback = (name == "AutoString" && self.is_mysql()).then_some(255);
        let length = arguments.number("length")?.or(fallback);
        if self.is_mysql() && sql.ends_with("VARCHAR") && length.is_none() {
            return refused(
                format!("SQLAlchemy cannot write `{name}` for MySQL without a length"),
                "give it one, as in `sa.String(255)`, or use `sa.Text`",
            );
        }
        let mut sql = sized(sql, &[length]);
        let charset = arguments.text("charset")?.filter(|_| self.is_mysql());
        sql.extend(charset.map(|it| format!(" CHARACTER SET {it}")));
        let collation = arguments.text("collation")?;
        let quoted = |it: &str| if self.is_mysql() { it.to_owned() } else { self.out.name(it) };
        sql.extend(collation.map(|it| format!(" COLLATE {}", quoted(it))));
        Ok(Some(sql))
    }

    fn moment(&self, name: &str, module: Option<&str>, call: &Call) -> Read<Option<String>> {
        let sql = match name {
            "Date" | "DATE" => return Ok(Some("DATE".to_owned())),
            "Interval" if !self.is_postgres() => return Ok(Some("DATETIME".to_owned())),
            "Interval" | "INTERVAL" => {
                let arguments = Arguments::of(call, &[])?;
                let fields = arguments.text("fields")?.map(|it| format!(" {it}"));
                let precision =
                    arguments.number("precision")?.or(arguments.number("second_precision")?);
                return Ok(Some(sized(
                    &format!("INTERVAL{}", fields.unwrap_or_default()),
                    &[precision],
                )));
            }
            "DateTime" | "UTCDateTime" if self.is_postgres() => "TIMESTAMP",
            "DateTime" | "UTCDateTime" => "DATETIME",
            "Time" => "TIME",
            "DATETIME" | "TIMESTAMP" | "TIME" => name,
            _ => return Ok(None),
        };
        let digits = if module == Some("mysql") { "fsp" } else { "precision" };
        let arguments = Arguments::of(call, &["timezone", digits])?;
        let is_own = module == Some(prefix(self.out.dialect()));
        let sql = sized(sql, &[arguments.number(digits)?.filter(|_| is_own)]);
        let has_zone = self.is_postgres() && (arguments.flag("timezone")? || name == "UTCDateTime");
        Ok(Some(if has_zone { sql + " WITH TIME ZONE" } else { sql }))
    }

    fn other(&self, name: &str, _: Option<&str>, call: &Call) -> Read<Option<String>> {
        let arguments = Arguments::of(call, &["length", "varying"])?;
        Ok(Some(match name {
            "LargeBinary" | "PickleType" if self.is_postgres() => "BYTEA".to_owned(),
            "LargeBinary" | "BLOB" if self.is_mysql() => {
                sized("BLOB", &[arguments.number("length")?])
            }
            "LargeBinary" | "PickleType" | "BLOB" => "BLOB".to_owned(),
            "BINARY" | "VARBINARY" => sized(name, &[arguments.number("length")?]),
            "BIT" => {
                let sql = if arguments.flag("varying")? { "BIT VARYING" } else { name };
                sized(sql, &[arguments.number("length")?])
            }
            "Uuid" | "GUID" if self.is_postgres() => {
                if arguments.choice("native_uuid")? == Some(false) { "CHAR(32)" } else { "UUID" }
                    .to_owned()
            }
            // On MariaDB it depends on the versions of SQLAlchemy and of the server.
            "Uuid" | "GUID" if self.out.dialect() != Dialect::MariaDb => "CHAR(32)".to_owned(),
            _ => return Ok(None),
        }))
    }
}
