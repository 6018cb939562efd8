//! How one declaration differs from the one before it, leaving its members aside.

use smol_str::SmolStr;

use super::assignable::{self, Flow, Type};
use super::hierarchy::ancestor_names;
use super::signature::{self, Mismatch};
use super::{ChangeKind, types};
use crate::facts::{Definition, DefinitionKind};
use crate::{Found, Grammar, Index, Symbol};

/// What a name means in the old code, or in the new.
#[derive(Clone, Copy)]
pub(super) struct Version<'a> {
    pub index: &'a Index,
    pub found: &'a Found<'a>,
    pub first: Symbol<'a>,
}

pub(super) fn differences(was: Version<'_>, now: Version<'_>) -> Vec<Mismatch> {
    let (before, after) = (was.first.definition(), now.first.definition());
    let mismatch = |kind, part: &str, values: [&str; 2]| Mismatch {
        kind,
        part: part.into(),
        values: values.map(SmolStr::from),
    };
    if !now.found.symbols().any(|it| is_alike(before, it.definition())) {
        return vec![mismatch(
            ChangeKind::KindChanged,
            "",
            [before.kind.noun(), after.kind.noun()],
        )];
    }
    let Some(calling) = now.first.file.calling() else { return Vec::new() };
    let may_hold = |old: &str, new: &str| {
        !calling.checks_types
            && types::may_hold((was.index, was.first.file, old), (now.index, now.first.file, new))
    };
    let mut all =
        signature::differences(&signature::all(was.found), &signature::all(now.found), calling);
    all.retain(|it| match it.kind {
        ChangeKind::ReturnType => {
            let [old, new] = &it.values;
            !may_hold(old, new) && !serves(was, now, [old, new], Flow::Out)
        }
        ChangeKind::ParameterType => !serves(was, now, [&it.values[0], &it.values[1]], Flow::In),
        ChangeKind::DefaultChanged => {
            !types::is_same_value(constant(was, &it.values[0]), constant(now, &it.values[1]))
        }
        ChangeKind::AsyncChanged => {
            before.wrappers == after.wrappers && !is_awaitable(before) && !is_awaitable(after)
        }
        _ => true,
    });
    if let (Some(old), Some(new)) = (&before.ty, &after.ty)
        && !types::is_same_type(old, new)
        && !may_hold(old, new)
        && !(before.kind == DefinitionKind::Alias && types::holds(new, old))
        && !is_declared_alike(was, now, [old, new])
    {
        all.push(mismatch(ChangeKind::TypeChanged, "", [old, new]));
    } else if let (Some(old), Some(new)) = (&before.value, &after.value)
        && !types::is_same_value(old, new)
    {
        all.push(mismatch(ChangeKind::ValueChanged, "", [old, new]));
    }
    let grammar = now.first.file.grammar;
    // A class becomes abstract through a member, which is told.
    // A Rust field or variant was always required, by those who could build or match it.
    let is_as_ever = grammar == Grammar::Rust
        && matches!(after.kind, DefinitionKind::Field | DefinitionKind::Variant);
    if after.is_required
        && !before.is_required
        && after.kind != DefinitionKind::Class
        && !is_as_ever
    {
        all.push(mismatch(ChangeKind::MemberRequired, "", ["", ""]));
    }
    // A variable in a class's place may hold anything, and what Go embeds is no base.
    if !before.bases.is_empty() && after.kind != DefinitionKind::Variable && grammar != Grammar::Go
    {
        let ancestors = ancestor_names(now.index, now.found);
        let lost =
            before.bases.iter().filter_map(|it| it.last()).filter(|it| !ancestors.contains(it));
        all.extend(lost.map(|it| mismatch(ChangeKind::BaseRemoved, it, ["", ""])));
    }
    all
}

/// The value of the constant that a default names, or else the default itself.
fn constant<'a>(version: Version<'a>, default: &'a str) -> &'a str {
    let Version { index, first: Symbol { file, .. }, .. } = version;
    let mut names = default.split(['.', ':']).filter(|it| !it.is_empty());
    let name = names.next().unwrap_or_default();
    let holder = version.first.definition().parent.map(|at| Found::of(Symbol { file, index: at }));
    // A script's default cannot name a member without `this`.
    let holder = holder.filter(|_| file.grammar.family() != Grammar::JavaScript);
    let member = holder.map(|it| index.member(&it, name)).filter(|it| !it.meanings.is_empty());
    let first = member.unwrap_or_else(|| index.in_scope(file, name));
    let found = names.fold(first, |owner, name| index.member(&owner, name));
    let is_plain = !default.starts_with([':', '.']);
    let mut symbols =
        found.symbols().filter(|it| is_plain && it.definition().kind != DefinitionKind::Variant);
    symbols.next().and_then(|it| it.definition().value.as_deref()).unwrap_or(default)
}

/// Whether a type that is spelt otherwise serves callers as the old one did.
fn serves(was: Version<'_>, now: Version<'_>, [old, new]: [&str; 2], flow: Flow) -> bool {
    if now.first.file.grammar.family() == Grammar::JavaScript {
        let (old, new) =
            (Type::new(was.index, was.first, old), Type::new(now.index, now.first, new));
        let (wide, narrow) = if flow == Flow::In { (new, old) } else { (old, new) };
        return assignable::holds(&wide, &narrow, flow);
    }
    let plain = |it: Version<'_>, ty: &str| {
        types::unfolded((it.index, it.first.file, ty), types::is_second_name, 0)
    };
    // The old name may have stayed behind as an alias.
    types::is_same_type(&plain(now, &plain(was, old)), &plain(now, new))
}

/// Of a field, a variable or a named type.
fn is_declared_alike(was: Version<'_>, now: Version<'_>, [old, new]: [&str; 2]) -> bool {
    let kind = was.first.definition().kind;
    let is_type = matches!(kind, DefinitionKind::Alias | DefinitionKind::Class);
    let underlying =
        |it: Version<'_>, ty: &str| types::unfolded((it.index, it.first.file, ty), |_| true, 0);
    let is_moved = is_type
        && types::is_second_name(was.first) != types::is_second_name(now.first)
        && underlying(was, old) == underlying(now, new);
    is_moved
        || kind == DefinitionKind::Class && now.first.file.support().is_widening(old, new)
        || serves(was, now, [old, new], Flow::In)
            && (is_type || serves(was, now, [old, new], Flow::Out))
}

/// Whether it is awaited without being marked as async.
fn is_awaitable(definition: &Definition) -> bool {
    let plain = definition.signatures.iter().filter(|it| !it.is_async);
    plain
        .filter_map(|it| it.returns.as_ref())
        .any(|ty| ["Awaitable", "Coroutine", "Future", "Promise"].iter().any(|it| ty.contains(it)))
}

/// A variable may hold anything, so only kinds that are surely used differently differ.
fn is_alike(before: &Definition, after: &Definition) -> bool {
    use DefinitionKind::*;
    let group = |it: &Definition| match it.kind {
        Function | Method | Constructor => Some(Function),
        Field if !it.signatures.is_empty() => Some(Function),
        Field if it.is_open => None,
        Variable if it.value.is_some() => Some(Field),
        Variable | Alias => None,
        Variant => Some(Field),
        kind => Some(kind),
    };
    group(before).zip(group(after)).is_none_or(|(old, new)| old == new)
}
