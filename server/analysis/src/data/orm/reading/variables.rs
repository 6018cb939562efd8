//! The variables in scope, each with what it was last given.

use std::collections::HashMap;

use super::Trail;

#[derive(Debug)]
pub(in crate::data::orm) struct Variables<'a> {
    scopes: Vec<HashMap<&'a str, Option<Trail>>>,
}

impl Default for Variables<'_> {
    fn default() -> Self {
        Self { scopes: vec![HashMap::new()] }
    }
}

impl<'a> Variables<'a> {
    pub fn enter(&mut self) {
        self.scopes.push(HashMap::new());
    }

    pub fn leave(&mut self) {
        self.scopes.pop();
    }

    pub fn declare(&mut self, name: &'a str, value: Option<Trail>) {
        if let Some(scope) = self.scopes.last_mut() {
            scope.insert(name, value);
        }
    }

    /// Changes the nearest of that name, or else declares one.
    pub fn assign(&mut self, name: &'a str, value: Option<Trail>) {
        match self.scopes.iter_mut().rev().find_map(|it| it.get_mut(name)) {
            Some(known) => *known = value,
            None => self.declare(name, value),
        }
    }

    /// For an object's variables, which its methods set in any order: one that is given two
    /// different things is unknown.
    pub fn agree(&mut self, name: &'a str, value: Option<Trail>) {
        let is_same = |a: &Trail, b: &Trail| (&a.model, &a.steps) == (&b.model, &b.steps);
        let (Some(value), Some(scope)) = (value.filter(|it| it.is_certain), self.scopes.last_mut())
        else {
            return;
        };
        let differs = scope.get(name).is_some_and(|it| !it.iter().any(|it| is_same(it, &value)));
        scope.insert(name, (!differs).then_some(value));
    }

    pub fn is_empty(&self) -> bool {
        self.scopes.iter().all(HashMap::is_empty)
    }

    pub fn has(&self, name: &str) -> bool {
        self.scopes.iter().any(|it| it.contains_key(name))
    }

    pub fn get(&self, name: &str) -> Option<Trail> {
        self.scopes.iter().rev().find_map(|it| it.get(name))?.clone()
    }
}
