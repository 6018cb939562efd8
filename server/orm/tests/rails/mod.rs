//! Rails. What 6.1 does is also compared with the real tool, in `tests/e2e/tools`.

use forewarn_base::Direction::{self, Down, Up};

use crate::{Outcome, replay};

const START: &str = "class Start < ActiveRecord::Migration[6.1]
  def change
    create_table(:users) { |t| t.string :email, index: true; t.integer :age }
    create_table(:posts) { |t| t.references :user, foreign_key: true; t.string :title }
  end
end";

fn class(version: &str, body: &str) -> String {
    format!("class Next < ActiveRecord::Migration[{version}]\n{body}\nend")
}

fn among(dialect: &str, others: &[(&str, &str)], next: &str, direction: Direction) -> Outcome {
    let files = [("db/migrate/1_start.rb", START), ("db/migrate/2_next.rb", next)];
    replay(dialect, &[&files, others].concat(), direction)
}

fn change(dialect: &str, version: &str, code: &str, direction: Direction) -> Outcome {
    among(dialect, &[], &class(version, &format!("def change\n{code}\nend")), direction)
}

fn up(code: &str) -> Outcome {
    change("postgresql", "7.1", code, Up)
}

fn help(outcome: &Outcome) -> &str {
    outcome.findings[0].help.as_deref().unwrap()
}

#[test]
fn findings_sit_on_the_call_with_advice_in_rails_terms() {
    let index = up("say 'hello'\nadd_index :users, :age");
    assert_eq!(index.marks, ["blocking-index: add_index :users, :age"]);
    assert!(help(&index).contains("`algorithm: :concurrently`"));
    assert!(help(&index).contains("`disable_ddl_transaction!`"));
    let required = up("change_column_null :users, :age, false");
    assert!(
        required
            .findings
            .iter()
            .any(|it| it.help.iter().any(|it| it.contains("`validate: false`")))
    );
    let bulk = up("change_table :users, bulk: true do |t|\nt.string :a\nt.remove :age\nend");
    assert_eq!(bulk.marks, ["drop-column: t.remove :age"]);
    assert_eq!(bulk.sql.lines().count(), 1);
    assert!(help(&bulk).contains("ignored_columns"));
    let raw = up("execute <<~SQL.squish\n  ALTER TABLE users\n  DROP COLUMN age\nSQL");
    assert!(raw.marks[0].starts_with("drop-column: "), "{:?}", raw.marks);
}

#[test]
fn concurrently_needs_the_transaction_off() {
    let index = "add_index :users, :age, algorithm: :concurrently";
    assert_eq!(up(index).marks, [format!("transaction: {index}")]);
    let next = class("7.1", &format!("disable_ddl_transaction!\ndef change\n{index}\nend"));
    assert_eq!(among("postgresql", &[], &next, Up).marks, [""; 0]);
    assert_eq!(
        among("postgresql", &[], &next, Down).sql,
        r#"DROP INDEX CONCURRENTLY "index_users_on_age""#
    );
}

#[test]
fn the_version_fixes_keys_and_precision() {
    let table = "create_table(:a) { |t| t.datetime :at; t.references :user, index: false }";
    let sql = |version| change("postgresql", version, table, Up).sql.replace('"', "");
    assert_eq!(
        sql("5.0"),
        "CREATE TABLE a (id serial NOT NULL PRIMARY KEY, at timestamp, user_id integer)"
    );
    assert_eq!(
        sql("6.1"),
        "CREATE TABLE a (id bigserial NOT NULL PRIMARY KEY, at timestamp, user_id bigint)"
    );
    assert_eq!(
        sql("7.0"),
        "CREATE TABLE a (id bigserial NOT NULL PRIMARY KEY, at timestamp(6), user_id bigint)"
    );
}

#[test]
fn a_long_index_name_is_refused_until_rails_shortens_it() {
    let column = "a_rather_long_name_for_a_column_that_goes_on_and_on";
    let table = format!("create_table(:letters) {{ |t| t.string :{column}, index: true }}");
    assert!(
        change("postgresql", "7.0", &table, Up).findings[0].message.contains("over 63 characters")
    );
    let shortened = up(&table);
    assert_eq!(shortened.marks, [""; 0]);
    assert!(shortened.sql.contains("\"idx_on_a_rather_long_name_for_a_column_that_goes_on_"));
}

#[test]
fn enums_and_constraints_of_rails_7() {
    let code = "create_enum :mood, %w[sad glad]
        create_table :days do |t|
          t.enum :mood, enum_type: :mood, default: 'glad'
          t.virtual :twice, type: :bigint, as: 'id * 2', stored: true
          t.unique_constraint :mood, deferrable: :deferred, name: 'one_each'
        end
        rename_enum_value :mood, from: 'sad', to: 'blue'";
    let outcome = up(code);
    assert_eq!(outcome.marks, [""; 0]);
    let schema = outcome.after.to_text();
    assert!(schema.contains("'blue', 'glad'") && schema.contains("one_each"), "{schema}");
    assert!(!change("postgresql", "7.1", code, Down).after.to_text().contains("mood"));
}

