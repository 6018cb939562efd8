//! What `gate` answers.

use std::path::Path;

use forewarn_base::shell_word;
use forewarn_gate::policy::{FileClass, Mode, Policy, Target, quoted};
use forewarn_gate::skills::Skills;
use forewarn_gate::{Ground, Objection};
use serde::Serialize;

use crate::Rendered;
use crate::page::Page;
use crate::words::count;

/// Where novahiz's `gate` has a key for the same thing, this has its name.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct GateReport {
    /// False if anything is objected to, whatever the mode makes of that.
    allow: bool,
    missing_skills: Vec<String>,
    index_missing: bool,
    targets: Vec<Judged>,
    mode: Mode,
    categories: Vec<String>,
    advice: Option<String>,
    required_skills: Vec<String>,
    /// Required, but not installed, and so not enforced.
    unmatched_required: Vec<String>,
    disabled: bool,
    bypassed_by: Option<&'static str>,
    warnings: Vec<String>,
    /// What could not be read, and so was not applied.
    mistakes: Vec<String>,
    #[serde(skip)]
    is_refusal: bool,
    #[serde(skip)]
    session: Option<String>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Judged {
    path: String,
    file_class: FileClass,
    roadmap: Option<String>,
    matched_rules: Vec<String>,
    reasons: Vec<String>,
    ignored: bool,
    required_skills: Vec<String>,
    missing_skills: Vec<String>,
    unmatched_required: Vec<String>,
    /// The reasons that the person has waived.
    waived: Vec<String>,
    placeholder: bool,
}

impl GateReport {
    pub(super) fn new(bypassed_by: Option<&'static str>) -> Self {
        Self { allow: true, disabled: bypassed_by.is_some(), bypassed_by, ..Self::default() }
    }

    pub(super) fn add_bypassed<'a>(
        &mut self,
        policy: &Policy<'_>,
        paths: impl Iterator<Item = (String, &'a Path)>,
    ) {
        self.mode = policy.mode;
        self.targets.extend(paths.map(|(path, file)| Judged {
            path,
            file_class: FileClass::of_path(file),
            ..Judged::default()
        }));
    }

    pub(super) fn add(
        &mut self,
        path: String,
        mut target: Target,
        waived: Vec<Objection>,
        mode: Mode,
    ) {
        let is_waived = |skill: &String| {
            waived.iter().any(|it| it.ground == Ground::MissingSkill && it.subject == *skill)
        };
        target.missing.retain(|it| !is_waived(it));
        let objects = !target.objections.is_empty();
        if !self.is_refusal && (objects || self.targets.is_empty()) {
            self.mode = mode;
        }
        self.allow &= !objects;
        self.is_refusal |= objects && mode == Mode::Block;
        join(&mut self.required_skills, &target.required);
        join(&mut self.missing_skills, &target.missing);
        join(&mut self.unmatched_required, &target.not_installed);
        join(&mut self.mistakes, &target.mistakes);
        if target.has_placeholder {
            self.warnings.push(format!(
                "The text for `{path}` has a placeholder, such as TODO. novahiz would refuse it, \
                 and Forewarn does not."
            ));
        }
        let reason = |it: &Objection| format!("{} {}", it.reason, it.remedy).trim_end().to_owned();
        self.targets.push(Judged {
            path,
            file_class: target.file_class,
            roadmap: target.roadmap,
            matched_rules: target.matched_rules,
            reasons: target.objections.iter().map(reason).collect(),
            ignored: target.is_ignored,
            required_skills: target.required,
            missing_skills: target.missing,
            unmatched_required: target.not_installed,
            waived: waived.into_iter().map(|it| it.reason).collect(),
            placeholder: target.has_placeholder,
        });
    }

    /// Adds what holds for all of a policy's files.
    pub(super) fn describe(
        &mut self,
        policy: &Policy<'_>,
        skills: &Skills<'_>,
        categories: Vec<String>,
        session: Option<&str>,
    ) {
        join(&mut self.mistakes, &policy.mistakes);
        join(&mut self.mistakes, policy.mistakes_in_categories());
        let unreadable = skills.faults().map(|it| {
            let (path, cause) = (it.path.display(), &it.cause);
            format!("`{path}` cannot be read ({cause}), so any skill that it may hold is enforced.")
        });
        let absent = self.unmatched_required.iter().map(|skill| {
            format!("The skill `{skill}` is required but not installed, so it is not enforced.")
        });
        let doubts = policy.catalog.iter().flat_map(|it| it.warnings.clone());
        let warnings: Vec<String> = unreadable.chain(absent).chain(doubts).collect();
        join(&mut self.warnings, &warnings);
        self.index_missing |= skills.is_unreadable();
        self.advice = policy.advice(&categories);
        (self.categories, self.session) = (categories, session.map(Into::into));
    }

    pub(super) fn render(&self) -> Rendered {
        let mut page = Page::new("Gate");
        page.paragraph(self.verdict()).nested_list(self.targets.iter().map(Judged::lines));
        if !self.categories.is_empty() {
            let advice = self.advice.iter().map(|it| format!(" {it}")).collect::<String>();
            page.paragraph(format!("Categories: {}.{advice}", quoted(&self.categories)));
        }
        if !self.missing_skills.is_empty() {
            let session = self.session.iter().map(|it| format!(" --session {}", shell_word(it)));
            let session: String = session.collect();
            let load = |it: &String| format!("forewarn skill load {}{session}\n", shell_word(it));
            page.heading("To load what is missing");
            page.code("sh", self.missing_skills.iter().map(load).collect::<String>());
        }
        for (heading, lines) in [("Not applied", &self.mistakes), ("Warnings", &self.warnings)] {
            if !lines.is_empty() {
                page.heading(heading).list(lines.iter().cloned());
            }
        }
        let mut rendered = Rendered::new(self, &page).refusing(self.is_refusal);
        // A rule that was not applied might have refused.
        if !self.is_refusal && !self.mistakes.is_empty() {
            rendered.exit_status = 2;
        }
        rendered
    }

    fn verdict(&self) -> String {
        let objected = self.targets.iter().filter(|it| !it.reasons.is_empty()).count();
        let files = count(objected, "file");
        match (self.bypassed_by, self.allow, self.is_refusal) {
            (Some(variable), ..) => {
                format!("Bypassed: `{variable}` switches the gate off. This is on the record.")
            }
            (_, true, _) if !self.mistakes.is_empty() => {
                "Nothing is objected to, but not every rule could be applied.".into()
            }
            (_, true, _) => "Allowed.".into(),
            (_, _, true) => format!("Refused: the gate objects to {files}."),
            _ => format!(
                "The gate objects to {files}, but `{}` mode refuses nothing.",
                self.mode.name()
            ),
        }
    }
}

impl Judged {
    fn lines(&self) -> Vec<String> {
        let rules = match &self.matched_rules[..] {
            [] if self.ignored => "ignored".into(),
            [] => "no rule matches".into(),
            rules => format!("matches {}", quoted(rules)),
        };
        let head = format!("`{}` ({}): {rules}", self.path, self.file_class.name());
        let waived = self.waived.iter().map(|it| format!("Waived: {it}"));
        [head].into_iter().chain(self.reasons.iter().cloned()).chain(waived).collect()
    }
}

fn join(all: &mut Vec<String>, more: &[String]) {
    for item in more {
        if !all.contains(item) {
            all.push(item.clone());
        }
    }
}
