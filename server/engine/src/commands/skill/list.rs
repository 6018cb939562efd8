//! `skill list`: the index as it is now.

use std::collections::BTreeSet;
use std::path::Path;

use forewarn_base::Snapshot;
use forewarn_gate::skills::{Skill, SkillFile, Source, bundled};
use forewarn_gate::{Actor, Topic, session};
use forewarn_host::{Whose, relative};
use serde::Serialize;

use crate::agents::Site;
use crate::page::Page;
use crate::words::count;
use crate::{Error, Rendered};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::commands) struct Listing {
    pub(in crate::commands) skills: Vec<Listed>,
    pub(in crate::commands) unreadable: Vec<Unreadable>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::commands) struct Listed {
    pub(in crate::commands) name: String,
    description: String,
    pub(in crate::commands) source: Source,
    path: Option<String>,
    /// Those whose own skill tool or folders have it. `skill load` reaches any.
    clients: BTreeSet<&'static str>,
    loaded: bool,
    model_invocable: bool,
    files: Vec<ListedFile>,
    pub(in crate::commands) problems: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ListedFile {
    path: String,
    source: Source,
    /// The clients that would load this one of the skill's files.
    used_by: Vec<&'static str>,
}

#[derive(Serialize)]
pub(in crate::commands) struct Unreadable {
    path: String,
    cause: String,
}

pub(super) fn list(
    files: &dyn Snapshot,
    site: &Site,
    cwd: &Path,
    actor: &Actor,
) -> Result<Rendered, Error> {
    let listing = Listing::of_actor(files, site, cwd, actor)?;
    let mut page = Page::new("Skills");
    page.nested_list(listing.skills.iter().map(Listed::lines));
    listing.sum_up(&mut page);
    Ok(Rendered::new(&listing, &page))
}

impl Listing {
    pub(in crate::commands) fn read(files: &dyn Snapshot, site: &Site, cwd: &Path) -> Self {
        let index = site.skills(files, cwd);
        let spell = &|path: &Path| spell(site, cwd, path);
        let unreadable =
            index.faults().map(|it| Unreadable { path: spell(&it.path), cause: it.cause.clone() });
        let skills = index.all().iter().map(|skill| Listed::new(skill, spell)).collect();
        Self { skills, unreadable: unreadable.collect() }
    }

    pub(super) fn of_actor(
        files: &dyn Snapshot,
        site: &Site,
        cwd: &Path,
        actor: &Actor,
    ) -> Result<Self, Error> {
        let mut listing = Self::read(files, site, cwd);
        if let Some(store) = site.existing_store()? {
            let records = store.records(Whose::With(&actor.session), &[Topic::Context])?;
            let index = site.skills(files, cwd);
            let loaded = session::loaded(&records, actor);
            let loaded: BTreeSet<String> = loaded.iter().map(|it| index.canonical(it)).collect();
            listing.skills.iter_mut().for_each(|it| it.loaded = loaded.contains(&it.name));
        }
        Ok(listing)
    }

    /// "11 skills (2 project, 9 bundled)".
    pub(in crate::commands) fn tally(&self) -> String {
        use Source::{Bundled, Catalog, Plugin, Project, User};
        let share = |source: &Source| {
            let number = self.skills.iter().filter(|it| it.source == *source).count();
            (number > 0).then(|| format!("{number} {}", source.name()))
        };
        let shares: Vec<String> =
            [Project, User, Plugin, Catalog, Bundled].iter().filter_map(share).collect();
        format!("{} ({})", count(self.skills.len(), "skill"), shares.join(", "))
    }

    pub(super) fn sum_up(&self, page: &mut Page) {
        if !self.unreadable.is_empty() {
            page.heading("Not read").list(self.unreadable.iter().map(Unreadable::sentence));
        }
        let problems = match self.skills.iter().map(|it| it.problems.len()).sum() {
            0 => String::new(),
            number => format!(", with {}", count(number, "problem")),
        };
        page.paragraph(format!("{}{problems}.", self.tally()));
    }
}

impl Unreadable {
    pub(in crate::commands) fn sentence(&self) -> String {
        let Self { path, cause } = self;
        format!(
            "`{path}` cannot be read: {cause}. Until it is repaired or removed, a required skill \
             that it may hold is enforced."
        )
    }
}

impl Listed {
    fn new(skill: &Skill, spell: &dyn Fn(&Path) -> String) -> Self {
        let file = |file: &SkillFile| {
            let uses =
                |client: &&str| skill.file_for(client).is_some_and(|it| it.path == file.path);
            let used_by = file.clients.iter().copied().filter(uses).collect();
            ListedFile { path: spell(&file.path), source: file.source, used_by }
        };
        Self {
            name: skill.name.clone(),
            description: skill.description.clone(),
            source: skill.source,
            path: skill.path.as_deref().map(spell),
            clients: skill.files.iter().flat_map(|it| it.clients.iter().copied()).collect(),
            loaded: false,
            model_invocable: skill.is_model_invocable,
            files: skill.files.iter().map(file).collect(),
            problems: problems(skill, spell),
        }
    }

    fn lines(&self) -> Vec<String> {
        let loaded = if self.loaded { ", loaded" } else { "" };
        let about = self.description.split_whitespace().collect::<Vec<&str>>().join(" ");
        let about = about.split_inclusive(". ").next().map(|it| format!(": {}", it.trim_end()));
        let (name, source) = (&self.name, self.source.name());
        let mut lines = vec![format!("`{name}` ({source}{loaded}){}", about.unwrap_or_default())];
        lines.extend(self.files.iter().map(|file| match &file.used_by[..] {
            [] => format!("`{}`", file.path),
            clients => format!("`{}`, for {}", file.path, clients.join(", ")),
        }));
        if !self.model_invocable {
            lines.push("A model's skill tool may not load it: the person types its name.".into());
        }
        lines.extend(self.problems.iter().map(|it| format!("Problem: {it}")));
        lines
    }
}

fn problems(skill: &Skill, spell: &dyn Fn(&Path) -> String) -> Vec<String> {
    let Some(first) = skill.files.first() else {
        let is_only_listed = bundled::named(&skill.name).is_none();
        let problem = "the catalog's index lists it, but it has no SKILL.md: run `novahiz sync`";
        return is_only_listed.then(|| problem.to_owned()).into_iter().collect();
    };
    let mut problems = Vec::new();
    for (at, file) in skill.files.iter().enumerate() {
        if skill.files[..at].iter().all(|it| it.text != file.text) {
            problems
                .extend(file.problems().iter().map(|it| format!("`{}`: {it}", spell(&file.path))));
        }
    }
    let is_hiding = |it: &&SkillFile| it.source != first.source && it.text != first.text;
    for client in &first.clients {
        problems.extend(skill.file_for(client).filter(is_hiding).map(|other| {
            let (own, other) = (spell(&first.path), spell(&other.path));
            format!("{client} loads `{other}` instead of `{own}`: rename one")
        }));
    }
    problems
}

/// The project's files are spelt from the working folder, and any other in full.
pub(in crate::commands) fn spell(site: &Site, cwd: &Path, path: &Path) -> String {
    match path.starts_with(&site.root) {
        true => relative(cwd, path),
        false => path.to_string_lossy().replace('\\', "/"),
    }
}
