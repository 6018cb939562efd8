//! PostgreSQL stores an enum's values by number, so a renamed one reads anew wherever it is written.

use std::sync::Arc;

use forewarn_base::TextRange;
use forewarn_sql::lex;

use crate::catalog::{Catalog, ConstraintKind, Expression, Id, Relation};
use crate::quote;

pub(super) fn follow_rename(catalog: &mut Catalog, ty: Id, old: &str, new: &str) {
    let is_of_type = |it: &crate::catalog::Column| it.ty.user == Some(ty);
    let columns = catalog.relations().flat_map(|it| &it.columns).filter(|it| is_of_type(it));
    let columns: Vec<Id> = columns.map(|it| it.id).collect();
    let reads_one = |it: &Expression| it.columns().any(|id| columns.contains(&id));
    let is_touched = |it: &Relation| {
        it.columns.iter().any(is_of_type) || it.query.as_ref().is_some_and(reads_one)
    };
    let relations: Vec<Id> =
        catalog.relations().filter(|it| is_touched(it)).map(|it| it.id).collect();
    let (old, new, dialect) = (quote::string(old), quote::string(new), catalog.dialect());
    for id in relations {
        catalog.edit(id, |relation| {
            let defaults = relation.columns.iter_mut().filter(|it| is_of_type(it));
            let checks = relation.constraints.iter_mut().filter_map(|it| match &mut it.kind {
                ConstraintKind::Check(check) => Some(check),
                ConstraintKind::ForeignKey(_) => None,
            });
            let predicates = relation.indexes.iter_mut().flat_map(|it| &mut it.predicate);
            let readers =
                checks.chain(predicates).chain(&mut relation.query).filter(|it| reads_one(it));
            for expression in
                defaults.filter_map(|it| it.default.as_mut().map(Arc::make_mut)).chain(readers)
            {
                let places =
                    lex(&expression.text, dialect).filter(|it| it.text == old).map(|it| it.range());
                places
                    .collect::<Vec<_>>()
                    .into_iter()
                    .rev()
                    .for_each(|it| replace(expression, it, &new));
            }
        });
    }
}

fn replace(expression: &mut Expression, place: TextRange, new: &str) {
    let text = &expression.text;
    expression.text = [&text[..place.start], new, &text[place.end..]].concat().into();
    let names = expression.names.iter_mut().map(|it| &mut it.0);
    for range in names
        .chain(expression.stars.iter_mut().map(|it| &mut it.0))
        .filter(|it| it.start >= place.end)
    {
        let moved = |offset: usize| offset + new.len() - place.len();
        *range = TextRange::new(moved(range.start), moved(range.end));
    }
}
