//! `gate`, its config, and its section of `doctor`.

use serde_json::{Value, json};

use super::Agent;
use crate::project::{Project, Run, assert_has, each};

const SCHEMA_WORK: &str = "[[gate.rules]]
id = \"schema-work\"
paths = [\"**/migrations/**\"]
require = [\"safe-migrations\"]
";
const MIGRATION: &str = "gate db/migrations/1.sql";
const CATALOG: &str = "\u{FEFF}[{\"id\": \"look\", \"require\": [\"taste\"],
  \"when\": {\"pathGlobs\": [\"**/*.tsx\"], \"contentMatches\": [\"style\"]}}]";
const TASTE: &str = "---\nname: taste\ndescription: How pages look\n---\nUse the grid.\n";

fn configured(config: &str) -> Project {
    Project::new(&[("forewarn.toml", config), (".git/HEAD", "")])
}

fn data(run: &Run) -> Value {
    serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("no JSON: {}", run.stderr))
}

#[test]
fn with_no_rules_nothing_is_required_and_nothing_is_written() {
    let project = Project::new(&[]);
    let report = project.json("gate db/migrations/1.sql --prompt migration");
    assert_eq!((&report["allow"], &report["missingSkills"]), (&json!(true), &json!([])));
    assert_eq!(
        (&report["categories"], &report["advice"]),
        (&json!(["database-supabase"]), &Value::Null)
    );
    assert_eq!(project.list(""), [""; 0]);
}

#[test]
fn a_missing_skill_is_refused_and_the_printed_remedy_passes() {
    let project = configured(SCHEMA_WORK);
    let report = project.json_in("", "gate db/migrations/1.sql README.md --session s1");
    assert_eq!((&report["allow"], &report["indexMissing"]), (&json!(false), &json!(false)));
    assert_eq!(report["missingSkills"], json!(["safe-migrations"]));
    assert_eq!(each(&report["targets"], "fileClass"), ["code", "text"]);
    let target = &report["targets"][0];
    assert_eq!(
        (&target["path"], &target["roadmap"]),
        (&json!("db/migrations/1.sql"), &Value::Null)
    );
    assert_eq!(target["matchedRules"], json!(["schema-work"]));
    assert_eq!(
        target["reasons"],
        json!(["Rule `schema-work` requires the skill `safe-migrations`."])
    );
    assert!(!project.path(".forewarn").exists());

    let status = |more: &str| project.run(&format!("{MIGRATION} {more}")).status;
    let refused = project.run(&format!("{MIGRATION} --session s1"));
    assert_eq!((refused.status, status("--loaded plan,safe-migrations")), (1, 0));
    let remedy = refused.stdout.lines().find_map(|it| it.strip_prefix("forewarn ")).unwrap();
    assert_eq!(project.run(remedy).status, 0);
    assert_eq!([status("--session s1"), status("--session s2"), status("--agent a")], [0, 1, 1]);
}

#[test]
fn it_answers_as_the_hook_does_for_a_sessions_prompt_and_waivers() {
    let project = configured("[gate]\nenforce-roadmaps = true\n");
    let agent = Agent::new(&project, "s");
    agent.send("UserPromptSubmit", json!({"prompt": "debug the crash"}));
    assert_eq!(agent.write("a.py", "").decision(), "deny");
    let report = project.json("gate a.py --session s");
    assert_eq!(
        (&report["categories"], &report["missingSkills"]),
        (&json!(["debug"]), &json!(["analyse"]))
    );
    let refusal = &project.json("waive")["open"][0]["id"];
    assert_eq!(project.run(&format!("waive {refusal}")).status, 0);
    let report = project.json("gate a.py --session s");
    assert_eq!((&report["allow"], &report["missingSkills"]), (&json!(true), &json!([])));
    assert_has(report["targets"][0]["waived"][0].as_str().unwrap(), "`bugfix` roadmap");
}

#[test]
fn only_block_mode_refuses() {
    for (mode, status) in [("block", 1), ("warn", 0), ("audit", 0)] {
        let project = configured(&format!("[gate]\nmode = \"{mode}\"\n{SCHEMA_WORK}"));
        let run = project.run(&format!("{MIGRATION} --format json"));
        let report = data(&run);
        assert_eq!(
            (run.status, &report["allow"], &report["mode"]),
            (status, &json!(false), &json!(mode))
        );
    }
}

#[test]
fn a_bypass_is_shown_and_recorded() {
    let project = configured(SCHEMA_WORK);
    let with = |name, value| Run::of(project.forewarn(MIGRATION).env(name, value));
    assert_eq!([with("FOREWARN_GATE", "on").status, with("NOVAHIZ_GATE", "").status], [1, 1]);
    assert!(!project.path(".forewarn").exists());
    let values = ["off", "0", "FALSE", "No", "disabled"];
    for (value, name) in
        values.into_iter().zip(["FOREWARN_GATE", "NOVAHIZ_GATE"].into_iter().cycle())
    {
        let run = with(name, value);
        assert_eq!(run.status, 0);
        assert_has(&run.stdout, &format!("Bypassed: `{name}`"));
    }
    let read = |name: &String| std::fs::read(project.path(".forewarn").join(name)).unwrap();
    let stored: Vec<u8> = project.list(".forewarn").iter().flat_map(read).collect();
    assert_has(&String::from_utf8_lossy(&stored), r#""bypassed","variable":"NOVAHIZ_GATE""#);
}

#[test]
fn rules_confine_deny_and_look_at_content() {
    let project = configured(
        r#"
[[gate.rules]]
agents = ["scribe"]
confine-to = ["docs"]

[[gate.rules]]
env-files = true
deny = ["read", "write"]

[[gate.rules]]
file-classes = ["code"]
content = ['drop\s+table']
require = "safe-migrations"
"#,
    );
    let cases = [
        ("src/a.py --agent scribe", 1),
        ("docs/a.md --agent scribe", 0),
        ("docs/../src/a.py --agent scribe", 1),
        (".env --read", 1),
        ("api/.env.local", 1),
        (".env.example --read", 0),
        ("a.sql --content --\nDROP\ttable", 1),
        ("a.sql --content select", 0),
        ("a.sql", 0),
    ];
    for (args, status) in cases {
        assert_eq!(project.run(&format!("gate {args}")).status, status, "{args}");
    }
}

#[test]
fn a_config_enforces_roadmaps_of_its_own_categories() {
    let project = configured(
        r#"
[gate]
enforce-roadmaps = true

[[gate.categories]]
id = "billing"
keywords = ["invoice", { term = "tax", weight = 0.5 }]

[[gate.categories.steps]]
require = ["plan"]

[[gate.categories.steps]]
require = ["clarify"]
optional = true
"#,
    );
    let report = project.json("gate a.py --prompt invoices");
    assert_eq!(
        (&report["missingSkills"], &report["targets"][0]["roadmap"]),
        (&json!(["plan"]), &json!("billing"))
    );
    assert_eq!(project.json("gate a.py --prompt tax")["categories"], json!(["general"]));
    assert_eq!(
        project.json("gate a.py --categories debug,billing")["missingSkills"],
        json!(["analyse"])
    );
    assert_has(&project.error("gate a.py --categories biling"), "did you mean `billing`?");
}

#[test]
fn every_config_above_a_file_applies_from_its_own_folder() {
    let project = configured(SCHEMA_WORK);
    project.write(
        "api/forewarn.toml",
        "[[gate.rules]]\npaths = [\"migrations\"]\nrequire = [\"plan\"]\n",
    );
    project.write("api/migrations/1.sql", "");
    let both = json!(["plan", "safe-migrations"]);
    assert_eq!(project.json("gate api/migrations")["missingSkills"], both);
    assert_eq!(project.json_in("api", "gate migrations/2.sql")["missingSkills"], both);
    assert_eq!(
        project.json_in("api", "gate ../migrations/2.sql")["missingSkills"],
        json!(["safe-migrations"])
    );
}

#[test]
fn each_mistake_has_its_line_and_its_way_out() {
    let rule = |line: &str| format!("[[gate.rules]]\nrequire = [\"plan\"]\n{line}");
    let cases = [
        (
            "[gate]\nmode = \"strict\"".into(),
            ":2: unknown value `strict`: use block or warn or audit",
        ),
        (
            "[gate]\nenforce_roadmaps = true".into(),
            ":2: unknown key `enforce_roadmaps`: did you mean `enforce-roadmaps`?",
        ),
        ("mode = \"warn\"".into(), ":1: unknown key `mode` here: put it under `[gate]`"),
        ("[gate.rules]\nid = \"a\"".into(), ":1: start each rule with `[[gate.rules]]`"),
        (
            "[gate]\nnovahiz = \"nowhere\"".into(),
            ":2: there is no `catalog/rules.json` in `nowhere`",
        ),
        ("[[gate.rules]]\npaths = [\"db\"]".into(), ":1: this rule needs a skill"),
        ("[[gate.rules]]\nconfine-to = [\"db\"]".into(), ":1: this rule needs the sub-agent"),
        (rule("path = [\"db\"]"), ":3: unknown key `path`: did you mean `paths`?"),
        (rule("paths = []"), ":3: this list is empty"),
        (rule("paths = [\"db/[\"]"), ":3: this is not a valid glob"),
        (rule("file-classes = [\"sql\"]"), ":3: unknown file class `sql`"),
        (rule("content = ['drop (']"), ":3: `drop (` is not a valid regular expression"),
        (rule("content = [\"\\bdrop\"]"), ":3: in double quotes `\\b` is a backspace"),
        (rule("mode = \"warn\""), ":3: unknown key `mode` here: put it under `[gate]`, above"),
        (rule("id = \"a\"\n").repeat(2), ":6: another rule is called `a`"),
        ("[[gate.categories]]\nlabel = \"A\"".into(), ":1: this category needs an id"),
    ];
    for (config, message) in cases {
        let said = configured(&config).error("gate a.py");
        assert_has(&said, &format!("forewarn.toml{message}"));
        assert_eq!(said.lines().count(), 1, "{said}");
    }
}

#[test]
fn a_mistake_leaves_the_other_rules_on() {
    let slips = [
        "[[gate.rules]]\npathz = [\"x\"]\nrequire = [\"plan\"]\n",
        "[[gate.rules]]\npaths = [\"x\"\nrequire = [\"plan\"]\n",
        "[[gate.rules]\nrequire = [\"plan\"]\n",
        "[lint]\ntimeout = \n",
    ];
    for slip in slips {
        for config in [format!("{slip}{SCHEMA_WORK}"), format!("{SCHEMA_WORK}{slip}")] {
            let project = configured(&config);
            let said = Agent::new(&project, "s").write("migrations/notes.md", "");
            assert_has(said.reason(), "`schema-work`");
            assert!(!said.reason().contains("`plan`"), "{config}");
            assert_eq!(project.error(MIGRATION).lines().count(), 1, "{config}");
        }
    }
}

#[test]
fn a_catalog_works_wherever_novahiz_keeps_it() {
    let places = [
        (".", "", None),
        (".novahiz", "", None),
        ("../.config/novahiz", "", None),
        ("../.config/skillenforce", "", None),
        ("../kit", "", Some("NOVAHIZ_HOME")),
        ("tools/nv", "[gate]\nnovahiz = \"tools/nv/catalog\"\n", None),
    ];
    for (home, config, variable) in places {
        let project = configured(config);
        project.write(&format!("{home}/catalog/rules.json"), CATALOG);
        project
            .write(&format!("{home}/novahiz.config.json"), "\u{FEFF}{\"skillRoots\": [\"./all\"]}");
        let gate = |content: &str| {
            let mut command = project.forewarn("gate src/A.tsx --format json --content");
            Run::of(command.arg(content).envs(variable.map(|it| (it, project.path(home)))))
        };
        let absent = gate("<a className={b}>");
        assert_eq!(
            (absent.status, &data(&absent)["unmatchedRequired"]),
            (0, &json!(["taste"])),
            "{home}"
        );
        project.write(&format!("{home}/all/taste/SKILL.md"), TASTE);
        assert_eq!(
            [gate("<a className={b}>").status, gate("f() // TODO").status],
            [1, 0],
            "{home}"
        );
    }
}

#[test]
fn an_unreadable_index_enforces_everything_and_an_unreadable_catalog_is_no_pass() {
    let project = configured("");
    project.write(".novahiz/catalog/rules.json", CATALOG);
    project.write(".novahiz/build/installed-skills.json", "[\"ta");
    let report = project.json("gate A.tsx --content className=a");
    assert_eq!(
        (&report["indexMissing"], &report["missingSkills"]),
        (&json!(true), &json!(["taste"]))
    );
    project.write(".novahiz/catalog/rules.json", "[\n{\"id\": ]");
    let run = project.run("gate A.tsx");
    assert_eq!(run.status, 2);
    assert_has(&run.stdout, "rules.json:2: this is not valid JSON");
}

#[test]
fn doctor_names_what_only_seems_to_be_enforced() {
    let dead =
        "[[gate.rules]]\nid = \"dead\"\npaths = [\"*.sql\"]\nrequire = [\"taste\", \"nope\"]\n";
    let project = configured(&format!("[gate]\nmode = \"warn\"\n{SCHEMA_WORK}{dead}"));
    project.write("db/migrations/1.sql", "");
    let hidden = TASTE.replacen("---\n", "---\ndisable-model-invocation: true\n", 1);
    project.write(".claude/skills/taste/SKILL.md", hidden);
    let gate = &project.json("doctor")["gate"];
    assert_eq!(
        (&gate["mode"], each(&gate["sources"], "path")),
        (&json!("warn"), vec!["forewarn.toml"])
    );
    assert_eq!(
        (&gate["notInstalled"], &gate["notModelInvocable"]),
        (&json!(["nope"]), &json!(["taste"]))
    );
    assert_eq!(each(&gate["neverFire"], "rule"), ["dead"]);
    assert_has(&project.run("doctor").stdout, "did you mean `**/*.sql`?");
}
