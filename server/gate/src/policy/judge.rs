//! What the rules and the roadmap ask of one read or edit.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use super::category::FALLBACK;
use super::rule::File;
use super::{FileClass, Policy, Rule, Semantics, Settings, content, quoted};
use crate::skills::{Skill, Skills, Source};
use crate::{Ground, Objection};

#[derive(Clone, Copy, Debug)]
pub struct Subject<'a> {
    /// Absolute.
    pub path: &'a Path,
    /// What the edit adds, if that is known.
    pub new_text: Option<&'a str>,
    /// Best first.
    pub categories: &'a [String],
    pub agent_name: Option<&'a str>,
    /// The client's name for it. Empty stands for any tool that edits.
    pub tool: &'a str,
    pub is_read: bool,
    /// The person is neither confined nor kept out of a file.
    pub is_agent: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Target {
    pub file_class: FileClass,
    /// It is generated, or outside the project, so no skill is asked for it.
    pub is_ignored: bool,
    /// The id of the first category's, whether or not it is enforced.
    pub roadmap: Option<String>,
    pub matched_rules: Vec<String>,
    /// Without those that are not installed.
    pub required: Vec<String>,
    pub missing: Vec<String>,
    pub not_installed: Vec<String>,
    pub objections: Vec<Objection>,
    /// A catalog would have novahiz refuse it for a TODO or the like. We only say so.
    pub has_placeholder: bool,
    /// What kept a rule from being applied to this file, beyond `Policy::mistakes`.
    pub mistakes: Vec<String>,
}

impl Policy<'_> {
    pub fn judge(
        &self,
        subject: &Subject<'_>,
        skills: &Skills<'_>,
        loaded: &BTreeSet<String>,
    ) -> Target {
        self.settle(self.demands(subject), skills, loaded)
    }

    /// What is left of a file's `demands`, given the skills that there are and those that are loaded.
    pub fn settle(
        &self,
        mut target: Target,
        skills: &Skills<'_>,
        loaded: &BTreeSet<String>,
    ) -> Target {
        let is_loaded = |skill: &String| {
            loaded.contains(skill) || {
                let wanted = skills.canonical(skill);
                loaded.iter().any(|it| skills.canonical(it) == wanted)
            }
        };
        for skill in std::mem::take(&mut target.required) {
            if is_loaded(&skill) {
                target.required.push(skill);
            } else if self.is_installed(&skill, skills) || skills.may_hide(&skill) {
                target.required.push(skill.clone());
                target.missing.push(skill);
            } else {
                target.not_installed.push(skill);
            }
        }
        let missing = &target.missing;
        target
            .objections
            .retain(|it| it.ground != Ground::MissingSkill || missing.contains(&it.subject));
        target
    }

    /// Early novahiz trusts its index, and late novahiz wants the skill on the disk too.
    pub fn is_installed(&self, skill: &str, skills: &Skills<'_>) -> bool {
        let is_late = self.catalog.as_ref().is_some_and(|it| it.semantics == Semantics::Late);
        let is_only_listed = |it: &Skill| it.source == Source::Catalog && it.path.is_none();
        skills.find(skill).is_some_and(|it| !is_late || !is_only_listed(&it))
    }

    /// As if every skill were installed, and none loaded.
    pub fn demands(&self, subject: &Subject<'_>) -> Target {
        let file = File::new(subject.path, &self.places.root);
        let mut target = Target { file_class: file.class, ..Target::default() };
        let configs = self.settings_for(subject.path, &mut target.mistakes);
        let ignores = self.ignores(&configs, subject.path);
        target.is_ignored = ignores.for_own_rules;
        for config in &configs {
            let file = File::new(subject.path, config.dir());
            for rule in &config.rules {
                let asks_skills = !ignores.for_own_rules && file.is_inside();
                self.apply(rule, &file, subject, asks_skills, &mut target);
            }
        }
        if subject.is_read {
            return target;
        }
        if let Some(catalog) = self.enabled_catalog() {
            target.is_ignored = ignores.for_catalog && target.matched_rules.is_empty();
            if ignores.for_catalog || !catalog.gates(subject.tool) {
                return target;
            }
            catalog.rules.iter().for_each(|it| self.apply(it, &file, subject, true, &mut target));
            target.has_placeholder = catalog.refuses_placeholders
                && matches!(file.class, FileClass::Code | FileClass::Design)
                && subject.new_text.is_some_and(content::has_placeholder);
        }
        if !target.is_ignored {
            self.follow_roadmap(subject, &mut target);
        }
        target
    }

    /// With the configs between the file and the project's top, nearest first.
    pub(super) fn settings_for(
        &self,
        path: &Path,
        mistakes: &mut Vec<String>,
    ) -> Vec<Arc<Settings>> {
        let above = path.ancestors().skip(1).take_while(|up| up.starts_with(&self.places.root));
        let mut configs = Vec::new();
        for dir in above.filter(|up| !self.searched.iter().any(|it| it == up)) {
            let (found, its_mistakes) = (self.read_settings)(dir);
            configs.extend(found);
            mistakes.extend(its_mistakes);
        }
        configs.extend(self.settings.iter().cloned());
        configs
    }

    pub(super) fn ignores(&self, configs: &[Arc<Settings>], path: &Path) -> Ignores {
        let file = File::new(path, &self.places.root);
        let stated = configs.iter().find_map(|config| {
            let file = File::new(path, config.dir());
            config.ignore.iter().rev().find(|it| file.fits(&it.0)).map(|it| it.1)
        });
        let stated = if file.is_inside() { stated } else { Some(true) };
        let by_default = file.is_ignored_by_default();
        let listed = self.enabled_catalog().and_then(|it| it.ignore_files.as_deref());
        Ignores {
            for_own_rules: stated.unwrap_or(by_default),
            for_catalog: stated
                .unwrap_or_else(|| listed.map_or(by_default, |it| file.fits_any(it))),
        }
    }

    fn apply(
        &self,
        rule: &Rule,
        file: &File,
        subject: &Subject<'_>,
        asks_skills: bool,
        target: &mut Target,
    ) {
        let Rule { id, when, effect, .. } = rule;
        let is_edit = !subject.is_read;
        let denies = if is_edit { effect.denies_writes } else { effect.denies_reads };
        // An env file holds secrets wherever it is.
        let denies = subject.is_agent && denies && (file.is_inside() || when.env_files);
        let confines = subject.is_agent && is_edit && !effect.confine_to.is_empty();
        let requires =
            is_edit && asks_skills && (!effect.require.is_empty() || when.novahiz.is_some());
        if !(denies || confines || requires) || !when.select(file, subject) {
            return;
        }
        match when.select_text(subject.new_text) {
            Ok(true) if when.select_project(self.snapshot, &self.places.root) => {}
            Ok(_) => return,
            Err(cause) => return target.mistakes.push(format!("rule `{id}` was skipped: {cause}")),
        }
        // A virtual environment is often called `.env`.
        if when.env_files && !self.snapshot.entries(subject.path).is_empty() {
            return;
        }
        if !target.matched_rules.contains(id) {
            target.matched_rules.push(id.clone());
        }
        if denies {
            target.objections.push(forbidden(rule, subject.is_read));
        }
        if confines && !file.fits_any(&effect.confine_to) && !self.is_scratch(subject.path) {
            target.objections.push(confined(rule, subject.agent_name.unwrap_or_default()));
        }
        for skill in effect.require.iter().filter(|_| requires) {
            let reason = format!("Rule `{id}`{} requires the skill `{skill}`.", aside(rule));
            target.require(skill, id, reason);
        }
    }

    /// Temporary files, devices, and the notes that a client keeps in the home folder.
    fn is_scratch(&self, path: &Path) -> bool {
        let places = &self.places;
        let shared =
            [Path::new("/tmp"), Path::new("/dev")].into_iter().chain(places.temp.as_deref());
        let notes = places.home.iter().map(|it| it.join(".claude/agent-memory"));
        !path.starts_with(&places.root)
            && shared.map(Path::to_owned).chain(notes).any(|it| path.starts_with(it))
    }

    fn follow_roadmap(&self, subject: &Subject<'_>, target: &mut Target) {
        // A hook's prompt that suggested nothing is of the fallback category.
        let is_hook = subject.is_agent && !subject.tool.is_empty();
        let fallback = || (is_hook && self.enforces_roadmaps).then(|| self.fallback());
        let first = subject.categories.first().map(String::as_str).or_else(fallback);
        // The fallback has no roadmap unless one is configured.
        let first = first.filter(|it| *it != FALLBACK || self.is_configured());
        let Some(category) = first.and_then(|it| self.category(it)) else { return };
        let Some(roadmap) = &category.roadmap else { return };
        target.roadmap = Some(roadmap.id.clone());
        for skill in roadmap.blocking_skills().into_iter().filter(|_| self.enforces_roadmaps) {
            let reason = format!(
                "The `{}` roadmap, for `{}` work, requires the skill `{skill}`.",
                roadmap.id, category.id
            );
            target.require(skill, &format!("roadmap:{}", roadmap.id), reason);
        }
    }
}

