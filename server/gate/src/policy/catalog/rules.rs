//! `catalog/rules.json`.

use forewarn_base::Snapshot;
use serde_json::Value;

use super::json::{self, Fields};
use super::{Catalog, Semantics};
use crate::policy::rule::Novahiz;
use crate::policy::{Content, Effect, FileClass, Rule, Selectors, quoted};

const SELECTORS: [&str; 3] = ["fileClasses", "pathGlobs", "promptCategories"];
const TESTS: [&str; 4] = ["match", "contentMatches", "contentExcludes", "minChange"];
const LATE_KEYS: [&str; 4] = ["pathExcludes", "projectGlobs", "tiers", "tools"];

impl Catalog {
    /// `is_chosen` tells whether a config states the semantics, which ends the doubt about them.
    pub(super) fn read_rules(
        &mut self,
        files: &dyn Snapshot,
        is_chosen: bool,
        mistakes: &mut Vec<String>,
    ) {
        let path = self.rules_file();
        for (index, entry) in json::entries(files, &path, mistakes).iter().enumerate() {
            let (mut faults, mut doubts) = (Vec::new(), Vec::new());
            let rule = self.rule(entry, index, &mut faults);
            self.doubt(entry, &rule, is_chosen, &mut doubts);
            let about = format!("{}: rule `{}`", path.display(), rule.id);
            if faults.is_empty() {
                self.warnings.extend(doubts.iter().map(|it| format!("{about} {it}")));
                self.rules.push(rule);
            } else {
                mistakes.push(format!("{about} is skipped: {}", faults.join("; ")));
            }
        }
    }

    fn rule(&self, entry: &Value, index: usize, faults: &mut Vec<String>) -> Rule {
        let rule = Fields::of(entry, "it", faults);
        let when = rule.part("when", faults);
        let is_late = self.semantics == Semantics::Late;
        let named = when.texts("fileClasses", faults);
        let is_named =
            |class: &FileClass| named.iter().any(|it| it.eq_ignore_ascii_case(class.name()));
        let classes: Vec<FileClass> = FileClass::ALL.into_iter().filter(is_named).collect();
        let (paths, categories) =
            (when.globs("pathGlobs", faults), when.texts("promptCategories", faults));
        let matches_any =
            when.choice("match", &[("any", true), ("all", false)], faults).unwrap_or(!is_late);
        let has_others = !paths.is_empty() || !categories.is_empty();
        let tiers = when.texts("tiers", faults);
        let never = if !named.is_empty()
            && classes.is_empty()
            && (is_late || !matches_any || !has_others)
        {
            Some(format!("there is no file class {}", quoted(&named)))
        } else if is_late && named.is_empty() && !has_others {
            Some("it has no selector, which late novahiz takes to match nothing".into())
        } else if !tiers.is_empty() && !tiers.iter().any(|it| it == "full") {
            Some("Forewarn takes every prompt to be of the tier `full`".into())
        } else {
            None
        };
        let novahiz = Novahiz {
            matches_any,
            needs_class: is_late,
            tools: when.texts("tools", faults),
            project_globs: when.globs("projectGlobs", faults),
            never,
        };
        let when = Selectors {
            paths,
            excluded_paths: when.globs("pathExcludes", faults),
            classes,
            categories,
            content: content(when, "contentMatches", faults),
            content_excludes: content(when, "contentExcludes", faults),
            min_change: when.count("minChange", faults).unwrap_or_default(),
            novahiz: Some(novahiz),
            ..Selectors::default()
        };
        Rule {
            id: rule.text("id", faults).unwrap_or_else(|| format!("#{}", index + 1)),
            description: rule.text("description", faults).unwrap_or_default(),
            when,
            effect: Effect { require: rule.texts("require", faults), ..Effect::default() },
        }
    }

    fn doubt(&self, entry: &Value, rule: &Rule, is_chosen: bool, doubts: &mut Vec<String>) {
        let faults = &mut Vec::new();
        let when = Fields::of(entry, "it", faults).part("when", faults);
        let is_known =
            |key: &&str| SELECTORS.iter().chain(&TESTS).chain(&LATE_KEYS).any(|it| it == key);
        for key in when.keys().filter(|it| !is_known(it)) {
            doubts.push(format!("has the unknown key `{key}` in `when`, which is not applied"));
        }
        for class in when.texts("fileClasses", faults) {
            if !FileClass::ALL.iter().any(|it| it.name().eq_ignore_ascii_case(&class)) {
                doubts.push(format!("names the unknown file class `{class}`"));
            }
        }
        if rule.effect.require.is_empty() {
            doubts.push("has no skill in `require`".into());
        }
        if is_chosen {
            return;
        }
        let used: Vec<&str> =
            SELECTORS.into_iter().filter(|it| !when.texts(it, faults).is_empty()).collect();
        if used.len() > 1 && when.get("match").is_none() {
            doubts.push(format!(
                "has {} but no `match`, so any one of them fires it, as in early novahiz: add \
                 `\"match\": \"all\"` if all must hold",
                quoted(used)
            ));
        }
        if let Some(key) = when.keys().find(|it| LATE_KEYS.contains(it)) {
            doubts.push(format!(
                "has `{key}`, which came with late novahiz: set `novahiz-semantics = \"late\"` under \
                 `[gate]` to read the whole catalog that way"
            ));
        }
    }
}

fn content(when: Fields<'_>, key: &str, faults: &mut Vec<String>) -> Vec<Content> {
    let texts = when.texts(key, faults);
    texts
        .iter()
        .filter_map(|it| Content::of_catalog(it).map_err(|why| faults.push(why)).ok())
        .collect()
}
