//! SQL in strings and in query files.

use std::path::Path;
use std::sync::Arc;

use forewarn_code::Parsed;

use super::{Tables, Usage};

#[derive(Debug, Default)]
pub(super) struct Facts {}

pub(super) fn reads(path: &Path) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case("sql"))
}

pub(super) fn in_code(_file: &Parsed<'_>) -> Facts {
    Facts::default()
}

pub(super) fn in_text(_path: &Path, _text: &Arc<str>) -> Facts {
    Facts::default()
}

pub(super) fn resolve(_path: &Arc<Path>, _facts: &Facts, _tables: &Tables, _usage: &mut Usage) {}
