//! Which requirements `plan` takes for a change to the schema. The lists are model-labelled.

use serde_json::Value;

use crate::project::{Project, Run, assert_has, each};

const SCHEMA: &str = "CREATE TABLE customers (id int PRIMARY KEY, name text, email text);
CREATE TABLE orders (id int PRIMARY KEY, customer_id int, status text, total int);
CREATE TABLE tasks (id int PRIMARY KEY, title text, done boolean);
CREATE TABLE books (id int PRIMARY KEY, title text, author text, price int);
CREATE TABLE articles (id int PRIMARY KEY, title text);
CREATE TABLE comments (id int PRIMARY KEY, article_id int, body text);
";
const QUERIES: &str = "def orders(db):\n    return db.execute('SELECT id, status FROM orders')\n\n\
    def list(db):\n    return db.execute('SELECT title FROM tasks')\n";

fn shop() -> Project {
    let project = Project::with_history(&[SCHEMA]);
    project.write("queries.py", QUERIES);
    project.write("pages.py", "from queries import list, orders\n");
    project
}

fn report(project: &Project, command: &str, text: &str) -> Value {
    let run = Run::of(project.forewarn(command).args([text, "--format", "json"]));
    serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{text}: {}", run.stderr))
}

#[test]
fn a_table_that_is_only_mentioned_has_no_migration_no_risk_and_no_new_column() {
    let project = shop();
    let is_wrong = |text: &&str| {
        let plan = report(&project, "plan", text);
        let named = plan["recognised"].as_array().unwrap().iter().filter_map(Value::as_str);
        let mut columns = named.filter_map(|it| it.strip_prefix("the column `")?.split_once('.'));
        columns.any(|it| !SCHEMA.contains(&format!("{} ", it.1.trim_end_matches('`'))))
            || each(&plan["tasks"], "kind").contains(&"schema")
            || !each(&plan["risks"], "message").is_empty()
    };
    let wrong: Vec<&str> = include_str!("features.txt").lines().filter(is_wrong).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_change_to_the_schema_starts_with_a_migration() {
    let project = shop();
    let is_missed =
        |it: &&str| report(&project, "plan --depth quick", it)["tasks"][0]["kind"] != "schema";
    let missed: Vec<&str> = include_str!("schema_changes.txt").lines().filter(is_missed).collect();
    assert!(missed.is_empty(), "{missed:#?}");
}

#[test]
fn a_mentioned_table_is_context_for_the_prompt() {
    let (project, text) = (shop(), "show the number of orders on the page");
    let plan = report(&project, "plan", text);
    assert_eq!(plan["verdict"], "PROCEED");
    assert_has(plan["tasks"][0]["prompt"].as_str().unwrap(), "## Tables\n\n- `orders`, from `db`");
    let page = Run::of(project.forewarn("plan").arg(text)).stdout;
    assert!(!page.contains("add a migration"), "{page}");
}

#[test]
fn a_review_blames_only_the_sentence_that_changes_the_schema() {
    let project = shop();
    for (text, expected) in [
        ("let customers delete orders", &[][..]),
        ("Drop books.price. Let customers delete orders.", &["drops `books.price`"]),
        ("Drop books.price and update the orders page", &["drops `books.price`"]),
        (
            "drop the price and author columns from books",
            &["drops `books.price`", "drops `books.author`"],
        ),
        ("make the email of customers required", &["makes `customers.email` required"]),
        ("ALTER TABLE books DROP COLUMN price;", &["drops `books.price`"]),
        ("change list to return pages", &["changes the function `list`"]),
    ] {
        assert_eq!(
            each(&report(&project, "review", text)["breakingChanges"], "message"),
            expected,
            "{text}"
        );
    }
}

#[test]
fn unquoted_words_are_joined_and_a_file_that_is_read_is_named() {
    let project = shop();
    assert_eq!(project.json("plan add coupons")["requirement"], "add coupons");
    assert_has(&project.run("resume").stdout, "-plan`: add coupons");
    assert_eq!(project.json("review drop books.price")["requirement"], "drop books.price");
    assert_has(
        &project.run("plan queries.py").stderr,
        "The requirement is the text of `queries.py`",
    );
}
