//! Completion, definitions and inlay hints. `‸` marks the cursor.

use forewarn_base::{Dialect, Target};
use forewarn_schema::Completion;

use crate::History;

const POSTGRES: &str = r#"
    CREATE TYPE mood AS ENUM ('sad', 'glad');
    CREATE SCHEMA audit;
    CREATE TABLE audit.log (line text);
    CREATE TABLE users (id integer PRIMARY KEY, email text NOT NULL, "Full Name" text);
    CREATE TABLE "order" (no integer CHECK (no > 0), user_id integer REFERENCES users);
    CREATE INDEX by_user ON "order" (user_id);
    CREATE VIEW contacts AS SELECT email FROM users;
    CREATE POLICY own ON users USING (true);"#;
const MYSQL: &str = "
    CREATE TABLE users (id int PRIMARY KEY, email varchar(99), UNIQUE KEY by_email (email));
    CREATE TABLE `order` (no int, user_id int, CONSTRAINT fk FOREIGN KEY (user_id) REFERENCES users (id));";

const TABLES: &str = r#"audit.log, "order", users"#;
const READABLE: &str = r#"audit.log, contacts, "order", users"#;
const USERS: &str = r#"id, email, "Full Name""#;
const ORDER: &str = "no, user_id";
const BOTH: &str = r#"id, email, "Full Name", no, user_id"#;

fn history(dialect: Dialect) -> History {
    let mut history = History::on(Target::newest(dialect));
    history.replay(if dialect == Dialect::Postgres { POSTGRES } else { MYSQL });
    history
}

fn complete(history: &mut History, text: &str) -> Option<Completion> {
    let offset = text.find('‸').unwrap();
    history.with_step(&text.replace('‸', ""), |catalog, step| catalog.complete(step, offset))
}

