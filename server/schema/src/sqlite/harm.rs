//! What SQLite lets a statement do in silence. A later statement may make most of it good, so each
//! is told against the catalog at the end of the migration.

use std::sync::Arc;

use forewarn_base::Location;
use forewarn_sql::ast::Path;
use smol_str::SmolStr;

use super::{children, expressions, stored};
use crate::catalog::{Catalog, DEFAULT_SCHEMA, Dependent, Id, Index, Piece, Relation};
use crate::effects::{Effect, EffectKind};
use crate::quote::listed;
use crate::replay::{Applied, Context, Replayed};

#[derive(Clone, Debug)]
pub(crate) enum Harm {
    /// ON DELETE actions run. `cause` is as in "dropping `users`".
    ChildRows { cause: String, children: Vec<Child>, is_certain: bool },
    /// A table is dropped after a copy that need not take every row.
    Unselected { table: String },
    /// A table goes with its indexes and triggers, and another may take its `name`.
    Parts { table: Arc<Relation>, name: SmolStr },
    /// A table's successor needs a value in a column that inserts could leave out.
    Required { table: SmolStr, column: SmolStr },
    /// These views, triggers and foreign keys may now name something that is not there.
    Dangling { objects: Vec<Dependent> },
    /// A double-quoted name that is no column is taken for a string.
    QuotedText { table: String, name: SmolStr },
}

#[derive(Clone, Debug)]
pub(crate) struct Child {
    pub(super) id: Id,
    pub(super) name: SmolStr,
    /// Its rows go, rather than their keys.
    pub(super) is_deleted: bool,
    pub(super) key: Location,
}

/// A harm that lasts.
pub(crate) struct Told {
    pub message: String,
    pub notes: Vec<(Location, String)>,
}

impl Replayed {
    /// The harms of a statement that the rest of the migration does not make good.
    pub(crate) fn harms<'a>(
        &'a self,
        statement: &'a Applied,
    ) -> impl Iterator<Item = (&'a Effect, &'a Harm, Told)> {
        statement.effects.iter().filter_map(|effect| match &effect.kind {
            EffectKind::Harms(harm) => Some((effect, harm, harm.told(&self.after)?)),
            _ => None,
        })
    }
}

impl Harm {
    pub(super) fn note_dangling(cx: &mut Context<'_>, objects: Vec<Dependent>) {
        if !objects.is_empty() {
            cx.emit(EffectKind::Harms(Self::Dangling { objects }));
        }
    }

    /// Reports a double-quoted name that `table` lacks. True if the driver takes it for a string.
    pub(super) fn check_quoted(cx: &mut Context<'_>, table: &Relation, path: &Path) -> bool {
        let name = &path.name;
        let is_unknown = table.is_fully_known()
            && table.column(&name.text).is_none()
            && !expressions::is_row_id_name(&name.text);
        if !is_unknown
            || !cx.text[path.range()].starts_with('"')
            || path.qualifier().is_some()
            || cx.session.execution.sqlite.strict_quotes
        {
            return false;
        }
        cx.emit_at(
            name.range,
            EffectKind::Harms(Self::QuotedText { table: table.label(), name: name.text.clone() }),
        );
        true
    }

    /// None if the migration, which leaves `after`, has made it good.
    pub(super) fn told(&self, after: &Catalog) -> Option<Told> {
        let plain = |message| Some(Told { message, notes: Vec::new() });
        match self {
            Self::ChildRows { cause, children, is_certain } => {
                child_rows(after, cause, children, *is_certain)
            }
            Self::Unselected { table } => {
                plain(format!("drops `{table}` after a copy that may leave rows out"))
            }
            Self::Parts { table, name } => {
                lost_parts(table, after.relation_in(&table.schema, name)?)
            }
            Self::Required { table, column } => {
                let table = after.relation_in(DEFAULT_SCHEMA, table)?;
                let column = table.column(column).filter(|it| table.requires(it))?;
                let label = table.column_label(column);
                plain(format!("inserts from running code that leave out `{label}` will be refused"))
            }
            Self::Dangling { objects } => dangling(after, objects),
            Self::QuotedText { table, name } => plain(format!(
                "`{table}` has no column `{name}`, so SQLite takes the name for a string"
            )),
        }
    }
}

