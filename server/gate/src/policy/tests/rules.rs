use std::collections::BTreeSet;

use super::*;
use crate::Ground;

fn rule(when: Selectors, effect: Effect) -> Rule {
    Rule { id: "r".into(), description: "House rule.".into(), when, effect }
}

fn requiring(skills: &[&str]) -> Effect {
    Effect { require: names(skills), ..Effect::default() }
}

fn on(paths: &[&str]) -> Selectors {
    Selectors { paths: globs(paths), ..Selectors::default() }
}

fn with(rule: Rule) -> Option<Settings> {
    Some(Settings { rules: vec![rule], ..Settings::default() })
}

fn grounds(policy: &Policy<'_>, subject: Subject<'_>) -> Vec<Ground> {
    policy.demands(&subject).objections.iter().map(|it| it.ground).collect()
}

#[test]
fn our_globs_start_at_the_folder_and_a_plain_name_covers_what_is_in_it() {
    let cases = [
        ("**/migrations/**", "migrations/1.sql", "db/migrations.sql"),
        ("**/Migrations/**", "a/b/migrations/c/1.sql", "old_migrations/1.sql"),
        ("*.sql", "a.sql", "db/a.sql"),
        ("./db/", "db/a/b.sql", "src/db/b.sql"),
        ("db", "db/a.sql", "dba/a.sql"),
        ("src\\*", "src/a.rs", "src/a/b.rs"),
        ("apps/*/db", "apps/x/db/1.sql", "apps/x/y/db/1.sql"),
        ("**/*.{ts,tsx}", "a/b.tsx", "a/b.js"),
        ("{api,web}/**/[0-9]*", "web/a/1.sql", "web/a/b.sql"),
        ("Données/**", "données/a", "donnees/a"),
    ];
    for (text, fits, misses) in cases {
        let glob = Glob::own(text).unwrap();
        assert_eq!((glob.fits(fits), glob.fits(misses)), (true, false), "{text}");
    }
    for wrong in ["db/[", "../db/**", "!db"] {
        assert!(Glob::own(wrong).is_err(), "{wrong}");
    }
}

#[test]
fn files_have_classes() {
    use FileClass::*;
    let cases = [
        ("a/b.SQL", Code),
        ("a.tsx", Design),
        ("README.md", Text),
        ("a.toml", Data),
        (".env.local", Config),
        (".gitignore", Config),
        (".mocharc.json", Data),
        ("v1.2/Makefile", Other),
    ];
    for (name, class) in cases {
        assert_eq!(FileClass::of_path(Path::new(name)), class, "{name}");
    }
}

#[test]
fn every_selector_must_hold() {
    let when = Selectors {
        excluded_paths: globs(&["**/seeds/**"]),
        classes: vec![FileClass::Code],
        categories: names(&["data"]),
        content: vec![Content::own("drop").unwrap()],
        content_excludes: vec![Content::own("if exists").unwrap()],
        min_change: 10,
        ..on(&["db/**"])
    };
    let files = snapshot(&[]);
    let policy = policy(&files, with(rule(when, requiring(&["plan"]))));
    let (path, met) = (at("db/1.sql"), names(&["code", "data"]));
    let all = Subject { new_text: Some("drop table a"), categories: &met, ..edit(&path) };
    let objections = policy.demands(&all).objections;
    assert_eq!(objections[0].reason, "Rule `r` (House rule) requires the skill `plan`.");
    let others =
        ["src/1.sql", "db/seeds/1.sql", "db/1.md", "db/vendor/1.sql", "../db/1.sql"].map(at);
    let texts =
        [None, Some("create table a"), Some("drop table if exists a"), Some("drop \n\n\n\n   a")];
    let near = (others.iter().map(|path| Subject { path, ..all }))
        .chain(texts.map(|new_text| Subject { new_text, ..all }))
        .chain([Subject { categories: &[], ..all }, Subject { is_read: true, ..all }]);
    for subject in near {
        assert_eq!(grounds(&policy, subject), [], "{subject:?}");
    }
}

#[test]
fn generated_files_are_ignored_unless_the_config_takes_them_back() {
    let ignore = vec![(Glob::own("gen").unwrap(), true), (Glob::own("src/build").unwrap(), false)];
    let rules = vec![rule(Selectors::default(), requiring(&["plan"]))];
    let files = snapshot(&[]);
    let policy = policy(&files, Some(Settings { ignore, rules, ..Settings::default() }));
    let is_asked = |name: &str| !policy.demands(&edit(&at(name))).required.is_empty();
    for name in ["a/node_modules/b.js", "a.min.js", "yarn.lock", "b.generated.ts", "gen/a.go"] {
        assert!(!is_asked(name), "{name}");
    }
    for name in ["src/build/a.go", "build.rs", "scripts/build", "admin.js"] {
        assert!(is_asked(name), "{name}");
    }
}

