//! The config, skills and manifests, in each form.

use super::FORMS;
use crate::project::{CONFIG, DROP, ORDERS, Project, assert_has, each};

#[test]
fn the_config_is_obeyed_and_its_mistakes_keep_their_lines() {
    for (form, save) in FORMS {
        let project = Project::with_history(&[ORDERS, DROP]);
        let config = format!("# 5 €\n{CONFIG}[rules]\ndrop-column = \"warning\"\n");
        project.write("forewarn.toml", save(&config));
        assert_eq!(each(&project.json("check")["findings"], "severity"), ["warning"], "{form}");
        project.write("forewarn.toml", save(&config.replace("dialect", "dialekt")));
        assert_has(&project.error("check"), "forewarn.toml:5");
    }
}

#[test]
fn a_skill_keeps_its_name_and_description() {
    for (form, save) in FORMS {
        let project = Project::new(&[]);
        let text = "---\nname: prices\ndescription: A café is 5 €.\n---\n\nRound them.\n";
        project.write(".claude/skills/prices/SKILL.md", save(text));
        let skills = project.json("skill list")["skills"].take();
        let ours = skills.as_array().unwrap().iter().find(|it| it["name"] == "prices").unwrap();
        assert_eq!(ours["description"], "A café is 5 €.", "{form}");
    }
}

#[test]
fn manifests_name_their_frameworks_at_the_same_lines() {
    let manifests = [
        (
            "a/package.json",
            "{\n\"name\": \"café\",\n\"dependencies\": {\"express\": \"4.18.0\"}\n}\n",
        ),
        ("b/pyproject.toml", "# café\n[project]\ndependencies = [\"flask==3.0.0\"]\n"),
        ("c/requirements.txt", "# café\n\ndjango==5.0\n"),
        ("d/Cargo.toml", "# café\n[dependencies]\naxum = \"0.8\"\n[package]\nname = \"d\"\n"),
        ("e/go.mod", "// café\nmodule e\nrequire github.com/gin-gonic/gin v1.9.0\n"),
        ("f/Gemfile", "# café\n\ngem \"rails\", \"7.1.0\"\n"),
    ];
    for (_, save) in FORMS {
        let project = Project::new(&[]);
        manifests.iter().for_each(|(name, text)| project.write(name, save(text)));
        let report = project.run("discover --depth quick").stdout;
        manifests.iter().for_each(|(name, _)| assert_has(&report, &format!("{name}:3")));
    }
}
