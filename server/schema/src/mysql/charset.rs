//! Character sets and collations.

use forewarn_sql::ast::TableOption;
use smol_str::{SmolStr, format_smolstr};

use crate::catalog::{Column, Relation};
use crate::replay::Context;

/// By the most bytes that a character takes.
const CHARSETS: [&str; 4] = [
    "armscii8 ascii binary cp1250 cp1251 cp1256 cp1257 cp850 cp852 cp866 dec8 geostd8 greek hebrew \
     hp8 keybcs2 koi8r koi8u latin1 latin2 latin5 latin7 macce macroman swe7 tis620",
    "big5 cp932 euckr gb2312 gbk sjis ucs2",
    "eucjpms ujis utf8mb3",
    "gb18030 utf16 utf16le utf32 utf8mb4",
];

#[derive(Clone, Debug)]
pub(super) struct Encoding {
    pub charset: SmolStr,
    /// Empty for the character set's default.
    pub collation: SmolStr,
    /// It is the database's default, which the history does not set.
    pub assumed: bool,
}

fn width_of(charset: &str) -> Option<u32> {
    (1..).zip(CHARSETS).find(|it| it.1.split(' ').any(|it| it == charset)).map(|it| it.0)
}

/// `utf8` is another name for `utf8mb3`.
fn canonical(name: &str) -> SmolStr {
    let name = name.trim_matches(['\'', '"', '`']).to_lowercase();
    match name.strip_prefix("utf8") {
        Some(rest) if !rest.starts_with("mb") => format_smolstr!("utf8mb3{rest}"),
        _ => name.into(),
    }
}

fn charset_of(collation: &str) -> Option<&str> {
    collation.split('_').next().filter(|it| width_of(it).is_some())
}

impl Encoding {
    /// None if neither names a character set.
    pub fn written(charset: Option<&str>, collation: Option<&str>) -> Option<Self> {
        let collation = collation.map(canonical).filter(|it| it != "default").unwrap_or_default();
        let charset = charset.map(canonical).filter(|it| it != "default");
        let charset = charset.or(charset_of(&collation).map(SmolStr::from))?;
        Some(Self { charset, collation, assumed: false })
    }

    pub fn in_options(options: &[&TableOption]) -> Option<Self> {
        let value = |name| options.iter().rfind(|it| it.name == name).map(|it| it.value.as_str());
        Self::written(value("charset"), value("collate"))
    }

    pub fn of_table(table: &Relation) -> Self {
        let assumed = Self { charset: "utf8mb4".into(), collation: "".into(), assumed: true };
        Self::written(table.option("charset"), table.option("collate")).unwrap_or(assumed)
    }

    pub fn of(table: &Relation, column: &Column) -> Self {
        let own = Self::written(column.charset.as_deref(), column.collation.as_deref());
        let encoding = own.unwrap_or_else(|| Self::of_table(table));
        Self { assumed: encoding.assumed || column.charset_assumed, ..encoding }
    }

    /// The most bytes that a character takes.
    pub fn width(&self) -> u32 {
        width_of(&self.charset).unwrap_or(1)
    }

    /// The collation by its name on MySQL 8.
    pub fn full_collation(&self) -> SmolStr {
        match self.charset.as_str() {
            _ if !self.collation.is_empty() => self.collation.clone(),
            "utf8mb4" => "utf8mb4_0900_ai_ci".into(),
            "latin1" => "latin1_swedish_ci".into(),
            "binary" => "binary".into(),
            other => format_smolstr!("{other}_general_ci"),
        }
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.full_collation() == other.full_collation()
    }

    pub fn give_to(&self, column: &mut Column) {
        column.charset = Some(self.charset.clone());
        column.collation = Some(self.collation.clone()).filter(|it| !it.is_empty());
        column.charset_assumed = self.assumed;
    }

    pub fn make_default_of(&self, table: &mut Relation) {
        table.options.retain(|it| it.0 != "collate");
        table.set_option("charset", &self.charset);
        if !self.collation.is_empty() {
            table.set_option("collate", &self.collation);
        }
    }
}

/// Refuses a character set that does not exist, or a collation of another one.
pub(super) fn check(cx: &mut Context<'_>, charset: Option<&str>, collation: Option<&str>) {
    let Some(encoding) = Encoding::written(charset, collation).filter(|_| charset.is_some()) else {
        return;
    };
    let Encoding { charset, collation, .. } = &encoding;
    if width_of(charset).is_none() {
        cx.refuse(format!("there is no character set `{charset}`")).help("use `utf8mb4`");
    } else if let Some(other) = charset_of(collation).filter(|it| it != charset) {
        cx.refuse(format!("collation `{collation}` is for `{other}`, not for `{charset}`"))
            .help("name only the collation, which implies its character set");
    }
}

/// The collation that a column has, said or not. None if it holds no text.
pub(crate) fn collation_of(table: &Relation, column: &Column) -> Option<String> {
    super::types::is_textual(&column.ty)
        .then(|| Encoding::of(table, column).full_collation().into())
}

/// The table options that give a table its default character set and collation.
pub(crate) fn default_encoding(table: &Relation) -> String {
    let Encoding { charset, collation, .. } = Encoding::of_table(table);
    let collation =
        if collation.is_empty() { String::new() } else { format!(" COLLATE={collation}") };
    format!("DEFAULT CHARSET={charset}{collation}")
}
