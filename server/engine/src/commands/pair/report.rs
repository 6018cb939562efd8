//! What `pair` prints: where the pairing stands, and its summary so far.

use std::collections::BTreeMap;

use forewarn_gate::pairing::{CHECK_IN_LINES, Choice, Mode, Pairing, Phase, Reviewed, Spot};
use forewarn_gate::{Record, session};
use serde::Serialize;

use super::Call;
use super::review::Live;
use crate::page::Page;
use crate::words::count;
use crate::{Error, Rendered};

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct PairReport {
    /// `active`, `paused`, `done`, or `none` if there has been no pairing.
    status: &'static str,
    /// None once it is done.
    mode: Option<Mode>,
    phase: Option<Phase>,
    lines_since_check_in: Option<usize>,
    current: Option<Current>,
    modes: Vec<Mode>,
    check_ins: usize,
    /// Those that the agent edited.
    files: Vec<String>,
    lines: usize,
    decisions: Vec<String>,
    follow_ups: Vec<String>,
    findings: Vec<Reviewed>,
}

#[derive(Serialize)]
struct Current {
    #[serde(flatten)]
    spot: Spot,
    /// None if it is no longer found.
    message: Option<String>,
}

impl Call<'_> {
    pub(super) fn report(&self, news: Option<String>) -> Result<Rendered, Error> {
        let has_findings =
            Pairing::latest(&self.records()?).is_some_and(|it| !it.findings.is_empty());
        match has_findings.then(|| self.findings()).transpose() {
            Ok(live) => self.report_with(news, &live.unwrap_or_default()),
            // What was done stands, so it is reported, with the findings as they were listed.
            Err(error) => {
                let unread = format!("The findings could not be looked at again: {error}");
                self.write(news.into_iter().chain([unread]).collect(), None)
            }
        }
    }

    pub(super) fn report_with(
        &self,
        news: Option<String>,
        live: &[Live],
    ) -> Result<Rendered, Error> {
        self.write(news.into_iter().collect(), Some(live))
    }

    fn write(&self, news: Vec<String>, live: Option<&[Live]>) -> Result<Rendered, Error> {
        let (records, mut page) = (self.records()?, Page::new("Pairing"));
        for paragraph in news {
            page.paragraph(paragraph);
        }
        let Some(pairing) = Pairing::latest(&records) else {
            page.paragraph(
                "No pairing is going on. The modes are driver, navigator, tdd, debug and review.",
            );
            return Ok(Rendered::new(
                &PairReport { status: "none", ..PairReport::default() },
                &page,
            ));
        };
        let (report, mode) = (self.summary(&pairing, &records, live), pairing.mode.name());
        page.paragraph(match report.status {
            "active" => format!("Pairing in {mode} mode. {}", pairing.terms(&records)),
            "paused" => format!("Pairing in {mode} mode is paused, until `forewarn pair resume`."),
            _ => "The pairing is done.".into(),
        });
        if let Some(current) = report.current.as_ref().filter(|_| live.is_some()) {
            match &current.message {
                Some(message) => page.nested_list([message.lines().map(Into::into).collect()]),
                None => page.paragraph("That finding is gone now."),
            };
        }
        if let Some(lines) = report.lines_since_check_in.filter(|it| *it > 0) {
            page.paragraph(format!("Since the last check-in: {lines} of {CHECK_IN_LINES} lines."));
        }
        report.write_summary(&mut page);
        Ok(Rendered::new(&report, &page))
    }

    fn summary(&self, pairing: &Pairing, records: &[Record], live: Option<&[Live]>) -> PairReport {
        let mut lines: BTreeMap<String, usize> = BTreeMap::new();
        for (_, edit) in session::edits(pairing.since(pairing.began, records)) {
            *lines.entry(self.site.shown(&edit.path, self.cwd)).or_default() += edit.lines;
        }
        let spots: Option<Vec<Spot>> =
            live.map(|all| all.iter().map(|it| it.spot.clone()).collect());
        let is_gone = |at| spots.as_ref().is_some_and(|spots| pairing.is_gone(at, spots));
        let shown =
            |spot: &Spot| Spot { path: self.site.shown(&spot.path, self.cwd), ..spot.clone() };
        let reviewed = |(at, it): (usize, &Reviewed)| Reviewed {
            spot: shown(&it.spot),
            choice: if it.choice.is_some_and(|it| it != Choice::Accept) && is_gone(at) {
                Some(Choice::Fixed)
            } else {
                it.choice
            },
        };
        let findings: Vec<Reviewed> = pairing.findings.iter().enumerate().map(reviewed).collect();
        let is_going = pairing.ended.is_none();
        let current = pairing.current().filter(|_| is_going).map(|(at, spot)| {
            let alike = live.unwrap_or_default().iter().filter(|it| it.spot.is_like(spot));
            let nearest = alike.min_by_key(|it| it.spot.line.abs_diff(spot.line));
            Current {
                spot: shown(spot),
                message: nearest.filter(|_| !is_gone(at)).map(|it| it.message.clone()),
            }
        });
        let (mut decisions, mut follow_ups) =
            (pairing.decisions.clone(), pairing.follow_ups.clone());
        for (at, Reviewed { spot, choice }) in findings.iter().enumerate() {
            let label = spot.label();
            match choice {
                Some(Choice::Accept) => decisions.push(format!("Accepted {label}")),
                Some(Choice::Fixed) => decisions.push(format!("Fixed {label}")),
                Some(Choice::Fix) => follow_ups.push(format!("Fix {label}")),
                Some(Choice::Skip) => follow_ups.push(format!("Skipped {label}")),
                None if is_going || is_gone(at) => {}
                None => follow_ups.push(format!("Not reached: {label}")),
            }
        }
        let is_driving = pairing.is_active() && pairing.mode == Mode::Driver;
        PairReport {
            status: match (is_going, pairing.is_paused) {
                (true, false) => "active",
                (true, true) => "paused",
                (false, _) => "done",
            },
            mode: is_going.then_some(pairing.mode),
            phase: pairing.phase(records).filter(|_| is_going),
            lines_since_check_in: is_driving.then(|| pairing.lines_unheard(records)),
            current,
            modes: pairing.modes.clone(),
            check_ins: pairing.check_ins,
            lines: lines.values().sum(),
            files: lines.into_keys().collect(),
            decisions,
            follow_ups,
            findings,
        }
    }
}

impl PairReport {
    fn write_summary(&self, page: &mut Page) {
        if self.mode.is_none() {
            let modes: Vec<&str> = self.modes.iter().map(|it| it.name()).collect();
            page.list([
                format!("Modes: {}", modes.join(", ")),
                format!("Check-ins: {}", self.check_ins),
                format!(
                    "Edited: {} in {}",
                    count(self.lines, "line"),
                    count(self.files.len(), "file")
                ),
            ]);
        }
        let files: Vec<String> = self.files.iter().map(|it| format!("`{it}`")).collect();
        let lists =
            [("Files", &files), ("Decisions", &self.decisions), ("Follow-ups", &self.follow_ups)];
        for (heading, items) in lists.into_iter().filter(|(_, items)| !items.is_empty()) {
            page.heading(heading).list(items.iter().cloned());
        }
    }
}
