//! The hook applies an edit in memory, and judges what it does to the migrations.

use serde_json::json;

use super::Agent;
use crate::project::{CONFIG, DROP, ORDERS, Project, SAFE, WIDEN, assert_has};

const MISSING: &str = "ALTER TABLE orders DROP COLUMN nope;\n";

fn merged() -> Project {
    let project = Project::with_history(&[ORDERS]);
    project.commit();
    project
}

#[test]
fn an_error_is_refused_with_its_place_and_help_and_nothing_is_written() {
    let project = merged();
    let agent = Agent::new(&project, "s");
    let said = agent.write("db/2.sql", "ALTER TABLE orders ADD COLUMN paid boolean NOT NULL;\n");
    assert_eq!(said.decision(), "deny");
    assert_has(said.reason(), "db/2.sql:1");
    assert_has(said.reason(), "help: ");
    assert_eq!(project.list("db"), ["1.sql"]);
    assert!(agent.write("db/2.sql", SAFE).0.is_null());
}

#[test]
fn the_reason_spells_out_a_fix_that_passes() {
    let project = merged();
    let agent = Agent::new(&project, "s");
    let wrong = "-- Tags.\nCREATE TABLE tags (\n  id int AUTO_INCREMENT PRIMARY KEY\n);\n";
    let said = agent.write("db/2.sql", wrong);
    let mut lines =
        said.reason().lines().skip_while(|it| it.trim() != "Replace:").skip(1).map(str::trim);
    let (old, new) = (lines.next().unwrap_or_else(|| panic!("{said:?}")), lines.nth(1).unwrap());
    assert!(agent.write("db/2.sql", &wrong.replace(old, new)).0.is_null(), "{new}");
}

#[test]
fn only_what_the_edit_brings_counts() {
    let project = merged();
    project.write("db/2.sql", MISSING);
    let agent = Agent::new(&project, "s");
    assert!(agent.write("db/2.sql", &format!("{SAFE}\n{MISSING}")).0.is_null());
    assert_eq!(agent.write("db/2.sql", &format!("{MISSING}{MISSING}")).decision(), "deny");
}

#[test]
fn a_new_warning_goes_back_as_context_once() {
    let project = merged();
    let agent = Agent::new(&project, "s");
    let said = agent.write("db/2.sql", WIDEN);
    assert_eq!(said.decision(), "");
    assert_has(said.context(), "db/2.sql:2: warning[table-rewrite]");
    assert!(agent.write("db/2.sql", &format!("{SAFE}{WIDEN}")).0.is_null());
}

#[test]
fn a_merged_migration_cannot_be_changed_by_any_means_but_can_be_put_back() {
    let project = merged();
    let agent = Agent::new(&project, "s");
    let edit = json!({"file_path": project.path("db/../db/1.sql"), "old_string": "text", "new_string": "json"});
    assert_has(agent.before("Edit", edit).reason(), "`db/1.sql` is already on main");
    for command in [
        "cd db && sed -i s/text/json/ 1.sql",
        "rm db/1.sql",
        "rm -rf db",
        "mv db/1.sql db/5.sql",
        "./gen > db/1.sql",
    ] {
        assert_has(
            agent.before("Bash", json!({"command": command})).reason(),
            "is already on main",
        );
    }
    project.write("db/1.sql", SAFE);
    assert!(agent.write("db/1.sql", ORDERS).0.is_null());
}

#[test]
fn an_unmerged_migration_can_be_renamed() {
    let project = Project::new(&[
        ("forewarn.toml", &format!("{CONFIG}[kinds]\nhistory = \"error\"\n")),
        ("db/1_a.sql", ORDERS),
    ]);
    project.commit();
    project.write("db/2_b.sql", "CREATE TABLE tags (id int);\n");
    let said =
        Agent::new(&project, "s").before("Bash", json!({"command": "mv db/2_b.sql db/2_tags.sql"}));
    assert!(said.0.is_null(), "{said:?}");
}

#[test]
fn breaking_a_later_migration_is_refused() {
    let project = merged();
    project.write("db/2.sql", SAFE);
    project.write("db/3.sql", "ALTER TABLE orders ALTER paid SET DEFAULT false;\n");
    let agent = Agent::new(&project, "s");
    assert_has(agent.write("db/2.sql", &SAFE.replace("paid", "settled")).reason(), "db/3.sql:1");
    assert_has(agent.before("Bash", json!({"command": "rm db/2.sql"})).reason(), "db/3.sql:1");
}

