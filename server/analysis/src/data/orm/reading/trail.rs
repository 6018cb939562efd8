//! What an expression holds, as far as one file shows.

use smol_str::SmolStr;

/// Longer ways through relations are not followed, so that facts stay small.
const MOST_STEPS: usize = 6;

/// A model, and the fields that lead on from it. Whether they are relations, and to what, is
/// known only when all files are read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::data::orm) struct Trail {
    pub model: SmolStr,
    pub steps: Vec<SmolStr>,
    pub holds: Holds,
    pub is_certain: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::data::orm) enum Holds {
    Class,
    /// An attribute of the class: a column or a manager.
    Member,
    /// A query, a repository or a list.
    Rows,
    /// A query on the model whose results are something else.
    Values,
    /// A query whose keywords name the fields of a model that was joined to it.
    Joined,
    Row,
    /// A row that the code has just made.
    NewRow,
}

impl Trail {
    pub fn new(model: &str, holds: Holds) -> Self {
        Self { model: model.into(), steps: Vec::new(), holds, is_certain: true }
    }

    pub fn holding(&self, holds: Holds) -> Self {
        Self { holds, ..self.clone() }
    }

    pub fn doubted(self) -> Self {
        Self { is_certain: false, ..self }
    }

    pub fn step(&self, field: &str, holds: Holds) -> Option<Self> {
        let mut next = (self.steps.len() < MOST_STEPS).then(|| self.holding(holds))?;
        next.steps.push(field.into());
        Some(next)
    }

    pub fn is_row(&self) -> bool {
        matches!(self.holds, Holds::Row | Holds::NewRow)
    }

    /// A field at the end of a trail may be a list, whatever it was taken for.
    pub fn element(&self) -> Option<Self> {
        let is_list = matches!(self.holds, Holds::Rows | Holds::Joined)
            || (self.is_row() && !self.steps.is_empty());
        is_list.then(|| self.holding(Holds::Row))
    }
}