#[test]
fn change_is_reversed_last_call_first() {
    let code = "add_column :users, :a, :text
        reversible { |way| way.up { execute 'SELECT 1' }; way.down { execute 'SELECT 2' } }
        up_only { execute 'SELECT 3' }
        rename_column :users, :a, :b
        revert { add_column :users, :age, :integer }";
    let expected = "ALTER TABLE users ADD COLUMN age integer
ALTER TABLE users RENAME COLUMN b TO a
SELECT 2
ALTER TABLE users DROP COLUMN a";
    assert_eq!(change("postgresql", "7.1", code, Down).sql.replace('"', ""), expected);
}

#[test]
fn what_rails_cannot_reverse_fails_the_rollback() {
    for call in ["remove_column :users, :age", "execute 'SELECT 1'", "drop_table :posts"] {
        let outcome = change("postgresql", "7.1", call, Down);
        assert_eq!(outcome.marks, [format!("invalid-definition: {call}")]);
        assert!(outcome.findings[0].message.contains("Rails cannot reverse"));
    }
}

#[test]
fn model_code_is_quiet_and_other_code_spoils_only_its_table() {
    let data =
        "User.reset_column_information\nUser.where(age: nil).find_each { |it| it.update!(age: 1) }";
    assert_eq!(
        up(&format!("{data}\nadd_index :users, :agee")).marks,
        ["unknown-object: add_index :users, :agee"]
    );
    let outcome =
        up("add_money :users, :price\nremove_column :users, :cents\nremove_column :posts, :cents");
    let failures: Vec<&String> =
        outcome.marks.iter().filter(|it| !it.starts_with("not-modelled")).collect();
    assert!(
        failures.contains(&&"unknown-object: remove_column :posts, :cents".to_owned()),
        "{failures:?}"
    );
    assert!(!failures.contains(&&"unknown-object: remove_column :users, :cents".to_owned()));
    assert_eq!(outcome.marks[0], "not-modelled: add_money :users, :price");
}

#[test]
fn a_condition_that_we_cannot_decide_never_fails() {
    for code in [
        "add_column :users, :age, :integer if ENV['AGE']",
        "return if Shop.old?\nadd_column :users, :age, :integer",
    ] {
        assert!(up(code).marks.iter().all(|it| it.starts_with("not-modelled")), "{code}");
    }
    assert_eq!(up("add_column :users, :age, :integer unless column_exists?(:users, :age)").sql, "");
}

#[test]
fn deleted_migrations_cause_no_failure() {
    let next = class(
        "7.1",
        "def change\nadd_index :orders, :total\nremove_column :users, :nick, :text\nend",
    );
    let fails = |schema| {
        let outcome = among("postgresql", &[("db/schema.rb", schema)], &next, Up);
        outcome.marks.iter().filter(|it| it.starts_with("unknown-object")).count()
    };
    assert_eq!(fails("create_table \"users\" do |t|\nt.string \"email\"\nend"), 2);
    assert_eq!(fails("create_table \"orders\" do |t|\nend\ncreate_table \"users\" do |t|\nend"), 1);
    assert_eq!(
        fails(
            "create_table \"orders\" do |t|\nend\ncreate_table \"users\" do |t|\nt.text \"bio\"\nend"
        ),
        0
    );
    let engine = among(
        "postgresql",
        &[("shop.gemspec", "")],
        &class("7.1", "def change\nadd_index :orders, :total\nend"),
        Up,
    );
    assert!(engine.marks.iter().all(|it| !it.starts_with("unknown-object")));
}

#[test]
fn late_migrations_join_the_history() {
    let late = class("7.1", "def change\nremove_column :users, :age, :integer\nend")
        .replace("Next", "Late");
    let outcome =
        among("postgresql", &[("db/post_migrate/3_late.rb", &late)], &class("7.1", ""), Up);
    assert_eq!(outcome.marks, ["drop-column: remove_column :users, :age, :integer"]);
}

