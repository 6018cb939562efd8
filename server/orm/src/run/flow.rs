//! Blocks, branches and loops. Code that may not be reached is followed once, as conditional.

use forewarn_base::TextRange;
use forewarn_code::{Kind, Node};

use super::builtins::MUTATORS;
use super::{Library, Run, operators, unknown};

pub(super) enum Exit {
    Return(Node),
    Continue,
    Break,
    Raise(Node),
}

/// Why the code at hand may not be reached, and what that does to variables.
#[derive(Default)]
pub(super) struct Doubt {
    /// For each undecided branch around it, the variables changed so far.
    branches: Vec<Vec<String>>,
    /// The variables that change in the loops around it whose rounds are not known.
    varying: Vec<String>,
    pub may_have_returned: bool,
    may_have_continued: bool,
    may_have_broken: bool,
}

impl Doubt {
    pub fn note_change(&mut self, name: &str) {
        self.branches.last_mut().into_iter().for_each(|it| it.push(name.to_owned()));
    }

    pub fn varies(&self, name: &str) -> bool {
        self.varying.iter().any(|it| it == name)
    }
}

impl Run {
    /// What the function that was last invoked surely raises, if it does. Nothing more is followed
    /// until this is taken.
    pub fn take_raised(&mut self) -> Option<Node> {
        if let Some(Exit::Raise(raised)) = self.exit.take() { Some(raised) } else { None }
    }

    pub(super) fn tell_doubt(&self, library: &mut dyn Library) {
        let Doubt { branches, may_have_returned, may_have_continued, may_have_broken, .. } =
            &self.doubt;
        library.out().is_conditional =
            !branches.is_empty() || *may_have_returned || *may_have_continued || *may_have_broken;
    }

    /// Follows code that may not be reached. What it changes has no known value afterwards.
    pub fn perhaps(
        &mut self,
        library: &mut dyn Library,
        follow: impl FnOnce(&mut Self, &mut dyn Library),
    ) {
        self.doubt.branches.push(Vec::new());
        self.tell_doubt(library);
        follow(self, library);
        for name in self.doubt.branches.pop().unwrap_or_default() {
            if let Some(old) = self.get(&name) {
                self.change(&name, unknown(old.range));
            }
        }
        match self.exit.take() {
            Some(Exit::Return(value)) => {
                // The caller will use it, but can no longer tell what it is.
                library.out().is_conditional = true;
                library.awaited(self, value);
                self.doubt.may_have_returned = true;
            }
            Some(Exit::Continue) => self.doubt.may_have_continued = true,
            Some(Exit::Break) => self.doubt.may_have_broken = true,
            // If it raises, the migration fails for a reason of its own.
            Some(Exit::Raise(_)) | None => {}
        }
        self.tell_doubt(library);
    }

    /// Follows once the `body` that may run any number of times.
    pub(super) fn repeatedly(
        &mut self,
        library: &mut dyn Library,
        body: &Node,
        follow: impl FnOnce(&mut Self, &mut dyn Library),
    ) {
        let outer =
            (self.doubt.varying.len(), self.doubt.may_have_continued, self.doubt.may_have_broken);
        for name in body.descendants().filter_map(changed_variable) {
            if let Some(old) = self.get(&name).filter(operators::is_literal) {
                self.change(&name, unknown(old.range));
                self.doubt.varying.push(name);
            }
        }
        self.perhaps(library, follow);
        self.doubt.varying.truncate(outer.0);
        (self.doubt.may_have_continued, self.doubt.may_have_broken) = (outer.1, outer.2);
        self.tell_doubt(library);
    }

    /// Its value is its last statement's.
    pub(super) fn block(
        &mut self,
        library: &mut dyn Library,
        statements: &[Node],
        range: TextRange,
    ) -> Node {
        // A function may be called above its definition.
        for definition in statements.iter().filter(|it| it.as_function().is_some()) {
            self.value(library, definition);
        }
        let mut last = Node::new(range, Kind::Null);
        for statement in statements {
            if self.exit.is_some() {
                break;
            }
            if !last.is_null() {
                library.discarded(self, &last);
            }
            last = self.value(library, statement);
        }
        last
    }

    fn statement(&mut self, library: &mut dyn Library, node: &Node) {
        let value = self.value(library, node);
        if !value.is_null() {
            library.discarded(self, &value);
        }
    }

