//! What a target runs besides the tool, and in which folder. `make` is a stand-in.

use super::LOCAL;
use super::makefiles::{made, project};
use crate::project::{Project, assert_has};

#[track_caller]
fn assert_asks(project: &Project, reason: &str) {
    let report = project.report("up", 1);
    assert_eq!(report["outcome"], "needs-consent", "{report:#}");
    assert_has(report["summary"].as_str().unwrap(), reason);
    assert_eq!(made(project), [""; 0]);
}

#[test]
fn an_everyday_makefile_runs_at_once() {
    for before in [
        "before: ; @echo 'up we go'",
        "before: ; docker compose up -d db mysql",
        "before: ; @command -v migrate >/dev/null 2>&1 || (echo 'install it' && exit 1)",
        "before: ; @which migrate || go install example.invalid/cmd/migrate@latest",
        "before: ; @if [ -z \"$(DB_URL)\" ]; then echo unset; exit 1; fi",
        "before: ; until docker compose exec db pg_isready; do sleep 1; done",
        "before: ; psql \"$(DB_URL)\" -c 'select 1' >/dev/null",
        "before: guard-DB_URL .env $(wildcard db/*.sql)\nguard-%: ; @test -n \"$($*)\"",
        "before: ; sh wait.sh && $(MAKE) -s other\nother: ; @true",
        "before: ; (cd db && ls)",
        ".PHONY: before",
    ] {
        let up = "migrate-up: before ; $(MIGRATE) up";
        let project = project(&format!("include .env\n-include mk/*.mk\nexport\n{up}\n{before}\n"));
        project
            .write("wait.sh", "cd \"$(dirname \"$0\")\"\nwhile ! pg_isready; do sleep 1; done\n");
        assert_eq!(project.report("up", 0)["command"], "make migrate-up", "{before}");
    }
}

#[test]
fn a_wipe_is_found_in_other_files_and_folders() {
    for targets in [
        "include mk/*.mk\nmigrate: reset-db ; $(MIGRATE) up",
        "include $(wildcard m?/[a-d]*.mk)\nmigrate: reset-db ; $(MIGRATE) up",
        "migrate: ; $(MAKE) -f mk/db.mk reset-db && $(MIGRATE) up",
        "migrate: ; $(MAKE) -C mk && $(MIGRATE) up",
        "migrate: ; (cd mk && sh again.sh) && $(MIGRATE) up",
        "migrate: again-shop ; $(MIGRATE) up\nagain-%: ; dropdb $*",
    ] {
        let project = project(targets);
        project.write("mk/db.mk", "reset-db: ; dropdb shop\n");
        project.write("mk/Makefile", "include db.mk\n");
        project.write("mk/again.sh", "dropdb shop\n");
        assert_eq!(project.report("up", 1)["outcome"], "refused", "{targets}");
    }
}

#[test]
fn what_cannot_be_read_needs_consent_and_is_named() {
    for (targets, reason) in [
        ("migrate: reset-db ; $(MIGRATE) up", "`make reset-db` cannot be followed"),
        ("migrate: ; $(MAKE) fresh; $(MIGRATE) up", "`make fresh` cannot be followed"),
        ("migrate: ; $(MIGRATE) up; $(MAKE) migrate", "`make migrate` cannot be followed"),
        ("include $(shell ls)\nmigrate: ; $(MIGRATE) up", "`include $(shell ls)`"),
        (
            "migrate: ; psql $(DB_URL) -f reset.sql; $(MIGRATE) up",
            "****@localhost/made -f reset.sql`",
        ),
        ("migrate: ; cat reset.sql | mysql shop; $(MIGRATE) up", "`mysql shop`"),
        ("migrate: ; psql -c 'select 1; truncate a'; $(MIGRATE) up", "truncate a`"),
        ("migrate: ; python3 fresh.py; $(MIGRATE) up", "`python3 fresh.py`"),
        ("migrate: ; ./fresh; $(MIGRATE) up", "`./fresh`"),
        ("migrate: ; docker compose run app fresh; $(MIGRATE) up", "app fresh`"),
    ] {
        assert_asks(&project(targets), reason);
    }
}

