use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use forewarn_base::{Entry, MemorySnapshot, ReadError, Snapshot};
use forewarn_migrations::{History, Overrides, Settings, Tool, discover};

use crate::{CREATE, DBMATE, Files, GOOSE, SQLX, at, project, relative, root};

/// `folder tool: up+down up ... (skips ...)`
fn outline(history: &History) -> String {
    let name = |path: &Path| relative(&history.dir, path);
    let mut text = format!("{} {}:", relative(root(), &history.dir), history.tool);
    for migration in &history.migrations {
        text += &format!(
            " {}{}",
            name(&migration.up),
            if migration.down.is_some() { "+down" } else { "" }
        );
    }
    for skipped in &history.skipped {
        text += &format!(" (skips {})", name(&skipped.path));
    }
    text
}

fn outlines(histories: Vec<History>) -> Vec<String> {
    histories.iter().map(outline).collect()
}

/// `names` are files in `dir`, each holding `text`.
#[track_caller]
fn check(dir: &str, names: &str, text: &str, others: Files<'_>, expected: &str) {
    let mut project = project(others);
    for name in names.split(' ') {
        project.snapshot.insert(at(dir).join(name), text);
    }
    assert_eq!(outline(&project.only()), format!("{dir} {expected}"));
}

fn found(paths: &[&str], text: &str) -> Vec<String> {
    outlines(project(&paths.iter().map(|path| (*path, text)).collect::<Vec<_>>()).discover())
}

#[test]
fn golang_migrate_orders_by_number_and_pairs_downs_by_number() {
    let names = "10_b.up.sql 9_a.up.sql 9_renamed.down.sql 11_c.sql 12_d.down.sql";
    let expected =
        "golang-migrate: 9_a.up.sql+down 10_b.up.sql (skips 11_c.sql) (skips 12_d.down.sql)";
    check("db/sql", names, CREATE, &[], expected);
}

#[test]
fn dbmate_and_atlas_order_as_text() {
    check(
        "db/migrations",
        "9_a.sql 10_b.sql x.sql",
        DBMATE,
        &[],
        "dbmate: 10_b.sql 9_a.sql (skips x.sql)",
    );
    check("m", "9_a.sql 10_b.sql", CREATE, &[("m/atlas.sum", "")], "atlas: 10_b.sql 9_a.sql");
    check("m", "1_a.sql", CREATE, &[("atlas.hcl", "dir = \"file://m\"")], "atlas: 1_a.sql");
}

#[test]
fn atlas_starts_from_a_checkpoint_and_yields_to_the_tool_it_writes_for() {
    let files = [("m/atlas.sum", ""), ("m/2_checkpoint.sql", "-- atlas:checkpoint\n\nSELECT 1;")];
    check(
        "m",
        "1_a.sql 3_c.sql",
        CREATE,
        &files,
        "atlas: 2_checkpoint.sql 3_c.sql (skips 1_a.sql)",
    );
    check("m", "1_a.up.sql", CREATE, &files[..1], "golang-migrate: 1_a.up.sql");
}

#[test]
fn goose_has_go_migrations_and_survives_a_blank_newest_file() {
    let others =
        [("sql/3_c.go", ""), ("sql/3_c_test.go", ""), ("sql/embed.go", ""), ("sql/11_new.sql", "")];
    let expected = "goose: 2_a.sql 3_c.go 10_b.sql 11_new.sql (skips 0_zero.sql)";
    check("sql", "0_zero.sql 2_a.sql 10_b.sql", GOOSE, &others, expected);
    let history = project(&[("m/1_a.sql", GOOSE), ("m/2_b.go", "")]).only();
    assert_eq!(history.migrations.iter().map(|it| it.is_sql).collect::<Vec<_>>(), [true, false]);
}

#[test]
fn the_nearest_manifest_tells_sqlx_from_golang_migrate() {
    check("migrations", "1_a.up.sql 1_a.down.sql", CREATE, &[SQLX], "sqlx: 1_a.up.sql+down");
    check("record-migrations", "10_b.sql 9_a.sql", CREATE, &[SQLX], "sqlx: 9_a.sql 10_b.sql");
    check(
        "api/migrations",
        "1_a.up.sql",
        CREATE,
        &[SQLX, ("api/go.mod", "")],
        "golang-migrate: 1_a.up.sql",
    );
    let workspace = [("Cargo.toml", "[workspace]\n"), ("crates/db/Cargo.toml", SQLX.1)];
    check("migrations", "1_a.sql", CREATE, &workspace, "sqlx: 1_a.sql");
}

#[test]
fn diesel_ignores_dashes_when_it_orders() {
    let names = "2020-02-01-000000_b/up.sql 2020-02-01-000000_b/down.sql 20200101000000_a/up.sql 2021_c/down.sql";
    let expected =
        "diesel: 20200101000000_a/up.sql 2020-02-01-000000_b/up.sql+down (skips 2021_c/down.sql)";
    check("migrations", names, CREATE, &[], expected);
}

