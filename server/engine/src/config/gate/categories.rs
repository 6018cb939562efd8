//! `[[gate.categories]]`, and their steps.

use forewarn_gate::policy::{CategoryChange, Keyword, Step, StepKind};
use toml::de::DeTable;

use super::{entries, flag, items, list, misplaced, name, text};
use crate::config::Config;
use crate::config::lint::choice;
use crate::config::parse::{Value, range, read, unknown_key};

pub(in crate::config) const KEYS: [&str; 8] = [
    "id",
    "label",
    "priority",
    "keywords",
    "extra-keywords",
    "negative-keywords",
    "roadmap",
    "steps",
];
pub(in crate::config) const STEP_KEYS: [&str; 5] = ["id", "label", "kind", "require", "optional"];
/// As much as the strongest of our own keywords.
const WEIGHT: f64 = 2.0;

pub(super) fn read_category(
    config: &mut Config,
    entry: &Value<'_>,
    table: &DeTable<'_>,
    earlier: &[CategoryChange],
) -> Option<CategoryChange> {
    let mut change = CategoryChange::default();
    let earlier_mistakes = config.mistakes.len();
    for (key, value) in table {
        match key.get_ref().as_ref() {
            "id" => {
                change.id = read(config, value, |it| new_id(it, earlier))
                    .map_or_else(String::new, |it| it.value)
            }
            "label" => change.label = text(config, value),
            "priority" => change.priority = number(config, value),
            "keywords" => change.keywords = Some(keywords(config, value)),
            "extra-keywords" => change.extra_keywords = keywords(config, value),
            "negative-keywords" => change.negative_keywords = Some(keywords(config, value)),
            "roadmap" if value.get_ref().as_str().is_none() => {
                let message =
                    "`roadmap` is its name: start each step with `[[gate.categories.steps]]`";
                config.reject(range(key), message.into());
            }
            "roadmap" => change.roadmap = text(config, value),
            "steps" => {
                let steps = entries(config, value, "step", "gate.categories.steps").into_iter();
                change.steps = Some(steps.filter_map(|it| read_step(config, it.0, it.1)).collect());
            }
            name if STEP_KEYS.contains(&name) => {
                config.reject(range(key), misplaced(name, "`[[gate.categories.steps]]`"));
            }
            name if super::KEYS.contains(&name) => {
                config.reject(range(key), misplaced(name, "`[gate]`, above"));
            }
            name => config.reject(range(key), unknown_key(name, &KEYS)),
        }
    }
    if change.id.is_empty() && config.mistakes.len() == earlier_mistakes {
        config.reject(range(entry), "this category needs an id, such as `id = \"billing\"`".into());
    }
    Some(change).filter(|it| !it.id.is_empty())
}

fn read_step(config: &mut Config, entry: &Value<'_>, table: &DeTable<'_>) -> Option<Step> {
    let (mut id, mut label, mut kind, mut skills, mut optional) = (None, None, None, vec![], None);
    let earlier_mistakes = config.mistakes.len();
    for (key, value) in table {
        match key.get_ref().as_ref() {
            "id" => id = text(config, value),
            "label" => label = text(config, value),
            "kind" => kind = choice(config, value, &StepKind::NAMED),
            "require" | "skills" | "skill" => skills = list(config, value, name),
            "optional" => optional = flag(config, value),
            name if KEYS.contains(&name) => {
                config.reject(range(key), misplaced(name, "`[[gate.categories]]`, above"));
            }
            name => config.reject(range(key), unknown_key(name, &STEP_KEYS)),
        }
    }
    if config.mistakes.len() > earlier_mistakes {
        return None;
    }
    let kind = kind.unwrap_or(if skills.is_empty() { StepKind::Advisory } else { StepKind::Skill });
    let id = id.or_else(|| skills.first().cloned()).or_else(|| label.clone());
    let Some(id) = id.filter(|_| kind != StepKind::Skill || !skills.is_empty()) else {
        let message = "this step needs a skill, such as `require = [\"plan\"]`, or an `id` and \
                       another `kind`";
        config.reject(range(entry), message.into());
        return None;
    };
    Some(Step::new(&id, label.as_ref().unwrap_or(&id), kind, skills, optional.unwrap_or_default()))
}

fn new_id(text: &str, earlier: &[CategoryChange]) -> Result<String, String> {
    if earlier.iter().any(|it| it.id.eq_ignore_ascii_case(text)) {
        Err("this category has an entry already: merge the two".into())
    } else if text.contains(|it: char| it == ',' || it.is_whitespace()) {
        Err("an id has no spaces or commas: write those in `label`".into())
    } else {
        Ok(text.into())
    }
}

/// Each is a string, or `{ term = "…", weight = 0.5 }`.
fn keywords(config: &mut Config, value: &Value<'_>) -> Vec<Keyword> {
    let keyword = |item: &Value<'_>| {
        let Some(table) = item.get_ref().as_table() else {
            return Some(Keyword { term: text(config, item)?, weight: WEIGHT });
        };
        let (mut term, mut weight) = (None, None);
        for (key, value) in table {
            match key.get_ref().as_ref() {
                "term" => term = text(config, value),
                "weight" => weight = number(config, value),
                name => config.reject(range(key), unknown_key(name, &["term", "weight"])),
            }
        }
        if !table.contains_key("term") {
            config.reject(range(item), "this keyword needs its `term`".into());
        }
        Some(Keyword { term: term?, weight: weight.unwrap_or(WEIGHT) })
    };
    items(value).iter().filter_map(keyword).collect()
}

fn number(config: &mut Config, value: &Value<'_>) -> Option<f64> {
    let parse = |text: &str| {
        let number = text.parse().ok().filter(|it: &f64| it.is_finite());
        number.ok_or_else(|| format!("`{text}` is not a number"))
    };
    read(config, value, parse).map(|it| it.value)
}
