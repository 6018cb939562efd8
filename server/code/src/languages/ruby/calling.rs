//! Where Ruby takes or refuses a call by rules of its own.

use forewarn_base::TextRange;

use crate::facts::{Arguments, Passed, Signature, Visibility};
use crate::{File, Found};

/// Keywords reach a method that takes none as one more argument, a hash.
pub(super) fn as_passed(call: &Arguments, versions: [&[&Signature]; 2]) -> Arguments {
    let takes_names = |it: &&Signature| {
        it.parameters.iter().any(|it| it.has_name() || it.passed == Passed::OtherNames)
    };
    let has_room = |it: &&Signature| {
        it.parameters.len() > call.positional.len()
            || it.parameters.iter().any(|it| it.passed == Passed::Rest)
    };
    let [before, after] = versions;
    let is_packed = !after.iter().any(takes_names)
        && (!before.iter().any(takes_names) || after.iter().any(has_room));
    let mut call = call.clone();
    if is_packed && !call.named.is_empty() {
        call.named.clear();
        call.positional.push(Default::default());
    }
    call
}

/// What is private may be used from any file, but with no receiver.
pub(super) fn is_refused(user: &File, name: TextRange, found: &Found<'_>) -> bool {
    let before = user.text[..name.start].trim_end_matches(' ');
    found.visibility == Some(Visibility::Internal)
        && found.symbols().all(|it| it.file.path != user.path)
        && (before.ends_with("::") || (before.ends_with('.') && !before.ends_with("self.")))
}
