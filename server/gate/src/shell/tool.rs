//! A call of one of our MCP tools, read as the command line that does the same.

use std::path::{Path, PathBuf};

use forewarn_base::Snapshot;
use serde_json::Value;

use super::judge::losing_batch;
use super::{Reading, Scaffolding};

/// `place` makes a path absolute from `cwd`, which takes a look at the disk's links.
pub fn read_tool(
    command: &str,
    arguments: &Value,
    files: &dyn Snapshot,
    (cwd, place): (&Path, &dyn Fn(&str) -> PathBuf),
) -> Reading {
    let mut reading = Reading::default();
    let operands =
        ["action", "mode", "name", "names"].iter().flat_map(|it| strings(&arguments[it]));
    let words: Vec<&str> = [command].into_iter().chain(operands).collect();
    let owned = |words: &[&str]| Vec::from_iter(words.iter().map(ToString::to_string));
    if let ["skill", "load", names @ ..] = &words[..] {
        reading.loads = owned(names);
    }
    reading.ours.push(owned(&words));
    let writes_batch =
        command == "propose" && (arguments["write"] == true || arguments["confirm"].is_string());
    if writes_batch {
        let file = arguments["path"].as_str().map(|it| cwd.join(it));
        let text = file.and_then(|it| files.text(&it).ok()).unwrap_or_default();
        let filed = serde_json::from_str(&text).unwrap_or_default();
        let batches = [arguments, &arguments["batch"], &filed];
        reading.objections.extend(batches.into_iter().find_map(losing_batch));
    }
    if writes_batch && arguments["dryRun"] != true || command == "new-migration" {
        let path = |key: &str| arguments[key].as_str().map(place);
        let from = path("near").unwrap_or_else(|| cwd.to_owned());
        reading.scaffolds.push(Scaffolding { from, dir: path("dir") });
    }
    reading
}

/// One string, or each of a list.
fn strings(value: &Value) -> impl Iterator<Item = &str> {
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    items.iter().filter_map(Value::as_str)
}
