//! A plan's tasks, as the steps of one task in the ledger.

use forewarn_gate::ledger::{self, Kind, Plan};
use forewarn_gate::shell::{self, Surroundings};
use forewarn_gate::{Actor, Topic};
use forewarn_host::Whose;

use super::context::Context;
use super::tasks::Tasks;
use crate::Error;
use crate::agents::Site;
use crate::digest::short_digest;
use crate::survey::Survey;

/// Characters of the requirement's first line in the title.
const LONGEST_TITLE: usize = 100;
const MOST_NAMED: usize = 3;

/// Gives the task's id. One that this text has opened before is not opened again, unless it is
/// closed and this is a new run.
pub(super) fn open(
    survey: &Survey<'_>,
    session: Option<&str>,
    requirement: &str,
    tasks: &Tasks,
    context: &Context,
) -> Result<u32, Error> {
    let files = survey.files();
    let (site, actor) = (Site::around(&files, survey.cwd), Actor::of(session));
    let mark = format!("(plan {:.6})", short_digest(&[requirement.as_bytes()]));
    let earlier = ledger::tasks(&site.store()?.records(Whose::Everyone, &[Topic::Ledger])?);
    let is_same = |it: &&ledger::Task| {
        let counts = it.is_open || survey.options.resumes.is_some();
        counts && it.owner == actor.session && it.title.ends_with(&mark)
    };
    if let Some(task) = earlier.iter().rfind(is_same) {
        return Ok(task.id);
    }
    let edits = tasks.tasks.iter().map(|task| {
        let named = match task.files_to_name() {
            [] => String::new(),
            files => format!(": {}", files[..files.len().min(MOST_NAMED)].join(", ")),
        };
        let (title, acceptance) = (format!("{}{named}", task.title), task.acceptance[..1].to_vec());
        Plan { title, acceptance, depends_on: task.depends_on.clone(), ..Plan::default() }
    });
    let surroundings =
        Surroundings { dir: survey.cwd, home: None, files: &files, is_powershell: false };
    let checks = context.verification.iter().map(|check| Plan {
        title: format!("Run {}", check.spelt()),
        kind: Kind::Verify,
        depends_on: tasks.tasks.last().map(|it| it.id).into_iter().collect(),
        // As the hook will record it.
        command: match &shell::read(&check.command, &surroundings).invocations[..] {
            [one] => Some(one.command.clone()),
            _ => None,
        },
        ..Plan::default()
    });
    let headline = requirement.lines().find(|it| it.contains(char::is_alphanumeric));
    let headline = headline.unwrap_or_default().trim_start_matches(['#', ' ']);
    let title = format!("{headline:.LONGEST_TITLE$} {mark}");
    site.open_task(&actor, &title, &[], &edits.chain(checks).collect::<Vec<Plan>>())
}
