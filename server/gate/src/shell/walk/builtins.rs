//! The commands that change the shell itself.

use super::{Done, Status, Walker};
use crate::shell::options::Options;
use crate::shell::programs::Call;
use crate::shell::syntax::is_name;
use crate::shell::text::{UNKNOWN, is_known};

impl Walker<'_> {
    pub fn builtin(&mut self, call: &Call<'_>) -> Option<Done> {
        let operands = call.options("").operands;
        let status = match call.program {
            "cd" | "chdir" => self.change_dir(operands.first().copied()),
            "pushd" => {
                self.scope.pushed_dirs.push(self.scope.dir.clone());
                self.change_dir(operands.first().copied())
            }
            "popd" => {
                if let Some(dir) = self.scope.pushed_dirs.pop() {
                    self.scope.dir = dir;
                }
                Status::default()
            }
            "export" | "local" | "declare" | "readonly" | "typeset" => {
                self.assign(call.args);
                Status::default()
            }
            "read" | "unset" | "mapfile" | "readarray" | "getopts" => {
                let value = if call.program == "unset" { "" } else { UNKNOWN };
                operands.iter().for_each(|name| self.set_variable(name, vec![value.into()]));
                Status::default()
            }
            "shift" => {
                let count = operands.first().and_then(|it| it.parse().ok()).unwrap_or(1);
                self.set_variable("@", self.variable("@").into_iter().skip(count).collect());
                Status::default()
            }
            "set" => {
                self.set_options(call.args);
                Status::default()
            }
            "eval" => return Some(self.text(&call.args.join(" "), call.plumbing)),
            "exit" | "return" => self.exit(call.program == "exit", operands.first().copied()),
            "true" | ":" => Status::answer(Some(true)),
            "false" => Status::answer(Some(false)),
            "test" | "[" => Status::answer(self.test(call.args)),
            _ => return None,
        };
        Some(Done { status, ..Done::default() })
    }

    pub fn change_dir(&mut self, name: Option<&str>) -> Status {
        let dir = match name {
            None => self.home.map(ToOwned::to_owned),
            Some("-") => self.scope.previous_dir.clone(),
            Some(name) => self.path(name),
        };
        let succeeds = dir.as_ref().is_some_and(|it| self.draft.exists(it)).then_some(true);
        self.scope.previous_dir = std::mem::replace(&mut self.scope.dir, dir);
        Status { succeeds, ..Status::default() }
    }

    /// Takes the `NAME=value` words at the start, and gives what follows them.
    pub fn assign<'w>(&mut self, mut words: &'w [String]) -> &'w [String] {
        while let Some((name, value)) = words.first().and_then(|it| it.split_once('='))
            && is_name(name)
        {
            self.set_variable(name, vec![value.to_owned()]);
            words = &words[1..];
        }
        words
    }

    /// The flags of `set`, or of a shell.
    pub fn set_options(&mut self, args: &[String]) {
        for (index, arg) in args.iter().enumerate().filter(|it| it.1.starts_with(['-', '+'])) {
            let (options, is_on) = (format!("-{}", &arg[1..]), arg.starts_with('-'));
            let words = [options, args.get(index + 1).cloned().unwrap_or_default()];
            let options = Options::of(&words, "-o");
            if options.has("-e") || options.value("-o") == Some("errexit") {
                self.scope.stops_at_failure = is_on;
            }
            if options.value("-o") == Some("pipefail") {
                self.scope.has_pipefail = is_on;
            }
        }
    }

    fn exit(&mut self, ends_shell: bool, code: Option<&str>) -> Status {
        let succeeds = code.and_then(|it| it.parse::<i32>().ok()).map(|it| it == 0);
        self.scope.has_exited = ends_shell;
        self.scope.may_have_left |= succeeds != Some(false) || !ends_shell;
        Status { is_fatal: ends_shell, ..Status::answer(succeeds) }
    }

    /// A file that is missing may yet be made by a program that came before.
    fn test(&self, args: &[String]) -> Option<bool> {
        let mut words: Vec<&str> = args.iter().map(String::as_str).collect();
        words.pop_if(|it| *it == "]");
        let is_negated = words.first() == Some(&"!");
        let holds = match words[usize::from(is_negated)..] {
            _ if !words.iter().all(|it| is_known(it)) => return None,
            ["-e" | "-f" | "-d", name] => self.draft.exists(&self.path(name)?).then_some(true)?,
            _ if self.scope.has_guessed => return None,
            ["-z", text] => text.is_empty(),
            ["-n", text] | [text] => !text.is_empty(),
            [_, _, pattern] if pattern.contains(['*', '?', '[']) => return None,
            [a, "=" | "==" | "-eq", b] => a == b,
            [a, "!=" | "-ne", b] => a != b,
            _ => return None,
        };
        Some(holds != is_negated)
    }
}
