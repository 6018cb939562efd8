//! What git does to the working tree. Restoring a file from git counts as no change.

use std::path::Path;

use super::Call;
use super::finding::listing;
use crate::shell::options::Options;
use crate::shell::text::matches_glob;
use crate::shell::walk::{Done, Status, Walker, Whole};

impl Walker<'_> {
    pub(super) fn git(&mut self, call: &Call<'_>) -> Option<Done> {
        (call.program == "git").then(|| self.subshell(|walker| walker.git_command(call)))
    }

    fn git_command(&mut self, call: &Call<'_>) -> Done {
        let (global, rest) = Options::leading(call.args, "-C -c --git-dir --work-tree");
        for dir in global.values("-C") {
            self.change_dir(Some(dir));
        }
        let Some((verb, args)) = rest.split_first() else { return Done::default() };
        let options = Options::of(args, "-p --directory --exclude --include");
        let mut done = Done::unknown(Status::default());
        match (verb.as_str(), &options.operands[..]) {
            _ if options.has("-n -h --dry-run --cached --help") && verb != "diff" => {}
            ("mv", _) => self.transfer("mv", &options),
            ("rm", names) => self.remove(names),
            ("apply", _) if options.has("--check --stat --numstat") && !options.has("--apply") => {}
            ("apply", names) => {
                let diff = self.patch_text(call, names);
                let strip = options.value("-p").and_then(|it| it.parse().ok()).unwrap_or(1);
                self.apply_diff(&diff, Some(strip), None, options.has("-R --reverse"));
            }
            ("rev-parse", []) if options.has("--show-toplevel") => {
                if let Some(top) = self.folder_with(".git") {
                    done.output.text = format!("{}\n", top.display());
                }
            }
            ("show", [object]) if let Some((_, name)) = object.split_once(':') => {
                let top = self.folder_with(".git").filter(|_| !name.starts_with('.'));
                let path = top.map(|it| it.join(name)).or_else(|| self.path(name));
                done.output.wholes.extend(path.map(Whole::Committed));
            }
            ("ls-files", patterns) if call.plumbing.wants_output && options.has_only("-z") => {
                let fits = |name: &String| {
                    let fits =
                        |it: &&str| Path::new(name).starts_with(it) || matches_glob(it, name);
                    patterns.is_empty() || patterns.iter().any(fits)
                };
                let names = self.files_named(".").map(|names| {
                    names
                        .iter()
                        .map(|it| it.trim_start_matches("./").to_owned())
                        .filter(fits)
                        .collect()
                });
                return listing(names);
            }
            ("status" | "log" | "show" | "branch" | "add", _) => {}
            ("diff", _) if !options.has("--exit-code --quiet --check") => {}
            _ => done.status = Status::answer(None),
        }
        done
    }
}
