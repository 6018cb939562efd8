//! The section on the gate: what is in force, and what only seems to be.

use std::path::{Path, PathBuf};

use forewarn_base::Snapshot;
use forewarn_gate::policy::{Catalog, Dormant, Mode, Policy, Rule, Semantics, quoted};
use forewarn_gate::skills::Skills;
use forewarn_host::relative;
use serde::Serialize;
use serde_json::json;

use super::{Entry, Section, Visit};
use crate::agents::{Site, bypass};
use crate::words::count;

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Findings {
    mode: Mode,
    enforces_roadmaps: bool,
    bypassed_by: Option<&'static str>,
    sources: Vec<serde_json::Value>,
    not_installed: Vec<String>,
    not_model_invocable: Vec<String>,
    never_fire: Vec<serde_json::Value>,
}

/// What one file's rules are checked against.
struct Check<'a> {
    policy: &'a Policy<'a>,
    skills: &'a Skills<'a>,
    files: &'a [PathBuf],
    /// Where the rules' paths start.
    dir: &'a Path,
    source: String,
    /// Rules that serve many projects are bound to miss in some.
    is_own: bool,
}

pub(super) fn gate(visit: &Visit<'_>) -> Section {
    let site = Site::around(visit.files, visit.cwd);
    let (policy, skills) = (&site.policy(visit.files), &site.skills(visit.files, visit.cwd));
    let files = &visit.files.files_under(&site.root);
    let mut found = Findings {
        mode: policy.mode,
        enforces_roadmaps: policy.enforces_roadmaps,
        bypassed_by: bypass(),
        ..Findings::default()
    };
    let mut entries = vec![overview(policy, skills, &mut found)];
    for config in visit.project.configs() {
        let Some((gate, dir)) = config.gate.as_ref().zip(config.dir()) else { continue };
        let site = Site::around(visit.files, dir);
        let (policy, skills) = (&site.policy(visit.files), &site.skills(visit.files, dir));
        let source = relative(visit.cwd, &config.path);
        let check = Check { policy, skills, files, dir, source, is_own: true };
        entries.push(check.rules(&gate.rules, &mut found));
    }
    if let Some(catalog) = &policy.catalog {
        let source = visit.spell_program(&catalog.rules_file());
        let is_own = catalog.home.starts_with(&site.root);
        let check = Check { policy, skills, files, dir: &site.root, source, is_own };
        entries.push(check.catalog(catalog, &mut found));
    }
    Section { title: "Gate", entries, data: ("gate", json!(found)) }
}

fn overview(policy: &Policy<'_>, skills: &Skills<'_>, found: &mut Findings) -> Entry {
    let effect = match policy.mode {
        Mode::Block => "an agent's call is refused if the gate objects",
        Mode::Warn => "every call goes through, and the agent is told of objections",
        Mode::Audit => "every call goes through, and objections are only recorded",
    };
    let mut entry = Entry::fine(format!("Mode `{}`: {effect}", policy.mode.name()));
    entry = entry.detail(match (policy.is_configured(), policy.enforces_roadmaps) {
        (false, _) => "no rules are configured in this folder, so no skill is required",
        (_, false) => "roadmaps are advice",
        (_, true) => "roadmaps are enforced",
    });
    let roadmaps = policy.categories().iter().filter_map(|it| it.roadmap.as_ref());
    for roadmap in roadmaps.filter(|_| policy.enforces_roadmaps) {
        let by = format!("the `{}` roadmap", roadmap.id);
        let lacks = roadmap.blocking_skills().into_iter();
        entry = entry.problems(lacks.filter_map(|it| lack(it, &by, policy, skills, found)));
    }
    let bypassed = bypass().map(|it| format!("`{it}` switches the gate off: unset it"));
    let home = std::env::var_os("NOVAHIZ_HOME").filter(|it| !it.is_empty());
    let astray = home.filter(|_| policy.catalog.is_none() && policy.searches_for_catalog());
    let astray = astray.map(|it| {
        format!("`NOVAHIZ_HOME` is `{}`, which has no `catalog/rules.json`", it.display())
    });
    entry.problems(bypassed).problems(astray)
}