pub(super) struct Ignores {
    pub(super) for_own_rules: bool,
    pub(super) for_catalog: bool,
}

impl Target {
    fn require(&mut self, skill: &str, rule: &str, reason: String) {
        if !self.required.iter().any(|it| it == skill) {
            self.required.push(skill.into());
            let objection = Objection::new(Ground::MissingSkill, reason, "");
            self.objections.push(Objection {
                rule: Some(rule.into()),
                subject: skill.into(),
                ..objection
            });
        }
    }
}

/// The rule's description, to follow its id.
fn aside(rule: &Rule) -> String {
    let words: Vec<&str> = rule.description.split_whitespace().collect();
    if words.is_empty() {
        String::new()
    } else {
        format!(" ({})", words.join(" ").trim_end_matches('.'))
    }
}

fn forbidden(rule: &Rule, is_read: bool) -> Objection {
    let (access, verb) = if is_read { ("read", "reading") } else { ("write", "changing") };
    let (id, aside, when) = (&rule.id, aside(rule), &rule.when);
    let (what, remedy) = if when.env_files {
        let remedy = "It may hold secrets. Use a template such as `.env.example` for the names of \
                      its variables, and leave their values to the person.";
        (format!("{verb} this env file"), remedy.to_owned())
    } else if when.content.is_empty() {
        (format!("{verb} this file"), "Leave this file to the person.".to_owned())
    } else {
        let tests = quoted(when.content.iter().map(|it| it.text()));
        ("writing such text here".to_owned(), format!("Leave out what matches {tests}."))
    };
    let reason = format!("Rule `{id}`{aside} keeps agents from {what}.");
    let objection = Objection::new(Ground::Forbidden, reason, remedy);
    Objection { rule: Some(id.clone()), subject: access.into(), ..objection }
}

fn confined(rule: &Rule, agent: &str) -> Objection {
    let paths = quoted(rule.effect.confine_to.iter().map(|it| &it.text));
    let reason = format!("Rule `{}`{} confines `{agent}` to {paths}.", rule.id, aside(rule));
    let remedy = "Change only files there, and say in your report what else needs changing.";
    let objection = Objection::new(Ground::Confined, reason, remedy);
    Objection { rule: Some(rule.id.clone()), subject: agent.into(), ..objection }
}
