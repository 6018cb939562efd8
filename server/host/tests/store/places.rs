//! Links, and folders that cannot be written.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::os::unix::process::CommandExt;
use std::process::Command;

use forewarn_host::Store;
use tempfile::TempDir;

use crate::worker::Worker;
use crate::{Project, agent, note, notes};

#[test]
fn a_state_folder_that_is_a_link_is_refused() {
    let (project, elsewhere) = (Project::new(), TempDir::new().unwrap());
    fs::write(elsewhere.path().join("store.db"), "theirs").unwrap();
    symlink(elsewhere.path(), project.root().join(".forewarn")).unwrap();
    for error in [Store::open(project.root()).err(), Store::existing(project.root()).err()] {
        assert!(error.unwrap().to_string().contains("is a link or a file, and must be a folder"));
    }
    assert_eq!(fs::read_dir(elsewhere.path()).unwrap().count(), 1);
    assert_eq!(fs::read_to_string(elsewhere.path().join("store.db")).unwrap(), "theirs");
}

#[test]
fn nothing_is_written_through_a_link_in_the_state_folder() {
    let endings = ["", "-wal", "-shm", "-journal", ".new", ".new-wal", ".new-journal"];
    let names = endings.map(|it| format!("store.db{it}"));
    for name in names.iter().map(String::as_str).chain([".gitignore", "store.lock"]) {
        for (text, has_store) in [(None, false), (Some(""), true), (Some("theirs"), false)] {
            let project = if has_store { Project::with_notes(0) } else { Project::new() };
            let target = project.root().join("target");
            text.inspect(|it| fs::write(&target, it).unwrap());
            fs::create_dir_all(project.file("")).unwrap();
            let _ = fs::remove_file(project.file(name));
            symlink(&target, project.file(name)).unwrap();
            let store = project.store();
            store.append(&agent("s"), &note("new")).unwrap();
            assert_eq!(notes(&store), ["new"], "{name}");
            assert_eq!(fs::read_to_string(&target).ok().as_deref(), text, "{name}");
        }
    }
}

/// What a process that may not write in the project says of each job.
fn without_write_access<const N: usize>(project: &Project, jobs: [&str; N]) -> [String; N] {
    const NOBODY: u32 = 65534;
    let set_modes = |folders: u32, files: u32| {
        let inner =
            fs::read_dir(project.file("")).into_iter().flatten().map(|it| it.unwrap().path());
        for path in inner.chain([project.file(""), project.root().to_owned()]) {
            let mode = if path.is_dir() { folders } else { files };
            let _ = fs::set_permissions(path, Permissions::from_mode(mode));
        }
    };
    // Modes do not bind root, and another user may not reach this program where it is.
    let is_root = project.root().metadata().unwrap().uid() == 0;
    let (own, copy) = (std::env::current_exe().unwrap(), project.root().join("worker"));
    assert!(!is_root || Command::new("cp").args([&own, &copy]).status().unwrap().success());
    set_modes(0o555, 0o444);
    let said = jobs.map(|job| {
        let mut program = Command::new(if is_root { &copy } else { &own });
        if is_root {
            program.uid(NOBODY).gid(NOBODY);
        }
        Worker::of(program, project.root(), job).finish().concat()
    });
    set_modes(0o755, 0o644);
    said
}

#[test]
fn a_read_only_store_is_read_and_says_why_it_is_not_written() {
    for has_log in [true, false] {
        let project = Project::with_notes(2);
        if !has_log {
            project.assert_sound();
        }
        let [read, written] = without_write_access(&project, ["read s 1", "hook s 1"]);
        assert_eq!(read, "0 1");
        assert!(written.contains("it is read-only, so nothing can be recorded"), "{written}");
        assert_eq!((notes(&project.store()).len(), project.set_aside()), (2, vec![]));
    }
}

#[test]
fn a_read_only_project_says_why_its_store_is_not_made_or_set_aside() {
    let [said] = without_write_access(&Project::new(), ["hook s 1"]);
    assert!(said.contains("it is read-only"), "{said}");

    let project = Project::with_notes(1);
    fs::write(project.file("store.db"), "garbage").unwrap();
    let [said] = without_write_access(&project, ["read s 1"]);
    assert!(said.contains("damaged") && said.contains("cannot be set aside"), "{said}");
}