fn assert_offers(dialect: Dialect, cases: &[(&str, &str)]) {
    let mut history = history(dialect);
    let wrong = cases.iter().filter_map(|(text, expected)| {
        let found = complete(&mut history, text).map(|it| it.candidates).unwrap_or_default();
        let names: Vec<&str> = found.iter().map(|it| it.sql.as_str()).collect();
        let names = names.join(", ");
        let is_right =
            expected.strip_suffix('…').map_or(names == *expected, |it| names.starts_with(it));
        (!is_right).then(|| format!("{text}\n  offers {names}\n  not {expected}\n"))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn definitions_offer_what_their_clause_takes() {
    assert_offers(
        Dialect::Postgres,
        &[
            ("ALTER TABLE ‸", TABLES),
            ("alter table if exists only us‸ add a int;", TABLES),
            ("ALTER TABLE audit.‸", "log"),
            ("ALTER TABLE users DROP COLUMN ‸", USERS),
            ("ALTER TABLE public.USERS\n  DROP COLUMN IF EXISTS e‸;", USERS),
            ("ALTER TABLE users ADD a numeric(9, 2), ALTER ‸", USERS),
            ("ALTER TABLE users RENAME COLUMN ‸ TO a", USERS),
            ("ALTER TABLE users ALTER id TYPE ‸", "mood, bigint…"),
            ("ALTER TABLE users ALTER id TYPE bigint USING ‸", USERS),
            ("ALTER TABLE users ADD COLUMN IF NOT EXISTS a ‸", "mood, bigint…"),
            ("ALTER TABLE users ADD a int REFERENCES ‸", TABLES),
            (r#"ALTER TABLE users ADD a int REFERENCES "order"(‸)"#, ORDER),
            (r#"ALTER TABLE "order" ADD a int, ADD UNIQUE (no, ‸"#, "no, user_id, a"),
            (r#"ALTER TABLE "order" ADD CONSTRAINT a FOREIGN KEY (‸) REFERENCES users"#, ORDER),
            (r#"ALTER TABLE "order" ADD FOREIGN KEY (no) REFERENCES users (‸"#, USERS),
            (r#"ALTER TABLE "order" DROP CONSTRAINT ‸"#, "order_no_check, order_user_id_fkey"),
            ("ALTER TABLE users DROP CONSTRAINT ‸", "users_pkey"),
            ("CREATE TABLE a (b ‸", "mood, bigint…"),
            ("CREATE TABLE a (b int, c int REFERENCES users(‸));", USERS),
            ("CREATE TABLE a (b int, PRIMARY KEY (‸), c int);", "b, c"),
            ("CREATE TABLE a (b int, c int REFERENCES a (‸", "b, c"),
            ("CREATE TABLE a (b int) PARTITION BY RANGE (‸", "b"),
            ("CREATE TABLE a AS SELECT ‸ FROM users", USERS),
            ("CREATE UNIQUE INDEX CONCURRENTLY a ON ‸", READABLE),
            ("CREATE INDEX ON users(‸", USERS),
            ("CREATE INDEX a ON users USING btree (id, lower(‸));", USERS),
            ("CREATE INDEX a ON users (id) WHERE ‸", USERS),
            ("CREATE TRIGGER a AFTER UPDATE OF ‸ ON users", USERS),
            ("CREATE TRIGGER a AFTER UPDATE ON users FOR EACH ROW WHEN (new.‸", USERS),
            (r#"CREATE POLICY a ON users USING (EXISTS (SELECT 1 FROM "order" o WHERE o.‸"#, ORDER),
            ("DROP TABLE users, ‸", TABLES),
            ("DROP VIEW ‸", "contacts"),
            ("DROP INDEX CONCURRENTLY IF EXISTS ‸", "by_user"),
            ("DROP POLICY ‸ ON users", "own"),
            ("ALTER TYPE ‸", "mood"),
            ("DROP SCHEMA ‸", "audit, public"),
            ("COMMENT ON COLUMN users.‸", USERS),
            ("TRUNCATE ‸", TABLES),
        ],
    );
}

#[test]
fn queries_offer_the_tables_and_columns_in_sight() {
    assert_offers(
        Dialect::Postgres,
        &[
            ("SELECT * FROM ‸", READABLE),
            ("SELECT * FROM users u, ‸", READABLE),
            ("SELECT * FROM users LEFT JOIN ‸", READABLE),
            (r#"SELECT u.‸ FROM users AS u JOIN "order" o ON true"#, USERS),
            (r#"SELECT 1 FROM users u JOIN "order" o ON o.u‸"#, ORDER),
            (r#"SELECT id, ‸ FROM users, "order""#, BOTH),
            (r#"SELECT ‸ FROM users WHERE id IN (SELECT no FROM "order")"#, USERS),
            (r#"SELECT 1 FROM users WHERE id IN (SELECT ‸ FROM "order")"#, BOTH),
            (r#"SELECT 1 FROM users t WHERE id IN (SELECT t.‸ FROM "order" t)"#, ORDER),
            (r#"SELECT id FROM users UNION SELECT ‸ FROM "order""#, ORDER),
            ("SELECT extract(year FROM ‸) FROM users", USERS),
            ("SELECT id::‸", "mood, bigint…"),
            ("SELECT CAST(id AS ‸", "mood, bigint…"),
            ("INSERT INTO ‸", READABLE),
            ("INSERT INTO users (id, ‸", USERS),
            (r#"INSERT INTO users (id) SELECT ‸ FROM "order""#, ORDER),
            ("INSERT INTO users VALUES (1) ON CONFLICT (‸", USERS),
            ("INSERT INTO users VALUES (1) ON CONFLICT (id) DO UPDATE SET id = excluded.‸", USERS),
            (r#"UPDATE users SET id = 1, ‸ FROM "order""#, USERS),
            (r#"UPDATE users SET id = ‸ FROM "order""#, BOTH),
            ("DELETE FROM audit.log WHERE ‸", "line"),
            ("DO $$ BEGIN IF true THEN ALTER TABLE users DROP ‸; END IF; END $$;", USERS),
        ],
    );
}

#[test]
fn nothing_is_offered_where_no_known_name_belongs() {
    let cases = [
        "‸",
        "DROP TABLE users; ‸",
        "ALTER TABLE users ‸",
        "ALTER TABLE users ADD COLUMN ‸",
        "ALTER TABLE users ADD a varchar(‸",
        "ALTER TABLE users RENAME id TO ‸",
        "ALTER TABLE nowhere DROP ‸",
        "CREATE TABLE ‸",
        "CREATE TABLE a (b int, ‸",
        "CREATE INDEX ‸",
        "-- ALTER TABLE ‸",
        "ALTER TABLE /* ‸ */",
        "UPDATE users SET email = 'a FROM ‸';",
        "UPDATE users SET id = 1‸",
        "INSERT INTO users VALUES (1, ‸",
        "SELECT * ‸",
    ];
    assert_offers(Dialect::Postgres, &cases.map(|it| (it, "")));
}

#[test]
fn earlier_statements_count_and_later_ones_do_not() {
    assert_offers(
        Dialect::Postgres,
        &[
            ("CREATE TABLE a (b int); ALTER TABLE a DROP ‸; ALTER TABLE a ADD c int;", "b"),
            ("ALTER TABLE users DROP id CASCADE;\nSELECT ‸\nFROM users", r#"email, "Full Name""#),
            ("ALTER TABLE audit.log RENAME TO a;\nDROP TABLE audit.‸\nDROP TABLE users;", "a"),
            ("CREATE TEMP TABLE a (b int); UPDATE a SET ‸", "b"),
            ("SET search_path TO audit; DROP TABLE ‸", r#"log, public."order", public.users"#),
        ],
    );
}

#[test]
fn mysql_has_its_own_clauses_and_quotes() {
    assert_offers(
        Dialect::MySql,
        &[
            ("ALTER TABLE ‸", "`order`, users"),
            ("ALTER TABLE `order` MODIFY ‸", ORDER),
            ("ALTER TABLE users CHANGE COLUMN id no ‸", "bigint, binary…"),
            ("ALTER TABLE users ADD a int AFTER ‸", "id, email, a"),
            ("ALTER TABLE `order` ADD INDEX a (‸", ORDER),
            ("ALTER TABLE `order` DROP FOREIGN KEY ‸", "fk"),
            ("ALTER TABLE `order` DROP INDEX ‸", "fk"),
            ("ALTER TABLE `order`\n  DROP INDEX ‸", "fk"),
            ("DROP INDEX ‸ ON `order`", "fk"),
        ],
    );
}

#[test]
fn a_candidate_replaces_the_whole_name_and_tells_its_type() {
    let mut history = history(Dialect::Postgres);
    for (typed, replaced) in
        [("em‸ail;", "email"), ("\"Fu‸\";", "\"Fu\""), ("\"Full N‸;", "\"Full N")]
    {
        let text = format!("/* é */ ALTER TABLE users DROP {typed}");
        let found = complete(&mut history, &text).unwrap();
        assert_eq!(&text.replace('‸', "").as_str()[found.range], replaced);
        assert_eq!(found.candidates[1].detail, "text NOT NULL in users");
    }
}

#[test]
fn no_place_in_a_half_typed_file_panics() {
    let mut history = history(Dialect::Postgres);
    let text = "CREATE TABLE é (a int, CHECK ((a)), [b] \"c\n); DO $x$ UPDATE é.é SET (a, b) = ((; $x$ )) .";
    for (end, _) in text.char_indices() {
        history.with_step(&text[..end], |catalog, step| catalog.complete(step, end));
        history.with_step(text, |catalog, step| catalog.definitions(step, end));
    }
}

#[test]
fn a_name_leads_to_where_it_was_made() {
    let mut history = history(Dialect::Postgres);
    for (text, start) in [
        ("ALTER TABLE us‸ers ADD a int", "users (id integer"),
        ("ALTER TABLE users RENAME email TO a; SELECT u.‸a FROM users u", "email text NOT NULL"),
        ("DROP INDEX by_‸user", "by_user ON"),
        ("CREATE TABLE a (b mo‸od)", "mood AS ENUM"),
        (r#"ALTER TABLE "order" DROP CONSTRAINT ‸order_no_check"#, "CHECK (no > 0)"),
        ("ALTER TABLE users ALTER EM‸AIL SET", "email text NOT NULL"),
    ] {
        let offset = text.find('‸').unwrap();
        let found =
            history.with_step(&text.replace('‸', ""), |it, step| it.definitions(step, offset));
        let [place] = &found[..] else { panic!("{text}: {found:?}") };
        let line = POSTGRES[..place.range.start].rfind('\n').unwrap();
        let at = line + POSTGRES[line..].find(start).unwrap();
        assert!(place.range.touches(at), "{text}: {}", &POSTGRES[place.range]);
    }
    assert_eq!(history.with_step("DROP TABLE gone", |it, step| it.definitions(step, 12)), []);
}

#[test]
fn hints_name_the_lock_and_the_work_and_pass_over_what_is_safe() {
    use Dialect::{MySql, Postgres};
    for (dialect, text, expected) in [
        (
            Postgres,
            "ALTER TABLE audit.log ALTER line TYPE char(9)",
            "ACCESS EXCLUSIVE, rewrites audit.log",
        ),
        (Postgres, "CREATE INDEX ON users (email)", "SHARE, scans users"),
        (Postgres, "ALTER TABLE audit.log DROP line", "ACCESS EXCLUSIVE on audit.log, brief"),
        (Postgres, "CREATE INDEX CONCURRENTLY ON users (email)", ""),
        (Postgres, "ALTER TABLE users ADD a int", ""),
        (Postgres, "CREATE TABLE a (b int); ALTER TABLE a ALTER b TYPE bigint", ""),
        (Postgres, "CREATE INDEX ON users (gone)", ""),
        (MySql, "ALTER TABLE `order` MODIFY no bigint", "COPY blocks writes, copies order"),
        (MySql, "ALTER TABLE users FORCE", "INPLACE online, rebuilds users"),
        (MySql, "ALTER TABLE users ADD a int", ""),
    ] {
        let hints = history(dialect).replay(text).hints();
        assert_eq!(
            hints.iter().map(|it| it.label.as_str()).collect::<String>(),
            expected,
            "{text}"
        );
    }
}
