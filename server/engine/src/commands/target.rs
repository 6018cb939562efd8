//! The options that the commands on migrations share.

use clap::Args;
use forewarn_base::{Dialect, Version};
use forewarn_migrations::{Settings, Tool};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

/// Overrides for what is otherwise detected.
#[derive(Clone, Copy, Debug, Default, Args, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TargetArgs {
    /// The database: postgresql, mysql, mariadb or sqlite
    #[arg(long)]
    dialect: Option<Dialect>,
    /// The database's version, such as 17, 8.4 or 3.40.1
    #[arg(long, value_name = "VERSION")]
    #[serde(deserialize_with = "version", serialize_with = "as_text")]
    db_version: Option<Version>,
    /// The migration tool, such as goose, flyway or plain
    #[arg(long, value_name = "NAME")]
    pub(super) tool: Option<Tool>,
}

impl TargetArgs {
    pub(super) fn settings(self) -> Settings {
        Settings { tool: self.tool, dialect: self.dialect, version: self.db_version }
    }
}

fn as_text<S: Serializer>(version: &Option<Version>, serializer: S) -> Result<S::Ok, S::Error> {
    version.map(|it| it.to_string()).serialize(serializer)
}

fn version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Version>, D::Error> {
    let text = match Value::deserialize(deserializer)? {
        Value::Null => return Ok(None),
        Value::String(text) => text,
        other => other.to_string(),
    };
    text.parse().map(Some).map_err(serde::de::Error::custom)
}
