//! Tables of commands. `[label]` starts a section, and each other line is a pattern:
//!
//! | Word | Matches |
//! |---|---|
//! | The first | The program |
//! | `verb` | The next operand. Flags, and what may be their values, are passed over. |
//! | `..` | Any operands |
//! | `$` | The end of the operands |
//! | `-flag`, `+word` | Such an argument, anywhere |
//! | `!word` | No such argument |
//!
//! `a|b` is either, and `*` in a word is any text.

use crate::shell::options::is_flag;
use crate::shell::programs::Call;
use crate::shell::text::matches_glob;

/// The label of each row that matches.
pub fn matching<'t>(table: &'t str, call: &Call<'_>) -> impl Iterator<Item = &'t str> {
    let mut label = "";
    table.lines().filter_map(move |line| {
        if let Some(name) = line.strip_prefix('[') {
            label = name.trim_end_matches(']');
        }
        let (programs, pattern) = line.split_once(' ').unwrap_or((line, ""));
        let is_ours = !line.is_empty()
            && !line.starts_with(['#', '['])
            && programs.split('|').any(|it| it == call.program);
        (is_ours && fits(pattern, call.args)).then_some(label)
    })
}

fn fits(pattern: &str, args: &[String]) -> bool {
    let has = |word: &str| args.iter().any(|arg| is_one_of(arg, word));
    let (mut rest, mut skips_any) = (args, false);
    for word in pattern.split_whitespace() {
        let holds = if let Some(word) = word.strip_prefix('!') {
            !has(word)
        } else if word.starts_with(['-', '+']) {
            has(word.trim_start_matches('+'))
        } else if word == ".." {
            skips_any = true;
            true
        } else if word == "$" {
            candidates(rest, false).all(|(at, _)| may_be_value(rest, at))
        } else {
            let skips_any = std::mem::take(&mut skips_any);
            let found = candidates(rest, skips_any).find(|it| is_one_of(it.1, word));
            found.map(|(at, _)| rest = &rest[at + 1..]).is_some()
        };
        if !holds {
            return false;
        }
    }
    true
}

/// The operands, up to the first that is surely no flag's value.
fn candidates(args: &[String], takes_all: bool) -> impl Iterator<Item = (usize, &String)> {
    let mut is_over = false;
    let operands = args.iter().enumerate().filter(|it| !is_flag(it.1) && !it.1.starts_with('+'));
    operands.take_while(move |(at, _)| {
        !std::mem::replace(&mut is_over, !takes_all && !may_be_value(args, *at))
    })
}

fn may_be_value(args: &[String], at: usize) -> bool {
    args[..at].last().is_some_and(|it| is_flag(it) && !it.contains('='))
}

fn is_one_of(arg: &str, word: &str) -> bool {
    let name = match arg.split_once('=') {
        Some((_, "false")) => return false,
        Some((name, _)) if is_flag(name) => name,
        _ => arg,
    };
    word.split('|').any(|it| matches_glob(it, name) || matches_glob(it, arg))
}
