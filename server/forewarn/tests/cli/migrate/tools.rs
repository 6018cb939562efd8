//! Each tool's commands, and the reading of its status.

use super::LOCAL;
use crate::project::{ORDERS, Project, SAFE, assert_has, each};

struct Case {
    tool: &'static str,
    program: &'static str,
    /// With `N` for each migration's number. A down file follows the up file.
    files: &'static [&'static str],
    /// What it prints with two of three applied, and its exit status.
    status: (&'static str, u8),
    up: &'static str,
    /// For `down 2`. Empty if it has no down.
    down: &'static [&'static str],
}

const CASES: [Case; 9] = [
    Case {
        tool: "dbmate",
        program: "dbmate",
        files: &["db/migrations/N_m.sql"],
        status: ("[X] 1_m.sql\n[X] 2_m.sql\n[ ] 3_m.sql\n\nApplied: 2\nPending: 1", 0),
        up: "dbmate migrate",
        down: &["dbmate down"; 2],
    },
    Case {
        tool: "goose",
        program: "goose",
        files: &["db/0000N_m.sql"],
        status: (
            "2025/03/01 09:00:00     Applied At                  Migration\n\
             2025/03/01 09:00:00     Fri Feb 28 09:00:00 2025 -- 00001_m.sql\n\
             2025/03/01 09:00:00     Sat Mar  1 08:00:00 2025 -- 00002_m.sql\n\
             2025/03/01 09:00:00     Pending                  -- 00003_m.sql",
            0,
        ),
        up: "goose -dir db up",
        down: &["goose -dir db down"; 2],
    },
    Case {
        tool: "flyway",
        program: "flyway",
        files: &["sql/V1_N__m.sql", "sql/U1_N__m.sql"],
        status: (
            r#"{"migrations": [{"version": "1.1", "state": "Success"}, {"version": "1.2", "state": "Success"},
            {"version": "1.2", "type": "UNDO_SQL", "state": "Available"}, {"version": "1.3", "state": "Pending"}]}"#,
            0,
        ),
        up: "flyway -locations=filesystem:sql migrate",
        down: &["flyway -locations=filesystem:sql undo"; 2],
    },
    Case {
        tool: "sqlx",
        program: "sqlx",
        files: &["db/000N_m.up.sql", "db/000N_m.down.sql"],
        status: (
            "1/\u{1b}[32minstalled\u{1b}[0m m\n2/installed (different checksum) m\n3/pending m",
            0,
        ),
        up: "sqlx migrate run --source db",
        down: &["sqlx migrate revert --source db"; 2],
    },
    Case {
        tool: "diesel",
        program: "diesel",
        files: &["db/2025-01-0N-000000_m/up.sql", "db/2025-01-0N-000000_m/down.sql"],
        status: (
            "Migrations:\n  [X] 2025-01-01-000000_m\n  [X] 2025-01-02-000000_m\n  [ ] 2025-01-03-000000_m",
            0,
        ),
        up: "diesel migration run --migration-dir db",
        down: &["diesel migration revert --number 2 --migration-dir db"],
    },
    Case {
        tool: "golang-migrate",
        program: "migrate",
        files: &["db/00000N_m.up.sql", "db/00000N_m.down.sql"],
        status: ("2", 0),
        up: "migrate -path db -database URL up",
        down: &["migrate -path db -database URL down 2"],
    },
    Case {
        tool: "prisma",
        program: "prisma",
        files: &["prisma/migrations/N_m/migration.sql"],
        status: (
            "3 migrations found in prisma/migrations\nFollowing migration have not yet been applied:\n3_m\n\nTo apply",
            1,
        ),
        up: "prisma migrate deploy",
        down: &[],
    },
    Case {
        tool: "supabase",
        program: "supabase",
        files: &["supabase/migrations/N_m.sql"],
        status: (
            "  Local | Remote | Time (UTC)\n  ---|---|---\n   1 | 1 | 1\n   2 | 2 | 2\n   3 |   | 3",
            0,
        ),
        up: "supabase migration up --yes --db-url URL",
        down: &[],
    },
    Case {
        tool: "atlas",
        program: "atlas",
        files: &["db/N_m.sql"],
        status: (
            r#"{"Available": [{"Name": "1_m.sql"}, {"Name": "2_m.sql"}, {"Name": "3_m.sql"}], "Pending": [{"Name": "3_m.sql"}]}"#,
            0,
        ),
        up: "atlas migrate apply --dir file://db --url URL",
        down: &[],
    },
];

