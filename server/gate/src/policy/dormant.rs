//! Why a rule can never fire. A rule that is silently dead is worse than none.

use std::path::{Path, PathBuf};

use super::rule::{File, is_tool};
use super::{FileClass, Glob, Policy, Rule, Selectors, quoted};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Dormant {
    /// Whatever the files are.
    Dead(String),
    /// Until a file is added.
    NoFile(String),
}

impl Policy<'_> {
    /// The rule's paths start at `dir`, and `files` are the project's.
    pub fn dormant(&self, rule: &Rule, dir: &Path, files: &[PathBuf]) -> Option<Dormant> {
        let dead = contradiction(rule).or_else(|| self.unmet_category(&rule.when));
        dead.map(Dormant::Dead).or_else(|| self.unmet_paths(rule, dir, files))
    }

    /// Those that the rule names, and no prompt is ever given.
    pub fn unknown_categories<'r>(&self, when: &'r Selectors) -> Vec<&'r String> {
        let is_unknown = |id: &&String| self.category(id).is_none() && *id != self.fallback();
        when.categories.iter().filter(is_unknown).collect()
    }

    fn unmet_category(&self, when: &Selectors) -> Option<String> {
        if when.categories.is_empty() || when.takes_any() && when.has_file_selector() {
            return None;
        }
        let can_be_met = |id: &String| {
            id == self.fallback() || self.category(id).is_some_and(|it| !it.keywords.is_empty())
        };
        if when.categories.iter().any(can_be_met) {
            return None;
        }
        Some(match &self.unknown_categories(when)[..] {
            [] => format!("no keyword leads to the category {}", quoted(&when.categories)),
            unknown => format!("there is no category {}", quoted(unknown)),
        })
    }

    fn unmet_paths(&self, rule: &Rule, dir: &Path, files: &[PathBuf]) -> Option<Dormant> {
        let Rule { when, effect, .. } = rule;
        let selects = |path: &&PathBuf| {
            let file = File::new(path, dir);
            file.is_inside() && when.select_file(&file, true)
        };
        let is_ignored = |path: &Path| {
            let ignores = self.ignores(&self.settings_for(path, &mut Vec::new()), path);
            let is_ignored =
                if when.novahiz.is_some() { ignores.for_catalog } else { ignores.for_own_rules };
            is_ignored && effect.only_requires()
        };
        // What git ignores is not among `files`, but a rule may well be about it.
        let starts: Vec<PathBuf> =
            when.paths.iter().filter_map(|it| it.start()).map(|it| dir.join(it)).collect();
        let named = starts.iter().filter(|it| self.snapshot.exists(it)).flat_map(|start| {
            let inside = self.snapshot.files_under(start);
            if inside.is_empty() { vec![start.clone()] } else { inside }
        });
        if files.iter().filter(selects).any(|it| !is_ignored(it)) || !when.has_file_selector() {
            return None;
        }
        let named: Vec<PathBuf> = named.collect();
        if named.iter().filter(selects).any(|it| !is_ignored(it)) {
            return None;
        }
        let samples: Option<Vec<PathBuf>> =
            when.paths.iter().map(|it| Some(dir.join(it.sample()?))).collect();
        let samples = samples.unwrap_or_default();
        let is_all =
            |test: &dyn Fn(&Path) -> bool| !samples.is_empty() && samples.iter().all(|it| test(it));
        if is_all(&|it| File::new(it, dir).fits_any(&when.excluded_paths)) {
            return Some(Dormant::Dead("its excluded paths take out all of its paths".into()));
        }
        if is_all(&is_ignored) || files.iter().chain(&named).any(|it| selects(&it)) {
            return Some(Dormant::Dead(
                "the gate ignores all of its files: take them back with `ignore = [\"!PATH\"]` under \
                 `[gate]`"
                    .into(),
            ));
        }
        // A file that is denied need not exist, and git may hide it from us.
        let is_misspelt = |it: &Glob| {
            let start = it.start().filter(|start| *start != it.text.trim_start_matches("./"));
            start.is_some_and(|it| !self.snapshot.exists(&dir.join(it)))
        };
        let guards = effect.denies_reads || effect.denies_writes;
        if guards && (when.paths.is_empty() || !when.paths.iter().all(is_misspelt)) {
            return None;
        }
        Some(Dormant::NoFile(no_file(when, dir, files)))
    }
}

fn contradiction(Rule { when, effect, .. }: &Rule) -> Option<String> {
    let mut patterns = when.content.iter().chain(&when.content_excludes);
    let is_excluded = |test| when.content_excludes.iter().any(|it| it.text() == test);
    let is_other_class = |it: &Glob| it.class().is_some_and(|it| !when.classes.contains(&it));
    let tools = when.novahiz.as_ref().map_or(&[][..], |it| &it.tools);
    let needs_class = !when.classes.is_empty() && !when.takes_any();
    let only_reads =
        effect.require.is_empty() && effect.confine_to.is_empty() && !effect.denies_writes;
    if let Some(why) = when.novahiz.as_ref().and_then(|it| it.never.clone()) {
        Some(why)
    } else if let Some(why) = patterns.find_map(|it| it.check().err()) {
        Some(why)
    } else if !when.content.is_empty() && when.content.iter().all(|it| is_excluded(it.text())) {
        Some("it excludes the very content that it looks for".into())
    } else if !when.content.is_empty() && effect.denies_reads && only_reads {
        Some("it denies only reads, which bring no content to match".into())
    } else if needs_class && !when.paths.is_empty() && when.paths.iter().all(is_other_class) {
        let classes = quoted(when.classes.iter().map(|it| it.name()));
        Some(format!("no file in {} can be of the class {classes}", paths(when)))
    } else if needs_class && when.env_files && !when.classes.contains(&FileClass::Config) {
        Some("an env file is of the class `config`, which it leaves out".into())
    } else if !tools.is_empty() && !tools.iter().any(|it| is_tool("", it) || is_tool("bash", it)) {
        Some(format!("it is about {}, and the gate judges only edits", quoted(tools)))
    } else {
        None
    }
}

fn no_file(when: &Selectors, dir: &Path, files: &[PathBuf]) -> String {
    let any_fits = |glob: &Glob| files.iter().any(|it| File::new(it, dir).fits(glob));
    if when.paths.is_empty() || when.paths.iter().any(any_fits) {
        return "no file meets all of its selectors".into();
    }
    let mut anywhere =
        when.paths.iter().filter_map(|it| Glob::own(&format!("**/{}", it.text)).ok());
    match anywhere.find(any_fits) {
        Some(meant) => format!("no file matches {}: did you mean `{}`?", paths(when), meant.text),
        None => format!("no file matches {}", paths(when)),
    }
}

fn paths(when: &Selectors) -> String {
    quoted(when.paths.iter().map(|it| &it.text))
}
