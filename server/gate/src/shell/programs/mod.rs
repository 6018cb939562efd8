//! What programs read, write and print, and which other programs they start.

mod files;
mod filters;
mod find;
mod finding;
mod git;
mod inline;
mod make;
mod patches;
mod pattern;
mod powershell;
mod printing;
mod scripts;
mod sed;
mod shells;
mod wrappers;

use super::options::Options;
use super::text::{UNKNOWN, file_name, is_among, is_known};
use super::walk::{Done, Plumbing, Status, Walker};
use super::{Invocation, judge};
use crate::Purpose;

/// One program with its arguments.
pub struct Call<'a> {
    /// With no folder, version or extension.
    pub program: &'a str,
    /// As it was written.
    pub spelled: &'a str,
    pub args: &'a [String],
    /// The whole command, with any wrappers.
    pub line: &'a [String],
    pub plumbing: Plumbing<'a>,
}

impl<'a> Call<'a> {
    pub fn options(&self, valued: &str) -> Options<'a> {
        Options::of(self.args, valued)
    }

    pub fn input(&self) -> &'a str {
        self.plumbing.input.map_or(UNKNOWN, |it| &it.text)
    }

    pub fn has(&self, words: &str) -> bool {
        self.args.iter().any(|arg| is_among(arg, words))
    }

    /// Whether it only prints its help or its version.
    pub fn asks_for_help(&self) -> bool {
        // Elsewhere `-h` is often a host, and `--version` may take one.
        let is_last = |words| self.args.last().is_some_and(|it| is_among(it, words));
        self.has("--help -help")
            || is_last("-h --version -version")
            || self.args.first().is_some_and(|it| it == "help")
            || self.args.len() == 1 && is_last("version -V")
            || self.args == ["-v"]
                && is_among(self.program, "node npm pnpm yarn bun ruby php rails tsc")
    }
}

impl Walker<'_> {
    /// `line` is the command as a whole, of which `argv` may be what a wrapper starts.
    pub fn run(&mut self, argv: &[String], line: &[String], plumbing: Plumbing<'_>) -> Done {
        let Some((spelled, args)) = argv.split_first() else { return Done::default() };
        let call = &Call { program: program_name(spelled), spelled, args, line, plumbing };
        self.spend(argv.len() * 16);
        self.step(|walker| {
            (walker.cmdlet(call))
                .or_else(|| walker.builtin(call))
                .or_else(|| walker.printing(call))
                .or_else(|| walker.filter(call))
                .or_else(|| walker.sed(call))
                .or_else(|| walker.finding(call))
                .or_else(|| walker.file_tool(call))
                .or_else(|| walker.patch_tool(call))
                .or_else(|| walker.git(call))
                .or_else(|| walker.ours(call))
                .or_else(|| walker.shell(call))
                .or_else(|| walker.wrapper(call))
                .or_else(|| walker.package_script(call))
                .or_else(|| walker.make(call))
                .unwrap_or_else(|| walker.other(call))
        })
    }

    /// What `call` starts in turn.
    fn run_for(&mut self, call: &Call<'_>, argv: &[impl AsRef<str>]) -> Done {
        let argv: Vec<String> = argv.iter().map(|it| it.as_ref().to_owned()).collect();
        self.run(&argv, call.line, call.plumbing)
    }

    fn other(&mut self, call: &Call<'_>) -> Done {
        if call.asks_for_help() {
            return Done::unknown(Status::default());
        }
        let objection = judge::destroys(self, call);
        self.object(objection);
        self.written_by_flags(call);
        self.inline_code(call);
        self.record(call, judge::purposes(call))
    }

    /// A call with no purpose only looks around, and is left out.
    pub fn record(&mut self, call: &Call<'_>, purposes: Vec<Purpose>) -> Done {
        if purposes.is_empty() {
            return Done::unknown(Status::answer(None));
        }
        self.spend(self.expanded.len() * 4);
        let command = judge::redacted(call.line, &self.expanded);
        let invocation =
            Invocation { command, purposes, shares_success: false, shares_failure: false };
        self.reading.invocations.push(invocation);
        self.edits_before.push(self.draft.edits);
        Done::unknown(Status::of(self.edits_before.len() - 1))
    }
}

/// `python` for `/usr/bin/python3.12`, and `prisma` for `prisma@latest`.
pub fn program_name(spelled: &str) -> &str {
    let name = file_name(spelled);
    let name =
        name.split(['@', ':']).next().filter(|it| is_known(it) && !it.is_empty()).unwrap_or(name);
    let name =
        [".exe", ".cmd", ".bat", ".phar"].iter().fold(name, |it, end| it.trim_end_matches(end));
    match name.trim_end_matches(|it: char| it.is_ascii_digit() || it == '.') {
        "python" | "py" | "pypy" => "python",
        "pip" => "pip",
        "gsed" => "sed",
        "gmake" => "make",
        "mvnw" => "mvn",
        "gradlew" => "gradle",
        "py.test" => "pytest",
        "sequelize-cli" => "sequelize",
        "manage.py" | "django-admin" | "django" => "manage.py",
        "typeorm-ts-node-commonjs" | "typeorm-ts-node-esm" => "typeorm",
        "doctrine-migrations" | "console" => "console",
        _ => name,
    }
}
