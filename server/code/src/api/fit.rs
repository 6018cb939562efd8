//! Whether a call fits a signature.

use super::signature::{counterpart, positional, takes};
use crate::Calling;
use crate::facts::{Arguments, Passed, Signature};

/// Why the call is refused, as a clause.
pub(super) fn refusal(call: &Arguments, signature: &Signature, calling: Calling) -> Option<String> {
    let by_position = positional(signature);
    let given = call.positional.len();
    let takes_name =
        |name: &str| signature.parameters.iter().any(|it| it.has_name() && it.name == name);
    if calling.checks_count {
        if let Some(name) = call
            .named
            .iter()
            .find(|it| !takes_name(it))
            .filter(|_| !takes(signature, Passed::OtherNames))
        {
            return Some(format!("passes `{name}` by name"));
        }
        if given > by_position.len() && !takes(signature, Passed::Rest) {
            return Some(format!(
                "passes {given} by position, where it takes {}",
                by_position.len()
            ));
        }
        if let Some(twice) =
            by_position.iter().take(given).find(|it| it.has_name() && call.named.contains(&it.name))
        {
            return Some(format!("passes `{}` twice", twice.name));
        }
    }
    let is_given = |name| {
        call.named.contains(name) || by_position.iter().take(given).any(|it| it.name == *name)
    };
    let missing = signature.parameters.iter().find(|it| it.is_required() && !is_given(&it.name));
    let missing = missing.filter(|it| it.has_position() || !call.hides_names);
    missing.filter(|_| !call.is_open).map(|it| format!("does not pass `{}`", it.name))
}

/// The first argument that now lands in another parameter, and is not named like that one.
pub(super) fn shift(call: &Arguments, old: &Signature, new: &Signature) -> Option<String> {
    let places = call.positional.iter().zip(positional(old).into_iter().zip(positional(new)));
    let mut moved = places.filter(|(_, (was, now))| {
        !counterpart(was, old, new).is_some_and(|it| std::ptr::eq(it, *now))
    });
    let (_, (was, now)) = moved.find(|(argument, (_, now))| **argument != now.name)?;
    Some(format!("passes `{}` where `{}` now is", was.name, now.name))
}

pub(super) fn passes(call: &Arguments, signature: &Signature, name: &str) -> bool {
    call.named.iter().any(|it| it == name)
        || positional(signature).iter().take(call.positional.len()).any(|it| it.name == name)
}
