//! What all migrations in code share: ignore comments, bad syntax, and ways back that a tool makes.

use crate::project::{Project, each};

const USERS: &str = "create_table :users do |t|\n t.string :name, null: false\n t.text :bio\n end";

/// The rules of the findings in a Rails migration with this body.
fn rules(body: &str) -> Vec<String> {
    let migration = |name, body| {
        format!("class {name} < ActiveRecord::Migration[7.1]\n def change\n{body}\n end\nend\n")
    };
    let project = Project::new(&[
        ("db/migrate/20240101000000_first.rb", &migration("First", USERS)),
        ("db/migrate/20240102000000_second.rb", &migration("Second", body)),
    ]);
    let report = project.json("check --dialect postgresql");
    each(&report["findings"], "rule").into_iter().map(String::from).collect()
}

#[test]
fn a_comment_covers_the_call_that_it_stands_above_or_ends() {
    let (bio, name) = (
        "remove_column :users,\n :bio, :text",
        "remove_column :users, :name, :string, null: false",
    );
    assert_eq!(
        rules(&format!("# forewarn-ignore drop-column: moved\n\n{bio}\n{name}")),
        ["drop-column"]
    );
    assert_eq!(
        rules(&format!("{name} # forewarn-ignore drop-column: moved\n{bio}")),
        ["drop-column"]
    );
    assert_eq!(
        rules("# forewarn-ignore drop-column: moved\nadd_column :users, :a, :text"),
        ["unused-ignore"]
    );
}

#[test]
fn a_comment_reaches_into_sql_and_works_within_it() {
    let execute = |above, within| {
        format!(
            "{above}\nup_only {{ execute <<~SQL }}\n{within}\nALTER TABLE users DROP bio;\nALTER TABLE users DROP name;\nSQL"
        )
    };
    assert_eq!(rules(&execute("", "")).len(), 2);
    assert_eq!(rules(&execute("# forewarn-ignore drop-column: moved", "")).len(), 0);
    assert_eq!(rules(&execute("", "-- forewarn-ignore drop-column: moved")), ["drop-column"]);
}

#[test]
fn a_loss_is_not_told_again_for_its_way_back() {
    assert_eq!(rules("remove_column :users, :name, :string, null: false"), ["drop-column"]);
}

#[test]
fn a_comment_may_follow_another_tools() {
    let comment = "# rubocop:disable all # forewarn-ignore drop-column: moved";
    assert_eq!(rules(&format!("remove_column :users, :bio, :text {comment}")).len(), 0);
    assert_eq!(rules(&format!("{comment}\nremove_column :users, :bio, :text")).len(), 0);
}

#[test]
fn the_down_of_what_fails_is_not_compared() {
    assert_eq!(rules("add_column :users, :bio, :text"), ["duplicate-object"]);
}

#[test]
fn code_that_cannot_be_read_is_told() {
    assert_eq!(rules("remove_column(:users, "), ["unreadable-file"]);
}
