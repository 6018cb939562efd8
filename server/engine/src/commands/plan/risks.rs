//! What `review` says that the requirement would break.

use forewarn_base::{LineIndex, Location, Snapshot};
use serde::{Deserialize, Serialize};

use super::files::Files;
use crate::page::Page;
use crate::review::BreakType;
use crate::survey::{Depth, Part, Survey};
use crate::words::{count, first_few, sentence};
use crate::{Error, review};

/// Bytes of the requirement that are previewed.
const PREVIEWED: usize = 4000;

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Risks {
    /// Nothing if there was no preview.
    pub(super) verdict: Option<String>,
    pub(super) recognised: Vec<String>,
    /// The gravest first.
    pub(super) risks: Vec<Risk>,
    pub(super) risk_notes: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Risk {
    #[serde(rename = "type")]
    pub(super) kind: String,
    pub(super) severity: String,
    pub(super) rule: String,
    pub(super) message: String,
    #[serde(flatten)]
    pub(super) at: Place,
    pub(super) remedy: String,
    /// The code that it certainly concerns.
    pub(super) uses: Vec<Place>,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct Place {
    pub(super) path: String,
    pub(super) line: usize,
}

impl Risks {
    pub(super) fn of(survey: &Survey<'_>, requirement: &str, files: &Files) -> Result<Self, Error> {
        if survey.options.depth == Depth::Quick {
            let note = "A quick plan previews no risks: `forewarn review REQUIREMENT` does.";
            return Ok(Self { risk_notes: vec![note.into()], ..Self::default() });
        }
        let (code, disk) = (survey.code()?, survey.files());
        let previewed = &requirement[..requirement.floor_char_boundary(PREVIEWED)];
        let mut review = {
            let session = &mut survey.engine.session();
            let tracks = survey.tracks(&session.files);
            review::of_requirement(session, (code, &tracks), previewed, survey.cwd)
        };
        if previewed.len() < requirement.len() {
            review.gaps.push(format!("Only its first {PREVIEWED} bytes were previewed for risks."));
        }
        // Code that deletes rows leaves their other readers and writers as they are.
        review.breaks.retain(|it| files.alters_schema || it.kind != BreakType::Data);
        review.breaks.sort_by_key(|it| (it.gravity, it.kind));
        let place = |at: &Location| Place {
            path: survey.spell(&at.path),
            line: LineIndex::new(&disk.text(&at.path).unwrap_or_default()).line(at.range.start),
        };
        let risks = review.breaks.iter().map(|it| {
            let mut uses: Vec<Place> = it.certain.iter().map(|it| place(&it.location)).collect();
            uses.dedup();
            Risk {
                kind: it.kind.name().into(),
                severity: it.gravity.name().into(),
                rule: it.rule.into(),
                message: it.message.clone(),
                at: place(&it.location),
                remedy: it.migration_path.clone(),
                uses,
            }
        });
        let (risks, verdict) = (risks.collect(), Some(review.verdict().0.name().into()));
        let risk_notes = [review.gaps, review.notes].concat();
        Ok(Self { verdict, recognised: review.recognised, risks, risk_notes })
    }
}

impl Risk {
    /// Its first line says what it is.
    pub(super) fn lines(&self) -> Vec<String> {
        let Self { severity, at, message, remedy, uses, .. } = self;
        let mut lines = vec![format!("{at} ({severity}): {message}")];
        if !uses.is_empty() {
            let places: Vec<String> =
                uses.iter().map(|it| format!("{}:{}", it.path, it.line)).collect();
            lines.push(format!("Used in {}: {}", count(uses.len(), "place"), first_few(&places)));
        }
        lines.extend((!remedy.is_empty()).then(|| sentence(remedy)));
        lines
    }
}

impl std::fmt::Display for Place {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "`{}:{}`", self.path, self.line)
    }
}

impl Part for Risks {
    fn write(&self, page: &mut Page) {
        let Some(verdict) = &self.verdict else { return };
        page.heading("Risks");
        if self.recognised.is_empty() {
            page.paragraph("Unknown: review recognised no name in the requirement.");
        } else if self.risks.is_empty() {
            page.paragraph(format!("Review found no risk to {}.", self.recognised.join(", ")));
        } else {
            page.paragraph(format!("Review's verdict is `{verdict}`."));
            page.nested_list(self.risks.iter().map(Risk::lines));
        }
    }
}
