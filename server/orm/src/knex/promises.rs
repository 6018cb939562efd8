//! When a builder runs: once something waits for it, and never before.

use std::collections::VecDeque;

use forewarn_base::TextRange;
use forewarn_code::{Call, Kind, Node};
use forewarn_schema::Reach;

use super::calls::{Handle, Operation};
use super::session::Session;
use super::step::Step;
use super::{prepare, query, raw, schema};
use crate::run::{Library, Run, unknown};

/// A promise that is under way, and the callback that gets its value.
const THEN: &str = "%then";
const RESOLVE: &str = "%resolve";

/// A schema builder, or a `knex.raw`.
#[derive(Default)]
pub(super) struct Task {
    /// Those that have not run.
    pub operations: Vec<Operation>,
    pub is_raw: bool,
    /// A statement has left it unused, though a variable may still hold it.
    pub is_dropped: bool,
}

fn then(source: Node, callback: Node) -> Node {
    Node::new(source.range, Kind::Other(THEN, [source, callback].into()))
}

fn as_then(value: &Node) -> Option<(Node, Node)> {
    let Kind::Other(THEN, parts) = &value.kind else { return None };
    Some((parts.first()?.clone(), parts.get(1)?.clone()))
}

fn task_of(value: &Node) -> Option<usize> {
    if let Handle::Schema(task) | Handle::Raw(task) = Handle::of(value)? {
        Some(task)
    } else {
        None
    }
}

