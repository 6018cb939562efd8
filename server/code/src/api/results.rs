//! How a call takes the result of a function whose return type changed.

use super::spelt::{enclosed, split};
use crate::File;
use crate::facts::Arguments;

/// Why a call no longer compiles, where the language counts results.
pub(super) fn refusal(call: &Arguments, [old, new]: [&str; 2]) -> Option<String> {
    let count =
        |ty: &str| enclosed(&ty.replace("<-", ""), "(", ')').map_or(1, |it| split(it, ",").len());
    let (taken, given) = (usize::from(call.results?), count(new));
    (given != count(old) && given != taken).then(|| match (taken, given) {
        (_, 0) => "takes a result, and gets none".to_owned(),
        _ if taken < given => format!("takes {taken} of {given} results"),
        _ => format!("takes {taken} results, and gets {given}"),
    })
}

/// Whether the statement at an offset is new, as far as its lines up to there tell.
pub(super) fn is_rewritten(before: &File, file: &File, offset: usize) -> bool {
    const MOST_LINES: usize = 4;
    if before.text == file.text {
        return false;
    }
    let start = file.text[..offset].rfind('\n').map_or(0, |it| it + 1);
    let goes_on = |line: &&str| line.trim_end().ends_with(['=', '(']);
    let above = file.text[..start].lines().rev().take(MOST_LINES).take_while(goes_on);
    let letters = |line| str::chars(line).filter(|it| !it.is_whitespace());
    let is_new = |line| before.text.lines().all(|old| letters(old).ne(letters(line)));
    file.text[start..].lines().take(1).chain(above).any(is_new)
}
