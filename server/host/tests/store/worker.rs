//! Another process that uses the store: this test program, started again to run `work` alone.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use forewarn_gate::Topic;
use forewarn_host::{Store, StoreError, Whose};

use crate::{agent, note, notes};

const JOB: &str = "FOREWARN_TEST_JOB";
/// Sets what a worker says apart from what the test harness prints.
const SAYS: &str = "worker says: ";

/// A job is a verb, a session and a number.
#[test]
#[ignore = "the other tests run it, as a process"]
fn work() {
    let Ok(job) = std::env::var(JOB) else { return };
    let [verb, session, count] = job.split(' ').collect::<Vec<&str>>()[..] else { panic!("{job}") };
    let (root, actor) = (std::env::current_dir().unwrap(), agent(session));
    let open = || Store::open(&root).unwrap();
    println!("{SAYS}ready");
    std::io::stdin().read_to_end(&mut Vec::new()).unwrap();
    let kept = (verb == "keep").then(open);
    for number in 0..count.parse().unwrap() {
        let word = format!("{session}-{number}");
        let said = match verb {
            "keep" => kept.as_ref().unwrap().append(&actor, &note(&word)).map(|_| word),
            "hook" => Store::open(&root).and_then(|store| {
                store.records(Whose::With(session), &[Topic::Refusals, Topic::Lapses])?;
                store.append(&actor, &note(&word)).map(|_| word)
            }),
            "count" => {
                let store = open();
                store.exclusively::<_, StoreError>(|| {
                    let next = notes(&store).len().to_string();
                    store.append(&actor, &note(&next)).map(|_| next)
                })
            }
            "read" => Store::open(&root).map(|store| notes(&store).join(" ")),
            _ => panic!("{job}"),
        };
        println!("{SAYS}{}", said.unwrap_or_else(|error| format!("error: {error}")));
    }
}

pub struct Worker {
    pub process: Child,
    output: BufReader<ChildStdout>,
}

impl Worker {
    /// It waits for `go`.
    pub fn ready(root: &Path, job: &str) -> Self {
        Self::of(Command::new(std::env::current_exe().unwrap()), root, job)
    }

    pub fn of(mut program: Command, root: &Path, job: &str) -> Self {
        program.args(["worker::work", "--exact", "--ignored", "--nocapture"]).env(JOB, job);
        program.current_dir(root).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = program.spawn().unwrap();
        let mut worker = Self { output: BufReader::new(process.stdout.take().unwrap()), process };
        assert_eq!(worker.next().as_deref(), Some("ready"));
        worker
    }

    pub fn go(&mut self) {
        self.process.stdin.take();
    }

    /// All that it has yet to say.
    pub fn finish(mut self) -> Vec<String> {
        self.go();
        let said = self.by_ref().collect();
        self.process.wait().unwrap();
        said
    }
}

impl Iterator for Worker {
    type Item = String;

    fn next(&mut self) -> Option<String> {
        let mut lines = (&mut self.output).lines().map(Result::unwrap);
        lines.find_map(|line| Some(line.split_once(SAYS)?.1.to_owned()))
    }
}

/// Workers that start at the same moment.
pub fn crowd(root: &Path, jobs: impl Iterator<Item = String>) -> Vec<Worker> {
    let mut workers: Vec<Worker> = jobs.map(|job| Worker::ready(root, &job)).collect();
    workers.iter_mut().for_each(Worker::go);
    workers
}