impl Session<'_> {
    pub fn promise_call(&mut self, run: &mut Run, range: TextRange, call: &Call) -> Option<Node> {
        let null = Node::new(range, Kind::Null);
        let first = call.arguments.first().unwrap_or(&null);
        let is_bluebird = call.receiver().and_then(Node::as_name) == Some("Promise");
        Some(match (call.name()?, call.receiver()) {
            ("then" | "tap" | "finally", Some(source)) => {
                let promise = then(source.clone(), first.clone());
                // The others in a `Promise.all` start before its callback is called.
                if self.races > 0 { promise } else { self.awaited(run, promise) }
            }
            ("catch", Some(source)) => {
                let throws = first.descendants().any(|it| matches!(it.kind, Kind::Raise(_)));
                if let Some(task) = task_of(source).filter(|_| !throws) {
                    self.tasks[task]
                        .operations
                        .iter_mut()
                        .for_each(|it| it.link.is_conditional = true);
                }
                let promise = then(source.clone(), null);
                if self.races > 0 { promise } else { self.awaited(run, promise) }
            }
            (prepare::STARTED, None)
                if task_of(first).is_some() || query::links(first).is_some() =>
            {
                then(first.clone(), null)
            }
            (prepare::STARTED, None) => first.clone(),
            (prepare::RACE, None) => {
                self.races += 1;
                null
            }
            (prepare::ALL, None) => {
                self.races = self.races.saturating_sub(1);
                self.all(run, range, call.arguments.get(1)?)
            }
            (RESOLVE, None) => self.awaited(run, first.clone()),
            ("resolve", Some(_)) if is_bluebird => self.awaited(run, first.clone()),
            ("Promise", None) => {
                let resolve = Node::new(range, Kind::Name(RESOLVE.into()));
                run.invoke(self, first, &[resolve, unknown(range)]);
                unknown(range)
            }
            ("each" | "mapSeries", Some(_)) if is_bluebird => {
                let (items, callback) = (first.as_list()?, call.arguments.get(1)?);
                for item in items {
                    let promise = run.invoke(self, callback, std::slice::from_ref(item));
                    self.awaited(run, promise);
                }
                unknown(range)
            }
            ("filter", Some(items)) if first.as_function().is_some() => {
                let mut kept = Vec::new();
                for item in items.as_list()? {
                    let verdict = run.invoke(self, first, std::slice::from_ref(item));
                    kept.extend(run.truth(&verdict)?.then(|| item.clone()));
                }
                Node::new(range, Kind::List(kept.into()))
            }
            // The usual way to chain promises over a list.
            ("reduce", Some(items)) if first.as_function().is_some() => {
                let (items, start) = (items.as_list()?, call.arguments.get(1)?.clone());
                items.iter().fold(start, |sum, item| run.invoke(self, first, &[sum, item.clone()]))
            }
            _ => return None,
        })
    }

    fn all(&mut self, run: &mut Run, range: TextRange, promises: &Node) -> Node {
        let items = promises.as_list().unwrap_or(std::slice::from_ref(promises));
        let values = self.settle(run, items.to_vec());
        if promises.as_list().is_some()
            && items.iter().all(|it| !matches!(it.kind, Kind::Spread(_)))
        {
            return Node::new(range, Kind::List(values.into()));
        }
        // The list is not known, so whatever has been built may be in it.
        (0..self.tasks.len()).for_each(|it| self.run_perhaps(it));
        self.out.unknown(range, query::ROWS, Reach::Rows);
        unknown(range)
    }

    pub fn transact(
        &mut self,
        run: &mut Run,
        range: TextRange,
        callback: &Node,
        knex: Node,
    ) -> Node {
        // Inside another, it is a savepoint.
        let begins = !self.out.execution.wrapped && !self.is_in_transaction;
        if begins {
            self.is_in_transaction = true;
            self.out.send_incidental(range, "BEGIN");
        }
        let promise = run.invoke(self, callback, &[knex]);
        let value = self.awaited(run, promise);
        if begins {
            self.is_in_transaction = false;
            self.out.send_incidental(range, "COMMIT");
        }
        value
    }

    /// Waits for all of these together, and gives their values.
    pub fn settle(&mut self, run: &mut Run, mut values: Vec<Node>) -> Vec<Node> {
        let mut callbacks = vec![Vec::new(); values.len()];
        loop {
            for (value, callbacks) in values.iter_mut().zip(&mut callbacks) {
                while let Some((source, callback)) = as_then(value) {
                    *value = source;
                    callbacks.extend(callback.as_function().is_some().then_some(callback));
                }
            }
            values = self.run_in_turns(run, values);
            if callbacks.iter().all(Vec::is_empty) {
                return values;
            }
            for (value, callbacks) in values.iter_mut().zip(&mut callbacks) {
                if let Some(callback) = callbacks.pop() {
                    *value = run.invoke(self, &callback, std::slice::from_ref(value));
                }
            }
        }
    }

    /// Builders that run together share a connection, and take turns with a statement each.
    fn run_in_turns(&mut self, run: &mut Run, values: Vec<Node>) -> Vec<Node> {
        let (mut queues, mut values): (Vec<_>, Vec<_>) =
            values.into_iter().map(|it| self.start(run, it)).unzip();
        let mut turns: VecDeque<usize> = (0..queues.len()).collect();
        while let Some(at) = turns.pop_front() {
            if let Some((step, is_conditional)) = queues[at].pop_front() {
                let answer = self.take(step, is_conditional);
                values[at].kind = answer.map_or(unknown(values[at].range).kind, Kind::Bool);
                turns.push_back(at);
            }
        }
        values
    }

    /// The steps that waiting for a value takes, and what it gives if they tell nothing.
    fn start(&mut self, run: &mut Run, value: Node) -> (VecDeque<(Step, bool)>, Node) {
        let range = self.place(value.range);
        if let Some(task) = task_of(&value) {
            return (self.steps_of(task).into(), unknown(range));
        }
        if query::links(&value).is_some() {
            let step = query::step(self.spelling, range, &value);
            return (step.map(|it| (it, false)).into_iter().collect(), unknown(range));
        }
        match &value.kind {
            // A list is no promise, whatever it holds.
            Kind::List(_) => self.drop_promise(run, &value),
            Kind::Other("either", _) | Kind::Binary(..) | Kind::Spread(_) => {
                for way in value.children() {
                    run.perhaps(self, |run, library| drop(library.awaited(run, way.clone())));
                }
            }
            _ => {}
        }
        (VecDeque::new(), value)
    }

    /// Each with whether it is conditional.
    fn steps_of(&mut self, task: usize) -> Vec<(Step, bool)> {
        schema::steps(self.spelling, &std::mem::take(&mut self.tasks[task].operations))
    }

    /// For a builder that was handed to code which is not followed.
    pub fn run_perhaps(&mut self, task: usize) {
        let Task { operations, is_raw, is_dropped } = &self.tasks[task];
        let is_statement =
            || operations.iter().flat_map(|it| &it.link.arguments).any(raw::changes_schema);
        if !is_dropped && (!is_raw || is_statement()) {
            for (step, _) in self.steps_of(task) {
                self.take(step, true);
            }
        }
    }

    /// A raw that is an argument of a builder is a part of that, and no statement.
    pub fn note_fragments(&mut self, arguments: &[Node]) {
        let values =
            arguments.iter().filter(|it| it.as_function().is_none()).flat_map(Node::descendants);
        for value in values {
            if let Some(Handle::Raw(task)) = Handle::of(value) {
                self.tasks[task].operations.clear();
            }
        }
    }

    pub fn drop_promise(&mut self, run: &mut Run, value: &Node) {
        match (task_of(value), &value.kind) {
            (Some(task), _) => self.tasks[task].is_dropped = true,
            (_, Kind::Other(THEN, _)) => drop(self.awaited(run, value.clone())),
            (_, Kind::List(_) | Kind::Other("either", _) | Kind::Binary(..)) => {
                value.children().into_iter().for_each(|it| self.drop_promise(run, it));
            }
            _ => {}
        }
    }

    /// Accounts for the builders that nothing was seen to wait for.
    pub fn finish(&mut self) {
        for task in 0..self.tasks.len() {
            self.run_perhaps(task);
            let Task { operations, is_dropped, .. } = &self.tasks[task];
            if let Some(first) = operations.first().filter(|_| *is_dropped) {
                let reason = "Knex never runs it, as it is neither awaited nor returned";
                self.out.unknown(first.link.range, reason, Reach::Nothing);
            }
        }
    }
}
