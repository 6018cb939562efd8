//! The stored values that a step destroys, in either direction.

use serde::Serialize;

use crate::effects::{EffectKind, Loss, LossKind};
use crate::replay::Replayed;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Lost {
    pub table: String,
    /// None where whole rows are lost.
    pub column: Option<String>,
    /// A clause: "drops table `orders`".
    pub message: String,
}

impl Lost {
    pub fn table(table: &str) -> Self {
        let message = format!("drops table `{table}` and all its rows");
        Self { table: table.into(), column: None, message }
    }

    pub fn column(table: &str, column: &str) -> Self {
        let message = format!("drops column `{table}.{column}` and its values");
        Self { table: table.into(), column: Some(column.into()), message }
    }
}

impl Replayed {
    pub fn losses(&self) -> Vec<Lost> {
        let effects = self.statements.iter().flat_map(|it| &it.effects);
        let losses = effects.filter_map(|effect| match &effect.kind {
            EffectKind::Loses(loss) if !loss.table.new => Some(loss),
            _ => None,
        });
        let lost = |Loss { table, kind }: &Loss| {
            let (name, whole) = (&table.name, Lost::table(&table.name));
            match kind {
                LossKind::Table => whole,
                LossKind::Column(it) | LossKind::NotCopied(it) => Lost::column(name, it),
                LossKind::Rows => {
                    Lost { message: format!("removes every row of `{name}`"), ..whole }
                }
                LossKind::Values(clause) => Lost { message: clause.clone(), ..whole },
                LossKind::Database => {
                    Lost { message: format!("drops the database `{name}`"), ..whole }
                }
            }
        };
        losses.map(lost).collect()
    }
}