fn child_rows(after: &Catalog, cause: &str, children: &[Child], is_certain: bool) -> Option<Told> {
    let stays =
        |it: &&Child| after.get(it.id).or(after.relation_in(DEFAULT_SCHEMA, &it.name)).is_some();
    let children: Vec<&Child> = children.iter().filter(stays).collect();
    let name =
        |child: &Child| format!("`{}`", after.get(child.id).map_or(&child.name, |it| &it.name));
    let part = |is_deleted: bool, verb: &str| {
        let mut names: Vec<String> =
            children.iter().filter(|it| it.is_deleted == is_deleted).map(|it| name(it)).collect();
        names.dedup();
        (!names.is_empty()).then(|| format!("{verb} {}", listed(&names)))
    };
    let parts: Vec<String> = [
        part(true, "deletes the rows that refer to it from"),
        part(false, "clears the references to it in"),
    ]
    .into_iter()
    .flatten()
    .collect();
    let condition = if is_certain { "foreign keys are on, so" } else { "if foreign keys are on," };
    let notes = children
        .iter()
        .map(|it| {
            (it.key.clone(), format!("{} has a foreign key with an ON DELETE action", name(it)))
        })
        .collect();
    (!parts.is_empty())
        .then(|| Told { message: format!("{condition} {cause} {}", parts.join(", and ")), notes })
}

fn lost_parts(old: &Relation, new: &Relation) -> Option<Told> {
    let keys = |table: &Relation, index: &Index| -> Vec<String> {
        let key = |it: &crate::catalog::Key| {
            it.column.map_or(it.expression.text.as_str(), |id| table.column_name(id)).to_lowercase()
        };
        index.keys.iter().map(key).collect()
    };
    let is_lost = |index: &&Index| {
        let has_columns =
            old.columns.iter().all(|it| !index.uses(it.id) || new.column(&it.name).is_some());
        let is_replaced = new.indexes.iter().any(|it| {
            it.name.eq_ignore_ascii_case(&index.name)
                || (keys(new, it).starts_with(&keys(old, index))
                    && (it.is_unique() || !index.is_unique()))
        });
        !index.constraint && has_columns && !is_replaced
    };
    let indexes = old.indexes.iter().filter(is_lost).map(|it| {
        (
            it.at.clone(),
            format!("{}index `{}`", if it.is_unique() { "unique " } else { "" }, it.name),
        )
    });
    // As many triggers as before are the same ones, whatever they are called.
    let triggers = old.triggers.iter().filter(|trigger| {
        new.triggers.len() < old.triggers.len()
            && new.triggers.iter().all(|it| !it.name.eq_ignore_ascii_case(&trigger.name))
    });
    let lost: Vec<(Location, String)> = indexes
        .chain(triggers.map(|it| (it.at.clone(), format!("trigger `{}`", it.name))))
        .collect();
    let names: Vec<String> = lost.iter().map(|it| it.1.clone()).collect();
    let message = format!("`{}` is made anew without {}", new.label(), listed(&names));
    let notes = lost.into_iter().map(|(at, what)| (at, format!("{what} was created"))).collect();
    (!names.is_empty() && new.is_table() && new.is_fully_known()).then_some(Told { message, notes })
}

fn dangling(after: &Catalog, objects: &[Dependent]) -> Option<Told> {
    let broken = |object: &Dependent| {
        let (what, at) = after.describe(object)?;
        let Dependent::Of(table, Piece::Constraint(name)) = object else {
            return Some((what, at, stored::fault(after, object)?.message));
        };
        let table = after.get(*table)?;
        let (_, key) = table.foreign_keys().find(|it| it.0.name == *name)?;
        Some((format!("a foreign key of `{}`", table.label()), at, children::fault(after, key)?))
    };
    let broken: Vec<(String, Option<Location>, String)> =
        objects.iter().filter_map(broken).collect();
    let mut names: Vec<String> = broken.iter().map(|it| it.0.clone()).collect();
    names.dedup();
    let message = format!("leaves {} broken: {}", listed(&names), broken.first()?.2);
    let notes = broken
        .into_iter()
        .filter_map(|(what, at, _)| Some((at?, format!("{what} was created"))))
        .collect();
    Some(Told { message, notes })
}
