//! Variables, and assignment to them.

use std::collections::HashMap;

use forewarn_code::{Entry, Kind, Language, Node};

use super::{Library, Run, operators, unknown};

/// The variables of each call so far. A closure keeps the number of the frame that it was made in.
pub(super) struct Variables {
    frames: Vec<Frame>,
    pub current: usize,
}

#[derive(Default)]
struct Frame {
    values: HashMap<String, Node>,
    outer: Option<usize>,
}

impl Default for Variables {
    fn default() -> Self {
        Self { frames: vec![Frame::default()], current: 0 }
    }
}

impl Variables {
    /// Starts a frame inside `outer`.
    pub fn enter(&mut self, outer: usize) {
        self.current = self.frames.len();
        // A function from another run sees the top level alone.
        let outer = Some(if outer < self.current { outer } else { 0 });
        self.frames.push(Frame { outer, ..Frame::default() });
    }

    fn holder(&self, name: &str) -> Option<usize> {
        let mut chain = std::iter::successors(Some(self.current), |&it| self.frames[it].outer);
        chain.find(|&it| self.frames[it].values.contains_key(name))
    }

    pub fn get(&self, name: &str) -> Option<&Node> {
        self.frames[self.holder(name)?].values.get(name)
    }

    pub fn declare(&mut self, name: &str, value: Node) {
        self.frames[self.current].values.insert(name.to_owned(), value);
    }

    /// Changes the variable where it is, or else declares it.
    pub fn update(&mut self, name: &str, value: Node) {
        let fallback = if name.starts_with('@') { 0 } else { self.current };
        let frame = self.holder(name).unwrap_or(fallback);
        self.frames[frame].values.insert(name.to_owned(), value);
    }
}

impl Run {
    pub(super) fn assign(
        &mut self,
        library: &mut dyn Library,
        target: &Node,
        value: Node,
        declares: bool,
    ) {
        match &target.kind {
            Kind::Name(name) if declares || self.language == Language::Python => {
                let value = self.settled(name, value);
                self.variables.declare(name, value);
            }
            Kind::Name(name) => self.change(name, value),
            Kind::Index(object, key) => {
                let key = self.value(library, key);
                self.put(object, key, value);
            }
            Kind::Member(object, key) => match target.dotted() {
                Some(name) if !self.holds_map(object) => self.change(&name, value),
                _ => self.put(object, Node::of_str(target.range, key), value),
            },
            Kind::List(targets) => {
                let is_plain = targets.iter().all(|it| !matches!(it.kind, Kind::Spread(_)));
                for (at, target) in targets.iter().enumerate() {
                    let item = value.as_list().and_then(|it| it.get(at)).filter(|_| is_plain);
                    self.assign(
                        library,
                        target,
                        item.cloned().unwrap_or_else(|| unknown(target.range)),
                        declares,
                    );
                }
            }
            Kind::Map(targets) => {
                for Entry { key, value: target } in targets.iter() {
                    if let Some(name) = key.as_str() {
                        let member = self.member(library, key.range, value.clone(), &name.into());
                        self.assign(library, target, member, declares);
                    }
                }
            }
            _ => {}
        }
    }

    pub(super) fn change(&mut self, name: &str, value: Node) {
        let value = self.settled(name, value);
        self.variables.update(name, value);
    }

    /// In a loop that is followed once for all its rounds, a variable that changes has no one value.
    fn settled(&mut self, name: &str, value: Node) -> Node {
        self.doubt.note_change(name);
        if self.doubt.varies(name) { unknown(value.range) } else { value }
    }

    fn holds_map(&self, variable: &Node) -> bool {
        variable
            .dotted()
            .and_then(|it| self.variables.get(&it))
            .is_some_and(|it| it.as_map().is_some())
    }

    fn put(&mut self, variable: &Node, key: Node, value: Node) {
        let Some((name, old)) = variable.dotted().and_then(|it| Some((it.clone(), self.get(&it)?)))
        else {
            return;
        };
        let new = match &old.kind {
            Kind::Map(entries) if key.as_str().is_some() => {
                operators::merged(&old, entries, &[Entry { key, value }])
            }
            Kind::Map(_) | Kind::List(_) => unknown(old.range),
            _ => return,
        };
        self.change(&name, new);
    }
}
