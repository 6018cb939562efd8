//! The facts that are kept between runs.

use std::fs;

use super::{only_run, shop};
use crate::project::assert_has;

const FACTS: &str = ".forewarn/cache/facts";

#[test]
fn only_reports_fill_it_and_no_state_of_it_changes_a_result() {
    let project = shop();
    let checked = project.json("check");
    assert!(!project.path(".forewarn").exists());
    let cold = project.json("review");
    let filled = fs::read(project.path(FACTS)).unwrap();
    assert_eq!((project.json("review"), project.json("check")), (cold.clone(), checked));
    let mut flipped = filled.clone();
    flipped[filled.len() / 2] ^= 1;
    for damaged in
        [&flipped[..], &filled[..filled.len() - 1], b"", b"someone else's file, and long"]
    {
        project.write(FACTS, damaged);
        assert_eq!(project.json("review"), cold);
        assert_eq!(fs::read(project.path(FACTS)).unwrap(), filled);
    }
}

#[test]
fn clearing_it_leaves_the_runs() {
    let project = shop();
    assert_has(&project.run("cache clear").stdout, "empty already");
    project.run("review");
    let size = fs::metadata(project.path(FACTS)).unwrap().len();
    assert_eq!(project.json_in("app", "cache clear")["clearedBytes"], size);
    assert!(!project.path(".forewarn/cache").exists());
    assert_has(&only_run(&project), "review");
}

#[cfg(unix)]
#[test]
fn a_link_in_its_place_is_not_followed() {
    let project = shop();
    project.write("../elsewhere/facts", "kept");
    project.write(".forewarn/.gitignore", "*\n");
    let cache = project.path(".forewarn/cache");
    std::os::unix::fs::symlink(project.path("../elsewhere"), &cache).unwrap();
    assert_eq!((project.run("review").status, project.run("cache clear").status), (1, 0));
    assert_eq!((project.read("../elsewhere/facts"), cache.exists()), ("kept".into(), false));
}
