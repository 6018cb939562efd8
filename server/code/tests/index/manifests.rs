//! Dependencies, and the imports that a new major version reaches.

use std::path::Path;

use forewarn_base::MemorySnapshot;
use forewarn_code::manifests::{bumps, dependencies, is_declared_nearby, is_manifest};

use super::{ROOT, index, place};

/// The bumps when `from` becomes `to` in the first file.
fn told(files: &[(&str, &str)], from: &str, to: &str) -> Vec<String> {
    let ((name, old), mut all) =
        (files[0], Vec::from_iter(files.iter().map(|it| (it.0, it.1.to_owned()))));
    assert!(old.contains(from));
    all[0].1 = old.replace(from, to);
    let index = index(&all);
    let found = bumps(old, &all[0].1, &Path::new(ROOT).join(name), &index);
    let line = |it: &forewarn_code::manifests::Bump| {
        let importers = Vec::from_iter(it.importers.iter().map(|it| place(&index, it)));
        format!("{} {} {}", it.name, it.to.as_deref().unwrap_or("gone"), importers.join(" "))
    };
    found.iter().map(|it| line(it).trim_end().to_owned()).collect()
}

fn listed(name: &str, text: &str) -> Vec<String> {
    let line = |it: forewarn_code::manifests::Dependency| {
        assert!(
            it.name.contains(&text[it.range])
                || text[it.range].contains(it.version.split(',').next().unwrap())
        );
        format!("{} {}{}", it.name, it.version, if it.is_dev { " dev" } else { "" })
    };
    dependencies(Path::new(name), text).into_iter().map(line).collect()
}

#[test]
fn a_major_version_is_its_registrys() {
    let check = |name, template: &str, pairs: &[(&str, &str, bool)]| {
        for &(old, new, is_major) in pairs {
            let found = told(&[(name, &template.replace('§', old))], old, new);
            assert_eq!(found.len(), usize::from(is_major), "{old} to {new}");
        }
    };
    check(
        "package.json",
        r#"{"dependencies": {"a": "§"}}"#,
        &[
            ("^1.2.0", "^2.0.0", true),
            ("^1.2.0", "~1.9.0", false),
            ("^0.3.1", "^0.4.0", true),
            ("^0.3.1", "0.x", false),
            ("^1.0.0", "^1.0.0 || ^2.0.0", false),
            ("^1 || ^2", "^2", false),
            ("^1.0.0", ">=1", false),
            ("^1.0.0", "*", false),
            ("^1.0.0", "workspace:^2", false),
            ("1.0.0", "2.0.0-rc.1", true),
            ("1.2.0", "1.0.0 - 3.0.0", false),
            ("^2.0.0", "^1.0.0", true),
            ("^1.0.0", "é", false),
        ],
    );
    check(
        "requirements.txt",
        "a§\r\n",
        &[
            ("==0.3", "==0.4", false),
            (">=1.4,<2", ">=2,<3", true),
            (">=1.4,<2", ">=1.4,<3", false),
            (">=1,<3", ">=2,<3", false),
            (">=1.4", ">= 2.0", true),
            ("~=1.4", "==2.*", true),
            ("==2023.1", "==2024.1", false),
            ("==1.0", "", false),
        ],
    );
    check(
        "build.gradle",
        "api 'g:a:§'",
        &[
            ("1.+", "2.0.Final", true),
            ("1.5", "[1.0,3.0)", false),
            ("[1.0,2.0)", "[2.0,)", true),
            ("31.1-jre", "32.0-jre", true),
        ],
    );
}

