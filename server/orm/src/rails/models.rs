//! The calls on a model that write many rows in one statement: `update_all` and `delete_all`.

use forewarn_base::TextRange;
use forewarn_code::{Call, Entry, Kind, Node};
use forewarn_schema::TableOutline;

use super::sender::Sender;

/// Gems that only mark a row as deleted keep the mark in one of these.
const DELETION_MARKS: [&str; 3] = ["deleted_at", "discarded_at", "archived_at"];

/// `LineItem` as `line_item`.
fn underscored(class: &str) -> String {
    let mut name = String::new();
    for letter in class.chars() {
        name.extend((letter.is_uppercase() && !name.is_empty()).then_some('_'));
        name.extend(letter.to_lowercase());
    }
    name
}

/// Keywords, or the hash that stands for them.
fn entries(call: &Call) -> Option<&[Entry]> {
    match &call.arguments[..] {
        [] => Some(&call.keywords[..]),
        [hash] => hash.as_map(),
        _ => None,
    }
    .filter(|it| !it.is_empty())
}

impl Sender<'_> {
    /// None if the call is of another kind, or its statement cannot be told.
    pub(super) fn write_rows(&mut self, at: TextRange, call: &Call) -> Option<()> {
        let verb =
            call.name().filter(|it| ["update_all", "delete_all", "destroy_all"].contains(it))?;
        let (mut model, mut filters) =
            (call.receiver().filter(|_| !self.out.is_conditional)?, Vec::new());
        while let Some(link) = model.as_call() {
            match link.name()? {
                "all" | "unscoped" | "in_batches" if link.block.is_none() => {}
                "where" => filters.extend(entries(link)?),
                _ => return None,
            }
            model = link.receiver()?;
        }
        let name = self.table_of(model)?;
        let (table, path) = (self.certain_table(&name)?, self.path(&name));
        let sql = if verb == "update_all" {
            let filters = self.pairs(&table, filters, "IS NULL")?;
            let filter = (!filters.is_empty()).then(|| format!(" WHERE {}", filters.join(" AND ")));
            format!(
                "UPDATE {path} SET {}{}",
                self.settings_of(&table, call)?,
                filter.unwrap_or_default()
            )
        } else {
            let may_be_soft = DELETION_MARKS.iter().any(|it| table.column(it).is_some());
            let takes_all =
                filters.is_empty() && call.arguments.is_empty() && call.keywords.is_empty();
            (takes_all && !may_be_soft).then(|| format!("DELETE FROM {path}"))?
        };
        self.flush();
        self.out.send(at, sql);
        if verb == "update_all" {
            self.out.advise("lock-held", super::advice::BACKFILL_APART);
        }
        Some(())
    }

    /// The table that a class of this file names, or else the one that Rails derives.
    fn table_of(&self, model: &Node) -> Option<String> {
        let derived = |class: &str| self.settings.plural(&underscored(class));
        let Some(class) = model.as_class() else {
            return model.as_name().filter(|it| it.starts_with(char::is_uppercase)).map(derived);
        };
        let base = class.bases.first()?.dotted()?;
        ["ApplicationRecord", "ActiveRecord.Base"].contains(&base.as_str()).then_some(())?;
        let stated = class.body.iter().find_map(|it| match &it.kind {
            Kind::Assign { target, value, .. } => {
                let name = target.as_call().map_or(target.last_name(), Call::name);
                (name == Some("table_name")).then_some(value)
            }
            _ => None,
        });
        stated.map_or(Some(derived(&class.name)), |it| it.as_str().map(str::to_owned))
    }

    /// What follows SET.
    fn settings_of(&self, table: &TableOutline, call: &Call) -> Option<String> {
        match call.arguments.first().and_then(Node::as_text) {
            Some(sql) => Some(sql.as_str().to_owned()),
            None => Some(self.pairs(table, entries(call)?, "= NULL")?.join(", ")),
        }
    }

    /// Each as `column = :value`, since the model converts the value.
    fn pairs<'e>(
        &self,
        table: &TableOutline,
        entries: impl IntoIterator<Item = &'e Entry>,
        for_nil: &str,
    ) -> Option<Vec<String>> {
        let pair = |entry: &Entry| {
            let column = self.out.name(&table.column(entry.key.as_str()?)?.name);
            let is_clock = |it: &Node| matches!(it.as_name(), Some("Time" | "Date" | "DateTime"));
            match &entry.value.kind {
                Kind::Null => Some(format!("{column} {for_nil}")),
                Kind::Bool(_) | Kind::Number(_) | Kind::Text(_) | Kind::Symbol(_) => {
                    Some(format!("{column} = :value"))
                }
                Kind::Call(call) if call.callee.descendants().any(is_clock) => {
                    Some(format!("{column} = :value"))
                }
                _ => None,
            }
        };
        entries.into_iter().map(pair).collect()
    }
}
