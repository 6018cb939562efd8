//! `migrate` with stand-in programs, which record their calls and open no socket.
//! The real tools are in tests/e2e/tools.

mod at_stake;
mod connections;
mod consent;
mod makefiles;
mod recipes;
mod tools;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use serde_json::Value;

use crate::project::{DROP, ORDERS, Project, Run, SAFE};

const LOCAL: &str = "postgres://app:hunter22@localhost:5433/shop";
const REMOTE: &str = "postgres://app:hunter22@db.invalid/shop";

/// golang-migrate, with its version in a file.
const MIGRATE: &str = r#"
version=$(cat version 2>/dev/null || echo 0)
shift 4
case $1 in
  version) [ "$version" = 0 ] && { echo 'error: no migration' >&2; exit 1; }; echo "$version" >&2 ;;
  up) ls db/*.up.sql | wc -l | tr -d ' ' >version; echo 'all up' >&2 ;;
  down) echo $((version - ${2:-$version})) >version ;;
esac
"#;

impl Project {
    /// Three migrations for golang-migrate, of which the last drops a column.
    fn golang(applied: usize) -> Self {
        let project = Self::new(&[
            (".env", &format!("DATABASE_URL={LOCAL}\n")),
            ("db/1_orders.up.sql", ORDERS),
            ("db/1_orders.down.sql", "DROP TABLE orders;"),
            ("db/2_paid.up.sql", SAFE),
            ("db/2_paid.down.sql", "ALTER TABLE orders DROP COLUMN paid;"),
            ("db/3_no_note.up.sql", DROP),
            ("db/3_no_note.down.sql", "ALTER TABLE orders ADD COLUMN note text;"),
            ("version", &applied.to_string()),
        ]);
        project.stand_in("migrate", MIGRATE);
        project
    }

    fn without_the_drop(self) -> Self {
        self.write("db/3_no_note.up.sql", "ALTER TABLE orders ADD COLUMN extra text;");
        self.write("db/3_no_note.down.sql", "ALTER TABLE orders DROP COLUMN extra;");
        self
    }

    /// Installs a program outside the project.
    fn stand_in(&self, name: &str, script: &str) {
        let (log, name) = (self.path("../calls"), format!("../programs/{name}"));
        let text = format!("#!/bin/sh\necho \"${{0##*/}} $*\" >>'{}'\n{script}\n", log.display());
        self.write(&name, text);
        fs::set_permissions(self.path(&name), fs::Permissions::from_mode(0o755)).unwrap();
    }

    /// With none of the user's variables, which might name a real database.
    fn migrate_command(&self, args: &str) -> Command {
        let mut command = self.forewarn(format!("migrate {args}").trim());
        command.env_clear().env("HOME", self.path(".."));
        let programs = self.path("").with_file_name("programs");
        command.env("PATH", format!("{}:/usr/bin:/bin", programs.display()));
        command
    }

    fn migrate(&self, args: &str) -> Run {
        let run = Run::of(&mut self.migrate_command(args));
        let printed = [&*run.stdout, &run.stderr].concat();
        assert!(!printed.contains("hunter22"), "a password was printed:\n{printed}");
        run
    }

    #[track_caller]
    fn report(&self, args: &str, status: i32) -> Value {
        let run = self.migrate(&format!("{args} --format json"));
        assert_eq!(run.status, status, "{}{}", run.stdout, run.stderr);
        serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("no JSON: {}", run.stderr))
    }

    /// Asks, and then agrees.
    #[track_caller]
    fn confirmed(&self, args: &str) -> Value {
        let asked = self.report(args, 1);
        let token = asked["token"].as_str().unwrap_or_else(|| panic!("no token: {asked:#}"));
        self.report(&format!("{args} --confirm {token}"), 0)
    }

    /// The calls since this was last asked.
    fn calls(&self) -> Vec<String> {
        let log = fs::read_to_string(self.path("../calls")).unwrap_or_default();
        self.write("../calls", "");
        log.lines().map(str::to_owned).collect()
    }

    #[track_caller]
    fn assert_only_asked_for_status(&self) {
        let calls = self.calls();
        assert!(calls.iter().all(|call| call.ends_with(" version")), "{calls:?}");
    }
}
