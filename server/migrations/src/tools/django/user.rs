//! The user model of a project whose settings are missing, or compute it.

use forewarn_code::{Call, Language, Node, Program};

use super::apps::{App, migration_files};
use crate::project::Project;

/// What `AbstractBaseUser` gives every user model.
const FIELDS: [&str; 2] = ["password", "last_login"];

/// As `app.Model`, if only one model fits. Django needs it in its app's first migration.
pub(super) fn model(project: &Project<'_>, apps: &[App]) -> Option<String> {
    let mut found = Vec::new();
    for app in apps {
        let first = migration_files(project, &app.dir).first().and_then(|it| project.read(it));
        let Some(file) = first.filter(|file| FIELDS.iter().all(|it| file.text.contains(it))) else {
            continue;
        };
        let program = Program::parse(Language::Python, file.text.clone());
        let calls = program.body.iter().flat_map(Node::descendants).filter_map(Node::as_call);
        found.extend(calls.filter_map(created_user).map(|it| format!("{}.{it}", app.label)));
    }
    found.pop().filter(|_| found.is_empty())
}

fn created_user(call: &Call) -> Option<&str> {
    let fields = call.argument(1, "fields").filter(|_| call.name() == Some("CreateModel"))?;
    let names: Vec<&str> =
        fields.as_list()?.iter().filter_map(|it| it.as_list()?.first()?.as_str()).collect();
    // django-simple-history keeps a copy of the model.
    let is_user = FIELDS.iter().all(|it| names.contains(it)) && !names.contains(&"history_id");
    call.argument(0, "name")?.as_str().filter(|_| is_user)
}
