//! Lists, pipelines, redirections and simple commands.

use std::rc::Rc;

use super::{Done, Plumbing, Status, Stream, Walker, Whole};
use crate::shell::syntax::{
    Assignment, Chain, Command, Join, Part, Pipeline, Redirect, Script, Stage, Value, Word, bare,
};
use crate::shell::text::{UNKNOWN, is_among};

/// Programs that do nothing with their input but show some of it.
const VIEWERS: &str =
    "awk cat column cut egrep grep head jq less more nl rg sed sort tail tr uniq wc";

const MOST_STATUSES: usize = 16;

impl Walker<'_> {
    pub(super) fn script(&mut self, script: &Script, plumbing: Plumbing<'_>) -> Done {
        let mut done = Done::default();
        for chain in script {
            if self.scope.has_exited {
                break;
            }
            let is_doubtful = self.scope.may_have_left;
            let mut next = if chain.is_background {
                self.subshell(|walker| walker.chain(chain, plumbing));
                Done::unknown(Status::default())
            } else {
                self.chain(chain, plumbing)
            };
            if is_doubtful {
                (next.status.proven, next.status.passed) = Default::default();
            }
            self.keep_status("?", Some(&next.status));
            done = done.followed_by(next, Status::then);
        }
        done
    }

    pub(super) fn keep_status(&mut self, name: &str, status: Option<&Status>) {
        let statuses = Rc::make_mut(&mut self.scope.statuses);
        match status.filter(|_| !self.scope.is_in_doubt && statuses.len() < MOST_STATUSES) {
            Some(status) => statuses.insert(name.to_owned(), status.clone()),
            None => statuses.remove(name),
        };
    }

    /// What a word such as `$?` stands for.
    fn kept_status(&self, word: &Word) -> Option<Status> {
        let [Part::Variable { name, operation: None, .. }] = &word[..] else { return None };
        self.scope.statuses.get(name).cloned()
    }

    fn chain(&mut self, chain: &Chain, plumbing: Plumbing<'_>) -> Done {
        let mut done = Done { status: Status::answer(Some(true)), ..Done::default() };
        let start = self.scope.dir.clone();
        for (index, (join, pipeline)) in chain.links.iter().enumerate() {
            let runs = done.status.succeeds.map(|it| it == (*join == Join::And));
            if runs == Some(false) || self.scope.has_exited {
                continue;
            }
            // What follows `cd gone ||` starts from where the shell still is.
            let is_fallback = *join == Join::Or && self.is_in_missing_folder();
            let meant = is_fallback.then(|| std::mem::replace(&mut self.scope.dir, start.clone()));
            // `set -e` does not hold inside what is being tested.
            let is_tested = index + 1 < chain.links.len() || pipeline.is_negated;
            let is_lenient = is_tested && self.scope.stops_at_failure;
            self.scope.stops_at_failure &= !is_lenient;
            let was_in_doubt = self.scope.is_in_doubt;
            self.scope.is_in_doubt |= runs.is_none();
            if index > 0 {
                self.keep_status("?", None);
            }
            let mut next = self.pipeline(pipeline, plumbing);
            self.scope.is_in_doubt = was_in_doubt;
            next.status.is_fatal |= !is_tested && self.scope.stops_at_failure;
            self.scope.stops_at_failure |= is_lenient;
            if let Some(dir) = meant.filter(|_| self.scope.dir == start) {
                self.scope.dir = dir;
            }
            self.scope.has_exited &= runs.is_some();
            done = match join {
                Join::And => done.followed_by(next, Status::and),
                Join::Or => done.followed_by(next, Status::or),
            };
        }
        done
    }

    fn is_in_missing_folder(&self) -> bool {
        self.scope.dir.as_ref().is_none_or(|dir| !self.draft.exists(dir))
    }

    fn pipeline(&mut self, pipeline: &Pipeline, plumbing: Plumbing<'_>) -> Done {
        let mut done = match &pipeline.stages[..] {
            [only] => {
                let done = self.stage(only, plumbing);
                self.keep_status("PIPESTATUS[0]", None);
                done
            }
            stages => {
                let (mut done, last_user) = (None::<Done>, stages.iter().rposition(uses_input));
                for (index, stage) in stages.iter().enumerate() {
                    let input = done.as_ref().map(|it| &it.output).or(plumbing.input);
                    let wants_output = plumbing.wants_output || last_user > Some(index);
                    let mut next =
                        self.subshell(|it| it.stage(stage, Plumbing { input, wants_output }));
                    if index == 0 {
                        self.keep_status("PIPESTATUS[0]", Some(&next.status));
                    }
                    if let Some(earlier) = done.filter(|_| self.scope.has_pipefail) {
                        next.status = earlier.status.and(next.status);
                    }
                    done = Some(next);
                }
                done.unwrap_or_default()
            }
        };
        if pipeline.is_negated {
            done.status = done.status.negated();
        }
        done
    }

    fn stage(&mut self, stage: &Stage, plumbing: Plumbing<'_>) -> Done {
        self.step(|walker| walker.redirected(stage, plumbing))
    }

    fn redirected(&mut self, stage: &Stage, plumbing: Plumbing<'_>) -> Done {
        let (mut input, mut targets) = (None, Vec::new());
        for redirect in &stage.redirects {
            match redirect {
                Redirect::Text(word) => {
                    let text = word.get().map(|it| self.joined(it)).unwrap_or_default();
                    input = Some(Stream { text, wholes: Vec::new() });
                }
                Redirect::Read(word) => {
                    let name = self.fields(word).concat();
                    input = Some(self.read(&name, plumbing.wants_output || uses_input(stage)));
                }
                Redirect::Write { target, appends, is_output } => {
                    let name = self.fields(target).concat();
                    if !is_among(&name, "/dev/stdout /dev/stderr /dev/tty") {
                        targets.push((self.target(&name), *appends, *is_output));
                    }
                }
            }
        }
        let is_kept = targets.iter().any(|(path, _, is_output)| *is_output && path.is_some());
        let wants_output = plumbing.wants_output || is_kept;
        let input = input.as_ref().or(plumbing.input);
        let mut done = self.command(&stage.command, Plumbing { input, wants_output });
        let edits = self.draft.edits;
        for (path, appends, is_output) in targets.into_iter().rev() {
            let output =
                if is_output { std::mem::take(&mut done.output) } else { Stream::default() };
            let Some(path) = path else { continue };
            if appends || output.wholes != [Whole::Committed(path.clone())] {
                self.draft.write(path, if is_output { &output.text } else { UNKNOWN }, appends);
            }
        }
        // Keeping a run's own output does not make the run stale.
        if !done.status.proven.is_empty() {
            self.draft.edits = edits;
        }
        done
    }

    fn command(&mut self, command: &Command, plumbing: Plumbing<'_>) -> Done {
        match command {
            Command::Simple { assignments, words } => self.simple(assignments, words, plumbing),
            Command::Group(script) => self.script(script, plumbing),
            Command::Subshell(script) => self.subshell(|walker| walker.script(script, plumbing)),
            Command::If(branches) => self.branches(branches, plumbing),
            Command::For { name, items, body } => {
                let items: Vec<String> = items.iter().flat_map(|it| self.fields(it)).collect();
                self.repeat(name, items, body, plumbing)
            }
            Command::While { condition, body } => self.while_loop(condition, body, plumbing),
            Command::Case { subject, arms } => self.case(subject, arms, plumbing),
            Command::Function { name, body } => {
                Rc::make_mut(&mut self.scope.functions).insert(name.clone(), body.clone());
                Done::default()
            }
        }
    }

    fn simple(
        &mut self,
        assignments: &[Assignment],
        words: &[Word],
        plumbing: Plumbing<'_>,
    ) -> Done {
        let argv: Vec<String> = words.iter().flat_map(|it| self.fields(it)).collect();
        let outer = self.scope.variables.clone();
        for Assignment { name, value, appends } in assignments {
            let mut values = if *appends { self.variable(name) } else { Vec::new() };
            match value {
                Value::One(word) => values = vec![values.concat() + &self.joined(word)],
                Value::Array(words) => values.extend(words.iter().flat_map(|it| self.fields(it))),
            }
            let status = if let Value::One(word) = value { self.kept_status(word) } else { None };
            self.set_variable(name, values);
            self.keep_status(name, status.as_ref());
            self.scope.has_guessed |= self.scope.is_in_doubt && argv.is_empty();
        }
        let Some(first) = argv.first() else { return Done::default() };
        let mut done = match self.scope.functions.get(first).cloned() {
            Some(body) => self.function(&body, &argv[1..], plumbing),
            None => self.run(&argv, &argv, plumbing),
        };
        if let ("exit", Some(status)) =
            (&first[..], words.get(1).and_then(|it| self.kept_status(it)))
        {
            done.status = Status { is_fatal: true, ..status };
        }
        if !assignments.is_empty() && !is_among(first, "export local declare readonly typeset") {
            self.scope.variables = outer;
        }
        done
    }

    fn function(&mut self, body: &Stage, args: &[String], plumbing: Plumbing<'_>) -> Done {
        let outer = self.variable("@");
        self.set_variable("@", args.to_vec());
        let done = self.stage(body, plumbing);
        self.set_variable("@", outer);
        done
    }
}

/// Whether what a stage does may depend on the text of its input.
fn uses_input(stage: &Stage) -> bool {
    let Command::Simple { words, .. } = &stage.command else { return true };
    let writes = |it: &Redirect| matches!(it, Redirect::Write { is_output: true, .. });
    let mut words = words.iter().filter_map(bare);
    let program = words.find(|it| *it != "xargs" && !it.starts_with('-'));
    stage.redirects.iter().any(writes)
        || !program.is_some_and(|it| is_among(it, VIEWERS))
        || words.any(|it| program == Some("sed") && it.starts_with('-') && it.contains('i'))
}
