//! The commands by which an agent could get out of a pairing mode.

use super::Mode;

/// Whether these arguments of `forewarn` leave or loosen the `active` mode, or decide for the person.
pub fn is_escape(args: &[String], active: Option<Mode>) -> bool {
    let Some(active) = active else { return false };
    let (mut args, mut words) = (args.iter().map(String::as_str), Vec::new());
    while let Some(arg) = args.next() {
        match arg {
            "--" => break,
            "--help" | "-h" => return false,
            "--format" | "--session" | "--decision" | "--follow-up" => drop(args.next()),
            _ if arg.starts_with('-') => {}
            _ => words.push(arg),
        }
    }
    let ["pair", action, ..] = words[..] else { return false };
    matches!(action, "pause" | "resume" | "done" | "next")
        || Mode::ALL.iter().any(|it| it.name() == action && *it != active)
}