#[test]
fn a_skill_that_is_not_installed_is_reported_and_not_enforced() {
    let files = snapshot(&[(".claude/skills/sql/SKILL.md", "---\nname: house-sql\n---\nText\n")]);
    let policy = policy(&files, with(rule(on(&["db"]), requiring(&["house-sql", "plan", "nope"]))));
    let (skills, path) = (skills(&files, &policy), at("db/1.sql"));
    let target = policy.judge(&edit(&path), &skills, &BTreeSet::new());
    assert_eq!(
        (target.missing, target.not_installed),
        (names(&["house-sql", "plan"]), names(&["nope"]))
    );
    assert_eq!(target.objections.len(), 2);
    let target =
        policy.judge(&edit(&path), &skills, &names(&["sql", "plan"]).into_iter().collect());
    assert_eq!((target.required, target.objections), (names(&["house-sql", "plan"]), vec![]));
}

#[test]
fn a_named_sub_agent_writes_only_where_it_is_confined() {
    let when = Selectors { agents: names(&["scribe"]), ..Selectors::default() };
    let effect = Effect { confine_to: globs(&["docs", "*.md"]), ..Effect::default() };
    let files = snapshot(&[]);
    let policy = policy(&files, with(rule(when, effect)));
    let by = |agent_name, name: &str| grounds(&policy, Subject { agent_name, ..edit(&at(name)) });
    for name in ["src/a.py", "dist/a.js", "../other/docs/a.md"] {
        assert_eq!(by(Some("scribe"), name), [Ground::Confined], "{name}");
    }
    for name in ["docs/a/b.txt", "README.md", "/tmp/notes.txt", "/dev/null"] {
        assert_eq!(by(Some("scribe"), name), [], "{name}");
    }
    assert_eq!(by(Some("kit:Scribe"), "src/a.py"), [Ground::Confined]);
    assert_eq!([by(Some("other"), "src/a.py"), by(None, "src/a.py")], [[], []]);
    let path = at("src/a.py");
    assert_eq!(
        grounds(&policy, Subject { agent_name: Some("scribe"), is_read: true, ..edit(&path) }),
        []
    );
}

#[test]
fn agents_are_kept_out_of_real_env_files_only() {
    let when = Selectors { env_files: true, ..Selectors::default() };
    let effect = Effect { denies_reads: true, denies_writes: true, ..Effect::default() };
    let files = snapshot(&[("tools/.env/bin/python", "")]);
    let policy = policy(&files, with(rule(when, effect)));
    let real = [".env", "api/.ENV.local", ".env.production", "prod.env", "dist/.env", "../b/.env"];
    let shared = ".env.example .env.local.sample example.env .env.dist .env.template .env.d.ts \
                  src/env.py .environment tools/.env tools/.env/bin/python";
    for is_read in [true, false] {
        let of =
            |name, is_agent| grounds(&policy, Subject { is_read, is_agent, ..edit(&at(name)) });
        real.iter().for_each(|it| assert_eq!(of(it, true), [Ground::Forbidden], "{it}"));
        shared.split(' ').for_each(|it| assert_eq!(of(it, true), [], "{it}"));
        assert_eq!(of(".env", false), []);
    }
}

#[test]
fn a_rule_that_can_never_fire_says_why() {
    let files = snapshot(&[("db/1.sql", ""), ("build/a.py", ""), ("unlisted/a.txt", "")]);
    let listed = ["db/1.sql", "build/a.py"].map(at);
    let policy = policy(&files, None);
    let why_not = |when, effect| match policy.dormant(&rule(when, effect), Path::new(ROOT), &listed)
    {
        Some(Dormant::Dead(why) | Dormant::NoFile(why)) => why,
        None => "fires".into(),
    };
    let prose = || vec![Content::Prose];
    let cases = [
        (on(&["db/**", "none/**"]), "fires"),
        (on(&["unlisted/*.txt"]), "fires"),
        (on(&["bd/**"]), "no file matches `bd/**`"),
        (on(&["*.sql"]), "no file matches `*.sql`: did you mean `**/*.sql`?"),
        (on(&["build/**"]), "the gate ignores all of its files"),
        (on(&["**/*.min.js"]), "the gate ignores all of its files"),
        (Selectors { excluded_paths: globs(&["db"]), ..on(&["db/*.sql"]) }, "its excluded paths"),
        (
            Selectors { classes: vec![FileClass::Text], ..on(&["**/*.sql"]) },
            "no file in `**/*.sql` can",
        ),
        (Selectors { classes: vec![FileClass::Text], ..on(&["db"]) }, "no file meets all"),
        (Selectors { categories: names(&["dbs"]), ..on(&["db"]) }, "there is no category `dbs`"),
        (Selectors { categories: names(&["dbs", "data"]), ..on(&["db"]) }, "fires"),
        (
            Selectors { content: prose(), content_excludes: prose(), ..on(&[]) },
            "it excludes the very",
        ),
    ];
    for (when, start) in cases {
        let why = why_not(when, requiring(&["plan"]));
        assert!(why.starts_with(start), "`{why}` is not `{start}`");
    }
    let denying = || Effect { denies_writes: true, ..Effect::default() };
    for guarded in ["**/*.pem", "id_rsa", "build/**"] {
        assert_eq!(why_not(on(&[guarded]), denying()), "fires", "{guarded}");
    }
    assert_eq!(why_not(on(&["secrts/**"]), denying()), "no file matches `secrts/**`");
}
