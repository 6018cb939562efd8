//! How every tool makes a change that SQLite has no ALTER for: it copies the table into a new one.

use forewarn_base::TextRange;
use forewarn_schema::TableOutline;

use crate::sql::Sql;
use crate::writer::Writer;

impl Writer {
    /// Makes `table` into `wanted`, which is its outline after an edit. Of that, only each column's
    /// `name` and `definition` and the `sql` of the rest count. Triggers are lost, as with the tools.
    pub fn rebuild(&mut self, call: TextRange, table: &str, wanted: &TableOutline) {
        let old = self.table(table);
        let (name, copy) = (self.name(table), self.name(&format!("new__{table}")));
        let (keys, indexes): (Vec<_>, Vec<_>) =
            wanted.indexes.iter().partition(|it| it.is_constraint);
        let columns =
            wanted.columns.iter().map(|it| format!("{} {}", self.name(&it.name), it.definition));
        let rest = keys.iter().map(|it| &it.sql).chain(wanted.constraints.iter().map(|it| &it.sql));
        let elements = Sql::joined(columns.chain(rest.cloned()), ", ");
        let create = Sql::from(format!("CREATE TABLE {copy} (")).then(elements).then(")");
        let stored = wanted.columns.iter().filter(|it| !it.is_generated).map(|it| &it.name);
        let kept = self
            .names(stored.filter(|it| old.as_ref().is_some_and(|old| old.column(it).is_some())));
        self.send_incidental(call, create);
        self.send(call, format!("INSERT INTO {copy} ({kept}) SELECT {kept} FROM {name}"));
        self.send_incidental(call, format!("DROP TABLE {name}"));
        self.send_incidental(call, format!("ALTER TABLE {copy} RENAME TO {name}"));
        indexes.iter().for_each(|it| self.send_incidental(call, it.sql.as_str()));
    }
}