#[test]
fn every_format_is_read() {
    assert_eq!(
        listed("package.json", r#"{"devDependencies": {"é": "1", "b": "npm:@s/c@^2"}}"#),
        ["é 1 dev", "@s/c ^2 dev"]
    );
    let pyproject = r#"project.dependencies = ["a[x]>=1 ; python_version<'4'"]
dependency-groups.dev = ["b", {include-group = "x"}]
[tool.poetry]
dependencies = { python = "^3", c = { version = "^2" } }
group.test.dependencies.d = "3""#;
    assert_eq!(listed("pyproject.toml", pyproject), ["a >=1", "b  dev", "c ^2", "d 3 dev"]);
    let requirements =
        "# c\n-r base.txt\na==1 \\\n  --hash=sha256:0\ngit+https://h/x\n-e git+https://h/b#egg=b\n";
    assert_eq!(listed("requirements/dev.txt", requirements), ["a ==1 dev", "b  dev"]);
    let go = "module m\nrequire a.io/a v1.0.0\nrequire (\n\tb.io/b/v2 v2.1.0 // indirect\n)\nexclude (\n\tc.io/c v1.0.0\n)";
    assert_eq!(listed("go.mod", go), ["a.io/a v1.0.0", "b.io/b/v2 v2.1.0"]);
    let cargo = "[workspace.dependencies]\na = '1'\n[dependencies]\na.workspace = true\n[target.'cfg(unix)'.dev-dependencies.b]\npackage = 'c'\nversion = '2'";
    assert_eq!(listed("Cargo.toml", cargo), ["a 1", "c 2 dev"]);
    let gemfile = "gem 'a', '>= 1', '< 3', require: 'x'\ngroup :test do\n  gem 'b'\nend\ngem 'c', '2', group: :development";
    assert_eq!(listed("Gemfile", gemfile), ["a >= 1, < 3", "b  dev", "c 2 dev"]);
    assert_eq!(
        listed("a.gemspec", "s.add_development_dependency(%q<a>.freeze, ['~> 1'])"),
        ["a ~> 1 dev"]
    );
    let gradle = "ext { v = '1.0' }\n// api 'no:no:1'\ndependencies {\n api \"g:a:${v}\"\n testImplementation group: 'g', name: 'b',\n version: '2'\n api(platform(\"g:c:3\"))\n api project(':d')\n}";
    assert_eq!(listed("build.gradle", gradle), ["g:a 1.0", "g:b 2 dev", "g:c 3"]);
    let catalog = "versions.v = '1'\n[libraries]\na = { module = 'g:a', version.ref = 'v' }\nb = 'g:b:2'\nc = { group = 'g', name = 'c', version = '3' }";
    assert_eq!(listed("gradle/libs.versions.toml", catalog), ["g:a 1", "g:b 2", "g:c 3"]);
    assert!(!is_manifest(Path::new("notes.txt")));
}

#[test]
fn a_half_typed_manifest_removes_nothing() {
    let script = [("package.json", r#"{"dependencies": {"a": "1"}}"#), ("a.js", "import 'a'")];
    assert_eq!(told(&script, r#""a": "1""#, ""), ["a gone a.js:1"]);
    assert!(told(&script, r#""1""#, r#""2"#).is_empty());
    assert!(told(&[("Gemfile", "gem 'a'"), ("a.rb", "require 'a'")], "'a'", "'a").is_empty());
    assert!(
        told(&[("build.gradle", "api 'g:a:1'"), ("A.java", "import g.A;")], "1'", "").is_empty()
    );
    for (name, open) in
        [("package.json", "["), ("pom.xml", "<a>"), ("Cargo.toml", "a={"), ("build.gradle", "{'é")]
    {
        assert!(listed(name, &open.repeat(50_000)).is_empty());
    }
}

#[test]
fn npm_reaches_subpaths_and_types_but_no_other_package() {
    let files = [
        (
            "package.json",
            r#"{"dependencies": {"@s/a": "1"}, "devDependencies": {"@types/s__a": "3"}}"#,
        ),
        ("a.ts", "import { x, y } from '@s/a/deep';\nimport '@s/ab';"),
        ("inner/package.json", r#"{"name": "inner", "dependencies": {"@s/a": "1"}}"#),
        ("inner/b.ts", "import '@s/a';"),
    ];
    assert_eq!(told(&files, "1", "2"), ["@s/a 2 a.ts:1"]);
    assert_eq!(told(&files, "3", "4"), ["@types/s__a 4 a.ts:1"]);
}

#[test]
fn a_python_module_may_be_named_unlike_its_package() {
    let files = [
        (
            "requirements/base.txt",
            "PyYAML==5\npillow==5\npython-dateutil==5\ngoogle-cloud-storage==5\npsycopg2==2\ndjango-redis==5",
        ),
        (
            "a.py",
            "import yaml\nfrom PIL import Image\nimport dateutil.parser\nfrom google.cloud import storage\nfrom google.cloud import other\nimport psycopg2\nimport redis",
        ),
    ];
    assert_eq!(
        told(&files, "5", "6"),
        [
            "PyYAML ==6 a.py:1",
            "pillow ==6 a.py:2",
            "python-dateutil ==6 a.py:3",
            "google-cloud-storage ==6 a.py:4",
            "django-redis ==6"
        ]
    );
    assert!(told(&files, "psycopg2", "psycopg2-binary").is_empty());
}

#[test]
fn a_gem_is_used_through_its_constant_too() {
    let files = [
        ("Gemfile", "gem 'rest-client', '1'\ngem 'rack', '1'\ngem 'rack-test', '5'"),
        ("a.rb", "RestClient.get\nrequire 'rack/utils'\nrequire 'rack/test'"),
    ];
    assert_eq!(told(&files, "1", "2"), ["rest-client 2 a.rb:1", "rack 2 a.rb:2"]);
}

#[test]
fn a_maven_property_bumps_what_names_it() {
    let pom = "<project><properties><v>3.1</v></properties><dependencies>
<dependency><groupId>com.google.guava</groupId><artifactId>guava</artifactId><version>${v}</version>
<exclusions><exclusion><groupId>x</groupId><artifactId>y</artifactId></exclusion></exclusions></dependency>
<dependency><groupId>org.apache.commons</groupId><artifactId>commons-lang3</artifactId><version>${v}</version></dependency>
</dependencies></project>";
    let java = "import com.google.common.base.Strings;\nimport org.apache.commons.lang3.Range;\nimport org.apache.commons.csv.CSVFormat;";
    assert_eq!(
        told(
            &[("pom.xml", pom), ("api/pom.xml", "<project/>"), ("api/A.java", java)],
            "3.1",
            "4.0"
        ),
        [
            "com.google.guava:guava 4.0 api/A.java:1",
            "org.apache.commons:commons-lang3 4.0 api/A.java:2"
        ]
    );
}

#[test]
fn a_dependency_may_move_to_another_manifest() {
    let mut files = MemorySnapshot::default();
    files.insert("/app/pyproject.toml", "project.dependencies = ['PyYAML']");
    let has = |name| {
        is_declared_nearby(&files, Path::new(ROOT), Path::new("/app/requirements.txt"), name)
    };
    assert!(has("pyyaml") && !has("flask"));
}

#[test]
fn a_go_module_keeps_its_importers_under_a_new_path() {
    let files = [
        ("go.mod", "module m\nrequire a.io/a v1.0.0\nrequire a.io/a/extra v1.1.0"),
        ("a.go", "package m\nimport \"a.io/a/sub\"\nimport \"a.io/a/extra\"\nimport \"a.io/ab\""),
    ];
    assert_eq!(told(&files, "a v1.0.0", "a/v2 v2.0.0"), ["a.io/a v2.0.0 a.go:2"]);
}

#[test]
fn a_workspace_gives_its_members_a_renamed_crate() {
    let files = [
        ("Cargo.toml", "[workspace.dependencies]\nmy-rng = { package = 'rand', version = '0.8' }"),
        ("a/Cargo.toml", "[package]\nname = 'a'\n[dependencies]\nmy-rng.workspace = true"),
        ("a/src/lib.rs", "use my_rng::Rng;\nuse std::fmt;"),
    ];
    assert_eq!(told(&files, "0.8", "0.9"), ["rand 0.9 a/src/lib.rs:1"]);
}

#[test]
fn a_line_may_end_in_a_bare_carriage_return() {
    assert_eq!(listed("requirements.txt", "a==1\rb==2\r"), ["a ==1", "b ==2"]);
    assert_eq!(listed("go.mod", "module m\rrequire (\r\tx.io/a v1.0.0\r)\r"), ["x.io/a v1.0.0"]);
}

#[test]
fn a_dependency_group_that_is_deployed_is_not_for_development() {
    let text = "[dependency-groups]\nmain = ['a==1']\ntyping = ['b==2']";
    assert_eq!(listed("pyproject.toml", text), ["a ==1", "b ==2 dev"]);
}
