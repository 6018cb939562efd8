//! `[[boundaries]]`.

use crate::project::{Project, assert_has};

/// The places of the breaches that a review finds, when all these files are new.
fn breaches(boundary: &str, files: &[(&str, &str)]) -> Vec<String> {
    let project = Project::new(&[("forewarn.toml", &format!("[[boundaries]]\n{boundary}"))]);
    project.commit();
    files.iter().for_each(|(name, text)| project.write(name, text));
    let report = project.json("review");
    let all = report["findings"].as_array().unwrap().iter();
    let ours = all.filter(|it| it["rule"] == "import-boundary");
    ours.map(|it| format!("{}:{}", it["path"].as_str().unwrap(), it["line"])).collect()
}

#[test]
fn files_and_packages_are_denied_but_for_the_exceptions() {
    let page = "import { a, b } from '../db/pool';\nimport { t } from '../db/types';\n\
        import pg from 'pg/lib';\nimport x from 'pg-format';\nimport fs from 'node:fs';\n\
        import y from 'fire/db/y';\nimport './own';\n";
    let files = [
        ("src/ui/page.ts", page),
        ("src/ui/page.test.ts", page),
        ("src/ui/own.ts", "// forewarn-ignore import-boundary: for now\nimport '../db/pool';"),
        ("src/db/pool.ts", "import './types';\nexport const a = 1, b = 2;"),
        ("src/db/types.ts", "export const t = 1;"),
    ];
    let denied = "from = 'src/ui'\ndeny = ['**/db/**', 'pg', 'fs']\nallow = 'src/db/types.ts'";
    assert_eq!(breaches(denied, &files), [1, 3, 5].map(|it| format!("src/ui/page.ts:{it}")));
    let own_parts = breaches("from = 'src/**'\ndeny = 'src/db'", &files);
    assert_eq!(own_parts, ["src/ui/page.ts:1", "src/ui/page.ts:2"]);
    assert_eq!(
        breaches("from = 'src/ui'\nallow = 'src/db/types.ts'", &files),
        ["src/ui/page.ts:1"]
    );
}

#[test]
fn each_language_spells_its_packages_its_own_way() {
    let files = [
        ("go.mod", "module shop\n"),
        ("store/s.go", "package store\n"),
        ("store/__init__.py", ""),
        ("ui/A.java", "import org.hibernate.Session;\nimport org.hibernatex.Y;\nclass A {}"),
        ("ui/a.go", "package ui\nimport \"shop/store\"\nimport \"database/sql\"\nimport \"fmt\"\n"),
        ("ui/a.py", "import os\nfrom sqlalchemy.orm import Session\nimport store\n"),
    ];
    let boundary = "from = 'ui'\ndeny = ['store', 'org.hibernate', 'database/sql', 'sqlalchemy']";
    let expected = ["ui/A.java:1", "ui/a.go:2", "ui/a.go:3", "ui/a.py:2", "ui/a.py:3"];
    assert_eq!(breaches(boundary, &files), expected);
}

#[test]
fn a_review_blames_only_the_new_ones() {
    let config = "[[boundaries]]\nfrom = 'ui'\ndeny = ['pg', 'redis']\nreason = 'use the API'";
    let project = Project::new(&[("forewarn.toml", config), ("ui/a.js", "import 'pg';\n")]);
    project.commit();
    project.write("ui/a.js", "import 'redis';\nimport 'pg';\n");
    let report = project.json("review");
    assert_eq!(report["verdict"], "PROCEED_WITH_CAUTION");
    let messages = crate::project::each(&report["breakingChanges"], "message");
    assert_eq!(messages, ["imports `redis`, which `ui` may not import: use the API"]);
}

#[test]
fn the_other_reports_have_the_old_ones_too() {
    let config = "[[boundaries]]\nfrom = 'ui'\ndeny = 'pg'";
    let code = "import 'pg';\nexport function cart() {}\n";
    let project = Project::new(&[("forewarn.toml", config), ("ui/cart.js", code)]);
    project.commit();
    for command in ["discover", "optimize", "plan cart"] {
        assert_has(&project.run(command).stdout, "imports `pg`, which `ui` may not import");
    }
}

#[test]
fn a_mistake_has_its_line() {
    for (config, told) in [
        ("[[boundaries]]\nfrom = 'a'\nto = 'b'", ":3: unknown key `to`: did you mean `deny`?"),
        ("[[boundaries]]\nfrom = 'a'\ndeny = ['[']", ":3: this is not a valid glob"),
        ("[[boundaries]]\nfrom = []\ndeny = 'b'", ":2: this list is empty"),
        ("[[boundaries]]\ndeny = 'b'", ":1: this boundary needs the files"),
        ("[[boundaries]]\nfrom = 'a'", ":1: this boundary needs what they may not import"),
        ("[boundaries]\nfrom = 'a'", ":1: start each boundary with `[[boundaries]]`"),
    ] {
        assert_has(&Project::new(&[("forewarn.toml", config)]).error("review"), told);
    }
}

#[test]
fn a_pattern_that_fits_nothing_is_told_with_the_way_out() {
    let config = r#"[[boundaries]]
from = ["ap/routes.py", "app\routes.py", "app/routes.py", "web"]
deny = ["app.repo", "app/repo.py", "app/stores/**", "pg", "database/sql", "@aws-sdk/*", "os.path"]
"#;
    let project = Project::new(&[
        ("forewarn.toml", config),
        ("app/routes.py", "from app import repo\n"),
        ("app/repo.py", ""),
        ("database/pool.py", ""),
    ]);
    project.commit();
    let anew = "Write a path from that file's folder, with `/`, or take it out.";
    let expected = [
        ("ap/routes.py", "from", "Did you mean `app/routes.py`?"),
        (r"app\routes.py", "from", "Did you mean `app/routes.py`?"),
        ("web", "from", anew),
        ("app.repo", "deny", "The project's own modules go by their paths: write `app/repo.py`."),
        ("app/stores/**", "deny", anew),
    ]
    .map(|(text, key, way)| format!("`forewarn.toml:1`: `{text}` in `{key}` fits no file. {way}"));
    assert_eq!(project.json("discover")["boundaryWarnings"], serde_json::json!(expected));
    for command in ["discover", "optimize", "plan routes", "review"] {
        assert_has(&project.run(command).stdout, &expected[0]);
    }
    assert_has(&project.run("optimize").stdout, "`app/repo.py`, which this file may not import");
}
