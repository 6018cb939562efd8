//! The commands in `bash.txt` only write files, under relative paths. Each is run by bash with the
//! GNU tools in a temporary folder, which must then hold what was foreseen.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use forewarn_gate::Applied;
use forewarn_gate::shell::{Surroundings, read};

use crate::{project, project_files};

fn commands() -> impl Iterator<Item = &'static str> {
    include_str!("bash.txt").split("\n$ ").skip(1)
}

fn on_disk(dir: &Path, files: &mut BTreeMap<PathBuf, String>) {
    for path in fs::read_dir(dir).unwrap().map(|it| it.unwrap().path()) {
        if path.is_dir() {
            on_disk(&path, files);
        } else if path.extension().is_none_or(|it| it != "bak") {
            files.insert(path.clone(), fs::read_to_string(path).unwrap());
        }
    }
}

#[test]
fn bash_writes_what_was_foreseen() {
    let mut wrong = Vec::new();
    for command in commands() {
        let folder = tempfile::tempdir().unwrap();
        let (dir, mut foreseen) = (folder.path(), BTreeMap::new());
        for (name, text) in project_files() {
            fs::create_dir_all(dir.join(name).parent().unwrap()).unwrap();
            fs::write(dir.join(name), text).unwrap();
            foreseen.insert(dir.join(name), text.to_owned());
        }
        let files = &project(dir);
        let changes =
            read(command, &Surroundings { dir, home: None, files, is_powershell: false }).changes;
        assert!(!changes.is_empty(), "no change was foreseen for {command}");
        for change in changes {
            match change.applied(files) {
                Applied::Text(text) => drop(foreseen.insert(change.path, text)),
                Applied::Gone => foreseen.retain(|path, _| !path.starts_with(&change.path)),
                Applied::Unknown => drop(foreseen.insert(change.path, "(unknown)".into())),
            }
        }
        let mut bash = Command::new("bash");
        bash.args(["-c", command]).current_dir(dir).env_clear().env("LC_ALL", "C.UTF-8");
        bash.env("PATH", std::env::var_os("PATH").unwrap()).output().unwrap();
        let mut real = BTreeMap::new();
        on_disk(dir, &mut real);
        if let Some(path) =
            real.keys().chain(foreseen.keys()).find(|it| real.get(*it) != foreseen.get(*it))
        {
            wrong.push(format!(
                "$ {command}\n  {path:?} is {:?}\n  not {:?}",
                real.get(path),
                foreseen.get(path)
            ));
        }
    }
    assert!(wrong.is_empty(), "{} differ:\n{}", wrong.len(), wrong.join("\n"));
}
