//! A history, with a form feed between its migrations: all that is said of it points into its text.

use std::path::Path;
use std::sync::Arc;

use forewarn_base::{Direction, Execution, Finding, Location, Sifted, Target};
use forewarn_schema::{Catalog, Environment, Misfits, Step};

use crate::sql::{dialect_and_text, script};

const MOST_MIGRATIONS: usize = 4;
/// Each fix costs a replay.
const MOST_FIXED: usize = 2;

pub(crate) fn check(input: &str) {
    let (dialect, history) = dialect_and_text(input);
    let target = dialect.map(Target::newest);
    let mut catalog = Catalog::new(&Environment { target, ..Environment::default() });
    let texts: Vec<&str> = history.splitn(MOST_MIGRATIONS, '\u{c}').collect();
    let paths: Vec<Arc<Path>> =
        (0..texts.len()).map(|it| Path::new(&it.to_string()).into()).collect();
    let spelt = |it: &Location| {
        let file = paths.iter().position(|path| *path == it.path).expect("one of the files");
        texts[file][it.range].to_owned()
    };
    for (index, (text, path)) in texts.iter().zip(&paths).enumerate() {
        let execution =
            Execution { wrapped: input.len().is_multiple_of(2), ..Execution::default() };
        let (script, direction) = (&script(text, dialect), Direction::Up);
        let step = Step { path, script, execution, direction, translation: None };
        if index + 1 < texts.len() {
            catalog.advance(step);
            continue;
        }
        if let Some(target) = target {
            let screened = Misfits::with_script(script.text.clone(), script.range, target).1;
            assert_eq!(screened, Misfits::of(script, target));
        }
        let before = catalog.clone();
        let replayed = catalog.replay(step);
        assert_eq!(replayed.explain().len(), script.statements.len());
        let findings = replayed.findings();
        findings.iter().flat_map(places).for_each(|it| drop(spelt(it)));
        findings.iter().take(MOST_FIXED).for_each(|it| drop(before.rewrite(step, None, it)));
        assert!(replayed.hints().iter().all(|it| text.get(it.range.start..it.range.end).is_some()));
        replayed.name_changes(&before).iter().for_each(|it| drop(spelt(&it.location)));
        drop(before.reverse(step).script(dialect, execution));
        // As good a place as any, and one that mutations move.
        let cursor = text
            .floor_char_boundary(input.bytes().map(usize::from).sum::<usize>() % (text.len() + 1));
        let sift = |reported| Sifted { reported, ..Sifted::default() };
        drop(before.hover(step, cursor, &spelt, &sift));
        assert!(
            before
                .complete(step, cursor)
                .is_none_or(|it| text.get(it.range.start..it.range.end).is_some())
        );
        before.definitions(step, cursor).iter().for_each(|it| drop(spelt(it)));
    }
    assert!(catalog.is_fully_indexed());
    drop((catalog.to_sql(), catalog.to_mermaid(), catalog.spare_indexes(), catalog.bare_keys()));
}

fn places(finding: &Finding) -> impl Iterator<Item = &Location> {
    let edits = finding.fixes.iter().flat_map(|it| &it.edits).map(|it| &it.location);
    [&finding.location]
        .into_iter()
        .chain(finding.related.iter().map(|it| &it.location))
        .chain(edits)
}
