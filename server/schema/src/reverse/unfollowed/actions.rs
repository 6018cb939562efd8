//! The actions of ALTER TABLE that do more than the catalog shows.

use forewarn_sql::ast::{AlterAction, Change, ColumnChange, ExprKind, Name, Path};

use super::Notes;

impl Notes<'_> {
    pub(super) fn is_unmodelled(&self, table: &Path, action: &AlterAction) -> bool {
        let phrase = |words: &[Name]| {
            words.iter().map(|it| it.text.to_lowercase()).collect::<Vec<_>>().join(" ")
        };
        let is_followed =
            |words: &[Name], starts: &[&str]| starts.iter().any(|it| phrase(words).starts_with(it));
        let (catalog, text) = (&self.transition.after, self.text);
        match &action.change {
            _ if self
                .table(table)
                .is_some_and(|it| crate::extras::is_followed(catalog, it, text, action)) =>
            {
                false
            }
            Change::Other(words) if is_followed(words, &["alter constraint"]) => {
                !phrase(words).contains("deferr")
            }
            Change::Other(words)
                if catalog.is_mysql_family() && is_followed(words, &["alter index"]) =>
            {
                false
            }
            Change::Other(words) => !is_followed(
                words,
                &[
                    "set logged",
                    "set unlogged",
                    "set tablespace",
                    "set access method",
                    "inherit",
                    "no inherit",
                    "force",
                    "order by",
                    "enable keys",
                    "disable keys",
                    "with validation",
                    "without validation",
                    "alter check",
                    "truncate partition",
                ],
            ),
            Change::AlterColumn { name, change: ColumnChange::Other(words) } => {
                !self.is_new_column(table, name)
                    && !is_followed(words, &["set generated", "set visible", "set invisible"])
            }
            Change::Sequence { .. } | Change::Options(_) => true,
            _ => false,
        }
    }

    /// A USING that does more than cast cannot be worked backwards.
    pub(super) fn conversion(&mut self, table: &Path, action: &AlterAction) {
        let Change::AlterColumn { name, change: ColumnChange::SetType { using: Some(using), .. } } =
            &action.change
        else {
            return;
        };
        let mut inner = using;
        while let ExprKind::Cast(operand, _) = &inner.kind {
            inner = operand;
        }
        if inner.as_column().is_none_or(|it| it.name.text != name.text)
            && !self.is_new_column(table, name)
        {
            let quoted = self.quoted(using.range);
            let note = format!(
                "`USING {quoted}` is not worked backwards: the values of `{table}.{}` are only cast",
                name.text
            );
            self.reversal.irreversible.push(note);
        }
    }
}
