//! Shell commands, which are read over files in memory and never run. `P` in front is PowerShell.

use std::path::Path;
use std::sync::LazyLock;

use forewarn_base::MemorySnapshot;
use forewarn_gate::shell::{Surroundings, read};

const ROOT: &str = "/app";

static FILES: LazyLock<MemorySnapshot> = LazyLock::new(|| {
    let (mut files, all) =
        (MemorySnapshot::default(), include_str!("../../server/gate/tests/shell/project.txt"));
    for (name, text) in all.split("=== ").filter_map(|it| it.split_once('\n')) {
        files.insert(Path::new(ROOT).join(name), text);
    }
    files
});

pub(crate) fn check(input: &str) {
    let (command, is_powershell) = input.strip_prefix('P').map_or((input, false), |it| (it, true));
    let (dir, home) = (Path::new(ROOT), Some(Path::new("/home/me")));
    let reading = read(command, &Surroundings { dir, home, files: &*FILES, is_powershell });
    assert!(reading.changes.iter().all(|it| it.path.has_root()));
    assert!(reading.invocations.iter().all(|it| it.command.chars().count() < 250));
}
