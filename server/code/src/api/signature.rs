//! How one way of calling differs from another.

use smol_str::SmolStr;

use super::ChangeKind;
use super::types::{holds, is_same_value};
use crate::facts::{Parameter, Passed, Signature};
use crate::{Calling, Found};

const NOTHING: [&str; 4] = ["void", "None", "undefined", "Promise<void>"];

pub(super) struct Mismatch {
    pub kind: ChangeKind,
    /// The parameter or base that it is about.
    pub part: SmolStr,
    pub values: [SmolStr; 2],
}

pub(super) fn all<'a>(found: &Found<'a>) -> Vec<&'a Signature> {
    found.symbols().flat_map(|it| &it.definition().signatures).collect()
}

/// Each old overload is held against the new one that is most like it.
pub(super) fn differences(
    old: &[&Signature],
    new: &[&Signature],
    calling: Calling,
) -> Vec<Mismatch> {
    let nearest =
        |old: &&Signature| new.iter().map(|new| between(old, new, calling)).min_by_key(Vec::len);
    let mut all: Vec<Mismatch> = Vec::new();
    for next in old.iter().filter_map(nearest).flatten() {
        let is_new = !all.iter().any(|it| it.kind == next.kind && it.part == next.part);
        all.extend(is_new.then_some(next));
    }
    all
}

pub(super) fn positional(signature: &Signature) -> Vec<&Parameter> {
    signature.parameters.iter().filter(|it| it.has_position()).collect()
}

pub(super) fn takes(signature: &Signature, passed: Passed) -> bool {
    signature.parameters.iter().any(|it| it.passed == passed)
}

/// The new parameter that stands for an old one: by its name, or else a new name in its place.
pub(super) fn counterpart<'a>(
    parameter: &Parameter,
    old: &Signature,
    new: &'a Signature,
) -> Option<&'a Parameter> {
    if matches!(parameter.passed, Passed::Rest | Passed::OtherNames) {
        return new.parameters.iter().find(|it| it.passed == parameter.passed);
    }
    let plain = |it: &&Parameter| it.has_position() || it.has_name();
    let in_its_place = || {
        let at = positional(old).iter().position(|it| std::ptr::eq(*it, parameter))?;
        positional(new)
            .get(at)
            .copied()
            .filter(|new| old.parameters.iter().all(|it| it.name != new.name || it.name.is_empty()))
    };
    new.parameters
        .iter()
        .filter(plain)
        .find(|it| it.name == parameter.name && !it.name.is_empty())
        .or_else(in_its_place)
}

fn between(old: &Signature, new: &Signature, calling: Calling) -> Vec<Mismatch> {
    use ChangeKind::*;
    let mut found = Vec::new();
    let mut note = |kind, parameter: &SmolStr, values: [&Option<SmolStr>; 2]| {
        found.push(Mismatch {
            kind,
            part: parameter.clone(),
            values: values.map(|it| it.clone().unwrap_or_default()),
        });
    };
    let place = |signature, parameter: &Parameter| {
        positional(signature).iter().position(|it| std::ptr::eq(*it, parameter))
    };
    let pairs: Vec<_> = old.parameters.iter().map(|it| (it, counterpart(it, old, new))).collect();
    let is_added =
        |it: &Parameter| !pairs.iter().any(|(_, now)| now.is_some_and(|now| std::ptr::eq(now, it)));
    let (mut has_shifted, none) = (false, [&None, &None]);
    for &(was, now) in &pairs {
        let Some(now) = now else {
            let is_last = place(old, was).is_none_or(|at| at >= positional(new).len());
            let is_absorbed = (!was.has_position() || is_last && takes(new, Passed::Rest))
                && (!was.has_name() || takes(new, Passed::OtherNames))
                && (was.has_position() || was.has_name());
            let is_absorbed =
                is_absorbed || calling.checks_types && was.passed == Passed::OtherNames;
            if !is_absorbed && (calling.checks_count || !is_last) {
                note(ParameterRemoved, &was.name, none);
                has_shifted |= was.has_position();
            }
            continue;
        };
        // Other names that are newly taken may be there for the old one.
        let takes_old_name = takes(new, Passed::OtherNames)
            && !takes(old, Passed::OtherNames)
            && was.default == now.default
            && !now.is_required();
        if was.has_name() && was.name != now.name && !takes_old_name {
            // With another default, it is rather another parameter.
            let is_another = was
                .default
                .as_ref()
                .zip(now.default.as_ref())
                .is_some_and(|(a, b)| !is_same_value(a, b));
            let kind = if is_another { ParameterRemoved } else { ParameterRenamed };
            note(kind, &was.name, [&None, &Some(now.name.clone())]);
            if is_another {
                continue;
            }
        } else if (was.has_position() && !now.has_position()) || (was.has_name() && !now.has_name())
        {
            let how = if now.has_name() { "name" } else { "position" };
            note(PassingChanged, &was.name, [&None, &Some(how.into())]);
            has_shifted = true;
        }
        if was.is_optional && now.is_required() {
            note(ParameterRequired, &now.name, [&was.default, &None]);
        } else if was
            .default
            .as_ref()
            .zip(now.default.as_ref())
            .is_some_and(|(a, b)| !is_same_value(a, b))
        {
            note(DefaultChanged, &now.name, [&was.default, &now.default]);
        }
        if calling.checks_types
            && was.ty.as_ref().zip(now.ty.as_ref()).is_some_and(|(a, b)| !holds(b, a))
        {
            note(ParameterType, &now.name, [&was.ty, &now.ty]);
        }
    }
    // The keys of an object whose type was not spelt out are not known to be new.
    let had_any_key = calling.checks_types && takes(old, Passed::OtherNames);
    let is_added = |it: &Parameter| is_added(it) && (it.has_position() || !had_any_key);
    for now in new.parameters.iter().filter(|it| it.is_required() && is_added(it)) {
        note(ParameterAdded, &now.name, none);
        has_shifted = true;
    }
    let has_moved = |(was, now): &&(&Parameter, Option<&Parameter>)| {
        place(old, was).zip(now.and_then(|it| place(new, it))).is_some_and(|(a, b)| a != b)
    };
    if let Some((was, _)) = pairs.iter().find(has_moved).filter(|_| !has_shifted) {
        note(ParametersReordered, &was.name, none);
    }
    if old.is_async != new.is_async {
        note(AsyncChanged, &SmolStr::default(), [&None, &new.is_async.then(|| "async".into())]);
    } else if let (Some(was), Some(now)) = (&old.returns, &new.returns)
        && !holds(was, now)
        && !NOTHING.contains(&was.as_str())
    {
        note(ReturnType, &SmolStr::default(), [&old.returns, &new.returns]);
    }
    found
}
