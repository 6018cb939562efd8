//! The state of the files, on real repositories.
#![cfg(unix)]

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use forewarn_gate::Tree;
use forewarn_host::{file_digest, state_dir, tree_now};
use tempfile::TempDir;

const COMMIT: &str = "git add -A && git commit -qm step";
const NOTHING: [&str; 0] = [];

struct Folder {
    top: TempDir,
    root: PathBuf,
}

impl Folder {
    /// The project is `root`, under the folder in which scripts run.
    fn made_by(script: &str, root: &str) -> Self {
        let top = TempDir::new().unwrap();
        let folder = Self { root: top.path().join(root), top };
        folder.sh(script);
        folder
    }

    fn repository() -> Self {
        let files = "echo a >a; echo b >b; ln -s a link; echo '*.log' >.gitignore";
        Self::made_by(&format!("git init -q; {files}; {COMMIT}"), "")
    }

    fn sh(&self, script: &str) {
        let mut sh = Command::new("sh");
        sh.env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap())
            .env("GIT_CONFIG_NOSYSTEM", "1");
        for who in ["AUTHOR", "COMMITTER"] {
            sh.env(format!("GIT_{who}_NAME"), "test")
                .env(format!("GIT_{who}_EMAIL"), "t@example.com");
        }
        let output = sh.args(["-ec", script]).current_dir(self.top.path()).output().unwrap();
        assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
    }

    fn tree(&self) -> Tree {
        tree_now(&self.root, None)
    }

    fn changed_by(&self, script: &str) -> Vec<String> {
        let before = self.tree();
        self.sh(script);
        let after = tree_now(&self.root, Some(&before));
        assert_eq!(before.commit, after.commit);
        before.changed_in(&after).into_iter().map(String::from).collect()
    }
}

#[test]
fn committing_touching_and_staging_change_nothing() {
    let folder = Folder::repository();
    assert!(folder.tree().commit.is_some() && folder.tree().files.is_empty());
    folder.sh("mkdir .forewarn; echo 2 >a; echo new >'ü \"n\"'; rm b");
    assert_eq!(Vec::from_iter(folder.tree().files.into_keys()), ["a", "b", "ü \"n\""]);
    for script in [
        "touch -t 200101010000 a .gitignore; rm link; ln -s a link",
        "git add -A",
        "git rm -q --cached .gitignore",
        "echo 1 >out.log; mkdir __pycache__; echo 1 >.forewarn/x; echo 1 >__pycache__/x",
        COMMIT,
        "git worktree add -q copy",
    ] {
        assert_eq!(folder.changed_by(script), NOTHING, "{script}");
    }
}

#[test]
fn every_real_change_shows() {
    let folder = Folder::repository();
    for (script, path) in [
        ("echo c >a", "a"),
        ("echo d >a", "a"),
        ("git checkout -q a", "a"),
        ("mkdir new; echo 1 >new/c", "new/c"),
        ("chmod +x a", "a"),
        ("ln -sf b link", "link"),
        ("echo 2 >b; git commit -qm b b", "b"),
        ("git update-index --assume-unchanged b; echo 3 >b", "b"),
        ("rm a", "a"),
    ] {
        assert_eq!(folder.changed_by(script), [path], "{script}");
    }
}

#[test]
fn converted_line_ends_and_a_sparse_checkout_are_no_change() {
    let script = r"git init -q; echo '*.txt text' >.gitattributes; printf 'a\r\n' >a.txt; mkdir d; echo 1 >d/f";
    let folder = Folder::made_by(&format!("{script}; {COMMIT}"), "");
    assert_eq!(
        folder.changed_by("touch -t 200101010000 a.txt; git sparse-checkout set e"),
        NOTHING
    );
}

