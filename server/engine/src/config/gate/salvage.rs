//! The gate's tables in a file that is not valid TOML. One slip must not switch every rule off.

use std::sync::Arc;

use forewarn_base::Snapshot;
use forewarn_gate::policy::Settings;
use toml::de::DeTable;

use crate::config::Config;

/// Reads each table that is valid by itself.
pub(in crate::config) fn salvage(config: &mut Config, files: &dyn Snapshot, source: &str) {
    let mut starts = vec![0];
    let mut offset = 0;
    for line in source.split_inclusive('\n') {
        starts.extend(starts_table(line).then_some(offset));
        offset += line.len();
    }
    starts.push(offset);
    let (mut gate, reported) = (None, config.mistakes.len());
    for bounds in starts.windows(2) {
        // Spaces stand for what comes before it, so that ranges hold.
        let alone = " ".repeat(bounds[0]) + &source[bounds[0]..bounds[1]];
        let Ok(top) = DeTable::parse(&alone) else { continue };
        if let Some(table) = top.get_ref().get("gate").and_then(|it| it.get_ref().as_table()) {
            let new = || Settings { file: config.path.clone(), ..Settings::default() };
            super::add_to(gate.get_or_insert_with(new), config, files, table);
        }
    }
    // They may only follow from the slip.
    config.mistakes.truncate(reported);
    config.gate = gate.map(Arc::new);
}

/// A category's steps stay with it.
fn starts_table(line: &str) -> bool {
    let Some(header) = line.trim_start().strip_prefix('[') else { return false };
    let name = header.trim_start_matches(['[', ' ']);
    name.starts_with(char::is_alphabetic) && !name.starts_with("gate.categories.")
}
