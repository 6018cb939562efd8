use super::*;
use crate::{Actor, Edited, Event, Purpose, Record, Run, Stage, Stale, Tree, staleness};

/// Records, and files of which one may be changed by hand.
#[derive(Default)]
struct Log {
    records: Vec<Record>,
    now: Tree,
}

fn plan(kind: Kind, depends_on: &[u32], acceptance: &[&str]) -> Plan {
    let acceptance = acceptance.iter().map(|it| (*it).into()).collect();
    Plan {
        title: kind.name().into(),
        kind,
        depends_on: depends_on.into(),
        acceptance,
        ..Plan::default()
    }
}

impl Log {
    fn with(criteria: &[&str], plans: &[Plan]) -> Self {
        let mut log = Self::default();
        let criteria = criteria.iter().map(|it| (*it).into()).collect();
        log.enter(open(&[], "t".into(), criteria, plans.into()).unwrap());
        log
    }

    fn add(&mut self, event: Event) -> i64 {
        let id = self.records.len() as i64 + 1;
        self.records.push(Record { id, at: 0, actor: Actor::PERSON, event });
        id
    }

    fn enter(&mut self, entries: Vec<Entry>) {
        for entry in entries {
            self.add(Event::Ledger(entry));
        }
    }

    fn set(&mut self, step: u32, status: Status, proof: Option<i64>) {
        self.enter(vec![Entry::Moved { task: 1, step, status, reason: None, proof }]);
    }

    fn ran(&mut self, command: &str, purpose: Purpose, exit: Option<i32>) -> i64 {
        let (command, tree) = (command.into(), Some(self.now.clone()));
        self.add(Event::Ran(Run { call: None, command, purposes: vec![purpose], exit, tree }))
    }

    fn edit(&mut self, path: &str, stage: Stage) {
        self.add(Event::Edited(Edited { path: path.into(), stage, ..Edited::default() }));
    }

    fn task(&self) -> Task {
        tasks(&self.records).remove(0)
    }

    fn stale(&self) -> StaleSteps {
        self.task().stale_steps(&mut |it| staleness(it, &self.records, &self.now))
    }

    fn proof(&self, step: u32) -> Result<i64, String> {
        let judge = &mut |it: &Record| staleness(it, &self.records, &self.now);
        find_proof(self.task().step(step).unwrap(), &self.records, judge).map(|it| it.id)
    }

    fn prove(&mut self, step: u32) {
        let id = self.ran("pytest", Purpose::Test, Some(0));
        self.set(step, Status::Done, Some(id));
    }

    fn standings(&self) -> Vec<Standing> {
        converge(&self.task(), &self.stale()).iter().map(|it| it.standing).collect()
    }

    /// Gives how many steps it appended.
    fn converge(&mut self) -> usize {
        let added = remainders(&self.task(), &converge(&self.task(), &self.stale()));
        self.enter(added.clone());
        added.len()
    }

    fn signals(&self) -> Vec<SignalKind> {
        signals(&self.task(), &self.records, &self.stale()).iter().map(|it| it.kind).collect()
    }
}

#[test]
fn the_stored_format_stays_as_it_is() {
    let stored = r#"{"kind":"ledger","entry":"added","task":1,"step":2,"plan":{"title":"verify","kind":"verify","dependsOn":[1],"acceptance":["a"],"command":null,"isRemainder":false},"before":null,"blocks":[]}"#;
    let plan = plan(Kind::Verify, &[1], &["a"]);
    let event =
        Event::Ledger(Entry::Added { task: 1, step: 2, plan, before: None, blocks: vec![] });
    assert_eq!(serde_json::to_string(&event).unwrap(), stored);
    assert_eq!(serde_json::from_str::<Event>(stored).unwrap(), event);
}

#[test]
fn inserting_moves_no_id() {
    let edit = || plan(Kind::Edit, &[], &[]);
    let mut log = Log::with(&[], &[edit(), edit()]);
    for place in [Place::After(1), Place::Before(1), Place::After(2), Place::Last] {
        log.enter(vec![insert(&log.task(), edit(), place, vec![]).unwrap()]);
    }
    assert_eq!(log.task().steps.iter().map(|it| it.id).collect::<Vec<u32>>(), [4, 1, 3, 2, 5, 6]);
    assert_eq!(
        insert(&log.task(), edit(), Place::After(9), vec![]).unwrap_err(),
        "task 1 has no step 9"
    );
}

#[test]
fn no_plan_can_hold_a_cycle() {
    let needing = |ids: &[u32]| plan(Kind::Edit, ids, &[]);
    let fault = |plans: &[Plan]| open(&[], "t".into(), vec![], plans.into()).unwrap_err();
    assert!(fault(&[needing(&[2]), needing(&[1])]).contains("cycle"));
    assert!(fault(&[needing(&[1])]).contains("cycle"));
    assert_eq!(fault(&[needing(&[0])]), "step 1: there is no step 0 to depend on");
    let mut log = Log::with(&[], &[needing(&[3]), needing(&[1]), needing(&[])]);
    assert!(
        insert(&log.task(), needing(&[2]), Place::Last, vec![3]).unwrap_err().contains("cycle")
    );
    log.enter(vec![insert(&log.task(), needing(&[]), Place::Last, vec![3]).unwrap()]);
    assert_eq!(log.task().ready().map(|it| it.id).collect::<Vec<u32>>(), [4]);
}

