//! Programs whose output follows from their arguments.

use super::Call;
use crate::shell::text::{SOME_TIME, UNKNOWN, file_name, is_known, unescaped};
use crate::shell::walk::{Done, Walker};

impl Walker<'_> {
    pub(super) fn printing(&mut self, call: &Call<'_>) -> Option<Done> {
        let line = |text: Option<&str>| format!("{}\n", text.unwrap_or(UNKNOWN));
        let first = call.args.iter().map(String::as_str).find(|it| *it != "--");
        Some(Done::printing(match call.program {
            "echo" => echo(call.args),
            "printf" => printf(call.args).unwrap_or(UNKNOWN.into()),
            "date" if call.args.iter().any(|it| it.contains('/')) => line(None),
            "date" => line(Some(SOME_TIME)),
            "pwd" => line(self.path(".").as_ref().and_then(|it| it.to_str())),
            "realpath" => {
                line(first.and_then(|it| self.path(it)).as_ref().and_then(|it| it.to_str()))
            }
            "dirname" => line(first.filter(|it| is_known(it)).map(parent)),
            "basename" => {
                let suffix = call.args.get(1).map_or("", String::as_str);
                let name = first.filter(|it| !it.starts_with('-')).map(file_name);
                line(name.map(|it| it.strip_suffix(suffix).unwrap_or(it)))
            }
            "mktemp" => {
                let name = self.temporary_file();
                if call.options("").has("-d") {
                    self.draft.add_folder(name.as_ref());
                }
                line(Some(&name))
            }
            "sleep" | "wait" | "trap" | "shopt" | "umask" | "alias" | "clear" => String::new(),
            _ => return None,
        }))
    }
}

fn parent(path: &str) -> &str {
    match path.trim_end_matches('/').rsplit_once('/') {
        None => ".",
        Some(("", _)) => "/",
        Some((parent, _)) => parent,
    }
}

/// As bash has it.
fn echo(args: &[String]) -> String {
    let is_flag = |arg: &&String| {
        arg.strip_prefix('-')
            .is_some_and(|it| !it.is_empty() && it.chars().all(|it| "neE".contains(it)))
    };
    let (flags, words) = args.split_at(args.iter().take_while(is_flag).count());
    let (flags, text) = (flags.concat(), words.join(" "));
    let text = if flags.contains('e') { unescaped(&text) } else { text };
    if flags.contains('n') { text } else { text + "\n" }
}

fn printf(args: &[String]) -> Option<String> {
    let (format, values) = args[usize::from(args.first()? == "--")..].split_first()?;
    if format == "-v" || format.len().saturating_mul(values.len()) > 1 << 22 {
        return None;
    }
    let (mut text, mut values) = (String::new(), values.iter());
    loop {
        let (before, mut rest) = (values.len(), format.as_str());
        while let Some((plain, after)) = rest.split_once('%') {
            let (width, after) =
                after.split_at(after.bytes().take_while(u8::is_ascii_digit).count());
            let mut value = || values.next().map_or("", String::as_str);
            text.push_str(&unescaped(plain));
            text.push_str(&match (width, after.chars().next()?) {
                ("", '%') => "%".to_owned(),
                ("", 's') => value().to_owned(),
                ("", 'b') => unescaped(value()),
                (_, 'd') if width.is_empty() || width.starts_with('0') => {
                    let width = width.parse::<u8>().unwrap_or(0).into();
                    value().parse::<i64>().map_or(UNKNOWN.into(), |it| format!("{it:0width$}"))
                }
                _ => return None,
            });
            rest = &after[1..];
        }
        text.push_str(&unescaped(rest));
        if values.len() == 0 || values.len() == before {
            return Some(text);
        }
    }
}
