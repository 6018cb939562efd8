use std::time::{Duration, SystemTime};

use forewarn_migrations::{FlawKind, History, Request, Scaffold, scaffold};

use crate::{Files, project, relative, root};

fn ids(history: &History) -> String {
    history.migrations.iter().map(|it| it.version.as_str()).collect::<Vec<_>>().join(" ")
}

fn flaws(files: Files<'_>) -> Vec<FlawKind> {
    project(files).only().flaws.iter().map(|it| it.kind).collect()
}

const FIRST: (&str, &str) = ("db/versions/z_start.py", "revision = 'z'\ndown_revision = None");

#[test]
fn the_graph_gives_the_order() {
    let history = project(&[
        FIRST,
        (
            "db/versions/a.py",
            "revision: str = 'm'\ndown_revision: tuple = (\n  'b',  # 'x'\n  'c',\n)",
        ),
        ("db/versions/b.py", "revision = 'b'\ndown_revision = 'z'\ndepends_on = 'c'"),
        ("db/versions/c.py", "def upgrade(): pass\nrevision = 'c'\ndown_revision = 'z'"),
        ("db/versions/notes.py", "x = 1"),
        ("db/env.py", "context.configure(version_table='applied', version_table_schema='ops')"),
    ])
    .only();
    assert_eq!(ids(&history), "z c b m");
    assert_eq!((history.flaws.len(), history.skipped.len()), (0, 1));
    assert_eq!(history.tool_tables, ["ops.applied"]);
}

#[test]
fn two_heads_are_a_flaw_unless_a_label_sets_one_apart() {
    let one = ("db/versions/a.py", "revision = 'a'\ndown_revision = 'z'");
    let other = "revision = 'b'\ndown_revision = 'z'";
    assert_eq!(flaws(&[FIRST, one, ("db/versions/b.py", other)]), [FlawKind::Heads]);
    let labelled = "revision = 'c'\ndown_revision = 'b'\nbranch_labels = ('billing',)";
    assert_eq!(
        flaws(&[FIRST, one, ("db/versions/b.py", other), ("db/versions/c.py", labelled)]),
        []
    );
}

#[test]
fn several_locations_are_one_history() {
    let ini = "[alembic]\npath_separator = os\nversion_locations = %(here)s/db/versions:shop/steps";
    let toml = "[tool.alembic]\nversion_locations = ['%(here)s/db/versions', 'shop/steps']";
    let second = ("shop/steps/1_a.py", "revision = 'a'\ndown_revision = 'z'");
    for config in [("alembic.ini", ini), ("pyproject.toml", toml)] {
        let project = project(&[config, FIRST, second]);
        assert_eq!(ids(&project.only()), "z a");
        assert_eq!(project.locate(second.0), project.discover());
    }
    let ini = "[alembic]\nscript_location = db\nrecursive_version_locations = true";
    let nested = project(&[("alembic.ini", ini), FIRST, ("db/versions/2026/1_a.py", second.1)]);
    assert_eq!(ids(&nested.only()), "z a");
}

/// At 2026-03-04 05:06:07 UTC.
fn new_revision(files: Files<'_>) -> Result<(String, String), String> {
    let (project, now) =
        (project(files), SystemTime::UNIX_EPOCH + Duration::from_secs(1_772_600_767));
    let request = Request { description: "add email", from: root(), dir: None, now };
    match scaffold(&project.snapshot, root(), &project.overrides, request) {
        Ok(Scaffold::Ready(plan)) => {
            Ok((relative(&plan.dir, &plan.create[0].path), plan.create[0].text.clone()))
        }
        other => Err(format!("{other:?}")),
    }
}

#[test]
fn a_new_revision_is_named_like_the_others() {
    let counted = ("db/versions/007_a.py", "\nrevision: str = '007'\ndown_revision = None");
    let (name, text) = new_revision(&[counted]).unwrap();
    assert_eq!(name, "008_add_email.py");
    assert!(text.contains("revision: str = \"008\"\ndown_revision: str = \"007\"\n"), "{text}");

    let worded = ("db/versions/01_start.py", "revision = '01_start'\ndown_revision = None");
    assert!(new_revision(&[worded]).unwrap().1.contains("revision = \"02_add_email\""));

    let with = |template: &str| {
        let ini = format!("[alembic]\ntruncate_slug_length = 3\nfile_template = {template}");
        new_revision(&[counted, ("alembic.ini", &ini)]).map(|it| it.0)
    };
    let dated = with("%%(year)d_%%(month).2d_%%(day)d-%%(rev)s_%%(slug)s");
    assert_eq!(dated.unwrap(), "2026_03_4-008_add.py");
    assert!(with("../%%(rev)s").unwrap_err().contains("file_template"));
}
