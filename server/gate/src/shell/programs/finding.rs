//! Programs that name files for others to work on: ls, grep and xargs.

use std::path::Path;

use super::Call;
use super::pattern::{Flavour, compile};
use crate::shell::options::Options;
use crate::shell::text::{UNKNOWN, file_name, is_known, matches_glob};
use crate::shell::walk::{Done, Plumbing, Status, Walker};

const GREP_VALUED: &str = "-e -f -m -A -B -C -g -t -T --regexp --file --include --exclude \
                           --exclude-dir --glob --type --max-count --context";

impl Walker<'_> {
    pub(super) fn finding(&mut self, call: &Call<'_>) -> Option<Done> {
        let wanted = call.plumbing.wants_output.then_some(());
        let (names, status) = match call.program {
            "ls" => (wanted.and_then(|()| self.ls(&call.options(""))), Status::default()),
            "find" => return Some(self.find(call)),
            "xargs" => return Some(self.xargs(call)),
            "grep" | "egrep" | "fgrep" | "rg" | "ag" => (self.grep(call), Status::answer(None)),
            _ => return None,
        };
        Some(Done { status, ..listing(names) })
    }

    fn ls(&self, options: &Options<'_>) -> Option<Vec<String>> {
        let names = if options.operands.is_empty() { &["."][..] } else { &options.operands };
        let folder = |name: &&str| self.path(name).filter(|it| self.draft.is_folder(it));
        match (names.iter().find_map(folder), names.len()) {
            _ if !options.has_only("-1") => None,
            (None, _) => Some(names.iter().map(|it| it.to_string()).collect()),
            (Some(dir), 1) => Some(
                self.draft.names_in(&dir).into_iter().filter(|it| !it.starts_with('.')).collect(),
            ),
            _ => None,
        }
    }

    /// The project's files under a folder, spelled from how that is.
    pub(super) fn files_named(&mut self, root: &str) -> Option<Vec<String>> {
        let dir = self.path(root)?;
        if !self.draft.is_folder(&dir) {
            return Some(vec![root.to_owned()]);
        }
        // Walking a home folder or a whole disk would hold the agent up.
        let project = self.project()?;
        let files = dir.starts_with(project).then(|| self.draft.files_under(&dir))?;
        let spell = |it: &Path| Some(Path::new(root).join(it.strip_prefix(&dir).ok()?));
        let names = files.iter().filter_map(|it| spell(it));
        self.spend(files.len() * 64).then(|| names.map(|it| it.display().to_string()).collect())
    }

    fn xargs(&mut self, call: &Call<'_>) -> Done {
        let (options, command) = Options::leading(call.args, "-I -n -P -L -d -a -s -E --max-args");
        let mut command: Vec<&str> = command.iter().map(String::as_str).collect();
        let hole = options.value("-I").unwrap_or("{}");
        let is_by_line = options.has("-I -0 -d --null");
        if !options.has("-I") {
            command.push(hole);
        }
        let items = call.input().split(|it: char| it == '\n' || !is_by_line && it.is_whitespace());
        let items = items.filter(|it| !it.is_empty()).map(str::to_owned).collect();
        if command[..] != [hole] {
            self.run_over(call, &command, hole, items);
        }
        Done::unknown(Status::answer(None))
    }

    /// Where the program takes many files, it gets them all at once.
    pub(super) fn run_over(
        &mut self,
        call: &Call<'_>,
        command: &[&str],
        hole: &str,
        items: Vec<String>,
    ) {
        let Some((last, start)) = command.split_last() else { return };
        let takes_many = *last == hole && !start.iter().any(|it| it.contains(hole));
        let size = if takes_many { items.len().max(1) } else { 1 };
        for items in items.chunks(size) {
            let mut argv: Vec<String> =
                command.iter().map(|it| it.replace(hole, &items[0])).collect();
            argv.extend_from_slice(&items[1..]);
            let plumbing = Plumbing { input: None, ..call.plumbing };
            self.subshell(|walker| walker.run(&argv, &argv, plumbing));
        }
    }

    /// The lines or the files' names that it prints.
    fn grep(&mut self, call: &Call<'_>) -> Option<Vec<String>> {
        let mut options = call.options(GREP_VALUED);
        let mut patterns = options.values("-e --regexp");
        if patterns.is_empty() && !options.has("-f --file --files") && !options.operands.is_empty()
        {
            patterns.push(options.operands.remove(0));
        }
        let flavour = match call.program {
            _ if options.has("-F") => Flavour::Fixed,
            "grep" if !options.has("-E -P") => Flavour::Basic,
            "fgrep" => Flavour::Fixed,
            _ => Flavour::Perl,
        };
        let lists = options.has("-l --files-with-matches");
        let plumbing =
            Plumbing { wants_output: call.plumbing.wants_output && !lists, ..call.plumbing };
        let text = self.operands_or_input(&Call { plumbing, ..*call }, &options.operands).text;
        let is_understood = options.has_only("-e -E -F -P -i -I -v -r -R -l -Z --include --null");
        let ([pattern], true) = (&patterns[..], is_understood && call.plumbing.wants_output) else {
            return None;
        };
        let pattern = compile(pattern, flavour, options.has("-i"))?;
        let fits = |line: &&str| pattern.is_match(*line).is_ok_and(|it| it != options.has("-v"));
        if !lists {
            let is_plain = is_known(&text) && options.operands.len() < 2;
            return is_plain
                .then(|| text.split_terminator('\n').filter(fits).map(Into::into).collect());
        }
        let (mut found, included) = (Vec::new(), options.values("--include"));
        for root in if options.operands.is_empty() { &["."][..] } else { &options.operands } {
            for name in self.files_named(root)? {
                if included.is_empty()
                    || included.iter().any(|it| matches_glob(it, file_name(&name)))
                {
                    let path = self.path(&name).filter(|_| self.budget > 0)?;
                    let text = self.text_of(&path).unwrap_or_default();
                    found.extend(text.lines().any(|it| fits(&it)).then_some(name));
                }
            }
        }
        Some(found)
    }
}

pub fn listing(lines: Option<Vec<String>>) -> Done {
    let text = lines.map(|lines| lines.into_iter().map(|it| it + "\n").collect());
    Done::printing(text.unwrap_or(UNKNOWN.to_owned()))
}
