//! The names that functions and blocks bind, which hide those of the file.

use std::collections::HashMap;

use forewarn_base::TextRange;
use smol_str::SmolStr;

#[derive(Default)]
pub(crate) struct Locals(HashMap<SmolStr, Vec<Local>>);

pub(crate) struct Local {
    scope: TextRange,
    /// The names of its type, or of the function whose result it is. Empty if that is not known.
    pub(crate) ty: Vec<SmolStr>,
}

impl Locals {
    /// A name that is bound to two types in one scope has none.
    pub(crate) fn bind(&mut self, name: &str, scope: TextRange, ty: Vec<SmolStr>) {
        let bindings = self.0.entry(name.into()).or_default();
        match bindings.iter_mut().rfind(|it| it.scope == scope) {
            Some(earlier) if earlier.ty != ty => earlier.ty.clear(),
            Some(_) => {}
            None => bindings.push(Local { scope, ty }),
        }
    }

    pub(crate) fn at(&self, name: &str, range: TextRange) -> Option<&Local> {
        let around = self.0.get(name)?.iter().filter(|it| it.scope.contains(range));
        around.min_by_key(|it| it.scope.len())
    }
}
