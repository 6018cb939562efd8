//! `waive`: the person lets a call pass that the gate refused an agent.

use std::path::Path;

use clap::Args;
use forewarn_gate::{Actor, Event, Objection, Record, Topic, Treatment, refusals};
use forewarn_host::Whose;
use serde::{Deserialize, Serialize};

use crate::agents::Site;
use crate::engine::Session;
use crate::page::Page;
use crate::{Error, Rendered};

#[derive(Clone, Debug, Default, Args, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct WaiveArgs {
    /// The number that the refusal gave [default: list the refusals that still stand]
    id: Option<i64>,
}

#[derive(Serialize)]
struct WaiveReport {
    waived: Option<Listed>,
    /// The newest first.
    open: Vec<Listed>,
}

#[derive(Serialize)]
struct Listed {
    id: i64,
    session: String,
    objections: Vec<Objection>,
}

impl WaiveArgs {
    pub(super) fn run(&self, session: &Session<'_>, cwd: &Path) -> Result<Rendered, Error> {
        let store = Site::around(&session.files, cwd).existing_store()?;
        let read = || {
            let topics = [Topic::Refusals, Topic::Context, Topic::Edits];
            store.as_ref().map_or(Ok(Vec::new()), |it| it.records(Whose::Everyone, &topics))
        };
        let mut records = read()?;
        let waived = self.id.map(|id| waivable(&records, id)).transpose()?;
        if let (Some(store), Some(refusal)) = (&store, self.id) {
            store.append(&Actor::PERSON, &Event::Waived { refusal })?;
            records = read()?;
        }
        let open = refusals::open(&records).into_iter().rev();
        let open = open.map(|(record, objections)| Listed::new(record, objections)).collect();
        let report = WaiveReport { waived, open };
        let mut rendered = Rendered::new(&report, &report.page());
        rendered.message = self.id.and(rendered.text.lines().next()).map(str::to_owned);
        Ok(rendered)
    }
}

fn waivable(records: &[Record], id: i64) -> Result<Listed, Error> {
    match refusals::by_id(records, id) {
        Some((record, refused))
            if matches!(refused.treatment, Treatment::Denied | Treatment::Asked) =>
        {
            Ok(Listed::new(record, &refused.objections))
        }
        Some(_) => Err(Error(format!("call {id} was not refused: the gate's mode let it through"))),
        None => Err(Error(format!(
            "this project has no refusal {id}: `forewarn waive` lists those that still stand"
        ))),
    }
}

impl Listed {
    fn new<'a>(record: &Record, objections: impl IntoIterator<Item = &'a Objection>) -> Self {
        let objections = objections.into_iter().cloned().collect();
        Self { id: record.id, session: record.actor.session.clone(), objections }
    }

    fn reasons(&self) -> impl Iterator<Item = String> {
        self.objections.iter().map(|it| it.reason.clone())
    }
}

impl WaiveReport {
    fn page(&self) -> Page {
        let mut page = Page::new("Refusals");
        if let Some(waived) = &self.waived {
            let lasts = waived.objections.iter().all(|it| it.ground.is_waived_for_session());
            let reach =
                if lasts { "for the rest of its session" } else { "for one try of the same call" };
            page.paragraph(format!(
                "Waived refusal {}, {reach}. The agent can try again.",
                waived.id
            ));
            page.list(waived.reasons());
        } else if self.open.is_empty() {
            page.paragraph("No refusal stands.");
        } else {
            let item = |it: &Listed| {
                let head = format!("Refusal {}, in session `{}`", it.id, it.session);
                [head].into_iter().chain(it.reasons()).collect()
            };
            page.nested_list(self.open.iter().map(item));
            page.paragraph("`forewarn waive NUMBER` lets one pass.");
        }
        page
    }
}