#[test]
fn prisma_and_drizzle_share_a_layout() {
    let names = "0_init/migration.sql 2025_b/migration.sql";
    check("prisma/migrations", names, CREATE, &[], &format!("prisma: {names}"));
    check(
        "drizzle",
        names,
        CREATE,
        &[("drizzle/0_init/snapshot.json", "{}")],
        &format!("drizzle: {names}"),
    );
    check(
        "out",
        names,
        CREATE,
        &[("drizzle.config.ts", "x({ out: './out' })")],
        &format!("drizzle: {names}"),
    );
}

#[test]
fn drizzles_journal_decides() {
    let journal =
        [("d/meta/_journal.json", r#"{"entries": [{"tag": "0001_b"}, {"tag": "0000_a"}]}"#)];
    let names = "0000_a.sql 0001_b.sql 0002_c.sql";
    check("d", names, CREATE, &journal, "drizzle: 0001_b.sql 0000_a.sql (skips 0002_c.sql)");
    let broken = [("d/meta/_journal.json", "<<<<<<< HEAD")];
    check("d", names, CREATE, &broken, &format!("drizzle: {names} (skips meta/_journal.json)"));
}

#[test]
fn supabase_is_known_by_its_folder_and_under_other_tools() {
    let files = [("supabase/seed.sql", ""), ("supabase/schemas/01_t.sql", CREATE)];
    check("supabase/migrations", "1_a.sql", CREATE, &files, "supabase: 1_a.sql");
    let package = ("package.json", r#"{"dependencies": {"@supabase/supabase-js": "2"}}"#);
    assert!(project(&[("db/1_a.sql", DBMATE), package]).only().supabase);
    assert!(!project(&[("db/1_a.sql", DBMATE)]).only().supabase);
}

#[test]
fn flyway_orders_by_parts_across_subfolders_with_repeatables_last() {
    let names = "1.0/ddl/V1.2__a.sql 1.0/dml/V1_2_1__b.sql V1.10__c.sql U1.10__c.sql R__b.sql views/R__a.sql \
                 afterMigrate.sql V2_bad.sql";
    let expected = "flyway: 1.0/ddl/V1.2__a.sql 1.0/dml/V1_2_1__b.sql V1.10__c.sql+down views/R__a.sql R__b.sql \
                    (skips V2_bad.sql)";
    check("db/migration", names, CREATE, &[], expected);
}

#[test]
fn flyway_starts_from_its_newest_baseline() {
    let expected =
        "flyway: B2__all.sql V3__c.sql (skips B1__old.sql) (skips V1__a.sql) (skips V2__b.sql)";
    check("sql", "V1__a.sql B1__old.sql V2__b.sql B2__all.sql V3__c.sql", CREATE, &[], expected);
}

#[test]
fn flyway_finds_classes_and_reads_its_settings() {
    let class = [("src/main/java/db/migration/V2__Fill.java", "")];
    let expected = "flyway: V1__a.sql /app/src/main/java/db/migration/V2__Fill.java V3__c.sql";
    check("src/main/resources/db/migration", "V1__a.sql V3__c.sql", CREATE, &class, expected);

    let settings = "flyway.sqlMigrationPrefix=M\nflyway.table=versions\nflyway.locations=filesystem:a,filesystem:b\n";
    let history =
        project(&[("flyway.conf", settings), ("a/M1__a.sql", ""), ("b/M2__b.sql", "")]).only();
    assert_eq!(outline(&history), "a flyway: M1__a.sql /app/b/M2__b.sql");
    assert_eq!(history.tool_tables, ["versions"]);
}

#[test]
fn flyway_subfolders_for_engines_or_tenants_are_histories_of_their_own() {
    let tenants = ["migration/public/V1__a.sql", "migration/tenant/V1__a.sql"];
    assert_eq!(
        found(&tenants, ""),
        ["migration/public flyway: V1__a.sql", "migration/tenant flyway: V1__a.sql"]
    );
    let vendors = ["m/common/V1__a.sql", "m/mysql/V2__b.sql", "m/postgresql/V2__b.sql"];
    let expected = ["mysql", "postgresql"]
        .map(|it| format!("m/{it} flyway: /app/m/common/V1__a.sql V2__b.sql"));
    assert_eq!(found(&vendors, ""), expected);
}

#[test]
fn plain_files_are_in_natural_order_with_their_rollbacks() {
    let names = "10-b.sql 9-a.sql 9-a_down.sql 9.1-fix.sql 11_scale_down.sql schema.sql";
    let expected = "plain: 9-a.sql+down 9.1-fix.sql 10-b.sql 11_scale_down.sql (skips schema.sql)";
    check("migrations", names, CREATE, &[], expected);
    check(
        "sql",
        "1.sql",
        CREATE,
        &[("sql/2.sql", "ALTER TABLE t ADD a int;")],
        "plain: 1.sql 2.sql",
    );
    let hasura = "1700000000000_a/up.sql 1700000000000_a/down.sql";
    check("migrations/default", hasura, CREATE, &[], "plain: 1700000000000_a/up.sql+down");
}

#[test]
fn tools_that_are_not_analysed_are_found_and_say_so() {
    let cases = [("migrations/1_a/ops.json", "[]", "Prisma 8")];
    for (path, text, tool) in cases {
        let history = project(&[(path, text), ("migrations/1_a/migration.json", "{}")]).only();
        assert_eq!(history.unsupported.unwrap(), format!("{tool} migrations are not analysed yet"));
        assert_eq!(history.migrations.len(), 1);
    }
}

#[test]
fn queries_seeds_fixtures_and_dumps_are_not_histories() {
    let paths = [
        "db/schema.sql",
        "db/queries/01_users.sql",
        "db/seeds/00001_users.sql",
        "db/seeds/dev/00001_users.sql",
        "dumps/2024-01-01.sql",
        "docker-entrypoint-initdb.d/01_init.sql",
        "pkg/testdata/migrations/1_a.up.sql",
        "src/test/resources/db/migration/V9__rows.sql",
    ];
    assert_eq!(found(&paths, GOOSE), [""; 0]);
    assert_eq!(
        found(&["schema/01_users.sql", "schema/02_posts.sql", "lessons/01_intro.py"], CREATE),
        [""; 0]
    );
}

#[test]
fn a_file_or_folder_leads_to_its_history_or_to_those_below() {
    let project = project(&[
        ("a/migrations/1_a/up.sql", CREATE),
        ("a/migrations/2_b/up.sql", CREATE),
        ("b/testdata/1_a.up.sql", CREATE),
        ("a/report.sql", ""),
    ]);
    let expected = ["a/migrations diesel: 1_a/up.sql 2_b/up.sql"];
    for path in ["a", "a/migrations", "a/migrations/2_b", "a/migrations/1_a/up.sql"] {
        assert_eq!(outlines(project.locate(path)), expected, "{path}");
    }
    assert_eq!(project.locate("a/report.sql"), []);
    assert_eq!(project.locate("nowhere"), []);
}

#[test]
fn a_named_or_configured_folder_is_a_history_whatever_it_is_called() {
    let files = [
        ("queries/b.sql", ""),
        ("queries/a.sql", ""),
        ("x/one/V1__a.sql", ""),
        ("x/two/V2__b.sql", ""),
    ];
    let mut flagged = project(&files);
    flagged.overrides.flags.tool = Some(Tool::Plain);
    for path in ["queries", "queries/b.sql"] {
        assert_eq!(outlines(flagged.locate(path)), ["queries plain: a.sql b.sql"]);
    }
    flagged.overrides.flags.tool = Some(Tool::Flyway);
    assert_eq!(outlines(flagged.locate("x")), ["x flyway: one/V1__a.sql two/V2__b.sql"]);

    let mut configured = project(&files);
    configured.configure("queries", Settings::default());
    configured.configure("x", Settings::default());
    let expected = ["queries plain: a.sql b.sql", "x flyway: one/V1__a.sql two/V2__b.sql"];
    assert_eq!(outlines(configured.discover()), expected);
}

#[test]
fn naming_a_tool_does_not_make_a_history_of_the_project_around_one() {
    let mut project = project(&[("schema.sql", CREATE), ("migrations/1_a.sql", CREATE)]);
    project.overrides.flags.tool = Some(Tool::Plain);
    assert_eq!(outlines(project.locate("")), ["migrations plain: 1_a.sql"]);
}

#[test]
fn nothing_above_the_root_is_read() {
    let mut project = project(&[("migrations/1_a.sql", CREATE)]);
    project.snapshot.insert("/Cargo.toml", SQLX.1);
    project.snapshot.insert("/.env", "DATABASE_URL=mysql://db/app");
    let history = project.only();
    assert_eq!((history.tool, history.target), (Tool::Plain, None));
}

struct Counting(MemorySnapshot, AtomicUsize);

impl Snapshot for Counting {
    fn bytes(&self, path: &Path) -> Result<Vec<u8>, ReadError> {
        self.text(path).map(|text| text.as_bytes().to_vec())
    }

    fn text(&self, path: &Path) -> Result<Arc<str>, ReadError> {
        self.1.fetch_add(1, Ordering::Relaxed);
        self.0.text(path)
    }

    fn entries(&self, dir: &Path) -> Vec<Entry> {
        self.0.entries(dir)
    }

    fn files_under(&self, dir: &Path) -> Vec<PathBuf> {
        self.0.files_under(dir)
    }

    fn exists(&self, path: &Path) -> bool {
        self.0.exists(path)
    }
}

#[test]
fn a_long_history_is_found_by_reading_a_few_of_its_files() {
    let mut snapshot = Counting(MemorySnapshot::default(), AtomicUsize::new(0));
    for number in 1..=2000 {
        snapshot.0.insert(at(&format!("migrations/{number}_a.up.sql")), CREATE);
    }
    let found = discover(&snapshot, root(), &Overrides::default());
    assert_eq!(found[0].migrations.len(), 2000);
    assert!(snapshot.1.into_inner() < 40);
}

#[test]
fn tool_names_go_both_ways() {
    for tool in Tool::ALL {
        assert_eq!(tool.to_string().parse(), Ok(tool));
    }
    assert!("liquibase".parse::<Tool>().unwrap_err().contains("golang-migrate, dbmate"));
}
