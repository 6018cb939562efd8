//! Kinds of work, and the steps that each should take.

use serde::Serialize;

use super::classify::Scoring;
use super::{Policy, builtin, quoted};

/// For a prompt that suggests nothing else.
pub const FALLBACK: &str = "general";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Category {
    pub id: String,
    pub label: String,
    /// Decides between equal scores, higher first.
    pub priority: f64,
    pub keywords: Vec<Keyword>,
    pub negative_keywords: Vec<Keyword>,
    pub roadmap: Option<Roadmap>,
    /// It is a catalog's, whose keywords are matched as they are written.
    pub(super) is_literal: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Keyword {
    /// With `|` between alternatives.
    pub term: String,
    pub weight: f64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Roadmap {
    pub id: String,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Step {
    pub id: String,
    pub label: String,
    pub kind: StepKind,
    pub skills: Vec<String>,
    #[serde(rename = "optional")]
    pub is_optional: bool,
    /// Its skills come before the first edit, where roadmaps are enforced.
    pub blocks: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum StepKind {
    Advisory,
    Skill,
    Edit,
    Verify,
    Approval,
}

impl StepKind {
    pub const NAMED: [(&str, Self); 5] = [
        ("advisory", Self::Advisory),
        ("skill", Self::Skill),
        ("edit", Self::Edit),
        ("verify", Self::Verify),
        ("approval", Self::Approval),
    ];
}

impl Step {
    pub fn new(
        id: &str,
        label: &str,
        kind: StepKind,
        skills: Vec<String>,
        is_optional: bool,
    ) -> Self {
        let blocks = kind == StepKind::Skill && !is_optional;
        Self { id: id.into(), label: label.into(), kind, skills, is_optional, blocks }
    }
}

impl Roadmap {
    pub fn blocking_skills(&self) -> Vec<&str> {
        let mut skills = Vec::new();
        for skill in self.steps.iter().filter(|it| it.blocks).flat_map(|it| &it.skills) {
            if !skills.contains(&skill.as_str()) {
                skills.push(skill.as_str());
            }
        }
        skills
    }
}

/// One `[[gate.categories]]` entry: a new category, or what differs in an existing one.
#[derive(Clone, Debug, Default)]
pub struct CategoryChange {
    pub id: String,
    pub label: Option<String>,
    pub priority: Option<f64>,
    pub keywords: Option<Vec<Keyword>>,
    pub extra_keywords: Vec<Keyword>,
    pub negative_keywords: Option<Vec<Keyword>>,
    pub roadmap: Option<String>,
    pub steps: Option<Vec<Step>>,
}

impl CategoryChange {
    fn apply(self, all: &mut Vec<Category>) {
        let at =
            all.iter().position(|it| it.id.eq_ignore_ascii_case(&self.id)).unwrap_or_else(|| {
                // A team's own category is more particular than ours, so it wins a tie.
                let (id, label) = (self.id.clone(), self.id.clone());
                all.push(Category { id, label, priority: 100.0, ..Category::default() });
                all.len() - 1
            });
        let category = &mut all[at];
        replace(&mut category.label, self.label);
        replace(&mut category.priority, self.priority);
        replace(&mut category.keywords, self.keywords);
        replace(&mut category.negative_keywords, self.negative_keywords);
        category.keywords.extend(self.extra_keywords);
        let mut roadmap =
            category.roadmap.take().unwrap_or(Roadmap { id: self.id, steps: Vec::new() });
        replace(&mut roadmap.id, self.roadmap);
        replace(&mut roadmap.steps, self.steps);
        category.roadmap = (!roadmap.steps.is_empty()).then_some(roadmap);
    }
}

fn replace<T>(old: &mut T, new: Option<T>) {
    if let Some(new) = new {
        *old = new;
    }
}

pub(super) struct Categories {
    all: Vec<Category>,
    mistakes: Vec<String>,
}

impl Policy<'_> {
    /// The catalog's if it has any, or else ours, as the configs change them.
    pub fn categories(&self) -> &[Category] {
        &self.read_categories().all
    }

    /// Apart from `mistakes`, as the categories are read only when they are needed.
    pub fn mistakes_in_categories(&self) -> &[String] {
        &self.read_categories().mistakes
    }

    fn read_categories(&self) -> &Categories {
        self.categories.get_or_init(|| {
            let mut mistakes = Vec::new();
            let catalog = self.enabled_catalog().filter(|it| it.has_categories(self.snapshot));
            let mut all = catalog
                .map_or_else(builtin::categories, |it| it.categories(self.snapshot, &mut mistakes));
            for change in self.settings.iter().rev().flat_map(|it| &it.categories) {
                change.clone().apply(&mut all);
            }
            Categories { all, mistakes }
        })
    }

    pub fn category(&self, id: &str) -> Option<&Category> {
        self.categories().iter().find(|it| it.id.eq_ignore_ascii_case(id))
    }

    /// The category of a prompt that suggests none.
    pub fn fallback(&self) -> &str {
        self.enabled_catalog().and_then(|it| it.fallback.as_deref()).unwrap_or(FALLBACK)
    }

    /// Best first, and empty if only the fallback fits.
    pub fn classify(&self, prompt: &str) -> Vec<String> {
        let scoring = self.enabled_catalog().map_or(Scoring::default(), |it| it.scoring);
        let mut found = scoring.classify(self.categories(), prompt);
        if found.len() == 1 && found[0] == self.fallback() {
            found.clear();
        }
        found
    }

    /// What the model should know of the first category's roadmap. Worded as facts, since a client
    /// may take an order from a hook for an injection.
    pub fn advice(&self, categories: &[String]) -> Option<String> {
        let first = categories.first().filter(|_| self.is_configured())?;
        let category = self.category(first)?;
        let roadmap = category.roadmap.as_ref()?;
        let skills = roadmap.blocking_skills();
        let noun = if skills.len() == 1 { "skill" } else { "skills" };
        let weight = match self.enforces_roadmaps {
            true => "requires",
            false => "suggests, but does not require,",
        };
        (!skills.is_empty()).then(|| {
            format!(
                "By its keywords, Forewarn takes this prompt for `{}` work. This project's `{}` \
                 roadmap {weight} the {noun} {} before the first edit.",
                category.id,
                roadmap.id,
                quoted(skills)
            )
        })
    }
}
