//! Creating, renaming and dropping tables.

use forewarn_code::{Kind, Node};
use forewarn_schema::Reach;

use super::operation::{Gap, Known, Operation, symbol};
use super::sender::Sender;
use super::{Version, names};
use crate::sql::Sql;

/// The options of `create_table` that are not the key column's.
const TABLE_OPTIONS: [&str; 6] =
    ["comment", "charset", "collation", "as", "primary_key", "if_not_exists"];

/// A CREATE TABLE in the making.
#[derive(Default)]
struct Draft {
    columns: Vec<Sql>,
    constraints: Vec<Sql>,
    /// What takes a statement of its own.
    later: Vec<Operation>,
    gaps: Vec<(Operation, Gap)>,
}

pub(super) fn join_name(operation: &Operation) -> Known<String> {
    let derived = names::join_table(operation.word(0)?, operation.word(1)?);
    Ok(operation.string("table_name")?.map_or(derived, str::to_owned))
}

impl Sender<'_> {
    pub(super) fn create_table(&mut self, it: &Operation) -> Known {
        let table = it.word(0)?;
        let mut draft = Draft::default();
        let query = it.string("as")?;
        if query.is_none() && it.given("id").is_none_or(|_| it.option("id").is_some()) {
            self.draft_key(&mut draft, it)?;
        }
        it.body.iter().for_each(|part| self.draft_part(&mut draft, part));
        let temporary = if it.flag("temporary")? { "TEMPORARY " } else { "" };
        let guard = if it.flag("if_not_exists")? { "IF NOT EXISTS " } else { "" };
        let mut sql = Sql::from(format!("CREATE {temporary}TABLE {guard}{}", self.path(table)));
        if query.is_none() {
            let elements = Sql::joined(draft.columns.into_iter().chain(draft.constraints), ", ");
            sql = sql.then(" (").then(elements).then(")");
        }
        sql.push(self.table_options(it)?);
        sql.push(query.map(|it| format!(" AS {it}")).unwrap_or_default());
        if it.flag("force")? {
            let cascade = self.cascade(it);
            self.out.send_incidental(
                it.at,
                format!("DROP TABLE IF EXISTS {}{cascade}", self.path(table)),
            );
        }
        self.send(it.at, sql);
        draft.gaps.into_iter().for_each(|(part, gap)| self.tell(&part, gap));
        if let Some(comment) = self.comment(it).filter(|_| self.is_postgres()) {
            self.send_comment(it.at, format!("COMMENT ON TABLE {} IS {comment}", self.path(table)));
        }
        for part in draft.later {
            self.perform(&part.sharing(it, &["if_not_exists"]));
        }
        if let Some(reason) = self.lost_columns(table) {
            self.out.unknown(it.at, reason, Reach::Tables(vec![table.to_owned()]));
        }
        Ok(())
    }

    fn draft_key(&mut self, draft: &mut Draft, table: &Operation) -> Known {
        if let Some(list) = table.option("primary_key").filter(|it| it.as_list().is_some()) {
            draft
                .constraints
                .push(format!("PRIMARY KEY ({})", self.out.names(table.words(list)?)).into());
            return Ok(());
        }
        let name = table.string("primary_key")?.unwrap_or("id");
        let id = table.option("id").filter(|it| it.as_bool().is_none());
        let ty = id.and_then(|it| if it.as_map().is_some() { it.get("type") } else { Some(it) });
        let ty = ty.cloned().unwrap_or_else(|| table.text("primary_key"));
        let mut key = table.becomes("add_column", &[table.word(0)?, name]).without(&TABLE_OPTIONS);
        key.options.extend_from_slice(id.and_then(Node::as_map).unwrap_or_default());
        // Before 5.1, a key of a stated type did not count by itself.
        let is_manual =
            ty.as_str() == Some("integer") || (ty.as_str() == Some("bigint") && !self.is_mysql());
        if is_manual && self.version < Version(5, 1) {
            key = key.or("default", Kind::Null);
        }
        self.draft_part(draft, &key.and(ty).with("primary_key", symbol("declared")));
        Ok(())
    }

    fn draft_part(&mut self, draft: &mut Draft, part: &Operation) {
        if let Err(gap) = self.try_part(draft, part) {
            draft.gaps.push((part.clone(), gap));
        }
    }

    fn try_part(&mut self, draft: &mut Draft, part: &Operation) -> Known {
        if part.has_spread() {
            return Err(part.unknown("argument"));
        }
        if part.is_conditional && !self.out.is_conditional {
            return Err(Gap::Unknown(
                "this part of the table depends on a value at run time".into(),
            ));
        }
        match part.name.as_str() {
            "add_column" => {
                let sql = format!("{} {}", self.out.name(part.word(1)?), self.definition(part)?);
                draft.columns.push(Sql::from(sql).caused_by(part.at));
                if let Some(comment) = part.option("comment").filter(|_| self.is_postgres()) {
                    let later =
                        part.becomes("change_column_comment", &[part.word(0)?, part.word(1)?]);
                    draft.later.push(later.and(comment.clone()));
                }
            }
            "add_index" if self.is_mysql() => {
                draft.constraints.push(Sql::from(self.mysql_index(part)?).caused_by(part.at));
            }
            "add_index" => draft.later.push(part.clone()),
            _ => match self.steps(part, true)? {
                Some(steps) => steps.iter().for_each(|step| self.draft_part(draft, step)),
                None => draft.constraints.push(self.constraint(part)?.caused_by(part.at)),
            },
        }
        Ok(())
    }

    fn table_options(&self, table: &Operation) -> Known<String> {
        let mut parts = vec![String::new()];
        if self.is_mysql() {
            parts.extend(table.string("charset")?.map(|it| format!("DEFAULT CHARSET={it}")));
            parts.extend(table.string("collation")?.map(|it| format!("COLLATE={it}")));
            parts.extend(self.comment(table).map(|it| format!("COMMENT {it}")));
        }
        parts.extend(table.string("options")?.map(str::to_owned));
        Ok(parts.join(" "))
    }

    pub(super) fn create_join_table(&mut self, it: &Operation) -> Known {
        let name = join_name(it)?;
        let options = it
            .given("column_options")
            .cloned()
            .unwrap_or_else(|| Node::new(it.at, Kind::Map([].into())));
        options.as_map().ok_or_else(|| it.unknown("`column_options:`"))?;
        let mut table = it.becomes("create_table", &[&name]).with("id", Kind::Bool(false));
        // The block was read before the table had a name.
        table.body.iter_mut().for_each(|part| part.arguments[0] = it.text(&name));
        for side in [it.word(1)?, it.word(0)?] {
            let side = self.settings.singular(side.rsplit('.').next().unwrap_or(side));
            let column = it.becomes("add_reference", &[&name, &side]).with_options_of(&options);
            table
                .body
                .insert(0, column.or("null", Kind::Bool(false)).or("index", Kind::Bool(false)));
        }
        self.create_table(&table)
    }

    fn cascade(&self, it: &Operation) -> &'static str {
        let cascades = it.option("force").and_then(Node::as_str) == Some("cascade");
        if cascades && self.is_postgres() { " CASCADE" } else { "" }
    }

    pub(super) fn drop_table(&mut self, it: &Operation) -> Known {
        let guard = if it.flag("if_exists")? { "IF EXISTS " } else { "" };
        let tables = (0..it.arguments.len().max(1)).map(|at| Ok(self.path(it.word(at)?)));
        let tables = tables.collect::<Known<Vec<String>>>()?;
        for together in tables.chunks(if self.is_sqlite() { 1 } else { tables.len() }) {
            self.send(
                it.at,
                format!("DROP TABLE {guard}{}{}", together.join(", "), self.cascade(it)),
            );
        }
        Ok(())
    }

    pub(super) fn rename_table(&mut self, it: &Operation) -> Known {
        let (old, new) = (it.word(0)?, it.word(1)?);
        let before = self.out.table(old);
        self.alter(it.at, old, format!("RENAME TO {}", self.path(new)));
        let Some(before) = before else { return Ok(()) };
        let key = before.indexes.iter().find(|it| it.is_primary).filter(|_| self.is_postgres());
        if let Some(key) = key.filter(|it| it.columns.len() == 1) {
            let mut follow = |noun: &str, suffix: &str| {
                let [old, new] = [old, new].map(|it| self.out.name(&format!("{it}_{suffix}")));
                self.out.send_incidental(it.at, format!("ALTER {noun} {old} RENAME TO {new}"));
            };
            if key.name == format!("{old}_pkey") {
                follow("INDEX", "pkey");
            }
            let sequence = format!("{}_seq", key.columns[0]);
            let default = before.column(&key.columns[0]).and_then(|it| it.default.as_ref());
            if default.is_some_and(|it| it.contains(&format!("'{old}_{sequence}'"))) {
                follow("SEQUENCE", &sequence);
            }
        }
        self.follow_with_indexes(it.at, &before, (old, new), str::to_owned)
    }

    pub(super) fn change_table_comment(&mut self, it: &Operation) -> Known {
        let (table, comment) = (it.word(0)?, it.new_value(1));
        let comment = self.out.string(comment.as_str().unwrap_or_default());
        if self.is_mysql() {
            self.alter(it.at, table, format!("COMMENT {comment}"));
        } else if self.is_postgres() {
            self.send(it.at, format!("COMMENT ON TABLE {} IS {comment}", self.path(table)));
        } else {
            return Err(super::columns::no_comments());
        }
        Ok(())
    }
}