#[test]
fn a_status_target_that_may_migrate_is_not_used() {
    let with_status = |status: &str| {
        let up = "migrate-up: ; go run ./cmd/db $(DB_URL)";
        let project = project(&format!("{up}\nmigrate-status: {status}\n"));
        project.migrate("status");
        made(&project)
    };
    for status in [
        "migrate-up ; $(MIGRATE) version",
        "; $(MAKE) migrate-up; $(MIGRATE) version",
        "; ./db.py up; $(MIGRATE) version",
        "; docker compose run --rm migrate; $(MIGRATE) version",
        "missing ; $(MIGRATE) version",
    ] {
        assert_eq!(with_status(status), [""; 0], "{status}");
    }
    assert_eq!(with_status("; go run ./cmd/db $(DB_URL) status"), ["make migrate-status"]);
}

fn dbmate(makefile: &str) -> Project {
    let migration = "-- migrate:up\nCREATE TABLE a (id int);\n-- migrate:down\nDROP TABLE a;\n";
    let project = Project::new(&[
        (".git/HEAD", ""),
        (".env", &format!("DATABASE_URL={LOCAL}\n")),
        ("shop/db/migrations/1_a.sql", migration),
        ("billing/notes.txt", ""),
        ("Makefile", makefile),
    ]);
    project.stand_in("make", "");
    project.stand_in("dbmate", "printf '[ ] 1_a.sql\\n\\nApplied: 0\\nPending: 1\\n'");
    project
}

#[test]
fn a_target_that_goes_to_another_folder_is_passed_over() {
    for (makefile, is_ours) in [
        ("migrate: ; cd billing && dbmate up", false),
        ("migrate: ; $(MAKE) -C billing -f ../Makefile it\nit: ; dbmate up", false),
        (".ONESHELL:\nmigrate:\n\tcd billing\n\tdbmate up", false),
        ("migrate: ; cd shop && dbmate up", true),
        ("migrate:\n\tcd billing && ls\n\t(cd billing; ls); cd shop; dbmate up", true),
    ] {
        let report = dbmate(makefile).report("up", 0);
        assert_eq!(report["command"] == "make migrate", is_ours, "{makefile}");
    }
}

#[test]
fn calls_that_may_reach_different_databases_need_consent() {
    let remote = "DATABASE_URL=postgres://db.invalid/shop";
    for makefile in [
        format!("migrate: ; {remote} dbmate up; DATABASE_URL={LOCAL} dbmate up"),
        format!("migrate: far ; dbmate up\nfar: export {remote}\nfar: ; dbmate up"),
        "migrate:\n\tcd billing && dbmate up\n\tcd shop && dbmate up".into(),
    ] {
        assert_asks(&dbmate(&makefile), "different databases");
    }
    // A variable holds for its own command alone.
    let project = dbmate(&format!("migrate: ; {remote} dbmate up; DATABASE_URL={LOCAL} true"));
    assert_eq!(project.report("up", 1)["host"], "db.invalid");
}

#[test]
fn each_sub_make_counts_and_a_prerequisite_counts_once() {
    let one = "one: ; $(MIGRATE) down 1\n";
    let twice = project(&format!("{one}migrate-down:\n\t$(MAKE) one\n\t$(MAKE) one\n"));
    assert_has(&twice.migrate("down").stdout, "undoes 2 at a time");
    let once = project(&format!("{one}migrate-down: one also\nalso: one\n"));
    once.confirmed("down");
    assert_eq!(made(&once), ["make migrate-down"]);
}

#[test]
fn the_token_covers_the_scripts_of_a_recipe() {
    let project = project("migrate-down: ; sh before.sh; $(MIGRATE) down 1\n");
    project.write("before.sh", "true\n");
    let token = project.report("down", 1)["token"].as_str().unwrap().to_owned();
    project.write("before.sh", "psql -c 'TRUNCATE orders'\n");
    assert_eq!(project.report(&format!("down --confirm {token}"), 1)["consent"], "mismatched");
}

#[test]
fn a_makefile_that_doubles_at_every_step_is_still_read() {
    let up = "migrate: ; $(MIGRATE) up\n";
    for doubling in ["A := $(A)$(A)\n", "A := $(subst a,$(A)$(A),$(A))\n"] {
        project(&format!("A := a\n{}{up}", doubling.repeat(64))).report("up", 0);
    }
    assert_asks(&project(&format!("{}{up}", "include Makefile\n".repeat(30))), "`include ");
    let step = |at: usize| format!("t{at}: ; $(MAKE) t{0}; $(MAKE) t{0}\n", at + 1);
    let steps: String = (0..35).map(step).collect();
    assert_asks(&project(&format!("{up}migrate: t0\n{steps}t35:\n")), "cannot be followed");
}
