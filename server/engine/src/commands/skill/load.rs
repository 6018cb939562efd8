//! `skill load`: hands over a skill's text, and records who got it.

use std::path::Path;

use forewarn_base::Snapshot;
use forewarn_gate::skills::{Skill, Skills, Source};
use forewarn_gate::{Actor, Event, Load};
use serde::Serialize;

use super::spell;
use crate::agents::Site;
use crate::page::Page;
use crate::words::nearest;
use crate::{Error, Rendered};

#[derive(Serialize)]
struct LoadReport<'a> {
    loaded: Vec<&'a str>,
    skills: Vec<Loaded<'a>>,
    /// None for the person.
    session: Option<&'a str>,
}

#[derive(Serialize)]
struct Loaded<'a> {
    name: &'a str,
    source: Source,
    path: Option<String>,
    text: &'a str,
}

/// Records all of them or none.
pub(super) fn load(
    files: &dyn Snapshot,
    site: &Site,
    cwd: &Path,
    actor: &Actor,
    names: &[&str],
) -> Result<Rendered, Error> {
    let index = site.skills(files, cwd);
    let mut skills: Vec<Skill> = Vec::new();
    for name in names {
        let skill = index.find(name).ok_or_else(|| unknown(name, &index, site, cwd))?;
        if skills.iter().all(|it| it.name != skill.name) {
            skills.push(skill);
        }
    }
    let store = site.store()?;
    for Skill { name, .. } in &skills {
        store.append(actor, &Event::SkillLoaded { skill: name.clone(), by: Load::Command })?;
        if actor.is_person() {
            store.append(actor, &Event::SkillOffered { skill: name.clone() })?;
        }
    }
    let loaded = skills.iter().map(|Skill { name, source, path, text, .. }| {
        let path = path.as_ref().map(|it| spell(site, cwd, it));
        Loaded { name, source: *source, path, text }
    });
    let report = LoadReport {
        loaded: skills.iter().map(|it| it.name.as_str()).collect(),
        skills: loaded.collect(),
        session: (!actor.is_person()).then_some(&actor.session),
    };
    let mut page = Page::new("Skills");
    for Loaded { name, path, text, .. } in &report.skills {
        // A skill refers to the files beside it.
        let from = path.as_ref().map_or(String::new(), |path| format!(", from `{path}`"));
        page.paragraph(format!("Loaded the skill `{name}`{from}.")).code("markdown", *text);
    }
    let mut rendered = Rendered::new(&report, &page);
    rendered.markdown = skills.iter().map(|it| it.text.as_str()).collect::<Vec<&str>>().join("\n");
    rendered.open = skills.iter().find_map(|it| it.path.clone());
    Ok(rendered)
}

fn unknown(name: &str, index: &Skills<'_>, site: &Site, cwd: &Path) -> Error {
    if let Some(fault) = index.faults().find(|it| it.may_hide(name)) {
        let (path, cause) = (spell(site, cwd, &fault.path), &fault.cause);
        return Error(format!(
            "the skill `{name}` was not found, and `{path}` cannot be read: {cause}. Repair or \
             remove that, and try again"
        ));
    }
    let all = index.all();
    let nearest = nearest(name, all.iter().map(|it| it.name.as_str()));
    Error(format!(
        "there is no skill `{name}`: the nearest is `{nearest}`, and `forewarn skill list` shows all"
    ))
}