#[test]
fn an_up_file_is_not_blamed_for_coming_before_its_down_file() {
    let config = CONFIG.replace("plain", "golang-migrate");
    let (up, down) = (("db/1_a.up.sql", ORDERS), ("db/1_a.down.sql", "DROP TABLE orders;\n"));
    let project = Project::new(&[("forewarn.toml", &config), up, down]);
    project.commit();
    assert!(Agent::new(&project, "s").write("db/2_b.up.sql", SAFE).0.is_null());
    assert_has(&project.run("audit").stdout, "missing-down");
}

#[test]
fn an_up_file_may_change_before_its_down_file() {
    let config = CONFIG.replace("plain", "golang-migrate");
    let project = Project::new(&[("forewarn.toml", &config), ("db/1_a.up.sql", ORDERS)]);
    project.commit();
    let down = "ALTER TABLE orders DROP COLUMN paid;\n";
    project.write("db/2_b.up.sql", SAFE);
    project.write("db/2_b.down.sql", down);
    let agent = Agent::new(&project, "s");
    let said = agent.write("db/2_b.up.sql", &SAFE.replace("paid", "settled"));
    assert_eq!(said.decision(), "");
    assert_has(said.context(), "db/2_b.down.sql:1: error");
    assert!(agent.write("db/2_b.down.sql", &down.replace("paid", "settled")).0.is_null());
}

#[test]
fn the_agents_own_acceptance_of_a_loss_goes_to_the_person() {
    let project = merged();
    let agent = Agent::new(&project, "s");
    let said = agent.write("db/2.sql", DROP);
    let comment = said
        .reason()
        .split('`')
        .find(|it| it.starts_with("-- "))
        .unwrap_or_else(|| panic!("{said:?}"));
    let accepted = format!("{}\n{DROP}", comment.replace("REASON", "nobody reads it"));
    let said = agent.write("db/2.sql", &accepted);
    assert_eq!(said.decision(), "ask");
    assert_has(said.reason(), "nobody reads it");
    // Once it is there, it is not asked about again.
    project.write("db/2.sql", &accepted);
    assert_eq!(agent.write("db/2.sql", &format!("{accepted}{SAFE}")).decision(), "");
}

#[test]
fn so_does_its_acceptance_in_a_batch_that_it_writes_over_mcp() {
    let project = merged();
    let agent = Agent::new(&project, "s");
    let batch = json!({"operations": [], "accept": [{"rule": "drop-column", "reason": "unused"}]});
    let propose =
        |write| agent.before("mcp__forewarn__propose", json!({"batch": batch, "write": write}));
    assert_eq!((propose(true).decision(), propose(false).decision()), ("ask", ""));
}

#[test]
fn a_migration_whose_text_was_not_known_is_judged_afterwards() {
    let project = merged();
    let (agent, command) = (Agent::new(&project, "s"), json!({"command": "./generate > db/2.sql"}));
    assert!(agent.before("Bash", command.clone()).0.is_null());
    project.write("db/2.sql", MISSING);
    assert_has(agent.after("Bash", command).context(), "db/2.sql:1: error");
}

#[test]
fn a_migration_in_code_is_judged() {
    let first =
        "exports.up = (knex) => knex.schema.createTable('orders', (t) => { t.text('note'); });\n";
    let knexfile = "module.exports = { client: 'pg' };\n";
    let project =
        Project::new(&[("knexfile.js", knexfile), ("migrations/20240101000000_a.js", first)]);
    project.commit();
    let drop = "exports.up = (knex) => knex.schema.alterTable('orders', (t) => { t.dropColumn('note'); });\n";
    let said = Agent::new(&project, "s").write("migrations/20240102000000_b.js", drop);
    assert_has(said.reason(), "`// forewarn-ignore");
}

#[test]
fn the_gates_own_files_go_to_the_person() {
    let project = merged();
    project.write(".claude/skills/house/SKILL.md", "Be tidy.\n");
    let agent = Agent::new(&project, "s");
    assert_eq!(agent.write("forewarn.toml", "").decision(), "ask");
    assert_eq!(agent.write(".claude/settings.json", "{}").decision(), "ask");
    for command in ["rm -rf .forewarn", "rm -r .claude/skills", "echo >> forewarn.toml"] {
        assert_eq!(
            agent.before("Bash", json!({"command": command})).decision(),
            "ask",
            "{command}"
        );
    }
    for command in ["cat forewarn.toml", "rm -rf build", "echo hi > notes.txt"] {
        assert!(agent.before("Bash", json!({"command": command})).0.is_null(), "{command}");
    }
}
