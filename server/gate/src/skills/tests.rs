use forewarn_base::{Entry, MemorySnapshot, ReadError};
use std::sync::{Arc, Mutex};

use super::stamp::{MARKDOWN, Origin, origin, stamped};
use super::*;

/// A file whose text is `!` cannot be read.
#[derive(Default)]
struct Files {
    inner: MemorySnapshot,
    listed: Mutex<usize>,
}

impl Snapshot for Files {
    fn bytes(&self, path: &Path) -> Result<Vec<u8>, ReadError> {
        self.text(path).map(|it| it.as_bytes().to_vec())
    }

    fn text(&self, path: &Path) -> Result<Arc<str>, ReadError> {
        let text = self.inner.text(path)?;
        if &*text == "!" { Err(ReadError::Unreadable("denied".into())) } else { Ok(text) }
    }

    fn entries(&self, dir: &Path) -> Vec<Entry> {
        *self.listed.lock().unwrap() += 1;
        self.inner.entries(dir)
    }

    fn files_under(&self, _: &Path) -> Vec<PathBuf> {
        panic!("a hook must not walk")
    }

    fn exists(&self, path: &Path) -> bool {
        self.inner.exists(path)
    }
}

impl Files {
    fn with(mut self, path: &str, text: &str) -> Self {
        self.inner.insert(path, text);
        self
    }

    /// Its description is its folder.
    fn skill(self, dir: &str, name: &str) -> Self {
        self.with(
            &format!("{dir}/SKILL.md"),
            &format!("---\nname: {name}\ndescription: {dir}\n---\n"),
        )
    }

    fn index(&self) -> Skills<'_> {
        let (top, cwd, home) = ("/h/app".into(), "/h/app/api".into(), Some("/h".into()));
        let catalog =
            || Some(Catalog { roots: vec!["/c/skills".into()], index: "/c/index".into() });
        Skills::new(self, Places { top, cwd, home, ..Places::default() }).with_catalog(catalog)
    }
}

#[test]
fn the_nearest_file_wins_but_claude_code_prefers_the_users() {
    let files = (Files::default().skill("/h/.claude/skills/db", "db"))
        .skill("/h/app/.claude/skills/db", "db")
        .skill("/h/app/api/.agents/skills/db", "db");
    let skill = files.index().find("db").unwrap();
    assert_eq!(skill.description, "/h/app/api/.agents/skills/db");
    let used_by = |client| skill.file_for(client).unwrap().description.as_str();
    assert_eq!(used_by("claude-code"), "/h/.claude/skills/db");
    assert_eq!(used_by("codex"), "/h/app/api/.agents/skills/db");
    assert_eq!(files.index().for_client("claude-code").find("db").unwrap().source, Source::User);
    assert_eq!(*files.listed.lock().unwrap(), 0, "a folder of that name is found without a search");
}

#[test]
fn a_skill_answers_to_its_folder_and_its_name_and_each_client_has_one() {
    let files = (Files::default().skill("/h/app/.claude/skills/folder", "declared"))
        .skill("/h/app/.claude/skills/group/inner/deep", "deep")
        .skill("/h/app/.claude/skills/copy", "original")
        .skill("/h/app/.claude/skills/original", "original")
        .with("/h/app/.claude/skills/bare/SKILL.md", "# Bare");
    let index = files.index();
    for typed in ["folder", "declared", "/Folder", "$declared"] {
        assert_eq!(index.canonical(typed), "declared");
    }
    let skill = index.find("declared").unwrap();
    let names = ["claude-code", "opencode", "codex"].map(|it| skill.name_in(it));
    assert_eq!(names, [Some("folder".into()), Some("declared".into()), None]);
    assert_eq!(index.canonical("copy"), "copy");
    let sees = |name, client| index.find(name).unwrap().is_seen_by(client);
    assert!(sees("deep", "opencode") && !sees("deep", "claude-code"));
    assert!(sees("bare", "claude-code") && !sees("bare", "opencode"));
    for typed in ["", ".", "..", "group", "../skills/folder", "..:folder", "a\0b"] {
        assert!(index.find(typed).is_none(), "{typed}");
    }
}

