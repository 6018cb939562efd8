//! A new migration: which app it is for, and what it follows.

use std::path::Path;

use super::apps::{App, is_app, managed_from, migration_files};
use super::{DjangoProject, Graph};
use crate::names::{split_digits, stem_of};
use crate::project::{Folder, Project, parent_of, shown};
use crate::scaffold::{Choice, Draft, Plan, Request, Scaffold, ScaffoldError};
use crate::{History, Tool, discover};

/// The project around a place that has no migration yet.
pub(crate) fn empty_project(project: &Project<'_>, place: &Path) -> Option<History> {
    let dir = managed_from(project, place)?;
    let evidence = project.read(&dir.join("manage.py"))?.mention("django")?.evidence("`manage.py`");
    let is_for_app =
        place == dir || project.ancestors(place).any(|it| it != dir && is_app(project, it));
    is_for_app
        .then(|| discover::assemble(&Folder { project, dir, named: true }, Tool::Django, evidence))
}

/// Takes the app that the user named or is in, or the only one, or else asks.
pub(crate) fn choose_app(
    project: &Project<'_>,
    mut history: History,
    request: Request<'_>,
) -> Result<Scaffold<History>, ScaffoldError> {
    let Some(django) = &mut history.django else { return Ok(Scaffold::Ready(history)) };
    let place = request.dir.unwrap_or(request.from);
    let at = |dir: &Path| {
        let known = django.apps.iter().find(|it| it.dir == dir);
        let known = known
            .or_else(|| django.apps.iter().find(|it| it.package() == dir && dir != history.dir));
        let named =
            (dir.ends_with("migrations") && request.dir == Some(dir)).then(|| dir.to_owned());
        let new = named.or_else(|| is_app(project, dir).then(|| dir.join("migrations")));
        known.cloned().or_else(|| Some(App::at(project, &new?)))
    };
    let mut apps: Vec<App> = project.ancestors(place).find_map(at).into_iter().collect();
    if apps.is_empty() {
        let is_any_under = django.apps.iter().any(|it| it.dir.starts_with(place));
        apps.extend(
            django.apps.iter().filter(|it| !is_any_under || it.dir.starts_with(place)).cloned(),
        );
    }
    if apps.is_empty() && history.dir.ends_with("migrations") {
        apps.push(App::at(project, &history.dir));
    }
    let choice = |app: &App| {
        let count = migration_files(project, &app.dir).len();
        let detail =
            format!("app {}, {count} migration{}", app.label, if count == 1 { "" } else { "s" });
        Choice { dir: app.dir.clone(), tool: Tool::Django, detail }
    };
    match apps.len() {
        0 => Err(ScaffoldError::new(format!(
            "found no Django app in {}: make one with `python manage.py startapp`, or name its folder with `--dir`",
            shown(project.root, &history.dir)
        ))),
        1 => {
            django.chosen = apps.pop();
            Ok(Scaffold::Ready(history))
        }
        _ => Ok(Scaffold::WhichFolder(apps.iter().map(choice).collect())),
    }
}

pub(super) fn plan(draft: &Draft<'_>) -> Result<Plan, ScaffoldError> {
    let (project, django) =
        (draft.folder.project, draft.history.django.clone().unwrap_or_default());
    let only = django.apps.first().filter(|_| django.apps.len() == 1);
    let Some(app) = django.chosen.as_ref().or(only).cloned() else {
        return Err(ScaffoldError::new("the project has several apps: name one with `--dir`"));
    };
    // Following every head also merges them.
    let graph = Graph::of(project, &DjangoProject { apps: vec![app.clone()], ..django });
    let heads: Vec<String> =
        graph.leaves().iter().map(|(label, name)| format!("({label:?}, {name:?})")).collect();
    let text = format!(
        "# {}\nfrom django.db import migrations\n\n\nclass Migration(migrations.Migration):\n    \
         dependencies = [{}]\n\n    operations = []\n",
        draft.about(),
        heads.join(", "),
    );
    let files = migration_files(project, &app.dir);
    let number =
        files.iter().filter_map(|it| last_number(stem_of(it))).max().unwrap_or(0).saturating_add(1);
    let mut plan =
        Plan { dir: app.dir.clone(), ..draft.plan("python manage.py migrate".to_owned()) };
    plan = plan.with(format!("{number:04}_{}.py", draft.name), text);
    if !project.has(&app.dir, "__init__.py") {
        plan = plan.with("__init__.py", String::new());
    }
    if let Some(top) = managed_from(project, &app.dir) {
        plan.run_in = top.to_owned();
    }
    let models = if project.has(parent_of(&app.dir), "models") { "models" } else { "models.py" };
    let command = format!("python manage.py makemigrations {} --name {}", app.label, draft.name);
    Ok(plan.owned_by(&draft.shown(&app.dir.with_file_name(models)), &command))
}

/// `0001_squashed_0004_name` counts as 4.
fn last_number(name: &str) -> Option<u64> {
    let last = name.rsplit("_squashed_").next().and_then(|it| split_digits(it).0.parse().ok());
    last.or_else(|| split_digits(name).0.parse().ok())
}
