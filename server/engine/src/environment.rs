//! The variables that the programs we start inherit.

use std::collections::BTreeMap;
use std::ffi::OsString;

use forewarn_migrations::running::Secrets;

/// Without those that are not Unicode.
pub(crate) fn variables() -> BTreeMap<String, String> {
    let text = |(name, value): (OsString, OsString)| {
        Some((name.into_string().ok()?, value.into_string().ok()?))
    };
    std::env::vars_os().filter_map(text).collect()
}

/// To mask in what such a program prints.
pub(crate) fn secrets() -> Secrets {
    Secrets::of_environment(&variables())
}