#[test]
fn only_plugins_that_are_installed_here_and_not_off_count() {
    let list = r#"{"plugins": {
        "kit@m": [{"installPath": "/p/kit"}], "old@m": {"installPath": "/p/old"},
        "off@m": [{"installPath": "/p/off"}],
        "far@m": [{"installPath": "/p/far", "projectPath": "/other"}]}}"#;
    let mut files = (Files::default().with("/h/.claude/plugins/installed_plugins.json", list))
        .with("/h/.claude/settings.json", r#"{"enabledPlugins": {"off@m": true}}"#)
        .with("/h/app/.claude/settings.json", r#"{"enabledPlugins": {"off@m": false}}"#)
        .with("/p/kit/.claude-plugin/plugin.json", r#"{"skills": ["./more/extra"]}"#)
        .with("/p/kit/agents/dba.md", "---\nskills: tdd\n---\n")
        .skill("/p/kit/more/extra", "extra");
    for plugin in ["kit", "old", "off", "far"] {
        files = files.skill(&format!("/p/{plugin}/skills/tdd"), "tdd");
    }
    let index = files.index();
    let found = index.all().into_iter().filter(|it| it.source == Source::Plugin);
    assert_eq!(found.map(|it| it.name).collect::<Vec<_>>(), ["kit:extra", "kit:tdd", "old:tdd"]);
    assert_eq!([index.canonical("tdd"), index.canonical("old:tdd")], ["kit:tdd", "old:tdd"]);
    assert!(index.find("off:tdd").is_none());
    assert_eq!(index.preloaded_by("kit:dba"), ["kit:tdd"]);
}

#[test]
fn configured_folders_subprojects_and_a_catalog_add_skills() {
    let files = (Files::default().with("/c/index", r#"["listed", "rooted"]"#))
        .with("/h/app/opencode.jsonc", r#"{"skills": {"paths": ["team", "~/mine",]}}"#)
        .skill("/c/skills/group/r", "rooted")
        .skill("/h/app/team/a", "a")
        .skill("/h/mine/b", "b")
        .skill("/h/app/apps/web/.claude/skills/deploy", "deploy");
    let index = files.index();
    assert!(["a", "b"].iter().all(|it| index.find(it).unwrap().is_seen_by("opencode")));
    assert_eq!(index.canonical("apps/web:deploy"), "deploy");
    assert!(index.find("rooted").unwrap().path.is_some());
    assert!(index.find("listed").unwrap().path.is_none());
    assert_eq!(index.all().len(), bundled::ALL.len() + 4);
    assert!(!index.is_unreadable());
}

#[test]
fn what_cannot_be_read_may_hide_only_what_it_could_hold() {
    let one = Files::default().with("/h/app/.claude/skills/db/SKILL.md", "!");
    assert!(one.index().is_unreadable() && one.index().may_hide("db"));
    assert!(!one.index().may_hide("other"));
    for (path, text) in [
        ("/h/app/.claude/skills", "../.agents/skills"),
        ("/h/.claude/plugins/installed_plugins.json", "{"),
        ("/c/index", "[\"a\""),
        ("/c/index", "{}"),
        ("/c/index", ""),
    ] {
        assert!(Files::default().with(path, text).index().may_hide("other"), "{path}: {text}");
    }
}

#[test]
fn front_matter_is_read_as_people_write_it() {
    for (text, description) in [
        ("\u{FEFF}---\r\nname: a\r\ndescription: One\r\n---\r\n", "One"),
        ("\n--- \nname: 'a'\ndescription: >-\n  One\n  two\n---", "One two"),
        ("---\rname: a\rdescription: |\r  One: two\r  three\r---\r", "One: two\nthree"),
        ("---\ndescription: Use when: it\n  rains\nname: a # Short.\n---\n", "Use when: it rains"),
        ("---\n  name: a\n  description: \"On\\u00e9\"\n---\n", "Oné"),
        ("---\nname:a\ndescription:\t[x] `y`\nhooks:\n\tname: b\n---\n", "[x] `y`"),
    ] {
        let front = front_matter::read(text);
        assert_eq!(front.text("name").as_deref(), Some("a"), "{text:?}");
        assert_eq!(front.text("description").as_deref(), Some(description), "{text:?}");
    }
    for text in ["", "---", "---\nname: a\n", "# A\n---\nname: a\n---\n"] {
        assert!(!front_matter::read(text).is_present);
    }
    let deep =
        format!("---\nx: {}\ny:\n{}a\nname: a\n---", "[".repeat(50_000), "- ".repeat(50_000));
    assert_eq!(front_matter::read(&deep).text("name").as_deref(), Some("a"));
}

#[test]
fn departures_from_the_format_are_named() {
    let long = format!("name: a\ndescription: {}", "é".repeat(1025));
    for (front, problem) in [
        ("description: d", "no `name`"),
        ("name: a", "no `description`"),
        ("name: A--b\ndescription: d", "only a-z"),
        ("name: b\ndescription: d", "differs from the folder"),
        ("name: a\ndescription: use: it", "`description` is not valid YAML"),
        ("name: a\ndescription: d\nmetadata: [x]", "`metadata`"),
        (&long, "1025 characters"),
    ] {
        let problems = format::problems("a", &format!("---\n{front}\n---\n"));
        assert!(matches!(&problems[..], [only] if only.contains(problem)), "{problems:?}");
    }
    let fine = "---\nname: a\ndescription: d\nmetadata:\n  b: c\ncontext: fork\n---\n";
    assert!(format::problems("a", fine).is_empty());
}

#[test]
fn a_read_counts_only_for_the_skills_own_text() {
    let files =
        Files::default().skill("/h/app/.claude/skills/db", "db").skill("/h/app/old/db", "db");
    let text = files.text(Path::new("/h/app/.claude/skills/db/SKILL.md")).unwrap();
    let files =
        files.with("/linked/x/SKILL.md", &text).with("/h/app/.claude/skills/db/a.md", &text);
    let named = |path: &str| files.index().named_by_file(Path::new(path));
    assert_eq!(named("/h/app/.claude/skills/db/SKILL.md").unwrap(), "db");
    assert_eq!(named("/linked/x/SKILL.md").unwrap(), "db");
    assert_eq!(named("/h/app/old/db/SKILL.md").or(named("/h/app/.claude/skills/db/a.md")), None);
}

#[test]
fn a_sub_agent_is_found_by_the_name_in_its_file() {
    let files = Files::default()
        .with(
            "/h/app/.claude/agents/team/x.md",
            "---\nname: dba\nskills:\n- forewarn-plan\n- b\n---",
        )
        .with("/h/.claude/agents/dba.md", "---\nskills: outranked\n---")
        .with("/h/.claude/agents/web.md", "---\nskills: a, b\n---");
    assert_eq!(files.index().preloaded_by("dba"), ["plan", "b"]);
    assert_eq!(files.index().preloaded_by("web"), ["a", "b"]);
    assert!(files.index().preloaded_by("other").is_empty());
}

#[test]
fn the_bundled_skills_keep_to_the_format_and_are_short() {
    for skill in bundled::ALL {
        assert_eq!(format::problems(skill.name, skill.text), [""; 0]);
        assert_eq!(format::problems(skill.folder(), &skill.installed()), [""; 0]);
        assert!(skill.text.len() < 3_000, "{}", skill.name);
    }
}

#[test]
fn plan_is_installed_under_another_name_and_yields_to_the_projects_own() {
    let installed = bundled::named("plan").unwrap().installed();
    let files = Files::default().with("/h/app/.claude/skills/forewarn-plan/SKILL.md", &installed);
    assert_eq!(
        files.index().find("plan").unwrap().name_in("claude-code").unwrap(),
        "forewarn-plan"
    );
    assert_eq!(files.index().canonical("forewarn-plan"), "plan");
    assert_eq!(files.index().canonical("mcp__forewarn__plan"), "plan");
    assert_eq!(files.index().all().len(), bundled::ALL.len());
    let files = files.skill("/h/app/.agents/skills/plan", "plan");
    assert_eq!(files.index().find("plan").unwrap().description, "/h/app/.agents/skills/plan");
    assert_eq!(files.index().canonical("forewarn-plan"), "forewarn-plan");
}

#[test]
fn a_stamp_tells_an_edit_from_a_change_of_line_ends() {
    let text = stamped("# A\n\nB\n", MARKDOWN);
    assert_eq!(origin(&text), Origin::Untouched);
    assert_eq!(origin(&text.replace('\n', "\r\n")), Origin::Untouched);
    for edited in [text.replace('B', "C"), text.clone() + "C\n", text.replace("-->", "--> C")] {
        assert_eq!(origin(&edited), Origin::Edited, "{edited}");
    }
    assert_eq!(origin("# A\n"), Origin::Foreign);
}