fn project(case: &Case) -> Project {
    let dir = case.files[0].split('N').next().unwrap().rsplit_once('/').unwrap().0;
    let config = format!("[[migrations]]\ndir = {dir:?}\ntool = {:?}\n", case.tool);
    let project =
        Project::new(&[("forewarn.toml", &config), (".env", &format!("DATABASE_URL={LOCAL}"))]);
    let steps = [
        (ORDERS, "DROP TABLE orders;"),
        (SAFE, "ALTER TABLE orders DROP COLUMN paid;"),
        ("CREATE TABLE more (id int);", "DROP TABLE more;"),
    ];
    for ((up, down), number) in steps.into_iter().zip(["1", "2", "3"]) {
        let texts = match case.tool {
            "dbmate" => vec![format!("-- migrate:up\n{up}\n-- migrate:down\n{down}")],
            "goose" => vec![format!("-- +goose Up\n{up}\n-- +goose Down\n{down}")],
            _ => vec![up.into(), down.into()],
        };
        case.files
            .iter()
            .zip(texts)
            .for_each(|(name, text)| project.write(&name.replace('N', number), text));
    }
    let (text, code) = case.status;
    project.write("../status", text);
    let script =
        format!("case $* in *status*|*info*|*list*|*version) cat ../status; exit {code} ;; esac");
    project.stand_in(case.program, &script);
    project
}

fn changes(project: &Project) -> Vec<String> {
    let is_status =
        |call: &String| ["status", "info", "list", "version"].iter().any(|it| call.contains(it));
    project
        .calls()
        .into_iter()
        .filter(|it| !is_status(it))
        .map(|it| it.replace(LOCAL, "URL"))
        .collect()
}

#[test]
fn status_up_and_down_use_each_tools_own_commands() {
    for case in &CASES {
        let project = project(case);
        let status = project.report("status", 0);
        assert_eq!(
            each(&status["migrations"], "state"),
            ["applied", "applied", "pending"],
            "{}",
            case.tool
        );
        assert_eq!(status["database"], "shop");
        assert_eq!(project.report("up", 0)["plan"]["migrations"][0], status["migrations"][2]);
        assert_eq!(changes(&project), [case.up]);
        if !case.down.is_empty() {
            let report = project.confirmed("down 2");
            assert_eq!(each(&report["plan"]["losses"], "table"), ["orders"; 2], "{}", case.tool);
            assert_eq!(changes(&project), case.down);
        }
    }
}

#[test]
fn a_tool_without_a_down_is_offered_a_forward_migration_and_is_not_run() {
    for case in CASES.iter().filter(|it| it.down.is_empty()) {
        let project = project(case);
        let run = project.migrate("down");
        assert_eq!(run.status, 1);
        assert_has(&run.stdout, "forward migration");
        assert_has(&run.stdout, "DROP TABLE IF EXISTS more");
        let mut created = project.confirmed("down 2")["created"].as_array().unwrap().clone();
        created.retain(|it| it != "db/atlas.sum");
        assert_has(&project.read(created[0].as_str().unwrap()), "DROP TABLE IF EXISTS more");
        assert_has(&project.read(created[1].as_str().unwrap()), "DROP COLUMN IF EXISTS paid");
        assert_eq!(project.calls(), [""; 0]);
    }
}

#[test]
fn supabase_uses_its_local_stack_and_a_target_that_pushes_is_not_taken_as_local() {
    let project = project(CASES.iter().find(|it| it.tool == "supabase").unwrap());
    project.write("supabase/config.toml", "[api]\nport = 1\n\n[db]\n# Its port.\nport = 2\n");
    assert_eq!(project.report("up", 0)["host"], "127.0.0.1:2");
    assert_eq!(changes(&project), ["supabase migration up --local"]);
    project.stand_in("make", "");
    project.write("Makefile", "migrate:\n\tsupabase db push\n");
    assert!(project.report("up", 1)["host"].is_null());
}

#[test]
fn goose_and_flyway_get_the_connection_in_their_own_form() {
    let [_, goose, flyway, ..] = CASES.each_ref().map(project);
    goose.write(".env", "DATABASE_URL=mysql://app:a%40b@localhost:1/shop");
    goose.stand_in("goose", "echo \"$GOOSE_DRIVER $GOOSE_DBSTRING\" >given");
    goose.report("status", 0);
    assert_eq!(goose.read("given"), "mysql app:a@b@tcp(localhost:1)/shop\n");
    flyway.stand_in("flyway", "echo \"$FLYWAY_URL $FLYWAY_USER $FLYWAY_PASSWORD\" >given");
    flyway.report("status", 0);
    assert_eq!(flyway.read("given"), "jdbc:postgresql://localhost:5433/shop app hunter22\n");
}
