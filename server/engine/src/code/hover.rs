//! What the index adds to a hover: who uses a column, what an edit breaks, who needs an export.

use std::collections::BTreeMap;
use std::path::Path;

use forewarn_base::{Location, Related};
use forewarn_code::api::{Change, ChangeKind};
use forewarn_code::facts::{DefinitionKind, Visibility};
use forewarn_code::{File, Index, Symbol};
use forewarn_schema::{Fate, Hover, NameChange};

use super::study::Insight;
use crate::Engine;
use crate::impact::{Impact, Place};
use crate::markdown::{block, document, prose};
use crate::words::{count, sentence};

const MOST_PLACES: usize = 10;

/// Spells a location, as Markdown.
type Spell<'a> = &'a dyn Fn(&Location) -> String;

impl Engine {
    /// Paragraphs for a migration's hover, on the changes under it.
    pub(crate) fn uses_in_hover(
        &self,
        path: &Path,
        changes: &[NameChange],
        spell: Spell<'_>,
    ) -> Vec<String> {
        let trace = self.background.trace(path);
        let describe = |change: &NameChange| {
            let impact = trace.as_ref()?.impact(change)?;
            let name = prose(&format!("`{}`", change.name));
            let text = impact_text(&impact, spell)?;
            Some(if changes.len() > 1 { format!("{name}: {text}") } else { text })
        };
        changes.iter().filter_map(describe).collect()
    }

    pub(crate) fn hover_in_code(
        &self,
        path: &Path,
        offset: usize,
        spell: Spell<'_>,
    ) -> Option<Hover> {
        let insight = self
            .background
            .insight(path)
            .filter(|it| self.text(path).as_ref() == Some(&it.text))?;
        on_change(&insight, offset, spell).or_else(|| on_bump(&insight, offset, spell)).or_else(
            || {
                let index = &insight.code.index;
                on_export(index, index.file(path)?, offset, spell)
            },
        )
    }
}

fn impact_text(impact: &Impact, spell: Spell<'_>) -> Option<String> {
    let (certain, possible) = match impact.change.fate {
        Fate::Required => ("Inserts that leave it out", "Inserts that may leave it out"),
        Fate::Retyped { .. } => ("Used by", "Possibly used by"),
        Fate::Dropped | Fate::Renamed(_) => ("Still used by", "Possibly used by"),
    };
    let line = |lead: &str, all: &[Place]| {
        let places = listed(all.iter().map(|it| &it.location), spell);
        (!all.is_empty()).then(|| format!("**{lead}:** {places}."))
    };
    let unused = impact.reassurance().map(|it| prose(&sentence(&it)));
    let lines = [line(certain, &impact.certain), line(possible, &impact.possible), unused];
    let lines: Vec<String> = lines.into_iter().flatten().collect();
    (!lines.is_empty()).then(|| lines.join("  \n"))
}

/// One of each line, and then how many are left out.
fn listed<'a>(all: impl ExactSizeIterator<Item = &'a Location>, spell: Spell<'_>) -> String {
    let (mut shown, mut all) = (Vec::new(), all);
    while shown.len() < MOST_PLACES
        && let Some(next) = all.next().map(spell)
    {
        shown.extend((!shown.contains(&next)).then_some(next));
    }
    shown.extend((all.len() > 0).then(|| format!("and {} more", all.len())));
    shown.join(", ")
}

fn on_change(insight: &Insight, offset: usize, spell: Spell<'_>) -> Option<Hover> {
    let is_shown = |it: &&Change| {
        it.location.range.touches(offset)
            && insight.findings.iter().any(|shown| shown.location == it.location)
    };
    let changes: Vec<&Change> = insight.changes.api.iter().filter(is_shown).collect();
    let first = changes.first()?;
    let mut blocks = Vec::new();
    for group in changes.chunk_by(|a, b| a.subject == b.subject) {
        blocks.push(group.iter().map(|it| headline(it)).collect::<Vec<String>>().join("  \n"));
        let (before, after) = (&group[0].before, &group[0].after);
        let marked = |mark: char, header: &'_ Option<String>| {
            header
                .iter()
                .flat_map(|it| it.lines())
                .map(|it| format!("{mark} {it}\n"))
                .collect::<String>()
        };
        blocks.extend(
            (before != after).then(|| block("diff", &(marked('-', before) + &marked('+', after)))),
        );
        blocks.push(reasons(
            "No longer fits",
            group.iter().flat_map(|it| &it.broken).collect(),
            spell,
        ));
        blocks.push(reasons(
            "May no longer fit",
            group.iter().flat_map(|it| &it.possible).collect(),
            spell,
        ));
        blocks.extend(group.iter().map(|it| format!("Compatible: {}.", prose(&it.advice))));
        blocks.dedup();
    }
    Some(Hover { range: first.location.range, markdown: document(blocks) })
}

fn on_bump(insight: &Insight, offset: usize, spell: Spell<'_>) -> Option<Hover> {
    let bump = insight.changes.bumps.iter().find(|it| it.location.range.touches(offset))?;
    let finding = insight.findings.iter().find(|it| it.location == bump.location)?;
    let importers = (!bump.importers.is_empty())
        .then(|| format!("Imported by: {}.", listed(bump.importers.iter(), spell)));
    let markdown = document([prose(&sentence(&finding.message))].into_iter().chain(importers));
    Some(Hover { range: bump.location.range, markdown })
}

fn headline(change: &Change) -> String {
    let heading = match change.kind {
        _ if !change.broken.is_empty() => "Breaks callers",
        ChangeKind::GuardRemoved => "Opens a route",
        kind if kind.is_behavior() => "Changes behaviour",
        _ if change.is_published => "Breaks the published API",
        _ => "Changes the API",
    };
    format!("**{heading}.** {}", prose(&sentence(&change.message)))
}

fn reasons(lead: &str, all: Vec<&Related>, spell: Spell<'_>) -> String {
    let item = |it: &&Related| {
        format!("- {}: {}", spell(&it.location), prose(it.message.trim_end_matches(" here")))
    };
    let mut lines: Vec<String> = all.iter().take(MOST_PLACES).map(item).collect();
    lines.extend(all.len().checked_sub(MOST_PLACES + 1).map(|it| format!("- and {} more", it + 1)));
    if lines.is_empty() { String::new() } else { format!("{lead}:\n{}", lines.join("\n")) }
}

/// Nothing where no other file is seen to use it, since a use may be out of sight.
fn on_export(index: &Index, file: &File, offset: usize, spell: Spell<'_>) -> Option<Hover> {
    let at = file.facts.definitions.iter().position(|it| {
        it.name_range.touches(offset)
            && it.visibility > Visibility::Private
            && it.kind != DefinitionKind::Extension
    })?;
    let symbol = Symbol { file, index: at };
    let mut first_uses = BTreeMap::new();
    for location in index.uses(symbol).into_iter().filter(|it| it.path != file.path) {
        let is_test = index.file(&location.path).is_some_and(|it| it.facts.is_test);
        first_uses.entry((is_test, location.path.clone())).or_insert(location);
    }
    let tests = first_uses.keys().filter(|(is_test, _)| *is_test).count();
    let markdown = format!(
        "{} is used by {} and {}: {}.",
        prose(&format!("`{}`", symbol.label())),
        count(first_uses.len() - tests, "file"),
        count(tests, "test file"),
        listed(first_uses.values(), spell)
    );
    (!first_uses.is_empty()).then_some(Hover { range: symbol.definition().name_range, markdown })
}
