//! A Makefile's targets. `make` is a stand-in here, so these test what is read and what is called.

use serde_json::json;

use super::LOCAL;
use crate::project::{ORDERS, Project, SAFE, assert_has, each};

const HEAD: &str = "\
-include settings.mk
ifeq ($(STAGE),prod)
DB_URL = postgres://prod.invalid/shop
else
DB_URL ?= postgres://app:$(PASSWORD)@localhost/made # not the one in .env
endif
MIGRATE := migrate -path db \\
\t-database \"$(DB_URL)\"
";

pub(super) fn project(targets: &str) -> Project {
    let project = Project::golang(3).without_the_drop();
    project.write("Makefile", format!("{HEAD}{targets}"));
    project.write("settings.mk", "PASSWORD := hunter22\n");
    project.write(".env", format!("DB_URL={LOCAL}\n"));
    project.stand_in("make", "echo \"made with [$DB_URL]\"");
    project
}

pub(super) fn made(project: &Project) -> Vec<String> {
    project.calls().into_iter().filter(|call| !call.ends_with(" version")).collect()
}

#[test]
fn a_target_comes_first_and_brings_its_connection() {
    let project = project("migrate-up:\n\t@$(MIGRATE) up\n");
    let report = project.report("up", 0);
    assert_eq!(
        (&report["command"], &report["database"]),
        (&json!("make migrate-up"), &json!("made"))
    );
    let recipe = "migrate -path db -database \"postgres://app:****@localhost/made\" up";
    assert_eq!(report["plan"]["recipe"], json!([recipe]));
    assert_eq!(report["output"], "made with []\n");
    // The actions that have no target use that database too.
    project.confirmed("down");
    assert!(project.calls().iter().all(|it| it == "make migrate-up" || it.contains("/made ")));
}

#[test]
fn the_count_of_a_down_target_is_read_set_or_said_to_be_unknown() {
    for (targets, calls) in [
        ("migrate-down:\n\t$(MIGRATE) down 1\n", &["make migrate-down"; 2][..]),
        ("N ?= 1\nmigrate-down:\n\t$(MIGRATE) down $(N)\n", &["make migrate-down N=2"]),
        ("db/migrations/down:\n\t$(MIGRATE) down $(or $(n),1)\n", &["make db/migrations/down n=2"]),
        (
            "migratedown:\n\t$(MIGRATE) down\nmigratedown1:\n\t$(MIGRATE) down 1\n",
            &["make migratedown1"; 2],
        ),
    ] {
        let project = project(targets);
        let report = project.confirmed("down 2");
        assert_eq!(each(&report["plan"]["migrations"], "name"), ["3_no_note", "2_paid"]);
        assert_eq!(made(&project), calls);
        // The stand-in for make undid nothing.
        assert_has(report["notes"][0].as_str().unwrap(), "still applied");
    }
    let all = project("migrate-down:\n\t$(MIGRATE) down -all\n");
    let text = all.migrate("down").stdout;
    assert_has(&text, "it may undo everything");
    assert_has(&text, "`1_orders` drops table `orders`");
    let two = project("migrate-down:\n\t$(MIGRATE) down 2\n");
    assert_has(&two.migrate("down").stdout, "undoes 2 at a time");
    assert_eq!([made(&all), made(&two)].concat(), [""; 0]);
}

#[test]
fn a_target_that_wipes_the_database_is_never_run() {
    for targets in [
        "migrate:\n\t$(MIGRATE) drop -f\n\t$(MIGRATE) up\n",
        "migrate: fresh\n\t$(MIGRATE) up\nfresh:\n\tdropdb shop && createdb shop\n",
        "migrate:\n\t$(MAKE) fresh\nfresh: ; psql -c 'DROP SCHEMA public CASCADE'\n",
        "migrate:\n\techo 'drop database shop' | psql\n",
        "migrate:\n\tnpx prisma migrate reset --force\n",
        "migrate:\n\tbin/rails db:migrate:reset\n",
        "migrate:\n\tdocker compose down -v\n",
        "migrate:\n\tnpm run again\n",
        "migrate:\n\tsh again.sh\n",
        "migrate:\n\t$(MIGRATE) down -all\n\t$(MIGRATE) up\n",
    ] {
        let project = project(targets);
        if targets.contains("\tnp") {
            // Beside golang-migrate, another tool's target is passed over.
            project.write("forewarn.toml", crate::project::CONFIG);
        }
        project.write("package.json", r#"{"scripts": {"again": "supabase db reset"}}"#);
        project.write("again.sh", "rm -f app.db\n");
        let report = project.report("up", 1);
        assert_eq!(
            (&report["outcome"], &report["token"]),
            (&json!("refused"), &json!(null)),
            "{targets}"
        );
        assert_eq!(project.calls(), [""; 0]);
    }
    let quiet = project(
        "migrate:\n\t@echo 'no db-reset here'\n\t$(MIGRATE) up\ndb-reset:\n\tdropdb shop\n",
    );
    assert_eq!(quiet.report("up", 0)["command"], "make migrate");
}

#[test]
fn targets_that_are_for_something_else_are_passed_over() {
    let project = project(
        "db-up:\n\tdocker compose up -d\nmigrate-up:\n\tmigrate -path other -database x up\n\
         migrate:\n\t$(MIGRATE) create $(NAME)\nmigrate-status:\n\t$(MIGRATE) up\n",
    );
    project.write("other/notes.txt", "");
    project.write("version", "2");
    assert_has(project.report("up", 0)["command"].as_str().unwrap(), "migrate -path db ");
    assert_eq!(project.report("status", 0)["version"], "3");
    assert!(project.calls().iter().all(|call| call.starts_with("migrate ")));
}

#[test]
fn a_connection_that_only_running_would_tell_needs_consent() {
    for recipe in [
        "migrate -path db -database $(shell touch ran) up",
        "docker compose exec api migrate up",
        "ssh deploy.invalid $(MIGRATE) up",
        ". ./.env.production && $(MIGRATE) up",
        "$(MAKE) apply STAGE=prod\napply:\n\t$(MIGRATE) up",
    ] {
        let project = project(&format!("migrate:\n\t{recipe}\n"));
        let report = project.report("up", 1);
        assert_eq!((&report["host"], &report["plan"]["assumed"]), (&json!(null), &json!(true)));
        assert!(project.calls().is_empty() && !project.path("ran").exists());
    }
}

#[test]
fn plain_sql_runs_only_through_a_makefile() {
    let project = Project::with_history(&[ORDERS, SAFE]);
    project.stand_in("make", "echo \"$DATABASE_URL\"");
    assert_has(&project.migrate("up").stderr, "which no tool runs");
    project.write(
        "Makefile",
        "migrate:\n\tfor f in db/*.sql; do psql \"$$DATABASE_URL\" -f $$f; done\n",
    );
    assert_has(&project.migrate("up").stderr, "found no connection");
    project.write(".env", format!("DATABASE_URL={LOCAL}"));
    let report = project.report("up", 0);
    assert_eq!(report["output"], "postgres://app:****@localhost:5433/shop\n");
    assert_has(report["plan"]["notes"][0].as_str().unwrap(), "The newest migration is assumed");
    assert_eq!(project.report("status", 0)["database"], "shop");
}
