//! Programs that copy, move, make and remove files.

use std::path::PathBuf;

use super::Call;
use crate::Change;
use crate::shell::options::Options;
use crate::shell::text::{file_name, is_among, is_known};
use crate::shell::walk::{Done, Walker};

const RSYNC_VALUED: &str = "-e -f --exclude --include --filter --rsh --exclude-from --files-from";

impl Walker<'_> {
    pub(super) fn file_tool(&mut self, call: &Call<'_>) -> Option<Done> {
        let options = call.options(match call.program {
            "cp" | "mv" | "ln" => "-t -S --target-directory",
            "install" => "-t -m -o -g --target-directory --mode",
            "rsync" => RSYNC_VALUED,
            "touch" => "-t -d -r",
            "truncate" => "-s -r --size",
            "mkdir" => "-m",
            "rm" | "unlink" | "shred" | "trash" | "dd" => "",
            _ => return None,
        });
        let operands = &options.operands;
        match call.program {
            _ if options.has("--help --version --dry-run") => {}
            "rsync" if options.has("-n") => {}
            "mkdir" => self.make_folders(operands),
            "install" if options.has("-d") => self.make_folders(operands),
            "cp" | "mv" | "ln" | "install" | "rsync" => self.transfer(call.program, &options),
            "touch" => {
                for name in operands.iter().filter(|_| !options.has("-c")) {
                    let path = self.target(name).filter(|it| !self.draft.exists(it));
                    self.change(path, Change::Write(String::new()));
                }
            }
            "truncate" => {
                let empties = options.value("-s --size") == Some("0");
                let change = if empties { Change::Write(String::new()) } else { Change::Unknown };
                operands.iter().for_each(|name| self.change(self.subject(name), change.clone()));
            }
            "dd" => self.dd(call),
            _ => self.remove(operands),
        }
        Some(Done::default())
    }

    fn make_folders(&mut self, names: &[&str]) {
        for path in Vec::from_iter(names.iter().filter_map(|it| self.target(it))) {
            self.draft.add_folder(&path);
        }
    }

    pub(super) fn remove(&mut self, names: &[&str]) {
        for name in names {
            // A pattern that matched nothing is still here.
            self.change(self.subject(name).filter(|_| !name.contains('*')), Change::Delete);
        }
    }

    pub(super) fn transfer(&mut self, program: &str, options: &Options<'_>) {
        let folder = options.value("-t --target-directory").filter(|_| program != "rsync");
        let (to, sources) = match (folder, options.operands.split_last()) {
            (Some(folder), _) => (folder, &options.operands[..]),
            (None, Some((to, sources))) => (*to, sources),
            (None, None) => return,
        };
        let is_elsewhere = |name: &str| program == "rsync" && name.contains(':');
        let target = self.target(to).filter(|_| !is_elsewhere(to));
        let is_folder = target.as_ref().is_some_and(|it| self.draft.is_folder(it));
        let goes_inside = folder.is_some() || sources.len() > 1 || to.ends_with('/') || is_folder;
        for name in sources.iter().filter(|it| !it.contains('*')) {
            let is_content = name.ends_with("/.") || program == "rsync" && name.ends_with('/');
            let to = match goes_inside && !is_content && !options.has("-T") {
                true => target
                    .as_ref()
                    .filter(|_| is_known(file_name(name)))
                    .map(|it| it.join(file_name(name))),
                false => target.clone(),
            };
            let keeps = program != "rsync" && options.has("-n --no-clobber");
            if keeps && to.as_ref().is_some_and(|it| self.draft.exists(it)) {
                continue;
            }
            let from = self.path(name).filter(|_| !is_elsewhere(name));
            let is_link = program == "ln" && options.has("-s --symbolic");
            let is_filtered = program == "rsync" && options.has(RSYNC_VALUED);
            match (from, to) {
                (Some(from), Some(to)) if from == to => continue,
                (Some(from), Some(to)) if !is_link => self.copy(from, to, is_filtered),
                (_, to) => self.change(to, Change::Unknown),
            }
            if program == "mv" {
                self.remove(&[name]);
            } else if !is_link && !is_elsewhere(name) {
                self.read(name, false);
            }
        }
    }

    fn copy(&mut self, from: PathBuf, to: PathBuf, is_filtered: bool) {
        const MOST_FILES: usize = 200;
        if !self.draft.is_folder(&from) {
            return self.change(Some(to), Change::Copy { from, hunks: None });
        }
        // The folder is walked only if both are in the project.
        let project = self.project();
        let is_near = project.is_some_and(|it| from.starts_with(&it) && to.starts_with(&it));
        let files = (is_near && !is_filtered).then(|| self.draft.files_under(&from));
        self.draft.add_folder(&to);
        let Some(files) = files.filter(|it| it.len() <= MOST_FILES) else {
            return self.change(Some(to), Change::Unknown);
        };
        for file in files {
            let path = file.strip_prefix(&from).ok().map(|it| to.join(it));
            self.change(path, Change::Copy { from: file, hunks: None });
        }
    }

    fn dd(&mut self, call: &Call<'_>) {
        let operand = |key| call.args.iter().find_map(|it| it.strip_prefix(key));
        let text = self.operands_or_input(call, operand("if=").as_slice()).text;
        let Some(path) = operand("of=").and_then(|it| self.target(it)) else { return };
        let is_plain =
            |it: &String| ["if=", "of=", "bs=", "status="].iter().any(|key| it.starts_with(key));
        match operand("if=").and_then(|it| self.path(it)) {
            _ if !call.args.iter().all(is_plain) => self.change(Some(path), Change::Unknown),
            Some(from) => self.change(Some(path), Change::Copy { from, hunks: None }),
            None => self.draft.write(path, &text, false),
        }
    }

    /// Files that a program is told to put its result in.
    pub(super) fn written_by_flags(&mut self, call: &Call<'_>) {
        let (flags, others) = match call.program {
            "curl" => ("-o --output", "-H -d -X -u -A -F -w -b -c -e -m"),
            "wget" => ("-O --output-document", ""),
            "pg_dump" | "pg_dumpall" => ("-f --file", "-h -p -U -d -t -n -F -T -N"),
            "mysqldump" | "mariadb-dump" => ("--result-file", ""),
            "prisma" if call.has("diff") => ("-o --output", ""),
            program if is_among(program, "dos2unix unix2dos ed") => {
                let names = call.options("").operands;
                return names.iter().for_each(|it| self.change(self.subject(it), Change::Unknown));
            }
            _ => return,
        };
        for name in call.options(&format!("{flags} {others}")).values(flags) {
            self.change(self.target(name), Change::Unknown);
        }
    }
}