#[test]
fn the_index_is_not_written_and_nothing_in_the_config_is_run() {
    let folder = Folder::repository();
    // A file that is newer than the index is one that git reads again, through its filter.
    folder.sh("touch -t 203001010000 a b; git add a b; echo 2 >b
        echo 'a filter=one' >.git/info/attributes; echo 'b filter=t.w.o' >>.git/info/attributes
        git config filter.one.clean 'touch ran; cat'; git config filter.one.required true
        git config filter.t.w.o.process 'touch ran'; git config core.fsmonitor 'touch ran'");
    let index = || fs::read(folder.root.join(".git/index")).unwrap();
    let before = index();
    assert_eq!(Vec::from_iter(folder.tree().files.into_keys()), ["b"]);
    assert!(index() == before && !folder.root.join("ran").exists());
    folder.sh("git diff --quiet a || true; test -e ran");
}

#[test]
fn a_subfolder_sees_only_its_own_files() {
    let folder =
        Folder::made_by(&format!("git init -q; mkdir app; echo 1 | tee a >app/a; {COMMIT}"), "app");
    assert_eq!(folder.changed_by("echo 2 >a; echo 2 >b; touch -t 200101010000 app/a"), NOTHING);
    assert_eq!(folder.changed_by("echo 2 >app/a; echo 2 >app/b"), ["a", "b"]);
    let ignored = Folder::made_by(
        "git init -q; git commit -qm 1 --allow-empty; echo '*' >.gitignore; mkdir app; echo 1 >app/a",
        "app",
    );
    assert_eq!(ignored.changed_by("echo 2 >app/a"), ["a"]);
}

#[test]
fn submodules_and_nested_repositories_are_looked_into() {
    let folder = Folder::repository();
    folder.sh(&format!("git init -q lib; (cd lib; echo 1 >f; {COMMIT})"));
    assert_eq!(folder.changed_by("echo 2 >lib/f"), ["lib/f"]);
    assert_eq!(folder.changed_by(&format!("cd lib; {COMMIT}")), NOTHING);
    assert_eq!(
        folder.changed_by(&format!("git submodule -q add ./lib lib; {COMMIT}")),
        [".gitmodules"]
    );
    assert!(folder.tree().files.is_empty());
    assert_eq!(folder.changed_by("echo 3 >lib/f"), ["lib/f"]);
    assert_eq!(folder.changed_by(&format!("(cd lib; {COMMIT}); {COMMIT}")), NOTHING);
    assert_eq!(folder.changed_by("cd lib; git checkout -q HEAD~"), ["lib/f"]);
}

#[test]
fn it_works_without_git_and_through_the_first_commit() {
    let folder = Folder::made_by("echo 1 >a; echo '*.log' >.gitignore", "");
    assert_eq!(folder.changed_by("echo 2 >a; echo 1 >b.log"), ["a"]);
    assert_eq!(folder.changed_by("git init -q; touch -t 200101010000 a"), NOTHING);
    assert_eq!(folder.changed_by(COMMIT), NOTHING);
    let gone = Tree { commit: Some("1".repeat(40)), ..Tree::default() };
    assert_eq!(tree_now(&folder.root, Some(&gone)), folder.tree());
}

#[test]
fn a_crowded_folder_is_one_entry() {
    let folder = Folder::repository();
    folder.sh("mkdir many; for n in $(seq 1100); do echo 1 >many/$n; done; echo 2 >a");
    assert_eq!(Vec::from_iter(folder.tree().files.into_keys()), ["a", "many/"]);
    assert_eq!(folder.changed_by("echo 2 >many/7"), ["many/"]);
    assert_eq!(folder.changed_by(COMMIT), NOTHING);
}

#[test]
fn a_digest_cannot_be_worked_out_from_the_content_alone() {
    let digest = |folder: Folder| {
        state_dir(&folder.root).unwrap();
        let digest = file_digest(&folder.root.join(".env"));
        assert_eq!(folder.tree().files[".env"], digest);
        digest.unwrap()
    };
    let [one, other] = [(); 2].map(|()| digest(Folder::made_by("echo PIN=1234 >.env", "")));
    assert_ne!(one, other);
}
