//! `find`, with its tests of names.

use super::Call;
use super::finding::listing;
use crate::shell::text::{UNKNOWN, file_name, is_among, is_known, matches_glob};
use crate::shell::walk::{Done, Status, Walker};

/// A folder is walked only for these, which may change what is found.
const CHANGERS: &str = "bash cp git gsed mv mysql perl psql rm sed sh sqlite3 truncate unlink";
const MOST_TESTS: usize = 100;

impl Walker<'_> {
    pub(super) fn find(&mut self, call: &Call<'_>) -> Done {
        let count = call.args.iter().take_while(|it| !it.starts_with(['-', '!', '('])).count();
        let (roots, rest) = call.args.split_at(count);
        let action = rest.iter().position(|it| is_among(it, "-exec -delete -print -print0"));
        let (tests, action) = rest.split_at(action.unwrap_or(rest.len()));
        // An action belongs to the last alternative alone.
        let last = tests.iter().rposition(|it| is_among(it, "-o -or"));
        let last = last.filter(|at| !action.is_empty() && !tests[*at..].iter().any(|it| it == ")"));
        let tests = &tests[last.map_or(0, |at| at + 1)..];
        let command: Vec<&str> = match action.first().map(String::as_str) {
            Some("-delete") => vec!["rm", "{}"],
            _ => action
                .iter()
                .skip(1)
                .map(String::as_str)
                .take_while(|it| !is_among(it, "; +"))
                .collect(),
        };
        let changes = command.first().is_some_and(|it| is_among(file_name(it), CHANGERS));
        let is_needed = changes || command.is_empty() && call.plumbing.wants_output;
        let mut found = is_needed.then(|| self.found(roots, tests)).flatten();
        for pruning in rest.windows(3).filter(|it| it[2] == "-prune").take(MOST_TESTS) {
            let is_kept = |name: &String| {
                name.match_indices('/').all(|(at, _)| {
                    Tests { rest: &pruning[..2], name: &name[..at], depth: 0 }.any() == Some(false)
                })
            };
            found.iter_mut().for_each(|names| names.retain(is_kept));
        }
        if command.is_empty() {
            return listing(found);
        }
        self.run_over(call, &command, "{}", found.unwrap_or(vec![UNKNOWN.into()]));
        Done::unknown(Status::default())
    }

    fn found(&mut self, roots: &[String], tests: &[String]) -> Option<Vec<String>> {
        if tests.len() > MOST_TESTS || !tests.iter().all(|it| is_known(it)) {
            return None;
        }
        let (mut found, here) = (Vec::new(), [".".to_owned()]);
        for root in if roots.is_empty() { &here } else { roots } {
            for name in self.files_named(root)? {
                let depth = name.get(root.trim_end_matches('/').len()..)?.matches('/').count();
                let passes = Tests { rest: tests, name: &name, depth }.any()?;
                found.extend(passes.then_some(name));
            }
        }
        Some(found)
    }
}

/// The tests that one file has yet to be put to. An answer is None if one is not understood.
struct Tests<'a> {
    rest: &'a [String],
    name: &'a str,
    depth: usize,
}

impl<'a> Tests<'a> {
    fn next(&mut self) -> Option<&'a str> {
        self.rest.split_off_first().map(String::as_str)
    }

    /// Up to and past a closing bracket.
    fn any(&mut self) -> Option<bool> {
        let (mut any, mut all, mut is_negated) = (false, true, false);
        while let Some(test) = self.next().filter(|it| *it != ")") {
            match test {
                "-o" | "-or" => (any, all) = (any || all, true),
                "!" | "-not" => is_negated = !is_negated,
                _ => all &= self.holds(test)? != std::mem::take(&mut is_negated),
            }
        }
        Some(any || all)
    }

    fn holds(&mut self, test: &str) -> Option<bool> {
        let base = file_name(self.name);
        Some(match test {
            "(" => self.any()?,
            "-a" | "-and" => true,
            "-name" => matches_glob(self.next()?, base),
            "-iname" => matches_glob(&self.next()?.to_lowercase(), &base.to_lowercase()),
            "-path" => matches_glob(self.next()?, self.name),
            "-type" => self.next()? == "f",
            "-maxdepth" => self.depth <= self.next()?.parse().ok()?,
            _ => return None,
        })
    }
}
