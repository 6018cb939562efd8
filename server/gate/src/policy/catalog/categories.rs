//! `catalog/categories.json`.

use forewarn_base::Snapshot;
use serde_json::Value;

use super::json::{self, Fields};
use super::{CATEGORIES, Catalog, Semantics};
use crate::policy::{Category, Keyword, Roadmap, Step, StepKind};

impl Catalog {
    pub(in crate::policy) fn categories(
        &self,
        files: &dyn Snapshot,
        mistakes: &mut Vec<String>,
    ) -> Vec<Category> {
        let path = self.home.join(CATEGORIES);
        let mut categories = Vec::new();
        for (index, entry) in json::entries(files, &path, mistakes).iter().enumerate() {
            let mut faults = Vec::new();
            let category = self.category(Fields::of(entry, "it", &mut faults), &mut faults);
            let name = match category.id.as_str() {
                "" => format!("category {}", index + 1),
                id => format!("category `{id}`"),
            };
            if category.id.is_empty() {
                faults.push("it needs an `id`".into());
            } else {
                categories.push(category);
            }
            mistakes.extend(faults.iter().map(|it| format!("{}: {name}: {it}", path.display())));
        }
        categories
    }

    fn category(&self, entry: Fields<'_>, faults: &mut Vec<String>) -> Category {
        let id = entry.text("id", faults).unwrap_or_default();
        let roadmap = entry.get("roadmap").map(|_| {
            let roadmap = entry.part("roadmap", faults);
            let steps = roadmap.list("steps", faults);
            Roadmap {
                id: roadmap.text("id", faults).unwrap_or_else(|| id.clone()),
                steps: steps.iter().map(|it| self.step(it, faults)).collect(),
            }
        });
        Category {
            label: entry.text("label", faults).unwrap_or_else(|| id.clone()),
            priority: entry.number("priority", faults).unwrap_or_default(),
            keywords: keywords(entry, "keywords", faults),
            negative_keywords: keywords(entry, "negativeKeywords", faults),
            id,
            roadmap,
            is_literal: true,
        }
    }

    fn step(&self, entry: &Value, faults: &mut Vec<String>) -> Step {
        let entry = Fields::of(entry, "a step", faults);
        let id = entry.text("id", faults).unwrap_or_default();
        let label = entry.text("label", faults).unwrap_or_else(|| id.clone());
        let kind = entry.choice("kind", &StepKind::NAMED, faults).unwrap_or(StepKind::Advisory);
        let is_optional = entry.flag("optional", faults).unwrap_or_default();
        let mut step =
            Step::new(&id, &label, kind, entry.texts("requireSkills", faults), is_optional);
        step.blocks |= self.semantics == Semantics::Late && !is_optional;
        step
    }
}

fn keywords(category: Fields<'_>, key: &str, faults: &mut Vec<String>) -> Vec<Keyword> {
    let entries = category.list(key, faults);
    let keyword = |entry: &Value| {
        if let Some(term) = entry.as_str() {
            return Some(Keyword { term: term.into(), weight: 1.0 });
        }
        let entry = Fields::of(entry, "a keyword that is no string", faults);
        let weight = entry.number("weight", faults).unwrap_or(1.0);
        entry.text("term", faults).map(|term| Keyword { term, weight })
    };
    entries.iter().filter_map(keyword).collect()
}
