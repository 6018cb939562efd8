//! What the strong_migrations gem makes of some calls on PostgreSQL, with `safe_by_default`.

use forewarn_code::Kind;

use super::operation::{Known, Operation, symbol, truth};
use super::sender::Sender;

impl Sender<'_> {
    /// The steps that run in place of an operation. None if it runs as written.
    pub(super) fn safe_steps(&mut self, it: &Operation) -> Known<Option<Vec<Operation>>> {
        let unchecked = |it: Operation| it.with("validate", Kind::Bool(false));
        let steps = match it.name.as_str() {
            "add_index" if !it.has("algorithm") => {
                vec![it.clone().with("algorithm", symbol("concurrently"))]
            }
            "add_foreign_key" | "add_check_constraint" if !it.has("validate") => {
                vec![unchecked(it.clone()), it.renamed(&it.name.replace("add_", "validate_"))]
            }
            "change_column_null" if it.arguments.get(2).and_then(truth) == Some(false) => {
                let expression = format!("{} IS NOT NULL", self.out.name(it.word(1)?));
                let check = it.becomes("add_check_constraint", &[it.word(0)?, &expression]);
                let [validate, remove] = ["validate", "remove"]
                    .map(|verb| check.renamed(&format!("{verb}_check_constraint")));
                vec![unchecked(check), validate, it.clone(), remove]
            }
            _ => return Ok(None),
        };
        // The gem ends the transaction by itself.
        self.out.execution.wrapped = false;
        Ok(Some(steps))
    }
}
