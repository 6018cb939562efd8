//! Where a file's comments are, and which statement each belongs to.

use std::path::Path;
use std::sync::Arc;

use forewarn_base::{Dialect, Location, TextRange};
use forewarn_code::Program;
use forewarn_sql::ast::{BlockStep, Statement};
use forewarn_sql::{Script, TokenKind, body_tokens, lex};

pub(crate) struct SqlFile<'a> {
    pub path: &'a Arc<Path>,
    pub text: &'a str,
    pub dialect: Option<Dialect>,
    /// Its up and down parts, in the order of the text.
    pub scripts: Vec<&'a Script>,
    /// In place of those, if it is written in code.
    pub program: Option<&'a Program>,
}

impl<'a> SqlFile<'a> {
    pub(super) fn locate(&self, range: TextRange) -> Location {
        Location { path: self.path.clone(), range }
    }

    /// In the order of the text, with those above a tool's first marker.
    pub(crate) fn comments(&self) -> Vec<TextRange> {
        if let Some(program) = self.program {
            return super::code::comments(program);
        }
        let head = &self.text[..self.scripts.first().map_or(0, |it| it.range.start)];
        let above = lex(head, self.dialect).filter(|it| it.kind == TokenKind::Comment);
        let within = self.scripts.iter().flat_map(|it| it.comments(self.dialect));
        let mut comments: Vec<TextRange> = above.map(|it| it.range()).chain(within).collect();
        comments.sort();
        comments
    }

    pub(super) fn statement_at(&self, offset: usize) -> Option<&'a Statement> {
        self.scripts.iter().find_map(|it| it.statement_at(offset))
    }

    /// The statement that a comment is inside, ends the last line of, or stands above.
    pub(super) fn covered_by(&self, comment: TextRange) -> Option<TextRange> {
        if let Some(program) = self.program {
            return super::code::covered_by(program, comment);
        }
        let script = self.scripts.iter().find(|it| comment.end <= it.range.end)?;
        let at = self.nearest(&script.statements, |it| it.range, comment)?;
        let statement = &script.statements[at];
        let in_block =
            self.is_in_block(statement, comment).then(|| self.step_of(statement, comment));
        in_block.unwrap_or(Some(statement.range))
    }

    /// A comment before the block's first word is about the whole block.
    fn is_in_block(&self, statement: &Statement, comment: TextRange) -> bool {
        let mut code = body_tokens(self.text, statement, self.dialect)
            .filter(|it| it.kind != TokenKind::Comment);
        code.next().is_some_and(|it| it.start < comment.start)
            && code.last().is_some_and(|it| it.start > comment.start)
    }

    fn step_of(&self, block: &Statement, comment: TextRange) -> Option<TextRange> {
        let steps = block.steps().into_iter().filter_map(|step| match step {
            BlockStep::Sql(it) => Some((it.range, true)),
            BlockStep::Dynamic { range, executes, .. } => Some((*range, *executes)),
            _ => None,
        });
        let steps: Vec<(TextRange, bool)> = steps.collect();
        let at = self.nearest(&steps, |it| it.0, comment)?;
        // Above a declaration or the head of a loop, the SQL that follows is meant too.
        let sql = steps[at..].iter().find(|it| it.1).filter(|_| steps[at].0.start >= comment.end);
        Some(steps[at].0.cover(sql.unwrap_or(&steps[at]).0))
    }

    fn nearest<T>(
        &self,
        items: &[T],
        range: impl Fn(&T) -> TextRange,
        comment: TextRange,
    ) -> Option<usize> {
        let next = items.partition_point(|it| range(it).start < comment.start);
        let is_one_line = |text: &str| !text.contains(['\n', '\r']);
        let leads =
            items.get(next).is_some_and(|it| is_one_line(&self.text[comment.end..range(it).start]));
        let previous = next.checked_sub(1).filter(|&at| {
            let Some(between) = self.text.get(range(&items[at]).end..comment.start) else {
                return true;
            };
            // The semicolon may have a line of its own.
            !leads && is_one_line(between.trim_start().strip_prefix(';').unwrap_or(between))
        });
        previous.or((next < items.len()).then_some(next))
    }
}
