use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::*;

const RULES: &str = ".novahiz/catalog/rules.json";
const CONFIG: &str = ".novahiz/novahiz.config.json";
const CATEGORIES: &str = r#"[
  {"id": "code", "priority": 60, "keywords": ["feature", "c++"], "defaultSkills": ["extra"],
   "roadmap": {"id": "feature", "steps": [
     {"id": "a", "kind": "skill", "requireSkills": ["plan"]},
     {"id": "b", "kind": "skill", "requireSkills": ["clarify"], "optional": true},
     {"id": "c", "kind": "edit", "requireSkills": ["implement"]}]}},
  {"id": "db", "priority": 57, "negativeKeywords": ["mockup"],
   "keywords": ["migration", {"term": "schéma|row level", "weight": 2}],
   "roadmap": {"id": "schema", "steps": [{"id": "a", "kind": "skill", "requireSkills": ["task"]}]}},
  {"id": "general", "priority": 0, "keywords": []}
]"#;

fn one_rule(when: Value) -> String {
    json!([{"id": "r", "when": when, "require": ["plan"]}]).to_string()
}

fn under(semantics: Semantics) -> Option<Settings> {
    Some(Settings { semantics: Some(semantics), ..Settings::default() })
}

#[test]
fn its_globs_know_only_stars_and_question_marks() {
    let cases = [
        ("**/*.CSS", "a.css", "a.css.ts"),
        ("*.sql", "a.sql", "db/a.sql"),
        ("app/[id]/**", "app/[id]/a.ts", "app/i/a.ts"),
        ("*.{ts,js}", "a.{ts,js}", "a.ts"),
        ("src\\**.ts", "src/a/b.ts", "lib/a.ts"),
        ("v?/a", "vé/a", "v10/a"),
        ("db", "db", "db/1.sql"),
    ];
    for (text, fits, misses) in cases {
        let glob = Glob::of_catalog(text);
        assert_eq!((glob.fits(fits), glob.fits(misses)), (true, false), "{text}");
    }
}

#[test]
fn early_and_late_revisions_join_selectors_differently() {
    // Each is tried on `db/1.sql`, in a prompt of the category `code`.
    let cases = [
        (json!({"pathGlobs": ["db/**"], "promptCategories": ["db"]}), [true, false]),
        (json!({"match": "all", "pathGlobs": ["db/**"], "promptCategories": ["db"]}), [false; 2]),
        (json!({"match": "any", "pathGlobs": ["x/**"], "promptCategories": ["code"]}), [true; 2]),
        (json!({"match": "any", "fileClasses": ["text"], "pathGlobs": ["db/**"]}), [true, false]),
        (json!({"match": "any", "fileClasses": ["code"], "pathGlobs": ["x/**"]}), [true, false]),
        (json!({"fileClasses": ["code"]}), [true; 2]),
        (json!({"fileClasses": ["sql"]}), [false; 2]),
        (json!({}), [true, false]),
        (json!({"pathGlobs": ["/home/*/app/db/*"]}), [true; 2]),
        (json!({"pathGlobs": ["db/**"], "minChange": 1}), [false; 2]),
        (json!({"pathGlobs": "db/**", "minChange": "0"}), [true; 2]),
        (json!({"pathGlobs": ["db/**"], "pathExcludes": ["**/1.*"]}), [false; 2]),
        (json!({"pathGlobs": ["db/**"], "projectGlobs": ["supabase/*.toml"]}), [true; 2]),
        (json!({"pathGlobs": ["db/**"], "projectGlobs": ["prisma/**"]}), [false; 2]),
        (json!({"pathGlobs": ["db/**"], "tools": ["bash"]}), [false; 2]),
        (json!({"pathGlobs": ["db/**"], "tools": ["edit"], "tiers": ["full"]}), [true; 2]),
    ];
    let (path, met) = (at("db/1.sql"), names(&["code"]));
    let subject = Subject { categories: &met, tool: "MultiEdit", ..edit(&path) };
    for (when, expected) in cases {
        let files = snapshot(&[(RULES, &one_rule(when.clone())), ("supabase/config.toml", "")]);
        let fires = |it| !policy(&files, under(it)).demands(&subject).matched_rules.is_empty();
        assert_eq!([Semantics::Early, Semantics::Late].map(fires), expected, "{when}");
    }
}

#[test]
fn its_categories_replace_ours_and_the_first_ones_roadmap_is_enforced() {
    let files = snapshot(&[(".novahiz/catalog/categories.json", CATEGORIES)]);
    let early = policy(&files, None);
    let cases: [(&str, &[&str]); 6] = [
        ("a migration feature", &["code", "db"]),
        ("the SCHEMA feature", &["db", "code"]),
        ("row\n level", &["db"]),
        ("in C++, please", &["code"]),
        ("migrations and bugs", &[]),
        ("a migration mockup", &[]),
    ];
    cases.iter().for_each(|(prompt, ids)| assert_eq!(early.classify(prompt), *ids, "{prompt}"));
    let (path, met) = (at("a.py"), names(&["code", "db"]));
    let subject = Subject { categories: &met, ..edit(&path) };
    assert_eq!(early.demands(&subject).required, ["plan"]);
    assert_eq!(
        policy(&files, under(Semantics::Late)).demands(&subject).required,
        ["plan", "implement"]
    );
    let advised = Settings { enforces_roadmaps: Some(false), ..Settings::default() };
    assert_eq!(policy(&files, Some(advised)).demands(&subject).objections, []);
}

