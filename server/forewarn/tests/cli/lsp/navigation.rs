//! Completion, definitions and inlay hints.

use std::path::Path;

use serde_json::{Value, json};

use super::editor::{Editor, range};
use super::{CREATE_USERS, USERS, WIDEN, WIDEN_ID, shop, uri};
use crate::project::{Project, each};

fn ask(editor: &mut Editor, method: &str, file: &Path, line: u32, character: u32) -> Value {
    let position = json!({"line": line, "character": character});
    let params = json!({"textDocument": {"uri": uri(file)}, "position": position});
    editor.request(&format!("textDocument/{method}"), params)
}

fn hints(editor: &mut Editor, file: &Path) -> Value {
    let all = json!({"start": {"line": 0, "character": 0}, "end": {"line": 99, "character": 0}});
    editor.request(
        "textDocument/inlayHint",
        json!({"textDocument": {"uri": uri(file)}, "range": all}),
    )
}

#[test]
fn completion_is_as_of_that_migration_and_in_a_down_after_its_up() {
    let shop = shop();
    shop.write("migrations/0003_nick.up.sql", "ALTER TABLE users ADD \"Nick\" text;");
    let (widen, down) = (shop.path(WIDEN), shop.path("migrations/0003_nick.down.sql"));
    let mut editor = Editor::plain(&shop);
    editor.open(&widen, "/* 😀 */ ALTER TABLE users DROP em");
    let items = ask(&mut editor, "completion", &widen, 0, 34);
    assert_eq!(each(&items, "label"), ["id", "email"]);
    assert_eq!(items[1]["textEdit"], json!({"range": range(0, 32, 34), "newText": "email"}));
    assert_eq!(items[0]["detail"], "integer NOT NULL in users, 0001_users.up.sql:2");

    editor.close(&widen);
    editor.open(&down, "ALTER TABLE users DROP \"N");
    let items = ask(&mut editor, "completion", &down, 0, 25);
    assert_eq!(each(&items, "filterText"), ["\"id", "\"email", "\"Nick"]);
    assert_eq!(items[2]["textEdit"]["newText"], "\"Nick\"");
}

#[test]
fn a_definition_is_in_the_earlier_file() {
    let shop = shop();
    let mut editor = Editor::plain(&shop);
    editor.open(&shop.path(WIDEN), WIDEN_ID);
    let found = ask(&mut editor, "definition", &shop.path(WIDEN), 0, 32);
    assert_eq!(found, json!([{"uri": uri(&shop.path(USERS)), "range": range(1, 2, 24)}]));
    assert_eq!(ask(&mut editor, "definition", &shop.path(WIDEN), 0, 2), Value::Null);
}

#[test]
fn hints_are_refreshed_when_an_earlier_file_changes() {
    let shop = shop();
    let can = json!({"workspace": {"inlayHint": {"refreshSupport": true}}});
    let mut editor =
        Editor::start(&shop, json!({"rootUri": uri(&shop.path("")), "capabilities": can}));
    editor.open(&shop.path(WIDEN), WIDEN_ID);
    let found = hints(&mut editor, &shop.path(WIDEN));
    assert_eq!(each(&found, "label"), ["ACCESS EXCLUSIVE, rewrites users"]);
    assert_eq!(found[0]["position"], json!({"line": 0, "character": 46}));

    editor.open(&shop.path(USERS), &CREATE_USERS.replace("integer", "bigint"));
    editor.receive("workspace/inlayHint/refresh");
    assert_eq!(hints(&mut editor, &shop.path(WIDEN)), json!([]));
}

#[test]
fn a_file_that_is_no_migration_gets_none_of_them() {
    let shop = shop();
    let (mut editor, file) = (Editor::plain(&shop), shop.path("app.py"));
    editor.open(&file, "# SELECT * FROM users");
    assert_eq!(ask(&mut editor, "completion", &file, 0, 17), Value::Null);
    assert_eq!(ask(&mut editor, "definition", &file, 0, 17), Value::Null);
    assert_eq!(hints(&mut editor, &file), json!([]));
}

#[test]
fn the_schema_comes_as_sql_and_as_a_diagram() {
    let shop = shop();
    let report = Editor::plain(&shop).command("schema", json!({"path": shop.path(USERS)}));
    for (key, part) in
        [("sql", "id integer"), ("mermaid", "integer id PK"), ("markdown", "erDiagram")]
    {
        assert!(report[key].as_str().unwrap().contains(part), "{report}");
    }
}

const POSTS: &str = r#"exports.up = (knex) => knex.schema.createTable("posts", (t) => {
  t.integer("views");
  t.text("Title");
});
exports.down = (knex) => knex.schema.dropTable("posts");
"#;
const INDEX: &str = r#"exports.up = async (knex) => {
  await knex.schema.alterTable("posts", (t) => {
    t.index("views");
  });
  await knex.raw("UPDATE posts SET vi");
};
exports.down = async () => {};
"#;

#[test]
fn code_gets_hints_definitions_and_completion_in_its_raw_sql() {
    let (posts, index) = ("migrations/001_posts.js", "migrations/002_index.js");
    let knexfile = ("knexfile.js", "module.exports = { client: 'pg' };\n");
    let app = Project::new(&[knexfile, (posts, POSTS), (index, INDEX)]);
    let (mut editor, file) = (Editor::plain(&app), app.path(index));
    editor.open(&file, INDEX);
    let found = hints(&mut editor, &file);
    assert_eq!(each(&found, "label"), ["SHARE, scans posts"]);
    assert_eq!(found[0]["position"], json!({"line": 2, "character": 21}));

    let column = ask(&mut editor, "definition", &file, 2, 15);
    assert_eq!(column, json!([{"uri": uri(&app.path(posts)), "range": range(1, 2, 20)}]));
    let table = ask(&mut editor, "definition", &file, 1, 34);
    assert_eq!(table[0]["range"]["start"]["line"], 0, "{table}");

    let items = ask(&mut editor, "completion", &file, 4, 37);
    assert_eq!(items[0]["textEdit"], json!({"range": range(4, 35, 37), "newText": "views"}));
    assert_eq!(items[0]["detail"], "integer in posts, 001_posts.js:2");
    assert_eq!(items[1]["textEdit"]["newText"], r#"\"Title\""#);
}
