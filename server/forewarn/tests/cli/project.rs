//! A project in a temporary folder, apart from the user's own git config.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub const ORDERS: &str = "CREATE TABLE orders (\n  id integer PRIMARY KEY,\n  note text\n);\n";
pub const WIDEN: &str = "-- Room to grow.\nALTER TABLE orders ALTER COLUMN id TYPE bigint;\n";
pub const DROP: &str = "ALTER TABLE orders DROP COLUMN note;\n";
pub const SAFE: &str = "ALTER TABLE orders ADD COLUMN paid boolean;\n";
pub const CONFIG: &str =
    "[[migrations]]\ndir = \"db\"\ntool = \"plain\"\ndialect = \"postgresql\"\n";

pub struct Project {
    home: TempDir,
}

pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Project {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let project = Self { home: TempDir::new().unwrap() };
        fs::create_dir(project.path("")).unwrap();
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
    }

    /// A PostgreSQL history of `db/1.sql`, `db/2.sql` and so on.
    pub fn with_history(migrations: &[&str]) -> Self {
        let project = Self::new(&[("forewarn.toml", CONFIG)]);
        for (index, sql) in migrations.iter().enumerate() {
            project.write(&format!("db/{}.sql", index + 1), sql);
        }
        project
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.home.path().join("app").join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    #[cfg(unix)]
    pub fn script(&self, name: &str, body: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        // Written by another process: a file that one of our threads has open cannot be run.
        let write = r#"printf '#!/bin/sh\n%s\n' "$1" >"$0" && chmod +x "$0""#;
        assert_eq!(Run::of(self.command("sh").args(["-c", write, name, body])).status, 0);
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn list(&self, dir: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(dir)).unwrap();
        let mut names: Vec<String> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    pub fn git(&self, args: &str) {
        let mut git = self.command("git");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"]);
        let run = Run::of(git.args(args.split(' ')));
        assert_eq!(run.status, 0, "git {args}: {}", run.stderr);
    }

    /// Commits everything, on `main` if there is no repository yet.
    pub fn commit(&self) {
        if !self.path(".git").exists() {
            self.git("init -b main");
        }
        self.git("add -A");
        self.git("commit -m step");
    }

    /// `args` are split at spaces.
    pub fn forewarn(&self, args: &str) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_forewarn"));
        command.args(args.split(' '));
        command
    }

    pub fn run(&self, args: &str) -> Run {
        Run::of(&mut self.forewarn(args))
    }

    pub fn json(&self, args: &str) -> Value {
        self.json_in("", args)
    }

    pub fn json_in(&self, dir: &str, args: &str) -> Value {
        let run =
            Run::of(self.forewarn(args).args(["--format", "json"]).current_dir(self.path(dir)));
        serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("no JSON: {}", run.stderr))
    }

    /// The message of a command that must not be able to do its job.
    pub fn error(&self, args: &str) -> String {
        let run = self.run(args);
        assert_eq!((run.status, run.stdout.as_str()), (2, ""), "{args}: {}", run.stderr);
        run.stderr
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        let inherited = std::env::vars_os().map(|(name, _)| name);
        for name in inherited.filter(|name| name.to_string_lossy().starts_with("GIT_")) {
            command.env_remove(name);
        }
        command.env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE").env_remove("XDG_CONFIG_HOME");
        command.env_remove("FOREWARN_GATE").env_remove("NOVAHIZ_GATE").env_remove("NOVAHIZ_HOME");
        command.env_remove("CLAUDE_CONFIG_DIR").env_remove("CODEX_HOME");
        command.env("FOREWARN_OFFLINE", "1");
        command.env("HOME", self.home.path()).env("GIT_CONFIG_NOSYSTEM", "1");
        command.current_dir(self.path("")).stdin(Stdio::null());
        command
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        Self {
            status: output.status.code().unwrap(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

/// One key of each item in a list.
pub fn each<'a>(list: &'a Value, key: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|item| item[key].as_str().unwrap()).collect()
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "`{part}` is not in:\n{text}");
}
