//! Previews a requirement: what it would do to the columns, symbols, routes and packages that it names.

mod code;
mod data;

use std::path::Path;

use forewarn_analysis::Codebase;
use forewarn_base::Location;
use forewarn_code::Index;
use forewarn_code::api::Baseline;

use super::words::{Action, Mention, mentions};
use super::{Break, BreakType, Gravity, Intent, Review};
use crate::commands::unread;
use crate::engine::Session;
use crate::impact::{self, Scope, Trace};
use crate::track::Track;

/// A name that fits more things than this was not meant for all of them.
const MOST_NAMESAKES: usize = 10;

const NEEDS_UPDATES: (Gravity, &str) =
    (Gravity::Medium, "code in the repository must change with it");

pub(crate) fn of_requirement(
    session: &mut Session<'_>,
    (code, tracks): (&Codebase, &[Track]),
    requirement: &str,
    cwd: &Path,
) -> Review {
    let analysed = tracks.iter().filter(|it| it.history.unsupported.is_none());
    let tables = |it: &Track| impact::tables(it, &session.replay(it).last(), &[]);
    let intent = Intent::of(requirement, &Vec::from_iter(analysed.clone().map(tables)));
    let traces =
        analysed.map(|it| Trace::new(session, Scope { code, tracks }, it, Vec::new())).collect();
    let (baseline, mut all) = (Baseline::new(code.index.clone()), mentions(requirement));
    let project = Project { index: &code.index, baseline, traces, tracks, intent };
    let mut review = Review { notes: unread(code, cwd), ..Review::default() };
    for at in 1..all.len() {
        // As in "drop the users email column".
        let [first, second] = &mut all[at - 1..=at] else { continue };
        if first.is_evident
            && second.follows_name
            && !project.named(second, Some(&first.name)).is_empty()
        {
            (first.is_owner, second.is_owner, second.is_evident) = (true, false, true);
        }
    }
    let evident: Vec<&Mention> = all.iter().filter(|it| it.is_evident).collect();
    let mut unknown = Vec::new();
    for clause in evident.chunk_by(|a, b| a.clause == b.clause) {
        unknown.extend(review.add_clause(&project, clause));
    }
    if review.recognised.is_empty() {
        for mention in all.iter().filter(|it| !it.is_evident) {
            // In "delete inactive users" it is not the table that goes.
            let is_removed = mention.action == Action::Remove;
            let action = if is_removed { Action::Change } else { mention.action.clone() };
            review.add(mention, project.named(&Mention { action, ..mention.clone() }, None));
        }
    }
    if review.recognised.is_empty() {
        review.gaps.push(
            "No symbol, route, table or column of this project was recognised in the requirement, so \
             nothing was analysed. Name one as the code does, as in `users.email` or `GET /users`."
                .into(),
        );
    } else {
        unknown.dedup();
        review
            .gaps
            .extend(unknown.iter().map(|it| format!("`{it}` was not recognised in this project.")));
    }
    review
}

struct Project<'a> {
    index: &'a Index,
    baseline: Baseline,
    traces: Vec<Trace>,
    tracks: &'a [Track],
    intent: Intent,
}

/// What was recognised, in words, and what the action would break there.
type Named = (String, Option<Break>);

impl Review {
    /// In "drop email from users", `users` only says whose `email` is meant. Gives the unknown names.
    fn add_clause(&mut self, project: &Project<'_>, clause: &[&Mention]) -> Vec<String> {
        let (owners, objects): (Vec<&Mention>, Vec<&Mention>) =
            clause.iter().partition(|it| it.is_owner);
        let (mut unknown, mut is_owned) = (Vec::new(), false);
        for object in
            objects.iter().filter(|it| it.action != Action::Unguard || it.name.starts_with('/'))
        {
            let owned = owners.iter().flat_map(|owner| project.named(object, Some(&owner.name)));
            let mut found: Vec<Named> = owned.collect();
            is_owned |= !found.is_empty();
            let has_known_owner = owners.iter().any(|it| !project.named(it, None).is_empty());
            if found.is_empty() && !has_known_owner {
                found = project.named(object, None);
            }
            let must_exist = match object.action {
                Action::Add | Action::Keep => false,
                _ if object.is_prose && !project.intent.alters(&object.name) => false,
                Action::Change => object.name.contains(['.', '_', '/']),
                _ => true,
            };
            unknown.extend((found.is_empty() && must_exist).then(|| object.name.clone()));
            self.add(object, found);
        }
        for &owner in owners.iter().filter(|_| !is_owned) {
            // Taking a part that is not known from something only changes that thing.
            let is_whole =
                objects.is_empty() || owner.action == Action::Unguard || owner.action.is_harmless();
            let action = if is_whole { owner.action.clone() } else { Action::Change };
            self.add(owner, project.named(&Mention { action, ..owner.clone() }, None));
        }
        unknown
    }

    fn add(&mut self, mention: &Mention, found: Vec<Named>) {
        if found.len() > MOST_NAMESAKES {
            let (name, number) = (&mention.name, found.len());
            self.gaps.push(format!(
                "`{name}` fits {number} things, of which {MOST_NAMESAKES} are shown: give its \
                 table, class or file too."
            ));
        }
        for (words, found) in found.into_iter().take(MOST_NAMESAKES) {
            self.recognised.extend((!self.recognised.contains(&words)).then_some(words));
            let is_new = |new: &Break| {
                !self
                    .breaks
                    .iter()
                    .any(|it| it.location == new.location && it.message == new.message)
            };
            if let Some(found) = found.filter(is_new) {
                self.files.extend(
                    (found.kind != BreakType::Dependency).then(|| found.location.path.clone()),
                );
                self.breaks.push(found);
            }
        }
    }
}

impl Project<'_> {
    fn named(&self, mention: &Mention, owner: Option<&str>) -> Vec<Named> {
        if mention.name.starts_with('/') {
            return self.routes(mention);
        }
        let data = self.data(mention, owner);
        // A function may be named like the table that a sentence speaks of.
        let is_context =
            !mention.is_spelt && !data.is_empty() && data.iter().all(|it| it.1.is_none());
        let kept = Mention { action: Action::Keep, ..mention.clone() };
        let mention = if mention.is_prose || is_context { &kept } else { mention };
        let symbols = self.symbols(mention, owner);
        // A model's field goes with its column, and is among that one's uses.
        let is_use = |at: &Location| {
            let uses = data.iter().flat_map(|it| &it.1).flat_map(|it| &it.certain);
            uses.into_iter()
                .any(|it| it.location.path == at.path && it.location.range.touches(at.range.start))
        };
        let own: Vec<Named> = symbols
            .into_iter()
            .filter(|it| !it.1.as_ref().is_some_and(|it| is_use(&it.location)))
            .collect();
        let all: Vec<Named> = data.into_iter().chain(own).collect();
        if all.is_empty() && owner.is_none() { self.imported(mention) } else { all }
    }
}
