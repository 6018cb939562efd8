//! What an exit status says of the commands behind it. They are named by their place among the
//! reading's invocations.

#[derive(Clone, Default)]
pub struct Status {
    /// Those that succeeded if this did.
    pub proven: Vec<usize>,
    /// What may be behind a failure. None stands for a command that is not recorded.
    pub suspects: Vec<Option<usize>>,
    /// Whether it succeeds, where that can be told beforehand.
    pub succeeds: Option<bool>,
    /// If it fails, the shell ends.
    pub is_fatal: bool,
    /// Like `proven` and `suspects`, for earlier commands whose failure ends the shell.
    pub passed: Vec<usize>,
    pub exits: Vec<Option<usize>>,
}

impl Status {
    pub fn of(invocation: usize) -> Self {
        Self { proven: vec![invocation], suspects: vec![Some(invocation)], ..Self::default() }
    }

    /// Of a command that asks something, and so fails in the ordinary course of things.
    pub fn answer(succeeds: Option<bool>) -> Self {
        let suspects = if succeeds == Some(true) { Vec::new() } else { vec![None] };
        Self { suspects, succeeds, ..Self::default() }
    }

    pub fn and(mut self, next: Self) -> Self {
        self.is_fatal = next.is_fatal && self.succeeds == Some(true);
        if self.succeeds == Some(true) { &mut self.passed } else { &mut self.proven }
            .extend(next.passed);
        self.succeeds = next.succeeds.filter(|it| !it || self.succeeds == Some(true));
        self.proven.extend(next.proven);
        if next.is_fatal && !self.is_fatal {
            self.exits.extend(&next.suspects);
        }
        self.suspects.extend(next.suspects);
        self.exits.extend(next.exits);
        self
    }

    pub fn or(mut self, next: Self) -> Self {
        if self.succeeds == Some(false) {
            return Self { is_fatal: false, ..self }.then(next);
        }
        self.exits.extend(next.exits);
        // As in `pytest || exit 1`.
        if next.succeeds == Some(false) {
            return Self { is_fatal: next.is_fatal, ..self };
        }
        let Self { suspects, succeeds, is_fatal, .. } = next;
        let succeeds = succeeds.filter(|it| *it);
        Self { proven: Vec::new(), suspects, succeeds, is_fatal, ..self }
    }

    /// `self; next`.
    pub fn then(mut self, next: Self) -> Self {
        if self.is_fatal {
            self.passed.extend(self.proven);
            self.exits.extend(self.suspects);
        }
        self.passed.extend(next.passed);
        self.exits.extend(next.exits);
        Self { passed: self.passed, exits: self.exits, ..next }
    }

    pub fn negated(self) -> Self {
        Self { exits: self.exits, ..Self::answer(self.succeeds.map(|it| !it)) }
    }

    /// Of something that may not have run.
    pub fn doubtful(self) -> Self {
        Self { exits: self.exits, is_fatal: self.is_fatal, ..Self::answer(None) }
    }

    /// As seen from outside the shell that it ends.
    pub fn of_shell(mut self) -> Self {
        self.proven.extend(self.passed);
        self.proven.sort_unstable();
        let succeeds = self.succeeds.filter(|it| !it || self.exits.is_empty());
        self.suspects.extend(self.exits);
        self.suspects.sort();
        self.suspects.dedup();
        Self { proven: self.proven, suspects: self.suspects, succeeds, ..Self::default() }
    }
}