#[test]
fn only_a_seen_pass_of_a_check_is_proof() {
    let mut log = Log::with(&[], &[plan(Kind::Verify, &[], &[])]);
    assert!(wants_runs(&log.records));
    log.ran("./hello.sh", Purpose::Other, Some(0));
    assert_eq!(log.proof(1).unwrap_err(), "no test, lint, build or check is recorded");
    log.ran("pytest", Purpose::Test, None);
    assert!(log.proof(1).unwrap_err().contains("behind a pipe"));
    log.ran("pytest", Purpose::Test, Some(1));
    log.ran("ruff check", Purpose::Lint, Some(0));
    assert_eq!(log.proof(1).unwrap_err(), "`pytest` failed, with exit code 1");
    let pass = log.ran("python -m pytest", Purpose::Test, Some(0));
    assert_eq!(log.proof(1), Ok(pass));
    log.enter(vec![Entry::Closed { task: 1, is_abandoned: true }]);
    assert!(!wants_runs(&log.records));
}

#[test]
fn a_step_that_names_its_command_takes_no_other() {
    let named = Plan { command: Some("./smoke.sh".into()), ..plan(Kind::Verify, &[], &[]) };
    let mut log = Log::with(&[], &[named]);
    log.ran("pytest", Purpose::Test, Some(0));
    assert_eq!(log.proof(1).unwrap_err(), "no run of `./smoke.sh` is recorded");
    let pass = log.ran("./smoke.sh", Purpose::Other, Some(0));
    assert_eq!(log.proof(1), Ok(pass));
}

#[test]
fn a_later_edit_makes_proof_stale_until_the_command_passes_again() {
    let mut log = Log::with(&[], &[plan(Kind::Verify, &[], &[])]);
    log.prove(1);
    log.edit("turned-down.py", Stage::Proposed);
    assert!(log.stale().is_empty());
    log.edit("b.py", Stage::Made);
    log.now.files.insert("a.py".into(), None);
    assert_eq!(log.stale()[&1], Stale::Changed(vec!["a.py".into(), "b.py".into()]));
    assert_eq!(log.proof(1).unwrap_err(), "`pytest` passed, but `a.py`, `b.py` changed since");
    log.ran("pytest", Purpose::Test, Some(0));
    assert!(log.stale().is_empty());
    log.ran("pytest", Purpose::Test, Some(1));
    assert_eq!(log.stale()[&1], Stale::FailedSince);
    log.now.commit = Some("other".into());
    assert_eq!(log.stale()[&1], Stale::CommitGone);
}

#[test]
fn a_command_whose_text_was_left_out_is_not_taken_for_another() {
    let mut log = Log::with(&[], &[plan(Kind::Verify, &[], &[])]);
    let id = log.ran("python -c …", Purpose::Other, Some(0));
    log.set(1, Status::Done, Some(id));
    log.ran("python -c …", Purpose::Other, Some(1));
    assert!(log.stale().is_empty());
    log.edit("a.py", Stage::Made);
    log.ran("python -c …", Purpose::Other, Some(0));
    assert_eq!(log.stale()[&1].files(), ["a.py"]);
}

#[test]
fn criteria_are_sorted_by_facts_and_remainders_are_appended_once() {
    use Standing::{Partial, Satisfied, Unsatisfied};
    let plans = [
        plan(Kind::Edit, &[], &["a"]),
        plan(Kind::Verify, &[1], &["b"]),
        plan(Kind::Edit, &[], &["c"]),
    ];
    let mut log = Log::with(&["whole"], &plans);
    assert_eq!(log.standings(), [Unsatisfied; 4]);
    log.set(1, Status::Done, None);
    assert_eq!(log.standings(), [Partial, Partial, Unsatisfied, Unsatisfied]);
    log.prove(2);
    log.set(3, Status::Done, None);
    assert_eq!(log.standings(), [Satisfied, Satisfied, Satisfied, Partial]);

    let before = log.task().steps;
    assert_eq!([log.converge(), log.converge()], [1, 0]);
    assert_eq!(log.task().steps[..3], before);
    log.prove(4);
    assert_eq!(log.standings(), [Satisfied; 4]);
    log.edit("a.py", Stage::Made);
    assert_eq!(log.standings(), [Partial; 4]);
    assert_eq!([log.converge(), log.converge()], [3, 0]);
}

#[test]
fn dropping_a_step_does_not_satisfy_its_criterion() {
    let mut log = Log::with(&[], &[plan(Kind::Edit, &[], &["a"]), plan(Kind::Verify, &[], &[])]);
    log.set(1, Status::Dropped, None);
    log.prove(2);
    assert_eq!(log.standings(), [Standing::Unsatisfied]);
}

#[test]
fn signals_come_from_the_records() {
    use SignalKind::*;
    let mut log = Log::with(&[], &[plan(Kind::Verify, &[], &[]), plan(Kind::Edit, &[1], &[])]);
    assert_eq!(log.signals(), [Ready]);
    log.prove(1);
    log.set(2, Status::Blocked, None);
    for _ in 0..3 {
        log.ran("cargo build", Purpose::Build, Some(101));
    }
    (0..10).for_each(|_| log.edit("a.rs", Stage::Made));
    assert_eq!(
        log.signals(),
        [StaleProof, Blocked, RepeatedFailure, UnplannedEdits, UncheckedEdits]
    );
    log.ran("cargo build", Purpose::Build, Some(0));
    log.set(2, Status::Done, None);
    log.prove(1);
    assert_eq!(log.signals(), [Finished]);
}