#[test]
fn its_config_is_followed() {
    let rules = one_rule(json!({"fileClasses": ["code"]}));
    let with = |config: Value| snapshot(&[(RULES, &rules), (CONFIG, &config.to_string())]);
    let asks = |policy: &Policy<'_>, name: &str, tool| {
        !policy.demands(&Subject { tool, ..edit(&at(name)) }).required.is_empty()
    };
    let gate = json!({"mode": "warn", "ignoreFiles": ["gen/**"], "tools": ["edit", "write"]});
    let files = with(json!({"gate": gate, "skillRoots": ["./skills", "~/more"]}));
    let read = policy(&files, None);
    assert_eq!(read.mode, Mode::Warn);
    assert_eq!(
        read.catalog.as_ref().unwrap().skills().roots,
        [at(".novahiz/skills"), at("../more")]
    );
    let calls = [("dist/a.js", "Write"), ("gen/a.js", "Write"), ("a.js", "Bash")];
    assert_eq!(calls.map(|(name, tool)| asks(&read, name, tool)), [true, false, false]);
    let stated = Settings { mode: Some(Mode::Block), ..Settings::default() };
    assert_eq!(policy(&files, Some(stated)).mode, Mode::Block);

    let files = with(json!({"gate": {"enabled": false, "mode": "audit"}}));
    let off = policy(&files, None);
    assert_eq!(
        (asks(&off, "a.js", ""), off.mode, off.is_configured()),
        (false, Mode::Block, false)
    );
}

#[test]
fn a_placeholder_is_noted_and_not_refused() {
    let (files, path) = (snapshot(&[(RULES, "[]")]), at("a.ts"));
    let target =
        policy(&files, None).demands(&Subject { new_text: Some("// TODO"), ..edit(&path) });
    assert_eq!((target.has_placeholder, target.objections), (true, vec![]));
}

#[test]
fn it_is_found_in_the_project_before_the_home_folder() {
    let rules = one_rule(json!({}));
    let home = |files: &[(&str, &str)]| policy(&snapshot(files), None).catalog.map(|it| it.home);
    let user = ("../.config/skillenforce/catalog/rules.json", "[]");
    assert_eq!(home(&[user, ("catalog/rules.json", &rules)]), Some(at("")));
    assert_eq!(home(&[("catalog/rules.json", "[]"), ("novahiz.config.json", "{}")]), Some(at("")));
    let shop = ("catalog/rules.json", r#"[{"discount": 5}]"#);
    assert_eq!(home(&[user, shop]), Some(at("../.config/skillenforce")));
    assert_eq!(home(&[shop]), None);
    let off = Settings { catalog: CatalogChoice::Off, ..Settings::default() };
    assert!(policy(&snapshot(&[user]), Some(off)).catalog.is_none());
}

#[test]
fn a_wrong_rule_costs_only_itself_and_a_doubtful_one_is_warned_of() {
    let rules = json!([
        {"id": "a", "when": {"contentMatches": ["("]}, "require": ["plan"]},
        {"id": "b", "when": {"pathGlobs": 3}, "require": ["plan"]},
        "c",
        {"id": "d", "when": {"pathGlobs": ["*"], "fileClasses": ["code"], "paths": []}, "require": ["plan"]},
    ]);
    let files = snapshot(&[(RULES, &rules.to_string()), (CONFIG, "{\n\"gate\": }")]);
    let policy = policy(&files, None);
    assert_eq!(policy.demands(&edit(&at("a.py"))).matched_rules, ["d"]);
    let said = [&policy.mistakes[..], &policy.catalog.as_ref().unwrap().warnings].concat();
    let expected = [
        "novahiz.config.json:2: this is not valid JSON",
        "rule `a` is skipped: `(` is not a valid",
        "rule `b` is skipped: `pathGlobs` must be a list of strings",
        "rule `#3` is skipped: it must be an object",
        "rule `d` has the unknown key `paths`",
        "rule `d` has `fileClasses` and `pathGlobs` but no `match`",
    ];
    assert_eq!(said.len(), expected.len(), "{said:#?}");
    said.iter().zip(expected).for_each(|(line, part)| assert!(line.contains(part), "{line}"));
}

#[test]
fn its_index_says_what_is_installed_and_an_unreadable_one_enforces_everything() {
    let rules = json!([{"id": "r", "when": {"pathGlobs": ["*"]}, "require": ["listed", "other"]}]);
    let missing = |index: &str, semantics| {
        let index = (".novahiz/build/installed-skills.json", index);
        let files = snapshot(&[(RULES, &rules.to_string()), index]);
        let policy = policy(&files, under(semantics));
        policy.judge(&edit(&at("a.py")), &skills(&files, &policy), &BTreeSet::new()).missing
    };
    assert_eq!(missing(r#"["listed"]"#, Semantics::Early), ["listed"]);
    assert_eq!(missing(r#"["listed"]"#, Semantics::Late), [""; 0]);
    assert_eq!(missing(r#"["lis"#, Semantics::Early), ["listed", "other"]);
}
