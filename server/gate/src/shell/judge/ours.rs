//! Forewarn's own commands, some of which are the person's to run.

use serde_json::Value;

use crate::policy::is_bypass;
use crate::shell::Scaffolding;
use crate::shell::options::Options;
use crate::shell::programs::Call;
use crate::shell::text::{UNKNOWN, filled, is_among};
use crate::shell::walk::{Done, Status, Walker, Whole};
use crate::{Ground, Objection, Purpose};

const VALUED: &str = "--format --session --confirm --dir --dialect --db-version --tool";
const LOSING_RULES: &str =
    "cascading-delete delete-all drop-column drop-table lossy-change partial-copy";
const LOSING_BATCH: &str = "Writing proposed migrations that may lose data";

/// The objection to writing a batch of `propose`, whichever way it is asked for.
pub fn losing_batch(batch: &Value) -> Option<Objection> {
    accepts_loss(batch).then(|| decision(LOSING_BATCH))
}

pub fn switches_gate_off(variable: &str, value: &str) -> Option<Objection> {
    is_bypass(variable, value).then(|| decision("Switching the gate off"))
}

fn decision(what: &str) -> Objection {
    let remedy = "An agent may ask for it, but only the person can confirm it or run it.";
    Objection::new(Ground::PersonsDecision, format!("{what} is the person's decision."), remedy)
}

impl Walker<'_> {
    pub fn ours(&mut self, call: &Call<'_>) -> Option<Done> {
        if call.program != "forewarn" {
            return None;
        }
        self.reading.ours.push(call.args.iter().map(|it| filled(it, "…")).collect());
        let split = call.args.iter().position(|it| it == "--").unwrap_or(call.args.len());
        let (options, command) =
            (Options::of(&call.args[..split], VALUED), call.args.get(split + 1..));
        if options.has("-h --help -V --version") {
            return Some(Done::unknown(Status::default()));
        }
        let objection = self.objection_to(call, &options);
        self.object(objection);
        let scaffolding = self.scaffolding(&options);
        self.reading.scaffolds.extend(scaffolding);
        let purpose = match (&options.operands[..], command) {
            (["check", ..], _) => Purpose::Check,
            (["lint", ..], _) => Purpose::Lint,
            (["review", ..], _) => Purpose::Review,
            (["optimize", ..], _) => Purpose::SecurityScan,
            (["migrate", rest @ ..], _) if rest != ["status"] => Purpose::Other,
            (["skill", "load", names @ ..], _) => {
                let mut done = Done::unknown(Status::answer(None));
                done.output.wholes.extend(names.iter().map(|it| Whole::Skill(filled(it, "…"))));
                return Some(done);
            }
            (["task" | "pair" | "audit", ..], Some(command)) => {
                // It records the run itself, with the exit code that it saw.
                let runs = self.edits_before.len();
                self.subshell(|walker| match command {
                    [text] => walker.text(text, call.plumbing),
                    argv => walker.run(argv, argv, call.plumbing),
                });
                self.reading.invocations.truncate(runs);
                self.edits_before.truncate(runs);
                return Some(Done::unknown(Status::answer(None)));
            }
            _ => return Some(Done::unknown(Status::answer(None))),
        };
        Some(self.record(call, vec![purpose]))
    }

    fn scaffolding(&self, options: &Options<'_>) -> Option<Scaffolding> {
        let dir = match (*options.operands.first()?, options.has("--confirm --write")) {
            ("new-migration", _) | ("propose", true) => options.value("--dir"),
            _ => return None,
        };
        let dir = match dir {
            Some(dir) => Some(self.subject(dir)?),
            None => None,
        };
        Some(Scaffolding { from: self.subject(".")?, dir })
    }

    fn objection_to(&mut self, call: &Call<'_>, options: &Options<'_>) -> Option<Objection> {
        Some(decision(match *options.operands.first()? {
            _ if options.has("--dry-run") => return None,
            "migrate" if options.has("--confirm") => "Consent to a plan of `forewarn migrate`",
            "plan" if options.has("--confirm") => "Planning a requirement that instructs an agent",
            "trust" if !options.has("--list --revoke") => "Trusting a project",
            "waive" if !options.has("--list") => "Waiving a refusal",
            "init" if options.has("-y --yes --confirm --undo") => "Changing the gate's hooks",
            "hook" => "Giving events to `forewarn hook`",
            "propose" if options.has("--confirm --write") => {
                let batch = match options.operands.get(1) {
                    Some(&"-") => call.input().to_owned(),
                    name => self.read(name.unwrap_or(&UNKNOWN), true).text,
                };
                // What cannot be read might lose data, but only `--confirm` claims a consent.
                let batch = serde_json::from_str::<Value>(&batch).ok();
                let loses = batch.map_or(options.has("--confirm"), |it| accepts_loss(&it));
                loses.then_some(LOSING_BATCH)?
            }
            _ => return None,
        }))
    }
}

/// A batch that loses data is rejected unless it accepts the rule that says so.
fn accepts_loss(batch: &Value) -> bool {
    let operations = batch["operations"].as_array().into_iter().flatten();
    let mut accepted = operations.chain([batch]).filter_map(|it| it["accept"].as_array()).flatten();
    accepted.any(|it| it["rule"].as_str().is_some_and(|rule| is_among(rule, LOSING_RULES)))
}