#[test]
fn the_application_names_plurals_and_key_types() {
    let files = [
        ("config/initializers/inflections.rb", "inflect.irregular 'cactus', 'cacti'"),
        ("config/application.rb", "g.orm :active_record, primary_key_type: :uuid"),
    ];
    let code = "def change
        config = Rails.configuration.generators
        type = config.options[config.orm][:primary_key_type] || :primary_key
        create_table :cacti, id: type
        create_table(:pots) { |t| t.references :cactus, type: type, foreign_key: true }
      end";
    let outcome = among("postgresql", &files, &class("7.1", code), Up);
    assert_eq!(outcome.marks, [""; 0]);
    assert!(
        outcome.sql.contains(r#""cactus_id" uuid"#)
            && outcome.sql.contains(r#"REFERENCES "cacti""#)
    );
}

#[test]
fn mysql_restates_a_column_and_sqlite_copies_its_table() {
    let code = "change_column_default :users, :age, from: nil, to: '3'\nchange_column_null :users, :age, false";
    assert!(change("mysql", "6.1", code, Up).sql.ends_with("MODIFY `age` int DEFAULT 3 NOT NULL"));
    let copied = change("sqlite", "6.1", "remove_column :posts, :title, :string", Up);
    assert!(
        copied.marks.contains(&"drop-column: remove_column :posts, :title, :string".to_owned()),
        "{:?}",
        copied.marks
    );
    assert!(help(&copied).contains("ignored_columns"));
    let parent = change("sqlite", "6.1", "change_column_null :users, :age, true", Up);
    assert_eq!(parent.marks, [""; 0]);
    let schema = copied.after.to_text();
    assert!(schema.contains("index_posts_on_user_id") && !schema.contains("title"), "{schema}");
}

#[test]
fn strong_migrations_may_make_calls_safe() {
    let files = [("config/initializers/strong.rb", "StrongMigrations.safe_by_default = true")];
    let marks = |code| {
        let outcome =
            among("postgresql", &files, &class("7.1", &format!("def change\n{code}\nend")), Up);
        outcome.marks.into_iter().filter(|it| it.starts_with("blocking")).count()
    };
    assert_eq!(marks("add_index :users, :age\nchange_column_null :users, :age, false"), 0);
    assert_eq!(marks("add_check_constraint :users, 'age > 0'"), 0);
    assert_eq!(marks("safety_assured { add_index :users, :age }"), 1);
}

#[test]
fn from_8_a_copy_outside_a_transaction_keeps_the_children() {
    let keys =
        "create_table(:likes) { |t| t.references :post, foreign_key: { on_delete: :cascade } }";
    let keys = class("6.1", &format!("def change\n{keys}\nend"));
    let deletes = |version, top| {
        let last = class(
            version,
            &format!("{top}\ndef change\nchange_column_null :posts, :title, true\nend"),
        );
        let outcome = among("sqlite", &[("db/migrate/3_last.rb", &last)], &keys, Up);
        outcome.findings.iter().any(|it| it.rule == "cascading-delete")
    };
    assert!(deletes("8.1", "") && deletes("7.2", "disable_ddl_transaction!"));
    assert!(!deletes("8.1", "disable_ddl_transaction!"));
}

#[test]
fn a_backfill_by_a_model_holds_the_lock_of_its_transaction() {
    let add = "add_column :users, :plan, :string";
    for fill in [
        "User.update_all(plan: 'free')",
        "User.unscoped.where(plan: nil).update_all('plan = email')",
    ] {
        let outcome = up(&format!("{add}\n{fill}"));
        assert_eq!(outcome.marks, [format!("lock-held: {fill}")]);
        assert!(help(&outcome).contains("`in_batches`"));
        let apart = class("7.1", &format!("disable_ddl_transaction!\ndef up\n{add}\n{fill}\nend"));
        assert_eq!(among("postgresql", &[], &apart, Up).marks, [""; 0]);
    }
    for quiet in ["User.where(id: 1).update_all(plan: 'x')", "User.update_all(aliased: 1)"] {
        assert_eq!(up(&format!("{add}\n{quiet}")).marks, [""; 0], "{quiet}");
    }
}

#[test]
fn a_model_may_empty_its_table() {
    for call in ["Post.delete_all", "Post.all.destroy_all"] {
        assert_eq!(up(call).marks, [format!("delete-all: {call}")]);
    }
    let own = "class User < ApplicationRecord\nself.table_name = 'posts'\nend\ndef up\nUser.delete_all\nend";
    assert_eq!(among("postgresql", &[], &class("7.1", own), Up).sql, r#"DELETE FROM "posts""#);
    for code in [
        "Post.where(title: nil).delete_all",
        "Post.drafts.delete_all",
        "Draft.delete_all",
        "Post.delete_all if Rails.env.test?",
        "add_column :posts, :deleted_at, :datetime\nPost.destroy_all",
    ] {
        assert_eq!(up(code).marks, [""; 0], "{code}");
    }
}

#[test]
fn from_7_1_a_column_with_a_wrong_option_is_refused() {
    for option in ["index: true", "unique: true", "nul: false", "after: :age"] {
        let call = format!("add_column :users, :a, :string, {option}");
        assert_eq!(up(&call).marks, [format!("invalid-definition: {call}")]);
        assert_eq!(change("postgresql", "7.0", &call, Up).marks, [""; 0]);
    }
    let table = "create_table :a do |t|\nt.string :b, unique: true\nt.string :c, index: true, srid: 1\n\
                 t.references :user, foreign_key: true\nend\nadd_index :a, :b";
    assert_eq!(up(table).marks, ["invalid-definition: t.string :b, unique: true"]);
    assert_eq!(
        change("mysql", "7.1", "add_column :users, :a, :text, after: :age", Up).marks,
        [""; 0]
    );
}

#[test]
fn a_misspelt_change_is_pointed_out() {
    let method = "def chnage\nremove_column :users, :age\nend";
    let outcome = among("postgresql", &[], &class("7.1", method), Up);
    assert_eq!(outcome.marks, [format!("not-modelled: {method}")]);
}
