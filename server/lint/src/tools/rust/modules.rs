//! Whether `cargo fmt` reaches a file. It follows `mod` lines, so a test's sample is not its own.

use std::path::{Path, PathBuf};

use forewarn_base::Snapshot;
use regex::Regex;

/// The crate root that leads to a file, by plain `mod` lines that are not marked to be skipped.
pub(super) fn root_of<'a>(
    files: &dyn Snapshot,
    roots: &[&'a Path],
    path: &Path,
) -> Option<&'a Path> {
    if let Some(root) = roots.iter().find(|it| **it == path) {
        return Some(root);
    }
    let module =
        if path.ends_with("mod.rs") { path.parent()?.into() } else { path.with_extension("") };
    let (dir, name) = (module.parent()?, module.file_name()?.to_str()?);
    let line = format!(
        r"(?m)^\s*((?:#\[[^\]]*\]\s*|//.*\n\s*)*)(?:pub(?:\([^)]*\))?\s+)?mod\s+(?:r#)?{}\s*;",
        regex::escape(name)
    );
    let line = Regex::new(&line).ok()?;
    let declares = |parent: &PathBuf| {
        let text = files.text(parent).unwrap_or_default();
        line.captures_iter(&text).any(|it| !it[1].contains("rustfmt::skip"))
    };
    let beside = roots.iter().filter(|it| it.parent() == Some(dir)).map(|it| it.to_path_buf());
    let parents = beside.chain([dir.join("mod.rs"), dir.with_added_extension("rs")]);
    parents.filter(|it| it != path).filter(declares).find_map(|it| root_of(files, roots, &it))
}

#[cfg(test)]
mod tests {
    use forewarn_base::MemorySnapshot;

    use super::*;

    #[test]
    fn only_declared_modules_are_reached() {
        let mut files = MemorySnapshot::default();
        let root = "//! Docs.\r\npub(crate) mod a;\r\n#[rustfmt::skip]\r\n// Why.\r\nmod made;\r\n// mod old;\r\n";
        files.insert("/p/src/lib.rs", root);
        files.insert("/p/src/a.rs", "#[cfg(unix)] mod r#type;");
        files.insert("/p/src/made.rs", "mod b;");
        let roots = [Path::new("/p/src/lib.rs")];
        let is_reached =
            |name: &str| root_of(&files, &roots, &Path::new("/p").join(name)).is_some();
        assert!(["src/lib.rs", "src/a.rs", "src/a/type/mod.rs"].into_iter().all(is_reached));
        assert!(
            !["src/made.rs", "src/made/b.rs", "src/old.rs", "tests/ui/a.rs"]
                .into_iter()
                .any(is_reached)
        );
    }
}
