//! The differences between schemas, extensions, types and functions.

use smol_str::SmolStr;

use super::{Comparison, Difference, ObjectKind, Property, Subject, Weight};
use crate::catalog::{Catalog, Function, TypeKind, UserType};

pub(super) fn namespaces(comparison: &Comparison<'_>, all: &mut Vec<Difference>) {
    let Comparison { old, new, .. } = comparison;
    let schemas = |it: &Catalog| it.schemas.keys().cloned().collect::<Vec<_>>();
    let extensions = |it: &Catalog| it.extensions.iter().cloned().collect::<Vec<_>>();
    names(|it| Subject::whole(ObjectKind::Schema, it), &schemas(old), &schemas(new), all);
    names(|it| Subject::whole(ObjectKind::Extension, it), &extensions(old), &extensions(new), all);
}

fn names(
    subject: impl Fn(&str) -> Subject,
    old: &[SmolStr],
    new: &[SmolStr],
    all: &mut Vec<Difference>,
) {
    all.extend(old.iter().filter(|it| !new.contains(it)).map(|it| subject(it).removed(None)));
    all.extend(new.iter().filter(|it| !old.contains(it)).map(|it| subject(it).added(None)));
}

fn type_subject(ty: &UserType) -> Subject {
    let object = match ty.kind {
        TypeKind::Enum(_) => ObjectKind::Enum,
        TypeKind::Domain(_) => ObjectKind::Domain,
        TypeKind::Other(_) => ObjectKind::Type,
    };
    Subject::whole(object, ty.label())
}

pub(super) fn types(comparison: &Comparison<'_>, all: &mut Vec<Difference>) {
    let Comparison { old: was, new: now, aligned, types, .. } = comparison;
    for removed in types.removed.iter().filter(|it| !it.uncertain) {
        all.push(type_subject(removed).removed(Some(was.type_sql(removed))));
    }
    for added in types.added.iter().filter(|it| !it.uncertain) {
        all.push(type_subject(added).added(Some(now.type_sql(added))));
    }
    for &(old, new) in types.kept.iter().filter(|it| !it.0.uncertain && !it.1.uncertain) {
        all.extend(type_subject(new).renamed(&old.label()));
        let realigned = aligned.types.get(&new.id).map_or(new, |it| it);
        if let Some((a, b)) = old.labels().zip(new.labels()) {
            labels(&new.label(), a, b, old.id == new.id, all);
        } else if was.spelling(&was.type_sql(old)) != was.spelling(&aligned.type_sql(realigned)) {
            let values = [Some(was.type_sql(old)), Some(now.type_sql(new))];
            all.push(type_subject(new).changed(Property::Definition, values, Weight::Textual));
        }
    }
}

/// No value can leave an enum, so one that is missing from the same type was renamed.
fn labels(ty: &str, old: &[SmolStr], new: &[SmolStr], is_same: bool, all: &mut Vec<Difference>) {
    let subject = |label: &str| Subject::part(ObjectKind::EnumValue, ty, label);
    if is_same && old.len() == new.len() {
        all.extend(old.iter().zip(new).filter_map(|(old, new)| subject(new).renamed(old)));
    } else {
        names(subject, old, new, all);
    }
}

pub(super) fn functions(comparison: &Comparison<'_>, all: &mut Vec<Difference>) {
    let Comparison { old: was, new: now, aligned, functions, .. } = comparison;
    let subject = |it: &Function| Subject::whole(ObjectKind::Function, it.label());
    all.extend(functions.removed.iter().map(|it| subject(it).removed(Some(was.function_sql(it)))));
    all.extend(functions.added.iter().map(|it| subject(it).added(Some(now.function_sql(it)))));
    for &(old, new) in &functions.kept {
        if !was.same_name(&old.name, &new.name) || old.schema != new.schema {
            all.extend(subject(new).renamed(&old.label()));
        }
        let realigned = aligned.functions.get(&new.id).map_or(new, |it| it);
        if was.spelling(&was.function_sql(old)) != was.spelling(&aligned.function_sql(realigned)) {
            let values = [Some(was.function_sql(old)), Some(now.function_sql(new))];
            all.push(subject(new).changed(Property::Definition, values, Weight::Textual));
        }
    }
}