impl Check<'_> {
    fn rules(&self, rules: &[Rule], found: &mut Findings) -> Entry {
        let ids: Vec<&str> = rules.iter().map(|it| it.id.as_str()).collect();
        found.sources.push(json!({"path": self.source, "rules": ids}));
        let mut entry =
            Entry::fine(format!("{} from `{}`", count(rules.len(), "rule"), self.source));
        if !ids.is_empty() {
            entry = entry.detail(quoted(ids));
        }
        for rule in rules {
            entry = self.rule(rule, entry, found);
        }
        entry
    }

    fn rule(&self, rule: &Rule, mut entry: Entry, found: &mut Findings) -> Entry {
        let by = format!("rule `{}`", rule.id);
        let lacks = rule.effect.require.iter();
        entry =
            entry.problems(lacks.filter_map(|it| lack(it, &by, self.policy, self.skills, found)));
        let Some(dormant) = self.policy.dormant(rule, self.dir, self.files) else {
            let unknown = self.policy.unknown_categories(&rule.when).into_iter();
            return entry
                .problems(unknown.map(|it| format!("{by} names the unknown category `{it}`")));
        };
        let (Dormant::Dead(why) | Dormant::NoFile(why)) = &dormant;
        found.never_fire.push(json!({"rule": rule.id, "source": self.source, "reason": why}));
        match dormant {
            Dormant::Dead(why) => entry.problems([format!("{by} can never fire: {why}")]),
            Dormant::NoFile(why) if self.is_own => {
                entry.problems([format!("{by} can never fire on the files here: {why}")])
            }
            Dormant::NoFile(why) => entry.detail(format!("{by} is idle here: {why}")),
        }
    }

    fn catalog(&self, catalog: &Catalog, found: &mut Findings) -> Entry {
        // The section on the config has the others.
        let home = catalog.home.to_string_lossy();
        let mistakes = self.policy.mistakes.iter().filter(|it| it.starts_with(&*home));
        let mistakes = mistakes.chain(self.policy.mistakes_in_categories()).cloned();
        if !catalog.is_enabled {
            let heading = format!("The novahiz catalog `{}` is switched off", self.source);
            return Entry::idle(heading).problems(mistakes);
        }
        let mut entry = self.rules(&catalog.rules, found).detail(match catalog.semantics {
            Semantics::Early => "a novahiz catalog, read as its early revisions read it",
            Semantics::Late => "a novahiz catalog, read as its late revisions read it",
        });
        if catalog.refuses_placeholders {
            entry = entry.detail("its refusal of placeholders, such as TODO, is not enforced");
        }
        entry.problems(mistakes).problems(catalog.warnings.iter().cloned())
    }
}

/// What keeps an agent from loading a required skill. Each skill is told of once.
fn lack(
    skill: &str,
    by: &str,
    policy: &Policy<'_>,
    skills: &Skills<'_>,
    found: &mut Findings,
) -> Option<String> {
    let (told, what) = if policy.is_installed(skill, skills) {
        skills.find(skill).filter(|it| !it.is_model_invocable)?;
        let what = "sets `disable-model-invocation`, so an agent's skill tool cannot load it: remove \
                    that line, or load it for the agent yourself";
        (&mut found.not_model_invocable, what)
    } else if skills.may_hide(skill) {
        let what = "was not found, and is enforced because `forewarn skill list` cannot read every \
                    place that might hold it";
        (&mut found.not_installed, what)
    } else {
        let what = "is not installed, so it is not enforced: install it, or correct its name";
        (&mut found.not_installed, what)
    };
    if told.iter().any(|it| it == skill) {
        return None;
    }
    told.push(skill.into());
    Some(format!("the skill `{skill}`, which {by} requires, {what}"))
}
