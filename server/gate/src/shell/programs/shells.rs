//! Programs that are given shell commands, as text or as a script.

use std::path::Path;

use super::Call;
use crate::Purpose;
use crate::shell::judge;
use crate::shell::options::Options;
use crate::shell::text::{file_name, is_among, is_known};
use crate::shell::walk::{Done, Plumbing, Status, Walker};

const SSH_VALUED: &str = "-p -i -o -l -F -J -L -R -D -E -b -c";

impl Walker<'_> {
    pub(super) fn shell(&mut self, call: &Call<'_>) -> Option<Done> {
        let after = |flags: &str| {
            let at = call.args.iter().position(|it| is_among(&it.to_lowercase(), flags))?;
            Some(call.args[at + 1..].join(" "))
        };
        let (text, is_remote) = match call.program {
            "sh" | "bash" | "zsh" | "dash" | "ksh" | "ash" => return self.posix_shell(call),
            "source" | "." => {
                self.read(call.args.first()?, false);
                return Some(Done::default());
            }
            "pwsh" | "powershell" => (after("-c -command")?, false),
            "cmd" => (after("/c //c")?, false),
            "su" => (call.options("-c --command -s").value("-c --command")?.to_owned(), false),
            "nix-shell" => {
                (call.options("--run --command").value("--run --command")?.into(), false)
            }
            "watch" => (Options::leading(call.args, "-n").1.join(" "), false),
            "ssh" => (Options::leading(call.args, SSH_VALUED).1.get(1..)?.join(" "), true),
            "fly" | "flyctl" => (call.options("-C --command").value("-C --command")?.into(), true),
            "concurrently" => {
                let commands = call.options("-n -c --names --prefix-colors").operands;
                let command = |it: &&str| format!("({})", it.replacen("npm:", "npm run ", 1));
                (commands.iter().map(command).collect::<Vec<_>>().join(" && "), false)
            }
            _ if is_script(call.spelled) => {
                return Some(self.script_file(call, call.spelled, call.args));
            }
            _ => return None,
        };
        Some(self.new_shell(|walker| {
            walker.scope.is_remote |= is_remote;
            walker.scope.is_powershell = is_among(call.program, "pwsh powershell cmd");
            match text.as_str() {
                "" => walker.text(call.input(), Plumbing::default()),
                text => walker.text(text, call.plumbing),
            }
        }))
    }

    fn posix_shell(&mut self, call: &Call<'_>) -> Option<Done> {
        let (options, rest) = Options::leading(call.args, "-o -O --rcfile");
        let (text, args, plumbing) = match rest.split_first() {
            _ if options.has("-n --help --version") => {
                return Some(Done::unknown(Status::answer(None)));
            }
            Some((text, args)) if options.has("-c") => {
                (text.as_str(), args.get(1..).unwrap_or_default(), call.plumbing)
            }
            Some((name, args)) if name != "-" && !options.has("-s") => {
                return Some(self.script_file(call, name, args));
            }
            _ => (call.input(), rest, Plumbing { input: None, ..call.plumbing }),
        };
        Some(self.new_shell(|walker| {
            walker.set_options(&call.args[..call.args.len() - rest.len()]);
            walker.set_variable("@", args.to_vec());
            walker.text(text, plumbing)
        }))
    }

    fn script_file(&mut self, call: &Call<'_>, name: &str, args: &[String]) -> Done {
        let path = self.path(name);
        let text = path.as_ref().and_then(|it| self.text_of(it)).filter(|it| is_known(it));
        let is_shell = |text: &String| {
            let first = text.lines().next().unwrap_or_default();
            !first.starts_with("#!") || first.split([' ', '/']).any(|it| it.ends_with("sh"))
        };
        let text = text.filter(is_shell).unwrap_or_default();
        let title = file_name(name).split('.').next().unwrap_or_default();
        let verb = args.first().filter(|it| it.chars().all(char::is_alphabetic));
        let title = verb.map_or(title.to_owned(), |verb| format!("{title} {verb}"));
        let walk = |walker: &mut Self| {
            walker.set_variable("@", args.to_vec());
            walker.set_variable("0", vec![name.to_owned()]);
            walker.text(&text, Plumbing::default())
        };
        if !text.is_empty() && path.is_some_and(|it| self.is_scratch(&it)) {
            return self.new_shell(walk);
        }
        self.follow(call, &[&title], walk)
    }

    /// A script that the agent has just written is as good as typed.
    fn is_scratch(&self, path: &Path) -> bool {
        let is_outside = || self.project().is_none_or(|it| !path.starts_with(it));
        self.draft.is_changed(path) || path.parent() == Some(Path::new("/tmp")) && is_outside()
    }

    /// Something of the project's, with a name. It is one run, for the purposes of its name and of
    /// what it starts.
    pub(super) fn follow(
        &mut self,
        call: &Call<'_>,
        names: &[&str],
        walk: impl FnOnce(&mut Self) -> Done,
    ) -> Done {
        if call.asks_for_help() || call.has("--dry-run") {
            return Done::unknown(Status::answer(None));
        }
        let (runs, objections) = (self.reading.invocations.len(), self.reading.objections.len());
        let expanded = self.expanded.len();
        let status = self
            .new_shell(|walker| {
                walker.scope.is_followed = true;
                walk(walker)
            })
            .status;
        let proven = status.proven.iter().filter_map(|it| self.reading.invocations.get(*it));
        let inner: Vec<_> = proven.flat_map(|it| it.purposes.clone()).collect();
        self.reading.invocations.truncate(runs);
        self.edits_before.truncate(runs);
        // What the script makes of its arguments does not make them secrets on the command line.
        self.expanded.truncate(expanded);
        // A test suite may well reset a database of its own, and each run would be questioned.
        if names.iter().all(|it| judge::is_test_suite(it)) {
            self.reading.objections.truncate(objections);
        }
        if self.reading.objections.len() == objections {
            // The verb may be an argument, as in `npm run migrate -- down`.
            let verb =
                call.args.iter().find(|it| is_among(it, "down drop reset rollback revert undo"));
            let title = |name: &&str| {
                format!("{name} {}", verb.filter(|it| it != name).map_or("", |it| it))
            };
            self.object(names.iter().find_map(|it| judge::destroys_by_name(&title(it))));
        }
        let named = names.iter().map(|it| judge::purpose_by_name(it));
        let purposes = judge::merged(named.chain(inner).chain([Purpose::Other]));
        self.record(call, if judge::only_lists(call) { vec![Purpose::Other] } else { purposes })
    }
}

/// Other programs are not opened, as they may be large binaries.
fn is_script(spelled: &str) -> bool {
    let folder = spelled.rsplit('/').nth(1);
    let is_in_scripts = folder.is_some_and(|it| is_among(it, "script scripts"));
    spelled.ends_with(".sh") || is_in_scripts && !file_name(spelled).contains('.')
}
