//! Replays a step, and keeps the catalog on both sides of each statement.

use forewarn_sql::ast::{Change, ObjectKind, Part, Path, Statement, StatementKind};

use super::{Applied, Context, Session, Step};
use crate::catalog::{Catalog, Dependency, Id};

pub(crate) struct Transition<'a> {
    pub statement: &'a Statement,
    /// With stand-ins for the tables and columns that the statement names and no migration made.
    pub before: Catalog,
    pub after: Catalog,
    pub applied: Applied,
    /// Each column whose values it copied, and the column that they went to.
    pub copies: Vec<(Id, Id)>,
}

impl Catalog {
    pub(crate) fn transitions<'a>(&self, step: Step<'a>) -> Vec<Transition<'a>> {
        let mut catalog = self.clone();
        let session = &mut Session { skips_remarks: true, ..Session::default() };
        catalog.begin_migration(step, session);
        let transition = |(index, statement): (usize, &'a Statement)| {
            let role = step.translation.and_then(|it| it.roles.get(index)).cloned();
            let text = &step.script.text;
            let cx = &mut Context::new(&mut catalog, session, step.path, text, statement.range);
            assume_subjects(cx, &statement.kind);
            let (before, known) = (catalog.clone(), session.copied.len());
            let applied = catalog.apply_one(step, session, statement, role.unwrap_or_default());
            let copies = session.copied.iter().skip(known).filter_map(|copy| match *copy {
                (from, Dependency::Column(_, to)) => Some((from, to)),
                _ => None,
            });
            let copies = copies.collect();
            Transition { statement, before, after: catalog.clone(), applied, copies }
        };
        step.script.statements.iter().enumerate().map(transition).collect()
    }
}

/// Looks up what a statement changes, so that it is there beforehand under its old name.
fn assume_subjects(cx: &mut Context<'_>, statement: &StatementKind) {
    let mut assume = |path: &Path| drop(cx.relation(path));
    match statement {
        StatementKind::CreateIndex(it) => assume(&it.table),
        StatementKind::CreateTrigger(it) => assume(&it.table),
        StatementKind::Policy(it) => assume(&it.table),
        StatementKind::RenameTables(pairs) => pairs.iter().take(1).for_each(|it| assume(&it.0)),
        StatementKind::AlterRelation(alter)
            if alter.kind == ObjectKind::Table && cx.find_index(&alter.name).is_none() =>
        {
            let Some(table) = cx.relation_if_exists(&alter.name, alter.if_exists) else { return };
            for action in &alter.actions {
                if let Change::RenamePart { part: Part::Column, old: name, .. }
                | Change::Redefine { old: name, .. }
                | Change::AlterColumn { name, .. }
                | Change::DropColumn { name, .. } = &action.change
                {
                    cx.column(&table, name);
                }
            }
        }
        _ => {}
    }
}
