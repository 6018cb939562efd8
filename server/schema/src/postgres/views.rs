//! Views and materialized views.

use forewarn_sql::ast::CreateView;

use crate::catalog::{Column, Dependency, Relation, RelationKind};
use crate::effects::Lock;
use crate::replay::Context;

pub(super) fn create(cx: &mut Context<'_>, view: &CreateView) {
    let (fields, query) = cx.resolve_view(view, false);
    let mut columns = cx.columns_of_query(&fields.all, &view.columns);
    let schema = cx.home(&view.name, view.persistence);
    let old = cx
        .catalog
        .relation_in(&schema, &view.name.name.text)
        .filter(|it| view.or_replace && it.kind == RelationKind::View)
        .cloned();
    let kind = if view.materialized { RelationKind::MaterializedView } else { RelationKind::View };
    let Some(id) = old
        .as_ref()
        .map(|it| it.id)
        .or_else(|| cx.create_relation(&view.name, kind, view.persistence, view.if_not_exists))
    else {
        return;
    };
    if let Some(old) = old {
        cx.lock(&old, Lock::AccessExclusive);
        if old.is_fully_known() && fields.complete {
            check_replacement(cx, &old, &columns);
        }
        // Other views go on using the columns.
        columns.iter_mut().zip(&old.columns).for_each(|(new, old)| new.id = old.id);
    }
    let at = cx.locate(view.name.range());
    cx.catalog.edit(id, |it| {
        (it.columns, it.query, it.partial, it.uncertain) =
            (columns.into(), Some(query), !fields.complete, None);
        it.origin.iter_mut().for_each(|it| it.at = at.clone());
    });
    cx.catalog.reindex(id);
    cx.refer(view.name.range(), Dependency::Relation(id));
}

/// A view can only gain columns, at its end.
fn check_replacement(cx: &mut Context<'_>, old: &Relation, columns: &[Column]) {
    let flaw = old.columns.iter().enumerate().find_map(|(at, was)| match columns.get(at) {
        None => Some(format!("drop its column `{}`", was.name)),
        Some(now)
            if now.name != was.name && ![&now.name, &was.name].contains(&&"?column?".into()) =>
        {
            Some(format!("put `{}` in the place of its column `{}`", now.name, was.name))
        }
        Some(now) if now.ty.is_known() && was.ty.is_known() && !now.ty.same_base(&was.ty) => {
            Some(format!("change its column `{}` from {} to {}", was.name, was.ty, now.ty))
        }
        Some(_) => None,
    });
    if let Some(flaw) = flaw {
        cx.refuse(format!("replacing view `{}` cannot {flaw}", old.label()))
            .help("add new columns at the end, or drop the view and create it again")
            .because(
                old.origin.as_ref().map(|it| &it.at),
                format!("`{}` was defined", old.label()),
            );
    }
}
