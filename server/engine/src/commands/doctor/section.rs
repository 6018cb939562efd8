//! The shape that every part of `doctor`'s report shares.

use std::path::PathBuf;

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use crate::markdown::{self, code, prose};
use crate::words::count;

pub struct DoctorReport {
    pub root: PathBuf,
    pub sections: Vec<Section>,
}

pub struct Section {
    pub title: &'static str,
    pub entries: Vec<Entry>,
    /// The section's key in the JSON, and its value.
    pub(super) data: (&'static str, Value),
}

/// One thing that was detected. Its texts may have names in backticks.
pub struct Entry {
    pub health: Health,
    pub heading: String,
    pub details: Vec<String>,
    /// Each is a cause and the way out.
    pub problems: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Health {
    Fine,
    /// Absent or switched off, which is no fault.
    Idle,
    Faulty,
}

impl Entry {
    pub(super) fn fine(heading: impl Into<String>) -> Self {
        let (details, problems) = Default::default();
        Self { health: Health::Fine, heading: heading.into(), details, problems }
    }

    pub(super) fn idle(heading: impl Into<String>) -> Self {
        Self { health: Health::Idle, ..Self::fine(heading) }
    }

    pub(super) fn detail(mut self, detail: impl Into<String>) -> Self {
        self.details.push(detail.into());
        self
    }

    pub(super) fn problems(mut self, problems: impl IntoIterator<Item = String>) -> Self {
        self.problems.extend(problems);
        if !self.problems.is_empty() {
            self.health = Health::Faulty;
        }
        self
    }

    fn markdown(&self) -> String {
        let details = self.details.iter().map(|it| prose(it));
        let problems = self.problems.iter().map(|it| format!("**Problem:** {}", prose(it)));
        let head = format!("- {}", prose(&self.heading));
        details.chain(problems).fold(head, |text, line| text + "\n  - " + &line)
    }
}

impl DoctorReport {
    fn problems(&self) -> Vec<Value> {
        let mut problems = Vec::new();
        for Section { entries, data: (key, _), .. } in &self.sections {
            for Entry { heading, problems: messages, .. } in entries {
                let problem = |it| json!({"section": key, "about": heading, "message": it});
                problems.extend(messages.iter().map(problem));
            }
        }
        problems
    }

    pub fn verdict(&self) -> String {
        match self.problems().len() {
            0 => "No problems.".into(),
            problems => format!("{}.", count(problems, "problem")),
        }
    }

    pub(in crate::commands) fn markdown(&self) -> String {
        let section = |it: &Section| {
            let entries: Vec<String> = it.entries.iter().map(Entry::markdown).collect();
            format!("## {}\n\n{}", it.title, entries.join("\n"))
        };
        let about = format!("Project {}. {}", code(&self.root.to_string_lossy()), self.verdict());
        let sections = self.sections.iter().map(section);
        markdown::document(["# Doctor".into(), about].into_iter().chain(sections))
    }
}

impl Serialize for DoctorReport {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("root", &self.root.to_string_lossy())?;
        for Section { data: (key, value), .. } in &self.sections {
            map.serialize_entry(key, value)?;
        }
        map.serialize_entry("problems", &self.problems())?;
        map.end()
    }
}
