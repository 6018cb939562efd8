//! `skill`, and the bundled skills.

use std::fs;
use std::path::Path;

use clap::Subcommand;
use forewarn_engine::Command;
use forewarn_gate::skills::{bundled, stamp};
use serde_json::{Value, json};

use crate::lsp::editor::Editor;
use crate::lsp::uri;
use crate::project::{Project, assert_has, each};

const DB: &str = "---\nname: db\ndescription: Our tables.\n---\n\nName them in the plural.\n";

fn listed(project: &Project, args: &str, name: &str) -> Value {
    let skills = project.json(args)["skills"].take();
    skills.as_array().unwrap().iter().find(|it| it["name"] == name).cloned().unwrap_or_default()
}

#[test]
fn the_list_is_fresh_and_leaves_no_trace() {
    let project = Project::new(&[]);
    let names = each(&project.json("skill list")["skills"], "name").join(" ");
    assert_eq!(names, "analyse audit clarify converge implement pair plan safe-migrations task");
    let wide: Vec<u8> = format!("\u{FEFF}{DB}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    project.write(".claude/skills/db/SKILL.md", wide);
    project.write("../.claude/skills/db/SKILL.md", DB.replace("plural", "singular"));
    let db = listed(&project, "skill", "db");
    assert_eq!((&db["source"], &db["description"]), (&json!("project"), &json!("Our tables.")));
    assert_eq!(db["files"][1]["usedBy"], json!(["claude-code"]));
    assert_has(db["problems"][0].as_str().unwrap(), "instead of `.claude/skills/db/SKILL.md`");
    assert_eq!(project.list(""), [".claude"]);
}

#[test]
fn a_load_prints_the_text_and_counts_for_its_session_alone() {
    let project = Project::new(&[(".agents/skills/db/SKILL.md", DB)]);
    assert_has(&project.error("skill load db safe-migration --session a"), "is `safe-migrations`");
    assert_eq!(listed(&project, "skill list --session a", "db")["loaded"], false);
    let printed = project.run("skill load db plan --session a").stdout;
    [DB, "# Plan"].into_iter().for_each(|it| assert_has(&printed, it));
    for (args, is_loaded) in [(" --session a", true), (" --session b", false), ("", false)] {
        assert_eq!(listed(&project, &format!("skill list{args}"), "db")["loaded"], is_loaded);
    }
    assert_has(&project.error("skill load"), "name the skill");
}

#[test]
fn an_editor_opens_the_file_or_shows_the_bundled_text() {
    let project = Project::new(&[(".agents/skills/db/SKILL.md", DB)]);
    let mut editor = Editor::rich(&project);
    let id = editor.begin_command("loadSkill", json!({"name": "db"}));
    let request = editor.receive("window/showDocument");
    assert_eq!(request["params"]["uri"], uri(&project.path(".agents/skills/db/SKILL.md")));
    editor.reply(&request, json!({"success": true}));
    assert_eq!(editor.result(id)["data"]["loaded"], json!(["db"]));
    let arguments = json!({"skill": "safe-migrations", "session": "a"});
    let shown = Editor::plain(&project).command("loadSkill", arguments);
    assert_eq!(shown["markdown"], bundled::named("safe-migrations").unwrap().text);
    assert_eq!(listed(&project, "skill list", "db")["loaded"], true);
}

#[test]
fn a_catalogs_roots_and_index_are_read() {
    let project = Project::new(&[
        ("../.config/novahiz/catalog/rules.json", "[]"),
        ("../.config/novahiz/novahiz.config.json", r#"{"skillRoots": ["~/team"]}"#),
        ("../.config/novahiz/build/installed-skills.json", r#"["db", "gone"]"#),
        ("../team/data/db/SKILL.md", DB),
    ]);
    assert_eq!(listed(&project, "skill list", "db")["source"], "catalog");
    assert_has(&project.run("skill load db").stdout, DB);
    assert_has(&project.run("skill load gone").stdout, "no text to show");
}

#[test]
fn what_cannot_be_read_is_reported() {
    let project = Project::new(&[(".claude/skills/db/SKILL.md", "\0\0\0\0")]);
    assert_eq!(
        each(&project.json("skill sync")["unreadable"], "path"),
        [".claude/skills/db/SKILL.md"]
    );
    assert_has(&project.error("skill load db"), "cannot be read: it is not text");
}

#[cfg(unix)]
#[test]
fn links_are_followed_and_a_loop_ends() {
    let project = Project::new(&[("team/db/SKILL.md", DB), (".claude/skills/README.md", "")]);
    for (to, name) in
        [("../../team/db", "db"), (".", "again"), ("gone", "dangling"), ("knot", "knot")]
    {
        std::os::unix::fs::symlink(to, project.path(".claude/skills").join(name)).unwrap();
    }
    assert_eq!(
        each(&listed(&project, "skill list", "db")["files"], "path"),
        [".claude/skills/db/SKILL.md"]
    );
    assert_eq!(project.json("skill list")["unreadable"], json!([]));
    std::os::unix::fs::symlink(".agents", project.path(".agents")).unwrap();
    assert_eq!(each(&project.json("skill list")["unreadable"], "path"), [".agents/skills"]);
}

#[test]
fn sync_refreshes_only_the_copies_that_nobody_has_edited() {
    let old = |name| stamp::stamped(&DB.replace("db", name), stamp::MARKDOWN).replace('\n', "\r\n");
    let path = |name: &str| format!(".claude/skills/{name}/SKILL.md");
    let (edited, own) = (old("pair").replace("plural", "dual"), DB.replace("db", "audit"));
    let project = Project::new(&[
        (&path("task"), &old("task")),
        (&path("pair"), &edited),
        (&path("audit"), &own),
    ]);
    let report = project.json("skill sync");
    assert_eq!(
        (&report["refreshed"], &report["kept"]),
        (&json!([path("task")]), &json!([path("pair")]))
    );
    assert_eq!(
        project.read(&path("task")),
        bundled::named("task").unwrap().installed().replace('\n', "\r\n")
    );
    assert_eq!((project.read(&path("pair")), project.read(&path("audit"))), (edited, own));
    assert_eq!(project.list(".claude/skills"), ["audit", "pair", "task"]);
    assert_eq!(project.json("skill sync")["refreshed"], json!([]));
}

#[test]
fn every_command_that_a_bundled_skill_shows_is_in_the_table() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../skills");
    assert_eq!(fs::read_dir(folder).unwrap().count(), bundled::ALL.len());
    for skill in bundled::ALL {
        let spans = skill.text.split(['`', '\n']);
        let commands: Vec<&str> = spans.filter(|it| it.starts_with("forewarn ")).collect();
        assert_eq!(commands.len(), skill.text.matches("forewarn ").count(), "{}", skill.name);
        for command in commands {
            let words = command.split('"').enumerate().flat_map(|(at, part)| match at % 2 {
                0 => part.split_whitespace().collect(),
                _ => vec![part],
            });
            let parsed =
                Command::augment_subcommands(clap::Command::new("")).try_get_matches_from(words);
            assert!(parsed.is_ok(), "{}: {command}: {}", skill.name, parsed.unwrap_err());
        }
    }
}
