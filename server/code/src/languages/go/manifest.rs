//! `go.mod` and `go.work`, as far as they say where a module's code is.

use std::path::{Path, PathBuf};

use forewarn_base::folded;

#[derive(Default)]
pub(super) struct Manifest {
    pub module: Option<String>,
    pub required: Vec<String>,
    /// The folders that a workspace uses.
    pub used: Vec<PathBuf>,
    /// Modules, each with the folder that stands in for it.
    pub replaced: Vec<(String, PathBuf)>,
}

impl Manifest {
    pub(super) fn parse(text: &str, dir: &Path) -> Self {
        let (mut manifest, mut block) = (Self::default(), None);
        for line in text.split(['\n', '\r']) {
            let code = line.split("//").next().unwrap_or_default();
            let words = code.split_whitespace().map(|it| it.trim_matches(['"', '`']));
            match block.into_iter().chain(words).collect::<Vec<&str>>()[..] {
                [verb, "("] => block = Some(verb),
                [_, ")"] => block = None,
                ["module", path] => manifest.module = Some(path.into()),
                ["require", path, ..] => manifest.required.push(path.into()),
                ["use", folder] => manifest.used.push(folded(&dir.join(folder))),
                ["replace", path, .., "=>", folder] => {
                    manifest.replaced.push((path.into(), folded(&dir.join(folder))));
                }
                _ => {}
            }
        }
        manifest
    }
}