    pub(super) fn control(&mut self, library: &mut dyn Library, node: &Node) -> Node {
        let null = Node::new(node.range, Kind::Null);
        match &node.kind {
            Kind::Block(statements) => return self.block(library, statements, node.range),
            Kind::If { condition, then, otherwise } => {
                return self.branch(library, node, condition, [Some(then), otherwise.as_deref()]);
            }
            Kind::For { target, items, body, collects } => {
                let items = self.value(library, items);
                let values = self.each(library, &items, body, |run, library, item| {
                    run.assign(library, target, item, true);
                    if *collects {
                        run.value(library, body)
                    } else {
                        run.statement(library, body);
                        null.clone()
                    }
                });
                return if *collects { values } else { null };
            }
            Kind::With { value, target, body } => {
                let value = self.value(library, value);
                let entered = library.enter(self, &value);
                if let Some(target) = target {
                    self.assign(library, target, entered.clone(), true);
                }
                self.statement(library, body);
                let exit = self.exit.take();
                library.leave(self, &value, &entered);
                self.exit = exit;
            }
            Kind::Try { body, handlers } => {
                let raises =
                    |it: &&Node| it.descendants().any(|it| matches!(it.kind, Kind::Raise(_)));
                let swallowing: Vec<&Node> = handlers.iter().filter(|it| !raises(it)).collect();
                if swallowing.is_empty() {
                    return self.value(library, body);
                }
                for part in [&**body].into_iter().chain(swallowing) {
                    self.perhaps(library, |run, library| run.statement(library, part));
                }
            }
            Kind::Return(value) => {
                let value = value.as_ref().map_or(null.clone(), |it| self.value(library, it));
                self.exit.get_or_insert(Exit::Return(value));
            }
            Kind::Raise(_) => self.exit = Some(Exit::Raise(node.clone())),
            Kind::Continue => self.exit = Some(Exit::Continue),
            Kind::Break => self.exit = Some(Exit::Break),
            Kind::Other(what, parts) if !parts.is_empty() => {
                let mut values = Vec::new();
                self.repeatedly(library, node, |run, library| {
                    // A counter that is declared in the loop's head varies too.
                    run.doubt.varying.extend(
                        parts
                            .iter()
                            .filter(|_| what.starts_with("for"))
                            .take(1)
                            .flat_map(Node::descendants)
                            .filter_map(changed_variable),
                    );
                    values = run.items(library, parts);
                    values
                        .iter()
                        .filter(|_| what.ends_with("statement"))
                        .for_each(|it| library.discarded(run, it));
                });
                return Node::new(node.range, Kind::Other(what, values.into()));
            }
            _ => return node.clone(),
        }
        null
    }

    fn branch(
        &mut self,
        library: &mut dyn Library,
        node: &Node,
        condition: &Node,
        ways: [Option<&Node>; 2],
    ) -> Node {
        let condition = self.value(library, condition);
        if let Some(holds) = self.truth(&condition) {
            let way = ways[usize::from(!holds)];
            return way
                .map_or_else(|| Node::new(node.range, Kind::Null), |it| self.value(library, it));
        }
        let mut values = Vec::new();
        for way in ways.into_iter().flatten() {
            self.perhaps(library, |run, library| match way.kind {
                Kind::Block(_) => run.statement(library, way),
                _ => values.push(run.value(library, way)),
            });
        }
        Node::new(node.range, Kind::Other("either", values.into()))
    }

    /// Follows a round for each item, and gives the list of their values.
    pub(super) fn each(
        &mut self,
        library: &mut dyn Library,
        items: &Node,
        body: &Node,
        mut round: impl FnMut(&mut Self, &mut dyn Library, Node) -> Node,
    ) -> Node {
        let Some(known) = operators::iterated(items, self.language) else {
            self.repeatedly(library, body, |run, library| {
                let value = round(run, library, unknown(items.range));
                library.awaited(run, value);
            });
            return unknown(items.range);
        };
        let outer = (self.doubt.may_have_continued, self.doubt.may_have_broken);
        let (mut values, mut is_whole) = (Vec::new(), true);
        for item in known {
            let value = round(self, library, item);
            is_whole &= (self.doubt.may_have_continued, self.doubt.may_have_broken) == outer;
            self.doubt.may_have_continued = outer.0;
            self.tell_doubt(library);
            match self.exit.take_if(|it| matches!(it, Exit::Continue | Exit::Break)) {
                Some(Exit::Continue) => {}
                None if self.exit.is_none() && !self.is_exhausted() => values.push(value),
                _ => break,
            }
        }
        self.doubt.may_have_broken = outer.1;
        self.tell_doubt(library);
        if is_whole {
            Node::new(items.range, Kind::List(values.into()))
        } else {
            unknown(items.range)
        }
    }
}

fn changed_variable(node: &Node) -> Option<String> {
    match &node.kind {
        Kind::Assign { target, .. } => match &target.kind {
            Kind::Index(object, _) => object.dotted(),
            _ => target.dotted(),
        },
        Kind::Binary(list, operator, _) if &**operator == "<<" => list.dotted(),
        Kind::Other("update_expression", parts) => parts.first()?.dotted(),
        Kind::Call(call) if MUTATORS.contains(&call.name()?) => call.receiver()?.dotted(),
        _ => None,
    }
}
