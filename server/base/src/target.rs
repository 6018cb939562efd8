//! The database engine that a history runs on.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Dialect {
    #[serde(rename = "postgresql")]
    Postgres,
    MySql,
    MariaDb,
    Sqlite,
}

impl Dialect {
    pub const ALL: [Self; 4] = [Self::Postgres, Self::MySql, Self::MariaDb, Self::Sqlite];

    /// The spelling in flags, config and JSON.
    pub fn id(self) -> &'static str {
        match self {
            Self::Postgres => "postgresql",
            Self::MySql => "mysql",
            Self::MariaDb => "mariadb",
            Self::Sqlite => "sqlite",
        }
    }

    /// The newest release that is modelled, assumed when a project names none.
    pub fn newest(self) -> Version {
        match self {
            Self::Postgres => Version(18, 0, 0),
            Self::MySql => Version(9, 6, 0),
            Self::MariaDb => Version(12, 0, 0),
            Self::Sqlite => Version(3, 54, 0),
        }
    }

    /// The major versions that are modelled, where the model is known to end.
    pub fn modelled(self) -> Option<RangeInclusive<u16>> {
        match self {
            Self::Postgres => Some(12..=self.newest().0),
            Self::MySql => Some(8..=self.newest().0),
            Self::MariaDb | Self::Sqlite => None,
        }
    }

    /// One name, always quoted.
    pub fn quote_name(self, name: &str) -> String {
        let mark = if self.is_mysql_family() { "`" } else { "\"" };
        format!("{mark}{}{mark}", name.replace(mark, &mark.repeat(2)))
    }

    pub fn quote_string(self, text: &str) -> String {
        let backslash = if self.is_mysql_family() { "\\\\" } else { "\\" };
        format!("'{}'", text.replace('\\', backslash).replace('\'', "''"))
    }

    pub fn is_mysql_family(self) -> bool {
        matches!(self, Self::MySql | Self::MariaDb)
    }
}

impl fmt::Display for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Postgres => "PostgreSQL",
            Self::MySql => "MySQL",
            Self::MariaDb => "MariaDB",
            Self::Sqlite => "SQLite",
        })
    }
}

impl FromStr for Dialect {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let id = match text.to_ascii_lowercase().as_str() {
            "postgres" => "postgresql".to_owned(),
            "sqlite3" => "sqlite".to_owned(),
            other => other.to_owned(),
        };
        let found = Self::ALL.into_iter().find(|dialect| dialect.id() == id);
        found.ok_or_else(|| {
            format!("unknown dialect `{text}`: use postgresql, mysql, mariadb or sqlite")
        })
    }
}

/// Major, minor and patch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version(pub u16, pub u16, pub u16);

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self(major, 0, 0) => write!(f, "{major}"),
            Self(major, minor, 0) => write!(f, "{major}.{minor}"),
            Self(major, minor, patch) => write!(f, "{major}.{minor}.{patch}"),
        }
    }
}

impl FromStr for Version {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parts: Result<Vec<u16>, _> = text.split('.').map(str::parse).collect();
        match parts.as_deref() {
            Ok(&[major]) => Ok(Self(major, 0, 0)),
            Ok(&[major, minor]) => Ok(Self(major, minor, 0)),
            Ok(&[major, minor, patch]) => Ok(Self(major, minor, patch)),
            _ => Err(format!("`{text}` is not a version: write it like 17, 8.4 or 3.40.1")),
        }
    }
}

/// An engine at a version. Where the dialect is unknown there is no target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    pub dialect: Dialect,
    pub version: Version,
}

impl Target {
    pub fn newest(dialect: Dialect) -> Self {
        Self { dialect, version: dialect.newest() }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.dialect, self.version)
    }
}
