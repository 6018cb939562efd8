//! Edits to a migration that databases may already have run.

use forewarn_base::{Direction, Proposal, Snapshot};
use forewarn_migrations::Tool;
use forewarn_schema::Catalog;
use forewarn_sql::{TokenKind, lex};

use super::{Review, rule};
use crate::source::Source;

/// The tokens of its way up, which a comment, a layout or the rollback does not change.
fn sent(source: &Source, before: &Catalog) -> Option<Vec<String>> {
    let Some(part) = source.part(Direction::Up, before).ok()? else { return Some(Vec::new()) };
    let script = part.step().script;
    let tokens =
        script.statements.iter().flat_map(|it| lex(&script.text[it.range], source.dialect()));
    let spelt = tokens.filter(|it| it.kind != TokenKind::Comment).map(|it| match it.kind {
        TokenKind::Word => it.text.to_lowercase(),
        _ => it.text.replace("\r\n", "\n"),
    });
    Some(spelt.collect())
}

impl Review<'_, '_> {
    pub(super) fn edit(&mut self, index: usize) -> Option<()> {
        let (track, base) = (self.track, self.base.clone()?);
        let (migration, tool) = (&track.history.migrations[index], track.history.tool);
        let (path, files) = (&migration.up, self.session.files.clone());
        let text = files.text(path).ok()?;
        if migration.repeatable
            || !base.revision.has(path)
            || !base.revision.differs(path, Some(&text))
        {
            return None;
        }
        let outcome = match tool {
            Tool::Flyway | Tool::Sqlx => format!("{} will refuse to migrate a database that has run it, as its checksum differs", tool.title()),
            Tool::Prisma => "`prisma migrate dev` will ask to reset a database that has run it, as its checksum differs".to_owned(),
            _ => {
                let mut old = Proposal::over(&files);
                old.set(path, &base.old_text(path)?);
                let mut replay = self.session.replay(track);
                let (before, new) = (replay.before(index), replay.source(index, path));
                let sent_now = sent(&new, &before);
                if sent_now.is_some() && sent_now == sent(&Source::of(&old, track, index, path), &before) {
                    return None;
                }
                "a database that has run it will never get the change".to_owned()
            }
        };
        let message = format!(
            "this migration is already on {} and has been edited: {outcome}",
            base.base.name
        );
        self.report(
            &rule::EDITED_MIGRATION,
            path,
            message,
            "undo the edit, and make the change in a new migration",
        );
        Some(())
    }
}
