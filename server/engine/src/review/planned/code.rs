//! The symbols, routes, files and packages that a requirement names.

use forewarn_base::{Finding, Location, Related, TextRange};
use forewarn_code::api::{requests, route_pattern};
use forewarn_code::facts::{DefinitionKind, Route, Visibility};
use forewarn_code::{File, Symbol, Target};
use forewarn_host::relative;

use super::{MOST_NAMESAKES, NEEDS_UPDATES, Named, Project};
use crate::impact::migration_files;
use crate::review::Gravity::High;
use crate::review::grading::{BREAKS_PUBLISHED, UNUSED};
use crate::review::words::{Action, Mention};
use crate::review::{Break, BreakType};
use crate::rules::code::{API_CHANGE, MAJOR_BUMP, UNGUARDED_ROUTE};
use crate::rules::finding_at;

impl Project<'_> {
    pub(super) fn symbols(&self, mention: &Mention, owner: Option<&str>) -> Vec<Named> {
        let wanted = mention.name.replace("::", ".").replace('#', ".");
        let (last, migrations) =
            (wanted.rsplit('.').next().unwrap_or_default(), migration_files(self.tracks.iter()));
        let files =
            self.index.files().filter(|it| !it.facts.is_test && !migrations.contains(&*it.path));
        let all = files.flat_map(|file| {
            (0..file.facts.definitions.len()).map(move |index| Symbol { file, index })
        });
        let is_meant = |it: &Symbol<'_>| {
            let stem = it.file.path.file_stem().unwrap_or_default().to_string_lossy();
            let full = format!(".{stem}.{}", it.label());
            let is_owned = |owner: &str| {
                it.file.path.ends_with(owner) || full.ends_with(&format!(".{owner}.{wanted}"))
            };
            full.ends_with(&format!(".{wanted}")) && owner.is_none_or(is_owned)
        };
        let all = all.filter(|it| {
            it.definition().name == last && it.definition().kind != DefinitionKind::Extension
        });
        let mut all: Vec<Symbol<'_>> = all.filter(is_meant).collect();
        all.dedup_by_key(|it| (it.file.path.clone(), it.label()));
        all.sort_by_key(|it| {
            (it.definition().visibility == Visibility::Private, it.definition().parent.is_some())
        });
        let named = |(at, symbol): (usize, Symbol<'_>)| {
            let words = format!("the {} `{}`", symbol.definition().kind.noun(), symbol.label());
            let is_breaking = at < MOST_NAMESAKES && !mention.action.is_harmless();
            (
                words.clone(),
                is_breaking.then(|| self.planned_symbol(symbol, &words, &mention.action)),
            )
        };
        all.into_iter().enumerate().map(named).collect()
    }

    fn planned_symbol(&self, symbol: Symbol<'_>, words: &str, action: &Action) -> Break {
        let label = symbol.label();
        let note =
            |message: &'static str| move |location| Related { location, message: message.into() };
        let uses: Vec<Related> =
            self.index.uses(symbol).into_iter().map(note("it is used here")).collect();
        let possible = self
            .index
            .possible_uses(symbol)
            .into_iter()
            .map(note("a member of this name is used here"));
        let is_published =
            symbol.file.surroundings.package.as_ref().is_some_and(|it| it.is_published)
                && self.baseline.public_name(symbol).is_some();
        let grade = match (is_published, uses.is_empty()) {
            (true, _) => BREAKS_PUBLISHED,
            (false, false) => NEEDS_UPDATES,
            (false, true) => UNUSED,
        };
        let finding = planned(action, words, symbol.location());
        Break::new(BreakType::Api, grade, &finding).used_by(&label, uses, possible.collect())
    }

    pub(super) fn routes(&self, mention: &Mention) -> Vec<Named> {
        let wanted = route_pattern(&mention.name);
        let files = self.index.files().filter(|it| !it.facts.is_test);
        let all = files.flat_map(|file| file.facts.routes.iter().map(move |it| (file, it)));
        let all = all.filter(|(_, it)| {
            mention.method.as_ref().is_none_or(|method| it.method == *method || it.method == "ANY")
        });
        // A prefix may be given in another file.
        let fit = |path: &str| {
            Some(route_pattern(path))
                .filter(|it| {
                    wanted.ends_with(it) && (it.iter().any(Option::is_some) || *it == wanted)
                })
                .map(|it| it.len())
        };
        let all: Vec<_> = all.collect();
        let best = all.iter().filter_map(|(_, it)| fit(&it.path)).max();
        let named = |(file, route): (&File, &Route)| {
            let name = format!("{} {}", route.method, route.path);
            let words = format!("the route `{name}`");
            let finding = planned(&mention.action, &words, file.location(route.range));
            let broken = match mention.action {
                Action::Add | Action::Keep => return (words, None),
                Action::Unguard => Break {
                    checks: vec![format!("confirm that anyone may call `{name}`")],
                    ..Break::new(
                        BreakType::Behavior,
                        (High, "a route would lose an authentication guard"),
                        &finding,
                    )
                },
                _ => Break {
                    checks: vec![format!("find out which clients call `{name}`")],
                    ..Break::new(BreakType::Api, BREAKS_PUBLISHED, &finding)
                },
            };
            (words, Some(broken.used_by(&name, Vec::new(), requests(self.index, route))))
        };
        all.into_iter()
            .filter(|(_, it)| best.is_some() && fit(&it.path) == best)
            .map(named)
            .collect()
    }

    /// A file by its path, or another package by its name.
    pub(super) fn imported(&self, mention: &Mention) -> Vec<Named> {
        let name = &mention.name;
        let file = self.index.files().find(|it| name.contains('.') && it.path.ends_with(name));
        let is_it = |target: &Target| match (target, file) {
            (Target::External(package), None) => package.eq_ignore_ascii_case(name),
            (_, Some(file)) => target.files().contains(&file.path),
            _ => false,
        };
        let import_in = |it: &File| {
            let (import, _) = it.imports().find(|(_, target)| is_it(target))?;
            Some(Related {
                location: it.location(import.range),
                message: "it is imported here".into(),
            })
        };
        let uses: Vec<Related> = self.index.files().filter_map(import_in).collect();
        let (words, kind, location) = match (file, uses.first()) {
            (Some(file), _) => {
                let words = format!("the file `{}`", relative(&self.index.root, &file.path));
                (words, BreakType::Api, file.location(TextRange::default()))
            }
            (None, Some(first)) => {
                (format!("the package `{name}`"), BreakType::Dependency, first.location.clone())
            }
            (None, None) => return Vec::new(),
        };
        let mut finding = planned(&mention.action, &words, location);
        if kind == BreakType::Dependency {
            (finding.rule, finding.help) =
                (MAJOR_BUMP.id, Some("read its release notes for what these files use".into()));
        }
        let grade = if uses.is_empty() { UNUSED } else { NEEDS_UPDATES };
        let broken = Break::new(kind, grade, &finding).used_by(name, uses, Vec::new());
        vec![(words, (!mention.action.is_harmless()).then_some(broken))]
    }
}

fn planned(action: &Action, words: &str, location: Location) -> Finding {
    let (message, help) = match action {
        Action::Rename(Some(new)) => (
            format!("renames {words} to `{new}`"),
            "keep the old name as a deprecated alias until its users have moved",
        ),
        Action::Rename(None) => (
            format!("renames {words}"),
            "keep the old name as a deprecated alias until its users have moved",
        ),
        Action::Remove => (
            format!("removes {words}"),
            "mark it deprecated, move its users, and take it away in a later release",
        ),
        Action::Unguard => (
            format!("takes the guard off {words}"),
            "serve what is public from a route of its own, and leave this one guarded",
        ),
        _ => (
            format!("changes {words}"),
            "add the new form beside the old one, move its users, and then take the old one away",
        ),
    };
    let rule = if *action == Action::Unguard { &UNGUARDED_ROUTE } else { &API_CHANGE };
    Finding { help: Some(help.into()), ..finding_at(rule, location, message) }
}
